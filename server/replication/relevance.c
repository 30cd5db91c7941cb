#include "replication/relevance.h"

#include "world/frame.h"

#define ESSENTIAL 1e6f
#define HALF_RELEVANCE_DISTANCE 30.0
#define PLAYER_WEIGHT 3.0

Relevance relevance_for(const World *world, const Entity *player) {
    return (Relevance){world, (const Player *)player,
                       entity_position(world->level, player, world_moment(world, 0))};
}

// Whether the player's own prediction depends on it.
static bool is_essential(const Player *player, const Entity *entity) {
    for (uint32_t hand = 0; hand < HANDS; hand++)
        if (player->ropes[hand].attached && player->ropes[hand].body == entity->id) return true;
    return entity == &player->entity || entity->id == player->ground ||
           (entity->owner == player->entity.id && (entity->handled || entity->asleep));
}

float relevance_of(const Relevance *relevance, const Entity *entity) {
    if (relevance->player && is_essential(relevance->player, entity)) return ESSENTIAL;
    const World *world = relevance->world;
    double distance =
        vec3_distance(relevance->position, entity_position(world->level, entity, world_moment(world, 0)));
    return (float)((id_kind(entity->id) == KIND_PLAYER ? PLAYER_WEIGHT : 1) /
                   (1 + distance / HALF_RELEVANCE_DISTANCE));
}
