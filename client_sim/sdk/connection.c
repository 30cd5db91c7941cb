// Opening, keeping and regaining the connection, and routing what comes over it.
#include <stdio.h>

#include "client_state.h"

#define CONNECT_SECONDS 10.0
// A link that is back within this time goes on as it was.
#define PLAYING_SILENCE_SECONDS 4.0
#define RESUMING_SILENCE_SECONDS 5.0
#define JOINING_SILENCE_SECONDS 15.0
// A new attempt comes from a new port, which is what gets through after an address has changed.
#define REOPEN_SECONDS 0.4
// The cookie, the connection and the key exchange, and one to spare.
#define OPENING_ROUND_TRIPS 4
// The new network may be much slower than the old, so the first attempt and the last ones wait this long.
#define PATIENT_SECONDS 2.5
// However much else arrives.
#define OPENING_SECONDS_MAX 25.0

enum { FIRST_JOIN_RETRIES_MAX = 2 };

static uint64_t bytes_down(const gn_client *client) {
    uint64_t down = 0, up;
    if (client->transport.count_bytes) client->transport.count_bytes(client->transport.context, &down, &up);
    return down;
}

static void enter(gn_client *client, Phase phase) {
    client->phase = phase;
    client->phase_began = client->heard_at = client->now;
}

void connection_open(gn_client *client) {
    client_abandon_joining(client);
    client_forget_game(client);
    client->bytes_at_open = client->bytes_seen = bytes_down(client);
    bad_link_clear(&client->up);
    bad_link_clear(&client->down);
    enter(client, PHASE_OPENING);
    const char *problem = client->transport.open(client->transport.context);
    // While resuming, the network may be about to come back.
    if (problem && !client->match) client_close(client, GN_CLOSE_CANNOT_OPEN, problem);
}

// NULL if there is none, or if the links carry the transport's own datagrams.
static const LinkMessage *next_delayed(const gn_client *client, BadLink *link) {
    return client->transport_impairs ? NULL : bad_link_receive(link, client->now);
}

void connection_flush(gn_client *client) {
    for (const LinkMessage *message; (message = next_delayed(client, &client->up));)
        client->transport.send(client->transport.context, message->channel == CHANNEL_RELIABLE,
                               message->bytes, message->size);
    if (client->transport.flush) client->transport.flush(client->transport.context);
}

static void greet(gn_client *client, const gn_transport_event *opened) {
    for (size_t i = 0; opened->byte_count == KEY_BYTES && i < KEY_BYTES; i++)
        snprintf(client->server_key + 2 * i, 3, "%02x", opened->bytes[i]);
    uint8_t buffer[CLIENT_MESSAGE_BYTES_MAX];
    Stream stream = stream_writer(buffer, sizeof buffer);
    hello_serialize(&stream, &client->hello);
    enter(client, PHASE_GREETING);
    client_send(client, CHANNEL_RELIABLE, &stream);
}

static bool receive_parting(gn_client *client, const uint8_t *bytes, size_t size) {
    Stream stream = stream_reader(bytes, size);
    parting_serialize(&stream, client->parting);
    return !stream.failed;
}

static bool receive_bulletin(Match *match, const uint8_t *bytes, size_t size) {
    Bulletin bulletin = {0};
    Stream stream = stream_reader(bytes, size);
    bulletin_serialize(&stream, &bulletin);
    if (stream.failed) return false;
    match->art = digest_is_zero(&bulletin.art) ? (DigestText){""} : digest_text(&bulletin.art);
    memcpy(match->problem, bulletin.problem, sizeof match->problem);
    return true;
}

// False if it is malformed.
static bool dispatch(gn_client *client, const uint8_t *bytes, size_t size) {
    Match *match = client_newest_match(client);
    bool playing = client->phase == PHASE_PLAYING, welcomed = playing || client->joining;
    bool greeted = client->phase >= PHASE_GREETING && client->phase <= PHASE_PLAYING;
    switch (size ? bytes[0] : 0) {
    case MESSAGE_GAME:
        if (greeted) joining_receive_game(client, bytes, size);
        return true;
    case MESSAGE_WELCOME:
        if (greeted) joining_receive_welcome(client, bytes, size);
        return true;
    case MESSAGE_LEVEL_CHUNK:
        if (client->phase == PHASE_LOADING) joining_receive_chunk(client, bytes + 1, size - 1);
        return true;
    case MESSAGE_LEVEL_PROBE: joining_receive_probe(client, bytes, size); return true;
    case MESSAGE_SNAPSHOT: return !playing || match_receive_snapshot(match, bytes, size, client->now);
    case MESSAGE_ROSTER: return !playing || match_receive_roster(match, bytes, size);
    case MESSAGE_STANDINGS: return !playing || match_receive_standings(match, bytes, size);
    case MESSAGE_TUNING: return !welcomed || match_receive_tuning(match, bytes, size);
    case MESSAGE_BULLETIN: return !welcomed || receive_bulletin(match, bytes, size);
    case MESSAGE_VALUES: return !playing || match_receive_values(match, bytes, size);
    case MESSAGE_MODE: return !playing || event_queue_receive_message(&client->events, bytes, size);
    case MESSAGE_CHAT: return !greeted || event_queue_receive_chat(&client->events, bytes, size);
    case MESSAGE_PARTING: return receive_parting(client, bytes, size);
    default: return true; // from a newer server
    }
}

static void route(gn_client *client, const uint8_t *bytes, size_t size) {
    client->heard_at = client->now;
    client->stats.malformed += !dispatch(client, bytes, size);
    // At once, since the next message may already be for the step after.
    if (client->phase == PHASE_LOADING) joining_continue(client);
}

// A first join that breaks off has cost nothing, not even its token, so it is tried again.
static void lose_first_join(gn_client *client) {
    bool was_answered = client->phase != PHASE_OPENING || bytes_down(client) > client->bytes_at_open;
    if (was_answered && client->reopenings++ < FIRST_JOIN_RETRIES_MAX)
        connection_open(client);
    else
        client_close(client, GN_CLOSE_NO_ANSWER,
                     client->reopenings ? "the server stopped answering"
                                        : "no server answered at that address");
}

static void lose(gn_client *client) {
    if (!client->match) {
        lose_first_join(client);
        return;
    }
    if (!client->resuming)
        client->give_up_at = max_of(client->heard_at + RESUME_SECONDS, client->now + CONNECT_SECONDS);
    client->reopenings = client->resuming ? client->reopenings + 1 : 1;
    client->resuming = true;
    if (client->now < client->give_up_at)
        connection_open(client);
    else
        client_close(client, CLOSE_LOST, close_reason_text(CLOSE_LOST));
}

// A return must leave time for another try, and for a resend or two on a slow link.
static double resuming_silence(const gn_client *client) {
    return RESUMING_SILENCE_SECONDS + 2 * client->stats.round_trip;
}

static double reopening_allowed(const gn_client *client) {
    if (client->bytes_seen > client->bytes_at_open)
        return resuming_silence(client); // the server is answering
    bool patient = client->reopenings == 1 || client->give_up_at - client->now < 3 * PATIENT_SECONDS;
    return max_of(REOPEN_SECONDS + OPENING_ROUND_TRIPS * client->stats.round_trip,
                  patient ? PATIENT_SECONDS : 0);
}

static double silence_allowed(const gn_client *client) {
    if (client->phase == PHASE_OPENING) return client->match ? reopening_allowed(client) : CONNECT_SECONDS;
    // The game or another of its clients is fetching, and this one has asked for nothing.
    if (client->phase == PHASE_LOADING && !client->download) return INFINITY;
    if (client->phase == PHASE_PLAYING && !client->joining) return PLAYING_SILENCE_SECONDS;
    return client->resuming ? resuming_silence(client) : JOINING_SILENCE_SECONDS;
}

static const char *explain(uint32_t reason) {
    switch (reason) {
    case GN_CLOSE_WRONG_SERVER_KEY: return "the server's key is not the one that was expected";
    case GN_CLOSE_SERVER_LACKS_PASSWORD:
        return "the server does not have this password, so it may be an impostor. An open server needs none";
    default: return close_reason_text(reason);
    }
}

static void close_as_told(gn_client *client, uint32_t reason) {
    char why[sizeof client->message];
    snprintf(why, sizeof why, "%s%s%s", explain(reason), client->parting[0] ? ": " : "", client->parting);
    // It may be only one room that is full.
    client_close(client, reason, reason == CLOSE_FULL && client->parting[0] ? client->parting : why);
}

// The transport's own handshake takes several round trips, and only its bytes show that it is getting on.
static void notice_handshake(gn_client *client) {
    uint64_t bytes = bytes_down(client);
    if (bytes > client->bytes_seen && client->now - client->phase_began < OPENING_SECONDS_MAX)
        client->heard_at = client->now;
    client->bytes_seen = bytes;
}

void connection_poll(gn_client *client) {
    if (client->was_busy) client->heard_at = client->now;
    client->was_busy = false;
    while (client->phase != PHASE_CLOSED) {
        gn_transport_event event = {sizeof event};
        gn_transport_status status = client->transport.poll(client->transport.context, &event);
        if (status == GN_TRANSPORT_IDLE) break;
        // A transport opens again when a server answers the hello by sending it on to another port.
        if (status == GN_TRANSPORT_OPENED && client->phase <= PHASE_GREETING) greet(client, &event);
        if (status == GN_TRANSPORT_CLOSED) {
            // A return outlasts a slow try, and its own tries may be what has used up its address's share.
            bool must_wait = client->resuming && (event.close_reason == CLOSE_TOO_MANY_ATTEMPTS ||
                                                  event.close_reason == CLOSE_TOO_SLOW);
            // On a very slow link, a few lost packets can use up the time that a join is allowed.
            bool was_unlucky = !client->match && event.close_reason == CLOSE_TOO_SLOW &&
                               isfinite(silence_allowed(client)) &&
                               client->reopenings < FIRST_JOIN_RETRIES_MAX;
            if (event.close_reason != CLOSE_LOST && !must_wait && !was_unlucky)
                close_as_told(client, event.close_reason);
            else if (client->phase != PHASE_OPENING || !client->match)
                lose(client);
            break;
        }
        if (status != GN_TRANSPORT_MESSAGE) continue;
        if (client->transport_impairs || bad_link_is_transparent(&client->down))
            route(client, event.bytes, event.byte_count);
        else
            bad_link_send(&client->down, client->now, event.reliable ? CHANNEL_RELIABLE : CHANNEL_UNRELIABLE,
                          event.bytes, event.byte_count);
    }
    for (const LinkMessage *message; (message = next_delayed(client, &client->down));)
        route(client, message->bytes, message->size);
    if (client->phase == PHASE_LOADING) joining_continue(client);
    if (client->phase == PHASE_OPENING) notice_handshake(client);
    if (client->phase != PHASE_CLOSED && client->now - client->heard_at > silence_allowed(client))
        lose(client);
}
