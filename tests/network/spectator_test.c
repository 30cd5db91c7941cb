// Clients that watch without a player, and what a room reports of everyone.
#include "support/stage.h"

#include "support/invariants.h"

static LevelSource yard(void) {
    LevelSource source = {0};
    source_add_box(&source, vec3(0, -0.5, 0), vec3(4000, 1, 4000));
    source_add_box(&source, vec3(0, 30, 20), vec3(40, 1, 10));
    source_place(&source, "crate", vec3(10, 0.5, -10), 0, 1);
    stage_spawn(&source, VEC3_ZERO);
    return source;
}

// One player, whom the room is full with, and two places to watch from.
static FakeMatch *open_yard(LevelSource source) {
    RoomOptions options = fake_room_options();
    options.size = 1;
    options.spectators = 2;
    return stage_open(&source, &options, link_of(0, 0, 0), 1);
}

static Guest *add_spectator(FakeMatch *match, LinkConditions link) {
    return fake_match_join(
        match, link, &(gn_client_options){sizeof(gn_client_options), .name = "watcher", .spectator = 1});
}

TEST(spectators_have_places_of_their_own) {
    FakeMatch *match = open_yard(yard());
    Guest *first = add_spectator(match, link_of(50, 0, 0));
    add_spectator(match, link_of(50, 0, 0));
    fake_match_settle(match);
    Guest *third = add_spectator(match, link_of(50, 0, 0));
    guest_leave(match->guests);
    fake_match_run(match, 1);
    assert_int_equal(gn_client_close_reason(third->client), GN_CLOSE_FULL);
    assert_int_equal(room_stats(match->room).spectators, 2);
    assert_int_equal(room_stats(match->room).players, 0);
    assert_int_equal(gn_client_player_id(first->client), 0);
    assert_int_equal(gn_client_list(first->client, GN_KIND_PLAYER, NULL, 0), 0);
    assert_false(room_is_empty(match->room));
    FOR_EACH_GUEST(guest, match) {
        guest_leave(guest);
    }
    assert_true(room_is_empty(match->room));
    fake_match_destroy(match);
}

TEST(a_spectator_sees_bodies_ropes_and_names_and_casts_rays) {
    FakeMatch *match = open_yard(yard());
    Guest *player = match->guests, *spectator = add_spectator(match, link_of(100, 20, 5));
    spectator->controls.buttons = GN_BUTTON_FIRE;
    fake_match_settle(match);
    gn_id id = gn_client_player_id(player->client), crate;
    guest_aim_at(player, vec3(0, 29.5, 20));
    stage_hold(player, GN_BUTTON_HOOK | GN_BUTTON_REEL_IN, 0, 2);

    gn_rope rope = {sizeof rope};
    assert_true(gn_client_get_rope(spectator->client, id, 0, &rope));
    assert_near(rope.points[0].y, 29.5, 0.05);
    assert_true(guest_sees(spectator, id).y > 5);
    assert_string_equal(gn_client_player_name(spectator->client, id), "player 0");
    assert_int_equal(gn_client_list(spectator->client, GN_KIND_BULLET, NULL, 0), 0);
    assert_int_equal(gn_client_list(spectator->client, GN_KIND_CRATE, &crate, 1), 1);

    // A ray meets a falling crate where it is drawn.
    Entity *falling = world_find(match->world, (EntityId)crate);
    entity_claim(match->world, falling, 0, false);
    falling->position.y = 100;
    fake_match_run(match, 1.5);
    gn_hit hit = {sizeof hit};
    assert_true(gn_client_cast_ray(spectator->client, (gn_vec3){10, 200, -10}, (gn_vec3){10, -5, -10}, &hit));
    assert_int_equal(hit.body, crate);
    assert_between(hit.point.y, 50, 99);
    assert_near(hit.point.y, guest_sees(spectator, crate).y + 0.5, 0.03);
    assert_false(gn_client_find_hook(spectator->client, 0, -45, &hit));

    Error error;
    if (!view_matches_server(spectator, true, &(uint64_t){0}, &error)) fail_msg("%s", error.message);
    assert_int_equal(guest_stats(spectator).malformed, 0);
    assert_near(spectator->wire->seat->conduct.score, 0, 0);
    fake_match_destroy(match);
}

static void check_even_motion(Guest *guest) {
    double *last = guest->data;
    if (!last) return;
    double z = guest_sees(guest, gn_client_player_id(guest->match->guests->client)).z;
    if (*last != 0)
        assert_near((*last - z) / guest->frame_seconds / walk_tuning(&guest->match->world->tuning)->speed, 1,
                    0.2);
    *last = z;
}

TEST(a_spectator_sees_even_motion_on_a_fast_monitor) {
    FakeMatch *match = open_yard(yard());
    Guest *spectator = add_spectator(match, link_of(100, 20, 2));
    spectator->frame_seconds = 1 / 144.0;
    stage_hold(match->guests, 0, 1, 4);
    double last = 0;
    spectator->data = &last;
    match->after_frame = check_even_motion;
    uint64_t bytes_up = spectator->bytes_up;
    fake_match_run(match, 5);
    assert_true(last < -20);
    assert_between((double)(spectator->bytes_up - bytes_up) / 300, 40, 42); // one acknowledgement a tick
    fake_match_destroy(match);
}

TEST(a_spectator_chats_and_follows_a_change_of_level_and_a_lost_link) {
    FakeMatch *match = open_yard(yard());
    Guest *spectator = add_spectator(match, link_of(100, 20, 10));
    fake_match_settle(match);
    guest_take_events(match->guests, "", NULL);
    assert_true(gn_client_say(spectator->client, "nice swing"));
    fake_match_run(match, 1);
    gn_event event = {sizeof event};
    assert_true(gn_client_poll_event(match->guests->client, &event));
    assert_string_equal(event.name, "watcher");
    assert_int_equal(event.player, 0);

    LevelSource source = yard();
    source_place(&source, "crate", vec3(20, 0.5, -10), 0, 1);
    fake_match_change_level(match, source_build(&source), NULL);
    fake_match_run(match, 2);
    assert_int_equal(guest_take_events(spectator, "level_changed", NULL), 2);
    spectator->offline = true;
    fake_match_run(match, 8);
    spectator->offline = false;
    fake_match_settle(match);
    assert_int_equal(match->notices[NOTICE_RESUMED], 1);
    assert_int_equal(guest_take_events(spectator, "level_changed", NULL), 0);
    assert_int_equal(gn_client_list(spectator->client, GN_KIND_CRATE, NULL, 0), 2);
    fake_match_destroy(match);
}

TEST(a_spectator_gets_public_events_once_and_no_others) {
    RoomOptions options = fake_room_options();
    options.spectators = 1;
    LevelSource source = yard();
    stage_spawn(&source, vec3(0, 0, -8));
    FakeMatch *match = stage_open(&source, &options, link_of(0, 0, 0), 2);
    Guest *spectator = add_spectator(match, link_of(100, 40, 20));
    fake_match_settle(match);
    assert_int_equal(guest_take_events(spectator, "level_changed", NULL), 1);
    guest_player(&match->guests[1])->health = 1;
    guest_aim_at(match->guests, stage_server_position(&match->guests[1]));
    stage_hold(match->guests, GN_BUTTON_FIRE, 0, 1.5);
    uint32_t deaths = 0;
    for (gn_event event = {sizeof event}; gn_client_poll_event(spectator->client, &event);) {
        if (strcmp(event.type, "cue") == 0) continue;
        assert_string_equal(event.type, "died");
        assert_int_equal(event.subject, gn_client_player_id(match->guests->client));
        deaths++;
    }
    assert_int_equal(deaths, 1);
    fake_match_destroy(match);
}

enum { HEAP = 250 };

static void stir_crates(FakeMatch *match) {
    FOR_EACH_ENTITY (crate, match->world, KIND_CRATE) {
        entity_claim(match->world, crate, 0, false);
        crate->position.y = random_between(&match->random, 5, 15);
        crate->velocity = vec3(0, random_between(&match->random, -9, 9), 0);
    }
}

// In ticks, over the crates from that index on.
static double mean_age(const Guest *guest, uint32_t first) {
    const Replica *replica = &guest->client->match->replica;
    uint64_t sum = 0;
    for (uint32_t i = first; i < first + HEAP; i++)
        sum += replica->newest_tick - replica_newest_tick(replica, KIND_CRATE, i);
    return (double)sum / HEAP;
}

TEST(what_is_near_the_camera_is_freshest) {
    LevelSource source = yard();
    for (int i = 0; i < 2 * HEAP; i++)
        source_place(&source, "crate", vec3((i < HEAP ? 0 : 1000) + i % 16 * 2, 0.5, 5 + i % HEAP / 16.0 * 2),
                     0, 1);
    FakeMatch *match = open_yard(source);
    Guest *spectator = add_spectator(match, link_of(50, 0, 0));
    fake_match_settle(match);
    match->after_tick = stir_crates;
    gn_client_watch(spectator->client, 0, (gn_vec3){1000, 10, NAN});
    fake_match_run(match, 1.5);
    assert_true(mean_age(spectator, 1) > 4 * mean_age(spectator, 1 + HEAP));
    gn_client_watch(spectator->client, gn_client_player_id(match->guests->client), (gn_vec3){1000, 10, 0});
    fake_match_run(match, 1.5);
    assert_true(mean_age(spectator, 1 + HEAP) > 4 * mean_age(spectator, 1));
    fake_match_destroy(match);
}

enum { TAPE_MESSAGES = 400 };

// All that one spectator was sent, to play to another.
typedef struct {
    gn_transport real;
    uint8_t bytes[1 << 18];
    size_t starts[TAPE_MESSAGES + 1];
    uint32_t count, next, end;
    bool opened;
} Tape;

static gn_transport_status record(void *context, gn_transport_event *event) {
    Tape *tape = ((Guest *)context)->data;
    gn_transport_status status = tape->real.poll(context, event);
    if (status != GN_TRANSPORT_MESSAGE || tape->count == TAPE_MESSAGES) return status;
    memcpy(tape->bytes + tape->starts[tape->count], event->bytes, event->byte_count);
    tape->starts[tape->count + 1] = tape->starts[tape->count] + event->byte_count;
    tape->count++;
    return status;
}

static const char *open_tape(void *context) {
    (void)context;
    return NULL;
}

static gn_transport_status play_tape(void *context, gn_transport_event *event) {
    Tape *tape = context;
    if (!tape->opened) {
        tape->opened = true;
        return GN_TRANSPORT_OPENED;
    }
    if (tape->next == tape->end) return GN_TRANSPORT_IDLE;
    event->bytes = tape->bytes + tape->starts[tape->next];
    event->byte_count = tape->starts[tape->next + 1] - tape->starts[tape->next];
    tape->next++;
    return GN_TRANSPORT_MESSAGE;
}

static void send_nowhere(void *context, bool reliable, const uint8_t *bytes, size_t size) {
    (void)context, (void)reliable, (void)bytes, (void)size;
}

static double z_of(const gn_client *client, gn_id id) {
    gn_body body = {sizeof body};
    assert_true(gn_client_get_body(client, id, &body));
    return body.position.z;
}

TEST(a_recording_plays_pauses_and_seeks_back_with_nobody_answering) {
    FakeMatch *match = open_yard(yard());
    gn_id id = gn_client_player_id(match->guests->client);
    stage_hold(match->guests, 0, 1, 1);
    Tape *tape = test_calloc(1, sizeof *tape);
    Guest *spectator = add_spectator(match, link_of(0, 0, 0));
    spectator->client->cache = &spectator->client->own_cache; // so that the level is on the tape
    spectator->data = tape;
    tape->real = spectator->client->transport;
    spectator->client->transport.poll = record;
    fake_match_run(match, 5);

    gn_transport transport = {sizeof transport, tape, open_tape, play_tape, send_nowhere};
    gn_client *client =
        gn_client_create(&transport, &(gn_client_options){sizeof(gn_client_options), .spectator = 1});
    double now = 100, speed = walk_tuning(&match->world->tuning)->speed;
    for (int pass = 0; pass < 2; pass++) {
        tape->next = 0;
        tape->end = 10;
        gn_client_update(client, now); // paused
        assert_int_equal(gn_client_state(client), GN_STATE_PLAYING);
        assert_string_equal(gn_client_player_name(client, id), "player 0");
        double start = z_of(client, id);
        assert_between(start, -1.3 * speed, -0.8 * speed);
        for (int frame = 0; frame < 60; frame++) { // at four times the speed
            tape->end += 4;
            gn_client_update(client, now += 4 / 60.0);
        }
        assert_near(start - z_of(client, id), 4 * speed, 0.1 * speed);
    }
    gn_event event = {sizeof event};
    assert_true(gn_client_poll_event(client, &event));
    assert_string_equal(event.type, "level_changed");
    assert_false(gn_client_poll_event(client, &event));
    assert_int_equal(client->stats.malformed + client->stats.resumes, 0);
    gn_client_destroy(client);
    fake_match_destroy(match);
    test_free(tape);
}

TEST(the_report_tells_where_everyone_is_and_how_their_link_does) {
    FakeMatch *match = open_yard(yard());
    Guest *player = match->guests, *spectator = add_spectator(match, link_of(200, 0, 20));
    player->link = link_of(80, 0, 0);
    player->controls.yaw = 90;
    guest_player(player)->score = 7;
    gn_client_watch(spectator->client, 0, (gn_vec3){5, 6, -7});
    stage_hold(player, 0, 1, 20);

    SeatReport reports[3];
    assert_int_equal(room_report(match->room, reports), 2);
    assert_true(reports[0].state == SEAT_PLAYING && !reports[0].spectator && reports[0].member == 0);
    assert_int_equal(reports[0].player, gn_client_player_id(player->client));
    assert_vec3_near(reports[0].position, stage_server_position(player), 0);
    assert_near(reports[0].yaw, 90, 0.1);
    assert_true(reports[0].score == 7 && reports[0].health == guest_player(player)->health);
    assert_near(reports[0].round_trip, 0.08, 0.017);
    assert_near(reports[0].loss, 0, 0.001);
    assert_true(reports[1].spectator && reports[1].member == 1 && !reports[1].player);
    assert_vec3_near(reports[1].position, vec3(5, 6, -7), 0);
    assert_near(reports[1].round_trip, 0.2, 0.017);
    assert_near(reports[1].loss, 0.2, 0.05);

    RoomStats before = room_stats(match->room);
    uint64_t corrections = reports[0].corrections;
    guest_player(player)->entity.position.z += 1;
    client_send(player->client, CHANNEL_RELIABLE, &(Stream){.data = (uint8_t[]){0}, .bit = 8});
    fake_match_run(match, 2.5);
    room_report(match->room, reports);
    assert_int_equal(reports[0].corrections, corrections + 1);
    assert_int_equal(room_stats(match->room).corrections[DIVERGENCE_MISMATCH],
                     before.corrections[DIVERGENCE_MISMATCH] + 1);
    assert_near(reports[0].violation_score, 0.5, 0.05);
    fake_match_destroy(match);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(spectators_have_places_of_their_own),
        cmocka_unit_test(a_spectator_sees_bodies_ropes_and_names_and_casts_rays),
        cmocka_unit_test(a_spectator_sees_even_motion_on_a_fast_monitor),
        cmocka_unit_test(a_spectator_chats_and_follows_a_change_of_level_and_a_lost_link),
        cmocka_unit_test(a_spectator_gets_public_events_once_and_no_others),
        cmocka_unit_test(what_is_near_the_camera_is_freshest),
        cmocka_unit_test(a_recording_plays_pauses_and_seeks_back_with_nobody_answering),
        cmocka_unit_test(the_report_tells_where_everyone_is_and_how_their_link_does),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
