// Planning a boomerang's curves, and finding its place on one.
#pragma once

#include "mechanics/boomerang.h"

// Past the end of its curve it flies straight on.
typedef struct {
    Vec3 position, direction;
    double speed, angle, spin;
    double parameter, progress;
    double seconds_left; // negative past the end
} PathPoint;

PathPoint path_point(const Boomerang *boomerang, Moment moment);

// How far and how wide it flies, relative to one of three blades.
double path_blade_scale(const BoomerangTuning *tuning, const Boomerang *boomerang);

// Each of these starts a curve on this tick. The last two take up from `from` without a jump.
void path_plan_throw(const World *world, const BoomerangTuning *tuning, Boomerang *boomerang, Vec3 from,
                     Vec3 goal);
// The rest of the same curve, drawn out to a goal that has moved.
void path_plan_detour(const World *world, Boomerang *boomerang, const PathPoint *from, Vec3 goal);
// A loop that is about `room` wide.
void path_plan_return(const World *world, Boomerang *boomerang, const PathPoint *from, Vec3 goal,
                      double room);

// Where to meet a body in so many seconds.
Vec3 path_goal_on(const World *world, const Entity *body, double seconds);
