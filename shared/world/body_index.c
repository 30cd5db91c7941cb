#include "world/body_index.h"

#include <string.h>

#include "math/bits.h"
#include "world/scenery.h"

#define STRIP_WIDTH 8.0
#define ROUNDING 0.001

// Fewer are as quick to look through.
enum { INDEXED_MIN = 12 };

typedef struct {
    uint32_t first, end; // before wrapping round
} Strips;

static uint32_t strip_at(double coordinate) {
    return (uint32_t)(int32_t)(clamp(coordinate + 2 * WORLD_LIMIT, 0, 4 * WORLD_LIMIT) / STRIP_WIDTH);
}

static Strips strips_between(double low, double high, double margin) {
    uint32_t first = strip_at(low - margin), end = strip_at(high + margin) + 1;
    return (Strips){first, end < first + BODY_STRIPS ? end : first + BODY_STRIPS};
}

static void mark(uint64_t *bits, Strips strips, uint64_t bit) {
    for (uint32_t i = strips.first; i < strips.end; i++)
        bits[i % BODY_STRIPS] |= bit;
}

static uint64_t collect(const uint64_t *bits, Strips strips) {
    uint64_t all = 0;
    for (uint32_t i = strips.first; i < strips.end; i++)
        all |= bits[i % BODY_STRIPS];
    return all;
}

static BodyBlock *block_of(const World *world, EntityId id) {
    const BodyIndex *index = &world->pools[id_kind(id)].index;
    return id_index(id) < index->count ? &index->blocks[id_index(id) / BODIES_PER_BLOCK] : NULL;
}

static uint64_t bit_of(EntityId id) {
    return UINT64_C(1) << id_index(id) % BODIES_PER_BLOCK;
}

// It covers all that entity_may_reach allows for.
void body_index_note_move(const World *world, const Entity *body) {
    BodyBlock *block = block_of(world, body->id);
    if (!block) return;
    Vec3 at = body->position;
    double margin = body->half_size.x + body->half_size.y + body->half_size.z + ROUNDING;
    const Platform *platform = level_platform(world->level, body->frame);
    Aabb box = platform ? platform->reach : (Aabb){at, at};
    if (platform) margin += fabs(at.x) + fabs(at.y) + fabs(at.z);
    mark(block->x, strips_between(box.min.x, box.max.x, margin), bit_of(body->id));
    mark(block->z, strips_between(box.min.z, box.max.z, margin), bit_of(body->id));
}

void body_index_note_spawn(const World *world, EntityId id) {
    BodyBlock *block = block_of(world, id);
    if (block) block->anywhere |= bit_of(id);
}

void body_index_open(World *world) {
    for (uint32_t kind = 0; kind < KIND_COUNT; kind++) {
        Pool *pool = &world->pools[kind];
        if (!pool->index.blocks || pool->used < INDEXED_MIN) continue;
        pool->index.count = pool->used;
        memset(pool->index.blocks, 0, ((pool->used - 1) / BODIES_PER_BLOCK + 1) * sizeof(BodyBlock));
        FOR_EACH_ENTITY (body, world, kind) {
            body_index_note_move(world, body);
        }
    }
}

void body_index_close(World *world) {
    for (uint32_t kind = 0; kind < KIND_COUNT; kind++)
        world->pools[kind].index.count = 0;
}

void bodies_visit(const World *world, uint32_t kind, const Aabb *box, double margin, BodyVisitor *visit,
                  void *context) {
    const Pool *pool = &world->pools[kind];
    Strips x = {0}, z = {0};
    if (pool->index.count) {
        x = strips_between(box->min.x, box->max.x, margin);
        z = strips_between(box->min.z, box->max.z, margin);
    }
    for (uint32_t first = 0; first < pool->index.count; first += BODIES_PER_BLOCK) {
        const BodyBlock *block = &pool->index.blocks[first / BODIES_PER_BLOCK];
        uint64_t near = (collect(block->x, x) & collect(block->z, z)) | block->anywhere;
        for (; near; near &= near - 1) {
            Entity *body = world_slot(world, kind, first + lowest_bit(near));
            if (entity_may_reach(world->level, body, box, margin) && body->alive) visit(context, body);
        }
    }
    for (uint32_t slot = pool->index.count; slot < pool->used; slot++) {
        Entity *body = world_slot(world, kind, slot);
        if (entity_may_reach(world->level, body, box, margin) && body->alive) visit(context, body);
    }
}
