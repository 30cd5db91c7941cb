// A change of tuning is announced well ahead, so that every client makes it on the same tick as the server.
#include "room/room_state.h"

#define WARNING_SECONDS 1.0
// A client keeps one change, and may have to replay across it for a while.
#define SETTLING_SECONDS 0.5

void room_change_tuning(Room *room, const Tuning *tuning) {
    room->next_tuning = *tuning;
    room->next_tuning.ruleset = room->world->ruleset;
    room->has_next_tuning = room->seats_taken > 0;
    if (room->has_next_tuning) return;
    room->world->tuning = room->next_tuning;
    room->announced.tick = 0;
}

void seat_announce_tuning(Room *room, const Seat *seat) {
    if (room->announced.tick <= room->world->tick || seat->session.loads_game) return;
    uint8_t buffer[SERVER_MESSAGE_BYTES_MAX];
    Stream stream = stream_writer(buffer, sizeof buffer);
    tuning_change_serialize(&stream, room->world->ruleset, &room->announced);
    seat_send(room, seat, CHANNEL_RELIABLE, &stream);
}

void room_advance_tuning(Room *room) {
    World *world = room->world;
    if (world->tick + 1 == room->announced.tick) world->tuning = room->announced.tuning;
    bool settled =
        !room->announced.tick || world->tick >= room->announced.tick + world_ticks(world, SETTLING_SECONDS);
    if (!room->has_next_tuning || !settled) return;
    room->announced = (TuningChange){room_tick_in(room, WARNING_SECONDS), room->next_tuning};
    room->has_next_tuning = false;
    FOR_EACH_SEAT(seat, room) {
        if (seat->connection.peer) seat_announce_tuning(room, seat);
    }
}
