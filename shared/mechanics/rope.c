#include "mechanics/rope.h"

#include <string.h>

#include "mechanics/aim_assist.h"
#include "mechanics/rope_wraps.h"
#include "movement/momentum.h"

#define GRAZING_SINE 0.1
// Watchers are sent a rope's length in steps of this.
#define LENGTH_STEP 0.125

const char *const REASON_NAMES[] = {"none",           "out_of_range", "no_surface", "not_hookable",
                                    "obstructed",     "outside_aim",  "cooldown",   "bad_length",
                                    "bad_release",    "let_go",       "broken",     "anchor_gone",
                                    "too_many_wraps", "interrupted",  NULL};

const EventType EVENT_HOOK_ATTACHED = {"hook_attached", "the body", "the anchor", "hand"};
const EventType EVENT_HOOK_REFUSED = {"hook_refused", .value = "hand", .reasons = REASON_NAMES};
const EventType EVENT_HOOK_RELEASED = {"hook_released", "the body", .value = "hand", .reasons = REASON_NAMES};
const EventType EVENT_HOOK_MISSED = {"hook_missed", .value = "hand"};
static const EventType CUE_HOOK = {"hook", .point = "the player", .value = "hand", .is_cue = true};
static const EventType CUE_RELEASE = {"release", .point = "the player", .value = "hand", .is_cue = true};

// ---- Claims. A client names the point that it saw, and the server judges that by what the client saw.

static Scenery seen_by(const World *world, const Player *player, uint16_t view_lag) {
    return (Scenery){
        .world = world,
        .platforms = true,
        .traits = TRAIT_HOOKABLE | TRAIT_SOLID | TRAIT_TOWABLE,
        .ignore = player->entity.id,
        .viewer = player->entity.id,
        .lag_ticks = view_lag / (double)LAG_STEPS,
    };
}

// Where the player stood when the claim's own tick began, or failing that where they are now.
static Vec3 eye_of(const World *world, const Player *player, uint16_t late_ticks) {
    Entity then;
    if (late_ticks && entity_as_seen(world, &player->entity, 0, late_ticks + 1, &then))
        return entity_position(world->level, &then, world_moment(world, -(double)late_ticks));
    return entity_position(world->level, &player->entity, world_moment(world, 0));
}

Reason hook_claim_check(const World *world, const RopeTuning *tuning, const Player *player, uint32_t hand,
                        const Input *input) {
    const Claim *claim = &input->claims[hand];
    bool adrift = claim->late_ticks == CLAIM_ADRIFT, late = claim->late_ticks > 0;
    uint16_t late_ticks = adrift ? 0 : claim->late_ticks;
    if (!hand_is_ready(world, tuning, &player_ropes(world, player)[hand], 0)) return REASON_COOLDOWN;

    Scenery scenery = seen_by(world, player, late ? claim->late_view_lag : input->view_lag);
    scenery.late_ticks = late_ticks;
    Collider body;
    if (!scenery_find(&scenery, claim->body, &body)) return REASON_NO_SURFACE;
    Vec3 eye = eye_of(world, player, late_ticks),
         point = pose_to_world(&body.pose, grid_to_vec3(claim->point));
    double distance = vec3_distance(eye, point);
    if (distance > tuning->max_length + 1 / GRID_STEPS) return REASON_OUT_OF_RANGE;

    Shape speck = shape_sphere(0);
    Contact contact = CONTACT_NONE;
    if (!collider_nearest(&body, &speck, point, tuning->surface_tolerance, &contact))
        return REASON_NO_SURFACE;
    if (!surface_is_hookable(world, contact.body, contact.surface)) return REASON_NOT_HOOKABLE;
    if (scenery_cast_ray(&scenery, (Ray){eye, point, tuning->surface_tolerance}, &contact))
        return REASON_OBSTRUCTED;

    // The aim and the length were true somewhere else. Neither gains a cheat anything: one is free to choose,
    // and the other is never used.
    if (adrift) return REASON_NONE;
    double along_aim = vec3_dot(vec3_sub(point, eye), aim_direction(late ? claim->late_aim : input->aim));
    if (along_aim < distance * sincos_degrees(tuning->aim_cone).cos) return REASON_OUTSIDE_AIM;
    if (fabs(claim->length / GRID_STEPS - distance) > tuning->length_tolerance) return REASON_BAD_LENGTH;
    return REASON_NONE;
}

static Claim claim_on(const Scenery *scenery, EntityId id, Vec3 eye, Vec3 point) {
    Collider body;
    if (!scenery_find(scenery, id, &body)) return (Claim){0};
    return (Claim){
        .made = true,
        .body = id,
        .point = grid_from_vec3(pose_to_local(&body.pose, point)),
        .length = round_to_int(vec3_distance(eye, point) * GRID_STEPS),
    };
}

Claim hook_claim_at(const World *world, const RopeTuning *tuning, const Player *player, Vec3 point,
                    uint16_t view_lag) {
    Scenery scenery = seen_by(world, player, view_lag);
    Mover speck;
    scenery_mover(&scenery, shape_sphere(0), &speck);
    Contact nearest;
    bool found = mover_nearest(&speck, point, tuning->surface_tolerance, &nearest);
    return claim_on(&scenery, found ? nearest.body : 0, eye_of(world, player, 0), point);
}

Claim hook_claim_assisted(const World *world, const RopeTuning *tuning, const Player *player, Aim aim,
                          uint16_t view_lag, Vec3 *point) {
    Scenery scenery = seen_by(world, player, view_lag);
    Vec3 eye = eye_of(world, player, 0);
    double cone = min_of(tuning->assist_cone, 0.9 * tuning->aim_cone);
    Contact contact;
    if (!aim_assist(&scenery, eye, aim, cone, tuning->max_length, &contact)) return (Claim){0};
    if (point) *point = contact.point;
    // Rounding may sink the point into its face. Seen edge on, the rest of the body would then hide it.
    bool grazing = vec3_dot(vec3_normalize(vec3_sub(eye, contact.point)), contact.normal) < GRAZING_SINE;
    return claim_on(&scenery, contact.body, eye,
                    vec3_add_scaled(contact.point, contact.normal, grazing ? 1 / GRID_STEPS : 0));
}

static void fill_in_claims(const World *world, const Player *player, Input *input) {
    for (Claim *claim = input->claims; claim < input->claims + HANDS; claim++) {
        if (claim->request == CLAIM_AS_IT_IS) continue;
        Tuning scratch;
        const RopeTuning *tuning = rope_tuning(player_tuning(world, player, &scratch));
        int32_t length = claim->length;
        *claim = claim->request == CLAIM_BY_AIM
                     ? hook_claim_assisted(world, tuning, player, input->aim, input->view_lag, NULL)
                     : hook_claim_at(world, tuning, player, grid_to_vec3(claim->point), input->view_lag);
        if (length > 0) claim->length = length;
    }
}

// ---- Attached ropes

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
    const Rope *rope = &player_ropes(world, player)[hand];
    RopeLine line;
    if (!rope->attached || !rope_line(world, rope, &line)) return false;
    Vec3 position = entity_position(world->level, &player->entity, world_moment(world, 0));
    rope_wraps_load(world, rope, line.points[0], position, path);
    return true;
}

bool rope_anchor(const World *world, const Tuning *tuning, const Rope *rope, RopeAnchor *anchor) {
    Pose pose;
    bool exists = body_pose(world, rope->body, &pose);
    Vec3 point = pose_to_world(&pose, grid_to_vec3(rope->anchor));
    Vec3 velocity = body_velocity_at(world, rope->body, point);
    // A movable body takes its step after the player's, so its own part of the motion is still to come.
    const Entity *body = movable_body(world, rope->body);
    if (body) point = vec3_add_scaled(point, entity_relative_velocity(world, body), world->dt);
    *anchor = (RopeAnchor){vec3_add_scaled(point, velocity, -world->dt), point, velocity};
    if (body && body->loose) {
        anchor->end.y -= tuning->gravity * world->dt * world->dt / 2;
        anchor->velocity.y -= tuning->gravity * world->dt;
    }
    return exists;
}

static void emit(World *world, const Player *player, uint32_t hand, Event event) {
    event.actor = player->entity.id;
    event.serial = rope_serial(player_ropes(world, player), hand);
    event.value = (int32_t)hand;
    world_emit(world, event);
}

// The anchor and length are left as they are: clearing them would cost every watcher bytes.
void rope_release(World *world, Player *player, uint32_t hand, Reason reason) {
    Rope *rope = &player_ropes(world, player)[hand];
    if (!rope->attached) return;
    rope->attached = false;
    rope->wrap_count = 0;
    rope->reeling = 0;
    rope->ticks = rope->blocked_ticks = 0;
    memset(rope->wraps, 0, sizeof rope->wraps);
    rope->root = (GridPoint){0};
    emit(world, player, hand,
         (Event){.type = &EVENT_HOOK_RELEASED, .reason = (uint8_t)reason, .subject = rope->body});
    emit(world, player, hand, cue_at(world, &CUE_RELEASE, &player->entity));
}

void ropes_release_from(World *world, EntityId body) {
    FOR_EACH_ENTITY (player, world, KIND_PLAYER)
        for (uint32_t hand = 0; hand < HANDS && !player->ghost; hand++)
            if (player_ropes(world, (Player *)player)[hand].body == body)
                rope_release(world, (Player *)player, hand, REASON_ANCHOR_GONE);
}

// By name, since walking depends on ropes.
static bool is_grounded(const World *world, const Player *player) {
    return field_value(layout_find(world->pools[KIND_PLAYER].layout, "walk.grounded"), player, 0) != 0;
}

static bool suspends(const World *world, const Player *player) {
    const Rope *ropes = player_ropes(world, player);
    return (ropes[0].attached || ropes[1].attached) && !is_grounded(world, player);
}

static void award_release_bonus(const World *world, const RopeTuning *tuning, Player *player,
                                const Rope *rope, const RopeLine *line) {
    if (tuning->release_bonus == 0 || is_grounded(world, player) ||
        rope->ticks < world_ticks(world, tuning->release_bonus_hold_time))
        return;
    Vec3 position = entity_position(world->level, &player->entity, world_moment(world, 0));
    Vec3 outward = vec3_normalize(vec3_sub(position, line->points[line->count - 1]));
    Vec3 velocity = entity_relative_velocity(world, &player->entity), along = vec3_reject(velocity, outward);
    double bonus = clamp(tuning->release_bonus_max_speed - vec3_length(along), 0, tuning->release_bonus);
    entity_set_relative_velocity(world, &player->entity,
                                 vec3_add_scaled(velocity, vec3_normalize(along), bonus));
}

static void press(World *world, Player *player, uint32_t hand, const Intent *intent) {
    const Input *input = &intent->input;
    Rope *rope = &player_ropes(world, player)[hand];
    const Claim *claim = &input->claims[hand];
    Reason refusal =
        claim->made ? hook_claim_check(world, rope_tuning(intent->tuning), player, hand, input) : REASON_NONE;
    bool accepted = claim->made && !refusal;

    rope->presses++;
    if (!accepted) {
        emit(world, player, hand,
             (Event){.type = claim->made ? &EVENT_HOOK_REFUSED : &EVENT_HOOK_MISSED,
                     .reason = (uint8_t)refusal});
        return;
    }
    *rope = (Rope){.attached = true, .presses = rope->presses, .body = claim->body, .anchor = claim->point};
    if (rope_is_on_player(rope)) rope->anchor = (GridPoint){0};
    RopeLine line;
    RopeAnchor anchor;
    rope_line(world, rope, &line);
    rope_anchor(world, intent->tuning, rope, &anchor);
    // Both ends at the same instant. Otherwise the first tick would yank by the anchor's travel.
    Vec3 position = entity_position(world->level, &player->entity, world_moment(world, -1));
    rope->length = vec3_distance(position, anchor.start);
    // They may have moved already, or not yet, so the rope starts with room for either.
    if (rope_is_on_player(rope)) rope->length += vec3_length(anchor.velocity) * world->dt;
    rope_wraps_start(world, rope, anchor.start, position);
    emit(world, player, hand,
         (Event){.type = &EVENT_HOOK_ATTACHED, .subject = rope->body, .point = line.points[0]});
    emit(world, player, hand, cue_at(world, &CUE_HOOK, &player->entity));
}

static void handle_ropes(World *world, Player *player, Intent *intent) {
    const Input *input = &intent->input;
    Rope *ropes = player_ropes(world, player);
    for (uint32_t hand = 0; hand < HANDS; hand++) {
        Rope *rope = &ropes[hand];
        count_tick(&rope->ticks);
        // A tap within one tick still attaches for that tick.
        bool was_attached = rope->attached;
        if (input->pressed & hand_button(hand)) press(world, player, hand, intent);
        if (!rope->attached) continue;
        if (rope_is_on_player(rope))
            rope->reeling = (int8_t)(!!(input->held & BUTTON_REEL_OUT) - !!(input->held & BUTTON_REEL_IN));
        RopeLine line;
        if (!rope_line(world, rope, &line)) {
            rope_release(world, player, hand, REASON_ANCHOR_GONE);
        } else if (was_attached && !(input->held & hand_button(hand))) {
            award_release_bonus(world, rope_tuning(intent->tuning), player, rope, &line);
            rope_release(world, player, hand, REASON_LET_GO);
        }
    }
}

static void restart(World *world, Player *player) {
    for (uint32_t hand = 0; hand < HANDS; hand++) {
        rope_release(world, player, hand, REASON_INTERRUPTED);
        player_ropes(world, player)[hand].ticks = UINT16_MAX;
    }
}

// A body that shoves is as firm as a wall.
static void break_if_stretched(World *world, Player *player) {
    Vec3 position = entity_position(world->level, &player->entity, world_moment(world, 0));
    for (uint32_t hand = 0; hand < HANDS; hand++) {
        const Rope *rope = &player_ropes(world, player)[hand];
        RopeLine line;
        if (!rope->attached || rope_is_on_player(rope) || !rope_line(world, rope, &line)) continue;
        Tuning scratch;
        const RopeTuning *tuning = rope_tuning(player_tuning(world, player, &scratch));
        double span = line.wrapped_length + vec3_distance(line.points[line.count - 1], position);
        if (span > rope->length + tuning->elastic_stretch + tuning->break_stretch)
            rope_release(world, player, hand, REASON_BROKEN);
    }
}

// Watchers know a rope only roughly. It is taken to hang straight from its last wrap, to be taut if it nearly
// is, and to be reeling if it is getting shorter.
static void resume(const World *world, Player *player, Rope *rope) {
    RopeLine line;
    rope->ticks = world_ticks(world, 60);
    if (rope_is_on_player(rope) || !rope_line(world, rope, &line)) return;
    Vec3 pivot = line.points[line.count - 1],
         position = entity_position(world->level, &player->entity, world_moment(world, -1));
    if (rope->wrap_count)
        *rope = (Rope){true, .ticks = rope->ticks, .anchor = grid_from_vec3(pivot),
                       .length = rope->length - line.wrapped_length};
    rope_wraps_start(world, rope, pivot, position);
    double distance = vec3_distance(position, pivot);
    if (distance < rope->length - LENGTH_STEP) return;
    rope->length = distance;
    Vec3 outward = vec3_normalize(vec3_sub(position, pivot));
    Vec3 velocity = vec3_sub(entity_velocity(world->level, &player->entity, world_moment(world, 0)),
                             body_velocity_at(world, rope->body, pivot));
    double reel_speed = rope_tuning(&world->tuning)->reel_speed;
    if (fabs(vec3_dot(velocity, outward) + reel_speed) > reel_speed / 4) return;
    rope->reeling = -1;
    entity_set_relative_velocity(
        world, &player->entity,
        vec3_add_scaled(entity_relative_velocity(world, &player->entity), outward, reel_speed));
}

static void reckon(World *world, Player *player, Intent *intent) {
    for (Rope *rope = player_ropes(world, player); rope < player_ropes(world, player) + HANDS; rope++) {
        if (rope->attached && !rope->ticks) resume(world, player, rope);
        if (rope->reeling) intent->input.held |= rope->reeling < 0 ? BUTTON_REEL_IN : BUTTON_REEL_OUT;
    }
    intent->velocity_before = player->entity.velocity;
}

// clang-format off
#define ROPE_FIELDS(hand, length_streaming)                                                \
    {FIELD(Hands, ropes[hand].attached), STREAM_RARELY, .value_max = 1},                    \
    {FIELD(Hands, ropes[hand].anchor), STREAM_RARELY, 64 / GRID_STEPS},                     \
    {FIELD(Hands, ropes[hand].length), length_streaming, 1 / LENGTH_STEP},                  \
    {FIELD(Hands, ropes[hand].body), STREAM_RARELY, .essential = true},                     \
    {FIELD(Hands, ropes[hand].wrap_count), STREAM_RARELY, .value_max = ROPE_WRAPS_MAX},     \
    {FIELD(Hands, ropes[hand].wraps), STREAM_RARELY, 64 / GRID_STEPS},                      \
    {FIELD(Hands, ropes[hand].reeling), STREAM_RARELY},                                     \
    {FIELD(Hands, ropes[hand].root)},                                                       \
    {FIELD(Hands, ropes[hand].presses)},                                                    \
    {FIELD(Hands, ropes[hand].ticks)},                                                      \
    {FIELD(Hands, ropes[hand].blocked_ticks)}
// clang-format on

static const Field FIELDS[] = {ROPE_FIELDS(0, STREAM_OFTEN),
                               ROPE_FIELDS(1, STREAM_RARELY),
                               {FIELD(Hands, is_towed), .value_max = 1},
                               {0}};

static const char *const OBSTRUCTIONS[] = {"release", "wrap", "ignore", NULL};

#define KEY(member) TUNING_KEY(RopeTuning, rope, member)

static const TuningKey KEYS[] = {
    {KEY(max_length), 60, 1, 2000, "m", "Reach of the hook, and the longest rope"},
    {KEY(min_length), 3, 0.5, 2000, "m", "Shortest length that reeling in reaches",
     .at_most = "rope.max_length"},
    {KEY(reel_speed), 8, 0, 200, "m/s", "Reeling in and out"},
    {KEY(cooldown), 0.3, 0, 60, "s", "Wait after a release before that hand hooks again"},
    {KEY(aim_cone), 15, 0.1, 180, "degrees", "Farthest that a hook point may be from the aim"},
    {KEY(assist_cone), 6, 0, 90, "degrees", "Farthest from the aim that aim assist looks"},
    {KEY(surface_tolerance), 0.05, 0.005, 2, "m", "Farthest that a hook point may be from its surface"},
    {KEY(length_tolerance), 0.5, 0.005, 100, "m", "Largest error in a claimed length"},
    {KEY(steer_acceleration), 18, 0, 1000, "m/s²", "Steering on a taut rope"},
    {KEY(steer_max_speed), 30, 0, 1000, "m/s", "Tangential speed beyond which steering adds none"},
    {KEY(release_bonus), 0, 0, 100, "m/s", "Tangential speed added on release"},
    {KEY(release_bonus_hold_time), 0.6, 0.1, 60, "s", "Shortest hold that earns the bonus"},
    {KEY(release_bonus_max_speed), 35, 0, 1000, "m/s", "Tangential speed beyond which the bonus adds none"},
    {KEY(pull_acceleration), 0, 0, 1000, "m/s²", "Assist: pull toward the anchor"},
    {KEY(pull_time), 0.25, 0, 60, "s", "How long that pull lasts after attaching"},
    {KEY(pull_below_speed), 0, 0, 1000, "m/s", "That pull also acts while the swing is slower than this"},
    {KEY(nudge_acceleration), 0, 0, 1000, "m/s²", "Assist: inward nudge while the rope is taut"},
    {KEY(elastic_stretch), 0, 0, 200, "m", "Assist: how far the rope may stretch; 0 is rigid"},
    {KEY(elastic_stiffness), 30, 0, 10000, "1/s²", "Pull of an elastic rope per metre of stretch"},
    {KEY(elastic_damping), 4, 0, 1000, "1/s", "Pull of an elastic rope per m/s outward"},
    {KEY(max_correction), 2, 0.01, 100, "m", "Most that a rope moves its holder in one tick"},
    {KEY(break_stretch), 1, 0.01, 1000, "m", "Stretch at which a rope breaks, when a wall holds the player"},
    {KEY(obstruction), OBSTRUCTION_RELEASE, .help = "What a rope does when something comes between its ends",
     .choices = OBSTRUCTIONS},
    {KEY(max_wraps), ROPE_WRAPS_MAX, 0, ROPE_WRAPS_MAX, "obstacles",
     "Most that a rope wraps on; it lets go at the next", .whole = true},
    {KEY(obstruction_grace), 0.25, 0, 60, "s", "How long an obstructed rope holds before it lets go"},
    {TUNING_KEY(RopeTuning, crate, drag_acceleration), 60, 0, 10000, "m/s²",
     "Hardest that a rope pulls a crate"},
    {0},
};

static const Button BUTTONS[] = {
    {"hook", BUTTON_HOOK, .grips = true},
    {"hook2", BUTTON_HOOK2, .grips = true},
    {"reel_in", BUTTON_REEL_IN},
    {"reel_out", BUTTON_REEL_OUT},
    {0},
};

const Mechanic ROPE_MECHANIC = {
    .name = "rope",
    .tuning = KEYS,
    .buttons = BUTTONS,
    .events = {&EVENT_HOOK_ATTACHED, &EVENT_HOOK_REFUSED, &EVENT_HOOK_RELEASED, &EVENT_HOOK_MISSED, &CUE_HOOK,
               &CUE_RELEASE},
    .part_size = sizeof(Hands),
    .part_fields = FIELDS,
    .complete_input = fill_in_claims,
    .move = handle_ropes,
    .reckon = reckon,
    .suspends = suspends,
    .restart = restart,
    .shoved = break_if_stretched,
    .solo = true,
};
