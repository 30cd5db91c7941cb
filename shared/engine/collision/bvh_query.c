#include "collision/bvh.h"

#include "math/bits.h"
#include "math/lanes.h"

enum { STACK_MAX = BVH_DEPTH_MAX * (BVH_WIDTH - 1) + BVH_WIDTH };

// A bit for each child.
static uint32_t children_overlapping(const BvhNode *node, const Lanes min[3], const Lanes max[3]) {
    uint32_t children = 0;
    for (int i = 0; i < BVH_WIDTH; i += LANES) {
        Lanes apart[3];
        for (int axis = 0; axis < 3; axis++)
            apart[axis] = lanes_max(lanes_sub(lanes_load(&node->min[axis][i]), max[axis]),
                                    lanes_sub(min[axis], lanes_load(&node->max[axis][i])));
        children |= lanes_at_most(lanes_max(lanes_max(apart[0], apart[1]), apart[2]), lanes_splat(0)) << i;
    }
    return children;
}

void bvh_query_box(const Bvh *bvh, const Aabb *box, BvhVisitor *visit, void *context) {
    BvhBox query = bvh_box(*box);
    Lanes min[3], max[3];
    for (int axis = 0; axis < 3; axis++) {
        min[axis] = lanes_splat(query.min[axis]);
        max[axis] = lanes_splat(query.max[axis]);
    }
    uint32_t stack[STACK_MAX];
    int depth = 0;
    stack[depth++] = 0;
    while (depth > 0) {
        const BvhNode *node = &bvh->nodes[stack[--depth]];
        for (uint32_t met = children_overlapping(node, min, max); met; met &= met - 1) {
            BvhChild child = node->children[lowest_bit(met)];
            if (child.is_node)
                stack[depth++] = child.first;
            else
                visit(context, child.first, child.count);
        }
    }
}

// One axis of a ray in floats. Its origin is widened to an interval, so that rounding never loses a hit.
typedef struct {
    Lanes near_origin, far_origin, inverse;
    size_t near_side, far_side; // where those bounds are in a node
} RayAxis;

typedef struct {
    BvhChild child;
    float entry;
} Pending;

static RayAxis ray_axis(int axis, double from, double delta, double slack) {
    size_t backward = delta < 0, row = axis * sizeof(float[BVH_WIDTH]);
    const float origins[] = {float_above(from + slack), float_below(from - slack)};
    const size_t sides[] = {offsetof(BvhNode, min) + row, offsetof(BvhNode, max) + row};
    float inverse = (float)(1 - 2 * (int)backward) / (float)max_of(fabs(delta), 1e-7);
    return (RayAxis){lanes_splat(origins[backward]), lanes_splat(origins[!backward]), lanes_splat(inverse),
                     sides[backward], sides[!backward]};
}

static Lanes crossings(const BvhNode *node, size_t side, int first, Lanes origin, Lanes inverse) {
    const float *bounds = (const float *)((const uint8_t *)node + side);
    return lanes_mul(lanes_sub(lanes_load(bounds + first), origin), inverse);
}

// A bit for each child that the ray enters before `limit`, and in `entries` when it does.
static uint32_t children_on_ray(const BvhNode *node, const RayAxis ray[3], float limit, float *entries) {
    uint32_t children = 0;
    for (int i = 0; i < BVH_WIDTH; i += LANES) {
        Lanes entry = lanes_splat(0), exit = lanes_splat(limit);
        for (const RayAxis *axis = ray; axis < ray + 3; axis++) {
            entry = lanes_max(entry, crossings(node, axis->near_side, i, axis->near_origin, axis->inverse));
            exit = lanes_min(exit, crossings(node, axis->far_side, i, axis->far_origin, axis->inverse));
        }
        lanes_store(entries + i, entry);
        children |= lanes_at_most(entry, exit) << i;
    }
    return children;
}

// Returns the nearest of the children met, and pushes the others with the nearest of them on top.
static BvhChild enter_nearest(const BvhNode *node, uint32_t met, const float *entries, Pending **top) {
    uint32_t nearest = lowest_bit(met);
    const Pending *bottom = *top;
    while (met &= met - 1) {
        uint32_t next = lowest_bit(met);
        uint32_t swap = (nearest ^ next) & (0 - (uint32_t)(entries[next] < entries[nearest])); // a coin toss
        nearest ^= swap;
        next ^= swap;
        Pending *at = (*top)++;
        for (; at > bottom && at[-1].entry < entries[next]; at--)
            *at = at[-1];
        *at = (Pending){node->children[next], entries[next]};
    }
    return node->children[nearest];
}

void bvh_query_ray(const Bvh *bvh, Vec3 from, Vec3 delta, double radius, BvhVisitor *visit, void *context) {
    double slack = radius + 1e-6 * (fabs(delta.x) + fabs(delta.y) + fabs(delta.z));
    const RayAxis ray[] = {ray_axis(0, from.x, delta.x, slack), ray_axis(1, from.y, delta.y, slack),
                           ray_axis(2, from.z, delta.z, slack)};
    float limit = 1;
    Pending stack[STACK_MAX], *top = stack;
    for (BvhChild child = {.is_node = true};; child = top->child) {
        while (child.is_node) {
            const BvhNode *node = &bvh->nodes[child.first];
            float entries[BVH_WIDTH];
            uint32_t met = children_on_ray(node, ray, limit, entries);
            child = met ? enter_nearest(node, met, entries, &top) : (BvhChild){0};
        }
        if (child.count) limit = (float)visit(context, child.first, child.count);
        do {
            if (top == stack) return;
        } while ((--top)->entry > limit);
    }
}
