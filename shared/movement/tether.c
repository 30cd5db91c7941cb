#include "movement/tether.h"

#include "movement/rope.h"
#include "movement/rope_obstruction.h"

#define TAUT_SLACK 0.02
// A rope steeper than 30 degrees takes a walker's weight.
#define LIFTING_SINE 0.5
// Wraps may not eat the whole rope.
#define FREE_LENGTH_MIN 0.5

// Two ropes disagree, and take turns until they settle.
enum { TWO_ROPE_PASSES = 12 };

// NOLINTBEGIN(bugprone-macro-parentheses): `tether` is being declared
#define FOR_EACH_TETHER(tether, tethers)                                                                     \
    for (Tether *tether = (tethers)->items; tether < (tethers)->items + (tethers)->count; tether++)

// NOLINTEND(bugprone-macro-parentheses)

static int passes_for(const Tethers *tethers) {
    return tethers->count > 1 ? TWO_ROPE_PASSES : 1;
}

void tethers_begin(Tethers *tethers, const Motion *motion, const Player *player, const Intent *intent) {
    const World *world = motion->world;
    tethers->count = 0;
    tethers->corrected = 0;
    for (uint32_t hand = 0; hand < HANDS; hand++) {
        const Rope *rope = &player->ropes[hand];
        RopeLine line;
        if (!rope->attached || !rope_line(world, rope, &line)) continue;
        Tether *tether = &tethers->items[tethers->count++];
        RopePivot pivot = rope_pivot(world, rope, &line);
        *tether = (Tether){.hand = hand,
                           .rope = rope,
                           .pivot = pivot.end,
                           .pivot_start = pivot.start,
                           .pivot_velocity = vec3_sub(pivot.velocity, motion->carrier_velocity),
                           .reel_rate = intent->reel_rates[hand]};
        tether->outward = vec3_normalize(vec3_sub(motion->start, tether->pivot_start));
        tether->distance = vec3_distance(motion->start, tether->pivot_start);
        tether->length = max_of(rope->length - line.wrapped_length, min_of(rope->length, FREE_LENGTH_MIN));
        // What the wraps hold beyond the length is stretch that has been used.
        double left = rope->length + world->tuning.rope.elastic_stretch - line.wrapped_length;
        tether->limit = max_of(left, tether->length);
    }
}

static bool is_taut(const Tether *tether) {
    return tether->distance >= tether->length - TAUT_SLACK;
}

const Tether *tethers_first_taut(const Tethers *tethers) {
    for (uint32_t i = 0; i < tethers->count; i++)
        if (is_taut(&tethers->items[i])) return &tethers->items[i];
    return NULL;
}

static Vec3 move_end(const Motion *motion) {
    return vec3_add_scaled(motion->position, motion->velocity, motion->world->dt);
}

static double assist_acceleration(const Tether *tether, const Motion *motion) {
    const World *world = motion->world;
    const Tuning *tuning = &world->tuning;
    Vec3 relative = vec3_sub(motion->velocity, tether->pivot_velocity);
    double inward = is_taut(tether) ? tuning->rope.nudge_acceleration : 0;
    if (tether->rope->ticks < world_ticks(world, tuning->rope.pull_time) ||
        vec3_length(relative) < tuning->rope.pull_below_speed)
        inward += tuning->rope.pull_acceleration;
    double stretch = tether->distance - tether->length;
    if (tuning->rope.elastic_stretch > 0 && stretch > 0) {
        // Stiffer than these, one tick's pull would overshoot and feed the bounce.
        double stiffness = min_of(tuning->rope.elastic_stiffness, 1 / (world->dt * world->dt));
        double damping = min_of(tuning->rope.elastic_damping, 1 / world->dt);
        inward += max_of(stiffness * stretch + damping * vec3_dot(relative, tether->outward), 0);
    }
    return inward;
}

static void drag(Tether *tether, const Motion *motion, Entity *body, bool braced) {
    const World *world = motion->world;
    double excess = vec3_distance(move_end(motion), tether->pivot) - tether->length;
    if (excess <= 1e-6) return;
    RopeLine line;
    rope_line(world, tether->rope, &line);
    Vec3 toward = line.count > 1 ? vec3_normalize(vec3_sub(line.points[1], line.points[0])) : tether->outward;
    double speed = min_of(excess * world->tick_rate * (braced ? 1 : 0.5),
                          world->tuning.crate.drag_acceleration * world->dt);
    entity_claim(body, motion->entity->id, true);
    entity_set_relative_velocity(world, body,
                                 vec3_add_scaled(entity_relative_velocity(world, body), toward, speed));
    if (line.count > 1) return;
    tether->pivot = vec3_add_scaled(tether->pivot, toward, speed * world->dt);
    tether->pivot_velocity = vec3_add_scaled(tether->pivot_velocity, toward, speed);
}

void tethers_pull(Tethers *tethers, Motion *motion, bool braced) {
    FOR_EACH_TETHER (tether, tethers) {
        double inward = assist_acceleration(tether, motion);
        motion->velocity = vec3_add_scaled(motion->velocity, tether->outward, -inward * motion->world->dt);
        Entity *body = rope_draggable_body(motion->world, tether->rope);
        if (body) drag(tether, motion, body, braced);
    }
}

bool tethers_would_lift(const Tethers *tethers, const Motion *motion) {
    for (uint32_t i = 0; i < tethers->count; i++) {
        const Tether *tether = &tethers->items[i];
        if (tether->outward.y < -LIFTING_SINE &&
            vec3_distance(move_end(motion), tether->pivot) > tether->length + 1e-6)
            return true;
    }
    return motion->velocity.y > motion->world->tuning.gravity * motion->world->dt;
}

// A rope can only pull along itself, so the correction runs along where it lay at the start of the tick.
// Projecting toward the pivot instead would bleed the swing's energy away.
static Vec3 correction(const Tether *tether, Vec3 end) {
    // Reeling, and stretch left from earlier ticks, are taken up afterwards, where they cannot become
    // velocity. Otherwise a short rope would whirl its holder, and two ropes would be a catapult.
    double limit = max_of(tether->limit, tether->distance);
    Vec3 offset = vec3_sub(end, tether->pivot);
    double excess = vec3_length_squared(offset) - limit * limit;
    if (excess <= 0) return VEC3_ZERO;
    double along = vec3_dot(offset, tether->outward);
    if (along <= 0 || along * along < excess) return vec3_sub(vec3_limit(offset, limit), offset);
    return vec3_scale(tether->outward, -excess / (along + sqrt(along * along - excess)));
}

void tethers_restrain(Tethers *tethers, Motion *motion) {
    const World *world = motion->world;
    Vec3 total = VEC3_ZERO, end = move_end(motion);
    for (int pass = 0; pass < passes_for(tethers); pass++) {
        FOR_EACH_TETHER (tether, tethers) {
            Vec3 change = correction(tether, vec3_add(end, total));
            total = vec3_add(total, change);
            tether->restrained |= !vec3_is_zero(change);
        }
    }
    total = vec3_limit(total, world->tuning.rope.max_correction);
    tethers->corrected = vec3_length(total);
    motion->velocity = vec3_add_scaled(motion->velocity, total, world->tick_rate);
}

// Returns false if the cap on the correction, rather than a wall, may have left a rope too long.
static bool take_up_stretch(Tethers *tethers, Motion *motion) {
    Vec3 goal = motion->position;
    for (int pass = 0; pass < passes_for(tethers); pass++) {
        FOR_EACH_TETHER (tether, tethers) {
            goal = vec3_add(tether->pivot, vec3_limit(vec3_sub(goal, tether->pivot), tether->limit));
        }
    }
    Vec3 delta = vec3_sub(goal, motion->position);
    double cap = max_of(motion->world->tuning.rope.max_correction - tethers->corrected, 0);
    double wanted = vec3_length(delta);
    if (wanted < 1e-7) return true;
    Slide slide;
    mover_slide(&motion->mover, motion->position, vec3_limit(delta, cap), SLIDE_FREE, &slide);
    motion->position = slide.position;
    tethers->corrected += min_of(wanted, cap);
    return wanted <= cap || slide.count > 0;
}

static void remove_outward_velocity(Tethers *tethers, Motion *motion) {
    for (int pass = 0; pass < passes_for(tethers); pass++) {
        FOR_EACH_TETHER (tether, tethers) {
            Vec3 offset = vec3_sub(motion->position, tether->pivot), outward = vec3_normalize(offset);
            if (!tether->restrained && vec3_length(offset) < tether->limit - 1e-6) continue;
            double speed = vec3_dot(vec3_sub(motion->velocity, tether->pivot_velocity), outward);
            double excess = max_of(speed - max_of(tether->reel_rate, 0), 0);
            motion->velocity = vec3_add_scaled(motion->velocity, outward, -excess);
        }
    }
}

void tethers_finish(Tethers *tethers, Motion *motion, Player *player, const Slide *touched) {
    if (!tethers->count) return;
    World *world = motion->world;
    bool settled = take_up_stretch(tethers, motion) || touched->count > 0;
    remove_outward_velocity(tethers, motion);
    motion_clip(motion, touched, SLIDE_FREE); // walls win
    FOR_EACH_TETHER (tether, tethers) {
        double stretch = vec3_distance(motion->position, tether->pivot) - tether->limit;
        if (settled && stretch > world->tuning.rope.break_stretch)
            rope_release(world, player, tether->hand, REASON_BROKEN);
        else
            rope_meet_obstructions(world, player, tether->hand, (Ray){motion->start, tether->pivot_start, 0},
                                   motion->position);
    }
}
