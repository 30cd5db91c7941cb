// One player's controls for one tick. Whole numbers only, so that both ends simulate the same thing.
#pragma once

#include "world/entity.h"

enum {
    BUTTON_JUMP = 1,
    BUTTON_HOOK = 1 << 1,
    BUTTON_HOOK2 = 1 << 2,
    BUTTON_REEL_IN = 1 << 3,
    BUTTON_REEL_OUT = 1 << 4,
    BUTTON_GRAB = 1 << 5,
    BUTTON_FIRE = 1 << 6,
    BUTTON_THROW = 1 << 7,
    BUTTON_USE = 1 << 8,
    // The other seven bits are the modes' spare buttons. A new one of ours needs a wider word.
};

enum {
    HANDS = 2,        // ropes that a player can hold
    AXIS_STEPS = 100, // a stick or a pedal at its end
    AIM_STEPS = 100,  // per degree
    LAG_STEPS = 16,   // per tick
};

static inline uint16_t hook_button(uint32_t hand) {
    return hand ? BUTTON_HOOK2 : BUTTON_HOOK;
}

typedef struct {
    int16_t yaw, pitch;
} Aim;

// As a claim's lateness: the server never was where the client made it, or no longer knows. It is judged from
// where the player is now.
enum { CLAIM_ADRIFT = UINT16_MAX };

// "My hook met this body at this point, this far away."
typedef struct {
    bool made;
    EntityId body;
    GridPoint point; // in the body's frame
    int32_t length;  // in grid steps
    // Set by the server on a claim that came late, from the input that carried it.
    uint16_t late_ticks, late_view_lag;
    Aim late_aim;
} HookClaim;

typedef struct {
    uint16_t held;
    uint16_t pressed; // since the last tick. Kept apart from `held` so that a guess never repeats a press.
    Aim aim;
    int8_t move[2];  // right, forward
    int8_t stick[3]; // pitch, yaw, roll
    int8_t throttle, brake;
    uint16_t view_lag; // how far behind this tick the player saw the others
    HookClaim claims[HANDS];
} Input;

Aim aim_from_degrees(double yaw, double pitch);
Aim aim_toward(Vec3 direction);
Vec3 aim_direction(Aim aim);

// From -1 to 1.
int8_t axis_from_real(double value);

static inline double axis_to_real(int8_t axis) {
    return axis / (double)AXIS_STEPS;
}

// The direction of travel asked for, in the world, of length 1 at most.
Vec3 input_wish(const Input *input);

// What is assumed for the `missing_ticks`-th tick in a row without an input.
Input input_guess(const Input *last, uint32_t missing_ticks, uint32_t tick_rate);
