// Keyframes, things and named nodes, in a file that Blender exported.
#include "support/check.h"

#include <string.h>

#include "import/levels/level_open.h"
#include "mechanics/thing.h"
#include "support/arena.h"
#include "support/games.h"
#include "support/scratch.h"

#define SAMPLE SOURCE_DIR "/tests/samples/blender_movers.glb"

static const Platform *find(const Level *level, const char *name) {
    for (uint32_t i = 0; i < level->source.platform_count; i++)
        if (strcmp(level->platforms[i].source->name, name) == 0) return &level->platforms[i];
    fail_msg("there is no platform %s", name);
    return level->platforms;
}

TEST(platforms_are_where_blender_has_them) {
    // As blender_movers.py prints them: at 24 frames a second, a corner of the lift, the bridge and the disc.
    static const struct {
        uint64_t frame;
        Vec3 corners[3];
    } TRUTH[] = {
        {12, {{17.0000, 1.4375, -2.0000}, {-13.0000, 2.1268, -7.7671}, {2.0912, 0.3000, -23.6915}}},
        {30, {{17.0000, 4.6016, -2.0000}, {-13.0000, 6.8437, -4.4611}, {-2.6409, 0.3000, -23.3205}}},
        {48, {{17.0000, 6.5000, -2.0000}, {-13.0000, 8.1132, -1.1922}, {-3.0000, 0.3000, -17.0000}}},
        {60, {{17.0000, 6.5000, -2.0000}, {-13.0000, 8.1132, -1.1922}, {1.5269, 0.3000, -16.0416}}},
        {90, {{17.0000, 4.6016, -2.0000}, {-13.0000, 8.1132, -1.1922}, {3.2040, 0.3000, -22.7810}}},
    };

    Tuning tuning = stock_tuning();
    LevelNotes notes;
    Error error;
    Level *level = level_open(SAMPLE, &tuning, SPAWNS_REQUIRED, &notes, &error);
    if (!level || notes.warnings.count)
        fail_msg("%s", level ? notes.warnings.kept[0].message : error.message);
    const Platform *platforms[] = {find(level, "lift"), find(level, "bridge"), find(level, "disc")};
    static const Vec3 CORNERS[] = {{2, 0.25, -2}, {2, 0.2, -4}, {3, 0.1, -3}};
    Drive drive = {.ticks = {48}, .goals = {DRIVE_STEPS}};
    PlatformState states[3] = {0};
    states[platforms[1]->index].drive = &drive;
    for (size_t i = 0; i < COUNT_OF(TRUTH) * 3; i++) {
        // A day later, the loops are where they were.
        uint64_t tick = TRUTH[i / 3].frame + (i % 3 == 1 ? 0 : 86400 * 24);
        Pose pose = platform_pose(platforms[i % 3], (Moment){tick, 0, 24, states});
        assert_vec3_near(pose_to_world(&pose, CORNERS[i % 3]), TRUTH[i / 3].corners[i % 3], 0.01);
    }
    assert_true(platforms[1]->tilts && !platforms[2]->tilts);
    assert_near(platform_yaw(platforms[2], (Moment){48, 0, 24}) *
                    platform_yaw(platforms[2], (Moment){48, 0, 24}),
                180 * 180, 20);
    level_destroy(level);
}

TEST(a_keyframed_turntable_carries_and_turns_its_rider) {
    Tuning tuning = stock_tuning();
    Arena arena = {0};
    Level *level = level_open(SAMPLE, &tuning, SPAWNS_REQUIRED, NULL, &(Error){0});
    arena.source = level->source;
    level->source = (LevelSource){.platform_count = 0};
    for (uint32_t i = 0; i < arena.source.platform_count; i++)
        mesh_free(&level->platforms[i].mesh);
    level_destroy(level);
    arena_start(&arena, 60);
    Player *rider = arena_add_player(&arena, vec3(2, 0.3 + STANDING_HEIGHT, -20));
    arena_step(&arena, 120);
    assert_vec3_near(arena_position(&arena, &rider->entity), vec3(-2, 0.3 + STANDING_HEIGHT, -20), 0.02);
    assert_near(fabs(entity_yaw(arena.level, &rider->entity, world_moment(arena.world, 0))), 180, 0.5);
    arena_free(&arena);
}

TEST(a_node_with_a_kind_is_a_thing_and_its_properties_set_its_state) {
    Ruleset *game = game_of("thing('flag', {state = {team = 0, home = true}})");
    Tuning tuning = tuning_default(game), stock = stock_tuning();
    Level *level = level_open(SAMPLE, &tuning, SPAWNS_REQUIRED, NULL, &(Error){0});
    Level *plain = level_open(SAMPLE, &stock, SPAWNS_REQUIRED, NULL, &(Error){0});
    assert_int_equal(plain->mesh.triangle_count - level->mesh.triangle_count, 12);
    World *world = world_create(&(WorldOptions){level, &tuning, 60});
    const Thing *flag = (const Thing *)world_next(world, KIND_THING, 0);
    assert_vec3_near(flag->entity.position, vec3(5, 0.5, -5), 0);
    assert_near(field_value(layout_find(&game->layouts[KIND_THING], "flag.team"), flag, 0), 2, 0);
    assert_near(field_value(layout_find(&game->layouts[KIND_THING], "flag.home"), flag, 0), 1, 0);
    assert_string_equal(thing_placement(level, flag)->name, "red flag");
    world_destroy(world);
    level_destroy(level);
    level_destroy(plain);
    ruleset_destroy(game);
}

TEST(a_mistake_in_a_level_names_its_place) {
    static const char *const CASES[][2] = {
        {"\"things\": [{\"kind\": \"falg\"}]", "things[0].kind"},
        {"\"things\": [{\"kind\": \"flag\", \"properties\": {\"team\": \"red\"}}]",
         "things[0].properties.team"},
        {"\"platforms\": [{\"name\": \"a\", \"driven\": true}]", "needs either a \"path\""},
        {"\"platforms\": [{\"driven\": true, \"turn\": [0, 90, 0]}]", "needs a \"name\""},
        {"\"platforms\": [{\"turn\": [0, 90, 0]}]", "\"driven\": true"},
    };
    Ruleset *game = game_of("thing('flag', {state = {team = 0}})");
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        char text[256] = "";
        text_append(text, sizeof text, "{\n%s}", CASES[i][0]);
        Tuning tuning = tuning_default(game);
        Error error;
        assert_null(level_open(scratch_text("level.json", text), &tuning, SPAWNS_UNNEEDED, NULL, &error));
        assert_contains(error.message, "level.json:2: ");
        assert_contains(error.message, CASES[i][1]);
    }
    ruleset_destroy(game);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(platforms_are_where_blender_has_them),
        cmocka_unit_test(a_keyframed_turntable_carries_and_turns_its_rider),
        cmocka_unit_test(a_node_with_a_kind_is_a_thing_and_its_properties_set_its_state),
        cmocka_unit_test(a_mistake_in_a_level_names_its_place),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
