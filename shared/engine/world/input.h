// One player's controls for one tick. Whole numbers only, so that both ends simulate the same thing.
#pragma once

#include "world/entity.h"

// Mechanics declare the buttons. These bits are set aside: the modes' seven, and those that a ruleset gives
// out.
#define BUTTONS_SPARE UINT32_C(0xfe00)
#define BUTTONS_DECLARED UINT32_C(0xffff0000)

enum {
    HANDS = 2,        // buttons whose press comes with a claim
    AXIS_STEPS = 100, // a stick or a pedal at its end
    AIM_STEPS = 100,  // per degree
    LAG_STEPS = 16,   // per tick
};

static inline uint32_t hand_button(uint32_t hand) {
    return 2u << hand;
}

typedef struct {
    int16_t yaw, pitch;
} Aim;

// As a claim's lateness: the server never was where the client made it, or no longer knows. It is judged from
// where the player is now.
enum { CLAIM_ADRIFT = UINT16_MAX };

// Whoever makes an input may leave a claim to the step, which fills it in where it will be judged. A length
// that is given stays.
typedef enum {
    CLAIM_AS_IT_IS,
    CLAIM_BY_AIM,
    CLAIM_AT_POINT, // which is in the world
} ClaimRequest;

// "My hand reached this body at this point, this far away."
typedef struct {
    bool made;
    uint8_t request;
    EntityId body;
    GridPoint point; // in the body's frame
    int32_t length;  // in grid steps
    // Set by the server on a claim that came late, from the input that carried it.
    uint16_t late_ticks, late_view_lag;
    Aim late_aim;
} Claim;

typedef struct {
    uint32_t held;
    uint32_t pressed; // since the last tick. Kept apart from `held` so that a guess never repeats a press.
    Aim aim;
    int8_t move[2];  // right, forward
    int8_t stick[3]; // pitch, yaw, roll
    int8_t throttle, brake;
    uint16_t view_lag; // how far behind this tick the player saw the others
    Claim claims[HANDS];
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

// The same controls for one more tick, without their presses.
Input input_repeat(const Input *last);
// What is assumed for the `missing_ticks`-th tick in a row without an input. The `grips` stay down longest.
Input input_guess(const Input *last, uint32_t missing_ticks, uint32_t tick_rate, uint32_t grips);
