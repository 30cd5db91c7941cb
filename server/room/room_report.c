// What a room tells its operator.
#include "room/room_state.h"
#include "world/frame.h"

RoomStats room_stats(const Room *room) {
    RoomStats stats = room->stats;
    FOR_EACH_SEAT(seat, room) {
        if (seat->state != SEAT_PLAYING) continue;
        stats.spectators += seat->spectator;
        stats.players += !seat->spectator;
        for (uint32_t hand = 0; hand < HANDS && !seat->spectator; hand++)
            stats.ropes += seat->player->ropes[hand].attached;
    }
    for (uint32_t kind = 0; kind < KIND_COUNT; kind++)
        stats.spawns_refused += room->world->pools[kind].refused;
    stats.events_lost += room->world->events_dropped;
    return stats;
}

static SeatReport report_on(const Room *room, const Seat *seat) {
    const World *world = room->world;
    SeatReport report = {
        .member = seat->member,
        .state = seat->state,
        .spectator = seat->spectator,
        .position = seat_viewpoint(room, seat).position,
        .violation_score = conduct_score(&seat->conduct, world->tick, world->tick_rate),
        .round_trip = seat->connection.meter.round_trip_ticks * world->dt,
        .loss = seat->connection.meter.loss,
        .corrections = seat->corrections,
        .level = room->options.compiled->digest,
    };
    if (!seat->player) return report;
    report.player = seat->player->entity.id;
    report.yaw = entity_yaw(world->level, &seat->player->entity, world_moment(world, 0));
    report.score = seat->player->score;
    report.health = seat->player->health;
    return report;
}

uint32_t room_report(const Room *room, SeatReport *reports) {
    uint32_t count = 0;
    FOR_EACH_SEAT(seat, room) {
        if (seat->state != SEAT_FREE) reports[count++] = report_on(room, seat);
    }
    return count;
}
