// A real server as its operator runs it: rooms on threads, signals, logs and server browsers.
#include "support/check.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/json.h"
#include "support/process.h"
#include "support/scratch.h"
#include "support/wiretap.h"
#include "swarm.h"

static gn_client *join(uint16_t port, const char *name, const char *password) {
    char address[32];
    snprintf(address, sizeof address, "127.0.0.1:%u", port);
    gn_client *client = gn_client_connect(
        address, &(gn_client_options){sizeof(gn_client_options), .name = name, .password = password});
    client_await_outcome(client, NULL);
    return client;
}

static uint32_t occurrences(const char *text, const char *part) {
    uint32_t count = 0;
    for (; (text = strstr(text, part)); text++)
        count++;
    return count;
}

TEST(players_fill_rooms_across_threads_or_go_where_they_ask) {
    uint16_t port;
    Process *server = server_start("--level playground --rooms 4 --threads 2 --room-size 4", &port);
    Process *named = process_start("grapnel-bots --connect 127.0.0.1:%u --count 2 --room 4 --json", port);
    assert_true(process_await(server, "player 2 joined; room: 4"));
    Process *lost = process_start("grapnel-bots --connect 127.0.0.1:%u --count 1 --room 5", port);
    assert_int_equal(process_wait(lost), 1);
    assert_contains(lost->err, "no room of that name");
    Process *crowd = process_start("grapnel-bots --connect 127.0.0.1:%u --count 14 --json", port);
    assert_true(process_await(crowd, "14/14 playing"));
    assert_int_equal(process_stop(crowd, SIGINT) + process_stop(named, SIGINT), 0);
    assert_near(json_figure(crowd->out, "mismatch"), 0, 0);
    assert_int_equal(process_stop(server, SIGTERM), 0);
    const char *const rooms[] = {"room: 1", "room: 2", "room: 3", "room: 4"};
    for (size_t i = 0; i < COUNT_OF(rooms); i++)
        assert_int_equal(occurrences(server->err, rooms[i]), 4);
}

static void await_gravity(gn_client *client, double gravity) {
    for (int rounds = 0; rounds < 300 && gn_client_tuning(client, "gravity") != gravity; rounds++)
        client_run(client, NULL, 0.1);
    assert_near(gn_client_tuning(client, "gravity"), gravity, 0);
}

TEST(sighup_takes_up_a_good_config_and_leaves_a_broken_one) {
    char flags[4200];
    snprintf(flags, sizeof flags, "--config %s", scratch_text("live.json", "{\"level\": \"playground\"}"));
    uint16_t port;
    Process *server = server_start(flags, &port);
    gn_client *client = join(port, "stayer", NULL);
    gn_id player = gn_client_player_id(client);

    scratch_text("live.json", "{\"level\": \"playground\",\n\"tuning\": {\"gravty\": 5}}");
    kill(server->pid, SIGHUP);
    assert_true(process_await(server, "nothing was changed"));
    assert_contains(server->err, "live.json:2");
    scratch_text(
        "live.json",
        "{\"level\": \"playground\", \"password\": \"new\", \"room_size\": 1, \"tuning\": {\"gravity\": 5}}");
    kill(server->pid, SIGHUP);
    await_gravity(client, 5);
    assert_true(gn_client_player_id(client) == player &&
                process_await(server, "a restart to change: room-size"));
    gn_client *without = join(port, "without", NULL), *with = join(port, "with", "new");
    assert_int_equal(gn_client_close_reason(without), GN_CLOSE_PASSWORD_NEEDED);
    assert_int_equal(gn_client_state(with), GN_STATE_PLAYING);
    gn_client_destroy(without);
    gn_client_destroy(with);

    scratch_text("live.json", "{\"level\": \"skies\", \"tuning\": {\"gravity\": 6}}");
    kill(server->pid, SIGHUP);
    await_gravity(client, 6);
    assert_string_equal(gn_client_level_name(client), "skies");
    kill(server->pid, SIGTERM);
    for (int rounds = 0; rounds < 100 && gn_client_state(client) != GN_STATE_CLOSED; rounds++)
        client_run(client, NULL, 0.05);
    assert_int_equal(gn_client_close_reason(client), GN_CLOSE_SHUTDOWN);
    gn_client_destroy(client);
    assert_int_equal(process_wait(server), 0);
    assert_null(strstr(server->err, "came back"));
}

TEST(a_load_that_hangs_does_not_hold_up_sigterm) {
    const char *path = scratch_text("stuck.json", "{\"level\": \"playground\"}");
    char flags[4200];
    snprintf(flags, sizeof flags, "--config %s", path);
    uint16_t port;
    Process *server = server_start(flags, &port);
    // A pipe that nobody writes to stands for a disk that has stopped.
    assert_true(unlink(path) == 0 && mkfifo(path, 0600) == 0);
    kill(server->pid, SIGHUP);
    gn_client *client = join(port, "late", NULL);
    assert_int_equal(gn_client_state(client), GN_STATE_PLAYING);
    gn_client_destroy(client);
    assert_int_equal(process_stop(server, SIGTERM), 0);
    assert_contains(server->err, "stopped");
}

TEST(each_json_log_line_parses_and_a_name_stays_a_value) {
    static const char NAME[] = "\",\"level\":\"error\\";
    uint16_t port;
    Process *server = server_start("--level playground --log-format json", &port);
    gn_client_destroy(join(port, NAME, NULL));
    assert_int_equal(process_stop(server, SIGTERM), 0);
    uint32_t named = 0;
    for (char *line = strtok(server->err, "\n"); line; line = strtok(NULL, "\n")) {
        Error error;
        Json json = json_read_text("log", line, &error);
        if (!json_present(json)) fail_msg("%s", error.message);
        assert_string_not_equal(json_text(json_need(json, "level"), "error"), "error");
        assert_int_equal(strlen(json_text(json_need(json, "time"), "")), strlen("2000-01-01T00:00:00Z"));
        named += strcmp(json_text(json_get(json, "name"), ""), NAME) == 0;
        json_free(json);
    }
    assert_int_equal(named, 2);
}

TEST(a_log_that_nobody_reads_stops_neither_the_match_nor_the_exit) {
    const char *path = scratch_path("log.pipe");
    assert_int_equal(mkfifo(path, 0600), 0);
    int pipe = open(path, O_RDWR);
    Process *server =
        process_start("2>%s grapnel-server --bind 127.0.0.1 --port 0 --web-port off --admin-port off "
                      "--level playground",
                      path);
    char text[8192] = "";
    for (size_t size = 0; !strstr(text, "triangles"); size = strlen(text))
        assert_true(read(pipe, text + size, sizeof text - 1 - size) > 0);
    fcntl(pipe, F_SETFL, O_NONBLOCK);
    while (write(pipe, ".", 1) == 1)
        continue;
    gn_client *client =
        join((uint16_t)strtol(strstr(text, "UDP 127.0.0.1:") + 14, NULL, 10), "unlogged", NULL);
    client_run(client, NULL, 0.5);
    assert_int_equal(gn_client_state(client), GN_STATE_PLAYING);
    gn_client_destroy(client);
    assert_int_equal(process_stop(server, SIGTERM), 0);
    close(pipe);
}

TEST(qstat_sees_the_server_and_its_players) {
    uint16_t port;
    Process *server = server_start("--level playground --name Harbour --rooms 2 --room-size 5", &port);
    Process *bots = process_start("grapnel-bots --connect 127.0.0.1:%u --count 3 --behavior idle", port);
    assert_true(process_await(bots, "3/3 playing"));
    Process *qstat =
        process_start("/usr/bin/quakestat -timeout 20 -retry 20 -xml -P -a2s 127.0.0.1:%u", port);
    assert_int_equal(process_wait(qstat), 0);
    const char *const expected[] = {"<name>Harbour</name>", "<map>playground</map>",
                                    "<numplayers>3</numplayers>", "<maxplayers>10</maxplayers>",
                                    "<name>bot 2</name>"};
    for (size_t i = 0; i < COUNT_OF(expected); i++)
        assert_contains(qstat->out, expected[i]);
    process_stop(bots, SIGINT);
    assert_int_equal(process_stop(server, SIGTERM), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(players_fill_rooms_across_threads_or_go_where_they_ask),
        cmocka_unit_test(sighup_takes_up_a_good_config_and_leaves_a_broken_one),
        cmocka_unit_test(a_load_that_hangs_does_not_hold_up_sigterm),
        cmocka_unit_test(each_json_log_line_parses_and_a_name_stays_a_value),
        cmocka_unit_test(a_log_that_nobody_reads_stops_neither_the_match_nor_the_exit),
        cmocka_unit_test(qstat_sees_the_server_and_its_players),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
