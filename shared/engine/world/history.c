#include "world/history.h"

#include <stdlib.h>
#include <string.h>

#include "world/frame.h"

const Entity *history_cell(const History *history, uint64_t tick, uint32_t kind, uint32_t index) {
    static const Entity NOTHING;
    const SlotHistory *slot = &history->slots[history->first_column[kind] + index];
    return tick >= slot->since ? &slot->newest : slot->ring ? &slot->ring[tick % history->depth] : &NOTHING;
}

static Entity *ring_of(History *history, SlotHistory *slot) {
    if (!slot->ring) slot->ring = reserve_take(&history->rings, history->depth * sizeof(Entity));
    return slot->ring;
}

Entity *history_open_cell(History *history, uint64_t tick, uint32_t kind, uint32_t index) {
    SlotHistory *slot = &history->slots[history->first_column[kind] + index];
    slot->since = history->newest_tick;
    return &ring_of(history, slot)[tick % history->depth];
}

// The step in progress is not recorded yet, so its row is the living entity.
static const Entity *state_at(const History *history, uint64_t tick, EntityId id) {
    if (tick > history->newest_tick) return world_find(history->world, id);
    const Entity *entity = history_cell(history, tick, id_kind(id), id_index(id));
    return entity->alive && entity->id == id ? entity : NULL;
}

static bool recall(const void *context, EntityId id, Moment when, Entity *then) {
    const History *history = context;
    if (!(world_traits(history->world, id_kind(id)) & TRAIT_TARGET)) return false;
    double ticks_ago = clamp(-when.fraction, 0, (double)(when.tick - history->oldest_tick));
    double whole = -floor(-ticks_ago);
    Moment before = {when.tick - (uint64_t)whole, 0, when.tick_rate, history->world->platforms};
    const Entity *a = state_at(history, before.tick, id), *b = state_at(history, before.tick + 1, id);
    if (!a) return false;
    *then = b ? entity_blend(history->world->level, a, before, b, whole - ticks_ago) : *a;
    return true;
}

bool history_init(History *history, World *world, uint32_t depth) {
    *history = (History){.world = world, .depth = depth, .oldest_tick = world->tick};
    for (uint32_t kind = 0; kind < world->kind_count; kind++) {
        history->first_column[kind] = history->columns;
        if (world_traits(world, kind) & TRAIT_TARGET) history->columns += world->pools[kind].capacity;
    }
    history->slots = calloc(history->columns + 1, sizeof(SlotHistory));
    if (!history->slots || !reserve_init(&history->rings, (size_t)depth * history->columns * sizeof(Entity)))
        return false;
    world->past = (Past){recall, history};
    history_record(history);
    return true;
}

void history_free(History *history) {
    free(history->slots);
    free(history->rings.memory);
    history->slots = NULL;
    history->rings = (Reserve){0};
}

static void record(History *history, SlotHistory *slot, const Entity *entity) {
    // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): a difference in the padding only costs a copy
    if (memcmp(&slot->newest, entity, sizeof *entity) == 0) return;
    uint64_t now = history->newest_tick;
    if (slot->ring || slot->newest.alive)
        for (uint64_t tick = slot->since > history->oldest_tick ? slot->since : history->oldest_tick;
             tick < now; tick++)
            ring_of(history, slot)[tick % history->depth] = slot->newest;
    memcpy(&slot->newest, entity, sizeof *entity);
    slot->since = now;
}

void history_record(History *history) {
    const World *world = history->world;
    history->newest_tick = world->tick;
    if (world->tick - history->oldest_tick >= history->depth)
        history->oldest_tick = world->tick - history->depth + 1;
    for (uint32_t kind = 0; kind < world->kind_count; kind++) {
        if (!(world_traits(world, kind) & TRAIT_TARGET)) continue;
        FOR_EACH_ACTIVE_SLOT (index, &world->pools[kind])
            record(history, &history->slots[history->first_column[kind] + index],
                   world_slot(world, kind, index));
    }
}
