// Boarding, leaving and losing an aircraft, and ropes around one.
#include "support/check.h"

#include "mechanics/aircraft.h"
#include "mechanics/rope.h"
#include "support/arena.h"

static Arena arena;
static Player *player;
static Aircraft *aircraft;

static void start_parked(double height) {
    source_add_floor(&arena.source);
    source_place(&arena.source, "aircraft", vec3(0, height, 0), 90, 0);
    source_place(&arena.source, NULL, vec3(0, 1, 30), 0, 0);
    arena_start(&arena, 60);
    arena.world->respawns = true;
    aircraft = (Aircraft *)world_next(arena.world, KIND_AIRCRAFT, 0);
    player = arena_add_player(&arena, vec3(0, 0.904, 6));
}

static void start_flying(Vec3 position) {
    arena_start(&arena, 60);
    player = arena_add_player(&arena, position);
    aircraft = aircraft_start_flying(arena.world, player);
}

static void use(const Player *user) {
    arena_input(&arena, user)->pressed = BUTTON_USE;
    arena_step(&arena, 1);
}

// At that point of the aircraft as it will be once it has moved, which is before any player does.
static void hook_aircraft(const Player *hooker, Vec3 local) {
    Entity moved = aircraft->entity;
    entity_coast(&moved, arena.world->dt);
    Pose pose = entity_pose(arena.level, &moved, world_moment(arena.world, 0));
    Vec3 point = pose_to_world(&pose, local);
    arena_hook(&arena, hooker, 0, point);
    arena_input(&arena, hooker)->claims[0] =
        (Claim){.request = CLAIM_AT_POINT, .point = grid_from_vec3(point)};
    arena_step(&arena, 1);
    assert_true(ropes_of(hooker)[0].attached);
    assert_int_equal(ropes_of(hooker)[0].body, aircraft->entity.id);
}

TEST(a_parked_aircraft_is_solid_and_boarded_only_from_nearby) {
    start_parked(1);
    player->entity.position.z = 12;
    use(player);
    assert_int_equal(player->vehicle, 0);
    arena_input(&arena, player)->move[1] = AXIS_STEPS;
    arena_step(&arena, 120);
    assert_near(player->entity.position.z, 4 + PLAYER_RADIUS, 0.02);
    Player *second = arena_add_player(&arena, vec3(0, 0.904, -6));
    arena_input(&arena, second)->pressed = BUTTON_USE;
    use(player);
    assert_int_equal(player->vehicle, aircraft->entity.id);
    assert_int_equal(second->vehicle, 0);
    assert_true(player->entity.hidden);
    assert_vec3_near(player->entity.velocity, vec3(-60, 0, 0), 0.02);
    arena_free(&arena);
}

TEST(it_takes_off_from_the_ground_level_or_at_full_stick) {
    const double heights[] = {0.2, 1, 1.5};
    for (int i = 0; i < 6; i++) {
        start_parked(heights[i / 2]);
        use(player);
        arena_input(&arena, player)->stick[0] = (int8_t)(i % 2 * AXIS_STEPS);
        arena_step(&arena, 90);
        assert_int_equal(player->health, 100);
        assert_vec3_near(player->entity.position, aircraft->entity.position, 0);
        assert_between(player->entity.position.y, i % 2 ? 20 : 1, i % 2 ? 90 : 1.5);
        arena_free(&arena);
    }
}

TEST(a_crash_kills_the_pilot_and_a_new_aircraft_takes_the_place) {
    start_parked(1);
    Aircraft first = *aircraft;
    use(player);
    arena_input(&arena, player)->stick[0] = -AXIS_STEPS;
    arena_step(&arena, 30);
    assert_int_equal(player->health, 0);
    assert_int_equal(player->vehicle, 0);
    assert_int_equal(arena_last_event(&arena, &EVENT_AIRCRAFT_DESTROYED)->subject, first.entity.id);
    assert_int_equal(id_generation(aircraft->entity.id), id_generation(first.entity.id) + 1);
    assert_null(layout_first_difference(arena.world->pools[KIND_AIRCRAFT].layout, aircraft, &first));
    arena_step(&arena, 120);
    assert_int_equal(player->health, 100);
    arena_free(&arena);
}

TEST(one_that_is_left_flies_on_and_later_returns) {
    start_parked(1);
    use(player);
    arena_input(&arena, player)->throttle = AXIS_STEPS;
    arena_step(&arena, 60);
    use(player);
    assert_int_equal(player->vehicle, 0);
    assert_vec3_near(player->entity.velocity, aircraft->entity.velocity, 0);
    arena_step(&arena, 29 * 60);
    assert_near(vec3_length(aircraft->entity.velocity), 60, 0.1);
    arena_step(&arena, 62);
    assert_true(aircraft->entity.asleep);
    assert_vec3_near(aircraft->entity.position, vec3(0, 1, 0), 0);
    assert_int_equal(arena_count_events(&arena, &EVENT_AIRCRAFT_DESTROYED), 0);
    arena_free(&arena);
}

TEST(a_player_hangs_from_a_jet_through_its_turns) {
    start_flying(vec3(0, 2000, 0));
    Player *hanger = arena_add_player(&arena, vec3(0, 1985, 0));
    hanger->entity.velocity = aircraft->entity.velocity;
    hook_aircraft(hanger, vec3(3, -1, 0));
    *arena_input(&arena, player) = (Input){.throttle = AXIS_STEPS, .stick = {10, 30, 0}};
    for (int tick = 0; tick < 20 * 60; tick++) {
        arena_step(&arena, 1);
        RopeLine line;
        assert_true(ropes_of(hanger)[0].attached && rope_line(arena.world, &ropes_of(hanger)[0], &line));
        assert_between(vec3_distance(hanger->entity.position, line.points[0]), 0,
                       ropes_of(hanger)[0].length + 1e-3);
    }
    assert_between(vec3_length(hanger->entity.velocity), 200, 300);
    assert_between(vec3_distance(hanger->entity.velocity, aircraft->entity.velocity), 0, 40);
    arena_free(&arena);
}

TEST(a_pilot_steps_out_hangs_below_and_climbs_back_in) {
    start_flying(vec3(0, 500, 0));
    use(player);
    arena_step(&arena, 70);
    hook_aircraft(player, vec3(0, -1, 0));
    arena_step(&arena, 300);
    use(player);
    assert_int_equal(player->vehicle, 0);
    arena_press(&arena, player, BUTTON_REEL_IN);
    arena_step(&arena, 180);
    use(player);
    assert_int_equal(player->vehicle, aircraft->entity.id);
    assert_false(ropes_of(player)[0].attached);
    arena_free(&arena);
}

TEST(a_pilot_leaves_and_swings_with_the_jets_energy) {
    Vec3 anchor = {0, 140, -60};
    source_add_box(&arena.source, vec3(0, 140.5, -60), vec3(2, 1, 2));
    start_flying(vec3(0, 102, 0));
    arena_step(&arena, 49);
    use(player);
    double energy = 60 * 60 / 2.0 + 20 * player->entity.position.y, highest = 0;
    arena_step(&arena, 10);
    arena_hook(&arena, player, 0, anchor);
    for (int tick = 0; tick < 70; tick++) {
        arena_step(&arena, 1);
        assert_true(ropes_of(player)[0].attached);
        assert_near(vec3_length_squared(player->entity.velocity) / 2 + 20 * player->entity.position.y, energy,
                    18);
        highest = fmax(highest, player->entity.position.y);
    }
    assert_between(highest, 140, 180);
    arena_free(&arena);
}

TEST(a_rope_lets_go_of_an_aircraft_that_is_destroyed) {
    source_add_box(&arena.source, vec3(0, 500, -100), vec3(20, 4, 1));
    start_flying(vec3(0, 500, 0));
    Player *hanger = arena_add_player(&arena, vec3(0, 485, 0));
    hook_aircraft(hanger, vec3(0, -1, 0));
    arena_step(&arena, 120);
    assert_int_equal(arena_last_event(&arena, &EVENT_HOOK_RELEASED)->reason, REASON_ANCHOR_GONE);
    assert_int_equal(hanger->health, 100);
    arena_free(&arena);
}

TEST(an_aircraft_whose_pilot_disconnects_can_be_taken) {
    start_flying(vec3(0, 500, 0));
    world_remove(arena.world, &player->entity);
    Player *next = arena_add_player(&arena, vec3(0, 503, 0));
    use(next);
    assert_int_equal(aircraft->pilot, next->entity.id);
    arena_free(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_parked_aircraft_is_solid_and_boarded_only_from_nearby),
        cmocka_unit_test(it_takes_off_from_the_ground_level_or_at_full_stick),
        cmocka_unit_test(a_crash_kills_the_pilot_and_a_new_aircraft_takes_the_place),
        cmocka_unit_test(one_that_is_left_flies_on_and_later_returns),
        cmocka_unit_test(a_player_hangs_from_a_jet_through_its_turns),
        cmocka_unit_test(a_pilot_steps_out_hangs_below_and_climbs_back_in),
        cmocka_unit_test(a_pilot_leaves_and_swings_with_the_jets_energy),
        cmocka_unit_test(a_rope_lets_go_of_an_aircraft_that_is_destroyed),
        cmocka_unit_test(an_aircraft_whose_pilot_disconnects_can_be_taken),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
