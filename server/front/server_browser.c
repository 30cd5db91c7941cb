#include "front/server_browser.h"

#include "base/text.h"
#include "front/setups.h"
#include "simulation/simulation.h"

static bool is_private(const Lobby *lobby) {
    return lobby->rules->connect.password[0] || lobby->rules->require_token;
}

static void describe_server(const Server *server, Stream *stream) {
    const Lobby *lobby = server->lobby;
    uint32_t bots = (uint32_t)server_counters(server).rooms.bots;
    A2sInfo info = {.version = GRAPNEL_VERSION,
                    .players = lobby->roster.total.players + bots,
                    .bots = bots,
                    .players_max = lobby->shape.rooms * lobby->shape.room_size.players,
                    .has_password = is_private(lobby)};
    text_printable(info.name, sizeof info.name, server->config->settings.name);
    text_printable(info.map, sizeof info.map, server_shown_setup(server)->level->source.name);
    a2s_info_serialize(stream, &info);
}

static void list_rules(const Server *server, Stream *stream) {
    const MatchSetup *setup = server->setup;
    const LobbyShape *shape = &server->lobby->shape;
    a2s_rules_begin(stream);
    a2s_rules_add(stream, "protocol", PROTOCOL_VERSION);
    a2s_rules_add(stream, "simulation", SIMULATION_VERSION);
    a2s_rules_add(stream, "tick_rate", setup->room.tick_rate);
    a2s_rules_add(stream, "rooms", shape->rooms);
    a2s_rules_add(stream, "room_size", shape->room_size.players);
}

// Who plays on a private server is for those who were let in.
static void list_players(const Lobby *lobby, Stream *stream) {
    const MemberRoster *roster = &lobby->roster;
    a2s_players_begin(stream);
    if (is_private(lobby)) return;
    for (const Member *member = roster->members; member < roster->members + roster->count; member++)
        if (member->seated && !member->spectator)
            a2s_players_add(stream, member->name, member->report.score,
                            (float)(steady_seconds() - member->since));
}

void server_browser_on_query(void *owner, const void *message, size_t size) {
    (void)size;
    const Server *server = owner;
    const Query *query = message;
    uint8_t answer[A2S_BYTES_MAX];
    Stream stream = stream_writer(answer, sizeof answer);
    if (query->query == A2S_INFO)
        describe_server(server, &stream);
    else if (query->query == A2S_RULES)
        list_rules(server, &stream);
    else
        list_players(server->lobby, &stream);
    worker_answer(server->workers[query->worker].worker, query, answer, stream_bytes_used(&stream));
}
