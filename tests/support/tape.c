#include "support/tape.h"

#include <stdlib.h>

#include "script/game.h"
#include "support/check.h"

static Tape *tape_in_use;

static void *open_file(void *context, const char *room, uint64_t *unix_time) {
    Tape *tape = tape_in_use = context;
    (void)room;
    *unix_time = 1800000000;
    assert_true(tape->file_count < TAPE_FILES_MAX);
    return tape->refusing ? NULL : &tape->files[tape->file_count++];
}

static bool write_file(void *handle, const uint8_t *bytes, size_t size) {
    ReplayBuffer *file = handle;
    if (tape_in_use->refusing) return false;
    tape_in_use->writes[file - tape_in_use->files]++;
    file->bytes = realloc(file->bytes, file->size + size);
    if (!file->bytes) abort();
    memcpy(file->bytes + file->size, bytes, size);
    file->capacity = file->size += size;
    return true;
}

static bool write_level(void *handle, const CompiledLevel *level) {
    return write_file(handle, level->bytes, level->size);
}

static void close_file(void *handle) {
    (void)handle;
}

Recorder *tape_start(Tape *tape, uint32_t file_seconds) {
    *tape = (Tape){0};
    tape->recorder = recorder_create(
        &(ReplaySink){tape, open_file, write_file, write_level, close_file, SIZE_MAX, file_seconds}, "1");
    return tape->recorder;
}

void tape_free(Tape *tape) {
    recorder_destroy(tape->recorder);
    for (uint32_t i = 0; i < tape->file_count; i++)
        free(tape->files[i].bytes);
}

void tape_edit(ReplayBuffer *file, TapeEdit *edit, void *context) {
    ReplayBuffer out = {0};
    replay_write_header(&out);
    ReplayCursor cursor = {file->bytes, file->size, REPLAY_HEADER_BYTES, tape_open(file).setup.first_tick};
    for (ReplayRecord record; replay_next(&cursor, &record);)
        if (edit(context, cursor.tick, &record, &out))
            replay_write_bytes(&out, record.type, record.body.data, record.body.size);
    free(file->bytes);
    *file = out;
}

static Schema last_schema;

static Replay open_with(const ReplayBuffer *file, const Ruleset *ruleset) {
    Replay replay;
    const char *problem = replay_open(&replay, &last_schema, ruleset, file->bytes, file->size);
    if (problem) fail_msg("%s", problem);
    return replay;
}

Replay tape_open(const ReplayBuffer *file) {
    return open_with(file, stock_ruleset());
}

Verification tape_verify(const ReplayBuffer *file) {
    size_t size;
    char problem[GAME_PROBLEM_SIZE];
    const uint8_t *source = replay_game(file->bytes, file->size, &size);
    Ruleset *game = source ? game_ruleset_from_package(source, size, problem) : NULL;
    if (source && !game) fail_msg("%s", problem);
    Replay replay = open_with(file, game ? game : stock_ruleset());
    Verification result;
    replay_verify(&replay, &last_schema, &result);
    ruleset_destroy(game);
    return result;
}
