// Whatever the tuning allows can be played: state stays finite, and nobody ends up in a wall.
#include "support/check.h"

#include "mechanics/rope.h"
#include "support/arena.h"
#include "support/invariants.h"

enum { TICKS = 400, MIXTURES = 60 };

static Arena arena;

static void start_yard(uint32_t tick_rate) {
    arena_free(&arena);
    LevelSource *source = &arena.source;
    source_add_floor(source);
    source_add_box(source, vec3(0, 14, 0), vec3(30, 1, 30));
    source_add_box(source, vec3(0, 7, -12), vec3(30, 14, 0.2));
    source_add_box(source, vec3(9, 0, 0), vec3(12, 1, 8))->rotation.z = 50;
    source_add_platform(source, vec3(-7, 0, 0), vec3(8, 0.4, 8))->spin.y = 90;
    source_place(source, "aircraft", vec3(0, 1, 9), 180, 0);
    source_place(source, NULL, vec3(0, 1, 2), 0, 0);
    source_place(source, NULL, vec3(-4, 1.2, 0), 0, 0);
    for (int i = 0; i < 3; i++)
        source_place(source, "crate", vec3(0, 0.5 + i, 0.5), 0, 1);
    arena_start(&arena, tick_rate);
    arena.world->respawns = true;
    boomerang_tuning(&arena.world->tuning)->payload = PAYLOAD_BOMB;
}

static void act_at_random(Random *random, const Player *player) {
    if (random_below(random, 20)) return;
    Input *input = arena_input(&arena, player);
    uint32_t held =
        (uint16_t)(random_next(random) & (BUTTON_JUMP | BUTTON_HOOK | BUTTON_HOOK2 | BUTTON_REEL_IN |
                                          BUTTON_REEL_OUT | BUTTON_GRAB | BUTTON_FIRE | BUTTON_THROW));
    if (!random_below(random, 6)) held |= BUTTON_USE;
    *input =
        (Input){.held = held,
                .pressed = held & (uint16_t)~input->held,
                .aim = aim_from_degrees(random_between(random, -180, 180), random_between(random, -20, 80)),
                .move = {0, AXIS_STEPS},
                .stick = {axis_from_real(random_between(random, 0, 1))},
                .throttle = held & BUTTON_JUMP ? AXIS_STEPS : 0,
                .brake = held & BUTTON_GRAB ? AXIS_STEPS : 0};
    for (uint32_t hand = 0; hand < HANDS; hand++)
        input->claims[hand] =
            hook_claim_assisted(arena.world, rope_tuning(&arena.world->tuning), player, input->aim, 0, NULL);
}

static void play(Random *random, const char *what, double value) {
    const Player *players[ARENA_PLAYERS_MAX];
    for (int i = 0; i < ARENA_PLAYERS_MAX; i++)
        players[i] = world_add_player(arena.world);
    for (int tick = 0; tick < TICKS; tick++) {
        for (int i = 0; i < ARENA_PLAYERS_MAX; i++)
            act_at_random(random, players[i]);
        arena_step(&arena, 1);
        Error error;
        if (!bodies_are_sound(arena.world, &error))
            fail_msg("%s %g, tick %d: %s", what, value, tick, error.message);
    }
    assert_int_equal(arena.world->events_dropped, 0);
}

TEST(each_key_at_each_end_of_its_range) {
    for (size_t i = 0; i / 2 < stock_ruleset()->key_count; i++) {
        const TuningKey *key = &stock_ruleset()->keys[i / 2];
        double value = i % 2 ? key->max : key->min;
        start_yard(60);
        assert_true(tuning_set(&arena.world->tuning, key, value));
        play(&(Random){i}, key->name, value);
    }
}

TEST(many_keys_at_their_ends_together) {
    for (uint64_t seed = 0; seed < MIXTURES; seed++) {
        Random random = {seed};
        start_yard(seed % 2 ? TICK_RATE_MIN : TICK_RATE_MAX);
        for (size_t i = 0; i < stock_ruleset()->key_count; i++) {
            const TuningKey *key = &stock_ruleset()->keys[i];
            const double values[] = {key->min, key->max, key->initial, key->initial};
            assert_true(tuning_set(&arena.world->tuning, key, values[random_below(&random, 4)]));
        }
        play(&random, "seed", (double)seed);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_key_at_each_end_of_its_range),
        cmocka_unit_test(many_keys_at_their_ends_together),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
