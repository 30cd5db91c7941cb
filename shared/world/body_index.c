#include "world/body_index.h"

#include <string.h>

#include "math/bits.h"
#include "world/scenery.h"

#define ROUNDING 0.001

// Fewer are as quick to look through.
enum { INDEXED_MIN = 12 };

static BodyBlock *block_of(const World *world, EntityId id) {
    const BodyIndex *index = &world->pools[id_kind(id)].index;
    return id_index(id) < index->count ? &index->blocks[id_index(id) / STRIP_BITS] : NULL;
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
    strips_add(&block->strips, footprint_of(&box, margin), id_index(body->id) % STRIP_BITS);
}

void body_index_note_spawn(const World *world, EntityId id) {
    BodyBlock *block = block_of(world, id);
    if (block) block->anywhere |= UINT64_C(1) << id_index(id) % STRIP_BITS;
}

void body_index_open(World *world) {
    for (uint32_t kind = 0; kind < KIND_COUNT; kind++) {
        Pool *pool = &world->pools[kind];
        if (!pool->index.blocks || pool->used < INDEXED_MIN) continue;
        pool->index.count = pool->used;
        memset(pool->index.blocks, 0, ((pool->used - 1) / STRIP_BITS + 1) * sizeof(BodyBlock));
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
    Footprint footprint = pool->index.count ? footprint_of(box, margin) : (Footprint){0};
    for (uint32_t first = 0; first < pool->index.count; first += STRIP_BITS) {
        const BodyBlock *block = &pool->index.blocks[first / STRIP_BITS];
        uint64_t nearby = strips_find(&block->strips, footprint) | block->anywhere;
        for (; nearby; nearby &= nearby - 1) {
            Entity *body = world_slot(world, kind, first + lowest_bit(nearby));
            if (entity_may_reach(world->level, body, box, margin) && body->alive) visit(context, body);
        }
    }
    for (uint32_t slot = pool->index.count; slot < pool->used; slot++) {
        Entity *body = world_slot(world, kind, slot);
        if (entity_may_reach(world->level, body, box, margin) && body->alive) visit(context, body);
    }
}
