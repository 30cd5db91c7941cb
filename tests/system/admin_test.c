// The admin port and grapnel-admin, against a real server with real players.
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/json.h"
#include "support/check.h"
#include "support/operated.h"
#include "support/scratch.h"
#include "support/udp_relay.h"

static const uint8_t KEY[GN_KEY_SIZE] = {1}, OTHER_KEY[GN_KEY_SIZE] = {2};

static gn_client *join_as(Operated *server, const char *name, const uint8_t *key) {
    return operated_join(server, OVER_UDP, (gn_client_options){.name = name, .player_key = key});
}

static bool hears(gn_client *client, const char *text) {
    for (gn_event event = {sizeof event}; gn_client_poll_event(client, &event);)
        if (strcmp(event.type, "chat") == 0 && strcmp(event.text, text) == 0) return true;
    return false;
}

static bool plays_on(const gn_client *client, const char *level) {
    return gn_client_state(client) == GN_STATE_PLAYING && strcmp(gn_client_level_name(client), level) == 0;
}

TEST(the_api_needs_the_token_even_on_loopback) {
    Operated *server = operated_start("token", "--level playground");
    struct stat file;
    assert_int_equal(stat(scratch_path("token/admin.token"), &file), 0);
    assert_int_equal(file.st_mode & 0777, 0600);
    assert_int_equal(http_get(server->admin_port, "/api/status").status, 401);
    assert_int_equal(http_get(server->admin_port, "/x/../api/status").status, 401);
    assert_int_equal(http_get(server->web_port, "/api/status").status, 404);
    assert_int_equal(api_ask(server, "status", NULL).status, 200);
    server->token[63] = server->token[63] == '0' ? '1' : '0';
    assert_int_equal(api_ask(server, "drain", "").status, 401);
    server->token[63] = '\0';
    assert_int_equal(api_ask(server, "drain", "").status, 401);
    assert_int_equal(metric(server, "draining"), 0);

    scratch_text("other/admin.token", "0000000000000000000000000000000000000000000000000000000000000000\n");
    assert_contains(
        admin(server, 1, "status --data-dir %s --admin-port %u", scratch_path("other"), server->admin_port)
            ->err,
        "refuses the token");
    assert_contains(admin(server, 1, "status --data-dir %s", scratch_path("nowhere"))->err, "--data-dir");
    assert_contains(admin(server, 1, "status --admin-port %u", server->web_port)->err,
                    "not a Grapnel server's admin port");
    assert_int_equal(operated_stop(server, SIGTERM), 0);
    assert_int_not_equal(access(scratch_path("token/admin.address"), F_OK), 0);
    assert_contains(admin(server, 1, "status --admin-port %u", server->admin_port)->err, "nothing listens");
    assert_contains(admin(server, 1, "status")->err, "no server is running with its data in");
}

TEST(a_wrong_call_is_told_what_is_wrong) {
    Operated *server = operated_start("wrong", "--level playground");

    const struct {
        const char *route, *body;
        int status;
        const char *part;
    } calls[] = {
        {"nothing", NULL, 404, "no route"},
        {"drain", NULL, 405, "takes POST"},
        {"drain", "{\"now\": true}", 400, "no keys"},
        {"kick", "{\"number\": 7}", 404, "no such player"},
        {"kick", "{\"number\": ", 400, "body:1"},
        {"kick", "[]", 400, "object"},
        {"ban", "", 400, "either"},
        {"ban", "{\"player\": \"x\"}", 400, "player"},
        {"ban", "{\"player_id\": \"\"}", 400, "either"},
        {"ban", "{\"player_id\": \"x\", \"seconds\": 0}", 400, "seconds"},
        {"bans", "{\"format\": 2, \"bans\": []}", 400, "newer"},
        {"bans", "{\"bans\": [{\"player_id\": \"x\"}, {\"address\": \"1.2.3\"}]}", 400, "bans[1].address"},
        {"say", "{\"text\": 4}", 400, "text"},
        {"token", "{\"player_id\": \"x\", \"room\": \"2\"}", 400, "no room"},
    };

    for (size_t i = 0; i < COUNT_OF(calls); i++) {
        Answer answer = api_ask(server, calls[i].route, calls[i].body);
        assert_contains(answer.body, calls[i].part);
        assert_int_equal(answer.status, calls[i].status);
    }
    assert_int_equal(metric(server, "bans"), 0);
    assert_contains(admin(server, 2, "stats")->err, "did you mean \"status\"");
    assert_contains(admin(server, 2, "kick")->err, "usage");
    assert_contains(admin(server, 2, "ban x --for 5")->err, "30m");
    assert_contains(admin(server, 2, "ban 10.0.0.0/40")->err, "grapnel-admin: address: expected an IPv4");
    assert_contains(admin(server, 2, "bans import %s", scratch_text("cut.json", "{\n\"bans\": ["))->err,
                    "cut.json:2");
    assert_contains(admin(server, 2, "ban --id %065d", 0)->err, "the limit is 64");
    assert_int_equal(operated_stop(server, SIGTERM), 0);
}

TEST(the_default_folder_is_shared_and_a_taken_port_is_named) {
    uint16_t port;
    Process *first = server_start("--level playground --web-port off", &port);
    assert_null(strstr(first->err, "play at"));
    Process *status = process_start("grapnel-admin status");
    assert_int_equal(process_wait(status), 0);
    assert_contains(status->out, "Level playground at 60 Hz");

    long taken = strtol(strstr(first->err, "operate at") + strlen("operate at http://127.0.0.1:"), NULL, 10);
    const char *flags[] = {"--admin-port", "--web-port"};
    for (size_t i = 0; i < COUNT_OF(flags); i++) {
        Process *second = process_start("grapnel-server --level playground --bind 127.0.0.1 --port 0 %s %ld",
                                        flags[i], taken);
        assert_int_equal(process_wait(second), 1);
        assert_contains(second->err, "already in use");
        assert_contains(second->err, flags[i]);
    }
    assert_int_equal(process_wait(process_start("grapnel-admin drain")), 0);
    assert_int_equal(process_wait(first), 0);
}

TEST(health_fails_while_any_one_worker_stands_still) {
    Operated *server = operated_start("health", "--level playground --rooms 2 --threads 2");
    AWAIT(server, metric(server, "tick_duration_seconds_count") > 60 &&
                      http_get(server->admin_port, "/healthz").status == 200);
    pid_t worker = (pid_t)strtol(
        shell("grep -lx grapnel-worker /proc/%d/task/*/comm | tail -1 | cut -d/ -f5", server->process.pid),
        NULL, 10);
    assert_int_equal(ptrace(PTRACE_SEIZE, worker, NULL, NULL), 0);
    assert_int_equal(ptrace(PTRACE_INTERRUPT, worker, NULL, NULL), 0);
    assert_int_equal(waitpid(worker, NULL, __WALL), worker);
    AWAIT(server, http_get(server->admin_port, "/healthz").status == 503);
    assert_int_equal(metric(server, "healthy"), 0);
    assert_int_equal(ptrace(PTRACE_DETACH, worker, NULL, NULL), 0);
    AWAIT(server, http_get(server->admin_port, "/healthz").status == 200);
    AWAIT(server, metric(server, "ticks_skipped_total") > 0);
    assert_int_equal(operated_stop(server, SIGTERM), 0);
}

TEST(metrics_follow_the_match_and_satisfy_promtool) {
    Operated *server = operated_start("metrics", "--level playground --room-size 4");
    Process *bots = process_start(
        "grapnel-bots --connect 127.0.0.1:%u --count 4 --latency 100 --loss 20 --quiet", server->port);
    AWAIT(server, metric(server, "joins_total") == 4);
    assert_int_equal(await_close(server, join_as(server, "late", NULL)), GN_CLOSE_FULL);
    assert_int_equal(metric(server, "refusals_total{reason=\"full\"}"), 1);
    assert_int_equal(metric(server, "players"), 4);
    AWAIT(server, metric(server, "round_trip_seconds{stat=\"mean\"}") > 0.08 &&
                      metric(server, "packet_loss_ratio{stat=\"max\"}") > 0.05);
    assert_true(metric(server, "sent_bytes_total") > 0 && metric(server, "received_bytes_total") > 0);
    kill(bots->pid, SIGSTOP); // their inputs go missing
    AWAIT(server, metric(server, "corrections_total") > 0);
    kill(bots->pid, SIGCONT);

    const char *text = scratch_text("metrics.txt", http_get(server->admin_port, "/metrics").body);
    assert_string_equal(shell("promtool check metrics < %s 2>&1", text), "");
    shell("for name in $(grep '^# TYPE' %s | cut -d' ' -f3); do grep -qw $name "
          "%s/docs/reference/metrics.md || { echo $name; exit 1; }; done",
          text, SOURCE_DIR);
    process_stop(bots, SIGINT);
    assert_int_equal(operated_stop(server, SIGTERM), 0);
}

TEST(the_operator_sees_talks_to_and_kicks_players) {
    Operated *server = operated_start("kick", "--level playground --name Yard");
    gn_client *ann = join_as(server, "<b>\"ann\"", NULL),
              *twins[] = {join_as(server, "twin", NULL), join_as(server, "twin", NULL)};
    assert_contains(admin(server, 0, "status")->out, "Players: 3 of 64");
    AWAIT(server, strstr(api_ask(server, "status", NULL).body, "position"));
    Json status = json_read_text("status", admin(server, 0, "status --json")->out, &(Error){0});
    Json first = json_first(json_get(json_first(json_get(status, "rooms")), "players"));
    assert_string_equal(json_text(json_get(first, "name"), ""), "<b>\"ann\"");
    gn_vec3 seen = stats_of(ann).server_position;
    assert_vec3_near(json_vec3(json_get(first, "position"), -1e4, 1e4, VEC3_ZERO),
                     ((Vec3){seen.x, seen.y, seen.z}), 1.5);
    json_free(status);
    assert_contains(admin(server, 0, "probe 127.0.0.1:%u", server->port)->out,
                    "\"Yard\", version " GRAPNEL_VERSION ": level playground, 3 of 64");

    admin(server, 0, "say back in 5");
    AWAIT(server, hears(ann, "back in 5"));
    assert_contains(admin(server, 1, "kick twin")->err, "several");
    assert_contains(admin(server, 1, "kick nobody")->err, "nobody");
    admin(server, 0, "kick 3");
    assert_int_equal(await_close(server, twins[1]), GN_CLOSE_KICKED_BY_OPERATOR);
    admin(server, 0, "kick <b>\"ann\"");
    assert_int_equal(await_close(server, ann), GN_CLOSE_KICKED_BY_OPERATOR);
    assert_int_equal(gn_client_state(twins[0]), GN_STATE_PLAYING);

    admin(server, 0, "drain");
    assert_int_equal(await_close(server, join_as(server, "late", NULL)), GN_CLOSE_DRAINING);
    assert_int_equal(operated_stop(server, 0), 0); // no signal: the last player's leaving ends it

    uint16_t silent_port;
    int silent = loopback_socket(&silent_port);
    assert_contains(admin(server, 1, "probe 127.0.0.1:%u", silent_port)->err, "no answer");
    close(silent);
    assert_contains(admin(server, 1, "probe 127.0.0.1:%u", silent_port)->err, "nothing listens");
}

TEST(a_ban_removes_its_player_and_survives_a_kill) {
    Operated *server = operated_start("bans", "--level playground");
    gn_client *ann = join_as(server, "ann", KEY), *bo = join_as(server, "bo", OTHER_KEY);
    assert_contains(admin(server, 0, "ban ann --for 2h --reason rude")->out, "Players removed: 1");
    assert_int_equal(await_close(server, ann), GN_CLOSE_BANNED);
    assert_int_equal(gn_client_state(bo), GN_STATE_PLAYING);
    assert_int_equal(api_ask(server, "ban", "{\"address\": \"127.0.0.0/30\"}").status, 200);
    assert_int_equal(operated_stop(server, SIGKILL), -1);

    server = operated_start("bans", "--level playground");
    assert_int_equal(await_close(server, join_as(server, "bo", OTHER_KEY)), GN_CLOSE_BANNED);
    admin(server, 1, "unban 127.0.0.1");
    admin(server, 0, "unban 127.0.0.0/30");
    assert_int_equal(await_close(server, join_as(server, "renamed", KEY)), GN_CLOSE_BANNED);
    bo = join_as(server, "bo", OTHER_KEY);
    assert_int_equal(gn_client_state(bo), GN_STATE_PLAYING);
    admin(server, 0, "ban 127.0.0.1 --for 1s");
    assert_int_equal(await_close(server, bo), GN_CLOSE_BANNED);
    AWAIT(server, metric(server, "bans") == 1);
    assert_int_equal(gn_client_state(join_as(server, "bo", OTHER_KEY)), GN_STATE_PLAYING);

    assert_contains(admin(server, 0, "bans import %s/tests/samples/bans_format_1.json", SOURCE_DIR)->out,
                    "imported: 2");
    assert_contains(admin(server, 0, "bans")->out, "3000-01-01T00:00:00Z  cheating");
    const char *exported = scratch_text("export.json", admin(server, 0, "bans export")->out);
    assert_int_equal(operated_stop(server, SIGTERM), 0);

    server = operated_start("fresh", "--level playground");
    ann = join_as(server, "ann", KEY);
    admin(server, 0, "bans import %s", exported);
    assert_int_equal(await_close(server, ann), GN_CLOSE_BANNED);
    assert_string_equal(admin(server, 0, "bans export")->out, shell("cat %s", exported));
    assert_int_equal(operated_stop(server, SIGTERM), 0);
}

TEST(a_banned_player_is_told_why_and_until_when_on_either_transport) {
    for (Carrier carrier = OVER_UDP; carrier <= OVER_WEBSOCKET; carrier++) {
        Operated *server = operated_start("told", "--password sesame");
        gn_client *client =
            operated_join(server, carrier, (gn_client_options){.name = "ada", .password = "sesame"});
        assert_true(gn_client_rename(client, "bo"));
        AWAIT(server, has_logged(server, "changed their name"));
        Answer answer = api_ask(server, "ban", "{\"address\": \"127.0.0.1\", \"reason\": \"спам\"}");
        assert_contains(answer.body, "\"name\": \"bo\"");
        assert_int_equal(await_close(server, client), GN_CLOSE_BANNED);
        assert_string_equal(gn_client_status_text(client), "banned from this server: спам, for good");
        api_ask(server, "bans", "{\"bans\": [{\"address\": \"127.0.0.0/8\", \"expires\": 4102444800}]}");
        api_ask(server, "unban", "{\"address\": \"127.0.0.1\"}");
        client = operated_join(server, carrier, (gn_client_options){.password = "sesame"});
        assert_string_equal(gn_client_status_text(client),
                            "banned from this server: until 2100-01-01 00:00 UTC");
        api_ask(server, "unban", "{\"address\": \"127.0.0.0/8\"}");
        assert_int_equal(operated_stop(server, SIGINT), 0);
    }
}

TEST(the_level_changes_under_its_players_and_a_broken_one_changes_nothing) {
    char flags[PATH_SIZE];
    snprintf(flags, sizeof flags, "--config %s", scratch_text("config.json", "{\"level\": \"playground\"}"));
    Operated *server = operated_start("level", flags);
    gn_client *ann = join_as(server, "ann", NULL),
              *bo = operated_join(server, OVER_WEBSOCKET, (gn_client_options){0});
    const char *yard = scratch_text(
        "yard.json", "{\"name\": \"yard\", \"boxes\": [{\"position\": [0, -0.5, 0], \"size\": [40, 1, 20]},"
                     "{\"position\": [-15, 3, 5], \"size\": [10, 6, 10]}]}");
    assert_contains(admin(server, 0, "level %s", yard)->out, "now yard");
    AWAIT(server, plays_on(ann, "yard") && plays_on(bo, "yard"));

    Json map = json_read_text("map", api_ask(server, "map", NULL).body, &(Error){0});
    int cell = 0;
    JSON_FOR_EACH (height, json_get(map, "heights")) {
        assert_near(json_number(height, -9, 9, -1), cell % 256 < 64 && cell / 256 >= 64 ? 6.0 : 0.0, 0.01);
        cell++;
    }
    assert_int_equal(cell, 256 * 128);
    json_free(map);

    assert_contains(admin(server, 2, "level %s", scratch_text("broken.json", "{\n\"boxs\": []}"))->err,
                    "broken.json:2");
    scratch_text("config.json", "{\"level\": \"skies\",\n\"pasword\": \"x\"}");
    assert_contains(admin(server, 2, "reload")->err, "config.json:2");
    assert_contains(admin(server, 0, "status")->out, "Level yard");
    scratch_text("config.json", "{\"level\": \"skies\", \"password\": \"x\", \"admin_bind\": \"127.0.0.2\"}");
    assert_contains(admin(server, 0, "reload")->err, "restart to change: admin-bind");
    AWAIT(server, plays_on(ann, "skies") && plays_on(bo, "skies"));
    assert_int_equal(await_close(server, join_as(server, "cy", NULL)), GN_CLOSE_PASSWORD_NEEDED);
    assert_int_equal(metric(server, "joins_total"), 2);
    assert_int_equal(operated_stop(server, SIGTERM), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_api_needs_the_token_even_on_loopback),
        cmocka_unit_test(a_wrong_call_is_told_what_is_wrong),
        cmocka_unit_test(the_default_folder_is_shared_and_a_taken_port_is_named),
        cmocka_unit_test(health_fails_while_any_one_worker_stands_still),
        cmocka_unit_test(metrics_follow_the_match_and_satisfy_promtool),
        cmocka_unit_test(the_operator_sees_talks_to_and_kicks_players),
        cmocka_unit_test(a_ban_removes_its_player_and_survives_a_kill),
        cmocka_unit_test(the_level_changes_under_its_players_and_a_broken_one_changes_nothing),
        cmocka_unit_test(a_banned_player_is_told_why_and_until_when_on_either_transport),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
