// What the server tells its operator about the match.
#pragma once

#include "host/log.h"
#include "net/gateway.h"

// Zero it, and set `log`.
typedef struct {
    Log *log;
    uint64_t refusals_quiet_until_ns;
    // Since the last status.
    uint64_t since_ns, ticks, busy_ns, longest_ns;
    RoomStats stats;
    UdpTraffic traffic;
} Report;

GatewayLog report_gateway_log(Report *report);

void report_tick(Report *report, uint64_t busy_ns);
// One line on the time since the last call.
void report_status(Report *report, const Gateway *gateway);
// The totals, at the end.
void report_totals(Report *report, const Gateway *gateway, uint64_t ticks_skipped);
