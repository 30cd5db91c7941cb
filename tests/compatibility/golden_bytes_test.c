// The bytes of protocol version 2. Its clients read and write exactly these, so edit one only for a new
// version.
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
    Hello hello = {2, 7, "Zoë", {1, 2, 3, [15] = 16}, true, "12", "abc", "sesame", true, {9, [31] = 8}};
    assert_golden("0102000700010203000000000000000000000000104ceb6d78b563644898d8189f2b9b0b6b2b9b0000000000"
                  "000000000000000000000000000000000000000000000000008000",
                  hello_serialize, &hello);
    LevelProgress progress = {true, 49500, 258, 3, 200, 40000};
    assert_golden("03b982010004020690813801", level_progress_serialize, &progress);
    LevelProbe probe = {200, 40000};
    assert_golden("10c8409c", level_probe_serialize, &probe);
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
    next++; // or the search for a valid scalar would go round for ever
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
    offer_make(&offer, SUITE_CHACHA20_POLY1305, "sesame");
    assert_bytes(offer.message, OFFER_BYTES,
                 "474e02018f40c5adb68f25624ae5b214ea767a6ec94d829d3d7b5e1ad1ba6f3e2138285fee49ccfad8ec5266"
                 "b20c5ff7c6eb52d15dd94f15b70cf931ac5665d7e7f59224");
    uint8_t answer[ANSWER_BYTES], login[LOGIN_BYTES_MAX], key[KEY_BYTES];
    Cipher server, client;
    KeyExchange exchange;
    assert_true(offer_answer(offer.message, &server_key, "sesame", answer, &server, &exchange));
    assert_bytes(answer, ANSWER_BYTES,
                 "010f4644b7b39411af3c1383b6cf079fc93c86955afa9c394a103b98b5c5a46e15cecc1507dc1ddd7295951c"
                 "290888f095adb9044d1b73d696e6df065d683bd4fca2f892478ee583474d0add6d41d29dc937d7cd305136e8"
                 "d92f038d35e53eae36f7d6fe14261de455cd0cb9e587210b6b5658ece4d688d1011ac33929558d31d7fe599a"
                 "28d2d4209a9d2e69d03e3138ad08273333fc5391b549d419f282f33606");
    assert_true(offer_take_answer(&offer, answer, ANSWER_BYTES, &client, &exchange, key));
    assert_bytes(login, login_write(login, &exchange, &player_key, true),
                 "076b79c57e6a095239282c04818e96112f3f03a4001ba97a564c23852a3f1ea5fcd15c3d210b6385c8353250"
                 "a78ad91f277774a0ac1c51b70d27ad960357574d63734c0ff75191cb22777c3d618fd4793007e8e6ec2a9498"
                 "2fa17cb07326608e0d88498aa977d37fb0ec0db244bc8aeef8889763b7abe6fa3abdf31ade53e8abea");
    assert_seals(&client, CHANNEL_RELIABLE, "b757148c4359349df1b39a4e1fcd4eb0a182");
    assert_seals(&server, CHANNEL_UNRELIABLE, "00002c1878033bae3160d81f67885374ae474bbd");
    assert_seals(&server, CHANNEL_UNRELIABLE, "01002fb3f1cfe4536ba5b0b56819030b14ae4871");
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
