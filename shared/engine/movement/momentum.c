#include "movement/momentum.h"

// Bounds the search. A taller stack is taken to end there.
enum { STOREYS_MAX = 64 };

Shape body_shape(const World *world, const Entity *body) {
    Vec3 half_size = vec3_max(body->half_size, vec3_splat(BODY_SIZE_MIN / 2));
    return shape_box(vec3_sub(half_size, vec3_splat(MOVER_SKIN)),
                     entity_yaw(world->level, body, world_moment(world, 0)));
}

Entity *movable_body(const World *world, EntityId id) {
    Entity *body = id && !world->reckoning ? world_find(world, id) : NULL;
    return body && (entity_traits(world, body) & TRAIT_DRAGGABLE) ? body : NULL;
}

Entity *body_base(const World *world, Entity *body) {
    for (int storeys = 0; storeys < STOREYS_MAX && !body->loose; storeys++) {
        Scenery scenery = scenery_solid(world, body->id);
        Mover mover;
        scenery_mover(&scenery, body_shape(world, body), &mover);
        Vec3 position = entity_position(world->level, body, world_moment(world, 0));
        Contact ground;
        if (!mover_sweep(&mover, position, vec3(0, -2 * MOVER_SKIN, 0), &ground)) break;
        Entity *under = movable_body(world, ground.body);
        if (!under) break;
        body = under;
    }
    return body;
}

void body_push(const World *world, Entity *body, Vec3 change, EntityId player) {
    if (vec3_is_zero(change) || world->reckoning) return;
    EntityId owner = player ? player : body->owner;
    entity_claim(world, body, owner, body->handled && body->owner == owner);
    entity_set_relative_velocity(world, body, vec3_add(entity_relative_velocity(world, body), change));
}

Entity *base_under_pusher(const World *world, EntityId ground, Entity *body, bool *internal) {
    Entity *under = movable_body(world, ground);
    if (under) under = body_base(world, under);
    *internal = under && under == body_base(world, body);
    return under;
}
