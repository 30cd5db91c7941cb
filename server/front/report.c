#include "front/report.h"

#include <inttypes.h>

#include "base/text.h"

// Such as "out_of_range 3, flood 1".
static void list_violations(char *text, size_t size, const uint64_t counts[VIOLATION_COUNT]) {
    text[0] = '\0';
    for (uint32_t i = 0; i < VIOLATION_COUNT; i++)
        if (counts[i])
            text_append(text, size, "%s%s %" PRIu64, text[0] ? ", " : "", violation_name(i), counts[i]);
}

// False for one that is not worth a line.
static bool describe(const SeatNotice *notice, char *what, size_t size) {
    switch (notice->type) {
    case NOTICE_JOINED: text_append(what, size, "joined"); break;
    case NOTICE_RESUMED: text_append(what, size, "came back"); break;
    case NOTICE_DROPPED: text_append(what, size, "dropped, and has %g s to come back", RESUME_SECONDS); break;
    case NOTICE_CHAT: text_append(what, size, "said"); break;
    case NOTICE_RENAMED: text_append(what, size, "changed their name"); break;
    case NOTICE_VIOLATION:
        text_append(what, size, "broke a rule (%s), score %.0f", violation_name(notice->detail),
                    notice->conduct.score);
        break;
    case NOTICE_LEFT:
        text_append(what, size, "left");
        if (notice->detail != CLOSE_LEFT) text_append(what, size, ": %s", close_reason_text(notice->detail));
        break;
    default: return false;
    }
    return true;
}

void report_notice(Log *log, const Member *member, const SeatNotice *notice) {
    char what[LOG_LINE_SIZE] = "", violations[LOG_LINE_SIZE], room[ROOM_NAME_MAX + 1],
         address[UDP_ADDRESS_TEXT_SIZE];
    if (!describe(notice, what, sizeof what)) return;
    list_violations(violations, sizeof violations, notice->conduct.counts);
    room_name_from_index(member->room, room);
    udp_address_text(member->address, address);
    bool arrives = notice->type == NOTICE_JOINED || notice->type == NOTICE_RESUMED;
    bool is_judged = violations[0] && (notice->type == NOTICE_LEFT || notice->type == NOTICE_VIOLATION);
    LogField fields[] = {
        {"violations", is_judged ? violations : NULL},
        {"room", arrives ? room : NULL},
        {"address", arrives ? address : NULL},
        {"player_id", arrives ? member->id : NULL},
        {"name", member->name},
        {"text", notice->type == NOTICE_CHAT ? notice->text : NULL},
        {0},
    };
    log_event(log, LOG_INFO, fields, "%s %" PRIu32 " %s", member->spectator ? "spectator" : "player",
              member->number, what);
}

void report_setup(Log *log, const MatchSetup *setup, const char *what) {
    const Warnings *warnings = &setup->notes.warnings;
    for (uint32_t i = 0; i < warnings->count && i < WARNINGS_KEPT; i++)
        log_warning(log, "%s", warnings->kept[i].message);
    log_line(log, "%s: room for %u at %u Hz, %u triangles, level %s", what, setup->room.size,
             setup->room.tick_rate, setup->level->mesh.triangle_count, setup->level->source.name);
}

void report_longest_tick(Report *report, uint64_t ns) {
    if (ns > report->longest_tick_ns) report->longest_tick_ns = ns;
}

// Statuses come from the workers a few times a second, so half a gap early is on time.
bool report_is_due(Report *report, uint32_t seconds) {
    if (!report->since_ns) report->since_ns = uv_hrtime();
    return seconds &&
           (double)(uv_hrtime() - report->since_ns) / 1e9 >= seconds - 0.5 / WORKER_STATUSES_PER_SECOND;
}

void report_status(Log *log, Report *report, const Counters *counters) {
    const Counters *before = &report->counters;
    uint64_t now = uv_hrtime();
    double seconds = (double)(now - report->since_ns) / 1e9;
    char text[LOG_LINE_SIZE];
    snprintf(text, sizeof text,
             "%" PRIu64 " players, %" PRIu64
             " on ropes | tick %.2f ms, max %.1f | %.0f kB/s out, %.0f in | %" PRIu64 " late inputs",
             counters->rooms.players, counters->rooms.ropes,
             (double)(counters->busy_ns - before->busy_ns) / 1e6 / (double)(counters->ticks - before->ticks),
             (double)report->longest_tick_ns / 1e6,
             (double)(counters->traffic.bytes_out - before->traffic.bytes_out) / 1000 / seconds,
             (double)(counters->traffic.bytes_in - before->traffic.bytes_in) / 1000 / seconds,
             counters->rooms.inputs_late - before->rooms.inputs_late);
    log_status(log, text);
    *report = (Report){report->refusals_quiet_until_ns, now, 0, *counters};
}

void report_totals(Log *log, const Counters *counters) {
    const RoomStats *stats = &counters->rooms;
    char violations[LOG_LINE_SIZE];
    list_violations(violations, sizeof violations, stats->violations);
    log_line(log,
             "ran %" PRIu64 " ticks and skipped %" PRIu64 "; %" PRIu64 " snapshots, %" PRIu64
             " hooks, %" PRIu64 " spawns refused, %" PRIu64 " world events over the limit",
             counters->ticks, counters->ticks_skipped, stats->snapshots, stats->hooks_accepted,
             stats->spawns_refused, stats->events_lost);
    log_line(log,
             "inputs: %" PRIu64 " guessed, %" PRIu64 " late, %" PRIu64 " stale, %" PRIu64
             " too early; %" PRIu64 " malformed datagrams, %" PRIu64 " forged or replayed",
             stats->inputs_guessed, stats->inputs_late, stats->inputs_stale, stats->inputs_too_early,
             counters->traffic.malformed, counters->rejected);
    if (violations[0]) log_line(log, "violations: %s", violations);
}
