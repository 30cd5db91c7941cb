// A steady tick does not call malloc.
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

enum { STEADY_SECONDS = 4, TRIES = 10 };

static Operated *start_counted(const char *flags, Allocations **allocations) {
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

// Pools grow whenever a burst beats the last, which a busy machine can cause at any time. So it gets several
// tries.
static void check_steady(const char *server_flags, int count, const char *bot_flags) {
#ifdef SANITIZED
    skip(); // ASan's allocator must come first
#endif
    Allocations *allocations;
    Operated *server = start_counted(server_flags, &allocations);
    gn_client *client = operated_join(server, OVER_WEBSOCKET, (gn_client_options){0});
    operated_join(server, OVER_UDP, (gn_client_options){.spectator = true});
    Process *bots = process_start("grapnel-bots --connect 127.0.0.1:%u --count %d --json %s", server->port,
                                  count, bot_flags);
    AWAIT(server, metric(server, "joins_total") == count + 2);
    assert_true(allocations->count > 0); // a room's own, which shows that the counter counts

    for (int try = 1; allocations->count > 0 && try <= TRIES; try++) {
        allocations->count = 0;
        allocations->traces_wanted = try == TRIES ? 5 : 0;
        uint64_t end = stats_of(client).ticks + (uint64_t)STEADY_SECONDS * stats_of(client).tick_rate;
        AWAIT(server, stats_of(client).ticks >= end);
        print_message("%u allocations in %d s\n", allocations->count, STEADY_SECONDS);
    }
    unsigned last = allocations->count;
    assert_int_equal(process_stop(bots, SIGINT), 0);
    assert_true(json_figure(bots->out, "hooks_accepted") > 0);
    assert_int_equal(operated_stop(server, SIGTERM), 0);
    if (last) fprintf(stderr, "The stacks are in the server's log, for addr2line:\n%s", server->process.err);
    assert_int_equal(last, 0);
}

TEST(rooms_allocate_nothing_while_bots_play_and_are_recorded) {
    check_steady("--rooms 2 --room-size 16 --record", 24, "--latency 60 --jitter 20 --loss 3");
}

TEST(nor_does_a_crowd_that_overflows_its_snapshots) {
    check_steady("--room-size 256 --tick-rate 20", 220, "--light 210 --ramp 1");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rooms_allocate_nothing_while_bots_play_and_are_recorded),
        cmocka_unit_test(nor_does_a_crowd_that_overflows_its_snapshots),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
