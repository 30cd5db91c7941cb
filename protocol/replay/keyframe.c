#include "replay/keyframe.h"

#include "snapshot.h"

// Beyond its struct's size: the id, and a bit for each field.
enum { SLOT_OVERHEAD_BYTES = 8 + LAYOUT_FIELDS_MAX / 8, COUNTS_BYTES = 8 * (KINDS_MAX + 2) };

// The first `size` bytes of the entity.
static void serialize_slot(Stream *stream, const Schema *schema, const World *world, EntityId place,
                           Entity *entity, size_t size) {
    AnyEntity any = {.bytes = {0}};
    if (stream->writing) memcpy(&any, entity, size);
    if (stream_bool(stream, any.entity.alive))
        exact_entity_serialize(stream, schema, &any);
    else
        any.entity.id = stream_u32(stream, any.entity.id);
    if (stream->writing) return;
    EntityId id = any.entity.id;
    bool placed = entity_id(id_kind(id), id_index(id), 0) == place || (!id && !any.entity.alive);
    if (stream_require(stream, placed && layout_accepts(world->pools[id_kind(place)].layout, &any)))
        memcpy(entity, &any, size);
}

void keyframe_serialize(Stream *stream, const Schema *schema, World *world) {
    for (uint32_t kind = 0; kind < world->kind_count; kind++) {
        Pool *pool = &world->pools[kind];
        pool->used = stream_count(stream, pool->used, pool->capacity);
        for (uint32_t index = 0; index < pool->used && !stream->failed; index++)
            serialize_slot(stream, schema, world, entity_id(kind, index, 0), world_slot(world, kind, index),
                           pool->size);
        FOR_EACH_ENTITY (entity, world, kind)
            world_note_traits(world, entity);
    }
    FOR_EACH_ENTITY (entity, world, KIND_PLAYER) {
        const Player *player = (const Player *)entity;
        if (player->tuning_hash)
            player_tuning_serialize(stream, world->ruleset, player_own_tuning(world, player));
    }
}

size_t keyframe_bytes_max(const World *world) {
    size_t bytes = COUNTS_BYTES + world->pools[KIND_PLAYER].used * sizeof(PlayerTuning);
    for (const Pool *pool = world->pools; pool < world->pools + world->kind_count; pool++)
        if (pool->kind) bytes += (size_t)pool->used * (pool->size + SLOT_OVERHEAD_BYTES);
    return bytes;
}

static size_t target_count(const World *world, bool used_only) {
    size_t count = 0;
    for (uint32_t kind = 0; kind < world->kind_count; kind++)
        if (world_traits(world, kind) & TRAIT_TARGET)
            count += used_only ? world->pools[kind].used : world->pools[kind].capacity;
    return count;
}

static bool is_same(const Layout *layout, const Entity *a, const Entity *b) {
    if (a->id != b->id || a->alive != b->alive) return false;
    for (const Field *field = layout->fields; field < layout->fields + layout->count; field++)
        if (field->offset < sizeof *a && field_differs(field, a, b)) return false;
    return true;
}

// Back in time from the newest, which is the keyframe's. A body that rests takes a bit a tick.
static void serialize_past(Stream *stream, const Schema *schema, History *history, EntityId place) {
    uint32_t kind = id_kind(place), index = id_index(place);
    const World *world = history->world;
    for (uint64_t tick = history->newest_tick; tick > history->oldest_tick && !stream->failed; tick--) {
        const Entity *later = history_cell(history, tick, kind, index);
        Entity *earlier = stream->writing ? (Entity *)history_cell(history, tick - 1, kind, index)
                                          : history_open_cell(history, tick - 1, kind, index);
        if (!stream_bool(stream, stream->writing && is_same(world->pools[kind].layout, earlier, later)))
            serialize_slot(stream, schema, world, place, earlier, sizeof *earlier);
        else if (!stream->writing)
            *earlier = *later;
    }
}

void history_serialize(Stream *stream, const Schema *schema, World *world, History *history) {
    uint32_t depth = stream_count(stream, history->depth, REPLAY_HISTORY_TICKS_MAX);
    uint32_t span = stream_count(stream, (uint32_t)(history->newest_tick - history->oldest_tick), depth);
    if (!stream_require(stream, span < depth && span <= world->tick)) return;
    if (!stream->writing) {
        bool fits = depth * target_count(world, false) <= REPLAY_HISTORY_CELLS_MAX;
        if (!stream_require(stream, fits && history_init(history, world, depth))) return;
        history->oldest_tick = world->tick - span;
    }
    for (uint32_t kind = 0; kind < world->kind_count; kind++) {
        if (!(world_traits(world, kind) & TRAIT_TARGET)) continue;
        for (uint32_t index = 0; index < world->pools[kind].used; index++)
            serialize_past(stream, schema, history, entity_id(kind, index, 0));
    }
}

size_t history_bytes_max(const History *history) {
    return COUNTS_BYTES +
           history->depth * target_count(history->world, true) * (sizeof(Entity) + SLOT_OVERHEAD_BYTES);
}
