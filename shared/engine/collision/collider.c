#include "collision/collider.h"

typedef struct {
    const Collider *collider;
    const Aabb *box;
    TriangleVisitor *visit;
    void *context;
} BoxWalk;

static void offer(const BoxWalk *walk, Vec3 a, Vec3 b, Vec3 c, uint32_t index, uint32_t surface) {
    Aabb bounds = aabb_include(aabb_between(a, b), c);
    if (!aabb_overlaps(&bounds, walk->box)) return;
    Triangle triangle = triangle_make(a, b, c);
    triangle.body = walk->collider->body;
    triangle.index = index;
    triangle.surface = surface;
    walk->visit(walk->context, &triangle);
}

static double offer_leaf(void *context, uint32_t first, uint32_t count) {
    const BoxWalk *walk = context;
    for (uint32_t i = first; i < first + count; i++) {
        const MeshTriangle *stored = &walk->collider->mesh->triangles[i];
        Vec3 corners[3];
        for (int k = 0; k < 3; k++) {
            corners[k] = vec3_from_floats(stored->corners[k]);
            if (walk->collider->body) corners[k] = pose_to_world(&walk->collider->pose, corners[k]);
        }
        offer(walk, corners[0], corners[1], corners[2], stored->index, stored->surface);
    }
    return 1;
}

void collider_visit(const Collider *collider, const Aabb *box, TriangleVisitor *visit, void *context) {
    BoxWalk walk = {collider, box, visit, context};
    if (collider->mesh) {
        Aabb local = collider->body ? pose_box_to_local(&collider->pose, *box) : *box;
        bvh_query_box(&collider->mesh->triangle_tree, &local, offer_leaf, &walk);
        return;
    }
    Vec3 corners[BOX_CORNERS];
    box_corners(&collider->pose, collider->half_size, corners);
    for (uint32_t i = 0; i < BOX_FACES; i++) {
        const uint8_t *face = BOX_FACE_CORNERS[i];
        offer(&walk, corners[face[0]], corners[face[1]], corners[face[2]], i, 0);
    }
}

// A ray in its collider's frame.
typedef struct {
    const Collider *collider;
    Vec3 from, delta;
    double end_tolerance;
    Contact *best;
    bool improved;
} RayWalk;

static void consider_hit(RayWalk *walk, double fraction, const Vec3 corners[3], uint32_t index,
                         uint32_t surface) {
    Vec3 normal = triangle_normal(corners[0], corners[1], corners[2]);
    double approach = -vec3_dot(normal, walk->delta);
    if (fabs(approach) * (1 - fraction) < walk->end_tolerance) return;
    Contact contact = {
        .fraction = fraction, .body = walk->collider->body, .index = index, .surface = surface};
    if (!contact_is_sooner(&contact, walk->best)) return;
    contact.normal = vec3_scale(normal, approach < 0 ? -1 : 1);
    *walk->best = contact;
    walk->improved = true;
}

static inline void test_ray(RayWalk *walk, Vec3 a, Vec3 b, Vec3 c, uint32_t index, uint32_t surface) {
    double fraction = ray_triangle(walk->from, walk->delta, a, b, c);
    if (fraction >= 0 && fraction <= walk->best->fraction)
        consider_hit(walk, fraction, (Vec3[]){a, b, c}, index, surface);
}

static double test_ray_leaf(void *context, uint32_t first, uint32_t count) {
    RayWalk *walk = context;
    for (uint32_t i = first; i < first + count; i++) {
        const MeshTriangle *t = &walk->collider->mesh->triangles[i];
        test_ray(walk, vec3_from_floats(t->corners[0]), vec3_from_floats(t->corners[1]),
                 vec3_from_floats(t->corners[2]), t->index, t->surface);
    }
    return min_of(walk->best->fraction, 1);
}

bool collider_cast_ray(const Collider *collider, const Ray *ray, Contact *best) {
    RayWalk walk = {collider, ray->from, vec3_sub(ray->to, ray->from), ray->end_tolerance, best, false};
    if (collider->body) {
        walk.from = pose_to_local(&collider->pose, walk.from);
        walk.delta = quat_unrotate(collider->pose.rotation, walk.delta);
    }
    if (collider->mesh) {
        bvh_query_ray(&collider->mesh->triangle_tree, walk.from, walk.delta, 0, test_ray_leaf, &walk);
    } else {
        Vec3 corners[BOX_CORNERS];
        box_corners(&POSE_IDENTITY, collider->half_size, corners);
        for (uint32_t i = 0; i < BOX_FACES; i++) {
            const uint8_t *face = BOX_FACE_CORNERS[i];
            test_ray(&walk, corners[face[0]], corners[face[1]], corners[face[2]], i, 0);
        }
    }
    if (!walk.improved) return false;
    best->point = vec3_lerp(ray->from, ray->to, best->fraction);
    if (collider->body) best->normal = quat_rotate(collider->pose.rotation, best->normal);
    best->face_normal = best->normal;
    return true;
}

// A triangle in its collider's frame.
typedef struct {
    const Collider *collider;
    Vec3 a, to_b, to_c, normal;
    PiercingVisitor *visit;
    void *context;
} PiercingWalk;

// A corner in the plane counts as above it, so that of two edges that meet there, just one pierces.
static void pierce(const PiercingWalk *walk, const Vec3 corners[3]) {
    double heights[3];
    for (int i = 0; i < 3; i++)
        heights[i] = vec3_dot(walk->normal, vec3_sub(corners[i], walk->a));
    for (int i = 0; i < 3; i++) {
        int low = i, high = (i + 1) % 3;
        if ((heights[low] < 0) == (heights[high] < 0)) continue;
        if (heights[high] < 0) {
            low = high;
            high = i;
        }
        Vec3 edge = vec3_sub(corners[high], corners[low]);
        Vec3 point = vec3_add_scaled(corners[low], edge, heights[low] / (heights[low] - heights[high]));
        Vec3 across = vec3_cross(walk->normal, vec3_sub(point, walk->a));
        double scale = 1 / vec3_length_squared(walk->normal);
        double toward_b = vec3_dot(across, walk->to_c) * scale,
               toward_c = -vec3_dot(across, walk->to_b) * scale;
        if (toward_b < 0 || toward_c < 0 || toward_b + toward_c > 1) continue;
        edge = vec3_normalize(edge);
        Piercing piercing = {point,    edge,     triangle_normal(corners[0], corners[1], corners[2]),
                             toward_b, toward_c, vec3_dot(edge, walk->normal) * sqrt(scale)};
        const Pose *pose = &walk->collider->pose;
        if (walk->collider->body) {
            piercing.point = pose_to_world(pose, point);
            piercing.edge = quat_rotate(pose->rotation, edge);
            piercing.face_normal = quat_rotate(pose->rotation, piercing.face_normal);
        }
        walk->visit(walk->context, &piercing);
    }
}

static double pierce_leaf(void *context, uint32_t first, uint32_t count) {
    const PiercingWalk *walk = context;
    for (uint32_t i = first; i < first + count; i++) {
        const MeshTriangle *t = &walk->collider->mesh->triangles[i];
        pierce(walk, (Vec3[]){vec3_from_floats(t->corners[0]), vec3_from_floats(t->corners[1]),
                              vec3_from_floats(t->corners[2])});
    }
    return 1;
}

void collider_visit_piercings(const Collider *collider, Vec3 a, Vec3 b, Vec3 c, PiercingVisitor *visit,
                              void *context) {
    Vec3 ends[] = {a, b, c};
    for (int i = 0; i < 3 && collider->body; i++)
        ends[i] = pose_to_local(&collider->pose, ends[i]);
    Vec3 to_b = vec3_sub(ends[1], ends[0]), to_c = vec3_sub(ends[2], ends[0]);
    PiercingWalk walk = {collider, ends[0], to_b, to_c, vec3_cross(to_b, to_c), visit, context};
    // Narrower than a nanometre, it has no plane to speak of.
    if (vec3_length_squared(walk.normal) <= 1e-18 * (vec3_length_squared(to_b) + vec3_length_squared(to_c)))
        return;
    if (!collider->mesh) {
        Vec3 corners[BOX_CORNERS];
        box_corners(&POSE_IDENTITY, collider->half_size, corners);
        for (const uint8_t(*face)[3] = BOX_FACE_CORNERS; face < BOX_FACE_CORNERS + BOX_FACES; face++)
            pierce(&walk, (Vec3[]){corners[(*face)[0]], corners[(*face)[1]], corners[(*face)[2]]});
        return;
    }
    // Most are slivers, which a thick ray to the middle of the shortest side covers more closely than a box.
    int tip = 0;
    double sides[] = {vec3_distance(to_b, to_c), vec3_length(to_c), vec3_length(to_b)};
    for (int i = 1; i < 3; i++)
        if (sides[i] < sides[tip]) tip = i;
    Vec3 middle = vec3_lerp(ends[(tip + 1) % 3], ends[(tip + 2) % 3], 0.5);
    bvh_query_ray(&collider->mesh->triangle_tree, ends[tip], vec3_sub(middle, ends[tip]), sides[tip] / 2,
                  pierce_leaf, &walk);
}

Aabb shape_query_bounds(const ShapeQuery *query) {
    Aabb path = aabb_between(query->from, vec3_add(query->from, query->delta));
    return aabb_grow(path, vec3_add(query->shape->extent, vec3_splat(query->limit)));
}

void shape_query_sweep(void *query, const Triangle *triangle) {
    ShapeQuery *sweep = query;
    Contact contact;
    if (!shape_sweep(sweep->shape, sweep->from, sweep->delta, sweep->limit, sweep->best->fraction, triangle,
                     &contact))
        return;
    if (!contact_is_sooner(&contact, sweep->best)) return;
    *sweep->best = contact;
    sweep->improved = true;
}

void shape_query_nearest(void *query, const Triangle *triangle) {
    ShapeQuery *search = query;
    if (!shape_may_come_within(search->shape, search->from, VEC3_ZERO, search->limit, triangle)) return;
    Separation separation = shape_separation(search->shape, search->from, triangle);
    if (separation.gap > search->limit || separation.gap > search->best->gap) return;
    Contact contact = contact_make(triangle, separation, 0);
    if (contact.gap == search->best->gap && !contact_wins_tie(&contact, search->best)) return;
    *search->best = contact;
    search->improved = true;
}

static bool run_query(const Collider *collider, ShapeQuery query, TriangleVisitor *visit) {
    Aabb bounds = shape_query_bounds(&query);
    collider_visit(collider, &bounds, visit, &query);
    return query.improved;
}

bool collider_sweep(const Collider *collider, const Shape *shape, Vec3 from, Vec3 to, Contact *best) {
    return run_query(collider, (ShapeQuery){shape, from, vec3_sub(to, from), 0, best, false},
                     shape_query_sweep);
}

bool collider_nearest(const Collider *collider, const Shape *shape, Vec3 position, double reach,
                      Contact *best) {
    return run_query(collider, (ShapeQuery){shape, position, VEC3_ZERO, reach, best, false},
                     shape_query_nearest);
}

bool collider_contains(const Collider *collider, Vec3 point) {
    if (collider->body) point = pose_to_local(&collider->pose, point);
    if (collider->mesh) return mesh_contains(collider->mesh, point);
    Aabb box = aabb_around(VEC3_ZERO, collider->half_size);
    return aabb_contains(&box, &(Aabb){point, point});
}
