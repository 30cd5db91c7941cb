#include "world/world.h"

#include <string.h>

static Entity *slot_for(const World *world, EntityId id) {
    uint32_t kind = id_kind(id);
    if (kind >= KIND_COUNT || id_index(id) >= world->pools[kind].capacity) return NULL;
    return world_slot(world, kind, id_index(id));
}

Entity *world_find(const World *world, EntityId id) {
    Entity *entity = slot_for(world, id);
    return entity && entity->alive && entity->id == id ? entity : NULL;
}

void *world_find_kind(const World *world, Kind kind, EntityId id) {
    return id_kind(id) == kind ? world_find(world, id) : NULL;
}

Entity *world_spawn_as(World *world, EntityId id) {
    Entity *entity = slot_for(world, id);
    if (!entity) return NULL;
    Pool *pool = &world->pools[id_kind(id)];
    memset(entity, 0, pool->kind->size);
    entity->id = id;
    entity->alive = true;
    entity->born = world->tick;
    if (id_index(id) >= pool->used) pool->used = id_index(id) + 1;
    body_index_note_spawn(world, id);
    return entity;
}

Entity *world_spawn(World *world, Kind kind, uint32_t first_index) {
    Pool *pool = &world->pools[kind];
    for (uint32_t index = first_index; index < pool->capacity; index++) {
        const Entity *slot = world_slot(world, kind, index);
        if (!slot->alive) return world_spawn_as(world, entity_id(kind, index, id_generation(slot->id) + 1));
    }
    pool->refused++;
    return NULL;
}

const Input *world_input(const World *world, EntityId player) {
    return &world->inputs[world->predicting_for ? 0 : id_index(player)];
}

void world_emit(World *world, Event event) {
    if (world->event_count < world->event_capacity)
        world->events[world->event_count++] = event;
    else
        world->events_dropped++;
}

void entity_claim(Entity *entity, EntityId player, bool handled) {
    entity->asleep = entity->ghost = false;
    entity->owner = player;
    entity->handled = handled;
}

void entity_sleep(const World *world, Entity *entity) {
    entity->asleep = true;
    entity->velocity = VEC3_ZERO;
    layout_snap(world->pools[id_kind(entity->id)].layout, entity);
}

void world_hurt(World *world, Entity *entity, EntityId attacker, double damage) {
    const EntityKind *kind = world_kind_of(world, entity);
    bool predicted = entity->owner == world->predicting_for && !entity->ghost && !entity->asleep;
    if (kind->hurt && (!world->predicting_for || predicted)) kind->hurt(world, entity, attacker, damage);
}

bool world_is_outside(const World *world, Vec3 position) {
    double lowest = aabb_is_empty(world->level->bounds) ? 0 : world->level->bounds.min.y;
    return position.y < lowest - world->tuning.fall_depth || !vec3_within(position, WORLD_LIMIT);
}
