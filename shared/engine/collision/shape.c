#include "collision/shape.h"

#define SWEEP_TOLERANCE 1e-5
// Above that tolerance and any rounding, so that a quick test never overrules the exact one.
#define CULL_MARGIN 1e-4
// Rounding noise in motion along a surface must not count as an approach.
#define APPROACH_MIN 1e-9

enum { SWEEP_ITERATIONS_MAX = 32 };

Shape shape_capsule(double radius, double height) {
    return (Shape){
        .radius = radius, .half_segment = height / 2 - radius, .extent = {radius, height / 2, radius}};
}

Shape shape_sphere(double radius) {
    return shape_capsule(radius, 2 * radius);
}

Shape shape_box(Vec3 half_size, double yaw) {
    SinCos turn = sincos_degrees(yaw);
    Vec3 across = vec3_abs(vec3_turn(vec3(half_size.x, half_size.y, 0), turn));
    Vec3 along = vec3_abs(vec3_turn(vec3(0, 0, half_size.z), turn));
    return (Shape){.is_box = true, .half_size = half_size, .yaw = turn, .extent = vec3_add(across, along)};
}

static inline Vec3 closest_between(Vec3 first_from, Vec3 first_to, Vec3 second_from, Vec3 second_to,
                                   Vec3 *along_first) {
    Vec3 u = vec3_sub(first_to, first_from), v = vec3_sub(second_to, second_from);
    Vec3 offset = vec3_sub(second_from, first_from);
    double uu = vec3_dot(u, u), uv = vec3_dot(u, v), vv = vec3_dot(v, v);
    double u_offset = vec3_dot(u, offset), v_offset = vec3_dot(v, offset);
    double skew = uu * vv - uv * uv;
    double s = skew > 1e-14 * uu * vv ? clamp((u_offset * vv - v_offset * uv) / skew, 0, 1) : 0;
    double t = vv > 0 ? clamp((s * uv - v_offset) / vv, 0, 1) : 0;
    s = uu > 0 ? clamp((t * uv + u_offset) / uu, 0, 1) : 0;
    *along_first = vec3_add_scaled(first_from, u, s);
    return vec3_add_scaled(second_from, v, t);
}

Vec3 segments_closest(Vec3 first_from, Vec3 first_to, Vec3 second_from, Vec3 second_to, Vec3 *along_first) {
    return closest_between(first_from, first_to, second_from, second_to, along_first);
}

static bool projects_inside(const Triangle *t, Vec3 point) {
    return vec3_dot(vec3_cross(vec3_sub(t->b, t->a), vec3_sub(point, t->a)), t->normal) >= 0 &&
           vec3_dot(vec3_cross(vec3_sub(t->c, t->b), vec3_sub(point, t->b)), t->normal) >= 0 &&
           vec3_dot(vec3_cross(vec3_sub(t->a, t->c), vec3_sub(point, t->c)), t->normal) >= 0;
}

static Vec3 normal_toward(const Triangle *triangle, Vec3 point) {
    return vec3_dot(triangle->normal, vec3_sub(point, triangle->a)) < 0 ? vec3_negate(triangle->normal)
                                                                        : triangle->normal;
}

static Separation capsule_separation(const Shape *shape, Vec3 position, const Triangle *triangle) {
    Vec3 normal = normal_toward(triangle, position);
    Vec3 to_near_end = {0, normal.y > 0 ? -shape->half_segment : shape->half_segment, 0};
    Vec3 near_end = vec3_add(position, to_near_end), far_end = vec3_sub(position, to_near_end);
    double height = vec3_dot(normal, vec3_sub(near_end, triangle->a));
    Vec3 on_plane = height >= 0 || normal.y == 0 ? vec3_add_scaled(near_end, normal, -height)
                                                 : vec3_add_scaled(near_end, VEC3_UP, -height / normal.y);
    if (projects_inside(triangle, on_plane)) return (Separation){height - shape->radius, normal, on_plane};

    const Vec3 *corners[] = {&triangle->a, &triangle->b, &triangle->c, &triangle->a};
    double best = 1e300;
    Vec3 point = VEC3_ZERO, away = VEC3_ZERO;
    for (int i = 0; i < 3; i++) {
        Vec3 on_axis, on_edge = closest_between(near_end, far_end, *corners[i], *corners[i + 1], &on_axis);
        Vec3 between = vec3_sub(on_axis, on_edge);
        if (vec3_length_squared(between) >= best) continue;
        best = vec3_length_squared(between);
        point = on_edge;
        away = between;
    }
    double distance = sqrt(best);
    return (Separation){distance - shape->radius, distance > 1e-9 ? vec3_scale(away, 1 / distance) : normal,
                        point};
}

static void try_axis(Vec3 axis, Vec3 half_size, const Vec3 corners[3], Separation *best) {
    double squared = vec3_length_squared(axis);
    if (squared < 1e-16) return;
    double a = vec3_dot(axis, corners[0]), b = vec3_dot(axis, corners[1]), c = vec3_dot(axis, corners[2]);
    double low = min_of(a, min_of(b, c)), high = max_of(a, max_of(b, c));
    double gap = max_of(low, -high) - vec3_dot(vec3_abs(axis), half_size);
    // Compared as signed squares, so that only a winner pays for a root. Faces come first, and win ties.
    double to_beat = best->gap + 1e-9;
    if (gap * fabs(gap) <= to_beat * fabs(to_beat) * squared) return;
    double inverse_length = 1 / sqrt(squared);
    best->gap = gap * inverse_length;
    best->normal = vec3_scale(axis, low > -high ? -inverse_length : inverse_length);
}

// The widest gap over the thirteen separating axes.
static Separation box_separation(const Shape *shape, Vec3 position, const Triangle *triangle) {
    static const Vec3 AXES[] = {{0, 1, 0}, {1, 0, 0}, {0, 0, 1}};
    Vec3 corners[] = {triangle->a, triangle->b, triangle->c};
    for (int i = 0; i < 3; i++)
        corners[i] = vec3_unturn(vec3_sub(corners[i], position), shape->yaw);
    Separation best = {.gap = -1e100};
    try_axis(vec3_unturn(triangle->normal, shape->yaw), shape->half_size, corners, &best);
    for (int i = 0; i < 3; i++)
        try_axis(AXES[i], shape->half_size, corners, &best);
    for (int i = 0; i < 9; i++) {
        Vec3 edge = vec3_sub(corners[(i + 1) % 3], corners[i % 3]);
        try_axis(vec3_cross(AXES[i / 3], edge), shape->half_size, corners, &best);
    }
    double reach = vec3_dot(vec3_abs(best.normal), shape->half_size) + best.gap;
    best.normal = vec3_turn(best.normal, shape->yaw);
    best.point = vec3_add_scaled(position, best.normal, -reach);
    return best;
}

Separation shape_separation(const Shape *shape, Vec3 position, const Triangle *triangle) {
    return shape->is_box ? box_separation(shape, position, triangle)
                         : capsule_separation(shape, position, triangle);
}

Contact contact_make(const Triangle *triangle, Separation separation, double fraction) {
    bool behind = vec3_dot(triangle->normal, separation.normal) < 0;
    return (Contact){
        .fraction = fraction,
        .gap = separation.gap,
        .point = separation.point,
        .normal = separation.normal,
        .face_normal = behind ? vec3_negate(triangle->normal) : triangle->normal,
        .body = triangle->body,
        .index = triangle->index,
        .surface = triangle->surface,
    };
}

static double reach_along(const Shape *shape, Vec3 unit) {
    if (shape->is_box) return vec3_dot(vec3_abs(vec3_unturn(unit, shape->yaw)), shape->half_size);
    return shape->radius + shape->half_segment * fabs(unit.y);
}

// Whether a capsule's axis keeps farther outside one of the triangle's edges, all the way, than the root of
// `reach_squared`.
static bool passes_beside(const Shape *shape, Vec3 from, Vec3 delta, double reach_squared,
                          const Triangle *triangle) {
    const Vec3 *corners[] = {&triangle->a, &triangle->b, &triangle->c, &triangle->a};
    bool beside = false;
    for (int i = 0; i < 3; i++) {
        Vec3 outward = vec3_cross(vec3_sub(*corners[i + 1], *corners[i]), triangle->normal);
        double beyond = vec3_dot(outward, vec3_sub(from, *corners[i])) + min_of(vec3_dot(outward, delta), 0) -
                        shape->half_segment * fabs(outward.y);
        beside |= beyond * fabs(beyond) > reach_squared * vec3_length_squared(outward);
    }
    return beside;
}

bool shape_may_come_within(const Shape *shape, Vec3 from, Vec3 delta, double gap, const Triangle *triangle) {
    Vec3 normal = triangle->normal;
    double side = vec3_dot(normal, vec3_sub(from, triangle->a)), along = vec3_dot(normal, delta);
    double plane_gap = fabs(side) - reach_along(shape, normal) + min_of(side < 0 ? -along : along, 0);
    if (plane_gap > gap) return false;
    if (shape->is_box) return true;
    // The farther the axis keeps from the plane, the narrower the circle that the capsule cuts in it.
    double reach = shape->radius + gap + CULL_MARGIN, height = max_of(plane_gap + shape->radius, 0);
    return !passes_beside(shape, from, delta, reach * reach - height * height, triangle);
}

// The gap is convex along a straight path, so its tangent never overshoots: Newton's method reaches the
// first contact from the safe side, in one step for a face.
bool shape_sweep(const Shape *shape, Vec3 from, Vec3 delta, double clearance, double fraction_max,
                 const Triangle *triangle, Contact *contact) {
    Vec3 of_interest = vec3_scale(delta, min_of(fraction_max, 1));
    if (!shape_may_come_within(shape, from, of_interest, clearance + CULL_MARGIN, triangle)) return false;
    double fraction = 0;
    for (int i = 0;; i++) {
        Separation now = shape_separation(shape, vec3_add_scaled(from, delta, fraction), triangle);
        double approach = -vec3_dot(now.normal, delta), room = now.gap - clearance;
        if (approach <= APPROACH_MIN || room >= approach * (1 - fraction)) return false;
        if (room <= SWEEP_TOLERANCE || i == SWEEP_ITERATIONS_MAX) {
            *contact = contact_make(triangle, now, fraction);
            return true;
        }
        fraction += room / approach;
        if (fraction > fraction_max) return false;
    }
}
