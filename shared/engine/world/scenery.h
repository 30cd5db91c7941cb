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
    // Optional: a body that is farther than that from this line does not matter.
    const Ray *along;
    double along_margin;
} Scenery;

// What stops a player, or any solid body.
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

// Gathers for that mover. In the same pass it finds whether the scenery contains a point of the region.
bool scenery_gather(const Scenery *scenery, Mover *mover, Aabb region, Vec3 point);

// A quick test that errs toward yes: whether any of an entity's box can be within `margin` of `box`.
static inline bool entity_may_reach(const Level *level, const Entity *entity, const Aabb *box,
                                    double margin) {
    margin += entity->half_size.x + entity->half_size.y + entity->half_size.z;
    Vec3 at = entity->position;
    const Platform *platform = entity->frame ? level_platform(level, entity->frame) : NULL;
    if (!platform)
        return max_of(box->min.x - at.x, at.x - box->max.x) <= margin &&
               max_of(box->min.z - at.z, at.z - box->max.z) <= margin &&
               max_of(box->min.y - at.y, at.y - box->max.y) <= margin;
    Aabb around = aabb_grow(platform->reach, vec3_splat(margin + fabs(at.x) + fabs(at.y) + fabs(at.z)));
    return aabb_overlaps(&around, box);
}
