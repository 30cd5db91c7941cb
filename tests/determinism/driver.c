// No expression here draws two random numbers: compilers differ in which they would draw first.
#include "driver.h"

#include "mechanics/aircraft.h"
#include "mechanics/boomerang.h"
#include "mechanics/crate.h"
#include "mechanics/gun.h"
#include "mechanics/rope.h"
#include "mechanics/walk.h"
#include "simulation/simulation.h"
#include "world/frame.h"

typedef struct {
    const Player *player;
    Random random;
    uint32_t errand, choice; // `choice` says which crate, platform or other player
    uint32_t ticks_left;
    Input whim; // controls at random, which last a moment
} Driver;

// By player index. They are no part of the world, or they would be in its hash.
static Driver drivers[DRIVERS_MAX];

enum { ERRAND_SWING, ERRAND_RIDE, ERRAND_GRAB, ERRAND_DRAG, ERRAND_FIGHT, ERRAND_FLY, ERRANDS };

enum { ROPE_BUTTONS = BUTTON_HOOK | BUTTON_HOOK2 | BUTTON_REEL_IN | BUTTON_REEL_OUT };

static int8_t random_axis(Random *random) {
    return axis_from_real(random_between(random, -1, 1));
}

static void change_whim(Input *whim, Random *random) {
    double yaw = random_between(random, -180, 180);
    whim->aim = aim_from_degrees(yaw, random_between(random, 5, 80));
    whim->held = (uint16_t)random_below(random, 2 * BUTTON_USE);
    whim->view_lag = (uint16_t)random_below(random, DRIVER_LAG_TICKS_MAX * LAG_STEPS);
    for (size_t i = 0; i < COUNT_OF(whim->move); i++)
        whim->move[i] = random_axis(random);
    for (size_t i = 0; i < COUNT_OF(whim->stick); i++)
        whim->stick[i] = random_axis(random);
    whim->throttle = (int8_t)random_below(random, AXIS_STEPS);
    whim->brake = (int8_t)random_below(random, AXIS_STEPS / 2);
}

static Vec3 place_of(const World *world, uint32_t kind, uint32_t choice) {
    Moment now = world_moment(world, 0);
    if (kind == KIND_PLATFORM)
        return platform_pose(&world->level->platforms[choice % world->level->source.platform_count], now)
            .position;
    const Entity *entity = world_next(world, kind, choice % world->pools[kind].used);
    return entity ? entity_position(world->level, entity, now) : VEC3_ZERO;
}

// Aims at the errand's object, and walks until it is that near.
static void approach(const Driver *driver, const World *world, uint32_t kind, double distance, Input *input) {
    Vec3 offset = vec3_sub(place_of(world, kind, driver->choice),
                           entity_position(world->level, &driver->player->entity, world_moment(world, 0)));
    input->aim = aim_toward(offset);
    if (vec3_length(offset) < distance) return;
    input->move[0] /= 4;
    input->move[1] = AXIS_STEPS;
}

static void run_errand(const Driver *driver, const World *world, Input *input) {
    switch (driver->errand) {
    case ERRAND_SWING: input->held &= ROPE_BUTTONS | BUTTON_JUMP; break;
    case ERRAND_RIDE:
        approach(driver, world, KIND_PLATFORM, 2, input);
        input->held &= BUTTON_JUMP | BUTTON_HOOK;
        break;
    case ERRAND_GRAB:
        if (!player_grip(world, driver->player)->held_crate) approach(driver, world, KIND_CRATE, 0, input);
        input->held = BUTTON_GRAB;
        break;
    case ERRAND_DRAG:
        approach(driver, world, KIND_CRATE, 12, input);
        input->held &= ROPE_BUTTONS | BUTTON_THROW;
        break;
    case ERRAND_FIGHT:
        approach(driver, world, KIND_PLAYER, 10, input);
        input->held &= BUTTON_FIRE | BUTTON_THROW | BUTTON_JUMP;
        break;
    default:
        approach(driver, world, KIND_AIRCRAFT, 0, input);
        input->held &= driver->player->vehicle ? BUTTON_FIRE | BUTTON_USE : 0;
        if (!driver->player->vehicle && world->tick % 16 == 0) input->held = BUTTON_USE;
    }
}

static void play(const World *world, const Player *player, Input *input) {
    Driver *driver = &drivers[id_index(player->entity.id)];
    Random *random = &driver->random;
    if (driver->ticks_left == 0) {
        driver->errand = random_below(random, ERRANDS);
        driver->choice = (uint32_t)random_next(random);
        driver->ticks_left = 200 + random_below(random, 400);
    }
    driver->ticks_left--;
    if (random_below(random, 40) == 0) change_whim(&driver->whim, random);

    uint32_t held_before = input->held;
    *input = driver->whim;
    run_errand(driver, world, input);
    input->pressed = input->held & ~held_before;
    for (uint32_t hand = 0; hand < HANDS; hand++)
        if (input->pressed & hand_button(hand))
            input->claims[hand] = hook_claim_assisted(world, rope_tuning(&world->tuning), driver->player,
                                                      input->aim, input->view_lag, NULL);
}

const Mechanic DRIVER_MECHANIC = {.name = "driver", .complete_input = play};

void driver_join(World *world, uint64_t seed) {
    Player *player = world_add_player(world);
    drivers[id_index(player->entity.id)] = (Driver){player, {seed}};
}
