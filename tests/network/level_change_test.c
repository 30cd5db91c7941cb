// A new level, or new tuning, while everyone stays connected.
#include "support/stage.h"

#include "fake/network.h"
#include "mind.h"
#include "support/invariants.h"
#include "world/ruleset.h"

// Levels differ in the width of their floor, and `ballast` boxes make the download long.
static Level *yard(double width, uint32_t ballast) {
    LevelSource source = {0};
    source_add_box(&source, vec3(0, -0.5, 0), vec3(width, 1, width));
    source_add_box(&source, vec3(0, 30, 20), vec3(40, 1, 10));
    for (uint32_t i = 0; i < ballast; i++)
        source_add_box(&source, vec3(i % 89 / 7.0, -5 - i / 7.0, i % 97 / 7.0),
                       vec3(1 / 3.0, 1 / 7.0, 1 / 9.0));
    for (uint32_t i = 0; i < (uint32_t)width / 100; i++)
        source_place(&source, "crate", vec3(3.0 * i, 0.5, -30), 0, 1);
    stage_spawn(&source, VEC3_ZERO);
    return source_build(&source);
}

static void check_everyone_plays(FakeMatch *match, double width) {
    Error error = {0};
    FOR_EACH_GUEST(guest, match) {
        assert_int_equal(gn_client_state(guest->client), GN_STATE_PLAYING);
        gn_vec3 min, max;
        assert_true(gn_client_get_bounds(guest->client, &min, &max));
        assert_near(max.x - min.x, width, 0.01);
        assert_ptr_equal(guest_player(guest), guest->wire->seat->player);
        assert_int_equal(gn_client_list(guest->client, GN_KIND_PLAYER, NULL, 0), match->guest_count);
        assert_int_equal(gn_client_list(guest->client, GN_KIND_CRATE, NULL, 0), (uint32_t)width / 100);
        assert_string_equal(gn_client_player_name(guest->client, gn_client_player_id(guest->client)),
                            guest->wire->seat->name);
        if (!view_matches_server(guest, true, &(uint64_t){0}, &error)) fail_msg("%s", error.message);
        assert_int_equal(guest_stats(guest).malformed, 0);
    }
    RoomStats stats = room_stats(match->room);
    for (uint32_t violation = 0; violation < VIOLATION_COUNT; violation++)
        assert_int_equal(stats.violations[violation], 0);
    assert_int_equal(match->notices[NOTICE_JOINED], match->guest_count);
    assert_int_equal(match->notices[NOTICE_LEFT], 0);
}

static void note_state(Guest *guest) {
    *(uint32_t *)guest->match->data |= 1u << gn_client_state(guest->client);
}

TEST(players_load_the_new_level_without_a_disconnect) {
    FakeMatch *match = fake_match_create(yard(400, 0), NULL, 1);
    Guest *guest = fake_match_join(match, link_of(100, 0, 0), NULL);
    fake_match_settle(match);
    assert_int_equal(guest_take_events(guest, "level_changed", NULL), 1);
    stage_hold(guest, 0, 1, 2);

    uint32_t states = 0;
    match->data = &states;
    match->after_frame = note_state;
    uint64_t tick = match->world->tick;
    RoomOptions options = fake_room_options();
    options.tuning.gravity = 5;
    options.snapshot_rate = 20;
    options.size = 1;
    options.tick_rate = 30;
    fake_match_change_level(match, yard(200, 0), &options);
    stage_hold(guest, 0, 0, 3);

    check_everyone_plays(match, 200);
    assert_int_equal(states, 1u << GN_STATE_PLAYING | 1u << GN_STATE_LOADING);
    assert_int_equal(guest_take_events(guest, "level_changed", NULL), 1);
    assert_int_equal(match->world->tick, tick + 180);
    assert_int_equal(match->world->pools[KIND_PLAYER].capacity, 64);
    assert_near(gn_client_tuning(guest->client, "gravity"), 5, 0);
    assert_int_equal(guest->client->match->welcome.snapshot_rate, 20);
    assert_vec3_near(stage_server_position(guest), vec3(0, 0.9, 0), 0.1);
    assert_int_equal(
        guest_stats(guest).resumes + match->notices[NOTICE_RESUMED] + match->notices[NOTICE_DROPPED], 0);
    assert_uncorrected(guest);

    fake_match_change_level(match, yard(200, 0), NULL); // the same again is a new match too
    fake_match_run(match, 1);
    assert_int_equal(guest_take_events(guest, "level_changed", NULL), 1);
    fake_match_destroy(match);
}

TEST(a_bot_forgets_the_old_level) {
    FakeMatch *match = fake_match_create(yard(400, 0), NULL, 1);
    const Bot *bot = fake_match_add_bot(match, link_of(0, 0, 0), BEHAVIOR_WALK, CHEAT_NONE)->bot;
    fake_match_settle(match);
    RoomOptions options = fake_room_options();
    rope_tuning(&options.tuning)->max_length = 17;
    fake_match_change_level(match, yard(400, 0), &options); // cached, so loading is as short as it can be
    fake_match_run(match, 1);
    assert_near(bot->reach, 17, 0);
    fake_match_destroy(match);
}

// One joins on each tick, so that each change finds a client at every step of joining.
static void join_around_changes(LinkConditions link, uint32_t ticks_between, bool share_cache) {
    FakeMatch *match = fake_match_create(yard(400, 40), NULL, ticks_between);
    for (uint32_t tick = 0; tick < 48; tick++) {
        Guest *guest = fake_match_join(match, link, NULL);
        guest->controls.move_forward = 1;
        if (!share_cache) guest->client->cache = &guest->client->own_cache;
        if (tick == 42 - ticks_between) fake_match_change_level(match, yard(300, 40), NULL);
        if (tick == 42) fake_match_change_level(match, yard(200, 40), NULL);
        fake_match_run(match, match->world->dt);
    }
    fake_match_run(match, 3);
    check_everyone_plays(match, 200);
    assert_int_equal(fake_match_totals(match).resumes, 0);
    fake_match_destroy(match);
}

TEST(whoever_joins_around_a_change_ends_up_on_the_new_level) {
    join_around_changes(link_of(0, 0, 0), 0, false);
    join_around_changes(link_of(100, 0, 0), 1, false);
    join_around_changes(link_of(100, 60, 10), 4, false);
    join_around_changes(link_of(100, 60, 10), 10, true);
}

static void note_backlog(FakeMatch *match) {
    uint32_t *most = match->data;
    FOR_EACH_GUEST(guest, match) {
        if (guest->wire->down.count > *most) *most = guest->wire->down.count;
    }
}

TEST(a_change_in_mid_download_starts_it_again_without_a_backlog) {
    FakeMatch *match = fake_match_create(yard(400, 6000), NULL, 1);
    assert_in_range(match->compiled.size, 2 * LEVEL_BYTES_IN_FLIGHT, LEVEL_BYTES_MAX);
    uint32_t backlog = 0;
    match->data = &backlog;
    match->after_tick = note_backlog;
    Guest *fetcher = fake_match_join(match, link_of(100, 0, 2), NULL);
    fake_match_join(match, link_of(300, 0, 2), NULL); // waits for the first, whose cache it shares
    while (fetcher->client->downloaded < 100000)
        fake_match_run(match, match->world->dt);
    assert_non_null(fetcher->client->download);
    fetcher->link.held_until = match->now + 1;
    fake_match_change_level(match, yard(200, 6000), NULL);
    fake_match_settle(match);
    check_everyone_plays(match, 200);
    assert_in_range(backlog, 30, 128);
    assert_int_equal(guest_take_events(fetcher, "level_changed", NULL), 1);
    fake_match_destroy(match);
}

TEST(an_input_for_the_old_level_does_nothing_in_the_new_one) {
    FakeMatch *match = fake_match_create(yard(400, 0), NULL, 1);
    Guest *guest = fake_match_join(match, link_of(20, 0, 0), NULL);
    fake_match_settle(match);
    InputPacket stale = {.snapshot_tick = (uint32_t)match->world->tick, .count = 1};
    fake_match_change_level(match, yard(200, 0), NULL);
    fake_match_run(match, 0.5);
    stale.newest_tick = (uint32_t)match->world->tick + 30;
    stale.inputs[0].held = stale.inputs[0].pressed = BUTTON_FIRE;
    guest_forge(guest, &stale);
    fake_match_run(match, 1);
    assert_int_equal(gunner_of(guest_player(guest))->shots, 0);
    check_everyone_plays(match, 200);
    fake_match_destroy(match);
}

TEST(a_player_who_is_away_comes_back_to_the_new_level) {
    // It goes before the change, or while it is being told of it.
    for (int seconds_before = 0; seconds_before <= 6; seconds_before += 6) {
        FakeMatch *match = fake_match_create(yard(400, 0), NULL, 1);
        Guest *guest = fake_match_join(match, link_of(60, 0, 0), NULL);
        fake_match_settle(match);
        guest->offline = true;
        fake_match_run(match, seconds_before);
        fake_match_change_level(match, yard(200, 0), NULL);
        fake_match_run(match, 15);
        assert_int_equal(gn_client_state(guest->client), GN_STATE_RESUMING);
        assert_false(room_is_empty(match->room));
        guest->offline = false;
        fake_match_settle(match);
        check_everyone_plays(match, 200);
        assert_int_equal(match->notices[NOTICE_RESUMED], 1);
        assert_int_equal(guest_stats(guest).resumes, 1);
        assert_int_equal(guest_take_events(guest, "level_changed", NULL), 2);
        fake_match_destroy(match);
    }
}

// NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl*,readability-identifier-naming)
const char *__asan_default_options(void);

// NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl*,readability-identifier-naming)
const char *__asan_default_options(void) {
    return "allocator_may_return_null=1";
}

TEST(a_change_that_runs_out_of_memory_leaves_the_match_running) {
    RoomOptions options = fake_room_options();
    options.size = 1000;
    FakeMatch *match = fake_match_create(yard(400, 0), &options, 1);
    Guest *guest = fake_match_join(match, link_of(60, 0, 0), NULL);
    fake_match_settle(match);
    options = match->room->options;
    options.rewind_seconds_max = 7e7; // a history larger than any address space
    assert_false(room_change_level(match->room, &options));
    stage_hold(guest, 0, 1, 1);
    check_everyone_plays(match, 400);
    assert_int_equal(guest_take_events(guest, "level_changed", NULL), 1);
    assert_uncorrected(guest);
    fake_match_destroy(match);
}

static void change_gravity(FakeMatch *match, double gravity) {
    Tuning tuning = match->world->tuning;
    tuning.gravity = gravity;
    room_change_tuning(match->room, &tuning);
}

static void start_swinging(Guest *guest) {
    guest_aim_at(guest, vec3(0, 29.5, 20));
    stage_hold(guest, GN_BUTTON_HOOK | GN_BUTTON_REEL_IN, 0, 2);
    stage_hold(guest, GN_BUTTON_HOOK, 0, 0.5);
    assert_true(ropes_of(guest_player(guest))[0].attached && !walker_of(guest_player(guest))->grounded);
}

TEST(tuning_changes_in_mid_swing_on_one_tick_with_no_correction) {
    const double round_trips[] = {0, 150, 400};
    for (size_t i = 0; i < COUNT_OF(round_trips); i++) {
        FakeMatch *match = fake_match_create(yard(400, 0), NULL, 1);
        Guest *guest = fake_match_join(match, link_of(round_trips[i], 0, 0), NULL);
        fake_match_settle(match);
        start_swinging(guest);
        double before = match->world->tuning.gravity;
        change_gravity(match, 3);
        fake_match_run(match, 1 - match->world->dt);
        assert_near(match->world->tuning.gravity, before, 0);
        change_gravity(match, 50); // overtaken while it waits
        change_gravity(match, 20);
        fake_match_run(match, match->world->dt);
        assert_near(match->world->tuning.gravity, 3, 0);
        fake_match_run(match, 3);
        assert_near(match->world->tuning.gravity, 20, 0);
        assert_near(gn_client_tuning(guest->client, "gravity"), 20, 0);
        assert_false(walker_of(guest_player(guest))->grounded);
        assert_uncorrected(guest);
        assert_int_equal(room_stats(match->room).mismatches, 0);
        fake_match_destroy(match);
    }
}

TEST(a_correction_replays_each_tick_with_the_tuning_that_it_had) {
    FakeMatch *match = fake_match_create(yard(400, 0), NULL, 1);
    Guest *guest = fake_match_join(match, link_of(300, 0, 0), NULL);
    fake_match_settle(match);
    start_swinging(guest);
    change_gravity(match, 3);
    fake_match_run(match, 0.85);
    guest_player(guest)->entity.velocity.x += 1;
    fake_match_run(match, 2);
    assert_int_equal(guest_stats(guest).corrections, 1);
    fake_match_destroy(match);
}

static void keep_jumping(Guest *guest) {
    guest->controls.buttons ^= GN_BUTTON_JUMP;
}

TEST(clients_that_join_or_resume_around_a_change_of_tuning_get_it_too) {
    FakeMatch *match = fake_match_create(yard(400, 0), NULL, 1);
    Guest *returner = fake_match_join(match, link_of(60, 0, 0), NULL);
    fake_match_settle(match);
    match->after_frame = keep_jumping;
    for (int i = 0; i < 30; i++) {
        fake_match_join(match, link_of(60, 0, 0), NULL);
        if (i == 8) change_gravity(match, 3);
        if (i == 9) connection_open(returner->client);
        fake_match_run(match, 0.05);
    }
    fake_match_run(match, 2);
    FOR_EACH_GUEST(guest, match) {
        assert_near(gn_client_tuning(guest->client, "gravity"), 3, 0);
    }
    assert_int_equal(match->notices[NOTICE_RESUMED], 1);
    assert_int_equal(room_stats(match->room).mismatches, 0);
    fake_match_destroy(match);
}

TEST(an_empty_room_takes_tuning_at_once_and_a_new_level_brings_its_own) {
    FakeMatch *match = fake_match_create(yard(400, 0), NULL, 1);
    change_gravity(match, 3);
    assert_near(match->world->tuning.gravity, 3, 0);
    Guest *guest = fake_match_join(match, link_of(60, 0, 0), NULL);
    fake_match_settle(match);
    change_gravity(match, 4);
    fake_match_run(match, 0.5);
    change_gravity(match, 5);
    fake_match_change_level(match, yard(200, 0), NULL);
    fake_match_run(match, 3);
    assert_near(match->world->tuning.gravity, stock_tuning().gravity, 0);
    assert_near(gn_client_tuning(guest->client, "gravity"), stock_tuning().gravity, 0);
    fake_match_destroy(match);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(players_load_the_new_level_without_a_disconnect),
        cmocka_unit_test(a_bot_forgets_the_old_level),
        cmocka_unit_test(whoever_joins_around_a_change_ends_up_on_the_new_level),
        cmocka_unit_test(a_change_in_mid_download_starts_it_again_without_a_backlog),
        cmocka_unit_test(an_input_for_the_old_level_does_nothing_in_the_new_one),
        cmocka_unit_test(a_player_who_is_away_comes_back_to_the_new_level),
        cmocka_unit_test(a_change_that_runs_out_of_memory_leaves_the_match_running),
        cmocka_unit_test(tuning_changes_in_mid_swing_on_one_tick_with_no_correction),
        cmocka_unit_test(a_correction_replays_each_tick_with_the_tuning_that_it_had),
        cmocka_unit_test(clients_that_join_or_resume_around_a_change_of_tuning_get_it_too),
        cmocka_unit_test(an_empty_room_takes_tuning_at_once_and_a_new_level_brings_its_own),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
