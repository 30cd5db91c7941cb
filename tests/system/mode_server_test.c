// Modes on the real server: loading, records, emitted events, draining and level changes.
#include "support/check.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>

#include "base/json.h"
#include "support/operated.h"
#include "support/scratch.h"

static const uint8_t ADA_KEY[GN_KEY_SIZE] = {1};

static Operated *start(const char *folder, const char *script, const char *flags) {
    char words[1024];
    snprintf(words, sizeof words, "--level playground --mode %s %s", scratch_text("game/mode.lua", script),
             flags);
    return operated_start(folder, words);
}

static gn_client *join(Operated *server, const char *room) {
    return operated_join(server, OVER_UDP,
                         (gn_client_options){.name = "ada", .player_key = ADA_KEY, .room = room});
}

static bool shows(const gn_client *client, gn_id player, const char *name, const char *part) {
    gn_value value = {sizeof value};
    return gn_client_get_value(client, player, name, &value) && strstr(value.text, part);
}

static void assert_has(const char *text, const char *part) {
    if (!strstr(text, part)) fail_msg("\"%s\" is not in: %s", part, text);
}

typedef struct {
    uint32_t count;
    bool restarted;
    double missed;
    char next[64];
} Page;

static Page page_of(Answer answer) {
    assert_int_equal(answer.status, 200);
    Json json = json_read_text("the answer", answer.body, &(Error){0});
    Page page = {json_list(json_need(json, "events"), 0, 1000),
                 json_bool(json_need(json, "restarted"), false),
                 json_number(json_need(json, "missed"), 0, 1e9, 0)};
    snprintf(page.next, sizeof page.next, "%s", json_text(json_need(json, "next"), ""));
    assert_false(json_failed(json));
    json_free(json);
    return page;
}

static int ask_for_events(const Operated *server, const char *after, int wait) {
    int tcp = tcp_open(server->admin_port, 1);
    tcp_print(
        tcp,
        "GET /api/events?after=%s&wait=%d HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer %s\r\n\r\n",
        after, wait, server->token);
    return tcp;
}

static Page read_events(const Operated *server, const char *after) {
    return page_of(tcp_answer(ask_for_events(server, after, 0)));
}

TEST(check_loads_the_script) {
    const char *const cases[][2] = {
        {scratch_text("typo.lua", "\ngame.on('jion', print)"), "typo.lua:2: there is no event"},
        {"rase", "did you mean \"race\""},
        {"race --level skies", "a race needs a level with checkpoints"},
        {"absent.lua", "absent.lua"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Process *check = process_start("grapnel-server --check --level playground --mode %s", cases[i][0]);
        assert_int_equal(process_wait(check), 2);
        assert_has(check->err, cases[i][1]);
    }
    assert_int_equal(
        process_wait(process_start("grapnel-server --check --level " SOURCE_DIR "/docs/first-game/hill.glb "
                                   "--mode " SOURCE_DIR "/docs/first-game/mode.lua")),
        0);
}

TEST(check_gives_the_script_a_room_of_the_real_size) {
    const char *script =
        scratch_text("air.lua", "for i = 1, 3 do assert(game.spawn('aircraft', { i * 30, 50, 0 })) end");
    static const char CHECK[] = "grapnel-server --check --level playground --mode";
    assert_int_equal(process_wait(process_start("%s %s --room-size 3", CHECK, script)), 0);
    assert_int_equal(process_wait(process_start("%s %s --room-size 2", CHECK, script)), 2);
}

TEST(the_settings_of_a_built_in_mode_are_checked) {
    static const char *const CASES[][3] = {
        {"deathmatch", "\"kils\": 10", "did you mean \"kills\""},
        {"deathmatch", "\"rounds\": 0", "mode_settings.rounds"},
        {"deathmatch", "\"levels\": [\"playground\", 3]", "mode_settings.levels[1]"},
        {"deathmatch", "\"levels\": [\"playground\", \"absent.glb\"]", "absent.glb"},
        {"deathmatch", "\"levels\": [\"../up.glb\"]", "mode_settings.levels[0]"},
        {"race", "\"time_limit\": \"long\"", "mode_settings.time_limit"},
        {"race", "\"kills\": 1", "kills"},
        {"sandbox", "\"kills\": 1", "has no settings"},
        {"deathmatch", "\"kills\": 1, \"levels\": [\"playground\", \"city\"]", NULL}};
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        char config[256];
        snprintf(config, sizeof config, "{\"mode\": \"%s\", \"mode_settings\": {%s}}", CASES[i][0],
                 CASES[i][1]);
        Process *check = process_start("grapnel-server --check --level playground --config %s",
                                       scratch_text("settings.json", config));
        assert_int_equal(process_wait(check), CASES[i][2] ? 2 : 0);
        if (CASES[i][2]) assert_has(check->err, CASES[i][2]);
    }
    // A flag beats the file, whose settings are then for a mode that is not played.
    assert_int_equal(
        process_wait(process_start("grapnel-server --check --level playground --mode race --config %s",
                                   scratch_path("settings.json"))),
        0);
}

TEST(players_leave_before_a_run_stops_and_what_is_saved_then_lasts) {
    static const char SAVER[] = "game.on('join', function() game.show('on', game.level.file) end)\n"
                                "game.on('leave', function(p) records.add('left/' .. p.name, 1) end)\n"
                                "game.on('stop', function() records.add('stayed', #game.players()) end)";
    Operated *server = start("leave", SAVER, "");
    gn_client *ada = join(server, NULL);
    AWAIT(server, shows(ada, 0, "on", "playground"));
    admin(server, 0, "level city");
    AWAIT(server, shows(ada, 0, "on", "city"));
    assert_int_equal(operated_stop(server, SIGTERM), 0);
    server = start("leave", "", "");
    assert_has(api_ask(server, "records", NULL).body,
               "{\"key\": \"left/ada\", \"value\": 2}, {\"key\": \"stayed\", \"value\": 0}");
    assert_int_equal(operated_stop(server, SIGINT), 0);
}

// A second player with that id would load what the first has yet to save.
TEST(a_key_takes_over_its_silent_player_and_leaves_a_live_one_alone) {
    Operated *server =
        start("crash", "game.on('join', function() game.show('n', #game.players() .. '') end)", "");
    gn_client *crashed = join(server, NULL);
    gn_id player = gn_client_player_id(crashed);
    server->client_count = 0;
    operated_play_for(server, 4);
    gn_client *restarted = join(server, NULL);
    assert_int_equal(gn_client_player_id(restarted), player);
    assert_int_not_equal(gn_client_player_id(join(server, NULL)), player);
    AWAIT(server, shows(restarted, 0, "n", "2"));
    gn_client_destroy(crashed);
    assert_int_equal(operated_stop(server, SIGINT), 0);
}

TEST(a_rooms_own_level_is_served_shown_and_watched) {
    scratch_text("game/own.json", "{\"name\": \"first\", \"boxes\": [{\"size\": [50, 1, 50]}]}");
    Operated *server = start("own",
                             "game.show('on', game.level.name)\n"
                             "if game.level.file == 'playground' then game.after(1, function() "
                             "game.change_level('own.json') end) end",
                             "--watch");
    gn_client *ada = join(server, NULL);
    AWAIT(server, shows(ada, 0, "on", "first"));
    const char *compiled = scratch_path("compiled");
    shell("mkdir %s && " PROGRAM_DIR "/grapnel-sim compile %s --into %s", compiled,
          scratch_path("game/own.json"), compiled);
    assert_string_equal(
        shell("cd %s && curl -sf --noproxy '*' http://127.0.0.1:%u/levels/$(ls) | cmp - $(ls) && echo same",
              compiled, server->web_port),
        "same\n");
    AWAIT(server, strstr(admin(server, 0, "status")->out, "Level first"));
    assert_contains(admin(server, 0, "probe 127.0.0.1:%u", server->port)->out, "first");
    scratch_text("game/own.json", "{\"name\": \"second\", \"boxes\": [{\"size\": [60, 1, 60]}]}");
    AWAIT(server, shows(ada, 0, "on", "second"));
    scratch_text("game/own.json", "{\"name\": \"third\", \"boxes\": [{\"size\": [70, 1, 70]}]}");
    AWAIT(server, shows(ada, 0, "on", "third"));
    assert_int_equal(operated_stop(server, SIGINT), 0);
}

TEST(a_changed_script_takes_over_and_a_broken_one_does_not) {
    Operated *server =
        start("reload", "game.show('is', 'first') game.on('admin', function() local x = nil + 1 end)", "");
    gn_client *ada = join(server, NULL);
    AWAIT(server, shows(ada, 0, "is", "first"));
    scratch_text("game/mode.lua", "game.show('is', 'second'");
    assert_has(admin(server, 2, "reload")->err, "mode.lua:1:");
    assert_has(admin(server, 2, "level city")->err, "mode.lua:1:");
    assert_has(admin(server, 2, "message ban 76561198000000001")->err, "use a text");
    assert_int_equal(api_ask(server, "message", "{\"name\": \"ban\", \"data\": 76561198000000001}").status,
                     400);
    admin(server, 0, "message hello");
    AWAIT(server, has_logged(server, "script: mode.lua:1: attempt to perform arithmetic"));
    assert_true(shows(ada, 0, "is", "first"));
    scratch_text("game/mode.lua", "game.show('is', 'second')");
    admin(server, 0, "reload");
    AWAIT(server, shows(ada, 0, "is", "second"));
    assert_int_equal(operated_stop(server, SIGINT), 0);
}

TEST(watch_picks_up_a_saved_script) {
    Operated *server = start("watch", "game.show('is', 'first')", "--watch");
    gn_client *ada = join(server, NULL);
    scratch_text("game/mode.lua", "\ngame.show('is', 'broken'))");
    AWAIT(server, has_logged(server, "nothing was changed: mode.lua:2:") && shows(ada, 0, "is", "first"));
    scratch_text("game/mode.lua", "game.show('is', 'second')");
    AWAIT(server, shows(ada, 0, "is", "second"));
    assert_int_equal(operated_stop(server, SIGINT), 0);
}

TEST(the_stored_samples_open) {
    shell("cp " SOURCE_DIR "/tests/samples/store_schema_2.db %s", scratch_text("sample/grapnel.db", ""));
    Operated *server = operated_start("sample", "--level playground");
    static const char EXPORT[] = SOURCE_DIR "/tests/samples/records_format_1.json";
    assert_string_equal(api_ask(server, "records", NULL).body, shell("cat %s", EXPORT));
    assert_has(admin(server, 0, "records import %s", EXPORT)->out, "Records imported: 3.");
    assert_int_equal(operated_stop(server, SIGINT), 0);
}

TEST(a_script_changes_the_level_of_its_own_room_alone) {
    scratch_text("game/maps/slab.json", "{\"name\": \"slab\", \"boxes\": [{\"size\": [50, 1, 50]}]}");
    Operated *server =
        start("rotation",
              "game.show('on', game.level.file)\n"
              "game.on('admin', function(_, level) game.after(1, function()\n"
              "  game.change_level(level, function(_, problem) game.show('problem', problem) end) end) end)",
              "--rooms 2 --threads 2");
    gn_client *first = join(server, "1"), *second = join(server, "2");
    assert_has(admin(server, 0, "message go \"missing.glb\" --room 2")->out, "Rooms told: 1.");
    AWAIT(server, shows(second, 0, "problem", "the level was not changed"));
    admin(server, 0, "message go \"maps/slab.json\" --room 2");
    AWAIT(server, shows(second, 0, "on", "slab.json"));
    assert_string_equal(gn_client_level_name(second), "slab");
    scratch_text("game/mode.lua", "game.show('on', 'new ' .. game.level.file)");
    admin(server, 0, "reload");
    AWAIT(server, shows(first, 0, "on", "new playground") && shows(second, 0, "on", "new slab.json"));
    assert_int_equal(api_ask(server, "message", "{\"name\": \"go\", \"room\": \"3\"}").status, 400);
    assert_int_equal(operated_stop(server, SIGINT), 0);
}

// The start lies inside the first checkpoint.
TEST(a_best_time_survives_a_kill_and_moves_to_another_server) {
    scratch_text("sprint.json",
                 "{\"boxes\": [{\"size\": [50, 1, 50]}], \"spawns\": [{\"position\": [0, 1.5, 0]}],"
                 " \"checkpoints\": [{\"position\": [0, 1.5, -0.1], \"size\": [2, 4, 2]},"
                 "{\"position\": [0, 1.5, -4], \"size\": [40, 4, 2]}]}");
    char flags[512], best[32];
    snprintf(
        flags, sizeof flags, "--config %s",
        scratch_text(
            "race.json",
            "{\"mode\": \"race\", \"level\": \"sprint.json\", \"mode_settings\": {\"countdown\": 0.5}}"));
    Operated *server = operated_start("times", flags);
    gn_client *ada = join(server, NULL);
    gn_client_set_controls(ada, &(gn_controls){sizeof(gn_controls), .move_forward = 1});
    gn_value value = {sizeof value};
    AWAIT(server, gn_client_get_value(ada, gn_client_player_id(ada), "best", &value));
    snprintf(best, sizeof best, "%s", value.text);
    assert_has(admin(server, 0, "events")->out,
               "\"mode\": \"race\", \"level\": \"sprint\", \"type\": \"race_finished\"");
    const char *export = scratch_text("times.json", admin(server, 0, "records export")->out);
    operated_stop(server, SIGKILL);

    for (int moved = 0; moved < 2; moved++) {
        server = operated_start(moved ? "elsewhere" : "times", flags);
        if (moved) assert_has(admin(server, 0, "records import %s", export)->out, "Records imported: 2.");
        ada = join(server, NULL);
        AWAIT(server,
              shows(ada, gn_client_player_id(ada), "best", best) && shows(ada, 0, "record", "s, ada"));
        assert_int_equal(operated_stop(server, SIGINT), 0);
    }
}

TEST(an_import_outlasts_a_crash_and_a_bad_one_changes_nothing) {
    Operated *server = operated_start("imports", "--level playground");
    api_ask(server, "ban", "{\"player_id\": \"steam:42\", \"reason\": \"cheating\"}");
    char bans[4096];
    snprintf(bans, sizeof bans, "%s", api_ask(server, "bans", NULL).body);
    assert_has(bans, "cheating");
    static const char GOOD[] = "{\"format\": 1, \"records\": [{\"key\": \"'; --\", \"value\": {\"a\": [0.1, "
                               "true, \"é\\u000a\"]}}]}\n";
    assert_int_equal(api_ask(server, "records", GOOD).status, 200);
    static const char *const BAD[][2] = {
        {"{\"records\": [{\"key\": \"a\", \"value\": 1}, {\"key\": \"a\", \"value\": 2}]}", "twice"},
        {"{\"records\": [{\"key\": \"a\", \"value\": 1}, {\"key\": \"b\"}]}", "value"},
        {"{\"records\": [{\"key\": \"\", \"value\": 1}]}", "empty"},
        {"{\"records\": [{\"key\": \"a\", \"value\": [76561198000000001]}]}", "use a text"},
        {"{\"format\": 2, \"records\": []}", "format"}};
    for (size_t i = 0; i < COUNT_OF(BAD); i++) {
        Answer answer = api_ask(server, "records", BAD[i][0]);
        assert_int_equal(answer.status, 400);
        assert_has(answer.body, BAD[i][1]);
    }
    operated_stop(server, SIGKILL);
    server = operated_start("imports", "--level playground");
    assert_string_equal(api_ask(server, "records", NULL).body, GOOD);
    assert_string_equal(api_ask(server, "bans", NULL).body, bans);
    assert_int_equal(operated_stop(server, SIGINT), 0);
}

static const char EMITTER[] = "local left, pad = 0, ('x'):rep(4000)\n"
                              "game.on('admin', function(_, count) left = count end)\n"
                              "game.every(0, function() for _ = 1, 10 do\n"
                              "  if left > 0 then left = left - 1 game.emit('tick', { left = left, pad = pad "
                              "}) game.show('left', '=' .. left) end\n"
                              "end end)\n"
                              "game.on('stop', function() game.emit('final') end)";

TEST(the_stream_resumes_and_knows_an_id_of_another_database) {
    Operated *server = start("stream", EMITTER, "--tick-rate 128");
    gn_client *ada = join(server, NULL);
    Page empty = read_events(server, "");
    int waiting = ask_for_events(server, empty.next, 30);
    admin(server, 0, "message big 1");
    Page first = page_of(tcp_answer(waiting));
    assert_true(empty.count == 0 && first.count == 1 && !first.restarted && first.missed == 0);
    assert_int_equal(read_events(server, empty.next).count, 1);
    admin(server, 0, "message big 600");
    AWAIT(server, !shows(ada, 0, "left", "=0"));
    AWAIT(server, metric(server, "events_waiting") == 601);
    // They are larger than this test's HTTP client can read.
    assert_string_equal(
        shell(PROGRAM_DIR "/grapnel-admin --data-dir %s events %s | wc -l", server->data_dir, first.next),
        "600\n");
    assert_int_equal(tcp_answer(ask_for_events(server, "nonsense", 0)).status, 400);
    assert_int_equal(tcp_answer(ask_for_events(server, "", 61)).status, 400);
    assert_int_equal(operated_stop(server, SIGINT), 0);

    server = start("other_stream", EMITTER, "");
    assert_true(page_of(tcp_answer(ask_for_events(server, first.next, 30))).restarted);
    assert_int_equal(operated_stop(server, SIGINT), 0);
}

// A spectator keeps the room open, so only the drain stops the script.
static Operated *drain_with_an_event(const char *flags) {
    Operated *server = start("drain", EMITTER, flags);
    operated_join(server, OVER_UDP, (gn_client_options){.spectator = 1});
    admin(server, 0, "drain");
    AWAIT(server, has_logged(server, "for 1 events to be read"));
    return server;
}

TEST(drain_waits_for_delivery_but_not_for_ever) {
    Operated *server = drain_with_an_event("--event-wait 3600");
    Answer answer = tcp_answer(ask_for_events(server, "", 0));
    assert_has(answer.body, "\"type\": \"final\"");
    Page page = page_of(answer);
    assert_int_equal(read_events(server, "").count, 1);
    assert_int_equal(page_of(tcp_answer(ask_for_events(server, page.next, 60))).count, 0);
    assert_int_equal(operated_stop(server, 0), 0);
    assert_null(strstr(server->process.err, "not delivered"));

    server = drain_with_an_event("--event-wait 1");
    assert_int_equal(operated_stop(server, 0), 0);
    assert_has(server->process.err, "1 emitted events were not delivered");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(check_loads_the_script),
        cmocka_unit_test(check_gives_the_script_a_room_of_the_real_size),
        cmocka_unit_test(the_settings_of_a_built_in_mode_are_checked),
        cmocka_unit_test(players_leave_before_a_run_stops_and_what_is_saved_then_lasts),
        cmocka_unit_test(a_key_takes_over_its_silent_player_and_leaves_a_live_one_alone),
        cmocka_unit_test(a_rooms_own_level_is_served_shown_and_watched),
        cmocka_unit_test(a_changed_script_takes_over_and_a_broken_one_does_not),
        cmocka_unit_test(watch_picks_up_a_saved_script),
        cmocka_unit_test(the_stored_samples_open),
        cmocka_unit_test(a_script_changes_the_level_of_its_own_room_alone),
        cmocka_unit_test(a_best_time_survives_a_kill_and_moves_to_another_server),
        cmocka_unit_test(an_import_outlasts_a_crash_and_a_bad_one_changes_nothing),
        cmocka_unit_test(the_stream_resumes_and_knows_an_id_of_another_database),
        cmocka_unit_test(drain_waits_for_delivery_but_not_for_ever),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
