#include "mechanics/tow.h"

#include "world/scenery.h"

// How fast stretch is taken up, besides the reel, in m/s. It becomes velocity, so more would be a catapult.
#define RECOVERY_SPEED 2.0

bool players_are_roped(const World *world, const Player *a, const Player *b) {
    for (uint32_t hand = 0; hand < HANDS; hand++) {
        const Rope *from_a = &player_ropes(world, a)[hand], *from_b = &player_ropes(world, b)[hand];
        if ((from_a->attached && from_a->body == b->entity.id) ||
            (from_b->attached && from_b->body == a->entity.id))
            return true;
    }
    return false;
}

static void push(const World *world, Entity *player, Vec3 change) {
    entity_set_relative_velocity(world, player, vec3_add(entity_relative_velocity(world, player), change));
    player_hands(world, (Player *)player)->is_towed = true;
}

static Reason check_line(const World *world, const RopeTuning *tuning, Rope *rope, Vec3 from, Vec3 to) {
    if (vec3_distance(from, to) - rope->length > tuning->break_stretch) return REASON_BROKEN;
    Scenery walls = {.world = world, .platforms = true};
    Contact wall;
    bool is_blocked =
        tuning->obstruction != OBSTRUCTION_IGNORE && scenery_cast_ray(&walls, (Ray){from, to, 0}, &wall);
    rope->blocked_ticks = is_blocked ? rope->blocked_ticks : 0;
    if (is_blocked) count_tick(&rope->blocked_ticks);
    return rope->blocked_ticks > world_ticks(world, tuning->obstruction_grace) ? REASON_OBSTRUCTED
                                                                               : REASON_NONE;
}

// Returns why the rope must go, if it must.
static Reason tow(const World *world, Player *holder, Rope *rope) {
    Entity *other = world_find(world, rope->body);
    if (!other || other->hidden || !(other->traits & TRAIT_TOWABLE)) return REASON_ANCHOR_GONE;
    Tuning scratch;
    const RopeTuning *tuning = rope_tuning(player_tuning(world, holder, &scratch));
    Moment start = world_moment(world, -1);
    Vec3 from = entity_position(world->level, &holder->entity, start),
         to = entity_position(world->level, other, start);
    Reason trouble = check_line(world, tuning, rope, from, to);
    if (trouble) return trouble;
    Vec3 relative = vec3_sub(entity_velocity(world->level, other, start),
                             entity_velocity(world->level, &holder->entity, start));
    double distance = vec3_distance(from, to),
           closing = RECOVERY_SPEED + (rope->reeling < 0 ? tuning->reel_speed : 0);
    // Where the tick would end, so that a spin about each other does not stretch it.
    double excess = vec3_distance(from, vec3_add_scaled(to, relative, world->dt)) -
                    max_of(rope->length, distance - closing * world->dt);
    if (excess <= 0) return REASON_NONE;
    Vec3 half = vec3_scale(vec3_normalize(vec3_sub(to, from)),
                           min_of(excess, tuning->max_correction) * world->tick_rate / 2);
    push(world, &holder->entity, half);
    push(world, other, vec3_negate(half));
    return REASON_NONE;
}

static void tow_players(World *world) {
    if (!(world->pools[KIND_PLAYER].traits & TRAIT_TOWABLE)) return;
    FOR_EACH_ENTITY (entity, world, KIND_PLAYER) {
        for (uint32_t hand = 0; hand < HANDS; hand++) {
            Rope *rope = &player_ropes(world, (Player *)entity)[hand];
            Reason reason = rope_is_on_player(rope) ? tow(world, (Player *)entity, rope) : REASON_NONE;
            if (reason) rope_release(world, (Player *)entity, hand, reason);
        }
    }
}

const Mechanic TOW_MECHANIC = {.name = "tow", .before_players = tow_players, .solo = true};
