// reload LIBRARY LEVEL ADDRESS: does what an editor does on each press of Play. It loads the library, makes
// and destroys clients at every stage of their lives, and unloads it. Nothing may be left behind.
#include <dirent.h>
#include <dlfcn.h>
#include <malloc.h>
#include <unistd.h>

#include "base/file.h"
#include "grapnel.h"
#include "support/check.h"

enum { ROUNDS = 24, WARM_ROUNDS = 4, POLLS_MAX = 30000 };

static const char *library_path, *level_path, *address;
static void *library;

#define CALL(function) (__extension__(__typeof__(function) *) dlsym(library, #function))

static int count_entries(const char *path) {
    DIR *folder = opendir(path);
    int count = 0;
    while (folder && readdir(folder))
        count++;
    if (folder) closedir(folder);
    return count;
}

static void run_until(gn_client *client, gn_state wanted) {
    for (int polls = 0; CALL(gn_client_state)(client) < wanted && polls < POLLS_MAX; polls++) {
        CALL(gn_client_update)(client, polls / 1000.0);
        usleep(1000);
    }
    assert_in_range(CALL(gn_client_state)(client), wanted, GN_STATE_PLAYING);
}

static void play_once(const Bytes *level, gn_state stop_at) {
    library = dlopen(library_path, RTLD_NOW | RTLD_LOCAL);
    assert_non_null(library);
    gn_client *online = CALL(gn_client_connect)(address, NULL), *refused = CALL(gn_client_connect)(":", NULL);
    gn_client *offline = CALL(gn_client_create_offline)((const uint8_t *)level->data, level->size, NULL);
    for (int frame = 0; frame < 30; frame++)
        CALL(gn_client_update)(offline, frame / 60.0);
    assert_int_equal(CALL(gn_client_state)(offline), GN_STATE_PLAYING);
    // One client's end must take nothing from another.
    CALL(gn_client_destroy)(CALL(gn_client_connect)(address, NULL));
    CALL(gn_client_destroy)(refused);
    run_until(online, stop_at);
    CALL(gn_client_destroy)(online);
    CALL(gn_client_destroy)(offline);
    assert_int_equal(dlclose(library), 0);
    assert_null(dlopen(library_path, RTLD_NOW | RTLD_NOLOAD));
}

static size_t bytes_in_use(void) {
    struct mallinfo2 heap = mallinfo2();
    return heap.uordblks + heap.hblkhd;
}

TEST(loading_playing_and_unloading_leaves_no_memory_socket_or_thread) {
    Bytes level;
    assert_true(file_read(level_path, MEBIBYTE, &level, &(Error){0}));
    int descriptors = count_entries("/proc/self/fd");
    // The C library keeps a little from its first look-up and its first load.
    for (int round = 0; round < WARM_ROUNDS; round++)
        play_once(&level, GN_STATE_PLAYING);
    size_t bytes = bytes_in_use();
    for (int round = 0; round < ROUNDS; round++)
        play_once(&level, (gn_state)(round % (GN_STATE_PLAYING + 1)));
    assert_in_range(bytes_in_use(), 0, bytes);
    assert_int_equal(count_entries("/proc/self/fd"), descriptors);
    assert_int_equal(count_entries("/proc/self/task"), 3); // with . and ..
    bytes_free(&level);
}

int main(int argc, char **argv) {
    if (argc != 4) return 2;
    library_path = argv[1], level_path = argv[2], address = argv[3];
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(loading_playing_and_unloading_leaves_no_memory_socket_or_thread),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
