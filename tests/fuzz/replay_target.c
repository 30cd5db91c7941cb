// A replay from a stranger: described, verified and watched. It may be compressed or not.
#include <assert.h>
#include <stdlib.h>
#include <zstd.h>

#include "fuzz/targets.h"
#include "fuzz/yard.h"
#include "record/disk/replay_file.h"
#include "record/inspect/summary.h"
#include "support/tape.h"

enum { IDS_READ = 8, INFLATED_MAX = 1 << 18 };

static void look_around(gn_client *client) {
    for (gn_kind kind = GN_KIND_PLATFORM; kind <= GN_KIND_BULLET; kind++) {
        gn_id ids[IDS_READ];
        size_t count = gn_client_list(client, kind, ids, IDS_READ);
        for (size_t i = 0; i < count && i < IDS_READ; i++) {
            gn_body body = {sizeof body};
            gn_client_get_body(client, ids[i], &body);
            assert(isfinite(body.position.x + body.position.y + body.position.z));
            gn_client_get_player(client, ids[i], &(gn_player){sizeof(gn_player)});
            gn_client_get_rope(client, ids[i], 0, &(gn_rope){sizeof(gn_rope)});
            assert(strlen(gn_client_player_name(client, ids[i])) <= PLAYER_NAME_MAX);
        }
    }
    gn_client_cast_ray(client, (gn_vec3){0, 3, 9}, (gn_vec3){0, 0, -9}, &(gn_hit){sizeof(gn_hit)});
    for (gn_event event = {sizeof event}; gn_client_poll_event(client, &event);)
        assert(event.type && strlen(event.text) <= GN_CHAT_LINE_MAX);
}

static bool watch(const uint8_t *bytes, size_t size) {
    gn_client *client = gn_replay_open(bytes, size);
    for (int frame = 0; frame < 8; frame++) {
        if (frame == 6) gn_replay_seek(client, gn_replay_duration(client) / 3);
        gn_client_update(client, frame * 0.17);
        assert(gn_replay_position(client) >= 0 && gn_replay_position(client) <= gn_replay_duration(client));
        look_around(client);
    }
    bool played = gn_client_state(client) == GN_STATE_PLAYING;
    assert(played || gn_client_status_text(client)[0]);
    gn_client_destroy(client);
    return played;
}

static bool inspect(const uint8_t *bytes, size_t size) {
    static Schema schema;
    Replay replay;
    if (replay_open(&replay, &schema, stock_ruleset(), bytes, size)) return false;
    char *text = NULL;
    FILE *out = open_memstream(&text, &(size_t){0});
    replay_print_summary(&replay, size, size % 2, out, &(Error){0});
    fclose(out);
    free(text);
    Verification result;
    replay_verify(&replay, &schema, &result);
    assert(result.account.message[0]);
    return result.verdict == VERDICT_SAME;
}

static bool run(const uint8_t *bytes, size_t size) {
    Bytes inflated;
    if (replay_inflate(bytes, size, INFLATED_MAX, &inflated, &(Error){0})) {
        bytes = (const uint8_t *)inflated.data;
        size = inflated.size;
    }
    bool verified = inspect(bytes, size), played = watch(bytes, size);
    bytes_free(&inflated);
    return verified && played;
}

static void deliver_compressed(const ReplayBuffer *file, SeedSink sink) {
    size_t capacity = ZSTD_compressBound(file->size);
    uint8_t *frame = malloc(capacity);
    if (!frame) abort();
    sink.take(sink.context, frame, ZSTD_compress(frame, capacity, file->bytes, file->size, 1));
    free(frame);
}

static void make_seeds(SeedSink sink) {
    Tape tape;
    RoomOptions options = yard_room_options();
    options.tick_rate = options.snapshot_rate = TICK_RATE_MIN;
    options.recorder = tape_start(&tape, 1);
    FakeMatch *match = fake_match_create(yard_build(), &options, 1);
    for (int turn = 0; turn < 20; turn++) {
        if (turn < YARD_SEATS) fake_match_join(match, link_of(100, 100, 10), NULL);
        if (turn == 7) room_say(match->room, "hello");
        if (turn == 10) match->world->tuning.gravity = 4;
        if (turn == 17) guest_leave(match->guests);
        yard_stir(match);
        fake_match_run(match, 0.3);
    }
    fake_match_destroy(match);
    for (uint32_t i = 0; i < tape.file_count; i++)
        sink.take(sink.context, tape.files[i].bytes, tape.files[i].size);
    deliver_compressed(&tape.files[1], sink);
    tape_free(&tape);
}

const FuzzTarget REPLAY_TARGET = {"replay", run, make_seeds};
