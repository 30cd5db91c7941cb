// One tick of a solid body's movement, for players and boxes alike. It works along the world's axes, with
// the velocity relative to the carrier, and writes the result back in the carrier's frame.
#pragma once

#include "world/scenery.h"

typedef struct {
    World *world;
    const Tuning *tuning; // a player's own, or the world's
    double gravity;       // the tuning's, unless an ability scales it
    Entity *entity;
    Vec3 start; // where it was after the last tick
    Vec3 position, velocity;
    Pose carrier;
    Vec3 carrier_velocity;
    Vec3 spent_velocity; // set aside until the end, because a push has already moved the body that far
    bool disturbed;      // something pushed it, or stopped it from being carried
    bool squeezed;       // a platform pinned it
    EntityId pusher;     // the last platform that pushed it
    uint32_t blow_count;
    Touch blows[TOUCHES_MAX]; // what it has run into
    Scenery scenery;
    Mover mover;
} Motion;

// Carries the body with its platform, and lets the other platforms push it. Changes no state.
void motion_begin(Motion *motion, World *world, const Tuning *tuning, Entity *entity, Shape shape);

// As scenery_mover, with this body's idea of what is ground.
static inline void motion_mover(const Motion *motion, const Scenery *scenery, Shape shape, Mover *mover) {
    scenery_mover(scenery, shape, mover);
    mover->ground_normal_y = motion->tuning->ground_normal_y;
}

// Makes sure that the body is clear of everything, and gathers for a move of up to `reach` on each axis.
void motion_prepare(Motion *motion, Vec3 reach);

// Takes away the velocity into what a slide touched, relative to each surface's own motion. A loose
// body takes half of the blow.
void motion_clip(Motion *motion, const Slide *slide, SlideMode mode);

// A slide, and then that clip.
void motion_slide(Motion *motion, Vec3 delta, SlideMode mode);

// What it is touching now, and then what else it ran into on the way. Returns how many.
uint32_t motion_touches(const Motion *motion, Touch touches[TOUCHES_MAX]);

// The frame in which to stand on a body.
EntityId motion_frame_of(const Motion *motion, EntityId ground);

// How fast the body stood on moves within that frame.
Vec3 motion_ground_velocity(const Motion *motion, EntityId ground);

// Holds the speed relative to `reference` to the cap. A body that began the tick above it slows gradually.
void motion_cap_speed(Motion *motion, Vec3 reference, double speed_before);

// The same level velocity, rising and falling with ground of that slope.
static inline Vec3 along_slope(Vec3 velocity, Vec3 slope) {
    return vec3(velocity.x, velocity.x * slope.x + velocity.z * slope.z, velocity.z);
}

// Stores the result, in `frame` from now on. A body that is given a `slope` follows it in that frame,
// whatever a lift made of its landing.
void motion_end(Motion *motion, EntityId frame, const Vec3 *slope);
