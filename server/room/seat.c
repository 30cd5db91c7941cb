// A seat's life: free, loading, playing, and away while a dropped player may come back.
#include "room/room_state.h"

#include <stdio.h>

#include "simulation/simulation.h"

#define LOADING_SILENCE_SECONDS 10.0
// A client answers nothing while it indexes a level. This is for a machine ten times slower than most.
#define BUILDING_SECONDS_PER_TRIANGLE 15e-6
// In all it has this long, and the time that the level takes at the slowest rate.
#define LOADING_SECONDS 120.0
#define LOADING_BYTES_PER_SECOND_MIN 8192.0

static void notify(const Room *room, const Seat *seat, NoticeType type, uint32_t detail) {
    seat_notify(room, seat, (Notice){type, .detail = detail});
}

static void vacate(Room *room, Seat *seat, uint32_t reason) {
    if (seat->state == SEAT_FREE) return;
    if (seat->joined) notify(room, seat, NOTICE_LEFT, reason);
    if (seat->player) {
        if (room->referee) room->referee->leave(room->referee->context, seat->player);
        room->seat_of_player[id_index(seat->player->entity.id)] = NULL;
        world_remove(&seat->player->entity);
        recorder_note_leave(room->options.recorder, seat->player->entity.id);
    }
    notify(room, seat, NOTICE_VACATED, reason);
    room->seats_taken--;
    seat->state = SEAT_FREE;
    seat->joined = false;
    seat->player = NULL;
    seat->connection.peer = NULL;
}

void room_dismiss(Room *room, Seat *seat, CloseReason reason) {
    if (seat->connection.peer)
        room->options.host.close(room->options.host.context, seat->connection.peer, reason);
    vacate(room, seat, reason);
}

void room_disconnected(Room *room, Seat *seat, uint32_t reason) {
    if (reason == CLOSE_LEFT || !seat->joined) {
        vacate(room, seat, reason);
        return;
    }
    seat->state = SEAT_AWAY;
    seat->connection.peer = NULL;
    seat->deadline_tick = room_tick_in(room, RESUME_SECONDS);
    notify(room, seat, NOTICE_DROPPED, CLOSE_LOST);
}

Seat *room_find(const Room *room, uint32_t member) {
    FOR_EACH_SEAT(seat, room) {
        if (seat->state != SEAT_FREE && seat->member == member) return seat;
    }
    return NULL;
}

// The member's own, or else the first that is free.
static Seat *find_seat(const Room *room, const Hello *hello, uint32_t member) {
    Seat *own = room_find(room, member);
    if (own) return own;
    Seat *first = room->seats + (hello->spectator ? room->options.size : 0);
    for (Seat *seat = first;
         seat < first + (hello->spectator ? room->options.spectators : room->options.size); seat++)
        if (seat->state == SEAT_FREE) return seat;
    return NULL;
}

static void take_seat(Room *room, Seat *seat, const Hello *hello, uint32_t member) {
    room->seats_taken++;
    seat->member = member;
    seat->spectator = hello->spectator;
    seat->conduct = (Conduct){0};
    seat->chat = seat->mode_sent = seat->mode_heard = (Pace){0};
    seat->id[0] = '\0';
    seat->corrections = 0;
    plain_text_copy(seat->name, PLAYER_NAME_MAX, hello->name);
    // In chat, only the server has no name.
    if (!seat->name[0])
        snprintf(seat->name, sizeof seat->name, "%s %u", seat->spectator ? "spectator" : "player",
                 (unsigned)member);
    room->options.host.fill_random(room->options.host.context, seat->resume_token, RESUME_TOKEN_BYTES);
}

static void send_welcome(Room *room, const Seat *seat) {
    Welcome welcome = {
        .simulation_version = SIMULATION_VERSION,
        .tick_rate = room->world->tick_rate,
        .snapshot_rate = room->options.snapshot_rate,
        .input_rate = room->options.input_rate,
        .tick = room->world->tick,
        .rewind_ticks_max = room->rewind_ticks_max,
        .level_digest = room->options.compiled->digest,
        .level_size = room->options.compiled->size,
        .level_number = room->level_number,
        .tuning = room->world->tuning,
    };
    memcpy(welcome.resume_token, seat->resume_token, RESUME_TOKEN_BYTES);
    uint8_t buffer[SERVER_MESSAGE_BYTES_MAX];
    Stream stream = stream_writer(buffer, sizeof buffer);
    welcome_serialize(&stream, &welcome, &room->source.store->schema);
    seat_send(room, seat, CHANNEL_RELIABLE, &stream);
}

static double building_seconds(const Room *room) {
    const Level *level = room->options.level;
    return BUILDING_SECONDS_PER_TRIANGLE * (double)level_source_triangles(&level->source);
}

static void set_patience(const Room *room, const Seat *seat, double seconds) {
    const RoomHost *host = &room->options.host;
    if (host->set_patience) host->set_patience(host->context, seat->connection.peer, seconds);
}

void seat_welcome(Room *room, Seat *seat) {
    Connection *connection = &seat->connection;
    *connection = (Connection){.peer = connection->peer,
                               .other_simulation = connection->other_simulation,
                               .has_played = connection->has_played,
                               .messages_owed = connection->messages_owed,
                               .link = connection->link,
                               .welcomed_tick = room->world->tick};
    seat->state = SEAT_LOADING;
    seat->deadline_tick = room_tick_in(room, LOADING_SILENCE_SECONDS + building_seconds(room));
    set_patience(room, seat, building_seconds(room));
    send_welcome(room, seat);
    seat_announce_tuning(room, seat);
}

Seat *room_admit(Room *room, void *peer, const Hello *hello, uint32_t member, CloseReason *refusal) {
    bool other_simulation = hello->simulation_version != SIMULATION_VERSION;
    bool unwelcome = other_simulation && room->options.refuse_other_simulations;
    *refusal = unwelcome ? CLOSE_SIMULATION_VERSION : CLOSE_FULL;
    Seat *seat = unwelcome ? NULL : find_seat(room, hello, member);
    if (!seat) return NULL;
    if (seat->state == SEAT_FREE) take_seat(room, seat, hello, member);

    if (seat->connection.peer)
        room->options.host.close(room->options.host.context, seat->connection.peer, CLOSE_REPLACED);
    seat->connection = (Connection){.peer = peer, .other_simulation = other_simulation};
    seat_welcome(room, seat);
    notify(room, seat, NOTICE_SEATED, 0);
    return seat;
}

void seat_identify(Seat *seat, const char *id) {
    snprintf(seat->id, sizeof seat->id, "%s", id);
}

static void send_level(Room *room, Seat *seat, uint32_t received) {
    const CompiledLevel *level = room->options.compiled;
    uint32_t *sent = &seat->connection.level_sent;
    // A client may claim to have more than can have reached it, and must not get the whole level in one tick.
    if (seat->connection.level_tick != room->world->tick) seat->connection.level_sent_before = *sent;
    seat->connection.level_tick = room->world->tick;
    uint32_t end = (uint32_t)min_of(level->size, min_of(received, seat->connection.level_sent_before) +
                                                     LEVEL_BYTES_IN_FLIGHT);
    while (*sent < end) {
        uint8_t chunk[1 + LEVEL_CHUNK_BYTES] = {MESSAGE_LEVEL_CHUNK};
        uint32_t size = (uint32_t)min_of(level->size - *sent, LEVEL_CHUNK_BYTES);
        memcpy(chunk + 1, level->bytes + *sent, size);
        room->options.host.send(room->options.host.context, seat->connection.peer, CHANNEL_RELIABLE, chunk,
                                1 + size);
        *sent += size;
    }
}

static void take_control(Room *room, Seat *seat) {
    if (!seat->player) {
        seat->player = world_add_player(room->world); // there is one for every seat
        recorder_note_join(room->options.recorder, seat->player->entity.id, seat->name);
        seat->name_is_news = room->has_new_names = true;
        room->inputs[id_index(seat->player->entity.id)] = (Input){0};
    }
    room->seat_of_player[id_index(seat->player->entity.id)] = seat;
    input_buffer_reset(&seat->inputs, room->world->tick + 1,
                       aim_from_degrees(seat->player->aim_yaw, seat->player->aim_pitch));
    // The client starts from exact state, which is no correction.
    seat->connection.agreement = (Agreement){DIVERGENCE_MISSING_INPUT, room->world->tick};
}

static void start_playing(Room *room, Seat *seat) {
    bool enters = !seat->spectator && !seat->player;
    if (!seat->spectator) take_control(room, seat);
    seat->state = SEAT_PLAYING;
    set_patience(room, seat, 0);
    entity_feed_reset(seat->entities, room->source.store);
    seat->events.first = seat->events.next = 0;
    link_meter_start(&seat->connection.link, room->world->tick);
    seat_send_roster(room, seat);
    bool arrives = !seat->connection.has_played, returns = seat->joined;
    seat->joined = seat->connection.has_played = true;
    if (arrives) notify(room, seat, returns ? NOTICE_RESUMED : NOTICE_JOINED, 0);
    if (enters && room->referee)
        room->referee->join(room->referee->context, seat->player, seat->name, seat->id);
}

void seat_receive_loading(Room *room, Seat *seat, Stream *stream) {
    if (stream->data[0] == MESSAGE_READY) {
        if (ready_serialize(stream, 0) == room->level_number && !stream->failed) start_playing(room, seat);
        return;
    }
    LevelProgress progress = {0};
    level_progress_serialize(stream, &progress);
    if (stream->failed || progress.level_number != room->level_number) return;
    double spent = (double)(room->world->tick - seat->connection.welcomed_tick) / room->world->tick_rate;
    // A download has the time that its bytes have earned. One that goes by another road cannot be watched.
    uint32_t bytes = progress.wanted ? (uint32_t)min_of(progress.received, seat->connection.level_sent)
                                     : room->options.compiled->size;
    if (progress.wanted && seat->connection.level_sent == 0) seat->connection.level_asked_seconds = spent;
    if (spent - seat->connection.level_asked_seconds < LOADING_SECONDS + bytes / LOADING_BYTES_PER_SECOND_MIN)
        seat->deadline_tick = room_tick_in(room, LOADING_SILENCE_SECONDS + building_seconds(room));
    if (progress.wanted) send_level(room, seat, progress.received);
}

void seat_note_violation(Room *room, Seat *seat, uint32_t violation) {
    room->stats.violations[violation]++;
    if (conduct_note(&seat->conduct, violation, room->world->tick, room->world->tick_rate))
        notify(room, seat, NOTICE_VIOLATION, violation);
}

void seat_review(Room *room, Seat *seat) {
    if (room->options.kick_score > 0 && seat->conduct.score >= room->options.kick_score) {
        room_dismiss(room, seat, CLOSE_KICKED_FOR_VIOLATIONS);
    } else if (seat->state != SEAT_PLAYING && room->world->tick >= seat->deadline_tick) {
        if (seat->state == SEAT_AWAY || !seat->joined) {
            room_dismiss(room, seat, seat->joined ? CLOSE_LOST : CLOSE_TOO_SLOW);
            return;
        }
        // A return or a change of level that broke off must not cost the player their place.
        room->options.host.close(room->options.host.context, seat->connection.peer, CLOSE_LOST);
        room_disconnected(room, seat, CLOSE_LOST);
    }
}
