// The player as an entity: it runs every mechanic's ability, and starts a new life when one ends.
#include "entities/health.h"
#include "math/hash.h"
#include "movement/shove.h"
#include "simulation/mechanics.h"
#include "simulation/player_tuning.h"
#include "simulation/simulation.h"
#include "world/frame.h"

enum { SCORE_MAX = 1000000000 };

static void restart_at(World *world, Player *player, const Placement *placement) {
    for (const Mechanic *const *mechanic = MECHANICS; *mechanic; mechanic++)
        if ((*mechanic)->restart) (*mechanic)->restart(world, player);
    entity_teleport(&player->entity, placement->position);
    player->entity.yaw = wrap_degrees(placement->yaw);
}

void player_teleport(World *world, Player *player, const Placement *placement) {
    int32_t health = player->health;
    uint16_t dead_ticks = player->dead_ticks;
    restart_at(world, player, placement);
    player->health = health;
    player->dead_ticks = dead_ticks;
    player->entity.hidden = health <= 0;
}

static uint32_t count_spawns(const Placements *spawns, uint32_t team) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < spawns->count; i++)
        count += spawns->items[i].team == team;
    return count;
}

// A team that has no spawns takes those of no team. Failing that, and for a player without a team, any will
// do.
static Placement choose_spawn(const Placements *spawns, uint32_t team, uint32_t choice) {
    uint32_t wanted = count_spawns(spawns, team) ? team : 0, count = team ? count_spawns(spawns, wanted) : 0;
    if (count == 0) return spawns->count ? spawns->items[choice % spawns->count] : (Placement){0};
    const Placement *spawn = spawns->items;
    for (choice %= count; spawn->team != wanted || choice-- > 0;)
        spawn++;
    return *spawn;
}

static void start_life(World *world, Player *player, uint32_t spawn_choice) {
    Placement spawn = choose_spawn(&world->level->source.spawns, player->team, spawn_choice);
    restart_at(world, player, &spawn);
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
    start_life(world, player, (uint32_t)hash_word(entity->id, ++player->mishaps));
    shove_out_of_bodies(world, entity);
    world_emit(world, (Event){.type = EVENT_RESPAWNED,
                              .actor = entity->id,
                              .serial = player->mishaps,
                              .point = entity->position});
}

static void respawn_if_due(World *world, Player *player) {
    bool waited =
        player->health <= 0 && player->dead_ticks >= world_ticks(world, world->tuning.health.respawn_time);
    if (waited ||
        world_is_outside(world, entity_position(world->level, &player->entity, world_moment(world, 0))))
        player_respawn(world, player);
}

static void step(World *world, Entity *entity) {
    Player *player = (Player *)entity;
    Intent intent = {.input = *world_input(world, entity->id)};
    player->aim_yaw = intent.input.aim.yaw / (double)AIM_STEPS;
    player->aim_pitch = intent.input.aim.pitch / (double)AIM_STEPS;
    if (player->frozen) intent_disarm(&intent);
    player_swap_tuning(world, player);
    for (const Mechanic *const *mechanic = MECHANICS; *mechanic; mechanic++)
        if ((*mechanic)->ability) (*mechanic)->ability(world, player, &intent);
    entity->hidden = intent.carried || player->health <= 0;
    if (world->respawns) respawn_if_due(world, player);
    player_swap_tuning(world, player);
}

static void hurt(World *world, Entity *entity, EntityId attacker, double damage) {
    const Player *player = (const Player *)entity;
    Player *scorer = attacker == entity->id ? NULL : world_find_kind(world, KIND_PLAYER, attacker);
    bool was_alive = player->health > 0, friendly = scorer && player->team && scorer->team == player->team;
    player_hurt(world, entity, attacker, friendly ? damage * world->tuning.health.friendly_fire : damage);
    if (was_alive && player->health <= 0 && scorer && !friendly)
        scorer->score = (int32_t)min_of(scorer->score + world->tuning.health.kill_score, SCORE_MAX);
}

static const Field FIELDS[] = {
    {FIELD(Entity, velocity), STREAM_VELOCITY, 2},
    {FIELD(Entity, position), STREAM_POSITION, 128},
    {FIELD(Entity, yaw), STREAM_ANGLE, 128 / 360.0},
    {FIELD(Entity, frame), STREAM_RARELY},
    {FIELD(Entity, hidden), STREAM_RARELY},
    {FIELD(Entity, teleports), STREAM_RARELY},
    {FIELD(Player, aim_yaw), STREAM_ANGLE, 256 / 360.0},
    {FIELD(Player, aim_pitch), STREAM_OFTEN, 128 / 360.0},
    {FIELD(Player, score), STREAM_RARELY, .value_max = SCORE_MAX},
    {FIELD(Player, team), STREAM_RARELY},
    {FIELD(Player, frozen), STREAM_RARELY},
    {FIELD(Player, tuning_hash)},
    {0},
};

static const EntityKind PLAYER_KIND = {
    .name = "player",
    .kind = KIND_PLAYER,
    .size = sizeof(Player),
    .traits = TRAIT_TARGET,
    .fields = FIELDS,
    .slots_per_player = 1,
    .step = step,
    .hurt = hurt,
};

const Mechanic PLAYER_MECHANIC = {.name = "player", .entity_kind = &PLAYER_KIND};
