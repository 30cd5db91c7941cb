// State that travels bit for bit: in corrections, and in replays.
#pragma once

#include "schema.h"
#include "simulation/predicted_set.h"

// A living entity, bit for bit.
void exact_entity_serialize(Stream *stream, const Schema *schema, AnyEntity *any);

// A reader drops the keys that it does not know.
void player_tuning_serialize(Stream *stream, const Ruleset *ruleset, PlayerTuning *tuning);

// A predicted set by value.
typedef struct {
    uint32_t count;
    AnyEntity entities[PREDICTED_SET_MAX];
    PlayerTuning tuning; // unset unless the player's tuning_hash is
} ExactState;

void exact_state_copy(ExactState *state, const World *world, const PredictedSet *set);
// NULL if it does not hold that entity.
const AnyEntity *exact_state_find(const ExactState *state, EntityId id);

// A reader must check the result with layout_accepts.
void exact_state_serialize(Stream *stream, const Schema *schema, const Ruleset *ruleset, ExactState *state);
