// A steady tick does not call malloc, and an idle server does not spin.
#include "support/check.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "allocation/counter.h"
#include "support/operated.h"
#include "support/scratch.h"
#include "swarm.h"

enum { STEADY_SECONDS = 6, STALL_MICROSECONDS = 1500000, VISITORS = 24 };

static Operated *start_counted(const char *flags, Allocations **allocations) {
#ifdef SANITIZED
    skip(); // ASan's allocator must come first
#endif
    const char *path = scratch_bytes("allocations", &(Allocations){0}, sizeof(Allocations));
    int file = open(path, O_RDWR);
    *allocations = mmap(NULL, sizeof(Allocations), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    assert_true(*allocations != MAP_FAILED);
    close(file);
    char command[2048];
    snprintf(command, sizeof command, "LD_PRELOAD=%s %s=%s grapnel-server", COUNTER_PATH,
             ALLOCATIONS_VARIABLE, path);
    setenv("GRAPNEL_TEST_SERVER", command, 1);
    return operated_start("data", flags);
}

static void play_seconds(Operated *server, const gn_client *client, uint32_t seconds) {
    uint64_t end = stats_of(client).ticks + (uint64_t)seconds * stats_of(client).tick_rate;
    AWAIT(server, stats_of(client).ticks >= end);
}

// Pools grow whenever a burst beats the last, which a busy machine or a lively second can cause at any time.
// So a greater burst comes first: there are more players, and each end stalls.
static void fill_pools(Operated *server, const gn_client *client, const Process *bots) {
    const pid_t ends[] = {bots->pid, server->process.pid};
    for (size_t i = 0; i < COUNT_OF(ends); i++) {
        kill(ends[i], SIGSTOP);
        usleep(STALL_MICROSECONDS);
        kill(ends[i], SIGCONT);
        play_seconds(server, client, 2);
    }
}

static void check_steady(const char *server_flags, int count, const char *bot_flags) {
    Allocations *allocations;
    Operated *server = start_counted(server_flags, &allocations);
    gn_client *client = operated_join(server, OVER_WEBSOCKET, (gn_client_options){0});
    operated_join(server, OVER_UDP, (gn_client_options){.spectator = true});
    Process *bots = process_start("grapnel-bots --connect 127.0.0.1:%u --count %d --ramp 1 --json %s",
                                  server->port, count, bot_flags);
    // They arrive among the others, so that every room gets some.
    Process *visitors = process_start("grapnel-bots --connect 127.0.0.1:%u --count %d --ramp 1 --seed 2",
                                      server->port, VISITORS);
    AWAIT(server, metric(server, "joins_total") == count + VISITORS + 2);
    assert_true(allocations->count > 0); // a room's own, which shows that the counter counts

    fill_pools(server, client, bots);
    assert_int_equal(process_stop(visitors, SIGINT), 0);
    AWAIT(server, metric(server, "players") == count + 1);
    play_seconds(server, client, 1);
    allocations->count = 0;
    allocations->traces_wanted = 5;
    play_seconds(server, client, STEADY_SECONDS);
    unsigned steady = allocations->count;
    allocations->traces_wanted = 0;
    assert_near(metric(server, "players"), count + 1, 0);
    assert_int_equal(process_stop(bots, SIGINT), 0);
    assert_true(json_figure(bots->out, "hooks_accepted") > 0);
    assert_int_equal(operated_stop(server, SIGTERM), 0);
    if (steady)
        fprintf(stderr, "The stacks, for addr2line:\n%s",
                shell("grep -F '[0x' %s", server->process.err_path));
    assert_int_equal(steady, 0);
}

TEST(rooms_allocate_nothing_while_bots_play_and_are_recorded) {
    check_steady("--rooms 2 --room-size 26 --record", 24, "--latency 60 --jitter 20 --loss 3");
}

TEST(nor_does_a_crowd_that_overflows_its_snapshots) {
    check_steady("--room-size 256 --tick-rate 20", 220, "--light 210");
}

// What makes a server spin is waking without cause, as for a closed stdin.
TEST(an_idle_server_with_no_terminal_sleeps_between_ticks) {
    Allocations *allocations;
    Operated *server =
        start_counted("--level playground --rooms 1024 --threads 1 --tick-rate 20", &allocations);
    double start = swarm_clock();
    allocations->polls = 0;
    sleep(2);
    double polls = allocations->polls, ticks = 20 * (swarm_clock() - start);
    assert_between(polls, 1, 5 * ticks);
    assert_int_equal(operated_stop(server, SIGTERM), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rooms_allocate_nothing_while_bots_play_and_are_recorded),
        cmocka_unit_test(nor_does_a_crowd_that_overflows_its_snapshots),
        cmocka_unit_test(an_idle_server_with_no_terminal_sleeps_between_ticks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
