// Runs each target without libFuzzer, over its seeds and a fixed series of mutations of them.
#include "support/check.h"

#include <stdlib.h>

#include "base/file.h"
#include "fuzz/targets.h"
#include "math/hash.h"

enum { MUTANTS_PER_SEED = 12 };

typedef struct {
    const FuzzTarget *target;
    Random random;
    uint32_t seeds;
} Trial;

static void run_mutant(Trial *trial, const uint8_t *seed, size_t size) {
    Random *random = &trial->random;
    if (random_below(random, 8) == 0) size = 1 + random_below(random, (uint32_t)size);
    uint8_t *mutant = tight_copy(seed, size);
    for (uint32_t flips = 1 + random_below(random, 4); flips > 0; flips--) {
        uint32_t bit = random_below(random, 8 * (uint32_t)size);
        mutant[bit / 8] ^= (uint8_t)(1 << bit % 8);
    }
    trial->target->run(mutant, size);
    free(mutant);
}

static void try_seed(void *context, const uint8_t *bytes, size_t size) {
    Trial *trial = context;
    if (!trial->target->run(bytes, size)) fail_msg("seed %u is refused", trial->seeds);
    trial->seeds++;
    for (int i = 0; i < MUTANTS_PER_SEED; i++)
        run_mutant(trial, bytes, size);
}

static void try_target(const FuzzTarget *target) {
    Trial trial = {target};
    target->make_seeds((SeedSink){&trial, try_seed});
    assert_true(trial.seeds >= 3);
    assert_false(target->run((const uint8_t *)"", 0));
}

TEST(the_client_withstands_damaged_traffic) {
    try_target(&CLIENT_TARGET);
}

TEST(the_datagram_check_withstands_damaged_datagrams) {
    try_target(&DATAGRAM_TARGET);
}

TEST(the_readers_withstand_damaged_files) {
    try_target(&FILES_TARGET);
}

TEST(a_client_withstands_damaged_games) {
    try_target(&GAME_TARGET);
    try_target(&RULESET_TARGET);
}

TEST(the_script_apis_withstand_any_arguments) {
    try_target(&API_TARGET);
}

TEST(the_handshake_withstands_damaged_messages) {
    try_target(&HANDSHAKE_TARGET);
}

TEST(the_web_port_withstands_damaged_requests_and_frames) {
    try_target(&HTTP_TARGET);
    try_target(&WEBSOCKET_TARGET);
    try_target(&HTTP3_TARGET);
}

TEST(the_level_decoder_withstands_damaged_levels) {
    try_target(&LEVEL_TARGET);
}

TEST(the_replay_reader_withstands_damaged_replays) {
    try_target(&REPLAY_TARGET);
}

TEST(the_room_withstands_damaged_traffic) {
    try_target(&ROOM_TARGET);
}

TEST(no_file_outside_the_scratch_folder_can_be_read) {
    Bytes bytes;
    Error error;
    assert_false(file_read(SOURCE_DIR "/README.md", MEBIBYTE, &bytes, &error));
    assert_contains(error.message, "cannot open");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_client_withstands_damaged_traffic),
        cmocka_unit_test(the_datagram_check_withstands_damaged_datagrams),
        cmocka_unit_test(the_readers_withstand_damaged_files),
        cmocka_unit_test(the_handshake_withstands_damaged_messages),
        cmocka_unit_test(the_level_decoder_withstands_damaged_levels),
        cmocka_unit_test(the_replay_reader_withstands_damaged_replays),
        cmocka_unit_test(the_room_withstands_damaged_traffic),
        cmocka_unit_test(no_file_outside_the_scratch_folder_can_be_read),
        cmocka_unit_test(a_client_withstands_damaged_games),
        cmocka_unit_test(the_script_apis_withstand_any_arguments),
        cmocka_unit_test(the_web_port_withstands_damaged_requests_and_frames),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
