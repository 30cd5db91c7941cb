// A level is a soup of triangles. Nothing says which edges join, which are mere diagonals, or where one box
// runs into another, so a rope cannot be walked from edge to edge. Instead the path is a line through free
// space, and it changes in one way only, which keeps it there:
//
//     To cut the corner A-B-C, find the edges that pierce the triangle ABC, and go from A to C round the
//     convex hull of those points. All between the hull and B is empty.
//
// Wrapping is cutting the corner where an end just was. Unwrapping is a cut that finds nothing. To slide a
// wrap from B to B', go A-B-B'-B-C and cut both corners at B. It may slide past the end of its edge: the next
// cut then finds the edge that follows, or none, and the rope has slipped off.
#include "mechanics/rope_path.h"

#include <assert.h>
#include <string.h>

// Edges that pierce this near to each other meet in a vertex.
#define SAME_POINT 1e-6
// Contacts this near to each other, or to a node, are one bend.
#define SAME_BEND (2 * ROPE_CLEARANCE)
// A wrap stays put until it is this far from where it belongs.
#define SLIDE_MIN (ROPE_CLEARANCE / 2)

// These bound the work. What one tick leaves undone, the next goes on with.
enum {
    SLIDES_MAX = 6,
    LIFTS_MAX = 3,
    CUTS_MAX = 8 * ROPE_NODES_MAX,
    NEWTON_STEPS_MAX = 8,
    HALVINGS_MAX = 8,
    PINS_MAX = 4
};

enum { MANY_CATCHES = 8 };

// The side of a convex hull that faces the corner, in order from A to C.
typedef struct {
    uint32_t count;
    bool overflowed;
    Piercing items[ROPE_NODES_MAX];
} Hull;

static double along_base(const Piercing *piercing) {
    return piercing->toward_c + piercing->toward_b / 2;
}

static bool bulges(const Piercing *before, const Piercing *middle, const Piercing *after) {
    return (after->toward_c - before->toward_c) * (middle->toward_b - before->toward_b) >
           (after->toward_b - before->toward_b) * (middle->toward_c - before->toward_c);
}

static void hull_add(void *context, const Piercing *piercing) {
    Hull *hull = context;
    Piercing *items = hull->items;
    uint32_t after = 1;
    while (after < hull->count - 1 && along_base(&items[after]) < along_base(piercing))
        after++;
    uint32_t before = after - 1;
    // Of the edges at a vertex, the rope lies across the one that is squarest to it.
    for (uint32_t i = before; i <= after; i++) {
        if (i == 0 || i == hull->count - 1 || vec3_distance(items[i].point, piercing->point) > SAME_POINT)
            continue;
        if (piercing->squareness > items[i].squareness) items[i] = *piercing;
        return;
    }
    if (!bulges(&items[before], piercing, &items[after])) return;
    while (before > 0 && !bulges(&items[before - 1], &items[before], piercing))
        before--;
    while (after < hull->count - 1 && !bulges(piercing, &items[after], &items[after + 1]))
        after++;
    uint32_t rest = hull->count - after;
    if (before + 2 + rest > ROPE_NODES_MAX) {
        hull->overflowed = true;
        return;
    }
    memmove(&items[before + 2], &items[after], rest * sizeof *items);
    items[before + 1] = *piercing;
    hull->count = before + 2 + rest;
}

// Replaces the `removed` nodes at `index` by what the rope catches on, as it cuts the corner between the
// nodes on either side of them.
static void cut_corner(RopePath *path, uint32_t index, uint32_t removed, Vec3 corner) {
    assert(index > 0 && index + removed < path->count);
    RopeNode *nodes = path->nodes;
    Hull hull;
    hull.count = 2;
    hull.overflowed = false;
    hull.items[0] = (Piercing){.toward_c = 0};
    hull.items[1] = (Piercing){.toward_c = 1};
    Vec3 from = nodes[index - 1].point, to = nodes[index + removed].point;
    collider_visit_piercings(&path->level, from, corner, to, hull_add, &hull);
    const Piercing *catches = hull.items + 1, *nearest = catches;
    uint32_t caught = hull.count - 2;
    for (uint32_t i = 1; i < caught; i++)
        if (vec3_distance(catches[i].point, corner) < vec3_distance(nearest->point, corner))
            nearest = &catches[i];
    // A corner beside an edge, or one that hardly bends, is as tight as it should be. Cutting it would only
    // lose its clearance.
    Vec3 on_base;
    if (caught) segments_closest(from, to, corner, corner, &on_base);
    bool stays =
        caught && min_of(vec3_distance(nearest->point, corner), vec3_distance(on_base, corner)) < SAME_BEND;
    if (stays && removed) {
        nodes[index] = (RopeNode){corner, nearest->point, nearest->edge, .tight = true};
        return;
    }
    if (stays) {
        catches = nearest;
        caught = 1;
    }
    path->overflowed |= hull.overflowed || path->count - removed + caught > ROPE_NODES_MAX;
    if (path->overflowed) return;
    nodes[index - 1].tight = nodes[index + removed].tight = false;
    memmove(&nodes[index + caught], &nodes[index + removed], (path->count - index - removed) * sizeof *nodes);
    path->count = path->count - removed + caught;
    for (uint32_t i = 0; i < caught; i++) {
        // Toward the corner is the one way that is known to be clear.
        Vec3 clear = vec3_limit(vec3_sub(corner, catches[i].point), ROPE_CLEARANCE);
        nodes[index + i] =
            (RopeNode){stays ? corner : vec3_add(catches[i].point, clear), catches[i].point, catches[i].edge};
    }
}

// The way there must be clear.
static void move_node(RopePath *path, uint32_t index, Vec3 point) {
    Vec3 before = path->nodes[index].point;
    path->nodes[index].point = point;
    if (index + 1 < path->count) cut_corner(path, index + 1, 0, before);
    if (index > 0) cut_corner(path, index, 0, before);
}

// How far a point can go along a line and keep clear of what it meets.
static double free_run(const RopePath *path, Vec3 from, Vec3 direction, double wanted) {
    double reach = wanted + ROPE_CLEARANCE;
    Contact wall = CONTACT_NONE;
    if (!collider_cast_ray(&path->level, &(Ray){from, vec3_add_scaled(from, direction, reach), 0}, &wall))
        return wanted;
    double approach = max_of(-vec3_dot(wall.normal, direction), 0.1);
    return clamp(reach * wall.fraction - SLIDE_MIN / approach, 0, wanted);
}

// Where the wraps would be, each on the endless line of its edge.
typedef struct {
    double shifts[ROPE_NODES_MAX];
    bool pinned[ROPE_NODES_MAX];
} Sliding;

static Vec3 shifted(const RopePath *path, const double *shifts, uint32_t index) {
    return vec3_add_scaled(path->nodes[index].contact, path->nodes[index].edge, shifts[index]);
}

// A little long, so that it stays smooth where two wraps meet in a vertex.
static double span_length(Vec3 span) {
    return sqrt(vec3_length_squared(span) + SLIDE_MIN * SLIDE_MIN);
}

static double shifted_length(const RopePath *path, const double *shifts) {
    double length = 0;
    for (uint32_t i = 1; i < path->count; i++)
        length += span_length(vec3_sub(shifted(path, shifts, i), shifted(path, shifts, i - 1)));
    return length;
}

// The length is convex in the shifts. A span of length l along u, from an edge d to an edge e, adds
//
//     to the gradient   -d.u and e.u
//     to the Hessian    (1 - (d.u)²) / l and (1 - (e.u)²) / l, and off the diagonal ((d.u)(e.u) - d.e) / l
//
// The Hessian is tridiagonal, so one pass each way gives Newton's step. At the least length, the rope meets
// and leaves each edge at the same angle.
static void newton_step(const RopePath *path, const Sliding *sliding, double *step) {
    double coupling[ROPE_NODES_MAX], diagonal = 1, gradient = 0;
    uint32_t last = path->count - 1;
    for (uint32_t i = 0; i < last; i++) {
        Vec3 d = path->nodes[i].edge, e = path->nodes[i + 1].edge;
        Vec3 span = vec3_sub(shifted(path, sliding->shifts, i + 1), shifted(path, sliding->shifts, i));
        double inverse = 1 / span_length(span);
        double du = vec3_dot(d, span) * inverse, eu = vec3_dot(e, span) * inverse;
        double off_diagonal = (du * eu - vec3_dot(d, e)) * inverse;
        diagonal = max_of(diagonal + (1 - du * du) * inverse, 1e-9);
        coupling[i] = sliding->pinned[i] ? 0 : off_diagonal / diagonal;
        step[i] = sliding->pinned[i] ? 0 : (du - gradient) / diagonal;
        diagonal = (1 - eu * eu) * inverse - off_diagonal * coupling[i];
        gradient = eu + off_diagonal * step[i];
    }
    step[last] = 0;
    for (uint32_t i = last; i-- > 0;)
        step[i] -= coupling[i] * step[i + 1];
}

static void find_shortest(const RopePath *path, Sliding *sliding) {
    double length = shifted_length(path, sliding->shifts);
    for (int steps = 0; steps < NEWTON_STEPS_MAX; steps++) {
        double step[ROPE_NODES_MAX], tried[ROPE_NODES_MAX], share = 1, before = length;
        newton_step(path, sliding, step);
        for (int halvings = 0; halvings < HALVINGS_MAX && length == before; halvings++) {
            for (uint32_t i = 0; i < path->count; i++)
                tried[i] = sliding->shifts[i] + share * step[i];
            length = min_of(shifted_length(path, tried), before);
            share /= 4;
        }
        if (length < before) memcpy(sliding->shifts, tried, path->count * sizeof *tried);
        if (before - length < 1e-9) return;
    }
}

// Pins the wrap that would go deepest into a wall, if any would.
static bool pin_at_wall(const RopePath *path, Sliding *sliding) {
    uint32_t deepest = 0;
    double depth = 0;
    for (uint32_t i = 1; i + 1 < path->count; i++) {
        const RopeNode *node = &path->nodes[i];
        double shift = sliding->shifts[i], wanted = fabs(shift);
        if (sliding->pinned[i] || wanted < SLIDE_MIN) continue;
        double excess = wanted - free_run(path, node->point, vec3_scale(node->edge, shift / wanted), wanted);
        if (excess > depth) deepest = i;
        depth = max_of(depth, excess);
    }
    sliding->shifts[deepest] = move_toward(sliding->shifts[deepest], 0, depth);
    sliding->pinned[deepest] = true;
    return deepest > 0;
}

// It halves the bend. The first term fails at a hairpin, and the second where the rope runs straight.
Vec3 rope_path_outward(const RopePath *path, uint32_t index) {
    assert(index > 0 && index + 1 < path->count);
    const RopeNode *node = &path->nodes[index], *before = node - 1, *after = node + 1;
    while (before > path->nodes && vec3_distance(before->contact, node->contact) < SAME_BEND)
        before--;
    while (after < path->nodes + path->count - 1 && vec3_distance(after->contact, node->contact) < SAME_BEND)
        after++;
    Vec3 from = before == path->nodes ? before->point : before->contact;
    Vec3 in = vec3_normalize(vec3_reject(vec3_sub(node->contact, from), node->edge));
    Vec3 out = vec3_normalize(vec3_reject(vec3_sub(after->contact, node->contact), node->edge));
    return vec3_normalize(vec3_add(vec3_cross(vec3_add(in, out), node->edge), vec3_sub(in, out)));
}

// Returns whether it got anywhere.
static bool move_toward_goal(RopePath *path, uint32_t index, Vec3 goal) {
    Vec3 from = path->nodes[index].point, way = vec3_sub(goal, from);
    double wanted = vec3_length(way);
    if (wanted < SLIDE_MIN) return false;
    path->nodes[index].tight = false;
    double run = free_run(path, from, vec3_scale(way, 1 / wanted), wanted);
    if (run < SLIDE_MIN) return false;
    move_node(path, index, vec3_add_scaled(from, way, run / wanted));
    return true;
}

// Shifts each contact along its edge to where the rope is shortest.
static void slide_contacts(RopePath *path) {
    Sliding sliding;
    uint32_t last = path->count - 1;
    for (uint32_t i = 0; i <= last; i++) {
        sliding.shifts[i] = 0;
        sliding.pinned[i] = i == 0 || i == last;
    }
    find_shortest(path, &sliding);
    for (int pins = 0; pins < PINS_MAX && pin_at_wall(path, &sliding); pins++)
        find_shortest(path, &sliding);
    for (uint32_t i = 1; i < last; i++)
        path->nodes[i].contact = shifted(path, sliding.shifts, i);
}

// Moves each node to its place beside its contact, and returns whether any moved.
static bool follow_contacts(RopePath *path) {
    Vec3 goals[ROPE_NODES_MAX];
    for (uint32_t i = 1; i + 1 < path->count; i++)
        goals[i] = vec3_add_scaled(path->nodes[i].contact, rope_path_outward(path, i), ROPE_CLEARANCE);
    // Backward, since a move may add nodes beyond it.
    bool moved = false;
    for (uint32_t i = path->count - 2; i > 0; i--)
        moved |= move_toward_goal(path, i, goals[i]);
    return moved;
}

// From the player's end, so that wraps come off in order.
static void cut_all_corners(RopePath *path) {
    uint32_t index = path->count - 2;
    for (int cuts = 0; index > 0 && cuts < CUTS_MAX && !path->overflowed;) {
        if (path->nodes[index].tight) {
            index--;
            continue;
        }
        uint32_t count_before = path->count, beyond = path->count - index;
        cut_corner(path, index, 1, path->nodes[index].point);
        cuts++;
        // Back to the node that followed it, which may have come loose.
        index = path->count - beyond + (beyond > 2);
        if (path->count <= ROPE_NODES_MAX / 2 || path->count < count_before + MANY_CATCHES) continue;
        // On fine facets, nodes at their full clearance make most of their neighbours needless.
        follow_contacts(path);
        index = path->count - 2;
    }
}

static double whole_length(const RopePath *path) {
    const RopeNode *pivot = rope_path_pivot(path);
    return rope_path_wrapped_length(path) + vec3_distance(pivot->contact, pivot[1].contact);
}

void rope_path_tighten(RopePath *path) {
    cut_all_corners(path);
    for (int slides = 0; slides < SLIDES_MAX && rope_path_is_wrapped(path) && !path->overflowed; slides++) {
        double before = whole_length(path);
        slide_contacts(path);
        bool moved = follow_contacts(path);
        cut_all_corners(path);
        if (!moved) return;
        if (slides > 0 && fabs(before - whole_length(path)) < 1e-5) break;
    }
    // What the last cut caught may have little clearance.
    for (int lifts = 0; lifts < LIFTS_MAX && !path->overflowed && follow_contacts(path); lifts++)
        cut_all_corners(path);
}

double rope_path_wrapped_length(const RopePath *path) {
    double length = 0;
    for (uint32_t i = 1; i + 1 < path->count; i++)
        length += vec3_distance(path->nodes[i - 1].contact, path->nodes[i].contact);
    return length;
}

// A platform may carry the anchor into the level. The path then stops short of it.
void rope_path_move_anchor(RopePath *path, Vec3 anchor) {
    path->nodes[0].contact = anchor;
    move_toward_goal(path, 0, anchor);
}

void rope_path_move_player(RopePath *path, Vec3 position) {
    path->nodes[path->count - 1].contact = position;
    move_node(path, path->count - 1, position);
}
