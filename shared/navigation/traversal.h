// Taking a link. The same code proves a link and later takes it. It steers by where the player is and not by
// a script of inputs, so it puts up with another starting speed, a shove, or a correction.
#pragma once

#include "navigation/navigation.h"

// What a player knows of their own body.
typedef struct {
    const World *world;
    const Player *player;
    const Tuning *tuning; // their own
    Vec3 centre, feet, velocity;
    double pace; // their walking speed, as abilities have scaled it
    bool grounded;
} Stance;

Stance stance_of(const World *world, const Player *player, const Tuning *tuning);

// What they ask for in one tick.
typedef struct {
    Vec3 wish;
    uint32_t held;
    bool must_aim;
    Vec3 aim_point;
} Steering;

// `held_before` tells which buttons are presses.
Input steering_input(const Steering *steering, Aim aim, uint32_t held_before);

// On foot, so as to pass that point at no more than that speed.
Vec3 wish_toward(const Stance *stance, Vec3 point, double passing_speed);

typedef struct {
    const NavLink *link; // NULL for none
    int stage;
    double seconds, stage_seconds;
} Traversal;

typedef enum { TRAVERSAL_GOING, TRAVERSAL_DONE, TRAVERSAL_FAILED } TraversalResult;

// They stand at its start. `seconds` have passed since the last call.
TraversalResult traversal_step(Traversal *traversal, const Stance *stance, double seconds,
                               Steering *steering);

// Where a ride's deck is that many seconds from now.
Vec3 deck_position(const World *world, const NavLink *link, double seconds);
