#include "movement/rope.h"

#include <string.h>

#include "movement/hook_claim.h"
#include "movement/momentum.h"
#include "movement/rope_wraps.h"

void rope_line_from(const Rope *rope, const Pose *body, RopeLine *line) {
    line->count = 1 + rope->wrap_count;
    line->points[0] = pose_to_world(body, grid_to_vec3(rope->anchor));
    line->wrapped_length = 0;
    for (uint32_t i = 1; i < line->count; i++) {
        line->points[i] = grid_to_vec3(rope->wraps[i - 1]);
        line->wrapped_length += vec3_distance(line->points[i - 1], line->points[i]);
    }
}

bool rope_line(const World *world, const Rope *rope, RopeLine *line) {
    Pose body;
    bool exists = body_pose(world, rope->body, &body);
    rope_line_from(rope, &body, line);
    return exists;
}

bool rope_trace(const World *world, const Player *player, uint32_t hand, RopePath *path) {
    const Rope *rope = &player->ropes[hand];
    RopeLine line;
    if (!rope->attached || !rope_line(world, rope, &line)) return false;
    Vec3 position = entity_position(world->level, &player->entity, world_moment(world, 0));
    rope_wraps_load(world, rope, line.points[0], position, path);
    return true;
}

bool rope_anchor(const World *world, const Rope *rope, RopeAnchor *anchor) {
    Pose pose;
    bool exists = body_pose(world, rope->body, &pose);
    Vec3 point = pose_to_world(&pose, grid_to_vec3(rope->anchor));
    Vec3 velocity = body_velocity_at(world, rope->body, point);
    // A movable body takes its step after the player's, so its own part of the motion is still to come.
    const Entity *body = movable_body(world, rope->body);
    if (body) point = vec3_add_scaled(point, entity_relative_velocity(world, body), world->dt);
    *anchor = (RopeAnchor){vec3_add_scaled(point, velocity, -world->dt), point, velocity};
    if (body && body->loose) {
        anchor->end.y -= world->tuning.gravity * world->dt * world->dt / 2;
        anchor->velocity.y -= world->tuning.gravity * world->dt;
    }
    return exists;
}

static void emit(World *world, const Player *player, uint32_t hand, Event event) {
    event.actor = player->entity.id;
    event.serial = rope_serial(player, hand);
    event.value = (int32_t)hand;
    world_emit(world, event);
}

// The anchor and length are left as they are: clearing them would cost every watcher bytes.
void rope_release(World *world, Player *player, uint32_t hand, Reason reason) {
    Rope *rope = &player->ropes[hand];
    if (!rope->attached) return;
    rope->attached = false;
    rope->wrap_count = 0;
    rope->ticks = rope->blocked_ticks = 0;
    memset(rope->wraps, 0, sizeof rope->wraps);
    rope->root = (GridPoint){0};
    emit(world, player, hand,
         (Event){.type = EVENT_HOOK_RELEASED, .reason = (uint8_t)reason, .subject = rope->body});
}

static void award_release_bonus(const World *world, Player *player, const Rope *rope, const RopeLine *line) {
    const Tuning *tuning = &world->tuning;
    if (tuning->rope.release_bonus == 0 || player->grounded ||
        rope->ticks < world_ticks(world, tuning->rope.release_bonus_hold_time))
        return;
    Vec3 position = entity_position(world->level, &player->entity, world_moment(world, 0));
    Vec3 outward = vec3_normalize(vec3_sub(position, line->points[line->count - 1]));
    Vec3 velocity = entity_relative_velocity(world, &player->entity), along = vec3_reject(velocity, outward);
    double bonus =
        clamp(tuning->rope.release_bonus_max_speed - vec3_length(along), 0, tuning->rope.release_bonus);
    entity_set_relative_velocity(world, &player->entity,
                                 vec3_add_scaled(velocity, vec3_normalize(along), bonus));
}

static void press(World *world, Player *player, uint32_t hand, const Input *input) {
    Rope *rope = &player->ropes[hand];
    const HookClaim *claim = &input->claims[hand];
    Reason refusal = claim->made ? hook_claim_check(world, player, hand, input) : REASON_NONE;
    bool accepted = claim->made && !refusal;

    rope->presses++;
    if (!accepted) {
        emit(world, player, hand,
             (Event){.type = claim->made ? EVENT_HOOK_REFUSED : EVENT_HOOK_MISSED,
                     .reason = (uint8_t)refusal});
        return;
    }
    *rope = (Rope){.attached = true, .presses = rope->presses, .body = claim->body, .anchor = claim->point};
    RopeLine line;
    RopeAnchor anchor;
    rope_line(world, rope, &line);
    rope_anchor(world, rope, &anchor);
    // Both ends at the same instant. Otherwise the first tick would yank by the anchor's travel.
    Vec3 position = entity_position(world->level, &player->entity, world_moment(world, -1));
    rope->length = vec3_distance(position, anchor.start);
    rope_wraps_start(world, rope, anchor.start, position);
    emit(world, player, hand,
         (Event){.type = EVENT_HOOK_ATTACHED, .subject = rope->body, .point = line.points[0]});
}

// Returns the rate. A rope that attached beyond the maximum, late or on a moving body, reels itself in.
static double reel(const World *world, Rope *rope, uint16_t held) {
    const Tuning *tuning = &world->tuning;
    double before = rope->length, target = min_of(before, tuning->rope.max_length);
    bool in = held & BUTTON_REEL_IN, out = held & BUTTON_REEL_OUT;
    if (in && !out) target = min_of(target, tuning->rope.min_length);
    if (out && !in) target = tuning->rope.max_length;
    rope->length = move_toward(before, target, tuning->rope.reel_speed * world->dt);
    return (rope->length - before) * world->tick_rate;
}

static void handle_ropes(World *world, Player *player, Intent *intent) {
    const Input *input = &intent->input;
    for (uint32_t hand = 0; hand < HANDS; hand++) {
        Rope *rope = &player->ropes[hand];
        count_tick(&rope->ticks);
        // A tap within one tick still attaches for that tick.
        bool was_attached = rope->attached;
        if (input->pressed & hook_button(hand)) press(world, player, hand, input);
        if (!rope->attached) continue;
        RopeLine line;
        if (!rope_line(world, rope, &line)) {
            rope_release(world, player, hand, REASON_ANCHOR_GONE);
        } else if (was_attached && !(input->held & hook_button(hand))) {
            award_release_bonus(world, player, rope, &line);
            rope_release(world, player, hand, REASON_LET_GO);
        } else {
            intent->reel_rates[hand] = reel(world, rope, input->held);
        }
    }
}

static void restart(World *world, Player *player) {
    for (uint32_t hand = 0; hand < HANDS; hand++) {
        rope_release(world, player, hand, REASON_INTERRUPTED);
        player->ropes[hand].ticks = UINT16_MAX;
    }
}

// clang-format off
#define ROPE_FIELDS(hand, length_streaming)                                                 \
    {FIELD(Player, ropes[hand].attached), STREAM_RARELY},                                   \
    {FIELD(Player, ropes[hand].anchor), STREAM_RARELY, 64 / GRID_STEPS},                    \
    {FIELD(Player, ropes[hand].length), length_streaming, 8},                               \
    {FIELD(Player, ropes[hand].body), STREAM_RARELY},                                       \
    {FIELD(Player, ropes[hand].wrap_count), STREAM_RARELY, .value_max = ROPE_WRAPS_MAX},    \
    {FIELD(Player, ropes[hand].wraps), STREAM_RARELY, 64 / GRID_STEPS},                     \
    {FIELD(Player, ropes[hand].root)},                                                      \
    {FIELD(Player, ropes[hand].presses)},                                                   \
    {FIELD(Player, ropes[hand].ticks)},                                                     \
    {FIELD(Player, ropes[hand].blocked_ticks)}
// clang-format on

static const Field FIELDS[] = {ROPE_FIELDS(0, STREAM_OFTEN), ROPE_FIELDS(1, STREAM_RARELY), {0}};

static const char *const OBSTRUCTIONS[] = {"release", "wrap", "ignore", NULL};

static const TuningKey KEYS[] = {
    TUNING(rope.max_length, 60, 1, 2000, "m", "Reach of the hook, and the longest rope"),
    TUNING(rope.min_length, 3, 0.5, 2000, "m", "Shortest length that reeling in reaches"),
    TUNING(rope.reel_speed, 8, 0, 200, "m/s", "Reeling in and out"),
    TUNING(rope.cooldown, 0.3, 0, 60, "s", "Wait after a release before that hand hooks again"),
    TUNING(rope.aim_cone, 15, 0.1, 180, "degrees", "Farthest that a hook point may be from the aim"),
    TUNING(rope.assist_cone, 6, 0, 90, "degrees", "Farthest from the aim that aim assist looks"),
    TUNING(rope.surface_tolerance, 0.05, 0.005, 2, "m", "Farthest that a hook point may be from its surface"),
    TUNING(rope.length_tolerance, 0.5, 0.005, 100, "m", "Largest error in a claimed length"),
    TUNING(rope.steer_acceleration, 18, 0, 1000, "m/s²", "Steering on a taut rope"),
    TUNING(rope.steer_max_speed, 30, 0, 1000, "m/s", "Tangential speed beyond which steering adds none"),
    TUNING(rope.release_bonus, 0, 0, 100, "m/s", "Tangential speed added on release"),
    TUNING(rope.release_bonus_hold_time, 0.6, 0.1, 60, "s", "Shortest hold that earns the bonus"),
    TUNING(rope.release_bonus_max_speed, 35, 0, 1000, "m/s",
           "Tangential speed beyond which the bonus adds none"),
    TUNING(rope.pull_acceleration, 0, 0, 1000, "m/s²", "Assist: pull toward the anchor"),
    TUNING(rope.pull_time, 0.25, 0, 60, "s", "How long that pull lasts after attaching"),
    TUNING(rope.pull_below_speed, 0, 0, 1000, "m/s",
           "That pull also acts while the swing is slower than this"),
    TUNING(rope.nudge_acceleration, 0, 0, 1000, "m/s²", "Assist: inward nudge while the rope is taut"),
    TUNING(rope.elastic_stretch, 0, 0, 200, "m", "Assist: how far the rope may stretch; 0 is rigid"),
    TUNING(rope.elastic_stiffness, 30, 0, 10000, "1/s²", "Pull of an elastic rope per metre of stretch"),
    TUNING(rope.elastic_damping, 4, 0, 1000, "1/s", "Pull of an elastic rope per m/s outward"),
    TUNING(rope.max_correction, 2, 0.01, 100, "m", "Most that a rope moves its holder in one tick"),
    TUNING(rope.break_stretch, 1, 0.01, 1000, "m",
           "Stretch at which a rope breaks, when a wall holds the player"),
    TUNING_PICK(rope.obstruction, OBSTRUCTION_RELEASE, OBSTRUCTIONS,
                "What a rope does when something comes between its ends"),
    TUNING(rope.max_wraps, ROPE_WRAPS_MAX, 0, ROPE_WRAPS_MAX, "obstacles",
           "Most that a rope wraps on; it lets go at the next"),
    TUNING(rope.obstruction_grace, 0.25, 0, 60, "s", "How long an obstructed rope holds before it lets go"),
    {0},
};

const Mechanic ROPE_MECHANIC = {
    .name = "rope", .tuning = KEYS, .player_fields = FIELDS, .ability = handle_ropes, .restart = restart};
