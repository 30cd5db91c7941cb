// A client while it plays: snapshots in, inputs out. It begins anew with each welcome.
#pragma once

#include "cue_queue.h"
#include "grapnel.h"
#include "handshake.h"
#include "input_packet.h"
#include "level_cache.h"
#include "prediction.h"
#include "watch_packet.h"

// What the view still shows of a correction.
typedef struct {
    EntityId id;
    Vec3 offset;
} Smoothing;

enum { SMOOTHINGS_MAX = 2 * PREDICTED_SET_MAX };

typedef struct {
    uint64_t tick;
    uint32_t snapshot_tick, checksum, corrected_tick;
    uint32_t buttons; // of the hooks that it claimed, while they stay down
    Input input;
} HookPress;

// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): grouped by how often they are read
typedef struct {
    gn_stats *stats;
    Cached *game;         // that its ruleset is from, or NULL. It is one of its users
    RosterEntry *roster;  // by player index
    ScoreLine *standings; // the same; they hold only in a crowd
    Value *values;        // by slot; NULL until the first
    bool spectating, light;
    uint64_t packet_tick; // of the newest input that has been sent

    bool started;        // it has had its first exact state, or as a spectator its first snapshot
    uint64_t exact_tick; // of `exact`, if it is yet to be taken in
    uint8_t divergence;

    uint64_t snapshot_tick; // the newest that was read whole
    uint32_t snapshot_mask;
    uint16_t next_event;
    uint64_t acknowledged_input;
    HookPress hook_presses[HANDS];   // the last two, the older first
    uint64_t hook_held_ticks[HANDS]; // when each hand last held a rope, whatever corrections have said since

    double last_transit;
    uint8_t own_teleports;
    uint64_t own_tick; // of the last server position counted toward the distance

    // Every update reads nearly all from the start to the prediction's ticks.
    Smoothing smoothings[SMOOTHINGS_MAX];
    Replica replica;
    Timeline timeline;
    double sent_at[TICKS_REMEMBERED]; // when each tick's input first left, in seconds
    Welcome welcome;
    Prediction prediction;
    CueQueue cues;
    ExactState exact;
    Schema schema;
    char script_error[GAME_PROBLEM_SIZE]; // the latest
    DigestText art;                       // empty for none
    char problem[PROBLEM_MAX + 1];
} Match;

// `welcome` and `schema` must have been read into it. False when out of memory; match_clear is safe either
// way.
bool match_init(Match *match, const Level *level, EventQueue *events, gn_stats *stats);
void match_clear(Match *match);
// The same for one from the heap, or NULL.
void match_destroy(Match *match);
// Before the transport is polled, whose system calls leave time for it to arrive.
void match_prefetch(const Match *match);

// Each returns false if the message is malformed.
bool match_receive_snapshot(Match *match, const uint8_t *bytes, size_t size, double now);
bool match_receive_roster(Match *match, const uint8_t *bytes, size_t size);
bool match_receive_standings(Match *match, const uint8_t *bytes, size_t size);
bool match_receive_values(Match *match, const uint8_t *bytes, size_t size);
// This one may come before match_init.
bool match_receive_tuning(Match *match, const uint8_t *bytes, size_t size);
// Where that player's name is kept, or NULL if no player can have the id.
RosterEntry *match_roster_place(const Match *match, EntityId player);

// ---- prediction.c

// For a spectator, who steps nothing: bodies are put where they were then, for rays to meet.
void prediction_follow(Prediction *prediction, double time);
// A Journal's.
void prediction_note_shot(void *context, const Entity *shot);
// Whether exact state from a server is safe to simulate.
bool prediction_accepts(const Prediction *prediction, const ExactState *exact);

// Whether the server's input rate allows another packet once that tick is predicted.
bool match_sends_at(const Match *match, uint64_t tick);
void match_fill_packet(const Match *match, InputPacket *packet);
// After an outage a packet may not reach back to a press whose rope the player still hangs on. That press
// then goes ahead in a packet of its own, as if delayed. False if there is no need.
bool match_fill_press_packet(const Match *match, const HookPress *press, InputPacket *packet);

// Takes in the newest correction and predicts the ticks that are due, the first with `controls`'
// presses, which it clears. Returns whether it is time to send inputs.
bool match_advance(Match *match, Input *controls, double now);
// The same for a server with no delay, which steps when the client does: one tick, or without `controls`
// none. False until there is a player.
bool match_step_once(Match *match, const Input *controls, double now);
// A spectator's match_advance. Returns whether it is time to acknowledge.
bool match_watch(Match *match, double now);

// How far others are drawn behind the present, as an input states it.
static inline uint16_t match_view_lag(const Match *match) {
    double ticks = clamp(match->timeline.present - match->timeline.view, 0, match->welcome.rewind_ticks_max);
    return (uint16_t)round_to_int(ticks * LAG_STEPS);
}

// ---- view.c

// An entity as it is drawn now, with its platform at match_present. At most `size` bytes are filled.
bool view_show(const Match *match, gn_id id, Entity *entity, size_t size, bool *predicted);
size_t view_list(const Match *match, uint32_t kind, gn_id *ids, size_t capacity);
// Puts one that a player carries where that player is drawn. False if they are not.
bool view_unpack(const Match *match, Entity *entity);
// Where it is drawn, in the world.
bool view_locate(const Match *match, gn_id id, Vec3 *position);
// The same by the snapshots alone. False also if it is at rest.
bool view_locate_in_past(const Match *match, EntityId id, Vec3 *position);
// Passes on the cues whose moment is being drawn.
void view_release_cues(Match *match);
// After something has moved it from `before`, keeps it drawn there and lets the difference fade.
void view_smooth(Match *match, EntityId id, Vec3 before);
void view_fade_smoothing(Match *match, double seconds);

static inline Moment match_moment(const Match *match, double time) {
    return (Moment){(uint64_t)time, time - floor(time), match->welcome.tick_rate,
                    match->prediction.world->platforms};
}

static inline Moment match_present(const Match *match) {
    return match_moment(match, match->timeline.present);
}
