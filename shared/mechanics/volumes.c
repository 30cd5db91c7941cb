#include "mechanics/volumes.h"

#include "mechanics/walk.h"
#include "world/frame.h"

// In one tick. The earliest are kept.
enum { CROSSINGS_MAX = 32 };

const EventType EVENT_VOLUME_ENTERED = {"volume_entered", NULL, "the player", "volume", EVENT_VALUE_VOLUME};
const EventType EVENT_VOLUME_LEFT = {"volume_left", NULL, "the player", "volume", EVENT_VALUE_VOLUME};

// Where the volumes last saw a player.
typedef struct {
    uint8_t sensed; // was alive then
    uint8_t sensed_teleports;
    uint16_t crossings;                    // tells their events apart
    uint16_t sensed_radius, sensed_height; // in mm
    GridPoint sensed_at;
} Visitor;

typedef struct {
    double when;
    uint32_t volume;
    bool entered, left;
} Crossing;

typedef struct {
    double radius, height;
} Size;

// One player's way through one tick.
typedef struct {
    Visitor *visitor;
    Vec3 last, from, to; // `last` is not `from` after a teleport
    Size size, last_size;
    bool alive, grounded, killed;
    const Volume *volumes, *pad;
    uint32_t count;
    Crossing crossings[CROSSINGS_MAX + 1];
} Passage;

static Size sensed_size(const Visitor *visitor) {
    return (Size){visitor->sensed_radius / 1000.0, visitor->sensed_height / 1000.0};
}

static double touch(const Volume *volume, Vec3 from, Vec3 to, Size size) {
    return volume_touch(volume, from, to, size.radius, size.height);
}

// Ties break by index, so that the order does not depend on the shape of the tree.
static bool comes_before(const Crossing *a, const Crossing *b) {
    return a->when != b->when ? a->when < b->when : a->volume < b->volume;
}

static void note(Passage *passage, Crossing crossing) {
    uint32_t place = passage->count;
    for (; place > 0 && comes_before(&crossing, &passage->crossings[place - 1]); place--)
        passage->crossings[place] = passage->crossings[place - 1];
    passage->crossings[place] = crossing;
    if (passage->count < CROSSINGS_MAX) passage->count++;
}

static void leave_behind(void *context, const Volume *volume) {
    Passage *passage = context;
    if (touch(volume, passage->last, passage->last, passage->last_size) > 1) return;
    if (passage->alive && touch(volume, passage->from, passage->to, passage->size) <= 1) return;
    note(passage, (Crossing){-1, (uint32_t)(volume - passage->volumes), .left = true});
}

static void pass(void *context, const Volume *volume) {
    Passage *passage = context;
    double when = touch(volume, passage->from, passage->to, passage->size);
    if (when > 1) return;
    bool entered =
        !passage->visitor->sensed || touch(volume, passage->last, passage->last, passage->last_size) > 1;
    bool left = touch(volume, passage->to, passage->to, passage->size) > 1;
    if (entered || left)
        note(passage, (Crossing){when, (uint32_t)(volume - passage->volumes), entered, left});
    passage->killed |= volume->kind == VOLUME_KILL_ZONE;
    bool launches = volume->kind == VOLUME_JUMP_PAD && (entered || passage->grounded);
    if (launches && (!passage->pad || volume < passage->pad)) passage->pad = volume;
}

static Aabb reach(Vec3 from, Vec3 to, Size size) {
    return aabb_grow(aabb_between(from, to), vec3_splat(max_of(size.height, PLAYER_DEFAULT_HEIGHT)));
}

static void emit(World *world, Visitor *visitor, Event event) {
    // With the volume in the serial, a wrong prediction does not hide the server's event of another one.
    event.serial = (uint16_t)(++visitor->crossings * (LEVEL_VOLUMES_MAX + 1u) + event.value);
    world_emit(world, event);
}

static void report(World *world, EntityId player, const Passage *passage) {
    for (const Crossing *it = passage->crossings; it < passage->crossings + passage->count; it++) {
        Event event = {&EVENT_VOLUME_ENTERED, player, .value = (int32_t)it->volume,
                       .point = vec3_lerp(passage->from, passage->to, it->when)};
        if (it->entered) emit(world, passage->visitor, event);
        event.type = &EVENT_VOLUME_LEFT;
        event.point = passage->to;
        if (it->left) emit(world, passage->visitor, event);
    }
}

static void launch(const World *world, Player *player, Vec3 velocity) {
    entity_set_frame(world->level, &player->entity, 0, world_moment(world, 0));
    player->entity.velocity = velocity;
    walker_leave_ground(player_walker(world, player));
}

static void cross(World *world, Player *player, Intent *intent) {
    const Level *level = world->level;
    if (level->source.volume_count == 0) return;
    Entity *entity = &player->entity;
    Moment now = world_moment(world, 0);
    GridPoint place = grid_from_vec3(entity_position(level, entity, now));
    Passage passage;
    Visitor *visitor = passage.visitor = mechanic_part(world->ruleset, &VOLUMES_MECHANIC, player);
    passage.grounded = player_walker(world, player)->grounded;
    passage.volumes = level->source.volumes;
    passage.pad = NULL;
    passage.count = 0;
    passage.alive = player->health > 0;
    passage.killed = false;
    passage.from = passage.last = grid_to_vec3(visitor->sensed_at);
    passage.to = grid_to_vec3(place);
    passage.last_size = sensed_size(visitor);
    visitor->sensed_radius = (uint16_t)round_to_int(player_radius(player) * 1000);
    visitor->sensed_height = (uint16_t)round_to_int(player_height(player) * 1000);
    passage.size = sensed_size(visitor);
    double growth = passage.size.height - passage.last_size.height;
    bool resized = growth != 0 || passage.size.radius != passage.last_size.radius;
    passage.from.y += growth / 2; // the feet stayed put
    // A teleport skips what lies between, but not the move that came after it.
    bool jumped = !visitor->sensed || visitor->sensed_teleports != entity->teleports;
    if (jumped) passage.from = vec3_add_scaled(passage.to, entity_velocity(level, entity, now), -world->dt);
    if (visitor->sensed && (jumped || resized || !passage.alive))
        level_visit_volumes(level, reach(passage.last, passage.last, passage.last_size), leave_behind,
                            &passage);
    if (passage.alive)
        level_visit_volumes(level, reach(passage.from, passage.to, passage.size), pass, &passage);
    report(world, entity->id, &passage);

    visitor->sensed = passage.alive;
    visitor->sensed_at = place;
    visitor->sensed_teleports = entity->teleports;
    if (passage.killed)
        world_hurt(world, entity, (Wound){player->health, "kill_zone"});
    else if (passage.pad && !intent->carried)
        launch(world, player, passage.pad->velocity);
}

void volumes_visit_occupied(const World *world, Player *player, OccupiedVisitor *visit, void *context) {
    Visitor *visitor = mechanic_part(world->ruleset, &VOLUMES_MECHANIC, player);
    if (!visitor->sensed) return;
    Passage passage = {visitor, grid_to_vec3(visitor->sensed_at), .last_size = sensed_size(visitor),
                       .volumes = world->level->source.volumes};
    level_visit_volumes(world->level, reach(passage.last, passage.last, passage.last_size), leave_behind,
                        &passage);
    for (uint32_t i = 0; i < passage.count; i++)
        visit(context, player, passage.crossings[i].volume);
}

static const Field FIELDS[] = {
    {FIELD(Visitor, sensed)},
    {FIELD(Visitor, sensed_teleports)},
    {FIELD(Visitor, crossings)},
    {FIELD(Visitor, sensed_radius)},
    {FIELD(Visitor, sensed_height)},
    {FIELD(Visitor, sensed_at)},
    {0},
};

const Mechanic VOLUMES_MECHANIC = {
    .name = "volumes",
    .events = {&EVENT_VOLUME_ENTERED, &EVENT_VOLUME_LEFT},
    .part_size = sizeof(Visitor),
    .part_fields = FIELDS,
    .after_move = cross,
    .solo = true,
};
