// What a client draws: smooth at any frame rate, and close to the truth on a bad link.
#include "support/stage.h"

#include "mechanics/crate.h"
#include "support/link_trial.h"

typedef struct {
    gn_id watched;
    Vec3 position, velocity; // as drawn in the last frame
    uint32_t frames;
    double worst_pace, worst_jump;
} Motion;

// Compares each frame's step with what the drawn velocity promises.
static void watch_motion(Guest *guest) {
    Motion *motion = guest->data;
    gn_body body = {sizeof body};
    if (!motion || !gn_client_get_body(guest->client, motion->watched, &body)) return;
    Vec3 position = vec3(body.position.x, body.position.y, body.position.z),
         velocity = vec3(body.velocity.x, body.velocity.y, body.velocity.z);
    Vec3 step = vec3_sub(position, motion->position),
         promised = vec3_scale(vec3_add(velocity, motion->velocity), guest->frame_seconds / 2);
    if (motion->frames++ > 0) {
        motion->worst_jump = max_of(motion->worst_jump, vec3_distance(step, promised));
        if (vec3_length(velocity) > 8)
            motion->worst_pace =
                max_of(motion->worst_pace, vec3_distance(step, promised) / vec3_length(promised));
    }
    motion->position = position;
    motion->velocity = velocity;
}

TEST(a_swing_is_even_at_any_frame_rate) {
    const double frame_rates[] = {144, 30, 61, 360};
    for (size_t i = 0; i < COUNT_OF(frame_rates); i++) {
        LevelSource source = {0};
        source_add_box(&source, vec3(0, 59.5, 0), vec3(2, 1, 2));
        source_add_box(&source, vec3(0, 70.5, -30), vec3(4, 1, 4));
        source_add_box(&source, vec3(0, -50, 0), vec3(1, 1, 1));
        stage_spawn(&source, vec3(0, 60, 0));
        FakeMatch *match = stage_open(&source, NULL, link_of(100, 10, 1), 2);
        Guest *swinger = match->guests;
        swinger[0].frame_seconds = swinger[1].frame_seconds = 1 / frame_rates[i];
        fake_match_run(match, 3);
        guest_aim_at(swinger, vec3(0, 70, -30));
        stage_hold(swinger, GN_BUTTON_HOOK | GN_BUTTON_REEL_IN, 1, 0.8);
        stage_hold(swinger, GN_BUTTON_HOOK, 0, 2);
        Motion own = {gn_client_player_id(swinger->client)}, other = own;
        swinger[0].data = &own;
        swinger[1].data = &other;
        match->after_frame = watch_motion;
        fake_match_run(match, 10);
        // A repeated frame would be 1, and a backward one more.
        assert_between(own.worst_pace, 1e-9, 0.08);
        assert_between(other.worst_pace, 1e-9, 0.15);
        fake_match_destroy(match);
    }
}

TEST(a_correction_fades_out_instead_of_snapping) {
    LevelSource source = {0};
    source_add_floor(&source);
    stage_spawn(&source, VEC3_ZERO);
    FakeMatch *match = stage_open(&source, NULL, link_of(100, 0, 0), 1);
    Guest *guest = match->guests;
    Motion motion = {gn_client_player_id(guest->client)};
    guest->data = &motion;
    match->after_frame = watch_motion;
    guest_player(guest)->entity.position.x += 1;
    fake_match_run(match, 1);
    assert_int_equal(guest_stats(guest).corrections, 1);
    assert_string_equal(guest_stats(guest).corrected_field, "position");
    assert_between(motion.worst_jump, 0.01, 0.2);
    assert_near(motion.position.x, 1, 0.001);

    entity_teleport(&guest_player(guest)->entity, vec3(3, 0.91, 0));
    fake_match_run(match, 1);
    assert_near(motion.worst_jump, 2, 0.01);
    fake_match_destroy(match);
}

TEST(a_remote_rider_is_drawn_on_the_platform_and_costs_nothing) {
    LevelSource source = {0};
    source_add_platform(&source, VEC3_ZERO, vec3(30, 0.5, 30))->spin = vec3(0, 90, 0);
    stage_spawn(&source, vec3(3, 0.25, 0));
    FakeMatch *match = stage_open(&source, NULL, link_of(200, 20, 5), 2);
    const Entity *rider = &guest_player(match->guests)->entity;
    Guest *watcher = &match->guests[1];
    uint64_t updates = guest_stats(watcher).entities_seen;
    for (int tick = 0; tick < 300; tick++) {
        fake_match_run(match, match->world->dt);
        gn_body table = {sizeof table};
        assert_true(gn_client_get_body(watcher->client, platform_id(0), &table));
        Quat turn = {table.rotation.x, table.rotation.y, table.rotation.z, table.rotation.w};
        assert_vec3_near(guest_sees(watcher, rider->id), quat_rotate(turn, rider->position), 0.01);
    }
    assert_int_equal(guest_stats(watcher).entities_seen, updates);
    fake_match_destroy(match);
}

TEST(a_projectile_is_sent_at_launch_and_not_in_flight) {
    LevelSource source = {0};
    source_add_floor(&source);
    stage_spawn(&source, VEC3_ZERO);
    stage_spawn(&source, vec3(0, 0, 30));
    FakeMatch *match = stage_open(&source, NULL, link_of(30, 0, 0), 2);
    Guest *watcher = &match->guests[1];
    match->guests->controls.pitch = 40;
    stage_hold(match->guests, GN_BUTTON_FIRE | GN_BUTTON_THROW, 0, 0.02);
    stage_hold(match->guests, 0, 0, 0.25);
    uint64_t updates = guest_stats(watcher).entities_seen;
    gn_id shown[2];
    assert_int_equal(gn_client_list(watcher->client, GN_KIND_BULLET, &shown[0], 1) +
                         gn_client_list(watcher->client, GN_KIND_BOOMERANG, &shown[1], 1),
                     2);
    Vec3 before[] = {guest_sees(watcher, shown[0]), guest_sees(watcher, shown[1])};
    fake_match_run(match, 0.25);
    assert_near(vec3_distance(guest_sees(watcher, shown[0]), before[0]),
                gun_tuning(&match->world->tuning)->on_foot.speed / 4, 2);
    assert_true(vec3_distance(guest_sees(watcher, shown[1]), before[1]) > 2);
    assert_int_equal(guest_stats(watcher).entities_seen, updates);
    fake_match_destroy(match);
}

static void shake_crates(FakeMatch *match) {
    FOR_EACH_ENTITY (crate, match->world, KIND_CRATE) {
        crate->asleep = false;
        crate->velocity.x = match->world->tick / 30 % 2 ? 2 : -2;
    }
}

TEST(in_a_crowd_every_crate_is_refreshed_within_a_second) {
    LevelSource source = {0};
    source_add_floor(&source);
    for (int row = 0; row < 20; row++)
        for (int column = 0; column < 25; column++)
            source_place(&source, "crate", vec3(column * 4 - 48, 0.5, row * 3 + 15), 0, 1);
    stage_spawn(&source, VEC3_ZERO);
    FakeMatch *match = stage_open(&source, NULL, link_of(100, 0, 5), 1);
    match->after_tick = shake_crates;
    fake_match_run(match, 1);
    const Replica *replica = &match->guests->client->match->replica;
    for (int tick = 0; tick < 180; tick++) {
        fake_match_run(match, match->world->dt);
        for (uint32_t i = 0; i < 500; i++)
            assert_between((double)(replica->newest_tick - replica_newest_tick(replica, KIND_CRATE, i)), 0,
                           60);
    }
    assert_between((double)match->guests->largest_snapshot, SNAPSHOT_BYTES_MAX * 0.6, SNAPSHOT_BYTES_MAX);
    fake_match_destroy(match);
}

TEST(a_bad_link_feels_local) {
    LinkTrial trial = {"city", link_of(150, 30, 5), {BEHAVIOR_SWING, BEHAVIOR_RIDE}, 12, 30, 1};
    LinkResult result = link_trial_run(&trial);
    assert_between(result.corrected_share, 0, 0.002);
    assert_between(result.refused_share, 0, 0.01);
    assert_between(result.view_error_99, 0.001, 0.05);
    assert_true(result.totals.hooks_accepted > 50 && result.view_samples > 5000);
    assert_int_equal(result.kicks + result.not_playing, 0);
    assert_near(result.input_buffer, 3.5, 1.5);
}

TEST(shots_that_hit_on_screen_hit_on_the_server) {
    LinkResult result = link_trial_run(
        &(LinkTrial){"playground", link_of(150, 30, 5), {BEHAVIOR_FIGHT, BEHAVIOR_SWING}, 12, 30, 1});
    assert_true(result.screen_hits > 300);
    assert_between(result.confirmed_share, 0.99, 1);
}

TEST(on_a_dreadful_link_everyone_stays_and_moves) {
    LinkResult result =
        link_trial_run(&(LinkTrial){"city", link_of(400, 30, 20), {BEHAVIOR_SWING, BEHAVIOR_WALK}, 8, 30, 1});
    assert_int_equal(result.kicks + result.not_playing, 0);
    assert_true(result.slowest_speed > 2);
}

TEST(a_client_measures_its_own_link) {
    LevelSource source = {0};
    source_add_floor(&source);
    stage_spawn(&source, VEC3_ZERO);
    FakeMatch *match = stage_open(&source, NULL, link_of(0, 0, 0), 1);
    match->guests->frame_seconds = 0.002;
    gn_client_set_link_conditions(
        match->guests->client,
        &(gn_link_conditions){sizeof(gn_link_conditions), .round_trip = 0.15, .jitter = 0.03, .loss = 0.1});
    fake_match_run(match, 60);
    gn_stats stats = guest_stats(match->guests);
    assert_between(stats.round_trip, 0.15, 0.15 + 1.5 / 60); // the server answers on its next tick
    assert_near(stats.jitter, 0.01, 0.004); // two even draws differ by a third of their range
    assert_near(stats.loss, 0.1, 0.04);
    fake_match_destroy(match);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_swing_is_even_at_any_frame_rate),
        cmocka_unit_test(a_correction_fades_out_instead_of_snapping),
        cmocka_unit_test(a_remote_rider_is_drawn_on_the_platform_and_costs_nothing),
        cmocka_unit_test(a_projectile_is_sent_at_launch_and_not_in_flight),
        cmocka_unit_test(in_a_crowd_every_crate_is_refreshed_within_a_second),
        cmocka_unit_test(a_bad_link_feels_local),
        cmocka_unit_test(shots_that_hit_on_screen_hit_on_the_server),
        cmocka_unit_test(on_a_dreadful_link_everyone_stays_and_moves),
        cmocka_unit_test(a_client_measures_its_own_link),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
