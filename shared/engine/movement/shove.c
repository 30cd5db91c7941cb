#include "movement/shove.h"

#include "movement/free_spot.h"
#include "movement/momentum.h"

// Nothing moves faster.
#define SPEED_MAX 2000.0

// Along `push` as far as the rest of the world allows. One who is still caught goes to a free spot.
static void make_way(const World *world, Entity *player, const Collider *body, Vec3 push) {
    Moment now = world_moment(world, 0);
    Scenery scenery = scenery_solid(world, body->body);
    Mover mover;
    scenery_mover(&scenery, player_shape(player), &mover);
    Slide slide;
    mover_slide(&mover, entity_position(world->level, player, now), push, SLIDE_FREE, &slide);
    scenery.also = body;
    Vec3 position = slide.position;
    if (!scenery_contains(&scenery, position) && mover_separate(&mover, position, &slide)) {
        position = slide.position;
    } else {
        position = find_free_spot(&scenery, &mover, position, 0);
        player->teleports++;
    }
    Pose frame;
    body_pose(world, player->frame, &frame);
    player->position = pose_to_local(&frame, position);
}

// A blow without bounce. It slows a loose body, and one that this same player set going. No other, so that
// the client of someone who pushes a box or steers a vehicle need not know who is in the way.
static void strike(const World *world, Entity *player, Entity *body, const Contact *contact) {
    Vec3 relative = vec3_sub(body_velocity_at(world, body->id, contact->point),
                             entity_velocity(world->level, player, world_moment(world, 0)));
    double closing = max_of(vec3_dot(relative, contact->normal), 0);
    bool shared = body->loose || (body->owner == player->id && movable_body(world, body->id));
    Vec3 change = vec3_scale(contact->normal, shared ? closing / 2 : closing);
    entity_set_relative_velocity(world, player, vec3_add(entity_relative_velocity(world, player), change));
    if (shared) body_push(world, body, vec3_negate(change), 0);
}

// As the body sees it, only the player moves, so one sweep finds where they met.
static void shove(World *world, Entity *player, Vec3 start, Entity *body, const Pose *before) {
    Moment now = world_moment(world, 0);
    Collider collider = {body->id, NULL, body->half_size, entity_pose(world->level, body, now)};
    Vec3 from = pose_to_world(&collider.pose, pose_to_local(before, start));
    Vec3 to = entity_position(world->level, player, now), push = VEC3_ZERO;
    Shape shape = player_shape(player);
    Contact contact = CONTACT_NONE;
    if (collider_sweep(&collider, &shape, from, to, &contact)) {
        double depth = vec3_dot(vec3_sub(from, to), contact.normal) * (1 - contact.fraction) - contact.gap;
        push = vec3_scale(contact.normal, depth + MOVER_SKIN);
        strike(world, player, body, &contact);
    } else if (!collider_nearest(&collider, &shape, to, 0, &contact) && !collider_contains(&collider, to)) {
        return;
    }
    make_way(world, player, &collider, push);
    for (const Installed *each = world->ruleset->mechanics; each->mechanic; each++)
        if (each->mechanic->shoved) each->mechanic->shoved(world, (Player *)player);
}

void shove_players(World *world, Entity *body, const Pose *before) {
    Moment now = world_moment(world, 0);
    Vec3 half = body->half_size, reach = {half.x + half.z, half.y, half.x + half.z};
    Aabb path = aabb_between(before->position, entity_position(world->level, body, now));
    FOR_EACH_ENTITY (player, world, KIND_PLAYER) {
        Vec3 at = player->frame ? entity_position(world->level, player, now) : player->position;
        Aabb swept = aabb_grow(path, vec3_add(reach, player_half_size(player)));
        if (aabb_overlaps(&swept, &(Aabb){at, at}) && !player->ghost && !((Player *)player)->vehicle)
            shove(world, player, at, body, before);
    }
}

typedef struct {
    World *world;
    Entity *player;
    Vec3 start;
} Encounter;

static void meet_traffic(void *context, Entity *body) {
    const Encounter *encounter = context;
    World *world = encounter->world;
    if (body->asleep) return;
    Moment now = world_moment(world, 0);
    Aabb path = aabb_between(encounter->start, entity_position(world->level, encounter->player, now));
    double reach = vec3_length(body->velocity) * world->dt + player_height((const Player *)encounter->player);
    if (!entity_may_reach(world->level, body, &path, reach)) return;
    Entity earlier = *body;
    entity_coast(&earlier, -world->dt);
    Pose before = entity_pose(world->level, &earlier, now);
    shove(world, encounter->player, encounter->start, body, &before);
}

void shove_by_traffic(World *world, Entity *player, Vec3 start) {
    Aabb path = aabb_between(start, entity_position(world->level, player, world_moment(world, 0)));
    bodies_visit_with(world, TRAIT_SOLID_AT_REST, &path,
                      SPEED_MAX * world->dt + player_height((const Player *)player), meet_traffic,
                      &(Encounter){world, player, start});
}

static void meet_standing_body(void *context, Entity *body) {
    const Encounter *encounter = context;
    if (!(entity_traits(encounter->world, body) & TRAIT_SOLID) || body->hidden) return;
    Pose pose = entity_pose(encounter->world->level, body, world_moment(encounter->world, 0));
    shove(encounter->world, encounter->player, encounter->player->position, body, &pose);
}

void shove_out_of_bodies(World *world, Entity *player) {
    Aabb place = aabb_around(player->position, vec3_splat(player_height((const Player *)player)));
    bodies_visit_with(world, TRAIT_SOLID, &place, 0, meet_standing_body, &(Encounter){world, player});
}
