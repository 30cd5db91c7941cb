#include "movement/hook_claim.h"

#include "movement/aim_assist.h"

#define GRAZING_SINE 0.1

static Scenery seen_by(const World *world, const Player *player, uint16_t view_lag) {
    return (Scenery){
        .world = world,
        .platforms = true,
        .traits = TRAIT_HOOKABLE | TRAIT_SOLID,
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

Reason hook_claim_check(const World *world, const Player *player, uint32_t hand, const Input *input) {
    const Tuning *tuning = &world->tuning;
    const HookClaim *claim = &input->claims[hand];
    bool adrift = claim->late_ticks == CLAIM_ADRIFT, late = claim->late_ticks > 0;
    uint16_t late_ticks = adrift ? 0 : claim->late_ticks;
    if (!hand_is_ready(world, &player->ropes[hand], 0)) return REASON_COOLDOWN;

    Scenery scenery = seen_by(world, player, late ? claim->late_view_lag : input->view_lag);
    scenery.late_ticks = late_ticks;
    Collider body;
    if (!scenery_find(&scenery, claim->body, &body)) return REASON_NO_SURFACE;
    Vec3 eye = eye_of(world, player, late_ticks),
         point = pose_to_world(&body.pose, grid_to_vec3(claim->point));
    double distance = vec3_distance(eye, point);
    if (distance > tuning->rope.max_length + 1 / GRID_STEPS) return REASON_OUT_OF_RANGE;

    Shape speck = shape_sphere(0);
    Contact contact = CONTACT_NONE;
    if (!collider_nearest(&body, &speck, point, tuning->rope.surface_tolerance, &contact))
        return REASON_NO_SURFACE;
    if (!surface_is_hookable(world, contact.body, contact.surface)) return REASON_NOT_HOOKABLE;
    if (scenery_cast_ray(&scenery, (Ray){eye, point, tuning->rope.surface_tolerance}, &contact))
        return REASON_OBSTRUCTED;

    // The aim and the length were true somewhere else. Neither gains a cheat anything: one is free to choose,
    // and the other is never used.
    if (adrift) return REASON_NONE;
    double along_aim = vec3_dot(vec3_sub(point, eye), aim_direction(late ? claim->late_aim : input->aim));
    if (along_aim < distance * sincos_degrees(tuning->rope.aim_cone).cos) return REASON_OUTSIDE_AIM;
    if (fabs(claim->length / GRID_STEPS - distance) > tuning->rope.length_tolerance) return REASON_BAD_LENGTH;
    return REASON_NONE;
}

static HookClaim claim_on(const Scenery *scenery, EntityId id, Vec3 eye, Vec3 point) {
    Collider body;
    if (!scenery_find(scenery, id, &body)) return (HookClaim){0};
    return (HookClaim){
        .made = true,
        .body = id,
        .point = grid_from_vec3(pose_to_local(&body.pose, point)),
        .length = round_to_int(vec3_distance(eye, point) * GRID_STEPS),
    };
}

HookClaim hook_claim_at(const World *world, const Player *player, Vec3 point, uint16_t view_lag) {
    Scenery scenery = seen_by(world, player, view_lag);
    Mover speck;
    scenery_mover(&scenery, shape_sphere(0), &speck);
    Contact nearest;
    bool found = mover_nearest(&speck, point, world->tuning.rope.surface_tolerance, &nearest);
    return claim_on(&scenery, found ? nearest.body : 0, eye_of(world, player, 0), point);
}

HookClaim hook_claim_assisted(const World *world, const Player *player, Aim aim, uint16_t view_lag,
                              Vec3 *point) {
    const Tuning *tuning = &world->tuning;
    Scenery scenery = seen_by(world, player, view_lag);
    Vec3 eye = eye_of(world, player, 0);
    double cone = min_of(tuning->rope.assist_cone, 0.9 * tuning->rope.aim_cone);
    Contact contact;
    if (!aim_assist(&scenery, eye, aim, cone, tuning->rope.max_length, &contact)) return (HookClaim){0};
    if (point) *point = contact.point;
    // Rounding may sink the point into its face. Seen edge on, the rest of the body would then hide it.
    bool grazing = vec3_dot(vec3_normalize(vec3_sub(eye, contact.point)), contact.normal) < GRAZING_SINE;
    return claim_on(&scenery, contact.body, eye,
                    vec3_add_scaled(contact.point, contact.normal, grazing ? 1 / GRID_STEPS : 0));
}
