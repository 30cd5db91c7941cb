// Many bots on real sockets in one thread, sharing one copy of the level.
#pragma once

#include "bot.h"

typedef struct {
    const char *address;
    uint32_t count;
    uint64_t seed;
    Behavior behavior;
    gn_cheat cheat;
    gn_link_conditions link;
    const char *password, *token, *room, *server_key; // each may be NULL
} SwarmOptions;

typedef struct {
    uint32_t bots, connected, playing, closed;
    uint32_t disconnects;      // unwanted ones, whether or not the bot got back in
    gn_stats sums;             // counts are totals; round trip, jitter, loss, buffer and delay are means
    const char *first_problem; // NULL if there was none
} SwarmTotals;

typedef struct Swarm Swarm;

// Seconds on the steady clock that the swarm runs by.
double swarm_clock(void);

// They all start connecting. NULL when out of memory.
Swarm *swarm_create(const SwarmOptions *options);
void swarm_destroy(Swarm *swarm);

// Returns early if a signal arrives.
void swarm_run_until(Swarm *swarm, double time);

SwarmTotals swarm_totals(const Swarm *swarm);

void stats_add_counts(gn_stats *sums, const gn_stats *stats);
