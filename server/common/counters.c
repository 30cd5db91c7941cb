#include "common/counters.h"

#include <uv.h>

#define REFUSAL_QUIET_NS UINT64_C(200000000)

const double TICK_BUCKET_ENDS[TICK_BUCKETS] = {0.0001, 0.00025, 0.0005, 0.001, 0.0015, 0.002, 0.003,
                                               0.004,  0.005,   0.006,  0.008, 0.01,   0.012, 0.014,
                                               0.0166, 0.02,    0.025,  0.05,  0.25};

static void count_in(TickBuckets buckets, uint64_t ns) {
    uint32_t bucket = 0;
    while (bucket < TICK_BUCKETS && (double)ns / 1e9 > TICK_BUCKET_ENDS[bucket])
        bucket++;
    if (bucket < TICK_BUCKETS) buckets[bucket]++;
}

void counters_note_tick(Counters *counters, uint64_t busy_ns, uint64_t cpu_ns, uint32_t tick_rate) {
    counters->ticks++;
    counters->busy_ns += busy_ns;
    counters->cpu_ns += cpu_ns;
    counters->overruns += (double)busy_ns * tick_rate > 1e9;
    count_in(counters->tick_buckets, busy_ns);
    count_in(counters->cpu_buckets, cpu_ns);
}

void counters_note_refusal(Counters *counters, Log *log, uint64_t *quiet_until_ns, UdpAddress address,
                           CloseReason reason) {
    counters->refusals[reason]++;
    if (uv_hrtime() < *quiet_until_ns) return;
    *quiet_until_ns = uv_hrtime() + REFUSAL_QUIET_NS;
    char text[UDP_ADDRESS_TEXT_SIZE];
    udp_address_text(address, text);
    log_event(log, LOG_INFO, (LogField[]){{"address", text}, {0}}, "refused: %s", close_reason_text(reason));
}

// Both structs hold nothing but 64-bit counts.
static void add_counts(uint64_t *sum, const uint64_t *part, size_t size) {
    for (size_t i = 0; i < size / sizeof *sum; i++)
        sum[i] += part[i];
}

void counters_add(Counters *sum, const Counters *part) {
    add_counts((uint64_t *)sum, (const uint64_t *)part, sizeof *sum);
}

void room_stats_add(RoomStats *sum, const RoomStats *part) {
    add_counts((uint64_t *)sum, (const uint64_t *)part, sizeof *sum);
}

uint64_t counters_corrections(const Counters *counters) {
    uint64_t sum = 0;
    for (size_t cause = 0; cause < COUNT_OF(counters->rooms.corrections); cause++)
        sum += counters->rooms.corrections[cause];
    return sum;
}
