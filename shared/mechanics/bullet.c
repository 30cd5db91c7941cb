#include "mechanics/bullet.h"

#include "math/hash.h"
#include "mechanics/arsenal.h"
#include "text/plain_text.h"
#include "world/frame.h"

#define INSTANT_RANGE_DEFAULT 1000.0
// How far off a surface one bounces or goes off, so that the surface shelters nobody on this side.
#define STAND_OFF 0.02
// One with a fuse that would leave a floor more slowly than this lies still.
#define RESTING_SPEED 1.0

enum { SLOTS_PER_PLAYER = 16, SLOTS_PER_PLAYER_MAX = 256 };

const EventType EVENT_BULLET_FIRED = {"bullet_fired",     NULL,           "the muzzle", "bullet",
                                      EVENT_VALUE_ENTITY, .is_blow = true};
const EventType EVENT_BULLET_HIT = {"bullet_hit",       "the body",      "on the body",  "bullet",
                                    EVENT_VALUE_ENTITY, BODY_PART_NAMES, .is_blow = true};
static const EventType EVENT_BULLET_EXPLODED = {"bullet_exploded",  NULL,           "its centre", "bullet",
                                                EVENT_VALUE_ENTITY, .is_blow = true};
static const EventType CUE_SHOT = {"shot", .point = "the shooter", .is_cue = true};
static const EventType CUE_TRACER = {"tracer", "the thing that fired, if one did",
                                     "where an instant shot ended", .is_cue = true};
static const EventType CUE_BOUNCE = {"bounce", .point = "on the surface", .is_cue = true};
const EventType CUE_EXPLOSION = {"explosion", .point = "its centre", .value = "radius_cm", .is_cue = true};

static const char *name_of(const World *world, const Bullet *bullet) {
    const char *name = weapon_name(world->ruleset, bullet->weapon);
    return name ? name : "aircraft.gun";
}

static void emit(World *world, const Bullet *bullet, Event event) {
    event.actor = bullet->entity.owner;
    event.serial = bullet->serial;
    event.value = (int32_t)bullet->entity.id;
    plain_text_copy(event.name, EVENT_NAME_MAX, name_of(world, bullet));
    world_emit(world, event);
}

// ---- Launching

static double life_of(const Weapon *weapon) {
    double seconds = weapon->fuse > 0 ? weapon->fuse : weapon->lifetime;
    return weapon->range > 0 && weapon->speed > 0 ? min_of(seconds, weapon->range / weapon->speed) : seconds;
}

Bullet *bullet_spawn(World *world, Vec3 position, Vec3 velocity, const Weapon *weapon) {
    Bullet *bullet = (Bullet *)world_spawn(world, KIND_BULLET, 0);
    if (!bullet) return NULL;
    bullet->entity.position = position;
    bullet->entity.velocity = velocity;
    bullet->radius = weapon->radius;
    bullet->gravity = weapon->gravity;
    bullet->lifetime = life_of(weapon);
    bullet->damage = weapon->damage;
    bullet->bounciness = weapon->bounciness;
    bullet->splash = weapon->splash;
    bullet->collision = (uint8_t)weapon->collision;
    bullet->is_instant = weapon->instant != 0;
    bullet->bounces = (uint8_t)(bullet->is_instant ? 0 : weapon->bounces);
    bullet->has_fuse = !bullet->is_instant && weapon->fuse > 0;
    bullet->serial = id_serial(bullet->entity.id);
    return bullet;
}

// Evenly over the cone, and from state alone, so that the shooter's client scatters them the same way.
static Vec3 scatter(Vec3 direction, double degrees, uint64_t seed) {
    if (degrees == 0) return direction;
    Random random = {seed};
    SinCos off = sincos_degrees(degrees * sqrt(random_between(&random, 0, 1)));
    SinCos round = sincos_degrees(random_between(&random, 0, 360));
    Vec3 side = vec3_normalize(vec3_cross(direction, fabs(direction.y) < 0.9 ? VEC3_UP : vec3(1, 0, 0)));
    Vec3 aside = vec3_add_scaled(vec3_scale(side, round.cos), vec3_cross(direction, side), round.sin);
    return vec3_add_scaled(vec3_scale(direction, off.cos), aside, off.sin);
}

static void fire_pellet(World *world, const Firing *firing) {
    const Weapon *weapon = firing->weapon;
    // Counted even if the pool is full, which a client cannot foresee.
    uint16_t serial = ++*firing->shots;
    Vec3 direction = scatter(firing->direction, weapon->spread, hash_word(firing->shooter, serial));
    Vec3 velocity =
        weapon->instant != 0
            ? vec3_scale(direction, weapon->range > 0 ? weapon->range : INSTANT_RANGE_DEFAULT)
            : vec3_add_scaled(vec3_scale(direction, weapon->speed), firing->velocity, weapon->inherit);
    Bullet *bullet = bullet_spawn(world, firing->muzzle, velocity, weapon);
    if (!bullet) return;
    bullet->entity.owner = firing->shooter;
    bullet->weapon = (uint8_t)firing->number;
    bullet->vehicle = firing->vehicle;
    bullet->attacker = firing->attacker;
    const Player *attacker = world_find_kind(world, KIND_PLAYER, firing->attacker);
    bullet->team = attacker ? attacker->team : 0;
    bullet->serial = serial;
    bullet->view_lag = firing->view_lag;
    emit(world, bullet, (Event){&EVENT_BULLET_FIRED, .point = firing->muzzle});
}

void bullets_fire(World *world, const Firing *firing) {
    for (int pellet = 0; pellet < (int)firing->weapon->pellets; pellet++)
        fire_pellet(world, firing);
    const Entity *shooter = world_find(world, firing->shooter);
    world_emit(world,
               shooter ? cue_at(world, &CUE_SHOT, shooter) : (Event){&CUE_SHOT, .point = firing->muzzle});
}

// ---- Flight

static double seconds_flown(const Bullet *bullet, Moment moment) {
    return seconds_since((uint32_t)bullet->entity.born + bullet->bounced, moment);
}

static Vec3 position_at(const Bullet *bullet, double age) {
    Vec3 position = vec3_add_scaled(bullet->entity.position, bullet->entity.velocity, age);
    position.y -= bullet->gravity * age * age / 2;
    return position;
}

Entity bullet_at(const World *world, const Entity *entity, Moment moment) {
    (void)world;
    const Bullet *bullet = (const Bullet *)entity;
    double age = seconds_flown(bullet, moment);
    Entity placed = *entity;
    placed.position = position_at(bullet, age);
    placed.velocity.y -= bullet->gravity * age;
    return placed;
}

// A plain bullet need not be flown again, unless it has hit something that its shooter predicts.
static void note_change(const World *world, const Bullet *bullet, EntityId hit) {
    if (!world->journal.note) return;
    const Entity *target = world_find(world, hit);
    if (bullet->splash.radius > 0 || bullet->bounces || bullet->bounced || bullet->has_fuse ||
        (target && target->owner == world->predicting_for))
        world->journal.note(world->journal.context, &bullet->entity);
}

static void explode(World *world, const Bullet *bullet, Vec3 centre) {
    if (bullet->splash.radius == 0) return;
    emit(world, bullet, (Event){&EVENT_BULLET_EXPLODED, .point = centre});
    world_emit(world, (Event){&CUE_EXPLOSION, bullet->entity.owner,
                              .value = round_to_int(bullet->splash.radius * 100), .point = centre});
    blast_strike(
        world,
        &(Blast){bullet->splash,
                 centre,
                 0,
                 bullet->entity.owner,
                 bullet->view_lag,
                 {.weapon = name_of(world, bullet), .attacker = bullet->attacker, .team = bullet->team}});
}

// Where its centre was last in the open.
static Vec3 stop_of(const Shot *shot, const Contact *contact) {
    bool may_be_inside =
        shot->mode == COLLISION_DISCRETE || (shot->mode == COLLISION_CONTINUOUS && contact->body);
    if (may_be_inside) return shot->from;
    return vec3_add_scaled(vec3_lerp(shot->from, shot->to, contact->fraction), contact->normal, STAND_OFF);
}

static void strike(World *world, const Bullet *bullet, const Shot *shot, const Contact *contact) {
    uint8_t part = (uint8_t)shot_part(world, shot, contact);
    emit(world, bullet,
         (Event){&EVENT_BULLET_HIT, .subject = contact->body, .reason = part, .point = contact->point});
    world_emit(world, (Event){&CUE_IMPACT, bullet->entity.owner, contact->body, .point = contact->point});
    Entity *target = world_find(world, contact->body);
    if (target)
        world_hurt(world, target,
                   (Wound){bullet->damage, name_of(world, bullet), bullet->attacker, part, bullet->team});
    explode(world, bullet, stop_of(shot, contact));
}

static bool glances_off(const World *world, const Bullet *bullet, EntityId body) {
    const Entity *target = world_find(world, body);
    return (bullet->bounces || bullet->has_fuse) &&
           !(target && (entity_traits(world, target) & TRAIT_MORTAL));
}

// It sets off again at the end of the tick. With no bounce left, it lies where it is until its fuse ends.
static void bounce(World *world, Bullet *bullet, const Shot *shot, const Contact *contact) {
    Entity *entity = &bullet->entity;
    Moment now = world_moment(world, 0);
    Vec3 surface = body_velocity_at(world, contact->body, contact->point), normal = contact->normal;
    Vec3 velocity =
        vec3_sub(bullet_at(world, entity, world_moment(world, contact->fraction - 1)).velocity, surface);
    velocity = vec3_scale(vec3_add_scaled(velocity, normal, -2 * min_of(vec3_dot(velocity, normal), 0)),
                          bullet->bounciness);
    entity->position = vec3_add_scaled(stop_of(shot, contact), surface, (1 - contact->fraction) * world->dt);
    entity->velocity = vec3_add(velocity, surface);
    bullet->bounced = (uint32_t)(world->tick - entity->born);
    world_emit(world, (Event){&CUE_BOUNCE, entity->owner, .point = contact->point});
    bool has_settled = normal.y * bullet->gravity > 0 && vec3_length(velocity) < RESTING_SPEED;
    if (bullet->bounces && !(has_settled && bullet->has_fuse)) {
        bullet->bounces--;
        return;
    }
    const Entity *under = world_find(world, contact->body);
    entity_set_frame(world->level, entity, under ? under->frame : contact->body, now);
    entity->velocity = VEC3_ZERO;
    entity->asleep = true;
    bullet->gravity = 0;
}

static Shot shot_of(const World *world, const Bullet *bullet) {
    const Entity *entity = &bullet->entity;
    Shot shot = {entity->position, vec3_add(entity->position, entity->velocity),
                 bullet->radius,   COLLISION_CONTINUOUS_DYNAMIC,
                 entity->owner,    bullet->vehicle,
                 bullet->view_lag, .is_instant = bullet->is_instant};
    if (bullet->is_instant) return shot;
    shot.from = position_at(bullet, seconds_flown(bullet, world_moment(world, -1)));
    shot.to = position_at(bullet, seconds_flown(bullet, world_moment(world, 0)));
    shot.mode = bullet->collision;
    return shot;
}

// An instant one waits for this, when every target has moved, and is gone before any snapshot.
static void step(World *world, Entity *entity) {
    Bullet *bullet = (Bullet *)entity;
    double age = seconds_since((uint32_t)entity->born, world_moment(world, 0));
    if (age == 0 && !bullet->is_instant) return;
    Shot shot = shot_of(world, bullet);
    Contact contact;
    bool hit = !entity->asleep && shot_cast(world, &shot, &contact);
    bool ends = bullet->is_instant || age >= bullet->lifetime || !vec3_within(shot.to, WORLD_LIMIT);
    if (hit || ends) note_change(world, bullet, hit ? contact.body : 0);
    if (bullet->is_instant)
        world_emit(world, (Event){&CUE_TRACER, entity->owner, entity->owner ? 0 : bullet->vehicle,
                                  .point = hit ? contact.point : shot.to});
    if (hit && glances_off(world, bullet, contact.body)) {
        bounce(world, bullet, &shot, &contact);
        hit = false;
    }
    if (hit) {
        strike(world, bullet, &shot, &contact);
    } else if (ends) {
        Entity last = bullet_at(world, entity, world_moment(world, 0));
        explode(world, bullet,
                bullet->is_instant ? shot.to : entity_position(world->level, &last, world_moment(world, 0)));
    }
    if (hit || ends) world_remove(world, entity);
}

// ---- The mechanic

// Enough for every player to miss with all that the busiest weapon can send.
static uint32_t more_slots(const World *world, uint32_t players) {
    double most = SLOTS_PER_PLAYER;
    for (uint32_t number = 0; weapon_name(world->ruleset, number); number++) {
        if (!weapon_is_held(world->ruleset, number)) continue;
        const Weapon *weapon = &((const Firearm *)weapon_tuning(&world->tuning, number))->weapon;
        most =
            max_of(most, weapon->pellets * (1 + (weapon->instant != 0 ? 0 : weapon->rate * life_of(weapon))));
    }
    return players * (uint32_t)min_of(most, SLOTS_PER_PLAYER_MAX);
}

static const Field FIELDS[] = {
    {FIELD(Entity, position), STREAM_RARELY, 128},
    {FIELD(Entity, velocity), STREAM_RARELY, 64},
    {FIELD(Entity, owner), STREAM_RARELY},
    {FIELD(Entity, born), STREAM_RARELY},
    {FIELD(Bullet, radius), STREAM_RARELY, 200},
    {FIELD(Bullet, gravity), STREAM_RARELY, 100},
    {FIELD(Bullet, weapon), STREAM_RARELY},
    {FIELD(Bullet, bounced), STREAM_RARELY},
    {FIELD(Entity, frame), STREAM_RARELY},
    {FIELD(Entity, asleep), .value_max = 1},
    {FIELD(Bullet, lifetime)},
    {FIELD(Bullet, damage)},
    {FIELD(Bullet, bounciness)},
    {FIELD(Bullet, splash.radius)},
    {FIELD(Bullet, splash.damage)},
    {FIELD(Bullet, splash.push)},
    {FIELD(Bullet, splash.self_damage)},
    {FIELD(Bullet, vehicle)},
    {FIELD(Bullet, attacker)},
    {FIELD(Bullet, team)},
    {FIELD(Bullet, serial)},
    {FIELD(Bullet, view_lag)},
    {FIELD(Bullet, collision), .value_max = COLLISION_MODES - 1},
    {FIELD(Bullet, bounces)},
    {FIELD(Bullet, is_instant), .value_max = 1},
    {FIELD(Bullet, has_fuse), .value_max = 1},
    {0},
};

static const EntityKind BULLET_KIND = {
    .name = "bullet",
    .plural = "bullets",
    .number = KIND_BULLET,
    .size = sizeof(Bullet),
    .fields = FIELDS,
    .prediction = PREDICT_SHOT,
    .slots_spare = 256,
    .more_slots = more_slots,
    .step = step,
    .at = bullet_at,
};

const Mechanic BULLET_MECHANIC = {
    .name = "bullet",
    .events = {&EVENT_BULLET_FIRED, &EVENT_BULLET_HIT, &EVENT_BULLET_EXPLODED, &CUE_SHOT, &CUE_IMPACT,
               &CUE_TRACER, &CUE_BOUNCE, &CUE_EXPLOSION},
    .kind = &BULLET_KIND,
    .solo = true,
};
