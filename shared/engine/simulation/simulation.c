#include "simulation/simulation.h"

#include <assert.h>
#include <stdlib.h>

#include "simulation/predicted_set.h"

// No entity emits more in one tick.
enum { EVENTS_PER_ENTITY = 16 };

// Of a mirror's events only one player's are read, and any beyond these still come from the server.
enum { MIRROR_EVENTS = 256 };

static const Field FOREIGN_FIELDS[] = {
    {FIELD(Entity, owner)},     {FIELD(Entity, frame)},     {FIELD(Entity, asleep)},
    {FIELD(Entity, hidden)},    {FIELD(Entity, teleports)}, {FIELD(Entity, position)},
    {FIELD(Entity, half_size)}, {FIELD(Entity, velocity)},  {FIELD(Entity, yaw)},
    {FIELD(Entity, tilt)},      {FIELD(Entity, spin)},      {0},
};

const EntityKind FOREIGN_KIND = {.name = "unknown", .size = sizeof(Entity), .fields = FOREIGN_FIELDS};

static bool allocate_pool(World *world, uint32_t number, const WorldOptions *options) {
    const EntityKind *kind = world->ruleset->kinds[number];
    Pool *pool = &world->pools[number];
    pool->layout = &world->ruleset->layouts[number];
    pool->kind = kind ? kind : options->capacity[number] ? &FOREIGN_KIND : NULL;
    if (!pool->kind) return true;
    world->kind_count = number + 1;
    pool->size =
        (uint32_t)max_of(max_of(world->ruleset->sizes[number], pool->kind->size), options->size[number]);
    if (pool->kind->placing.place)
        pool->placed = placements_count(&world->level->source.entities, pool->kind->name);
    pool->capacity = options->capacity[number];
    if (!pool->capacity && !options->mirror)
        pool->capacity =
            pool->kind->slots_per_player * options->players + pool->kind->slots_spare + pool->placed;
    pool->capacity = (uint32_t)min_of(pool->capacity, ENTITIES_PER_KIND_MAX);
    pool->slots = calloc(pool->capacity + 1, pool->size);
    if (options->mirror || !(pool->kind->traits & (TRAIT_SOLID | TRAIT_SOLID_AT_REST))) return pool->slots;
    pool->index.blocks = calloc(pool->capacity / STRIP_BITS + 1, sizeof(BodyBlock));
    return pool->slots && pool->index.blocks;
}

static bool allocate(World *world, const WorldOptions *options) {
    uint32_t slots = 1;
    for (uint32_t kind = 0; kind < KINDS_MAX; kind++) {
        if (!allocate_pool(world, kind, options)) return false;
        slots += world->pools[kind].capacity;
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

static void populate(World *world) {
    const Placements *placements = &world->level->source.entities;
    for (uint32_t i = 0; i < placements->count; i++) {
        const Placement *each = &placements->items[i];
        uint32_t number;
        const EntityKind *kind = ruleset_kind(world->ruleset, each->kind, &number);
        Entity *entity =
            kind && kind->placing.place ? world_spawn(world, number, world->pools[number].used) : NULL;
        if (entity) kind->placing.place(world, entity, each);
    }
}

World *world_create(const WorldOptions *options) {
    assert(options->tick_rate >= TICK_RATE_MIN && options->tick_rate <= TICK_RATE_MAX);
    World *world = calloc(1, sizeof *world);
    if (!world) return NULL;
    world->ruleset = options->tuning->ruleset;
    world->level = options->level;
    tuning_copy(&world->tuning, options->tuning);
    world->tick_rate = options->tick_rate;
    world->dt = 1.0 / options->tick_rate;
    world->tick = options->first_tick;
    world->respawns = !options->never_respawn;
    world->log = options->log;
    const RulesetScript *script = world->ruleset->script;
    if (script && script->open) world->script_run = script->open(script, world);
    if ((script && script->open && !world->script_run) || !allocate(world, options)) {
        world_destroy(world);
        return NULL;
    }
    if (!options->mirror) populate(world);
    return world;
}

void world_destroy(World *world) {
    if (!world) return;
    if (world->script_run) world->ruleset->script->close(world->script_run);
    for (uint32_t kind = 0; kind < world->kind_count; kind++) {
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

// A client steps one player, and need not look at a thousand slots to find it.
static Entity *next_to_step(const World *world, uint32_t kind, uint32_t index) {
    EntityId local = world->predicting_for;
    if (local && kind == KIND_PLAYER) return index <= id_index(local) ? world_find(world, local) : NULL;
    Entity *entity = world_next(world, kind, index);
    while (local && entity && (entity->ghost || entity->owner != local))
        entity = world_next(world, kind, id_index(entity->id) + 1);
    return entity;
}

static void step_kind(World *world, uint32_t kind) {
    void (*step)(World *, Entity *) = world->pools[kind].kind->step;
    if (!step || (world->predicting_for && world_prediction(world, kind) == PREDICT_NEVER)) return;
    for (Entity *entity = next_to_step(world, kind, 0); entity;
         entity = next_to_step(world, kind, id_index(entity->id) + 1)) {
        bool slept = entity->asleep;
        step(world, entity);
        if (!(slept && entity->asleep)) body_index_note_move(world, entity);
    }
}

// In the order of their mechanics.
static void step_kinds(World *world, bool first) {
    for (const Installed *each = world->ruleset->mechanics; each->mechanic; each++)
        if (each->kind && each->mechanic->kind->steps_first == first) step_kind(world, each->kind);
}

static void complete_inputs(const World *world) {
    for (const Installed *each = world->ruleset->mechanics; each->mechanic; each++) {
        if (!each->mechanic->complete_input) continue;
        for (const Entity *player = next_to_step(world, KIND_PLAYER, 0); player;
             player = next_to_step(world, KIND_PLAYER, id_index(player->id) + 1))
            each->mechanic->complete_input(world, (const Player *)player, world_input(world, player->id));
    }
}

// Platforms need no step: advancing the tick has moved them.
void world_step(World *world, Input *inputs) {
    world->tick++;
    world->inputs = inputs;
    world->event_count = world->removed_count = 0;
    world->targets.built = false;
    body_index_open(world);
    step_kinds(world, true);
    complete_inputs(world);
    step_kinds(world, false);
    predicted_sets_update(world);
    body_index_close(world);
    world->inputs = NULL;
}
