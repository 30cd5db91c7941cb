#include "mechanics/crate.h"

#include "mechanics/ground.h"
#include "mechanics/tumble.h"
#include "movement/momentum.h"
#include "movement/shove.h"

static void place(World *world, Entity *entity, const Placement *placement) {
    (void)world;
    Vec3 size = vec3_max(placement->size, vec3_splat(BODY_SIZE_MIN));
    entity->position = placement->position;
    entity->yaw = wrap_degrees(placement->yaw);
    entity->half_size = grid_to_vec3(grid_from_vec3(vec3_scale(size, 0.5)));
}

static void start_again(World *world, Entity *entity) {
    EntityId owner = entity->owner;
    if (!world_place_again(world, entity)) return;
    entity->owner = owner;
    Pose pose = entity_pose(world->level, entity, world_moment(world, 0));
    shove_players(world, entity, &pose);
}

static void step(World *world, Entity *entity) {
    Crate *crate = (Crate *)entity;
    const Player *holder = world_find_kind(world, KIND_PLAYER, crate->holder);
    if (!holder || player_grip(world, holder)->held_crate != entity->id) crate->holder = 0;
    double friction = crate_tuning(&world->tuning)->friction;
    Tumble result = tumble(world, entity, crate->holder, friction, &crate->still_ticks);
    if (result != TUMBLE_RESTS || crate->holder) world_stir(world, entity);
    if (result == TUMBLE_IS_LOST) start_again(world, entity);
}

// ---- Grabbing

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
    double vertical =
        fabs(local.y) - half.y - (player_height(player) / 2 - min_of(0.1, player_height(player) / 4));
    return (Stance){vec3_turn(vec3(0, 0, -1), turn), local.z - half.z - player_radius(player),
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
        &scenery, (Ray){from, vec3_add_scaled(from, stance->inward, stance->gap + player_radius(player)), 0},
        &contact);
}

typedef struct {
    const World *world;
    Player *player;
    Vec3 position;
    double reach, cheapest;
} Choice;

static void consider_crate(void *context, Entity *crate) {
    Choice *choice = context;
    const World *world = choice->world;
    if (((const Crate *)crate)->holder || crate->loose) return;
    // Of a stack, the crate on the player's own floor.
    double height = entity_position(world->level, crate, world_moment(world, 0)).y - crate->half_size.y -
                    (choice->position.y - player_height(choice->player) / 2);
    double radius = player_radius(choice->player);
    for (uint32_t face = 0; face < FACES; face++) {
        Stance stance = stance_at(world, choice->player, crate, face);
        double cost = max_of(stance.gap, 0) + fabs(height);
        if (stance.gap < -radius / 2 || stance.gap > choice->reach || stance.astray > radius / 2) continue;
        if (cost >= choice->cheapest || !can_touch(world, choice->player, crate, &stance)) continue;
        choice->cheapest = cost;
        *player_grip(world, choice->player) = (Grip){crate->id, (uint8_t)face};
    }
}

static void take_nearest(const World *world, Player *player, double reach) {
    Vec3 position = entity_position(world->level, &player->entity, world_moment(world, 0));
    Aabb around = aabb_around(position, vec3_splat(reach + player_height(player)));
    bodies_visit(world, KIND_CRATE, &around, 0, consider_crate,
                 &(Choice){world, player, position, reach, 1e300});
}

static void let_go(World *world, Player *player) {
    Grip *grip = player_grip(world, player);
    if (!grip->held_crate) return;
    Crate *crate = world_find_kind(world, KIND_CRATE, grip->held_crate);
    if (crate && crate->holder == player->entity.id) crate->holder = 0;
    *grip = (Grip){0};
}

static void grab(World *world, Player *player, Intent *intent) {
    const Walker *walker = player_walker(world, player);
    if (!(intent->input.held & BUTTON_GRAB) || !walker->grounded || loose_body(world, walker->ground)) {
        let_go(world, player);
        return;
    }
    const CrateTuning *tuning = crate_tuning(intent->tuning);
    const Grip *grip = player_grip(world, player);
    if (!grip->held_crate) take_nearest(world, player, tuning->grab_reach);
    Crate *crate = world_find_kind(world, KIND_CRATE, grip->held_crate);
    Stance stance = crate ? stance_at(world, player, &crate->entity, grip->held_face) : (Stance){0};
    if (!crate || crate->entity.loose || stance.gap > tuning->grab_reach + HOLD_SLACK ||
        stance.astray > HOLD_SLACK) {
        let_go(world, player);
        return;
    }
    crate->holder = player->entity.id;
    entity_claim(world, &crate->entity, player->entity.id, true);

    // Whichever of the two is held up, the other waits for it.
    double push_speed = tuning->push_speed, too_far = stance.gap - ARMS_LENGTH;
    double speed = vec3_dot(input_wish(&intent->input), stance.inward) * push_speed;
    double share = clamp(1 - (speed > 0 ? too_far : -too_far) / ARMS_GIVE, 0, 1);
    Vec3 velocity = vec3_scale(stance.inward, speed * share);
    Vec3 before = entity_relative_velocity(world, &crate->entity);
    velocity.y = before.y;
    entity_set_relative_velocity(world, &crate->entity, velocity);
    bool internal;
    Entity *under = base_under_pusher(world, walker->ground, &crate->entity, &internal);
    if (under && !internal) body_push(world, under, vec3_sub(before, velocity), player->entity.id);
    intent->guided = true;
    intent->guided_velocity =
        vec3_scale(stance.inward, speed + clamp(too_far * ARMS_STIFFNESS, -push_speed, push_speed));
}

// ---- The mechanic

static const Field FIELDS[] = {
    {FIELD(Entity, velocity), STREAM_VELOCITY, 16},
    {FIELD(Entity, position), STREAM_POSITION, GRID_STEPS},
    {FIELD(Entity, asleep), STREAM_RARELY},
    {FIELD(Entity, owner), STREAM_RARELY},
    {FIELD(Crate, holder), STREAM_RARELY},
    {FIELD(Entity, frame), STREAM_RARELY},
    {FIELD(Entity, yaw), STREAM_RARELY, 256},
    {FIELD(Entity, teleports), STREAM_RARELY},
    {FIELD(Entity, half_size), STREAM_RARELY, GRID_STEPS},
    {FIELD(Entity, handled), .value_max = 1},
    {FIELD(Entity, loose), .value_max = 1},
    {FIELD(Crate, still_ticks)},
    {0},
};

static const EntityKind CRATE_KIND = {
    .name = "crate",
    .plural = "crates",
    .number = KIND_CRATE,
    .size = sizeof(Crate),
    .fields = FIELDS,
    .prediction = PREDICT_BODY,
    .traits = TRAIT_SOLID | TRAIT_HOOKABLE | TRAIT_DRAGGABLE | TRAIT_TARGET | TRAIT_FALLS,
    .rests = true,
    .slots_spare = 32,
    .placing = {.count_max = 4096,
                .size_min = BODY_SIZE_MIN,
                .size_max = BODY_SIZE_MAX,
                .place = place,
                .settle = tumble_settle},
    .step = step,
    .removed = drop_what_it_bore,
};

static const Field GRIP_FIELDS[] = {
    {FIELD(Grip, held_crate), STREAM_RARELY, .essential = true},
    {FIELD(Grip, held_face)},
    {0},
};

#define KEY(member) TUNING_KEY(CrateTuning, crate, member)

static const TuningKey KEYS[] = {
    {KEY(friction), 12, 0, 1000, "m/s²", "Slowing of a crate that slides on the ground", .shared = true},
    {KEY(push_speed), 2.5, 0, 20, "m/s", "Pushing and pulling a held crate"},
    {KEY(grab_reach), 0.8, 0.3, 10, "m", "Widest gap across which a crate is grabbed"},
    {0},
};

const Mechanic CRATE_MECHANIC = {
    .name = "crate",
    .tuning = KEYS,
    .buttons = (const Button[]){{"grab", BUTTON_GRAB, .grips = true}, {0}},
    .kind = &CRATE_KIND,
    .part_size = sizeof(Grip),
    .part_fields = GRIP_FIELDS,
    .move = grab,
    .restart = let_go,
    .solo = true,
};
