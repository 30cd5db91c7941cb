// What goes wrong between client and server, and how it comes right again.
#include "support/stage.h"

#include "mechanics/crate.h"
#include "simulation/simulation.h"

static FakeMatch *open_yard(const RoomOptions *options, double round_trip_ms, uint32_t players) {
    LevelSource source = {0};
    source_add_box(&source, vec3(0, -0.5, 0), vec3(4000, 1, 4000));
    source_add_box(&source, vec3(0, 30, 20), vec3(40, 1, 10));
    source_place(&source, "crate", vec3(0, 0.5, -10), 0, 1);
    stage_spawn(&source, VEC3_ZERO);
    stage_spawn(&source, vec3(10, 0, 0));
    return stage_open(&source, options, link_of(round_trip_ms, 0, 0), players);
}

// Ticks of input that the server holds as it is about to step.
static double buffered(const Guest *guest) {
    const InputBuffer *inputs = &guest->wire->seat->inputs;
    return (double)inputs->newest_tick - (double)inputs->next_tick + 2;
}

static void check_buffer_stays_short(Guest *guest, double seconds) {
    for (int tick = 0; tick < seconds * 60; tick++) {
        fake_match_run(guest->match, guest->match->world->dt);
        assert_between(buffered(guest), 1, 3);
    }
}

TEST(the_input_buffer_is_short_again_after_a_stall) {
    const double stalls[] = {0.25, 0.5, 1, 2.5}, clock_rates[] = {1, 0.99, 1.01};
    for (size_t i = 0; i < COUNT_OF(stalls) * COUNT_OF(clock_rates); i++) {
        FakeMatch *match = open_yard(NULL, 80, 1);
        Guest *guest = match->guests;
        guest->clock_rate = clock_rates[i % 3];
        check_buffer_stays_short(guest, 10);
        guest->link.held_until = match->now + stalls[i / 3];
        stage_hold(guest, 0, 1, stalls[i / 3] + 2);
        check_buffer_stays_short(guest, 10);
        assert_int_equal(guest_stats(guest).resumes, 0);
        assert_near(guest->wire->seat->conduct.score, 0, 0);
        fake_match_destroy(match);
    }
}

TEST(the_clock_follows_a_change_of_route) {
    FakeMatch *match = open_yard(NULL, 40, 1);
    const double round_trips[] = {400, 40, 140, 40};
    for (size_t i = 0; i < COUNT_OF(round_trips); i++) {
        match->guests->link = link_of(round_trips[i], 0, 0);
        stage_hold(match->guests, 0, 1, 5);
        check_buffer_stays_short(match->guests, 2);
    }
    fake_match_destroy(match);
}

// Loses six packets, and delivers the next three times.
static uint32_t lose_then_repeat(Guest *guest, const uint8_t *bytes, size_t size) {
    (void)bytes;
    (void)size;
    int packet = (*(int *)guest->data)++;
    return packet < 6 ? 0 : packet == 6 ? 3 : 1;
}

TEST(a_late_press_acts_exactly_once) {
    const uint32_t buttons[] = {GN_BUTTON_THROW, GN_BUTTON_FIRE, GN_BUTTON_HOOK};
    for (size_t i = 0; i < COUNT_OF(buttons); i++) {
        FakeMatch *match = open_yard(NULL, 50, 1);
        Guest *guest = match->guests;
        int packets = 0;
        guest->data = &packets;
        guest_aim_at(guest, vec3(0, 29.5, 20));
        match->filter_up = lose_then_repeat;
        stage_hold(guest, buttons[i], 0, match->world->dt);
        stage_hold(guest, buttons[i] & GN_BUTTON_HOOK, 0, 10);
        const Player *player = guest_player(guest);
        assert_int_equal(thrower_of(player)->throws + gunner_of(player)->shots + ropes_of(player)[0].presses,
                         1);
        assert_int_equal(ropes_of(player)[0].attached, buttons[i] == GN_BUTTON_HOOK);
        assert_true(room_stats(match->room).inputs_late > 0);
        assert_int_equal(
            guest_take_events(guest, (const char *[]){"boomerang_thrown", "bullet_fired", "hook_attached"}[i],
                              NULL),
            1);
        assert_near(guest->wire->seat->conduct.score, 0, 0);
        fake_match_destroy(match);
    }
}

static void check_push_is_seen(FakeMatch *match) {
    const Entity *crate = world_slot(match->world, KIND_CRATE, 0);
    double start = crate->position.z;
    stage_hold(match->guests, GN_BUTTON_GRAB, 1, 4);
    stage_hold(match->guests, 0, 0, 2);
    assert_true(crate->position.z < start - 3);
    FOR_EACH_GUEST(guest, match) {
        assert_vec3_near(guest_sees(guest, crate->id), crate->position, 1e-9);
        assert_uncorrected(guest);
    }
}

TEST(a_frame_hitch_does_not_drop_the_rope) {
    FakeMatch *match = open_yard(NULL, 50, 1);
    Guest *guest = match->guests;
    guest_aim_at(guest, vec3(0, 29.5, 20));
    stage_hold(guest, GN_BUTTON_HOOK, 0, 1);
    for (int ticks = 1; ticks < 100; ticks += 1 + ticks / 4) {
        guest->asleep = true;
        fake_match_run(match, ticks / 60.0);
        guest->asleep = false;
        fake_match_run(match, 1);
        assert_true(ropes_of(guest_player(guest))[0].attached);
    }
    fake_match_destroy(match);
}

TEST(a_late_release_counts_even_if_the_button_is_down_again) {
    FakeMatch *match = open_yard(NULL, 50, 1);
    Guest *guest = match->guests;
    guest_aim_at(guest, vec3(0, 29.5, 20));
    stage_hold(guest, GN_BUTTON_HOOK, 0, 1);
    guest->uplink_held_until = match->now + 0.3;
    stage_hold(guest, 0, 0, 0.1);
    stage_hold(guest, GN_BUTTON_HOOK, 0, 1);
    assert_false(ropes_of(guest_player(guest))[0].attached);
    assert_near(guest->wire->seat->conduct.score, 0, 0);
    fake_match_destroy(match);
}

typedef struct {
    uint64_t released_tick, hooked_tick;
    double lost_until;
} Grips;

static void note_grips(FakeMatch *match) {
    Grips *grips = match->data;
    match->guests->link.loss = match->now < grips->lost_until;
    for (const Event *event = match->world->events; event < match->world->events + match->world->event_count;
         event++) {
        if (event->type == &EVENT_HOOK_RELEASED) grips->released_tick = match->world->tick;
        if (event->type == &EVENT_HOOK_ATTACHED) grips->hooked_tick = match->world->tick;
    }
}

// The player swings, lets go early in the stall, and hooks again once the cooldown is over. By then the
// server, which has kept them on the rope, has them metres away. A cheat could stall on purpose, so the
// server's own cooldown must still be whole. A stall holds packets back, or loses them.
TEST(a_stall_over_a_release_and_the_next_hook_costs_no_hook_and_skips_no_cooldown) {
    const double stalls[] = {0.2, 0.45, 0.6, 0.9, 1.6};
    const uint32_t rates[] = {20, 60, 128};
    for (int i = 0; i < 5 * 3 * 2; i++) {
        RoomOptions options = fake_room_options();
        options.tick_rate = options.snapshot_rate = rates[i / 5 % 3];
        LevelSource source = {0};
        source_add_floor(&source);
        source_add_box(&source, vec3(0, 30, 0), vec3(200, 1, 200));
        stage_spawn(&source, VEC3_ZERO);
        FakeMatch *match = stage_open(&source, &options, link_of(50, 0, 0), 1);
        Guest *guest = match->guests;
        Grips grips = {0};
        match->data = &grips;
        match->after_tick = note_grips;
        guest_aim_at(guest, vec3(0, 29.5, -30));
        stage_hold(guest, GN_BUTTON_HOOK | GN_BUTTON_REEL_IN, 1, 2);
        GridPoint first = ropes_of(guest_player(guest))[0].anchor;
        if (i < 15)
            guest->uplink_held_until = match->now + stalls[i % 5];
        else
            grips.lost_until = match->now + stalls[i % 5];
        guest->link.loss = i >= 15;
        stage_hold(guest, 0, 1, 0.36);
        guest->controls.pitch = 70;
        stage_hold(guest, GN_BUTTON_HOOK, 1, 2);

        const Rope *rope = &ropes_of(guest_player(guest))[0];
        assert_true(rope->attached && rope->anchor.z != first.z);
        assert_true(ropes_of(prediction_player(&guest->client->match->prediction))[0].attached);
        assert_between((double)(grips.hooked_tick - grips.released_tick) / options.tick_rate, 0.296, 0.41);
        assert_int_equal(guest_take_events(guest, "hook_refused", NULL), 0);
        assert_near(guest->wire->seat->conduct.score, 0, 0);
        fake_match_destroy(match);
    }
}

TEST(a_stalled_uplink_is_no_flood) {
    RoomOptions options = fake_room_options();
    options.tick_rate = options.snapshot_rate = 128;
    FakeMatch *match = open_yard(&options, 50, 1);
    match->guests->uplink_held_until = match->now + 4.5;
    stage_hold(match->guests, 0, 1, 6);
    assert_true(room_stats(match->room).inputs_stale > 0);
    assert_near(match->guests->wire->seat->conduct.score, 0, 0);
    fake_match_destroy(match);
}

TEST(a_shot_that_never_happened_does_not_hide_the_next) {
    FakeMatch *match = open_yard(NULL, 200, 1);
    Guest *guest = match->guests;
    guest->controls.pitch = 45;
    world_hurt(match->world, &guest_player(guest)->entity, (Wound){1000, "test"});
    stage_hold(guest, GN_BUTTON_FIRE, 0, 0.02);
    stage_hold(guest, 0, 0, 3);
    assert_int_equal(guest_take_events(guest, "bullet_fired", NULL), 1);
    assert_int_equal(gunner_of(guest_player(guest))->shots, 0);
    stage_hold(guest, GN_BUTTON_FIRE, 0, 0.02);
    stage_hold(guest, 0, 0, 1);
    assert_int_equal(guest_take_events(guest, "bullet_fired", NULL), 1);
    fake_match_destroy(match);
}

TEST(a_stall_does_not_carry_a_shot_through_a_wall) {
    const double stalls[] = {0, 0.2, 0.5, 1, 1.8, 3};
    for (size_t i = 0; i < COUNT_OF(stalls); i++) {
        LevelSource source = {0};
        source_add_floor(&source);
        source_add_box(&source, vec3(0, 2, -10), vec3(10, 4, 1));
        source_add_box(&source, vec3(0, 2, -100), vec3(10, 4, 1));
        stage_spawn(&source, VEC3_ZERO);
        RoomOptions options = fake_room_options();
        gun_tuning(&options.tuning)->on_foot.speed = 20;
        gun_tuning(&options.tuning)->on_foot.lifetime = 10;
        FakeMatch *match = stage_open(&source, &options, link_of(50, 0, 0), 1);
        Guest *guest = match->guests;
        stage_hold(guest, GN_BUTTON_FIRE, 0, 0.02);
        stage_hold(guest, 0, 0, 0.2);
        guest->asleep = true;
        fake_match_run(match, stalls[i]);
        guest->asleep = false;
        fake_match_run(match, 6);
        assert_int_equal(guest_take_events(guest, "bullet_hit", NULL), 1);
        fake_match_destroy(match);
    }
}

static void keep_wires_alive(FakeMatch *match) {
    for (Wire *wire = match->wires; wire; wire = wire->next)
        wire->heard_at = match->now;
}

TEST(a_first_join_that_breaks_off_is_tried_again) {
    FakeMatch *match = fake_match_open("playground", NULL, 1);
    Guest *guest = fake_match_join(match, link_of(200, 0, 0), NULL);
    while (!guest->wire || !guest->wire->greeted)
        fake_match_run(match, 0.02);
    guest->wire->cut = true;
    fake_match_run(match, 20);
    assert_int_equal(gn_client_state(guest->client), GN_STATE_PLAYING);
    assert_int_equal(match->notices[NOTICE_JOINED], 1);
    fake_match_destroy(match);
}

TEST(a_return_that_breaks_off_keeps_the_place) {
    FakeMatch *match = open_yard(NULL, 200, 1);
    Guest *guest = match->guests;
    gn_id before = gn_client_player_id(guest->client);
    guest->offline = true;
    fake_match_run(match, 6);
    guest->offline = false;
    while (!guest->wire->seat)
        fake_match_run(match, match->world->dt);
    guest->offline = true;
    match->after_tick = keep_wires_alive;
    fake_match_run(match, 15);
    guest->offline = false;
    fake_match_run(match, 3);
    assert_int_equal(gn_client_state(guest->client), GN_STATE_PLAYING);
    assert_int_equal(gn_client_player_id(guest->client), before);
    fake_match_destroy(match);
}

TEST(a_press_during_the_cooldown_gives_one_event) {
    FakeMatch *match = open_yard(NULL, 50, 1);
    Guest *guest = match->guests;
    guest_aim_at(guest, vec3(0, 29.5, 20));
    stage_hold(guest, GN_BUTTON_HOOK, 0, 1);
    stage_hold(guest, 0, 0, 0.1);
    assert_int_equal(guest_take_events(guest, "hook_released", NULL), 1);
    stage_hold(guest, GN_BUTTON_HOOK, 0, 1);
    gn_event event = {sizeof event};
    assert_true(gn_client_poll_event(guest->client, &event));
    assert_string_equal(event.reason, "cooldown");
    assert_false(gn_client_poll_event(guest->client, &event));
    fake_match_destroy(match);
}

TEST(a_crate_that_idled_for_minutes_is_seen_to_move) {
    FakeMatch *match = open_yard(NULL, 50, 2);
    fake_match_run(match, 40000 / 60.0);
    check_push_is_seen(match);
    fake_match_run(match, 70000 / 60.0);
    check_push_is_seen(match);
    fake_match_destroy(match);
}

TEST(play_goes_on_while_every_counter_wraps) {
    const uint64_t wraps[] = {1 << 16, UINT64_C(1) << 31, UINT64_C(1) << 32};
    for (size_t i = 0; i < COUNT_OF(wraps); i++) {
        RoomOptions options = fake_room_options();
        options.first_tick = wraps[i] - 600;
        FakeMatch *match = open_yard(&options, 50, 2);
        fake_match_run(match, (double)(wraps[i] - 100 - match->world->tick) / 60);
        Guest *guest = match->guests;
        EventFeed *events = &guest->wire->seat->events;
        events->first = events->next = guest->client->match->next_event = UINT16_MAX - 2;
        world_slot(match->world, KIND_BULLET, 0)->id =
            entity_id(KIND_BULLET, 0, (1 << ID_GENERATION_BITS) - 1);
        guest[1].controls.buttons = GN_BUTTON_FIRE;
        guest->controls.yaw = 180;
        stage_hold(guest, GN_BUTTON_FIRE, 0, 1);
        guest->controls.yaw = 0;
        check_push_is_seen(match);
        assert_true(events->first < 100 && events->first == events->next);
        fake_match_destroy(match);
    }
}

TEST(a_player_may_first_appear_on_any_tick_around_a_wrap) {
    enum { ARRIVALS = 8 };

    RoomOptions options = fake_room_options();
    options.first_tick = (UINT64_C(1) << 32) - 120;
    FakeMatch *match = fake_match_create(fake_level_open("playground", &options.tuning), &options, 1);
    Guest *guest = fake_match_join(match, link_of(20, 0, 0), NULL);
    for (uint32_t arrived = 0; arrived < ARRIVALS; fake_match_run(match, match->world->dt))
        if (match->world->tick + ARRIVALS / 2 >= UINT64_C(1) << 32)
            room_add_puppet(match->room, "falling", 100 + arrived++)->entity.position.y += 20;
    fake_match_run(match, 1);
    assert_int_equal(gn_client_list(guest->client, GN_KIND_PLAYER, NULL, 0), ARRIVALS + 1);
    fake_match_destroy(match);
}

TEST(a_reused_slot_is_a_new_crate) {
    FakeMatch *match = open_yard(NULL, 100, 2);
    Guest *holder = match->guests, *watcher = holder + 1;
    guest_aim_at(holder, vec3(0, 0.5, -10));
    stage_hold(holder, GN_BUTTON_HOOK, 0, 1);
    Crate *crate = (Crate *)world_slot(match->world, KIND_CRATE, 0);
    EntityId old_id = crate->entity.id;
    assert_int_equal(ropes_of(guest_player(holder))[0].body, old_id);
    crate_remove(match->world, crate);
    match->world->pools[KIND_CRATE].placed = 0; // or else its slot would be the last to be used again
    assert_ptr_equal(crate_spawn(match->world, &(Placement){vec3(20, 0.5, -10), 0, vec3_splat(1)}), crate);

    for (int tick = 0; tick < 120; tick++) {
        holder->link.loss = watcher->link.loss = tick < 10;
        fake_match_run(match, match->world->dt);
        FOR_EACH_GUEST(guest, match) {
            gn_id shown;
            assert_int_equal(gn_client_list(guest->client, GN_KIND_CRATE, &shown, 1), 1);
            assert_vec3_near(guest_sees(guest, shown), vec3(shown == old_id ? 0 : 20, 0.5, -10), 0.01);
            assert_true(tick < 60 || shown == crate->entity.id);
        }
    }
    assert_false(gn_client_get_rope(holder->client, gn_client_player_id(holder->client), 0,
                                    &(gn_rope){sizeof(gn_rope)}));
    assert_int_equal(guest_take_events(holder, "hook_released", "anchor_gone"), 1);
    fake_match_destroy(match);
}

TEST(a_crate_like_its_slots_last_keeps_its_size) {
    FakeMatch *match = open_yard(NULL, 50, 1);
    for (int round = 0; round < 40; round++) {
        double size = 1 + round / 2 % 2; // in pairs, so that every other one is like the last
        Crate *crate = crate_spawn(match->world, &(Placement){vec3(20, 9, -10), 0, vec3_splat(size)});
        fake_match_run(match, 20 / 60.0);
        gn_body body = {sizeof body};
        assert_true(gn_client_get_body(match->guests->client, crate->entity.id, &body));
        assert_near(body.half_size.x, size / 2, 0.01);
        crate_remove(match->world, crate);
        fake_match_run(match, (1 + round) / 60.0);
    }
    fake_match_destroy(match);
}

TEST(a_refused_hook_leaves_no_ghost_rope) {
    FakeMatch *match = open_yard(NULL, 200, 1);
    Guest *guest = match->guests;
    gn_rope rope = {sizeof rope};
    guest_aim_at(guest, vec3(0, 0.5, -10));
    stage_hold(guest, GN_BUTTON_HOOK, 0, 0.05);
    assert_true(gn_client_get_rope(guest->client, gn_client_player_id(guest->client), 0, &rope));
    crate_remove(match->world, (Crate *)world_slot(match->world, KIND_CRATE, 0));
    fake_match_run(match, 1);
    assert_false(gn_client_get_rope(guest->client, gn_client_player_id(guest->client), 0, &rope));
    assert_int_equal(guest_take_events(guest, "hook_refused", "no_surface"), 1);
    assert_int_equal(guest_stats(guest).corrections_refused_claim, 1);
    assert_near(guest->wire->seat->conduct.score, 0, 0);
    fake_match_destroy(match);
}

TEST(a_player_who_vanishes_comes_back_as_the_same_player) {
    FakeMatch *match = open_yard(NULL, 50, 1);
    Guest *guest = match->guests;
    Player *player = guest_player(guest);
    player->score = 7;
    guest->controls.yaw = 90;
    stage_hold(guest, 0, 1, 10);
    Wire *old_wire = guest->wire;
    guest->asleep = guest->offline = true;
    fake_match_run(match, 20);
    assert_int_equal(match->notices[NOTICE_DROPPED], 1);
    Vec3 left_at = player->entity.position;
    guest->asleep = guest->offline = false;
    fake_match_run(match, 0.5);
    assert_ptr_not_equal(guest->wire, old_wire);
    assert_ptr_equal(guest_player(guest), player);
    assert_between(left_at.x - player->entity.position.x, 0.1, 3.5);
    gn_player seen = {sizeof seen};
    assert_true(gn_client_get_player(guest->client, player->entity.id, &seen) && seen.score == 7);
    fake_match_destroy(match);
}

TEST(a_new_connection_takes_over_and_the_old_one_is_ignored) {
    FakeMatch *match = open_yard(NULL, 50, 1);
    Guest *old = match->guests;
    stage_hold(old, 0, -1, 1);
    Guest *fresh = fake_match_join(
        match, old->link,
        &(gn_client_options){sizeof(gn_client_options), .resume_token = gn_client_resume_token(old->client)});
    fake_match_run(match, 2);
    assert_int_equal(gn_client_player_id(fresh->client), gn_client_player_id(old->client));
    assert_contains(gn_client_status_text(old->client), "another connection");
    assert_vec3_near(guest_player(fresh)->entity.velocity, VEC3_ZERO, 0);
    assert_int_equal(room_stats(match->room).players, 1);
    fake_match_destroy(match);
}

TEST(a_place_is_kept_for_thirty_seconds_and_no_longer) {
    RoomOptions options = fake_room_options();
    options.size = 1;
    FakeMatch *match = open_yard(&options, 50, 1);
    Guest *lost = match->guests;
    lost->offline = true;
    fake_match_run(match, 29);
    assert_int_equal(gn_client_state(lost->client), GN_STATE_RESUMING);
    Guest *early = fake_match_join(match, lost->link, NULL);
    fake_match_run(match, 8);
    assert_int_equal(gn_client_close_reason(early->client), GN_CLOSE_FULL);
    assert_contains(gn_client_status_text(lost->client), "lost");
    Guest *later = fake_match_join(match, lost->link, NULL);
    fake_match_run(match, 1);
    assert_int_equal(gn_client_state(later->client), GN_STATE_PLAYING);
    fake_match_destroy(match);
}

TEST(another_simulation_version_plays_on_exact_state_unless_refused) {
    for (int strict = 0; strict < 2; strict++) {
        RoomOptions options = fake_room_options();
        options.refuse_other_simulations = strict;
        FakeMatch *match = open_yard(&options, 50, 0);
        Guest *guest = fake_match_join(match, link_of(50, 0, 0), NULL);
        guest->client->hello.simulation_version = SIMULATION_VERSION + 1;
        fake_match_run(match, 3);
        RoomStats stats = room_stats(match->room);
        assert_int_equal(gn_client_state(guest->client), strict ? GN_STATE_CLOSED : GN_STATE_PLAYING);
        assert_int_equal(stats.exact_states, stats.snapshots);
        if (strict) assert_contains(gn_client_status_text(guest->client), "simulation version");
        fake_match_destroy(match);
    }
}

static void delay_the_first_snapshots(FakeMatch *match) {
    Guest *guest = match->guests;
    guest->link = link_of(gn_client_state(guest->client) == GN_STATE_LOADING ? 2000 : 0, 0, 0);
}

static uint32_t lose_the_first_inputs(Guest *guest, const uint8_t *bytes, size_t size) {
    return size && bytes[0] == MESSAGE_INPUTS && guest_stats(guest).snapshots > 10;
}

TEST(a_client_whose_clock_starts_from_a_stale_snapshot_catches_up) {
    FakeMatch *match = fake_match_open("playground", NULL, 1);
    Guest *guest = fake_match_join(match, link_of(0, 0, 0), NULL);
    match->after_tick = delay_the_first_snapshots;
    match->filter_up = lose_the_first_inputs;
    fake_match_settle(match);
    assert_int_equal(guest->wire->seat->inputs.last_tick, match->world->tick);
    assert_between(guest_stats(guest).input_buffer, 1, 3);
    fake_match_destroy(match);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_input_buffer_is_short_again_after_a_stall),
        cmocka_unit_test(the_clock_follows_a_change_of_route),
        cmocka_unit_test(a_late_press_acts_exactly_once),
        cmocka_unit_test(a_frame_hitch_does_not_drop_the_rope),
        cmocka_unit_test(a_late_release_counts_even_if_the_button_is_down_again),
        cmocka_unit_test(a_stall_over_a_release_and_the_next_hook_costs_no_hook_and_skips_no_cooldown),
        cmocka_unit_test(a_stalled_uplink_is_no_flood),
        cmocka_unit_test(a_shot_that_never_happened_does_not_hide_the_next),
        cmocka_unit_test(a_stall_does_not_carry_a_shot_through_a_wall),
        cmocka_unit_test(a_first_join_that_breaks_off_is_tried_again),
        cmocka_unit_test(a_return_that_breaks_off_keeps_the_place),
        cmocka_unit_test(a_press_during_the_cooldown_gives_one_event),
        cmocka_unit_test(a_crate_that_idled_for_minutes_is_seen_to_move),
        cmocka_unit_test(play_goes_on_while_every_counter_wraps),
        cmocka_unit_test(a_player_may_first_appear_on_any_tick_around_a_wrap),
        cmocka_unit_test(a_reused_slot_is_a_new_crate),
        cmocka_unit_test(a_crate_like_its_slots_last_keeps_its_size),
        cmocka_unit_test(a_refused_hook_leaves_no_ghost_rope),
        cmocka_unit_test(a_player_who_vanishes_comes_back_as_the_same_player),
        cmocka_unit_test(a_new_connection_takes_over_and_the_old_one_is_ignored),
        cmocka_unit_test(a_place_is_kept_for_thirty_seconds_and_no_longer),
        cmocka_unit_test(another_simulation_version_plays_on_exact_state_unless_refused),
        cmocka_unit_test(a_client_whose_clock_starts_from_a_stale_snapshot_catches_up),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
