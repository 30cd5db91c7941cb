#include "offline.h"

#include <stdio.h>
#include <stdlib.h>

#include "level_file.h"

// Nobody else is waiting, so after a stall the game resumes where it stopped.
#define UPDATE_SECONDS_MAX 0.25

// ---- The room's host

static void queue_message(void *context, void *peer, Channel channel, const void *bytes, size_t size) {
    (void)peer;
    bad_link_send(&((Offline *)context)->down, 0, channel, bytes, size);
}

static void unseat(void *context, void *peer, CloseReason reason) {
    (void)peer;
    (void)reason;
    ((Offline *)context)->seat = NULL;
}

static void ignore_notice(void *context, const Notice *notice) {
    (void)context;
    (void)notice;
}

// There is nobody to keep a resume token from.
static void fill_zeros(void *context, void *bytes, size_t size) {
    (void)context;
    memset(bytes, 0, size);
}

// ---- The client's transport

static const char *open_link(void *context) {
    ((Offline *)context)->opened = false;
    return NULL;
}

static gn_transport_status poll_link(void *context, gn_transport_event *event) {
    Offline *offline = context;
    if (!offline->opened) {
        offline->opened = true;
        return GN_TRANSPORT_OPENED;
    }
    const LinkMessage *message = bad_link_receive(&offline->down, 0);
    if (!message) return GN_TRANSPORT_IDLE;
    *event = (gn_transport_event){event->size, message->bytes, message->size, true};
    return GN_TRANSPORT_MESSAGE;
}

static void send_to_room(void *context, bool reliable, const uint8_t *bytes, size_t size) {
    (void)reliable;
    Offline *offline = context;
    Hello hello;
    CloseReason refusal;
    if (offline->seat)
        room_receive(offline->room, offline->seat, bytes, size);
    else if (hello_read(&hello, bytes, size, &refusal))
        offline->seat = room_admit(offline->room, offline, &hello, 0, &refusal);
}

// ---- Playing

static void receive(gn_client *client) {
    client->was_busy = true; // a stall is never the room's silence
    connection_poll(client);
}

static void advance(gn_client *client, double seconds) {
    Offline *offline = (Offline *)client->stand_in;
    Match *match = client->match;
    const World *world = match->prediction.world;
    offline->present += min_of(seconds, UPDATE_SECONDS_MAX) * world->tick_rate;
    receive(client);
    for (; (double)world->tick < offline->present && client->phase == PHASE_PLAYING;
         client->controls.pressed = 0) {
        match_step_once(match, &client->controls, client->now);
        client_send_inputs(client);
        room_tick(offline->room);
        receive(client);
    }
    match->timeline.view = match->timeline.present = offline->present;
    view_release_cues(match);
}

static void destroy(StandIn *stand_in) {
    Offline *offline = (Offline *)stand_in;
    room_destroy(offline->room);
    level_cache_release(offline->level, offline);
    level_cache_release(offline->game, offline);
    bad_link_clear(&offline->down);
    free(offline);
}

// The room's first tick brings the player. False when out of memory.
static bool join(gn_client *client, Offline *offline, const LevelFile *file) {
    offline->room = room_create(&(RoomOptions){
        .host = {offline, queue_message, unseat, ignore_notice, fill_zeros, .downloads = &offline->downloads},
        .level = offline->level->level,
        .compiled = &offline->compiled,
        .tuning = file->tuning,
        .size = 1,
        .tick_rate = file->tick_rate,
        .snapshot_rate = file->tick_rate});
    if (!offline->room) return false;
    if (!client->hello.name[0]) snprintf(client->hello.name, sizeof client->hello.name, "player");
    client->transport = (gn_transport){sizeof client->transport, offline, open_link, poll_link, send_to_room};
    client->transport_impairs = true; // and so nothing does
    client->light = false;
    connection_open(client);
    receive(client);
    room_tick(offline->room);
    receive(client);
    if (!client->joining || !match_step_once(client->joining, NULL, 0)) return false;
    joining_complete(client);
    offline->present = client->match->timeline.present;
    return true;
}

// The room and its client then both find it in the cache. Returns NULL, or why it cannot be used.
static const char *take(gn_client *client, Cached **entry, CachedType type, const uint8_t *bytes,
                        size_t size) {
    LevelDigest digest = level_digest(bytes, size);
    *entry = level_cache_acquire(client->cache, type, &digest, (uint32_t)size);
    if (!*entry) return "out of memory";
    return cached_has_come(*entry) ? NULL : level_cache_fill(client->cache, *entry, bytes, size);
}

// Returns NULL, or why the level cannot be used.
static const char *open_level(gn_client *client, const uint8_t *bytes, size_t size) {
    LevelFile file;
    const char *problem = level_file_open(&file, bytes, size);
    if (problem) return problem;
    Offline *offline = calloc(1, sizeof *offline);
    if (!offline) return "out of memory";
    offline->stand_in = (StandIn){advance, destroy};
    client->stand_in = &offline->stand_in;
    if (file.game_size) problem = take(client, &offline->game, CACHED_GAME, file.game, file.game_size);
    if (!problem) problem = level_file_read(&file, offline->game ? offline->game->ruleset : client->stock);
    if (!problem) problem = take(client, &offline->level, CACHED_LEVEL, file.level, file.level_size);
    if (problem) return problem;
    const LevelDigest *digest = &offline->level->digest;
    offline->compiled = (CompiledLevel){NULL, offline->level->size, digest_hash(digest), *digest};
    if (!join(client, offline, &file)) client_close(client, GN_CLOSE_NO_MEMORY, "out of memory");
    return NULL;
}

gn_client *gn_client_create_offline(const uint8_t *level, size_t size, const gn_client_options *options) {
    gn_client *client = client_allocate(options);
    if (client && client->hello.spectator)
        client_close(client, GN_CLOSE_CANNOT_OPEN, "offline, a spectator would have nobody to watch");
    const char *problem = client && client->phase != PHASE_CLOSED ? open_level(client, level, size) : NULL;
    if (!problem) return client;
    char why[sizeof client->message];
    snprintf(why, sizeof why, "the level cannot be used: %.300s", problem);
    client_close(client, GN_CLOSE_CANNOT_OPEN, why);
    return client;
}
