// Walkers run, turn and jump. Grapnel pays for its whole world_step, with every ability.
#include <stdio.h>

#include "math/hash.h"
#include "mechanics/stock.h"
#include "mechanics/walk.h"
#include "peers.h"
#include "support/arena.h"
#include "support/cpu_clock.h"
#include "trial.h"

// A round is one straight run. Bullet starts each from where Grapnel is, so both meet the same obstacles.
enum { WALKERS = 64, TICK_RATE = 60, ROUNDS = 121, ROUND_TICKS = 60, JUMP_TICK = 5, JUMP_ONE_IN = 4 };

typedef struct {
    World *world;
    BulletWalkers *bullet;
    Random random;
    Input inputs[WALKERS];
    bool jumps[WALKERS];
    float velocities[WALKERS][3];
    Vec3 starts[WALKERS];
    double our_metres, their_metres, partings[ROUNDS * WALKERS];
} Race;

static Entity *walker(const Race *race, uint32_t index) {
    return world_slot(race->world, KIND_PLAYER, index);
}

static void line_up(Race *race) {
    const Level *level = race->world->level;
    for (uint32_t i = 0; i < WALKERS; i++) {
        Entity *entity = walker(race, i);
        if (entity->position.y < level->bounds.min.y || entity->velocity.y < -15)
            entity_teleport(entity, level->source.spawns.items[i % level->source.spawns.count].position);
        race->starts[i] = entity->position;
        race->inputs[i] = (Input){.aim = aim_from_degrees(random_between(&race->random, -180, 180), 0),
                                  .move = {0, AXIS_STEPS}};
        race->jumps[i] = random_below(&race->random, JUMP_ONE_IN) == 0;
        store_floats(vec3_scale(input_wish(&race->inputs[i]), walk_tuning(&race->world->tuning)->speed),
                     race->velocities[i]);
        float position[3];
        store_floats(entity->position, position);
        bullet_place(race->bullet, i, position, (float)entity->velocity.y);
    }
}

static double run_ours(Race *race) {
    double start = cpu_clock();
    for (int tick = 0; tick < ROUND_TICKS; tick++) {
        for (uint32_t i = 0; i < WALKERS; i++)
            race->inputs[i].pressed = race->jumps[i] && tick == JUMP_TICK ? BUTTON_JUMP : 0;
        world_step(race->world, race->inputs);
    }
    return cpu_clock() - start;
}

static double run_theirs(const Race *race) {
    double start = cpu_clock();
    for (int tick = 0; tick < ROUND_TICKS; tick++)
        for (uint32_t i = 0; i < WALKERS; i++)
            bullet_step(race->bullet, i, race->velocities[i], race->jumps[i] && tick == JUMP_TICK,
                        1.0f / TICK_RATE);
    return cpu_clock() - start;
}

static void compare(Race *race, int round) {
    for (uint32_t i = 0; i < WALKERS; i++) {
        float position[3];
        bullet_position(race->bullet, i, position);
        Vec3 ours = walker(race, i)->position, theirs = vec3_from_floats(position);
        race->our_metres += vec3_distance(race->starts[i], ours);
        race->their_metres += vec3_distance(race->starts[i], theirs);
        race->partings[round * WALKERS + i] = vec3_distance(ours, theirs);
    }
}

static void open_race(Race *race, const Trial *trial) {
    // Bullet's controller has no inertia.
    Tuning tuning = tuning_default(stock_ruleset_create());
    walk_tuning(&tuning)->acceleration = walk_tuning(&tuning)->air_acceleration = 1000;
    *race = (Race){.world = world_create(
                       &(WorldOptions){trial->level, &tuning, TICK_RATE, WALKERS, .never_respawn = true})};
    for (uint32_t i = 0; i < WALKERS; i++)
        world_add_player(race->world);
    WalkerRules rules = {
        (float)PLAYER_RADIUS,   (float)PLAYER_HEIGHT,  (float)walk_tuning(&tuning)->step_height,
        (float)GROUND_NORMAL_Y, (float)tuning.gravity, (float)walk_tuning(&tuning)->jump_speed,
        (float)tuning.max_speed};
    race->bullet = bullet_create(trial->triangles, trial->level->mesh.triangle_count, &rules, WALKERS);
}

bool trial_walk(const Trial *trial) {
    static Race race;
    open_race(&race, trial);
    double ours = 0, theirs = 0, ratios[ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
        line_up(&race);
        double our_seconds = run_ours(&race), their_seconds = run_theirs(&race);
        ours += our_seconds;
        theirs += their_seconds;
        ratios[round] = their_seconds / our_seconds;
        compare(&race, round);
    }
    bullet_destroy(race.bullet);
    world_destroy(race.world);

    double runs = ROUNDS * WALKERS, steps = runs * ROUND_TICKS;
    double parting = median_of(race.partings, COUNT_OF(race.partings));
    bool alike = fabs(race.our_metres / race.their_metres - 1) < 0.15 && parting < 0.5;
    printf("| %s | %.2f | %.2f | %.1f | %.2f | %.2f | %.2f |%s\n", trial->name, 1e6 * ours / steps,
           1e6 * theirs / steps, median_of(ratios, ROUNDS), race.our_metres / runs, race.their_metres / runs,
           parting, alike ? "" : " VOID: they did not move alike");
    return alike;
}
