#include "mechanics/gun.h"

#include "world/frame.h"

const EventType EVENT_BULLET_FIRED = {"bullet_fired", NULL, "the muzzle", "bullet", EVENT_VALUE_ENTITY};
const EventType EVENT_BULLET_HIT = {"bullet_hit", "the body", "on the body", "bullet", EVENT_VALUE_ENTITY};
static const EventType CUE_SHOT = {"shot", .point = "the shooter", .is_cue = true};

// ---- Bullets

Bullet *bullet_spawn(World *world, Vec3 position, Vec3 velocity, const Weapon *weapon) {
    Bullet *bullet = (Bullet *)world_spawn(world, KIND_BULLET, 0);
    if (!bullet) return NULL;
    bullet->entity.position = position;
    bullet->entity.velocity = velocity;
    bullet->radius = weapon->radius;
    bullet->gravity = weapon->gravity;
    bullet->lifetime = weapon->lifetime;
    bullet->damage = weapon->damage;
    bullet->collision = (uint8_t)weapon->collision;
    bullet->serial = id_serial(bullet->entity.id);
    return bullet;
}

static Vec3 position_at(const Bullet *bullet, double age) {
    Vec3 position = vec3_add_scaled(bullet->entity.position, bullet->entity.velocity, age);
    position.y -= bullet->gravity * age * age / 2;
    return position;
}

Entity bullet_at(const World *world, const Entity *entity, Moment moment) {
    (void)world;
    const Bullet *bullet = (const Bullet *)entity;
    double age = seconds_since((uint32_t)entity->born, moment);
    Entity placed = *entity;
    placed.position = position_at(bullet, age);
    placed.velocity.y -= bullet->gravity * age;
    return placed;
}

static void strike(World *world, const Bullet *bullet, const Contact *contact) {
    world_emit(world, (Event){.type = &EVENT_BULLET_HIT,
                              .serial = bullet->serial,
                              .actor = bullet->entity.owner,
                              .subject = contact->body,
                              .value = (int32_t)bullet->entity.id,
                              .point = contact->point});
    world_emit(world, (Event){&CUE_IMPACT, bullet->entity.owner, contact->body, .point = contact->point});
    Entity *target = world_find(world, contact->body);
    if (target) world_hurt(world, target, bullet->entity.owner, bullet->damage);
}

static void step(World *world, Entity *entity) {
    const Bullet *bullet = (const Bullet *)entity;
    double age = seconds_since((uint32_t)entity->born, world_moment(world, 0));
    if (age == 0) return;
    Shot shot = {
        .from = position_at(bullet, seconds_since((uint32_t)entity->born, world_moment(world, -1))),
        .to = position_at(bullet, age),
        .radius = bullet->radius,
        .mode = bullet->collision,
        .shooter = entity->owner,
        .vehicle = bullet->vehicle,
        .view_lag = bullet->view_lag,
    };
    Contact contact;
    bool hit = shot_cast(world, &shot, &contact);
    if (hit) strike(world, bullet, &contact);
    if (hit || age >= bullet->lifetime || !vec3_within(shot.to, WORLD_LIMIT)) world_remove(world, entity);
}

// ---- Firing

static void shoot(World *world, Player *player, const Input *input, const Entity *vehicle,
                  const Weapon *weapon) {
    Moment now = world_moment(world, 0);
    Vec3 direction = vehicle ? entity_forward(vehicle) : aim_direction(input->aim);
    Vec3 muzzle = entity_position(world->level, &player->entity, now);
    if (vehicle) muzzle = vec3_add_scaled(muzzle, direction, vehicle->half_size.z);
    Vec3 velocity = vec3_add_scaled(vec3_scale(direction, weapon->speed),
                                    entity_velocity(world->level, &player->entity, now), weapon->inherit);
    // Counted even if the pool is full, which a client cannot foresee.
    uint16_t serial = ++player_gunner(world, player)->shots;
    Bullet *bullet = bullet_spawn(world, muzzle, velocity, weapon);
    if (!bullet) return;
    bullet->entity.owner = player->entity.id;
    bullet->vehicle = player->vehicle;
    bullet->serial = serial;
    bullet->view_lag = input->view_lag;
    world_emit(world, (Event){.type = &EVENT_BULLET_FIRED,
                              .serial = serial,
                              .actor = player->entity.id,
                              .value = (int32_t)bullet->entity.id,
                              .point = muzzle});
    world_emit(world, cue_at(world, &CUE_SHOT, &player->entity));
}

// What is left of a tick counts toward the next shot, so the rate need not divide the tick rate.
static void fire(World *world, Player *player, Intent *intent) {
    const Input *input = &intent->input;
    Gunner *gunner = player_gunner(world, player);
    if (gunner->reload_time > 0) gunner->reload_time -= world->dt;
    const Entity *vehicle = player->vehicle ? world_find(world, player->vehicle) : NULL;
    const Weapon *weapon =
        vehicle ? &gun_tuning(intent->tuning)->mounted : &gun_tuning(intent->tuning)->on_foot;
    if (((input->held | input->pressed) & BUTTON_FIRE) && weapon->rate > 0 && gunner->reload_time < 1e-9) {
        shoot(world, player, input, vehicle, weapon);
        gunner->reload_time += 1 / weapon->rate;
    }
    gunner->reload_time = clamp(gunner->reload_time, 0, 3600);
}

// ---- The mechanic

static const Field FIELDS[] = {
    {FIELD(Entity, position), STREAM_RARELY, 128},
    {FIELD(Entity, velocity), STREAM_RARELY, 64},
    {FIELD(Entity, owner), STREAM_RARELY},
    {FIELD(Entity, born), STREAM_RARELY},
    {FIELD(Bullet, radius), STREAM_RARELY, 200},
    {FIELD(Bullet, gravity), STREAM_RARELY, 100},
    {FIELD(Bullet, lifetime)},
    {FIELD(Bullet, damage)},
    {FIELD(Bullet, vehicle)},
    {FIELD(Bullet, serial)},
    {FIELD(Bullet, view_lag)},
    {FIELD(Bullet, collision), .value_max = COLLISION_MODES - 1},
    {0},
};

static const EntityKind BULLET_KIND = {
    .name = "bullet",
    .plural = "bullets",
    .number = KIND_BULLET,
    .size = sizeof(Bullet),
    .fields = FIELDS,
    .prediction = PREDICT_SHOT,
    .slots_per_player = 16,
    .slots_spare = 256,
    .step = step,
    .at = bullet_at,
};

static const Field GUNNER_FIELDS[] = {{FIELD(Gunner, shots)}, {FIELD(Gunner, reload_time)}, {0}};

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
     .help = "How a bullet finds what it hits", .choices = COLLISION_MODE_NAMES}
// NOLINTEND(bugprone-macro-parentheses)
// clang-format on

static const TuningKey KEYS[] = {
    WEAPON_KEYS("gun", on_foot, false, 200, 0, 0.05, 6),
    WEAPON_KEYS("aircraft.gun", mounted, true, 600, 1, 0.15, 12),
    {0},
};

const Mechanic GUN_MECHANIC = {
    .name = "gun",
    .tuning = KEYS,
    .buttons = (const Button[]){{"fire", BUTTON_FIRE, .meets_players = true}, {0}},
    .events = {&EVENT_BULLET_FIRED, &EVENT_BULLET_HIT, &CUE_SHOT, &CUE_IMPACT},
    .kind = &BULLET_KIND,
    .part_size = sizeof(Gunner),
    .part_fields = GUNNER_FIELDS,
    .after_move = fire,
    .solo = true,
};
