// An entity's view, coded against the one that the client had `age` ticks earlier.
#pragma once

#include "schema.h"

// With no baseline, `base` is NULL. Reading fills `view`, which must not overlap `base`.
void view_delta_serialize(Stream *stream, const KindSchema *kind, const int32_t *base, uint32_t age,
                          int32_t *view);

// No view of that kind takes more.
static inline uint32_t view_delta_bytes_max(const KindSchema *kind) {
    return 12 * kind->value_count + 4;
}
