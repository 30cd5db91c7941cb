#include "collision/sphere_cast.h"

// Thinner than this, a sphere is cast as a ray.
#define RAY_RADIUS_MAX 1e-4
// Each ray starts a little early, so that rounding leaves no crack between it and the one before.
#define RAY_OVERLAP 1e-9
#define TOUCHING 1e-6

enum { APPROACH_STEPS_MAX = 32 };

static bool overlap(const SphereCast *cast, const Collider *collider, Contact *contact) {
    Shape sphere = shape_sphere(cast->radius);
    if (!collider_nearest(collider, &sphere, cast->to, 0, contact)) {
        if (!collider_contains(collider, cast->to)) return false;
        *contact = (Contact){.point = cast->to,
                             .normal = vec3_normalize(vec3_sub(cast->from, cast->to)),
                             .body = collider->body};
    }
    contact->fraction = 1;
    return true;
}

static bool sweep(const SphereCast *cast, const Collider *collider, Contact *contact) {
    if (cast->radius < RAY_RADIUS_MAX)
        return collider_cast_ray(collider, &(Ray){vec3_lerp(cast->from, cast->to, -RAY_OVERLAP), cast->to, 0},
                                 contact);
    Shape sphere = shape_sphere(cast->radius);
    return collider_sweep(collider, &sphere, cast->from, cast->to, contact);
}

// A triangle lies wholly behind its separating plane, so a real touch is never missed.
static void speculate(void *context, const Triangle *triangle) {
    ShapeQuery *query = context;
    Separation start = shape_separation(query->shape, query->from, triangle);
    double closing = -vec3_dot(start.normal, query->delta);
    if (closing <= 0 || start.gap > closing + TOUCHING) return;
    double fraction = clamp(start.gap / closing, 0, 1);
    Vec3 stop = vec3_add_scaled(query->from, query->delta, fraction);
    Contact contact = contact_make(triangle, start, fraction);
    if (!contact_is_sooner(&contact, query->best)) return;
    contact.point = shape_separation(query->shape, stop, triangle).point;
    *query->best = contact;
    query->improved = true;
}

bool sphere_cast_collider(const SphereCast *cast, const Collider *collider, Contact *contact) {
    *contact = CONTACT_NONE;
    if (cast->method == CAST_OVERLAP) return overlap(cast, collider, contact);
    if (cast->method == CAST_SWEEP) return sweep(cast, collider, contact);
    Shape sphere = shape_sphere(cast->radius);
    ShapeQuery query = {&sphere, cast->from, vec3_sub(cast->to, cast->from), 0, contact, false};
    Aabb bounds = sphere_cast_bounds(cast);
    collider_visit(collider, &bounds, speculate, &query);
    return query.improved;
}

// Steps from one separating plane to the next, which converges from the safe side. Speculation takes the
// first step on trust.
bool sphere_cast_rounded_box(const SphereCast *cast, const RoundedBox *box, Contact *contact) {
    Aabb path = sphere_cast_bounds(cast);
    Aabb bounds = aabb_around(VEC3_ZERO, vec3_add(box->half_size, vec3_splat(box->radius)));
    if (!aabb_overlaps(&path, &bounds)) return false;
    Vec3 delta = vec3_sub(cast->to, cast->from);
    double fraction = cast->method == CAST_OVERLAP ? 1 : 0;
    int steps = cast->method == CAST_SPECULATIVE ? 1 : APPROACH_STEPS_MAX;
    for (int i = 0;; i++) {
        Vec3 centre = vec3_add_scaled(cast->from, delta, fraction);
        Vec3 core = vec3_min(vec3_max(centre, vec3_negate(box->half_size)), box->half_size);
        Vec3 away = vec3_sub(centre, core), normal = vec3_normalize(away);
        double gap = vec3_length(away) - box->radius - cast->radius, closing = -vec3_dot(normal, delta);
        if (gap <= TOUCHING || i == steps) {
            *contact =
                (Contact){.fraction = fraction,
                          .point = vec3_add(core, vec3_limit(away, box->radius)),
                          .normal = vec3_is_zero(normal) ? vec3_normalize(vec3_negate(delta)) : normal};
            return true;
        }
        if (gap > closing * (1 - fraction)) return false;
        fraction += gap / closing;
    }
}
