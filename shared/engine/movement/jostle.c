#include "movement/jostle.h"

#include "collision/sphere_cast.h"
#include "math/hash.h"

// Less than this is no overlap. It is more than the wire's grid makes, so who stands still is left in peace.
#define OVERLAP_ALLOWED 0.03
#define PARTING_SPEED 2.0
// Nobody stands on a head: this steep, they are sent off the side.
#define ON_TOP_COSINE 0.9

enum { PASSES = 3, NEIGHBOURS_MAX = 16 };

// The one whose setting is not the world's has the last word.
bool players_block(const World *world, const Entity *a, const Entity *b) {
    uint32_t traits = world->tuning.body.solid != 0 ? a->traits & b->traits : a->traits | b->traits;
    return (traits & TRAIT_BLOCKS) && !a->hidden && !b->hidden && a->id != b->id;
}

// The player may close on the other at no more than `speed`, which is negative if they overlap.
typedef struct {
    Vec3 normal;
    double speed;
} Limit;

// As watchers are sent them, so that a client knows exactly where someone stands.
static Entity as_streamed(const World *world, const Entity *other) {
    Entity copy = *other;
    const Layout *layout = world->pools[KIND_PLAYER].layout;
    field_snap(layout_find(layout, "position"), &copy);
    field_snap(layout_find(layout, "half_size"), &copy);
    return copy;
}

// Opposite for the two of them, and another for each pair.
static Vec3 any_way_apart(EntityId own, EntityId other) {
    EntityId low = own < other ? own : other;
    double degrees =
        (double)(hash_word(hash_word(HASH_START, low), own ^ other) >> 40 & 0xffff) * (360.0 / 0x10000);
    return vec3_turn(vec3(own == low ? 1 : -1, 0, 0), sincos_degrees(degrees));
}

static bool find_limit(const Motion *motion, const Entity *living, bool on_foot, Limit *limit) {
    const World *world = motion->world;
    Entity other = as_streamed(world, living);
    Shape own = motion->mover.shape, theirs = player_shape(&other);
    Vec3 offset = vec3_sub(motion->position, entity_position(world->level, &other, world_moment(world, 0)));
    RoundedBox both = {{0, own.half_segment + theirs.half_segment, 0}, own.radius + theirs.radius};
    Vec3 apart = offset;
    apart.y -= clamp(offset.y, -both.half_size.y, both.half_size.y);
    Vec3 aside = vec3_length(vec3_flat(apart)) > OVERLAP_ALLOWED
                     ? vec3_normalize(vec3_flat(apart))
                     : any_way_apart(motion->entity->id, other.id);
    double gap = vec3_length(apart) - both.radius;
    Vec3 normal = vec3_normalize(apart);
    if (gap < -OVERLAP_ALLOWED) {
        *limit = (Limit){aside, -PARTING_SPEED};
        return true;
    }
    SphereCast cast = {offset, vec3_add_scaled(offset, motion->velocity, world->dt), 0, CAST_SWEEP};
    Contact contact;
    if (gap > OVERLAP_ALLOWED && !sphere_cast_rounded_box(&cast, &both, &contact)) return false;
    if (normal.y > ON_TOP_COSINE) normal = vec3_normalize(vec3_add_scaled(normal, aside, 0.5));
    *limit = (Limit){on_foot ? aside : normal, max_of(gap, 0) * world->tick_rate};
    return true;
}

void jostle(Motion *motion, bool on_foot) {
    const World *world = motion->world;
    // A copy that is being reckoned is at another time than the rest.
    if (!(world->pools[KIND_PLAYER].traits & TRAIT_BLOCKS) ||
        world_find(world, motion->entity->id) != motion->entity)
        return;
    Aabb path =
        aabb_between(motion->position, vec3_add_scaled(motion->position, motion->velocity, world->dt));
    path = aabb_grow(path, motion->mover.shape.extent);
    Limit limits[NEIGHBOURS_MAX];
    uint32_t count = 0;
    FOR_EACH_ENTITY (other, world, KIND_PLAYER)
        if (count < NEIGHBOURS_MAX && entity_may_reach(world->level, other, &path, 0) &&
            players_block(world, motion->entity, other))
            count += find_limit(motion, other, on_foot, &limits[count]);
    // The last pass only takes speed away, so that none of a crowd's limits is broken for another's sake.
    for (int pass = 0; pass <= PASSES; pass++) {
        for (const Limit *limit = limits; limit < limits + count; limit++) {
            double closing = -vec3_dot(motion->velocity, limit->normal);
            if (closing <= limit->speed + 1e-6) continue;
            if (pass < PASSES)
                motion->velocity = vec3_add_scaled(motion->velocity, limit->normal, closing - limit->speed);
            else if (limit->speed >= 0)
                motion->velocity = vec3_scale(motion->velocity, limit->speed / closing);
        }
    }
}
