#include "support/arena.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "mechanics/rope.h"
#include "simulation/command.h"
#include "support/check.h"
#include "support/oracle.h"

// Grows an array by one zeroed element.
static void *grown(void *items, uint32_t count, size_t size) {
    uint8_t *larger = realloc(items, (count + 1) * size);
    if (!larger) abort();
    memset(larger + count * size, 0, size);
    return larger;
}

static SolidBox *add_box(Geometry *geometry, Vec3 position, Vec3 size) {
    geometry->boxes = grown(geometry->boxes, geometry->box_count, sizeof(SolidBox));
    geometry->boxes[geometry->box_count] = (SolidBox){.position = position, .size = size};
    return &geometry->boxes[geometry->box_count++];
}

SolidBox *source_add_box(LevelSource *source, Vec3 position, Vec3 size) {
    return add_box(&source->geometry, position, size);
}

void source_add_face(LevelSource *source, Vec3 a, Vec3 b, Vec3 c) {
    Geometry *geometry = &source->geometry;
    geometry->faces = grown(geometry->faces, geometry->face_count, sizeof(Face));
    Face *face = &geometry->faces[geometry->face_count++];
    const Vec3 corners[] = {a, b, c};
    for (int i = 0; i < 3; i++) {
        geometry->vertices = grown(geometry->vertices, geometry->vertex_count, sizeof(Vertex));
        face->corners[i] = geometry->vertex_count++;
        geometry->vertices[face->corners[i]] =
            (Vertex){{(float)corners[i].x, (float)corners[i].y, (float)corners[i].z}};
    }
}

void source_add_floor(LevelSource *source) {
    source_add_box(source, vec3(0, -0.5, 0), vec3(400, 1, 400));
}

static void add_path_point(PlatformSource *platform, Vec3 point) {
    platform->path = grown(platform->path, platform->path_count, sizeof(Vec3));
    platform->path[platform->path_count++] = point;
}

PlatformSource *source_add_platform(LevelSource *source, Vec3 position, Vec3 size) {
    source->platforms = grown(source->platforms, source->platform_count, sizeof(PlatformSource));
    PlatformSource *platform = &source->platforms[source->platform_count++];
    add_box(&platform->geometry, VEC3_ZERO, size);
    add_path_point(platform, position);
    return platform;
}

void source_set_path(PlatformSource *platform, Vec3 end, double speed) {
    add_path_point(platform, end);
    platform->speed = speed;
}

void source_place(LevelSource *source, const char *kind, Vec3 position, double yaw, double size) {
    Placements *placements = kind ? &source->entities : &source->spawns;
    placements->items = grown(placements->items, placements->count, sizeof(Placement));
    placements->items[placements->count++] = (Placement){position, yaw, vec3_splat(size)};
    snprintf(placements->items[placements->count - 1].kind, KIND_NAME_MAX, "%s", kind ? kind : "");
}

Placement *source_place_thing(LevelSource *source, const char *sort, Vec3 position) {
    source_place(source, "thing", position, 0, 0);
    Placement *placement = &source->entities.items[source->entities.count - 1];
    snprintf(placement->sort, sizeof placement->sort, "%s", sort);
    return placement;
}

Level *source_build(LevelSource *source) {
    const char *problem;
    Level *level = level_create(source, &problem);
    if (!level) fail_msg("%s", problem);
    return level;
}

void arena_start(Arena *arena, uint32_t tick_rate) {
    if (!arena->level) arena->level = source_build(&arena->source);
    Tuning tuning = tuning_default(arena->ruleset ? arena->ruleset : stock_ruleset());
    arena->world = world_create(&(WorldOptions){.level = arena->level,
                                                .tuning = &tuning,
                                                .tick_rate = tick_rate,
                                                .players = ARENA_PLAYERS_MAX,
                                                .never_respawn = true});
    assert_non_null(arena->world);
}

void arena_free(Arena *arena) {
    world_destroy(arena->world);
    level_destroy(arena->level);
    memset(arena, 0, sizeof *arena);
}

Crate *crate_spawn(World *world, const Placement *placement) {
    return (Crate *)world_place(
        world, &(Placement){placement->position, placement->yaw, placement->size, .kind = "crate"});
}

void crate_remove(World *world, const Crate *crate) {
    assert_true(command_apply(world, &(Command){COMMAND_REMOVE, crate->entity.id}));
}

Player *arena_add_player(Arena *arena, Vec3 position) {
    Player *player = world_add_player(arena->world);
    if (!player) abort();
    player->entity.position = position;
    return player;
}

Input *arena_input(Arena *arena, const Player *player) {
    return &arena->inputs[id_index(player->entity.id)];
}

void arena_press(Arena *arena, const Player *player, uint32_t buttons) {
    arena_input(arena, player)->held |= buttons;
    arena_input(arena, player)->pressed |= buttons;
}

void arena_hook(Arena *arena, const Player *player, uint32_t hand, Vec3 point) {
    Input *input = arena_input(arena, player);
    input->aim = aim_toward(vec3_sub(point, arena_position(arena, &player->entity)));
    input->claims[hand] = hook_claim_at(arena->world, rope_tuning(&arena->world->tuning), player, point, 0);
    arena_press(arena, player, hand_button(hand));
}

void arena_step(Arena *arena, uint32_t ticks) {
    for (; ticks > 0; ticks--) {
        world_step(arena->world, arena->inputs);
        for (uint32_t i = 0; i < arena->world->event_count && arena->event_count < ARENA_EVENTS_MAX; i++)
            arena->events[arena->event_count++] = arena->world->events[i];
        for (uint32_t i = 0; i < ARENA_PLAYERS_MAX; i++)
            arena->inputs[i] = input_repeat(&arena->inputs[i]);
    }
}

Vec3 arena_position(const Arena *arena, const Entity *entity) {
    return entity_position(arena->level, entity, world_moment(arena->world, 0));
}

Vec3 arena_velocity(const Arena *arena, const Entity *entity) {
    return entity_velocity(arena->level, entity, world_moment(arena->world, 0));
}

const Boomerang *arena_boomerang(const Arena *arena, const Player *thrower) {
    FOR_EACH_ENTITY (entity, arena->world, KIND_BOOMERANG) {
        if (entity->owner == thrower->entity.id) return (const Boomerang *)entity;
    }
    return NULL;
}

uint32_t arena_count_events(const Arena *arena, const EventType *type) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < arena->event_count; i++)
        count += arena->events[i].type == type;
    return count;
}

const Event *arena_last_event(const Arena *arena, const EventType *type) {
    for (uint32_t i = arena->event_count; i-- > 0;)
        if (arena->events[i].type == type) return &arena->events[i];
    return NULL;
}

Player *arena_stand_player(Arena *arena, Vec3 feet) {
    Player *player = arena_add_player(arena, vec3_add_scaled(feet, VEC3_UP, STANDING_HEIGHT));
    for (uint32_t tick = 0; tick < arena->world->tick_rate && !walker_of(player)->grounded; tick++)
        arena_step(arena, 1);
    assert_true(walker_of(player)->grounded);
    // Standing means no longer slipping on whatever moves underfoot.
    player->entity.velocity = VEC3_ZERO;
    return player;
}

void arena_walk(Arena *arena, const Player *player, Vec3 direction) {
    Input *input = arena_input(arena, player);
    input->aim = aim_toward(direction);
    input->move[1] = axis_from_real(vec3_length(direction));
}

double arena_platform_gap(const Arena *arena, const Player *player, uint32_t platform) {
    Pose pose = platform_pose(&arena->level->platforms[platform], world_moment(arena->world, 0));
    return oracle_player_gap(arena_position(arena, &player->entity), &pose,
                             arena->level->source.platforms[platform].geometry.boxes[0].size);
}

double arena_crate_gap(const Arena *arena, const Player *player, const Entity *crate) {
    Pose pose = entity_pose(arena->level, crate, world_moment(arena->world, 0));
    return oracle_player_gap(arena_position(arena, &player->entity), &pose, vec3_scale(crate->half_size, 2));
}
