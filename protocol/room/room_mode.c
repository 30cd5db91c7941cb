// What a referee may do. All that it sends is paced for each seat, for the reason in seat_talk.c.
#include "room/room_state.h"

#define SECONDS_PER_MESSAGE (1.0 / 20)
#define SECONDS_PER_VALUES (1.0 / 10)
// For the reason to arrive before the connection ends.
#define PARTING_SECONDS 0.25

// For jitter and a few lost snapshots; and the most by which one player can hold up everyone's doors.
#define WARNING_MARGIN_SECONDS 0.08
#define WARNING_SECONDS_MAX 0.6

enum { BURST_MESSAGES = 40, BURST_VALUES = 8 };

// A replay has no referee, so it is told wherever this one has had a say.
static double judge(void *context, const Player *victim, const Wound *wound) {
    Room *room = context;
    double damage = room->referee->wound(room->referee->context, victim, wound);
    if (damage != wound->damage)
        recorder_note_command(
            room->options.recorder,
            &(Command){COMMAND_VERDICT, victim->entity.id, .verdict = {room->world->wound_count, damage}});
    return damage;
}

uint32_t room_warning_ticks(const Room *room) {
    const World *world = room->world;
    double ticks = 0,
           margin = (WARNING_MARGIN_SECONDS + 1.0 / room->options.snapshot_rate) * world->tick_rate;
    FOR_EACH_SEAT(seat, room) {
        if (seat->state == SEAT_PLAYING && seat->player)
            ticks = max_of(ticks, seat->session.round_ticks + margin);
    }
    return (uint32_t)min_of(ticks, WARNING_SECONDS_MAX * world->tick_rate);
}

void room_set_referee(Room *room, const Referee *referee) {
    room->referee = referee;
    room->world->judge = (Judge){referee && referee->wound ? judge : NULL, room};
    room->world->notes_meetings &= referee != NULL;
}

bool room_command(Room *room, Command *command) {
    World *world = room->world;
    uint32_t first_event = world->event_count;
    if (!command_apply(world, command)) return false;
    recorder_note_command(room->options.recorder, command);
    recorder_note_events(room->options.recorder, world, first_event);
    room_deliver_events(room, first_event);
    room_note_command(room, command);
    return true;
}

const Input *room_input(const Room *room, const Player *player) {
    return &room->inputs[id_index(player->entity.id)];
}

bool room_show(Room *room, const Value *value) {
    if (!room->values) room->values = value_board_create(room->options.size);
    return room->values && value_board_set(room->values, value);
}

const Value *room_value(const Room *room, EntityId owner, const char *name) {
    return value_board_get(room->values, owner, name);
}

void seat_send_values(Room *room, Seat *seat) {
    Session *session = &seat->session;
    if (!value_board_has_news(room->values, session->values_revision) ||
        !pace_allows(&session->values_pace, room_seconds(room), SECONDS_PER_VALUES, BURST_VALUES))
        return;
    uint8_t buffer[TALK_MESSAGE_BYTES_MAX];
    Stream stream = stream_writer(buffer, sizeof buffer);
    session->values_revision = value_board_write(room->values, session->values_revision, &stream);
    seat_send(room, seat, CHANNEL_RELIABLE, &stream);
}

static bool send_paced(Room *room, Seat *seat, const Stream *stream) {
    if (seat->state != SEAT_PLAYING) return true;
    if (!pace_allows(&seat->mode_sent, room_seconds(room), SECONDS_PER_MESSAGE, BURST_MESSAGES)) return false;
    seat_send(room, seat, CHANNEL_RELIABLE, stream);
    return true;
}

static Seat *seat_of(const Room *room, const Player *player) {
    return room->seat_of_player[id_index(player->entity.id)];
}

// A replay keeps what everyone was sent.
static bool send_to(Room *room, Audience audience, const Stream *stream, ReplayRecordType record) {
    if (audience.player) return send_paced(room, seat_of(room, audience.player), stream);
    if (!pace_allows(&room->mode_sent, room_seconds(room), SECONDS_PER_MESSAGE, BURST_MESSAGES)) return false;
    if (!audience.is_team) recorder_note_message(room->options.recorder, record, stream);
    bool reached_all = true;
    FOR_EACH_SEAT(seat, room) {
        if (!audience.is_team || (seat->player && seat->player->team == audience.team))
            reached_all &= send_paced(room, seat, stream);
    }
    return reached_all;
}

bool room_send(Room *room, const Player *player, ModeMessage *message) {
    uint8_t buffer[TALK_MESSAGE_BYTES_MAX];
    Stream stream = stream_writer(buffer, sizeof buffer);
    mode_message_serialize(&stream, message);
    return send_to(room, (Audience){player}, &stream, REPLAY_MODE_MESSAGE);
}

bool room_tell(Room *room, Audience audience, const Player *speaker, const char *text) {
    ChatLine line = {0};
    if (speaker) line.speaker = seat_roster_entry(seat_of(room, speaker));
    plain_text_copy(line.text, CHAT_LINE_MAX, text);
    uint8_t buffer[TALK_MESSAGE_BYTES_MAX];
    Stream stream = stream_writer(buffer, sizeof buffer);
    chat_serialize(&stream, &line);
    return !line.text[0] || send_to(room, audience, &stream, REPLAY_CHAT);
}

double room_round_trip(const Room *room, const Player *player) {
    return seat_of(room, player)->connection.meter.round_trip_ticks * room->world->dt;
}

void room_kick(Room *room, const Player *player, const char *why) {
    Seat *seat = seat_of(room, player);
    if (seat->leaving || seat->dismissal_tick) return;
    seat_dismiss_in(room, seat, PARTING_SECONDS, CLOSE_KICKED_BY_MODE);
    room_explain(room, seat, why);
}

// A client keeps to its burst, but a stall or a return bunches its messages together.
void seat_receive_mode_message(Room *room, Seat *seat, Stream *stream) {
    ModeMessage message;
    mode_message_serialize(stream, &message);
    if (stream->failed || !room->referee ||
        !pace_allows(&seat->mode_heard, room_seconds(room), 1.0 / MODE_MESSAGES_PER_SECOND,
                     UNHEARD_MESSAGES_MAX))
        return;
    room->referee->message(room->referee->context, seat->player, &message);
}
