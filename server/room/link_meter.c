#include "room/link_meter.h"

#include "math/scalar.h"
#include "protocol.h"

#define LOSS_SMOOTHING (1.0 / 256)

enum {
    ROUND_TRIPS_SMOOTHED = 32,
    LATE_TICKS_MAX = 16, // how long a snapshot that was overtaken is given to arrive
    MASK_TICKS = 32,
    OUTAGE_TICKS_MAX = 1024,
};

void link_meter_start(LinkMeter *meter, uint64_t tick) {
    meter->newest_tick = meter->judged_tick = tick;
}

void link_meter_note(LinkMeter *meter, uint64_t now, uint64_t newest_tick, uint32_t earlier_mask,
                     uint32_t tick_rate, uint32_t snapshot_rate) {
    if (newest_tick <= meter->newest_tick) return;
    meter->newest_tick = newest_tick;
    // Each end waits half a tick on average, and the tick now passing, which `now` leaves out, cancels that.
    if (meter->round_trips_measured < ROUND_TRIPS_SMOOTHED) meter->round_trips_measured++;
    meter->round_trip_ticks =
        lerp(meter->round_trip_ticks, (double)(now - newest_tick), 1.0 / meter->round_trips_measured);

    if (newest_tick - meter->judged_tick > OUTAGE_TICKS_MAX)
        meter->judged_tick = newest_tick - OUTAGE_TICKS_MAX;
    while (meter->judged_tick + LATE_TICKS_MAX < newest_tick) {
        uint64_t age = newest_tick - ++meter->judged_tick;
        bool arrived = age <= MASK_TICKS && (earlier_mask >> (age - 1) & 1);
        if (is_snapshot_tick(meter->judged_tick, tick_rate, snapshot_rate))
            meter->loss = lerp(meter->loss, !arrived, LOSS_SMOOTHING);
    }
}
