// Names and chat.
#include "support/stage.h"

#include <stdio.h>

#include "simulation/simulation.h"

static FakeMatch *open_yard(uint32_t size) {
    LevelSource source = {0};
    source_add_box(&source, vec3(0, -0.5, 0), vec3(20000, 1, 20000));
    stage_spawn(&source, VEC3_ZERO);
    RoomOptions options = fake_room_options();
    options.size = size;
    return stage_open(&source, &options, link_of(0, 0, 0), 0);
}

static Guest *join_as(FakeMatch *match, const char *name) {
    return fake_match_join(match, link_of(80, 20, 10),
                           &(gn_client_options){sizeof(gn_client_options), .name = name});
}

static const char *name_seen(const Guest *viewer, const Guest *other) {
    return gn_client_player_name(viewer->client, gn_client_player_id(other->client));
}

static gn_event next_line(Guest *guest) {
    gn_event event = {sizeof event};
    do
        assert_true(gn_client_poll_event(guest->client, &event));
    while (strcmp(event.type, "chat") != 0);
    return event;
}

// Past the client's own checks.
static void say_raw(Guest *guest, const char *text) {
    char line[CHAT_LINE_MAX + 1];
    snprintf(line, sizeof line, "%s", text);
    uint8_t buffer[CLIENT_MESSAGE_BYTES_MAX];
    Stream stream = stream_writer(buffer, sizeof buffer);
    say_serialize(&stream, line);
    client_send(guest->client, CHANNEL_RELIABLE, &stream);
}

TEST(text_is_made_plain) {
    static const char *const CASES[][2] = {
        {"<b>&amp;</b>", "<b>&amp;</b>"},
        {" \t one\ntwo\r\n", "one two"},
        {"\033[2Jx\177\xc2\x9b", "[2Jx"},
        {"a\xe2\x80\xae"
         "b\xe2\x80\xac\xe2\x80\xa8"
         "c",
         "ab c"}, // overrides of direction, and a line separator
        {"\xff\xc0\xaf!", "\xef\xbf\xbd\xef\xbf\xbd\xef\xbf\xbd!"},
        {"\xed\xa0\x80", "\xef\xbf\xbd\xef\xbf\xbd\xef\xbf\xbd"}, // half of a surrogate pair
        {"123456789\xf0\x9f\x98\x80", "123456789"},
        {"12345678\xf0\x9f\x98\x80!", "12345678\xf0\x9f\x98\x80"},
        {"\n\001 ", ""},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        char plain[13];
        plain_text_copy(plain, 12, CASES[i][0]);
        assert_string_equal(plain, CASES[i][1]);
    }
}

TEST(everyone_learns_every_name) {
    FakeMatch *match = open_yard(3);
    Guest *first = join_as(match, "first");
    fake_match_settle(match);
    Guest *second = join_as(match, NULL), *third = join_as(match, "");
    strcpy(third->client->hello.name, "th\033ird\n");
    fake_match_settle(match);
    assert_string_equal(name_seen(second, first), "first");
    assert_string_equal(name_seen(first, first), "first");
    assert_contains(name_seen(first, second), "player ");
    assert_string_equal(name_seen(second, third), "third");

    gn_id gone = gn_client_player_id(third->client);
    guest_leave(third);
    fake_match_run(match, 1);
    assert_string_equal(gn_client_player_name(first->client, gone), "third"); // for events that still name it
    Guest *fourth = join_as(match, "fourth");
    fake_match_settle(match);
    assert_string_equal(name_seen(first, fourth), "fourth");
    assert_string_equal(gn_client_player_name(first->client, gone), "");
    assert_string_equal(gn_client_player_name(first->client, 0), "");
    assert_string_equal(gn_client_player_name(first->client, entity_id(KIND_PLAYER, 9000, 1)), "");
    fake_match_destroy(match);
}

TEST(a_scoreboard_has_the_dead_the_far_and_the_absent) {
    FakeMatch *match = open_yard(4);
    match->world->tuning.health.respawn_time = 60;
    Guest *viewer = join_as(match, "viewer"), *dead = join_as(match, "dead"), *far = join_as(match, "far"),
          *absent = join_as(match, "absent");
    fake_match_settle(match);
    guest_player(far)->entity.position.x = 9000;
    world_hurt(match->world, &guest_player(dead)->entity, (Wound){1000, "test"});
    absent->offline = true;
    FOR_EACH_GUEST(guest, match) {
        guest_player(guest)->score = 10 + (int32_t)(guest - match->guests);
    }
    fake_match_run(match, 7);
    assert_true(guest_player(dead)->entity.hidden);
    assert_int_equal(match->notices[NOTICE_DROPPED], 1);

    const char *const names[] = {"viewer", "dead", "far", "absent"};
    gn_id ids[4];
    assert_int_equal(gn_client_list(viewer->client, GN_KIND_PLAYER, ids, 4), 4);
    for (int i = 0; i < 4; i++) {
        gn_player player = {sizeof player};
        assert_true(gn_client_get_player(viewer->client, ids[i], &player));
        assert_in_range(player.score, 10, 13);
        assert_string_equal(gn_client_player_name(viewer->client, ids[i]), names[player.score - 10]);
    }
    fake_match_destroy(match);
}

static void keep_line(void *context, const Notice *notice) {
    if (notice->type == NOTICE_CHAT)
        snprintf(((FakeMatch *)context)->data, 300, "%s: %s", notice->name, notice->text);
}

TEST(a_line_reaches_everyone_and_the_host_once_and_in_order) {
    FakeMatch *match = open_yard(2);
    Guest *speaker = join_as(match, "speaker"), *listener = join_as(match, "listener");
    assert_false(gn_client_say(speaker->client, "too soon"));
    fake_match_settle(match);
    char logged[300] = "", lengthy[1000] = "";
    match->data = logged;
    match->room->options.host.notice = keep_line;
    memset(lengthy, 'x', sizeof lengthy - 1);
    assert_false(gn_client_say(speaker->client, " \n"));
    assert_false(gn_client_say(speaker->client, NULL));
    assert_true(gn_client_say(speaker->client, lengthy));
    say_raw(speaker, "<i>h\xc3\xa9llo</i>\n\033");
    fake_match_run(match, 1);
    room_say(match->room, "closing\nsoon");
    fake_match_run(match, 1);

    assert_string_equal(logged, "speaker: <i>h\xc3\xa9llo</i>");
    FOR_EACH_GUEST(guest, match) {
        assert_int_equal(strlen(next_line(guest).text), GN_CHAT_LINE_MAX);
        gn_event line = next_line(guest);
        assert_string_equal(line.text, "<i>h\xc3\xa9llo</i>");
        assert_string_equal(line.name, "speaker");
        assert_int_equal(line.player, gn_client_player_id(speaker->client));
        line = next_line(guest);
        assert_string_equal(line.text, "closing soon");
        assert_string_equal(line.name, "");
        assert_int_equal(line.player, 0);
    }
    assert_int_equal(guest_take_events(listener, "chat", NULL), 0);
    fake_match_destroy(match);
}

TEST(both_ends_limit_a_players_lines) {
    FakeMatch *match = open_yard(2);
    Guest *honest = join_as(match, "honest"), *rogue = join_as(match, "rogue");
    fake_match_settle(match);
    uint32_t accepted = 0;
    honest->uplink_held_until = match->now + 2.5; // so that they arrive bunched
    for (int i = 0; i < 110; i++) {
        accepted += gn_client_say(honest->client, "line");
        fake_match_run(match, 0.1);
    }
    fake_match_run(match, 1);
    assert_int_equal(accepted, 4 + 5);
    assert_int_equal(guest_take_events(honest, "chat", NULL), accepted);

    for (int i = 0; i < 110; i++) {
        say_raw(rogue, "line");
        fake_match_run(match, 0.1);
    }
    assert_int_equal(guest_take_events(honest, "chat", NULL), 8 + 5);
    fake_match_destroy(match);
}

TEST(a_speaker_is_told_when_the_room_is_too_loud) {
    FakeMatch *match = open_yard(32);
    for (int i = 0; i < 32; i++)
        fake_match_join(match, link_of(0, 0, 0), NULL);
    fake_match_settle(match);
    FOR_EACH_GUEST(guest, match) {
        assert_true(gn_client_say(guest->client, "line"));
    }
    fake_match_run(match, 0.2);
    uint32_t told = 0;
    FOR_EACH_GUEST(guest, match) {
        for (gn_event event = {sizeof event}; gn_client_poll_event(guest->client, &event);)
            told += strstr(event.text, "was not sent") != NULL;
    }
    assert_int_equal(match->notices[NOTICE_CHAT], 30);
    assert_int_equal(told, 2);
    fake_match_destroy(match);
}

TEST(a_game_that_polls_late_gets_the_newest_lines) {
    FakeMatch *match = open_yard(1);
    Guest *guest = join_as(match, "late");
    fake_match_settle(match);
    for (int i = 0; i < 300; i++) {
        char text[16];
        snprintf(text, sizeof text, "%d", i);
        room_say(match->room, text);
    }
    fake_match_run(match, 2);
    gn_event line = next_line(guest);
    room_say(match->room, "another");
    fake_match_run(match, 2);
    assert_string_equal(line.text, "44");
    assert_int_equal(guest_take_events(guest, "chat", NULL), 256);
    fake_match_destroy(match);
}

enum { CROWD = 1000 };

typedef struct {
    uint32_t packets, names;
} Inbox;

static void count_packets(void *context, void *peer, Channel channel, const void *bytes, size_t size) {
    (void)context;
    Inbox *inbox = peer;
    if (channel == CHANNEL_RELIABLE) inbox->packets += (uint32_t)(size / 1101 + 1);
    Stream stream = stream_reader(bytes, size);
    if (stream_u8(&stream, 0) == MESSAGE_ROSTER) inbox->names += stream_count(&stream, 0, ROSTER_ENTRIES_MAX);
}

static void ignore_close(void *context, void *peer, CloseReason reason) {
    (void)context, (void)peer, (void)reason;
}

// A transport holds 512 packets for a client, and gives up on a silent one within ten seconds.
TEST(a_thousand_who_join_and_talk_do_not_swamp_a_stalled_client) {
    FakeMatch *match = open_yard(CROWD);
    Room *room = match->room;
    room->options.snapshot_rate = 1; // snapshots are not the subject, and would take most of the time
    room->options.host.send = count_packets;
    room->options.host.close = ignore_close;
    room->options.host.set_patience = NULL;
    Inbox inboxes[CROWD] = {0};
    Hello hello = {PROTOCOL_VERSION, SIMULATION_VERSION, "a name as long as any can be, 1"};
    uint8_t ready[] = {MESSAGE_READY, 0, 0, 0}, say[CLIENT_MESSAGE_BYTES_MAX];
    Stream stream = stream_writer(say, sizeof say);
    say_serialize(&stream, (char[CHAT_LINE_MAX + 1]){"hello"});
    for (uint32_t i = 0; i < CROWD; i++) {
        Seat *seat = room_admit(room, &inboxes[i], &hello, i, &(CloseReason){0});
        room_receive(room, seat, ready, sizeof ready);
        room_receive(room, seat, say, stream_bytes_used(&stream));
        while (match->world->tick < (i + 1) * 600 / CROWD)
            room_tick(room);
    }
    fake_match_run(match, 0.3);
    for (const Inbox *inbox = inboxes; inbox < inboxes + CROWD; inbox++) {
        assert_in_range(inbox->packets, CROWD / ROSTER_ENTRIES_MAX, 256);
        assert_in_range(inbox->names, CROWD, CROWD + 50);
    }
    fake_match_destroy(match);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(text_is_made_plain),
        cmocka_unit_test(everyone_learns_every_name),
        cmocka_unit_test(a_scoreboard_has_the_dead_the_far_and_the_absent),
        cmocka_unit_test(a_line_reaches_everyone_and_the_host_once_and_in_order),
        cmocka_unit_test(both_ends_limit_a_players_lines),
        cmocka_unit_test(a_speaker_is_told_when_the_room_is_too_loud),
        cmocka_unit_test(a_game_that_polls_late_gets_the_newest_lines),
        cmocka_unit_test(a_thousand_who_join_and_talk_do_not_swamp_a_stalled_client),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
