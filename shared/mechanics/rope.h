// Grappling hooks: making and judging a claim, attaching, reeling and letting go. What a rope does to a move
// is in tether.c.
#pragma once

#include "mechanics/rope_path.h"
#include "world/world.h"

enum { BUTTON_HOOK = 1 << 1, BUTTON_HOOK2 = 1 << 2, BUTTON_REEL_IN = 1 << 3, BUTTON_REEL_OUT = 1 << 4 };

enum { ROPE_WRAPS_MAX = 8 };

typedef struct {
    uint8_t attached;
    uint8_t wrap_count;
    int8_t reeling;         // -1 in and 1 out, on a player, whose client must know. Otherwise 0
    uint16_t presses;       // tells this rope's events apart
    uint16_t ticks;         // since it attached or let go
    uint16_t blocked_ticks; // with something in its way
    EntityId body;
    GridPoint anchor; // in that body's frame
    double length;    // all of it, wraps included
    // A line through free space, from the anchor's end, that pulls tight to the rope.
    GridPoint root, wraps[ROPE_WRAPS_MAX];
} Rope;

typedef struct {
    Rope ropes[HANDS];
    uint8_t is_towed; // a rope between players has pulled them in this tick
} Hands;

typedef enum { OBSTRUCTION_RELEASE, OBSTRUCTION_WRAP, OBSTRUCTION_IGNORE } Obstruction;

typedef struct {
    double max_length, min_length, reel_speed, cooldown;
    double aim_cone, assist_cone, surface_tolerance, length_tolerance;
    double steer_acceleration, steer_max_speed;
    double release_bonus, release_bonus_hold_time, release_bonus_max_speed;
    double pull_acceleration, pull_time, pull_below_speed, nudge_acceleration;
    double elastic_stretch, elastic_stiffness, elastic_damping;
    double max_correction, break_stretch;
    double obstruction, max_wraps, obstruction_grace;
    double drag_acceleration;
} RopeTuning;

// Why a hook was refused, up to REASON_BAD_RELEASE, or a rope let go. Replays store the numbers.
typedef enum {
    REASON_NONE,
    REASON_OUT_OF_RANGE,
    REASON_NO_SURFACE,
    REASON_NOT_HOOKABLE,
    REASON_OBSTRUCTED,
    REASON_OUTSIDE_AIM,
    REASON_COOLDOWN,
    REASON_BAD_LENGTH,
    REASON_BAD_RELEASE,
    REASON_LET_GO,
    REASON_BROKEN,
    REASON_ANCHOR_GONE,
    REASON_TOO_MANY_WRAPS,
    REASON_INTERRUPTED,
    REASON_COUNT,
} Reason;

extern const char *const REASON_NAMES[REASON_COUNT + 1];
extern const EventType EVENT_HOOK_ATTACHED, EVENT_HOOK_REFUSED, EVENT_HOOK_RELEASED, EVENT_HOOK_MISSED;
extern const Mechanic ROPE_MECHANIC;

static inline Hands *player_hands(const World *world, const Player *player) {
    return mechanic_part(world->ruleset, &ROPE_MECHANIC, player);
}

// One for each hand.
static inline Rope *player_ropes(const World *world, const Player *player) {
    return player_hands(world, player)->ropes;
}

static inline RopeTuning *rope_tuning(const Tuning *tuning) {
    return mechanic_tuning(tuning, &ROPE_MECHANIC);
}

// ---- Claims. Each takes the player's own tuning.

// Whether it will be empty and out of its cooldown, that many ticks from now.
static inline bool hand_is_ready(const World *world, const RopeTuning *tuning, const Rope *rope,
                                 uint32_t ticks_ahead) {
    return !rope->attached && rope->ticks + ticks_ahead >= world_ticks(world, tuning->cooldown);
}

// REASON_NONE, or why the input's claim for that hand is refused. Changes nothing.
Reason hook_claim_check(const World *world, const RopeTuning *tuning, const Player *player, uint32_t hand,
                        const Input *input);

// Aim assist: the hookable point in range that is nearest to the centre of the view. `made` is false if
// there is none. `point`, if not NULL, gets it in the world as the player sees it.
Claim hook_claim_assisted(const World *world, const RopeTuning *tuning, const Player *player, Aim aim,
                          uint16_t view_lag, Vec3 *point);

// A claim on a point in the world, whether or not anything is there. It names the body whose surface is
// nearest, and the true distance.
Claim hook_claim_at(const World *world, const RopeTuning *tuning, const Player *player, Vec3 point,
                    uint16_t view_lag);

// ---- Attached ropes

// Such a rope pulls as tow.h says, and not as a tether.
static inline bool rope_is_on_player(const Rope *rope) {
    return rope->attached && id_kind(rope->body) == KIND_PLAYER;
}

// A rope's fixed part as it is stored and drawn: the anchor, then each wrap, or a corner round a run of them.
typedef struct {
    uint32_t count;
    Vec3 points[1 + ROPE_WRAPS_MAX];
    double wrapped_length;
} RopeLine;

void rope_line_from(const Rope *rope, const Pose *body, RopeLine *line);
// False if its body is gone.
bool rope_line(const World *world, const Rope *rope, RopeLine *line);

// Every edge that an attached rope lies on. False if the hand holds none.
bool rope_trace(const World *world, const Player *player, uint32_t hand, RopePath *path);

// Over the tick in progress.
typedef struct {
    Vec3 start, end, velocity;
} RopeAnchor;

// False if its body is gone.
bool rope_anchor(const World *world, const Tuning *tuning, const Rope *rope, RopeAnchor *anchor);

void rope_release(World *world, Player *player, uint32_t hand, Reason reason);
// For a body that goes away, or is put elsewhere.
void ropes_release_from(World *world, EntityId body);

// Tells apart the events of the hand's latest press.
static inline uint16_t rope_serial(const Rope *ropes, uint32_t hand) {
    return (uint16_t)(ropes[hand].presses * HANDS + hand);
}
