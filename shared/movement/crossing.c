// Players in the level's volumes: the events of entering and leaving, kill zones and jump pads.
#include "world/frame.h"
#include "world/mechanic.h"

// In one tick. The earliest are kept.
enum { CROSSINGS_MAX = 32 };

typedef struct {
    double when;
    uint32_t volume;
    bool entered, left;
} Crossing;

// One player's way through one tick.
typedef struct {
    const Player *player;
    Vec3 last, from, to; // `last` is not `from` after a teleport
    bool alive, killed;
    const Volume *volumes, *pad;
    uint32_t count;
    Crossing crossings[CROSSINGS_MAX + 1];
} Passage;

static double touch(const Volume *volume, Vec3 from, Vec3 to) {
    return volume_touch(volume, from, to, PLAYER_RADIUS, PLAYER_HEIGHT);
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
    if (touch(volume, passage->last, passage->last) > 1) return;
    if (passage->alive && touch(volume, passage->from, passage->to) <= 1) return;
    note(passage, (Crossing){-1, (uint32_t)(volume - passage->volumes), .left = true});
}

static void pass(void *context, const Volume *volume) {
    Passage *passage = context;
    const Player *player = passage->player;
    double when = touch(volume, passage->from, passage->to);
    if (when > 1) return;
    bool entered = !player->sensed || touch(volume, passage->last, passage->last) > 1;
    bool left = touch(volume, passage->to, passage->to) > 1;
    if (entered || left)
        note(passage, (Crossing){when, (uint32_t)(volume - passage->volumes), entered, left});
    passage->killed |= volume->kind == VOLUME_KILL_ZONE;
    bool launches = volume->kind == VOLUME_JUMP_PAD && (entered || player->grounded);
    if (launches && (!passage->pad || volume < passage->pad)) passage->pad = volume;
}

static Aabb reach(Vec3 from, Vec3 to) {
    return aabb_grow(aabb_between(from, to), vec3_splat(PLAYER_HEIGHT));
}

static void emit(World *world, Player *player, EventType type, uint32_t volume, Vec3 point) {
    // With the volume in the serial, a wrong prediction does not hide the server's event of another one.
    uint16_t serial = (uint16_t)(++player->crossings * (LEVEL_VOLUMES_MAX + 1u) + volume);
    world_emit(world, (Event){.type = (uint8_t)type,
                              .serial = serial,
                              .actor = player->entity.id,
                              .value = (int32_t)volume,
                              .point = point});
}

static void report(World *world, Player *player, const Passage *passage) {
    for (const Crossing *it = passage->crossings; it < passage->crossings + passage->count; it++) {
        if (it->entered)
            emit(world, player, EVENT_VOLUME_ENTERED, it->volume,
                 vec3_lerp(passage->from, passage->to, it->when));
        if (it->left) emit(world, player, EVENT_VOLUME_LEFT, it->volume, passage->to);
    }
}

static void launch(const World *world, Player *player, Vec3 velocity) {
    entity_set_frame(world->level, &player->entity, 0, world_moment(world, 0));
    player->entity.velocity = velocity;
    player->grounded = false;
    player->ground = 0;
    player->ground_normal = player->ground_slope = VEC3_ZERO;
}

static void cross(World *world, Player *player, Intent *intent) {
    const Level *level = world->level;
    if (level->source.volume_count == 0) return;
    Entity *entity = &player->entity;
    Moment now = world_moment(world, 0);
    GridPoint place = grid_from_vec3(entity_position(level, entity, now));
    Passage passage;
    passage.player = player;
    passage.volumes = level->source.volumes;
    passage.pad = NULL;
    passage.count = 0;
    passage.alive = player->health > 0;
    passage.killed = false;
    passage.from = passage.last = grid_to_vec3(player->sensed_at);
    passage.to = grid_to_vec3(place);
    // A teleport skips what lies between, but not the move that came after it.
    bool jumped = !player->sensed || player->sensed_teleports != entity->teleports;
    if (jumped) passage.from = vec3_add_scaled(passage.to, entity_velocity(level, entity, now), -world->dt);
    if (player->sensed && (jumped || !passage.alive))
        level_visit_volumes(level, reach(passage.last, passage.last), leave_behind, &passage);
    if (passage.alive) level_visit_volumes(level, reach(passage.from, passage.to), pass, &passage);
    report(world, player, &passage);

    player->sensed = passage.alive;
    player->sensed_at = place;
    player->sensed_teleports = entity->teleports;
    // Straight to the kind, since this is damage that a client can predict.
    if (passage.killed)
        world_kind_of(world, entity)->hurt(world, entity, 0, player->health);
    else if (passage.pad && !intent->carried)
        launch(world, player, passage.pad->velocity);
}

static const Field FIELDS[] = {
    {FIELD(Player, sensed)},
    {FIELD(Player, sensed_teleports)},
    {FIELD(Player, crossings)},
    {FIELD(Player, sensed_at)},
    {0},
};

const Mechanic CROSSING_MECHANIC = {.name = "crossing", .player_fields = FIELDS, .ability = cross};
