#include "net/packet_pool.h"

#include <enet/enet.h>
#include <stddef.h>
#include <stdlib.h>

#include "math/prefetch.h"

// One class holds ENet's own structs and most inputs, and the other any datagram. With more classes, each
// would go on growing as the sizes of snapshots drift. Larger blocks, and spares beyond the limit, go back to
// malloc.
enum { SMALL_BYTES = 128, LARGE_BYTES = 1280, CLASSES = 2, SPARES_MAX = 16384 };

// ENet's free gives no size, so each block carries its class.
typedef union Block {
    size_t size_class;
    union Block *next; // while it is spare
    max_align_t alignment;
} Block;

static _Thread_local Block *spares[CLASSES];
static _Thread_local unsigned spare_count;

static void *ENET_CALLBACK take(size_t size) {
    size_t size_class = (size > SMALL_BYTES) + (size > LARGE_BYTES);
    Block *block = size_class < CLASSES ? spares[size_class] : NULL;
    if (block) {
        spares[size_class] = block->next;
        if (block->next) prefetch(block->next, sizeof *block + size);
        spare_count--;
    } else {
        block = malloc(sizeof *block + (size_class == CLASSES ? size
                                        : size_class          ? LARGE_BYTES
                                                              : SMALL_BYTES));
        if (!block) return NULL;
    }
    block->size_class = size_class;
    return block + 1;
}

static void ENET_CALLBACK give_back(void *memory) {
    if (!memory) return;
    Block *block = (Block *)memory - 1;
    size_t size_class = block->size_class;
    if (size_class >= CLASSES || spare_count == SPARES_MAX) {
        free(block);
        return;
    }
    block->next = spares[size_class];
    spares[size_class] = block;
    spare_count++;
}

void packet_pool_install(void) {
    enet_initialize_with_callbacks(ENET_VERSION, &(ENetCallbacks){.malloc = take, .free = give_back});
}

void packet_pool_release(void) {
    for (size_t size_class = 0; size_class < CLASSES; size_class++) {
        for (Block *block; (block = spares[size_class]); free(block))
            spares[size_class] = block->next;
    }
    spare_count = 0;
}
