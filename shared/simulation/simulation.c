#include "simulation/simulation.h"

#include <assert.h>
#include <stdlib.h>

#include "simulation/mechanics.h"
#include "simulation/player_tuning.h"
#include "simulation/predicted_set.h"

// No entity emits more in one tick.
enum { EVENTS_PER_ENTITY = 16 };

// Of a mirror's events only one player's are read, and any beyond these still come from the server.
enum { MIRROR_EVENTS = 256 };

static uint32_t capacity_for(const EntityKind *kind, const WorldOptions *options) {
    if (options->capacity[kind->kind] || options->mirror) return options->capacity[kind->kind];
    uint32_t capacity = kind->slots_per_player * options->players + kind->slots_spare;
    if (kind->kind == KIND_CRATE) capacity += options->level->source.crates.count;
    if (kind->kind == KIND_AIRCRAFT) capacity += options->level->source.aircraft.count;
    return capacity;
}

static bool allocate(World *world, const WorldOptions *options) {
    uint32_t slots = 1;
    for (uint32_t kind = 0; kind < KIND_COUNT; kind++) {
        Pool *pool = &world->pools[kind];
        pool->layout = &world->layouts[kind];
        pool->kind = mechanics_layout(kind, pool->layout);
        if (!pool->kind) continue;
        assert(pool->kind->size <= ENTITY_SIZE_MAX);
        pool->capacity = (uint32_t)min_of(capacity_for(pool->kind, options), ENTITIES_PER_KIND_MAX);
        pool->slots = calloc(pool->capacity + 1, pool->kind->size);
        if (!pool->slots) return false;
        slots += pool->capacity;
        if (options->mirror || !(pool->kind->traits & (TRAIT_SOLID | TRAIT_SOLID_AT_REST))) continue;
        pool->index.blocks = calloc(pool->capacity / STRIP_BITS + 1, sizeof(BodyBlock));
        if (!pool->index.blocks) return false;
    }
    world->event_capacity = options->mirror ? MIRROR_EVENTS : slots * EVENTS_PER_ENTITY;
    world->events = calloc(world->event_capacity, sizeof(Event));
    world->checked = calloc(slots, sizeof(Entity *));
    world->targets.links = calloc(slots, sizeof(TargetLink));
    world->player_tunings = calloc(world->pools[KIND_PLAYER].capacity + 1, sizeof(PlayerTuning));
    world->first_owned = calloc(world->pools[KIND_PLAYER].capacity + 1, sizeof(uint32_t));
    world->next_owned = calloc(slots, sizeof(uint32_t));
    world->known_poses = calloc(options->level->source.platform_count + 1, sizeof *world->known_poses);
    return world->player_tunings && world->events && world->checked && world->targets.links &&
           world->first_owned && world->next_owned && world->known_poses;
}

World *world_create(const WorldOptions *options) {
    assert(options->tick_rate >= TICK_RATE_MIN && options->tick_rate <= TICK_RATE_MAX);
    World *world = calloc(1, sizeof *world);
    if (!world) return NULL;
    world->level = options->level;
    world->tuning = *options->tuning;
    world->tick_rate = options->tick_rate;
    world->dt = 1.0 / options->tick_rate;
    world->tick = options->first_tick;
    world->respawns = !options->never_respawn;
    if (!allocate(world, options)) {
        world_destroy(world);
        return NULL;
    }
    for (uint32_t kind = 0; kind < KIND_COUNT && !options->mirror; kind++)
        if (world->pools[kind].kind && world->pools[kind].kind->populate)
            world->pools[kind].kind->populate(world);
    return world;
}

void world_destroy(World *world) {
    if (!world) return;
    for (uint32_t kind = 0; kind < KIND_COUNT; kind++) {
        free(world->pools[kind].slots);
        free(world->pools[kind].index.blocks);
    }
    free(world->player_tunings);
    free(world->known_poses);
    free(world->events);
    free(world->checked);
    free(world->first_owned);
    free(world->next_owned);
    free(world->targets.links);
    free(world);
}

static void step_entities(World *world, const Mechanic *mechanic) {
    const EntityKind *kind = mechanic->entity_kind;
    if (!kind) return;
    EntityId local = world->predicting_for;
    // A client steps one player, and need not look at a thousand slots to find it.
    Entity *own = local && kind->kind == KIND_PLAYER ? world_find(world, local) : NULL;
    if (own) {
        kind->step(world, own);
        return;
    }
    FOR_EACH_ENTITY (entity, world, kind->kind) {
        if (local && (entity->ghost || (entity->id != local && entity->owner != local))) continue;
        bool slept = entity->asleep;
        kind->step(world, entity);
        if (!(slept && entity->asleep)) body_index_note_move(world, entity);
    }
}

// Platforms need no step: advancing the tick has moved them.
void world_step_begin(World *world, const Input *inputs) {
    world->tick++;
    world->inputs = inputs;
    world->event_count = 0;
    world->targets.built = false;
    body_index_open(world);
    for (const Mechanic *const *mechanic = MECHANICS; *mechanic != &PLAYER_MECHANIC; mechanic++)
        step_entities(world, *mechanic);
}

void world_step_finish(World *world) {
    const Mechanic *const *mechanic = MECHANICS;
    while (*mechanic != &PLAYER_MECHANIC)
        mechanic++;
    for (; *mechanic; mechanic++)
        step_entities(world, *mechanic);
    predicted_sets_update(world);
    body_index_close(world);
    world->inputs = NULL;
}

void world_step(World *world, const Input *inputs) {
    world_step_begin(world, inputs);
    world_step_finish(world);
}
