#include "mechanics/flight.h"

#include "world/scenery.h"

// Kept free at the world's limit, for turning round in.
#define TURNING_ROOM 800.0
// The hull is this much less than the box above and below, so that it can take off from a runway.
#define UNDERCARRIAGE 0.4
#define SPEED_LIMIT 2000.0
#define PLATFORM_STRIDE 0.5

enum { STRIDES_MAX = 256 };

// The horizontal way back into the airspace, or zero inside it.
static Vec3 way_back(const World *world, const AircraftTuning *tuning, Vec3 position) {
    Aabb airspace = aabb_around(VEC3_ZERO, vec3_splat(WORLD_LIMIT - TURNING_ROOM));
    Aabb bounds = world->level->bounds;
    double margin = tuning->edge_margin;
    // A scenario's few boxes are props, and not a place to stay in.
    Vec3 size = vec3_sub(bounds.max, bounds.min);
    bool props = !world->respawns && max_of(size.x, size.z) < margin;
    Vec3 inside = position;
    if (!aabb_is_empty(bounds) && !props) {
        bounds = aabb_grow(bounds, vec3_splat(margin));
        inside = vec3_min(vec3_max(inside, bounds.min), bounds.max);
    }
    inside = vec3_min(vec3_max(inside, airspace.min), airspace.max);
    return vec3_flat(vec3_sub(inside, position));
}

// However strong the tuning, one tick does not overshoot.
static double pull(const World *world, const AircraftTuning *tuning, double strength, double speed,
                   double target) {
    return min_of(strength / tuning->max_speed * world->dt, 1) * (target - speed);
}

static double next_speed(const World *world, const AircraftTuning *tuning, const Entity *entity,
                         const Input *input) {
    double speed = vec3_length(entity->velocity);
    double throttle = clamp(axis_to_real(input->throttle), 0, 1),
           brake = clamp(axis_to_real(input->brake), 0, 1);
    double top = tuning->max_speed + tuning->altitude_gain * entity->position.y;
    double change = pull(world, tuning, throttle * tuning->throttle_acceleration, speed, top) +
                    pull(world, tuning, brake * tuning->brake_acceleration, speed, tuning->min_speed);
    if (throttle == 0 && brake == 0)
        change = pull(world, tuning, tuning->settle_acceleration, speed, tuning->cruise_speed);
    return clamp(speed + change, 0, SPEED_LIMIT);
}

static void follow_stick(const World *world, const AircraftTuning *tuning, Entity *entity, const Input *input,
                         bool overruled) {
    Vec3 stick = {axis_to_real(input->stick[0]), axis_to_real(input->stick[1]),
                  axis_to_real(input->stick[2])};
    stick = vec3_min(vec3_max(stick, vec3_splat(-1)), vec3_splat(1));
    if (overruled) stick.x = stick.y = 0;
    // The nose points along -Z, so lowering the right wing is a negative turn about Z.
    Vec3 target = {stick.x * tuning->pitch_rate, stick.y * tuning->yaw_rate, -stick.z * tuning->roll_rate};
    entity->spin = vec3_lerp(entity->spin, target, min_of(tuning->response * world->dt, 1));
    // The decay would otherwise go on for ever, into numbers that are slow to compute with.
    if (vec3_within(entity->spin, 1e-6)) entity->spin = VEC3_ZERO;
    entity->tilt =
        quat_multiply(quat_normalize(entity->tilt), quat_from_turn(vec3_scale(entity->spin, world->dt)));
}

static void force_turn(const World *world, const AircraftTuning *tuning, Entity *entity, Vec3 axis,
                       double degrees) {
    double step = tuning->forced_turn_rate * world->dt;
    entity->tilt = quat_multiply(quat_from_axis(axis, clamp(degrees, -step, step)), entity->tilt);
}

void flight_steer(const World *world, const AircraftTuning *tuning, Aircraft *aircraft, const Input *input) {
    Entity *entity = &aircraft->entity;
    double speed = next_speed(world, tuning, entity, input);
    bool dives = speed < tuning->stall_speed || entity->position.y > tuning->ceiling;
    Vec3 back = way_back(world, tuning, entity->position);
    follow_stick(world, tuning, entity, input, dives || vec3_dot(back, entity_forward(entity)) < 0);

    if (dives) {
        Vec3 forward = entity_forward(entity);
        Vec3 right = vec3_turn(vec3(1, 0, 0), sincos_degrees(vec3_yaw(forward)));
        force_turn(world, tuning, entity, right, min_of(-tuning->dive_angle - vec3_pitch(forward), 0));
    }
    if (!vec3_is_zero(back))
        force_turn(world, tuning, entity, VEC3_UP,
                   wrap_degrees(vec3_yaw(back) - vec3_yaw(entity_forward(entity))));
    entity->velocity = vec3_scale(entity_forward(entity), speed);
}

// Triangles are brought into the aircraft's frame, where its hull is an upright box.
typedef struct {
    Shape hull;
    Pose start;
    Vec3 delta;      // in that frame
    double fraction; // of the move, at the first touch
} HullSweep;

static void sweep_triangle(void *context, const Triangle *triangle) {
    HullSweep *sweep = context;
    const Pose *pose = &sweep->start;
    Triangle local = triangle_make(pose_to_local(pose, triangle->a), pose_to_local(pose, triangle->b),
                                   pose_to_local(pose, triangle->c));
    Contact contact;
    // The aircraft's turn, or a platform's move, may already have put it inside the hull.
    if (shape_separation(&sweep->hull, VEC3_ZERO, &local).gap <= 0)
        sweep->fraction = 0;
    else if (shape_sweep(&sweep->hull, VEC3_ZERO, sweep->delta, 0, 1, &local, &contact))
        sweep->fraction = min_of(sweep->fraction, contact.fraction);
}

static Aabb swept_bounds(const Pose *start, Vec3 delta) {
    Aabb box = pose_box_to_world(start, aabb_around(VEC3_ZERO, AIRCRAFT_HALF_SIZE));
    return aabb_union(box, (Aabb){vec3_add(box.min, delta), vec3_add(box.max, delta)});
}

// The fraction of the move at the first touch, or more than 1.
static double sweep_hull(const Collider *collider, const Pose *start, Vec3 delta, double undercarriage) {
    HullSweep sweep = {shape_box(vec3_sub(AIRCRAFT_HALF_SIZE, vec3(0, undercarriage, 0)), 0), *start,
                       quat_unrotate(start->rotation, delta), 2};
    Aabb bounds = swept_bounds(start, delta);
    collider_visit(collider, &bounds, sweep_triangle, &sweep);
    return sweep.fraction;
}

// The platform goes through the tick in strides that are too short to cross the hull.
static double sweep_platform(const World *world, uint32_t index, const Pose *start, Vec3 delta) {
    const Platform *platform = &world->level->platforms[index];
    double travel = platform_speed_bound(platform, world_moment(world, 0), platform->radius) * world->dt;
    int strides = 1 + (int)clamp(travel / PLATFORM_STRIDE, 0, STRIDES_MAX - 1);
    for (int i = 0; i < strides; i++) {
        Collider collider = {.body = platform_id(index),
                             .mesh = &platform->mesh,
                             .pose = platform_pose(platform, world_moment(world, (i + 1.0) / strides - 1))};
        Pose from = {vec3_add_scaled(start->position, delta, i / (double)strides), start->rotation};
        double fraction = sweep_hull(&collider, &from, vec3_scale(delta, 1.0 / strides), UNDERCARRIAGE);
        if (fraction <= 1) return (i + fraction) / strides;
    }
    return 2;
}

typedef struct {
    const World *world;
    const Pose *start;
    Vec3 delta;
    double fraction;
} CrateSweep;

// Crates take their step later, so each is met as it is about to move.
static void sweep_crate(void *context, Entity *crate) {
    CrateSweep *sweep = context;
    const World *world = sweep->world;
    if (crate->hidden || !(entity_traits(world, crate) & TRAIT_SOLID)) return;
    Collider collider = {crate->id, NULL, crate->half_size,
                         entity_pose(world->level, crate, world_moment(world, -1))};
    Vec3 delta = vec3_add_scaled(sweep->delta, entity_velocity(world->level, crate, world_moment(world, 0)),
                                 -world->dt);
    // The whole box meets a crate, unless they touch already, as when one was parked on the other.
    double fraction = sweep_hull(&collider, sweep->start, delta, 0);
    if (fraction == 0) fraction = sweep_hull(&collider, sweep->start, delta, UNDERCARRIAGE);
    sweep->fraction = min_of(sweep->fraction, fraction);
}

bool flight_advance(const World *world, Aircraft *aircraft) {
    const Level *level = world->level;
    Entity *entity = &aircraft->entity;
    Pose start = {entity->position, quat_normalize(entity->tilt)};
    Vec3 delta = vec3_scale(entity->velocity, world->dt);
    Collider fixed = level_collider(level);
    double fraction = sweep_hull(&fixed, &start, delta, UNDERCARRIAGE);
    Aabb bounds = swept_bounds(&start, delta);
    for (uint32_t i = 0; i < level->source.platform_count; i++)
        if (aabb_overlaps(&level->platforms[i].reach, &bounds))
            fraction = min_of(fraction, sweep_platform(world, i, &start, delta));
    CrateSweep crates = {world, &start, delta, fraction};
    bodies_visit_with(world, TRAIT_SOLID, &bounds, world->tuning.max_speed * world->dt, sweep_crate, &crates);
    fraction = crates.fraction;
    entity->position = vec3_add_scaled(entity->position, delta, min_of(fraction, 1));
    return fraction > 1;
}
