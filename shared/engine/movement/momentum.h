// Forces between players and the bodies that they can move. Each weighs the same, and whatever one gains the
// other loses. The ground is the only outside party: it takes a blow to a body that stands on it.
#pragma once

#include "world/scenery.h"

// Less the skin, so that bodies rest exactly on the floor and on each other.
Shape body_shape(const World *world, const Entity *body);

// NULL unless it names a body that pulls and blows move.
Entity *movable_body(const World *world, EntityId id);

static inline Entity *loose_body(const World *world, EntityId id) {
    Entity *body = id ? world_find(world, id) : NULL;
    return body && body->loose ? body : NULL;
}

// The lowest body of the stack that it stands in, which may be itself.
Entity *body_base(const World *world, Entity *body);

// Adds to its velocity, and has `player` predict it.
void body_push(const World *world, Entity *body, Vec3 change, EntityId player);

// A stack grips, so a sideways push anywhere on it moves the whole. This returns the base that takes the
// reaction when someone who stands on `ground` pushes `body`, and NULL if the level or a platform does. If
// both are in one stack, the push is `internal` and moves nothing.
Entity *base_under_pusher(const World *world, EntityId ground, Entity *body, bool *internal);
