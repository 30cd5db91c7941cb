// The public calls that drive a client. Those that read its view are in client_view.c, and events and chat in
// client_events.c.
#include "client_state.h"

#include <stdlib.h>

#include "math/hash.h"
#include "math/prefetch.h"
#include "sized_struct.h"

#define JOINING_POLL_SECONDS 0.004
#define ROUND_TRIP_MAX 10.0
// Of a game's hooks in one update, with all its corrections. After a stall even a good game may run out once.
#define FRAME_INSTRUCTIONS_MAX 1e6

enum { FRAMES_OVERRUN_MAX = 3 };

_Static_assert(GN_CLOSE_KICKED_BY_MODE + 1 == (int)CLOSE_REASONS, "reasons pass through unchanged");
_Static_assert(GN_RESUME_TOKEN_SIZE == (int)RESUME_TOKEN_BYTES && GN_KEY_SIZE == (int)KEY_BYTES,
               "tokens and keys pass through unchanged");

gn_client *gn_client_create(const gn_transport *given_transport, const gn_client_options *options) {
    gn_transport transport;
    struct_take(&transport, sizeof transport, given_transport);
    gn_client *client = client_allocate(options);
    if (!client) {
        if (transport.destroy) transport.destroy(transport.context);
        return NULL;
    }
    client->transport = transport;
    if (!transport.open || !transport.poll || !transport.send)
        client_close(client, GN_CLOSE_CANNOT_OPEN,
                     "the transport lacks open, poll or send, or its size is not set");
    if (client->phase != PHASE_CLOSED) connection_open(client);
    return client;
}

void gn_client_destroy(gn_client *client) {
    if (!client) return;
    if (client->transport.destroy) client->transport.destroy(client->transport.context);
    client_abandon_joining(client);
    match_destroy(client->match);
    if (client->stand_in) client->stand_in->destroy(client->stand_in);
    level_cache_release(client->match_level, client);
    client_forget_game(client);
    level_cache_free(&client->own_cache);
    bad_link_clear(&client->up);
    bad_link_clear(&client->down);
    outbox_free(&client->outbox);
    free(client);
}

gn_close_reason gn_client_close_reason(const gn_client *client) {
    return (gn_close_reason)client->close_reason;
}

const char *gn_close_reason_name(gn_close_reason reason) {
    switch (reason) {
    case GN_CLOSE_CANNOT_OPEN: return "cannot_open";
    case GN_CLOSE_NO_ANSWER: return "no_answer";
    case GN_CLOSE_BAD_SERVER: return "bad_server";
    case GN_CLOSE_NO_MEMORY: return "no_memory";
    case GN_CLOSE_WRONG_SERVER_KEY: return "wrong_server_key";
    case GN_CLOSE_BAD_REPLAY: return "bad_replay";
    case GN_CLOSE_SERVER_LACKS_PASSWORD: return "server_lacks_password";
    default: return close_reason_name(reason);
    }
}

const char *gn_client_status_text(const gn_client *client) {
    return client->message;
}

const uint8_t *gn_client_resume_token(const gn_client *client) {
    return client->hello.resume_token;
}

const char *gn_client_server_key(const gn_client *client) {
    return client->server_key;
}

const char *gn_client_art(const gn_client *client) {
    return client->match ? client->match->art.text : "";
}

const char *gn_client_server_problem(const gn_client *client) {
    return client->match ? client->match->problem : "";
}

static double or_zero(double value) {
    return isfinite(value) ? value : 0;
}

static int8_t axis(double value, double low) {
    return axis_from_real(max_of(or_zero(value), low));
}

void gn_client_set_controls(gn_client *client, const gn_controls *controls) {
    gn_controls taken;
    struct_take(&taken, sizeof taken, controls);
    uint32_t held = taken.buttons;
    client->controls = (Input){
        .held = held,
        .pressed = client->controls.pressed | (held & ~client->controls.held),
        .aim = aim_from_degrees(or_zero(taken.yaw), or_zero(taken.pitch)),
        .move = {axis(taken.move_right, -1), axis(taken.move_forward, -1)},
        .stick = {axis(taken.stick_pitch, -1), axis(taken.stick_yaw, -1), axis(taken.stick_roll, -1)},
        .throttle = axis(taken.throttle, 0),
        .brake = axis(taken.brake, 0),
    };
}

void gn_client_watch(gn_client *client, gn_id player, gn_vec3 position) {
    client->camera =
        (Camera){(EntityId)player, vec3(or_zero(position.x), or_zero(position.y), or_zero(position.z))};
}

static void watch(gn_client *client) {
    Match *match = client_newest_match(client);
    if (!match_watch(match, client->now)) return;
    if (client->joining) joining_complete(client);
    uint8_t buffer[CLIENT_MESSAGE_BYTES_MAX];
    Stream stream = stream_writer(buffer, sizeof buffer);
    watch_packet_serialize(&stream, &(WatchPacket){(uint32_t)match->snapshot_tick, match->snapshot_mask,
                                                   match->next_event, client->camera});
    client_send(client, CHANNEL_UNRELIABLE, &stream);
}

static void play(gn_client *client) {
    Match *match = client_newest_match(client);
    bool overran = game_renew_allowance(match->prediction.world, FRAME_INSTRUCTIONS_MAX);
    client->frames_overrun = overran ? client->frames_overrun + 1 : 0;
    if (client->frames_overrun == FRAMES_OVERRUN_MAX) {
        client_close(client, GN_CLOSE_BAD_SERVER, "the server's game takes too long to predict");
        return;
    }
    if (!match_advance(match, &client->controls, client->now)) return;
    if (client->joining) joining_complete(client);
    client_send_inputs(client);
}

void gn_client_update(gn_client *client, double now) {
    if (client->phase == PHASE_CLOSED || !isfinite(now)) return;
    if (!client->has_clock) client->now = client->phase_began = client->heard_at = now;
    client->has_clock = true;
    double passed = now - client->now;
    client->now = max_of(client->now, now);
    if (client->stand_in) {
        client->stand_in->advance(client, max_of(passed, 0));
        return;
    }
    prefetch(client, offsetof(gn_client, hello));
    if (client->match && client->match->started) match_prefetch(client->match);
    connection_poll(client);
    if (client->phase != PHASE_PLAYING)
        client->controls.pressed = 0;
    else if (client->hello.spectator)
        watch(client);
    else
        play(client);
    if (client->phase == PHASE_PLAYING && !client->joining) view_release_cues(client->match);
    if (client->phase != PHASE_CLOSED) connection_flush(client);
}

double gn_client_next_update(const gn_client *client) {
    double next = client->now + JOINING_POLL_SECONDS;
    if (gn_client_state(client) == GN_STATE_PLAYING) {
        const World *world = client->match->prediction.world;
        // A little past the tick, in case the clock is running slow.
        double ticks = ((double)world->tick - client->match->timeline.present) * 1.02 + 0.02;
        next = client->now + (client->match->spectating ? 1 : clamp(ticks, 0.05, 1)) * world->dt;
        // With nothing to show, a tick that sends no packet can wait for the next.
        if (client->match->light && !client->match->spectating &&
            !match_sends_at(client->match, world->tick + 1))
            next += world->dt;
    }
    if (client->up.first) next = min_of(next, client->up.first->due);
    return client->down.first ? min_of(next, client->down.first->due) : next;
}

void gn_client_get_stats(const gn_client *client, gn_stats *stats) {
    gn_stats result = client->stats;
    if (client->transport.count_bytes)
        client->transport.count_bytes(client->transport.context, &result.bytes_down, &result.bytes_up);
    if (client->match)
        result.view_delay =
            (client->match->timeline.present - client->match->timeline.view) / result.tick_rate;
    if (!result.mismatched_field) result.mismatched_field = "";
    result.cues = client->events.predicted_cue_count;
    result.script_error = client->match ? client->match->script_error : "";
    struct_give(stats, &result, sizeof result);
}

void gn_client_set_link_conditions(gn_client *client, const gn_link_conditions *conditions) {
    gn_link_conditions taken;
    struct_take(&taken, sizeof taken, conditions);
    client->up.conditions = client->down.conditions = (LinkConditions){
        .delay = clamp(taken.round_trip, 0, ROUND_TRIP_MAX) / 2,
        .jitter = clamp(taken.jitter, 0, ROUND_TRIP_MAX),
        .loss = clamp(taken.loss, 0, 1),
        .loss_burst = taken.loss_burst,
    };
    client->up.random = (Random){hash_word(taken.seed, 1)};
    client->down.random = (Random){hash_word(taken.seed, 2)};
}
