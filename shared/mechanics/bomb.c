#include "mechanics/bomb.h"

#include "mechanics/blast.h"

const EventType EVENT_BOMB_EXPLODED = {"bomb_exploded", NULL, "its centre", "radius_cm", .is_public = true};

void bomb_explode(World *world, Vec3 centre, EntityId thrower, uint16_t serial) {
    world_emit(world, (Event){.type = &EVENT_BOMB_EXPLODED,
                              .serial = serial,
                              .actor = thrower,
                              .value = round_to_int(bomb_tuning(&world->tuning)->radius * 100),
                              .point = centre});
    const BombTuning *tuning = bomb_tuning(&world->tuning);
    blast_strike(world, &(Blast){{tuning->radius, tuning->damage, tuning->speed},
                                 centre,
                                 tuning->lift,
                                 thrower,
                                 .wound = {.weapon = "bomb", .attacker = thrower}});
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
