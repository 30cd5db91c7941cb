// A player's own movement: on the ground, in the air and on a rope.
#include "movement/ground.h"
#include "movement/momentum.h"
#include "movement/shove.h"
#include "movement/tether.h"

// Rising this much faster than the ground does, a player has been thrown clear of it.
#define LAUNCH_SPEED 1.0
// Steering into a steep slope cancels at most this share of gravity's pull down it, from this near.
#define SLOPE_HOLD 0.6
#define SLOPE_REACH 0.05

static void set_ground(Player *player, const Footing *footing) {
    player->grounded = footing != NULL;
    player->ground = footing ? footing->body : 0;
    player->ground_normal = footing ? footing->normal : VEC3_ZERO;
    player->ground_slope = footing ? footing->slope : VEC3_ZERO;
}

// The slope turns with its platform, as the velocity has.
static Footing footing_of(const World *world, const Player *player) {
    Footing footing = {player->ground, player->ground_normal, player->ground_slope};
    const Platform *carrier =
        player->entity.frame ? level_platform(world->level, player->entity.frame) : NULL;
    if (carrier && !vec3_is_zero(footing.slope))
        footing.slope = vec3_turn(footing.slope, sincos_degrees(carrier->source->spin.y * world->dt));
    return footing;
}

// How much faster than the ground.
static double rising_speed(const Motion *motion, Vec3 slope) {
    return motion->velocity.y - along_slope(motion->velocity, slope).y;
}

// Returns whether the player skids, as after a fast landing, so that touching the street does not end a
// swing.
static bool accelerate_on_ground(Motion *motion, const Footing *footing, const Intent *intent, Vec3 wish) {
    const Tuning *tuning = &motion->world->tuning;
    Vec3 under = motion_ground_velocity(motion, footing->body), velocity = vec3_flat(motion->velocity);
    if (intent->guided) {
        motion->velocity = along_slope(vec3_add(under, intent->guided_velocity), footing->slope);
        return false;
    }
    bool skidding = vec3_distance(velocity, under) > tuning->walk.speed * 1.01;
    double rate = tuning->walk.acceleration;
    if (skidding) {
        // However slippery the ground, a climb costs what it lifts.
        double climb =
            motion->velocity.y * vec3_length(velocity) / max_of(vec3_length_squared(motion->velocity), 1e-9);
        rate = max_of(tuning->walk.skid_friction, tuning->gravity * climb);
    }
    Vec3 change = vec3_sub(vec3_add_scaled(under, wish, tuning->walk.speed), velocity);
    motion->velocity =
        along_slope(vec3_add(velocity, vec3_limit(change, rate * motion->world->dt)), footing->slope);
    return skidding;
}

// The most acceleration toward a slope that still lets gravity win.
static double slope_push_max(const Tuning *tuning, double normal_y) {
    return SLOPE_HOLD * tuning->gravity * sqrt(1 - normal_y * normal_y) / normal_y;
}

// Otherwise, in low gravity, steering would drive a player up what is too steep to walk. An edge is no slope:
// steering carries a jump over it.
static Vec3 ease_off_slope(const Motion *motion, Vec3 wish) {
    const Tuning *tuning = &motion->world->tuning;
    double acceleration = tuning->walk.air_acceleration;
    Contact slope;
    if (acceleration <= slope_push_max(tuning, tuning->ground_normal_y) ||
        !mover_sweep(&motion->mover, motion->position, vec3_scale(vec3_normalize(wish), SLOPE_REACH),
                     &slope) ||
        slope.normal.y <= 0 || normal_is_ground(&motion->mover, slope.normal) ||
        vec3_dot(slope.normal, slope.face_normal) < 1 - 1e-9)
        return wish;
    Vec3 downhill = vec3_normalize(vec3_flat(slope.normal));
    double excess = -vec3_dot(wish, downhill) - slope_push_max(tuning, slope.normal.y) / acceleration;
    return vec3_add_scaled(wish, downhill, max_of(excess, 0));
}

// Steering may always turn or slow the player, but adds no speed beyond the limit.
static void steer_in_air(Motion *motion, const Player *player, const Tethers *tethers, Vec3 wish) {
    if (vec3_is_zero(wish)) return;
    const Tuning *tuning = &motion->world->tuning;
    const Tether *taut = tethers_first_taut(tethers);
    // Otherwise a player could drive a crate through the air by standing on it.
    if (!taut && loose_body(motion->world, player->ground)) return;
    if (!taut) wish = ease_off_slope(motion, tethers_limit_steering(tethers, wish));
    Vec3 normal = taut ? taut->outward : VEC3_UP;
    double acceleration = taut ? tuning->rope.steer_acceleration : tuning->walk.air_acceleration;
    double limit = taut ? tuning->rope.steer_max_speed : tuning->walk.speed;
    Vec3 along =
        vec3_reject(taut ? vec3_sub(motion->velocity, taut->pivot_velocity) : motion->velocity, normal);
    Vec3 steered = vec3_add_scaled(along, vec3_reject(wish, normal), acceleration * motion->world->dt);
    steered = vec3_limit(steered, max_of(limit, vec3_length(along)));
    motion->velocity = vec3_add(motion->velocity, vec3_sub(steered, along));
}

// Half of gravity, the move, then the other half. That is exact for a free fall, and with the rope's
// constraint in the middle it is RATTLE, which keeps a swing's energy.
static void fly(Motion *motion, Player *player, Tethers *tethers, Slide *slide) {
    const World *world = motion->world;
    double half_kick = world->tuning.gravity * world->dt / 2;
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
    set_ground(player, lands ? &footing : NULL);
    // Landing on a slope must not turn the fall into a slide.
    if (lands && !tethers_hold(tethers) && !loose_body(world, footing.body))
        motion->velocity.y = max_of(motion->velocity.y, 0);
    motion_clip(motion, slide, SLIDE_FREE);
}

static void walk(Motion *motion, Player *player, Tethers *tethers, Footing footing, bool skidding) {
    tethers_restrain(tethers, motion, &footing.slope);
    set_ground(player, ground_move(motion, &footing, skidding) ? &footing : NULL);
}

static void turn_toward(const World *world, Entity *entity, Vec3 wish) {
    double step = world->tuning.walk.turn_rate * world->dt;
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
static EntityId next_frame(const Motion *motion, Player *player, const Tethers *tethers, bool walked) {
    const World *world = motion->world;
    if (player->grounded) {
        player->air_ticks = 0;
        return motion_frame_of(motion, player->ground);
    }
    const Platform *platform = level_platform(world->level, player->entity.frame);
    if (!platform || tethers->count || (walked && platform_tilts(platform))) return 0;
    count_tick(&player->air_ticks);
    bool follows = player->air_ticks <= world_ticks(world, world->tuning.platform.max_air_time) &&
                   is_beneath(motion, platform);
    return follows ? player->entity.frame : 0;
}

// Without the second case, a pit between steep slopes would be a trap.
static bool can_jump(const Motion *motion, const Player *player) {
    return player->grounded || (motion->velocity.y < LAUNCH_SPEED && ground_cradles(motion));
}

// It adds to the velocity along the ground. A loose body underfoot is kicked the other way.
static void jump(Motion *motion, const Player *player, bool on_foot) {
    const World *world = motion->world;
    Entity *loose = loose_body(world, player->ground);
    if (loose) body_push(world, loose, vec3(0, -world->tuning.walk.jump_speed, 0), player->entity.id);
    if (!on_foot && !loose) motion->velocity.y = max_of(motion->velocity.y, 0);
    motion->velocity.y += world->tuning.walk.jump_speed;
}

static void report_squeeze(World *world, Player *player, Vec3 position) {
    world_emit(world, (Event){.type = EVENT_SQUEEZED,
                              .actor = player->entity.id,
                              .serial = ++player->mishaps,
                              .point = position});
    // Straight to the kind, since this is damage that a client can predict.
    world_kind_of(world, &player->entity)
        ->hurt(world, &player->entity, 0, world->tuning.health.squeeze_damage);
}

static void move(World *world, Player *player, Intent *intent) {
    if (intent->carried) {
        set_ground(player, NULL);
        return;
    }
    const Tuning *tuning = &world->tuning;
    Motion motion;
    motion_begin(&motion, world, &player->entity, player_shape());
    motion_prepare(&motion, vec3(0.05, player->grounded ? 2 * tuning->walk.step_height : 0.05, 0.05));
    Tethers tethers;
    tethers_begin(&tethers, &motion, player, intent);
    double speed_before = vec3_distance(motion.velocity, tethers_reference_velocity(&tethers));

    Vec3 wish = input_wish(&intent->input);
    Footing footing = footing_of(world, player);
    bool on_foot = player->grounded && rising_speed(&motion, footing.slope) < LAUNCH_SPEED &&
                   !loose_body(world, footing.body);
    bool skidding = on_foot && accelerate_on_ground(&motion, &footing, intent, wish);
    if (!on_foot) steer_in_air(&motion, player, &tethers, wish);
    bool jumps = (intent->input.pressed & BUTTON_JUMP) && can_jump(&motion, player);
    if (jumps) jump(&motion, player, on_foot);
    on_foot = on_foot && !jumps;
    tethers_pull(&tethers, &motion, player, on_foot);
    motion_cap_speed(&motion, tethers_reference_velocity(&tethers), speed_before);

    Slide touched;
    touched.count = 0;
    if (on_foot && tethers.count)
        on_foot = !tethers_would_lift(&tethers, &motion) &&
                  rising_speed(&motion, footing.slope) <= tuning->gravity * world->dt;
    if (on_foot)
        walk(&motion, player, &tethers, footing, skidding);
    else
        fly(&motion, player, &tethers, &touched);
    // A jump that meets other ground at once, as at the foot of a ramp, leaves that instead.
    if (jumps && player->grounded && !loose_body(world, player->ground)) {
        motion.velocity.y = along_slope(motion.velocity, player->ground_slope).y + tuning->walk.jump_speed;
        set_ground(player, NULL);
    }
    tethers_finish(&tethers, &motion, player, &touched);
    if (tethers.hauled) set_ground(player, NULL);
    motion_cap_speed(&motion, tethers_reference_velocity(&tethers), speed_before);

    if (!vec3_is_zero(wish) && !intent->guided) turn_toward(world, &player->entity, wish);
    bool resting =
        player->grounded && (on_foot || !tethers_hold(&tethers)) && !loose_body(world, player->ground);
    motion_end(&motion, next_frame(&motion, player, &tethers, on_foot),
               resting ? &player->ground_slope : NULL);
    shove_by_aircraft(world, &player->entity, motion.start);
    if (motion.squeezed) report_squeeze(world, player, motion.position);
}

static void restart(World *world, Player *player) {
    (void)world;
    set_ground(player, NULL);
    player->air_ticks = 0;
}

static const Field FIELDS[] = {
    {FIELD(Player, grounded), STREAM_RARELY}, {FIELD(Player, air_ticks)},    {FIELD(Player, ground)},
    {FIELD(Player, ground_normal)},           {FIELD(Player, ground_slope)}, {0},
};

static const TuningKey KEYS[] = {
    TUNING(gravity, 20, 0, 200, "m/s²", "Downward acceleration of players and crates"),
    TUNING(max_speed, 80, 1, 1000, "m/s", "Speed cap, relative to the anchor or the carrier"),
    TUNING(overspeed_decay, 30, 0, 10000, "m/s²", "How fast speed inherited above the cap is lost"),
    TUNING(ground_normal_y, GROUND_NORMAL_Y, 0.2, 0.99, "share",
           "Least upward part of a surface's normal that makes it ground"),
    TUNING(walk.speed, 7, 0, 200, "m/s", "Speed on foot, and the most that steering adds in free air"),
    TUNING(walk.acceleration, 60, 0, 10000, "m/s²", "Starting and stopping on foot"),
    TUNING(walk.skid_friction, 25, 0, 10000, "m/s²", "Slowing on the ground above walking speed"),
    TUNING(walk.jump_speed, 7.5, 0, 200, "m/s", "Upward speed of a jump"),
    TUNING(walk.step_height, 0.35, 0, 1.5, "m", "Tallest step that is walked up"),
    TUNING(walk.turn_rate, 720, 0, 100000, "degrees/s", "How fast the body turns toward its movement"),
    TUNING(walk.air_acceleration, 18, 0, 1000, "m/s²", "Steering in the air without a taut rope"),
    TUNING(platform.max_air_time, 2, 0, 60, "s",
           "Time in the air after which a jump stops following its platform"),
    {0},
};

const Mechanic WALK_MECHANIC = {
    .name = "walk", .tuning = KEYS, .player_fields = FIELDS, .ability = move, .restart = restart};
