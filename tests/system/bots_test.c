// grapnel-bots as a load tool: what it reports must be what was done to it.
#include "support/check.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "support/operated.h"
#include "swarm.h"

static double figure_in(const Process *bots, const char *object, const char *key) {
    assert_contains(bots->out, object);
    return json_figure(strstr(bots->out, object), key);
}

static double percentile(const Process *bots, const char *measure, const char *key) {
    return json_figure(strstr(strstr(bots->out, "\"percentiles\""), measure), key);
}

static Process *start_bots(Operated *server, int count, const char *flags) {
    double joins = metric(server, "joins_total");
    Process *bots = process_start("grapnel-bots --connect 127.0.0.1:%u --count %d --json --quiet %s",
                                  server->port, count, flags);
    AWAIT(server, metric(server, "joins_total") == joins + count);
    return bots;
}

static void await_ticks(Operated *server, double count) {
    double end = metric(server, "tick_duration_seconds_count") + count;
    AWAIT(server, metric(server, "tick_duration_seconds_count") >= end);
}

static void stall(pid_t pid, double seconds) {
    kill(pid, SIGSTOP);
    usleep((useconds_t)(seconds * 1e6));
    kill(pid, SIGCONT);
}

TEST(bots_on_several_threads_ramp_up_and_a_level_change_is_no_disconnect) {
    Operated *server = operated_start("ramp", "--level playground");
    Process *bots = start_bots(server, 6, "--threads 4 --ramp 1.2 --max-join-time 30000");
    assert_between(metric(server, "tick_duration_seconds_count"), 55, INFINITY); // the last starts after 1 s
    await_ticks(server, 30);
    admin(server, 0, "level city");
    AWAIT(server, !strstr(api_ask(server, "status", NULL).body, "playground"));
    await_ticks(server, 30);
    AWAIT(server, !strstr(api_ask(server, "status", NULL).body, "loading"));
    await_ticks(server, 30);
    assert_int_equal(process_stop(bots, SIGINT), 0);
    assert_near(json_figure(bots->out, "connected"), 6, 0);
    assert_near(json_figure(bots->out, "disconnects"), 0, 0);
    assert_contains(bots->out, "\"closed\": [], \"failed_thresholds\": []");
    assert_contains(bots->out, "\"passed\": true");
    assert_int_equal(operated_stop(server, SIGTERM), 0);
}

TEST(thresholds_catch_a_slow_link_and_a_stalled_server) {
    Operated *server = operated_start("thresholds", "--level playground");
    Process *bots = start_bots(
        server, 2, "--latency 200 --max-round-trip 150 --max-snapshot-gap 400 --max-corrections 100");
    await_ticks(server, 100);
    stall(server->process.pid, 0.8);
    await_ticks(server, 40);
    assert_int_equal(process_stop(bots, SIGINT), 1);
    assert_contains(bots->err, "--max-round-trip 150 failed");
    assert_contains(bots->err, "--max-snapshot-gap 400 failed");
    assert_null(strstr(bots->err, "--max-corrections"));
    assert_between(figure_in(bots, "max-snapshot-gap", "value"), 500, 30000);
    assert_between(percentile(bots, "round_trip_ms", "p50"), 180, 30000);
    assert_between(percentile(bots, "join_ms", "p50"), 200, 30000);
    assert_near(json_figure(bots->out, "disconnects"), 0, 0);
    assert_int_equal(operated_stop(server, SIGTERM), 0);

    bots =
        process_start("grapnel-bots --connect 127.0.0.1:%u --seconds 0.1 --max-round-trip 100", server->port);
    assert_int_equal(process_wait(bots), 1);
    assert_contains(bots->err, "--max-round-trip 100 failed: no bot played");
}

TEST(a_starved_swarm_blames_itself) {
    Operated *server = operated_start("starved", "--level playground");
    Process *bots = start_bots(server, 2, "");
    await_ticks(server, 30);
    stall(bots->pid, 0.6);
    await_ticks(server, 20);
    assert_int_equal(process_stop(bots, SIGINT), 0);
    assert_contains(bots->err, "warning: the swarm itself is the bottleneck");
    assert_between(figure_in(bots, "swarm_is_bottleneck", "value"), 500, 30000);
    assert_int_equal(operated_stop(server, SIGTERM), 0);
}

TEST(bots_are_counted_by_why_they_closed) {
    Operated *server = operated_start("closed", "--level playground --room-size 2");
    Process *bots =
        process_start("grapnel-bots --connect 127.0.0.1:%u --count 5 --threads 2 --json", server->port);
    AWAIT(server,
          metric(server, "joins_total") == 2 && metric(server, "refusals_total{reason=\"full\"}") == 3);
    assert_int_equal(operated_stop(server, SIGTERM), 0);
    assert_int_equal(process_wait(bots), 1);
    assert_contains(bots->out, "{\"reason\": \"full\", \"count\": 3,");
    assert_contains(bots->out, "{\"reason\": \"shutdown\", \"count\": 2,");
    assert_contains(bots->err, "the server is full (3 bots)");
}

static bool all_have_moved(const Operated *server, const Vec3 from[3]) {
    Vec3 now[3];
    bool moved = operated_positions(server, now, 3) == 3;
    for (int i = 0; i < 3 && moved; i++)
        moved = vec3_distance(now[i], from[i]) > 5;
    return moved;
}

TEST(light_bots_move_but_see_nobody) {
    Operated *server = operated_start("light", "--level playground");
    Process *light = start_bots(server, 3, "--light 3 --behavior swing");
    Vec3 from[3];
    AWAIT(server, operated_positions(server, from, 3) == 3);
    Process *mixed = start_bots(server, 3, "--light 2 --seed 2");
    AWAIT(server, all_have_moved(server, from));
    await_ticks(server, 30);
    assert_int_equal(process_stop(light, SIGINT) + process_stop(mixed, SIGINT), 0);
    assert_between(json_figure(light->out, "snapshots"), 30, INFINITY);
    assert_near(json_figure(light->out, "entities_seen"), 0, 0);
    assert_between(json_figure(mixed->out, "entities_seen"), 30, INFINITY);
    assert_int_equal(operated_stop(server, SIGTERM), 0);
}

static double bytes_per_bot(const char *address) {
    enum { BOTS = 24 };

    static SwarmTotals totals;
    double before = process_resident_bytes(getpid());
    Swarm *swarm = swarm_create(&(SwarmOptions){address, BOTS, 1, BEHAVIOR_IDLE, .light = BOTS});
    do {
        usleep(20000);
        swarm_totals(swarm, &totals);
    } while (totals.waiting);
    assert_int_equal(totals.playing, BOTS);
    double bytes = (process_resident_bytes(getpid()) - before) / BOTS;
    swarm_destroy(swarm);
    return bytes;
}

TEST(bots_in_a_huge_room_stay_small_after_others_have_come_and_gone) {
#ifdef __SANITIZE_ADDRESS__
    skip();
#endif
    Operated *server = operated_start("huge", "--level playground --room-size 1000");
    char address[32];
    snprintf(address, sizeof address, "127.0.0.1:%u", server->port);
    bytes_per_bot(address);
    for (int round = 0; round < 2; round++)
        assert_between(bytes_per_bot(address), -INFINITY, 1.5e6);
    assert_int_equal(operated_stop(server, SIGTERM), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bots_on_several_threads_ramp_up_and_a_level_change_is_no_disconnect),
        cmocka_unit_test(bots_in_a_huge_room_stay_small_after_others_have_come_and_gone),
        cmocka_unit_test(thresholds_catch_a_slow_link_and_a_stalled_server),
        cmocka_unit_test(a_starved_swarm_blames_itself),
        cmocka_unit_test(bots_are_counted_by_why_they_closed),
        cmocka_unit_test(light_bots_move_but_see_nobody),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
