// What a bot wants when no script says. It knows nothing of the game but the teams and the point named
// "goal".
#include "bots/brain.h"

#define ROAM_SECONDS_MAX 40.0
#define ROAM_METRES 25.0 // from a spawn
#define ARRIVED_METRES 3.0
#define HUNT_SECONDS 6.0
#define DEFENDED_METRES 4.0 // round a goal that all share
#define STANDING_SPEED 0.5

// The spawns show where a level is played. Points between two of them bring rivals together.
static Vec3 pick_place(Brain *brain) {
    const Level *level = brain->stance.world->level;
    const Placements *spawns = &level->source.spawns;
    const Navigation *navigation = brain->planner->navigation;
    Random *random = &brain->random;
    if (!spawns->count) return brain->stance.centre;
    Vec3 spawn = spawns->items[random_below(random, spawns->count)].position;
    for (int tries = 0; tries < 4 && navigation; tries++) {
        Vec3 between = vec3_lerp(spawn, spawns->items[random_below(random, spawns->count)].position,
                                 random_between(random, 0.3, 0.7));
        Vec3 point = vec3_add_scaled(between, vec3_from_aim(random_between(random, 0, 360), 0),
                                     random_between(random, 0, ROAM_METRES));
        NavSpot spot;
        if (navigation_find_ground(navigation, level, point, &spot) &&
            navigation->polygons[spot.polygon].is_reached)
            return lifted(spot.point, navigation->shape.height / 2);
    }
    return spawn;
}

void brain_roam(Brain *brain) {
    bool is_there = vec3_distance(brain->stance.centre, brain->roam_goal) < ARRIVED_METRES ||
                    (traveller_has_arrived(&brain->traveller) &&
                     vec3_distance(brain->traveller.goal, brain->roam_goal) < ARRIVED_METRES);
    if (is_there || brain->clock >= brain->roam_until) {
        brain->roam_goal = pick_place(brain);
        brain->roam_until = brain->clock + ROAM_SECONDS_MAX;
    }
    brain->wants.goes = true;
    brain->wants.goal = brain->roam_goal;
}

// With nothing at stake, whoever stands still may have just come, and be reading the controls.
static const Seen *choose_foe(const Brain *brain, bool spares_the_still) {
    for (const Seen *each = brain->seen; each < brain->seen + brain->seen_count; each++)
        if (brain_is_enemy(brain, each) && brain_has_noticed(brain, each) &&
            !(spares_the_still && vec3_length(each->velocity) < STANDING_SPEED))
            return each;
    return NULL;
}

void brain_play(Brain *brain) {
    bool is_own, has_team = brain->stance.player->team != 0;
    const Value *goal = brain_value(brain, "goal", &is_own);
    if (goal && goal->type != VALUE_POINT) goal = NULL;
    const Seen *foe = goal && is_own && !has_team ? NULL : choose_foe(brain, !goal && !has_team);
    if (foe) {
        brain->wants.foe = foe->id;
        brain->foe_last_seen = foe->position;
        brain->hunt_until = brain->clock + HUNT_SECONDS;
    }
    if (goal) {
        brain->wants.goes =
            is_own || !foe || flat_distance(goal->point, brain->stance.centre) > DEFENDED_METRES / 2;
        brain->wants.goal = goal->point;
    } else if (!foe && brain->clock < brain->hunt_until) {
        brain->wants.goes = true;
        brain->wants.goal = brain->foe_last_seen;
    } else if (!foe) {
        brain_roam(brain);
    }
}
