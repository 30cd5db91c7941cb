// The client's own World, stepped ahead of the server with the player's inputs. Everything that the player
// does not own is placed in it from the replica.
#pragma once

#include "event_queue.h"
#include "handshake.h"
#include "replica.h"
#include "timeline.h"
#include "world/player.h"

typedef struct {
    Input input;
    uint32_t checksum;
    ExactState state; // after the tick
} PredictedTick;

typedef struct {
    // The last tick on which it was ours to move. Until the snapshots pass that, they are older news.
    uint64_t ours_until;
} SlotStatus;

typedef struct {
    World *world; // its tick is the newest predicted
    Replica *replica;
    EventQueue *events;
    uint64_t corrected_tick; // of the newest exact state taken in
    uint64_t first_tick;     // the oldest with an input
    SlotStatus *slots;
    TuningChange change;  // the latest announced
    Tuning tuning_before; // for the ticks before it
    PredictedTick ticks[TICKS_REMEMBERED];
} Prediction;

static inline PredictedTick *prediction_at(const Prediction *prediction, uint64_t tick) {
    return (PredictedTick *)&prediction->ticks[tick % TICKS_REMEMBERED];
}

static inline Player *prediction_player(const Prediction *prediction) {
    return world_find_kind(prediction->world, KIND_PLAYER, prediction->world->predicting_for);
}

// Whether that entity in the prediction's world is more recent than the replica's.
bool prediction_owns(const Prediction *prediction, const Entity *entity);

// Starts the next tick. Its input may be completed until prediction_finish_tick.
Input *prediction_begin_tick(Prediction *prediction, const Input *input);
void prediction_finish_tick(Prediction *prediction);

// For a spectator, who steps nothing: bodies are put where they were then, for rays to meet.
void prediction_follow(Prediction *prediction, double time);

// Whether exact state from a server is safe to simulate.
bool prediction_accepts(const Prediction *prediction, const ExactState *exact);

// Takes in the server's state at the replica's newest tick, and replays the later inputs if it differs.
// Returns the name of the first predicted field that changed, or NULL.
const char *prediction_correct(Prediction *prediction, const ExactState *exact);
