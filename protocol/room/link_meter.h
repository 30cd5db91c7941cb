// A client's round trip and loss, as its acknowledgements of snapshots show them, and whether its link needs
// fewer snapshots.
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    double round_trip_ticks, loss; // smoothed
    uint32_t round_trips_measured;
    uint64_t newest_tick; // acknowledged
    uint64_t judged_tick; // the snapshots up to this one have been counted
    uint64_t
        flawed_tick;  // the latest on which it lacked one of the last 32, if only because that was overtaken
    uint64_t sent[4]; // a ring of bits by tick

    uint32_t halvings;       // of the snapshot rate
    double clear_trip_ticks; // the round trip when nothing is queued on the way
    int32_t clear_seconds;   // in a row; below zero, choked ones
} LinkMeter;

// Snapshots go out from the next tick on.
void link_meter_start(LinkMeter *meter, uint64_t tick);
// On every tick.
void link_meter_note_tick(LinkMeter *meter, uint64_t tick, uint32_t tick_rate, bool sent_snapshot);
// Bit n of the mask is the snapshot n + 1 ticks before the newest, which is not after `now`.
void link_meter_note(LinkMeter *meter, uint64_t now, uint64_t newest_tick, uint32_t earlier_mask);
