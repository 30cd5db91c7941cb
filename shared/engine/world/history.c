#include "world/history.h"

#include <stdlib.h>
#include <string.h>

#include "world/frame.h"

// Cells may follow it.
static size_t ring_size(uint32_t depth) {
    return state_aligned(depth * (uint32_t)sizeof(Cell *));
}

static void note_cell(History *history, SlotHistory *slot, uint64_t tick, const Cell *cell) {
    if (!slot->ring) slot->ring = reserve_take(&history->reserve, ring_size(history->depth));
    slot->ring[tick % history->depth] = cell;
}

const Entity *history_cell(const History *history, uint64_t tick, uint32_t kind, uint32_t index) {
    static const Entity NOTHING;
    const SlotHistory *slot = &history->slots[history->first_column[kind] + index];
    if (tick >= slot->since) return &slot->newest;
    const Cell *cell = slot->ring ? slot->ring[tick % history->depth] : NULL;
    return cell ? &cell->entity : &NOTHING;
}

static Cell *take_cell(History *history, uint64_t end_tick) {
    Cell *cell = history->spare ? history->spare : reserve_take(&history->reserve, sizeof *cell);
    history->spare = cell->next;
    Cell **list = &history->replaced[end_tick % history->depth];
    cell->next = *list;
    return *list = cell;
}

// Those that ended a whole depth before that tick.
static void spare_cells(History *history, uint64_t tick) {
    Cell **list = &history->replaced[tick % history->depth];
    while (*list) {
        Cell *cell = *list;
        *list = cell->next;
        cell->next = history->spare;
        history->spare = cell;
    }
}

Entity *history_open_cell(History *history, uint64_t tick, uint32_t kind, uint32_t index) {
    SlotHistory *slot = &history->slots[history->first_column[kind] + index];
    slot->since = history->newest_tick;
    Cell *cell = take_cell(history, tick + 1);
    note_cell(history, slot, tick, cell);
    return &cell->entity;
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
    history->replaced = calloc(depth, sizeof(Cell *));
    if (!history->slots || !history->replaced ||
        !reserve_init(&history->reserve, history->columns * (depth * sizeof(Cell) + ring_size(depth))))
        return false;
    world->past = (Past){recall, history};
    history_record(history);
    return true;
}

void history_free(History *history) {
    free(history->slots);
    free(history->replaced);
    free(history->reserve.memory);
    *history = (History){0};
}

static void record(History *history, SlotHistory *slot, const Entity *entity) {
    // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): a difference in the padding only costs a copy
    if (memcmp(&slot->newest, entity, sizeof *entity) == 0) return;
    uint64_t now = history->newest_tick;
    uint64_t first = slot->since > history->oldest_tick ? slot->since : history->oldest_tick;
    Cell *cell = slot->newest.alive && first < now ? take_cell(history, now) : NULL;
    if (cell) cell->entity = slot->newest;
    for (uint64_t tick = first; tick < now; tick++)
        note_cell(history, slot, tick, cell);
    memcpy(&slot->newest, entity, sizeof *entity);
    slot->since = now;
}

void history_record(History *history) {
    const World *world = history->world;
    if (history->newest_tick != world->tick) spare_cells(history, world->tick);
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
