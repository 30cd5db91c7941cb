// Top down, by the surface area heuristic over bins. Items are binned by their centre on each axis, and by
// their size, which lets a huge floor leave the small things on it before it swells their nodes.
#include "collision/bvh.h"

#include <assert.h>
#include <stdlib.h>

#include "math/lanes.h"

enum {
    BINS_MAX = 16,
    SIZE_LANE = 3,
    // Deeper than this, runs are halved blindly, so no input can outgrow a query's stack.
    AREA_SPLIT_DEPTH_MAX = BVH_DEPTH_MAX - 9,
};

typedef struct {
    Bvh *bvh;
    uint32_t node_capacity;
    BvhBox *boxes;
    uint32_t *order;
} Builder;

typedef struct {
    Lanes min, max;
} Bounds;

typedef struct {
    uint32_t first, count;
    Bounds bounds, keys;
} Run;

typedef struct {
    int count;
    Lanes low, scale;
} Binning;

typedef struct {
    int lane, bin;
    float cost;
} Split;

static Bounds no_bounds(void) {
    return (Bounds){lanes_splat(1e30f), lanes_splat(-1e30f)};
}

static Bounds bounds_of(const BvhBox *box) {
    return (Bounds){lanes_load(box->min), lanes_load(box->max)};
}

static Bounds enclose(Bounds a, Bounds b) {
    return (Bounds){lanes_min(a.min, b.min), lanes_max(a.max, b.max)};
}

// Twice its centre, and its size.
static Lanes keys_of(Bounds item) {
    return lanes_add(item.min, item.max);
}

static float half_area(Bounds bounds) {
    float size[LANES];
    lanes_store(size, lanes_sub(bounds.max, bounds.min));
    return size[0] * size[1] + size[1] * size[2] + size[2] * size[0];
}

static Run measure_run(const Builder *builder, uint32_t first, uint32_t count) {
    Run run = {first, count, no_bounds(), no_bounds()};
    for (uint32_t i = first; i < first + count; i++) {
        Bounds item = bounds_of(&builder->boxes[i]);
        run.bounds = enclose(run.bounds, item);
        run.keys = enclose(run.keys, (Bounds){keys_of(item), keys_of(item)});
    }
    return run;
}

static Binning binning_for(const Run *run) {
    int count = run->count < 4 * BINS_MAX ? 4 + (int)run->count / 6 : BINS_MAX;
    float scales[LANES];
    lanes_store(scales, lanes_sub(run->keys.max, run->keys.min));
    for (int lane = 0; lane < LANES; lane++)
        scales[lane] = (float)count / (scales[lane] + 1e-6f);
    return (Binning){count, run->keys.min, lanes_load(scales)};
}

static void find_bins(const Binning *binning, Bounds item, float bins[LANES]) {
    Lanes place = lanes_mul(lanes_sub(keys_of(item), binning->low), binning->scale);
    lanes_store(bins, lanes_min(lanes_max(place, lanes_splat(0)), lanes_splat((float)binning->count - 1)));
}

// Its bin is 0 if there is none that parts the items.
static Split cheapest_split(const Builder *builder, const Run *run, const Binning *binning) {
    Bounds bounds[LANES][BINS_MAX];
    uint32_t counts[LANES][BINS_MAX] = {{0}};
    for (int bin = 0; bin < binning->count; bin++)
        for (int lane = 0; lane < LANES; lane++)
            bounds[lane][bin] = no_bounds();
    for (uint32_t i = run->first; i < run->first + run->count; i++) {
        Bounds item = bounds_of(&builder->boxes[i]);
        float bins[LANES];
        find_bins(binning, item, bins);
        for (int lane = 0; lane < LANES; lane++) {
            int bin = (int)bins[lane];
            bounds[lane][bin] = enclose(bounds[lane][bin], item);
            counts[lane][bin]++;
        }
    }
    Split best = {.cost = FLT_MAX};
    for (int lane = 0; lane < LANES; lane++) {
        float area_above[BINS_MAX];
        Bounds above = no_bounds(), below = no_bounds();
        for (int bin = binning->count - 1; bin > 0; bin--) {
            above = enclose(above, bounds[lane][bin]);
            area_above[bin] = half_area(above);
        }
        for (uint32_t bin = 1, count = 0; bin < (uint32_t)binning->count; bin++) {
            below = enclose(below, bounds[lane][bin - 1]);
            count += counts[lane][bin - 1];
            if (count == 0 || count == run->count) continue;
            float cost = half_area(below) * (float)count + area_above[bin] * (float)(run->count - count);
            if (cost < best.cost) best = (Split){lane, (int)bin, cost};
        }
    }
    return best;
}

// Reorders the run, and returns the length of its first part.
static uint32_t split_by_area(const Builder *builder, const Run *run) {
    Binning binning = binning_for(run);
    Split split = cheapest_split(builder, run, &binning);
    if (split.bin == 0) return run->count / 2;
    BvhBox *boxes = builder->boxes + run->first;
    uint32_t *order = builder->order + run->first, below = 0;
    // Every item is swapped, whichever side it is on, which costs less than guessing wrong.
    for (uint32_t i = 0; i < run->count; i++) {
        BvhBox box = boxes[i];
        uint32_t item = order[i];
        float bins[LANES];
        find_bins(&binning, bounds_of(&box), bins);
        boxes[i] = boxes[below];
        order[i] = order[below];
        boxes[below] = box;
        order[below] = item;
        below += (int)bins[split.lane] < split.bin;
    }
    return below;
}

// The one that queries will meet most often or, when halving blindly, the longest. NULL if all are leaves.
static Run *next_to_split(Run *runs, int count, bool blindly) {
    Run *best = NULL;
    float most = -1;
    for (Run *run = runs; run < runs + count; run++) {
        float weight = blindly ? (float)run->count : half_area(run->bounds);
        if (run->count <= BVH_LEAF_ITEMS_MAX || (best && weight <= most)) continue;
        best = run;
        most = weight;
    }
    return best;
}

static void divide(const Builder *builder, Run runs[BVH_WIDTH], bool blindly) {
    for (int used = 1; used < BVH_WIDTH; used++) {
        Run *run = next_to_split(runs, used, blindly);
        if (!run) {
            runs[used] = measure_run(builder, 0, 0);
            continue;
        }
        uint32_t below = blindly ? run->count / 2 : split_by_area(builder, run);
        runs[used] = measure_run(builder, run->first + below, run->count - below);
        *run = measure_run(builder, run->first, below);
    }
}

static bool resize(Builder *builder, uint32_t node_capacity) {
    BvhNode *nodes = realloc(builder->bvh->nodes, node_capacity * sizeof(BvhNode));
    if (!nodes) return false;
    builder->bvh->nodes = nodes;
    builder->node_capacity = node_capacity;
    return true;
}

static bool add_node(Builder *builder, const Run *whole, int depth) {
    Bvh *bvh = builder->bvh;
    if (bvh->node_count == builder->node_capacity && !resize(builder, 2 * bvh->node_count + 1)) return false;
    uint32_t index = bvh->node_count++;
    Run runs[BVH_WIDTH];
    runs[0] = *whole;
    divide(builder, runs, depth >= AREA_SPLIT_DEPTH_MAX);
    for (int i = 0; i < BVH_WIDTH; i++) {
        BvhNode *node = &bvh->nodes[index];
        BvhBox box;
        lanes_store(box.min, runs[i].bounds.min);
        lanes_store(box.max, runs[i].bounds.max);
        for (int axis = 0; axis < 3; axis++) {
            node->min[axis][i] = box.min[axis];
            node->max[axis][i] = box.max[axis];
        }
        bool is_node = runs[i].count > BVH_LEAF_ITEMS_MAX;
        node->children[i] = (BvhChild){.count = (is_node ? 0 : runs[i].count) & 0x7f,
                                       .is_node = is_node,
                                       .first = (is_node ? bvh->node_count : runs[i].first) & 0xffffff};
        if (is_node && !add_node(builder, &runs[i], depth + 1)) return false;
    }
    return true;
}

bool bvh_build(Bvh *bvh, BvhBox *boxes, uint32_t count, uint32_t *order) {
    assert(count < BVH_ITEMS_MAX);
    for (uint32_t i = 0; i < count; i++) {
        float *min = boxes[i].min, *max = boxes[i].max;
        min[SIZE_LANE] = 0;
        max[SIZE_LANE] = (max[0] - min[0]) + (max[1] - min[1]) + (max[2] - min[2]);
        order[i] = i;
    }
    *bvh = (Bvh){0};
    Builder builder = {bvh, 0, boxes, order};
    Run whole = measure_run(&builder, 0, count);
    return add_node(&builder, &whole, 0) && resize(&builder, bvh->node_count);
}

void bvh_free(Bvh *bvh) {
    free(bvh->nodes);
    *bvh = (Bvh){0};
}
