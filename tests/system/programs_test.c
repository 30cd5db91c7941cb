// The server and the bots as a user meets them: flags, files, signals and messages.
#include "support/check.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>

#include "support/process.h"
#include "support/scratch.h"

static void check_refused(Process *process, const char *first, const char *second) {
    assert_int_equal(process_wait(process), 2);
    assert_contains(process->err, first);
    assert_contains(process->err, second);
    assert_string_equal(strchr(process->err, '\n'), "\n");
    assert_string_equal(process->out, "");
}

TEST(bad_usage_gets_one_line_that_names_it) {
    check_refused(process_start("grapnel-server --check --room-siz 4"), "--room-siz", "room-size");
    check_refused(process_start("grapnel-server --check --tick-rate 500"), "tick-rate", "128");
    check_refused(process_start("grapnel-server --check --tick-rate 30 --snapshot-rate 60"), "snapshot-rate",
                  "30");
    check_refused(process_start("GRAPNEL_PORT=many grapnel-server --check"), "GRAPNEL_PORT", "65535");
    check_refused(process_start("grapnel-server --check --level nowhere.glb"), "nowhere.glb", "");
    check_refused(
        process_start("grapnel-server --check --config %s", scratch_text("a.json", "{\n\"room_sise\": 4}")),
        "a.json:2", "room_size");
    check_refused(process_start("grapnel-server --check --config %s",
                                scratch_text("b.json", "{\"tuning\": {\"rope\":\n\n{\"max_length\": -1}}}")),
                  "b.json:3", "rope.max_length");
    check_refused(
        process_start("grapnel-server --check --config %s", scratch_text("c.json", "{\"format\": 2}")),
        "c.json:1", "newer");
    check_refused(process_start("grapnel-bots --behavior dance"), "dance", "swing");
    check_refused(process_start("grapnel-bots --count 4 --light 5"), "--light", "--count");
    check_refused(process_start("grapnel-bots --ramp 10 --seconds 5"), "--ramp", "--seconds");
    check_refused(process_start("grapnel-bots --connect 127.0.0.1:99999"), "--connect", "65535");
}

TEST(each_program_has_help_and_a_version) {
    const char *const programs[] = {"grapnel-server", "grapnel-admin", "grapnel-bots", "grapnel-sim"};
    for (size_t i = 0; i < COUNT_OF(programs); i++) {
        Process *help = process_start("%s --help", programs[i]),
                *version = process_start("%s --version", programs[i]);
        assert_int_equal(process_wait(help) + process_wait(version), 0);
        assert_contains(help->out, programs[i]);
        assert_contains(version->out, GRAPNEL_VERSION);
    }
}

TEST(flags_beat_variables_which_beat_the_file) {
    Process *server = process_start("GRAPNEL_ROOM_SIZE=5 GRAPNEL_TICK_RATE=40 grapnel-server --port 0 "
                                    "--tick-rate 50 --config %s/tests/samples/config_format_1.json",
                                    SOURCE_DIR);
    assert_true(process_await(server, "listening"));
    assert_int_equal(process_stop(server, SIGINT), 0);
    assert_contains(server->err, "127.0.0.1");
    assert_contains(server->err, "room for 5 at 50 Hz");
    assert_contains(server->err, "level playground");
}

TEST(a_port_in_use_is_named) {
    uint16_t port;
    Process *first = server_start("--level playground", &port);
    Process *second = process_start("grapnel-server --level playground --bind 127.0.0.1 --port %u", port);
    assert_int_equal(process_wait(second), 1);
    char expected[64];
    snprintf(expected, sizeof expected, "port %u is already in use", port);
    assert_contains(second->err, expected);
    assert_int_equal(process_stop(first, SIGTERM), 0);
}

TEST(bots_are_told_why_they_cannot_play) {
    uint16_t port;
    Process *server = server_start("--level playground --room-size 1", &port);
    Process *inside =
        process_start("grapnel-bots --connect 127.0.0.1:%u --count 1 --seconds 60 --json", port);
    assert_true(process_await(server, "joined"));
    Process *outside =
        process_start("grapnel-bots --connect 127.0.0.1:%u --count 1 --seconds 60 --json", port);
    assert_int_equal(process_wait(outside), 1);
    assert_contains(outside->err, "the server is full");
    assert_near(json_figure(outside->out, "connected"), 0, 0);

    assert_int_equal(process_stop(server, SIGTERM), 0);
    assert_int_equal(process_wait(inside), 1);
    assert_contains(inside->err, "shutting down");
    Process *late = process_start("grapnel-bots --connect 127.0.0.1:%u --count 2 --seconds 0.5 --json", port);
    assert_int_equal(process_wait(late), 1);
    assert_contains(late->err, "no server answered");
    assert_near(json_figure(late->out, "bots"), 2, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bad_usage_gets_one_line_that_names_it),
        cmocka_unit_test(each_program_has_help_and_a_version),
        cmocka_unit_test(flags_beat_variables_which_beat_the_file),
        cmocka_unit_test(a_port_in_use_is_named),
        cmocka_unit_test(bots_are_told_why_they_cannot_play),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
