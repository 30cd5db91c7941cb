#include "collision/bvh.h"

// Left as a loop, GCC makes it one run of vector instructions. Unrolled first, it stays scalar.
#define ACROSS_CHILDREN _Pragma("GCC unroll 1")

enum { STACK_MAX = BVH_DEPTH_MAX * (BVH_WIDTH - 1) + BVH_WIDTH };

// An unused child's bounds are empty, but a query that is huge or not a number can still pass them.
static bool is_used(const BvhNode *node, int child) {
    return node->first[child] || node->count[child];
}

void bvh_query_box(const Bvh *bvh, const Aabb *box, BvhVisitor *visit, void *context) {
    BvhBox query = bvh_box(*box);
    uint32_t stack[STACK_MAX];
    int depth = 0;
    stack[depth++] = 0;
    while (depth > 0) {
        const BvhNode *node = &bvh->nodes[stack[--depth]];
        int32_t overlaps[BVH_WIDTH];
        ACROSS_CHILDREN
        for (int i = 0; i < BVH_WIDTH; i++)
            overlaps[i] = (node->min[0][i] <= query.max[0]) & (node->max[0][i] >= query.min[0]) &
                          (node->min[1][i] <= query.max[1]) & (node->max[1][i] >= query.min[1]) &
                          (node->min[2][i] <= query.max[2]) & (node->max[2][i] >= query.min[2]);
        for (int i = 0; i < BVH_WIDTH; i++) {
            if (!overlaps[i] || !is_used(node, i)) continue;
            if (node->count[i])
                visit(context, node->first[i], node->count[i]);
            else
                stack[depth++] = node->first[i];
        }
    }
}

// A ray in floats. Its origin is widened to an interval, so that rounding never loses a hit.
typedef struct {
    float near_origin[3], far_origin[3], inverse[3];
    bool backward[3];
} Ray;

typedef struct {
    uint32_t first, count;
    float entry;
} Pending;

static Ray ray_prepare(Vec3 from, Vec3 delta) {
    BvhBox origin = bvh_box(aabb_around(from, vec3_splat(1e-6 * vec3_length(delta))));
    const double deltas[3] = {delta.x, delta.y, delta.z};
    Ray ray;
    for (int axis = 0; axis < 3; axis++) {
        bool backward = deltas[axis] < 0;
        ray.backward[axis] = backward;
        ray.near_origin[axis] = backward ? origin.min[axis] : origin.max[axis];
        ray.far_origin[axis] = backward ? origin.max[axis] : origin.min[axis];
        ray.inverse[axis] = (float)((backward ? -1 : 1) / max_of(fabs(deltas[axis]), 1e-7));
    }
    return ray;
}

static void clip_children(const BvhNode *node, const Ray *ray, float limit, float *restrict entry,
                          float *restrict exit) {
    for (int i = 0; i < BVH_WIDTH; i++) {
        entry[i] = 0;
        exit[i] = limit;
    }
    for (int axis = 0; axis < 3; axis++) {
        const float *near_side = ray->backward[axis] ? node->max[axis] : node->min[axis];
        const float *far_side = ray->backward[axis] ? node->min[axis] : node->max[axis];
        ACROSS_CHILDREN
        for (int i = 0; i < BVH_WIDTH; i++) {
            float in = (near_side[i] - ray->near_origin[axis]) * ray->inverse[axis];
            float out = (far_side[i] - ray->far_origin[axis]) * ray->inverse[axis];
            entry[i] = in > entry[i] ? in : entry[i];
            exit[i] = out < exit[i] ? out : exit[i];
        }
    }
}

void bvh_query_ray(const Bvh *bvh, Vec3 from, Vec3 delta, BvhVisitor *visit, void *context) {
    Ray ray = ray_prepare(from, delta);
    float limit = 1;
    Pending stack[STACK_MAX];
    int depth = 0;
    stack[depth++] = (Pending){0};
    while (depth > 0) {
        Pending next = stack[--depth];
        if (next.entry > limit) continue;
        if (next.count) {
            limit = (float)visit(context, next.first, next.count);
            continue;
        }
        const BvhNode *node = &bvh->nodes[next.first];
        float entry[BVH_WIDTH], exit[BVH_WIDTH];
        clip_children(node, &ray, limit, entry, exit);
        int bottom = depth;
        for (int i = 0; i < BVH_WIDTH; i++) {
            if (entry[i] > exit[i] || !is_used(node, i)) continue;
            int at = depth++; // the nearest child ends on top
            for (; at > bottom && stack[at - 1].entry < entry[i]; at--)
                stack[at] = stack[at - 1];
            stack[at] = (Pending){node->first[i], node->count[i], entry[i]};
        }
    }
}
