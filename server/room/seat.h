// Inside a room: its state, and a place in it. Only the room's own files include this.
#pragma once

#include "handshake.h"
#include "replication/entity_feed.h"
#include "replication/event_feed.h"
#include "room/input_buffer.h"
#include "room/room.h"
#include "world/history.h"
#include "world/player.h"

typedef enum { SEAT_FREE, SEAT_LOADING, SEAT_PLAYING, SEAT_AWAY } SeatState;

// How a client's prediction stands with the server's.
typedef struct {
    uint8_t divergence;     // why exact state is being sent, if it is
    uint64_t diverged_tick; // only a prediction built on exact state from here on counts
} Agreement;

// Begins anew with each connection.
typedef struct {
    void *peer;
    bool other_simulation;
    uint32_t level_sent;
    uint64_t joined_tick;
    double messages_owed; // against its rate limit
    double round_ticks;   // from a snapshot's tick to that of the input that acknowledges it, smoothed
    bool has_timing;
    uint64_t timed_input;
    int32_t spare_ticks;
    bool input_was_theirs; // in this tick
    Agreement agreement;
} Connection;

struct Seat {
    SeatState state;
    uint32_t member;
    uint64_t deadline_tick; // while loading or away
    char name[PLAYER_NAME_MAX + 1];
    uint8_t resume_token[RESUME_TOKEN_BYTES];
    Player *player; // NULL until it is first ready
    Conduct conduct;
    Connection connection;
    EntityFeed entities;
    InputBuffer inputs;
    EventFeed events;
};

struct Room {
    RoomOptions options;
    World *world;
    History history;
    uint32_t rewind_ticks_max;
    ViewStore *views;
    Seat *seats;
    Seat **seat_of_player; // by player index
    Input *inputs;         // the same
    Record *records;       // scratch
    RoomStats stats;
};

static inline void seat_send(const Room *room, const Seat *seat, Channel channel, const Stream *stream) {
    room->options.host.send(room->options.host.context, seat->connection.peer, channel, stream->data,
                            stream_bytes_used(stream));
}

static inline uint64_t room_tick_in(const Room *room, double seconds) {
    return room->world->tick + (uint64_t)(seconds * room->world->tick_rate);
}

static inline void seat_diverge(const Room *room, Seat *seat, Divergence cause) {
    Agreement *agreement = &seat->connection.agreement;
    if (!agreement->divergence) agreement->divergence = (uint8_t)cause;
    agreement->diverged_tick = room->world->tick;
}

// seat.c: joining, loading, leaving and coming back
void seat_receive_loading(Room *room, Seat *seat, Stream *stream);

void seat_note_violation(Room *room, Seat *seat, uint32_t violation);
// Applies deadlines and the kick score.
void seat_review(Room *room, Seat *seat);

// seat_inputs.c: from a packet to the step
void seat_receive_inputs(Room *room, Seat *seat, Stream *stream);
void seat_take_input(Room *room, Seat *seat, Input *input);
void seat_note_refusal(Room *room, Seat *seat, const Event *event);

// seat_snapshots.c: from the step to a packet
void seat_add_event(Room *room, Seat *seat, const Event *event);
void seat_check_prediction(Room *room, Seat *seat);
void seat_send_snapshot(Room *room, Seat *seat);
