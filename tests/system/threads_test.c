// One session that has every thread of the server at work. `./dev threads` runs it under ThreadSanitizer,
// where a race changes the server's exit status.
#include "support/check.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>

#include "support/operated.h"
#include "support/scratch.h"

static const char *write_config(double gravity) {
    char text[128];
    snprintf(text, sizeof text, "{\"level\": \"playground\", \"tuning\": {\"gravity\": %g}}", gravity);
    return scratch_text("config.json", text);
}

static bool all_play(const Operated *server, const char *level, double gravity) {
    for (uint32_t i = 0; i < server->client_count; i++) {
        const gn_client *client = server->clients[i];
        if (gn_client_state(client) == GN_STATE_CLOSED) continue;
        if (gn_client_state(client) != GN_STATE_PLAYING || strcmp(gn_client_level_name(client), level) != 0 ||
            gn_client_tuning(client, "gravity") != gravity)
            return false;
    }
    return true;
}

static void play_for(Operated *server, uint64_t ticks) {
    uint64_t end = stats_of(server->clients[0]).ticks + ticks;
    AWAIT(server, metric(server, "players") > 0 && stats_of(server->clients[0]).ticks >= end);
}

static void operate(Operated *server) {
    admin(server, 0, "status");
    admin(server, 0, "say hello");
    assert_int_equal(api_ask(server, "map", NULL).status, 200);
    assert_int_equal(api_ask(server, "token", "{\"player_id\": \"ann\"}").status, 200);
    assert_int_equal(api_ask(server, "ban", "{\"player_id\": \"bob\"}").status, 200);
    assert_int_equal(api_ask(server, "kick", "{\"number\": 2}").status, 200);
    assert_int_equal(await_close(server, server->clients[1]), GN_CLOSE_KICKED_BY_OPERATOR);
    assert_true(gn_client_say(server->clients[0], "hello"));
}

TEST(rooms_on_three_threads_are_played_recorded_and_operated) {
    char flags[1024];
    snprintf(flags, sizeof flags,
             "--config %s --rooms 4 --threads 3 --room-size 6 --record --status-interval 1 --tick-rate 30",
             write_config(15));
    Operated *server = operated_start("data", flags);
    for (int i = 0; i < 6; i++) {
        gn_client_options options = {.room = (char[]){(char)('1' + i % 4), '\0'}, .spectator = i == 5};
        gn_client *client = operated_join(server, i < 3 ? OVER_WEBSOCKET : OVER_UDP, options);
        assert_int_equal(gn_client_state(client), GN_STATE_PLAYING);
        gn_client_set_controls(client,
                               &(gn_controls){sizeof(gn_controls), GN_BUTTON_FIRE, .move_forward = 0.3});
    }
    Process bots = *process_start(
        "grapnel-bots --connect 127.0.0.1:%u --count 16 --threads 2 --loss 3 --json", server->port);
    AWAIT(server, metric(server, "joins_total") == 22);
    operate(server);
    play_for(server, 45);

    write_config(18);
    kill(server->process.pid, SIGHUP);
    AWAIT(server, all_play(server, "playground", 18));
    admin(server, 0, "level city");
    AWAIT(server, all_play(server, "city", 18));
    play_for(server, 45);

    kill(server->process.pid, SIGTERM);
    assert_int_equal(await_close(server, server->clients[0]), GN_CLOSE_SHUTDOWN);
    int status = operated_stop(server, 0);
    if (status != 0) fprintf(stderr, "%s", server->process.err);
    assert_int_equal(status, 0);
    process_stop(&bots, SIGINT);
    assert_near(json_figure(bots.out, "connected"), 16, 0);
    assert_contains(shell("ls %s/replays | wc -l", server->data_dir), "8");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rooms_on_three_threads_are_played_recorded_and_operated),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
