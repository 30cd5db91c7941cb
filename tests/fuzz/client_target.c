// A client whose server says anything. After each frame, all that a game could draw is read back.
#include <assert.h>
#include <stdlib.h>

#include "fuzz/forged_snapshot.h"
#include "fuzz/yard.h"
#include "simulation/simulation.h"
#include "support/games.h"

enum {
    STEP_FRAME,
    STEP_MESSAGE,
    STEP_CONTROLS,
    STEP_OPEN,
    STEP_CLOSE,
    // An honest welcome and level. They are most of a recording, and would draw most of the mutations.
    STEP_WELCOME,
    STEP_TUNE, // for that welcome
    STEP_FORGE,
    STEP_COUNT,
};

enum { WELCOMES_MAX = 8 };

enum { TICKS_MAX = 600, BODIES_DRAWN = 8, FRAME_STEPS = 240 }; // a frame's length is in 1/240 s

typedef struct {
    gn_client *client;
    double now;
    Tuning tuning;
    uint32_t welcomes;
    // The transport's next answer.
    gn_transport_status status;
    gn_transport_event event;
} FuzzedClient;

static const char *open_transport(void *context) {
    (void)context;
    return NULL;
}

static gn_transport_status poll_transport(void *context, gn_transport_event *event) {
    FuzzedClient *session = context;
    gn_transport_status status = session->status;
    *event = session->event;
    session->status = GN_TRANSPORT_IDLE;
    return status;
}

static void check_send(void *context, bool reliable, const uint8_t *bytes, size_t size) {
    (void)context;
    assert(size > 0 && size <= CLIENT_MESSAGE_BYTES_MAX &&
           reliable == (bytes[0] != MESSAGE_INPUTS && bytes[0] != MESSAGE_WATCH));
}

static void announce(FuzzedClient *session, gn_transport_status status, gn_transport_event event) {
    session->status = status;
    session->event = event;
    gn_client_update(session->client, session->now);
    session->status = GN_TRANSPORT_IDLE;
}

static void deliver(FuzzedClient *session, Message message) {
    announce(session, GN_TRANSPORT_MESSAGE, (gn_transport_event){.bytes = message.bytes, message.size});
    free(message.bytes);
}

static Schema *yard_schema(void) {
    static Schema schema;
    if (schema.kind_count) return &schema;
    RoomOptions options = yard_room_options();
    World *world =
        world_create(&(WorldOptions){options.level, &options.tuning, options.tick_rate, options.size});
    schema_from_world(&schema, world);
    world_destroy(world);
    return &schema;
}

static void deliver_welcome(FuzzedClient *session) {
    RoomOptions options = yard_room_options();
    const CompiledLevel *level = options.compiled;
    Welcome welcome = {SIMULATION_VERSION,
                       options.tick_rate,
                       options.snapshot_rate,
                       .rewind_ticks_max = 21,
                       .level_digest = level->digest,
                       .level_size = level->size,
                       .tuning = session->tuning,
                       .level_number = (uint16_t)(session->welcomes / 2)};
    uint8_t buffer[SERVER_MESSAGE_BYTES_MAX];
    Stream stream = stream_writer(buffer, sizeof buffer);
    welcome_serialize(&stream, stock_ruleset(), &welcome, yard_schema());
    announce(session, GN_TRANSPORT_MESSAGE,
             (gn_transport_event){.bytes = buffer, stream_bytes_used(&stream)});
    buffer[0] = MESSAGE_LEVEL_CHUNK;
    memcpy(buffer + 1, level->bytes, level->size);
    announce(session, GN_TRANSPORT_MESSAGE, (gn_transport_event){.bytes = buffer, 1 + level->size});
}

static bool is_finite(gn_vec3 v) {
    return isfinite(v.x + v.y + v.z);
}

static void draw_player(const gn_client *client, gn_id id) {
    gn_player player = {sizeof player};
    if (!gn_client_get_player(client, id, &player)) return;
    require_plain_text(gn_client_player_name(client, id), PLAYER_NAME_MAX);
    assert(isfinite(player.facing + player.yaw + player.pitch));
    for (uint32_t hand = 0; hand < GN_HANDS; hand++) {
        gn_rope rope = {sizeof rope};
        if (!gn_client_get_rope(client, id, hand, &rope)) continue;
        assert(rope.point_count >= 2 && rope.point_count <= GN_ROPE_POINTS_MAX);
        assert(isfinite(rope.length + rope.slack));
        for (uint32_t i = 0; i < rope.point_count; i++)
            assert(is_finite(rope.points[i]));
    }
}

static void read_fields(const gn_client *client, gn_kind kind, gn_id id) {
    const char *name;
    for (size_t field = 0; *(name = gn_client_field_name(client, kind, field)); field++) {
        static double values[ENTITY_SIZE_MAX];
        size_t count = gn_client_get_field(client, id, name, values, COUNT_OF(values));
        assert(count <= COUNT_OF(values));
        for (size_t i = 0; i < count; i++)
            assert(isfinite(values[i]));
    }
}

static void draw_bodies(const gn_client *client, gn_kind kind) {
    gn_id ids[BODIES_DRAWN];
    size_t count = gn_client_list(client, kind, ids, BODIES_DRAWN);
    for (size_t i = 0; i < count && i < BODIES_DRAWN; i++) {
        gn_body body = {sizeof body};
        if (!gn_client_get_body(client, ids[i], &body)) continue;
        assert(is_finite(body.position) && is_finite(body.velocity) && is_finite(body.half_size));
        assert(isfinite(body.rotation.x + body.rotation.y + body.rotation.z + body.rotation.w));
        draw_player(client, ids[i]);
        if (i == 0) read_fields(client, kind, ids[i]);
    }
}

static void draw(gn_client *client) {
    for (gn_kind kind = GN_KIND_PLATFORM; kind <= GN_KIND_MAX; kind++)
        draw_bodies(client, kind);
    for (gn_event event = {sizeof event}; gn_client_poll_event(client, &event);) {
        assert(*event.type && *event.reason && is_finite(event.point));
        require_plain_text(event.text, GN_CHAT_LINE_MAX);
        require_plain_text(event.name, PLAYER_NAME_MAX);
    }
    assert(isfinite(gn_client_next_update(client)));
}

// These cost more than a frame, so they wait for a change of controls.
static void aim(const gn_client *client, const gn_controls *controls) {
    gn_hit hit = {sizeof hit};
    gn_vec3 min, max;
    if (gn_client_find_hook(client, controls->yaw, controls->pitch, &hit))
        assert(is_finite(hit.point) && is_finite(hit.normal));
    if (gn_client_get_bounds(client, &min, &max) && gn_client_cast_ray(client, max, min, &hit))
        assert(is_finite(hit.point) && is_finite(hit.normal));
    assert(!gn_client_player_id(client) || isfinite(gn_client_tuning(client, "gravity")));
}

static void serialize_controls(Stream *script, gn_controls *controls) {
    controls->buttons = stream_u16(script, (uint16_t)controls->buttons);
    controls->yaw = 2.0 * (int8_t)stream_u8(script, (uint8_t)round_to_int(controls->yaw / 2));
    controls->pitch = (int8_t)stream_u8(script, (uint8_t)round_to_int(controls->pitch));
    controls->move_forward = controls->stick_pitch =
        axis_to_real((int8_t)stream_u8(script, (uint8_t)axis_from_real(controls->move_forward)));
    controls->move_right = controls->throttle =
        axis_to_real((int8_t)stream_u8(script, (uint8_t)axis_from_real(controls->move_right)));
}

static void take_step(FuzzedClient *session, Stream *script) {
    gn_client *client = session->client;
    gn_controls controls = {sizeof controls};
    switch (stream_u8(script, 0) % STEP_COUNT) {
    case STEP_FRAME:
        session->now += stream_u8(script, 0) / (double)FRAME_STEPS;
        gn_client_update(client, session->now);
        draw(client);
        break;
    case STEP_MESSAGE: deliver(session, script_take_message(script)); break;
    case STEP_CONTROLS:
        serialize_controls(script, &controls);
        gn_client_set_controls(client, &controls);
        aim(client, &controls);
        break;
    case STEP_OPEN: announce(session, GN_TRANSPORT_OPENED, (gn_transport_event){0}); break;
    case STEP_CLOSE:
        announce(session, GN_TRANSPORT_CLOSED, (gn_transport_event){.close_reason = stream_u8(script, 0)});
        break;
    case STEP_WELCOME:
        if (session->welcomes++ < WELCOMES_MAX) deliver_welcome(session);
        break;
    case STEP_TUNE: script_take_tuning(script, &session->tuning); break;
    default:
        if (client->match) deliver(session, forged_snapshot_take(script, client->match));
    }
}

static bool run(const uint8_t *bytes, size_t size) {
    FuzzedClient session = {.tuning = yard_room_options().tuning};
    gn_transport transport = {sizeof transport, &session, open_transport, poll_transport, check_send};
    Stream script = stream_reader(bytes, size);
    gn_client_options options = {sizeof options, .spectator = stream_u8(&script, 0) & 1};
    gn_client *client = session.client = gn_client_create(&transport, &options);
    while (script_has_more(&script) && client->stats.ticks < TICKS_MAX)
        take_step(&session, &script);
    gn_stats stats = {sizeof stats};
    gn_client_get_stats(client, &stats);
    assert(isfinite(stats.round_trip + stats.jitter + stats.loss + stats.input_buffer + stats.view_delay));
    assert(isfinite(stats.distance) && is_finite(stats.server_position));
    assert(gn_client_state(client) != GN_STATE_CLOSED || *gn_client_status_text(client));
    gn_client_destroy(client);
    return (stats.ticks > 0 || options.spectator) && stats.snapshots > stats.malformed;
}

typedef struct {
    Stream script;
    gn_transport real;
    bool whole_handshake, eventful;
} Recording;

static void put_frame(Stream *script) {
    stream_u8(script, STEP_FRAME);
    stream_u8(script, FRAME_STEPS / 60);
}

static gn_transport_status record_poll(void *context, gn_transport_event *event) {
    Recording *recording = ((Guest *)context)->data;
    gn_transport_status status = recording->real.poll(context, event);
    if (status == GN_TRANSPORT_OPENED) stream_u8(&recording->script, STEP_OPEN);
    if (status != GN_TRANSPORT_MESSAGE) return status;
    if (recording->whole_handshake ||
        (event->bytes[0] != MESSAGE_WELCOME && event->bytes[0] != MESSAGE_LEVEL_CHUNK)) {
        stream_u8(&recording->script, STEP_MESSAGE);
        script_put_message(&recording->script, event->bytes, event->byte_count);
    } else if (event->bytes[0] == MESSAGE_WELCOME) {
        stream_u8(&recording->script, STEP_WELCOME);
    }
    return status;
}

static void record_tick(FakeMatch *match) {
    Recording *recording = match->data;
    put_frame(&recording->script);
    if (recording->eventful && match->ticks == 12) {
        fake_match_change_level(match, yard_build(), NULL);
        room_change_tuning(match->room, &match->world->tuning);
        gn_client_say(match->guests->client, "caf\xc3\xa9");
    }
    if (match->ticks % 6) return;
    yard_stir(match);
    gn_controls controls = ((Guest *)recording->real.context)->controls;
    stream_u8(&recording->script, STEP_CONTROLS);
    serialize_controls(&recording->script, &controls);
}

static void make_seeds(SeedSink sink) {
    static const char *const KEYS[] = {"rope.obstruction", "gun.collision", "boomerang.payload",
                                       "boomerang.style"};
    for (uint32_t seed = 0; seed < 24; seed++) {
        uint8_t buffer[SCRIPT_BYTES_MAX];
        Recording recording = {stream_writer(buffer, sizeof buffer), .whole_handshake = seed < YARD_SEATS,
                               .eventful = seed == 2 || seed == 4 || seed == 5};
        gn_client_options role = {sizeof role, .spectator = seed % 4 == 1};
        stream_u8(&recording.script, (uint8_t)role.spectator);
        stream_u8(&recording.script, STEP_TUNE);
        script_put_tuning(&recording.script, KEYS[seed % COUNT_OF(KEYS)], 128);
        RoomOptions options = yard_room_options();
        FakeMatch *match = fake_match_create(yard_build(), &options, seed);
        for (uint32_t i = 0; i < YARD_SEATS; i++)
            fake_match_join(match, link_of(0, 0, 0), i == seed % YARD_SEATS ? &role : NULL);
        Guest *guest = &match->guests[seed % YARD_SEATS];
        guest->client->cache = &guest->client->own_cache; // so that it fetches the level itself
        recording.real = guest->client->transport;
        guest->client->transport.poll = record_poll;
        guest->data = match->data = &recording;
        match->after_tick = record_tick;
        fake_match_run(match, seed < 9 ? 0.6 : 0.3);
        for (uint32_t forgeries = seed < 9 ? 0 : 4; forgeries > 0; forgeries--) {
            stream_u8(&recording.script, STEP_FORGE);
            forged_snapshot_put_random(&recording.script, &match->random);
            put_frame(&recording.script);
            put_frame(&recording.script);
        }
        fake_match_destroy(match);
        script_deliver(&recording.script, sink);
    }
}

const FuzzTarget CLIENT_TARGET = {"client", run, make_seeds};

// ---- The ruleset
//
// The welcome, with its tuning and its schema, is anything at all, and the rest of the match is honest. So
// real snapshots are read by a false schema. The first byte chooses the game.

typedef struct {
    gn_transport real;
    Message welcome; // without bytes, it becomes a copy of the true one
    uint8_t game;
} Swap;

static gn_transport_status swap_welcome(void *context, gn_transport_event *event) {
    Swap *swap = ((Guest *)context)->data;
    gn_transport_status status = swap->real.poll(context, event);
    if (status != GN_TRANSPORT_MESSAGE || event->bytes[0] != MESSAGE_WELCOME) return status;
    if (!swap->welcome.bytes)
        swap->welcome = (Message){tight_copy(event->bytes, event->byte_count), event->byte_count};
    swap->welcome.bytes[0] = MESSAGE_WELCOME;
    event->bytes = swap->welcome.bytes;
    event->byte_count = swap->welcome.size;
    return status;
}

static void draw_frame(Guest *guest) {
    if (guest->match->ticks % 4 == 0) draw(guest->client);
}

static bool play_with(Swap *swap) {
    static const char *const NAMES[] = {NULL, "arena", "moves"};
    static Ruleset *games[COUNT_OF(NAMES)];
    size_t game = swap->game % COUNT_OF(NAMES);
    if (NAMES[game] && !games[game]) games[game] = game_built_in(NAMES[game]);
    RoomOptions options = yard_room_options();
    options.tick_rate = options.snapshot_rate = TICK_RATE_MIN;
    if (games[game]) options.tuning = tuning_default(games[game]);
    FakeMatch *match = fake_match_start(&options, 1);
    Guest *guest = fake_match_add_bot(match, link_of(0, 0, 0), BEHAVIOR_MASH, CHEAT_NONE);
    swap->real = guest->client->transport;
    guest->client->transport.poll = swap_welcome;
    guest->data = swap;
    match->after_frame = draw_frame;
    fake_match_run(match, 1.5);
    bool played = guest_stats(guest).ticks > 0;
    fake_match_stop(match);
    return played;
}

static bool run_ruleset(const uint8_t *bytes, size_t size) {
    if (size == 0) return false;
    Swap swap = {.welcome = {tight_copy(bytes, size), size}, bytes[0]};
    bool played = play_with(&swap);
    free(swap.welcome.bytes);
    return played;
}

static void make_ruleset_seeds(SeedSink sink) {
    for (uint8_t game = 0; game < 3; game++) {
        Swap swap = {.game = game};
        if (!play_with(&swap) || !swap.welcome.bytes) abort();
        swap.welcome.bytes[0] = game;
        sink.take(sink.context, swap.welcome.bytes, swap.welcome.size);
        free(swap.welcome.bytes);
    }
}

const FuzzTarget RULESET_TARGET = {"ruleset", run_ruleset, make_ruleset_seeds};
