#include "view_delta.h"

#include "protocol.h"

enum { RARE_ORDER = 8, FORMAT_1_RARE_ORDER = 5, WHOLE_ORDER = 7 };

const int32_t VIEW_OF_NOTHING[VIEW_VALUES_MAX] = {0};

// The Golomb orders that suit a baseline's age.
typedef struct {
    uint8_t velocity, position, rest;
} Orders;

static Orders orders_for(const KindSchema *kind, uint32_t age) {
    // For ages of 1, 2-3, 4-7, 8-15, 16-31 and 32 ticks.
    static const Orders BANDS[] = {{1, 0}, {2, 0}, {3, 0}, {4, 1}, {5, 4, 1}, {5, 5, 2}};
    static const Orders FORMAT_1_BANDS[] = {{0, 0}, {0, 0}, {1, 1}, {2, 2}, {3, 4}, {3, 5}};
    _Static_assert(BASELINE_AGE_MAX < 1 << COUNT_OF(BANDS), "every age needs a band");
    if (!age) return (Orders){WHOLE_ORDER / 2, 2 * WHOLE_ORDER, WHOLE_ORDER};
    return (kind->is_of_format_1 ? FORMAT_1_BANDS : BANDS)[highest_bit(age)];
}

// Deltas wrap, so that any two values have one.
static int32_t plus(int32_t a, int32_t b) {
    return (int32_t)((uint32_t)a + (uint32_t)b);
}

static int32_t minus(int32_t a, int32_t b) {
    return (int32_t)((uint32_t)a - (uint32_t)b);
}

// Exact under constant acceleration. Each tick moves by the velocity that it ends with, so the later one
// weighs a little more.
static int32_t expected_travel(const ValueCoder *coder, int64_t then, int64_t now, int64_t age) {
    uint64_t scaled = (uint64_t)(then * (age - 1) + now * (age + 1)) * (uint64_t)coder->scale;
    return (int32_t)(uint32_t)((scaled + 32768) >> 16);
}

static inline int32_t serialize_value(Stream *stream, int32_t value, int32_t expected, uint32_t order) {
    return plus(expected, stream_signed(stream, stream->writing ? minus(value, expected) : 0, order));
}

static inline void serialize_motion(Stream *stream, const KindSchema *kind, const int32_t *base, uint32_t age,
                                    int32_t *view) {
    Orders orders = orders_for(kind, age);
    uint32_t i = 0;
    // Whoever stands or runs straight keeps their velocity.
    bool steers = kind->is_of_format_1 ||
                  (kind->velocity_count &&
                   stream_bool(stream, stream->writing &&
                                           memcmp(view, base, kind->velocity_count * sizeof *view) != 0));
    for (; i < kind->velocity_count; i++)
        view[i] = steers ? serialize_value(stream, view[i], base[i], orders.velocity) : base[i];
    for (; i < kind->motion_count; i++) {
        const ValueCoder *coder = &kind->coders[i];
        int32_t travel = age && coder->scale
                             ? expected_travel(coder, base[coder->velocity], view[coder->velocity], age)
                             : 0;
        view[i] = serialize_value(stream, view[i], plus(base[i], travel), orders.position);
    }
}

// One bit says that nothing but the motion has changed, which is the usual case.
static inline bool serialize_rest(Stream *stream, const KindSchema *kind, const int32_t *base, uint32_t age,
                                  int32_t *view, bool with_rare) {
    bool changed = with_rare;
    for (uint32_t i = kind->motion_count; i < kind->frequent_count && stream->writing; i++)
        changed |= view[i] != base[i];
    changed = stream_bool(stream, changed);
    for (uint32_t i = kind->motion_count, order = orders_for(kind, age).rest; i < kind->frequent_count; i++) {
        int32_t turn = kind->coders[i].streaming == STREAM_ANGLE ? kind->coders[i].scale : 0;
        if (!changed) {
            view[i] = base[i];
        } else if (turn) {
            int32_t delta = stream->writing ? angle_short_way(minus(view[i], base[i]), turn) : 0;
            view[i] = angle_short_way(plus(base[i], stream_signed(stream, delta, order)), turn);
        } else {
            view[i] = serialize_value(stream, view[i], base[i], order);
        }
    }
    return changed && stream_bool(stream, with_rare);
}

bool view_delta_frequent(Stream *stream, const KindSchema *kind, const int32_t *base, uint32_t age,
                         int32_t *view, bool with_rare) {
    Stream local = *stream; // in registers
    serialize_motion(&local, kind, base, age, view);
    with_rare = serialize_rest(&local, kind, base, age, view, with_rare);
    stream->bit = local.bit;
    stream->failed = local.failed;
    return with_rare;
}

// A list of the values that changed: for each, a one, how many were skipped, and the change. Then a zero.
void view_delta_rare(Stream *stream, const KindSchema *kind, const int32_t *base, int32_t *rare) {
    uint32_t end = rare_count(kind);
    if (!stream->writing) memcpy(rare, base, end * sizeof *rare);
    for (uint32_t next = 0;;) {
        uint32_t changed = next;
        while (stream->writing && changed < end && rare[changed] == base[changed])
            changed++;
        if (!stream_bool(stream, changed < end)) return;
        changed = next + stream_count(stream, changed - next, VIEW_VALUES_MAX);
        if (!stream_require(stream, changed < end)) return;
        int32_t delta = minus(rare[changed], base[changed]);
        // Flags and counters move by one.
        if (stream_bool(stream, delta == 1 || delta == -1))
            delta = stream_bool(stream, delta < 0) ? -1 : 1;
        else
            delta = stream_signed(stream, delta, kind->is_of_format_1 ? FORMAT_1_RARE_ORDER : RARE_ORDER);
        rare[changed] = plus(base[changed], delta);
        next = changed + 1;
    }
}
