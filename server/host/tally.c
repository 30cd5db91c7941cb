#include "host/tally.h"

const double TICK_BUCKET_ENDS[TICK_BUCKETS] = {0.0001, 0.00025, 0.0005, 0.001, 0.002, 0.004,
                                               0.008,  0.012,   0.0166, 0.025, 0.05,  0.25};

void tally_note_tick(Tally *tally, uint64_t busy_ns, uint32_t tick_rate) {
    double seconds = (double)busy_ns / 1e9;
    tally->ticks++;
    tally->busy_ns += busy_ns;
    tally->overruns += seconds * tick_rate > 1;
    uint32_t bucket = 0;
    while (bucket < TICK_BUCKETS && seconds > TICK_BUCKET_ENDS[bucket])
        bucket++;
    if (bucket < TICK_BUCKETS) tally->tick_buckets[bucket]++;
}

// Both structs hold nothing but 64-bit counts.
static void add_counts(uint64_t *sum, const uint64_t *part, size_t size) {
    for (size_t i = 0; i < size / sizeof *sum; i++)
        sum[i] += part[i];
}

void tally_add(Tally *sum, const Tally *part) {
    add_counts((uint64_t *)sum, (const uint64_t *)part, sizeof *sum);
}

void room_stats_add(RoomStats *sum, const RoomStats *part) {
    add_counts((uint64_t *)sum, (const uint64_t *)part, sizeof *sum);
}

uint64_t tally_corrections(const Tally *tally) {
    uint64_t sum = 0;
    for (size_t cause = 0; cause < COUNT_OF(tally->rooms.corrections); cause++)
        sum += tally->rooms.corrections[cause];
    return sum;
}
