// Weapons and touch over bad links. link_table measures the same for longer.
#include "mechanics/gun.h"
#include "support/duel.h"
#include "support/games.h"
#include "support/stage.h"

TEST(shots_that_hit_on_screen_count_on_slow_links) {
    assert_between(weapon_trial(TRIAL_WEAPON_LIST, link_of(250, 30, 5), 16, 20).confirmed_share, 0.97, 1);
    LinkResult slowest = weapon_trial(TRIAL_WEAPON_LIST, link_of(400, 30, 5), 16, 20);
    assert_between(slowest.confirmed_share, 0.8, 1);
    assert_between(slowest.view_delay, 0.3, 0.35 + 1e-9);
}

TEST(a_shot_aimed_right_at_a_strafing_player_hits_past_the_rewind_cap) {
    assert_between(strafing_trial(link_of(150, 30, 5), 30), 0.99, 1);
    assert_between(strafing_trial(link_of(400, 30, 5), 30), 0.9, 1);
}

TEST(what_a_player_does_alone_costs_no_correction) {
    for (Scene scene = 0; scene < SCENES; scene++) {
        SceneResult result = scene_trial(scene, link_of(150, 30, 5), 20);
        assert_in_range(result.times, 8, 100);
        if (result.corrections) fail_msg("%s was corrected", SCENE_NAMES[scene]);
    }
}

TEST(one_who_pulls_or_blocks_is_drawn_near_the_truth) {
    for (Touching how = 0; how < TOUCH_SCRUM; how++)
        assert_between(touching_trial(how, link_of(150, 30, 5), 60), 0, 0.25);
}

static FakeMatch *open_yard(const Ruleset *game, LevelSource *source, uint32_t players) {
    RoomOptions options = fake_room_options();
    options.tuning = tuning_default(game);
    source_add_floor(source);
    stage_spawn(source, VEC3_ZERO);
    return stage_open(source, &options, link_of(200, 0, 0), players);
}

TEST(a_rollback_keeps_a_rocket_jump_that_has_already_been_shown) {
    Ruleset *game = game_of("weapon('rocket', {speed = 5, splash = {radius = 5, push = 18}})");
    FakeMatch *match = open_yard(game, &(LevelSource){0}, 1);
    Guest *guest = match->guests;
    guest->controls.pitch = -90;
    stage_hold(guest, GN_BUTTON_FIRE, 0, 0.05);
    guest->controls.buttons = 0;
    while (!world_next(match->world, KIND_BULLET, 0))
        fake_match_run(match, match->world->dt);
    // The server has the rocket in the air, and by the time that the client hears of this, it has gone off
    // there.
    guest_player(guest)->health++;
    fake_match_run(match, 2);
    assert_int_equal(guest_stats(guest).corrections, 1);
    assert_true(guest_stats(guest).distance > 8);
    fake_match_destroy(match);
    ruleset_destroy(game);
}

static uint32_t fired, taken;

static void count_events(FakeMatch *match) {
    for (const Event *event = match->world->events; event < match->world->events + match->world->event_count;
         event++) {
        fired += event->type == &EVENT_BULLET_FIRED;
        taken += strcmp(event->type->name, "thing_taken") == 0;
    }
}

static void swap_each_second(Guest *guest) {
    guest->controls.buttons = GN_BUTTON_FIRE | (fmod(guest->clock, 1) < 0.5 ? GN_BUTTON_USE : 0);
}

TEST(lying_about_ammo_reloads_switches_or_reach_gains_nothing) {
    Ruleset *game =
        game_of("for _, name in ipairs {'a', 'b'} do\n"
                "  weapon(name, {rate = 10, clip = 4, reload_time = 0.4, ammo = 14, switch_time = 0.3}) end\n"
                "ability('swap', {before_move = function(_, player, input)\n"
                "  if input.pressed.use then player:equip(player.weapon == 'a' and 'b' or 'a') end end})\n"
                "thing('box', {take = function(_, player) player:give('a', 50) end})");
    static const Cheat CHEATS[] = {CHEAT_NONE, CHEAT_AMMO, CHEAT_RELOAD, CHEAT_SWITCH, CHEAT_REACH};
    uint32_t honest[10] = {0};
    for (size_t i = 0; i < COUNT_OF(CHEATS); i++) {
        LevelSource source = {0};
        source_place_thing(&source, "box", vec3(0, 1, 30));
        FakeMatch *match = open_yard(game, &source, 1);
        assert_true(client_start_cheating(match->guests->client, CHEATS[i]));
        match->after_tick = count_events;
        match->after_frame = swap_each_second;
        fired = taken = 0;
        for (size_t second = 0; second < COUNT_OF(honest); second++) {
            fake_match_run(match, 1);
            if (i == 0) honest[second] = fired;
            assert_int_equal(fired, honest[second]);
        }
        assert_true(fired == 28 && taken == 0);
        assert_int_equal(guest_stats(match->guests).corrections > 0, i > 0);
        fake_match_destroy(match);
    }
    ruleset_destroy(game);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(shots_that_hit_on_screen_count_on_slow_links),
        cmocka_unit_test(a_shot_aimed_right_at_a_strafing_player_hits_past_the_rewind_cap),
        cmocka_unit_test(what_a_player_does_alone_costs_no_correction),
        cmocka_unit_test(one_who_pulls_or_blocks_is_drawn_near_the_truth),
        cmocka_unit_test(a_rollback_keeps_a_rocket_jump_that_has_already_been_shown),
        cmocka_unit_test(lying_about_ammo_reloads_switches_or_reach_gains_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
