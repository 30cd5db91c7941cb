// Over a leg, progress p runs evenly in time from 0 to 1. The speed is `speed * (1 - easing * sin²(pi p))`,
// and the spin the same with a plus. A new plan keeps the progress, and with it the speed.
#include "mechanics/boomerang_path.h"

#include "mechanics/shot.h"
#include "world/frame.h"

#define EASING_MAX 0.95
#define PROGRESS_MAX 0.999
// Of the distance left. A shorter first handle would bend a detour into a corner.
#define HANDLE_MIN 0.4
#define LEAD_SECONDS_MAX 1.0
// A jump or a fall soon ends, and following it further would lead into the floor.
#define RISE_SECONDS_MAX 0.15

// The integral of sin²(pi p).
static double eased(double progress) {
    return progress / 2 - sincos_degrees(360 * progress).sin / (720 * RADIANS_PER_DEGREE);
}

PathPoint path_point(const Boomerang *boomerang, Moment moment) {
    const Bezier *curve = &boomerang->curve;
    BezierRuler ruler = bezier_measure(curve);
    double speed = max_of(boomerang->speed, 0.1), easing = clamp(boomerang->easing, 0, EASING_MAX);
    double first = clamp(boomerang->progress, 0, PROGRESS_MAX), eased_first = eased(first);
    double length = max_of(ruler.lengths[BEZIER_SPANS], 1e-6);
    double leg_seconds = length / (speed * (1 - first - easing * (0.5 - eased_first)));
    double seconds = seconds_since(boomerang->planned, moment);

    PathPoint point = {.progress = min_of(first + seconds / leg_seconds, 1),
                       .seconds_left = (1 - first) * leg_seconds - seconds};
    double eased_seconds = easing * (eased(point.progress) - eased_first) * leg_seconds;
    double distance = speed * (seconds - eased_seconds), sine = sincos_degrees(180 * point.progress).sin;
    point.parameter = bezier_parameter(curve, &ruler, distance);
    point.direction = bezier_direction(curve, point.parameter);
    point.position =
        vec3_add_scaled(bezier_point(curve, point.parameter), point.direction, max_of(distance - length, 0));
    point.speed = speed * (1 - easing * sine * sine);
    point.spin = boomerang->spin * (1 + easing * sine * sine);
    point.angle = wrap_degrees(boomerang->entity.yaw + boomerang->spin * (seconds + eased_seconds));
    return point;
}

static Entity stuck_at(const World *world, const Boomerang *boomerang, Moment moment) {
    Entity placed = boomerang->entity;
    const Entity *host = world_find(world, boomerang->target);
    // A client knows a body that others move only from its snapshots.
    Entity seen;
    if (world->predicting_for && (!host || host->ghost))
        host = world->past.recall && world->past.recall(world->past.context, boomerang->target, moment, &seen)
                   ? &seen
                   : NULL;
    const Platform *platform = level_platform(world->level, boomerang->target);
    placed.position = boomerang->curve.points[0];
    if (!host && !platform) return placed;
    Pose pose = host ? entity_pose(world->level, host, moment) : platform_pose(platform, moment);
    placed.position = pose_to_world(&pose, boomerang->curve.points[3]);
    placed.velocity = body_velocity_at(world, boomerang->target, placed.position);
    return placed;
}

Entity boomerang_at(const World *world, const Entity *entity, Moment moment) {
    const Boomerang *boomerang = (const Boomerang *)entity;
    if (boomerang->phase == BOOMERANG_STUCK) return stuck_at(world, boomerang, moment);
    PathPoint point = path_point(boomerang, moment);
    Entity placed = *entity;
    placed.position = point.position;
    placed.velocity = vec3_scale(point.direction, point.speed);
    placed.yaw = point.angle;
    placed.spin = vec3(0, point.spin, 0);
    return placed;
}

double path_blade_scale(const BoomerangTuning *tuning, const Boomerang *boomerang) {
    return 1 + tuning->blade_effect * (3 - boomerang->blades);
}

static Vec3 right_of(Vec3 chord) {
    return vec3_turn(vec3(1, 0, 0), sincos_degrees(vec3_yaw(chord)));
}

// An end of the chord, swung about its middle toward `right`, and scaled.
static Vec3 control_point(const BoomerangTuning *tuning, Vec3 middle, Vec3 end, Vec3 right, double degrees) {
    SinCos swing = sincos_degrees(degrees);
    Vec3 arm = vec3_sub(end, middle);
    arm = vec3_add_scaled(vec3_scale(arm, swing.cos), right, vec3_length(arm) * swing.sin);
    return vec3_add_scaled(middle, arm, tuning->reach_factor);
}

void path_plan_throw(const World *world, const BoomerangTuning *tuning, Boomerang *boomerang, Vec3 from,
                     Vec3 goal) {
    Vec3 middle = vec3_lerp(from, goal, 0.5), right = right_of(vec3_sub(goal, from));
    Vec3 first = control_point(tuning, middle, from, right, tuning->launch_angle);
    Vec3 second = control_point(tuning, middle, goal, right, tuning->arrival_angle);
    boomerang->curve = tuning->curve == CURVE_QUADRATIC ? bezier_from_quadratic(from, first, goal)
                                                        : (Bezier){{from, first, second, goal}};
    boomerang->planned = (uint32_t)world->tick;
}

static void take_up(const World *world, Boomerang *boomerang, const PathPoint *from, Vec3 first, Vec3 second,
                    Vec3 goal) {
    boomerang->curve = (Bezier){{from->position, first, second, goal}};
    boomerang->planned = (uint32_t)world->tick;
    boomerang->progress = from->progress;
    boomerang->entity.yaw = from->angle;
}

void path_plan_detour(const World *world, Boomerang *boomerang, const PathPoint *from, Vec3 goal) {
    Bezier rest = bezier_rest(&boomerang->curve, from->parameter);
    double distance = max_of(vec3_distance(from->position, goal), 1e-6);
    double handle = max_of(vec3_distance(rest.points[0], rest.points[1]), HANDLE_MIN * distance);
    Vec3 first = vec3_add_scaled(from->position, from->direction, handle);
    // It arrives as it meant to. When the goal has moved far that would take a sharp S, and one bend is
    // better.
    Vec3 shift = vec3_sub(goal, rest.points[3]);
    Vec3 second = vec3_lerp(vec3_add(rest.points[2], shift), vec3_lerp(first, goal, 1 / 3.0),
                            min_of(2 * vec3_length(shift) / distance, 1));
    take_up(world, boomerang, from, first, second, goal);
}

void path_plan_return(const World *world, Boomerang *boomerang, const PathPoint *from, Vec3 goal,
                      double room) {
    Vec3 right = right_of(vec3_sub(goal, from->position));
    double width = vec3_dot(right, from->direction) < 0 ? -room : room;
    take_up(world, boomerang, from, vec3_add_scaled(from->position, from->direction, room),
            vec3_add_scaled(vec3_lerp(from->position, goal, 0.5), right, width), goal);
    // The speed is the same either side of the middle, and the earlier side leaves a whole leg to fly.
    boomerang->progress = min_of(from->progress, 1 - from->progress);
}

static Vec3 rounded(Vec3 v, double steps) {
    return vec3_scale(vec3(round_to_int(v.x * steps), round_to_int(v.y * steps), round_to_int(v.z * steps)),
                      1 / steps);
}

// Rounded as a player is on the wire, so that a client plans the same curve to one who stands still.
Vec3 path_goal_on(const World *world, const Entity *body, double seconds) {
    Moment now = world_moment(world, 0);
    Vec3 velocity = rounded(entity_velocity(world->level, body, now), 4);
    Vec3 lead = vec3_scale(velocity, clamp(seconds, 0, LEAD_SECONDS_MAX));
    lead.y = velocity.y * clamp(seconds, 0, RISE_SECONDS_MAX);
    return vec3_add(rounded(entity_position(world->level, body, now), 128), lead);
}
