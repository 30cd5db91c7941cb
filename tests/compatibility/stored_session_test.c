// One client's whole conversation, played again to each end as it is today. If it fails, builds with the same
// protocol number no longer understand each other. Raise PROTOCOL_VERSION if that number has been released,
// and run this with GRAPNEL_UPDATE_WIRE=1.
#include "support/check.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "support/fake_match.h"
#include "support/level_files.h"
#include "support/scratch.h"
#include "world/ruleset.h"

#define SAMPLE SOURCE_DIR "/tests/compatibility/session.bin"

enum { TICKS = 300, RETUNED_AT = 30, WALKS_AT = 120, STOPS_AT = 180, HOOKS_AT = 240, RATE = 60 };

// One after another in the file.
typedef struct {
    uint16_t tick;
    bool down, reliable;
    uint16_t size;
    uint8_t bytes[SERVER_MESSAGE_BYTES_MAX];
} Message;

static void serialize_message(Stream *stream, Message *message) {
    message->tick = stream_u16(stream, message->tick);
    message->down = stream_u8(stream, message->down);
    message->reliable = stream_u8(stream, message->reliable);
    message->size = stream_u16(stream, message->size);
    stream_bytes(stream, message->bytes, message->size);
}

// With Bo standing in it. The conversation is Ada's.
static FakeMatch *open_yard(void) {
    const char *path = scratch_text(
        "yard.json",
        "{\"name\": \"yard\", \"boxes\": [{\"position\": [0, -0.5, 0], \"size\": [100, 1, 100]},"
        "{\"position\": [0, 20, 0], \"size\": [100, 1, 100]}], \"crates\": [{\"position\": [-9, 0.5, 4]}],"
        "\"spawns\": [{\"position\": [5, 1, 0]}, {\"position\": [-5, 1, 0]}]}");
    FakeMatch *match = fake_match_create(must_open(path, SPAWNS_REQUIRED), NULL, 1);
    fake_match_join(match, link_of(0, 0, 0), &(gn_client_options){sizeof(gn_client_options), .name = "bo"});
    fake_match_run(match, 0.5);
    return match;
}

static struct {
    Stream stream;
    uint16_t tick;
    gn_transport wire;
    Message message;
} tape;

static void keep(bool down, bool reliable, const uint8_t *bytes, size_t size) {
    tape.message = (Message){tape.tick, down, reliable, (uint16_t)size};
    memcpy(tape.message.bytes, bytes, size);
    serialize_message(&tape.stream, &tape.message);
}

static gn_transport_status poll_and_keep(void *context, gn_transport_event *event) {
    gn_transport_status status = tape.wire.poll(context, event);
    if (status == GN_TRANSPORT_MESSAGE) keep(true, event->reliable, event->bytes, event->byte_count);
    return status;
}

static void send_and_keep(void *context, bool reliable, const uint8_t *bytes, size_t size) {
    keep(false, reliable, bytes, size);
    tape.wire.send(context, reliable, bytes, size);
}

static int record(const char *path) {
    static uint8_t bytes[1 << 17];
    tape.stream = stream_writer(bytes, sizeof bytes);
    FakeMatch *match = open_yard();
    Guest *ada = fake_match_join(match, link_of(50, 0, 0),
                                 &(gn_client_options){sizeof(gn_client_options), .name = "ada"});
    ada->client->cache = &ada->client->own_cache; // so that the level travels
    tape.wire = ada->client->transport;
    ada->client->transport.poll = poll_and_keep;
    ada->client->transport.send = send_and_keep;
    Tuning tuning = stock_tuning();
    rope_tuning(&tuning)->max_length = 77;
    for (tape.tick = 0; tape.tick < TICKS; tape.tick++) {
        if (tape.tick == RETUNED_AT) room_change_tuning(match->room, &tuning);
        if (tape.tick == WALKS_AT) gn_client_say(ada->client, "off I go");
        ada->controls.move_forward = tape.tick >= WALKS_AT && tape.tick < STOPS_AT;
        ada->controls.pitch = 80;
        ada->controls.buttons = tape.tick >= HOOKS_AT ? GN_BUTTON_HOOK : 0;
        fake_match_run(match, 1.0 / RATE);
    }
    FILE *file = fopen(path, "wb");
    fwrite(bytes, 1, stream_bytes_used(&tape.stream), file);
    return fclose(file) != 0 || tape.stream.failed;
}

static Bytes load(void) {
    Bytes sample;
    assert_true(file_read(SAMPLE, MEBIBYTE, &sample, &(Error){0}));
    tape.stream = stream_reader((const uint8_t *)sample.data, sample.size);
    return sample;
}

// The next one in that direction, if its tick has come.
static const Message *next_due(bool down) {
    while (stream_bits_left(&tape.stream)) {
        Stream ahead = tape.stream;
        serialize_message(&ahead, &tape.message);
        if (tape.message.tick > tape.tick) break;
        tape.stream = ahead;
        if (tape.message.down == down) return &tape.message;
    }
    return NULL;
}

TEST(todays_server_plays_with_that_client) {
    Bytes sample = load();
    FakeMatch *match = open_yard();
    Guest *ada = fake_match_join(match, link_of(50, 0, 0), NULL);
    ada->asleep = true;
    for (tape.tick = 0; tape.tick < TICKS; tape.tick++) {
        for (const Message *message; (message = next_due(false));)
            ada->client->transport.send(ada, message->reliable, message->bytes, message->size);
        fake_match_run(match, 1.0 / RATE);
    }
    assert_string_equal(ada->wire->seat->name, "ada");
    assert_near(ada->wire->seat->player->entity.position.z, -7, 0.5); // a second on foot
    assert_int_equal(match->notices[NOTICE_CHAT], 1);
    assert_int_equal(match->notices[NOTICE_VIOLATION], 0);
    assert_int_equal(match->room->stats.hooks_accepted, 1);
    fake_match_destroy(match);
    bytes_free(&sample);
}

static const char *open_tape(void *opened) {
    *(bool *)opened = false;
    return NULL;
}

static gn_transport_status poll_tape(void *context, gn_transport_event *event) {
    bool *opened = context;
    if (!*opened) {
        *opened = true;
        return GN_TRANSPORT_OPENED;
    }
    const Message *message = next_due(true);
    if (message) *event = (gn_transport_event){event->size, message->bytes, message->size, message->reliable};
    return message ? GN_TRANSPORT_MESSAGE : GN_TRANSPORT_IDLE;
}

static void discard(void *context, bool reliable, const uint8_t *bytes, size_t size) {
    (void)context, (void)reliable, (void)bytes, (void)size;
}

// Of the first body of that kind that is not the client's own player.
static Vec3 position_of_other(const gn_client *client, gn_kind kind, gn_id *id) {
    gn_id ids[2] = {0};
    gn_client_list(client, kind, ids, 2);
    *id = ids[ids[0] == gn_client_player_id(client)];
    gn_body body = {sizeof body};
    assert_true(gn_client_get_body(client, *id, &body));
    return vec3(body.position.x, body.position.y, body.position.z);
}

TEST(todays_client_plays_with_that_server) {
    Bytes sample = load();
    bool opened;
    gn_client *client =
        gn_client_create(&(gn_transport){sizeof(gn_transport), &opened, open_tape, poll_tape, discard}, NULL);
    for (tape.tick = 0; tape.tick < TICKS; tape.tick++)
        gn_client_update(client, (double)tape.tick / RATE);
    assert_int_equal(gn_client_state(client), GN_STATE_PLAYING);
    assert_string_equal(gn_client_level_name(client), "yard");
    assert_int_equal(gn_client_get_triangles(client, 0, 0, NULL, NULL, 0), 24);
    assert_near(gn_client_tuning(client, "rope.max_length"), 77, 0);
    gn_id id;
    assert_vec3_near(position_of_other(client, GN_KIND_CRATE, &id), vec3(-9, 0.5, 4), 0.02);
    assert_vec3_near(position_of_other(client, GN_KIND_PLAYER, &id), vec3(5, 0.9, 0), 0.02);
    assert_string_equal(gn_client_player_name(client, id), "bo");
    gn_stats stats = {sizeof stats};
    gn_client_get_stats(client, &stats);
    assert_true(stats.malformed == 0 && stats.hooks_accepted == 1);
    assert_near(stats.server_position.z, -7, 0.5);
    assert_int_equal(guest_take_events(&(Guest){.client = client}, "chat", NULL), 1);
    gn_client_destroy(client);
    bytes_free(&sample);
}

int main(void) {
    if (getenv("GRAPNEL_UPDATE_WIRE")) return record(SAMPLE);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(todays_server_plays_with_that_client),
        cmocka_unit_test(todays_client_plays_with_that_server),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
