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

// An array that is seldom filled can take its items a few at a time, and then shares pages with its like. It
// is a table of pointers to blocks, which start as NULL.
enum { BLOCK_ITEMS = 8 };

#define BLOCKS_FOR(items) (((items) + BLOCK_ITEMS - 1) / BLOCK_ITEMS)

// It must have been taken.
static inline void *block_item(void *const *blocks, size_t index, size_t size) {
    return (uint8_t *)blocks[index / BLOCK_ITEMS] + index % BLOCK_ITEMS * size;
}

static inline void *reserve_take_item(Reserve *reserve, void **blocks, size_t index, size_t size) {
    if (!blocks[index / BLOCK_ITEMS]) blocks[index / BLOCK_ITEMS] = reserve_take(reserve, BLOCK_ITEMS * size);
    return block_item(blocks, index, size);
}
