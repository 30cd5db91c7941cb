// What a viewer of a replay sees, against where the server had everything.
#include "support/check.h"

#include <stdlib.h>

#include "base/text.h"
#include "record/disk/replay_file.h"
#include "support/tape.h"
#include "world/frame.h"

enum { TICKS_MAX = 1300, BODIES_MAX = 256 };

static const uint32_t BODY_KINDS[] = {KIND_PLAYER, KIND_AIRCRAFT, KIND_CRATE};

typedef struct {
    uint32_t count, ropes;
    EntityId ids[BODIES_MAX];
    Vec3 positions[BODIES_MAX];
} Truth;

// One match, which all the tests watch.
static Tape tape;
static Truth truths[TICKS_MAX];
static uint64_t first_tick, chat_tick, tuning_tick;
static uint32_t hooks_attached;
static EntityId talker;

static void note_truth(FakeMatch *match) {
    const World *world = match->world;
    assert_true(world->tick < TICKS_MAX);
    Truth *truth = &truths[world->tick];
    for (size_t i = 0; i < COUNT_OF(BODY_KINDS); i++) {
        FOR_EACH_ENTITY (entity, world, BODY_KINDS[i]) {
            assert_true(truth->count < BODIES_MAX);
            truth->ids[truth->count] = entity->id;
            truth->positions[truth->count++] = server_position(match, entity);
        }
    }
    truth->ropes = (uint32_t)room_stats(match->room).ropes;
    if (!tuning_tick && world->tuning.gravity == 5) tuning_tick = world->tick;
}

static int record_match(void **state) {
    (void)state;
    RoomOptions options = fake_room_options();
    options.size = 16;
    options.recorder = tape_start(&tape, 900);
    FakeMatch *match = fake_match_open("city", &options, 3);
    match->after_tick = note_truth;
    Guest *guest = fake_match_join(match, link_of(0, 0, 0),
                                   &(gn_client_options){sizeof(gn_client_options), .name = "<b>ada"});
    for (int i = 0; i < 12; i++)
        fake_match_add_bot(match, link_of(60, 0, 0), BEHAVIOR_MIXED, CHEAT_NONE);
    fake_match_run(match, 8);
    talker = guest_player(guest)->entity.id;
    chat_tick = match->world->tick;
    gn_client_say(guest->client, "hello");
    room_say(match->room, "last round");
    Tuning tuning = match->world->tuning;
    tuning.gravity = 5;
    room_change_tuning(match->room, &tuning);
    fake_match_run(match, 4);
    guest_leave(guest);
    fake_match_run(match, 1);
    fake_match_join(match, link_of(0, 0, 0), &(gn_client_options){sizeof(gn_client_options), .name = "bo"});
    fake_match_run(match, 7);
    recorder_end_file(tape.recorder);
    hooks_attached = (uint32_t)room_stats(match->room).hooks_accepted;
    match->after_tick = NULL;
    fake_match_destroy(match);
    first_tick = tape_open(&tape.files[0]).setup.first_tick;
    return 0;
}

static int free_match(void **state) {
    (void)state;
    tape_free(&tape);
    return 0;
}

static gn_client *open_viewer(void) {
    gn_client *client = gn_replay_open(tape.files[0].bytes, tape.files[0].size);
    assert_int_equal(gn_client_state(client), GN_STATE_PLAYING);
    return client;
}

static double seconds_at(uint64_t tick) {
    return (double)(tick - first_tick) / 60 + 1e-9;
}

// Views are stored on every other tick, to within a step of the wire's grid.
static void assert_shows(gn_client *client, uint64_t tick) {
    const Truth *truth = &truths[tick];
    size_t count = 0, ropes = 0;
    for (size_t i = 0; i < COUNT_OF(BODY_KINDS); i++)
        count += gn_client_list(client, (gn_kind)BODY_KINDS[i], NULL, 0);
    assert_int_equal(count, truth->count);
    for (uint32_t i = 0; i < truth->count; i++) {
        assert_vec3_near(guest_sees(&(Guest){.client = client}, truth->ids[i]), truth->positions[i], 0.008);
        for (uint32_t hand = 0; hand < GN_HANDS; hand++)
            ropes += gn_client_get_rope(client, truth->ids[i], hand, &(gn_rope){sizeof(gn_rope)});
    }
    assert_int_equal(ropes, truth->ropes);
}

TEST(after_any_seek_everything_is_where_the_server_had_it) {
    gn_client *client = open_viewer();
    assert_near(gn_replay_duration(client), seconds_at(1200), 1e-6);
    assert_shows(client, first_tick);
    Random random = {1};
    uint32_t ropes = 0;
    for (int i = 0; i < 60; i++) {
        uint64_t tick = first_tick + 2 * (uint64_t)random_below(&random, (uint32_t)(1200 - first_tick) / 2);
        gn_replay_seek(client, seconds_at(tick));
        assert_near(gn_replay_position(client), seconds_at(tick), 1e-6);
        assert_shows(client, tick);
        ropes += truths[tick].ropes;
    }
    assert_true(ropes > 0);
    gn_client_destroy(client);
}

TEST(playing_shows_every_tick_and_gives_each_event_once) {
    gn_client *client = open_viewer();
    uint32_t hooks = 0;
    char chat[64] = "";
    for (uint64_t tick = first_tick; tick <= 1200; tick++) {
        gn_client_update(client, 500 + seconds_at(tick) + (tick > first_tick) * 1e-8);
        if ((tick - first_tick) % 2 == 0) assert_shows(client, tick);
        for (gn_event event = {sizeof event}; gn_client_poll_event(client, &event);) {
            hooks += strcmp(event.type, "hook_attached") == 0;
            if (strcmp(event.type, "chat") != 0) continue;
            text_append(chat, sizeof chat, "[%s: %s]", event.name, event.text);
            assert_between((double)tick, (double)chat_tick, (double)chat_tick + 3);
        }
    }
    assert_true(hooks > 5);
    assert_int_equal(hooks, hooks_attached);
    assert_string_equal(chat, "[: last round][<b>ada: hello]");
    gn_client_destroy(client);
}

TEST(between_two_views_bodies_are_blended) {
    gn_client *client = open_viewer();
    double error = 0, travel = 0;
    for (uint64_t tick = first_tick + 301; tick < 700; tick += 10) {
        gn_replay_seek(client, seconds_at(tick));
        for (uint32_t i = 0; i < truths[tick].count; i++) {
            Vec3 seen = guest_sees(&(Guest){.client = client}, truths[tick].ids[i]);
            error += min_of(vec3_distance(seen, truths[tick].positions[i]), 1);
            travel += min_of(vec3_distance(truths[tick - 1].positions[i], truths[tick].positions[i]), 1);
        }
    }
    assert_between(error, 0, travel / 10);
    gn_client_destroy(client);
}

TEST(speed_and_pause_follow_the_callers_clock) {
    static const struct {
        double speed, now, position;
    } STEPS[] = {{1, 70, 0},      {1, 71, 1},    {0, 75, 1},   {4, 76, 5},
                 {0.25, 78, 5.5}, {-3, 79, 5.5}, {1, 60, 5.5}, {NAN, 99, 5.5 + 99 - 79}};

    gn_client *client = open_viewer();
    for (size_t i = 0; i < COUNT_OF(STEPS); i++) {
        gn_replay_set_speed(client, STEPS[i].speed);
        gn_client_update(client, STEPS[i].now);
        assert_near(gn_replay_position(client), min_of(STEPS[i].position, gn_replay_duration(client)), 1e-9);
    }
    assert_int_equal(gn_client_state(client), GN_STATE_PLAYING);
    gn_replay_seek(client, -INFINITY);
    assert_shows(client, first_tick);
    assert_false(gn_client_say(client, "nobody hears this"));
    gn_client_destroy(client);
}

TEST(names_and_tuning_are_those_of_the_moment) {
    gn_client *client = open_viewer();
    gn_id successor = entity_id(KIND_PLAYER, id_index(talker), id_generation(talker) + 1);
    gn_replay_seek(client, INFINITY);
    assert_string_equal(gn_client_player_name(client, successor), "bo");
    assert_near(gn_client_tuning(client, "gravity"), 5, 0);
    gn_replay_seek(client, seconds_at(tuning_tick - 2));
    assert_string_equal(gn_client_player_name(client, talker), "<b>ada");
    assert_true(gn_client_tuning(client, "gravity") > 9);
    assert_false(gn_client_poll_event(client, &(gn_event){sizeof(gn_event)}));
    assert_string_equal(gn_client_level_name(client), "city");
    gn_client_destroy(client);
}

static void assert_refused(const void *bytes, size_t size, const char *message) {
    gn_client *client = gn_replay_open(bytes, size);
    gn_replay_seek(client, 1e9);
    gn_client_update(client, 1);
    assert_int_equal(gn_client_state(client), GN_STATE_CLOSED);
    assert_int_equal(gn_client_close_reason(client), GN_CLOSE_BAD_REPLAY);
    assert_contains(gn_client_status_text(client), message);
    gn_client_destroy(client);
}

static bool spoil(void *context, uint64_t tick, ReplayRecord *record, ReplayBuffer *out) {
    (void)tick, (void)out;
    if (record->type == *(const ReplayRecordType *)context) record->body.size /= 2;
    return true;
}

TEST(a_broken_replay_says_what_is_wrong) {
    assert_refused(NULL, 0, "the replay cannot be played: it is empty");
    assert_refused("<!doctype html>", 15, "not a Grapnel replay");
    assert_refused("\x28\xb5\x2f\xfd....", 8, "still compressed");
    assert_refused("GNREPLAY\3\0", 10, "newer format");
    assert_refused(tape.files[0].bytes, 3000, "ends before the match begins");
    static const ReplayRecordType TYPES[] = {REPLAY_VIEWS, REPLAY_LEVEL, REPLAY_SETUP};
    static const char *const MESSAGES[] = {"it is damaged at", "the replay's level", "its setup is damaged"};
    ReplayBuffer file = {malloc(tape.files[0].size), tape.files[0].size};
    memcpy(file.bytes, tape.files[0].bytes, file.size);
    for (size_t i = 0; i < COUNT_OF(TYPES); i++) {
        tape_edit(&file, spoil, (void *)&TYPES[i]);
        assert_refused(file.bytes, file.size, MESSAGES[i]);
    }
    free(file.bytes);
}

TEST(a_replay_cut_inside_a_record_plays_up_to_there) {
    for (size_t lost = 1; lost < 40000; lost = 5 * lost + 1) {
        gn_client *client = gn_replay_open(tape.files[0].bytes, tape.files[0].size - lost);
        uint64_t last = first_tick + (uint64_t)round_to_int(gn_replay_duration(client) * 30 - 1) * 2;
        assert_between((double)last, 1196 - (double)lost / 40, 1200);
        gn_replay_seek(client, seconds_at(last));
        assert_shows(client, last);
        gn_client_destroy(client);
    }
}

static gn_client *open_stored_sample(void) {
    Bytes frames, inflated;
    Error error;
    assert_true(file_read(SOURCE_DIR "/tests/samples/match_format_1.replay", MEBIBYTE, &frames, &error));
    assert_true(replay_inflate(frames.data, frames.size, MEBIBYTE, &inflated, &error));
    gn_client *client = gn_replay_open((const uint8_t *)inflated.data, inflated.size);
    bytes_free(&frames);
    bytes_free(&inflated);
    return client;
}

// Format 1 has no names for events, and none of their mechanics' for fields.
TEST(the_stored_sample_keeps_its_ropes_and_its_events) {
    gn_client *client = open_stored_sample();
    uint32_t attached = 0, grounded = 0;
    gn_event hook = {0};
    for (uint32_t tick = 0; tick < 586; tick += 2) {
        gn_client_update(client, tick / 60.0);
        // The view that follows an event shows what it told of.
        gn_rope rope = {sizeof rope};
        if (hook.type) {
            assert_true(gn_client_get_rope(client, hook.player, (uint32_t)hook.value, &rope));
            assert_vec3_near(vec3(rope.points[0].x, rope.points[0].y, rope.points[0].z),
                             vec3(hook.point.x, hook.point.y, hook.point.z),
                             rope.body ? 0.2
                                       : 1.0 / 16); // two ticks of a platform's travel, or an anchor's grid
            attached++;
        }
        hook.type = NULL;
        for (gn_event event = {sizeof event}; gn_client_poll_event(client, &event);)
            if (strcmp(event.type, "hook_attached") == 0) hook = event;
        gn_id id = 0;
        gn_player player = {sizeof player};
        gn_client_list(client, GN_KIND_PLAYER, &id, 1);
        grounded += gn_client_get_player(client, id, &player) && player.grounded && player.health > 0;
    }
    assert_int_equal(attached, 4);
    assert_true(grounded > 0);
    gn_client_destroy(client);
}

TEST(the_stored_sample_plays) {
    gn_client *client = open_stored_sample();
    assert_near(gn_replay_duration(client), 586 / 60.0, 1e-9);
    gn_client_update(client, 0);
    gn_client_update(client, 386 / 60.0);
    Guest viewer = {.client = client};
    assert_int_equal(guest_take_events(&viewer, "chat", NULL), 1);
    gn_id ids[3];
    assert_int_equal(gn_client_list(client, GN_KIND_PLAYER, ids, 3), 3);
    assert_string_equal(gn_client_player_name(client, ids[0]), "swinger");
    // Where the server that recorded it had that player.
    assert_vec3_near(guest_sees(&viewer, ids[0]), vec3(85.870, 0.904, -80.174), 0.008);
    gn_replay_seek(client, 1e9);
    assert_int_equal(gn_client_state(client), GN_STATE_PLAYING);

    gn_client_destroy(client);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(after_any_seek_everything_is_where_the_server_had_it),
        cmocka_unit_test(playing_shows_every_tick_and_gives_each_event_once),
        cmocka_unit_test(between_two_views_bodies_are_blended),
        cmocka_unit_test(speed_and_pause_follow_the_callers_clock),
        cmocka_unit_test(names_and_tuning_are_those_of_the_moment),
        cmocka_unit_test(a_broken_replay_says_what_is_wrong),
        cmocka_unit_test(a_replay_cut_inside_a_record_plays_up_to_there),
        cmocka_unit_test(the_stored_sample_plays),
        cmocka_unit_test(the_stored_sample_keeps_its_ropes_and_its_events),
    };
    return cmocka_run_group_tests(tests, record_match, free_match);
}
