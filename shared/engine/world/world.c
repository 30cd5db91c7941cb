#include "world/world.h"

#include <string.h>

#include "math/hash.h"

static Entity *slot_for(const World *world, EntityId id) {
    uint32_t kind = id_kind(id);
    if (id_index(id) >= world->pools[kind].capacity) return NULL;
    return world_slot(world, kind, id_index(id));
}

Entity *world_find(const World *world, EntityId id) {
    Entity *entity = slot_for(world, id);
    return entity && entity->alive && entity->id == id ? entity : NULL;
}

void *world_find_kind(const World *world, uint32_t kind, EntityId id) {
    return id_kind(id) == kind ? world_find(world, id) : NULL;
}

Entity *world_spawn_as(World *world, EntityId id) {
    Entity *entity = slot_for(world, id);
    if (!entity) return NULL;
    Pool *pool = &world->pools[id_kind(id)];
    memset(entity, 0, pool->size);
    entity->id = id;
    entity->alive = true;
    entity->born = world->tick;
    if (id_index(id) >= pool->used) pool->used = id_index(id) + 1;
    world_stir(world, entity);
    body_index_note_spawn(world, id);
    return entity;
}

Entity *world_spawn(World *world, uint32_t kind, uint32_t first_index) {
    Pool *pool = &world->pools[kind];
    for (uint32_t index = first_index; index < pool->capacity; index++) {
        const Entity *slot = world_slot(world, kind, index);
        if (!slot->alive) return world_spawn_as(world, entity_id(kind, index, id_generation(slot->id) + 1));
    }
    pool->refused++;
    return NULL;
}

void world_note_change(World *world, const Entity *body) {
    world_stir(world, body);
    if (world_prediction(world, id_kind(body->id)) == PREDICT_BODY && world->changed_count < CHANGES_NOTED)
        world->changed[world->changed_count++] = body->id;
}

void world_remove(World *world, Entity *entity) {
    entity->alive = false;
    world_note_change(world, entity);
}

// It takes a slot of the level's only as a last resort, since it would come back where the level's one does.
Entity *world_place(World *world, const Placement *placement) {
    uint32_t number;
    const EntityKind *kind = ruleset_kind(world->ruleset, placement->kind, &number);
    if (!kind || !kind->placing.place) return NULL;
    const Pool *pool = &world->pools[number];
    uint32_t index = pool->placed;
    while (index < pool->capacity && world_slot(world, number, index)->alive)
        index++;
    Entity *entity = world_spawn(world, number, index < pool->capacity ? index : 0);
    if (entity) kind->placing.place(world, entity, placement);
    return entity && entity->alive ? entity : NULL;
}

bool world_place_again(World *world, Entity *entity) {
    const EntityKind *kind = world_kind_of(world, entity);
    EntityId id = entity->id;
    world_remove(world, entity);
    const Placement *home = placements_find(&world->level->source.entities, kind->name, id_index(id));
    if (!world->respawns || !home) return false;
    kind->placing.place(
        world, world_spawn_as(world, entity_id(id_kind(id), id_index(id), id_generation(id) + 1)), home);
    return true;
}

Input *world_input(const World *world, EntityId player) {
    return &world->inputs[world->predicting_for ? 0 : id_index(player)];
}

static bool is_listed(const Ruleset *ruleset, const EventType *type) {
    for (uint32_t i = 0; i < ruleset->event_count; i++)
        if (ruleset->events[i] == type) return true;
    return false;
}

void world_emit(World *world, Event event) {
    // One that its mechanic does not list has no number on the wire, and would spoil every later snapshot.
    assert(is_listed(world->ruleset, event.type));
    if (world->event_count < world->event_capacity)
        world->events[world->event_count++] = event;
    else
        world->events_dropped++;
}

void entity_claim(const World *world, Entity *entity, EntityId player, bool handled) {
    world_stir(world, entity);
    entity->asleep = entity->ghost = false;
    entity->owner = player;
    entity->handled = handled;
}

void entity_sleep(const World *world, Entity *entity) {
    entity->asleep = true;
    entity->velocity = VEC3_ZERO;
    layout_snap(world->pools[id_kind(entity->id)].layout, entity);
}

void world_hurt(World *world, Entity *entity, Wound wound) {
    const EntityKind *kind = world_kind_of(world, entity);
    bool predicted = entity->id == world->predicting_for ||
                     (entity->owner == world->predicting_for && !entity->ghost && !entity->asleep);
    if (kind->hurt && !world->reckoning && (!world->predicting_for || predicted))
        kind->hurt(world, entity, wound);
}

bool world_is_outside(const World *world, const Tuning *tuning, Vec3 position) {
    double lowest = aabb_is_empty(world->level->bounds) ? 0 : world->level->bounds.min.y;
    return position.y < lowest - tuning->fall_depth || !vec3_within(position, WORLD_LIMIT);
}

void player_set_tuning(World *world, Player *player, const PlayerTuning *tuning) {
    uint64_t hash = HASH_START;
    for (uint32_t i = 0; i < tuning->count; i++)
        hash = hash_bytes(hash_word(hash, world->ruleset->keys[tuning->keys[i]].name_hash),
                          &tuning->values[i], sizeof(double));
    *player_own_tuning(world, player) = *tuning;
    player->tuning_hash = tuning->count ? (uint32_t)hash | 1 : 0;
}

const Tuning *player_tuning(const World *world, const Player *player, Tuning *scratch) {
    if (!player->tuning_hash) return &world->tuning;
    tuning_copy(scratch, &world->tuning);
    tuning_apply(scratch, player_own_tuning(world, player));
    return scratch;
}
