// What scripts ask of the front thread: records, emitted events and another level.
#include <stdlib.h>

#include "host/server.h"

typedef struct {
    Server *server;
    ScriptAddress to;
    Bytes answer;
} PendingQuery;

static void on_saved(void *context, const char *failure) {
    PendingQuery *pending = context;
    Error error;
    if (failure) error_set(&error, "a record holds until the server stops, but was not saved: %s", failure);
    server_answer_script(pending->server, pending->to, pending->answer.data, failure ? error.message : NULL);
    bytes_free(&pending->answer);
    free(pending);
}

// A read waits behind the writes too, so that answers come in the order of their questions.
static void query_records(Server *server, const ScriptRequest *request, const char *json) {
    Error error = {"out of memory"};
    PendingQuery *pending = calloc(1, sizeof *pending);
    JsonWriter writer = {pending ? open_memstream(&pending->answer.data, &pending->answer.size) : NULL};
    bool done = writer.out && store_query(server->store, &request->query, json, &writer, &error);
    if (writer.out) done &= fclose(writer.out) == 0;
    if (done) {
        pending->server = server;
        pending->to = request->from;
        store_save(server->store, on_saved, pending);
        return;
    }
    server_answer_script(server, request->from, "", error.message);
    if (pending) bytes_free(&pending->answer);
    free(pending);
}

static void emit(Server *server, const ScriptRequest *request, const char *type, const char *json) {
    char room[ROOM_NAME_MAX + 1];
    lobby_room_name(request->from.room, room);
    if (!outbox_add(&server->outbox, &(Emission){room, request->mode, request->level, type, json}))
        log_error(server->log, "there is no memory for an emitted event");
}

void scripts_on_request(void *owner, const void *letter, size_t size) {
    (void)size;
    Server *server = owner;
    const ScriptRequest *request = letter;
    const char *name = request->texts, *json = name + strlen(name) + 1;
    switch (request->type) {
    case REQUEST_RECORD: query_records(server, request, json); break;
    case REQUEST_EMIT: emit(server, request, name, json); break;
    case REQUEST_LEVEL: server_change_room_level(server, request->from, name, request->restart); break;
    }
}
