// Matches are recorded as a server would, and simulated again from the bytes.
#include "support/check.h"

#include <stdlib.h>

#include "replay/keyframe.h"
#include "replay/step_inputs.h"
#include "simulation/simulation.h"
#include "support/tape.h"

static FakeMatch *open_recorded(Tape *tape, const char *level, uint32_t file_seconds) {
    RoomOptions options = fake_room_options();
    options.size = 16;
    options.recorder = tape_start(tape, file_seconds);
    return fake_match_open(level, &options, 5);
}

static void assert_verifies(const ReplayBuffer *file) {
    Verification result = tape_verify(file);
    if (result.verdict != VERDICT_SAME) fail_msg("%s", result.account.message);
}

// Two who walk, "ada" and then "bo", for six seconds.
static FakeMatch *walk_a_while(Tape *tape) {
    FakeMatch *match = open_recorded(tape, "playground", 900);
    static const char *const NAMES[] = {"ada", "bo"};
    for (size_t i = 0; i < COUNT_OF(NAMES); i++) {
        gn_client_options options = {sizeof options, .name = NAMES[i]};
        fake_match_join(match, link_of(40, 0, 0), &options)->controls.move_forward = 0.1;
        fake_match_settle(match);
    }
    return match;
}

static void finish(FakeMatch *match, Tape *tape) {
    fake_match_destroy(match);
    tape_free(tape);
}

// Stalls uplinks at random, and counts the hook claims that the step takes late.
static void stall_uplinks(FakeMatch *match) {
    FOR_EACH_GUEST(guest, match) {
        if (random_below(&match->random, 200) == 0) guest->uplink_held_until = match->now + 0.3;
    }
    FOR_EACH_ENTITY (player, match->world, KIND_PLAYER) {
        *(uint32_t *)match->data += match->room->inputs[id_index(player->id)].claims[0].late_ticks > 0;
    }
}

TEST(a_match_on_a_bad_link_verifies_through_joins_leaves_tunings_and_levels) {
    Tape tape;
    FakeMatch *match = open_recorded(&tape, "city", 900);
    for (int i = 0; i < 12; i++)
        fake_match_add_bot(match, link_of(150, 80, 10), BEHAVIOR_MIXED, i ? CHEAT_NONE : CHEAT_FAR_HOOK);
    uint32_t late_claims = 0;
    match->data = &late_claims;
    match->after_tick = stall_uplinks;
    fake_match_run(match, 12);
    guest_leave(&match->guests[3]);
    Tuning tuning = match->world->tuning;
    tuning.gravity = 5;
    room_change_tuning(match->room, &tuning);
    fake_match_run(match, 4);
    fake_match_add_bot(match, link_of(30, 0, 0), BEHAVIOR_SWING, CHEAT_NONE);
    fake_match_run(match, 16);
    assert_near(match->world->tuning.gravity, 5, 0);
    assert_true(late_claims > 0);
    uint64_t change_tick = match->world->tick;
    fake_match_change_level(match, fake_level_open("skies", &tuning), NULL);
    fake_match_run(match, 8);
    recorder_end_file(tape.recorder);

    assert_int_equal(tape.file_count, 2);
    assert_int_equal(tape_verify(&tape.files[0]).tick, change_tick);
    assert_int_equal(tape_verify(&tape.files[1]).tick, match->world->tick);
    assert_verifies(&tape.files[0]);
    assert_verifies(&tape.files[1]);
    finish(match, &tape);
}

static bool forget_history(void *context, uint64_t tick, ReplayRecord *record, ReplayBuffer *out) {
    (void)context, (void)tick;
    if (record->type != REPLAY_HISTORY) return true;
    Stream stream = replay_begin_record(out, 16);
    stream_count(&stream, stream_count(&record->body, 0, UINT32_MAX), UINT32_MAX); // the same depth
    stream_count(&stream, 0, 0);                                                   // and nothing in it
    replay_end_record(out, REPLAY_HISTORY, &stream);
    return false;
}

TEST(files_that_begin_in_a_fight_verify_alone_and_need_their_history) {
    Tape tape;
    FakeMatch *match = open_recorded(&tape, "playground", 1);
    for (int i = 0; i < 12; i++)
        fake_match_add_bot(match, link_of(250, 0, 0), BEHAVIOR_FIGHT, CHEAT_NONE);
    fake_match_run(match, 25);
    recorder_end_file(tape.recorder);
    assert_true(tape.file_count >= 23);
    uint32_t broken = 0;
    for (ReplayBuffer *file = tape.files; file < tape.files + tape.file_count; file++) {
        assert_verifies(file);
        if (file > tape.files)
            assert_int_equal(tape_open(file).setup.first_tick, tape_open(file - 1).last_tick);
        tape_edit(file, forget_history, NULL);
        broken += tape_verify(file).verdict == VERDICT_DIFFERS;
    }
    assert_true(broken > 0);
    finish(match, &tape);
}

typedef struct {
    const World *world;
    uint64_t tick;
    Input inputs[2], read[2], written[2];
} Forgery;

static bool forge_a_jump(void *context, uint64_t tick, ReplayRecord *record, ReplayBuffer *out) {
    Forgery *forgery = context;
    if (record->type != REPLAY_STEP) return true;
    step_inputs_serialize(&record->body, forgery->world, forgery->inputs, forgery->read);
    if (tick == forgery->tick) forgery->inputs[1].pressed |= BUTTON_JUMP;
    Stream stream = replay_begin_record(out, 2 * (size_t)STEP_INPUT_BYTES_MAX);
    step_inputs_serialize(&stream, forgery->world, forgery->inputs, forgery->written);
    replay_end_record(out, REPLAY_STEP, &stream);
    return false;
}

TEST(an_altered_input_is_found_on_its_tick) {
    Tape tape;
    FakeMatch *match = walk_a_while(&tape);
    recorder_end_file(tape.recorder);
    fake_match_run(match, 2);
    recorder_end_file(tape.recorder);
    Forgery forgery = {match->world, match->world->tick - 37};
    tape_edit(&tape.files[1], forge_a_jump, &forgery);
    Verification result = tape_verify(&tape.files[1]);
    assert_int_equal(result.verdict, VERDICT_DIFFERS);
    assert_int_equal(result.tick, forgery.tick);
    assert_string_equal(result.field, "player.velocity");
    assert_contains(result.account.message, "in player 1 \"bo\"; so do player.position");
    finish(match, &tape);
}

TEST(state_that_the_server_changed_behind_the_step_is_found_by_tick_field_and_player) {
    Tape tape;
    FakeMatch *match = walk_a_while(&tape);
    guest_player(&match->guests[0])->health--;
    uint64_t tick = match->world->tick + 1;
    fake_match_run(match, 1);
    Verification result = tape_verify(&tape.files[0]);
    assert_int_equal(result.verdict, VERDICT_DIFFERS);
    assert_int_equal(result.tick, tick);
    assert_string_equal(result.field, "player.health");
    assert_contains(result.account.message, "player.health differs in player 0 \"ada\"");
    finish(match, &tape);
}

static bool forge_a_score(void *context, uint64_t tick, ReplayRecord *record, ReplayBuffer *out) {
    FakeMatch *match = context;
    if (record->type != REPLAY_KEYFRAME || tick < 1000) return true;
    keyframe_serialize(&record->body, match->room->source.store->schema, match->world);
    guest_player(&match->guests[1])->score = 7;
    Stream stream = replay_begin_record(out, keyframe_bytes_max(match->world));
    keyframe_serialize(&stream, match->room->source.store->schema, match->world);
    replay_end_record(out, REPLAY_KEYFRAME, &stream);
    return false;
}

TEST(an_altered_keyframe_is_found_with_both_values) {
    Tape tape;
    FakeMatch *match = walk_a_while(&tape);
    fake_match_run(match, 26);
    assert_verifies(&tape.files[0]);
    tape_edit(&tape.files[0], forge_a_score, match);
    Verification result = tape_verify(&tape.files[0]);
    assert_int_equal(result.tick, tape_open(&tape.files[0]).setup.first_tick + 1800);
    assert_contains(result.account.message,
                    "player.score differs in player 1 \"bo\"; recorded 7, simulated 0");
    finish(match, &tape);
}

static bool drop_digests(void *context, uint64_t tick, ReplayRecord *record, ReplayBuffer *out) {
    (void)context, (void)out;
    return record->type != REPLAY_DIGEST || tick < 100;
}

TEST(a_replay_without_its_hashes_does_not_pass) {
    Tape tape;
    FakeMatch *match = walk_a_while(&tape);
    tape_edit(&tape.files[0], drop_digests, NULL);
    assert_int_equal(tape_verify(&tape.files[0]).verdict, VERDICT_UNREADABLE);
    finish(match, &tape);
}

static bool add_news(void *context, uint64_t tick, ReplayRecord *record, ReplayBuffer *out) {
    (void)context, (void)tick;
    replay_write_bytes(out, (ReplayRecordType)200, "from a later release", 20);
    if (record->type == REPLAY_LEVEL) return true;
    Stream stream = replay_begin_record(out, record->body.size + 4);
    stream_bytes(&stream, record->body.data, record->body.size);
    stream_u32(&stream, UINT32_MAX);
    replay_end_record(out, record->type, &stream);
    return false;
}

// Another simulation version, in which a field has another name.
static bool age_setup(void *context, uint64_t tick, ReplayRecord *record, ReplayBuffer *out) {
    (void)context, (void)tick;
    if (record->type != REPLAY_SETUP) return true;
    static Schema schema;
    ReplaySetup setup = {0};
    replay_setup_serialize(&record->body, stock_ruleset(), &setup, &schema);
    setup.simulation_version++;
    schema.kinds[KIND_PLAYER].fields[0].name = "momentum";
    Stream stream = replay_begin_record(out, REPLAY_SETUP_BYTES_MAX);
    replay_setup_serialize(&stream, stock_ruleset(), &setup, &schema);
    replay_end_record(out, REPLAY_SETUP, &stream);
    return false;
}

TEST(what_other_releases_record_still_plays) {
    Tape tape;
    FakeMatch *match = walk_a_while(&tape);
    recorder_end_file(tape.recorder);
    ReplayBuffer *file = &tape.files[0];
    tape_edit(file, add_news, NULL);
    assert_verifies(file);
    tape_edit(file, age_setup, NULL);
    Verification result = tape_verify(file);
    assert_int_equal(result.verdict, VERDICT_OTHER_SIMULATION);
    assert_contains(result.account.message, "It still plays");

    Guest viewer = {.client = gn_replay_open(file->bytes, file->size)};
    gn_replay_seek(viewer.client, 1e9);
    const Entity *player = &guest_player(&match->guests[1])->entity;
    assert_vec3_near(guest_sees(&viewer, player->id), server_position(match, player), 0.03);
    gn_client_destroy(viewer.client);
    finish(match, &tape);
}

TEST(other_rates_verify_and_play) {
    static const uint32_t RATES[][2] = {{20, 20}, {60, 45}, {128, 5}, {128, 128}};
    for (size_t i = 0; i < COUNT_OF(RATES); i++) {
        Tape tape;
        RoomOptions options = fake_room_options();
        options.tick_rate = RATES[i][0];
        options.snapshot_rate = RATES[i][1];
        options.recorder = tape_start(&tape, 4);
        FakeMatch *match = fake_match_open("playground", &options, 5);
        Guest *guest = fake_match_add_bot(match, link_of(50, 0, 0), BEHAVIOR_SWING, CHEAT_NONE);
        fake_match_run(match, 6);
        const Entity *player = &guest_player(guest)->entity;
        Vec3 position = server_position(match, player);
        fake_match_run(match, 1);
        recorder_end_file(tape.recorder);
        assert_int_equal(tape.file_count, 2);
        assert_verifies(&tape.files[0]);
        assert_verifies(&tape.files[1]);
        Guest viewer = {.client = gn_replay_open(tape.files[1].bytes, tape.files[1].size)};
        gn_replay_seek(viewer.client, gn_replay_duration(viewer.client) - 1);
        assert_vec3_near(guest_sees(&viewer, player->id), position, 0.02);
        gn_client_destroy(viewer.client);
        finish(match, &tape);
    }
}

TEST(after_a_chunk_is_refused_the_file_stays_good_and_another_begins_later) {
    Tape tape;
    FakeMatch *match = walk_a_while(&tape);
    tape.refusing = true;
    fake_match_run(match, 1);
    tape.refusing = false;
    fake_match_run(match, 8);
    assert_int_equal(tape.file_count, 1);
    fake_match_run(match, 4);
    assert_int_equal(tape.file_count, 2);
    assert_false(tape_open(&tape.files[0]).finished);
    assert_verifies(&tape.files[0]);
    assert_verifies(&tape.files[1]);
    finish(match, &tape);
}

TEST(a_room_without_players_is_not_recorded) {
    Tape tape;
    FakeMatch *match = open_recorded(&tape, "playground", 900);
    fake_match_run(match, 1);
    assert_int_equal(tape.file_count, 0);
    Guest *guest = fake_match_join(match, link_of(0, 0, 0), NULL);
    fake_match_settle(match);
    guest_leave(guest);
    fake_match_run(match, 2);
    assert_int_equal(tape.file_count, 1);
    assert_true(tape_open(&tape.files[0]).finished);
    assert_verifies(&tape.files[0]);
    finish(match, &tape);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_match_on_a_bad_link_verifies_through_joins_leaves_tunings_and_levels),
        cmocka_unit_test(files_that_begin_in_a_fight_verify_alone_and_need_their_history),
        cmocka_unit_test(an_altered_input_is_found_on_its_tick),
        cmocka_unit_test(state_that_the_server_changed_behind_the_step_is_found_by_tick_field_and_player),
        cmocka_unit_test(an_altered_keyframe_is_found_with_both_values),
        cmocka_unit_test(a_replay_without_its_hashes_does_not_pass),
        cmocka_unit_test(what_other_releases_record_still_plays),
        cmocka_unit_test(other_rates_verify_and_play),
        cmocka_unit_test(after_a_chunk_is_refused_the_file_stays_good_and_another_begins_later),
        cmocka_unit_test(a_room_without_players_is_not_recorded),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
