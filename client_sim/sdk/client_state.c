#include "client_state.h"

#include <stdio.h>
#include <stdlib.h>

#include "sha256.h"
#include "simulation/simulation.h"
#include "sized_struct.h"

// Anything cut short would only be refused with a misleading reason.
static bool copy_whole(char *to, size_t length_max, const char *given) {
    if (given && strlen(given) > length_max) return false;
    if (given) memcpy(to, given, strlen(given) + 1);
    return true;
}

// A hello shows its key to the server, which must not learn the one that signs UDP logins everywhere.
static void derive_bearer_key(const uint8_t *player_key, uint8_t *bearer_key) {
    static const char PURPOSE[] = "grapnel bearer";
    uint8_t input[sizeof PURPOSE - 1 + KEY_BYTES];
    memcpy(input, PURPOSE, sizeof PURPOSE - 1);
    memcpy(input + sizeof PURPOSE - 1, player_key, KEY_BYTES);
    sha256(bearer_key, input, sizeof input);
}

// NULL, or what is wrong with the options.
static const char *fill_hello(Hello *hello, const gn_client_options *options) {
    *hello = (Hello){.protocol_version = PROTOCOL_VERSION,
                     .simulation_version = SIMULATION_VERSION,
                     .spectator = options->spectator != 0,
                     .has_player_key = options->player_key != NULL};
    if (options->name) plain_text_copy(hello->name, PLAYER_NAME_MAX, options->name);
    if (options->resume_token) memcpy(hello->resume_token, options->resume_token, RESUME_TOKEN_BYTES);
    if (options->player_key) derive_bearer_key(options->player_key, hello->player_key);
    if (!copy_whole(hello->room, ROOM_NAME_MAX, options->room)) return "a room's name has at most 31 bytes";
    if (!copy_whole(hello->password, PASSWORD_MAX, options->password))
        return "a password has at most 127 bytes";
    if (!copy_whole(hello->token, CONNECT_TOKEN_MAX, options->token))
        return "a connect token has at most 400 characters";
    return NULL;
}

gn_client *client_allocate(const gn_client_options *given_options) {
    gn_client_options options;
    struct_take(&options, sizeof options, given_options);
    gn_client *client = calloc(1, sizeof *client);
    if (!client) return NULL;
    client->light = options.light != 0;
    client->cache = options.level_cache ? options.level_cache : &client->own_cache;
    client->stock = level_cache_ruleset(client->cache);
    if (!client->stock) {
        free(client);
        return NULL;
    }
    client->game_fetches = options.fetches_levels != 0;
    client->stats.corrected_field = "";
    const char *problem = fill_hello(&client->hello, &options);
    if (problem) client_close(client, GN_CLOSE_CANNOT_OPEN, problem);
    return client;
}

void client_abandon_joining(gn_client *client) {
    match_destroy(client->joining);
    level_cache_release(client->level, client);
    if (client->game && client->game->fetcher == client) client->game->fetcher = NULL;
    free(client->download);
    client->joining = NULL;
    client->level = NULL;
    client->download = NULL;
    client->wanted.text[0] = '\0';
}

void client_forget_game(gn_client *client) {
    level_cache_release(client->game, client);
    client->game = NULL;
}

void client_close(gn_client *client, uint32_t reason, const char *why) {
    if (client->phase == PHASE_CLOSED) return;
    client->close_reason = reason;
    snprintf(client->message, sizeof client->message, "%s", why);
    client_abandon_joining(client);
    client->phase = PHASE_CLOSED;
}

static void send_bytes(gn_client *client, Channel channel, const uint8_t *bytes, size_t size) {
    if (client->transport_impairs || bad_link_is_transparent(&client->up))
        client->transport.send(client->transport.context, channel == CHANNEL_RELIABLE, bytes, size);
    else
        bad_link_send(&client->up, client->now, channel, bytes, size);
}

void client_send(gn_client *client, Channel channel, const Stream *stream) {
    send_bytes(client, channel, stream->data, stream_bytes_used(stream));
}

bool client_post(gn_client *client, const Stream *stream) {
    bool must_wait = client->phase != PHASE_PLAYING || client->joining;
    // However long a level takes, the seat must be able to take at once all that has waited.
    if (must_wait && outbox_count(&client->outbox) >= CHAT_BURST_LINES) return false;
    if (!outbox_put(&client->outbox, stream->data, stream_bytes_used(stream))) return false;
    if (!must_wait) client_send(client, CHANNEL_RELIABLE, stream);
    return true;
}

void client_post_again(gn_client *client) {
    for (uint32_t number = client->outbox.first; number != client->outbox.next; number++) {
        const SentMessage *message = outbox_at(&client->outbox, number);
        send_bytes(client, CHANNEL_RELIABLE, message->bytes, message->size);
    }
}

// If they do not all fit, the oldest inputs are the ones least likely to matter.
static void send_packet(gn_client *client, InputPacket *packet) {
    uint8_t buffer[CLIENT_MESSAGE_BYTES_MAX];
    for (;;) {
        Stream stream = stream_writer(buffer, sizeof buffer);
        input_packet_serialize(&stream, packet);
        if (!stream.failed) client_send(client, CHANNEL_UNRELIABLE, &stream);
        if (!stream.failed || packet->count == 1) return;
        memmove(packet->inputs, packet->inputs + 1, --packet->count * sizeof(Input));
    }
}

void client_send_inputs(gn_client *client) {
    const Match *match = client->match;
    InputPacket packet;
    for (uint32_t i = 0; i < HANDS; i++)
        if (match_fill_press_packet(match, &match->hook_presses[i], &packet)) send_packet(client, &packet);
    match_fill_packet(match, &packet);
    send_packet(client, &packet);
}

bool client_is_changing_level(const gn_client *client) {
    return client->level != client->match_level ||
           client->joining->welcome.level_number != client->match->welcome.level_number;
}

gn_state gn_client_state(const gn_client *client) {
    if (client->phase == PHASE_CLOSED) return GN_STATE_CLOSED;
    if (client->phase == PHASE_PLAYING && !client->joining) return GN_STATE_PLAYING;
    if (client->joining && (!client->resuming || client_is_changing_level(client))) return GN_STATE_LOADING;
    if (client->game && !client->resuming) return GN_STATE_LOADING;
    return client->resuming ? GN_STATE_RESUMING : GN_STATE_CONNECTING;
}
