#include "view_guess.h"

// All in 1/65536. It wraps, so that any values from a server are safe.
static int32_t advanced(int32_t value, uint64_t change) {
    return (int32_t)((uint32_t)value + (uint32_t)((change + 32768) >> 16));
}

void view_guess(const KindSchema *kind, Trend trend, uint32_t ticks_ahead, int32_t *guess) {
    const int32_t *newer = trend.newer, *older = view_is_at_rest(kind, newer) ? newer : trend.older;
    int64_t share = ((int64_t)ticks_ahead << 16) / trend.ticks_apart, ahead = ticks_ahead;
    uint32_t i = 0;
    for (; i < kind->velocity_count; i++)
        guess[i] = advanced(newer[i], (uint64_t)(((int64_t)newer[i] - older[i]) * share));
    // Each tick moves by the velocity that it ends with.
    for (; i < kind->motion_count; i++) {
        const ValueCoder *coder = &kind->coders[i];
        int64_t speed = newer[coder->velocity], gain = (speed - older[coder->velocity]) * share;
        int64_t twice_travel = 2 * speed * ahead * 256 + gain * (ahead + 1) / 256;
        guess[i] =
            advanced(newer[i], (uint64_t)((int64_t)((uint64_t)twice_travel * (uint64_t)coder->scale) / 256));
    }
    for (; i < kind->frequent_count; i++)
        guess[i] = advanced(newer[i], (uint64_t)(view_change(kind, i, trend.older[i], newer[i]) * share));
}
