// Inside a room: its state, and a place in it. Only the room's own files include this.
#pragma once

#include "handshake.h"
#include "replication/cue_board.h"
#include "replication/entity_feed.h"
#include "replication/event_feed.h"
#include "room/input_buffer.h"
#include "room/link_meter.h"
#include "room/referee.h"
#include "talk.h"
#include "watch_packet.h"
#include "world/history.h"
#include "world/player.h"

// How a client's prediction stands with the server's.
typedef struct {
    uint8_t divergence;     // why exact state is being sent, if it is
    uint64_t diverged_tick; // only a prediction built on exact state from here on counts
    uint64_t matched_tick;  // the newest on which the checksums were compared, and equal
    uint64_t fought_tick;   // the newest on which they struck another, were struck, or came back to life
} Agreement;

// Begins anew when a client connects, or comes back.
typedef struct {
    void *peer;
    bool other_simulation;
    bool has_played;
    bool held;            // it may not play until the host releases it
    LevelDigest game;     // that its client has ready; all zero for none
    double messages_owed; // against its rate limit
    LinkMeter meter;
} Connection;

typedef struct {
    Download download; // first, so that its pointer is also this one
    Room *room;
    double asked_seconds; // after the welcome
    uint8_t probes_sent, probe_reported;
    uint16_t first_delay_ms;
    bool has_delay;
} LevelDownload;

// Begins anew with each welcome, so also on a change of level.
typedef struct {
    uint64_t welcomed_tick;
    bool loads_game; // and has not been welcomed yet
    bool is_ready;
    Camera camera;      // a spectator's
    double round_ticks; // from a snapshot's tick to that of the input that acknowledges it, smoothed
    bool has_timing;
    uint64_t timed_input;
    int32_t spare_ticks;
    bool input_was_theirs; // in this tick
    Agreement agreement;
    uint64_t values_revision;
    Pace values_pace, score_pace;
    int32_t told_score;
} Session;

struct Seat {
    SeatState state;
    uint32_t member;
    uint64_t deadline_tick; // while loading or away
    char name[PLAYER_NAME_MAX + 1], id[PLAYER_ID_MAX + 1];
    uint8_t resume_token[RESUME_TOKEN_BYTES];
    bool spectator;
    bool is_bot, is_filler; // the second is the room's doing, and not the mode's
    bool joined;            // it has been ready, on this level or an earlier one
    Player *player;         // NULL for a spectator, and until it is ready on this level
    bool leaving;           // for good, as soon as the referee has seen them off
    CloseReason leaving_reason;
    uint64_t dismissal_tick; // 0 unless it is about to be closed, for `leaving_reason`
    bool name_is_news;
    Conduct conduct;
    Pace chat, mode_sent, mode_heard;
    uint32_t messages_heard; // as the welcome counts them
    uint64_t corrections;
    uint32_t bot_number;
    double skill;
    Connection connection;
    Session session;
    LevelDownload level;
    EntityFeed *entities;
    InputBuffer inputs;
    EventFeed events;
};

struct Room {
    RoomOptions options;
    Seat *seats;     // the players', and then the spectators'
    uint64_t *taken; // a bit for each that is not free. The rest are never touched, and cost nothing
    uint32_t seat_count, seats_taken, bot_count, bots_added;
    Seat **seat_of_player; // by player index
    Input *inputs;         // the same
    Reserve backlogs;      // the seats' claims and events
    RoomStats stats;
    uint32_t halvings; // of everyone's snapshot rate
    Pace chat, mode_sent;
    bool has_new_names;
    uint64_t names_due_tick, standings_due_tick;
    char problem[PROBLEM_MAX + 1];

    // Made anew for each level.
    uint16_t level_number;
    uint64_t level_changed_tick; // 0 on the first level
    uint32_t rewind_ticks_max;
    CompiledLevel game; // its source, which travels as a level does; zeroed without a game
    World *world;
    History *history;
    FeedSource source;
    EntityFeed *feeds; // by seat
    CueBoard *cues;
    ScoreLine *standings; // as last sent, by player index
    const Referee *referee;
    const BotDriver *driver;
    EntityId taker; // of the latest pickup
    uint64_t taken_tick;
    ValueBoard *values; // NULL until there is one

    bool has_next_tuning;
    TuningChange announced;
    Tuning next_tuning;
};

// The first from that index on, or NULL.
static inline Seat *room_next_taken(const Room *room, size_t index) {
    for (; index < room->seat_count; index = (index / 64 + 1) * 64) {
        uint64_t rest = room->taken[index / 64] >> index % 64;
        if (rest) return &room->seats[index + lowest_bit(rest)];
    }
    return NULL;
}

// Those that are not free.
// NOLINTBEGIN(bugprone-macro-parentheses): `seat` is being declared
#define FOR_EACH_SEAT(seat, room)                                                                            \
    for (Seat *seat = room_next_taken(room, 0); seat;                                                        \
         seat = room_next_taken(room, (size_t)(seat - (room)->seats) + 1))

// NOLINTEND(bugprone-macro-parentheses)

static inline void seat_send(const Room *room, const Seat *seat, Channel channel, const Stream *stream) {
    room->options.host.send(room->options.host.context, seat->connection.peer, channel, stream->data,
                            stream_bytes_used(stream));
}

static inline void seat_notify(const Room *room, const Seat *seat, Notice notice) {
    if (seat->is_bot) return;
    notice.member = seat->member;
    notice.name = seat->name;
    notice.conduct = &seat->conduct;
    notice.resume_token = seat->resume_token;
    notice.spectator = seat->spectator;
    room->options.host.notice(room->options.host.context, &notice);
}

static inline void seat_note_violation(Room *room, Seat *seat, uint32_t violation) {
    room->stats.violations[violation]++;
    if (conduct_note(&seat->conduct, violation, room->world->tick, room->world->tick_rate))
        seat_notify(room, seat, (Notice){NOTICE_VIOLATION, .detail = violation});
}

static inline void seat_add_event(Room *room, Seat *seat, const Event *event) {
    if (seat && seat->state == SEAT_PLAYING && !event_feed_add(&seat->events, event))
        room->stats.events_lost++;
}

static inline double room_seconds(const Room *room) {
    return (double)room->world->tick * room->world->dt;
}

static inline uint64_t room_tick_in(const Room *room, double seconds) {
    return room->world->tick + (uint64_t)(seconds * room->world->tick_rate);
}

static inline void seat_dismiss_in(const Room *room, Seat *seat, double seconds, CloseReason reason) {
    seat->dismissal_tick = room_tick_in(room, seconds) + 1;
    seat->leaving_reason = reason;
}

// Such a message was on its way when the level changed.
static inline bool acknowledges_old_level(const Room *room, uint64_t snapshot_tick) {
    return room->level_changed_tick && snapshot_tick <= room->level_changed_tick;
}

// room_events.c. It delivers the world's events from that index on.
void room_deliver_events(Room *room, uint32_t first);
// A thing that a mode moves in answer to a pickup, as when a flag goes home, is that player's doing.
void room_note_command(Room *room, const Command *command);

// room_tuning.c
void room_advance_tuning(Room *room);
void seat_announce_tuning(Room *room, const Seat *seat);

// room_mode.c
void seat_send_values(Room *room, Seat *seat);
void seat_receive_mode_message(Room *room, Seat *seat, Stream *stream);

// seat.c: joining, leaving and coming back. A review applies deadlines and the kick score.
void seat_review(Room *room, Seat *seat);
// It has no player yet. NULL if the room is full.
Seat *room_take_clientless_seat(Room *room, const char *name, uint32_t member);
// The bot that should make way, or NULL.
Seat *room_choose_leaver(const Room *room, bool only_fillers);

// seat_bots.c
void room_fill(Room *room);
void seat_drive_bot(Room *room, const Seat *seat);

// seat_loading.c. A download must be stopped before its connection goes.
void seat_welcome(Room *room, Seat *seat);
void seat_receive_loading(Room *room, Seat *seat, Stream *stream);
void seat_add_player(Room *room, Seat *seat);

// seat_inputs.c: from a packet to the step
void seat_receive_inputs(Room *room, Seat *seat, Stream *stream);
void seat_take_input(Room *room, Seat *seat, Input *input);
void seat_receive_watch(Room *room, Seat *seat, Stream *stream);
void seat_start_agreement(const Room *room, Seat *seat);
// After the step.
void seat_check_prediction(Room *room, Seat *seat);
void seat_note_refusal(Room *room, Seat *seat, const Event *event);

// seat_snapshots.c: from the step to a packet
void seat_send_snapshot_if_due(Room *room, Seat *seat);
Viewpoint seat_viewpoint(const Room *room, const Seat *seat);

// seat_talk.c: names and chat
RosterEntry seat_roster_entry(const Seat *seat);
void seat_send_roster(Room *room, Seat *seat);
void room_spread_names(Room *room);
void seat_receive_say(Room *room, Seat *seat, Stream *stream);
void seat_receive_rename(Room *room, Seat *seat, Stream *stream);
void seat_send_bulletin(Room *room, const Seat *seat);

// standings.c
void seat_send_standings(Room *room, Seat *seat);
void seat_send_own_score(Room *room, Seat *seat);
void room_spread_standings(Room *room);
