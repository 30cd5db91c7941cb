// One player's departures from the world's tuning. Few players have any, so they are kept beside the
// players, whose own state has only a hash of them.
#pragma once

#include "world/player.h"
#include "world/world.h"

enum { PLAYER_TUNING_KEYS_MAX = 16 };

struct PlayerTuning {
    uint32_t count;
    const TuningKey *keys[PLAYER_TUNING_KEYS_MAX]; // no two are the same
    double values[PLAYER_TUNING_KEYS_MAX];
};

// A key's name on the wire, where its text would take too much of a datagram.
uint32_t tuning_key_hash(const TuningKey *key);
// Whether it is read in a player's own step, which is when their tuning counts.
bool tuning_key_is_personal(const TuningKey *key);

// False, changing nothing, if it is full or the key does not allow the value.
bool player_tuning_add(PlayerTuning *tuning, const TuningKey *key, double value);

// It means something only while the player's tuning_hash is not 0.
PlayerTuning *player_tuning_place(const World *world, const Player *player);

void player_set_tuning(World *world, Player *player, const PlayerTuning *tuning);

// Exchanges the player's values with the world's. Call it once to act as that player, and again afterwards.
void player_swap_tuning(World *world, const Player *player);
