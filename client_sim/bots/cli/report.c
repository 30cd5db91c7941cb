#include "report.h"

#include <inttypes.h>

#include "base/json_writer.h"
#include "base/text.h"

static const struct {
    const char *name;
    double percent;
} PERCENTILES[] = {{"p50", 50}, {"p90", 90}, {"p99", 99}, {"max", 100}};

static double percent(uint64_t part, uint64_t whole) {
    return whole ? 100.0 * (double)part / (double)whole : 0;
}

void report_progress(const SwarmTotals *totals, double elapsed, bool terminal) {
    const gn_stats *sums = &totals->sums;
    fprintf(stderr,
            "%s%4.0f s  %u/%u playing, %" PRIu64 " hooks, %.1f km, %" PRIu64
            " corrections, %.0f ms round trip%s",
            terminal ? "\r\033[K" : "", elapsed, totals->playing, totals->bots, sums->hooks_accepted,
            sums->distance / 1000, sums->corrections, sums->round_trip * 1000, terminal ? "" : "\n");
}

static void print_percentiles(const SwarmTotals *totals) {
    printf("\n%-20s", "");
    for (size_t i = 0; i < COUNT_OF(PERCENTILES); i++)
        printf(" %8s", PERCENTILES[i].name);
    for (Measure measure = 0; measure < MEASURE_COUNT; measure++) {
        if (totals->measures[measure].total == 0) continue;
        printf("\n%-20s", MEASURE_NAMES[measure].title);
        for (size_t i = 0; i < COUNT_OF(PERCENTILES); i++)
            printf(" %8.1f", histogram_percentile(&totals->measures[measure], PERCENTILES[i].percent));
    }
    putchar('\n');
}

void report_summary(const Report *report) {
    const SwarmTotals *totals = &report->totals;
    const gn_stats *sums = &totals->sums;
    double bot_seconds = max_of(totals->bot_seconds, 0.001);
    printf("Bots         %u of %u got to play in %.1f s, with %u disconnects\n", totals->connected,
           totals->bots, report->elapsed, totals->disconnects);
    for (const Closing *closing = totals->closings; closing < totals->closings + totals->closing_count;
         closing++)
        printf("Closed       %u: %s\n", closing->bots, closing->message);
    if (!totals->connected) return;
    printf("Corrections  %" PRIu64 " in %" PRIu64 " ticks (%.3f%%): %" PRIu64 " missing input, %" PRIu64
           " refused claim, %" PRIu64 " other player, %" PRIu64 " mismatch\n",
           sums->corrections, sums->ticks, percent(sums->corrections, sums->ticks),
           sums->corrections_missing_input, sums->corrections_refused_claim, sums->corrections_other_player,
           sums->corrections_mismatch);
    if (totals->mismatched_field[0]) printf("Mismatch     in %s\n", totals->mismatched_field);
    printf("Cues         %" PRIu64 " predicted\n", sums->cues);
    printf("Hooks        %" PRIu64 " accepted, %" PRIu64 " refused\n", sums->hooks_accepted,
           sums->hooks_refused);
    printf("Travel       %.1f km, or %.1f m/s a full bot\n", sums->distance / 1000,
           sums->distance / max_of(totals->full_seconds, 0.001));
    printf("Snapshots    %" PRIu64 ", with %" PRIu64 " entity updates\n", sums->snapshots,
           sums->entities_seen);
    printf("Traffic      %.1f kB/s down and %.1f up a bot\n", (double)sums->bytes_down / 1000 / bot_seconds,
           (double)sums->bytes_up / 1000 / bot_seconds);
    printf("Link         %.0f ms round trip, %.0f ms jitter, %.1f%% loss, %.1f ticks of input buffer\n",
           sums->round_trip * 1000, sums->jitter * 1000, sums->loss * 100, sums->input_buffer);
    printf("Swarm        %.0f%% of a core in its busiest thread\n",
           100 * totals->cpu_seconds / report->elapsed);
    print_percentiles(totals);
}

static void put_percentiles(JsonWriter *json, const SwarmTotals *totals) {
    json_open_object(json, "percentiles");
    for (Measure measure = 0; measure < MEASURE_COUNT; measure++) {
        json_open_object(json, MEASURE_NAMES[measure].key);
        for (size_t i = 0; i < COUNT_OF(PERCENTILES); i++)
            json_put_number(json, PERCENTILES[i].name,
                            histogram_percentile(&totals->measures[measure], PERCENTILES[i].percent));
        json_close_object(json);
    }
    json_close_object(json);
}

static void put_closings(JsonWriter *json, const SwarmTotals *totals) {
    json_open_list(json, "closed");
    for (const Closing *closing = totals->closings; closing < totals->closings + totals->closing_count;
         closing++) {
        json_open_object(json, NULL);
        json_put_text(json, "reason", gn_close_reason_name(closing->reason));
        json_put_integer(json, "count", closing->bots);
        json_put_text(json, "message", closing->message);
        json_close_object(json);
    }
    json_close_list(json);
}

static void put_findings(JsonWriter *json, const char *key, const Findings *findings) {
    json_open_list(json, key);
    for (const Finding *finding = findings->items; finding < findings->items + findings->count; finding++) {
        json_open_object(json, NULL);
        json_put_text(json, "name", finding->name);
        json_put_number(json, "limit", finding->limit);
        json_put_number(json, "value", finding->value);
        json_put_text(json, "message", finding->message);
        json_close_object(json);
    }
    json_close_list(json);
}

void report_json(const Report *report) {
    const SwarmTotals *totals = &report->totals;
    const gn_stats *sums = &totals->sums;

    const struct {
        const char *key;
        uint64_t value;
    } counts[] = {
        {"bots", totals->bots},
        {"connected", totals->connected},
        {"disconnects", totals->disconnects},
        {"resumes", sums->resumes},
        {"ticks", sums->ticks},
        {"corrections", sums->corrections},
        {"snapshots", sums->snapshots},
        {"entities_seen", sums->entities_seen},
        {"hooks_accepted", sums->hooks_accepted},
        {"hooks_refused", sums->hooks_refused},
        {"cues", sums->cues},
        {"bytes_down", sums->bytes_down},
        {"bytes_up", sums->bytes_up},
    };

    JsonWriter json = {.out = stdout};
    json_open_object(&json, NULL);
    for (size_t i = 0; i < COUNT_OF(counts); i++)
        json_put_integer(&json, counts[i].key, (int64_t)counts[i].value);
    json_open_object(&json, "corrections_by_cause");
    json_put_integer(&json, "missing_input", (int64_t)sums->corrections_missing_input);
    json_put_integer(&json, "refused_claim", (int64_t)sums->corrections_refused_claim);
    json_put_integer(&json, "other_player", (int64_t)sums->corrections_other_player);
    json_put_integer(&json, "mismatch", (int64_t)sums->corrections_mismatch);
    json_close_object(&json);
    json_put_text(&json, "mismatched_field", totals->mismatched_field);
    json_put_text(&json, "script_error", totals->script_error);
    json_put_number(&json, "distance", sums->distance);
    json_put_number(&json, "seconds", report->elapsed);
    json_put_number(&json, "round_trip_ms", sums->round_trip * 1000);
    json_put_number(&json, "jitter_ms", sums->jitter * 1000);
    json_put_number(&json, "loss_percent", sums->loss * 100);
    json_put_number(&json, "input_buffer_ticks", sums->input_buffer);
    json_put_number(&json, "swarm_cpu_percent", 100 * totals->cpu_seconds / report->elapsed);
    put_percentiles(&json, totals);
    put_closings(&json, totals);
    put_findings(&json, "failed_thresholds", &report->verdict.failed);
    put_findings(&json, "warnings", &report->verdict.warnings);
    json_put_bool(&json, "passed", report->verdict.passed);
    json_close_object(&json);
}

static void print_problem(const char *address, const char *problem, uint32_t bots) {
    if (bots)
        fprintf(stderr, "grapnel-bots: %s: %s (%u %s)\n", address, problem, bots, bots == 1 ? "bot" : "bots");
}

void report_problems(const Report *report, const char *address) {
    const SwarmTotals *totals = &report->totals;
    const Verdict *verdict = &report->verdict;
    char printable[300];
    text_printable(printable, sizeof printable, address);
    for (uint32_t i = 0; i < totals->closing_count; i++)
        print_problem(printable, totals->closings[i].message, totals->closings[i].bots);
    print_problem(printable,
                  totals->sums.bytes_down ? "time ran out before they got in"
                                          : "no server answered at that address",
                  totals->waiting);
    if (totals->disconnects)
        fprintf(stderr, "grapnel-bots: %s: connections lost: %u\n", printable, totals->disconnects);
    if (totals->warning[0]) fprintf(stderr, "grapnel-bots: %s: %s\n", printable, totals->warning);
    if (totals->script_error[0]) fprintf(stderr, "grapnel-bots: %s\n", totals->script_error);
    for (uint32_t i = 0; i < verdict->failed.count; i++)
        fprintf(stderr, "grapnel-bots: %s\n", verdict->failed.items[i].message);
    for (uint32_t i = 0; i < verdict->warnings.count; i++)
        fprintf(stderr, "grapnel-bots: warning: %s\n", verdict->warnings.items[i].message);
}
