#include "support/check.h"

#include "simulation/simulation.h"
#include "support/level_files.h"
#include "world/frame.h"
#include "world/ruleset.h"

static void for_each_built_in(void (*check)(const Level *level)) {
    for (const char *const *name = BUILT_IN_LEVELS; *name; name++) {
        Level *level = must_open(*name, SPAWNS_UNNEEDED);
        print_message("%s\n", *name);
        check(level);
        level_destroy(level);
    }
}

static void check_spawns(const Level *level) {
    assert_between(level->source.spawns.count, 16, 64);
    assert_spawns_stand(level);
    for (uint32_t i = 0; i < level->source.spawns.count; i++) {
        Vec3 spawn = level->source.spawns.items[i].position;
        double to_crate = 1e9, to_platform = 1e9;
        for (uint32_t k = 0; k < placements_count(&level->source.entities, "crate"); k++)
            if (placements_find(&level->source.entities, "crate", k)->position.y < 1)
                to_crate = min_of(
                    to_crate,
                    vec3_distance(placements_find(&level->source.entities, "crate", k)->position, spawn));
        for (uint32_t k = 0; k < level->source.platform_count; k++)
            if (level->platforms[k].reach.max.y <= 0.3)
                to_platform = min_of(to_platform, vec3_distance(level->source.platforms[k].path[0], spawn));
        assert_between(to_crate, 2, 50);
        assert_between(to_platform, 7, 50);
    }
}

TEST(each_spawn_is_near_a_crate_and_a_low_platform) {
    for_each_built_in(check_spawns);
}

static void check_runways(const Level *level) {
    Collider collider = level_collider(level);
    assert_true(placements_count(&level->source.entities, "aircraft") > 0);
    for (uint32_t i = 0; i < placements_count(&level->source.entities, "aircraft"); i++) {
        const Placement *parked = &(*placements_find(&level->source.entities, "aircraft", i));
        Shape shape = shape_box(vec3(4, 1, 4.5), parked->yaw);
        Vec3 end = vec3_add_scaled(parked->position, vec3_from_aim(parked->yaw, 0), 400);
        Contact contact = CONTACT_NONE;
        assert_false(collider_nearest(&collider, &shape, parked->position, 0, &contact));
        assert_false(collider_sweep(&collider, &shape, parked->position, end, &contact));
        Aabb run = aabb_grow(aabb_between(parked->position, end), shape.extent);
        for (uint32_t k = 0; k < level->source.platform_count; k++)
            assert_false(aabb_overlaps(&run, &level->platforms[k].reach));
        for (uint32_t k = 0; k < placements_count(&level->source.entities, "aircraft"); k++) {
            Aabb other = aabb_around(placements_find(&level->source.entities, "aircraft", k)->position,
                                     vec3(4.5, 1, 4.5));
            assert_int_equal(aabb_overlaps(&run, &other), k == i);
        }
    }
}

TEST(each_aircraft_has_a_clear_run) {
    for_each_built_in(check_runways);
}

// Samples each platform's corners and the lines between them, over a minute.
static void check_platforms(const Level *level) {
    Collider fixed = level_collider(level);
    for (uint32_t i = 0; i < level->source.platform_count; i++) {
        const Mesh *mesh = &level->platforms[i].mesh;
        for (uint64_t tick = 0; tick < 3600; tick += 31) {
            Pose pose = platform_pose(&level->platforms[i], (Moment){tick, 0, 60});
            for (uint32_t k = 0; k < 3 * mesh->triangle_count; k++) {
                const MeshTriangle *triangle = &mesh->triangles[k / 3];
                Ray edge = {pose_to_world(&pose, vec3_from_floats(triangle->corners[k % 3])),
                            pose_to_world(&pose, vec3_from_floats(triangle->corners[(k + 1) % 3])), 0};
                Contact hit = CONTACT_NONE;
                if (collider_cast_ray(&fixed, &edge, &hit))
                    fail_msg("platform %u cuts the level at (%g, %g, %g)", i, hit.point.x, hit.point.y,
                             hit.point.z);
            }
        }
    }
}

TEST(no_platform_cuts_through_the_level) {
    for_each_built_in(check_platforms);
}

static void check_crates(const Level *level) {
    Tuning tuning = stock_tuning();
    World *world =
        world_create(&(WorldOptions){.level = level, .tuning = &tuning, .tick_rate = 60, .players = 1});
    for (int tick = 0; tick < 300; tick++)
        world_step(world, &(Input){0});
    FOR_EACH_ENTITY (crate, world, KIND_CRATE) {
        Vec3 placed = placements_find(&level->source.entities, "crate", id_index(crate->id))->position;
        assert_true(crate->asleep);
        if (!crate->frame) assert_vec3_near(crate->position, placed, 0.05);
    }
    world_destroy(world);
}

TEST(crates_rest_where_they_are_placed) {
    for_each_built_in(check_crates);
}

static void check_take_offs(const Level *level) {
    Tuning tuning = stock_tuning();
    for (uint32_t i = 0; i < placements_count(&level->source.entities, "aircraft"); i++) {
        World *world =
            world_create(&(WorldOptions){.level = level, .tuning = &tuning, .tick_rate = 60, .players = 1});
        Player *player = world_add_player(world);
        Vec3 stand = placements_find(&level->source.entities, "aircraft", i)->position;
        player->entity.position = vec3_add(stand, vec3(0, 2, 0));
        for (int tick = 0; tick < 240; tick++)
            world_step(world, &(Input){.pressed = tick == 0 ? BUTTON_USE : 0});
        assert_true(player->vehicle);
        assert_near(vec3_distance(player->entity.position, stand), 60 * 4, 5);
        world_destroy(world);
    }
}

TEST(each_aircraft_leaves_with_the_stick_at_rest) {
    for_each_built_in(check_take_offs);
}

TEST(the_city_has_its_stated_size) {
    Level *level = must_open("city", SPAWNS_UNNEEDED);
    const Geometry *geometry = &level->source.geometry;
    Survey survey = {0};
    for (uint32_t i = 0; i < geometry->face_count; i++)
        survey_face(&survey, geometry, i);
    for (uint32_t i = 0; i < geometry->box_count; i++)
        survey_box(&survey, &geometry->boxes[i]);
    assert_between(survey.triangles, 47000, 53000);
    assert_between(survey.bounds.max.x - survey.bounds.min.x, 480, 520);
    assert_int_equal(level->source.spawns.count, 64);
    level_destroy(level);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_spawn_is_near_a_crate_and_a_low_platform),
        cmocka_unit_test(each_aircraft_has_a_clear_run),
        cmocka_unit_test(no_platform_cuts_through_the_level),
        cmocka_unit_test(crates_rest_where_they_are_placed),
        cmocka_unit_test(each_aircraft_leaves_with_the_stick_at_rest),
        cmocka_unit_test(the_city_has_its_stated_size),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
