// The real server records real bots, and grapnel-admin reads the files.
#include "support/check.h"

#include <glob.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/file.h"
#include "support/process.h"
#include "support/scratch.h"

typedef struct {
    const char *data_dir;
    Process *server;
    uint16_t port;
    glob_t files; // in order of name
} Recording;

static Recording start_recording(const char *folder, const char *more_flags) {
    Recording recording = {scratch_path(folder)};
    char flags[PATH_SIZE];
    snprintf(flags, sizeof flags, "--record --data-dir %s %s", recording.data_dir, more_flags);
    recording.server = server_start(flags, &recording.port);
    return recording;
}

static Process *start_bots(const Recording *recording, int count) {
    return process_start(
        "grapnel-bots --connect 127.0.0.1:%u --count %d --latency 80 --jitter 40 --loss 3 --json",
        recording->port, count);
}

static size_t count_files(Recording *recording) {
    char pattern[PATH_SIZE];
    snprintf(pattern, sizeof pattern, "%s/replays/*.replay", recording->data_dir);
    globfree(&recording->files);
    glob(pattern, 0, NULL, &recording->files);
    return recording->files.gl_pathc;
}

static const char *describe(const Recording *recording, size_t file) {
    Process *admin = process_start("grapnel-admin replay info %s --json", recording->files.gl_pathv[file]);
    process_wait(admin);
    return admin->out;
}

// Until there are that many files, and the last holds that much. Returns how much it holds.
static double await_play(Recording *recording, size_t files, double seconds) {
    for (int tries = 0; tries < 300; tries++) {
        usleep(150000);
        double held =
            count_files(recording) >= files ? json_figure(describe(recording, files - 1), "seconds") : 0;
        if (held >= seconds) return held;
    }
    fail_msg("%zu replays of %g s did not appear", files, seconds);
    return 0;
}

static void assert_verifies(const Recording *recording, size_t file) {
    Process *admin = process_start("grapnel-admin replay verify %s", recording->files.gl_pathv[file]);
    if (process_wait(admin) != 0) fail_msg("%s%s", admin->out, admin->err);
    assert_contains(admin->out, "simulate as recorded");
}

TEST(two_rooms_on_two_threads_are_recorded_through_a_level_change_and_sigterm) {
    Recording recording = start_recording("rooms", "--level playground --rooms 2 --threads 2 --room-size 3");
    Process *bots = start_bots(&recording, 6);
    await_play(&recording, 2, 0.5);
    assert_int_equal(process_wait(process_start("grapnel-admin say hello --data-dir %s", recording.data_dir)),
                     0);
    assert_int_equal(
        process_wait(process_start("grapnel-admin level skies --data-dir %s", recording.data_dir)), 0);
    await_play(&recording, 4, 0.5);
    assert_int_equal(process_stop(recording.server, SIGTERM), 0);
    process_stop(bots, SIGTERM);

    assert_int_equal(count_files(&recording), 4);
    for (size_t file = 0; file < 4; file++) {
        const char *info = describe(&recording, file);
        assert_contains(info, file < 2 ? "\"level\": \"playground\"" : "\"level\": \"skies\"");
        assert_contains(info, file < 2 ? "\"text\": \"hello\"" : "\"chat\": []");
        assert_contains(info, "\"finished\": true");
        assert_verifies(&recording, file);
    }
    globfree(&recording.files);
}

TEST(a_replay_outlasts_kill_9) {
    Recording recording = start_recording("killed", "");
    Process *bots = start_bots(&recording, 4);
    double seconds = await_play(&recording, 1, 0.5);
    process_stop(recording.server, SIGKILL);
    process_stop(bots, SIGTERM);
    const char *info = describe(&recording, 0);
    assert_contains(info, "\"finished\": false");
    assert_true(json_figure(info, "seconds") >= seconds);
    assert_verifies(&recording, 0);
    globfree(&recording.files);
}

TEST(a_full_disk_costs_one_log_line_and_no_player) {
    Recording recording = start_recording("full", "--level playground");
    assert_int_equal(prlimit(recording.server->pid, RLIMIT_FSIZE, &(struct rlimit){12000, 12000}, NULL), 0);
    Process *bots = start_bots(&recording, 6);
    assert_true(process_await(recording.server, "recording has stopped"));
    usleep(1100000); // two more chunks would have been due
    process_stop(bots, SIGINT);
    assert_near(json_figure(bots->out, "disconnects"), 0, 0);
    assert_int_equal(process_stop(recording.server, SIGTERM), 0);
    const char *line = strstr(recording.server->err, "File too large");
    assert_non_null(line);
    assert_null(strstr(line + 1, "File too large"));
    assert_int_equal(count_files(&recording), 1);
    assert_verifies(&recording, 0);
    globfree(&recording.files);
}

TEST(a_server_that_cannot_record_does_not_start) {
    scratch_text("blocked/replays", "a file, where the folder should be");
    Process *server =
        process_start("grapnel-server --record --port 0 --data-dir %s", scratch_path("blocked"));
    assert_int_equal(process_wait(server), 2);
    assert_contains(server->err, "blocked/replays: Not a directory");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(two_rooms_on_two_threads_are_recorded_through_a_level_change_and_sigterm),
        cmocka_unit_test(a_replay_outlasts_kill_9),
        cmocka_unit_test(a_full_disk_costs_one_log_line_and_no_player),
        cmocka_unit_test(a_server_that_cannot_record_does_not_start),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
