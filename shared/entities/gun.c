// Firing, on foot and from an aircraft.
#include "entities/aircraft.h"
#include "entities/bullet.h"
#include "world/frame.h"

static void shoot(World *world, Player *player, const Input *input, const Aircraft *aircraft,
                  const Weapon *weapon) {
    Moment now = world_moment(world, 0);
    Vec3 direction = aircraft ? aircraft_forward(aircraft) : aim_direction(input->aim);
    Vec3 muzzle = entity_position(world->level, &player->entity, now);
    if (aircraft) muzzle = vec3_add_scaled(muzzle, direction, aircraft->entity.half_size.z);
    Vec3 velocity = vec3_add_scaled(vec3_scale(direction, weapon->speed),
                                    entity_velocity(world->level, &player->entity, now), weapon->inherit);
    // Counted even if the pool is full, which a client cannot foresee.
    player->shots++;
    Bullet *bullet = bullet_spawn(world, muzzle, velocity, weapon);
    if (!bullet) return;
    bullet->entity.owner = player->entity.id;
    bullet->vehicle = player->vehicle;
    bullet->serial = player->shots;
    bullet->view_lag = input->view_lag;
    world_emit(world, (Event){.type = EVENT_BULLET_FIRED,
                              .serial = player->shots,
                              .actor = player->entity.id,
                              .value = (int32_t)bullet->entity.id,
                              .point = muzzle});
}

// What is left of a tick counts toward the next shot, so the rate need not divide the tick rate.
static void fire(World *world, Player *player, Intent *intent) {
    const Input *input = &intent->input;
    if (player->reload_time > 0) player->reload_time -= world->dt;
    const Aircraft *aircraft = world_find_kind(world, KIND_AIRCRAFT, player->vehicle);
    const Weapon *weapon = aircraft ? &world->tuning.aircraft.gun : &world->tuning.gun;
    if (((input->held | input->pressed) & BUTTON_FIRE) && weapon->rate > 0 && player->reload_time < 1e-9) {
        shoot(world, player, input, aircraft, weapon);
        player->reload_time += 1 / weapon->rate;
    }
    player->reload_time = clamp(player->reload_time, 0, 3600);
}

static const Field FIELDS[] = {
    {FIELD(Player, shots)},
    {FIELD(Player, reload_time)},
    {0},
};

// clang-format off
// NOLINTBEGIN(bugprone-macro-parentheses): `weapon` is part of a member's name
#define WEAPON_KEYS(weapon, muzzle_speed, share, size, shots, points)                                   \
    TUNING(weapon.speed, muzzle_speed, 0, 5000, "m/s", "Speed of a bullet at the muzzle"),              \
    TUNING(weapon.inherit, share, 0, 1, "share", "How much of the shooter's velocity a bullet keeps"),  \
    TUNING(weapon.radius, size, 0, 10, "m", "Radius of a bullet; 0 is a ray"),                          \
    TUNING(weapon.gravity, 0, -200, 200, "m/s²", "Downward acceleration of a bullet"),                  \
    TUNING(weapon.rate, shots, 0, 128, "1/s", "Rate of fire, at most one a tick; 0 disables the gun"),  \
    TUNING(weapon.damage, points, 0, 1000000, "points", "Health that a hit takes"),                     \
    TUNING(weapon.lifetime, 2, 0.01, 600, "s", "Longest flight of a bullet"),                           \
    TUNING_PICK(weapon.collision, COLLISION_CONTINUOUS_DYNAMIC, COLLISION_MODE_NAMES,                   \
                "How a bullet finds what it hits")
// NOLINTEND(bugprone-macro-parentheses)
// clang-format on

static const TuningKey KEYS[] = {
    WEAPON_KEYS(gun, 200, 0, 0.05, 6, 20),
    WEAPON_KEYS(aircraft.gun, 600, 1, 0.15, 12, 20),
    {0},
};

const Mechanic GUN_MECHANIC = {.name = "gun", .tuning = KEYS, .player_fields = FIELDS, .ability = fire};
