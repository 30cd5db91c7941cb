#include "mechanics/blast.h"

#include "world/scenery.h"

// From 1 at the centre to 0 at the radius, measured to the nearest part of a box.
static double strength_at(const World *world, const Blast *blast, const Entity *target) {
    Vec3 centre = blast->centre;
    if (target->hidden ||
        !entity_may_reach(world->level, target, &(Aabb){centre, centre}, blast->splash.radius))
        return 0;
    Pose pose = entity_pose(world->level, target, world_moment(world, 0));
    Vec3 half_size = id_kind(target->id) == KIND_PLAYER ? player_excess(target) : target->half_size;
    Vec3 outside = vec3_max(vec3_sub(vec3_abs(pose_to_local(&pose, centre)), half_size), VEC3_ZERO);
    double strength = 1 - vec3_length(outside) / blast->splash.radius;
    Scenery walls = {.world = world, .platforms = true, .traits = TRAIT_SHELTERS, .ignore = target->id};
    Contact wall;
    return strength > 0 && !scenery_cast_ray(&walls, (Ray){centre, pose.position, 0}, &wall) ? strength : 0;
}

static void throw_back(const World *world, const Blast *blast, Entity *target, const Entity *seen,
                       double strength) {
    Vec3 away =
        vec3_normalize(vec3_sub(entity_position(world->level, seen, world_moment(world, 0)), blast->centre));
    Vec3 direction = vec3_normalize(vec3_add_scaled(away, VEC3_UP, blast->lift));
    entity_set_relative_velocity(
        world, target,
        vec3_add_scaled(entity_relative_velocity(world, target), direction, blast->splash.push * strength));
}

static void strike(World *world, const Blast *blast, Entity *target) {
    uint32_t traits = entity_traits(world, target);
    double lag_ticks = target->id == blast->owner ? 0 : blast->view_lag / (double)LAG_STEPS;
    Entity seen;
    if (!(traits & (TRAIT_TARGET | TRAIT_DRAGGABLE)) || target->hidden ||
        !entity_as_seen(world, target, blast->owner, lag_ticks, &seen))
        return;
    double strength = strength_at(world, blast, &seen);
    if (strength == 0) return;
    if (traits & TRAIT_DRAGGABLE) entity_claim(world, target, blast->owner, false);
    if ((traits & TRAIT_DRAGGABLE) || (id_kind(target->id) == KIND_PLAYER && !target->ghost))
        throw_back(world, blast, target, &seen, strength);
    Wound wound = blast->wound;
    wound.damage =
        blast->splash.damage * strength * (target->id == wound.attacker ? blast->splash.self_damage : 1);
    if (wound.damage > 0) world_hurt(world, target, wound);
}

void blast_strike(World *world, const Blast *blast) {
    for (uint32_t kind = 0; kind < world->kind_count; kind++) {
        if (!(world->pools[kind].traits & (TRAIT_TARGET | TRAIT_DRAGGABLE))) continue;
        FOR_EACH_ENTITY (target, world, kind)
            strike(world, blast, target);
    }
}
