#include "bots/brain.h"

#include <string.h>

#include "mechanics/boomerang.h"
#include "mechanics/gun.h"
#include "mechanics/rope.h"
#include "mechanics/walk.h"
#include "world/scenery.h"

#define DECISION_SECONDS 0.2
#define SIGHT_METRES 150.0
#define EARSHOT_METRES 12.0 // within which it need not be facing them
#define FIELD_OF_VIEW_COSINE (-0.17)
#define ALERT_SECONDS 3.0
#define HOOK_TURN_RATE 540.0 // in degrees/s; even a poor player knows where to look for the next swing
#define FIGHTING_DISTANCE 18.0
#define BOOMERANG_METRES 22.0

enum { PLAYERS_LISTED_MAX = 256 };

static double reaction_seconds(const Brain *brain) {
    return lerp(0.8, 0, brain->skill);
}

static double turn_rate(const Brain *brain) {
    return lerp(160, 900, brain->skill);
}

static double aim_error_degrees(const Brain *brain) {
    return lerp(8, 0.2, sqrt(brain->skill));
}

void brain_start(Brain *brain, const Player *player, double skill, uint64_t seed) {
    *brain = (Brain){
        player->entity.id, skill, {seed}, .yaw = player->aim_yaw, .teleports = player->entity.teleports};
    brain->decide_at = random_between(&brain->random, 0, DECISION_SECONDS);
    brain->traveller = (Traveller){
        {random_next(&brain->random)}, (uint32_t)random_next(&brain->random), .wants_route = true};
}

// ---- Seeing

bool brain_locate(const Brain *brain, EntityId id, Seen *sighting) {
    const World *world = brain->stance.world;
    Player shown = {0};
    if (!brain->senses->show(brain->senses->context, id, &shown.entity,
                             id_kind(id) == KIND_PLAYER ? sizeof shown : sizeof shown.entity))
        return false;
    const Entity *entity = &shown.entity;
    *sighting = (Seen){id, .health = shown.health, .team = shown.team, .is_hidden = entity->hidden};
    Seen carrier;
    if (id_kind(entity->frame) == KIND_PLAYER && id_kind(id) != KIND_PLAYER) {
        if (!brain_locate(brain, entity->frame, &carrier)) return false;
        sighting->carrier = carrier.id, sighting->position = carrier.position,
        sighting->velocity = carrier.velocity;
    } else {
        sighting->position = entity_position(world->level, entity, world_moment(world, 0));
        sighting->velocity = entity_velocity(world->level, entity, world_moment(world, 0));
    }
    sighting->distance = vec3_distance(sighting->position, brain->stance.centre);
    return true;
}

static bool is_in_line(const Brain *brain, const Seen *target) {
    Scenery scenery = {
        .world = brain->stance.world, .platforms = true, .traits = TRAIT_SOLID, .ignore = target->id};
    return !scenery_cast_ray(&scenery, (Ray){brain->stance.centre, target->position, 0}, &(Contact){0});
}

static const Seen *find_seen(const Seen *list, uint32_t count, EntityId id) {
    for (const Seen *each = list; each < list + count; each++)
        if (each->id == id) return each;
    return NULL;
}

static bool is_in_view(const Brain *brain, const Seen *other, Vec3 facing) {
    if (other->is_hidden || other->distance > SIGHT_METRES) return false;
    return other->distance < EARSHOT_METRES || brain->clock < brain->alert_until ||
           vec3_dot(vec3_sub(other->position, brain->stance.centre), facing) >
               FIELD_OF_VIEW_COSINE * other->distance;
}

// Rays go only to the nearest few, so a crowd costs no more than a squad.
static void look_about(Brain *brain) {
    EntityId ids[PLAYERS_LISTED_MAX];
    size_t count = brain->senses->list(brain->senses->context, KIND_PLAYER, ids, PLAYERS_LISTED_MAX);
    Seen near[SEEN_MAX + 1], other;
    uint32_t near_count = 0, kept = 0;
    Vec3 facing = vec3_from_aim(brain->yaw, 0);
    for (size_t i = 0; i < count && i < PLAYERS_LISTED_MAX; i++) {
        if (ids[i] == brain->id || !brain_locate(brain, ids[i], &other) || !is_in_view(brain, &other, facing))
            continue;
        uint32_t place = near_count;
        for (; place > 0 && near[place - 1].distance > other.distance; place--)
            near[place] = near[place - 1];
        near[place] = other;
        near_count += near_count < SEEN_MAX;
    }
    for (uint32_t i = 0; i < near_count; i++) {
        if (!is_in_line(brain, &near[i])) continue;
        const Seen *before = find_seen(brain->seen, brain->seen_count, near[i].id);
        near[i].since = before ? before->since : brain->clock;
        near[kept++] = near[i];
    }
    memcpy(brain->seen, near, kept * sizeof *near);
    brain->seen_count = kept;
}

bool brain_has_noticed(const Brain *brain, const Seen *sighting) {
    return brain->clock - sighting->since >= reaction_seconds(brain) - DECISION_SECONDS / 2;
}

bool brain_is_enemy(const Brain *brain, const Seen *sighting) {
    return !sighting->team || sighting->team != brain->stance.player->team;
}

const Value *brain_value(const Brain *brain, const char *name, bool *is_own) {
    const Value *own = brain->senses->value(brain->senses->context, brain->id, name);
    *is_own = own != NULL;
    return own ? own : brain->senses->value(brain->senses->context, 0, name);
}

bool brain_perceive(Brain *brain, const Senses *senses, Planner *planner, const Stance *stance,
                    double seconds) {
    const Player *player = stance->player;
    brain->senses = senses;
    brain->planner = planner;
    brain->stance = *stance;
    brain->clock += seconds;
    if (player->health < brain->health) brain->alert_until = brain->clock + ALERT_SECONDS;
    brain->health = player->health;
    if (player->entity.teleports != brain->teleports) {
        brain->teleports = player->entity.teleports;
        brain->yaw = player->entity.yaw;
        brain->roam_until = brain->hunt_until = 0;
        traveller_stop(&brain->traveller, planner);
    }
    if (player->health <= 0) brain->wants = (Wants){0}, brain->seen_count = 0;
    if (player->health <= 0 || brain->clock < brain->decide_at) return false;
    brain->decide_at = brain->clock + DECISION_SECONDS - seconds / 2;
    look_about(brain);
    brain->wants = (Wants){0};
    brain->sees_foe = false;
    return true;
}

// ---- Fighting

static const Weapon *weapon_in_hand(const Stance *stance) {
    uint32_t weapon =
        arsenal_equipped(&(Bearer){(World *)stance->world, (Player *)stance->player, stance->tuning});
    return weapon == WEAPON_NONE ? NULL : &((const Firearm *)weapon_tuning(stance->tuning, weapon))->weapon;
}

static double range_of(const Weapon *weapon) {
    return weapon->range > 0      ? weapon->range
           : weapon->instant != 0 ? SIGHT_METRES
                                  : weapon->speed * weapon->lifetime;
}

// The shot leaves after this tick's move.
static Vec3 lead(const Brain *brain, const Weapon *weapon, const Seen *foe) {
    const Stance *stance = &brain->stance;
    Vec3 offset =
        vec3_sub(vec3_add_scaled(foe->position, vec3_sub(foe->velocity, stance->velocity), stance->world->dt),
                 stance->centre);
    if (!weapon || weapon->instant != 0) return offset;
    double seconds = foe->distance / max_of(weapon->speed, 1);
    offset = vec3_add_scaled(
        offset, vec3_add_scaled(vec3_flat(foe->velocity), stance->velocity, -weapon->inherit), seconds);
    // A blast at the feet of one who stands is hard to dodge.
    return lifted(offset, weapon->gravity * seconds * seconds / 2 -
                              (weapon->splash.radius > 0 && foe->velocity.y == 0 ? 0.7 : 0));
}

// A hand is not steady, and nobody circles one way for long.
static void waver(Brain *brain) {
    if (brain->clock < brain->waver_at) return;
    Random *random = &brain->random;
    brain->waver_at = brain->clock + random_between(random, 0.25, 0.6);
    brain->yaw_error = random_between(random, -1, 1) * aim_error_degrees(brain);
    brain->pitch_error = random_between(random, -1, 1) * aim_error_degrees(brain);
    if (brain->strafe == 0 || random_below(random, 3) == 0) brain->strafe = random_below(random, 2) ? 1 : -1;
    Vec3 side = vec3_from_aim(brain->yaw + 90 * brain->strafe, 0);
    if (!brain->wants.goes &&
        !planner_is_safe(brain->planner, &brain->stance, vec3_scale(side, 0.6 * brain->stance.pace)))
        brain->strafe =
            planner_is_safe(brain->planner, &brain->stance, vec3_scale(side, -0.6 * brain->stance.pace))
                ? -brain->strafe
                : 0;
}

static uint32_t triggers(Brain *brain, const Weapon *weapon, const Seen *foe, double degrees_off) {
    bool is_aimed = degrees_off < 2 + atan2_degrees(PLAYER_DEFAULT_RADIUS, foe->distance);
    if (!is_aimed) return 0;
    bool throws =
        foe->distance < BOOMERANG_METRES && random_between(&brain->random, 0, 2) < brain->stance.world->dt;
    bool fires = weapon && foe->distance < range_of(weapon) + weapon->radius + PLAYER_DEFAULT_RADIUS &&
                 (foe->distance > weapon->splash.radius * 0.8 || weapon->splash.self_damage == 0);
    return (fires ? BUTTON_FIRE : 0) | (throws ? BUTTON_THROW : 0);
}

static bool track_foe(Brain *brain, Seen *foe) {
    if (!brain->wants.foe || !brain_locate(brain, brain->wants.foe, foe) || foe->is_hidden) return false;
    // A player was looked for with the rest. A thing is looked for once after each decision.
    if (id_kind(foe->id) == KIND_PLAYER) return find_seen(brain->seen, brain->seen_count, foe->id);
    brain->sees_foe = brain->sees_foe || is_in_line(brain, foe);
    return brain->sees_foe;
}

// ---- Acting

// Returns how far it still has to go.
static double turn(Brain *brain, double yaw, double pitch, double degrees) {
    brain->yaw = wrap_degrees(brain->yaw + clamp(wrap_degrees(yaw - brain->yaw), -degrees, degrees));
    brain->pitch = move_toward(brain->pitch, clamp(pitch, -90, 90), degrees);
    return max_of(fabs(wrap_degrees(yaw - brain->yaw)), fabs(pitch - brain->pitch));
}

// With nowhere to be, it closes in and then circles.
static Steering move(Brain *brain, const Seen *foe, const Weapon *weapon, double seconds) {
    const Stance *stance = &brain->stance;
    bool closes_in = foe && (!weapon || foe->distance > min_of(FIGHTING_DISTANCE, 0.7 * range_of(weapon)));
    bool is_committed = brain->traveller.traversal.link != NULL;
    if (!stance->player->frozen && stance->player->health > 0 &&
        (brain->wants.goes || closes_in || is_committed)) {
        Vec3 goal = brain->wants.goes ? brain->wants.goal : closes_in ? foe->position : brain->traveller.goal;
        return traveller_step(&brain->traveller, brain->planner, stance, goal, seconds);
    }
    double may_plan_at = brain->traveller.may_plan_at;
    traveller_stop(&brain->traveller, brain->planner);
    brain->traveller.may_plan_at = min_of(may_plan_at, brain->traveller.clock + DECISION_SECONDS);
    return (Steering){foe ? vec3_scale(vec3_from_aim(brain->yaw + 90, 0), brain->strafe) : VEC3_ZERO};
}

Input brain_act(Brain *brain, double seconds) {
    const Stance *stance = &brain->stance;
    Wants *wants = &brain->wants;
    Seen foe;
    bool fights = track_foe(brain, &foe);
    const Weapon *weapon = fights ? weapon_in_hand(stance) : NULL;
    if (fights) waver(brain);
    Steering steering = move(brain, fights ? &foe : NULL, weapon, seconds);
    double degrees = turn_rate(brain) * seconds;
    if (steering.must_aim) {
        Vec3 way = vec3_sub(steering.aim_point, stance->centre);
        turn(brain, vec3_yaw(way), vec3_pitch(way), max_of(degrees, HOOK_TURN_RATE * seconds));
    } else if (fights) {
        Vec3 way = lead(brain, weapon, &foe);
        steering.held |= triggers(
            brain, weapon, &foe,
            turn(brain, vec3_yaw(way) + brain->yaw_error, vec3_pitch(way) + brain->pitch_error, degrees));
    } else if (wants->looks) {
        Vec3 way = vec3_sub(wants->look, stance->centre);
        turn(brain, vec3_yaw(way), vec3_pitch(way), degrees);
    } else if (vec3_length(vec3_flat(stance->velocity)) > 1) {
        turn(brain, vec3_yaw(stance->velocity), 0, degrees);
    }
    // A tap of a button that is down needs a tick of being up first.
    uint32_t taps = wants->taps & ~brain->held;
    steering.held = (steering.held | wants->held | taps) & ~(wants->taps & brain->held);
    wants->taps &= ~taps;
    Input input = steering_input(&steering, aim_from_degrees(brain->yaw, brain->pitch), brain->held);
    brain->held = input.held;
    return input;
}
