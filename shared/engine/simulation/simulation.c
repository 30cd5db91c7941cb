#include "simulation/simulation.h"

#include <assert.h>
#include <stdlib.h>

#include "simulation/predicted_set.h"

// No entity emits more in one tick.
enum { EVENTS_PER_ENTITY = 16 };

// Of a mirror's events only one player's are read, and any beyond these still come from the server.
enum { MIRROR_EVENTS = 256 };

enum { PREFETCHING_PLAYERS = 16 };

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
        pool->capacity = pool->kind->slots_per_player * options->players + pool->kind->slots_spare +
                         pool->placed +
                         (pool->kind->more_slots ? pool->kind->more_slots(world, options->players) : 0);
    pool->traits = pool->kind->traits;
    pool->capacity = (uint32_t)min_of(pool->capacity, ENTITIES_PER_KIND_MAX);
    pool->slots = calloc(pool->capacity + 1, pool->size);
    if (pool->kind->rests && pool->capacity && (!options->mirror || options->stirs)) {
        pool->activity = activity_create(pool->capacity);
        pool->resting = resting_grid_create(pool->capacity);
        if (!pool->activity || !pool->resting) return false;
    }
    if (options->mirror || !(pool->traits & (TRAIT_SOLID | TRAIT_SOLID_AT_REST))) return pool->slots;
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
    world->platforms = calloc(options->level->source.platform_count + 1, sizeof *world->platforms);
    world->meetings = calloc(world->pools[KIND_PLAYER].capacity * MEETINGS_PER_PLAYER + 1, sizeof(Meeting));
    return world->player_tunings && world->events && world->checked && world->targets.links &&
           world->first_owned && world->next_owned && world->platforms && world->meetings;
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
    for (uint32_t kind = 0; kind < world->kind_count; kind++)
        FOR_EACH_ENTITY (entity, world, kind)
            if (world->pools[kind].kind->placing.settle)
                world->pools[kind].kind->placing.settle(world, entity);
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
    for (const Installed *each = world->ruleset->mechanics; each->mechanic; each++)
        if (each->mechanic->open) each->mechanic->open(world);
    if (!options->mirror) populate(world);
    return world;
}

void world_destroy(World *world) {
    if (!world) return;
    const RulesetScript *script = world->ruleset->script;
    if (script && world->script_run) script->close(world->script_run);
    for (uint32_t kind = 0; kind < world->kind_count; kind++) {
        free(world->pools[kind].slots);
        free(world->pools[kind].activity);
        free(world->pools[kind].index.blocks);
        free(world->pools[kind].resting);
    }
    free(world->player_tunings);
    free(world->platforms);
    free(world->meetings);
    free(world->events);
    free(world->checked);
    free(world->first_owned);
    free(world->next_owned);
    free(world->targets.links);
    free(world);
}

// A client steps a few players, and need not look at a thousand slots to find them.
static Entity *next_local_player(const World *world, uint32_t index) {
    EntityId next = id_index(world->predicting_for) >= index ? world->predicting_for : 0;
    for (const EntityId *id = world->companions; id < world->companions + COMPANIONS_MAX && *id; id++)
        if (id_index(*id) >= index && (!next || id_index(*id) < id_index(next)) && world_find(world, *id))
            next = *id;
    return next ? world_find(world, next) : NULL;
}

static Entity *next_to_step(const World *world, uint32_t kind, uint32_t index) {
    EntityId local = world->predicting_for;
    if (local && kind == KIND_PLAYER) return next_local_player(world, index);
    Entity *entity = world_next_active(world, kind, index);
    while (local && entity && (entity->ghost || entity->owner != local))
        entity = world_next_active(world, kind, id_index(entity->id) + 1);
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

static void complete_inputs(const World *world, const Mechanic *mechanic) {
    for (const Entity *player = next_to_step(world, KIND_PLAYER, 0); player;
         player = next_to_step(world, KIND_PLAYER, id_index(player->id) + 1))
        if (!player->ghost)
            mechanic->complete_input(world, (const Player *)player, world_input(world, player->id));
}

static void prepare_players(World *world) {
    for (const Installed *each = world->ruleset->mechanics; each->mechanic; each++) {
        if (each->mechanic->complete_input) complete_inputs(world, each->mechanic);
        if (each->mechanic->before_players) each->mechanic->before_players(world);
    }
}

static void let_rest(const World *world) {
    for (uint32_t kind = 0; kind < world->kind_count; kind++) {
        const Pool *pool = &world->pools[kind];
        if (!pool->activity || !pool->used) continue;
        if (activity_tick(pool->activity)) resting_grid_fill(pool->resting, world, kind);
        if (!world->predicting_for && world->pools[KIND_PLAYER].used >= PREFETCHING_PLAYERS)
            resting_grid_prefetch(pool->resting);
    }
}

// Platforms need no step: advancing the tick has moved them.
void world_step(World *world, Input *inputs) {
    world->tick++;
    world->inputs = inputs;
    world->event_count = world->changed_count = world->meeting_count = world->wound_count = 0;
    let_rest(world);
    world->targets.built = false; // a mode's ray may have built it
    body_index_open(world);
    step_kinds(world, true);
    prepare_players(world);
    step_kinds(world, false);
    predicted_sets_update(world);
    body_index_close(world);
    world->inputs = NULL;
    world->targets.built = false;
}
