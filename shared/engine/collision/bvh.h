// A flat, eight-wide bounding volume hierarchy over numbered items.
#pragma once

#include "math/aabb.h"

enum {
    BVH_WIDTH = 8,
    BVH_LEAF_ITEMS_MAX = 4,
    BVH_DEPTH_MAX = 32, // whatever the input
    BVH_ITEMS_MAX = 1 << 24,
};

// The fourth of each four is the builder's own.
typedef struct {
    float min[4], max[4];
} BvhBox;

// An unused child is a leaf of no items.
typedef struct {
    uint32_t count : 7; // of a leaf's items
    uint32_t is_node : 1;
    uint32_t first : 24; // a node's index, or a leaf's first item
} BvhChild;

typedef struct {
    float min[3][BVH_WIDTH], max[3][BVH_WIDTH];
    BvhChild children[BVH_WIDTH];
} BvhNode;

typedef struct {
    BvhNode *nodes;
    uint32_t node_count;
} Bvh;

// Takes a run of items, numbered in the tree's own order. In a ray query it returns the fraction of the
// ray that is still of interest.
typedef double BvhVisitor(void *context, uint32_t first, uint32_t count);

static inline float float_below(double value) {
    return (float)(value - (1e-6 + fabs(value) * 0x1p-23));
}

static inline float float_above(double value) {
    return (float)(value + (1e-6 + fabs(value) * 0x1p-23));
}

// Rounded outward.
static inline BvhBox bvh_box(Aabb box) {
    return (BvhBox){{float_below(box.min.x), float_below(box.min.y), float_below(box.min.z)},
                    {float_above(box.max.x), float_above(box.max.y), float_above(box.max.z)}};
}

// Puts the boxes in the tree's order, and fills `order` with where each was. False when out of memory.
bool bvh_build(Bvh *bvh, BvhBox *boxes, uint32_t count, uint32_t *order);
void bvh_free(Bvh *bvh);

// Both may also visit items that are only near the query. A ray takes in all within `radius` of it.
void bvh_query_box(const Bvh *bvh, const Aabb *box, BvhVisitor *visit, void *context);
void bvh_query_ray(const Bvh *bvh, Vec3 from, Vec3 delta, double radius, BvhVisitor *visit, void *context);
