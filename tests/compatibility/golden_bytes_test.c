// The bytes of protocol version 1. Released clients read and write exactly these, so never edit one.
#include "support/check.h"

#include <string.h>

#include "handshake.h"
#include "input_packet.h"
#include "mode_messages.h"
#include "snapshot.h"
#include "transport/key_exchange.h"
#include "view_delta.h"
#include "watch_packet.h"

enum { BYTES_MAX = 512, ADA = KIND_PLAYER << 14 | 5 | 3 << 18, CRATE = KIND_CRATE << 14 | 2 };

static void assert_bytes(const uint8_t *bytes, size_t size, const char *golden) {
    char digits[2 * BYTES_MAX + 1];
    assert_string_equal(sodium_bin2hex(digits, sizeof digits, bytes, size), golden);
}

static Stream reader_of(const char *golden) {
    static uint8_t bytes[BYTES_MAX];
    size_t size;
    assert_int_equal(sodium_hex2bin(bytes, sizeof bytes, golden, strlen(golden), NULL, &size, NULL), 0);
    return stream_reader(bytes, size);
}

#define assert_writes(golden, serialize, ...)                                                                \
    do {                                                                                                     \
        uint8_t written[BYTES_MAX];                                                                          \
        Stream out = stream_writer(written, sizeof written);                                                 \
        serialize(&out, __VA_ARGS__);                                                                        \
        assert_false(out.failed);                                                                            \
        assert_bytes(written, stream_bytes_used(&out), golden);                                              \
    } while (0)

// The example gives those bytes, and so does whatever is read from them.
#define assert_golden(golden, serialize, example)                                                            \
    do {                                                                                                     \
        assert_writes(golden, serialize, example);                                                           \
        memset(example, 0, sizeof *(example));                                                               \
        Stream in = reader_of(golden);                                                                       \
        serialize(&in, example);                                                                             \
        assert_false(in.failed);                                                                             \
        assert_writes(golden, serialize, example);                                                           \
    } while (0)

TEST(joining) {
    Hello hello = {1, 7, "Zoë", {1, 2, 3, [15] = 16}, true, "12", "abc", "sesame", true, {9, [31] = 8}};
    assert_golden("0101000700010203000000000000000000000000104ceb6d78b563644898d8189f2b9b0b6b2b9b0000000000"
                  "000000000000000000000000000000000000000000000000008000",
                  hello_serialize, &hello);
    LevelProgress progress = {true, 49500, 258};
    assert_golden("03b9820100040200", level_progress_serialize, &progress);
    assert_writes("050201", ready_serialize, 258);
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
                               .claims[1] = {true, CRATE, {1024, -2048, 40960}, 20480}},
                          }};
    assert_golden("06f4030000efbeadde22fdffffff92ff7f520af0d108883626eb0c024a9aa204002c00b0006a4c03bc4d0708"
                  "30a0ff8164335a008003400110fc7f1000680050",
                  input_packet_serialize, &packet);
    WatchPacket watch = {1000, 0x7, 12, {ADA, {-120, 45, 16000}}};
    assert_golden("0be8030000070000000c0005800c0088ff2d00803e", watch_packet_serialize, &watch);
}

TEST(talk_and_the_mode) {
    Roster roster = {2, {{ADA, "ada"}, {ADA + 1, "鉤"}}};
    assert_golden("082e0064002061646106800c00243d9114", roster_serialize, &roster);
    assert_writes("093e3b03", say_serialize, (char[CHAT_LINE_MAX + 1]){"gg"});
    ChatLine line = {{ADA, "ada"}, "gg"};
    assert_golden("0a05800c00248c2ccc6767", chat_serialize, &line);
    ModeMessage message = {"vote", "{\"map\":2}"};
    assert_golden("0dccee8dae0cb527d2160627a223d307", mode_message_serialize, &message);
    Value value = {ADA, 7, VALUE_POINT, 0.1 + 0.2, {1.5, 0, -2}, "goal", "hill"};
    assert_golden("16001282b0b3b730368696c6c6169a9999999999e99fc65df4e703", value_serialize, &value);
}

TEST(a_snapshots_header_and_events) {
    SnapshotHeader header = {0xfffffffe, true, 3, true, 1, -2, DIVERGENCE_REFUSED_CLAIM, 1, true};
    assert_golden("07feffffff75752b", snapshot_header_serialize, &header);
    Event event = {EVENT_HOOK_REFUSED, REASON_OBSTRUCTED, 513, ADA, CRATE, -1, {1.5, -20, 300.25}};
    assert_golden("6201021600d202407960f89f086202", event_serialize, &event);
}

static void serialize_schema(Stream *stream, Schema *schema) {
    schema_serialize(stream, schema, 60);
}

// A kind with a field for each way of streaming. It is made up, so the real tables may grow.
static Schema made_up = {.kind_count = 1,
                         .kinds[0] = {.capacity = 100,
                                      .field_count = 6,
                                      .fields = {
                                          {"place", 0, 24, FIELD_F64, STREAM_POSITION, 128},
                                          {"speed", 0, 24, FIELD_F64, STREAM_VELOCITY, 2},
                                          {"turn", 0, 8, FIELD_F64, STREAM_ANGLE, 0.5},
                                          {"fuel", 0, 2, FIELD_U16, STREAM_OFTEN, 1},
                                          {"marks", 0, 8, FIELD_I32, STREAM_RARELY, 1},
                                          {"secret", 0, 1, FIELD_U8, STREAM_NEVER, 1},
                                      }}};

static const char SCHEMA[] =
    "02969cc2b1858d957198540880029d832b2b23e33099411f465727e7c631c4e80333ab2b63b36de883b685c9"
    "adcd118c0c7df0b9b231b932ba6ae803";

typedef struct {
    RecordHeader headers[3];
    int32_t whole[10], moved[10];
} Records;

static Schema received;

static void serialize_view(Stream *stream, const int32_t *base, uint32_t age, int32_t *view) {
    const KindSchema *kind = received.kinds;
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
    assert_writes(SCHEMA, serialize_schema, &made_up);
    Stream stream = reader_of(SCHEMA);
    serialize_schema(&stream, &received);
    Records records = {
        {{0, RECORD_WHOLE}, {40, 6}, {99, RECORD_GONE}},
        {20, -3, 0, 12800, 640, -99000, 88, 500, 0, 7},
        {22, -7, 0, 12935, 606, -99000, -89, 499, -4, 7},
    };
    assert_golden("093704200528f0ad6861108da5238818ca54e5ba87e01602", serialize_records, &records);
}

static const char *counting_name(void) {
    return "counting";
}

static void count_into(void *bytes, size_t size) {
    static uint8_t next;
    for (size_t i = 0; i < size; i++)
        ((uint8_t *)bytes)[i] = next++;
}

static void assert_seals(Cipher *cipher, Channel channel, const char *golden) {
    uint8_t sealed[2 + CIPHER_OVERHEAD_MAX];
    cipher_seal(cipher, channel, (const uint8_t *)"hi", 2, sealed);
    assert_bytes(sealed, 2 + cipher_overhead(channel), golden);
}

TEST(the_key_exchange_and_sealing) {
    static randombytes_implementation counting = {.implementation_name = counting_name, .buf = count_into};
    assert_true(sodium_init() >= 0);
    randombytes_set_implementation(&counting);
    SigningKey server_key = signing_key_from_seed((uint8_t[KEY_BYTES]){1}),
               player_key = signing_key_from_seed((uint8_t[KEY_BYTES]){2});
    Offer offer;
    offer_make(&offer, SUITE_CHACHA20_POLY1305);
    assert_bytes(offer.message, OFFER_BYTES,
                 "474e01018f40c5adb68f25624ae5b214ea767a6ec94d829d3d7b5e1ad1ba6f3e2138285f");
    uint8_t answer[ANSWER_BYTES], login[LOGIN_BYTES_MAX], key[KEY_BYTES];
    Cipher server, client;
    Transcript transcript;
    assert_true(offer_answer(offer.message, &server_key, answer, &server, &transcript));
    assert_bytes(answer, ANSWER_BYTES,
                 "01358072d6365880d1aeea329adf9121383851ed21a28e3b75e965d0d2cd166254cecc1507dc1ddd7295951c"
                 "290888f095adb9044d1b73d696e6df065d683bd4fc13e4b4bbe5e692ff551d44d1524f53459b9a8be59d979a"
                 "be3a6806e4e720711e3cc5e9f055576e8554910519f27b739d7cc95a8f4c51a201c32804f8e359ea0e");
    assert_true(offer_take_answer(&offer, answer, ANSWER_BYTES, &client, &transcript, key));
    assert_bytes(login, login_write(login, &transcript, &player_key, "sesame"),
                 "036b79c57e6a095239282c04818e96112f3f03a4001ba97a564c23852a3f1ea5fcfd8024749fe3ab447ff1d7"
                 "cbacdeb4674912df91830ef1a7d6d172dd4915703c0e9e4896d0980a0dae21093bb1b4a86a3135bdb7befc25"
                 "82dfe8e2ca14cd080b5a665c37266e6b3cbc1166ff0873b487c7512d34e2278c4e10c55e393aa12ae1");
    assert_seals(&client, CHANNEL_RELIABLE, "f6597f117681dd3074ea4373bffc0f459bb6");
    assert_seals(&server, CHANNEL_UNRELIABLE, "000066c69a845aa9d246adb2f73719289a69d4f3");
    assert_seals(&server, CHANNEL_UNRELIABLE, "01001fbf380cdefac57469b55810adcb78609eb5");
    if (!(cipher_suites() & SUITE_AES256_GCM)) return;
    cipher_init(&server, SUITE_AES256_GCM, key, key);
    assert_seals(&server, CHANNEL_UNRELIABLE, "0000e3a8f524bab3f8472467c233f4df679dbe14");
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
    return cmocka_run_group_tests(tests, NULL, NULL);
}
