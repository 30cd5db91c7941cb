#include "script/heap.h"

#include <lua.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#if defined(__has_feature)
#if __has_feature(address_sanitizer)
#define __SANITIZE_ADDRESS__ 1
#endif
#endif

enum { GRAIN = 16, SLAB_BYTES = 16 << 10, TEXT_HEADER_BYTES_MAX = 32 };

struct HeapLink {
    HeapLink *next;
};

// The sanitizer guards only what malloc gives out.
static bool is_small(size_t size) {
#ifdef __SANITIZE_ADDRESS__
    return size == 0;
#else
    return size <= GRAIN * HEAP_SIZE_CLASSES;
#endif
}

static void *from_system(Heap *heap, size_t size) {
    void *block = size <= HEAP_BYTES_MAX - heap->held ? malloc(size) : NULL;
    if (block) heap->held += size;
    return block;
}

static void push(HeapLink **list, void *block) {
    *(HeapLink *)block = (HeapLink){*list};
    *list = block;
}

static void *take(Heap *heap, size_t size) {
    if (!is_small(size)) return from_system(heap, size);
    size_t class = (size - 1) / GRAIN, rounded = (class + 1) * GRAIN;
    HeapLink *block = heap->unused[class];
    if (block) {
        heap->unused[class] = block->next;
        return block;
    }
    if (!heap->slabs || (size_t)(heap->fresh_end - heap->fresh) < rounded) {
        char *slab = from_system(heap, SLAB_BYTES);
        if (!slab) return NULL;
        push(&heap->slabs, slab);
        heap->fresh = slab + GRAIN;
        heap->fresh_end = slab + SLAB_BYTES;
    }
    heap->fresh += rounded;
    return heap->fresh - rounded;
}

static void give_back(Heap *heap, void *block, size_t size) {
    if (is_small(size)) {
        push(&heap->unused[(size - 1) / GRAIN], block);
    } else {
        free(block);
        heap->held -= size;
    }
}

// Lua gives a new block's type where an old one's size would be.
static bool allows(const Heap *heap, const void *block, size_t old_size, size_t size) {
    if (block && size <= old_size) return true;
    if (!block && old_size == LUA_TSTRING && size > HEAP_TEXT_BYTES_MAX + TEXT_HEADER_BYTES_MAX) return false;
    return size <= heap->block_max && heap->taken + size <= heap->taken_max;
}

void *heap_allocate(void *context, void *block, size_t old_size, size_t size) {
    Heap *heap = context;
    void *moved = size && allows(heap, block, old_size, size) ? take(heap, size) : NULL;
    if (size && !moved) {
        heap->refusals++;
        return NULL;
    }
    heap->taken += size;
    if (block && moved) memcpy(moved, block, size < old_size ? size : old_size);
    if (block) give_back(heap, block, old_size);
    return moved;
}

void heap_free(Heap *heap) {
    for (HeapLink *slab = heap->slabs, *next; slab; slab = next) {
        next = slab->next;
        free(slab);
    }
}
