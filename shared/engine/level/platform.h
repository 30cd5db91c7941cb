// A moving platform. Its pose is a function of time, so it has no state and costs no bandwidth. A driven
// one's is a function of time and of the last few moves that it was told to make.
#pragma once

#include "collision/mesh.h"
#include "level/level_source.h"

enum { DRIVE_MOVES = 4, DRIVE_STEPS = 1 << 20 };

// The oldest first. Each holds from its start until the next one's, and one of no ticks is none.
typedef struct {
    uint32_t starts[DRIVE_MOVES], ticks[DRIVE_MOVES];  // a start is the low half of a tick
    uint32_t origins[DRIVE_MOVES], goals[DRIVE_MOVES]; // along the course, in DRIVE_STEPS
} Drive;

// What one world knows of a platform.
typedef struct {
    const Drive *drive; // NULL unless it is driven
    // Its poses at a tick and one tick before it, kept so that everyone near need not work them out again.
    uint64_t tick_after[2]; // 0 while there is none
    Pose poses[2];
} PlatformState;

// A point in simulated time: `fraction` of a tick after `tick`. The fraction may be any small number,
// negative too.
typedef struct {
    uint64_t tick;
    double fraction;
    uint32_t tick_rate;
    PlatformState *platforms; // a world's. Without them, driven platforms are at their starts
} Moment;

typedef struct {
    const PlatformSource *source;
    uint32_t index, drive; // in its level, and among the driven ones there
    Mesh mesh;
    Quat rest_rotation;
    Vec3 axis;
    bool tilts;
    // Whole numbers, so that the phase is exact at any tick.
    uint64_t millidegrees_per_second, millimetres_per_second, path_millimetres, loop_microseconds;
    double path_length;
    double speed_max, turn_rate_max; // in m/s and radians/s; if it is driven, over its whole course in 1 s
    double radius;                   // of the sphere about its centre that holds it
    Aabb reach;                      // everywhere that it or its centre ever goes
} Platform;

bool platform_build(Platform *platform, const PlatformSource *source);

Pose platform_pose(const Platform *platform, Moment moment);

// How far it has turned about the vertical, in degrees. Tilting adds nothing.
double platform_yaw(const Platform *platform, Moment moment);
// The same over the tick that ends then.
double platform_yaw_step(const Platform *platform, Moment moment);

// Over the tick that ends then, it turns no faster than this, in radians/s.
double platform_turn_rate(const Platform *platform, Moment moment);
// And no part of it within `distance` of its centre moves faster than this.
double platform_speed_bound(const Platform *platform, Moment moment, double distance);

// How far along its course a driven one is, from 0 to 1.
double platform_share(const Platform *platform, Moment moment);
