// A moving platform. Its pose is a pure function of time, so it has no state and costs no bandwidth.
#pragma once

#include "collision/mesh.h"
#include "level/level_source.h"

// A platform's poses at a tick and one tick before it, kept so that everyone near need not work them out
// again.
typedef struct {
    uint64_t tick_after[2]; // 0 while there is none
    Pose poses[2];
} KnownPoses;

// A point in simulated time: `fraction` of a tick after `tick`. The fraction may be any small number,
// negative too.
typedef struct {
    uint64_t tick;
    double fraction;
    uint32_t tick_rate;
    KnownPoses *known; // optional; by platform, for one level and tick rate
} Moment;

typedef struct {
    const PlatformSource *source;
    uint32_t index; // in its level
    Mesh mesh;
    Quat rest_rotation;
    Vec3 axis;
    // Whole numbers, so that the phase is exact at any tick.
    uint64_t millidegrees_per_second, millimetres_per_second, path_millimetres;
    double path_length;
    double radius; // of the sphere about its centre that holds it
    Aabb reach;    // everywhere that it or its centre ever goes
} Platform;

bool platform_build(Platform *platform, const PlatformSource *source);

Pose platform_pose(const Platform *platform, Moment moment);

// How far it has turned about the vertical, in degrees. Tilting adds nothing.
double platform_yaw(const Platform *platform, Moment moment);

// No part of it within `distance` of its centre moves faster than this.
double platform_speed_bound(const Platform *platform, double distance);

static inline bool platform_tilts(const Platform *platform) {
    return platform->axis.x != 0 || platform->axis.z != 0;
}
