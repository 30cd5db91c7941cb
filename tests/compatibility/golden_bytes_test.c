// Makes a change of the wire's bytes show. They may change freely: decide whether a released client could
// misread them, raise PROTOCOL_VERSION if so, and run this with GRAPNEL_UPDATE_WIRE=1.
#include "support/check.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "handshake.h"
#include "input_packet.h"
#include "mode_messages.h"
#include "snapshot.h"
#include "transport/key_exchange.h"
#include "view_delta.h"
#include "watch_packet.h"

enum { BYTES_MAX = 512, ADA = KIND_PLAYER << 14 | 5 | 3 << 18, CRATE = KIND_CRATE << 14 | 2 };

#define GOLDEN SOURCE_DIR "/tests/compatibility/golden_bytes.txt"

static Bytes golden;
static FILE *new_golden;

static void assert_bytes(const uint8_t *bytes, size_t size, const char *name) {
    char digits[2 * BYTES_MAX + 1], line[sizeof digits + 64];
    snprintf(line, sizeof line, "%s %s\n", name, sodium_bin2hex(digits, sizeof digits, bytes, size));
    if (new_golden)
        fputs(line, new_golden);
    else if (!strstr(golden.data, line))
        fail_msg("the wire has changed, so see the top of " __FILE__ ":\n%s", line);
}

static uint8_t written[BYTES_MAX];
static size_t written_size;

#define assert_writes(serialize, ...)                                                                        \
    do {                                                                                                     \
        Stream out = stream_writer(written, sizeof written);                                                 \
        serialize(&out, __VA_ARGS__);                                                                        \
        assert_false(out.failed);                                                                            \
        assert_bytes(written, written_size = stream_bytes_used(&out), #serialize);                           \
    } while (0)

// The example gives those bytes, and so does whatever is read from them.
#define assert_golden(serialize, example)                                                                    \
    do {                                                                                                     \
        assert_writes(serialize, example);                                                                   \
        memset(example, 0, sizeof *(example));                                                               \
        uint8_t again[BYTES_MAX];                                                                            \
        Stream in = stream_reader(written, written_size), back = stream_writer(again, sizeof again);         \
        serialize(&in, example);                                                                             \
        serialize(&back, example);                                                                           \
        assert_true(!in.failed && stream_bytes_used(&back) == written_size);                                 \
        assert_memory_equal(again, written, written_size);                                                   \
    } while (0)

TEST(joining) {
    Hello hello = {2, 7, "Zoë", {1, 2, 3, [15] = 16}, true, "12", "abc", "sesame", true, {9, [31] = 8}};
    assert_golden(hello_serialize, &hello);
    LevelProgress progress = {true, 49500, 258, 3, 200, 40000};
    assert_golden(level_progress_serialize, &progress);
    LevelProbe probe = {200, 40000};
    assert_golden(level_probe_serialize, &probe);
    assert_writes(ready_serialize, &(Ready){258, true});
}

TEST(inputs_and_watching) {
    InputPacket packet = {1000,
                          0xfffffffd,
                          65535,
                          990,
                          1012,
                          0xdeadbeef,
                          3,
                          {
                              {BUTTON_JUMP, BUTTON_JUMP, {-9000, 4500}, {100, -50}, .view_lag = 200},
                              {BUTTON_JUMP, 0, {-8990, 4500}, {100, -50}, .view_lag = 201},
                              {BUTTON_HOOK2 | 1 << 15,
                               BUTTON_HOOK2,
                               {17999, -9000},
                               {0, 0},
                               {1, -2, 3},
                               100,
                               25,
                               199,
                               .claims[1] = {true, .body = CRATE, {1024, -2048, 40960}, 20480}},
                          }};
    assert_golden(input_packet_serialize, &packet);
    WatchPacket watch = {1000, 0x7, 12, {ADA, {-120, 45, 16000}}};
    assert_golden(watch_packet_serialize, &watch);
}

TEST(talk_and_the_mode) {
    Roster roster = {2, {{ADA, "ada"}, {ADA + 1, "鉤"}}};
    assert_golden(roster_serialize, &roster);
    assert_writes(say_serialize, (char[CHAT_LINE_MAX + 1]){"gg"});
    ChatLine line = {{ADA, "ada"}, "gg"};
    assert_golden(chat_serialize, &line);
    ModeMessage message = {"vote", "{\"map\":2}"};
    assert_golden(mode_message_serialize, &message);
    Value value = {ADA, 7, VALUE_POINT, 0.1 + 0.2, {1.5, 0, -2}, "goal", "hill"};
    assert_golden(value_serialize, &value);
}

static void serialize_event(Stream *stream, Event *event) {
    static const Schema SCHEMA = {.event_count = 2, .events = {&EVENT_HURT, &EVENT_HOOK_REFUSED}};
    event_serialize(stream, &SCHEMA, event);
}

TEST(a_snapshots_header_and_events) {
    SnapshotHeader header = {0xfffffffe, true, 3, true, 1, -2, DIVERGENCE_REFUSED_CLAIM, 1, true};
    assert_golden(snapshot_header_serialize, &header);
    Event event = {&EVENT_HOOK_REFUSED, ADA, CRATE, -1, 513, REASON_OBSTRUCTED, {1.5, -20, 300.25}};
    assert_golden(serialize_event, &event);
}

static void serialize_schema(Stream *stream, Schema *schema) {
    schema_serialize(stream, schema, stock_ruleset(), 60);
}

// A kind with a field for each way of streaming. It is made up, so the real tables may grow.
static Schema made_up = {.kind_count = 13,
                         .event_count = 1,
                         .events = {&EVENT_HURT},
                         .button_count = 1,
                         .buttons = {{"dash", 1 << 16}},
                         .kinds[12] = {.name = "made_up",
                                       .capacity = 100,
                                       .field_count = 6,
                                       .fields = {
                                           {"place", 0, 24, FIELD_F64, STREAM_POSITION, 128},
                                           {"speed", 0, 24, FIELD_F64, STREAM_VELOCITY, 2},
                                           {"turn", 0, 8, FIELD_F64, STREAM_ANGLE, 0.5},
                                           {"fuel", 0, 2, FIELD_U16, STREAM_OFTEN, 1},
                                           {"marks", 0, 8, FIELD_I32, STREAM_RARELY, 1},
                                           {"secret", 0, 1, FIELD_U8, STREAM_NEVER, 1},
                                       }}};

typedef struct {
    RecordHeader headers[3];
    int32_t whole[10], moved[10];
} Records;

static Schema received;

static void serialize_view(Stream *stream, const int32_t *base, uint32_t age, int32_t *view) {
    const KindSchema *kind = &received.kinds[12];
    if (view_delta_frequent(stream, kind, base, age, view, true))
        view_delta_rare(stream, kind, base + kind->frequent_count, view + kind->frequent_count);
}

static void serialize_records(Stream *stream, Records *records) {
    record_header_serialize(stream, &received, &records->headers[0], RECORD_START);
    serialize_view(stream, VIEW_OF_NOTHING, 0, records->whole);
    record_header_serialize(stream, &received, &records->headers[1], records->headers[0]);
    serialize_view(stream, records->whole, 6, records->moved);
    record_header_serialize(stream, &received, &records->headers[2], records->headers[1]);
    record_list_end(stream);
}

TEST(a_schema_and_records_by_it) {
    for (int kind = 0; kind < 12; kind++)
        made_up.kinds[kind].name = "";
    assert_writes(serialize_schema, &made_up);
    Stream stream = stream_reader(written, written_size);
    serialize_schema(&stream, &received);
    Records records = {
        {{0, RECORD_WHOLE}, {40, 6}, {99, RECORD_GONE}},
        {20, -3, 0, 12800, 640, -99000, 88, 500, 0, 7},
        {22, -7, 0, 12935, 606, -99000, -89, 499, -4, 7},
    };
    assert_golden(serialize_records, &records);
}

static const char *counting_name(void) {
    return "counting";
}

static void count_into(void *bytes, size_t size) {
    static uint8_t next;
    for (size_t i = 0; i < size; i++)
        ((uint8_t *)bytes)[i] = next++;
    next++; // or the search for a valid scalar would go round for ever
}

static void assert_seals(Cipher *cipher, Channel channel, const char *name) {
    uint8_t sealed[2 + CIPHER_OVERHEAD_MAX];
    cipher_seal(cipher, channel, (const uint8_t *)"hi", 2, sealed);
    assert_bytes(sealed, 2 + cipher_overhead(channel), name);
}

TEST(the_key_exchange_and_sealing) {
    static randombytes_implementation counting = {.implementation_name = counting_name, .buf = count_into};
    assert_true(sodium_init() >= 0);
    randombytes_set_implementation(&counting);
    SigningKey server_key = signing_key_from_seed((uint8_t[KEY_BYTES]){1}),
               player_key = signing_key_from_seed((uint8_t[KEY_BYTES]){2});
    Offer offer;
    offer_make(&offer, SUITE_CHACHA20_POLY1305, "sesame");
    assert_bytes(offer.message, OFFER_BYTES, "offer");
    uint8_t answer[ANSWER_BYTES], login[LOGIN_BYTES_MAX], key[KEY_BYTES];
    Cipher server, client;
    KeyExchange exchange;
    assert_true(offer_answer(offer.message, &server_key, "sesame", answer, &server, &exchange));
    assert_bytes(answer, ANSWER_BYTES, "answer");
    assert_true(offer_take_answer(&offer, answer, ANSWER_BYTES, &client, &exchange, key));
    assert_bytes(login, login_write(login, &exchange, &player_key, true), "login");
    assert_seals(&client, CHANNEL_RELIABLE, "sealed_reliable");
    assert_seals(&server, CHANNEL_UNRELIABLE, "sealed_first");
    assert_seals(&server, CHANNEL_UNRELIABLE, "sealed_second");
    if (!(cipher_suites() & SUITE_AES256_GCM)) {
        assert_null(new_golden); // an update needs a processor with AES
        return;
    }
    cipher_init(&server, SUITE_AES256_GCM, key, key);
    assert_seals(&server, CHANNEL_UNRELIABLE, "sealed_aes");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(joining),
        cmocka_unit_test(inputs_and_watching),
        cmocka_unit_test(talk_and_the_mode),
        cmocka_unit_test(a_snapshots_header_and_events),
        cmocka_unit_test(a_schema_and_records_by_it),
        cmocka_unit_test(the_key_exchange_and_sealing),
    };
    if (getenv("GRAPNEL_UPDATE_WIRE")) new_golden = fopen(GOLDEN, "w");
    if (!file_read(GOLDEN, MEBIBYTE, &golden, &(Error){0})) return 1;
    return cmocka_run_group_tests(tests, NULL, NULL);
}
