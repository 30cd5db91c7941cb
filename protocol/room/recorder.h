// Turns a room's ticks into replays. Like the room, it has no I/O: it hands chunks of bytes to a sink.
//
// A file begins at the first snapshot with a player in it, and holds one level. Every function does nothing
// with a NULL recorder.
#pragma once

#include "level_codec.h"
#include "replay/command_codec.h"
#include "replay/records.h"
#include "replication/value_board.h"
#include "replication/view_store.h"
#include "talk.h"
#include "world/history.h"

typedef struct Recorder Recorder;

// A file's setup, its level and its first state. With fewer writes than these, it is of no use.
enum { REPLAY_START_WRITES = 3 };

// The functions are called on the tick's thread, and must not block.
typedef struct {
    void *context;
    // Returns the sink's name for a new file, and the time. NULL if it takes none now.
    void *(*open)(void *context, const char *room, uint64_t *unix_time);
    // Takes a copy. False if the file is to go no further.
    bool (*write)(void *file, const uint8_t *bytes, size_t size);
    // The same for a level's bytes, which may be too many to copy in a tick.
    bool (*write_level)(void *file, const CompiledLevel *level);
    void (*close)(void *file);
    // A file rolls over to the next after this many bytes of play, or this many seconds.
    size_t file_bytes_max;
    uint32_t file_seconds_max;
} ReplaySink;

// A room just after a step.
typedef struct {
    World *world;
    History *history;
    ViewStore *views;
    const CompiledLevel *level;
    Input *inputs;            // that the step took
    const ValueBoard *values; // may be NULL
} RecordedTick;

// NULL when out of memory.
Recorder *recorder_create(const ReplaySink *sink, const char *room);
void recorder_destroy(Recorder *recorder);

void recorder_note_tick(Recorder *recorder, const RecordedTick *tick);

// For whatever has just changed the world between two steps. A change of tuning is noticed without this.
void recorder_note_command(Recorder *recorder, Command *command);
void recorder_note_join(Recorder *recorder, EntityId player, const char *name, bool is_bot);
void recorder_note_name(Recorder *recorder, EntityId player, const char *name);
void recorder_note_leave(Recorder *recorder, EntityId player);
// Those that a command has added to the world's, from that index on.
void recorder_note_events(Recorder *recorder, const World *world, uint32_t first);
// One that the whole room was sent.
void recorder_note_message(Recorder *recorder, ReplayRecordType type, const Stream *message);

// Call it when the room gets another world.
void recorder_end_file(Recorder *recorder);
