// The memory of a predicted script. Hooks make little but vectors, which die young, so small blocks go round
// in lists by size, and a tick soon asks the system for nothing.
#pragma once

#include <stddef.h>

struct lua_State;

enum { HEAP_BYTES_MAX = 16 << 20, HEAP_TEXT_BYTES_MAX = 4096, HEAP_SIZE_CLASSES = 32 };

typedef struct HeapLink HeapLink;

// Zeroed, it is empty, and gives nothing until its owner sets the first two.
typedef struct {
    size_t block_max, taken_max;
    // Optional. Lua is about to give up for lack of memory, which it tells no message handler.
    void (*on_exhaustion)(struct lua_State *lua);
    size_t taken;    // counts each byte that is given out; its owner resets it
    size_t held;     // from the system
    size_t refusals; // each of which Lua answers with a whole collection
    HeapLink *slabs, *unused[HEAP_SIZE_CLASSES];
    char *fresh, *fresh_end; // what is left of the newest slab
} Heap;

// A lua_Alloc.
void *heap_allocate(void *context, void *block, size_t old_size, size_t size);
// After its state has been closed.
void heap_free(Heap *heap);
