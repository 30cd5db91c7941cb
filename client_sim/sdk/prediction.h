// The state of a client's prediction. prediction.c tells how it works, and match.h has the calls.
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
    EntityId removed; // by the prediction, so it is not drawn, though the view has yet to see it go
} SlotStatus;

enum { SHOT_CHANGES_KEPT = 128 };

// One of the player's shots, as it was before it bounced or went off on that tick.
typedef struct {
    uint64_t tick;
    AnyEntity shot;
} ShotChange;

typedef struct {
    World *world; // its tick is the newest predicted
    Replica *replica;
    EventQueue *events;
    uint64_t corrected_tick; // of the newest exact state taken in
    uint64_t first_tick;     // the oldest with an input
    uint64_t reviewed_tick;  // of the snapshot by which the companions were chosen
    SlotStatus *slots;
    ShotChange *shot_changes; // a ring, made when it is first needed
    uint32_t shot_change_count;
    bool is_changed;     // the world has that tuning
    TuningChange change; // the latest announced
    Tuning tuning_before;
    PredictedTick ticks[TICKS_REMEMBERED];
} Prediction;

static inline PredictedTick *prediction_at(const Prediction *prediction, uint64_t tick) {
    return (PredictedTick *)&prediction->ticks[tick % TICKS_REMEMBERED];
}

static inline Player *prediction_player(const Prediction *prediction) {
    return world_find_kind(prediction->world, KIND_PLAYER, prediction->world->predicting_for);
}

static inline SlotStatus *prediction_status(const Prediction *prediction, EntityId id) {
    return &prediction->slots[prediction->replica->schema->kinds[id_kind(id)].first_slot + id_index(id)];
}

// Whether that entity in the prediction's world is more recent than the replica's.
static inline bool prediction_owns(const Prediction *prediction, const Entity *entity) {
    return entity->id == prediction->world->predicting_for ||
           world_prediction(prediction->world, id_kind(entity->id)) != PREDICT_BODY ||
           prediction_status(prediction, entity->id)->ours_until > prediction->replica->newest_tick;
}
