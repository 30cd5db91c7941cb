// The player as an entity: it runs every mechanic's abilities, is hurt, dies, and starts a new life.
#include <string.h>

#include "collision/mover.h"
#include "math/hash.h"
#include "movement/shove.h"
#include "movement/stature.h"
#include "simulation/simulation.h"
#include "text/plain_text.h"
#include "world/frame.h"

const char *const BODY_PART_NAMES[] = {"none", "head", "body", "legs", NULL};

const EventType EVENT_HURT = {
    "hurt", "the attacker", "the player", "damage", .reasons = BODY_PART_NAMES, .is_blow = true};
const EventType EVENT_DIED = {
    "died",          "the attacker",   "the player", "damage", .reasons = BODY_PART_NAMES,
    .is_blow = true, .is_public = true};
const EventType EVENT_RESPAWNED = {"respawned", .point = "the player"};
const EventType EVENT_CUE = {"cue", .point = "where it happened", .is_cue = true};

void player_teleport(World *world, Player *player, const Placement *placement) {
    for (const Installed *each = world->ruleset->mechanics; each->mechanic; each++)
        if (each->mechanic->restart) each->mechanic->restart(world, player);
    player->entity.hidden = player->health <= 0;
    entity_teleport(&player->entity, placement->position);
    Tuning scratch;
    player_make_room(world, player, player_tuning(world, player, &scratch));
    player->entity.yaw = wrap_degrees(placement->yaw);
}

static uint32_t count_spawns(const Placements *spawns, uint32_t team) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < spawns->count; i++)
        count += spawns->items[i].team == team;
    return count;
}

Placement world_choose_spawn(const World *world, uint32_t team, uint32_t choice) {
    const Placements *spawns = &world->level->source.spawns;
    uint32_t wanted = count_spawns(spawns, team) ? team : 0, count = team ? count_spawns(spawns, wanted) : 0;
    if (count == 0) return spawns->count ? spawns->items[choice % spawns->count] : (Placement){0};
    const Placement *spawn = spawns->items;
    for (choice %= count; spawn->team != wanted || choice-- > 0;)
        spawn++;
    return *spawn;
}

static void start_life(World *world, Player *player, uint32_t spawn_choice) {
    Tuning scratch;
    const Tuning *tuning = player_tuning(world, player, &scratch);
    player_reset_size(player, tuning);
    player->health = (int32_t)tuning->health.max;
    player->damage_owed = player->dead_ticks = 0;
    for (const Installed *each = world->ruleset->mechanics; each->mechanic; each++)
        if (each->mechanic->part_initial && each->part_kind == KIND_PLAYER)
            memcpy((uint8_t *)player + each->part_offset, each->mechanic->part_initial,
                   each->mechanic->part_size);
    Placement spawn = world_choose_spawn(world, player->team, spawn_choice);
    player_teleport(world, player, &spawn);
}

Player *world_add_player(World *world) {
    Player *player = (Player *)world_spawn(world, KIND_PLAYER, 0);
    if (!player) return NULL;
    start_life(world, player, id_index(player->entity.id));
    player->aim_yaw = player->entity.yaw;
    return player;
}

void player_respawn(World *world, Player *player) {
    Entity *entity = &player->entity;
    // Chosen from state alone, so that a client predicts it.
    start_life(world, player, (uint32_t)hash_word(entity->id, ++player->serial));
    shove_out_of_bodies(world, entity);
    world_emit(world,
               (Event){&EVENT_RESPAWNED, entity->id, .serial = player->serial, .point = entity->position});
}

void player_cue(World *world, const Player *player, const char *name) {
    Event event = cue_at(world, &EVENT_CUE, &player->entity);
    plain_text_copy(event.name, EVENT_NAME_MAX, name);
    world_emit(world, event);
}

static bool is_due_to_respawn(const World *world, const Player *player, const Tuning *tuning) {
    if (player->health <= 0 && player->dead_ticks >= world_ticks(world, tuning->health.respawn_time))
        return true;
    return world_is_outside(world, tuning,
                            entity_position(world->level, &player->entity, world_moment(world, 0)));
}

void player_reckon(World *world, Player *player) {
    if (player->entity.hidden) return;
    Intent intent = {{.aim = aim_from_degrees(player->aim_yaw, player->aim_pitch)},
                     &world->tuning,
                     .gravity_scale = 1,
                     .speed_scale = 1,
                     .velocity_before = player->entity.velocity};
    uint32_t event_count = world->event_count;
    world->reckoning = true;
    for (const Installed *each = world->ruleset->mechanics; each->mechanic; each++)
        if (each->mechanic->reckon) each->mechanic->reckon(world, player, &intent);
    world->reckoning = false;
    world->event_count = event_count;
}

// A dead body still falls and rides, so that it is never left inside anything.
static void step(World *world, Entity *entity) {
    const Ruleset *ruleset = world->ruleset;
    Player *player = (Player *)entity;
    if (entity->ghost) {
        for (uint32_t i = 0; i < COMPANIONS_MAX; i++)
            if (world->companions[i] == entity->id)
                player->aim_yaw = wrap_degrees(player->aim_yaw + world->companion_turns[i]);
        player_reckon(world, player);
        return;
    }
    Tuning scratch;
    Intent intent = {*world_input(world, entity->id),
                     player_tuning(world, player, &scratch),
                     .carried = player->vehicle != 0,
                     .gravity_scale = 1,
                     .speed_scale = 1,
                     .velocity_before = entity->velocity};
    player->aim_yaw = intent.input.aim.yaw / (double)AIM_STEPS;
    player->aim_pitch = intent.input.aim.pitch / (double)AIM_STEPS;
    if (player->health <= 0) count_tick(&player->dead_ticks);
    if (player->health <= 0 || player->frozen) intent_disarm(&intent);
    for (uint32_t i = 0; i < ruleset->ability_count; i++)
        ruleset->abilities[i](world, player, &intent);
    entity->hidden = intent.carried || player->health <= 0;
    if (world->respawns && is_due_to_respawn(world, player, intent.tuning)) player_respawn(world, player);
}

// After the move, when the player is clear of everything.
static void fit(World *world, Player *player, Intent *intent) {
    player_fit(world, player, intent->tuning);
    player->entity.traits = (intent->tuning->body.solid != 0 ? TRAIT_BLOCKS : 0) |
                            (intent->tuning->body.hookable != 0 ? TRAIT_TOWABLE : 0);
    world_note_traits(world, &player->entity);
}

// Returns the whole points to take now. Healing is negative.
static int32_t settle(Player *player, double damage) {
    double owed = clamp(player->damage_owed + damage, -HEALTH_MAX, HEALTH_MAX);
    int32_t points = round_to_int(owed);
    if (points * damage <= 0) points = 0;
    player->damage_owed = owed - points;
    return points;
}

void player_heal(Player *player, const Tuning *tuning, double points) {
    if (player->health > 0 && player->health < tuning->health.max)
        player->health = (int32_t)min_of(player->health - settle(player, -points), tuning->health.max);
}

// Only in a step: between steps, damage is a command's, and so the judge's own doing.
static double judge(World *world, const Player *player, const Wound *wound) {
    if (!world->inputs || player->health <= 0 || !(wound->damage > 0)) return wound->damage;
    world->wound_count++;
    return world->judge.judge ? world->judge.judge(world->judge.context, player, wound) : wound->damage;
}

static void hurt(World *world, Entity *entity, Wound wound) {
    Player *player = (Player *)entity;
    Player *scorer =
        wound.attacker == entity->id ? NULL : world_find_kind(world, KIND_PLAYER, wound.attacker);
    bool friendly =
        wound.attacker != entity->id && player->team && (scorer ? scorer->team : wound.team) == player->team;
    if (friendly) wound.damage *= world->tuning.health.friendly_fire;
    double damage = judge(world, player, &wound);
    int32_t lost = player->health > 0 ? (int32_t)min_of(settle(player, damage), player->health) : 0;
    if (lost <= 0) return;
    player->health -= lost;
    Event event = {&EVENT_HURT,
                   entity->id,
                   wound.attacker,
                   lost,
                   ++player->serial,
                   wound.part,
                   entity_position(world->level, entity, world_moment(world, 0))};
    plain_text_copy(event.name, EVENT_NAME_MAX, wound.weapon);
    world_emit(world, event);
    if (player->health > 0) return;
    entity->hidden = true;
    event.type = &EVENT_DIED;
    world_emit(world, event);
    if (scorer && !friendly)
        scorer->score = (int32_t)min_of(scorer->score + world->tuning.health.kill_score, SCORE_MAX);
}

static const Field FIELDS[] = {
    {FIELD(Entity, velocity), STREAM_VELOCITY, 8},
    {FIELD(Entity, position), STREAM_POSITION, 192},
    {FIELD(Entity, yaw), STREAM_ANGLE, 128 / 360.0},
    {FIELD(Entity, frame), STREAM_RARELY},
    {FIELD(Entity, hidden), STREAM_RARELY, .value_max = 1},
    {FIELD(Entity, teleports), STREAM_RARELY},
    {FIELD(Entity, traits), STREAM_RARELY},
    {FIELD(Entity, half_size), STREAM_RARELY, 500},
    {FIELD(Player, aim_yaw), STREAM_ANGLE, 256 / 360.0},
    {FIELD(Player, aim_pitch), STREAM_OFTEN, 128 / 360.0},
    {FIELD(Player, score), STREAM_RARELY, .value_max = SCORE_MAX, .is_reported = true},
    {FIELD(Player, team), STREAM_RARELY},
    {FIELD(Player, frozen), STREAM_RARELY, .value_max = 1},
    {FIELD(Player, is_bot), STREAM_RARELY, .value_max = 1},
    {FIELD(Player, tuning_hash)},
    {FIELD(Player, health), STREAM_RARELY},
    {FIELD(Player, damage_owed)},
    {FIELD(Player, dead_ticks)},
    {FIELD(Player, serial)},
    {FIELD(Player, wanted_height)},
    {FIELD(Player, tallest)},
    {FIELD(Player, vehicle), STREAM_RARELY, .essential = true},
    {0},
};

static const EntityKind PLAYER_KIND = {
    .name = "player",
    .plural = "players",
    .number = KIND_PLAYER,
    .size = sizeof(Player),
    .fields = FIELDS,
    .prediction = PREDICT_BODY,
    .traits = TRAIT_TARGET | TRAIT_MORTAL,
    .optional_traits = TRAIT_BLOCKS | TRAIT_TOWABLE,
    .slots_per_player = 1,
    .step = step,
    .hurt = hurt,
};

#define KEY(member) #member, offsetof(Tuning, member) / sizeof(double)

static const TuningKey KEYS[] = {
    {KEY(gravity), 20, 0, 200, "m/s²", "Downward acceleration of players and loose bodies"},
    {KEY(max_speed), 80, 1, 1000, "m/s", "Speed cap, relative to the anchor or the carrier"},
    {KEY(overspeed_decay), 30, 0, 10000, "m/s²", "How fast speed inherited above the cap is lost"},
    {KEY(ground_normal_y), GROUND_NORMAL_Y, 0.2, 0.99, "share",
     "Least upward part of a surface's normal that makes it ground"},
    {KEY(fall_depth), 50, 1, 32768, "m",
     "Depth below the level's lowest point at which whatever falls respawns"},
    {KEY(health.max), 100, 1, HEALTH_MAX, "points", "Health at the start of a life", .whole = true},
    {KEY(health.respawn_time), 2, 0, 300, "s", "Wait between death and respawn"},
    {KEY(health.squeeze_damage), 25, 0, 1000000, "points",
     "Lost when a platform squeezes a player out of a gap"},
    {KEY(health.friendly_fire), 0, 0, 1, "share", "How much of the damage a teammate does", .shared = true},
    {KEY(health.kill_score), 1, 0, 1000, "points", "Score for killing a player who is no teammate",
     .whole = true, .shared = true},
    {KEY(body.radius), PLAYER_DEFAULT_RADIUS, PLAYER_HEIGHT_MIN / 2, PLAYER_HEIGHT_MAX / 2, "m",
     "Radius of a player's capsule, as far as half its height allows"},
    {KEY(body.height), PLAYER_DEFAULT_HEIGHT, PLAYER_HEIGHT_MIN, PLAYER_HEIGHT_MAX, "m",
     "Height of a player's capsule"},
    {KEY(body.solid),
     .help = "Whether players block each other. A player's own value decides for all whom they meet",
     .choices = TUNING_SWITCH},
    {KEY(body.hookable), .help = "Whether a hook takes hold of a player. The rope then pulls both",
     .choices = TUNING_SWITCH},
    {0},
};

const Mechanic PLAYER_MECHANIC = {
    .name = "player",
    .tuning = KEYS,
    .events = {&EVENT_HURT, &EVENT_DIED, &EVENT_RESPAWNED, &EVENT_CUE},
    .kind = &PLAYER_KIND,
    .after_move = fit,
    .solo = true,
};
