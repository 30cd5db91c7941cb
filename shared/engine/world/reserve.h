// Memory for the most that could be needed, handed out in order as it is. The system gives a page only when
// it is first written, so a room pays for what moves in it and not for its capacity, and a tick never
// allocates.
#pragma once

#include <assert.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>

typedef struct {
    uint8_t *memory; // free() ends it
    size_t used, size;
} Reserve;

// False when out of memory.
static inline bool reserve_init(Reserve *reserve, size_t size) {
    *reserve = (Reserve){calloc(size + 1, 1), 0, size};
    return reserve->memory != NULL;
}

// Zeroed, and aligned if all the sizes are.
static inline void *reserve_take(Reserve *reserve, size_t size) {
    assert(size <= reserve->size - reserve->used);
    reserve->used += size;
    return reserve->memory + reserve->used - size;
}
