#include "reckoning.h"

#include "simulation/simulation.h"
#include "world/frame.h"

void reckoning_begin(Reckoning *reckoning, uint64_t sample_tick, uint64_t start) {
    reckoning->sample_tick = sample_tick;
    reckoning->start = reckoning->tick = start;
    reckoning->recent[start % RECKONED_TICKS_KEPT] = reckoning->player.entity;
}

Entity reckoning_at(Reckoning *reckoning, World *world, double time) {
    uint64_t now = world->tick, tick = (uint64_t)time;
    uint8_t teleports = reckoning->player.entity.teleports;
    while (reckoning->tick <= tick) {
        world->tick = ++reckoning->tick;
        player_reckon(world, (Player *)&reckoning->player);
        // A guess is no jump.
        reckoning->player.entity.teleports = teleports;
        reckoning->recent[reckoning->tick % RECKONED_TICKS_KEPT] = reckoning->player.entity;
    }
    world->tick = now;
    return entity_blend(world->level, &reckoning->recent[tick % RECKONED_TICKS_KEPT],
                        (Moment){tick, 0, world->tick_rate, world->platforms},
                        &reckoning->recent[(tick + 1) % RECKONED_TICKS_KEPT], time - (double)tick);
}
