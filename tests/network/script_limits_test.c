// A script hears everything, however late, and costs its thread no more than its share.
#include "support/check.h"

#include <stdlib.h>

#include "support/scratch.h"
#include "support/scripted.h"

// About a third of a call's budget.
#define WORK "local function work() for _ = 1, 100000 do end end\n"

static Scripted *crowd_of(int count, const char *source) {
    Scripted *game = scripted_yard(source, NULL);
    for (int i = 0; i < count; i++)
        fake_match_join(game->match, link_of(20, 0, 0),
                        &(gn_client_options){sizeof(gn_client_options), .light = 1});
    fake_match_settle(game->match);
    return game;
}

TEST(events_that_do_not_fit_a_tick_come_later_and_in_order) {
    Scripted *game = crowd_of(
        40, WORK "local deaths = 0\n"
                 "game.on('hit', function(p) work() p.data.hit = true end)\n"
                 "game.on('death', function(p) work() assert(p.data.hit) p.data.dead = true end)\n"
                 "game.on('leave', function(p) work() assert(p.data.dead and p.position)\n"
                 "  game.emit('left') end)\n"
                 "game.on('admin', function() for _, p in ipairs(game.players()) do p:hurt(999) end end)");
    rules_tell(game->rules, "all", "null");
    FOR_EACH_GUEST(guest, game->match) {
        guest_leave(guest);
    }
    assert_in_range(count_in(game->emitted, "left"), 0, 39);
    fake_match_run(game->match, 3);
    assert_string_equal(game->errors, "");
    assert_int_equal(count_in(game->emitted, "left"), 40);
    assert_true(room_is_empty(game->match->room));
    scripted_close(game);
}

TEST(a_run_waits_for_its_answers_and_then_tells_of_those_that_never_came) {
    static const char SOURCE[] = "records.add('a', 1, function(sum, problem) print(sum, problem) end)\n"
                                 "game.on('stop', function() print('stop') end)";
    for (int answered = 0; answered < 2; answered++) {
        Scripted *game = scripted_yard(SOURCE, NULL);
        game->holds_answers = true;
        rules_finish(game->rules, 3);
        fake_match_run(game->match, 0.9);
        assert_true(!rules_are_over(game->rules) && !game->printed[0]);
        game->holds_answers = !answered;
        fake_match_run(game->match, answered ? 0.1 : 2.2);
        assert_true(rules_are_over(game->rules));
        assert_contains(game->printed, answered ? "1 nil\nstop\n" : "stop\nnil the run ended before");
        assert_int_equal(count_in(game->errors, "the run ended before"), !answered);
        scripted_close(game);
    }
}

TEST(a_script_that_keeps_overrunning_is_suspended_and_still_saves) {
    static const char *const HOGS[] = {
        "game.every(0, function() while true do end end)",
        "local hoard = {} game.every(0, function() for i = 1, 1e9 do hoard = { hoard, i } end end)"};
    for (size_t i = 0; i < COUNT_OF(HOGS); i++) {
        char source[512];
        snprintf(source, sizeof source,
                 "%s\ngame.on('join', function(p) p.frozen = true end) game.on('leave', function() "
                 "game.emit('left') end)",
                 HOGS[i]);
        Scripted *game = crowd_of(1, source);
        while (!rules_are_suspended(game->rules) && game->match->now < 60)
            fake_match_run(game->match, 1);
        assert_contains(game->errors,
                        "test.lua is suspended until a reload or a change of level, because it keeps");
        assert_true(game->pool.counts.suspended == 1 && game->pool.counts.errors >= 30);
        assert_false(guest_player(game->match->guests)->frozen);
        uint64_t errors = game->pool.counts.errors;
        fake_match_run(game->match, 1);
        assert_int_equal(game->pool.counts.errors, errors);
        guest_leave(game->match->guests);
        fake_match_run(game->match, 1);
        if (i == 0)
            assert_int_equal(count_in(game->emitted, "left"), 1); // the other has no memory to do it in
        scripted_close(game);
    }
}

TEST(a_script_that_falls_far_behind_is_suspended_and_chat_goes_on) {
    Scripted *game = crowd_of(1, WORK "game.on('spawn', work) game.on('chat', function() return false end)\n"
                                      "game.every(0, function() for _, p in ipairs(game.players()) do\n"
                                      "  for _ = 1, 30 do p:respawn() end end end)");
    fake_match_run(game->match, 35);
    assert_contains(game->errors, "because events come faster than it can handle them");
    Guest *guest = game->match->guests;
    guest_take_events(guest, "chat", NULL);
    gn_client_say(guest->client, "anyone?");
    fake_match_run(game->match, 0.5);
    assert_int_equal(guest_take_events(guest, "chat", NULL), 1);
    scripted_close(game);
}

// Left alone, each takes many seconds inside one instruction.
TEST(colliding_keys_and_chains_of_weak_keys_are_cut_short) {
    static const char *const STALLS[] = {
        // They spread over 65,536 places, and all meet in the next size.
        "local t, n = {}, 0 game.every(0, function() for _ = 1, 2000 do n = n + 1 t[n * 131071] = true end "
        "end)",
        "local meta, n, first = {}, 0, {} local weak, last = setmetatable({}, meta), first\n"
        "game.every(0, function() for _ = 1, 1000 do\n"
        "  if n < 60000 then n = n + 1 weak[last] = {} last = weak[last]\n"
        "  else meta.__mode = 'k' first.junk = ('x'):rep(2000) end end end)"};
    for (size_t i = 0; i < COUNT_OF(STALLS); i++) {
        Scripted *game = crowd_of(1, STALLS[i]);
        while (!rules_are_suspended(game->rules) && game->match->now < 60)
            fake_match_run(game->match, 1);
        assert_contains(game->errors, "is suspended");
        // How long the weak chain takes depends on where its keys lie, so many short overruns may come first.
        if (i == 0) assert_contains(game->errors, "one step near here took over 100 ms");
        guest_leave(game->match->guests);
        fake_match_run(game->match, 1);
        assert_true(room_is_empty(game->match->room));
        scripted_close(game);
    }
}

// On paper, so that no clock comes into it.
TEST(a_hog_gets_the_pool_and_no_more_and_leaves_the_others_their_parts) {
    enum { SCRIPTS = 10, TICKS = 6000 };

    ScriptPool pool = {SCRIPTS};
    double credits[SCRIPTS] = {0};
    int calls[SCRIPTS] = {0};
    for (int tick = 0; tick < TICKS; tick++) {
        script_pool_begin_tick(&pool, 60);
        for (int i = 0; i < SCRIPTS; i++) {
            credits[i] = script_pool_pay(&pool, credits[i]);
            for (bool wants = true; wants && script_pool_allows(&pool, credits[i]); wants = i == 0) {
                script_pool_charge(&pool, &credits[i], i == 0 ? 0.05 : 0.0001);
                calls[i]++;
            }
        }
    }
    assert_near((double)pool.counts.cpu_ns / 1e9 / (TICKS / 60.0), SCRIPTS_SHARE_OF_THREAD, 0.01);
    assert_in_range(calls[SCRIPTS - 1], TICKS - calls[0], TICKS);
}

TEST(a_rotation_may_name_a_level_twice_and_a_round_cut_short_is_told) {
    Scripted *game =
        scripted_open("playground", "deathmatch",
                      "{\"rounds\": 1, \"countdown\": 0, \"time_limit\": 0.5, \"results\": 1,"
                      " \"levels\": [\"playground\", \"playground\", \"skies\", \"playground\", \"city\"]}",
                      NULL);
    scripted_join(game, "ada", 20);
    static const char *const ORDER[] = {"playground", "skies", "playground", "city", "playground"};
    for (size_t i = 0; i < COUNT_OF(ORDER); i++) {
        while (!game->level_wanted[0])
            fake_match_run(game->match, 0.1);
        assert_string_equal(game->level_wanted, ORDER[i]);
        rules_forget(game->rules, 1);
        scripted_change_level(game, ORDER[i]);
        game->level_wanted[0] = '\0';
    }
    scripted_close(game);

    game = scripted_open("playground", "deathmatch", "{\"countdown\": 0}", NULL);
    scripted_join(game, "ada", 20);
    rules_finish(game->rules, 0);
    assert_true(strstr(game->emitted, "round_ended") && strstr(game->emitted, "\"cut_short\": true"));
    scripted_close(game);
}

TEST(a_racer_whose_time_cannot_be_saved_is_told_and_so_is_the_log) {
    Scripted *game = scripted_open(
        scratch_text("sprint.json",
                     "{\"boxes\": [{\"size\": [50, 1, 50]}], \"spawns\": [{\"position\": [0, 1.5, 0]}],"
                     " \"checkpoints\": [{\"position\": [0, 1.5, -4], \"size\": [40, 4, 2]}]}"),
        "race", "{\"countdown\": 0}", NULL);
    game->refusal = "the records are full";
    Guest *ada = scripted_join(game, "ada", 20);
    ada->controls.move_forward = 1;
    fake_match_run(game->match, 2);
    assert_contains(game->errors, "a time was not saved: the records are full");
    assert_int_equal(guest_take_events(ada, "chat", NULL), 1);
    scripted_close(game);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(events_that_do_not_fit_a_tick_come_later_and_in_order),
        cmocka_unit_test(a_run_waits_for_its_answers_and_then_tells_of_those_that_never_came),
        cmocka_unit_test(a_script_that_keeps_overrunning_is_suspended_and_still_saves),
        cmocka_unit_test(a_script_that_falls_far_behind_is_suspended_and_chat_goes_on),
        cmocka_unit_test(colliding_keys_and_chains_of_weak_keys_are_cut_short),
        cmocka_unit_test(a_hog_gets_the_pool_and_no_more_and_leaves_the_others_their_parts),
        cmocka_unit_test(a_rotation_may_name_a_level_twice_and_a_round_cut_short_is_told),
        cmocka_unit_test(a_racer_whose_time_cannot_be_saved_is_told_and_so_is_the_log),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
