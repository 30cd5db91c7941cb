// One bot of a swarm: its client, and what is measured of it.
#pragma once

#include "swarm.h"

typedef struct Member {
    struct Member *next; // in its squad's schedule
    double due;          // INFINITY once it has closed
    gn_client *client;
    Bot *bot;
    uint32_t index, disconnects;
    bool started, light;
    bool connected; // it has played on this connection
    double started_at, joined_at, updated_at;
    double snapshot_at; // 0 while none is expected
    double sampled_at;
    uint64_t snapshots, corrections; // as of those two times
} Member;

void member_start(Member *member, const SwarmOptions *options, gn_level_cache *levels, Playbook *playbook,
                  double now);
void member_update(Member *member, Histogram measures[MEASURE_COUNT], double now);
void member_add_to(const Member *member, SwarmTotals *totals, double now);
void member_stop(Member *member);
