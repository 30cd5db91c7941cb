// Replays on a real disk: the archive's thread, its limit, a failing write, and damaged files.
#include "support/check.h"

#include <glob.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <zstd.h>

#include "base/options.h"
#include "record/disk/archive.h"
#include "record/disk/replay_file.h"
#include "record/inspect/replay_commands.h"
#include "support/fake_match.h"
#include "support/process.h"
#include "support/scratch.h"

#define SAMPLE SOURCE_DIR "/tests/samples/match_format_1.replay"

typedef struct {
    const char *folder;
    Archive *archive;
    atomic_int reports;
    char line[ERROR_SIZE];
} Disk;

static void report(void *context, bool is_error, const char *line) {
    (void)is_error;
    Disk *disk = context;
    snprintf(disk->line, sizeof disk->line, "%s", line);
    disk->reports++;
}

static void disk_open(Disk *disk, const char *name, uint64_t limit_bytes, uint32_t rooms) {
    Error error;
    *disk = (Disk){scratch_path(name)};
    disk->archive = archive_open(&(ArchiveOptions){disk->folder, limit_bytes, rooms, disk, report}, &error);
    if (!disk->archive) fail_msg("%s", error.message);
}

static void await_report(const Disk *disk) {
    for (int tries = 0; !disk->reports && tries < 3000; tries++)
        usleep(10000);
}

static FakeMatch *open_room_on(const ReplaySink *sink, const char *name) {
    RoomOptions options = fake_room_options();
    options.size = 4;
    options.recorder = recorder_create(sink, name);
    FakeMatch *match = fake_match_open("playground", &options, (uint8_t)name[0]);
    for (int i = 0; i < 3; i++)
        fake_match_add_bot(match, link_of(50, 0, 0), BEHAVIOR_MIXED, CHEAT_NONE);
    return match;
}

static FakeMatch *open_room(const Disk *disk, const char *name) {
    ReplaySink sink = archive_sink(disk->archive);
    return open_room_on(&sink, name);
}

static void close_room(FakeMatch *match) {
    Recorder *recorder = match->room->options.recorder;
    fake_match_destroy(match);
    recorder_destroy(recorder);
}

// In order of name. The list lasts until the next call.
static const glob_t *list(const Disk *disk, const char *pattern) {
    static glob_t found;
    char path[PATH_SIZE];
    snprintf(path, sizeof path, "%s/%s", disk->folder, pattern);
    globfree(&found);
    glob(path, 0, NULL, &found);
    return &found;
}

static char printed[1 << 14];
static Error complaint;

static int run(int (*command)(const char *, bool, FILE *, Error *), const char *path, bool json) {
    printed[0] = '\0';
    FILE *out = fmemopen(printed, sizeof printed, "w");
    int status = command(path, json, out, &complaint);
    fclose(out);
    return status;
}

// Returns their size.
static size_t verify_all(const glob_t *files) {
    size_t bytes = 0;
    for (size_t i = 0; i < files->gl_pathc; i++) {
        if (run(replay_verify_command, files->gl_pathv[i], false))
            fail_msg("%s%s", printed, complaint.message);
        struct stat status;
        assert_int_equal(stat(files->gl_pathv[i], &status), 0);
        bytes += (size_t)status.st_size;
    }
    return bytes;
}

static void *play(void *match) {
    fake_match_run(match, 20);
    return NULL;
}

TEST(rooms_on_several_threads_record_at_once) {
    static const char *const NAMES[] = {"1", "2", "../3"};
    Disk disk;
    disk_open(&disk, "threads", 64 * MEBIBYTE, COUNT_OF(NAMES));
    FakeMatch *matches[COUNT_OF(NAMES)];
    pthread_t threads[COUNT_OF(NAMES)];
    for (size_t i = 0; i < COUNT_OF(NAMES); i++) {
        matches[i] = open_room(&disk, NAMES[i]);
        assert_int_equal(pthread_create(&threads[i], NULL, play, matches[i]), 0);
    }
    for (size_t i = 0; i < COUNT_OF(NAMES); i++) {
        pthread_join(threads[i], NULL);
        close_room(matches[i]);
    }
    archive_close(disk.archive);
    assert_int_equal(disk.reports, 0);
    assert_int_equal(list(&disk, "*.replay")->gl_pathc, 3);
    verify_all(list(&disk, "*.replay"));
    assert_int_equal(run(replay_info_command, list(&disk, "*-room-___3.replay")->gl_pathv[0], true), 0);
    assert_contains(printed, "\"last_tick\": 1200, \"finished\": true");
}

TEST(the_folder_stays_under_its_limit_and_the_oldest_go_first) {
    enum { LIMIT = 100000 };

    const char *old = scratch_text("capped/old.replay", "from an earlier run");
    const char *notes = scratch_text("capped/notes.txt", "not a replay");
    Disk disk;
    disk_open(&disk, "capped", LIMIT, 2);
    FakeMatch *waiting = open_room(&disk, "a"), *busy = open_room(&disk, "b");
    fake_match_run(waiting, 1);
    fake_match_run(busy, 80);
    close_room(waiting);
    close_room(busy);
    archive_close(disk.archive);

    assert_int_equal(disk.reports, 0);
    assert_between((double)verify_all(list(&disk, "*.replay")), LIMIT * 0.7, LIMIT);
    assert_int_not_equal(access(old, F_OK), 0);
    assert_int_equal(access(notes, F_OK), 0);
    assert_int_equal(list(&disk, "*-room-a.replay")->gl_pathc, 1); // the oldest, but it was open
    const glob_t *files = list(&disk, "*-room-b.replay");
    double tick = 4800;
    for (size_t i = files->gl_pathc; i-- > 0;) {
        run(replay_info_command, files->gl_pathv[i], true);
        assert_near(json_figure(printed, "last_tick"), tick, 0);
        tick = json_figure(printed, "first_tick");
    }
    assert_between(tick, 1000, 4000);
}

// The limit falls in each part of a file's start in turn.
TEST(a_limit_too_small_for_the_level_says_so_and_leaves_no_stub) {
    for (uint64_t limit = 500; limit <= 6000; limit += 500) {
        char name[32];
        snprintf(name, sizeof name, "tiny%d", (int)limit);
        Disk disk;
        disk_open(&disk, name, limit, 1);
        ReplaySink sink = archive_sink(disk.archive);
        sink.file_bytes_max = SIZE_MAX;
        FakeMatch *match = open_room_on(&sink, "1");
        fake_match_run(match, 4);
        close_room(match);
        archive_close(disk.archive);
        assert_contains(disk.line, "need more than replay-limit");
        verify_all(list(&disk, "*"));
    }
}

TEST(a_failing_write_stops_the_recording_until_it_passes_and_not_the_game) {
    Disk disk;
    disk_open(&disk, "full", 64 * MEBIBYTE, 2);
    FakeMatch *matches[] = {open_room(&disk, "1"), open_room(&disk, "2")};
    struct rlimit before;
    getrlimit(RLIMIT_FSIZE, &before);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){2000, before.rlim_max});
    for (int turn = 0; turn < 40; turn++)
        fake_match_run(matches[turn % 2], 1);
    await_report(&disk);
    setrlimit(RLIMIT_FSIZE, &before);
    assert_contains(disk.line, "recording has stopped");
    assert_contains(disk.line, "File too large");
    assert_true(archive_has_stopped(disk.archive));
    assert_int_equal(room_stats(matches[0]->room).players, 3);

    fake_match_run(matches[0], 24);
    close_room(matches[0]);
    close_room(matches[1]);
    assert_true(archive_close(disk.archive));
    assert_int_equal(disk.reports, 2);
    assert_string_equal(disk.line, "recording has resumed");
    assert_int_equal(list(&disk, "*.replay")->gl_pathc, 1);
    verify_all(list(&disk, "*.replay"));
}

static atomic_bool disk_hangs;

// Takes the C library's place, so that the writer can be made to hang on a new file.
int flock(int fd, int operation) {
    while (disk_hangs)
        usleep(1000);
    return (int)syscall(SYS_flock, fd, operation);
}

TEST(a_disk_that_hangs_holds_up_neither_a_room_nor_the_exit) {
    static const uint8_t PIECE[1 << 20];
    Disk disk;
    disk_open(&disk, "hung", 64 * MEBIBYTE, 1);
    disk_hangs = true;
    ReplaySink sink = archive_sink(disk.archive);
    void *file = sink.open(sink.context, "1", &(uint64_t){0});
    for (size_t queued = 0; queued < ARCHIVE_QUEUE_BYTES; queued += sizeof PIECE)
        assert_true(sink.write(file, PIECE, sizeof PIECE));
    assert_false(sink.write(file, PIECE, 1));
    assert_null(sink.open(sink.context, "2", &(uint64_t){0}));
    assert_int_equal(disk.reports, 1);
    assert_contains(disk.line, "the disk is too slow");
    sink.close(file);
    archive_close(disk.archive);
    assert_contains(disk.line, "did not take the end");
    disk_hangs = false;
}

TEST(a_file_cut_anywhere_keeps_every_whole_half_second) {
    Bytes sample;
    assert_true(file_read(SAMPLE, MEBIBYTE, &sample, &complaint));
    size_t end = 0;
    for (int frames = 0; frames < REPLAY_START_WRITES; frames++)
        end += ZSTD_findFrameCompressedSize(sample.data + end, sample.size - end);
    for (int frames = 0; end < sample.size; frames++) {
        size_t size = ZSTD_findFrameCompressedSize(sample.data + end, sample.size - end);
        const size_t extras[] = {0, 1, 5, size / 2, size - 1};
        for (size_t i = 0; i < COUNT_OF(extras); i++) {
            const char *path = scratch_bytes("cut.replay", sample.data, end + extras[i]);
            assert_int_equal(run(replay_info_command, path, true), 0);
            assert_near(json_figure(printed, "seconds"), frames / 2.0, 0);
            assert_contains(printed, "\"finished\": false");
        }
        end += size;
    }
    bytes_free(&sample);
}

static void assert_bad(const char *path, const char *message) {
    assert_int_equal(run(replay_info_command, path, false), EXIT_BAD_INPUT);
    assert_contains(complaint.message, message);
    assert_int_equal(run(replay_verify_command, path, false), EXIT_BAD_INPUT);
    assert_contains(complaint.message, message);
    assert_contains(complaint.message, path);
    assert_string_equal(printed, "");
}

TEST(a_bad_file_is_named_with_its_fault) {
    Bytes sample;
    assert_true(file_read(SAMPLE, MEBIBYTE, &sample, &complaint));
    assert_bad(scratch_path("missing.replay"), "cannot open");
    assert_bad(scratch_text("empty.replay", ""), "it is empty");
    assert_bad(scratch_text("text.replay", "{\"format\": 1}"), "not a Grapnel replay");
    assert_bad(scratch_bytes("start.replay", sample.data, 100), "ends before the match begins");
    sample.data[sample.size / 2] ^= 1;
    assert_bad(scratch_bytes("flipped.replay", sample.data, sample.size), "it is damaged after byte");
    bytes_free(&sample);
}

TEST(a_bomb_is_stopped_at_the_limit_or_at_its_first_bytes) {
    enum { SIZE = 4 << 20 };

    char *zeros = calloc(SIZE, 1), frame[4096];
    Bytes inflated;
    assert_false(replay_inflate(frame, ZSTD_compress(frame, sizeof frame, zeros, SIZE, 1), SIZE, &inflated,
                                &complaint));
    assert_contains(complaint.message, "not a Grapnel replay");
    bytes_free(&inflated);
    memcpy(zeros, "GNREPLAY\1", 10);
    size_t size = ZSTD_compress(frame, sizeof frame, zeros, SIZE, 1);
    assert_false(replay_inflate(frame, size, MEBIBYTE, &inflated, &complaint));
    assert_contains(complaint.message, "over the limit of 1 MiB");
    bytes_free(&inflated);
    assert_true(replay_inflate(frame, size, SIZE, &inflated, &complaint));
    assert_int_equal(inflated.size, SIZE);
    bytes_free(&inflated);
    free(zeros);
}

TEST(the_stored_sample_is_described) {
    assert_int_equal(run(replay_info_command, SAMPLE, false), 0);
    assert_contains(printed, "level     playground");
    assert_contains(printed, "9.8 s: ticks 14 to 600 at 60 Hz");
    assert_contains(printed, "     0.1 to    9.8 s  rider");
    assert_int_equal(run(replay_info_command, SAMPLE, true), 0);
    assert_contains(printed, "\"name\": \"swinger\", \"text\": \"<b>hello</b>\"");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rooms_on_several_threads_record_at_once),
        cmocka_unit_test(the_folder_stays_under_its_limit_and_the_oldest_go_first),
        cmocka_unit_test(a_limit_too_small_for_the_level_says_so_and_leaves_no_stub),
        cmocka_unit_test(a_failing_write_stops_the_recording_until_it_passes_and_not_the_game),
        cmocka_unit_test(a_disk_that_hangs_holds_up_neither_a_room_nor_the_exit),
        cmocka_unit_test(a_file_cut_anywhere_keeps_every_whole_half_second),
        cmocka_unit_test(a_bad_file_is_named_with_its_fault),
        cmocka_unit_test(a_bomb_is_stopped_at_the_limit_or_at_its_first_bytes),
        cmocka_unit_test(the_stored_sample_is_described),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
