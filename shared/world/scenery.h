// Queries over the level, its platforms and box-shaped entities together.
#pragma once

#include "collision/mover.h"
#include "world/frame.h"

// Which things a query sees. The fixed level is always among them.
typedef struct {
    const World *world;
    bool platforms;
    uint32_t traits;      // entities with any of these
    bool skip_riders;     // but none that a platform carries
    EntityId ignore;      // and not this entity or platform
    const Collider *also; // one more, or NULL
    // To see what a player saw: platforms `late_ticks` ago, and entities `lag_ticks` before that.
    EntityId viewer;
    double late_ticks, lag_ticks;
} Scenery;

// What stops a player or a crate.
static inline Scenery scenery_solid(const World *world, EntityId ignore) {
    return (Scenery){
        .world = world, .platforms = true, .traits = TRAIT_SOLID | TRAIT_SOLID_AT_REST, .ignore = ignore};
}

typedef void ColliderVisitor(void *context, const Collider *collider);

// Visits everything that may reach into the box.
void scenery_visit(const Scenery *scenery, const Aabb *box, ColliderVisitor *visit, void *context);

// False if the scenery has no such body.
bool scenery_find(const Scenery *scenery, EntityId body, Collider *collider);

bool scenery_cast_ray(const Scenery *scenery, Ray ray, Contact *contact);
bool scenery_contains(const Scenery *scenery, Vec3 point);

// The scenery must outlive the mover.
void scenery_mover(const Scenery *scenery, Shape shape, Mover *mover);

// A quick test that errs toward yes: whether any of an entity's box can be within `margin` of `box`.
bool entity_may_reach(const Level *level, const Entity *entity, const Aabb *box, double margin);
