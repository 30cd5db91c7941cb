// Two turns round a pipe lie on dozens of edges, and a correction has room for eight points. But any clear
// line that pulls tight to the same path says as much as the path does. So a run of wraps on one obstacle is
// stored as one corner, where the spans into it and out of it would meet, as a square is drawn round a
// circle. A path of few wraps is stored as it is.
//
// Even rounding to the grid could put the line on the wrong side of an edge, so each stored point is checked:
// the area between the path and the line that replaces it must be empty.
#include "mechanics/rope_wraps.h"

#include <string.h>

// From the anchor, which may be right on an edge, to where the line starts.
#define ROOT_DISTANCE 0.012
// Farther than this, it is not under a surface but behind something.
#define ROOT_DISTANCE_MAX 0.5
// A span lies along an obstacle if its middle is within this share of its length from a surface.
#define HUGGING_SHARE 0.05

// The most that one stored corner turns, in degrees. The gentlest that fits keeps nearest to the rope.
static const double TURNS_MAX[] = {0, 15, 30, 45, 60, 80, 100, 120, 140, 160, 172};

// Levels are built on round numbers. The grid is shifted off them, so that no point lies in a face's plane.
#define GRID_SHIFT ((Vec3){0.37 / GRID_STEPS, 0.29 / GRID_STEPS, 0.43 / GRID_STEPS})

static GridPoint to_grid(Vec3 point) {
    return grid_from_vec3(vec3_sub(point, GRID_SHIFT));
}

static Vec3 from_grid(GridPoint point) {
    return vec3_add(grid_to_vec3(point), GRID_SHIFT);
}

static bool crosses_level(const Collider *level, Vec3 from, Vec3 to) {
    // A little farther, so that a point on a surface is not clear of it.
    Vec3 beyond = vec3_add_scaled(to, vec3_normalize(vec3_sub(to, from)), 0.1 / GRID_STEPS);
    Contact contact = CONTACT_NONE;
    return collider_cast_ray(level, &(Ray){from, beyond, 0}, &contact);
}

// A claim may lie a little under its surface, so the line starts no nearer to it than is in the open.
void rope_wraps_start(const World *world, Rope *rope, Vec3 anchor, Vec3 position) {
    Collider level = level_collider(world->level);
    Vec3 way = vec3_sub(position, anchor);
    double length = vec3_length(way), back = ROOT_DISTANCE;
    do {
        rope->root = to_grid(vec3_add(anchor, vec3_limit(way, back)));
        back *= 2;
    } while (back < 2 * length && crosses_level(&level, position, from_grid(rope->root)));
}

void rope_wraps_reroot(const World *world, Rope *rope, Vec3 anchor, Vec3 position) {
    if (!rope->wrap_count && vec3_distance(from_grid(rope->root), anchor) > ROOT_DISTANCE_MAX)
        rope_wraps_start(world, rope, anchor, position);
}

static void drop_wraps(Rope *rope) {
    rope->wrap_count = 0;
    memset(rope->wraps, 0, sizeof rope->wraps);
}

void rope_wraps_clear(Rope *rope, Vec3 anchor) {
    if (rope->wrap_count) drop_wraps(rope);
    if (rope->body) rope->root = to_grid(anchor);
}

void rope_wraps_load(const World *world, const Rope *rope, Vec3 anchor, Vec3 position, RopePath *path) {
    path->level = level_collider(world->level);
    path->overflowed = false;
    path->count = 0;
    path->nodes[path->count++] = (RopeNode){from_grid(rope->root), anchor};
    for (uint32_t i = 0; i < rope->wrap_count; i++)
        path->nodes[path->count++] = (RopeNode){from_grid(rope->wraps[i]), from_grid(rope->wraps[i])};
    path->nodes[path->count++] = (RopeNode){position, position};
    rope_path_tighten(path);
}

// What the packing needs to know of each wrap.
typedef struct {
    bool joined; // it is on the same obstacle as the wrap before
    double turn; // about its edge, in degrees
} Bend;

static bool hugs_a_surface(const Collider *level, Vec3 from, Vec3 to) {
    double reach = 3 * ROPE_CLEARANCE + HUGGING_SHARE * min_of(vec3_distance(from, to), 1);
    Shape speck = shape_sphere(0);
    Contact contact = CONTACT_NONE;
    return collider_nearest(level, &speck, vec3_lerp(from, to, 0.5), reach, &contact);
}

// Returns the number of obstacles.
static uint32_t measure_bends(const RopePath *path, Bend *bends) {
    uint32_t obstacles = 0;
    for (uint32_t i = 1; i + 1 < path->count; i++) {
        const RopeNode *node = &path->nodes[i];
        Vec3 in = vec3_reject(vec3_sub(node->point, node[-1].point), node->edge);
        Vec3 out = vec3_reject(vec3_sub(node[1].point, node->point), node->edge);
        bends[i].turn = atan2_degrees(vec3_length(vec3_cross(in, out)), vec3_dot(in, out));
        bends[i].joined = i > 1 && hugs_a_surface(&path->level, node[-1].contact, node->contact);
        obstacles += !bends[i].joined;
    }
    return obstacles;
}

// The last wrap of the longest run from `first`.
static uint32_t end_of_run(const RopePath *path, const Bend *bends, uint32_t first, double turn_max) {
    uint32_t last = first;
    double turn = bends[first].turn;
    for (; last + 2 < path->count && bends[last + 1].joined; last++) {
        turn += bends[last + 1].turn;
        if (turn >= turn_max) break;
    }
    return last;
}

// Where the span from `outer` to `end`, carried on, meets the plane of the run's other span and its edge.
static bool extend_span(Vec3 outer, const RopeNode *end, Vec3 other_outer, const RopeNode *other, Vec3 *met) {
    Vec3 normal = vec3_cross(vec3_sub(other_outer, other->point), other->edge);
    Vec3 direction = vec3_normalize(vec3_sub(end->point, outer)), across = vec3_sub(other->point, end->point);
    double rate = vec3_dot(normal, direction), gap = vec3_dot(normal, across);
    // Spans that are nearly parallel meet too far out.
    if (rate * gap < 0 || fabs(gap) >= 16 * vec3_length(across) * fabs(rate)) return false;
    *met = vec3_add_scaled(end->point, direction, gap / rate);
    return true;
}

static void note_piercing(void *found, const Piercing *piercing) {
    (void)piercing;
    *(bool *)found = true;
}

// Whether the nodes from `first` to `last` can give way to one corner. `before` leads to the first.
static bool can_replace(const RopePath *path, Vec3 before, uint32_t first, uint32_t last, Vec3 corner) {
    bool blocked = crosses_level(&path->level, path->nodes[first].point, corner);
    for (uint32_t i = first; i <= last + 1 && !blocked; i++) {
        collider_visit_piercings(&path->level, before, corner, path->nodes[i].point, note_piercing, &blocked);
        before = path->nodes[i].point;
    }
    return !blocked;
}

// Tries the nearest grid point, and then the seven others round the corner.
static bool snap_corner(const RopePath *path, Vec3 before, uint32_t first, uint32_t last, Vec3 corner,
                        GridPoint *stored) {
    GridPoint nearest = to_grid(corner);
    Vec3 rest = vec3_sub(corner, from_grid(nearest));
    for (int i = 0; i < 8; i++) {
        *stored = (GridPoint){nearest.x + (i & 1) * (rest.x < 0 ? -1 : 1),
                              nearest.y + (i >> 1 & 1) * (rest.y < 0 ? -1 : 1),
                              nearest.z + (i >> 2) * (rest.z < 0 ? -1 : 1)};
        if (can_replace(path, before, first, last, from_grid(*stored))) return true;
    }
    *stored = nearest;
    return false;
}

// A wrap that is wedged in a crack may find room only farther out, or back along its edge.
static bool snap_wrap(const RopePath *path, Vec3 before, uint32_t index, GridPoint *stored) {
    const RopeNode *node = &path->nodes[index];
    if (snap_corner(path, before, index, index, node->point, stored)) return true;
    Vec3 outward = rope_path_outward(path, index);
    const Vec3 ways[] = {outward, node->edge, vec3_negate(node->edge), vec3_add(outward, node->edge),
                         vec3_sub(outward, node->edge)};
    for (int reach = 1; reach <= 16; reach *= 4) {
        for (size_t i = 0; i < COUNT_OF(ways); i++) {
            Vec3 corner = vec3_add_scaled(node->point, ways[i], reach * ROPE_CLEARANCE);
            if (snap_corner(path, before, index, index, corner, stored)) return true;
        }
    }
    *stored = to_grid(node->point);
    return false;
}

// Stores as much of the run as there is room to draw a corner round. Returns the last wrap of that, which is
// `first` if it stored nothing.
static uint32_t snap_run(const RopePath *path, Vec3 before, uint32_t first, uint32_t last,
                         GridPoint *stored) {
    const RopeNode *nodes = path->nodes;
    for (; last > first; last -= 1 + (last - first) / 4) {
        Vec3 after = nodes[last + 1].point, forward, backward;
        if (!extend_span(before, &nodes[first], after, &nodes[last], &forward) ||
            !extend_span(after, &nodes[last], before, &nodes[first], &backward))
            continue;
        // A little wide, so that rounding does not graze the edges.
        Vec3 corner = vec3_lerp(forward, backward, 0.5);
        Vec3 wide =
            vec3_add(vec3_normalize(vec3_sub(corner, before)), vec3_normalize(vec3_sub(corner, after)));
        corner = vec3_add_scaled(corner, vec3_normalize(wide), ROPE_CLEARANCE);
        if (snap_corner(path, before, first, last, corner, stored)) break;
    }
    return last;
}

static bool may_fit(const RopePath *path, const Bend *bends, double turn_max) {
    uint32_t runs = 0;
    for (uint32_t first = 1; first + 1 < path->count; first = end_of_run(path, bends, first, turn_max) + 1)
        runs++;
    return runs <= ROPE_WRAPS_MAX;
}

static Reason store_runs(const RopePath *path, const Bend *bends, double turn_max, Rope *rope) {
    Reason trouble = REASON_NONE;
    Vec3 before = from_grid(rope->root);
    drop_wraps(rope);
    for (uint32_t first = 1; first + 1 < path->count;) {
        if (rope->wrap_count == ROPE_WRAPS_MAX) return REASON_TOO_MANY_WRAPS;
        GridPoint *stored = &rope->wraps[rope->wrap_count++];
        uint32_t last = snap_run(path, before, first, end_of_run(path, bends, first, turn_max), stored);
        if (last == first && !snap_wrap(path, before, first, stored)) trouble = REASON_OBSTRUCTED;
        first = last + 1;
        before = from_grid(*stored);
    }
    return trouble;
}

Reason rope_wraps_store(Rope *rope, const RopePath *path, uint32_t obstacles_max) {
    Bend bends[ROPE_NODES_MAX] = {0};
    Reason trouble = REASON_TOO_MANY_WRAPS;
    if (path->overflowed || measure_bends(path, bends) > obstacles_max) return trouble;
    Vec3 root = path->nodes[0].point;
    if (rope->body) snap_corner(path, root, 0, 0, root, &rope->root);
    for (size_t i = 0; i < COUNT_OF(TURNS_MAX) && trouble == REASON_TOO_MANY_WRAPS; i++)
        if (may_fit(path, bends, TURNS_MAX[i])) trouble = store_runs(path, bends, TURNS_MAX[i], rope);
    return trouble;
}
