// Many bots on real sockets. They play on threads of their own, from swarm_create until swarm_destroy.
#pragma once

#include "bot.h"
#include "cheats.h"
#include "clock.h"
#include "histogram.h"

enum { SWARM_THREADS_MAX = 64, CLOSINGS_MAX = 48 };

// The texts must outlive the swarm.
typedef struct {
    const char *address;
    uint32_t count;
    uint64_t seed;
    Behavior behavior;
    Cheat cheat;
    gn_link_conditions link;
    const char *password, *token, *room, *server_key; // each may be NULL
    uint32_t light;                                   // how many of them read no other body
    uint32_t threads;                                 // 0 is one
    double ramp;                                      // seconds over which they start
    Playbook playbook;                                // of which each thread takes a copy
    uint32_t rooms;                                   // if not 0, they spread over the rooms 1 to this
} SwarmOptions;

// Times are in milliseconds. All but joins are weighted by time, or a stall would be one sample of thousands.
typedef enum {
    MEASURE_JOIN,
    MEASURE_ROUND_TRIP,
    MEASURE_SNAPSHOT_GAP,
    MEASURE_CORRECTIONS, // in each second of each bot
    MEASURE_LAG,         // how late the swarm was in running a bot
    MEASURE_COUNT,
} Measure;

typedef struct {
    gn_close_reason reason;
    uint32_t bots;
    char message[200]; // the first one's
} Closing;

typedef struct {
    uint32_t bots, connected, playing, closed;
    uint32_t waiting;     // have neither played nor closed
    uint32_t disconnects; // unwanted ones, whether or not the bot got back in
    gn_stats sums;        // counts are totals; round trip, jitter, loss, buffer and delay are means
    double bot_seconds;   // since each first played
    double full_seconds;  // the same without the light ones
    double cpu_seconds;   // of the busiest thread
    char warning[200];    // the first that an open client had
    char mismatched_field[64], script_error[800]; // of the first that has one
    uint32_t closing_count;
    Closing closings[CLOSINGS_MAX];
    Histogram measures[MEASURE_COUNT];
} SwarmTotals;

typedef struct Swarm Swarm;

// Raises the process's limit on open files as far as it may. NULL without memory or threads.
Swarm *swarm_create(const SwarmOptions *options);
void swarm_destroy(Swarm *swarm);

// Since the start. Each thread answers between two of its passes.
void swarm_totals(Swarm *swarm, SwarmTotals *totals);

void stats_add_counts(gn_stats *sums, const gn_stats *stats);
