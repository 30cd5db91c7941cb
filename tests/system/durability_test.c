// What a real server has stored stays stored: under locks, on a full disk, beside another server, and at its
// end.
#include "support/check.h"

#include <signal.h>
#include <sqlite3.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "support/operated.h"
#include "support/scratch.h"

// A message from the API adds to the record of its name, and is printed once that is on disk.
static const char ADDER[] = "game.on('admin', function(key) game.emit(key)\n"
                            "  records.add(key, 1, function(sum, problem) print(key, sum, problem) end) end)";

static Operated *start(const char *folder, const char *script, const char *flags) {
    char words[1024];
    snprintf(words, sizeof words, "--level playground --mode %s %s", scratch_text("mode.lua", script), flags);
    return operated_start(folder, words);
}

static Operated *start_adder(const char *folder) {
    Operated *server = start(folder, ADDER, "");
    operated_join(server, OVER_UDP, (gn_client_options){0});
    return server;
}

static void add(const Operated *server) {
    assert_int_equal(api_ask(server, "message", "{\"name\": \"wins\"}").status, 200);
}

static void assert_stored(const char *folder, const char *part) {
    Operated *server = operated_start(folder, "--level playground");
    assert_contains(api_ask(server, "records", NULL).body, part);
    assert_int_equal(operated_stop(server, SIGTERM), 0);
}

static sqlite3 *hold(const char *path, const char *sql) {
    sqlite3 *sqlite;
    assert_int_equal(sqlite3_open(path, &sqlite), SQLITE_OK);
    sqlite3_busy_timeout(sqlite, 10000);
    assert_int_equal(sqlite3_exec(sqlite, sql, NULL, NULL, NULL), SQLITE_OK);
    return sqlite;
}

// No file can be written beyond its first few kilobytes, which the log stays within.
static void fill_disk(const Operated *server, bool full) {
    assert_int_equal(prlimit(server->process.pid, RLIMIT_FSIZE,
                             &(struct rlimit){full ? 8000 : RLIM_INFINITY, RLIM_INFINITY}, NULL),
                     0);
}

static void make_token(Operated *server, const char *id, char token[512]) {
    const char *out = admin(server, 0, "token %s", id)->out;
    snprintf(token, 512, "%.*s", (int)strcspn(out, "\n"), out);
}

TEST(a_reader_holds_up_no_write_and_a_backup_is_a_server_of_its_own) {
    Operated *server = start_adder("read");
    sqlite3 *reader = hold(scratch_path("read/grapnel.db"), "BEGIN; SELECT * FROM records");
    add(server);
    AWAIT(server, has_logged(server, "text: wins 1 nil"));
    assert_near(metric(server, "store_write_failures_total"), 0, 0);
    sqlite3_close(reader);
    admin(server, 0, "backup %s", scratch_path("copy"));
    assert_contains(admin(server, 2, "backup %s", scratch_path("copy"))->err, "Give a new folder");
    operated_stop(server, SIGKILL);
    shell("cd %s && cmp copy/server.key read/server.key", scratch_path("."));
    assert_stored("read", "\"value\": 1");
    assert_stored("copy", "\"value\": 1");
}

TEST(on_a_full_disk_nothing_is_answered_and_nothing_is_lost) {
    Operated *server = start_adder("full");
    char token[512];
    make_token(server, "ada", token);
    add(server);
    AWAIT(server, has_logged(server, "text: wins 1 nil"));
    fill_disk(server, true);
    add(server);
    add(server);
    gn_client *holder = operated_connect(server, server->port, (gn_client_options){.token = token});
    Process *ban = process_start("grapnel-admin --data-dir %s ban --id bo", server->data_dir);
    AWAIT(server,
          metric(server, "store_write_failures_total") >= 3 && metric(server, "store_writes_waiting") == 6);
    assert_true(has_logged(server, "are kept until they can") && !has_logged(server, "text: wins 2"));
    assert_int_not_equal(gn_client_state(holder), GN_STATE_PLAYING);
    char banned[512];
    make_token(server, "bo", banned);
    assert_int_equal(
        gn_client_close_reason(operated_join(server, OVER_UDP, (gn_client_options){.token = banned})),
        GN_CLOSE_BANNED);

    fill_disk(server, false);
    AWAIT(server, has_logged(server, "text: wins 3 nil") && gn_client_state(holder) == GN_STATE_PLAYING);
    assert_int_equal(process_wait(ban), 0);
    operated_stop(server, SIGKILL);
    server = operated_start("full", "--level playground");
    assert_contains(api_ask(server, "records", NULL).body, "\"value\": 3");
    assert_true(metric(server, "events_waiting") == 3 && metric(server, "bans") == 1);
    assert_int_equal(
        gn_client_close_reason(operated_join(server, OVER_UDP, (gn_client_options){.token = token})),
        GN_CLOSE_TOKEN_USED);
    assert_int_equal(operated_stop(server, SIGTERM), 0);
}

TEST(an_exit_with_unsaved_changes_says_so) {
    Operated *server = start_adder("unsaved");
    fill_disk(server, true);
    add(server);
    AWAIT(server, metric(server, "store_writes_waiting") == 2);
    assert_int_equal(operated_stop(server, SIGTERM), 1);
    assert_contains(server->process.err, "text: wins nil the run ended before the answer came");
    assert_contains(server->process.err, "2 changes to records, events, bans or tokens were not saved");
}

TEST(a_start_waits_for_a_busy_database) {
    const char *path = scratch_text("busy/grapnel.db", "");
    shell("cp " SOURCE_DIR "/tests/samples/store_schema_2.db %s", path);
    sqlite3 *reader = hold(path, "BEGIN; SELECT * FROM records");
    static const char START[] = "grapnel-server --level playground --bind 127.0.0.1 --port 0 --data-dir";
    Process *server = process_start("%s %s", START, scratch_path("busy"));
    assert_int_equal(process_wait(server), 1);
    assert_contains(server->err, "database is locked");
    server = process_start("%s %s", START, scratch_path("busy"));
    assert_true(process_await(server, "waiting up to"));
    sqlite3_close(reader);
    assert_true(process_await(server, "listening"));
    assert_int_equal(process_stop(server, SIGTERM), 0);
}

TEST(two_servers_share_one_folder) {
    Operated first = *start_adder("shared"), *second = start_adder("shared");
    // One loop then plays for both.
    gn_client *at_first = second->clients[second->client_count++] = first.clients[--first.client_count];
    for (int i = 0; i < 11; i++)
        add(i % 2 ? &first : second);
    AWAIT(second, metric(&first, "events_waiting") == 11);
    AWAIT(second, strstr(api_ask(&first, "records", NULL).body, "\"value\": 11"));

    char token[512];
    make_token(second, "ada", token);
    gn_client *rivals[] = {operated_connect(second, first.port, (gn_client_options){.token = token}),
                           operated_connect(second, second->port, (gn_client_options){.token = token})};
    AWAIT(second,
          gn_client_state(rivals[0]) >= GN_STATE_PLAYING && gn_client_state(rivals[1]) >= GN_STATE_PLAYING);
    bool first_won = gn_client_state(rivals[0]) == GN_STATE_PLAYING;
    assert_int_equal(gn_client_state(rivals[!first_won]), GN_STATE_PLAYING);
    assert_int_equal(gn_client_close_reason(rivals[first_won]), GN_CLOSE_TOKEN_USED);

    admin(second, 0, "ban 127.0.0.1");
    assert_int_equal(await_close(second, at_first), GN_CLOSE_BANNED);
    assert_int_equal(operated_stop(second, SIGTERM) + operated_stop(&first, SIGTERM), 0);
}

TEST(events_and_their_ids_outlast_a_crash_and_a_look_is_no_delivery) {
    Operated *server = start_adder("events");
    add(server);
    add(server);
    AWAIT(server, has_logged(server, "text: wins 2"));
    char id[64], route[128];
    assert_int_equal(sscanf(admin(server, 0, "events")->out, "{\"id\": \"%63[^\"]", id), 1);
    admin(server, 0, "events %s", id);
    operated_stop(server, SIGKILL);

    server = start_adder("events");
    assert_near(metric(server, "events_waiting"), 2, 0);
    snprintf(route, sizeof route, "events?after=%s&wait=1", id);
    const char *page = api_ask(server, route, NULL).body;
    assert_contains(page, "\"restarted\": false, \"missed\": 0");
    assert_true(strstr(page, "-2\"") && !strstr(page, "-1\""));
    assert_int_equal(operated_stop(server, SIGTERM), 0);
    assert_contains(server->process.err, "1 emitted events were not delivered, and wait in the database");
    server = start_adder("events");
    page = api_ask(server, "events", NULL).body;
    assert_true(strstr(page, "-2\"") && !strstr(page, "-1\""));
    assert_int_equal(operated_stop(server, SIGTERM), 0);
}

// Each reads before it writes, so each needs its answer.
TEST(sixty_four_players_all_save_on_a_change_of_level_and_on_sigterm) {
    Operated *server =
        start("crowd",
              "game.on('leave', function(p) local items = {}\n"
              "  for i = 1, 150 do items[i] = { id = i, count = p.score } end\n"
              "  records.set('bag/' .. p.name, items, function() records.add('saved', 1) end) end)",
              "");
    Process *bots = process_start("grapnel-bots --connect 127.0.0.1:%u --count 64 --light 64 --behavior idle",
                                  server->port);
    AWAIT(server, metric(server, "joins_total") == 64);
    admin(server, 0, "level playground");
    static const char SAVED[] = PROGRAM_DIR "/grapnel-admin --data-dir %s records export | tail -c 40";
    AWAIT(server, strstr(shell(SAVED, server->data_dir), "\"saved\", \"value\": 64"));
    AWAIT(server, (operated_play_for(server, 0.5), !strstr(api_ask(server, "status", NULL).body, "loading")));
    assert_int_equal(operated_stop(server, SIGTERM), 0);
    process_stop(bots, SIGINT);
    server = operated_start("crowd", "--level playground");
    assert_contains(shell(SAVED, server->data_dir), "\"saved\", \"value\": 128");
    assert_int_equal(operated_stop(server, SIGTERM), 0);
}

#define WORK "local function work() for _ = 1, 250000 do end end\n"

TEST(a_backlog_costs_nobody_their_leave_and_the_exit_tells_of_it) {
    Operated *server =
        start("backlog",
              WORK "game.on('spawn', work) game.on('leave', function() records.add('left', 1) end)\n"
                   "game.every(0, function() for i = 1, 200 do game.players()[1]:respawn() end end)",
              "");
    operated_join(server, OVER_UDP, (gn_client_options){0});
    operated_play_for(server, 3);
    assert_int_equal(process_stop(&server->process, SIGTERM), 1);
    gn_client_destroy(server->clients[0]);
    assert_contains(server->process.err, "events were still waiting when the run had to end");
    assert_stored("backlog", "\"left\", \"value\": 1");
}

TEST(one_who_comes_straight_back_loads_what_they_saved) {
    Operated *server = start(
        "return",
        WORK
        "game.on('join', function(p) p.data.n = 0 records.get(p.id, function(n) print('has', n) end) end)\n"
        "game.on('message', function(p) work() p.data.n = p.data.n + 1\n"
        "  if p.data.n == 19 then game.on('message', nil) end end)\n"
        "game.on('leave', function(p) records.set(p.id, p.data.n) end)",
        "");
    operated_join(server, OVER_UDP, (gn_client_options){0}); // keeps the room open
    char tokens[2][512];
    make_token(server, "ada", tokens[0]);
    make_token(server, "ada", tokens[1]);
    gn_client *ada = operated_join(server, OVER_UDP, (gn_client_options){.token = tokens[0]});
    for (int i = 0; i < 20; i++)
        assert_true(gn_client_send(ada, "dig", ""));
    operated_play_for(server, 0.3);
    gn_client_destroy(server->clients[--server->client_count]);
    AWAIT(server, has_logged(server, "player 2 left"));
    ada = operated_join(server, OVER_UDP, (gn_client_options){.token = tokens[1]});
    assert_int_equal(gn_client_state(ada), GN_STATE_PLAYING);
    AWAIT(server, has_logged(server, "text: has 19"));
    assert_int_equal(operated_stop(server, SIGTERM), 0);
}

TEST(a_write_that_is_refused_at_the_stop_is_logged_and_fails_the_exit) {
    Operated *server =
        start("refused", "records.set('k', 'text') game.on('stop', function() records.add('k', 1) end)", "");
    gn_client *ada = operated_join(server, OVER_UDP, (gn_client_options){0});
    assert_int_equal(process_stop(&server->process, SIGTERM), 1);
    gn_client_destroy(ada);
    assert_contains(server->process.err, "error: script: ");
}

TEST(a_tokens_holder_outwaits_a_long_lock) {
    Operated *server = operated_start("held", "--level playground");
    char token[512];
    make_token(server, "ada", token);
    sqlite3 *writer = hold(scratch_path("held/grapnel.db"), "BEGIN IMMEDIATE");
    gn_client *ada = operated_connect(server, server->port, (gn_client_options){.token = token});
    operated_play_for(server, 11);
    sqlite3_close(writer);
    AWAIT(server, gn_client_state(ada) == GN_STATE_PLAYING);
    assert_int_equal(operated_stop(server, SIGTERM), 0);
}

TEST(a_change_of_level_waits_for_the_answers) {
    Operated *server = start("answers",
                             "game.on('message', function() print('heard') end)\n"
                             "game.on('admin', function() game.after(1, function()\n"
                             "  records.add('runs', 1, function(sum) print('sum', sum) end)\n"
                             "  game.change_level('city', function() print('failed') end) end) end)",
                             "");
    gn_client *ada = operated_join(server, OVER_UDP, (gn_client_options){0});
    sqlite3 *writer = hold(scratch_path("answers/grapnel.db"), "BEGIN IMMEDIATE");
    add(server);
    AWAIT(server, has_logged(server, "the script changed"));
    operated_play_for(server, 0.2);
    assert_true(gn_client_send(ada, "late", ""));
    AWAIT(server, has_logged(server, "text: heard"));
    assert_string_equal(gn_client_level_name(ada), "playground");
    sqlite3_close(writer);
    AWAIT(server, strcmp(gn_client_level_name(ada), "city") == 0);
    assert_true(has_logged(server, "text: sum 1") && !has_logged(server, "failed"));
    assert_int_equal(operated_stop(server, SIGTERM), 0);
}

TEST(an_import_takes_loose_rows_and_reports_on_each) {
    Operated *server = operated_start("import", "--level playground");
    admin(server, 0, "ban --id ada");
    const char *file =
        scratch_text("bans.json", "{\"bans\": [{\"player_id\": \" ada \", \"expires\": 4000000000},"
                                  "{\"player_id\": \"bo\\t\", \"reason\": null, \"expires\": null},"
                                  "{\"address\": \" 10.0.0.1\", \"player_id\": null, \"expires\": 9}]}");
    assert_contains(
        admin(server, 0, "bans import %s", file)->out,
        "imported: 1. Merged with a shorter ban: 0. Skipped, as one lasts as long: 1. Expired: 1.");
    const char *export = api_ask(server, "bans", NULL).body;
    assert_true(strstr(export, "\"ada\"") && strstr(export, "\"bo\"") && !strstr(export, "expires"));
    assert_int_equal(operated_stop(server, SIGTERM), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_reader_holds_up_no_write_and_a_backup_is_a_server_of_its_own),
        cmocka_unit_test(on_a_full_disk_nothing_is_answered_and_nothing_is_lost),
        cmocka_unit_test(an_exit_with_unsaved_changes_says_so),
        cmocka_unit_test(a_start_waits_for_a_busy_database),
        cmocka_unit_test(two_servers_share_one_folder),
        cmocka_unit_test(events_and_their_ids_outlast_a_crash_and_a_look_is_no_delivery),
        cmocka_unit_test(sixty_four_players_all_save_on_a_change_of_level_and_on_sigterm),
        cmocka_unit_test(a_backlog_costs_nobody_their_leave_and_the_exit_tells_of_it),
        cmocka_unit_test(one_who_comes_straight_back_loads_what_they_saved),
        cmocka_unit_test(a_write_that_is_refused_at_the_stop_is_logged_and_fails_the_exit),
        cmocka_unit_test(a_tokens_holder_outwaits_a_long_lock),
        cmocka_unit_test(a_change_of_level_waits_for_the_answers),
        cmocka_unit_test(an_import_takes_loose_rows_and_reports_on_each),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
