// From the server's answer to being ready: fetch the game and the level unless they are cached, and set up a
// match.
#include <stdio.h>
#include <stdlib.h>

#include "client_state.h"
#include "level_codec.h"
#include "simulation/simulation.h"

#define REPORT_SECONDS 1.0
#define BUSY_REPORT_SECONDS 0.025 // while chunks come

void joining_complete(gn_client *client) {
    if (client_is_changing_level(client)) event_queue_add_level_change(&client->events);
    client_post_again(client);
    client->stats.resumes += client->resuming;
    client->resuming = false;
    if (client->match && client->match->game != client->joining->game)
        client->stats.corrected_field = client->stats.mismatched_field = "";
    match_destroy(client->match);
    level_cache_release(client->match_level, client);
    client->match = client->joining;
    client->match_level = client->level;
    client->joining = NULL;
    client->level = NULL;
}

static Cached *being_loaded(const gn_client *client) {
    return client->joining ? client->level : client->game;
}

static void begin_loading(gn_client *client, uint16_t level_number) {
    if (client->phase == PHASE_GREETING) client->stats.round_trip = client->now - client->phase_began;
    client->phase = PHASE_LOADING;
    client->level_number = level_number;
    client->reported_at = client->now;
}

void joining_receive_game(gn_client *client, const uint8_t *bytes, size_t size) {
    client_abandon_joining(client);
    client_forget_game(client);
    GameOffer offer = {0};
    Stream stream = stream_reader(bytes, size);
    game_offer_serialize(&stream, &offer);
    if (!stream.failed)
        client->game = level_cache_acquire(client->cache, CACHED_GAME, &offer.digest, offer.size);
    if (client->game)
        begin_loading(client, offer.level_number);
    else if (stream.failed)
        client_close(client, GN_CLOSE_BAD_SERVER, "the server's offer of its game is malformed");
    else
        client_close(client, GN_CLOSE_NO_MEMORY, "out of memory");
}

// Reads it in the names of the ruleset that it is for.
static void read_welcome(gn_client *client, Match *match, Stream *stream) {
    if (welcome_is_for_game(stream->data, stream->size)) {
        if (!stream_require(stream, client->game && client->game->ruleset)) return;
        match->game = client->game;
        match->game->users++;
    }
    welcome_serialize(stream, match->game ? match->game->ruleset : client->stock, &match->welcome,
                      &match->schema);
}

static bool has_other_ruleset(const Match *match) {
    return match->welcome.ruleset_hash != ruleset_hash(match->welcome.tuning.ruleset);
}

// False if it has closed the client.
static bool check_simulation(gn_client *client, const Match *match) {
    const char *button = schema_conflict(&match->schema, match->welcome.tuning.ruleset);
    char text[sizeof client->message];
    if (button) {
        snprintf(text, sizeof text,
                 "the server was built with other mechanics, and has another bit for the button \"%s\"",
                 button);
        client_close(client, GN_CLOSE_SIMULATION_VERSION, text);
    } else if (match->welcome.simulation_version != SIMULATION_VERSION) {
        snprintf(client->message, sizeof client->message,
                 "the server runs simulation version %u and this client %u, so expect corrections",
                 (unsigned)match->welcome.simulation_version, (unsigned)SIMULATION_VERSION);
    } else if (has_other_ruleset(match)) {
        snprintf(client->message, sizeof client->message,
                 "the server was built with other mechanics than this client, so expect corrections");
    }
    return !button;
}

void joining_receive_welcome(gn_client *client, const uint8_t *bytes, size_t size) {
    client_abandon_joining(client);
    Match *match = client->joining = calloc(1, sizeof(Match));
    Stream stream = stream_reader(bytes, size);
    if (match) read_welcome(client, match, &stream);
    if (match && !stream.failed)
        client->level = level_cache_acquire(client->cache, CACHED_LEVEL, &match->welcome.level_digest,
                                            match->welcome.level_size);
    if (!match || !client->level) {
        if (stream.failed)
            client_close(client, GN_CLOSE_BAD_SERVER, "the server's welcome is malformed");
        else
            client_close(client, GN_CLOSE_NO_MEMORY, "out of memory");
        return;
    }

    match->spectating = client->hello.spectator;
    // Another token means another player.
    bool is_new = memcmp(client->hello.resume_token, match->welcome.resume_token, RESUME_TOKEN_BYTES) != 0;
    if (is_new || client_is_changing_level(client)) event_queue_forget(&client->events);
    if (is_new || !client->match)
        outbox_restart(&client->outbox, match->welcome.messages_heard);
    else
        outbox_acknowledge(&client->outbox, match->welcome.messages_heard);
    snprintf(client->message, sizeof client->message, "%s",
             is_new && client->resuming ? "the server no longer had your place, so this is a new match" : "");
    memcpy(client->hello.resume_token, match->welcome.resume_token, RESUME_TOKEN_BYTES);
    if (!check_simulation(client, match)) return;
    client->stats.tick_rate = match->welcome.tick_rate;
    match->light = client->light;
    begin_loading(client, match->welcome.level_number);
}

static void report_progress(gn_client *client) {
    uint8_t buffer[CLIENT_MESSAGE_BYTES_MAX];
    Stream stream = stream_writer(buffer, sizeof buffer);
    LevelProgress *progress = &client->probes;
    progress->wanted = client->download != NULL;
    progress->received = client->downloaded;
    progress->level_number = client->level_number;
    level_progress_serialize(&stream, progress);
    progress->probe_count = 0;
    client_send(client, CHANNEL_RELIABLE, &stream);
    client->reported_at = client->now;
    client->download_reported = client->downloaded;
}

static const char *take_bytes(gn_client *client, const uint8_t *bytes, size_t size) {
    const char *problem = level_cache_fill(client->cache, being_loaded(client), bytes, size);
    if (!problem && client->cache->save) client->cache->save(client->cache, being_loaded(client), bytes);
    return problem;
}

void joining_receive_probe(gn_client *client, const uint8_t *bytes, size_t size) {
    LevelProbe probe = {0};
    Stream stream = stream_reader(bytes, size);
    level_probe_serialize(&stream, &probe);
    LevelProgress *probes = &client->probes;
    if (stream.failed || !client->download || probes->probe_count == UINT8_MAX) return;
    uint16_t delay_ms = (uint16_t)((int32_t)fmod(client->now * 1000, 65536) - probe.time_ms);
    if (!probes->probe_count++ || (int16_t)(delay_ms - probes->probe_delay_ms) < 0)
        probes->probe_delay_ms = delay_ms;
    if ((int8_t)(probe.number - probes->probe_number) > 0) probes->probe_number = probe.number;
}

void joining_receive_chunk(gn_client *client, const uint8_t *bytes, size_t size) {
    Cached *entry = being_loaded(client);
    if (!client->download || size > entry->size - client->downloaded) return;
    memcpy(client->download + client->downloaded, bytes, size);
    client->downloaded += (uint32_t)size;
    if (client->downloaded < entry->size) return;

    const char *problem = take_bytes(client, client->download, entry->size);
    free(client->download);
    client->download = NULL;
    entry->fetcher = NULL;
    if (!problem) return;
    char why[sizeof client->message];
    snprintf(why, sizeof why, "the server's %s cannot be used: %.300s", client->joining ? "level" : "game",
             problem);
    client_close(client, GN_CLOSE_BAD_SERVER, why);
}

static void start_download(gn_client *client) {
    client->download = malloc(being_loaded(client)->size + 1u);
    if (!client->download) {
        client_close(client, GN_CLOSE_NO_MEMORY, "out of memory");
        return;
    }

    client->heard_at = client->now;
    report_progress(client);
}

static void start_fetching(gn_client *client) {
    client->downloaded = client->download_reported = 0;
    client->probes = (LevelProgress){0};
    Cached *entry = being_loaded(client);
    if (client->cache->load) client->cache->load(client->cache, entry);
    if (cached_has_come(entry)) return;
    entry->fetcher = client;
    if (client->game_fetches && entry->type == CACHED_LEVEL)
        client->wanted = digest_text(&client->level->digest);
    else
        start_download(client);
}

static void become_ready(gn_client *client) {
    if (client->joining &&
        !match_init(client->joining, client->level->level, &client->events, &client->stats)) {
        client_close(client, GN_CLOSE_NO_MEMORY, "out of memory");
        return;
    }
    uint8_t buffer[CLIENT_MESSAGE_BYTES_MAX];
    Stream stream = stream_writer(buffer, sizeof buffer);
    ready_serialize(&stream,
                    &(Ready){client->level_number, client->joining && has_other_ruleset(client->joining)});
    client_send(client, CHANNEL_RELIABLE, &stream);
    client->phase = client->joining ? PHASE_PLAYING : PHASE_GREETING;
    client->phase_began = client->heard_at = client->now;
    client->was_busy = true;
}

void joining_continue(gn_client *client) {
    bool has_news = client->downloaded > client->download_reported || client->probes.probe_count;
    if (cached_has_come(being_loaded(client)))
        become_ready(client);
    else if (!being_loaded(client)->fetcher)
        start_fetching(client);
    else if (client->now - client->reported_at >= (has_news ? BUSY_REPORT_SECONDS : REPORT_SECONDS))
        report_progress(client);
}

const char *gn_client_wanted_level(const gn_client *client) {
    return client->wanted.text;
}

bool gn_client_give_level(gn_client *client, const uint8_t *bytes, size_t size) {
    if (!client->wanted.text[0]) return false;
    client->wanted.text[0] = '\0';
    bool taken = bytes && !take_bytes(client, bytes, size);
    client->was_busy = true;
    if (!taken) start_download(client);
    return taken;
}
