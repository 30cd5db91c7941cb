#include "navigation/traversal.h"

#include "mechanics/rope.h"
#include "mechanics/walk.h"
#include "world/frame.h"

#define LANDED_WITHIN 0.8 // sideways, and up or down
#define MISSED_BY 2.5     // below the end, and falling
#define STEERING_SECONDS 0.08
#define HOOK_WITHIN_DEGREES 0.75
// A release counts on no more than this share of the steering that the flight allows.
#define STEERING_SHARE 0.4
#define BOARDING_SECONDS 0.3
#define DOCKED_WITHIN 0.4

// Every type of link ends in flight, or at least in walking the last of the way.
enum { STAGE_START, STAGE_HANG, STAGE_BOARD, STAGE_RIDE, STAGE_ALIGHT, STAGE_FLY, STAGE_FAILED };

Stance stance_of(const World *world, const Player *player, const Tuning *tuning) {
    const Walker *walker = player_walker(world, player);
    Moment now = world_moment(world, 0);
    Vec3 centre = entity_position(world->level, &player->entity, now);
    return (Stance){world,
                    player,
                    tuning,
                    centre,
                    lifted(centre, -player_height(player) / 2),
                    entity_velocity(world->level, &player->entity, now),
                    walker_pace(walker, walk_tuning(tuning)),
                    walker->grounded};
}

Input steering_input(const Steering *steering, Aim aim, uint32_t held_before) {
    Vec3 local = vec3_unturn(steering->wish, sincos_degrees(aim.yaw / (double)AIM_STEPS));
    Input input = {steering->held,
                   steering->held & ~held_before,
                   aim,
                   {axis_from_real(local.x), axis_from_real(-local.z)}};
    for (uint32_t hand = 0; hand < HANDS; hand++)
        if (input.pressed & hand_button(hand)) input.claims[hand].request = CLAIM_BY_AIM;
    return input;
}

Vec3 wish_toward(const Stance *stance, Vec3 point, double passing_speed) {
    double distance = flat_distance(stance->feet, point),
           braking = walk_tuning(stance->tuning)->acceleration / 2;
    double speed = min_of(sqrt(2 * braking * distance), distance / STEERING_SECONDS) + passing_speed;
    return vec3_scale(flat_direction(stance->feet, point), min_of(speed / stance->pace, 1));
}

// Until they come down to that height, or 0 if they are not going to be so high.
static double flight_seconds(const Stance *stance, double rising, double height) {
    double gravity = max_of(stance->tuning->gravity, 0.01);
    double square = rising * rising + 2 * gravity * (stance->feet.y - height);
    return square < 0 ? 0 : max_of(rising + sqrt(square), 0) / gravity;
}

// The level velocity that lands them there.
static Vec3 velocity_toward(const Stance *stance, double rising, Vec3 point) {
    return vec3_scale(vec3_flat(vec3_sub(point, stance->feet)),
                      1 / max_of(flight_seconds(stance, rising, point.y), 0.1));
}

static Vec3 steer_in_air(const Stance *stance, Vec3 point) {
    Vec3 change = vec3_sub(velocity_toward(stance, stance->velocity.y, point), vec3_flat(stance->velocity));
    return vec3_limit(
        vec3_scale(change, 1 / max_of(walk_tuning(stance->tuning)->air_acceleration * STEERING_SECONDS, 0.1)),
        1);
}

// No faster than the flight needs, so that a small ledge is not overshot.
static Vec3 run_up(const Stance *stance, double rising, Vec3 point) {
    double speed = 1.2 * vec3_length(velocity_toward(stance, rising, point));
    return vec3_scale(flat_direction(stance->feet, point), clamp(speed / stance->pace, 0.4, 1));
}

// ---- Each type's stages, which return the next

static int leap(const Traversal *traversal, const Stance *stance, Steering *steering) {
    const NavLink *link = traversal->link;
    bool jumps = link->type == LINK_JUMP;
    steering->wish = run_up(stance, jumps ? walk_tuning(stance->tuning)->jump_speed : 0, link->to.point);
    Vec3 to_edge = vec3_sub(link->via, stance->feet);
    bool is_at_edge = vec3_dot(to_edge, flat_direction(link->from.point, link->to.point)) < 0.05;
    if (jumps && is_at_edge) steering->held |= BUTTON_JUMP;
    return !stance->grounded || (!jumps && is_at_edge) ? STAGE_FLY : STAGE_START;
}

static int step_on_pad(const Traversal *traversal, const Stance *stance, Steering *steering) {
    steering->wish = flat_direction(stance->feet, traversal->link->via);
    return !stance->grounded && vec3_length(stance->velocity) > 1.05 * stance->pace ? STAGE_FLY : STAGE_START;
}

static int hook(const Traversal *traversal, const Stance *stance, Steering *steering) {
    const NavLink *link = traversal->link;
    const Player *player = stance->player;
    *steering =
        (Steering){wish_toward(stance, link->from.point, 0), .must_aim = true, .aim_point = link->via};
    double cosine = vec3_dot(vec3_from_aim(player->aim_yaw, player->aim_pitch),
                             vec3_normalize(vec3_sub(link->via, stance->centre)));
    if (cosine < sincos_degrees(HOOK_WITHIN_DEGREES).cos ||
        !hand_is_ready(stance->world, rope_tuning(stance->tuning), player_ropes(stance->world, player), 0))
        return STAGE_START;
    steering->held = BUTTON_HOOK | BUTTON_JUMP;
    return STAGE_HANG;
}

// Whether letting go now would land them at that point, with steering to spare.
static bool is_on_course(const Stance *stance, Vec3 point) {
    double seconds = flight_seconds(stance, stance->velocity.y, point.y + 0.3);
    if (seconds == 0) return false;
    Vec3 velocity = vec3_flat(stance->velocity),
         needed = vec3_scale(vec3_flat(vec3_sub(point, stance->feet)), 1 / seconds);
    double slack =
        STEERING_SHARE * walk_tuning(stance->tuning)->air_acceleration * seconds / 2 + 0.3 / seconds;
    // Steering adds no speed beyond a walk's.
    return vec3_distance(needed, velocity) < slack &&
           vec3_length(needed) <= max_of(vec3_length(velocity), stance->pace) &&
           !level_cast(stance->world->level,
                       lifted(stance->feet, max_of(stance->velocity.y, 0) * seconds / 4), lifted(point, 0.5),
                       &(Contact){0});
}

static int hang(const Traversal *traversal, const Stance *stance, Steering *steering) {
    const NavLink *link = traversal->link;
    const Rope *rope = player_ropes(stance->world, stance->player);
    // A client's press may not have reached a tick yet.
    if (!rope->attached && traversal->stage_seconds > 0.1) return STAGE_FAILED;
    if (rope->attached && is_on_course(stance, link->to.point)) return STAGE_FLY;
    // Pushing toward a ledge from far below only pins one to its wall.
    bool is_climbing = link->to.point.y > link->from.point.y + 4 && rope->length > link->rope_length + 3;
    Vec3 under_anchor = vec3_flat(vec3_add_scaled(vec3_sub(link->via, stance->feet), stance->velocity, -1));
    *steering =
        (Steering){is_climbing ? vec3_limit(under_anchor, 1) : flat_direction(stance->feet, link->to.point),
                   BUTTON_HOOK, !rope->attached, link->via};
    if (rope->length > link->rope_length) steering->held |= BUTTON_REEL_IN;
    if (stance->grounded && !player_walker(stance->world, stance->player)->air_ticks &&
        stance->world->tick % 2)
        steering->held |= BUTTON_JUMP;
    return STAGE_HANG;
}

Vec3 deck_position(const World *world, const NavLink *link, double seconds) {
    Pose pose = platform_pose(&world->level->platforms[link->platform],
                              world_moment(world, seconds * world->tick_rate));
    return pose_to_world(&pose, link->via);
}

static bool is_aboard(const NavLink *link, const Stance *stance) {
    return stance->grounded &&
           player_walker(stance->world, stance->player)->ground == platform_id(link->platform);
}

static int ride(const Traversal *traversal, const Stance *stance, Steering *steering) {
    const NavLink *link = traversal->link;
    Vec3 deck = deck_position(stance->world, link, 0);
    bool should_hop = link->hops && stance->grounded;
    switch (traversal->stage) {
    case STAGE_START:
        steering->wish = wish_toward(stance, link->from.point, 0);
        return vec3_distance(deck_position(stance->world, link, BOARDING_SECONDS), link->board) <
                       DOCKED_WITHIN
                   ? STAGE_BOARD
                   : STAGE_START;
    case STAGE_BOARD:
        steering->wish = wish_toward(stance, deck, 0);
        if (is_aboard(link, stance)) return STAGE_RIDE;
        if (should_hop && traversal->stage_seconds > 0.1) steering->held = BUTTON_JUMP;
        return traversal->stage_seconds > 2 ? STAGE_FAILED : STAGE_BOARD;
    case STAGE_RIDE:
        steering->wish = wish_toward(stance, deck, 0);
        if (stance->grounded && !is_aboard(link, stance)) return STAGE_FAILED;
        double lead = flat_distance(link->alight, link->to.point) / stance->pace;
        return vec3_distance(deck_position(stance->world, link, lead), link->alight) < DOCKED_WITHIN
                   ? STAGE_ALIGHT
                   : STAGE_RIDE;
    default:
        steering->wish = flat_direction(stance->feet, link->to.point);
        if (should_hop && flat_distance(stance->feet, link->to.point) < 0.35 * stance->pace)
            steering->held = BUTTON_JUMP;
        return is_aboard(link, stance) ? STAGE_ALIGHT : STAGE_FLY;
    }
}

static int fly(const Traversal *traversal, const Stance *stance, Steering *steering) {
    Vec3 end = traversal->link->to.point;
    steering->wish = stance->grounded ? run_up(stance, 0, end) : steer_in_air(stance, end);
    return stance->feet.y < end.y - MISSED_BY && stance->velocity.y <= 0 ? STAGE_FAILED : STAGE_FLY;
}

static int (*const STARTS[LINK_TYPES])(const Traversal *, const Stance *,
                                       Steering *) = {leap, leap, step_on_pad, hook, ride};

// A fast landing skids, and need not come back.
static bool has_landed(const Stance *stance, Vec3 end) {
    double speed = vec3_length(vec3_flat(stance->velocity));
    return stance->grounded && fabs(stance->feet.y - end.y) < LANDED_WITHIN &&
           flat_distance(stance->feet, end) < LANDED_WITHIN / 2 + max_of(speed - stance->pace, 0);
}

TraversalResult traversal_step(Traversal *traversal, const Stance *stance, double seconds,
                               Steering *steering) {
    const NavLink *link = traversal->link;
    *steering = (Steering){0};
    if (traversal->stage == STAGE_FLY && has_landed(stance, link->to.point)) return TRAVERSAL_DONE;
    int next = traversal->stage == STAGE_FLY    ? fly(traversal, stance, steering)
               : traversal->stage == STAGE_HANG ? hang(traversal, stance, steering)
                                                : STARTS[link->type](traversal, stance, steering);
    traversal->seconds += seconds;
    traversal->stage_seconds = next == traversal->stage ? traversal->stage_seconds + seconds : 0;
    traversal->stage = next;
    bool is_overdue = traversal->seconds > 2 * link->seconds + (link->type == LINK_RIDE ? 4 : 1);
    return next == STAGE_FAILED || is_overdue || stance->player->health <= 0 ? TRAVERSAL_FAILED
                                                                             : TRAVERSAL_GOING;
}
