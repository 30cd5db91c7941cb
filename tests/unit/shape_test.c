// The narrow phase and the plane solver, against brute force.
#include "support/check.h"

#include "collision/planes.h"
#include "collision/shape.h"
#include "support/oracle.h"

// Half of them have corners on a coarse grid, for the upright, flat and parallel cases.
static Facet random_facet(Random *random) {
    for (;;) {
        Facet facet;
        bool on_grid = random_below(random, 2);
        for (int i = 0; i < 3; i++) {
            Vec3 corner = random_vec3(random, 1.5);
            facet.corners[i] = on_grid ? vec3(round(corner.x), round(corner.y), round(corner.z)) : corner;
        }
        if (!vec3_is_zero(triangle_make(facet.corners[0], facet.corners[1], facet.corners[2]).normal))
            return facet;
    }
}

static Triangle triangle_of(const Facet *facet) {
    return triangle_make(facet->corners[0], facet->corners[1], facet->corners[2]);
}

static double capsule_gap(Vec3 position, const Facet *facet) {
    Vec3 half_axis = {0, 0.5, 0};
    return oracle_segment_distance(vec3_sub(position, half_axis), vec3_add(position, half_axis), facet) - 0.4;
}

TEST(a_capsule_knows_its_gap_and_the_way_out) {
    Random random = {1};
    Shape capsule = shape_capsule(0.4, 1.8);
    for (int i = 0; i < 20000; i++) {
        Facet facet = random_facet(&random);
        Triangle triangle = triangle_of(&facet);
        Vec3 position = random_vec3(&random, 2);
        Separation separation = shape_separation(&capsule, position, &triangle);
        double gap = capsule_gap(position, &facet);
        assert_near(max_of(separation.gap, -0.4), gap, 1e-7);
        assert_near(oracle_point_distance(separation.point, &facet), 0, 1e-7);
        if (gap > -0.399)
            assert_near(capsule_gap(vec3_add_scaled(position, separation.normal, 0.1), &facet), gap + 0.1,
                        1e-7);
    }
}

TEST(a_capsule_sweep_stops_at_the_first_touch) {
    Random random = {2};
    Shape capsule = shape_capsule(0.4, 1.8);
    int hits = 0;
    for (int i = 0; i < 1500; i++) {
        Facet facet = random_facet(&random);
        Triangle triangle = triangle_of(&facet);
        Vec3 from = random_vec3(&random, 4), delta = vec3_sub(random_vec3(&random, 2), from);
        if (capsule_gap(from, &facet) < 0.01) continue;
        Contact contact = {.fraction = 1};
        if (shape_sweep(&capsule, from, delta, 0.002, 1, &triangle, &contact)) {
            assert_near(capsule_gap(vec3_add_scaled(from, delta, contact.fraction), &facet), 0.002, 2e-5);
            hits++;
        }
        for (int sample = 0; sample <= 40; sample++)
            assert_between(capsule_gap(vec3_add_scaled(from, delta, contact.fraction * sample / 40), &facet),
                           0.002 - 1e-7, INFINITY);
    }
    assert_between(hits, 200, 1300);
}

TEST(a_box_knows_when_it_overlaps_and_the_way_out) {
    Random random = {3};
    for (int i = 0; i < 20000; i++) {
        Facet facet = random_facet(&random);
        Triangle triangle = triangle_of(&facet);
        Vec3 half = vec3_add(vec3_splat(0.6), random_vec3(&random, 0.5)), position = random_vec3(&random, 2);
        double yaw = i % 2 ? random_between(&random, -180, 180) : 90;
        Shape box = shape_box(half, yaw);
        Separation separation = shape_separation(&box, position, &triangle);
        assert_int_equal(separation.gap < 0, oracle_box_overlaps(position, half, yaw, &facet));
        Vec3 clear = vec3_add_scaled(position, separation.normal, 1e-6 - separation.gap);
        assert_false(oracle_box_overlaps(clear, half, yaw, &facet));
    }
}

TEST(a_box_sweep_stops_at_the_first_touch) {
    Random random = {4};
    int hits = 0;
    for (int i = 0; i < 3000; i++) {
        Facet facet = random_facet(&random);
        Triangle triangle = triangle_of(&facet);
        Vec3 half = vec3_add(vec3_splat(0.6), random_vec3(&random, 0.5));
        Vec3 from = random_vec3(&random, 4), delta = vec3_sub(random_vec3(&random, 2), from);
        double yaw = random_between(&random, -180, 180);
        if (oracle_box_overlaps(from, half, yaw, &facet)) continue;
        Shape box = shape_box(half, yaw);
        Contact contact = {.fraction = 1};
        if (shape_sweep(&box, from, delta, 1e-6, 1, &triangle, &contact)) {
            Vec3 stop = vec3_add_scaled(from, delta, contact.fraction);
            assert_true(oracle_box_overlaps(stop, vec3_add(half, vec3_splat(0.001)), yaw, &facet));
            hits++;
        }
        for (int sample = 0; sample <= 40; sample++)
            assert_false(oracle_box_overlaps(vec3_add_scaled(from, delta, contact.fraction * sample / 40),
                                             half, yaw, &facet));
    }
    assert_between(hits, 400, 2600);
}

// Hildreth's method: it converges on the nearest point, and never settles if there is none.
static Vec3 project_by_iteration(const Planes *planes, Vec3 point) {
    double pushes[PLANES_MAX] = {0};
    for (int round = 0; round < 20000; round++) {
        double moved = 0;
        for (uint32_t i = 0; i < planes->count; i++) {
            const Plane *plane = &planes->items[i];
            double change = max_of(plane->offset - vec3_dot(plane->normal, point), -pushes[i]);
            pushes[i] += change;
            point = vec3_add_scaled(point, plane->normal, change);
            moved += fabs(change);
        }
        if (moved < 1e-12) return point;
    }
    return vec3_splat(NAN);
}

TEST(the_plane_solver_finds_the_nearest_free_point) {
    Random random = {5};
    int solved = 0, impossible = 0;
    for (int i = 0; i < 1000; i++) {
        Planes planes = {.count = 0};
        for (uint32_t count = 1 + random_below(&random, 8); count > 0; count--) {
            Vec3 normal = vec3_normalize(random_vec3(&random, 1));
            if (planes.count && !random_below(&random, 4)) // the same wall again, or one that faces it
                normal = vec3_scale(planes.items[0].normal, random_below(&random, 2) ? 1 : -1);
            planes_add(&planes, normal, random_between(&random, -1, 0.5));
        }
        Vec3 start = random_vec3(&random, 2), point = start, expected = project_by_iteration(&planes, start);
        bool found = planes_project(&planes, &point);
        if (!found) assert_vec3_near(point, start, 0);
        for (uint32_t k = 0; found && k < planes.count; k++)
            assert_between(vec3_dot(planes.items[k].normal, point) - planes.items[k].offset, -1e-9, INFINITY);
        if (!isnan(expected.x)) assert_vec3_near(point, expected, 1e-7);
        solved += !isnan(expected.x);
        impossible += !found;
    }
    assert_between(solved, 700, 1000);
    assert_between(impossible, 20, 300);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_capsule_knows_its_gap_and_the_way_out),
        cmocka_unit_test(a_capsule_sweep_stops_at_the_first_touch),
        cmocka_unit_test(a_box_knows_when_it_overlaps_and_the_way_out),
        cmocka_unit_test(a_box_sweep_stops_at_the_first_touch),
        cmocka_unit_test(the_plane_solver_finds_the_nearest_free_point),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
