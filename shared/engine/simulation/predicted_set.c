#include "simulation/predicted_set.h"

#include <string.h>

#include "math/hash.h"
#include "world/frame.h"

// About as far as a player and a loose body close in one round trip.
#define ADOPTION_RANGE 12.0

// A body that moves by itself goes to the nearest player, who may be about to touch it.
static void adopt(const World *world, Entity *body) {
    Moment now = world_moment(world, 0);
    Vec3 position = entity_position(world->level, body, now);
    double nearest = ADOPTION_RANGE;
    FOR_EACH_ENTITY (player, world, KIND_PLAYER) {
        double distance = vec3_distance(entity_position(world->level, player, now), position);
        if (distance >= nearest) continue;
        nearest = distance;
        entity_claim(world, body, player->id, false);
    }
}

// Any id is safe: those that name no player's slot share a list.
static uint32_t *list_of(const World *world, EntityId owner) {
    uint32_t capacity = world->pools[KIND_PLAYER].capacity;
    return &world->first_owned[id_index(owner) < capacity ? id_index(owner) : capacity];
}

static void list_by_owner(World *world) {
    memset(world->first_owned, 0, (world->pools[KIND_PLAYER].capacity + 1) * sizeof(uint32_t));
    for (uint32_t link = world->checked_count; link > 0; link--) {
        uint32_t *first = list_of(world, world->checked[link - 1]->owner);
        world->next_owned[link - 1] = *first;
        *first = link;
    }
}

void predicted_sets_update(World *world) {
    world->checked_count = 0;
    for (uint32_t kind = 0; kind < world->kind_count; kind++) {
        if (kind == KIND_PLAYER || !is_checked(world_prediction(world, kind))) continue;
        FOR_EACH_ACTIVE (body, world, kind) {
            if (body->asleep || body->ghost) continue;
            bool is_solid = entity_traits(world, body) & TRAIT_SOLID;
            if (is_solid && !world->predicting_for && !world_find(world, body->owner)) adopt(world, body);
            if (body->owner) world->checked[world->checked_count++] = body;
        }
    }
    list_by_owner(world);
}

static void keep_what_fits(const World *world, PredictedSet *set) {
    const Player *player = (const Player *)set->entities[0];
    uint32_t bytes = player->tuning_hash ? player_own_tuning(world, player)->count * TUNED_KEY_BYTES : 0;
    for (uint32_t i = 0; i < set->count; i++) {
        bytes += layout_exact_bytes(world->pools[id_kind(set->entities[i]->id)].layout, set->entities[i]);
        if (i > 0 && bytes > PREDICTED_SET_BYTES_MAX) set->count = i;
    }
}

PredictedSet predicted_set(const World *world, const Entity *player) {
    PredictedSet set = {1, {player}};
    for (int handled = 1; handled >= 0; handled--) {
        uint32_t link = *list_of(world, player->id);
        for (; link && set.count < PREDICTED_SET_MAX; link = world->next_owned[link - 1]) {
            const Entity *body = world->checked[link - 1];
            if (body->owner == player->id && body->handled == handled) set.entities[set.count++] = body;
        }
    }
    if (set.count > 1) keep_what_fits(world, &set);
    return set;
}

uint32_t predicted_set_checksum(const World *world, const PredictedSet *set) {
    uint64_t hash = HASH_START;
    for (uint32_t i = 0; i < set->count; i++) {
        const Entity *entity = set->entities[i];
        hash = layout_hash(world->pools[id_kind(entity->id)].layout, entity, hash_word(hash, entity->id));
    }
    return (uint32_t)hash;
}
