#include "mechanics/bomb.h"

#include "world/scenery.h"

const EventType EVENT_BOMB_EXPLODED = {"bomb_exploded", NULL, "its centre", "radius_cm", .is_public = true};

// From 1 at the centre to 0 at the radius, measured to the nearest part of a box. Walls give shelter.
static double strength_at(const World *world, Vec3 centre, const Entity *target) {
    double radius = bomb_tuning(&world->tuning)->radius;
    if (target->hidden || !entity_may_reach(world->level, target, &(Aabb){centre, centre}, radius)) return 0;
    Pose pose = entity_pose(world->level, target, world_moment(world, 0));
    Vec3 half_size = id_kind(target->id) == KIND_PLAYER ? player_excess(target) : target->half_size;
    Vec3 outside = vec3_max(vec3_sub(vec3_abs(pose_to_local(&pose, centre)), half_size), VEC3_ZERO);
    double strength = 1 - vec3_length(outside) / radius;
    Scenery walls = {.world = world, .platforms = true};
    Contact wall;
    return strength > 0 && !scenery_cast_ray(&walls, (Ray){centre, pose.position, 0}, &wall) ? strength : 0;
}

static void throw_back(const World *world, Vec3 centre, Entity *target, double strength) {
    const BombTuning *tuning = bomb_tuning(&world->tuning);
    Vec3 away =
        vec3_normalize(vec3_sub(entity_position(world->level, target, world_moment(world, 0)), centre));
    Vec3 direction = vec3_normalize(vec3_add_scaled(away, VEC3_UP, tuning->lift));
    entity_set_relative_velocity(
        world, target,
        vec3_add_scaled(entity_relative_velocity(world, target), direction, tuning->speed * strength));
}

void bomb_explode(World *world, Vec3 centre, EntityId thrower, uint16_t serial) {
    world_emit(world, (Event){.type = &EVENT_BOMB_EXPLODED,
                              .serial = serial,
                              .actor = thrower,
                              .value = round_to_int(bomb_tuning(&world->tuning)->radius * 100),
                              .point = centre});
    for (uint32_t kind = 0; kind < world->kind_count; kind++) {
        uint32_t traits = world_traits(world, kind);
        if (!(traits & (TRAIT_TARGET | TRAIT_DRAGGABLE))) continue;
        FOR_EACH_ENTITY (target, world, kind) {
            double strength = strength_at(world, centre, target);
            if (strength == 0) continue;
            if (traits & TRAIT_DRAGGABLE) entity_claim(target, thrower, false);
            if ((traits & TRAIT_DRAGGABLE) || (kind == KIND_PLAYER && !target->ghost))
                throw_back(world, centre, target, strength);
            if (target->id != thrower)
                world_hurt(world, target, thrower, bomb_tuning(&world->tuning)->damage * strength);
        }
    }
}

#define KEY(member) .shared = true, .name = TUNING_KEY(BombTuning, bomb, member)

static const TuningKey KEYS[] = {
    {KEY(radius), 6, 0.1, 200, "m", "Distance at which a blast has faded to nothing"},
    {KEY(speed), 18, 0, 500, "m/s", "Speed that a blast adds at its centre"},
    {KEY(lift), 1, 0, 10, "share", "Upward push of a blast, relative to its outward push"},
    {KEY(damage), 50, 0, 1000000, "points", "Health that a blast takes at its centre"},
    {0},
};

const Mechanic BOMB_MECHANIC = {
    .name = "bomb", .tuning = KEYS, .events = {&EVENT_BOMB_EXPLODED}, .solo = true};
