// What a client predicts and the server checks: its player, and the moving bodies that the player owns.
#pragma once

#include "world/world.h"

// A set must fit one datagram, with room for events. Bodies beyond either limit are predicted, but not
// checked.
enum { PREDICTED_SET_MAX = 6, PREDICTED_SET_BYTES_MAX = 1024 };

typedef struct {
    uint32_t count;
    const Entity *entities[PREDICTED_SET_MAX]; // the player first
} PredictedSet;

// The last part of a step.
void predicted_sets_update(World *world);

PredictedSet predicted_set(const World *world, const Entity *player);
uint32_t predicted_set_checksum(const World *world, const PredictedSet *set);
