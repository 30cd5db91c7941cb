// In a crowd a client is sent only those who are near, and a scoreboard needs everyone. So while a room is
// crowded, whatever has changed of scores, teams and who is there goes to all, once a second.
// A player's own score comes this way in any room, so that a point costs them no correction.
#include "room/room_state.h"

#define SECONDS_BETWEEN_STANDINGS 1.0
#define SECONDS_PER_OWN_SCORE 0.1

enum { BURST_OWN_SCORES = 8 };

static ScoreLine line_of(const Player *player) {
    return (ScoreLine){player->entity.id, player->score, player->team, player->entity.alive, player->is_bot};
}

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

void seat_send_standings(Room *room, Seat *seat) {
    Standings standings = {0};
    for (uint32_t i = 0; i < room->world->pools[KIND_PLAYER].used; i++)
        if (room->standings[i].is_present) add(room, seat, &standings, room->standings[i]);
    if (standings.count) send(room, seat, &standings);
    // Its first exact state has its own, but a line from the crowd's would be taken over that.
    if (seat->player)
        seat->session.told_score =
            room->standings[id_index(seat->player->entity.id)].player == seat->player->entity.id
                ? -1
                : seat->player->score;
}

void seat_send_own_score(Room *room, Seat *seat) {
    Session *session = &seat->session;
    if (seat->player->score == session->told_score ||
        !pace_allows(&session->score_pace, room_seconds(room), SECONDS_PER_OWN_SCORE, BURST_OWN_SCORES))
        return;
    session->told_score = seat->player->score;
    send(room, seat, &(Standings){1, {line_of(seat->player)}});
}

void room_spread_standings(Room *room) {
    const World *world = room->world;
    if (!interest_is_crowded(room->source.interest) || world->tick < room->standings_due_tick) return;
    room->standings_due_tick = room_tick_in(room, SECONDS_BETWEEN_STANDINGS);
    Standings standings = {0};
    for (uint32_t i = 0; i < world->pools[KIND_PLAYER].used; i++) {
        const Player *player = (const Player *)world_slot(world, KIND_PLAYER, i);
        ScoreLine *sent = &room->standings[i], now = line_of(player);
        if (now.player == sent->player && now.score == sent->score && now.team == sent->team &&
            now.is_present == sent->is_present)
            continue;
        add(room, NULL, &standings, *sent = now);
    }
    if (standings.count) send(room, NULL, &standings);
}
