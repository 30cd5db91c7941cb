#include "support/oracle.h"

#include <stdlib.h>

#include "world/player.h"

#define HALF_AXIS (PLAYER_HEIGHT / 2 - PLAYER_RADIUS)

enum { COLUMNS = 256 };

Vec3 random_vec3(Random *random, double limit) {
    double x = random_between(random, -limit, limit), y = random_between(random, -limit, limit);
    return vec3(x, y, random_between(random, -limit, limit));
}

static double volume(Vec3 a, Vec3 b, Vec3 c, Vec3 d) {
    return vec3_dot(vec3_cross(vec3_sub(b, a), vec3_sub(c, a)), vec3_sub(d, a));
}

// Least squares in the facet's own coordinates, or else the nearest side.
double oracle_point_distance(Vec3 point, const Facet *facet) {
    const Vec3 *c = facet->corners;
    Vec3 u = vec3_sub(c[1], c[0]), v = vec3_sub(c[2], c[0]), w = vec3_sub(point, c[0]);
    double uu = vec3_dot(u, u), uv = vec3_dot(u, v), vv = vec3_dot(v, v), determinant = uu * vv - uv * uv;
    double s = vv * vec3_dot(u, w) - uv * vec3_dot(v, w), t = uu * vec3_dot(v, w) - uv * vec3_dot(u, w);
    double best = INFINITY;
    if (determinant > 0 && s >= 0 && t >= 0 && s + t <= determinant)
        best = vec3_distance(w, vec3_add_scaled(vec3_scale(u, s / determinant), v, t / determinant));
    for (int i = 0; i < 3; i++) {
        Vec3 side = vec3_sub(c[(i + 1) % 3], c[i]);
        double along = clamp(vec3_dot(vec3_sub(point, c[i]), side) / vec3_dot(side, side), 0, 1);
        best = min_of(best, vec3_distance(point, vec3_add_scaled(c[i], side, along)));
    }
    return best;
}

typedef double Distance(Vec3 point, const void *convex);

// The distance to anything convex is convex along a line, so a ternary search finds its least.
static double least_along(Vec3 from, Vec3 to, Distance *distance, const void *convex) {
    for (int i = 0; i < 30; i++) {
        Vec3 early = vec3_lerp(from, to, 0.49), late = vec3_lerp(from, to, 0.51);
        if (distance(early, convex) < distance(late, convex))
            to = late;
        else
            from = early;
    }
    return distance(from, convex);
}

static double facet_distance(Vec3 point, const void *facet) {
    return oracle_point_distance(point, facet);
}

double oracle_segment_distance(Vec3 from, Vec3 to, const Facet *facet) {
    return least_along(from, to, facet_distance, facet);
}

double oracle_crossing(Vec3 from, Vec3 to, const Facet *facet) {
    const Vec3 *c = facet->corners;
    double before = volume(c[0], c[1], c[2], from), after = volume(c[0], c[1], c[2], to);
    if (before * after >= 0) return -1;
    for (int i = 0; i < 3; i++)
        if (volume(from, to, c[i], c[(i + 1) % 3]) * after < 0) return -1;
    return before / (before - after);
}

// Clips the facet by each side of the box in turn.
bool oracle_box_overlaps(Vec3 centre, Vec3 half_size, double yaw, const Facet *facet) {
    double sine = sin(yaw * M_PI / 180), cosine = cos(yaw * M_PI / 180);
    const Vec3 axes[] = {{cosine, 0, -sine}, {0, 1, 0}, {sine, 0, cosine}};
    const double halves[] = {half_size.x, half_size.y, half_size.z};
    Vec3 polygons[2][12] = {{facet->corners[0], facet->corners[1], facet->corners[2]}};
    int count = 3;
    for (int side = 0; side < 6; side++) {
        Vec3 outward = vec3_scale(axes[side / 2], side % 2 ? -1 : 1), *kept = polygons[1 - side % 2];
        int kept_count = 0;
        for (int i = 0; i < count; i++) {
            Vec3 a = polygons[side % 2][i], b = polygons[side % 2][(i + 1) % count];
            double a_out = vec3_dot(vec3_sub(a, centre), outward) - halves[side / 2];
            double b_out = vec3_dot(vec3_sub(b, centre), outward) - halves[side / 2];
            if (a_out <= 0) kept[kept_count++] = a;
            if (a_out * b_out < 0) kept[kept_count++] = vec3_lerp(a, b, a_out / (a_out - b_out));
        }
        count = kept_count;
    }
    return count > 0;
}

static double box_distance(Vec3 point, const void *half_size) {
    return vec3_length(vec3_max(vec3_sub(vec3_abs(point), *(const Vec3 *)half_size), VEC3_ZERO));
}

double oracle_player_gap(Vec3 position, const Pose *box, Vec3 size) {
    Vec3 half_size = vec3_scale(size, 0.5);
    return least_along(pose_to_local(box, vec3_add_scaled(position, VEC3_UP, -HALF_AXIS)),
                       pose_to_local(box, vec3_add_scaled(position, VEC3_UP, HALF_AXIS)), box_distance,
                       &half_size) -
           PLAYER_RADIUS;
}

static void *allocate(size_t count, size_t size) {
    void *memory = calloc(count + 1, size);
    if (!memory) abort();
    return memory;
}

static Facet box_facet(const SolidBox *box, uint32_t index) {
    static const double SQUARES[2][3][2] = {{{-1, -1}, {1, -1}, {1, 1}}, {{-1, -1}, {1, 1}, {-1, 1}}};
    Pose pose = {box->position, quat_from_euler(box->rotation)};
    uint32_t axis = index / 4;
    Facet facet;
    for (int i = 0; i < 3; i++) {
        double signs[3] = {0};
        signs[axis] = index / 2 % 2 ? 1 : -1;
        signs[(axis + 1) % 3] = SQUARES[index % 2][i][0];
        signs[(axis + 2) % 3] = SQUARES[index % 2][i][1];
        Vec3 local = {signs[0] * box->size.x / 2, signs[1] * box->size.y / 2, signs[2] * box->size.z / 2};
        facet.corners[i] = pose_to_world(&pose, local);
    }
    return facet;
}

static Facet facet_of(const Geometry *geometry, uint32_t index) {
    if (index >= geometry->face_count) {
        index -= geometry->face_count;
        return box_facet(&geometry->boxes[index / 12], index % 12);
    }
    Facet facet;
    for (int i = 0; i < 3; i++)
        facet.corners[i] = vec3_from_floats(geometry->vertices[geometry->faces[index].corners[i]].xyz);
    return facet;
}

// The columns under a box, one at a time.
typedef struct {
    int x, z, first_x, last_x, last_z;
} Columns;

static Columns columns_under(const Oracle *oracle, Aabb box) {
    Vec3 low = vec3_scale(vec3_sub(box.min, oracle->bounds.min), 1 / oracle->column_width);
    Vec3 high = vec3_scale(vec3_sub(box.max, oracle->bounds.min), 1 / oracle->column_width);
    int first_x = (int)clamp(low.x, 0, COLUMNS - 1);
    return (Columns){first_x - 1, (int)clamp(low.z, 0, COLUMNS - 1), first_x,
                     (int)clamp(high.x, 0, COLUMNS - 1), (int)clamp(high.z, 0, COLUMNS - 1)};
}

static bool next_column(Columns *columns, int *column) {
    if (++columns->x > columns->last_x) {
        columns->x = columns->first_x;
        columns->z++;
    }
    *column = columns->z * COLUMNS + columns->x;
    return columns->z <= columns->last_z;
}

void oracle_build(Oracle *oracle, const Geometry *geometry) {
    uint32_t most = geometry->face_count + 12 * geometry->box_count;
    *oracle = (Oracle){geometry, allocate(most, sizeof(Facet)), allocate(most, sizeof(Aabb)), AABB_EMPTY};
    for (uint32_t i = 0; i < most; i++) {
        Facet facet = facet_of(geometry, i);
        const Vec3 *c = facet.corners;
        if (vec3_length(vec3_cross(vec3_sub(c[1], c[0]), vec3_sub(c[2], c[0]))) < 1e-9) continue;
        Aabb bounds = aabb_include(aabb_between(c[0], c[1]), c[2]);
        oracle->bounds = aabb_union(oracle->bounds, bounds);
        oracle->facet_bounds[oracle->facet_count] = bounds;
        oracle->facets[oracle->facet_count++] = facet;
    }
    Vec3 size = vec3_sub(oracle->bounds.max, oracle->bounds.min);
    oracle->column_width = max_of(max_of(size.x, size.z) / COLUMNS, 2);

    uint32_t *starts = oracle->column_starts = allocate(COLUMNS * COLUMNS, sizeof(uint32_t));
    int column;
    for (uint32_t i = 0; i < oracle->facet_count; i++)
        for (Columns under = columns_under(oracle, oracle->facet_bounds[i]); next_column(&under, &column);)
            starts[column]++;
    for (column = 0; column < COLUMNS * COLUMNS; column++)
        starts[column + 1] += starts[column];
    oracle->entries = allocate(starts[COLUMNS * COLUMNS], sizeof(uint32_t));
    for (uint32_t i = 0; i < oracle->facet_count; i++)
        for (Columns under = columns_under(oracle, oracle->facet_bounds[i]); next_column(&under, &column);)
            oracle->entries[--starts[column]] = i;
}

void oracle_free(Oracle *oracle) {
    free(oracle->facets);
    free(oracle->facet_bounds);
    free(oracle->column_starts);
    free(oracle->entries);
}

typedef double Measure(Vec3 from, Vec3 to, const Facet *facet);

// The greatest measure over the facets within `margin` of a segment's box, or -1.
static double greatest(const Oracle *oracle, Vec3 from, Vec3 to, double margin, Measure *measure) {
    Aabb box = aabb_grow(aabb_between(from, to), vec3_splat(margin));
    double most = -1;
    int column;
    for (Columns under = columns_under(oracle, box); next_column(&under, &column);)
        for (uint32_t i = oracle->column_starts[column]; i < oracle->column_starts[column + 1]; i++)
            if (aabb_overlaps(&oracle->facet_bounds[oracle->entries[i]], &box))
                most = max_of(most, measure(from, to, &oracle->facets[oracle->entries[i]]));
    return most;
}

static double depth_in(Vec3 from, Vec3 to, const Facet *facet) {
    const Vec3 *c = facet->corners;
    double clear = PLAYER_RADIUS * vec3_length(vec3_cross(vec3_sub(c[1], c[0]), vec3_sub(c[2], c[0])));
    double foot = volume(c[0], c[1], c[2], from), head = volume(c[0], c[1], c[2], to);
    if (min_of(foot, head) > clear || max_of(foot, head) < -clear) return -1; // clear of its whole plane
    return PLAYER_RADIUS - oracle_segment_distance(from, to, facet);
}

double oracle_penetration(const Oracle *oracle, const Pose *pose, Vec3 position) {
    Vec3 foot = pose_to_local(pose, vec3_add_scaled(position, VEC3_UP, -HALF_AXIS));
    Vec3 head = pose_to_local(pose, vec3_add_scaled(position, VEC3_UP, HALF_AXIS));
    return max_of(greatest(oracle, foot, head, PLAYER_RADIUS, depth_in), 0);
}

bool oracle_blocks(const Oracle *oracle, Vec3 from, Vec3 to) {
    return greatest(oracle, from, to, 0, oracle_crossing) >= 0;
}

bool oracle_blocks_squarely(const Oracle *oracle, Vec3 from, Vec3 to) {
    double rounding = 2e-7 * vec3_length(from);
    bool blocks = oracle_blocks(oracle, from, to);
    for (int i = 0; i < 8 && blocks; i++) {
        Vec3 shift = vec3_scale(vec3(i & 1 ? 1 : -1, i & 2 ? 1 : -1, i & 4 ? 1 : -1), rounding);
        blocks = oracle_blocks(oracle, vec3_add(from, shift), vec3_add(to, shift));
    }
    return blocks;
}

static double depth_behind(Vec3 from, Vec3 to, const Facet *facet) {
    const Vec3 *c = facet->corners;
    if (oracle_crossing(from, to, facet) < 0) return -1;
    return fabs(volume(c[0], c[1], c[2], to)) /
           vec3_length(vec3_cross(vec3_sub(c[1], c[0]), vec3_sub(c[2], c[0])));
}

bool oracle_blocks_short_of(const Oracle *oracle, Vec3 from, Vec3 to, double tolerance) {
    return greatest(oracle, from, to, 0, depth_behind) > tolerance;
}

bool oracle_inside_a_box(const Oracle *oracle, Vec3 point) {
    for (uint32_t i = 0; i < oracle->geometry->box_count; i++) {
        const SolidBox *box = &oracle->geometry->boxes[i];
        Vec3 half_size = vec3_scale(box->size, 0.5), offset = vec3_sub(point, box->position);
        if (vec3_length_squared(offset) > vec3_length_squared(half_size)) continue;
        if (box_distance(quat_unrotate(quat_from_euler(box->rotation), offset), &half_size) == 0) return true;
    }
    return false;
}
