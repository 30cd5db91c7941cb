#include "collision/bvh.h"

#include <stdlib.h>

enum {
    LEAF_ITEMS_MAX = 4,
    BINS = 16,
    // Deeper than this, runs are halved blindly, so no input can outgrow a query's stack.
    AREA_SPLIT_DEPTH_MAX = BVH_DEPTH_MAX - 17,
};

typedef struct {
    Bvh *bvh;
    const BvhBox *boxes;
    uint32_t *order;
} Builder;

typedef struct {
    uint32_t first, count;
} Run;

typedef struct {
    int axis, bin;
    float low, scale;
    double cost;
} Split;

static const BvhBox EMPTY = {{1e30f, 1e30f, 1e30f}, {-1e30f, -1e30f, -1e30f}};

BvhBox bvh_box(Aabb box) {
    Vec3 reach = vec3_max(vec3_abs(box.min), vec3_abs(box.max));
    box = aabb_grow(box, vec3_add_scaled(vec3_splat(1e-6), reach, 0x1p-23));
    return (BvhBox){{(float)box.min.x, (float)box.min.y, (float)box.min.z},
                    {(float)box.max.x, (float)box.max.y, (float)box.max.z}};
}

static void enclose(BvhBox *box, const float min[3], const float max[3]) {
    for (int axis = 0; axis < 3; axis++) {
        box->min[axis] = min[axis] < box->min[axis] ? min[axis] : box->min[axis];
        box->max[axis] = max[axis] > box->max[axis] ? max[axis] : box->max[axis];
    }
}

static double half_area(const BvhBox *box) {
    double x = box->max[0] - box->min[0], y = box->max[1] - box->min[1], z = box->max[2] - box->min[2];
    return x * y + y * z + z * x;
}

static int bin_of(const BvhBox *box, const Split *split) {
    float centre = box->min[split->axis] + box->max[split->axis];
    return (int)clamp((centre - split->low) * split->scale, 0, BINS - 1);
}

// The surface area heuristic over the bins of one axis.
static void consider_axis(const Builder *builder, Run run, Split split, Split *best) {
    BvhBox bins[BINS];
    uint32_t counts[BINS] = {0};
    for (int bin = 0; bin < BINS; bin++)
        bins[bin] = EMPTY;
    for (uint32_t i = run.first; i < run.first + run.count; i++) {
        const BvhBox *box = &builder->boxes[builder->order[i]];
        int bin = bin_of(box, &split);
        enclose(&bins[bin], box->min, box->max);
        counts[bin]++;
    }
    double area_above[BINS];
    BvhBox above = EMPTY, below = EMPTY;
    for (int bin = BINS - 1; bin > 0; bin--) {
        enclose(&above, bins[bin].min, bins[bin].max);
        area_above[bin] = half_area(&above);
    }
    uint32_t count_below = 0;
    for (split.bin = 1; split.bin < BINS; split.bin++) {
        enclose(&below, bins[split.bin - 1].min, bins[split.bin - 1].max);
        count_below += counts[split.bin - 1];
        if (count_below == 0 || count_below == run.count) continue;
        split.cost = half_area(&below) * count_below + area_above[split.bin] * (run.count - count_below);
        if (split.cost < best->cost) *best = split;
    }
}

// Reorders the run, and returns the length of its first part.
static uint32_t split_by_area(const Builder *builder, Run run) {
    uint32_t *items = builder->order + run.first;
    BvhBox centres = EMPTY;
    for (uint32_t i = 0; i < run.count; i++) {
        const BvhBox *box = &builder->boxes[items[i]];
        float centre[3] = {box->min[0] + box->max[0], box->min[1] + box->max[1], box->min[2] + box->max[2]};
        enclose(&centres, centre, centre);
    }
    Split best = {.axis = -1, .cost = 1e300};
    for (int axis = 0; axis < 3; axis++) {
        float extent = centres.max[axis] - centres.min[axis];
        if (extent < 1e-6f) continue;
        consider_axis(builder, run, (Split){.axis = axis, .low = centres.min[axis], .scale = BINS / extent},
                      &best);
    }
    if (best.axis < 0) return run.count / 2;
    uint32_t below = 0;
    for (uint32_t i = 0; i < run.count; i++) {
        uint32_t item = items[i];
        if (bin_of(&builder->boxes[item], &best) >= best.bin) continue;
        items[i] = items[below];
        items[below++] = item;
    }
    return below;
}

static uint32_t build_node(const Builder *builder, Run whole, int depth) {
    Run runs[BVH_WIDTH] = {whole};
    for (int used = 1; used < BVH_WIDTH; used++) {
        Run *longest = runs;
        for (int i = 1; i < used; i++)
            if (runs[i].count > longest->count) longest = &runs[i];
        if (longest->count <= LEAF_ITEMS_MAX) break;
        uint32_t below = depth < AREA_SPLIT_DEPTH_MAX ? split_by_area(builder, *longest) : longest->count / 2;
        runs[used] = (Run){longest->first + below, longest->count - below};
        longest->count = below;
    }
    uint32_t index = builder->bvh->node_count++;
    BvhNode *node = &builder->bvh->nodes[index];
    for (int child = 0; child < BVH_WIDTH; child++) {
        Run run = runs[child];
        BvhBox bounds = EMPTY;
        for (uint32_t i = run.first; i < run.first + run.count; i++)
            enclose(&bounds, builder->boxes[builder->order[i]].min, builder->boxes[builder->order[i]].max);
        for (int axis = 0; axis < 3; axis++) {
            node->min[axis][child] = bounds.min[axis];
            node->max[axis][child] = bounds.max[axis];
        }
        bool leaf = run.count <= LEAF_ITEMS_MAX;
        node->first[child] = leaf ? run.first : build_node(builder, run, depth + 1);
        node->count[child] = leaf ? run.count : 0;
    }
    return index;
}

bool bvh_build(Bvh *bvh, const BvhBox *boxes, uint32_t count, uint32_t *order) {
    // A node with nodes below it has four children, and any other holds five items or more.
    *bvh = (Bvh){.nodes = malloc((count / 3 + 1) * sizeof(BvhNode))};
    if (!bvh->nodes) return false;
    for (uint32_t i = 0; i < count; i++)
        order[i] = i;
    build_node(&(Builder){bvh, boxes, order}, (Run){0, count}, 0);
    BvhNode *trimmed = realloc(bvh->nodes, bvh->node_count * sizeof(BvhNode));
    if (trimmed) bvh->nodes = trimmed;
    return true;
}

void bvh_free(Bvh *bvh) {
    free(bvh->nodes);
    *bvh = (Bvh){0};
}
