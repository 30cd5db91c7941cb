// A real server's own bots, the built-in games, and what grapnel-sim says of a level's ways.
#include "support/check.h"

#include <glob.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "support/operated.h"
#include "support/scratch.h"

static Process *finished(int status, Process *process) {
    if (process_wait(process) != status) fail_msg("%s%s", process->out, process->err);
    return process;
}

static const char *cached_ways(const Operated *server) {
    static char path[512];
    glob_t found;
    snprintf(path, sizeof path, "%s/navigation/*.navigation", server->data_dir);
    if (glob(path, 0, NULL, &found) != 0) return NULL;
    snprintf(path, sizeof path, "%s", found.gl_pathv[0]);
    globfree(&found);
    return path;
}

TEST(skylines_bots_are_marked_count_as_no_players_and_keep_no_room_open) {
    Operated *server = operated_start("filled", "--game skyline --record");
    operated_join(server, OVER_UDP, (gn_client_options){.name = "ada"});
    AWAIT(server, metric(server, "bots") == 9);
    assert_near(metric(server, "players"), 1, 0);
    assert_contains(api_ask(server, "status", NULL).body, "\"transport\": \"bot\"");
    assert_contains(admin(server, 0, "probe 127.0.0.1:%u --json", server->port)->out,
                    "\"players\": 1, \"bots\": 9");
    Process *swarm = process_start(
        "grapnel-bots --connect 127.0.0.1:%u --game skyline --count 3 --seconds 5 --json", server->port);
    AWAIT(server, metric(server, "bots") == 6);
    AWAIT(server, metric(server, "players") == 1);
    assert_true(json_figure(finished(0, swarm)->out, "distance") > 10);
    admin(server, 0, "kick ada");
    AWAIT(server, metric(server, "bots") == 0 && metric(server, "rooms_occupied") == 0);
    assert_int_equal(operated_stop(server, SIGINT), 0);
    assert_contains(
        shell(PROGRAM_DIR "/grapnel-admin replay info %s/replays/*.replay", scratch_path("filled")), "(bot)");
    shell(PROGRAM_DIR "/grapnel-admin replay verify %s/replays/*.replay", scratch_path("filled"));
}

TEST(a_round_of_skyline_that_is_cut_short_is_paid_and_told) {
    char flags[1024];
    snprintf(flags, sizeof flags, "--game skyline --fill 0 --config %s",
             scratch_text("hasty.json", "{\"mode_settings\": {\"warm_up\": 0}}"));
    Operated *server = operated_start("cut", flags);
    operated_join(server, OVER_UDP,
                  (gn_client_options){.name = "ada", .player_key = (uint8_t[GN_KEY_SIZE]){1}});
    operated_play_for(server, 0.5);
    scratch_text("hasty.json", "{\"mode_settings\": {\"warm_up\": 9}}");
    admin(server, 0, "reload");
    AWAIT(server, strstr(api_ask(server, "records", NULL).body, "\"value\": 20}"));
    AWAIT(server, strstr(api_ask(server, "events", NULL).body, "cut_short"));
    assert_contains(api_ask(server, "events", NULL).body, "\"ada\"");
    assert_false(has_logged(server, "error"));
    assert_int_equal(operated_stop(server, SIGINT), 0);
}

TEST(a_freeze_ray_is_told_to_the_mode_and_seen_by_bots) {
    scratch_text("ray/game.lua", "weapon('ray', { damage = 0, range = 30 })\n"
                                 "ability('ice', { state = { left = 0, secret = 1 }, shown = { 'left' } })");
    scratch_text("ray/mode.lua",
                 "game.add_bot()\n"
                 "game.on('struck', function(p, by, weapon) p.abilities.ice.left = game.settings.seconds "
                 "p.frozen = weapon == 'ray' and by ~= p end)\n"
                 "game.on('message', function(p, _, text) game.emit('seen', { left = tonumber(text) }) "
                 "p.score = 1 end)");
    scratch_text("ray/bot.lua", "function think(bot) local other = bot:players()[1] bot:fight(other)\n"
                                "  if not other then return bot:look_at(vec(0, 1, 0)) end\n"
                                "  local ice = other.abilities.ice assert(ice.secret == nil)\n"
                                "  if other.frozen then bot:send('ice', tostring(ice.left)) end end");
    scratch_text("ray/config.json", "{\"level\": \"level.json\"}");
    scratch_text("ray/level.json", "{\"spawns\": [{\"position\": [0, 1, 9]}], \"boxes\": [{\"position\": "
                                   "[0, -1, 0], \"size\": [30, 2, 30]}]}");
    scratch_text("ray/ray_test.lua",
                 "test('ray', function() local ann = join() ann:teleport(vec(0, 1, 0))\n"
                 "  run_until(function() return ann.server.frozen end) run(1)\n"
                 "  expect(ann.server.health, 100) expect(emitted('seen')[1].data.left, 7)\n"
                 "end, { mode_settings = { seconds = 7 } })");
    finished(0, process_start("grapnel-sim test %s", scratch_path("ray")));
    scratch_text("ray/game.lua", "game.on('join', print)");
    assert_contains(finished(2, process_start("grapnel-sim test %s", scratch_path("ray")))->err,
                    "in mode.lua");
}

TEST(ways_are_kept_on_disk_and_a_damaged_file_is_built_again) {
    scratch_text("ways/mode.lua",
                 "local bot = game.add_bot() bot:show('goal', vec(0, 1, -12))\n"
                 "game.every(0.1, function() if bot.position.z < -11 then print('there') end end)");
    scratch_text("ways/config.json", "{\"level\": \"level.json\"}");
    scratch_text("ways/level.json", "{\"spawns\": [{\"position\": [0, 1, 0]}], \"boxes\": [{\"position\": "
                                    "[0, -1, 0], \"size\": [30, 2, 30]},"
                                    "{\"position\": [0, 3, -5], \"size\": [24, 6, 1]}]}");
    char flags[600], stamps[3][100];
    snprintf(flags, sizeof flags, "--game %s", scratch_path("ways"));
    for (int run = 0; run < 3; run++) {
        Operated *server = operated_start("kept", flags);
        operated_join(server, OVER_UDP, (gn_client_options){.spectator = true});
        AWAIT(server, has_logged(server, "there") && cached_ways(server));
        snprintf(stamps[run], sizeof *stamps, "%s", shell("stat -c '%%s %%y' %s", cached_ways(server)));
        if (run == 1) assert_int_equal(truncate(cached_ways(server), 500), 0);
        assert_int_equal(operated_stop(server, SIGINT), 0);
    }
    assert_string_equal(stamps[1], stamps[0]);
    assert_int_equal(strtol(stamps[2], NULL, 10), strtol(stamps[0], NULL, 10));
}

TEST(a_level_report_names_what_cannot_be_reached_and_draws_the_rest) {
    scratch_text("far/game.lua", "thing('gem', {})");
    const char *level = scratch_text(
        "far/level.json",
        "{\"boxes\": [{\"position\": [0, -1, 0], \"size\": [20, 2, 20]}, {\"position\": [200, -1, 0], "
        "\"size\": [9, 2, 9]}],"
        "\"spawns\": [{\"position\": [0, 1, 0]}, {\"position\": [3, 1, 0]}, {\"position\": [200, 1, 0]}],"
        "\"checkpoints\": [{\"position\": [5, 1, 5]}, {\"name\": \"sky\", \"position\": [0, 50, 0]}],"
        "\"things\": [{\"kind\": \"gem\", \"position\": [0, 2.5, 5]}, {\"kind\": \"gem\", \"name\": "
        "\"lost\", \"position\": [60, 1, 0]}]}");
    const char *report = finished(0, process_start("grapnel-sim level %s --game %s --json --svg %s", level,
                                                   scratch_path("far"), scratch_path("far.svg")))
                             ->out;
    assert_near(json_figure(report, "warning_count"), 3, 0);
    assert_contains(report, "the spawn at (200.0, 1.0, 0.0) cannot be reached");
    assert_contains(report, "the checkpoint \\\"sky\\\" at");
    assert_contains(report, "the gem \\\"lost\\\" at");
    assert_string_equal(shell("grep -c \"stroke='#d62728'\" %s", scratch_path("far.svg")), "3\n");
}

TEST(a_new_game_passes_its_tests_and_replaces_nothing) {
    const char *folder = scratch_path("studio/my-game");
    finished(0, process_start("grapnel-sim new %s", folder));
    assert_contains(finished(0, process_start("grapnel-sim test %s", folder))->out, "3 passed");
    assert_contains(finished(2, process_start("grapnel-sim new %s", folder))->err,
                    "not a new or empty folder");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(skylines_bots_are_marked_count_as_no_players_and_keep_no_room_open),
        cmocka_unit_test(ways_are_kept_on_disk_and_a_damaged_file_is_built_again),
        cmocka_unit_test(a_level_report_names_what_cannot_be_reached_and_draws_the_rest),
        cmocka_unit_test(a_new_game_passes_its_tests_and_replaces_nothing),
        cmocka_unit_test(a_round_of_skyline_that_is_cut_short_is_paid_and_told),
        cmocka_unit_test(a_freeze_ray_is_told_to_the_mode_and_seen_by_bots),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
