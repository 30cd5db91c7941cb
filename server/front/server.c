#include "front/server.h"

// Four statuses.
#define HEALTHY_SILENCE_NS UINT64_C(1000000000)

#define SECONDS_PER_REFUSAL_LINE 5.0

enum { BURST_REFUSAL_LINES = 20 };

void server_dismiss(Server *server, const Member *member, CloseReason reason, const char *why) {
    Dismissal dismissal = {member->room, member->number, reason};
    snprintf(dismissal.why, sizeof dismissal.why, "%s", why);
    worker_dismiss(server_worker_of(server, member->room), dismissal);
}

void server_say(Server *server, const char *text) {
    log_event(server->log, LOG_INFO, (LogField[]){{"text", text}, {0}}, "the operator said");
    for (uint32_t i = 0; i < server->worker_count; i++)
        worker_say(server->workers[i].worker, text);
}

// A failure that no function awaits is logged here, since its run may be over by now.
void server_answer_script(Server *server, ScriptAddress to, const char *json, const char *failure) {
    if (to.ticket) worker_answer_script(server_worker_of(server, to.room), to, json, failure);
    if (to.ticket || !failure) return;
    server->counters.scripts.errors++;
    server->refused_at_stop += server->stopping;
    char room[ROOM_NAME_MAX + 1];
    room_name_from_index(to.room, room);
    if (pace_allows(&server->refusal_lines, steady_seconds(), SECONDS_PER_REFUSAL_LINE, BURST_REFUSAL_LINES))
        log_event(server->log, LOG_ERROR, (LogField[]){{"room", room}, {0}}, "script: %s", failure);
}

bool server_tell_scripts(Server *server, uint32_t room, const char *name, const char *json) {
    if (room != EVERY_ROOM) return worker_tell_scripts(server_worker_of(server, room), room, name, json);
    bool taken = true;
    for (uint32_t i = 0; i < server->worker_count; i++)
        taken &= worker_tell_scripts(server->workers[i].worker, room, name, json);
    return taken;
}

bool server_is_healthy(const Server *server) {
    for (uint32_t i = 0; i < server->worker_count; i++)
        if (uv_hrtime() - server->workers[i].heard_ns > HEALTHY_SILENCE_NS) return false;
    return !server->stopping;
}

Counters server_counters(const Server *server) {
    Counters sum = server->counters;
    for (uint32_t i = 0; i < server->worker_count; i++)
        counters_add(&sum, &server->workers[i].counters);
    return sum;
}

EventStream server_event_stream(const Server *server) {
    Database *reader = store_reader(server->store);
    EventStream stream = events_stream(reader);
    database_check(reader, &(Error){0});
    return stream;
}
