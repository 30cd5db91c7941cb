// One measurement: the real server on core 0, and bots on real sockets in this process.
#pragma once

#include "bot.h"

enum { TICK_RATE = 60, NEIGHBOUR_METRES = 100 };

#define TICK_SECONDS_MAX 0.0166

typedef struct {
    const char *level;
    uint32_t rooms, room_size, light;
    uint32_t snapshot_rate, input_rate; // 0 is the tick rate
    Behavior behavior;
    double round_trip_ms, jitter_ms, loss_percent;
    bool relayed; // the bad link is a process between the sockets, and so hits ENet's own traffic too
    uint32_t loss_burst;
    const char *game;  // built in, in place of the level
    uint32_t per_room; // players; 0 fills them
} Trial;

// Times are in seconds.
typedef struct {
    double server_cpu, bot_cpu; // for each player and tick
    double peak_bytes;
    double tick_mean, tick_p99, ticks_in_time; // by the thread's CPU time; the last is a share
    double inputs_arrived, snapshots_arrived;  // shares
    double snapshot_bytes, snapshot_updates, input_bytes;
    double neighbours; // of the mean player, at the end
    double moved;      // the share of players, by the server's positions
    gn_stats sums;     // from the moment of joining
    char flaw[600];    // why it is void, or empty
} Outcome;

Outcome trial_run(const Trial *trial, double seconds);
