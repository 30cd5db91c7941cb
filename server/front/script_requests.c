#include "front/script_requests.h"

#include <inttypes.h>
#include <stdlib.h>
#include <time.h>

#include "front/setups.h"

#define SECONDS_PER_OVERFLOW_LINE 60.0

typedef struct {
    StoreJob job;
    Server *server;
    ScriptRequest *request; // follows this struct
    int64_t time;
    Bytes answer;
    int64_t events_dropped;
} ScriptJob;

static const char *json_of(const ScriptRequest *request) {
    return request->texts + strlen(request->texts) + 1;
}

static void run_query(StoreJob *job, Database *database) {
    ScriptJob *own = (ScriptJob *)job;
    bytes_free(&own->answer);
    JsonWriter writer = {open_memstream(&own->answer.data, &own->answer.size)};
    if (writer.out) records_query(database, &own->request->query, json_of(own->request), &writer);
    if (!writer.out || fclose(writer.out) != 0) database_refuse(database, "out of memory");
}

static void answer_query(StoreJob *job, const char *refusal) {
    ScriptJob *own = (ScriptJob *)job;
    server_answer_script(own->server, own->request->from, own->answer.data, refusal);
    bytes_free(&own->answer);
    free(own);
}

static void run_emit(StoreJob *job, Database *database) {
    ScriptJob *own = (ScriptJob *)job;
    const ScriptRequest *request = own->request;
    char room[ROOM_NAME_MAX + 1];
    room_name_from_index(request->from.room, room);
    own->events_dropped = events_add(database, &(Emission){own->time, room, request->mode, request->level,
                                                           request->texts, json_of(request)});
}

static void finish_emit(StoreJob *job, const char *refusal) {
    ScriptJob *own = (ScriptJob *)job;
    Server *server = own->server;
    int64_t dropped = refusal ? 1 : own->events_dropped;
    server->events_dropped += dropped;
    if (refusal) {
        Error error;
        error_set(&error, "an emitted event was lost: %s", refusal);
        server_answer_script(server, own->request->from, NULL, error.message);
    } else if (dropped &&
               pace_allows(&server->overflow_lines, steady_seconds(), SECONDS_PER_OVERFLOW_LINE, 1)) {
        log_error(server->log,
                  "no backend takes the emitted events, so the oldest make way: %" PRIu64
                  " so far. The limits are %d events and %d MiB",
                  server->events_dropped, EVENTS_KEPT_MAX, EVENTS_BYTES_MAX >> 20);
    }
    free(own);
}

// A read waits behind the writes too, so that answers come in the order of their questions.
static void submit(Server *server, const ScriptRequest *request, size_t size) {
    bool emits = request->type == REQUEST_EMIT;
    RecordVerb verb = request->query.verb;
    ScriptJob *own = malloc(sizeof *own + sizeof *request + size);
    if (!own) {
        server_answer_script(server, request->from, NULL, "out of memory");
        return;
    }
    *own = (ScriptJob){{emits ? run_emit : run_query, emits ? finish_emit : answer_query, sizeof *own + size,
                        !emits && (verb == RECORD_GET || verb == RECORD_LIST)},
                       server,
                       memcpy(own + 1, request, size),
                       time(NULL)};
    if (server->data_dir || own->job.only_reads)
        store_submit(server->store, &own->job);
    else
        store_turn_down(server->store, &own->job, "the server has no data folder. Name one with --data-dir");
}

void scripts_on_request(void *owner, const void *message, size_t size) {
    const ScriptRequest *request = message;
    if (request->type == REQUEST_LEVEL)
        server_change_room_level(owner, request->from, request->texts, request->restart);
    else
        submit(owner, request, size);
}
