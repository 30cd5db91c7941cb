#include "net/packet_pool.h"

#include <enet/enet.h>
#include <stddef.h>
#include <stdlib.h>

#include "math/prefetch.h"
#include "protocol.h"

// One class holds most inputs and ENet's own structs, of which a peer's channels are the largest. The other
// holds any datagram. With more classes, each would go on growing as the sizes of snapshots drift. Larger
// blocks, and spares beyond the limit, go back to malloc.
enum {
    SMALL_BYTES = sizeof(ENetChannel[CHANNEL_COUNT]),
    LARGE_BYTES = 1280,
    CLASSES = 2,
    SPARES_MAX = 16384
};

// ENet's free gives no size, so each block carries its class.
typedef struct {
    _Alignas(max_align_t) size_t size_class;
} Block;

// A stack, not a list through the blocks, which have left the cache by the time that they are taken again.
typedef struct {
    Block **blocks;
    size_t count;
} Spares;

static _Thread_local Spares spares[CLASSES];

static void *ENET_CALLBACK take(size_t size) {
    enum { PREFETCH_AHEAD = 4 };

    static const size_t SIZES[] = {SMALL_BYTES, LARGE_BYTES};
    size_t size_class = (size > SMALL_BYTES) + (size > LARGE_BYTES);
    Spares *stack = size_class < CLASSES && spares[size_class].count ? &spares[size_class] : NULL;
    if (stack && stack->count > PREFETCH_AHEAD)
        prefetch(stack->blocks[stack->count - 1 - PREFETCH_AHEAD], sizeof(Block) + size);
    Block *block = stack ? stack->blocks[--stack->count]
                         : malloc(sizeof *block + (size_class < CLASSES ? SIZES[size_class] : size));
    if (!block) return NULL;
    block->size_class = size_class;
    return block + 1;
}

static void ENET_CALLBACK give_back(void *memory) {
    if (!memory) return;
    Block *block = (Block *)memory - 1;
    Spares *stack = block->size_class < CLASSES ? &spares[block->size_class] : NULL;
    if (stack && !stack->blocks) stack->blocks = malloc(SPARES_MAX * sizeof(Block *));
    if (stack && stack->blocks && stack->count < SPARES_MAX)
        stack->blocks[stack->count++] = block;
    else
        free(block);
}

void packet_pool_install(void) {
    enet_initialize_with_callbacks(ENET_VERSION, &(ENetCallbacks){.malloc = take, .free = give_back});
}

void packet_pool_release(void) {
    for (Spares *stack = spares; stack < spares + CLASSES; stack++) {
        while (stack->count)
            free(stack->blocks[--stack->count]);
        free(stack->blocks);
        stack->blocks = NULL;
    }
}
