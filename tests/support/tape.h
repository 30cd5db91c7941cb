// Replays in memory, before compression: a sink that keeps them, and ways to alter and check them.
#pragma once

#include "record/inspect/verify.h"
#include "support/fake_match.h"

enum { TAPE_FILES_MAX = 128 };

typedef struct {
    Recorder *recorder;
    ReplayBuffer files[TAPE_FILES_MAX];
    uint32_t file_count, writes[TAPE_FILES_MAX];
    bool refusing; // as a disk that has fallen behind
} Tape;

// For RoomOptions. Its files roll over after that long.
Recorder *tape_start(Tape *tape, uint32_t file_seconds);
// After the room has gone.
void tape_free(Tape *tape);

// It may change the body in place, write a record of its own, or both. Returns whether to keep the record.
typedef bool TapeEdit(void *context, uint64_t tick, ReplayRecord *record, ReplayBuffer *out);
void tape_edit(ReplayBuffer *file, TapeEdit *edit, void *context);

// The file must open.
Replay tape_open(const ReplayBuffer *file);
Verification tape_verify(const ReplayBuffer *file);
