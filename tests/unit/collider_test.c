// Queries through the BVH, against a test of every triangle.
#include "support/check.h"

#include "collision/mover.h"
#include "support/oracle.h"

enum { FACES = 1500 };

typedef struct {
    Vertex vertices[3 * FACES];
    Face faces[FACES];
    Facet facets[FACES]; // in the world
    Mesh mesh;
    Collider collider;
    Vec3 centre;
    Random random;
} Soup;

static Soup soup;

// Variant 0 is at the origin, 1 is 15 km out, and 2 is a body with a pose.
static void stir(int variant) {
    mesh_free(&soup.mesh);
    soup.random = (Random){(uint64_t)variant};
    soup.collider = (Collider){.body = variant == 2, .mesh = &soup.mesh, .pose = POSE_IDENTITY};
    if (variant == 2) soup.collider.pose = (Pose){{30, -5, 8}, quat_from_euler(vec3(20, 50, -70))};
    Vec3 offset = vec3_splat(variant == 1 ? 15000 : 0);
    soup.centre = pose_to_world(&soup.collider.pose, offset);
    for (uint32_t i = 0; i < FACES; i++) {
        Vec3 middle = vec3_add(offset, random_vec3(&soup.random, 15));
        for (uint32_t k = 0; k < 3; k++) {
            Vec3 corner = vec3_add(middle, random_vec3(&soup.random, i % 100 ? 1.5 : 15));
            if (i % 3 == 0) corner.y = middle.y;
            soup.vertices[3 * i + k] = (Vertex){{(float)corner.x, (float)corner.y, (float)corner.z}};
            soup.faces[i].corners[k] = 3 * i + k;
            soup.facets[i].corners[k] =
                pose_to_world(&soup.collider.pose, vec3_from_floats(soup.vertices[3 * i + k].xyz));
        }
    }
    assert_true(mesh_build(&soup.mesh, &(Geometry){soup.vertices, soup.faces, NULL, 3 * FACES, FACES, 0}));
}

static Vec3 somewhere(void) {
    return vec3_add(soup.centre, random_vec3(&soup.random, 17));
}

TEST(a_ray_finds_the_first_triangle) {
    for (int i = 0; i < 1800; i++) {
        if (i % 600 == 0) stir(i / 600);
        Ray ray = {somewhere(), somewhere(), 0};
        if (i % 4 == 0) ray.to = vec3(ray.from.x, ray.to.y, ray.from.z);
        Contact contact = CONTACT_NONE, expected = CONTACT_NONE;
        for (uint32_t k = 0; k < FACES; k++) {
            double fraction = oracle_crossing(ray.from, ray.to, &soup.facets[k]);
            if (fraction >= 0 && fraction < expected.fraction)
                expected = (Contact){.fraction = fraction, .index = k};
        }
        assert_int_equal(collider_cast_ray(&soup.collider, &ray, &contact), contact_found(&expected));
        assert_near(contact.fraction, expected.fraction, 1e-8);
        assert_int_equal(contact.index, expected.index);
        assert_between(vec3_dot(contact.normal, vec3_sub(ray.to, ray.from)), -INFINITY, 0);
    }
}

TEST(the_nearest_triangle_is_found) {
    Shape ball = shape_sphere(0.3);
    for (int i = 0; i < 900; i++) {
        if (i % 300 == 0) stir(i / 300);
        Vec3 position = somewhere();
        double gap = INFINITY;
        for (uint32_t k = 0; k < FACES; k++)
            gap = min_of(gap, oracle_point_distance(position, &soup.facets[k]) - 0.3);
        Contact contact = CONTACT_NONE;
        assert_int_equal(collider_nearest(&soup.collider, &ball, position, 1, &contact), gap <= 1);
        if (gap <= 1) assert_near(contact.gap, gap, 1e-8);
    }
}

// Backward, and with no thought for the box.
static void visit_all(const void *source, const Aabb *box, TriangleVisitor *visit, void *context) {
    (void)source;
    (void)box;
    for (uint32_t k = FACES; k-- > 0;) {
        const Vec3 *corners = soup.facets[k].corners;
        Triangle triangle = triangle_make(corners[0], corners[1], corners[2]);
        triangle.body = soup.collider.body;
        triangle.index = k;
        visit(context, &triangle);
    }
}

static void visit_tree(const void *source, const Aabb *box, TriangleVisitor *visit, void *context) {
    collider_visit(source, box, visit, context);
}

TEST(a_slide_has_the_same_bits_by_brute_force_through_the_tree_and_gathered) {
    static Mover movers[3];
    int touched = 0;
    for (int i = 0; i < 900; i++) {
        if (i % 300 == 0) stir(i / 300);
        Shape shape = i % 2 ? shape_capsule(0.4, 1.8) : shape_box(vec3(0.5, 0.3, 0.4), i);
        Vec3 from = somewhere(), delta = random_vec3(&soup.random, 4);
        Slide slides[3];
        for (int k = 0; k < 3; k++) {
            mover_init(&movers[k], shape, k ? visit_tree : visit_all, &soup.collider);
            if (k == 2) {
                mover_begin_gather(&movers[k], aabb_around(from, vec3_splat(i % 8)));
                visit_tree(&soup.collider, &movers[k].gathered, mover_keep, &movers[k]);
            }
            mover_slide(&movers[k], from, delta, SLIDE_FREE, &slides[k]);
            assert_vec3_near(slides[k].position, slides[0].position, 0);
            assert_int_equal(slides[k].count, slides[0].count);
        }
        touched += slides[0].count > 0;
    }
    assert_between(touched, 200, 900);
}

static double count_items(void *total, uint32_t first, uint32_t count) {
    (void)first;
    *(uint32_t *)total += count;
    return 1;
}

TEST(odd_queries_visit_nothing_twice) {
    stir(0);
    uint32_t total = 0;
    bvh_query_box(&soup.mesh.triangle_tree, &(Aabb){vec3_splat(-1e35), vec3_splat(1e35)}, count_items,
                  &total);
    assert_int_equal(total, FACES);
    total = 0;
    bvh_query_ray(&soup.mesh.triangle_tree, vec3_splat(NAN), vec3_splat(NAN), 0, count_items, &total);
    assert_between(total, 0, FACES);
}

TEST(items_that_all_coincide_still_make_a_tree) {
    static BvhBox boxes[5000];
    static uint32_t order[COUNT_OF(boxes)];
    Bvh bvh;
    assert_true(bvh_build(&bvh, boxes, COUNT_OF(boxes), order));
    uint32_t total = 0;
    bvh_query_box(&bvh, &(Aabb){VEC3_ZERO, VEC3_ZERO}, count_items, &total);
    assert_int_equal(total, COUNT_OF(boxes));
    bvh_free(&bvh);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_ray_finds_the_first_triangle),
        cmocka_unit_test(the_nearest_triangle_is_found),
        cmocka_unit_test(a_slide_has_the_same_bits_by_brute_force_through_the_tree_and_gathered),
        cmocka_unit_test(odd_queries_visit_nothing_twice),
        cmocka_unit_test(items_that_all_coincide_still_make_a_tree),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
