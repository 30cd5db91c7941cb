#include "simulation/player_tuning.h"

#include <string.h>

#include "math/hash.h"
#include "simulation/tuning_keys.h"

uint32_t tuning_key_hash(const TuningKey *key) {
    return (uint32_t)hash_bytes(HASH_START, key->name, strlen(key->name));
}

bool tuning_key_is_personal(const TuningKey *key) {
    static const char *const SHARED[] = {"aircraft.",      "boomerang.",           "bomb.",
                                         "crate.friction", "health.friendly_fire", "health.kill_score"};
    for (size_t i = 0; i < COUNT_OF(SHARED); i++)
        if (strncmp(key->name, SHARED[i], strlen(SHARED[i])) == 0) return false;
    return true;
}

bool player_tuning_add(PlayerTuning *tuning, const TuningKey *key, double value) {
    uint32_t place = 0;
    while (place < tuning->count && tuning->keys[place] != key)
        place++;
    Tuning trial;
    if (place == PLAYER_TUNING_KEYS_MAX || !tuning_set(&trial, key, value)) return false;
    tuning->count += place == tuning->count;
    tuning->keys[place] = key;
    tuning->values[place] = value;
    return true;
}

PlayerTuning *player_tuning_place(const World *world, const Player *player) {
    return &world->player_tunings[id_index(player->entity.id)];
}

void player_set_tuning(World *world, Player *player, const PlayerTuning *tuning) {
    uint64_t hash = HASH_START;
    for (uint32_t i = 0; i < tuning->count; i++)
        hash =
            hash_bytes(hash_word(hash, tuning_key_hash(tuning->keys[i])), &tuning->values[i], sizeof(double));
    *player_tuning_place(world, player) = *tuning;
    player->tuning_hash = tuning->count ? (uint32_t)hash | 1 : 0;
}

void player_swap_tuning(World *world, const Player *player) {
    if (!player->tuning_hash) return;
    PlayerTuning *own = player_tuning_place(world, player);
    for (uint32_t i = 0; i < own->count; i++) {
        double displaced = tuning_get(&world->tuning, own->keys[i]);
        tuning_set(&world->tuning, own->keys[i], own->values[i]);
        own->values[i] = displaced;
    }
}
