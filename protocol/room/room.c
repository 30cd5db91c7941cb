#include "room/room.h"

#include <stdlib.h>

#include "math/prefetch.h"
#include "room/room_state.h"
#include "simulation/simulation.h"
#include "world/frame.h"

// A client sends one message a tick. The burst is what a link releases after the longest stall that a
// connection survives.
#define MESSAGES_PER_TICK 3
#define BURST_SECONDS 12.0
#define SILENT_SECONDS 2.0

static World *create_world(const RoomOptions *options, uint64_t tick) {
    WorldOptions world = {options->level, &options->tuning,   options->tick_rate,
                          options->size,  .first_tick = tick, .log = options->host.game_log};
    memcpy(world.capacity, options->capacity, sizeof world.capacity);
    return world_create(&world);
}

Schema *room_create_schema(const RoomOptions *options) {
    World *world = create_world(options, 0);
    Schema *schema = world ? schema_create(world) : NULL;
    world_destroy(world);
    return schema;
}

// False when out of memory; close_level is safe either way.
static bool open_level(Room *room, uint64_t tick) {
    const RoomOptions *options = &room->options;
    room->rewind_ticks_max = (uint32_t)(options->rewind_seconds_max * options->tick_rate + 1e-9);
    room->world = create_world(options, tick);
    room->source = (FeedSource){0};
    room->referee = NULL;
    room->driver = NULL;
    room->values = NULL;
    room->cues = NULL;
    room->history = calloc(1, sizeof(History));
    room->feeds = calloc(room->seat_count, sizeof(EntityFeed));
    room->standings = calloc(options->size + 1, sizeof(ScoreLine));
    if (!room->world || !room->history || !room->feeds || !room->standings ||
        !feed_source_init(&room->source, room->world, options->schema, room->seat_count))
        return false;
    const RulesetScript *script = room->world->ruleset->script;
    room->game = script ? (CompiledLevel){(uint8_t *)script->source, script->size,
                                          .digest = level_digest(script->source, script->size)}
                        : (CompiledLevel){0};
    room->cues = cue_board_create(room->world, room->source.store->schema);
    // A late claim looks one tick further back than a shot, and a blend needs the tick before that.
    return history_init(room->history, room->world, room->rewind_ticks_max + 3) && room->cues;
}

static void close_level(const Room *room) {
    free(room->feeds);
    free(room->cues);
    free(room->standings);
    feed_source_free(&room->source);
    value_board_destroy(room->values);
    if (room->history) history_free(room->history);
    free(room->history);
    world_destroy(room->world);
}

static void seat_everyone(Room *room) {
    memset(room->seat_of_player, 0, room->options.size * sizeof(Seat *));
    FOR_EACH_SEAT(seat, room) {
        seat->entities = NULL;
        seat->player = NULL;
        if (seat->is_bot) room_dismiss(room, seat, CLOSE_LEFT);
        if (seat->connection.peer) seat_welcome(room, seat);
    }
}

Room *room_create(const RoomOptions *options) {
    Room *room = calloc(1, sizeof *room);
    if (!room) return NULL;
    room->options = *options;
    room->seat_count = options->size + options->spectators;
    room->seats = calloc(room->seat_count, sizeof(Seat));
    room->taken = calloc(room->seat_count / 64 + 1, sizeof(uint64_t));
    room->seat_of_player = calloc(options->size, sizeof(Seat *));
    room->inputs = calloc(options->size, sizeof(Input));
    if (!room->seats || !room->taken || !room->seat_of_player || !room->inputs ||
        !reserve_init(&room->backlogs,
                      (size_t)room->seat_count * (INPUT_BUFFER_RESERVE + EVENT_FEED_RESERVE)) ||
        !open_level(room, options->first_tick)) {
        room_destroy(room);
        return NULL;
    }
    seat_everyone(room);
    return room;
}

void room_destroy(Room *room) {
    if (!room) return;
    if (room->seats_taken) {
        FOR_EACH_SEAT(seat, room) {
            room_dismiss(room, seat, CLOSE_SHUTDOWN);
        }
    }
    close_level(room);
    free(room->seats);
    free(room->taken);
    free(room->seat_of_player);
    free(room->inputs);
    free(room->backlogs.memory);
    free(room);
}

bool room_change_level(Room *room, const RoomOptions *options) {
    Room next = *room;
    next.options = *options;
    next.options.host = room->options.host;
    next.options.recorder = room->options.recorder;
    next.options.size = room->options.size;
    next.options.spectators = room->options.spectators;
    next.options.tick_rate = room->options.tick_rate;
    if (!open_level(&next, room->world->tick)) {
        close_level(&next);
        return false;
    }
    next.level_number++;
    next.level_changed_tick = room->world->tick;
    next.stats.spawns_refused = room_stats(room).spawns_refused;
    next.stats.events_lost = room_stats(room).events_lost;
    next.stats.hook_failures = room_stats(room).hook_failures;
    next.announced.tick = 0;
    next.has_next_tuning = false;
    recorder_end_file(room->options.recorder);
    close_level(room);
    *room = next;
    seat_everyone(room);
    return true;
}

void seat_prefetch(const Seat *seat) {
    prefetch(seat, offsetof(Seat, inputs.ring));
    prefetch(&seat->events, 1);
}

void room_receive(Room *room, Seat *seat, const uint8_t *bytes, size_t size) {
    uint8_t type = size ? bytes[0] : 0;
    bool plays = seat->state == SEAT_PLAYING;
    seat->messages_heard += plays && (type == MESSAGE_SAY || type == MESSAGE_RENAME || type == MESSAGE_MODE);
    if (seat->connection.messages_owed >= BURST_SECONDS * room->world->tick_rate) {
        seat_note_violation(room, seat, VIOLATION_FLOOD);
        return;
    }
    seat->connection.messages_owed++;
    Stream stream = stream_reader(bytes, size);
    switch (type) {
    case MESSAGE_INPUTS:
        if (plays && !seat->spectator) seat_receive_inputs(room, seat, &stream);
        break;
    case MESSAGE_WATCH:
        if (plays && seat->spectator) seat_receive_watch(room, seat, &stream);
        break;
    case MESSAGE_SAY:
        if (plays) seat_receive_say(room, seat, &stream);
        break;
    case MESSAGE_RENAME:
        if (plays) seat_receive_rename(room, seat, &stream);
        break;
    case MESSAGE_MODE:
        if (plays && !seat->spectator) seat_receive_mode_message(room, seat, &stream);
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

// ---- The tick

void room_tick(Room *room) {
    World *world = room->world;
    FOR_EACH_SEAT(seat, room) {
        if (seat + 2 < room->seats + room->seats_taken) seat_prefetch(seat + 2);
        seat_review(room, seat);
    }
    if (room->options.fill || room->bot_count) room_fill(room);
    if (room->referee) room->referee->tick(room->referee->context);
    FOR_EACH_SEAT(seat, room) {
        if (seat->player && seat->is_bot)
            seat_drive_bot(room, seat);
        else if (seat->player && seat->state != SEAT_PUPPET)
            seat_take_input(room, seat, &room->inputs[id_index(seat->player->entity.id)]);
        seat->connection.messages_owed = max_of(seat->connection.messages_owed - MESSAGES_PER_TICK, 0);
    }

    room_spread_names(room);
    room_spread_standings(room);
    room_advance_tuning(room);

    world_step(world, room->inputs);
    history_record(room->history);
    room_deliver_events(room, 0);
    cue_board_end_tick(room->cues);

    view_store_capture(room->source.store, world, room->options.snapshot_rate == world->tick_rate);
    interest_update(room->source.interest);
    recorder_note_tick(room->options.recorder,
                       &(RecordedTick){world, room->history, room->source.store, room->options.compiled,
                                       room->inputs, room->values});
    FOR_EACH_SEAT(seat, room) {
        if (seat->state != SEAT_PLAYING) continue;
        room->stats.player_ticks += !seat->spectator;
        if (!seat->spectator) seat_check_prediction(room, seat);
        if (!seat->spectator) seat_send_own_score(room, seat);
        seat_send_snapshot_if_due(room, seat);
        if (room->values) seat_send_values(room, seat);
    }
}

void room_shed_load(Room *room, uint32_t halvings) {
    room->halvings = halvings;
}

bool room_is_empty(const Room *room) {
    return room->seats_taken == room->bot_count;
}

Input *room_inputs(Room *room) {
    return room->inputs;
}

World *room_world(const Room *room) {
    return room->world;
}

// ---- What a room tells its operator

RoomStats room_stats(const Room *room) {
    RoomStats stats = room->stats;
    stats.bots = room->bot_count;
    FOR_EACH_SEAT(seat, room) {
        if (seat->state != SEAT_PLAYING) continue;
        stats.spectators += seat->spectator;
        stats.players += !seat->spectator;
        for (uint32_t hand = 0; hand < HANDS && !seat->spectator; hand++)
            stats.ropes += player_ropes(room->world, seat->player)[hand].attached;
    }
    for (uint32_t kind = 0; kind < room->world->kind_count; kind++)
        stats.spawns_refused += room->world->pools[kind].refused;
    stats.events_lost += room->world->events_dropped;
    stats.hook_failures += room->world->script_failures;
    return stats;
}

static bool is_silent(const Room *room, const Seat *seat) {
    const LinkMeter *meter = &seat->connection.meter;
    double unheard_ticks = (double)(room->world->tick - meter->newest_tick) - meter->round_trip_ticks;
    return seat->state == SEAT_AWAY ||
           (seat->state == SEAT_PLAYING && unheard_ticks * room->world->dt > SILENT_SECONDS);
}

static SeatReport report_on(const Room *room, const Seat *seat) {
    const World *world = room->world;
    SeatReport report = {
        .member = seat->member,
        .state = seat->state,
        .spectator = seat->spectator,
        .is_silent = is_silent(room, seat),
        .position = seat_viewpoint(room, seat).position,
        .violation_score = conduct_score(&seat->conduct, world->tick, world->tick_rate),
        .round_trip = seat->connection.meter.round_trip_ticks * world->dt,
        .loss = seat->connection.meter.loss,
        .corrections = seat->corrections,
        .level = room->options.compiled->digest,
        .is_bot = seat->is_bot,
        .bot_number = seat->bot_number,
    };
    if (seat->is_bot) memcpy(report.name, seat->name, sizeof report.name);
    if (!seat->player) return report;
    report.player = seat->player->entity.id;
    report.yaw = entity_yaw(world->level, &seat->player->entity, world_moment(world, 0));
    report.score = seat->player->score;
    report.health = seat->player->health;
    return report;
}

uint32_t room_report(const Room *room, SeatReport *reports) {
    uint32_t count = 0;
    FOR_EACH_SEAT(seat, room) {
        reports[count++] = report_on(room, seat);
    }
    return count;
}
