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

enum { BOTS = 24, STEADY_TICKS = 240, TRIES = 10 };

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
TEST(a_worker_allocates_nothing_while_bots_play_and_are_recorded) {
#ifdef SANITIZED
    skip(); // ASan's allocator must come first
#endif
    Allocations *allocations;
    Operated *server = start_counted("--rooms 2 --room-size 16 --record", &allocations);
    gn_client *client = operated_join(server, OVER_WEBSOCKET, (gn_client_options){0});
    operated_join(server, OVER_UDP, (gn_client_options){.spectator = true});
    Process *bots = process_start(
        "grapnel-bots --connect 127.0.0.1:%u --count %d --latency 60 --jitter 20 --loss 3 --json",
        server->port, BOTS);
    AWAIT(server, metric(server, "joins_total") == BOTS + 2);
    assert_true(allocations->count > 0); // a room's own, which shows that the counter counts

    for (int try = 1; allocations->count > 0 && try <= TRIES; try++) {
        allocations->count = 0;
        allocations->traces_wanted = try == TRIES ? 5 : 0;
        uint64_t end = stats_of(client).snapshots + STEADY_TICKS;
        AWAIT(server, stats_of(client).snapshots >= end);
        print_message("%u allocations in %d ticks\n", allocations->count, STEADY_TICKS);
    }
    unsigned count = allocations->count;
    assert_int_equal(process_stop(bots, SIGINT), 0);
    assert_true(json_figure(bots->out, "hooks_accepted") > 0);
    assert_int_equal(operated_stop(server, SIGTERM), 0);
    if (count) fprintf(stderr, "The stacks are in the server's log, for addr2line:\n%s", server->process.err);
    assert_int_equal(count, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_worker_allocates_nothing_while_bots_play_and_are_recorded),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
