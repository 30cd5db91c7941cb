#include "mechanics/gun.h"

#include "world/frame.h"

static void shoot(World *world, Player *player, const Input *input, const Entity *vehicle, Firing firing) {
    Moment now = world_moment(world, 0);
    firing.direction = vehicle ? entity_forward(vehicle) : aim_direction(input->aim);
    firing.muzzle = entity_position(world->level, &player->entity, now);
    if (vehicle) firing.muzzle = vec3_add_scaled(firing.muzzle, firing.direction, vehicle->half_size.z);
    firing.velocity = entity_velocity(world->level, &player->entity, now);
    firing.shooter = firing.attacker = player->entity.id;
    firing.vehicle = player->vehicle;
    firing.view_lag = input->view_lag;
    firing.shots = &player_gunner(world, player)->shots;
    bullets_fire(world, &firing);
}

// Returns the seconds until the next shot, or 0 if there was none.
static double pull_trigger(World *world, Player *player, const Intent *intent) {
    const Entity *vehicle = player->vehicle ? world_find(world, player->vehicle) : NULL;
    Bearer bearer = {world, player, intent->tuning};
    uint32_t number = vehicle ? WEAPON_MOUNTED : arsenal_equipped(&bearer);
    if (number == WEAPON_NONE) return 0;
    const Weapon *weapon = vehicle ? &gun_tuning(intent->tuning)->mounted
                                   : &((const Firearm *)weapon_tuning(intent->tuning, number))->weapon;
    if (weapon->rate == 0 || !(vehicle || arsenal_spend(&bearer, number))) return 0;
    shoot(world, player, &intent->input, vehicle, (Firing){weapon, number});
    return 1 / weapon->rate;
}

// What is left of a tick counts toward the next shot, so the rate need not divide the tick rate.
static void fire(World *world, Player *player, Intent *intent) {
    Gunner *gunner = player_gunner(world, player);
    if (gunner->wait > 0) gunner->wait -= world->dt;
    if (((intent->input.held | intent->input.pressed) & BUTTON_FIRE) && gunner->wait < 1e-9)
        gunner->wait += pull_trigger(world, player, intent);
    gunner->wait = clamp(gunner->wait, 0, 3600);
}

// clang-format off
// NOLINTBEGIN(bugprone-macro-parentheses): `weapon` is part of a member's name
#define KEY(group, weapon, member, is_shared) \
    .shared = is_shared, .name = group "." #member, offsetof(GunTuning, weapon.member) / sizeof(double)
#define WEAPON_KEYS(group, weapon, is_shared, muzzle_speed, share, size, shots)                               \
    {KEY(group, weapon, speed, is_shared), muzzle_speed, 0, 5000, "m/s", "Speed of a bullet at the muzzle"},  \
    {KEY(group, weapon, inherit, is_shared), share, 0, 1, "share",                                            \
     "How much of the shooter's velocity a bullet keeps"},                                                    \
    {KEY(group, weapon, radius, is_shared), size, 0, 10, "m", "Radius of a bullet; 0 is a ray"},              \
    {KEY(group, weapon, gravity, is_shared), 0, -200, 200, "m/s²", "Downward acceleration of a bullet"},      \
    {KEY(group, weapon, rate, is_shared), shots, 0, 128, "1/s",                                               \
     "Rate of fire, at most one a tick; 0 disables the gun"},                                                 \
    {KEY(group, weapon, damage, is_shared), 20, 0, 1000000, "points", "Health that a hit takes"},             \
    {KEY(group, weapon, lifetime, is_shared), 2, 0.01, 600, "s", "Longest flight of a bullet"},               \
    {KEY(group, weapon, collision, is_shared), COLLISION_CONTINUOUS_DYNAMIC,                                  \
     .help = "How a bullet finds what it hits", .choices = COLLISION_MODE_NAMES},                             \
    {KEY(group, weapon, instant, is_shared), .help = "Whether a shot arrives at once",                        \
     .choices = TUNING_SWITCH},                                                                               \
    {KEY(group, weapon, range, is_shared), 0, 0, 10000, "m",                                                  \
     "Farthest that a shot goes; 0 leaves it to the lifetime, or is 1,000 m for an instant one"},             \
    {KEY(group, weapon, pellets, is_shared), 1, 1, PELLETS_MAX, "bullets",                                    \
     "Fired for each round. Each does the damage", .whole = true},                                            \
    {KEY(group, weapon, spread, is_shared), 0, 0, 90, "degrees", "Farthest from the aim that a bullet goes"}, \
    {KEY(group, weapon, bounces, is_shared), 0, 0, BOUNCES_ALLOWED, "bounces",                                \
     "How often a bullet glances off what has no health", .whole = true},                                     \
    {KEY(group, weapon, bounciness, is_shared), 0.5, 0, 1, "share", "Speed that a bounce keeps"},             \
    {KEY(group, weapon, fuse, is_shared), 0, 0, 600, "s",                                                     \
     "Time after which a bullet goes off, and not on the scenery before; 0 for none"},                        \
    {KEY(group, weapon, splash.radius, is_shared), 0, 0, 200, "m",                                            \
     "Distance at which its blast has faded to nothing; 0 for no blast"},                                     \
    {KEY(group, weapon, splash.damage, is_shared), 0, 0, 1000000, "points",                                   \
     "Health that the blast takes at its centre"},                                                            \
    {KEY(group, weapon, splash.push, is_shared), 0, -500, 500, "m/s", "Speed that it adds there"},            \
    {KEY(group, weapon, splash.self_damage, is_shared), 1, 0, 1, "share",                                     \
     "How much of that damage the shooter takes"}
// NOLINTEND(bugprone-macro-parentheses)
// clang-format on

static const TuningKey KEYS[] = {
    SUPPLY_KEYS("gun"),
    {KEY("gun", handling, clip, false), 0, 0, AMMO_MAX, "rounds", "Shots between reloads; 0 never reloads",
     .whole = true},
    {KEY("gun", handling, reload_time, false), 1.5, 0, 60, "s", "Wait for a full clip"},
    {KEY("gun", handling, switch_time, false), 0, 0, 60, "s", "Wait after it is taken in hand"},
    WEAPON_KEYS("gun", on_foot, false, 200, 0, 0.05, 6),
    WEAPON_KEYS("aircraft.gun", mounted, true, 600, 1, 0.15, 12),
    {0},
};

const Mechanic GUN_MECHANIC = {
    .name = "gun",
    .sort_of = &ARSENAL_MECHANIC,
    .sort = &WEAPON_IS_HELD,
    .tuning = KEYS,
    .buttons = (const Button[]){{"fire", BUTTON_FIRE, .meets_players = true}, {0}},
    .part_size = sizeof(Gunner),
    .part_fields = (const Field[]){{FIELD(Gunner, shots)}, {FIELD(Gunner, wait)}, {0}},
    .after_move = fire,
    .solo = true,
};
