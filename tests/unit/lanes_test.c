// The BVH with vector instructions, against the same source compiled without them.
#include "support/check.h"

#include "collision/bvh.h"
#include "support/oracle.h"

typedef struct {
    bool (*build)(Bvh *bvh, BvhBox *boxes, uint32_t count, uint32_t *order);
    void (*query_box)(const Bvh *bvh, const Aabb *box, BvhVisitor *visit, void *context);
    void (*query_ray)(const Bvh *bvh, Vec3 from, Vec3 delta, double radius, BvhVisitor *visit, void *context);
    void (*free)(Bvh *bvh);
} Path;

static const Path VECTOR = {bvh_build, bvh_query_box, bvh_query_ray, bvh_free};

#define LANES_SCALAR
#define bvh_build scalar_build
#define bvh_query_box scalar_query_box
#define bvh_query_ray scalar_query_ray
#define bvh_free scalar_free
static bool bvh_build(Bvh *bvh, BvhBox *boxes, uint32_t count, uint32_t *order);
static void bvh_query_box(const Bvh *bvh, const Aabb *box, BvhVisitor *visit, void *context);
static void bvh_query_ray(const Bvh *bvh, Vec3 from, Vec3 delta, double radius, BvhVisitor *visit,
                          void *context);
static void bvh_free(Bvh *bvh);
#include "collision/bvh_build.c" // NOLINT(bugprone-suspicious-include)
#include "collision/bvh_query.c" // NOLINT(bugprone-suspicious-include)

static const Path SCALAR = {bvh_build, bvh_query_box, bvh_query_ray, bvh_free};

enum { ITEMS = 3000, QUERIES = 3000 };

typedef struct {
    uint32_t order[ITEMS];
    Bvh bvh;
    uint64_t visits, trail; // a hash of every leaf visited, in order
} Outcome;

static double note_leaf(void *context, uint32_t first, uint32_t count) {
    Outcome *outcome = context;
    outcome->visits += count;
    outcome->trail = hash_word(hash_word(outcome->trail, first), count);
    return first % 8 ? 1 : 0.5;
}

// Whole numbers make ties, and rays that lie in a box's face.
static Vec3 pick_point(Random *random, double centre) {
    Vec3 point = vec3_add(vec3_splat(centre), random_vec3(random, 20));
    return random_below(random, 2) ? point : vec3(floor(point.x), floor(point.y), floor(point.z));
}

static void exercise(const Path *path, uint32_t count, double centre, Outcome *outcome) {
    static const double ODD[] = {0, -0.0, 1e-30, -1e30, INFINITY, -INFINITY, NAN};
    static BvhBox boxes[ITEMS];
    Random random = {count};
    for (uint32_t i = 0; i < count; i++)
        boxes[i] = bvh_box(aabb_around(pick_point(&random, centre), vec3(i % 3, i % 2, i % 100 ? 1 : 500)));
    assert_true(path->build(&outcome->bvh, boxes, count, outcome->order));
    for (uint32_t i = 0; i < QUERIES; i++) {
        Vec3 from = pick_point(&random, centre), delta = pick_point(&random, 0);
        if (i % 4 == 0) delta.y = ODD[i % COUNT_OF(ODD)];
        if (i % 9 == 0) from.x = ODD[i % COUNT_OF(ODD)];
        Aabb box = aabb_around(from, vec3_scale(vec3_abs(delta), 0.1));
        path->query_box(&outcome->bvh, &box, note_leaf, outcome);
        path->query_ray(&outcome->bvh, from, delta, 0, note_leaf, outcome);
    }
}

TEST(both_paths_build_the_same_tree_and_walk_it_alike) {
    static const uint32_t COUNTS[] = {0, 1, 5, 33, 400, ITEMS};
    for (size_t i = 0; i < 2 * COUNT_OF(COUNTS); i++) {
        Outcome vector = {0}, scalar = {0};
        exercise(&VECTOR, COUNTS[i / 2], i % 2 ? 15000 : 0, &vector);
        exercise(&SCALAR, COUNTS[i / 2], i % 2 ? 15000 : 0, &scalar);
        assert_memory_equal(vector.order, scalar.order, sizeof vector.order);
        assert_int_equal(vector.bvh.node_count, scalar.bvh.node_count);
        assert_memory_equal(vector.bvh.nodes, scalar.bvh.nodes, vector.bvh.node_count * sizeof(BvhNode));
        assert_int_equal(vector.trail, scalar.trail);
        assert_true(vector.visits >= 100 * COUNTS[i / 2]);
        VECTOR.free(&vector.bvh);
        SCALAR.free(&scalar.bvh);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(both_paths_build_the_same_tree_and_walk_it_alike),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
