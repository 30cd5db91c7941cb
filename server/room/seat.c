// A seat's life: free, loading, playing, and away while a dropped player may come back.
#include "room/seat.h"

#include "simulation/simulation.h"

#define LOADING_SILENCE_SECONDS 10.0
#define LOADING_SECONDS_MAX 600.0

// Sent beyond what the client has confirmed.
enum { LEVEL_BYTES_IN_FLIGHT = 128 << 10 };

static void notify(const Room *room, const Seat *seat, NoticeType type, uint32_t detail) {
    Notice notice = {type, seat->member, seat->name, detail, &seat->conduct, seat->resume_token};
    room->options.host.notice(room->options.host.context, &notice);
}

static void vacate(Room *room, Seat *seat, uint32_t reason) {
    if (seat->player) {
        notify(room, seat, NOTICE_LEFT, reason);
        room->seat_of_player[id_index(seat->player->entity.id)] = NULL;
        world_remove(&seat->player->entity);
    }
    if (seat->state != SEAT_FREE) notify(room, seat, NOTICE_VACATED, reason);
    seat->state = SEAT_FREE;
    seat->player = NULL;
    seat->connection.peer = NULL;
}

void room_dismiss(Room *room, Seat *seat, CloseReason reason) {
    if (seat->connection.peer)
        room->options.host.close(room->options.host.context, seat->connection.peer, reason);
    vacate(room, seat, reason);
}

void room_disconnected(Room *room, Seat *seat, uint32_t reason) {
    if (reason == CLOSE_LEFT || !seat->player) {
        vacate(room, seat, reason);
        return;
    }
    seat->state = SEAT_AWAY;
    seat->connection.peer = NULL;
    seat->deadline_tick = room_tick_in(room, RESUME_SECONDS);
    notify(room, seat, NOTICE_DROPPED, CLOSE_LOST);
}

// In constant time, so that a token cannot be guessed a byte at a time.
static bool tokens_match(const uint8_t *a, const uint8_t *b) {
    uint8_t difference = 0;
    for (int i = 0; i < RESUME_TOKEN_BYTES; i++)
        difference |= a[i] ^ b[i];
    return difference == 0;
}

static Seat *find_seat(Room *room, const Hello *hello) {
    Seat *vacant = NULL;
    for (Seat *seat = room->seats + room->options.size; seat-- > room->seats;) {
        if (seat->state == SEAT_FREE)
            vacant = seat;
        else if (tokens_match(seat->resume_token, hello->resume_token))
            return seat;
    }
    if (!vacant) return NULL;
    vacant->conduct = (Conduct){0};
    memcpy(vacant->name, hello->name, sizeof vacant->name);
    room->options.host.fill_random(room->options.host.context, vacant->resume_token, RESUME_TOKEN_BYTES);
    return vacant;
}

static void send_welcome(Room *room, const Seat *seat) {
    Welcome welcome = {
        .simulation_version = SIMULATION_VERSION,
        .tick_rate = room->world->tick_rate,
        .snapshot_rate = room->options.snapshot_rate,
        .tick = room->world->tick,
        .rewind_ticks_max = room->rewind_ticks_max,
        .level_hash = room->options.compiled->hash,
        .level_size = room->options.compiled->size,
        .tuning = room->world->tuning,
    };
    memcpy(welcome.resume_token, seat->resume_token, RESUME_TOKEN_BYTES);
    uint8_t buffer[SERVER_MESSAGE_BYTES_MAX];
    Stream stream = stream_writer(buffer, sizeof buffer);
    welcome_serialize(&stream, &welcome, &room->views->schema);
    seat_send(room, seat, CHANNEL_RELIABLE, &stream);
}

Seat *room_admit(Room *room, void *peer, const Hello *hello, uint32_t member, CloseReason *refusal) {
    bool other_simulation = hello->simulation_version != SIMULATION_VERSION;
    bool unwelcome = other_simulation && room->options.refuse_other_simulations;
    *refusal = unwelcome ? CLOSE_SIMULATION_VERSION : CLOSE_FULL;
    Seat *seat = unwelcome ? NULL : find_seat(room, hello);
    if (!seat) return NULL;
    if (seat->state == SEAT_FREE) seat->member = member;

    if (seat->connection.peer)
        room->options.host.close(room->options.host.context, seat->connection.peer, CLOSE_REPLACED);
    seat->state = SEAT_LOADING;
    seat->deadline_tick = room_tick_in(room, LOADING_SILENCE_SECONDS);
    seat->connection =
        (Connection){.peer = peer, .other_simulation = other_simulation, .joined_tick = room->world->tick};
    send_welcome(room, seat);
    notify(room, seat, NOTICE_SEATED, 0);
    return seat;
}

static void send_level(Room *room, Seat *seat, uint32_t received) {
    const CompiledLevel *level = room->options.compiled;
    uint32_t *sent = &seat->connection.level_sent;
    uint32_t end = (uint32_t)min_of(level->size, min_of(received, *sent) + LEVEL_BYTES_IN_FLIGHT);
    while (*sent < end) {
        uint8_t chunk[1 + LEVEL_CHUNK_BYTES] = {MESSAGE_LEVEL_CHUNK};
        uint32_t size = (uint32_t)min_of(level->size - *sent, LEVEL_CHUNK_BYTES);
        memcpy(chunk + 1, level->bytes + *sent, size);
        room->options.host.send(room->options.host.context, seat->connection.peer, CHANNEL_RELIABLE, chunk,
                                1 + size);
        *sent += size;
    }
}

static void start_playing(Room *room, Seat *seat) {
    bool resumed = seat->player != NULL;
    if (!resumed) seat->player = world_add_player(room->world); // there is one for every seat
    room->seat_of_player[id_index(seat->player->entity.id)] = seat;
    seat->state = SEAT_PLAYING;
    input_buffer_reset(&seat->inputs, room->world->tick + 1,
                       aim_from_degrees(seat->player->aim_yaw, seat->player->aim_pitch));
    entity_feed_reset(&seat->entities);
    seat->events.first = seat->events.next = 0;
    seat_diverge(room, seat, DIVERGENCE_MISSING_INPUT);
    notify(room, seat, resumed ? NOTICE_RESUMED : NOTICE_JOINED, 0);
}

void seat_receive_loading(Room *room, Seat *seat, Stream *stream) {
    if (stream->data[0] == MESSAGE_READY) {
        start_playing(room, seat);
        return;
    }
    LevelProgress progress = {0};
    level_progress_serialize(stream, &progress);
    if (stream->failed) return;
    if ((double)(room->world->tick - seat->connection.joined_tick) <
        LOADING_SECONDS_MAX * room->world->tick_rate)
        seat->deadline_tick = room_tick_in(room, LOADING_SILENCE_SECONDS);
    if (progress.wanted) send_level(room, seat, progress.received);
}

void seat_note_violation(Room *room, Seat *seat, uint32_t violation) {
    room->stats.violations[violation]++;
    if (conduct_note(&seat->conduct, violation, room->world->tick, room->world->tick_rate))
        notify(room, seat, NOTICE_VIOLATION, violation);
}

void seat_review(Room *room, Seat *seat) {
    if (room->options.kick_score > 0 && seat->conduct.score >= room->options.kick_score) {
        room_dismiss(room, seat, CLOSE_KICKED);
    } else if (seat->state != SEAT_PLAYING && room->world->tick >= seat->deadline_tick) {
        if (seat->state == SEAT_AWAY || !seat->player) {
            room_dismiss(room, seat, seat->player ? CLOSE_LOST : CLOSE_TOO_SLOW);
            return;
        }
        // A return that broke off must not cost the player their place.
        room->options.host.close(room->options.host.context, seat->connection.peer, CLOSE_LOST);
        room_disconnected(room, seat, CLOSE_LOST);
    }
}
