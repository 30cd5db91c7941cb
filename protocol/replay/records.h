// A replay before compression: "GNREPLAY", a 16-bit format version, and then records. A record is its type
// in one byte, its size as a LEB128 number, and that many bytes.
//
// A step record advances the tick. Any other belongs to the tick that the steps before it have reached.
#pragma once

#include "stream.h"

enum {
    // Goes up only for a change that an older reader could not skip.
    REPLAY_FORMAT_VERSION = 2,
    REPLAY_HEADER_BYTES = 10,
    // Inflated. It holds the largest level, and more than a server records in one file.
    REPLAY_BYTES_MAX = 640 << 20,
};

// The numbers are stored: add to the end. A record of an unknown type is skipped, and so is anything after
// the end of a known one.
typedef enum {
    REPLAY_SETUP = 1,   // setup.h
    REPLAY_LEVEL,       // the compiled level
    REPLAY_KEYFRAME,    // keyframe.h
    REPLAY_HISTORY,     // keyframe.h; once, after the first keyframe
    REPLAY_COMMAND,     // command_codec.h
    REPLAY_STEP,        // step_inputs.h
    REPLAY_DIGEST,      // digest.h
    REPLAY_WHOLE_VIEWS, // a snapshot's records that need no baseline: a viewer can start here
    REPLAY_VIEWS,       // a snapshot's records, against earlier ones
    REPLAY_EVENTS,      // a list of events
    REPLAY_ROSTER,      // a roster message, as in talk.h
    REPLAY_CHAT,        // a chat message
    REPLAY_END,         // empty; a file without it is still being written, or was cut short
    REPLAY_VALUES,      // a message of values, as in mode_messages.h
    REPLAY_MODE_MESSAGE,
    REPLAY_GAME, // its source, if there is one; between the setup and the level
} ReplayRecordType;

typedef struct {
    uint8_t type;
    Stream body;
} ReplayRecord;

// A place among the records. Copy it to remember the place.
typedef struct {
    const uint8_t *bytes;
    size_t size, offset;
    uint64_t tick;
} ReplayCursor;

// NULL, or why these bytes cannot be the start of a replay.
const char *replay_header_problem(const uint8_t *bytes, size_t size);

// Of bytes without such a problem.
uint32_t replay_format(const uint8_t *bytes);

// False at the end, which a record that is cut short also is.
bool replay_next(ReplayCursor *cursor, ReplayRecord *record);

// Records being written. Zeroed, it is empty. A failure is sticky, and makes writes do nothing.
typedef struct {
    uint8_t *bytes; // from malloc
    size_t size, capacity;
    bool failed;
} ReplayBuffer;

void replay_write_header(ReplayBuffer *buffer);
void replay_write_bytes(ReplayBuffer *buffer, ReplayRecordType type, const void *bytes, size_t size);

// For a record whose body reaches the file in another way.
void replay_write_framing(ReplayBuffer *buffer, ReplayRecordType type, size_t size);

// Write a record's body to the stream, and hand that back before anything else is written.
Stream replay_begin_record(ReplayBuffer *buffer, size_t bytes_max);
void replay_end_record(ReplayBuffer *buffer, ReplayRecordType type, const Stream *body);
