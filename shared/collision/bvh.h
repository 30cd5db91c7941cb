// A flat, four-wide bounding volume hierarchy over numbered items.
#pragma once

#include "math/aabb.h"

enum { BVH_WIDTH = 4 };

typedef struct {
    float min[3], max[3];
} BvhBox;

typedef struct {
    float min[3][BVH_WIDTH], max[3][BVH_WIDTH];
    uint32_t first[BVH_WIDTH]; // a node's index, or a leaf's first item
    uint32_t count[BVH_WIDTH]; // 0 for a node
} BvhNode;

typedef struct {
    BvhNode *nodes;
    uint32_t node_count;
} Bvh;

// Takes a run of items, numbered in the tree's own order. In a ray query it returns the fraction of the
// ray that is still of interest.
typedef double BvhVisitor(void *context, uint32_t first, uint32_t count);

// Rounded outward.
BvhBox bvh_box(Aabb box);

// Fills `order` with the index in `boxes` of each item in the tree's order. False when out of memory.
bool bvh_build(Bvh *bvh, const BvhBox *boxes, uint32_t count, uint32_t *order);
void bvh_free(Bvh *bvh);

// Both may also visit items that are only near the query.
void bvh_query_box(const Bvh *bvh, const Aabb *box, BvhVisitor *visit, void *context);
void bvh_query_ray(const Bvh *bvh, Vec3 from, Vec3 delta, BvhVisitor *visit, void *context);

// The deepest tree that bvh_build makes, whatever the input.
enum { BVH_DEPTH_MAX = 48 };
