#include "mechanics/walk.h"

#include "mechanics/ground.h"
#include "mechanics/rope.h"
#include "mechanics/tether.h"
#include "movement/jostle.h"
#include "movement/momentum.h"
#include "movement/shove.h"

// Rising this much faster than the ground does, a player has been thrown clear of it.
#define LAUNCH_SPEED 1.0
// Steering into a steep slope cancels at most this share of gravity's pull down it, from this near.
#define SLOPE_HOLD 0.6
#define SLOPE_REACH 0.05
#define ROUNDING 1e-9
// A softer landing, as from a stair, makes no sound.
#define LANDING_SPEED_MIN 2.0
// How finely watchers know what a player asks for: in steps to the end of a stick, and to 1 m/s.
#define MOVE_STEPS 4.0
#define PACE_STEPS 4.0

const EventType EVENT_SQUEEZED = {"squeezed", .point = "where a platform has put the player"};
static const EventType CUE_JUMP = {"jump", .point = "the player", .is_cue = true};
static const EventType CUE_LAND = {"land", .point = "the player", .value = "speed", .is_cue = true};

// One player's move.
typedef struct {
    Motion motion;
    Player *player;
    Walker *walker;
    const WalkTuning *tuning;
    Vec3 push; // what abilities have added to the velocity in this tick
    bool jumped;
    double landing_speed; // 0 unless they have landed
    Tethers tethers;
} Move;

static void stand_on(Walker *walker, const Footing *footing) {
    walker->grounded = true;
    walker->ground = footing->body;
    walker->ground_normal = footing->normal;
    walker->ground_slope = footing->slope;
}

// The slope turns with its platform, as the velocity has.
static Footing footing_of(const World *world, const Player *player, const Walker *walker) {
    Footing footing = {walker->ground, walker->ground_normal, walker->ground_slope};
    const Platform *carrier =
        player->entity.frame ? level_platform(world->level, player->entity.frame) : NULL;
    if (carrier && !vec3_is_zero(footing.slope))
        footing.slope =
            vec3_turn(footing.slope, sincos_degrees(platform_yaw_step(carrier, world_moment(world, 0))));
    return footing;
}

// How much faster than the ground.
static double rising_speed(const Motion *motion, Vec3 slope) {
    return motion->velocity.y - along_slope(motion->velocity, slope).y;
}

// An ability takes a player off the ground by beating gravity, by however little, as a jetpack does. One that
// only pushes along, or sets a level velocity, leaves them to follow the ground.
static bool keeps_to_ground(const Move *move, Vec3 slope) {
    const Motion *motion = &move->motion;
    Vec3 push = move->push;
    bool lifted =
        push.y > motion->gravity * motion->world->dt + ROUNDING && fabs(motion->velocity.y) > ROUNDING;
    return motion->gravity >= 0 && !lifted &&
           rising_speed(motion, slope) - (push.y - along_slope(push, slope).y) < LAUNCH_SPEED;
}

// Returns whether the player skids, as after a fast landing, so that touching the street does not end a
// swing.
static bool accelerate_on_ground(Move *move, const Footing *footing, const Intent *intent, Vec3 wish) {
    Motion *motion = &move->motion;
    const WalkTuning *tuning = move->tuning;
    Vec3 under = motion_ground_velocity(motion, footing->body), velocity = vec3_flat(motion->velocity);
    if (intent->guided) {
        motion->velocity = along_slope(vec3_add(under, intent->guided_velocity), footing->slope);
        return false;
    }
    bool skidding = vec3_distance(velocity, under) > tuning->speed * 1.01;
    // Otherwise one who stands idle would hold as well as one who pulls.
    bool is_dragged = player_hands(motion->world, move->player)->is_towed && vec3_is_zero(wish);
    double rate = is_dragged ? min_of(tuning->skid_friction, tuning->acceleration) : tuning->acceleration;
    if (skidding) {
        // However slippery the ground, a climb costs what it lifts.
        double climb =
            motion->velocity.y * vec3_length(velocity) / max_of(vec3_length_squared(motion->velocity), 1e-9);
        rate = max_of(tuning->skid_friction, motion->gravity * climb);
    }
    Vec3 change = vec3_sub(vec3_add_scaled(under, wish, tuning->speed), velocity);
    motion->velocity =
        along_slope(vec3_add(velocity, vec3_limit(change, rate * motion->world->dt)), footing->slope);
    return skidding;
}

// The most acceleration toward a slope that still lets gravity win.
static double slope_push_max(const Motion *motion, double normal_y) {
    return SLOPE_HOLD * max_of(motion->gravity, 0) * sqrt(1 - normal_y * normal_y) / normal_y;
}

// Otherwise, in low gravity, steering would drive a player up what is too steep to walk. An edge is no slope:
// steering carries a jump over it.
static Vec3 ease_off_slope(const Motion *motion, double acceleration, Vec3 wish) {
    Contact slope;
    if (acceleration <= slope_push_max(motion, motion->tuning->ground_normal_y) ||
        !mover_sweep(&motion->mover, motion->position, vec3_scale(vec3_normalize(wish), SLOPE_REACH),
                     &slope) ||
        slope.normal.y <= 0 || normal_is_ground(&motion->mover, slope.normal) ||
        vec3_dot(slope.normal, slope.face_normal) < 1 - 1e-9)
        return wish;
    Vec3 downhill = vec3_normalize(vec3_flat(slope.normal));
    double excess = -vec3_dot(wish, downhill) - slope_push_max(motion, slope.normal.y) / acceleration;
    return vec3_add_scaled(wish, downhill, max_of(excess, 0));
}

// Steering may always turn or slow the player, but adds no speed beyond the limit.
static void steer_in_air(Move *move, Vec3 wish) {
    if (vec3_is_zero(wish)) return;
    Motion *motion = &move->motion;
    const Tether *taut = tethers_first_taut(&move->tethers);
    // Otherwise a player could drive a crate through the air by standing on it.
    if (!taut && loose_body(motion->world, move->walker->ground)) return;
    Vec3 normal = taut ? taut->outward : VEC3_UP;
    double acceleration = taut ? move->tethers.tuning->steer_acceleration : move->tuning->air_acceleration;
    double limit = taut ? move->tethers.tuning->steer_max_speed : move->tuning->speed;
    if (!taut) wish = ease_off_slope(motion, acceleration, tethers_limit_steering(&move->tethers, wish));
    Vec3 along =
        vec3_reject(taut ? vec3_sub(motion->velocity, taut->pivot_velocity) : motion->velocity, normal);
    Vec3 steered = vec3_add_scaled(along, vec3_reject(wish, normal), acceleration * motion->world->dt);
    steered = vec3_limit(steered, max_of(limit, vec3_length(along)));
    motion->velocity = vec3_add(motion->velocity, vec3_sub(steered, along));
}

// Half of gravity, the move, then the other half. That is exact for a free fall, and with the rope's
// constraint in the middle it is RATTLE, which keeps a swing's energy.
static void fly(Move *move, Slide *slide) {
    Motion *motion = &move->motion;
    Tethers *tethers = &move->tethers;
    const World *world = motion->world;
    double half_kick = motion->gravity * world->dt / 2;
    motion->velocity.y -= half_kick;
    tethers_restrain(tethers, motion, NULL);
    mover_slide(&motion->mover, motion->position, vec3_scale(motion->velocity, world->dt), SLIDE_FREE, slide);
    motion->position = slide->position;
    motion->velocity.y -= half_kick;

    const Contact *ground = slide_ground(&motion->mover, slide);
    Footing footing = {0};
    if (ground) footing = (Footing){ground->body, ground->normal, ground_slope(&motion->mover, ground)};
    // One who brushes an edge on the way up flies on.
    bool lands = ground && min_of(motion->velocity.y, rising_speed(motion, footing.slope)) < LAUNCH_SPEED;
    if (lands && !move->walker->grounded) move->landing_speed = -rising_speed(motion, footing.slope);
    walker_leave_ground(move->walker);
    if (lands) stand_on(move->walker, &footing);
    // Landing on a slope must not turn the fall into a slide.
    if (lands && !tethers_hold(tethers) && !loose_body(world, footing.body))
        motion->velocity.y = max_of(motion->velocity.y, 0);
    motion_clip(motion, slide, SLIDE_FREE);
}

static void walk(Move *move, Footing footing, bool skidding) {
    tethers_restrain(&move->tethers, &move->motion, &footing.slope);
    walker_leave_ground(move->walker);
    if (ground_move(&move->motion, move->tuning, &footing, skidding)) stand_on(move->walker, &footing);
}

static void turn_toward(const World *world, Entity *entity, Vec3 wish, double rate) {
    double step = rate * world->dt;
    double turn = wrap_degrees(vec3_yaw(wish) - entity_yaw(world->level, entity, world_moment(world, 0)));
    entity->yaw = wrap_degrees(entity->yaw + clamp(turn, -step, step));
}

static bool is_beneath(const Motion *motion, const Platform *platform) {
    Collider deck = {platform_id(platform->index), &platform->mesh, .pose = motion->carrier};
    Vec3 bottom = motion->position;
    bottom.y = min_of(platform->reach.min.y, bottom.y);
    Contact contact = CONTACT_NONE;
    return collider_sweep(&deck, &motion->mover.shape, motion->position, bottom, &contact);
}

// A jump stays in its platform's frame while the platform is beneath it. A rope, a long fall or being tipped
// off hands over to the world.
static EntityId next_frame(const Move *move, bool walked) {
    const Motion *motion = &move->motion;
    const World *world = motion->world;
    Walker *walker = move->walker;
    if (walker->grounded) {
        walker->air_ticks = 0;
        return motion_frame_of(motion, walker->ground);
    }
    const Platform *platform = level_platform(world->level, motion->entity->frame);
    if (!platform || move->tethers.count || (walked && platform->tilts)) return 0;
    count_tick(&walker->air_ticks);
    bool follows =
        walker->air_ticks <= world_ticks(world, move->tuning->max_air_time) && is_beneath(motion, platform);
    return follows ? motion->entity->frame : 0;
}

// Without the second case, a pit between steep slopes would be a trap.
static bool can_jump(const Move *move) {
    return move->walker->grounded ||
           (move->motion.velocity.y < LAUNCH_SPEED && ground_cradles(&move->motion));
}

// It adds to the velocity along the ground. A loose body underfoot is kicked the other way.
static void jump(Move *move, bool on_foot) {
    Motion *motion = &move->motion;
    Entity *loose = loose_body(motion->world, move->walker->ground);
    if (loose) body_push(motion->world, loose, vec3(0, -move->tuning->jump_speed, 0), motion->entity->id);
    if (!on_foot && !loose) motion->velocity.y = max_of(motion->velocity.y, 0);
    motion->velocity.y += move->tuning->jump_speed;
    move->jumped = true;
}

static void report_cues(const Move *move) {
    World *world = move->motion.world;
    if (move->jumped) world_emit(world, cue_at(world, &CUE_JUMP, &move->player->entity));
    if (move->landing_speed < LANDING_SPEED_MIN) return;
    Event landing = cue_at(world, &CUE_LAND, &move->player->entity);
    landing.value = round_to_int(move->landing_speed);
    world_emit(world, landing);
}

static void report_squeeze(const Move *move) {
    const Motion *motion = &move->motion;
    world_emit(motion->world, (Event){&EVENT_SQUEEZED, motion->entity->id, .serial = ++move->player->serial,
                                      .point = motion->position});
    world_hurt(motion->world, motion->entity, (Wound){motion->tuning->health.squeeze_damage, "squeeze"});
}

// Steers, jumps, and lets the ropes pull. Then it walks or flies. Returns whether it walked.
static bool travel(Move *move, const Intent *intent, Vec3 wish) {
    Motion *motion = &move->motion;
    Tethers *tethers = &move->tethers;
    Walker *walker = move->walker;
    const World *world = motion->world;
    double speed_before = vec3_distance(motion->velocity, tethers_reference_velocity(tethers));
    Footing footing = footing_of(world, move->player, walker);
    bool on_foot =
        walker->grounded && keeps_to_ground(move, footing.slope) && !loose_body(world, footing.body);
    bool skidding = on_foot && accelerate_on_ground(move, &footing, intent, wish);
    if (!on_foot) steer_in_air(move, wish);
    bool jumps = (intent->input.pressed & BUTTON_JUMP) && can_jump(move);
    if (jumps) jump(move, on_foot);
    on_foot = on_foot && !jumps;
    tethers_pull(tethers, motion, walker->ground, on_foot);
    motion_cap_speed(motion, tethers_reference_velocity(tethers), speed_before);
    Vec3 unhindered = motion->velocity;
    jostle(motion, on_foot);
    if (on_foot) motion->velocity.y += along_slope(vec3_sub(motion->velocity, unhindered), footing.slope).y;

    Slide touched;
    touched.count = 0;
    if (on_foot && tethers->count)
        on_foot = !tethers_would_lift(tethers, motion) &&
                  rising_speed(motion, footing.slope) <= motion->gravity * world->dt;
    if (on_foot)
        walk(move, footing, skidding);
    else
        fly(move, &touched);
    // A jump that meets other ground at once, as at the foot of a ramp, leaves that instead.
    if (jumps && walker->grounded && !loose_body(world, walker->ground)) {
        motion->velocity.y = along_slope(motion->velocity, walker->ground_slope).y + move->tuning->jump_speed;
        walker_leave_ground(walker);
    }
    tethers_finish(tethers, motion, move->player, &touched);
    if (tethers->hauled) walker_leave_ground(walker);
    motion_cap_speed(motion, tethers_reference_velocity(tethers), speed_before);
    return on_foot;
}

static void move_player(World *world, Player *player, Intent *intent) {
    Move move;
    Motion *motion = &move.motion;
    Walker *walker = move.walker = player_walker(world, player);
    if (intent->carried) {
        walker_leave_ground(walker);
        return;
    }
    move.player = player;
    move.jumped = false;
    move.landing_speed = 0;
    WalkTuning tuning = *walk_tuning(intent->tuning);
    tuning.speed *= clamp(intent->speed_scale, 0, INTENT_SCALE_MAX);
    move.tuning = &tuning;
    move.push = vec3_sub(player->entity.velocity, intent->velocity_before);
    motion_begin(motion, world, intent->tuning, &player->entity, player_shape(&player->entity));
    motion->gravity *= clamp(intent->gravity_scale, -INTENT_SCALE_MAX, INTENT_SCALE_MAX);
    if (level_platform(world->level, player->entity.frame))
        move.push = quat_rotate(motion->carrier.rotation, move.push);
    motion_prepare(motion, vec3(0.05, walker->grounded ? 2 * move.tuning->step_height : 0.05, 0.05));
    tethers_begin(&move.tethers, motion, player, intent->input.held);
    Vec3 wish = input_wish(&intent->input);
    bool walked = travel(&move, intent, wish);
    if (world->ruleset->reads_contacts) intent->contact_count = motion_touches(motion, intent->contacts);

    if (!vec3_is_zero(wish) && !intent->guided)
        turn_toward(world, &player->entity, wish, move.tuning->turn_rate);
    bool resting =
        walker->grounded && (walked || !tethers_hold(&move.tethers)) && !loose_body(world, walker->ground);
    motion_end(motion, next_frame(&move, walked), resting ? &walker->ground_slope : NULL);
    shove_by_traffic(world, &player->entity, motion->start);
    report_cues(&move);
    if (motion->squeezed) report_squeeze(&move);
    player_hands(world, player)->is_towed = false;
}

static void show_and_move(World *world, Player *player, Intent *intent) {
    Walker *walker = player_walker(world, player);
    for (int axis = 0; axis < 2; axis++)
        walker->move[axis] = (int8_t)round_to_int(axis_to_real(intent->input.move[axis]) * MOVE_STEPS);
    walker->pace = (uint8_t)round_to_int(
        clamp(walk_tuning(intent->tuning)->speed * intent->speed_scale * PACE_STEPS, 1, UINT8_MAX));
    move_player(world, player, intent);
}

double walker_pace(const Walker *walker, const WalkTuning *tuning) {
    return walker->pace && walker->pace < UINT8_MAX ? walker->pace / PACE_STEPS
                                                    : max_of(tuning->speed, 1 / PACE_STEPS);
}

static void reckon(World *world, Player *player, Intent *intent) {
    const Walker *walker = player_walker(world, player);
    bool is_idle = !walker->move[0] && !walker->move[1] && vec3_is_zero(player->entity.velocity);
    // Settling to the ground would take them off the wire's grid.
    if (is_idle && walker->grounded) return;
    for (int axis = 0; axis < 2; axis++)
        intent->input.move[axis] = axis_from_real(walker->move[axis] / MOVE_STEPS);
    intent->speed_scale =
        walker->pace / PACE_STEPS / max_of(walk_tuning(intent->tuning)->speed, 1 / PACE_STEPS);
    // Without their controls, they go on as they are going.
    intent->guided = walker->pace == 0;
    intent->guided_velocity = vec3_flat(entity_relative_velocity(world, &player->entity));
    move_player(world, player, intent);
}

static void restart(World *world, Player *player) {
    *player_walker(world, player) = (Walker){0};
}

static const Field FIELDS[] = {
    {FIELD(Walker, grounded), STREAM_RARELY, .value_max = 1},
    {FIELD(Walker, air_ticks)},
    {FIELD(Walker, ground), .essential = true},
    {FIELD(Walker, ground_normal)},
    {FIELD(Walker, ground_slope)},
    {FIELD(Walker, move), STREAM_RARELY, .is_control = true},
    {FIELD(Walker, pace), STREAM_RARELY, .is_control = true},
    {0},
};

#define KEY(member) TUNING_KEY(WalkTuning, walk, member)

static const TuningKey KEYS[] = {
    {KEY(speed), 7, 0, 200, "m/s", "Speed on foot, and the most that steering adds in free air"},
    {KEY(acceleration), 60, 0, 10000, "m/s²", "Starting and stopping on foot"},
    {KEY(skid_friction), 25, 0, 10000, "m/s²", "Slowing on the ground above walking speed"},
    {KEY(jump_speed), 7.5, 0, 200, "m/s", "Upward speed of a jump"},
    {KEY(step_height), 0.35, 0, 1.5, "m", "Tallest step that is walked up"},
    {KEY(turn_rate), 720, 0, 100000, "degrees/s", "How fast the body turns toward its movement"},
    {KEY(air_acceleration), 18, 0, 1000, "m/s²", "Steering in the air without a taut rope"},
    {TUNING_KEY(WalkTuning, platform, max_air_time), 2, 0, 60, "s",
     "Time in the air after which a jump stops following its platform"},
    {0},
};

const Mechanic WALK_MECHANIC = {
    .name = "walk",
    .tuning = KEYS,
    .buttons = (const Button[]){{"jump", BUTTON_JUMP}, {0}},
    .events = {&EVENT_SQUEEZED, &CUE_JUMP, &CUE_LAND},
    .part_size = sizeof(Walker),
    .part_fields = FIELDS,
    .move = show_and_move,
    .reckon = reckon,
    .restart = restart,
    .solo = true,
};
