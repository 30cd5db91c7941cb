// Taking hold of a crate, and pushing or pulling it along the axis of the face that was grabbed.
#include "entities/crate.h"
#include "movement/momentum.h"

// Player and crate each make their own swept move, one after the other, and this is the room for that.
#define ARMS_LENGTH 0.25
#define ARMS_GIVE 0.1
#define ARMS_STIFFNESS 20.0 // 1/s
#define HOLD_SLACK 0.4

enum { FACES = 4 };

// The player, as seen from one side of a crate.
typedef struct {
    Vec3 inward;   // in the world
    double gap;    // between the capsule and the face
    double astray; // how far the player is beside, above or below the face
} Stance;

static Stance stance_at(const World *world, const Player *player, const Entity *crate, uint32_t face) {
    Moment now = world_moment(world, 0);
    SinCos turn = sincos_degrees(entity_yaw(world->level, crate, now) + 90.0 * face);
    Vec3 offset = vec3_sub(entity_position(world->level, &player->entity, now),
                           entity_position(world->level, crate, now));
    Vec3 local = vec3_unturn(offset, turn), half = crate->half_size;
    if (face % 2) half = vec3(half.z, half.y, half.x);
    double vertical = fabs(local.y) - half.y - (PLAYER_HEIGHT / 2 - 0.1);
    return (Stance){vec3_turn(vec3(0, 0, -1), turn), local.z - half.z - PLAYER_RADIUS,
                    max_of(fabs(local.x) - half.x, 10 * vertical)};
}

static bool can_touch(const World *world, const Player *player, const Entity *crate, const Stance *stance) {
    Vec3 from = entity_position(world->level, &player->entity, world_moment(world, 0));
    // At the crate's own height, or else a low one could not be reached under what stands on it.
    double middle = entity_position(world->level, crate, world_moment(world, 0)).y;
    from.y = move_toward(middle, from.y, crate->half_size.y - SEAM_HEIGHT);
    Scenery scenery = scenery_solid(world, crate->id);
    Contact contact;
    return !scenery_cast_ray(
        &scenery, (Ray){from, vec3_add_scaled(from, stance->inward, stance->gap + PLAYER_RADIUS), 0},
        &contact);
}

typedef struct {
    const World *world;
    Player *player;
    Vec3 position;
    double cheapest;
} Choice;

static void consider_crate(void *context, Entity *crate) {
    Choice *choice = context;
    const World *world = choice->world;
    if (((const Crate *)crate)->holder || crate->loose) return;
    // Of a stack, the crate on the player's own floor.
    double height = entity_position(world->level, crate, world_moment(world, 0)).y - crate->half_size.y -
                    (choice->position.y - PLAYER_HEIGHT / 2);
    for (uint32_t face = 0; face < FACES; face++) {
        Stance stance = stance_at(world, choice->player, crate, face);
        double cost = max_of(stance.gap, 0) + fabs(height);
        if (stance.gap < -PLAYER_RADIUS / 2 || stance.gap > world->tuning.crate.grab_reach ||
            stance.astray > PLAYER_RADIUS / 2)
            continue;
        if (cost >= choice->cheapest || !can_touch(world, choice->player, crate, &stance)) continue;
        choice->cheapest = cost;
        choice->player->held_crate = crate->id;
        choice->player->held_face = (uint8_t)face;
    }
}

static void take_nearest(const World *world, Player *player) {
    Vec3 position = entity_position(world->level, &player->entity, world_moment(world, 0));
    bodies_visit(world, KIND_CRATE, &(Aabb){position, position},
                 world->tuning.crate.grab_reach + PLAYER_HEIGHT, consider_crate,
                 &(Choice){world, player, position, 1e300});
}

static void let_go(World *world, Player *player) {
    Crate *crate = world_find_kind(world, KIND_CRATE, player->held_crate);
    if (crate && crate->holder == player->entity.id) crate->holder = 0;
    player->held_crate = 0;
    player->held_face = 0;
}

static void grab(World *world, Player *player, Intent *intent) {
    if (!(intent->input.held & BUTTON_GRAB) || !player->grounded || loose_body(world, player->ground)) {
        let_go(world, player);
        return;
    }
    if (!player->held_crate) take_nearest(world, player);
    Crate *crate = world_find_kind(world, KIND_CRATE, player->held_crate);
    Stance stance = crate ? stance_at(world, player, &crate->entity, player->held_face) : (Stance){0};
    if (!crate || crate->entity.loose || stance.gap > world->tuning.crate.grab_reach + HOLD_SLACK ||
        stance.astray > HOLD_SLACK) {
        let_go(world, player);
        return;
    }
    crate->holder = player->entity.id;
    entity_claim(&crate->entity, player->entity.id, true);

    // Whichever of the two is held up, the other waits for it.
    double push_speed = world->tuning.crate.push_speed, too_far = stance.gap - ARMS_LENGTH;
    double speed = vec3_dot(input_wish(&intent->input), stance.inward) * push_speed;
    double share = clamp(1 - (speed > 0 ? too_far : -too_far) / ARMS_GIVE, 0, 1);
    Vec3 velocity = vec3_scale(stance.inward, speed * share);
    Vec3 before = entity_relative_velocity(world, &crate->entity);
    velocity.y = before.y;
    entity_set_relative_velocity(world, &crate->entity, velocity);
    bool internal;
    Entity *under = base_under_pusher(world, player->ground, &crate->entity, &internal);
    if (under && !internal) body_push(world, under, vec3_sub(before, velocity), player->entity.id);
    intent->guided = true;
    intent->guided_velocity =
        vec3_scale(stance.inward, speed + clamp(too_far * ARMS_STIFFNESS, -push_speed, push_speed));
}

static const Field FIELDS[] = {
    {FIELD(Player, held_crate), STREAM_RARELY},
    {FIELD(Player, held_face)},
    {0},
};

static const TuningKey KEYS[] = {
    TUNING(crate.push_speed, 2.5, 0, 20, "m/s", "Pushing and pulling a held crate"),
    TUNING(crate.grab_reach, 0.8, 0.3, 10, "m", "Widest gap across which a crate is grabbed"),
    {0},
};

const Mechanic GRAB_MECHANIC = {
    .name = "grab", .tuning = KEYS, .player_fields = FIELDS, .ability = grab, .restart = let_go};
