#include "world/body_index.h"

#include "math/bits.h"
#include "world/scenery.h"

#include <string.h>

#define ROUNDING 0.001
#define SLAB_WIDTH 2.0 // so that one holds few bodies, however they are piled

// Fewer are as quick to look through.
enum { INDEXED_MIN = 12 };

static BodyBlock *block_of(const World *world, EntityId id) {
    const BodyIndex *index = &world->pools[id_kind(id)].index;
    return id_index(id) < index->count ? &index->blocks[id_index(id) / STRIP_BITS] : NULL;
}

static StripRun slab_run(double low, double high) {
    uint32_t first = (uint32_t)(int32_t)(clamp(low + STRIP_REACH, 0, 2 * STRIP_REACH) / SLAB_WIDTH);
    uint32_t end = (uint32_t)(int32_t)(clamp(high + STRIP_REACH, 0, 2 * STRIP_REACH) / SLAB_WIDTH) + 1;
    return (StripRun){first, end < first + STRIPS ? end : first + STRIPS};
}

static void slab_runs(const Aabb *box, StripRun runs[3]) {
    runs[0] = slab_run(box->min.x, box->max.x);
    runs[1] = slab_run(box->min.y, box->max.y);
    runs[2] = slab_run(box->min.z, box->max.z);
}

static double reach_of(const Entity *body) {
    return body->half_size.x + body->half_size.y + body->half_size.z;
}

// As entity_position, whose file depends on this one.
static Vec3 position_now(const World *world, const Entity *body) {
    const Platform *platform = level_platform(world->level, body->frame);
    if (!platform) return body->position;
    Pose pose = platform_pose(platform, world_moment(world, 0));
    return pose_to_world(&pose, body->position);
}

// Without a margin, a rider counts only where it is now. Otherwise all on one platform would be neighbours.
static bool may_reach(const World *world, const Entity *body, const Aabb *box, double margin) {
    if (!entity_may_reach(world->level, body, box, margin) || !body->alive) return false;
    if (!body->frame || margin > 0) return true;
    Aabb around = aabb_around(position_now(world, body), vec3_splat(reach_of(body)));
    return aabb_overlaps(&around, box);
}

// It covers all that may_reach allows for.
void body_index_note_move(const World *world, const Entity *body) {
    BodyBlock *block = block_of(world, body->id);
    if (!block) return;
    uint64_t bit = UINT64_C(1) << id_index(body->id) % STRIP_BITS;
    if (body->frame) block->riders |= bit;
    Vec3 at = position_now(world, body);
    Aabb box = aabb_around(at, vec3_splat(reach_of(body) + ROUNDING));
    block->bounds = aabb_union(block->bounds, box);
    StripRun runs[3];
    slab_runs(&box, runs);
    for (int axis = 0; axis < 3; axis++)
        for (uint32_t i = runs[axis].first; i < runs[axis].end; i++)
            block->slabs[axis][i % STRIPS] |= bit;
}

static uint64_t find_nearby(const BodyBlock *block, const Aabb *box, const StripRun runs[3], double margin) {
    uint64_t nearby = aabb_overlaps(&block->bounds, box) ? UINT64_MAX : 0;
    for (int axis = 0; axis < 3 && nearby; axis++)
        if (runs[axis].end - runs[axis].first < STRIPS)
            nearby &= strip_run_bits(block->slabs[axis], runs[axis]);
    return nearby | block->anywhere | (margin > 0 ? block->riders : 0);
}

void body_index_note_spawn(const World *world, EntityId id) {
    BodyBlock *block = block_of(world, id);
    if (block) block->anywhere |= UINT64_C(1) << id_index(id) % STRIP_BITS;
}

void body_index_open(World *world) {
    for (uint32_t kind = 0; kind < world->kind_count; kind++) {
        Pool *pool = &world->pools[kind];
        if (!pool->index.blocks ||
            (pool->activity ? activity_count(pool->activity) : pool->used) < INDEXED_MIN)
            continue;
        pool->index.count = pool->used;
        for (uint32_t first = 0; first < pool->used; first += STRIP_BITS)
            pool->index.blocks[first / STRIP_BITS] = (BodyBlock){.bounds = AABB_EMPTY};
        FOR_EACH_ACTIVE (body, world, kind) {
            body_index_note_move(world, body);
        }
    }
}

void body_index_close(World *world) {
    for (uint32_t kind = 0; kind < world->kind_count; kind++)
        world->pools[kind].index.count = 0;
}

_Static_assert(STRIP_BITS == 64, "a block is one word of a set of slots");

// Slots beyond the index stay in the set.
static void keep_nearby(const BodyIndex *index, const Aabb *box, double margin, uint64_t *slots) {
    Aabb searched = aabb_grow(*box, vec3_splat(margin));
    StripRun runs[3];
    slab_runs(&searched, runs);
    for (uint32_t word = 0; 64 * word < index->count; word++) {
        uint32_t covered = index->count - 64 * word;
        slots[word] &= find_nearby(&index->blocks[word], &searched, runs, margin) |
                       (covered < 64 ? UINT64_MAX << covered : 0);
    }
}

// `traits` may leave out resting ones that have none of them.
static uint32_t visit_near(const World *world, uint32_t kind, uint32_t traits, const Aabb *box, double margin,
                           BodyVisitor *visit, void *context) {
    const Pool *pool = &world->pools[kind];
    uint64_t slots[ENTITIES_PER_KIND_MAX / 64 + 1];
    uint32_t looked_at = 0, words = (pool->used + 63) / 64;
    if (pool->activity)
        memcpy(slots, pool->activity->bits, words * sizeof *slots);
    else
        memset(slots, 0xff, words * sizeof *slots);
    if (pool->index.count) keep_nearby(&pool->index, box, margin, slots);
    if (pool->resting) resting_grid_find(pool->resting, box, traits, slots);
    for (uint32_t word = 0; word < words; word++) {
        for (uint64_t left = slots[word]; left && 64 * word + lowest_bit(left) < pool->used;
             left &= left - 1, looked_at++) {
            Entity *body = world_slot(world, kind, 64 * word + lowest_bit(left));
            if (may_reach(world, body, box, margin)) visit(context, body);
        }
    }
    return looked_at;
}

uint32_t bodies_visit(const World *world, uint32_t kind, const Aabb *box, double margin, BodyVisitor *visit,
                      void *context) {
    return visit_near(world, kind, 0, box, margin, visit, context);
}

void bodies_visit_with(const World *world, uint32_t traits, const Aabb *box, double margin,
                       BodyVisitor *visit, void *context) {
    for (uint32_t kind = 0; kind < world->kind_count; kind++)
        if (world->pools[kind].used && (world->pools[kind].traits & traits))
            visit_near(world, kind, traits, box, margin, visit, context);
}
