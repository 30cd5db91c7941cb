// A client's two clocks, both in ticks. `present` runs ahead of the server, so that inputs arrive just in
// time. `view` runs behind it, so that there is nearly always a snapshot on each side. Neither runs backward.
//
// A link's delay is unknown and wanders, and a clock that jumped after it would make the picture jump. So
// each clock has a target, which is the median delay of late plus a margin that covers nearly all of the
// jitter, and runs up to 5% fast or slow until it is there.
//
// A server judges a shot no further back than its cap. On a link that is slower than that, the view is held
// within the cap of the present, and so runs ahead of the snapshots.
#pragma once

#include <stdbool.h>

#include "protocol.h"

enum { TICKS_REMEMBERED = 128 };

enum { DELAY_WINDOW = 31, DELAY_BINS_PER_TICK = 4, DELAY_BINS = 12 * DELAY_BINS_PER_TICK };

// How late a stream of messages usually is, and how much later it sometimes is. Zeroed, it has seen nothing.
typedef struct {
    double recent[DELAY_WINDOW], sorted[DELAY_WINDOW];
    uint32_t count, next;
    double usual;              // the median of the recent samples
    double excess[DELAY_BINS]; // how often a sample was that far above it, with the past fading
} DelayEstimate;

typedef struct {
    double present, view;
    double steady;  // where the view would be without the cap
    double lag_max; // that cap
    double local;   // the caller's clock, in ticks
    double view_delay_max;
    double jumped_to; // ticks that `present` jumped over were late through no fault of the link
    uint64_t first_snapshot, newest_snapshot;
    // What `present - local` had to be for an input to arrive just in time, and what it was at each tick.
    DelayEstimate inputs;
    double offset_at[TICKS_REMEMBERED];
    // How far `local` had run past the newest snapshot when the next one came.
    DelayEstimate snapshots;
} Timeline;

void timeline_start(Timeline *timeline, double local, uint64_t snapshot, double round_trip,
                    double view_delay_max);

void timeline_note_snapshot(Timeline *timeline, double local, uint64_t tick);
// That tick's input is being made now.
void timeline_note_input(Timeline *timeline, uint64_t tick);
// The server's report on an input from within the last TICKS_REMEMBERED.
void timeline_note_arrival(Timeline *timeline, uint64_t tick, int32_t spare_ticks);

void timeline_advance(Timeline *timeline, double local);
// The same for a spectator, whose present is the view.
void timeline_watch(Timeline *timeline, double local);
