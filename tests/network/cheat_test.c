// No cheat gains distance, reach, fire rate or rewind, and lag compensation gives an honest player their due.
#include "support/stage.h"

#include "fake/network.h"
#include "mechanics/aircraft.h"
#include "mechanics/crate.h"
#include "mechanics/rope.h"

// Two players on one spot: guest 0 is honest, and guest 1 cheats.
static FakeMatch *open_contest(Cheat cheat, double kick_score) {
    LevelSource source = {0};
    source_add_floor(&source);
    source_add_box(&source, vec3(0, 15, 20), vec3(60, 30, 4));
    source_add_box(&source, vec3(0, 50, 100), vec3(200, 100, 4));
    stage_spawn(&source, VEC3_ZERO);
    RoomOptions options = fake_room_options();
    options.kick_score = kick_score;
    FakeMatch *match = stage_open(&source, &options, link_of(50, 0, 0), 1);
    client_start_cheating(fake_match_join(match, link_of(50, 0, 0), NULL)->client, cheat);
    fake_match_run(match, 3);
    return match;
}

static void both_hold(FakeMatch *match, uint32_t buttons, double forward, double seconds) {
    match->guests[1].controls = match->guests[0].controls;
    match->guests[1].controls.buttons = buttons;
    match->guests[1].controls.move_forward = forward;
    stage_hold(match->guests, buttons, forward, seconds);
}

static uint64_t count_of(const Guest *guest, uint32_t violation) {
    return guest->wire->seat->conduct.counts[violation];
}

static void finish(FakeMatch *match) {
    for (uint32_t violation = 0; violation < VIOLATION_COUNT; violation++)
        assert_int_equal(count_of(match->guests, violation), 0);
    assert_uncorrected(match->guests);
    fake_match_destroy(match);
}

TEST(twenty_inputs_a_tick_go_no_farther) {
    FakeMatch *match = open_contest(CHEAT_SPEED, 0);
    both_hold(match, 0, 1, 10);
    assert_between(-stage_server_position(&match->guests[1]).z, 1,
                   -stage_server_position(match->guests).z + 0.12);
    assert_true(count_of(&match->guests[1], VIOLATION_FLOOD) > 1000);
    assert_between(match->notices[NOTICE_VIOLATION], 1, 4); // one line in five seconds
    finish(match);
}

TEST(inputs_withheld_and_sent_in_a_burst_go_no_farther) {
    FakeMatch *match = open_contest(CHEAT_NONE, 0);
    for (int burst = 0; burst < 10; burst++) {
        match->guests[1].link.held_until = match->now + 0.1 * burst;
        both_hold(match, 0, 1, 1);
    }
    assert_between(-stage_server_position(&match->guests[1]).z, 1,
                   -stage_server_position(match->guests).z + 0.12);
    finish(match);
}

TEST(each_false_claim_is_refused_for_its_own_reason) {
    const struct {
        Cheat cheat;
        Reason reason;
    } cases[] = {{CHEAT_FAR_HOOK, REASON_OUT_OF_RANGE},
                 {CHEAT_AIR_HOOK, REASON_NO_SURFACE},
                 {CHEAT_WALL_HOOK, REASON_OBSTRUCTED},
                 {CHEAT_ROPE_LENGTH, REASON_BAD_LENGTH}};

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        FakeMatch *match = open_contest(cases[i].cheat, 0);
        Guest *cheater = &match->guests[1];
        guest_aim_at(match->guests, vec3(0, 20, 18));
        for (int attempt = 0; attempt < 5; attempt++) {
            both_hold(match, GN_BUTTON_HOOK, 0, 0.5);
            assert_true(ropes_of(guest_player(match->guests))[0].attached &&
                        !ropes_of(guest_player(cheater))[0].attached);
            both_hold(match, 0, 0, 0.5);
        }
        assert_int_equal(count_of(cheater, cases[i].reason), 5);
        assert_between(cheater->wire->seat->conduct.score, 4, 5);
        assert_int_equal(guest_take_events(cheater, "hook_refused", REASON_NAMES[cases[i].reason]), 5);
        assert_int_equal(guest_stats(cheater).hooks_refused, 5);
        finish(match);
    }
}

static void assert_refused_but_not_scored(FakeMatch *match) {
    const Conduct *conduct = &match->guests->wire->seat->conduct;
    assert_true(guest_take_events(match->guests, "hook_refused", NULL) > 0);
    assert_near(conduct->score, 0, 0);
    fake_match_destroy(match);
}

TEST(a_player_who_was_knocked_aside_is_not_blamed_for_their_hook) {
    for (int ticks = 0; ticks < 5; ticks++) {
        FakeMatch *match = open_contest(CHEAT_NONE, 0);
        match->guests->link = link_of(150, 30, 0);
        fake_match_run(match, 5);
        guest_aim_at(match->guests, vec3(0, 20, 18));
        guest_player(match->guests)->entity.position.z -= 10;
        fake_match_run(match, ticks / 60.0);
        stage_hold(match->guests, GN_BUTTON_HOOK, 0, 1);
        assert_refused_but_not_scored(match);
    }
}

TEST(a_crate_that_came_between_is_not_the_players_fault) {
    FakeMatch *match = open_contest(CHEAT_NONE, 0);
    guest_aim_at(match->guests, vec3(0, 1, 18));
    match->guests->client->match->light = true; // so it will not see it
    Crate *crate = crate_spawn(match->world, &(Placement){vec3(0, 1, 9), 0, vec3_splat(2)});
    crate->entity.asleep = true; // or it would be the player's to predict
    fake_match_run(match, 1);
    stage_hold(match->guests, GN_BUTTON_HOOK, 0, 1);
    assert_refused_but_not_scored(match);
}

TEST(a_release_cannot_be_backdated) {
    FakeMatch *match = open_contest(CHEAT_BACKDATE_RELEASE, 0);
    Guest *cheater = &match->guests[1];
    guest_aim_at(match->guests, vec3(0, 28, 18));
    both_hold(match, GN_BUTTON_HOOK | GN_BUTTON_REEL_IN, 0, 1.5);
    both_hold(match, 0, 0, 4);
    assert_int_equal(guest_take_events(cheater, "hook_refused", "bad_release"), 1);
    assert_int_equal(count_of(cheater, REASON_BAD_RELEASE), 1);
    assert_uncorrected(cheater); // so it flew just as its first, honest inputs said
    finish(match);
}

TEST(refusals_do_not_crowd_out_the_worlds_events) {
    FakeMatch *match = open_contest(CHEAT_NONE, 0);
    Guest *cheater = &match->guests[1];
    cheater->link = link_of(400, 0, 0);
    for (uint32_t tick = 0; tick < 180; tick++) {
        uint32_t now = (uint32_t)match->world->tick;
        InputPacket stale = {.snapshot_tick = now, .newest_tick = now - 2 * INPUT_WINDOW_TICKS, .count = 1};
        for (int copy = 0; copy < 8; copy++)
            guest_forge(cheater, &stale);
        both_hold(match, GN_BUTTON_FIRE, 0, match->world->dt);
    }
    assert_true(count_of(cheater, REASON_BAD_RELEASE) > 2 * EVENT_FEED_MAX);
    assert_true(guest_take_events(cheater, "hook_refused", "bad_release") > 0);
    assert_int_equal(room_stats(match->room).events_lost, 0);
    fake_match_destroy(match);
}

TEST(pressing_on_every_tick_fires_no_faster) {
    FakeMatch *match = open_contest(CHEAT_RAPID_FIRE, 0);
    gun_tuning(&match->world->tuning)->on_foot.damage = 0;
    match->guests->controls.pitch = 60;
    both_hold(match, GN_BUTTON_FIRE, 0, 10);
    both_hold(match, 0, 0, 1);
    assert_near(gunner_of(guest_player(&match->guests[1]))->shots,
                10 * gun_tuning(&match->world->tuning)->on_foot.rate, 1);
    assert_true(gunner_of(guest_player(&match->guests[1]))->shots <=
                gunner_of(guest_player(match->guests))->shots);
    fake_match_destroy(match);
}

TEST(an_operator_can_have_cheats_kicked) {
    FakeMatch *match = open_contest(CHEAT_FAR_HOOK, 5);
    for (int attempt = 0; attempt < 10; attempt++)
        both_hold(match, attempt % 2 ? 0 : GN_BUTTON_HOOK, 0, 0.2);
    assert_int_equal(match->kicks, 0); // five refusals, of which a little has been forgiven
    both_hold(match, GN_BUTTON_HOOK, 0, 0.5);
    assert_contains(gn_client_status_text(match->guests[1].client), "kicked");
    finish(match);
}

// The shooter is at the origin, and the target 4 m away on -Z, with cover from x = 1 on.
static FakeMatch *open_range(double round_trip_ms, Cheat cheat) {
    LevelSource source = {0};
    source_add_box(&source, vec3(0, -0.5, 0), vec3(4000, 1, 4000));
    source_add_box(&source, vec3(6, 1.5, -3), vec3(10, 3, 0.2));
    stage_spawn(&source, vec3(0, 0, -4));
    stage_spawn(&source, VEC3_ZERO);
    FakeMatch *match = stage_open(&source, NULL, link_of(0, 0, 0), 1);
    client_start_cheating(fake_match_join(match, link_of(round_trip_ms, 0, 0), NULL)->client, cheat);
    fake_match_settle(match);
    return match;
}

// Whether a shot at where the target stood hurts them, when it is stepped that long after they were moved to
// cover.
static bool is_hit_after(double seconds, Cheat cheat, bool teleport) {
    FakeMatch *match = open_range(50, cheat);
    Guest *shooter = &match->guests[1];
    Player *target = guest_player(match->guests);
    uint64_t lead = shooter->client->match->prediction.world->tick + 1 - match->world->tick;
    target->entity.position.x = 3;
    target->entity.teleports += teleport;
    fake_match_run(match, seconds - (double)lead / 60);
    stage_hold(shooter, GN_BUTTON_FIRE, 0, match->world->dt);
    stage_hold(shooter, 0, 0, 1);
    bool hit = target->health < match->world->tuning.health.max;
    assert_int_equal(gunner_of(guest_player(shooter))->shots, 1);
    assert_int_equal(count_of(shooter, VIOLATION_REWIND), cheat == CHEAT_REWIND);
    fake_match_destroy(match);
    return hit;
}

TEST(rewind_is_bounded_by_what_the_server_measured) {
    assert_true(is_hit_after(0.067, CHEAT_NONE, false));
    assert_false(is_hit_after(0.3, CHEAT_NONE, false));
    assert_false(is_hit_after(0.3, CHEAT_REWIND, false));
}

TEST(a_cheat_rewinds_no_further_than_an_honest_client) {
    for (int ticks = 4; ticks < 22; ticks++)
        assert_true(is_hit_after(ticks / 60.0, CHEAT_REWIND, false) <=
                    is_hit_after(ticks / 60.0, CHEAT_NONE, false));
}

static uint32_t claim_the_most(Guest *guest, const uint8_t *bytes, size_t size) {
    if (guest != &guest->match->guests[1]) return 1;
    InputPacket packet = {0};
    Stream stream = stream_reader(bytes, size);
    input_packet_serialize(&stream, &packet);
    for (uint32_t i = 0; i < packet.count; i++)
        packet.inputs[i].view_lag = *(uint16_t *)guest->data;
    guest_forge(guest, &packet);
    return 0;
}

// A claim just inside the bound is what an honest client on an unsteady link would make.
TEST(no_claimed_view_is_granted_more_than_the_measured_link_allows) {
    FakeMatch *match = open_range(50, CHEAT_NONE);
    uint16_t claimed, most = 0, honest = match->room->inputs[1].view_lag;
    match->guests[1].data = &claimed;
    match->filter_up = claim_the_most;
    for (claimed = 0; claimed < (uint16_t)(40 * LAG_STEPS); claimed++) {
        fake_match_run(match, 0.05);
        if (match->room->inputs[1].view_lag > most) most = match->room->inputs[1].view_lag;
    }
    assert_between((most - honest) / 60.0 / LAG_STEPS, 0, VIEW_DELAY_SECONDS_MAX + 1 / 60.0);
    assert_between(most / 60.0 / LAG_STEPS, 0.1, 0.25);
    fake_match_destroy(match);
}

TEST(a_claim_slipped_in_behind_later_inputs_is_dropped) {
    static InputBuffer buffer;
    static Claim claims[INPUTS_KEPT][HANDS];
    Reserve reserve = {(uint8_t *)claims, 0, sizeof claims};
    const Input hook = {.held = BUTTON_HOOK, .pressed = BUTTON_HOOK, .claims = {{.made = true}}}, idle = {0};
    for (int slipped = 0; slipped < 2; slipped++) {
        Input taken;
        input_buffer_reset(&buffer, &reserve, 100, (Aim){0});
        for (uint64_t tick = 100; tick < 110; tick++) {
            if (slipped && tick != 101) input_buffer_put(&buffer, tick, &idle, 21);
            input_buffer_take(&buffer, &(World){stock_ruleset(), .tick_rate = 60}, 0, &taken);
        }
        assert_int_equal(input_buffer_put(&buffer, 101, &hook, 21), ARRIVAL_LATE);
        input_buffer_take(&buffer, &(World){stock_ruleset(), .tick_rate = 60}, 0, &taken);
        assert_int_equal(taken.claims[0].made, !slipped);
    }
}

TEST(pressing_again_without_letting_go_does_not_skip_the_cooldown) {
    FakeMatch *match = open_contest(CHEAT_NONE, 0);
    guest_aim_at(match->guests, vec3(0, 20, 18));
    both_hold(match, GN_BUTTON_HOOK, 0, 1);
    Input again = {.aim = aim_toward(vec3(0, 19, 18))};
    again.claims[0] = hook_claim_at(match->world, rope_tuning(&match->world->tuning),
                                    guest_player(match->guests), vec3(0, 20, 18), 0);
    assert_int_equal(hook_claim_check(match->world, rope_tuning(&match->world->tuning),
                                      guest_player(match->guests), 0, &again),
                     REASON_COOLDOWN);
    again.claims[1] = again.claims[0];
    assert_int_equal(hook_claim_check(match->world, rope_tuning(&match->world->tuning),
                                      guest_player(match->guests), 1, &again),
                     REASON_NONE);
    finish(match);
}

TEST(a_respawn_ends_a_targets_history) {
    assert_false(is_hit_after(0.067, CHEAT_NONE, true));
}

TEST(a_jet_at_four_metres_a_tick_can_be_hit) {
    FakeMatch *match = open_range(150, CHEAT_NONE);
    Guest *shooter = &match->guests[1];
    Player *pilot = guest_player(match->guests);
    entity_teleport(&pilot->entity, vec3(400, 30, 0));
    pilot->entity.yaw = 90;
    Aircraft *jet = aircraft_start_flying(match->world, pilot);
    jet->entity.velocity = vec3(-240, 0, 0);
    match->guests->controls.throttle = 1;
    shooter->controls.pitch = 90;
    fake_match_run(match, 0.5);
    double flight_seconds = 29 / gun_tuning(&match->world->tuning)->on_foot.speed + 1.5 / 60;
    while (guest_sees(shooter, jet->entity.id).x > 240 * flight_seconds + 2)
        fake_match_run(match, match->world->dt);
    assert_true(guest_sees(shooter, jet->entity.id).x - jet->entity.position.x >
                15); // far from where it really is
    stage_hold(shooter, GN_BUTTON_FIRE, 0, match->world->dt);
    stage_hold(shooter, 0, 0, 1);
    assert_true(jet->health < aircraft_tuning(&match->world->tuning)->health);
    fake_match_destroy(match);
}

TEST(a_jet_is_hooked_where_it_was_seen_and_held_where_it_is) {
    FakeMatch *match = open_range(150, CHEAT_NONE);
    Guest *holder = &match->guests[1];
    Player *pilot = guest_player(match->guests);
    entity_teleport(&pilot->entity, vec3(90, 56, 0));
    pilot->entity.yaw = 90;
    EntityId jet = aircraft_start_flying(match->world, pilot)->entity.id;
    fake_match_run(match, 0.5);
    while (guest_sees(holder, jet).x > -22)
        fake_match_run(match, match->world->dt);
    guest_aim_at(holder, guest_sees(holder, jet));
    stage_hold(holder, GN_BUTTON_HOOK, 0, 0.2);
    const Rope *rope = &ropes_of(guest_player(holder))[0];
    assert_true(rope->attached && rope->body == jet &&
                rope->length > rope_tuning(&match->world->tuning)->max_length);
    fake_match_run(match, 3);
    assert_true(rope->attached);
    assert_near(rope->length, rope_tuning(&match->world->tuning)->max_length, 1e-9);
    gn_rope drawn = {sizeof drawn};
    assert_true(gn_client_get_rope(holder->client, gn_client_player_id(holder->client), 0, &drawn));
    assert_near(vec3_distance(vec3(drawn.points[0].x, drawn.points[0].y, drawn.points[0].z),
                              guest_sees(holder, gn_client_player_id(holder->client))) +
                    drawn.slack,
                drawn.length, 0.5);
    // It is drawn in the present, but only its pilot is sent all of its state.
    assert_int_equal(gn_client_get_field(holder->client, jet, "health", NULL, 0), 1);
    assert_int_equal(gn_client_get_field(holder->client, jet, "handled", NULL, 0), 0);
    assert_int_equal(gn_client_get_field(match->guests->client, jet, "handled", NULL, 0), 1);
    fake_match_destroy(match);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(twenty_inputs_a_tick_go_no_farther),
        cmocka_unit_test(inputs_withheld_and_sent_in_a_burst_go_no_farther),
        cmocka_unit_test(each_false_claim_is_refused_for_its_own_reason),
        cmocka_unit_test(a_player_who_was_knocked_aside_is_not_blamed_for_their_hook),
        cmocka_unit_test(a_crate_that_came_between_is_not_the_players_fault),
        cmocka_unit_test(a_release_cannot_be_backdated),
        cmocka_unit_test(refusals_do_not_crowd_out_the_worlds_events),
        cmocka_unit_test(pressing_on_every_tick_fires_no_faster),
        cmocka_unit_test(an_operator_can_have_cheats_kicked),
        cmocka_unit_test(rewind_is_bounded_by_what_the_server_measured),
        cmocka_unit_test(a_cheat_rewinds_no_further_than_an_honest_client),
        cmocka_unit_test(no_claimed_view_is_granted_more_than_the_measured_link_allows),
        cmocka_unit_test(a_claim_slipped_in_behind_later_inputs_is_dropped),
        cmocka_unit_test(pressing_again_without_letting_go_does_not_skip_the_cooldown),
        cmocka_unit_test(a_respawn_ends_a_targets_history),
        cmocka_unit_test(a_jet_at_four_metres_a_tick_can_be_hit),
        cmocka_unit_test(a_jet_is_hooked_where_it_was_seen_and_held_where_it_is),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
