#include "world/scenery.h"

// How far a body may be from where a lagging viewer saw it, per second of lag.
#define AWAKE_DRIFT 400.0
#define ASLEEP_DRIFT 40.0

static Collider platform_collider(const Scenery *scenery, uint32_t index) {
    const Platform *platform = &scenery->world->level->platforms[index];
    Pose pose = platform_pose(platform, world_moment(scenery->world, -scenery->late_ticks));
    return (Collider){.body = platform_id(index), .mesh = &platform->mesh, .pose = pose};
}

static bool entity_collider(const Scenery *scenery, const Entity *entity, Collider *collider) {
    const World *world = scenery->world;
    uint32_t traits = entity_traits(world, entity) & scenery->traits;
    if (!entity->asleep) traits &= ~(uint32_t)TRAIT_SOLID_AT_REST;
    if (!traits || entity->hidden || entity->id == scenery->ignore || (entity->frame && scenery->skip_riders))
        return false;
    Entity seen;
    if (!entity_as_seen(world, entity, scenery->viewer, scenery->late_ticks + scenery->lag_ticks, &seen))
        return false;
    Pose pose = entity_pose(world->level, &seen, world_moment(world, -scenery->late_ticks));
    *collider = (Collider){.body = entity->id, .half_size = entity->half_size, .pose = pose};
    return true;
}

typedef struct {
    const Scenery *scenery;
    const Aabb *box;
    double lag;
    ColliderVisitor *visit;
    void *context;
} BodySearch;

static void offer_body(void *context, Entity *body) {
    const BodySearch *search = context;
    if (body->asleep && search->lag > 0 &&
        !entity_may_reach(search->scenery->world->level, body, search->box, search->lag * ASLEEP_DRIFT))
        return;
    const Scenery *scenery = search->scenery;
    if (scenery->along && body->asleep && !body->frame && search->lag == 0) {
        Vec3 nearest;
        segments_closest(scenery->along->from, scenery->along->to, body->position, body->position, &nearest);
        if (vec3_distance(nearest, body->position) > vec3_length(body->half_size) + scenery->along_margin)
            return;
    }
    Collider collider;
    if (entity_collider(search->scenery, body, &collider)) search->visit(search->context, &collider);
}

void scenery_visit(const Scenery *scenery, const Aabb *box, ColliderVisitor *visit, void *context) {
    const World *world = scenery->world;
    const Level *level = world->level;
    Collider collider = level_collider(level);
    visit(context, &collider);
    if (scenery->also) visit(context, scenery->also);
    PlatformList near;
    near.count = 0;
    if (scenery->platforms) level_platforms_near(level, box, &near);
    for (uint32_t i = 0; i < near.count; i++) {
        if (platform_id(near.indices[i]) == scenery->ignore) continue;
        collider = platform_collider(scenery, near.indices[i]);
        visit(context, &collider);
    }
    BodySearch search = {scenery, box, max_of((scenery->late_ticks + scenery->lag_ticks) * world->dt, 0),
                         visit, context};
    if (scenery->traits)
        bodies_visit_with(world, scenery->traits, box, search.lag * AWAKE_DRIFT, offer_body, &search);
}

bool scenery_find(const Scenery *scenery, EntityId body, Collider *collider) {
    const Entity *entity = world_find(scenery->world, body);
    if (entity) return entity_collider(scenery, entity, collider);
    if (body && !(scenery->platforms && level_platform(scenery->world->level, body))) return false;
    *collider = body ? platform_collider(scenery, id_index(body)) : level_collider(scenery->world->level);
    return true;
}

typedef struct {
    const Ray *ray;
    Contact *contact;
} RayCast;

static void cast_ray(void *context, const Collider *collider) {
    const RayCast *cast = context;
    collider_cast_ray(collider, cast->ray, cast->contact);
}

bool scenery_cast_ray(const Scenery *scenery, Ray ray, Contact *contact) {
    *contact = CONTACT_NONE;
    Aabb box = aabb_between(ray.from, ray.to);
    scenery_visit(scenery, &box, cast_ray, &(RayCast){&ray, contact});
    return contact_found(contact);
}

typedef struct {
    Vec3 point;
    bool inside;
} PointTest;

static void test_point(void *context, const Collider *collider) {
    PointTest *test = context;
    test->inside |= collider_contains(collider, test->point);
}

bool scenery_contains(const Scenery *scenery, Vec3 point) {
    PointTest test = {point, false};
    scenery_visit(scenery, &(Aabb){point, point}, test_point, &test);
    return test.inside;
}

typedef struct {
    const Aabb *box;
    TriangleVisitor *visit;
    void *context;
} TriangleWalk;

static void walk_collider(void *context, const Collider *collider) {
    const TriangleWalk *walk = context;
    collider_visit(collider, walk->box, walk->visit, walk->context);
}

static void walk_scenery(const void *scenery, const Aabb *box, TriangleVisitor *visit, void *context) {
    scenery_visit(scenery, box, walk_collider, &(TriangleWalk){box, visit, context});
}

void scenery_mover(const Scenery *scenery, Shape shape, Mover *mover) {
    mover_init(mover, shape, walk_scenery, scenery);
    mover->ground_normal_y = scenery->world->tuning.ground_normal_y;
}

typedef struct {
    Mover *mover;
    PointTest test;
} Gathering;

static void gather_collider(void *context, const Collider *collider) {
    Gathering *gathering = context;
    collider_visit(collider, &gathering->mover->gathered, mover_keep, gathering->mover);
    test_point(&gathering->test, collider);
}

bool scenery_gather(const Scenery *scenery, Mover *mover, Aabb region, Vec3 point) {
    Gathering gathering = {mover, {point, false}};
    mover_begin_gather(mover, region);
    scenery_visit(scenery, &mover->gathered, gather_collider, &gathering);
    return gathering.test.inside;
}
