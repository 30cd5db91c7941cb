// A rope is a limit on the distance from its pivot, which is the anchor or the last wrap.
//
// Moving and then projecting back onto the limit bleeds a swing's energy away. RATTLE does not. Before the
// move, it pulls along the rope as it lay at the start of the tick, just enough for the move to end on the
// limit. After the move, it removes the velocity along the rope as it lies then. Whatever else leaves the
// rope too long, such as reeling or a wall, is taken up as a change of position that never becomes velocity.
#include "mechanics/tether.h"

#include <assert.h>

#include "mechanics/rope_obstruction.h"
#include "mechanics/rope_wraps.h"
#include "movement/momentum.h"

#define TAUT_SLACK 0.02
// A rope steeper than 30 degrees takes a walker's weight.
#define LIFTING_SINE 0.5
// Nearer to a crate than this, a player leans on it.
#define LEANING_GAP 0.1
// How fast a player and a loose body close on each other to take up stretch, in m/s.
#define RECOVERY_SPEED 1.0
// The most that keeping a swing's energy speeds it up in a tick, so that rounding never starts one.
#define SPEED_UP_MAX 1.05

// Two ropes disagree, and take turns until they settle.
enum { TWO_ROPE_PASSES = 12 };

// NOLINTBEGIN(bugprone-macro-parentheses): `tether` is being declared
#define FOR_EACH_TETHER(tether, tethers)                                                                     \
    for (Tether *tether = (tethers)->items; tether < (tethers)->items + (tethers)->count; tether++)

// NOLINTEND(bugprone-macro-parentheses)

static int passes_for(const Tethers *tethers) {
    return tethers->count > 1 ? TWO_ROPE_PASSES : 1;
}

static bool may_wrap(const Motion *motion) {
    return rope_tuning(motion->tuning)->obstruction == OBSTRUCTION_WRAP;
}

// The way that the rope pulls its anchor.
static Vec3 pull_on_anchor(const Tether *tether) {
    const RopeNode *nodes = tether->path.nodes;
    return rope_path_is_wrapped(&tether->path) ? vec3_normalize(vec3_sub(nodes[1].contact, nodes[0].contact))
                                               : tether->outward;
}

// Finds the free end from the path.
static void measure(Tether *tether, const Motion *motion) {
    const RopePath *path = &tether->path;
    tether->pivot = rope_path_pivot(path)->contact;
    tether->length = tether->rope->length - rope_path_wrapped_length(path);
    tether->limit = tether->length + rope_tuning(motion->tuning)->elastic_stretch;
    Vec3 velocity = tether->anchor_velocity;
    tether->paying_out = 0;
    if (rope_path_is_wrapped(path)) {
        tether->paying_out = vec3_dot(velocity, pull_on_anchor(tether));
        Vec3 end = path->nodes[path->count - 1].contact;
        velocity = vec3_scale(vec3_normalize(vec3_sub(end, tether->pivot)), tether->paying_out);
    }
    tether->pivot_velocity = vec3_sub(velocity, motion->carrier_velocity);
}

static void lay_path(Tether *tether, const Motion *motion, const RopeAnchor *anchor) {
    RopePath *path = &tether->path;
    if (!may_wrap(motion)) {
        path->overflowed = false;
        path->count = 2;
        path->nodes[0] = (RopeNode){anchor->end, anchor->end};
        path->nodes[1] = (RopeNode){motion->start, motion->start};
        return;
    }
    rope_wraps_reroot(motion->world, tether->rope, anchor->start, motion->start);
    rope_wraps_load(motion->world, tether->rope, anchor->end, motion->start, path);
    if (!tether->rope->body) return;
    rope_path_move_anchor(path, anchor->end);
    rope_path_tighten(path);
}

// Returns the rate. A rope that attached beyond the maximum, late or on a moving body, reels itself in.
static double reel(const World *world, const RopeTuning *tuning, const Player *player, Rope *rope,
                   uint32_t held) {
    double before = rope->length, target = min_of(before, tuning->max_length);
    bool in = held & BUTTON_REEL_IN, out = held & BUTTON_REEL_OUT;
    if (in && !out) target = min_of(target, tuning->min_length + player_excess(&player->entity).y);
    if (out && !in) target = tuning->max_length;
    rope->length = move_toward(before, target, tuning->reel_speed * world->dt);
    return (rope->length - before) * world->tick_rate;
}

void tethers_begin(Tethers *tethers, const Motion *motion, Player *player, uint32_t held) {
    const World *world = motion->world;
    Rope *ropes = player_ropes(world, player);
    tethers->tuning = rope_tuning(motion->tuning);
    tethers->count = 0;
    tethers->corrected = 0;
    tethers->hauled = false;
    for (uint32_t hand = 0; hand < HANDS; hand++) {
        Rope *rope = &ropes[hand];
        RopeAnchor anchor;
        if (rope_is_on_player(rope)) {
            reel(world, tethers->tuning, player, rope, held);
            continue;
        }
        if (!rope->attached || !rope_anchor(world, motion->tuning, rope, &anchor)) continue;
        Tether *tether = &tethers->items[tethers->count];
        tether->hand = hand;
        tether->rope = rope;
        tether->body = movable_body(world, rope->body);
        tether->anchor_start = anchor.start;
        tether->anchor_velocity = anchor.velocity;
        tether->reel_rate = reel(world, tethers->tuning, player, rope, held);
        tether->restrained = false;
        lay_path(tether, motion, &anchor);
        if (tether->path.overflowed) {
            rope_release(motion->world, player, hand, REASON_TOO_MANY_WRAPS);
            continue;
        }
        tethers->count++;
        measure(tether, motion);
        tether->was_wrapped = rope_path_is_wrapped(&tether->path);
        Vec3 offset = vec3_sub(motion->start, tether->was_wrapped ? tether->pivot : anchor.start);
        tether->outward = vec3_normalize(offset);
        tether->distance = vec3_length(offset);
    }
}

static bool is_taut(const Tether *tether) {
    return tether->distance >= tether->length - TAUT_SLACK;
}

static bool is_on_loose_body(const Tether *tether) {
    return tether->body && tether->body->loose;
}

const Tether *tethers_first_taut(const Tethers *tethers) {
    for (uint32_t i = 0; i < tethers->count; i++)
        if (is_taut(&tethers->items[i]) && !tethers->items[i].body) return &tethers->items[i];
    return NULL;
}

Vec3 tethers_limit_steering(const Tethers *tethers, Vec3 wish) {
    for (const Tether *tether = tethers->items; tether < tethers->items + tethers->count; tether++) {
        if (!tether->body) continue;
        if (tether->body->loose || is_taut(tether)) return VEC3_ZERO;
        Vec3 away = vec3_normalize(vec3_flat(tether->outward));
        wish = vec3_add_scaled(wish, away, -max_of(vec3_dot(wish, away), 0));
    }
    return wish;
}

static Vec3 move_end(const Motion *motion) {
    return vec3_add_scaled(motion->position, motion->velocity, motion->world->dt);
}

static double assist_acceleration(const RopeTuning *tuning, const Tether *tether, const Motion *motion) {
    const World *world = motion->world;
    Vec3 relative = vec3_sub(motion->velocity, tether->pivot_velocity);
    double inward = is_taut(tether) ? tuning->nudge_acceleration : 0;
    if (tether->rope->ticks < world_ticks(world, tuning->pull_time) ||
        vec3_length(relative) < tuning->pull_below_speed)
        inward += tuning->pull_acceleration;
    double stretch = tether->distance - tether->length;
    if (tuning->elastic_stretch > 0 && stretch > 0) {
        // Stiffer than these, one tick's pull would overshoot and feed the bounce.
        double stiffness = min_of(tuning->elastic_stiffness, 1 / (world->dt * world->dt));
        double damping = min_of(tuning->elastic_damping, 1 / world->dt);
        inward += max_of(stiffness * stretch + damping * vec3_dot(relative, tether->outward), 0);
    }
    return inward;
}

// Tells the ropes on a body that its velocity has changed. Its own move is still to come.
static void note_push(Tethers *tethers, const Motion *motion, const Entity *body, Vec3 change) {
    FOR_EACH_TETHER (tether, tethers) {
        if (tether->body != body) continue;
        RopeNode *anchor = &tether->path.nodes[0];
        anchor->contact = vec3_add_scaled(anchor->contact, change, motion->world->dt);
        tether->anchor_velocity = vec3_add(tether->anchor_velocity, change);
        measure(tether, motion);
    }
}

// The other half of a pull that has changed the player's velocity by `change`.
static void react(Tethers *tethers, Tether *tether, const Motion *motion, Vec3 change) {
    if (vec3_is_zero(change)) return;
    Vec3 reaction = rope_path_is_wrapped(&tether->path)
                        ? vec3_scale(pull_on_anchor(tether), vec3_length(change))
                        : vec3_negate(change);
    entity_claim(motion->world, tether->body, motion->entity->id, true);
    body_push(motion->world, tether->body, reaction, motion->entity->id);
    note_push(tethers, motion, tether->body, reaction);
}

// With no ground at either end, the player and the body give way alike.
static bool shares_pull(const Tethers *tethers, const Tether *tether) {
    return tethers->airborne && is_on_loose_body(tether);
}

// A stack that the player leans on, or hops on, cannot come to them. Pulling it would only drive both along.
static bool pulls_on_own_stack(const Tether *tether, const Motion *motion) {
    const Vec3 ways[] = {vec3(0, -tether->rope->length, 0),
                         vec3_scale(vec3_normalize(vec3_flat(tether->outward)), -LEANING_GAP)};
    bool internal = false;
    for (size_t i = 0; i < COUNT_OF(ways) && !internal; i++) {
        Contact contact;
        if (mover_sweep(&motion->mover, motion->position, ways[i], &contact))
            base_under_pusher(motion->world, contact.body, tether->body, &internal);
    }
    return internal;
}

// One end or both have the ground to pull against. What the body does not give, the player must.
static void drag(Tethers *tethers, Tether *tether, Motion *motion, EntityId ground, bool braced) {
    const World *world = motion->world;
    double excess = vec3_distance(move_end(motion), tether->pivot) - tether->length;
    if (excess <= 1e-6) return;
    if (pulls_on_own_stack(tether, motion)) return;
    bool internal = false;
    Entity *under = braced ? base_under_pusher(world, ground, tether->body, &internal) : NULL;
    if (internal) return;
    double speed = min_of(excess * world->tick_rate * (braced && !under ? 1 : 0.5),
                          tethers->tuning->drag_acceleration * world->dt);
    Vec3 change = vec3_scale(pull_on_anchor(tether), speed);
    EntityId player = motion->entity->id;
    entity_claim(world, tether->body, player, true);
    body_push(world, tether->body, vec3(0, change.y, 0), player);
    body_push(world, body_base(world, tether->body), vec3_flat(change), player);
    if (under) body_push(world, under, vec3_scale(vec3_flat(tether->outward), -speed), player);
    // Reeling would otherwise give the body a velocity, and the player only a new position.
    if (!braced) motion->velocity = vec3_add_scaled(motion->velocity, tether->outward, -speed);
    note_push(tethers, motion, tether->body, change);
}

static double energy_of(const Motion *motion, Vec3 velocity) {
    return vec3_length_squared(vec3_add(velocity, motion->carrier_velocity)) / 2 +
           motion->gravity * motion->position.y;
}

void tethers_pull(Tethers *tethers, Motion *motion, EntityId ground, bool braced) {
    if (!tethers->count) return;
    FOR_EACH_TETHER (tether, tethers) {
        Vec3 assist = vec3_scale(tether->outward,
                                 -assist_acceleration(tethers->tuning, tether, motion) * motion->world->dt);
        motion->velocity = vec3_add(motion->velocity, assist);
        if (is_on_loose_body(tether) && !braced)
            react(tethers, tether, motion, assist);
        else if (tether->body)
            drag(tethers, tether, motion, ground, braced);
    }
    Vec3 kept = motion->velocity;
    FOR_EACH_TETHER (tether, tethers) {
        double outward = vec3_dot(vec3_sub(kept, tether->pivot_velocity), tether->outward);
        if (tether->distance + outward * motion->world->dt >= tether->limit)
            kept = vec3_add_scaled(kept, tether->outward, -max_of(outward, 0));
    }
    tethers->energy = energy_of(motion, kept);
}

bool tethers_would_lift(const Tethers *tethers, const Motion *motion) {
    for (uint32_t i = 0; i < tethers->count; i++) {
        const Tether *tether = &tethers->items[i];
        if (tether->outward.y < -LIFTING_SINE &&
            vec3_distance(move_end(motion), tether->pivot) > tether->length + 1e-6)
            return true;
    }
    return false;
}

// The way that the rope can move the player outward. On foot, that is along the ground.
static Vec3 way_out(const Tethers *tethers, Vec3 outward) {
    return tethers->airborne ? outward : vec3_normalize(vec3_reject(outward, tethers->ground_normal));
}

// The move would end at `offset` from the pivot, and a pull of s along `outward` must bring that to the
// limit:
//
//     |offset - s outward|² = limit²,  so  s² - 2 along s + excess = 0
//
// The smaller root is written in the form that does not cancel.
static Vec3 correction(const Tethers *tethers, const Tether *tether, Vec3 end, double limit) {
    Vec3 offset = vec3_sub(end, tether->pivot);
    double excess = vec3_length_squared(offset) - limit * limit;
    if (excess <= 0) return VEC3_ZERO;
    Vec3 outward = way_out(tethers, tethers->airborne ? tether->outward : offset);
    double along = vec3_dot(offset, outward);
    if (along <= 0 || along * along < excess) return vec3_sub(vec3_limit(offset, limit), offset);
    return vec3_scale(outward, -excess / (along + sqrt(along * along - excess)));
}

// Reeling, and stretch left from earlier ticks, wait until after the move. Otherwise a short rope would whirl
// its holder, and two ropes would be a catapult. But only velocity can be shared with a loose body.
static double limit_for_move(const Tethers *tethers, const Tether *tether, double dt) {
    double closing = shares_pull(tethers, tether) ? max_of(-tether->reel_rate, 0) + RECOVERY_SPEED : 0;
    return max_of(max_of(tether->limit, tether->distance + (tether->paying_out - closing) * dt), 0);
}

void tethers_restrain(Tethers *tethers, Motion *motion, const Vec3 *slope) {
    if (!tethers->count) return;
    tethers->airborne = !slope;
    if (slope) tethers->ground_normal = vec3_normalize(vec3_sub(VEC3_UP, *slope));
    const World *world = motion->world;
    double cap = tethers->tuning->max_correction;
    Vec3 total = VEC3_ZERO, end = move_end(motion);
    for (int pass = 0; pass < passes_for(tethers); pass++) {
        FOR_EACH_TETHER (tether, tethers) {
            Vec3 change =
                correction(tethers, tether, vec3_add(end, total), limit_for_move(tethers, tether, world->dt));
            if (shares_pull(tethers, tether)) {
                change = vec3_limit(vec3_scale(change, 0.5), max_of(cap - vec3_length(total), 0));
                react(tethers, tether, motion, vec3_scale(change, world->tick_rate));
            }
            total = vec3_add(total, change);
            tether->restrained |= !vec3_is_zero(change);
        }
    }
    total = vec3_limit(total, cap);
    tethers->corrected = vec3_length(total);
    motion->velocity = vec3_add_scaled(motion->velocity, total, world->tick_rate);
}

static void follow_player(Tethers *tethers, const Motion *motion) {
    FOR_EACH_TETHER (tether, tethers) {
        RopePath *path = &tether->path;
        if (!may_wrap(motion)) {
            path->nodes[1] = (RopeNode){motion->position, motion->position};
        } else if (!vec3_is_zero(vec3_sub(path->nodes[path->count - 1].point, motion->position))) {
            rope_path_move_player(path, motion->position);
            rope_path_tighten(path);
            measure(tether, motion);
        }
    }
}

static double stretch_of(const Tether *tether, const Motion *motion) {
    return vec3_distance(motion->position, tether->pivot) - tether->limit;
}

// Whether going a body's length along a surface would bring the player to where it ends.
static bool leads_round(const Motion *motion, Vec3 normal, Vec3 way) {
    const Mover *mover = &motion->mover;
    Vec3 aside = vec3_scale(way, 2 * mover->shape.extent.y);
    Contact contact;
    if (mover_sweep(mover, motion->position, aside, &contact)) aside = vec3_scale(aside, contact.fraction);
    return !mover_sweep(mover, vec3_add(motion->position, aside),
                        vec3_scale(normal, -mover->shape.radius / 2), &contact);
}

// The rope holds the capsule's centre, so no pull along it gets the rest of the capsule past an edge. While a
// player is reeled against one, the reel moves them along the surface instead: the way that the rope bends
// round it, or else up.
static bool haul_round_edge(Tether *tether, Motion *motion, const Slide *blocked) {
    if (tether->reel_rate >= 0 || stretch_of(tether, motion) <= 0) return false;
    const RopePath *path = &tether->path;
    Vec3 pull = vec3_sub(tether->pivot, motion->position), normal = blocked->contacts[0].normal;
    for (uint32_t i = 1; i < blocked->count; i++)
        if (vec3_dot(blocked->contacts[i].normal, pull) < vec3_dot(normal, pull))
            normal = blocked->contacts[i].normal;
    const Vec3 hints[] = {rope_path_is_wrapped(path) ? rope_path_outward(path, path->count - 2) : VEC3_ZERO,
                          VEC3_UP};
    for (size_t i = 0; i < COUNT_OF(hints); i++) {
        Vec3 along = vec3_reject(hints[i], normal), way = vec3_normalize(along);
        if (vec3_length(along) < 0.01 || !leads_round(motion, normal, way)) continue;
        double reeled = -tether->reel_rate * motion->world->dt;
        double step = reeled + max_of(vec3_dot(vec3_sub(motion->start, motion->position), way), 0);
        Slide slide;
        mover_slide(&motion->mover, motion->position, vec3_scale(way, step), SLIDE_FREE, &slide);
        if (vec3_distance(slide.position, motion->position) < step / 2) continue;
        motion->position = slide.position;
        motion->velocity =
            vec3_add_scaled(motion->velocity, way, max_of(-vec3_dot(motion->velocity, way), 0));
        tether->rope->length += reeled;
        return true;
    }
    return false;
}

// A haul takes up no stretch, and must not bring the rope that does it near breaking, so the reel slips.
static void slip_reels(Tethers *tethers, const Motion *motion) {
    FOR_EACH_TETHER (tether, tethers) {
        measure(tether, motion);
        double excess = max_of(stretch_of(tether, motion) - tethers->tuning->break_stretch / 2, 0);
        tether->rope->length += clamp(tethers->tuning->max_length - tether->rope->length, 0, excess);
        measure(tether, motion);
    }
}

// Returns false if the cap on the correction, rather than a wall, may have left a rope too long.
static bool take_up_stretch(Tethers *tethers, Motion *motion) {
    Vec3 goal = motion->position;
    for (int pass = 0; pass < passes_for(tethers); pass++) {
        FOR_EACH_TETHER (tether, tethers) {
            if (shares_pull(tethers, tether)) continue;
            goal =
                vec3_add(tether->pivot, vec3_limit(vec3_sub(goal, tether->pivot), max_of(tether->limit, 0)));
        }
    }
    Vec3 delta = vec3_sub(goal, motion->position);
    double cap = max_of(tethers->tuning->max_correction - tethers->corrected, 0);
    double wanted = vec3_length(delta), allowed = min_of(wanted, cap);
    if (wanted < 1e-7) return true;
    Slide slide;
    mover_slide(&motion->mover, motion->position, vec3_limit(delta, cap), SLIDE_FREE, &slide);
    tethers->corrected += allowed;
    if (slide.count && vec3_dot(vec3_sub(slide.position, motion->position), delta) < allowed * wanted / 2) {
        FOR_EACH_TETHER (tether, tethers) {
            tethers->hauled = tethers->hauled || haul_round_edge(tether, motion, &slide);
        }
    }
    if (!tethers->hauled) motion->position = slide.position;
    follow_player(tethers, motion);
    if (tethers->hauled) slip_reels(tethers, motion);
    return wanted <= cap || slide.count > 0;
}

static void remove_outward_velocity(Tethers *tethers, Motion *motion) {
    for (int pass = 0; pass < passes_for(tethers); pass++) {
        FOR_EACH_TETHER (tether, tethers) {
            if (!tether->restrained && stretch_of(tether, motion) < -1e-6) continue;
            Vec3 outward = vec3_normalize(vec3_sub(motion->position, tether->pivot));
            double speed = vec3_dot(vec3_sub(motion->velocity, tether->pivot_velocity), outward);
            double excess = max_of(speed - max_of(tether->reel_rate, 0), 0);
            Vec3 way = way_out(tethers, outward);
            if (!tethers->airborne)
                excess = min_of(excess / max_of(vec3_dot(way, outward), 1e-9),
                                vec3_length(motion->velocity) + excess);
            Vec3 change = vec3_scale(way, shares_pull(tethers, tether) ? -excess / 2 : -excess);
            motion->velocity = vec3_add(motion->velocity, change);
            if (shares_pull(tethers, tether)) react(tethers, tether, motion, change);
        }
    }
}

// RATTLE takes the pivot to stay where it is for the tick, but wraps come, go and slide. Neither they nor a
// fixed anchor do any work, so the speed is set from the energy that the move began with. A wall may have
// taken some of it.
static void keep_energy(Tethers *tethers, Motion *motion, bool touched) {
    bool wrapped = false;
    FOR_EACH_TETHER (tether, tethers) {
        if (tether->reel_rate != 0 || !vec3_is_zero(tether->anchor_velocity)) return;
        wrapped |= tether->was_wrapped || rope_path_is_wrapped(&tether->path);
    }
    if (!wrapped || !tethers_hold(tethers)) return;
    Vec3 velocity = vec3_add(motion->velocity, motion->carrier_velocity);
    double speed = sqrt(2 * max_of(tethers->energy - motion->gravity * motion->position.y, 0));
    velocity = vec3_limit(vec3_scale(velocity, touched ? 1 : SPEED_UP_MAX), speed);
    motion->velocity = vec3_sub(velocity, motion->carrier_velocity);
}

// Why the rope must go, if it must.
static Reason keep_rope(const RopeTuning *tuning, const Tether *tether, const Motion *motion,
                        bool may_break) {
    const World *world = motion->world;
    Rope *rope = tether->rope;
    assert(tether->path.count >= 2);
    if (!may_wrap(motion)) rope_wraps_clear(rope, tether->path.nodes[0].contact);
    Reason trouble =
        may_wrap(motion) ? rope_wraps_store(rope, &tether->path, (uint32_t)tuning->max_wraps) : REASON_NONE;
    if (trouble == REASON_TOO_MANY_WRAPS) return trouble;
    if (may_break && stretch_of(tether, motion) > tuning->break_stretch) return REASON_BROKEN;
    if (tuning->obstruction == OBSTRUCTION_IGNORE ||
        (!trouble && !rope_is_obstructed(world, motion->tuning, rope, &tether->path, tether->anchor_start,
                                         motion->start))) {
        rope->blocked_ticks = 0;
        return REASON_NONE;
    }
    count_tick(&rope->blocked_ticks);
    return rope->blocked_ticks > world_ticks(world, tuning->obstruction_grace) ? REASON_OBSTRUCTED
                                                                               : REASON_NONE;
}

void tethers_finish(Tethers *tethers, Motion *motion, Player *player, const Slide *touched) {
    if (!tethers->count) return;
    follow_player(tethers, motion);
    bool settled = take_up_stretch(tethers, motion) || touched->count > 0;
    remove_outward_velocity(tethers, motion);
    if (tethers->airborne) keep_energy(tethers, motion, touched->count > 0);
    motion_clip(motion, touched, SLIDE_FREE); // walls win
    FOR_EACH_TETHER (tether, tethers) {
        Reason reason = keep_rope(tethers->tuning, tether, motion, settled && !tethers->hauled);
        if (reason) rope_release(motion->world, player, tether->hand, reason);
    }
}
