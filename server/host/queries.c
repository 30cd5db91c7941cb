// What server browsers are told.
#include "content/text.h"
#include "host/server.h"

static void describe_server(const Server *server, Stream *stream) {
    const Lobby *lobby = server->lobby;
    A2sInfo info = {.version = GRAPNEL_VERSION,
                    .players = lobby->roster.total.players,
                    .players_max = lobby->shape.rooms * lobby->shape.room_size.players,
                    .has_password = lobby->rules->password[0] || lobby->rules->require_token};
    text_printable(info.name, sizeof info.name, server->config->settings.name);
    text_printable(info.map, sizeof info.map, server->stage->level->source.name);
    a2s_info_serialize(stream, &info);
}

static void list_players(const MemberRoster *roster, Stream *stream) {
    a2s_players_begin(stream);
    for (const Member *member = roster->members; member < roster->members + roster->count; member++)
        if (member->seated && !member->spectator)
            a2s_players_add(stream, member->name, member->report.score,
                            (float)(steady_seconds() - member->since));
}

void queries_on_query(void *owner, const void *letter, size_t size) {
    (void)size;
    const Server *server = owner;
    const Query *query = letter;
    uint8_t answer[A2S_BYTES_MAX];
    Stream stream = stream_writer(answer, sizeof answer);
    if (query->query == A2S_INFO)
        describe_server(server, &stream);
    else
        list_players(&server->lobby->roster, &stream);
    worker_answer(server->workers[query->worker].worker, query, answer, stream_bytes_used(&stream));
}
