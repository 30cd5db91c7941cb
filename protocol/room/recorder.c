#include "room/recorder.h"

#include <stdio.h>
#include <stdlib.h>

#include "replay/digest.h"
#include "replay/keyframe.h"
#include "replay/setup.h"
#include "replay/step_inputs.h"
#include "room/view_track.h"
#include "simulation/simulation.h"

enum {
    // A crash loses the chunk being filled, and any on its way to the disk.
    CHUNKS_PER_SECOND = 2,
    KEYFRAME_SECONDS = 30,
    // After the sink has turned a file away.
    RETRY_SECONDS = 10,
};

// Begins anew with each file.
typedef struct {
    void *handle; // NULL between files
    uint64_t first_tick;
    size_t bytes_played;
    Tuning tuning; // as last recorded
    const Schema *schema;
    Input *inputs_before;
    Digest digest_before;
    Tally resting[KINDS_MAX];
    ViewTrack views;
    uint64_t values_revision;
} OpenFile;

struct Recorder {
    ReplaySink sink;
    char room[ROOM_NAME_MAX + 1];
    char names[PLAYERS_MAX][PLAYER_NAME_MAX + 1]; // by player index
    bool are_bots[PLAYERS_MAX];
    ReplayBuffer chunk;
    OpenFile file;
    uint32_t idle_ticks; // until it may try another file
};

Recorder *recorder_create(const ReplaySink *sink, const char *room) {
    Recorder *recorder = calloc(1, sizeof *recorder);
    if (!recorder) return NULL;
    recorder->sink = *sink;
    snprintf(recorder->room, sizeof recorder->room, "%s", room);
    return recorder;
}

void recorder_destroy(Recorder *recorder) {
    recorder_end_file(recorder);
    free(recorder);
}

static bool is_recording(const Recorder *recorder) {
    return recorder && recorder->file.handle;
}

static void close_file(Recorder *recorder) {
    OpenFile *file = &recorder->file;
    if (file->handle) recorder->sink.close(file->handle);
    free(file->inputs_before);
    free(file->views.slots);
    *file = (OpenFile){0};
    free(recorder->chunk.bytes);
    recorder->chunk = (ReplayBuffer){0};
}

static bool flush(Recorder *recorder) {
    ReplayBuffer *chunk = &recorder->chunk;
    bool taken = !chunk->failed && recorder->sink.write(recorder->file.handle, chunk->bytes, chunk->size);
    recorder->file.bytes_played += chunk->size;
    chunk->size = 0;
    return taken;
}

void recorder_end_file(Recorder *recorder) {
    if (!is_recording(recorder)) return;
    replay_write_bytes(&recorder->chunk, REPLAY_END, NULL, 0);
    flush(recorder);
    close_file(recorder);
}

static void write_name(Recorder *recorder, EntityId player) {
    Roster roster = {1, {{player}}};
    memcpy(roster.entries[0].name, recorder->names[id_index(player)], sizeof *recorder->names);
    Stream stream = replay_begin_record(&recorder->chunk, TALK_MESSAGE_BYTES_MAX);
    roster_serialize(&stream, &roster);
    if (recorder->are_bots[id_index(player)]) stream_u8(&stream, ROSTER_BOT_MARK);
    replay_end_record(&recorder->chunk, REPLAY_ROSTER, &stream);
}

void recorder_note_command(Recorder *recorder, Command *command) {
    if (!is_recording(recorder)) return;
    Stream stream = replay_begin_record(&recorder->chunk, COMMAND_BYTES_MAX);
    command_serialize(&stream, recorder->file.tuning.ruleset, command);
    replay_end_record(&recorder->chunk, REPLAY_COMMAND, &stream);
}

void recorder_note_name(Recorder *recorder, EntityId player, const char *name) {
    if (recorder) snprintf(recorder->names[id_index(player)], sizeof *recorder->names, "%s", name);
    if (is_recording(recorder)) write_name(recorder, player);
}

void recorder_note_join(Recorder *recorder, EntityId player, const char *name, bool is_bot) {
    if (recorder) recorder->are_bots[id_index(player)] = is_bot;
    recorder_note_command(recorder, &(Command){.type = COMMAND_ADD_PLAYER, .subject = player});
    recorder_note_name(recorder, player, name);
}

void recorder_note_leave(Recorder *recorder, EntityId player) {
    recorder_note_command(recorder, &(Command){.type = COMMAND_REMOVE, .subject = player});
}

void recorder_note_message(Recorder *recorder, ReplayRecordType type, const Stream *message) {
    if (is_recording(recorder))
        replay_write_bytes(&recorder->chunk, type, message->data, stream_bytes_used(message));
}

static void write_values(Recorder *recorder, const ValueBoard *values) {
    uint64_t *revision = &recorder->file.values_revision;
    while (value_board_has_news(values, *revision) && !recorder->chunk.failed) {
        Stream stream = replay_begin_record(&recorder->chunk, SERVER_MESSAGE_BYTES_MAX);
        *revision = value_board_write(values, *revision, &stream);
        replay_end_record(&recorder->chunk, REPLAY_VALUES, &stream);
    }
}

static void write_setup(Recorder *recorder, const RecordedTick *tick, uint64_t unix_time) {
    const World *world = tick->world;
    ReplaySetup setup = {.format = REPLAY_FORMAT_VERSION,
                         .release = GRAPNEL_VERSION,
                         .unix_time = unix_time,
                         .simulation_version = SIMULATION_VERSION,
                         .tick_rate = world->tick_rate,
                         .view_rate = view_track_rate(world->tick_rate),
                         .first_tick = world->tick,
                         .tuning = world->tuning};
    memcpy(setup.room, recorder->room, sizeof setup.room);
    Stream stream = replay_begin_record(&recorder->chunk, REPLAY_SETUP_BYTES_MAX);
    replay_setup_serialize(&stream, world->ruleset, &setup, (Schema *)tick->views->schema);
    replay_end_record(&recorder->chunk, REPLAY_SETUP, &stream);
    const RulesetScript *script = world->ruleset->script;
    if (script) replay_write_bytes(&recorder->chunk, REPLAY_GAME, script->source, script->size);
}

static void write_keyframe(ReplayBuffer *chunk, const RecordedTick *tick) {
    Stream stream = replay_begin_record(chunk, keyframe_bytes_max(tick->world));
    keyframe_serialize(&stream, tick->views->schema, tick->world);
    replay_end_record(chunk, REPLAY_KEYFRAME, &stream);
}

static void write_history(ReplayBuffer *chunk, const RecordedTick *tick) {
    Stream stream = replay_begin_record(chunk, history_bytes_max(tick->history));
    history_serialize(&stream, tick->views->schema, tick->world, tick->history);
    replay_end_record(chunk, REPLAY_HISTORY, &stream);
}

static void write_digest(Recorder *recorder, const World *world) {
    Digest digest;
    digest_take(&digest, world, recorder->file.resting);
    Stream stream = replay_begin_record(&recorder->chunk, DIGEST_BYTES_MAX);
    digest_serialize(&stream, world, &digest, &recorder->file.digest_before);
    replay_end_record(&recorder->chunk, REPLAY_DIGEST, &stream);
}

static bool begin_file(Recorder *recorder, const RecordedTick *tick) {
    const World *world = tick->world;
    OpenFile *file = &recorder->file;
    uint64_t unix_time = 0;
    *file = (OpenFile){.first_tick = world->tick, .tuning = world->tuning, .schema = tick->views->schema};
    file->inputs_before = calloc(world->pools[KIND_PLAYER].capacity, sizeof(Input));
    file->views.slots = calloc(tick->views->schema->slot_count, sizeof(TrackedSlot));
    if (!file->inputs_before || !file->views.slots) return false;
    file->handle = recorder->sink.open(recorder->sink.context, recorder->room, &unix_time);
    if (!file->handle) return false;

    replay_write_header(&recorder->chunk);
    write_setup(recorder, tick, unix_time);
    replay_write_framing(&recorder->chunk, REPLAY_LEVEL, tick->level->size);
    if (!flush(recorder) || !recorder->sink.write_level(file->handle, tick->level)) return false;
    write_keyframe(&recorder->chunk, tick);
    write_history(&recorder->chunk, tick);
    write_digest(recorder, world);
    FOR_EACH_ENTITY (player, world, KIND_PLAYER) {
        write_name(recorder, player->id);
    }
    write_values(recorder, tick->values);
    view_track_write(&file->views, tick->views, world->tick_rate, &recorder->chunk);
    bool taken = flush(recorder);
    file->bytes_played = 0;
    return taken;
}

static void write_step(Recorder *recorder, const RecordedTick *tick) {
    const World *world = tick->world;
    OpenFile *file = &recorder->file;
    if (memcmp(file->tuning.values, world->tuning.values, world->ruleset->key_count * sizeof(double)) != 0) {
        file->tuning = world->tuning;
        recorder_note_command(recorder, &(Command){.type = COMMAND_SET_TUNING, .tuning = &file->tuning});
    }
    Stream stream =
        replay_begin_record(&recorder->chunk, (size_t)world->pools[KIND_PLAYER].used * STEP_INPUT_BYTES_MAX);
    step_inputs_serialize(&stream, world, tick->inputs, file->inputs_before);
    replay_end_record(&recorder->chunk, REPLAY_STEP, &stream);
}

void recorder_note_events(Recorder *recorder, const World *world, uint32_t first) {
    if (!is_recording(recorder) || first == world->event_count) return;
    ReplayBuffer *chunk = &recorder->chunk;
    Stream stream = replay_begin_record(chunk, (size_t)(world->event_count - first + 1) * EVENT_BYTES_MAX);
    for (uint32_t i = first; i < world->event_count; i++) {
        Event event = world->events[i];
        stream_bool(&stream, true);
        event_serialize(&stream, recorder->file.schema, &event);
    }
    stream_bool(&stream, false);
    replay_end_record(chunk, REPLAY_EVENTS, &stream);
}

static bool continue_file(Recorder *recorder, const RecordedTick *tick) {
    const World *world = tick->world;
    uint64_t ticks = world->tick - recorder->file.first_tick;
    write_step(recorder, tick);
    if (ticks % ((uint64_t)KEYFRAME_SECONDS * world->tick_rate) == 0) write_keyframe(&recorder->chunk, tick);
    write_digest(recorder, world);
    recorder_note_events(recorder, world, 0);
    write_values(recorder, tick->values);
    view_track_write(&recorder->file.views, tick->views, world->tick_rate, &recorder->chunk);
    return ticks % (world->tick_rate / CHUNKS_PER_SECOND) != 0 || flush(recorder);
}

static bool is_full(const Recorder *recorder, const World *world) {
    const OpenFile *file = &recorder->file;
    return file->bytes_played >= recorder->sink.file_bytes_max ||
           world->tick - file->first_tick >= (uint64_t)recorder->sink.file_seconds_max * world->tick_rate;
}

static void give_up(Recorder *recorder, const World *world) {
    close_file(recorder);
    recorder->idle_ticks = RETRY_SECONDS * world->tick_rate;
}

// A file that rolls over ends on the tick with which the next begins, so that no step is missing.
void recorder_note_tick(Recorder *recorder, const RecordedTick *tick) {
    if (!recorder) return;
    const World *world = tick->world;
    if (recorder->idle_ticks) recorder->idle_ticks--;
    if (is_recording(recorder) && !continue_file(recorder, tick)) give_up(recorder, world);

    bool has_players = world_next(world, KIND_PLAYER, 0) != NULL;
    if (is_recording(recorder) && (!has_players || is_full(recorder, world))) recorder_end_file(recorder);
    if (is_recording(recorder) || !has_players || recorder->idle_ticks) return;
    if (!begin_file(recorder, tick)) give_up(recorder, world);
}
