// Names, chat and the bulletin. The first two are paced for the room as a whole, so that however large it is,
// a client whose link stalls does not gather more reliable messages than a transport will hold.
#include "room/room_state.h"

#define SECONDS_BETWEEN_ROSTERS 0.25
#define ROOM_SECONDS_PER_LINE 0.1

enum {
    ROOM_BURST_LINES = 30,
    // A client keeps to CHAT_BURST_LINES, but a stall can bunch its lines together.
    SEAT_BURST_LINES = 2 * CHAT_BURST_LINES,
};

// To one seat, or if NULL to all that play.
static void send_entries(Room *room, const Seat *only, Roster *roster) {
    uint8_t buffer[TALK_MESSAGE_BYTES_MAX];
    Stream stream = stream_writer(buffer, sizeof buffer);
    roster_serialize(&stream, roster);
    roster->count = 0;
    if (only) {
        seat_send(room, only, CHANNEL_RELIABLE, &stream);
        return;
    }
    FOR_EACH_SEAT(seat, room) {
        if (seat->state == SEAT_PLAYING) seat_send(room, seat, CHANNEL_RELIABLE, &stream);
    }
}

RosterEntry seat_roster_entry(const Seat *seat) {
    RosterEntry entry = {seat->player ? seat->player->entity.id : 0};
    memcpy(entry.name, seat->name, sizeof entry.name);
    return entry;
}

// A newcomer gets every name, and the others only the news.
static void send_names(Room *room, const Seat *newcomer) {
    Roster roster = {0};
    FOR_EACH_SEAT(seat, room) {
        if (!seat->player || !(newcomer || seat->name_is_news)) continue;
        if (!newcomer) seat->name_is_news = false;
        roster.entries[roster.count++] = seat_roster_entry(seat);
        if (roster.count == ROSTER_ENTRIES_MAX) send_entries(room, newcomer, &roster);
    }
    if (roster.count) send_entries(room, newcomer, &roster);
}

void seat_send_roster(Room *room, Seat *seat) {
    send_names(room, seat);
}

void room_spread_names(Room *room) {
    if (!room->has_new_names || room->world->tick < room->names_due_tick) return;
    room->has_new_names = false;
    room->names_due_tick = room_tick_in(room, SECONDS_BETWEEN_ROSTERS);
    send_names(room, NULL);
}

void seat_receive_rename(Room *room, Seat *seat, Stream *stream) {
    char name[PLAYER_NAME_MAX + 1];
    rename_serialize(stream, name);
    if (stream->failed || !name[0] ||
        !pace_allows(&seat->chat, room_seconds(room), CHAT_SECONDS_PER_LINE, SEAT_BURST_LINES))
        return;
    memcpy(seat->name, name, sizeof name);
    seat_notify(room, seat, (Notice){NOTICE_RENAMED});
    if (!seat->player) return;
    seat->name_is_news = room->has_new_names = true;
    recorder_note_name(room->options.recorder, seat->player->entity.id, name);
    if (room->referee) room->referee->rename(room->referee->context, seat->player);
}

void room_explain(const Room *room, const Seat *seat, const char *why) {
    char line[CHAT_LINE_MAX + 1];
    plain_text_copy(line, CHAT_LINE_MAX, why);
    uint8_t buffer[TALK_MESSAGE_BYTES_MAX];
    Stream stream = stream_writer(buffer, sizeof buffer);
    parting_serialize(&stream, line);
    if (seat->connection.peer && line[0]) seat_send(room, seat, CHANNEL_RELIABLE, &stream);
}

void seat_send_bulletin(Room *room, const Seat *seat) {
    Bulletin bulletin = {room->options.art};
    memcpy(bulletin.problem, room->problem, sizeof bulletin.problem);
    uint8_t buffer[TALK_MESSAGE_BYTES_MAX];
    Stream stream = stream_writer(buffer, sizeof buffer);
    bulletin_serialize(&stream, &bulletin);
    seat_send(room, seat, CHANNEL_RELIABLE, &stream);
}

static void spread_bulletin(Room *room) {
    FOR_EACH_SEAT(seat, room) {
        if (seat->connection.peer) seat_send_bulletin(room, seat);
    }
}

void room_change_art(Room *room, const LevelDigest *art) {
    if (digests_match(&room->options.art, art)) return;
    room->options.art = *art;
    spread_bulletin(room);
}

void room_show_problem(Room *room, const char *text) {
    if (!room->problem[0] && !text[0]) return;
    plain_text_copy(room->problem, PROBLEM_MAX, text);
    spread_bulletin(room);
}

// To one seat, or if NULL to all that are connected.
static void send_line(Room *room, const Seat *only, ChatLine *line) {
    uint8_t buffer[TALK_MESSAGE_BYTES_MAX];
    Stream stream = stream_writer(buffer, sizeof buffer);
    chat_serialize(&stream, line);
    if (!only) recorder_note_message(room->options.recorder, REPLAY_CHAT, &stream);
    FOR_EACH_SEAT(seat, room) {
        if (only ? seat == only : seat->connection.peer != NULL)
            seat_send(room, seat, CHANNEL_RELIABLE, &stream);
    }
}

void room_say(Room *room, const char *text) {
    ChatLine line = {0};
    plain_text_copy(line.text, CHAT_LINE_MAX, text);
    if (line.text[0]) send_line(room, NULL, &line);
}

void room_pass_line(Room *room, EntityId speaker, const char *text) {
    const Seat *seat = room->seat_of_player[id_index(speaker)];
    ChatLine line = {seat_roster_entry(seat)};
    plain_text_copy(line.text, CHAT_LINE_MAX, text);
    send_line(room, NULL, &line);
    seat_notify(room, seat, (Notice){NOTICE_CHAT, .text = line.text});
}

void seat_receive_say(Room *room, Seat *seat, Stream *stream) {
    ChatLine line = {seat_roster_entry(seat)};
    say_serialize(stream, line.text);
    double now = room_seconds(room);
    if (stream->failed || !line.text[0] ||
        !pace_allows(&seat->chat, now, CHAT_SECONDS_PER_LINE, SEAT_BURST_LINES))
        return;
    if (!pace_allows(&room->chat, now, ROOM_SECONDS_PER_LINE, ROOM_BURST_LINES)) {
        send_line(room, seat,
                  &(ChatLine){.text = "Too many are talking at once, so your line was not sent."});
        return;
    }
    if (!room->referee || room->referee->chat(room->referee->context, seat->player, line.text)) {
        send_line(room, NULL, &line);
    } else if (seat->spectator) {
        FOR_EACH_SEAT(other, room) {
            if (other->spectator && other->connection.peer) send_line(room, other, &line);
        }
    } else {
        return;
    }
    seat_notify(room, seat, (Notice){NOTICE_CHAT, .text = line.text});
}
