#include "view_delta.h"

#include "math/bits.h"

#include "protocol.h"

enum { WHOLE_ORDER = 7, RARE_ORDER = 5, AGE_BANDS = 6 };

// The Golomb order that suits each sort of value, for baselines of 1, 2-3, 4-7, 8-15, 16-31 and 32 ticks.
static const uint8_t ORDERS[STREAM_MODES][AGE_BANDS] = {
    [STREAM_VELOCITY] = {1, 2, 3, 3, 4, 4},
    [STREAM_POSITION] = {0, 1, 1, 2, 4, 5},
};

// Deltas wrap, so that any two values have one.
static int32_t plus(int32_t a, int32_t b) {
    return (int32_t)((uint32_t)a + (uint32_t)b);
}

static int32_t minus(int32_t a, int32_t b) {
    return (int32_t)((uint32_t)a - (uint32_t)b);
}

// The mean of the velocities then and now, which is exact under constant acceleration.
static int32_t expected_travel(const ValueCoder *coder, const int32_t *base, const int32_t *view,
                               uint32_t age) {
    if (coder->scale == 0) return 0;
    int64_t scaled = ((int64_t)base[coder->velocity] + view[coder->velocity]) * age * coder->scale;
    return (int32_t)(uint32_t)((scaled + (scaled < 0 ? -32768 : 32768)) / 65536);
}

static void serialize_frequent(Stream *stream, const KindSchema *kind, const int32_t *base, uint32_t age,
                               int32_t *view) {
    uint32_t band = age ? highest_bit(age) : 0;
    for (uint32_t i = 0; i < kind->frequent_count; i++) {
        const ValueCoder *coder = &kind->coders[i];
        uint32_t order = age ? ORDERS[coder->streaming][band] : WHOLE_ORDER;
        int32_t expected = base[i];
        if (coder->streaming == STREAM_POSITION)
            expected = plus(expected, expected_travel(coder, base, view, age));
        int32_t delta = minus(view[i], expected);
        if (coder->streaming == STREAM_ANGLE) delta = angle_short_way(delta, coder->scale);
        view[i] = plus(expected, stream_signed(stream, delta, order));
        if (coder->streaming == STREAM_ANGLE) view[i] = angle_short_way(view[i], coder->scale);
    }
}

// A list of the values that changed: for each, a one, how many were skipped, and the change. Then a zero.
static void serialize_rare(Stream *stream, const KindSchema *kind, const int32_t *base, int32_t *view) {
    uint32_t next = kind->frequent_count, end = kind->value_count;
    if (stream->writing && memcmp(view + next, base + next, (end - next) * sizeof *view) == 0) next = end;
    for (;;) {
        uint32_t changed = next;
        while (stream->writing && changed < end && view[changed] == base[changed])
            changed++;
        if (!stream_bool(stream, changed < end)) return;
        changed = next + stream_count(stream, changed - next, VIEW_VALUES_MAX);
        if (!stream_require(stream, changed < end)) return;
        int32_t delta = minus(view[changed], base[changed]);
        // Flags and counters move by one.
        if (stream_bool(stream, delta == 1 || delta == -1))
            delta = stream_bool(stream, delta < 0) ? -1 : 1;
        else
            delta = stream_signed(stream, delta, RARE_ORDER);
        view[changed] = plus(base[changed], delta);
        next = changed + 1;
    }
}

void view_delta_serialize(Stream *stream, const KindSchema *kind, const int32_t *base, uint32_t age,
                          int32_t *view) {
    static const int32_t NOTHING[VIEW_VALUES_MAX];
    _Static_assert(BASELINE_AGE_MAX < 1 << AGE_BANDS, "every age needs a band");
    if (!base) {
        base = NOTHING;
        age = 0;
    }
    if (!stream->writing) memcpy(view, base, kind->value_count * sizeof *view);
    serialize_frequent(stream, kind, base, age, view);
    serialize_rare(stream, kind, base, view);
}
