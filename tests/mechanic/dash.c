// A whole mechanic, as a studio would write it. A dash spends a charge, or else health. Orbs give charges. A
// jump beside a player who stands is a vault.
#include "mechanics/walk.h"
#include "world/frame.h"

enum { CHARGES_MAX = 9 };

typedef struct {
    uint16_t wait;  // ticks until the next dash
    uint16_t count; // tells their events apart
    uint8_t charges;
    Vec3 from; // where the last one began
} Dasher;

typedef struct {
    Entity entity;
    uint16_t wait; // ticks until it is back
    uint8_t takings;
} Orb;

typedef struct {
    double speed, cooldown, health_cost, reach, orb_time, vault_speed;
} DashTuning;

extern const Mechanic DASH_MECHANIC;

static const EventType EVENT_DASHED = {"dashed", .point = "the player", .value = "charges",
                                       .is_public = true};

static Vec3 position_of(const World *world, const Entity *entity) {
    return entity_position(world->level, entity, world_moment(world, 0));
}

static bool is_in_reach(const World *world, const Player *player, const Entity *other, double reach) {
    return !other->hidden &&
           vec3_distance(position_of(world, &player->entity), position_of(world, other)) < reach;
}

// ---- Orbs

// Asleep, it is the same in every client's world.
static void place_orb(World *world, Entity *entity, const Placement *placement) {
    entity->position = placement->position;
    entity_sleep(world, entity);
}

static void step_orb(World *world, Entity *entity) {
    Orb *orb = (Orb *)entity;
    if (entity->asleep || --orb->wait > 0) return;
    entity->hidden = false;
    entity_sleep(world, entity);
}

static void take_orbs(World *world, Player *player, Dasher *dasher, const DashTuning *tuning) {
    FOR_EACH_ENTITY (entity, world, mechanic_kind(world->ruleset, &DASH_MECHANIC)) {
        if (dasher->charges >= CHARGES_MAX || !is_in_reach(world, player, entity, tuning->reach)) continue;
        Orb *orb = (Orb *)entity;
        dasher->charges++;
        entity_claim(world, entity, player->entity.id, true);
        entity->hidden = true;
        orb->takings++;
        orb->wait = world_ticks(world, tuning->orb_time);
        if (!orb->wait) world_remove(world, entity);
    }
}

// ---- Abilities

static void dash(World *world, Player *player, Dasher *dasher, const DashTuning *tuning, Aim aim) {
    Entity *entity = &player->entity;
    if (dasher->charges)
        dasher->charges--;
    else
        world_hurt(world, entity, (Wound){tuning->health_cost, "test", entity->id});
    dasher->wait = world_ticks(world, tuning->cooldown);
    dasher->from = position_of(world, entity);
    entity_set_relative_velocity(world, entity, vec3_scale(aim_direction(aim), tuning->speed));
    world_emit(world, (Event){&EVENT_DASHED, entity->id, .value = dasher->charges, .serial = ++dasher->count,
                              .point = dasher->from});
}

// A client knows the others only as snapshots round them, so they decide whether, and never how much.
static void vault(World *world, Player *player, const DashTuning *tuning) {
    FOR_EACH_ENTITY (other, world, KIND_PLAYER) {
        if (other != &player->entity && player_walker(world, (Player *)other)->grounded &&
            is_in_reach(world, player, other, tuning->reach))
            player->entity.velocity.y = tuning->vault_speed;
    }
}

static void move(World *world, Player *player, Intent *intent) {
    Dasher *dasher = mechanic_part(world->ruleset, &DASH_MECHANIC, player);
    const DashTuning *tuning = mechanic_tuning(intent->tuning, &DASH_MECHANIC);
    if (dasher->wait) dasher->wait--;
    if (intent->carried || player->health <= 0) return;
    take_orbs(world, player, dasher, tuning);
    if (!dasher->wait && (intent->input.pressed & mechanic_button(world->ruleset, &DASH_MECHANIC, 0)))
        dash(world, player, dasher, tuning, intent->input.aim);
    if (intent->input.pressed & BUTTON_JUMP) vault(world, player, tuning);
}

// ---- The mechanic

static const Field ORB_FIELDS[] = {
    {FIELD(Entity, position), STREAM_RARELY, GRID_STEPS},
    {FIELD(Entity, asleep), STREAM_RARELY, .value_max = 1},
    {FIELD(Entity, hidden), STREAM_RARELY, .value_max = 1},
    {FIELD(Entity, owner), STREAM_RARELY},
    {FIELD(Entity, handled), .value_max = 1},
    {FIELD(Orb, takings), STREAM_RARELY},
    {FIELD(Orb, wait)},
    {0},
};

static const EntityKind ORB_KIND = {
    .name = "orb",
    .plural = "orbs",
    .size = sizeof(Orb),
    .fields = ORB_FIELDS,
    .prediction = PREDICT_BODY,
    .placing = {.count_max = 256, .place = place_orb},
    .step = step_orb,
};

static const Field DASHER_FIELDS[] = {
    {FIELD(Dasher, charges), STREAM_RARELY, .value_max = CHARGES_MAX},
    {FIELD(Dasher, from), STREAM_RARELY, 128},
    {FIELD(Dasher, wait)},
    {FIELD(Dasher, count)},
    {0},
};

#define KEY(member) TUNING_KEY(DashTuning, dash, member)

static const TuningKey KEYS[] = {
    {KEY(speed), 18, 0, 100, "m/s", "Speed of a dash"},
    {KEY(cooldown), 1, 0, 60, "s", "Wait between dashes"},
    {KEY(health_cost), 40, 0, 1000, "points", "Lost in a dash without a charge"},
    {KEY(reach), 1.5, 0, 10, "m", "Farthest that an orb is taken, or a player vaulted"},
    {KEY(orb_time), 5, 0, 600, "s", "Wait until a taken orb is back; 0 for never"},
    {KEY(vault_speed), 14, 0, 100, "m/s", "Upward speed of a vault"},
    {0},
};

const Mechanic DASH_MECHANIC = {
    .name = "dash",
    .tuning = KEYS,
    .buttons = (const Button[]){{"dash"}, {0}},
    .events = {&EVENT_DASHED},
    .kind = &ORB_KIND,
    .part_size = sizeof(Dasher),
    .part_fields = DASHER_FIELDS,
    .move = move,
};
