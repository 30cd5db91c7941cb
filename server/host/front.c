// The front thread's part in the matches: letters from workers, and the operator's commands to them.
#include <time.h>

#include "content/text.h"
#include "host/server.h"

// Four statuses.
#define HEALTHY_SILENCE_NS UINT64_C(1000000000)

Worker *server_worker_of(const Server *server, uint32_t room) {
    return server->workers[lobby_worker_of(server->lobby, room)].worker;
}

static double steady_seconds(void) {
    return (double)uv_hrtime() / 1e9;
}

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

static void on_call(void *server, const void *caller, size_t size) {
    (void)size;
    server_take_call(server, caller);
}

static void on_notice(void *owner, const void *letter, size_t size) {
    (void)size;
    Server *server = owner;
    const SeatNotice *notice = letter;
    Member *member = roster_find(&server->lobby->roster, notice->member);
    if (!member) return;
    if (notice->type == NOTICE_SEATED) {
        member->seated = true;
        memcpy(member->name, notice->name, sizeof member->name);
        memcpy(member->resume_token, notice->resume_token, RESUME_TOKEN_BYTES);
    }
    server->tally.joins += notice->type == NOTICE_JOINED;
    if (notice->type == NOTICE_LEFT && notice->detail < CLOSE_REASONS)
        server->tally.departures[notice->detail]++;
    report_notice(server->log, member, notice);
    if (notice->type != NOTICE_VACATED) return;
    roster_remove(&server->lobby->roster, member);
    server_continue_drain(server);
}

static void on_status(void *owner, const void *letter, size_t size) {
    Server *server = owner;
    const WorkerStatus *status = letter;
    server->workers[status->worker].tally = status->tally;
    server->workers[status->worker].heard_ns = uv_hrtime();
    server->lobby->overloaded[status->worker] = status->overloaded;
    for (size_t i = 0; i < (size - sizeof *status) / sizeof(SeatReport); i++) {
        Member *member = roster_find(&server->lobby->roster, status->seats[i].member);
        if (member) member->report = status->seats[i];
    }
    report_longest_tick(&server->report, status->longest_tick_ns);
    if (!report_is_due(&server->report, (uint32_t)server->config->settings.status)) return;
    Tally tally = server_tally(server);
    report_status(server->log, &server->report, &tally);
}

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

static void on_query(void *owner, const void *letter, size_t size) {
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

Front front_errands(Server *server) {
    return (Front){server->mailbox,
                   on_call,
                   on_notice,
                   on_status,
                   on_query,
                   relay_on_message,
                   relay_on_closing,
                   scripts_on_request,
                   drain_on_scripts_stopped};
}

bool server_is_healthy(const Server *server) {
    for (uint32_t i = 0; i < server->worker_count; i++)
        if (uv_hrtime() - server->workers[i].heard_ns > HEALTHY_SILENCE_NS) return false;
    return !server->stopping;
}

Tally server_tally(const Server *server) {
    Tally sum = server->tally;
    for (uint32_t i = 0; i < server->worker_count; i++)
        tally_add(&sum, &server->workers[i].tally);
    return sum;
}

void server_dismiss(Server *server, const Member *member, CloseReason reason) {
    worker_dismiss(server_worker_of(server, member->room), (Dismissal){member->room, member->number, reason});
}

void server_say(Server *server, const char *text) {
    log_event(server->log, LOG_INFO, (LogField[]){{"text", text}, {0}}, "the operator said");
    for (uint32_t i = 0; i < server->worker_count; i++)
        worker_say(server->workers[i].worker, text);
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
