// How much an entity matters to a player, for when a snapshot cannot hold them all.
#pragma once

#include "world/player.h"
#include "world/world.h"

typedef struct {
    const World *world;
    const Player *player; // NULL for a free camera
    Vec3 position;
} Relevance;

// Priority gained for each snapshot spent waiting. Something right beside the player gains 1.
#define RELEVANCE_OF_REMOVAL 1.0f

Relevance relevance_for(const World *world, const Entity *player);
float relevance_of(const Relevance *relevance, const Entity *entity);
