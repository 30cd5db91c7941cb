#include "entities/bullet.h"

#include "entities/shot.h"

const char *const COLLISION_MODE_NAMES[] = {"discrete", "continuous", "continuous_dynamic", "speculative",
                                            NULL};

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
    world_emit(world, (Event){.type = EVENT_BULLET_HIT,
                              .serial = bullet->serial,
                              .actor = bullet->entity.owner,
                              .subject = contact->body,
                              .value = (int32_t)bullet->entity.id,
                              .point = contact->point});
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
    if (hit || age >= bullet->lifetime || !vec3_within(shot.to, WORLD_LIMIT)) world_remove(entity);
}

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
    .kind = KIND_BULLET,
    .size = sizeof(Bullet),
    .fields = FIELDS,
    .slots_per_player = 16,
    .slots_spare = 256,
    .step = step,
    .at = bullet_at,
};

const Mechanic BULLET_MECHANIC = {.name = "bullet", .entity_kind = &BULLET_KIND};
