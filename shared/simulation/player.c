// The player as an entity: it runs every mechanic's ability, and starts a new life when one ends.
#include "entities/health.h"
#include "math/hash.h"
#include "simulation/mechanics.h"
#include "simulation/simulation.h"
#include "world/frame.h"

static void start_life(World *world, Player *player, uint32_t spawn_choice) {
    const Placements *spawns = &world->level->source.spawns;
    Placement spawn = spawns->count ? spawns->items[spawn_choice % spawns->count] : (Placement){0};
    for (const Mechanic *const *mechanic = MECHANICS; *mechanic; mechanic++)
        if ((*mechanic)->restart) (*mechanic)->restart(world, player);
    entity_teleport(&player->entity, spawn.position);
    player->entity.yaw = wrap_degrees(spawn.yaw);
}

Player *world_add_player(World *world) {
    Player *player = (Player *)world_spawn(world, KIND_PLAYER, 0);
    if (!player) return NULL;
    start_life(world, player, id_index(player->entity.id));
    player->aim_yaw = player->entity.yaw;
    return player;
}

static void respawn_if_due(World *world, Player *player) {
    Entity *entity = &player->entity;
    bool waited =
        player->health <= 0 && player->dead_ticks >= world_ticks(world, world->tuning.health.respawn_time);
    if (!waited && !world_is_outside(world, entity_position(world->level, entity, world_moment(world, 0))))
        return;
    // Chosen from state alone, so that a client predicts it.
    start_life(world, player, (uint32_t)hash_word(entity->id, ++player->mishaps));
    world_emit(world, (Event){.type = EVENT_RESPAWNED,
                              .actor = entity->id,
                              .serial = player->mishaps,
                              .point = entity->position});
}

static void step(World *world, Entity *entity) {
    Player *player = (Player *)entity;
    Intent intent = {.input = *world_input(world, entity->id)};
    player->aim_yaw = intent.input.aim.yaw / (double)AIM_STEPS;
    player->aim_pitch = intent.input.aim.pitch / (double)AIM_STEPS;
    for (const Mechanic *const *mechanic = MECHANICS; *mechanic; mechanic++)
        if ((*mechanic)->ability) (*mechanic)->ability(world, player, &intent);
    entity->hidden = intent.carried || player->health <= 0;
    if (world->respawns) respawn_if_due(world, player);
}

static void hurt(World *world, Entity *entity, EntityId attacker, double damage) {
    const Player *player = (const Player *)entity;
    bool was_alive = player->health > 0;
    player_hurt(world, entity, attacker, damage);
    Player *scorer = world_find_kind(world, KIND_PLAYER, attacker);
    if (was_alive && player->health <= 0 && scorer && scorer != player) scorer->score++;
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
    {FIELD(Player, score), STREAM_RARELY, .value_max = 1000000000},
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
