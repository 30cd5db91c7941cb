// An entity's view, coded against the one that the client had `age` ticks earlier. It has two parts, which
// both ends store apart, since the rare values are many and mostly stay as they were.
#pragma once

#include "schema.h"

// All zero: the baseline of a view that is sent whole, whose age is 0.
extern const int32_t VIEW_OF_NOTHING[VIEW_VALUES_MAX];

// Returns whether the rare part follows, which a writer gives as `with_rare`. Reading fills `view`, which
// must not overlap `base`.
bool view_delta_frequent(Stream *stream, const KindSchema *kind, const int32_t *base, uint32_t age,
                         int32_t *view, bool with_rare);
void view_delta_rare(Stream *stream, const KindSchema *kind, const int32_t *base, int32_t *rare);

// No view of that kind takes more.
static inline uint32_t view_delta_bytes_max(const KindSchema *kind) {
    return 12 * kind->value_count + 4;
}
