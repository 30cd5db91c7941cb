#include "mechanics/rope_obstruction.h"

#include "world/scenery.h"

// One straight span of a rope over a tick. Each ray points toward the anchor.
typedef struct {
    const World *world;
    Ray before, now;
    bool wraps; // on the level, so that the level cannot have passed through it
    bool obstructed;
} Span;

static void note_edge(void *context, const Piercing *piercing) {
    Span *span = context;
    // As for a ray, the surface that holds the anchor does not count.
    double from_end = vec3_dot(piercing->face_normal, vec3_sub(span->now.to, piercing->point));
    span->obstructed |= fabs(from_end) >= span->now.end_tolerance;
}

static Vec3 carried(const World *world, EntityId body, Vec3 point) {
    return body ? vec3_add_scaled(point, body_velocity_at(world, body, point), world->dt) : point;
}

// What crossed the span and has left it again has an edge in the area that the span swept, as seen from it.
static void meet_collider(void *context, const Collider *collider) {
    Span *span = context;
    Contact contact = CONTACT_NONE;
    span->obstructed = span->obstructed || collider_cast_ray(collider, &span->now, &contact);
    if (span->obstructed || (span->wraps && !collider->body)) return;
    Vec3 from = carried(span->world, collider->body, span->before.from);
    Vec3 to = carried(span->world, collider->body, span->before.to);
    collider_visit_piercings(collider, to, from, span->now.from, note_edge, span);
    collider_visit_piercings(collider, span->now.from, to, span->now.to, note_edge, span);
}

bool rope_is_obstructed(const World *world, const Tuning *tuning, const Rope *rope, const RopePath *path,
                        Vec3 anchor_start, Vec3 player_start) {
    Scenery scenery = scenery_solid(world, world_find(world, rope->body) ? rope->body : 0);
    Span span = {world, .wraps = rope_tuning(tuning)->obstruction == OBSTRUCTION_WRAP};
    for (uint32_t i = 1; i < path->count && !span.obstructed; i++) {
        span.before = span.now = (Ray){path->nodes[i].point, path->nodes[i - 1].point, 0};
        // On the level, a wrapping path already starts in the open.
        if (i == 1 && (rope->body || !span.wraps)) {
            span.now = (Ray){span.now.from, path->nodes[0].contact, rope_tuning(tuning)->surface_tolerance};
            span.before.to = anchor_start;
        }
        if (i == path->count - 1) span.before.from = player_start;
        Aabb box = aabb_union(aabb_between(span.now.from, span.now.to),
                              aabb_between(span.before.from, span.before.to));
        // What passed through may have gone some way since.
        box = aabb_grow(box, vec3_splat(tuning->max_speed * world->dt));
        scenery.along = &span.now;
        scenery.along_margin = max_of(vec3_distance(span.now.from, span.before.from),
                                      vec3_distance(span.now.to, span.before.to)) +
                               tuning->max_speed * world->dt;
        scenery_visit(&scenery, &box, meet_collider, &span);
    }
    return span.obstructed;
}
