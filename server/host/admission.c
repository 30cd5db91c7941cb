// A caller's way into a room, and the tokens that vouch for one.
#include <time.h>

#include "host/server.h"

Verdict server_take_call(Server *server, const Caller *caller) {
    Verdict verdict = server->stopping
                          ? (Verdict){VERDICT_REFUSE, CLOSE_SHUTDOWN}
                          : lobby_judge(server->lobby, caller, (Now){steady_seconds(), time(NULL)});
    Worker *called = server->workers[caller->link.worker].worker,
           *chosen = server_worker_of(server, verdict.room);
    if (verdict.type == VERDICT_REFUSE) {
        server->tally.refusals[verdict.refusal]++;
        report_refusal(server->log, &server->report.refusals_quiet_until_ns, caller->address,
                       verdict.refusal);
        if (!caller->link.relayed) worker_turn_away(called, (Closing){caller->link, verdict.refusal});
    } else if (verdict.type == VERDICT_REDIRECT) {
        uint16_t step = worker_address(chosen).port - worker_address(called).port;
        worker_turn_away(called, (Closing){caller->link, UDP_REDIRECT | step});
    } else {
        Admission admission = {caller->link, verdict.room, verdict.member, verdict.type == VERDICT_RESUME,
                               caller->hello};
        memcpy(admission.id, roster_find(&server->lobby->roster, verdict.member)->id, sizeof admission.id);
        worker_admit(chosen, &admission);
    }
    return verdict;
}

bool server_make_token(const Server *server, const char *player_id, const char *room, int64_t seconds,
                       char text[CONNECT_TOKEN_MAX + 1], Error *error) {
    uint32_t index;
    if (!player_id[0] || strlen(player_id) > PLAYER_ID_MAX)
        return FAIL(error, "a player's id has 1 to %d bytes", PLAYER_ID_MAX);
    if (room[0] && !lobby_find_room(server->lobby, room, &index))
        return FAIL(error, "there is no room \"%s\": they are named 1 to %u", room,
                    server->lobby->shape.rooms);
    ConnectToken token = {time(NULL) + seconds};
    randombytes_buf(token.nonce, sizeof token.nonce);
    memcpy(token.server_key, server->key.public_key, KEY_BYTES);
    snprintf(token.player_id, sizeof token.player_id, "%s", player_id);
    snprintf(token.room, sizeof token.room, "%s", room);
    connect_token_write(&token, &server->key, text);
    return true;
}
