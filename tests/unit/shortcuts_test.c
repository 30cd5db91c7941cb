// What a world keeps only to save time must change no result.
#include "support/check.h"

#include <stdlib.h>

#include "mechanics/crate.h"
#include "support/arena.h"
#include "support/oracle.h"
#include "support/world_hash.h"

enum { CRATES = 150 };

// Some ride a platform, some are too far apart for the strips not to repeat, and some fall off and respawn.
static void start_yard(Arena *arena) {
    *arena = (Arena){0};
    source_add_box(&arena->source, vec3(0, -1, 0), vec3(3000, 2, 30));
    PlatformSource *ferry = source_add_platform(&arena->source, vec3(-20, 0.25, 0), vec3(12, 0.5, 12));
    source_set_path(ferry, vec3(20, 0.25, 0), 10);
    ferry->spin.y = 40;
    for (int i = 0; i < CRATES; i++)
        source_place(&arena->source, "crate",
                     vec3(i % 15 * 3 - 22 + (i % 7 ? 0 : 1024), 1.5, i % 10 * 3 - 14 + i % 4), i,
                     0.6 + i % 3 * 0.4);
    arena_start(arena, 60);
    arena->world->respawns = true;
    arena->world->tuning.fall_depth = 1;
}

static void kick_a_crate(World *world, Random random) {
    Entity *crate = world_slot(world, KIND_CRATE, random_below(&random, CRATES));
    entity_claim(world, crate, 0, false);
    crate->velocity = random_vec3(&random, 70);
}

TEST(crates_move_the_same_with_the_index_as_without) {
    static Arena indexed, plain;
    start_yard(&indexed);
    start_yard(&plain);
    free(plain.world->pools[KIND_CRATE].index.blocks);
    plain.world->pools[KIND_CRATE].index.blocks = NULL;
    for (uint64_t tick = 0; tick < 240; tick++) {
        kick_a_crate(indexed.world, (Random){tick});
        kick_a_crate(plain.world, (Random){tick});
        body_index_open(indexed.world);
        assert_int_equal(indexed.world->pools[KIND_CRATE].index.count, CRATES);
        world_step(indexed.world, indexed.inputs);
        world_step(plain.world, plain.inputs);
        assert_int_equal(world_hash(indexed.world), world_hash(plain.world));
    }
    uint32_t respawned = 0;
    FOR_EACH_ENTITY (crate, indexed.world, KIND_CRATE) {
        respawned += id_generation(crate->id) > 1;
    }
    assert_between(respawned, 5, CRATES);
    arena_free(&indexed);
    arena_free(&plain);
}

static void ignore_body(void *context, Entity *body) {
    (void)context;
    (void)body;
}

// Slots looked at when each crate, in a pile `width` crates across, searches for its neighbours.
static double search_work(int crates, int width, bool on_platform) {
    static Arena arena;
    arena = (Arena){0};
    if (on_platform)
        source_add_platform(&arena.source, vec3(0, -1, 0), vec3(200, 2, 200))->spin.y = 10;
    else
        source_add_box(&arena.source, vec3(0, -1, 0), vec3(200, 2, 200));
    for (int i = 0; i < crates; i++) {
        int layer = i / (width * width), row = i / width % width;
        source_place(&arena.source, "crate", vec3(i % width * 1.1, 0.5 + layer, row * 1.1), 0, 1);
    }
    arena_start(&arena, 60);
    World *world = arena.world;
    for (int tick = 0; tick < 3; tick++)
        world_step(world, arena.inputs);
    body_index_open(world);
    double work = 0;
    FOR_EACH_ENTITY (crate, world, KIND_CRATE) {
        assert_int_equal(crate->frame != 0, on_platform);
        Aabb box =
            aabb_around(entity_position(world->level, crate, world_moment(world, 0)), crate->half_size);
        work += bodies_visit(world, KIND_CRATE, &box, 0, ignore_body, NULL);
    }
    body_index_close(world);
    arena_free(&arena);
    return work;
}

// The work would grow 16 times if all were neighbours.
TEST(four_times_the_crates_take_about_four_times_the_search) {
    for (int on_platform = 0; on_platform < 2; on_platform++) {
        assert_between(search_work(2048, 4, on_platform) / search_work(512, 4, on_platform), 3, 4.5);
        assert_between(search_work(2048, 32, on_platform) / search_work(512, 16, on_platform), 3, 4.5);
        assert_between(search_work(2048, 1, on_platform) / search_work(512, 1, on_platform), 3, 4.5);
    }
}

TEST(a_known_pose_follows_the_tick_both_ways) {
    static Arena arena;
    start_yard(&arena);
    World *world = arena.world;
    static const uint64_t TICKS[] = {0, 0, 1, 7, 6, 6, UINT64_MAX, 0};
    for (size_t i = 0; i < 3 * COUNT_OF(TICKS); i++) {
        world->tick = TICKS[i / 3];
        double ago = (double)(i % 3) / 2;
        Pose known = platform_pose(world->level->platforms, world_moment(world, -ago));
        Pose fresh = platform_pose(world->level->platforms, (Moment){world->tick, -ago, world->tick_rate});
        assert_memory_equal(&known, &fresh, sizeof known);
    }
    arena_free(&arena);
}

TEST(the_platforms_near_a_box_are_those_that_reach_it) {
    LevelSource source = {0};
    Random random = {1};
    for (int i = 0; i < 100; i++) {
        Vec3 start = random_vec3(&random, 1500);
        source_set_path(source_add_platform(&source, start, vec3(9, 1, 30)),
                        vec3_add(start, random_vec3(&random, i % 10 ? 100 : 3000)), 5);
    }
    Level *level = source_build(&source);
    for (int i = 0; i < 3000; i++) {
        Aabb reach = level->platforms[i % 100].reach;
        Vec3 corner = i % 7 % 2 ? reach.min : reach.max;
        Aabb box = aabb_between(corner, vec3_add(corner, random_vec3(&random, i % 3 ? 10 : 5000)));
        PlatformList found, expected = {0};
        level_platforms_near(level, &box, &found);
        for (uint16_t k = 0; k < 100; k++)
            if (aabb_overlaps(&level->platforms[k].reach, &box)) expected.indices[expected.count++] = k;
        assert_int_equal(found.count, expected.count);
        assert_memory_equal(found.indices, expected.indices, found.count * sizeof *found.indices);
    }
    level_destroy(level);
}

TEST(a_hash_reads_every_byte_of_the_fields_and_no_other) {
    static Arena arena;
    start_yard(&arena);
    for (const Pool *pool = arena.world->pools; pool < arena.world->pools + KINDS_MAX; pool++) {
        for (uint32_t at = 0; at < pool->size; at++) {
            AnyEntity zero = {.bytes = {0}}, changed = zero;
            changed.bytes[at] = 0x80;
            const Field *field = layout_first_difference(pool->layout, &zero, &changed);
            assert_int_equal(layout_hash(pool->layout, &zero, 1) != layout_hash(pool->layout, &changed, 1),
                             field && !field->is_reported);
        }
    }
    arena_free(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(crates_move_the_same_with_the_index_as_without),
        cmocka_unit_test(four_times_the_crates_take_about_four_times_the_search),
        cmocka_unit_test(a_known_pose_follows_the_tick_both_ways),
        cmocka_unit_test(the_platforms_near_a_box_are_those_that_reach_it),
        cmocka_unit_test(a_hash_reads_every_byte_of_the_fields_and_no_other),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
