// What a thread has counted since it started.
#pragma once

#include "common/log.h"
#include "room/room.h"
#include "rules/script_pool.h"
#include "transport/udp_host.h"

enum { TICK_BUCKETS = 19 };

// Their upper ends, in seconds.
extern const double TICK_BUCKET_ENDS[TICK_BUCKETS];

// A tick is in the first that holds it, and a longer one in none.
typedef uint64_t TickBuckets[TICK_BUCKETS];

typedef struct {
    uint64_t ticks, busy_ns;
    uint64_t cpu_ns; // the thread's, which leaves out any wait for a core
    TickBuckets tick_buckets, cpu_buckets;
    uint64_t overruns; // ticks that took longer than their share of a second
    uint64_t ticks_skipped;
    uint64_t shed_ticks; // with snapshot rates lowered, and newcomers refused
    uint64_t rejected;   // sealed messages that were forged, damaged or replayed
    uint64_t joins, refusals[CLOSE_REASONS], departures[CLOSE_REASONS];
    UdpTraffic traffic;
    RoomStats rooms;
    ScriptCounts scripts;
} Counters;

void counters_note_tick(Counters *counters, uint64_t busy_ns, uint64_t cpu_ns, uint32_t tick_rate);

// Counts it, and logs at most five a second for each `quiet_until_ns`.
void counters_note_refusal(Counters *counters, Log *log, uint64_t *quiet_until_ns, UdpAddress address,
                           CloseReason reason);

void counters_add(Counters *sum, const Counters *part);
void room_stats_add(RoomStats *sum, const RoomStats *part);

// Of all causes.
uint64_t counters_corrections(const Counters *counters);
