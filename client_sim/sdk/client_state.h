// Inside a gn_client. It has no socket and no clock: a transport brings its bytes, and the caller its time.
#pragma once

#include "bad_link.h"
#include "level_cache.h"
#include "match.h"
#include "outbox.h"

typedef enum {
    PHASE_OPENING,  // the transport is connecting
    PHASE_GREETING, // the hello has gone, or the game is ready, and a welcome is due
    PHASE_LOADING,  // the level, or with no match being joined, the game
    PHASE_PLAYING,  // ready has gone
    PHASE_CLOSED,
} Phase;

// What takes the network's place, offline or for a replay. It is the first member of its own state.
typedef struct StandIn {
    void (*advance)(gn_client *client, double seconds);
    void (*destroy)(struct StandIn *stand_in);
} StandIn;

// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): grouped by how often they are read
struct gn_client {
    gn_transport transport;
    BadLink up, down;
    bool transport_impairs; // it puts its own datagrams through those links
    bool light;

    Phase phase;
    bool has_clock;
    bool was_busy; // building a level, so the time since `now` was not the server's silence
    double now;
    double phase_began, heard_at, reported_at;
    bool resuming;     // from losing a connection until it plays again
    double give_up_at; // while resuming
    uint32_t reopenings;
    uint64_t bytes_at_open, bytes_seen;

    gn_level_cache own_cache, *cache;
    const Ruleset *stock;
    Cached *game;          // the last that this connection was offered, or NULL
    Cached *level;         // of the match being joined
    uint16_t level_number; // that it is loading either for

    uint8_t *download;
    uint32_t downloaded, download_reported;
    LevelProgress probes; // since the last report

    Match *joining; // from the welcome until its first exact state
    Match *match;   // the one on view, which outlasts its connection
    Cached *match_level;
    StandIn *stand_in; // if not NULL, it drives the client

    Input controls;
    Camera camera;
    gn_stats stats;

    // Few updates read the rest.
    Hello hello;
    uint32_t frames_overrun; // in a row, by the game's hooks
    uint32_t close_reason;
    char message[400];
    char parting[CHAT_LINE_MAX + 1]; // the server's own words on why it will close
    char server_key[2 * KEY_BYTES + 1];
    bool game_fetches; // the game is asked for each level first
    DigestText wanted; // what it is being asked for, or empty
    EventQueue events;
    ModeMessage polled; // what the game's last event points into
    Pace chat, mode_messages;
    Outbox outbox;
};

// With neither a transport nor a stand-in yet. Bad options leave it closed. NULL when out of memory.
gn_client *client_allocate(const gn_client_options *options);
void client_close(gn_client *client, uint32_t reason, const char *why);
void client_send(gn_client *client, Channel channel, const Stream *stream);
// For what must outlast a lost connection or a change of level. False if it cannot be kept.
bool client_post(gn_client *client, const Stream *stream);
void client_post_again(gn_client *client);
void client_send_inputs(gn_client *client);
void client_abandon_joining(gn_client *client);
void client_forget_game(gn_client *client);
// Whether the match being joined is on another level than the one on view, or the same one begun again.
bool client_is_changing_level(const gn_client *client);

// joining.c: from the game and the welcome to ready
void joining_receive_game(gn_client *client, const uint8_t *bytes, size_t size);
void joining_receive_welcome(gn_client *client, const uint8_t *bytes, size_t size);
void joining_receive_chunk(gn_client *client, const uint8_t *bytes, size_t size);
void joining_receive_probe(gn_client *client, const uint8_t *bytes, size_t size);
void joining_continue(gn_client *client);
// The match that was being joined goes on view.
void joining_complete(gn_client *client);

// connection.c
void connection_open(gn_client *client);
// Handles all that has arrived, and every deadline.
void connection_poll(gn_client *client);
void connection_flush(gn_client *client);

// The match that the server's messages are about.
static inline Match *client_newest_match(const gn_client *client) {
    return client->joining ? client->joining : client->match;
}
