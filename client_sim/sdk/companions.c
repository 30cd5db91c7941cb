#include "companions.h"

#include "mechanics/tow.h"
#include "movement/jostle.h"

// Two who are apart now may have touched since the snapshot, or may turn toward each other before the next.
#define REACH 1.5
#define TURNING_SPEED 7.0

enum { TURN_TICKS = 4 };

// The lower, the more it matters. INFINITY for one who does not. Whoever stands still is known exactly.
static double remoteness(const World *world, const Player *own, const Player *other, double lead) {
    if (players_are_roped(world, own, other)) return -1e9;
    const Entity *a = &own->entity, *b = &other->entity;
    if (!players_block(world, a, b) || vec3_is_zero(b->velocity)) return INFINITY;
    Moment now = world_moment(world, 0);
    double gap = vec3_distance(entity_position(world->level, a, now), entity_position(world->level, b, now)) -
                 (player_height(own) + player_height(other)) / 2;
    double speed =
        vec3_distance(entity_velocity(world->level, a, now), entity_velocity(world->level, b, now));
    return gap < REACH + (speed + TURNING_SPEED) * lead ? gap : INFINITY;
}

// Players steer by looking. A turn counts as far as it has been kept up, so that a flick is not carried on.
static double turn_of(const Replica *replica, EntityId id) {
    double yaws[3];
    for (uint64_t i = 0; i < COUNT_OF(yaws); i++) {
        Player then;
        double time = (double)replica->newest_tick - (double)(i * TURN_TICKS);
        if (!replica_at(replica, KIND_PLAYER, id_index(id), time, &then.entity, sizeof then, NULL)) return 0;
        yaws[i] = then.aim_yaw;
    }
    double late = wrap_degrees(yaws[0] - yaws[1]), early = wrap_degrees(yaws[1] - yaws[2]);
    return clamp(late, min_of(1.5 * early, 0), max_of(1.5 * early, 0)) / TURN_TICKS;
}

void companions_choose(const Replica *replica) {
    World *world = replica->world;
    double lead = (double)(world->tick - replica->newest_tick) * world->dt;
    const Player *own = world_find_kind(world, KIND_PLAYER, world->predicting_for);
    double ranks[COMPANIONS_MAX];
    for (uint32_t i = 0; i < COMPANIONS_MAX; i++) {
        ranks[i] = INFINITY;
        world->companions[i] = 0;
    }
    FOR_EACH_ENTITY (other, world, KIND_PLAYER) {
        double rank = own && other->ghost ? remoteness(world, own, (const Player *)other, lead) : INFINITY;
        EntityId id = other->id;
        for (uint32_t i = 0; i < COMPANIONS_MAX; i++) {
            if (rank >= ranks[i]) continue;
            double displaced_rank = ranks[i];
            EntityId displaced = world->companions[i];
            ranks[i] = rank;
            world->companions[i] = id;
            rank = displaced_rank;
            id = displaced;
        }
    }
    for (uint32_t i = 0; i < COMPANIONS_MAX && world->companions[i]; i++)
        world->companion_turns[i] = turn_of(replica, world->companions[i]);
}
