// In a crowd a client is sent only those who are near, and a scoreboard needs everyone. So while a room is
// crowded, whatever has changed of scores, teams and who is there goes to all, once a second.
#include "room/room_state.h"

#define SECONDS_BETWEEN_STANDINGS 1.0

// To one seat, or if NULL to all that play.
static void send(Room *room, const Seat *only, Standings *standings) {
    uint8_t buffer[TALK_MESSAGE_BYTES_MAX];
    Stream stream = stream_writer(buffer, sizeof buffer);
    standings_serialize(&stream, standings);
    standings->count = 0;
    FOR_EACH_SEAT(seat, room) {
        if (only ? seat == only : seat->state == SEAT_PLAYING)
            seat_send(room, seat, CHANNEL_RELIABLE, &stream);
    }
}

static void add(Room *room, const Seat *only, Standings *standings, ScoreLine standing) {
    standings->entries[standings->count++] = standing;
    if (standings->count == STANDINGS_MAX) send(room, only, standings);
}

void seat_send_standings(Room *room, const Seat *seat) {
    Standings standings = {0};
    for (uint32_t i = 0; i < room->world->pools[KIND_PLAYER].used; i++)
        if (room->standings[i].is_present) add(room, seat, &standings, room->standings[i]);
    if (standings.count) send(room, seat, &standings);
}

void room_spread_standings(Room *room) {
    const World *world = room->world;
    if (!interest_is_crowded(room->source.interest) || world->tick < room->standings_due_tick) return;
    room->standings_due_tick = room_tick_in(room, SECONDS_BETWEEN_STANDINGS);
    Standings standings = {0};
    for (uint32_t i = 0; i < world->pools[KIND_PLAYER].used; i++) {
        const Player *player = (const Player *)world_slot(world, KIND_PLAYER, i);
        ScoreLine *sent = &room->standings[i],
                  now = {player->entity.id, player->score, player->team, player->entity.alive};
        if (now.player == sent->player && now.score == sent->score && now.team == sent->team &&
            now.is_present == sent->is_present)
            continue;
        add(room, NULL, &standings, *sent = now);
    }
    if (standings.count) send(room, NULL, &standings);
}
