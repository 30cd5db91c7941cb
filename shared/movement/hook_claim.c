#include "movement/hook_claim.h"

#include "world/scenery.h"

enum { ASSIST_RINGS = 3, ASSIST_RAYS_PER_RING = 8 };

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

static bool is_hookable(const World *world, const Contact *contact) {
    if (world_find(world, contact->body)) return world_traits(world, id_kind(contact->body)) & TRAIT_HOOKABLE;
    return !(contact->surface & SURFACE_UNHOOKABLE);
}

Reason hook_claim_check(const World *world, const Player *player, uint32_t hand, const Input *input) {
    const Tuning *tuning = &world->tuning;
    const HookClaim *claim = &input->claims[hand];
    bool late = claim->late_ticks > 0;
    uint16_t cooldown = world_ticks(world, tuning->rope.cooldown);
    if (player->ropes[hand].attached || player->ropes[hand].ticks < cooldown) return REASON_COOLDOWN;

    Scenery scenery = seen_by(world, player, late ? claim->late_view_lag : input->view_lag);
    scenery.late_ticks = claim->late_ticks;
    Collider body;
    if (!scenery_find(&scenery, claim->body, &body)) return REASON_NO_SURFACE;
    Vec3 eye = eye_of(world, player, claim->late_ticks),
         point = pose_to_world(&body.pose, grid_to_vec3(claim->point));
    double distance = vec3_distance(eye, point);
    if (distance > tuning->rope.max_length + 1 / GRID_STEPS) return REASON_OUT_OF_RANGE;

    Shape speck = shape_sphere(0);
    Contact contact = CONTACT_NONE;
    if (!collider_nearest(&body, &speck, point, tuning->rope.surface_tolerance, &contact))
        return REASON_NO_SURFACE;
    if (!is_hookable(world, &contact)) return REASON_NOT_HOOKABLE;
    if (scenery_cast_ray(&scenery, (Ray){eye, point, tuning->rope.surface_tolerance}, &contact))
        return REASON_OBSTRUCTED;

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

// Ray 0 is the aim itself. Then come rings of growing width, each starting at the top, where anchors are.
static Vec3 assist_direction(Aim aim, double cone, int ray) {
    Vec3 forward = aim_direction(aim);
    if (ray == 0) return forward;
    int ring = 1 + (ray - 1) / ASSIST_RAYS_PER_RING, place = (ray - 1) % ASSIST_RAYS_PER_RING;
    int eighths = place % 2 ? (place + 1) / 2 : -place / 2;
    SinCos around = sincos_degrees(eighths * (360.0 / ASSIST_RAYS_PER_RING));
    SinCos off = sincos_degrees(cone * ring / ASSIST_RINGS);
    Vec3 right = vec3_turn(vec3(1, 0, 0), sincos_degrees(aim.yaw / (double)AIM_STEPS));
    Vec3 sideways = vec3_add_scaled(vec3_scale(vec3_cross(right, forward), around.cos), right, around.sin);
    return vec3_add_scaled(vec3_scale(forward, off.cos), sideways, off.sin);
}

HookClaim hook_claim_assisted(const World *world, const Player *player, Aim aim, uint16_t view_lag,
                              Vec3 *point) {
    const Tuning *tuning = &world->tuning;
    Scenery scenery = seen_by(world, player, view_lag);
    Vec3 eye = eye_of(world, player, 0);
    double cone = min_of(tuning->rope.assist_cone, 0.9 * tuning->rope.aim_cone);
    int rays = cone > 0 ? 1 + ASSIST_RINGS * ASSIST_RAYS_PER_RING : 1;
    for (int i = 0; i < rays; i++) {
        Ray ray = {eye, vec3_add_scaled(eye, assist_direction(aim, cone, i), tuning->rope.max_length), 0};
        Contact contact;
        if (!scenery_cast_ray(&scenery, ray, &contact) || !is_hookable(world, &contact)) continue;
        if (point) *point = contact.point;
        return claim_on(&scenery, contact.body, eye, contact.point);
    }
    return (HookClaim){0};
}
