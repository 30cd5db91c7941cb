#include "movement/stature.h"

#include "world/scenery.h"

static void shift(const World *world, Entity *player, Vec3 delta) {
    Pose frame;
    body_pose(world, player->frame, &frame);
    player->position = vec3_add(player->position, quat_unrotate(frame.rotation, delta));
}

void player_resize(const World *world, Entity *player, double radius, double height) {
    double rise = height / 2 - player_half_size(player).y;
    if (rise != 0) shift(world, player, vec3(0, rise, 0));
    player->half_size = vec3(radius, height / 2, radius);
}

static bool is_suspended(const World *world, const Player *player) {
    for (const Installed *each = world->ruleset->mechanics; each->mechanic; each++)
        if (each->mechanic->suspends && each->mechanic->suspends(world, player)) return true;
    return false;
}

static void resize(const World *world, Player *player, double radius, double height) {
    if (is_suspended(world, player))
        player->entity.half_size = vec3(radius, height / 2, radius);
    else
        player_resize(world, &player->entity, radius, height);
}

// A taller capsule is this one, swept upward, or half as far each way.
static void heighten(const Scenery *scenery, Player *player, double height) {
    const World *world = scenery->world;
    Mover mover;
    scenery_mover(scenery, player_shape(&player->entity), &mover);
    Vec3 position = entity_position(world->level, &player->entity, world_moment(world, 0));
    double growth = height - player_height(player), below = is_suspended(world, player) ? growth / 2 : 0;
    Contact obstacle;
    if (!mover_sweep(&mover, position, vec3(0, growth - below, 0), &obstacle) &&
        !(below > 0 && mover_sweep(&mover, position, vec3(0, -below, 0), &obstacle)))
        resize(world, player, player_radius(player), height);
}

// It makes way for itself, or else nobody who touches a wall or a slope could widen.
static void widen(const Scenery *scenery, Player *player, double radius) {
    const World *world = scenery->world;
    Mover mover;
    scenery_mover(scenery, shape_capsule(radius, player_height(player)), &mover);
    Vec3 position = entity_position(world->level, &player->entity, world_moment(world, 0));
    Slide slide;
    if (!mover_separate(&mover, position, &slide)) return;
    shift(world, &player->entity, vec3_sub(slide.position, position));
    player_resize(world, &player->entity, radius, player_height(player));
}

// A capsule is no wider than it is tall.
static double radius_for(const Tuning *tuning, double height) {
    return min_of(tuning->body.radius, height / 2);
}

static double within_limits(double height) {
    return height > PLAYER_HEIGHT_MIN ? min_of(height, PLAYER_HEIGHT_MAX) : PLAYER_HEIGHT_MIN;
}

void player_fit(const World *world, Player *player, const Tuning *tuning) {
    double height = player->wanted_height != 0 ? within_limits(player->wanted_height) : tuning->body.height;
    double radius = radius_for(tuning, height), height_before = player_height(player);
    if (height == height_before && radius == player_radius(player)) return;
    player->tallest = (uint8_t)max_of(player->tallest, -floor(-height_before));
    resize(world, player, min_of(radius, player_radius(player)), min_of(height, height_before));
    if (player->vehicle) return;
    Scenery scenery = scenery_solid(world, player->entity.id);
    if (height > height_before) heighten(&scenery, player, height);
    radius = radius_for(tuning, player_height(player));
    if (radius > player_radius(player)) widen(&scenery, player, radius);
}

// The step goes on trying, so asking again need not.
void player_set_height(World *world, Player *player, const Tuning *tuning, double height) {
    if (height == player->wanted_height) return;
    player->wanted_height = height;
    player_fit(world, player, tuning);
}

void player_reset_size(Player *player, const Tuning *tuning) {
    double radius = radius_for(tuning, tuning->body.height);
    player->entity.half_size = vec3(radius, tuning->body.height / 2, radius);
    player->wanted_height = 0;
    player->tallest = 0;
}

void player_drop_excess(Player *player) {
    player->tallest = (uint8_t)max_of(player->tallest, -floor(-player_height(player)));
    player->entity.half_size = vec3_min(player_half_size(&player->entity), PLAYER_USUAL_HALF_SIZE);
}

void player_make_room(const World *world, Player *player, const Tuning *tuning) {
    if (vec3_is_zero(player_excess(&player->entity))) return;
    Scenery scenery = scenery_solid(world, player->entity.id);
    Mover mover;
    scenery_mover(&scenery, player_shape(&player->entity), &mover);
    Contact overlap;
    if (!mover_nearest(&mover, player->entity.position, 0, &overlap)) return;
    player_drop_excess(player);
    player_fit(world, player, tuning);
}
