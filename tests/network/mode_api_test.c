// A first life, fractions of damage, team chat, kicks, vectors and require, as a mode's author meets them.
#include "support/check.h"

#include <sys/stat.h>

#include "support/scratch.h"
#include "support/scripted.h"

TEST(a_first_life_has_the_team_and_the_tuning_that_join_set) {
    Scripted *game = scripted_yard("game.on('join', function(p)\n"
                                   "  if p.name == 'placed' then p:teleport({0, 1, 7}) p.health = 100 end\n"
                                   "  p.team = 2 p:tune({health = {max = 250}, body = {height = 3}}) end)\n"
                                   "game.on('spawn', function(p) print('spawn', p.health, p.position.x) end)",
                                   NULL);
    const Player *heavy = guest_player(scripted_join(game, "heavy", 100));
    assert_vec3_near(heavy->entity.position, vec3(50, 1.5, 0), 0.02);
    assert_int_equal(heavy->health, 250);
    const Player *placed = guest_player(scripted_join(game, "placed", 100));
    assert_vec3_near(placed->entity.position, vec3(0, 1.5, 7), 0.02);
    assert_string_equal(game->printed, "spawn 250 50.0\nspawn 100 0.0\n");
    scripted_close(game);
}

TEST(fractions_of_damage_add_up) {
    Scripted *game =
        scripted_yard("game.on('message', function(p) for _ = 1, 10 do p:hurt(0.4) end end)", NULL);
    Guest *guest = scripted_join(game, "ada", 0);
    gn_client_send(guest->client, "burn", NULL);
    fake_match_run(game->match, 0.5);
    assert_int_equal(guest_player(guest)->health, 96);
    scripted_close(game);
}

TEST(a_team_hears_a_line_with_its_speaker_and_nobody_else_does) {
    Scripted *game = scripted_yard(
        "game.on('join', function(p) p.team = #p.name end)\n"
        "game.on('chat', function(p, text)\n"
        "  game.say(text .. ' ' .. p.ping // 10, {team = p.team, speaker = p}) return false end)",
        NULL);
    Guest *ada = scripted_join(game, "ada", 125), *bob = scripted_join(game, "bob", 0),
          *cy = scripted_join(game, "cy", 0);
    guest_take_events(bob, "", NULL);
    gn_client_say(ada->client, "left");
    fake_match_run(game->match, 1);
    gn_event line = {sizeof line};
    assert_true(gn_client_poll_event(bob->client, &line));
    assert_true(strcmp(line.text, "left 12") == 0 || strcmp(line.text, "left 13") == 0);
    assert_string_equal(line.name, "ada");
    assert_int_equal(line.player, gn_client_player_id(ada->client));
    assert_int_equal(guest_take_events(ada, "chat", NULL), 1);
    assert_int_equal(guest_take_events(cy, "chat", NULL), 0);
    scripted_close(game);
}

TEST(a_kick_gives_a_leave_and_a_reason) {
    Scripted *game =
        scripted_yard("game.on('message', function(p) p:kick('no <b>camping</b>') p:kick() end)\n"
                      "game.on('leave', function(p) print('left', p.name) end)",
                      NULL);
    Guest *guest = scripted_join(game, "ada", 0);
    gn_client_send(guest->client, "camp", NULL);
    fake_match_run(game->match, 1);
    assert_int_equal(gn_client_close_reason(guest->client), GN_CLOSE_KICKED_BY_MODE);
    assert_string_equal(gn_client_status_text(guest->client), "kicked by the game: no <b>camping</b>");
    assert_string_equal(game->printed, "left ada\n");
    assert_true(room_is_empty(game->match->room));
    scripted_close(game);
}

TEST(vectors_do_arithmetic_and_are_still_tables) {
    Scripted *game = scripted_yard(
        "local at = game.level.spawns[3].position\n"
        "print((at + {0, 2, 0}) * 2, (at - vec(50, 1, 4)):length(), getmetatable(at))\n"
        "at.y = 5 print(json.decode(json.encode(at)).y, setmetatable(at, {__index = {w = 1}}).w)",
        NULL);
    assert_string_equal(game->printed, "vec(100, 6, 0) 4.0 false\n5 1\n");
    scripted_close(game);
}

TEST(mistakes_get_advice_that_fits) {
    static const char *const CASES[][2] = {
        {"game.show('s', {red = 1})", "a table can be shown only if"},
        {"game.tune({walk = {sprint = 1}})", "after \"walk.\" comes speed, acceleration,"},
        {"game.tune({jump_speed = 1})", "did you mean \"walk.jump_speed\"?"},
        {"game.tune({walk = {sped = 1}})", "did you mean \"walk.speed\"?"},
        {"game.tune({zzz = {y = 1}})", "a key begins with gravity, max_speed,"},
        {"game.say('x', {teem = 1})", "did you mean \"team\"?"},
        {"require('nothing')", "nothing.lua was not found"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        char source[256];
        snprintf(source, sizeof source, "game.after(0, function()\n%s end)", CASES[i][0]);
        Scripted *game = scripted_yard(source, NULL);
        fake_match_run(game->match, 0.1);
        assert_contains(game->errors, "test.lua:2: ");
        assert_contains(game->errors, CASES[i][1]);
        scripted_close(game);
    }
}

TEST(a_long_list_of_names_ends_at_a_name) {
    const char *names[101] = {0};
    for (int i = 0; i < 100; i++)
        names[i] = "long_name";
    assert_contains(names_list(names).text, ", long_name or one of 73 more");
}

TEST(an_error_in_a_module_names_its_file_and_its_callers) {
    mkdir(scratch_path("lib"), 0777);
    scratch_text("lib/inner.lua", "print('loaded')\nreturn {fail = function(how)\n how() end}");
    scratch_text("outer.lua", "return function(how)\nrequire 'lib.inner'.fail(how) end");
    Scripted *game =
        scripted_yard("game.after(0, function()\nrequire('outer')(nil) end)\n"
                      "game.after(0, function() require('outer')(function() while true do end end) end)",
                      NULL);
    fake_match_run(game->match, 0.2);
    assert_string_equal(game->printed, "loaded\n");
    assert_contains(
        game->errors,
        "lib/inner.lua:3: attempt to call a nil value (local 'how') (called from outer.lua:2, test.lua:2)");
    assert_contains(
        game->errors,
        "test.lua:3: stopped: over the budget of 300000 instructions (called from lib/inner.lua:3,");
    scripted_close(game);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_first_life_has_the_team_and_the_tuning_that_join_set),
        cmocka_unit_test(fractions_of_damage_add_up),
        cmocka_unit_test(a_team_hears_a_line_with_its_speaker_and_nobody_else_does),
        cmocka_unit_test(a_kick_gives_a_leave_and_a_reason),
        cmocka_unit_test(vectors_do_arithmetic_and_are_still_tables),
        cmocka_unit_test(mistakes_get_advice_that_fits),
        cmocka_unit_test(a_long_list_of_names_ends_at_a_name),
        cmocka_unit_test(an_error_in_a_module_names_its_file_and_its_callers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
