#include "census.h"

#include <inttypes.h>
#include <stdio.h>

#include "mechanics/aircraft.h"
#include "mechanics/bomb.h"
#include "mechanics/boomerang.h"
#include "mechanics/crate.h"
#include "mechanics/gun.h"
#include "mechanics/rope.h"
#include "mechanics/walk.h"

static const char *const SIGHT_NAMES[SIGHTS] = {
    "walking",
    "swinging",
    "on two ropes",
    "on a wrapped rope",
    "hooked to a platform",
    "hooked to a crate",
    "riding a platform",
    "a crate riding a platform",
    "a held crate moving",
    "flying",
    "a body recalled from history",
};

static const EventType *const EVENTS_REQUIRED[] = {
    &EVENT_HOOK_ATTACHED,    &EVENT_HOOK_RELEASED,      &EVENT_DIED,          &EVENT_RESPAWNED,
    &EVENT_AIRCRAFT_LEFT,    &EVENT_AIRCRAFT_DESTROYED, &EVENT_BOOMERANG_HIT, &EVENT_BOOMERANG_BOUNCED,
    &EVENT_BOOMERANG_CAUGHT, &EVENT_BOMB_EXPLODED,
};

static bool recall(const void *context, EntityId id, Moment when, Entity *then) {
    Census *census = (Census *)context;
    bool found = census->past.recall(census->past.context, id, when, then);
    census->sights[SIGHT_REWIND] += found && when.fraction <= -1;
    return found;
}

void census_start(Census *census, World *world) {
    *census = (Census){.past = world->past};
    world->past = (Past){recall, census};
}

static void watch_player(const World *world, uint32_t *sights, const Player *player) {
    bool moving = vec3_length(player->entity.velocity) > 1;
    sights[SIGHT_WALKING] += player_walker(world, player)->grounded && moving;
    sights[SIGHT_RIDING] += player_walker(world, player)->grounded && player->entity.frame;
    sights[SIGHT_FLYING] += player->vehicle && moving;
    sights[SIGHT_TWO_ROPES] += player_ropes(world, player)[0].attached &&
                               player_ropes(world, player)[1].attached &&
                               !player_walker(world, player)->grounded;
    for (const Rope *rope = player_ropes(world, player); rope < player_ropes(world, player) + HANDS; rope++) {
        if (!rope->attached) continue;
        sights[SIGHT_SWINGING] += !player_walker(world, player)->grounded && moving;
        sights[SIGHT_WRAPPED_ROPE] += rope->wrap_count > 0;
        sights[SIGHT_HOOKED_PLATFORM] += id_kind(rope->body) == KIND_PLATFORM;
        sights[SIGHT_HOOKED_CRATE] += id_kind(rope->body) == KIND_CRATE;
    }
}

void census_take(Census *census, const World *world) {
    FOR_EACH_ENTITY (player, world, KIND_PLAYER) {
        watch_player(world, census->sights, (const Player *)player);
    }
    FOR_EACH_ENTITY (crate, world, KIND_CRATE) {
        census->sights[SIGHT_CRATE_RIDING] += crate->frame != 0;
        census->sights[SIGHT_CRATE_HELD] += ((const Crate *)crate)->holder && !vec3_is_zero(crate->velocity);
    }
    for (const Event *event = world->events; event < world->events + world->event_count; event++) {
        for (size_t i = 0; i < COUNT_OF(EVENTS_REQUIRED); i++)
            census->events[i] += event->type == EVENTS_REQUIRED[i];
        if (event->type != &EVENT_BULLET_HIT || id_kind(event->subject) != KIND_PLAYER) continue;
        // The bullet is gone, but its slot still holds it.
        const Bullet *bullet =
            (const Bullet *)world_slot(world, KIND_BULLET, id_index((EntityId)event->value));
        census->players_shot[bullet->collision]++;
    }
}

static bool report(const char *sort, const char *name, uint32_t count) {
    printf("%8" PRIu32 " %s: %s\n", count, sort, name);
    if (count == 0) fprintf(stderr, "never happened: %s: %s\n", sort, name);
    return count > 0;
}

bool census_report(const Census *census) {
    bool complete = true;
    for (size_t i = 0; i < SIGHTS; i++)
        complete &= report("seen", SIGHT_NAMES[i], census->sights[i]);
    for (size_t i = 0; i < COUNT_OF(EVENTS_REQUIRED); i++)
        complete &= report("event", EVENTS_REQUIRED[i]->name, census->events[i]);
    for (size_t i = 0; i < COLLISION_MODES; i++)
        complete &= report("player shot", COLLISION_MODE_NAMES[i], census->players_shot[i]);
    return complete;
}
