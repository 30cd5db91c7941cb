// Public structs begin with their size, and a caller's may be older or newer than ours.
#pragma once

#include <stdint.h>
#include <string.h>

#include "grapnel.h"
#include "math/vec3.h"

static inline size_t shared_size(const void *theirs, size_t our_size) {
    uint32_t size;
    memcpy(&size, theirs, sizeof size);
    return size < our_size ? size : our_size;
}

// What the caller's struct lacks is zero.
static inline void struct_take(void *ours, size_t our_size, const void *theirs) {
    memset(ours, 0, our_size);
    if (theirs) memcpy(ours, theirs, shared_size(theirs, our_size));
}

// Leaves the caller's size as it is.
static inline void struct_give(void *theirs, const void *ours, size_t our_size) {
    size_t size = shared_size(theirs, our_size), skip = sizeof(uint32_t);
    if (size > skip) memcpy((uint8_t *)theirs + skip, (const uint8_t *)ours + skip, size - skip);
}

static inline gn_vec3 vec3_public(Vec3 v) {
    return (gn_vec3){v.x, v.y, v.z};
}
