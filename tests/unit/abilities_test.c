// What game.lua may declare, what its hooks can do, and what they cannot.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "mechanics/rope.h"
#include "mechanics/walk.h"
#include "script/exact_math.h"
#include "support/arena.h"
#include "support/check.h"
#include "support/games.h"

typedef struct {
    Arena arena;
    Ruleset *ruleset;
    Player *player;
    GameLog log;
} Trial;

// One player, who is standing 3 m from a wall on their right. No hook has run.
static Trial *start(const char *source) {
    Trial *trial = calloc(1, sizeof *trial);
    if (!trial) abort();
    trial->arena.ruleset = trial->ruleset = game_of(source);
    source_add_floor(&trial->arena.source);
    source_add_box(&trial->arena.source, vec3(4, 5, 0), vec3(2, 10, 100));
    arena_start(&trial->arena, 60);
    trial->arena.world->log = game_log_into(&trial->log);
    trial->player = arena_add_player(&trial->arena, vec3(0, STANDING_HEIGHT, 0));
    return trial;
}

// `before` is line 1, and the hook's body line 3.
static Trial *start_hook(const char *before, const char *body) {
    char source[4096];
    snprintf(source, sizeof source,
             "%s\nability('a', {tuning = {t = 2}, state = {n = 0, on = false, v = vec(1, 2, 3)}, "
             "before_move = function(self, player, input, dt)\n%s\nend})",
             before, body);
    return start(source);
}

static void finish(Trial *trial) {
    arena_free(&trial->arena);
    ruleset_destroy(trial->ruleset);
    free(trial);
}

static double field(const Trial *trial, const char *name) {
    return player_field(trial->arena.world, trial->player, name);
}

static void check_prints(const char *before, const char *body, const char *expected) {
    Trial *trial = start_hook(before, body);
    arena_step(&trial->arena, 1);
    assert_string_equal(trial->log.errors, "");
    trial->log.printed[strcspn(trial->log.printed, "\n")] = '\0';
    assert_string_equal(trial->log.printed, expected);
    finish(trial);
}

TEST(a_mistake_in_a_declaration_names_its_line_and_gives_advice) {
    static const char *const CASES[][2] = {
        {"ability('a', {before_mvoe = print})", "did you mean \"before_move\"?"},
        {"ability('a', {before_move = 3})", "must be a function, not a number"},
        {"ability('a')", "needs a table of options"},
        {"ability({})", "must be a text"},
        {"ability('my dash', {})", "letters, digits and underscores"},
        {"ability('rope', {})", "built in"},
        {"ability('gravity', {})", "built in"},
        {"ability('a', {}) ability('a', {})", "declared twice"},
        {"ability('a', {state = {name = 'x'}})", "a number, a boolean or a vec()"},
        {"ability('a', {state = {list = {}}})", "a number, a boolean or a vec()"},
        {"ability('a', {state = {'wait'}})", "needs a name for each value"},
        {"ability('a', {state = {n = 0/0}})", "a.n must be a number from"},
        {"ability('a', {tuning = {n = 1/0}})", "a.n must be a number from"},
        {"ability('a', {tuning = {n = '1'}})", "a number or a boolean"},
        {"ability('a', {tuning = {n = 1}, state = {n = 1}})", "both tuning and state"},
        {"ability('a', {state = {wait = 1}, shown = {'wiat'}})", "did you mean \"wait\"?"},
        {"ability('a', {state = {wait = 1}, shown = {wait = true}})", "a list of names"},
        {"for i = 1, 14 do ability('a' .. i, {state = {v = vec(0, 0, 0)}}) end", "a13.v does not fit"},
        {"for i = 1, 33 do ability('a' .. i, {}) end", "at most 32 abilities"},
        {"for i = 1, 17 do button('b' .. i) end", "at most 16 buttons"},
        {"button('jump')", "built in"},
        {"button('b') button('b')", "declared twice"},
        {"button('b', {key = 'Q'})", "such as \"KeyQ\""},
        {"button('b', {pad = 'Triangle'})", "expected A, B"},
        {"button('b', {lable = 'B'})", "did you mean \"label\"?"},
        {"local = 1", "expected"},
        {"require('game')", "requires itself"},
        {"os.exit()", "global 'os'"},
        {"while true do end", "over the budget"},
        {"local t = {} for i = 1, 1e9 do t[i] = ('x'):rep(4000) .. i end", "out of memory"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        char source[256];
        snprintf(source, sizeof source, "\n%s", CASES[i][0]);
        assert_null(game_try(source));
        assert_contains(game_problem(), CASES[i][1]);
        assert_contains(game_problem(), "game.lua:2: ");
    }
}

TEST(the_most_that_may_be_declared_fits) {
    Ruleset *ruleset =
        game_of("for i = 1, 16 do button('b' .. i) end\n"
                "for i = 1, 32 do ability(('a'):rep(21) .. i, {tuning = {x = 1, y = 2, z = 3},\n"
                "  state = {[('s'):rep(23)] = 0, more = i <= 4 and 0 or nil}}) end");
    assert_int_equal(ruleset->layouts[KIND_PLAYER].count - ruleset->script->first_field, 36);
    assert_null(ruleset->script->open); // it has no hook, so a world needs no Lua
    ruleset_destroy(ruleset);
}

TEST(a_hook_that_fails_is_named_and_changes_nothing) {
    static const char *const CASES[][3] = {
        {"", "error('boom')", "boom"},
        {"", "error({})", "not a text"},
        {"", "local x = nil + 1", "arithmetic"},
        {"", "while true do end", "over the budget of 20000 instructions"},
        {"", "local function f() return 1 + f() end f()", "out of memory"},
        {"", "local s = 'x' while true do s = s .. s end", "out of memory"},
        {"", "local t = {} for i = 1, 1e9 do t[i] = i end", "out of memory"},
        {"", "local t = {} for i = 1, 1e9 do t[i] = ('x'):rep(2000) .. i end", "stopped"},
        {"", "table.move({}, 1, 1e15, 2)", "over the budget"},
        {"", "('a'):rep(60):find(('a-'):rep(20) .. 'b')", "over the budget"},
        {"", "count = 1", "\"count\" is a global"},
        {"count = 0", "count = count + 1", "\"count\" is a global"},
        {"local count = 0", "count = count + 1", "\"count\" is a local from outside the hook"},
        {"local n = 0", "(function() n = 1 end)()", "\"n\" is a local from outside the hook"},
        {"", "_ENV = {}", "\"_ENV\" is a local from outside the hook"},
        {"local t = {n = 0}", "t.n = 1", "this table was made when the game loaded"},
        {"local t = {{{}}}", "t[1][1].n = 1", "this table was made when the game loaded"},
        {"local t = {}", "table.insert(t, 1)", "this table was made when the game loaded"},
        {"local t = {2, 1}", "table.sort(t)", "this table was made when the game loaded"},
        {"local t = {[{}] = 1}", "for k in pairs(t) do k.n = 1 end", "has no order"},
        {"local t = {} local function get() return t end", "get().n = 1", "this table was made"},
        {"", "math.pi = 3", "this table was made when the game loaded"},
        {"", "string.n = 1", "this table was made when the game loaded"},
        {"", "rawset(_G, 'n', 1)", "global 'rawset'"},
        {"", "setmetatable({}, {})", "global 'setmetatable'"},
        {"", "load('')", "global 'load'"},
        {"", "ability('b', {})", "only while the game loads"},
        {"", "require('other')", "only while the game loads"},
        {"", "self.other = 1", "declare it in state or tuning"},
        {"", "self.t = 1", "a.t is tuning"},
        {"", "self.n = 0/0", "a.n was given a NaN"},
        {"", "self.n = math.huge", "a.n takes"},
        {"", "self.n = true", "a.n takes a number, not boolean"},
        {"", "self.on = 1", "a.on takes true or false"},
        {"", "self.v = vec(0, 0/0, 0)", "NaN"},
        {"", "self.v.x = 1", "a vector cannot be changed"},
        {"", "player.velocity = vec(0/0, 0, 0)", "NaN"},
        {"", "player.velocity.y = 1", "a vector cannot be changed"},
        {"", "player.velocty = 1", "did you mean \"velocity\"?"},
        {"", "player.health = 1", "use player:hurt"},
        {"", "player.team = 1", "player.team can only be read"},
        {"", "player.push(vec(0, 1, 0))", "with a colon"},
        {"", "player:push(1)", "expected a vector"},
        {"", "player:hurt(-1)", "player:hurt takes"},
        {"", "player:cue('')", "takes a name"},
        {"", "for _ = 1, 25 do player:cue('c') end", "24 times in a tick"},
        {"", "local _ = input.held.jmup", "did you mean \"jump\"?"},
        {"", "input.pressed.fire = true", "only the player can press it"},
        {"", "string.format('%5p', '')", "would differ"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        char body[512];
        snprintf(body, sizeof body,
                 "self.n = 5 player:push(vec(0, 9, 0)) player:hurt(9) player:cue('c') player.height = 1 "
                 "player.gravity_scale = -9 input.pressed.jump = true; %s",
                 CASES[i][1]);
        Trial *trial = start_hook(CASES[i][0], body);
        arena_step(&trial->arena, 30);
        assert_contains(trial->log.errors, CASES[i][2]);
        assert_contains(trial->log.errors, "game.lua:3: ");
        assert_contains(trial->log.errors, "a.before_move");
        assert_string_equal(strchr(trial->log.errors, '\n'), "\n"); // said once
        assert_int_equal(trial->arena.world->script_failures, 30);
        assert_near(field(trial, "a.n"), 0, 0);
        assert_int_equal(trial->player->health, 100);
        assert_near(trial->player->entity.position.y, STANDING_HEIGHT, 1e-3);
        assert_int_equal(arena_count_events(&trial->arena, &EVENT_HURT), 0);
        assert_int_equal(arena_count_events(&trial->arena, &EVENT_CUE), 0);
        finish(trial);
    }
}

TEST(other_abilities_go_on_beside_one_that_loops) {
    Trial *trial =
        start("local function spin() while true do end end\n"
              "ability('bad', {before_move = function()\n spin() end})\n"
              "ability('good', {state = {n = 0}, before_move = function(self) self.n = self.n + 1 end})");
    arena_step(&trial->arena, 10);
    assert_near(field(trial, "good.n"), 10, 0);
    assert_contains(trial->log.errors, "game.lua:1: stopped");
    assert_contains(trial->log.errors, "(called from game.lua:3)");
    finish(trial);
}

TEST(what_a_hook_makes_itself_it_may_change) {
    check_prints(
        "local n = 0 local function more() n = n + 1 end more() local K = {3, 1, 2}",
        "local sum, t = n, {table.unpack(K)} local function add(x) sum = sum + x end "
        "table.sort(t) table.insert(t, #K) for _, x in ipairs(t) do add(x) end print(sum, table.concat(t))",
        "10 1233");
}

TEST(pairs_and_next_go_by_the_keys) {
    const char *walk = "local s = '' for k in pairs(t) do s = s .. tostring(k) .. ' ' end "
                       "local k = next(t) while k ~= nil do s = s .. tostring(k) k = next(t, k) end print(s)";
    char body[512];
    snprintf(body, sizeof body, "local t = {b = 1, [10] = 1, a = 1, [2.5] = 1, [false] = 1, 1} %s", walk);
    check_prints("", body, "false 1 2.5 10 a b false12.510ab");
    check_prints("local t = {b = 1, [10] = 1, a = 1, [2.5] = 1, [false] = 1, 1}", walk,
                 "false 1 2.5 10 a b false12.510ab");
    check_prints(
        "", "local t, n = {a = 1, b = 2, c = 4}, 0 for _, v in pairs(t) do t.b = nil n = n + v end print(n)",
        "5");
    check_prints("local t = {} for i = 1, 500 do t['k' .. 1000 + i * 7 % 500] = i end",
                 "local last = '' for k in pairs(t) do assert(k > last) last = k end print(last, next({}))",
                 "k1499 nil nil");
    check_prints("local step, t = pairs({a = 1, b = 2})", "print(step(t), (step(t)))", "a a");
}

TEST(no_text_holds_an_address) {
    check_prints("", "print({}, print, tostring(player), ('%s %s'):format({}, self.v))",
                 "table function userdata table vec(1, 2, 3)");
}

TEST(vectors_do_arithmetic) {
    check_prints("local a, b = vec(1, 2, 2), vec(0, 1, 0)",
                 "print(a + b, a - {0, 0, 1}, -a * 2, 2 * a / 4, a:length(), a:dot(b), a:cross(b), (b * "
                 "3):normalized() == b, "
                 "vec(0, 0, 0):normalized().x)",
                 "vec(1, 3, 2) vec(1, 2, 1) vec(-2, -4, -4) vec(0.5, 1, 1) 3.0 2.0 vec(-2, 0, 1) true 0.0");
}

static void check_close(double ours, double libms) {
    assert_near(ours, libms, 1e-13 * max_of(fabs(libms), 1));
}

TEST(exact_math_agrees_with_libm) {
    Random random = {1};
    for (int i = 0; i < 20000; i++) {
        double x = random_between(&random, -40, 40), y = random_between(&random, 1e-3, 50);
        check_close(exact_sincos(x).sin, sin(x));
        check_close(exact_sincos(x).cos, cos(x));
        check_close(exact_atan2(x, y - 25), atan2(x, y - 25));
        check_close(exact_exp(x) / exp(x), 1);
        check_close(exact_log(exp(x)), log(exp(x)));
        check_close(exact_pow(y, x / 4) / pow(y, x / 4), 1);
        check_close(exact_pow(-y, floor(x)) / pow(-y, floor(x)), 1);
    }
    check_prints(
        "",
        "print(2^10, 9^0.5, 0^0, 0^2.5, (-1)^101, 2^-1, 2^1e9, math.log(1000, 10), math.log(0), math.exp(0))",
        "1024.0 3.0 1.0 0.0 -1.0 0.5 inf 3.0 -inf 1.0");
}

TEST(random_numbers_are_the_same_when_a_tick_is_run_again) {
    Trial *trial = start_hook("", "self.n = math.random() + math.random(5, 6)");
    arena_step(&trial->arena, 1);
    double first = field(trial, "a.n");
    assert_between(first, 5, 7);
    arena_step(&trial->arena, 1);
    assert_true(field(trial, "a.n") != first);
    trial->arena.world->tick -= 2;
    arena_step(&trial->arena, 1);
    assert_near(field(trial, "a.n"), first, 0);
    finish(trial);
}

TEST(scales_multiply_and_last_one_tick) {
    Trial *trial =
        start("ability('a', {before_move = function(_, p, input) if input.held.use then p.gravity_scale = "
              "0.5 end end})\n"
              "ability('b', {before_move = function(_, p) p.gravity_scale = p.gravity_scale * 0.2 end})");
    trial->player->entity.position.y = 100;
    arena_press(&trial->arena, trial->player, ruleset_button(trial->ruleset, "use"));
    arena_step(&trial->arena, 60);
    assert_near(trial->player->entity.velocity.y, -20 * 0.1, 1e-9);
    arena_input(&trial->arena, trial->player)->held = 0;
    arena_step(&trial->arena, 60);
    assert_near(trial->player->entity.velocity.y, -20 * (0.1 + 0.2), 1e-9);
    finish(trial);
}

TEST(a_hidden_button_is_hidden_from_the_built_in_moves) {
    Trial *trial =
        start_hook("", "input.pressed.jump = false input.pressed.hook = false input.held.hook = false");
    arena_step(&trial->arena, 5);
    arena_hook(&trial->arena, trial->player, 0, vec3(3, 5, 0));
    arena_press(&trial->arena, trial->player, BUTTON_JUMP);
    arena_step(&trial->arena, 5);
    assert_near(trial->player->entity.position.y, STANDING_HEIGHT, 1e-3);
    assert_int_equal(arena_count_events(&trial->arena, &EVENT_HOOK_ATTACHED), 0);
    finish(trial);
}

TEST(state_begins_anew_with_each_life_and_the_dead_run_nothing) {
    Trial *trial =
        start("ability('a', {state = {fuel = 9}, before_move = function(self, p) self.fuel = self.fuel - 1 "
              "p:hurt(45) p:heal(5) end})");
    arena_step(&trial->arena, 1);
    assert_int_equal(trial->player->health, 60);
    player_teleport(trial->arena.world, trial->player, &(Placement){.position = {0, 5, 0}});
    arena_step(&trial->arena, 9);
    assert_int_equal(trial->player->health, 0);
    assert_near(field(trial, "a.fuel"), 6, 0);
    player_respawn(trial->arena.world, trial->player);
    assert_near(field(trial, "a.fuel"), 9, 0);
    finish(trial);
}

TEST(a_hook_sees_walls_ropes_and_its_players_tuning) {
    Trial *trial =
        start("ability('a', {tuning = {on = false}, state = {ray = 0, wall = 0, rope = 0, tuned = false},\n"
              "after_move = function(self, p, contacts)\n"
              "  assert(not p:ray(p.position, p.position + vec(0, 9, 0)))\n"
              "  self.ray, self.tuned = p:ray(p.position, p.position + vec(9, 0, 0)).distance, self.on\n"
              "  for _, c in pairs(contacts) do if c.normal.x < -0.99 then self.wall = c.point.x end end\n"
              "  if #p.ropes > 0 then self.rope = p.ropes[1].anchor.y end\n"
              "end})");
    arena_step(&trial->arena, 5);
    assert_near(field(trial, "a.ray"), 3, 1e-6);
    assert_near(field(trial, "a.wall") + field(trial, "a.tuned"), 0, 0);
    PlayerTuning own = {0};
    assert_true(player_tuning_add(&own, ruleset_key(trial->ruleset, "a.on"), 1));
    player_set_tuning(trial->arena.world, trial->player, &own);
    arena_walk(&trial->arena, trial->player, vec3(1, 0, 0));
    arena_step(&trial->arena, 60);
    assert_near(field(trial, "a.wall"), 3, 0.01);
    assert_near(field(trial, "a.tuned"), 1, 0);
    arena_hook(&trial->arena, trial->player, 0, vec3(3, 8, -5));
    arena_step(&trial->arena, 1);
    assert_near(field(trial, "a.rope"), 8, 0.01);
    assert_string_equal(trial->log.errors, "");
    finish(trial);
}

TEST(printing_is_bounded) {
    Trial *trial = start_hook("", "for i = 1, 500 do print(i) end");
    arena_step(&trial->arena, 60);
    uint32_t lines = 0;
    for (const char *at = trial->log.printed; *at; at++)
        lines += *at == '\n';
    assert_between(lines, 200, 245);
    finish(trial);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_mistake_in_a_declaration_names_its_line_and_gives_advice),
        cmocka_unit_test(the_most_that_may_be_declared_fits),
        cmocka_unit_test(a_hook_that_fails_is_named_and_changes_nothing),
        cmocka_unit_test(other_abilities_go_on_beside_one_that_loops),
        cmocka_unit_test(what_a_hook_makes_itself_it_may_change),
        cmocka_unit_test(pairs_and_next_go_by_the_keys),
        cmocka_unit_test(no_text_holds_an_address),
        cmocka_unit_test(vectors_do_arithmetic),
        cmocka_unit_test(exact_math_agrees_with_libm),
        cmocka_unit_test(random_numbers_are_the_same_when_a_tick_is_run_again),
        cmocka_unit_test(scales_multiply_and_last_one_tick),
        cmocka_unit_test(a_hidden_button_is_hidden_from_the_built_in_moves),
        cmocka_unit_test(state_begins_anew_with_each_life_and_the_dead_run_nothing),
        cmocka_unit_test(a_hook_sees_walls_ropes_and_its_players_tuning),
        cmocka_unit_test(printing_is_bounded),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
