#include "room/room.h"

#include <stdlib.h>

#include "room/seat.h"
#include "simulation/simulation.h"

// A client sends one message a tick. The burst is what a link releases after the longest stall that a
// connection survives.
#define MESSAGES_PER_TICK 3.0
#define BURST_SECONDS 12.0

// NOLINTBEGIN(bugprone-macro-parentheses): `seat` is being declared
#define FOR_EACH_SEAT(seat, room)                                                                            \
    for (Seat *seat = (room)->seats; seat < (room)->seats + (room)->options.size; seat++)

// NOLINTEND(bugprone-macro-parentheses)

static bool allocate(Room *room) {
    const RoomOptions *options = &room->options;
    room->world = world_create(&(WorldOptions){.level = options->level,
                                               .tuning = &options->tuning,
                                               .tick_rate = options->tick_rate,
                                               .players = options->size,
                                               .first_tick = options->first_tick});
    // A late claim looks one tick further back than a shot, and a blend needs the tick before that.
    if (!room->world || !history_init(&room->history, room->world, room->rewind_ticks_max + 3)) return false;
    room->views = view_store_create(room->world);
    if (!room->views) return false;
    uint32_t slots = room->views->schema.slot_count;
    room->seats = calloc(options->size, sizeof(Seat));
    room->seat_of_player = calloc(options->size, sizeof(Seat *));
    room->inputs = calloc(options->size, sizeof(Input));
    room->records = calloc(slots, sizeof(Record));
    if (!room->seats || !room->seat_of_player || !room->inputs || !room->records) return false;
    FOR_EACH_SEAT(seat, room) {
        if (!entity_feed_init(&seat->entities, slots)) return false;
    }
    return true;
}

Room *room_create(const RoomOptions *options) {
    Room *room = calloc(1, sizeof *room);
    if (!room) return NULL;
    room->options = *options;
    room->rewind_ticks_max = (uint32_t)(options->rewind_seconds_max * options->tick_rate + 1e-9);
    if (allocate(room)) return room;
    room_destroy(room);
    return NULL;
}

void room_destroy(Room *room) {
    if (!room) return;
    for (uint32_t i = 0; room->seats && i < room->options.size; i++) {
        room_dismiss(room, &room->seats[i], CLOSE_SHUTDOWN);
        entity_feed_free(&room->seats[i].entities);
    }
    free(room->seats);
    free(room->seat_of_player);
    free(room->inputs);
    free(room->records);
    view_store_destroy(room->views);
    history_free(&room->history);
    world_destroy(room->world);
    free(room);
}

void room_receive(Room *room, Seat *seat, const uint8_t *bytes, size_t size) {
    if (seat->connection.messages_owed >= BURST_SECONDS * room->world->tick_rate) {
        seat_note_violation(room, seat, VIOLATION_FLOOD);
        return;
    }
    seat->connection.messages_owed++;
    Stream stream = stream_reader(bytes, size);
    switch (size ? bytes[0] : 0) {
    case MESSAGE_INPUTS:
        if (seat->state == SEAT_PLAYING) seat_receive_inputs(room, seat, &stream);
        break;
    case MESSAGE_LEVEL_PROGRESS:
    case MESSAGE_READY:
        if (seat->state == SEAT_LOADING) seat_receive_loading(room, seat, &stream);
        break;
    case 0: stream.failed = true; break;
    default: break; // from a newer client
    }
    if (stream.failed) seat_note_violation(room, seat, VIOLATION_MALFORMED);
}

Seat *room_find(const Room *room, uint32_t member) {
    FOR_EACH_SEAT(seat, room) {
        if (seat->state != SEAT_FREE && seat->member == member) return seat;
    }
    return NULL;
}

static Seat *seat_of(const Room *room, EntityId id) {
    return world_find_kind(room->world, KIND_PLAYER, id) ? room->seat_of_player[id_index(id)] : NULL;
}

static void deliver(Room *room, const Event *event) {
    Seat *actor = seat_of(room, event->actor), *subject = seat_of(room, event->subject);
    room->stats.hooks_accepted += event->type == EVENT_HOOK_ATTACHED;
    if (event->type == EVENT_HOOK_REFUSED && actor) seat_note_refusal(room, actor, event);
    if (event_audience(event->type) == AUDIENCE_EVERYONE) {
        FOR_EACH_SEAT(seat, room) {
            seat_add_event(room, seat, event);
        }
        return;
    }
    seat_add_event(room, actor, event);
    if (subject != actor) seat_add_event(room, subject, event);
}

// Spreads the snapshots evenly, whether or not their rate divides the tick rate.
static bool is_snapshot_tick(const Room *room) {
    uint32_t rate = room->options.snapshot_rate;
    return room->world->tick * rate % room->world->tick_rate < rate;
}

void room_tick(Room *room) {
    World *world = room->world;
    FOR_EACH_SEAT(seat, room) {
        if (seat->state != SEAT_FREE) seat_review(room, seat);
        if (seat->player) seat_take_input(room, seat, &room->inputs[id_index(seat->player->entity.id)]);
        seat->connection.messages_owed = max_of(seat->connection.messages_owed - MESSAGES_PER_TICK, 0);
    }

    world_step(world, room->inputs);
    history_record(&room->history);
    for (uint32_t i = 0; i < world->event_count; i++)
        deliver(room, &world->events[i]);

    bool snapshot = is_snapshot_tick(room);
    if (snapshot) view_store_capture(room->views, world);
    FOR_EACH_SEAT(seat, room) {
        if (seat->state != SEAT_PLAYING) continue;
        room->stats.player_ticks++;
        seat_check_prediction(room, seat);
        if (snapshot) seat_send_snapshot(room, seat);
    }
}

RoomStats room_stats(const Room *room) {
    RoomStats stats = room->stats;
    FOR_EACH_SEAT(seat, room) {
        if (seat->state != SEAT_PLAYING) continue;
        stats.players++;
        for (uint32_t hand = 0; hand < HANDS; hand++)
            stats.ropes += seat->player->ropes[hand].attached;
    }
    for (uint32_t kind = 0; kind < KIND_COUNT; kind++)
        stats.spawns_refused += room->world->pools[kind].refused;
    return stats;
}

World *room_world(const Room *room) {
    return room->world;
}
