// A game's folder, as its author uses it with the real programs.
#include "support/check.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "support/operated.h"
#include "support/scratch.h"

#define FLOOR                                                                                                \
    "{\"boxes\": [{\"position\": [0, -0.5, 0], \"size\": [400, 1, 400]}], \"spawns\": [{\"position\": [0, "  \
    "1, 0]}]}"
#define DASH                                                                                                 \
    "button('dash')\nability('dash', {tuning = {speed = 18}, state = {count = 0},\n"                         \
    "before_move = function(self, player, input) if input.pressed.dash then\n"                               \
    "player:push(vec(0, self.speed, 0)) player:cue('dash') self.count = self.count + 1 end end})\n"

static Process *run(int status, const char *program, const char *path) {
    Process *process = process_start("%s %s", program, scratch_path(path));
    if (process_wait(process) != status) fail_msg("%s%s", process->out, process->err);
    return process;
}

static double own_field(const gn_client *client, const char *name) {
    double value = NAN;
    if (gn_client_state(client) == GN_STATE_PLAYING)
        gn_client_get_field(client, gn_client_player_id(client), name, &value, 1);
    return value;
}

TEST(a_saved_game_reaches_the_players_and_a_broken_one_changes_nothing) {
    scratch_text("live/floor.json", FLOOR);
    scratch_text("live/config.json",
                 "{\"level\": \"floor.json\", \"tuning\": {\"gravity\": 7, \"dash\": {\"speed\": 5}}}");
    scratch_text("live/game.lua", DASH "require('extra')");
    scratch_text("live/extra.lua", "ability('extra', {state = {n = 1}})");
    char flags[2 * PATH_SIZE];
    snprintf(flags, sizeof flags, "--watch --game %s --config %s", scratch_path("live"),
             scratch_text("operator.json", "{\"tuning\": {\"gravity\": 9}}"));
    Operated *server = operated_start("data", flags);
    gn_client *client = operated_join(server, OVER_UDP, (gn_client_options){0});
    gn_client *browser = operated_join(server, OVER_WEBSOCKET, (gn_client_options){0});
    assert_near(gn_client_tuning(client, "gravity"), 9, 0);
    assert_near(gn_client_tuning(client, "dash.speed"), 5, 0);

    scratch_text("live/extra.lua", "\nability('extra', {stat = {n = 2}})");
    AWAIT(server, has_logged(server, "extra.lua:2: the ability \"extra\" has no option \"stat\""));
    assert_near(own_field(client, "extra.n"), 1, 0);
    scratch_text(
        "live/extra.lua",
        "print('two') ability('extra', {state = {n = 2}, after_move = function() error('oops') end})");
    AWAIT(server, own_field(client, "extra.n") == 2 && own_field(browser, "extra.n") == 2);
    AWAIT(server, has_logged(server, "extra.lua:1: oops") && has_logged(server, "the game printed"));
    AWAIT(server, metric(server, "game_errors_total") > 0);
    scratch_text("live/mode.lua", "for _, name in ipairs({'rules'}) do require(name) end");
    scratch_text("live/rules.lua", "game.on('join', function(p) p.abilities.extra.n = 3 end)");
    AWAIT(server, own_field(client, "extra.n") == 3);
    scratch_text("live/rules.lua", "game.on('join', function(p) p.abilities.extra.n = 4 end)");
    AWAIT(server, own_field(client, "extra.n") == 4);
    assert_int_equal(stats_of(client).resumes, 0);
    assert_int_equal(operated_stop(server, SIGINT), 0);
}

TEST(a_modes_next_level_has_the_running_game_and_not_what_is_on_disk) {
    scratch_text("rotating/game.lua", "ability('extra', {state = {n = 1}})");
    scratch_text("rotating/bot.lua", "function think() end");
    scratch_text("rotating/mode.lua", "game.on('admin', function() game.change_level('skies') end)");
    char flags[2 * PATH_SIZE];
    snprintf(flags, sizeof flags, "--level playground --game %s", scratch_path("rotating"));
    Operated *server = operated_start("rotating-data", flags);
    gn_client *client = operated_join(server, OVER_UDP, (gn_client_options){0});
    scratch_text("rotating/game.lua", "ability('extra', {state = {n = 2}})");
    scratch_text("rotating/bot.lua", "function think(");
    operated_play_for(server, 1.5);
    assert_int_equal(api_ask(server, "message", "{\"name\": \"next\"}").status, 200);
    AWAIT(server,
          gn_client_state(client) == GN_STATE_PLAYING && strcmp(gn_client_level_name(client), "skies") == 0);
    assert_near(own_field(client, "extra.n"), 1, 0);
    assert_int_equal(operated_stop(server, SIGINT), 0);
}

TEST(bots_that_mash_the_samples_predict_them) {
    Operated *server = operated_start("data", "--game moves --level playground");
    Process *bots = process_start(
        "grapnel-bots --connect 127.0.0.1:%u --count 2 --seconds 4 --behavior mash --json --quiet",
        server->port);
    assert_int_equal(process_wait(bots), 0);
    assert_true(json_figure(bots->out, "cues") > 4);
    assert_contains(bots->out, "\"script_error\": \"\"");
    assert_int_equal(operated_stop(server, SIGINT), 0);
}

TEST(the_servers_own_files_never_go_to_clients) {
    static const char *const CASES[][2] = {
        {"mode", "mode.lua never leaves"},     {"soft", "mode.lua never leaves"},
        {"hard", "mode.lua never leaves"},     {"settings", "config.json never leaves"},
        {"bot", "bot.lua never leaves"},       {"a_test", "a_test.lua never leaves"},
        {"away", "a link leads outside"},      {"../outside", "names no file"},
        {"here/mode", "mode.lua never leaves"}};
    scratch_text("secret/config.json", "{}");
    scratch_text("secret/bot.lua", "");
    scratch_text("secret/a_test.lua", "");
    assert_int_equal(link(scratch_text("secret/mode.lua", ""), scratch_path("secret/hard.lua")), 0);
    assert_int_equal(symlink("mode.lua", scratch_path("secret/soft.lua")), 0);
    assert_int_equal(symlink("config.json", scratch_path("secret/settings.lua")), 0);
    assert_int_equal(symlink(".", scratch_path("secret/here")), 0);
    assert_int_equal(symlink(scratch_text("outside.lua", ""), scratch_path("secret/away.lua")), 0);
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        char source[64];
        snprintf(source, sizeof source, "require('%s')", CASES[i][0]);
        scratch_text("secret/game.lua", source);
        assert_contains(run(2, "grapnel-server --level playground --check --game", "secret")->err,
                        CASES[i][1]);
    }
}

TEST(check_shows_what_scripts_print_even_before_an_error) {
    scratch_text("loud/game.lua", "print('from the game')");
    scratch_text("loud/mode.lua", "print('from the mode') error('no')");
    Process *check = run(2, "grapnel-server --level playground --check --game", "loud");
    assert_string_equal(check->out, "from the game\nfrom the mode\n");
    assert_contains(check->err, "mode.lua:1: no");
}

TEST(a_scenario_plays_a_game_and_its_mode) {
    scratch_text("played/game.lua",
                 DASH "ability('bad', {after_move = function(_, p) if p.health < 100 then p.fly() end end})");
    scratch_text("played/config.json", "{\"tuning\": {\"gravity\": 0, \"dash\": {\"speed\": 5}}}");
    scratch_text("played/mode.lua",
                 "game.on('join', function(p) p.team = 1 end)\n"
                 "game.on('cue', function(p) records.add('n', 7, function(n) p:hurt(n) end) end)");
    scratch_text("run.json",
                 "{\"game\": \"played\", \"ticks\": 5, \"tuning\": {\"dash\": {\"speed\": 6}}, \"players\": "
                 "[{\"position\": [3, 0, 0], \"inputs\": [{\"tick\": 1, \"hold\": [\"dash\"]}]}]}");
    Process *sim = run(0, "grapnel-sim run", "run.json");
    assert_contains(sim->out, "\"position\": [3, 0.1, 0], \"velocity\": [0, 6, 0]");
    assert_contains(sim->out, "\"height\": 1.8, \"weapon\": \"gun\", \"ammo\": null, \"reserve\": null, "
                              "\"ropes\": [], \"abilities\": {\"dash\": {\"count\": 1}");
    assert_contains(sim->out, "{\"type\": \"cue\", \"player\": 0, \"name\": \"dash\"");
    assert_contains(sim->out, "{\"type\": \"hurt\", \"player\": 0, \"weapon\": \"mode\", \"damage\": 7");
    assert_contains(sim->err, "game.lua:5: player has no \"fly\"");
    scratch_text("other.lua", "print('instead')");
    scratch_text("run.json", "{\"game\": \"./played\", \"mode\": \"other.lua\", \"ticks\": 1}");
    assert_string_equal(run(0, "grapnel-sim run", "run.json")->err, "instead\n");
}

TEST(a_compiled_level_carries_its_game) {
    Process *sim =
        process_start("grapnel-sim compile playground %s --game moves", scratch_path("moves.gnlevel"));
    assert_int_equal(process_wait(sim), 0);
    Bytes bytes;
    assert_true(file_read(scratch_path("moves.gnlevel"), MEBIBYTE, &bytes, &(Error){0}));
    gn_client *client = gn_client_create_offline((const uint8_t *)bytes.data, bytes.size, NULL);
    assert_near(own_field(client, "jetpack.fuel"), 1, 0);
    gn_client_destroy(client);
    bytes_free(&bytes);
}

TEST(the_samples_pass_their_own_tests) {
    Process *sim = process_start("grapnel-sim test moves");
    assert_int_equal(process_wait(sim), 0);
    assert_contains(sim->out, "6 passed and 0 failed");
    sim = process_start("grapnel-sim test arena");
    assert_int_equal(process_wait(sim), 0);
    assert_contains(sim->out, "10 passed and 0 failed");
    sim = process_start("grapnel-sim test skyline");
    assert_int_equal(process_wait(sim), 0);
    assert_contains(sim->out, "7 passed and 0 failed");
}

TEST(an_authors_slips_are_named_and_whole_numbers_show_as_such) {
    scratch_text("slips/floor.json", FLOOR);
    scratch_text("slips/config.json", "{\"level\": \"floor.json\"}");
    scratch_text("slips/game.lua",
                 "ability('z', {state = {n = 1, half = 0.5}, before_move = function(self, player, input)\n"
                 "if input.pressed.jump then player:cue('combo' .. self.n) end end})");
    scratch_text(
        "slips/mode.lua",
        "game.on('join', print)\n"
        "game.on('join', function(p) game.show('z', p.abilities.z.n .. ' ' .. p.abilities.z.half) end)\n"
        "game.on('press', function(p) game.carry.best = p game.change_level() end)");
    scratch_text("slips/a_test.lua",
                 "test('whole', function() local a = join() a:press('jump') run(1)\n"
                 "expect(a:shown('z'), '1 0.5') expect(#events('cue', 'combo1'), 1) end)\n"
                 "test('typo', function() local a = join() expect(a.client.scor, a.server.scor) end)\n"
                 "test('write', function() join().server.health = 1 end)\n"
                 "test('carry', function() local a = join() run(1) a:press(1) run(3) end)");
    const char *out = run(1, "grapnel-sim test", "slips")->out;
    assert_contains(out, "1 passed and 3 failed");
    assert_contains(out, "\"score\"");
    assert_contains(out, "only a copy of their state");
    assert_contains(out, "game.carry was not kept: JSON cannot hold a player");
    assert_contains(run(0, "grapnel-server --check --game", "slips")->out,
                    "mode.lua:2: warning: this replaces the \"join\"");
    assert_contains(run(0, "grapnel-server --check --mode deathmatch --game", "slips")->err,
                    "mode.lua is not run");
    char command[PATH_SIZE] = "";
    text_append(command, sizeof command, "grapnel-server --check --mode %s --game",
                scratch_text("other/mode.lua", ""));
    assert_contains(run(0, command, "slips")->err, "mode.lua is not run");
}

TEST(a_failing_test_says_where_and_the_rest_still_run) {
    scratch_text("tested/floor.json", FLOOR);
    scratch_text("tested/config.json", "{\"level\": \"floor.json\"}");
    scratch_text("tested/game.lua", DASH);
    assert_contains(run(2, "grapnel-sim test", "tested")->err, "no file whose name ends in _test.lua");
    scratch_text("tested/mode.lua",
                 "game.carry.runs = (game.carry.runs or 0) + 1 game.show('runs', game.carry.runs)\n"
                 "game.on('press', function(p, n) if n == 1 then game.change_level() else p.x = 1 end end)\n"
                 "game.on('leave', function(p) game.emit('left', {id = p.id}) end)");
    scratch_text("tested/helpers.lua", "return function(who)\nexpect(who.server.health, 1) end");
    scratch_text(
        "tested/tests/a_test.lua",
        "test('wrong', function()\nrequire('helpers')(join()) end)\n"
        "test('typo', function() join():press('dsah') end)\n"
        "test('the mode fails', function() join():press(2) run(1) end)\n"
        "test('slow', function() run_until(function() end, 1) end)\n"
        "test('right', function() local ann = join({name = 'ann', ping = 80})\n"
        "  run(1) ann:press(1) run(2) expect(ann:shown('runs'), 2) expect(emitted('left')[1].data.id, "
        "'ann')\n"
        "  ann:set('dash.count', 5) ann:press('dash') run(0.04) expect(ann.client.abilities.dash.count, 6)\n"
        "  expect(ann.corrections, 0) end)");
    Process *sim = run(1, "grapnel-sim test", "tested");
    assert_contains(
        sim->out,
        "FAILED  wrong\n        helpers.lua:2: expected 1, found 100 (called from tests/a_test.lua:2)");
    assert_contains(sim->out, "tests/a_test.lua:3: there is no button \"dsah\"; did you mean \"dash\"?");
    assert_contains(sim->out, "FAILED  the mode fails\n        mode.lua:2: ");
    assert_contains(sim->out, "still not so after 1.0 s");
    assert_contains(sim->out, "ok      right\n1 passed and 4 failed");
}

TEST(a_game_is_looked_for_beside_a_config_only_if_that_names_it) {
    scratch_text("beside/arena/game.lua", "print('the neighbour')");
    scratch_text("beside/names.json", "{\"game\": \"arena\", \"level\": \"playground\"}");
    scratch_text("beside/silent.json", "{}");
    assert_contains(run(0, "grapnel-server --check --config", "beside/names.json")->out, "the neighbour");
    assert_null(strstr(run(0, "grapnel-server --check --game arena --config", "beside/silent.json")->out,
                       "the neighbour"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_game_is_looked_for_beside_a_config_only_if_that_names_it),
        cmocka_unit_test(a_saved_game_reaches_the_players_and_a_broken_one_changes_nothing),
        cmocka_unit_test(a_modes_next_level_has_the_running_game_and_not_what_is_on_disk),
        cmocka_unit_test(bots_that_mash_the_samples_predict_them),
        cmocka_unit_test(the_servers_own_files_never_go_to_clients),
        cmocka_unit_test(check_shows_what_scripts_print_even_before_an_error),
        cmocka_unit_test(a_scenario_plays_a_game_and_its_mode),
        cmocka_unit_test(a_compiled_level_carries_its_game),
        cmocka_unit_test(the_samples_pass_their_own_tests),
        cmocka_unit_test(an_authors_slips_are_named_and_whole_numbers_show_as_such),
        cmocka_unit_test(a_failing_test_says_where_and_the_rest_still_run),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
