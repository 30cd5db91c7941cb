// Faults that other movement games have shipped, each as a scenario in cases/, at three tick rates.
#include "support/check.h"

#include <stdio.h>

#include "mechanics/rope.h"
#include "sim/playback.h"
#include "world/frame.h"

static const uint32_t RATES[] = {20, 60, 128};

static Scenario scenario;
static Playback playback;
static const Player *player;

// Each is written for 60 Hz, and keeps its times in seconds.
static void open_case(const char *name, uint32_t rate) {
    playback_free(&playback);
    scenario_free(&scenario);
    char path[512];
    snprintf(path, sizeof path, "%s/tests/scenarios/cases/%s.json", SOURCE_DIR, name);
    Error error;
    assert_true(scenario_read_file(path, stock_ruleset(), &scenario, &error));
    scenario.tick_rate = rate;
    scenario.ticks = scenario.ticks * rate / 60;
    for (uint32_t i = 0; i < scenario.players->entry_count; i++)
        scenario.players->entries[i].tick = (scenario.players->entries[i].tick * rate + 59) / 60;
    assert_true(playback_start(&playback, &scenario, (ScriptLog){0}, &(Error){0}));
    player = playback_player(&playback, 0);
}

static void play_to_the_end(void) {
    while (playback_step(&playback)) {
    }
}

static Vec3 place(void) {
    return entity_position(scenario.level, &player->entity, world_moment(playback.world, 0));
}

static Vec3 velocity(void) {
    return entity_velocity(scenario.level, &player->entity, world_moment(playback.world, 0));
}

static Vec3 crate_place(void) {
    return world_slot(playback.world, KIND_CRATE, 0)->position;
}

static void hooking_the_crate_underfoot_goes_nowhere(uint32_t rate) {
    open_case("crate-self-flight", rate);
    while (playback_step(&playback)) {
        assert_vec3_near(crate_place(), vec3(0, 0.5, 0), 0.005);
        assert_vec3_near(place(), vec3(0, 1.904, 0), 0.1);
    }
    assert_true(ropes_of(player)[0].attached);
    assert_vec3_near(velocity(), VEC3_ZERO, 0.01);
}

static void a_jump_leaves_a_steep_slope(uint32_t rate) {
    open_case("uphill-jump-lost", rate);
    double airborne = 0;
    while (playback_step(&playback)) {
        if (playback.ticks_done <= rate) continue;
        airborne += !walker_of(player)->grounded / (double)rate;
        if (!walker_of(player)->grounded) assert_near(velocity().z, -7, 1e-9);
    }
    // As seen from the slope, it is a jump on the flat.
    assert_near(airborne, 2 * 7.5 / 20, 1.01 / rate);
}

static void a_ramp_launches_a_fast_player(uint32_t rate) {
    open_case("ramp-lip-loses-climb", rate);
    double highest = 0, at_lip = 0;
    while (playback_step(&playback)) {
        highest = fmax(highest, place().y);
        if (!walker_of(player)->grounded || place().z > -1) continue;
        assert_near(velocity().y, -velocity().z * tan(M_PI / 6), 1e-3);
        at_lip = velocity().y;
    }
    assert_near(at_lip, 13, 1);
    assert_near(highest - 5.9, 4.2, 0.5);
}

static void a_fall_beside_a_shuttle_is_ballistic(uint32_t rate) {
    open_case("midair-reversal", rate);
    // Steering has ended by then, and the shuttle turns back at 1.5 s.
    while (playback.ticks_done < 1.3 * rate)
        playback_step(&playback);
    Vec3 thrown = vec3_flat(velocity());
    while (playback_step(&playback) && place().y > -25)
        assert_vec3_near(vec3_flat(velocity()), thrown, 1e-9);
    assert_true(place().x > 25);
}

static void a_rope_wraps_a_thin_bar(uint32_t rate) {
    open_case("rope-through-thin-bar", rate);
    double farthest = 0;
    while (playback_step(&playback))
        farthest = fmin(farthest, place().x);
    // It rises to the height that it fell from, on what is left below the bar.
    double left = hypot(14, 14) - 10;
    assert_near(farthest, -sqrt(left * left - 4 * 4), 0.15);
}

static void a_rope_holds_round_a_pipe_and_unwinds(uint32_t rate) {
    open_case("rope-round-pipe", rate);
    scenario.ticks *= 3;
    uint32_t most = 0, unwound = 0;
    while (playback_step(&playback)) {
        RopePath path;
        assert_true(rope_trace(playback.world, player, 0, &path));
        most = path.count > most ? path.count : most;
        unwound += most > 2 && path.count == 2;
    }
    assert_in_range(most, 2 + 11, 2 + 16);
    assert_true(unwound > 0);
}

static void reeling_comes_up_over_a_ledge(uint32_t rate) {
    open_case("reel-stops-below-ledge", rate);
    double lowest = INFINITY;
    while (playback_step(&playback))
        lowest = fmin(lowest, place().y);
    assert_between(lowest, 0, 8);
    assert_true(walker_of(player)->grounded && ropes_of(player)[0].attached);
    assert_near(place().y, 10.904, 0.002);
    assert_near(ropes_of(player)[0].length, 3, 1e-9);
}

static void a_crate_crosses_a_seam(uint32_t rate) {
    open_case("crate-2mm-seam", rate);
    play_to_the_end();
    assert_vec3_near(crate_place(), vec3(0, 0.502, -12.3), 0.15);
}

static void a_player_in_a_box_comes_out_above_ground(uint32_t rate) {
    open_case("inside-box-under-floor", rate);
    play_to_the_end();
    assert_true(walker_of(player)->grounded);
    assert_near(place().y, 0.904, 0.002);
    assert_between(fmax(fabs(place().x), fabs(place().z)), 10.4, 11);
}

typedef struct {
    void (*play)(uint32_t rate);
} Case;

static void play_at_each_rate(void **state) {
    for (size_t i = 0; i < COUNT_OF(RATES); i++)
        ((const Case *)*state)->play(RATES[i]);
}

#define CASE(play)                                                                                           \
    { #play, play_at_each_rate, .initial_state = &(Case){play }, }

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(hooking_the_crate_underfoot_goes_nowhere),
        CASE(a_jump_leaves_a_steep_slope),
        CASE(a_ramp_launches_a_fast_player),
        CASE(a_fall_beside_a_shuttle_is_ballistic),
        CASE(a_rope_wraps_a_thin_bar),
        CASE(a_rope_holds_round_a_pipe_and_unwinds),
        CASE(reeling_comes_up_over_a_ledge),
        CASE(a_crate_crosses_a_seam),
        CASE(a_player_in_a_box_comes_out_above_ground),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
