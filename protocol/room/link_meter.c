#include "room/link_meter.h"

#include "math/scalar.h"
#include "snapshot.h"

#define LOSS_SMOOTHING (1.0 / 256)

// A link is choked if it loses more than Wi-Fi does by chance, or if a queue has built up on the way.
#define CHOKED_LOSS 0.33
#define CHOKED_QUEUE_SECONDS 0.25
// Of the extra delay, each second, in case it is a new route.
#define ROUTE_FORGIVENESS 0.05

enum {
    ROUND_TRIPS_SMOOTHED = 32,
    LATE_TICKS_MAX = 16, // how long a snapshot that was overtaken is given to arrive
    SENT_TICKS = 256,    // in the ring
    OUTAGE_TICKS_MAX = 128,
    SECONDS_TO_HALVE = 2,
    SECONDS_TO_DOUBLE = 4,
};

void link_meter_start(LinkMeter *meter, uint64_t tick) {
    meter->newest_tick = meter->judged_tick = tick;
}

static void review(LinkMeter *meter, uint32_t tick_rate) {
    if (meter->round_trips_measured < ROUND_TRIPS_SMOOTHED) meter->clear_trip_ticks = meter->round_trip_ticks;
    double queued = meter->round_trip_ticks - meter->clear_trip_ticks;
    meter->clear_trip_ticks += queued > 0 ? ROUTE_FORGIVENESS * queued : queued;
    bool choked = meter->loss > CHOKED_LOSS || queued > CHOKED_QUEUE_SECONDS * tick_rate;
    if (choked != (meter->clear_seconds < 0)) meter->clear_seconds = 0;
    meter->clear_seconds += choked ? -1 : 1;
    if (meter->clear_seconds > -SECONDS_TO_HALVE && meter->clear_seconds < SECONDS_TO_DOUBLE) return;
    meter->clear_seconds = 0;
    if (choked && meter->halvings < SNAPSHOT_HALVINGS_MAX) meter->halvings++;
    if (!choked && meter->halvings > 0) meter->halvings--;
}

void link_meter_note_tick(LinkMeter *meter, uint64_t tick, uint32_t tick_rate, bool sent_snapshot) {
    uint64_t *word = &meter->sent[tick % SENT_TICKS / 64], bit = UINT64_C(1) << tick % 64;
    *word = sent_snapshot ? *word | bit : *word & ~bit;
    if ((uint32_t)tick % tick_rate == 0) review(meter, tick_rate);
}

void link_meter_note(LinkMeter *meter, uint64_t now, uint64_t newest_tick, uint32_t earlier_mask) {
    if (newest_tick <= meter->newest_tick) return;
    meter->newest_tick = newest_tick;
    if (earlier_mask != UINT32_MAX) meter->flawed_tick = now;
    // Each end waits half a tick on average, and the tick now passing, which `now` leaves out, cancels that.
    if (meter->round_trips_measured < ROUND_TRIPS_SMOOTHED) meter->round_trips_measured++;
    meter->round_trip_ticks =
        lerp(meter->round_trip_ticks, (double)(now - newest_tick), 1.0 / meter->round_trips_measured);

    if (newest_tick - meter->judged_tick > OUTAGE_TICKS_MAX)
        meter->judged_tick = newest_tick - OUTAGE_TICKS_MAX;
    while (meter->judged_tick + LATE_TICKS_MAX < newest_tick) {
        uint64_t age = newest_tick - ++meter->judged_tick;
        bool arrived = age <= ACK_MASK_TICKS && (earlier_mask >> (age - 1) & 1);
        if (now - meter->judged_tick < SENT_TICKS &&
            (meter->sent[meter->judged_tick % SENT_TICKS / 64] >> meter->judged_tick % 64 & 1))
            meter->loss = lerp(meter->loss, !arrived, LOSS_SMOOTHING * (1u << meter->halvings));
    }
}
