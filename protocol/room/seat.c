// A seat's life: free, loading, playing, and away while a dropped player may come back.
#include "room/room_state.h"

#include <stdio.h>

#include "simulation/simulation.h"

static void flip_taken(const Room *room, const Seat *seat) {
    size_t index = (size_t)(seat - room->seats);
    room->taken[index / 64] ^= UINT64_C(1) << index % 64;
}

static void notify(const Room *room, const Seat *seat, NoticeType type, uint32_t detail) {
    seat_notify(room, seat, (Notice){type, .detail = detail});
}

static void vacate(Room *room, Seat *seat, uint32_t reason) {
    if (seat->state == SEAT_FREE) return;
    if (!seat->leaving) {
        seat->leaving = true;
        seat->leaving_reason = reason;
        seat->state = SEAT_AWAY;
        seat->connection.peer = NULL;
        download_stop(&seat->level.download);
        if (seat->joined) notify(room, seat, NOTICE_LEFT, reason);
    }
    if (seat->player) {
        if (room->referee && !room->referee->leave(room->referee->context, seat->player)) return;
        if (seat->is_bot && room->driver) room->driver->dismiss(room->driver->context, seat->player);
        room->seat_of_player[id_index(seat->player->entity.id)] = NULL;
        world_remove(room->world, &seat->player->entity);
        recorder_note_leave(room->options.recorder, seat->player->entity.id);
    }
    notify(room, seat, NOTICE_VACATED, seat->leaving_reason);
    room->seats_taken--;
    flip_taken(room, seat);
    room->bot_count -= seat->is_bot;
    seat->state = SEAT_FREE;
    seat->joined = seat->leaving = seat->is_bot = seat->is_filler = false;
    seat->dismissal_tick = 0;
    seat->player = NULL;
    seat->entities = NULL; // a change of level passes a free seat by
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
    download_stop(&seat->level.download);
    seat->deadline_tick = room_tick_in(room, RESUME_SECONDS);
    notify(room, seat, NOTICE_DROPPED, CLOSE_LOST);
}

Seat *room_find(const Room *room, uint32_t member) {
    FOR_EACH_SEAT(seat, room) {
        if (!seat->leaving && !seat->is_bot && seat->member == member) return seat;
    }
    return NULL;
}

static Seat *find_free_seat(const Room *room, bool is_spectator) {
    Seat *first = room->seats + (is_spectator ? room->options.size : 0);
    for (Seat *seat = first; seat < first + (is_spectator ? room->options.spectators : room->options.size);
         seat++)
        if (seat->state == SEAT_FREE) return seat;
    return NULL;
}

static Seat *find_seat(const Room *room, const Hello *hello, uint32_t member) {
    Seat *own = room_find(room, member);
    return own ? own : find_free_seat(room, hello->spectator);
}

static void take_seat(Room *room, Seat *seat, const Hello *hello, uint32_t member) {
    room->seats_taken++;
    flip_taken(room, seat);
    seat->member = member;
    seat->spectator = hello->spectator;
    seat->conduct = (Conduct){0};
    seat->chat = seat->mode_sent = seat->mode_heard = (Pace){0};
    seat->id[0] = '\0';
    seat->corrections = seat->messages_heard = 0;
    plain_text_copy(seat->name, PLAYER_NAME_MAX, hello->name);
    // In chat, only the server has no name.
    if (!seat->name[0])
        snprintf(seat->name, sizeof seat->name, "%s %u", seat->spectator ? "spectator" : "player",
                 (unsigned)member);
}

// From the largest team, and of equals the one with the most bots, so that a mode which fills the smaller
// team spreads the people too. Fillers go before a mode's own.
Seat *room_choose_leaver(const Room *room, bool only_fillers) {
    uint64_t ranks[UINT8_MAX + 1] = {0}, best = 0;
    FOR_EACH_SEAT(seat, room) {
        if (seat->player && !seat->leaving) ranks[seat->player->team] += PLAYERS_MAX + 1 + seat->is_bot;
    }
    Seat *chosen = NULL;
    FOR_EACH_SEAT(seat, room) {
        if (seat->state != SEAT_PUPPET || !seat->player || !seat->is_bot ||
            (only_fillers && !seat->is_filler))
            continue;
        uint64_t rank = ranks[seat->player->team] + ((uint64_t)seat->is_filler << 32);
        if (rank >= best) best = rank, chosen = seat;
    }
    return chosen;
}

Seat *room_admit(Room *room, void *peer, const Hello *hello, uint32_t member, CloseReason *refusal) {
    bool other_simulation = hello->simulation_version != SIMULATION_VERSION;
    bool unwelcome = other_simulation && room->options.refuse_other_simulations;
    *refusal = unwelcome ? CLOSE_SIMULATION_VERSION : CLOSE_FULL;
    Seat *seat = unwelcome ? NULL : find_seat(room, hello, member);
    Seat *leaver = seat || unwelcome || hello->spectator ? NULL : room_choose_leaver(room, false);
    if (leaver) {
        room_dismiss(room, leaver, CLOSE_LEFT);
        seat = find_seat(room, hello, member);
        *refusal = CLOSE_OVERLOADED; // if the referee is too busy to see it off
    }
    if (!seat) return NULL;
    if (seat->state == SEAT_FREE || memcmp(seat->resume_token, hello->resume_token, RESUME_TOKEN_BYTES) != 0)
        room->options.host.fill_random(room->options.host.context, seat->resume_token, RESUME_TOKEN_BYTES);
    if (seat->state == SEAT_FREE) take_seat(room, seat, hello, member);

    if (seat->connection.peer)
        room->options.host.close(room->options.host.context, seat->connection.peer, CLOSE_REPLACED);
    seat->connection = (Connection){.peer = peer, .other_simulation = other_simulation};
    seat_welcome(room, seat);
    notify(room, seat, NOTICE_SEATED, 0);
    return seat;
}

Seat *room_take_clientless_seat(Room *room, const char *name, uint32_t member) {
    Hello hello = {0};
    plain_text_copy(hello.name, PLAYER_NAME_MAX, name);
    Seat *seat = find_free_seat(room, false);
    if (!seat) return NULL;
    take_seat(room, seat, &hello, member);
    seat->state = SEAT_PUPPET;
    seat->deadline_tick = UINT64_MAX;
    seat->connection = (Connection){0};
    return seat;
}

Player *room_add_puppet(Room *room, const char *name, uint32_t member) {
    Seat *seat = room_take_clientless_seat(room, name, member);
    if (!seat) return NULL;
    seat_identify(seat, seat->name);
    seat_add_player(room, seat);
    if (room->referee) room->referee->join(room->referee->context, seat->player, seat->name, seat->id);
    return seat->player;
}

void seat_identify(Seat *seat, const char *id) {
    snprintf(seat->id, sizeof seat->id, "%s", id);
}

void seat_review(Room *room, Seat *seat) {
    if (seat->leaving) {
        vacate(room, seat, seat->leaving_reason);
    } else if (seat->dismissal_tick && room->world->tick >= seat->dismissal_tick) {
        room_dismiss(room, seat, seat->leaving_reason);
    } else if (room->options.kick_score > 0 && seat->conduct.score >= room->options.kick_score) {
        room_dismiss(room, seat, CLOSE_KICKED_FOR_VIOLATIONS);
    } else if (seat->state != SEAT_PLAYING && room->world->tick >= seat->deadline_tick) {
        if (seat->state == SEAT_AWAY || !seat->joined) {
            // One who is ready has been waiting for the server, and may try again.
            room_dismiss(room, seat, seat->joined || seat->session.is_ready ? CLOSE_LOST : CLOSE_TOO_SLOW);
            return;
        }
        // A return or a change of level that broke off must not cost the player their place.
        room->options.host.close(room->options.host.context, seat->connection.peer, CLOSE_LOST);
        room_disconnected(room, seat, CLOSE_LOST);
    }
}
