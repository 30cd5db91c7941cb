#include "navigation/prover.h"

#include <stdlib.h>

#include "math/hash.h"
#include "mechanics/drive.h"
#include "mechanics/walk.h"
#include "navigation/traversal.h"
#include "simulation/command.h"
#include "simulation/simulation.h"

#define THROW_SECONDS_MAX 20.0
#define DRIVEN_SPEED 4.0 // a guess, since the mode decides
#define SKID_SECONDS_MAX 3.0

enum { KEY_SLOTS = 1 << 19 };

bool prover_open(Prover *prover, Navigation *navigation, const Terrain *terrain) {
    // A mirror has none of the level's crates and things, which will not stay where they are.
    WorldOptions options = {terrain->level,        terrain->tuning, terrain->tick_rate, 1,
                            .never_respawn = true, .mirror = true};
    options.capacity[KIND_PLAYER] = 1;
    options.capacity[KIND_DRIVE] = terrain->level->driven_count;
    *prover = (Prover){terrain, navigation, world_create(&options),
                       .keys = calloc(KEY_SLOTS, sizeof(uint64_t)), .counts = calloc(KEY_SLOTS, 1)};
    prover->player = prover->world ? world_add_player(prover->world) : NULL;
    return prover->player && prover->keys && prover->counts;
}

void prover_close(Prover *prover) {
    world_destroy(prover->world);
    free(prover->keys);
    free(prover->counts);
}

// ---- Trying

typedef struct {
    Prover *prover;
    Stance stance;
    uint32_t held;
} Trial;

static void step(Trial *trial, const Steering *steering) {
    World *world = trial->prover->world;
    Aim aim = steering->must_aim ? aim_toward(vec3_sub(steering->aim_point, trial->stance.centre)) : (Aim){0};
    Input input = steering_input(steering, aim, trial->held);
    trial->held = input.held;
    world_step(world, &input);
    trial->prover->ticks++;
    trial->stance = stance_of(world, trial->prover->player, &world->tuning);
}

// The mesh is only near the ground.
static Trial begin(Prover *prover, Vec3 feet) {
    World *world = prover->world;
    const NavmeshShape *shape = &prover->navigation->shape;
    Contact floor;
    if (level_cast(world->level, lifted(feet, shape->height / 2), lifted(feet, -shape->height / 2), &floor))
        feet = floor.point;
    prover->player->health = (int32_t)world->tuning.health.max;
    player_teleport(world, prover->player, &(Placement){lifted(feet, shape->height / 2 + 0.005)});
    Trial trial = {prover};
    for (uint32_t i = 0; i < world->tick_rate / 2 && !trial.stance.grounded; i++)
        step(&trial, &(Steering){0});
    return trial;
}

static void drive(World *world, const Platform *platform, double share, double seconds) {
    Command command =
        command_order(world->ruleset, &DRIVE_MECHANIC, 0, drive_order(platform, share, seconds, 0));
    command_apply(world, &command);
}

// Nobody may be left sliding off.
static bool comes_to_rest(Trial *trial, const NavLink *link) {
    const Navigation *navigation = trial->prover->navigation;
    const World *world = trial->prover->world;
    for (uint32_t i = world_ticks(world, SKID_SECONDS_MAX);
         i > 0 && vec3_length(trial->stance.velocity) > trial->stance.pace / 2; i--)
        step(trial, &(Steering){0});
    NavSpot rest;
    return trial->stance.grounded && trial->prover->player->health > 0 &&
           navmesh_locate(navigation->mesh, trial->stance.feet, 2 * navigation->shape.radius,
                          navigation->shape.height / 2, &rest) &&
           navigation->polygons[rest.polygon].island == navigation->polygons[link->to.polygon].island;
}

static void prepare_ride(Prover *prover, const Platform *platform, const Timetable *timetable) {
    World *world = prover->world;
    if (!platform->source->driven) {
        world->tick = timetable->tick;
        return;
    }
    drive(world, platform, timetable->board, 0);
    world->tick += world_ticks(world, 60);
}

static bool try_from(Prover *prover, NavLink *link, Vec3 start, const Timetable *timetable) {
    World *world = prover->world;
    const Platform *platform = timetable ? &world->level->platforms[link->platform] : NULL;
    if (platform) prepare_ride(prover, platform, timetable);
    Trial trial = begin(prover, start);
    Traversal traversal = {link};
    TraversalResult result = trial.stance.grounded ? TRAVERSAL_GOING : TRAVERSAL_FAILED;
    double allowed = link->seconds, stalled = 0;
    for (Steering steering; result == TRAVERSAL_GOING && traversal.seconds < allowed && stalled < 0.4;) {
        result = traversal_step(&traversal, &trial.stance, world->dt, &steering);
        if (result == TRAVERSAL_GOING) step(&trial, &steering);
        stalled = !platform && vec3_length(trial.stance.velocity) < 0.3 ? stalled + world->dt : 0;
        if (platform && platform->source->driven && prover->player->entity.frame)
            drive(world, platform, timetable->alight,
                  vec3_distance(link->board, link->alight) / DRIVEN_SPEED);
    }
    link->seconds = traversal.seconds;
    bool works = result == TRAVERSAL_DONE && comes_to_rest(&trial, link);
    if (platform && platform->source->driven) prepare_ride(prover, platform, &(Timetable){0});
    return works;
}

// A bot never starts on the very spot, so what depends on that must work from each side of it too.
bool prover_try(Prover *prover, NavLink *link, const Timetable *timetable) {
    bool works = try_from(prover, link, link->from.point, timetable);
    bool is_delicate =
        link->type == LINK_SWING ||
        (link->type == LINK_JUMP && link->to.point.y > link->from.point.y - prover->navigation->shape.height);
    Vec3 aside =
        vec3_scale(flat_direction(link->from.point, link->to.point), prover->navigation->shape.radius / 3);
    for (int side = -1; side <= 1 && works && is_delicate; side += 2) {
        NavLink again = *link;
        again.seconds = 1.5 * link->seconds + 0.5;
        works = try_from(prover, &again,
                         vec3_add(link->from.point, vec3_turn(aside, sincos_degrees(120.0 * side))), NULL);
    }
    return works;
}

bool prover_throw(Prover *prover, const NavLink *link, Vec3 *landing, double *apex) {
    Trial trial = begin(prover, link->from.point);
    const Stance *stance = &trial.stance;
    uint32_t left = world_ticks(prover->world, THROW_SECONDS_MAX);
    for (uint32_t i = prover->world->tick_rate * 2; i > 0 && stance->grounded; i--)
        step(&trial, &(Steering){flat_direction(stance->feet, link->via)});
    *apex = stance->feet.y;
    // One who falls back to where they started has shown enough, and may be thrown again.
    for (bool has_fallen = false; left > 0 && !stance->grounded; left--) {
        if (stance->velocity.y > 0 ? has_fallen : stance->feet.y < link->from.point.y) break;
        has_fallen = stance->velocity.y < 0;
        step(&trial, &(Steering){0});
        *apex = max_of(*apex, stance->feet.y);
    }
    *landing = stance->feet;
    return left > 0;
}

// ---- Keeping count

void prover_keep(Prover *prover, const NavLink *link) {
    Navigation *navigation = prover->navigation;
    if (navigation->link_count == prover->link_capacity) {
        NavLink *links = realloc(navigation->links, (2 * prover->link_capacity + 64) * sizeof *links);
        prover->is_out_of_memory |= !links;
        if (!links) return;
        navigation->links = links;
        prover->link_capacity = 2 * prover->link_capacity + 64;
    }
    navigation->links[navigation->link_count++] = *link;
}

// In a table that is nearly full, a new key shares the count of another.
uint8_t *prover_count(Prover *prover, uint64_t key) {
    key |= 1;
    uint32_t slot = (uint32_t)(key >> 32) % KEY_SLOTS;
    while (prover->keys[slot] && prover->keys[slot] != key && prover->key_count < KEY_SLOTS / 4 * 3)
        slot = (slot + 1) % KEY_SLOTS;
    prover->key_count += !prover->keys[slot];
    if (!prover->keys[slot]) prover->keys[slot] = key;
    return &prover->counts[slot];
}

static uint64_t hash_spot(uint64_t hash, const Navigation *navigation, NavSpot spot, double size) {
    Vec3 cube = vec3_scale(spot.point, size > 0 ? 1 / size : 0);
    const int32_t words[] = {(int32_t)navigation->polygons[spot.polygon].island, round_to_int(size),
                             round_to_int(cube.x), round_to_int(cube.y), round_to_int(cube.z)};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        hash = hash_word(hash, (uint32_t)words[i]);
    return hash;
}

uint64_t link_key(const Navigation *navigation, const NavLink *link, double from_size, double to_size) {
    uint64_t hash = hash_word(HASH_START, link->type == LINK_DROP ? LINK_JUMP : link->type);
    return hash_spot(hash_spot(hash, navigation, link->from, from_size), navigation, link->to, to_size);
}
