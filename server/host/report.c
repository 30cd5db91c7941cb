#include "host/report.h"

#include <inttypes.h>
#include <stdio.h>
#include <uv.h>

#include "content/text.h"

#define REFUSAL_QUIET_NS UINT64_C(200000000)

// Such as "out_of_range 3, flood 1".
static void list_violations(char *text, size_t size, const uint64_t counts[VIOLATION_COUNT]) {
    text[0] = '\0';
    for (uint32_t i = 0; i < VIOLATION_COUNT; i++)
        if (counts[i])
            text_append(text, size, "%s%s %" PRIu64, text[0] ? ", " : "", violation_name(i), counts[i]);
}

static void on_notice(void *context, const Notice *notice) {
    const Report *report = context;
    char what[LOG_LINE_SIZE] = "", violations[LOG_LINE_SIZE];
    list_violations(violations, sizeof violations, notice->conduct->counts);
    switch (notice->type) {
    default: return;
    case NOTICE_JOINED: text_append(what, sizeof what, "joined"); break;
    case NOTICE_RESUMED: text_append(what, sizeof what, "came back"); break;
    case NOTICE_DROPPED:
        text_append(what, sizeof what, "dropped, and has %g s to come back", RESUME_SECONDS);
        break;
    case NOTICE_VIOLATION:
        text_append(what, sizeof what, "broke a rule (%s), score %.0f", violation_name(notice->detail),
                    notice->conduct->score);
        break;
    case NOTICE_LEFT:
        text_append(what, sizeof what, "left");
        if (notice->detail != CLOSE_LEFT)
            text_append(what, sizeof what, ": %s", close_reason_text(notice->detail));
    }
    if (violations[0] && (notice->type == NOTICE_LEFT || notice->type == NOTICE_VIOLATION))
        text_append(what, sizeof what, "; so far: %s", violations);
    // The name comes last, so that nothing in it can pass for the server's words.
    log_line(report->log, "player %" PRIu32 " %s; name: %s", notice->member, what, notice->name);
}

static void on_refusal(void *context, UdpAddress address, CloseReason reason) {
    Report *report = context;
    if (uv_hrtime() < report->refusals_quiet_until_ns) return;
    report->refusals_quiet_until_ns = uv_hrtime() + REFUSAL_QUIET_NS;
    char text[UDP_ADDRESS_TEXT_SIZE];
    udp_address_text(address, text);
    log_line(report->log, "refused %s: %s", text, close_reason_text(reason));
}

GatewayLog report_gateway_log(Report *report) {
    return (GatewayLog){report, on_notice, on_refusal};
}

void report_tick(Report *report, uint64_t busy_ns) {
    if (!report->since_ns) report->since_ns = uv_hrtime();
    report->ticks++;
    report->busy_ns += busy_ns;
    if (busy_ns > report->longest_ns) report->longest_ns = busy_ns;
}

void report_status(Report *report, const Gateway *gateway) {
    RoomStats stats = room_stats(gateway_room(gateway));
    UdpTraffic traffic = udp_traffic(gateway_socket(gateway));
    uint64_t now = uv_hrtime();
    double seconds = (double)(now - report->since_ns) / 1e9;
    char text[LOG_LINE_SIZE];
    snprintf(text, sizeof text,
             "%" PRIu32 " players, %" PRIu32
             " on ropes | tick %.2f ms, max %.1f | %.0f kB/s out, %.0f in | %" PRIu64 " late inputs",
             stats.players, stats.ropes, (double)report->busy_ns / 1e6 / (double)report->ticks,
             (double)report->longest_ns / 1e6,
             (double)(traffic.bytes_out - report->traffic.bytes_out) / 1000 / seconds,
             (double)(traffic.bytes_in - report->traffic.bytes_in) / 1000 / seconds,
             stats.inputs_late - report->stats.inputs_late);
    log_status(report->log, text);
    *report = (Report){.log = report->log, .since_ns = now, .stats = stats, .traffic = traffic};
}

void report_totals(Report *report, const Gateway *gateway, uint64_t ticks_skipped) {
    RoomStats stats = room_stats(gateway_room(gateway));
    char violations[LOG_LINE_SIZE];
    list_violations(violations, sizeof violations, stats.violations);
    log_line(report->log,
             "ran %" PRIu64 " ticks and skipped %" PRIu64 "; %" PRIu64 " snapshots, %" PRIu64
             " hooks, %" PRIu64 " spawns refused, %" PRIu64 " events lost",
             room_world(gateway_room(gateway))->tick, ticks_skipped, stats.snapshots, stats.hooks_accepted,
             stats.spawns_refused, stats.events_lost);
    log_line(report->log,
             "inputs: %" PRIu64 " guessed, %" PRIu64 " late, %" PRIu64 " stale, %" PRIu64
             " too early; %" PRIu64 " malformed datagrams",
             stats.inputs_guessed, stats.inputs_late, stats.inputs_stale, stats.inputs_too_early,
             udp_traffic(gateway_socket(gateway)).malformed);
    if (violations[0]) log_line(report->log, "violations: %s", violations);
}
