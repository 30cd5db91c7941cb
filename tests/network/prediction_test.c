// A player whom nobody touches is never corrected, whatever they do.
#include "support/stage.h"

#include "mechanics/rope.h"

#include "mechanics/crate.h"
#include "support/level_files.h"

#define FAR_LINK link_of(200, 0, 0)

static void check_swarm(const char *level, double round_trip_ms) {
    FakeMatch *match = fake_match_open(level, NULL, 7);
    for (int i = 0; i < 64; i++)
        fake_match_add_bot(match, link_of(round_trip_ms, 0, 0), BEHAVIOR_SWING, CHEAT_NONE);
    fake_match_settle(match);
    fake_match_run(match, 7);
    gn_stats totals = fake_match_totals(match);
    FOR_EACH_GUEST(guest, match) {
        assert_uncorrected(guest);
    }
    assert_int_equal(totals.hooks_refused, 0);
    assert_true(totals.hooks_accepted > 64);
    assert_true(totals.distance / 64 / 10 > 5);
    fake_match_destroy(match);
}

TEST(sixty_four_swing_through_the_city) {
    check_swarm("city", 100);
}

TEST(sixty_four_swing_through_a_real_mesh) {
    check_swarm(real_mesh_path("dungeon.obj"), 0);
}

typedef struct {
    uint32_t events[EVENT_TYPES_MAX], ticks_riding, ticks_holding, ticks_dragging;
} Tally;

static void tally(FakeMatch *match) {
    Tally *seen = match->data;
    for (uint32_t i = 0; i < match->world->event_count; i++)
        seen->events[event_index(match->world->events[i].type)]++;
    FOR_EACH_ENTITY (entity, match->world, KIND_PLAYER) {
        const Player *player = (const Player *)entity;
        seen->ticks_riding += entity->frame != 0;
        seen->ticks_holding += grip_of(player)->held_crate != 0;
        seen->ticks_dragging +=
            ropes_of(player)[0].attached && id_kind(ropes_of(player)[0].body) == KIND_CRATE;
    }
}

static Tally play_alone(const char *level, Behavior behavior, Obstruction obstruction) {
    RoomOptions options = fake_room_options();
    rope_tuning(&options.tuning)->obstruction = obstruction;
    FakeMatch *match = fake_match_open(level, &options, 3);
    Tally seen = {0};
    match->data = &seen;
    match->after_tick = tally;
    Guest *guest = fake_match_add_bot(match, FAR_LINK, behavior, CHEAT_NONE);
    fake_match_run(match, 90);
    assert_uncorrected(guest);
    fake_match_destroy(match);
    return seen;
}

TEST(each_bot_behaviour_does_its_thing_uncorrected) {
    assert_true(play_alone("playground", BEHAVIOR_RIDE, OBSTRUCTION_RELEASE).ticks_riding > 60 * 30);
    assert_true(play_alone("city", BEHAVIOR_RIDE, OBSTRUCTION_RELEASE).ticks_riding > 60 * 30);
    Tally crates = play_alone("playground", BEHAVIOR_CRATE, OBSTRUCTION_RELEASE);
    assert_true(crates.ticks_holding > 60 * 5 && crates.ticks_dragging > 60);
    for (const char *const *level = BUILT_IN_LEVELS; *level; level++) {
        Tally flight = play_alone(*level, BEHAVIOR_FLY, OBSTRUCTION_RELEASE);
        assert_true(flight.events[event_index(&EVENT_AIRCRAFT_BOARDED)] > 0 &&
                    !flight.events[event_index(&EVENT_AIRCRAFT_DESTROYED)]);
    }
    assert_true(
        play_alone("city", BEHAVIOR_SWING, OBSTRUCTION_WRAP).events[event_index(&EVENT_HOOK_ATTACHED)] > 10);
    play_alone("playground", BEHAVIOR_MIXED, OBSTRUCTION_WRAP);
}

TEST(mixed_bots_in_the_city_do_everything) {
    FakeMatch *match = fake_match_open("city", NULL, 2);
    Tally seen = {0};
    match->data = &seen;
    match->after_tick = tally;
    for (int i = 0; i < 20; i++)
        fake_match_add_bot(match, link_of(50, 0, 0), BEHAVIOR_MIXED, CHEAT_NONE);
    fake_match_run(match, 60);
    const EventType *wanted[] = {&EVENT_HOOK_ATTACHED,    &EVENT_BULLET_HIT, &EVENT_BOOMERANG_THROWN,
                                 &EVENT_AIRCRAFT_BOARDED, &EVENT_DIED,       &EVENT_RESPAWNED};
    for (size_t i = 0; i < COUNT_OF(wanted); i++)
        if (!seen.events[event_index(wanted[i])]) fail_msg("no %s", wanted[i]->name);
    assert_true(seen.ticks_riding && seen.ticks_holding && seen.ticks_dragging);
    fake_match_destroy(match);
}

static FakeMatch *open_turntable(bool with_wall) {
    LevelSource source = {0};
    source_add_platform(&source, vec3(0, 1, 0), vec3(14, 0.5, 14))->spin = vec3(0, 90, 0);
    if (with_wall) source_add_box(&source, vec3(0, 3, -7), vec3(0.4, 3.4, 10));
    stage_spawn(&source, vec3(5, 1.25, 0));
    return stage_open(&source, NULL, link_of(150, 0, 0), 1);
}

TEST(a_rider_stays_put_on_a_turntable) {
    FakeMatch *match = open_turntable(false);
    Vec3 start = guest_player(match->guests)->entity.position;
    fake_match_run(match, 60);
    assert_vec3_near(guest_player(match->guests)->entity.position, start, 0.01);
    assert_int_equal(guest_player(match->guests)->entity.frame, platform_id(0));
    assert_uncorrected(match->guests);
    fake_match_destroy(match);
}

TEST(a_wall_holds_a_rider_back_without_shaking) {
    FakeMatch *match = open_turntable(true);
    double nearest = INFINITY;
    for (int tick = 0; tick < 3600; tick++) {
        fake_match_run(match, match->world->dt);
        Vec3 at = stage_server_position(match->guests);
        nearest = min_of(
            nearest, vec3_length(vec3_max(vec3(fabs(at.x) - 0.2, fabs(at.y - 3) - 2.2, fabs(at.z + 7) - 5),
                                          VEC3_ZERO)));
    }
    assert_between(nearest, PLAYER_RADIUS, PLAYER_RADIUS + 0.01);
    assert_uncorrected(match->guests);
    fake_match_destroy(match);
}

static void force_rollback(FakeMatch *match) {
    if (match->world->tick % 25 == 0) guest_player(match->guests)->health++;
}

TEST(rollbacks_do_not_carry_a_rider_twice) {
    const double round_trip_ticks[] = {0, 3, 18};
    for (size_t i = 0; i < COUNT_OF(round_trip_ticks); i++) {
        LevelSource source = {0};
        source_set_path(source_add_platform(&source, VEC3_ZERO, vec3(40, 0.5, 6)), vec3(400, 0, 0), 4);
        stage_spawn(&source, vec3(0, 0.25, 0));
        FakeMatch *match = stage_open(&source, NULL, link_of(round_trip_ticks[i] * 1000 / 60, 0, 0), 1);
        const Prediction *prediction = &match->guests->client->match->prediction;
        uint64_t first = prediction->world->tick;
        double start = entity_position(match->level, &prediction_player(prediction)->entity,
                                       world_moment(prediction->world, 0))
                           .x;
        match->after_tick = force_rollback;
        while (prediction->world->tick < first + 120)
            fake_match_run(match, match->world->dt);
        double end = entity_position(match->level, &prediction_player(prediction)->entity,
                                     world_moment(prediction->world, 0))
                         .x;
        assert_near(end - start, 8, 1e-6);
        assert_true(guest_stats(match->guests).corrections >= 3);
        fake_match_destroy(match);
    }
}

TEST(hooking_one_turntable_from_another_with_both_ropes) {
    LevelSource source = {0};
    source_add_floor(&source);
    source_add_platform(&source, vec3(0, 12, 0), vec3(10, 0.5, 10))->spin = vec3(0, 40, 0);
    source_add_platform(&source, vec3(0, 30, -16), vec3(14, 0.5, 14))->spin = vec3(0, -60, 0);
    stage_spawn(&source, vec3(1, 12.25, 0));
    FakeMatch *match = stage_open(&source, NULL, FAR_LINK, 1);
    Guest *guest = match->guests;
    guest_aim_at(guest, vec3(4, 29.75, -16));
    stage_hold(guest, GN_BUTTON_HOOK | GN_BUTTON_REEL_IN, 1, 1);
    guest_aim_at(guest, vec3(-4, 29.75, -16));
    stage_hold(guest, GN_BUTTON_HOOK | GN_BUTTON_HOOK2, 0, 10);
    for (uint32_t hand = 0; hand < HANDS; hand++) {
        assert_true(ropes_of(guest_player(guest))[hand].attached);
        assert_int_equal(ropes_of(guest_player(guest))[hand].body, platform_id(1));
    }
    assert_uncorrected(guest);
    fake_match_destroy(match);
}

static FakeMatch *open_crate_yard(const RoomOptions *options, int crates) {
    LevelSource source = {0};
    source_add_floor(&source);
    for (int i = 0; i < crates; i++)
        source_place(&source, "crate", vec3(0, 0.5 + i, -12), 0, 1);
    stage_spawn(&source, VEC3_ZERO);
    FakeMatch *match = stage_open(&source, options, FAR_LINK, 1);
    guest_aim_at(match->guests, vec3(0, 0.6, -12));
    return match;
}

TEST(both_ends_of_a_rope_on_a_crate_are_predicted) {
    FakeMatch *match = open_crate_yard(NULL, 1);
    Guest *guest = match->guests;
    const Entity *crate = world_slot(match->world, KIND_CRATE, 0);
    stage_hold(guest, GN_BUTTON_HOOK, -1, 0.15);
    assert_true(guest_sees(guest, crate->id).z > -11.8); // it follows at once, before the server knows
    assert_near(crate->position.z, -12, 0.2);
    Vec3 drawn = guest_sees(guest, crate->id);
    for (int frame = 0; frame < 240; frame++) {
        stage_hold(guest, frame < 120 ? GN_BUTTON_HOOK : 0, -1, match->world->dt);
        assert_between(guest_sees(guest, crate->id).z - drawn.z, -0.001, 0.2);
        drawn = guest_sees(guest, crate->id);
    }
    assert_true(crate->position.z > 0 && crate->asleep);
    assert_vec3_near(drawn, crate->position, 1e-9);
    assert_uncorrected(guest);
    fake_match_destroy(match);
}

TEST(bombing_a_stack_of_crates) {
    RoomOptions options = fake_room_options();
    boomerang_tuning(&options.tuning)->payload = PAYLOAD_BOMB;
    FakeMatch *match = open_crate_yard(&options, 3);
    stage_hold(match->guests, GN_BUTTON_THROW, 0, 0.1);
    stage_hold(match->guests, 0, 0, 8);
    assert_int_equal(guest_take_events(match->guests, "bomb_exploded", NULL), 1);
    assert_true(vec3_distance(world_slot(match->world, KIND_CRATE, 2)->position, vec3(0, 2.5, -12)) > 1);
    assert_uncorrected(match->guests);
    fake_match_destroy(match);
}

TEST(shots_and_throws_are_predicted_and_reported_once) {
    FakeMatch *match = open_crate_yard(NULL, 1);
    Guest *guest = match->guests;
    guest->controls.pitch = 30;
    stage_hold(guest, GN_BUTTON_FIRE | GN_BUTTON_THROW, 0, 0.05);
    assert_int_equal(gn_client_list(guest->client, GN_KIND_BOOMERANG, NULL, 0), 1);
    assert_int_equal(gn_client_list(guest->client, GN_KIND_BULLET, NULL, 0), 1);
    stage_hold(guest, 0, 1, 0.5); // by now the server's copies have come too
    assert_int_equal(gn_client_list(guest->client, GN_KIND_BOOMERANG, NULL, 0), 1);
    assert_int_equal(gn_client_list(guest->client, GN_KIND_BULLET, NULL, 0), 1);
    stage_hold(guest, GN_BUTTON_FIRE, 1, 6);
    stage_hold(guest, 0, 0, 1);
    assert_int_equal(guest_take_events(guest, "bullet_fired", NULL), gunner_of(guest_player(guest))->shots);
    assert_int_equal(gn_client_list(guest->client, GN_KIND_BOOMERANG, NULL, 0), 0);
    assert_uncorrected(guest);
    fake_match_destroy(match);
}

// With few inputs to check, the server reports the break some ticks before it sends a correction.
TEST(a_rope_that_breaks_as_its_player_lets_go_is_released_once) {
    LevelSource source = {0};
    source_add_floor(&source);
    source_add_box(&source, vec3(0, 5, -12), vec3(20, 10, 1));
    source_add_box(&source, vec3(0, 5, 19), vec3(20, 10, 1)); // holds the player back
    stage_spawn(&source, VEC3_ZERO);
    RoomOptions options = fake_room_options();
    options.input_rate = 15;
    FakeMatch *match = stage_open(&source, &options, link_of(600, 0, 0), 1);
    Guest *guest = match->guests;
    Entity *body = &guest_player(guest)->entity;
    for (int ticks = 12; ticks < 26; ticks++) {
        for (int phase = 0; phase < 4; phase++) {
            guest_aim_at(guest, vec3(0, 2, -12));
            stage_hold(guest, GN_BUTTON_HOOK, 0, 1);
            while (match->world->tick % 4 != (uint64_t)phase)
                stage_hold(guest, GN_BUTTON_HOOK, 0, 1.0 / 60);
            assert_true(ropes_of(guest_player(guest))[0].attached);
            Vec3 home = body->position;
            body->position.z += 20;
            stage_hold(guest, GN_BUTTON_HOOK, 0, ticks / 60.0);
            stage_hold(guest, 0, 0, 1);
            assert_int_equal(guest_take_events(guest, "hook_released", NULL), 1);
            body->position = home;
            stage_hold(guest, 0, 0, 1);
        }
    }
    fake_match_destroy(match);
}

TEST(a_boomerang_that_only_the_client_has_is_a_correction) {
    FakeMatch *match = open_crate_yard(NULL, 1);
    Guest *guest = match->guests;
    guest->controls.pitch = 30;
    stage_hold(guest, GN_BUTTON_THROW, 0, 0.05);
    stage_hold(guest, 0, 0, 0.4);
    assert_uncorrected(guest);
    world_remove(match->world, world_slot(match->world, KIND_BOOMERANG, 0));
    stage_hold(guest, 0, 0, 0.6);
    assert_int_equal(gn_client_list(guest->client, GN_KIND_BOOMERANG, NULL, 0), 0);
    assert_int_equal(guest_stats(guest).corrections, 1);
    assert_string_equal(guest_stats(guest).corrected_field, "boomerang");
    fake_match_destroy(match);
}

TEST(leaving_a_jet_and_hanging_from_it) {
    LevelSource source = {0};
    source_add_floor(&source);
    source_place(&source, "aircraft", vec3(0, 1.1, -6), 0, 0);
    stage_spawn(&source, VEC3_ZERO);
    FakeMatch *match = stage_open(&source, NULL, FAR_LINK, 1);
    Guest *guest = match->guests;
    guest->controls.stick_pitch = 0.5;
    stage_hold(guest, GN_BUTTON_USE, 0, 1);
    guest->controls.stick_pitch = 0;
    stage_hold(guest, 0, 0, 2);
    EntityId jet = guest_player(guest)->vehicle;
    stage_hold(guest, GN_BUTTON_USE, 0, 1);
    guest_aim_at(guest, guest_sees(guest, jet));
    stage_hold(guest, GN_BUTTON_HOOK, 0, 3);
    assert_true(jet && ropes_of(guest_player(guest))[0].attached &&
                ropes_of(guest_player(guest))[0].body == jet);
    assert_uncorrected(guest);
    fake_match_destroy(match);
}

TEST(shoving_a_bystander_with_a_crate_does_not_correct_the_pusher) {
    LevelSource source = {0};
    source_add_floor(&source);
    source_place(&source, "crate", vec3(0, 0.5, -1.2), 0, 1);
    stage_spawn(&source, VEC3_ZERO);
    stage_spawn(&source, vec3(0, 0, -4));
    FakeMatch *match = stage_open(&source, NULL, link_of(150, 0, 0), 2);
    stage_hold(match->guests, GN_BUTTON_GRAB, 1, 4);
    stage_hold(match->guests, 0, 0, 1);
    assert_between(stage_server_position(match->guests + 1).z, -15, -9);
    assert_uncorrected(match->guests);
    fake_match_destroy(match);
}

// The post has 32 sides, so the rope lies on far more edges than it stores.
TEST(winding_round_a_post_is_predicted) {
    LevelSource source = {0};
    source_add_floor(&source);
    for (int i = 0; i < 16; i++)
        source_add_box(&source, vec3(0, 5, -12), vec3(0.6, 10, 0.059))->rotation.y = 11.25 * i;
    stage_spawn(&source, VEC3_ZERO);
    RoomOptions options = fake_room_options();
    rope_tuning(&options.tuning)->obstruction = OBSTRUCTION_WRAP;
    FakeMatch *match = stage_open(&source, &options, link_of(150, 0, 0), 1);
    Guest *guest = match->guests;
    for (int i = 0; i < 230; i++) {
        guest_aim_at(guest, vec3(0, 1, -12));
        if (i > 0) guest->controls.yaw += 92;
        stage_hold(guest, GN_BUTTON_HOOK, i > 0, 0.1);
    }
    RopePath path;
    assert_true(rope_trace(match->world, guest_player(guest), 0, &path));
    assert_between(rope_path_wrapped_length(&path), 2 * 2 * M_PI * 0.3, 12);
    assert_uncorrected(guest);
    fake_match_destroy(match);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sixty_four_swing_through_the_city),
        cmocka_unit_test(sixty_four_swing_through_a_real_mesh),
        cmocka_unit_test(each_bot_behaviour_does_its_thing_uncorrected),
        cmocka_unit_test(mixed_bots_in_the_city_do_everything),
        cmocka_unit_test(a_rider_stays_put_on_a_turntable),
        cmocka_unit_test(a_wall_holds_a_rider_back_without_shaking),
        cmocka_unit_test(rollbacks_do_not_carry_a_rider_twice),
        cmocka_unit_test(hooking_one_turntable_from_another_with_both_ropes),
        cmocka_unit_test(both_ends_of_a_rope_on_a_crate_are_predicted),
        cmocka_unit_test(bombing_a_stack_of_crates),
        cmocka_unit_test(shots_and_throws_are_predicted_and_reported_once),
        cmocka_unit_test(a_rope_that_breaks_as_its_player_lets_go_is_released_once),
        cmocka_unit_test(a_boomerang_that_only_the_client_has_is_a_correction),
        cmocka_unit_test(leaving_a_jet_and_hanging_from_it),
        cmocka_unit_test(shoving_a_bystander_with_a_crate_does_not_correct_the_pusher),
        cmocka_unit_test(winding_round_a_post_is_predicted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
