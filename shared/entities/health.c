#include "entities/health.h"

#include "world/frame.h"

void player_hurt(World *world, Entity *entity, EntityId attacker, double damage) {
    Player *player = (Player *)entity;
    int32_t lost = round_to_int(min_of(damage, player->health));
    if (lost <= 0) return;
    player->health -= lost;
    Event event = {
        .type = EVENT_HURT,
        .serial = ++player->mishaps,
        .actor = entity->id,
        .subject = attacker,
        .value = lost,
        .point = entity_position(world->level, entity, world_moment(world, 0)),
    };
    world_emit(world, event);
    if (player->health > 0) return;
    entity->hidden = true;
    event.type = EVENT_DIED;
    world_emit(world, event);
}

// The body still falls and rides, so that it is never left inside anything.
static void lie_dead(World *world, Player *player, Intent *intent) {
    (void)world;
    if (player->health > 0) return;
    count_tick(&player->dead_ticks);
    intent_disarm(intent);
}

static void restart(World *world, Player *player) {
    player->health = world->tuning.health.max;
    player->dead_ticks = 0;
    player->entity.hidden = false;
}

static const Field FIELDS[] = {
    {FIELD(Player, health), STREAM_RARELY},
    {FIELD(Player, dead_ticks)},
    {FIELD(Player, mishaps)},
    {0},
};

static const TuningKey KEYS[] = {
    TUNING(fall_depth, 50, 1, 32768, "m", "Depth below the level's lowest point at which things respawn"),
    TUNING(health.max, 100, 1, 1000000, "points", "Health at the start of a life"),
    TUNING(health.respawn_time, 2, 0, 300, "s", "Wait between death and respawn"),
    TUNING(health.squeeze_damage, 25, 0, 1000000, "points",
           "Lost when a platform squeezes a player out of a gap"),
    TUNING(health.friendly_fire, 0, 0, 1, "share", "How much of the damage a teammate does"),
    TUNING(health.kill_score, 1, 0, 1000, "points", "Score for killing a player who is no teammate"),
    {0},
};

const Mechanic HEALTH_MECHANIC = {
    .name = "health", .tuning = KEYS, .player_fields = FIELDS, .ability = lie_dead, .restart = restart};
