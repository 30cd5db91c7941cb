// A room, and clients that connect, say anything and drop out between its ticks.
#include <assert.h>
#include <stdlib.h>

#include "fake/network.h"
#include "fuzz/script.h"
#include "fuzz/yard.h"

// In a step's byte, what is left over chooses the peer.
enum {
    STEP_TICK,
    STEP_MESSAGE,
    STEP_DISCONNECT,
    STEP_WAIT,
    STEP_TUNE,
    STEP_RETUNE,
    STEP_CHANGE_LEVEL,
    STEP_COUNT
};

enum { PEERS = YARD_SEATS + 2, LEVEL_CHANGES_MAX = 4 };

enum { TICKS_MAX = 700 }; // enough to outlast a silent download

typedef struct {
    Seat *seat;
    bool connected;
} Peer;

static void check_send(void *context, void *peer, Channel channel, const void *bytes, size_t size) {
    (void)context;
    assert(((Peer *)peer)->connected);
    assert(size > 0 && size <= (channel == CHANNEL_RELIABLE ? SERVER_MESSAGE_BYTES_MAX : SNAPSHOT_BYTES_MAX));
    uint8_t type = *(const uint8_t *)bytes;
    assert((type == MESSAGE_SNAPSHOT || type == MESSAGE_LEVEL_PROBE) == (channel == CHANNEL_UNRELIABLE));
}

static void close_peer(void *context, void *peer, CloseReason reason) {
    (void)context;
    assert(((Peer *)peer)->connected && reason < CLOSE_REASONS);
    *(Peer *)peer = (Peer){0};
}

static void check_notice(void *context, const Notice *notice) {
    (void)context;
    require_plain_text(notice->name, PLAYER_NAME_MAX);
    assert(notice->name[0]);
    if (notice->type == NOTICE_CHAT) require_plain_text(notice->text, CHAT_LINE_MAX);
}

// The nth token is the byte n over and over, so that a script can resume.
static void fill_token(void *context, void *bytes, size_t size) {
    memset(bytes, ++*(uint8_t *)context, size);
}

static uint32_t unused_member(const Room *room) {
    uint32_t member = 0;
    while (room_find(room, member))
        member++;
    return member;
}

static void receive(Room *room, Peer *peer, Stream *script) {
    Message message = script_take_message(script);
    if (peer->connected) {
        room_receive(room, peer->seat, message.bytes, message.size);
    } else {
        CloseReason refusal;
        peer->connected = true;
        Hello hello;
        if (hello_read(&hello, message.bytes, message.size, &refusal))
            peer->seat =
                room_admit(room, peer, &hello, member_for(room, &hello, unused_member(room)), &refusal);
        peer->connected = peer->seat != NULL;
    }
    free(message.bytes);
}

static void tick(Room *room, uint32_t count) {
    for (; count > 0 && room_world(room)->tick < TICKS_MAX; count--)
        room_tick(room);
    require_finite_world(room_world(room));
    SeatReport reports[PEERS];
    uint32_t taken = room_report(room, reports);
    assert(room_is_empty(room) == (taken == 0));
    for (const SeatReport *report = reports; report < reports + taken; report++)
        assert(isfinite(vec3_length(report->position)) && report->round_trip >= 0 && report->loss >= 0 &&
               report->loss <= 1);
}

static void retune(Room *room, Stream *script) {
    Tuning tuning = room_world(room)->tuning;
    script_take_tuning(script, &tuning);
    room_change_tuning(room, &tuning);
}

static void take_step(Room *room, Peer *peers, Stream *script) {
    uint8_t step = stream_u8(script, 0);
    Peer *peer = &peers[step / STEP_COUNT % PEERS];
    switch (step % STEP_COUNT) {
    case STEP_TICK: tick(room, 1); break;
    case STEP_MESSAGE: receive(room, peer, script); break;
    case STEP_WAIT: tick(room, stream_u8(script, 0) / 4); break;
    case STEP_TUNE: script_take_tuning(script, &room_world(room)->tuning); break;
    case STEP_RETUNE: retune(room, script); break;
    case STEP_CHANGE_LEVEL:
        if (room->level_number < LEVEL_CHANGES_MAX) room_change_level(room, &room->options);
        break;
    default: {
        uint8_t reason = stream_u8(script, 0);
        if (peer->connected) room_disconnected(room, peer->seat, reason);
        *peer = (Peer){0};
    }
    }
}

static bool run(const uint8_t *bytes, size_t size) {
    Stream script = stream_reader(bytes, size);
    Peer peers[PEERS] = {0};
    uint8_t tokens = 0, rules = stream_u8(&script, 0);
    RoomOptions options = yard_room_options();
    Downloads downloads = {0};
    options.host = (RoomHost){&tokens, check_send, close_peer, check_notice, fill_token, NULL, &downloads};
    options.refuse_other_simulations = rules & 1;
    options.snapshot_rate = rules & 2 ? 25 : options.tick_rate;
    options.kick_score = rules >> 2;
    Room *room = room_create(&options);
    while (script_has_more(&script)) {
        take_step(room, peers, &script);
        downloads_send(&downloads, (double)room_world(room)->tick / options.tick_rate);
    }
    RoomStats stats = room_stats(room);
    room_destroy(room);
    for (const Peer *peer = peers; peer < peers + PEERS; peer++)
        assert(!peer->connected);
    return stats.player_ticks > stats.inputs_guessed && !stats.violations[VIOLATION_MALFORMED];
}

typedef struct {
    Stream script;
    gn_transport real;
    bool eventful;
} Recording;

static void put_step(Stream *script, int step, ptrdiff_t peer) {
    stream_u8(script, (uint8_t)(step + peer * STEP_COUNT));
}

static void record_send(void *context, bool reliable, const uint8_t *bytes, size_t size) {
    Guest *guest = context;
    Recording *recording = guest->match->data;
    put_step(&recording->script, STEP_MESSAGE, guest - guest->match->guests);
    script_put_message(&recording->script, bytes, size);
    recording->real.send(context, reliable, bytes, size);
}

static void record_tick(FakeMatch *match) {
    Recording *recording = match->data;
    put_step(&recording->script, STEP_TICK, 0);
    if (match->ticks % 6 == 0) yard_stir(match);
    if (!recording->eventful || match->ticks != 14) return;
    gn_client_say(match->guests->client, "caf\xc3\xa9");
    fake_match_change_level(match, yard_build(), NULL);
    put_step(&recording->script, STEP_CHANGE_LEVEL, 0);
    put_step(&recording->script, STEP_RETUNE, 0);
    script_put_tuning(&recording->script, "gravity", 20);
}

static void put_resume(Stream *script) {
    uint8_t buffer[CLIENT_MESSAGE_BYTES_MAX];
    Stream stream = stream_writer(buffer, sizeof buffer);
    Hello hello = {PROTOCOL_VERSION, .name = "back again"};
    memset(hello.resume_token, 1, RESUME_TOKEN_BYTES);
    hello_serialize(&stream, &hello);
    put_step(script, STEP_DISCONNECT, 0);
    stream_u8(script, CLOSE_LOST);
    put_step(script, STEP_MESSAGE, 0);
    script_put_message(script, buffer, stream_bytes_used(&stream));
    put_step(script, STEP_MESSAGE, 0);
    script_put_message(script, (uint8_t[]){MESSAGE_READY, 0, 0, 0}, 4);
    put_step(script, STEP_WAIT, 0);
    stream_u8(script, 12);
}

static void make_seeds(SeedSink sink) {
    static const char *const KEYS[] = {"rope.obstruction", "gun.collision", "boomerang.payload",
                                       "boomerang.style"};
    for (uint32_t seed = 0; seed < 16; seed++) {
        uint8_t buffer[SCRIPT_BYTES_MAX];
        Recording recording = {stream_writer(buffer, sizeof buffer), .eventful = seed % 4 == 2};
        stream_u8(&recording.script, 0);
        put_step(&recording.script, STEP_TUNE, 0);
        script_put_tuning(&recording.script, KEYS[seed % COUNT_OF(KEYS)], seed < 8 ? 128 : 255);
        RoomOptions options = yard_room_options();
        FakeMatch *match = fake_match_create(yard_build(), &options, seed);
        match->data = &recording;
        match->after_tick = record_tick;
        for (uint32_t i = 0, players = 1 + seed % YARD_SEATS; i < players + recording.eventful; i++) {
            gn_client_options role = {sizeof role, .spectator = i == players};
            gn_client *client = fake_match_join(match, link_of(0, 0, 0), &role)->client;
            gn_transport *transport = &client->transport;
            recording.real = *transport;
            transport->send = record_send;
            client_start_cheating(client, i == 1 ? 1 + seed % CHEAT_REWIND : CHEAT_NONE);
        }
        fake_match_run(match, 0.4 + 0.04 * seed);
        fake_match_destroy(match);
        if (recording.eventful) {
            put_step(&recording.script, STEP_WAIT, 0);
            stream_u8(&recording.script, 255);
        }
        if (seed % 2) put_resume(&recording.script);
        script_deliver(&recording.script, sink);
    }
}

const FuzzTarget ROOM_TARGET = {"room", run, make_seeds};
