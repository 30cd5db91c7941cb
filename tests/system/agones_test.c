// The real server and bots, beside a stand-in for Agones' sidecar.
#include "support/check.h"

#include <dirent.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <uv.h>

#include "support/fake_sidecar.h"
#include "support/process.h"

static FakeSidecar sidecar;
static Process *server;
static uint16_t port;

static double now(void) {
    return (double)uv_hrtime() / 1e9;
}

#define SERVE_UNTIL(condition)                                                                               \
    for (double deadline = now() + 60; !(condition); fake_sidecar_serve(&sidecar))                           \
        if (now() > deadline) fail_msg("never true: %s\n%s", #condition, log_of(server))

static const char *log_of(Process *process) {
    process_read(process);
    return process->err;
}

static bool has_logged(const char *text) {
    return strstr(log_of(server), text) != NULL;
}

static bool has_exited(const Process *process) {
    siginfo_t info = {0};
    return waitid(P_PID, (id_t)process->pid, &info, WEXITED | WNOHANG | WNOWAIT) == 0 && info.si_pid;
}

static bool state_is(const char *state) {
    return strcmp(sidecar.state, state) == 0;
}

static void serve_looks(int count) {
    int wanted = sidecar.looks + count;
    SERVE_UNTIL(sidecar.looks >= wanted);
}

static void start_server(const char *flags) {
    sidecar = fake_sidecar_create();
    char text[256];
    snprintf(text, sizeof text, "%u", sidecar.port);
    setenv("AGONES_SDK_HTTP_PORT", text, 1);
    snprintf(text, sizeof text, "--level playground --room-size 12 %s", flags);
    server = server_start(text, &port);
}

static Process *start_bots(int count) {
    return process_start(
        "grapnel-bots --connect 127.0.0.1:%u --count %d --behavior walk --seconds 120 --json", port, count);
}

static void check_clean_exit(void) {
    SERVE_UNTIL(has_exited(server));
    assert_int_equal(process_wait(server), 0);
    assert_null(strstr(server->err, "without waiting any longer"));
    fake_sidecar_destroy(&sidecar);
}

static void terminate(void) {
    kill(server->pid, SIGTERM);
    check_clean_exit();
}

static void check_still_running(void) {
    serve_looks(2);
    assert_false(has_exited(server) || has_logged("stopping"));
}

TEST(a_whole_life_beside_a_late_and_flaky_sidecar) {
    start_server("--agones --agones-linger 0");
    assert_true(process_await(server, "Agones: trying again after GET /gameserver"));
    sidecar.flaky = true;
    fake_sidecar_start(&sidecar);
    SERVE_UNTIL(state_is("Ready") && sidecar.healths > 0);
    assert_contains(log_of(server), sidecar.key);
    assert_int_equal(sidecar.allocations, 0);

    Process *bots = start_bots(5);
    SERVE_UNTIL(state_is("Allocated") && sidecar.count == 5 && has_logged("state is Allocated"));
    assert_int_equal(sidecar.capacity, 12);
    assert_int_equal(sidecar.shutdowns, 0);
    assert_int_equal(process_stop(bots, SIGINT), 0);
    assert_near(json_figure(bots->out, "disconnects"), 0, 0);

    SERVE_UNTIL(state_is("Shutdown") && sidecar.count == 0);
    assert_true(has_logged("the match has emptied"));
    sidecar.flaky = false;
    check_still_running();
    terminate();
}

// A second /ready would hand the match to another party, and the stand-in fails on one.
TEST(an_allocation_survives_a_lost_answer_and_ends_if_nobody_comes) {
    start_server("--agones --agones-wait 1");
    sidecar.allocates_at_once = sidecar.flaky = true;
    sidecar.has_counter = false;
    fake_sidecar_start(&sidecar);
    SERVE_UNTIL(sidecar.readies == 1);
    sidecar.flaky = false;
    assert_false(has_logged("state is Allocated"));
    SERVE_UNTIL(state_is("Shutdown") && has_logged("no player came"));
    assert_true(has_logged("has no counter \"players\""));
    assert_int_equal(sidecar.allocations, 0);
    terminate();
}

TEST(a_drain_ends_in_shutdown_and_not_in_an_exit) {
    start_server("--agones");
    fake_sidecar_start(&sidecar);
    assert_int_equal(process_wait(process_start("grapnel-admin drain")), 0);
    SERVE_UNTIL(state_is("Shutdown"));
    check_still_running();
    terminate();
}

static Process *start_match(const char *flags) {
    start_server(flags);
    fake_sidecar_start(&sidecar);
    Process *bots = start_bots(2);
    SERVE_UNTIL(sidecar.count == 2 && has_logged("player 2 joined") && has_logged("player 1 joined") &&
                has_logged("state is Allocated"));
    return bots;
}

static void check_a_newcomer_plays(void) {
    Process *newcomer = start_bots(1);
    SERVE_UNTIL(has_exited(newcomer) || (sidecar.count == 1 && has_logged("player 3 joined")));
    assert_false(has_logged("draining"));
    assert_int_equal(process_stop(newcomer, SIGINT), 0);
    SERVE_UNTIL(state_is("Shutdown"));
    assert_true(has_logged("the match has emptied"));
    terminate();
}

// The linger is one second, and eight looks take two.
TEST(an_allocation_during_the_linger_is_waited_for) {
    Process *bots = start_match("--agones --agones-linger 1 --agones-wait 600");
    process_stop(bots, SIGINT);
    serve_looks(1);
    fake_sidecar_allocate(&sidecar);
    serve_looks(8);
    check_a_newcomer_plays();
}

TEST(an_allocation_outlasts_the_players_who_were_there) {
    Process *bots = start_match("--agones --agones-linger 0 --agones-wait 600");
    fake_sidecar_allocate(&sidecar);
    serve_looks(2);
    process_stop(bots, SIGINT);
    serve_looks(8);
    check_a_newcomer_plays();
}

TEST(an_allocation_that_takes_the_last_advertised_place_is_waited_for) {
    Process *bots = start_match("--agones --agones-linger 0 --agones-wait 600");
    process_stop(bots, SIGINT);
    SERVE_UNTIL(sidecar.queued_capacity == 0 || sidecar.shutdowns);
    fake_sidecar_allocate(&sidecar);
    serve_looks(4);
    SERVE_UNTIL(sidecar.capacity == 12);
    check_a_newcomer_plays();
}

TEST(a_second_allocation_ends_too_if_nobody_comes) {
    Process *bots = start_match("--agones --agones-linger 0 --agones-wait 2");
    fake_sidecar_allocate(&sidecar);
    process_stop(bots, SIGINT);
    SERVE_UNTIL(state_is("Shutdown"));
    assert_true(has_logged("no player came"));
    terminate();
}

TEST(the_counter_is_put_right_and_a_drain_leaves_no_free_place) {
    Process *bots = start_match("--agones");
    sidecar.count = 7;
    SERVE_UNTIL(sidecar.count == 2);
    sidecar.count = sidecar.capacity = 1;
    SERVE_UNTIL(sidecar.count == 2 && sidecar.capacity == 12);

    assert_int_equal(process_wait(process_start("grapnel-admin drain")), 0);
    SERVE_UNTIL(sidecar.capacity == 2);
    process_stop(bots, SIGINT);
    SERVE_UNTIL(sidecar.count < sidecar.capacity || sidecar.count == 0);
    assert_int_equal(sidecar.capacity, 0);
    terminate();
}

TEST(a_sigterm_just_after_asking_for_shutdown_waits_until_that_is_written) {
    start_server("--agones");
    fake_sidecar_start(&sidecar);
    assert_int_equal(process_wait(process_start("grapnel-admin drain")), 0);
    SERVE_UNTIL(has_logged("asked to be shut down"));
    terminate();
    assert_true(state_is("Shutdown"));
    assert_int_equal(sidecar.readies, 0);
}

TEST(a_deleted_server_does_not_wait_for_a_state_that_is_never_written) {
    start_server("--agones");
    fake_sidecar_start(&sidecar);
    SERVE_UNTIL(state_is("Ready"));
    sidecar.deleted = true;
    terminate();
    assert_int_equal(sidecar.shutdowns, 1);
    assert_false(has_logged("has not shown the state Shutdown"));
}

static Process *terminate_during_a_match(const char *flags) {
    Process *bots = start_match(flags);
    kill(server->pid, SIGTERM);
    SERVE_UNTIL(has_logged("This server closes in"));
    return bots;
}

TEST(an_unrequested_sigterm_lets_the_match_finish) {
    Process *bots = terminate_during_a_match("--agones --agones-grace 600");
    Process *late = start_bots(1);
    SERVE_UNTIL(has_exited(late));
    process_wait(late);
    assert_near(json_figure(late->out, "connected"), 0, 0);
    check_still_running();
    assert_int_equal(sidecar.shutdowns, 0);
    assert_int_equal(process_stop(bots, SIGINT), 0);
    assert_near(json_figure(bots->out, "disconnects"), 0, 0);
    check_clean_exit();
    assert_true(has_logged("SIGTERM, and drained") && state_is("Shutdown"));
}

TEST(the_grace_period_ends_a_match_even_if_the_sidecar_hangs) {
    Process *bots = terminate_during_a_match("--agones --agones-grace 1");
    sidecar.frozen = true;

    check_clean_exit();
    assert_true(has_logged("the grace period is over") && has_logged("has not shown the state Shutdown"));
    process_wait(bots);
    assert_near(json_figure(bots->out, "disconnects"), 2, 0);
}

static pid_t worker_thread(void) {
    char path[512];
    snprintf(path, sizeof path, "/proc/%d/task", server->pid);
    DIR *threads = opendir(path);
    assert_non_null(threads);
    pid_t found = 0;
    for (const struct dirent *entry; !found && (entry = readdir(threads));) {
        char name[32] = "";
        snprintf(path, sizeof path, "/proc/%d/task/%s/comm", server->pid, entry->d_name);
        FILE *file = fopen(path, "r");
        if (file && fgets(name, sizeof name, file) && strcmp(name, "grapnel-worker\n") == 0)
            found = (pid_t)strtol(entry->d_name, NULL, 10);
        if (file) fclose(file);
    }
    closedir(threads);
    return found;
}

TEST(health_stops_while_ticks_do) {
    start_server("--agones");
    fake_sidecar_start(&sidecar);
    SERVE_UNTIL(sidecar.healths > 0 && worker_thread());
    pid_t worker = worker_thread();
    if (ptrace(PTRACE_SEIZE, worker, NULL, NULL) != 0) {
        terminate();
        skip();
    }
    ptrace(PTRACE_INTERRUPT, worker, NULL, NULL);
    assert_int_equal(waitpid(worker, NULL, __WALL), worker);
    serve_looks(6); // the server notices within a second
    int healths = sidecar.healths;
    serve_looks(10); // longer than between two pings
    assert_int_equal(sidecar.healths, healths);
    ptrace(PTRACE_DETACH, worker, NULL, NULL);
    SERVE_UNTIL(sidecar.healths > healths);
    terminate();
    assert_true(state_is("Shutdown"));
}

TEST(nothing_is_sent_unless_asked_for) {
    start_server("");
    fake_sidecar_start(&sidecar);
    assert_int_equal(poll(&(struct pollfd){sidecar.listener, POLLIN}, 1, 600), 0);
    terminate();
}

TEST(a_bad_sidecar_port_is_named) {
    server = process_start("AGONES_SDK_HTTP_PORT=tcp://x grapnel-server --agones --check");
    assert_int_equal(process_wait(server), 2);
    assert_contains(server->err, "AGONES_SDK_HTTP_PORT: expected a whole number from 1 to 65535");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_whole_life_beside_a_late_and_flaky_sidecar),
        cmocka_unit_test(an_allocation_survives_a_lost_answer_and_ends_if_nobody_comes),
        cmocka_unit_test(a_drain_ends_in_shutdown_and_not_in_an_exit),
        cmocka_unit_test(an_allocation_during_the_linger_is_waited_for),
        cmocka_unit_test(an_allocation_outlasts_the_players_who_were_there),
        cmocka_unit_test(an_allocation_that_takes_the_last_advertised_place_is_waited_for),
        cmocka_unit_test(a_second_allocation_ends_too_if_nobody_comes),
        cmocka_unit_test(the_counter_is_put_right_and_a_drain_leaves_no_free_place),
        cmocka_unit_test(a_sigterm_just_after_asking_for_shutdown_waits_until_that_is_written),
        cmocka_unit_test(a_deleted_server_does_not_wait_for_a_state_that_is_never_written),
        cmocka_unit_test(an_unrequested_sigterm_lets_the_match_finish),
        cmocka_unit_test(the_grace_period_ends_a_match_even_if_the_sidecar_hangs),
        cmocka_unit_test(health_stops_while_ticks_do),
        cmocka_unit_test(nothing_is_sent_unless_asked_for),
        cmocka_unit_test(a_bad_sidecar_port_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
