// Rooms in which more moves than a snapshot holds, links that cannot take every snapshot, and a busy server.
#include "support/check.h"

#include "support/arena.h"
#include "support/invariants.h"
#include "support/stage.h"

enum { COLUMNS = 5, ROWS = 240, CRATES = COLUMNS * ROWS };

#define ROW_METRES 5.0
#define ORBIT_METRES 1.0

// A street 1.2 km long, from the spawn along +X.
static FakeMatch *open_street(const RoomOptions *options, LinkConditions link, uint32_t guests) {
    LevelSource source = {0};
    source_add_box(&source, vec3(600, -0.5, 0), vec3(1400, 1, 100));
    for (int row = 0; row < ROWS; row++)
        for (int column = 0; column < COLUMNS; column++)
            source_place(&source, "crate", vec3(row * ROW_METRES, 0.5, 8 + column * 5), 0, 1);
    stage_spawn(&source, VEC3_ZERO);
    return stage_open(&source, options, link, guests);
}

static void check_views(FakeMatch *match, bool complete) {
    FOR_EACH_GUEST(guest, match) {
        Error error;
        if (!view_matches_server(guest, complete, &(uint64_t){0}, &error)) fail_msg("%s", error.message);
    }
}

// Each goes round a circle in the air, once in two seconds.
static void stir(FakeMatch *match) {
    SinCos turn = sincos_degrees(180 * match->now);
    FOR_EACH_ENTITY (crate, match->world, KIND_CRATE) {
        uint32_t row = id_index(crate->id) / COLUMNS, column = id_index(crate->id) % COLUMNS;
        entity_claim(match->world, crate, 0, false);
        crate->position =
            vec3(row * ROW_METRES + ORBIT_METRES * turn.cos, 20, 8 + column * 5 + ORBIT_METRES * turn.sin);
        crate->velocity = vec3_scale(vec3(-turn.sin, 0, turn.cos), ORBIT_METRES * 3.14159);
    }
    check_views(match, false);
}

static gn_id crate_at(const FakeMatch *match, double metres) {
    return world_slot(match->world, KIND_CRATE, (uint32_t)(metres / ROW_METRES) * COLUMNS)->id;
}

static bool sees(const Guest *guest, gn_id id) {
    return gn_client_get_body(guest->client, id, &(gn_body){sizeof(gn_body)});
}

static uint32_t updates_in_a_second(FakeMatch *match, gn_id id) {
    const Replica *replica = &match->guests->client->match->replica;
    uint32_t count = 0;
    for (uint32_t tick = 0; tick < match->world->tick_rate; tick++) {
        uint64_t before = replica_newest_tick(replica, id_kind((EntityId)id), id_index((EntityId)id));
        fake_match_run(match, match->world->dt);
        count += replica_newest_tick(replica, id_kind((EntityId)id), id_index((EntityId)id)) != before;
    }
    return count;
}

TEST(rates_fall_with_distance_and_the_far_is_not_sent) {
    FakeMatch *match = open_street(NULL, link_of(50, 0, 0), 1);
    match->after_tick = stir;
    fake_match_run(match, 3);
    assert_int_equal(updates_in_a_second(match, crate_at(match, 20)), 60);
    assert_in_range(updates_in_a_second(match, crate_at(match, 70)), 29, 31);
    assert_in_range(updates_in_a_second(match, crate_at(match, 110)), 14, 16);
    assert_int_equal(updates_in_a_second(match, crate_at(match, 600)), 0);
    assert_false(sees(match->guests, crate_at(match, 600)));
    assert_in_range(gn_client_list(match->guests->client, GN_KIND_CRATE, NULL, 0), 110, 155);
    fake_match_destroy(match);
}

TEST(things_enter_and_leave_once_as_the_player_passes_and_all_return_when_the_crowd_rests) {
    FakeMatch *match = open_street(NULL, link_of(100, 20, 10), 1);
    Guest *guest = match->guests;
    match->after_tick = stir;
    fake_match_run(match, 3);
    gn_id watched = crate_at(match, 500);
    uint32_t changes = 0;
    bool was_seen = false;
    for (int tick = 0; tick < 600; tick++) {
        guest_player(guest)->entity.position.x = tick * 1.6;
        fake_match_run(match, match->world->dt);
        bool seen = sees(guest, watched);
        changes += seen != was_seen;
        was_seen = seen;
        if (seen) assert_vec3_near(guest_sees(guest, watched), vec3(500, 20, 8), 1.5 * ORBIT_METRES);
        if (fabs(tick * 1.6 - 500) < 60) assert_true(seen);
    }
    assert_int_equal(changes, 2);
    match->after_tick = NULL;
    fake_match_run(match, 10);
    assert_int_equal(gn_client_list(guest->client, GN_KIND_CRATE, NULL, 0), CRATES);
    check_views(match, true);
    fake_match_destroy(match);
}

TEST(what_the_player_hooks_is_in_every_snapshot_however_far) {
    RoomOptions options = fake_room_options();
    rope_tuning(&options.tuning)->max_length = 200;
    FakeMatch *match = open_street(&options, link_of(50, 0, 0), 1);
    Guest *guest = match->guests;
    match->after_tick = stir;
    fake_match_run(match, 2);
    gn_id hooked = crate_at(match, 110);
    guest->controls.buttons = GN_BUTTON_HOOK;
    fake_match_run(match, 0.5);
    ropes_of(guest_player(guest))[0] = (Rope){.attached = true, .body = (EntityId)hooked, .length = 200};
    fake_match_run(match, 0.2);
    assert_int_equal(updates_in_a_second(match, hooked), 60);
    assert_in_range(updates_in_a_second(match, crate_at(match, 115)), 1, 16);
    fake_match_destroy(match);
}

TEST(what_is_seldom_sent_is_still_drawn_smoothly) {
    RoomOptions options = fake_room_options();
    options.snapshot_rate = 20;
    FakeMatch *match = open_street(&options, link_of(50, 0, 0), 1);
    match->after_tick = stir;
    fake_match_run(match, 4);
    gn_id id = crate_at(match, 110);
    assert_in_range(updates_in_a_second(match, id), 4, 6);
    Vec3 before = guest_sees(match->guests, id);
    for (int tick = 0; tick < 120; tick++) {
        fake_match_run(match, match->world->dt);
        Vec3 now = guest_sees(match->guests, id);
        assert_between(vec3_distance(now, before) * 60, 2.5, 4.5); // it moves at 3.14 m/s
        assert_near(vec3_distance(now, vec3(110, 20, 8)), ORBIT_METRES, 0.3);
        before = now;
    }
    fake_match_destroy(match);
}

static FakeMatch *open_city(RoomOptions options, uint32_t bots, LinkConditions link) {
    FakeMatch *match = fake_match_open("city", &options, 1);
    while (bots--)
        fake_match_add_bot(match, link, BEHAVIOR_SWING, CHEAT_NONE);
    fake_match_settle(match);
    return match;
}

static double snapshots_a_second(FakeMatch *match) {
    uint64_t before = room_stats(match->room).snapshots;
    fake_match_run(match, 1);
    return (double)(room_stats(match->room).snapshots - before) / match->guest_count;
}

static uint32_t count_packet(Guest *guest, const uint8_t *bytes, size_t size) {
    *(uint32_t *)guest->match->data += size && bytes[0] == MESSAGE_INPUTS;
    return 1;
}

TEST(low_rates_are_spread_over_the_ticks_and_cost_no_correction) {
    RoomOptions options = fake_room_options();
    options.snapshot_rate = 20;
    options.input_rate = 30;
    FakeMatch *match = open_city(options, 12, link_of(80, 0, 0));
    uint32_t packets = 0;
    match->data = &packets;
    match->filter_up = count_packet;
    for (int tick = 0; tick < 600; tick++) {
        uint64_t before = room_stats(match->room).snapshots;
        fake_match_run(match, match->world->dt);
        assert_int_equal(room_stats(match->room).snapshots - before, 4);
    }
    assert_near(packets, 12 * 300, 12);
    assert_int_equal(fake_match_totals(match).corrections, 0);
    assert_near(guest_stats(match->guests).loss, 0, 0);
    fake_match_destroy(match);
}

TEST(a_choked_link_gets_fewer_snapshots_until_it_clears) {
    const LinkConditions choked[] = {link_of(60, 0, 60), link_of(700, 0, 0)};
    for (size_t i = 0; i < COUNT_OF(choked); i++) {
        FakeMatch *match = open_city(fake_room_options(), 1, link_of(60, 0, 20));
        fake_match_run(match, 10);
        assert_near(snapshots_a_second(match), 60, 0);
        match->guests->link = choked[i];
        fake_match_run(match, 9);
        assert_near(snapshots_a_second(match), 15, 0);
        match->guests->link = link_of(60, 0, 0);
        fake_match_run(match, 20);
        assert_near(snapshots_a_second(match), 60, 0);
        assert_int_equal(guest_stats(match->guests).resumes, 0);
        fake_match_destroy(match);
    }
}

TEST(shedding_load_lowers_every_rate_and_is_not_taken_for_loss) {
    FakeMatch *match = open_city(fake_room_options(), 4, link_of(60, 0, 0));
    room_shed_load(match->room, 1);
    assert_near(snapshots_a_second(match), 30, 0);
    room_shed_load(match->room, SNAPSHOT_HALVINGS_MAX);
    fake_match_run(match, 5);
    assert_near(snapshots_a_second(match), 15, 0);
    assert_near(guest_stats(match->guests).loss, 0, 0.01);
    room_shed_load(match->room, 0);
    assert_near(snapshots_a_second(match), 60, 0);
    assert_int_equal(fake_match_totals(match).corrections + match->notices[NOTICE_VIOLATION], 0);
    fake_match_destroy(match);
}

TEST(sixty_four_swingers_cost_at_most_three_bytes_each) {
    FakeMatch *match = open_city(fake_room_options(), 64, link_of(100, 0, 0));
    gn_stats before = fake_match_totals(match);
    fake_match_run(match, 3);
    gn_stats after = fake_match_totals(match);
    double snapshots = (double)(after.snapshots - before.snapshots);
    assert_between((double)(after.entities_seen - before.entities_seen) / snapshots, 16, 32);
    assert_between((double)(after.bytes_down - before.bytes_down) / snapshots / 63, 1, 3);
    fake_match_destroy(match);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rates_fall_with_distance_and_the_far_is_not_sent),
        cmocka_unit_test(
            things_enter_and_leave_once_as_the_player_passes_and_all_return_when_the_crowd_rests),
        cmocka_unit_test(what_the_player_hooks_is_in_every_snapshot_however_far),
        cmocka_unit_test(what_is_seldom_sent_is_still_drawn_smoothly),
        cmocka_unit_test(low_rates_are_spread_over_the_ticks_and_cost_no_correction),
        cmocka_unit_test(a_choked_link_gets_fewer_snapshots_until_it_clears),
        cmocka_unit_test(shedding_load_lowers_every_rate_and_is_not_taken_for_loss),
        cmocka_unit_test(sixty_four_swingers_cost_at_most_three_bytes_each),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
