#include "admin/event_stream.h"

#include <stdlib.h>

#include "admin/api_call.h"
#include "base/text.h"

// It looks rather than asks to be told, since another server may be the one that emits.
enum { WAIT_SECONDS_MAX = 60, LOOK_INTERVAL_MS = 25 };

static void answer(Server *server, const EventReader *reader) {
    ApiCall call = {server, reader->request};
    events_write_page(store_reader(server->store), reader->cursor, api_open(&call));
    api_finish_reading(&call);
}

static void answer_those_due(EventReaders *readers, uint64_t now_ms) {
    int64_t newest = server_event_stream(readers->server).newest;
    for (uint32_t i = readers->count; i-- > 0;) {
        if (readers->waiting[i].until_ms > now_ms && readers->waiting[i].cursor.after >= newest) continue;
        answer(readers->server, &readers->waiting[i]);
        readers->waiting[i] = readers->waiting[--readers->count];
    }
    if (readers->count == 0) uv_timer_stop(&readers->timer);
}

static void on_timer(uv_timer_t *timer) {
    answer_those_due(timer->data, uv_now(timer->loop));
}

void event_readers_open(EventReaders *readers, Server *server) {
    *readers = (EventReaders){server};
    uv_timer_init(&server->loop, &readers->timer);
    readers->timer.data = readers;
}

void event_readers_close(EventReaders *readers) {
    answer_those_due(readers, UINT64_MAX);
    uv_close((uv_handle_t *)&readers->timer, NULL);
}

typedef struct {
    StoreJob job;
    int64_t up_to;
} Delivery;

static void run_delivery(StoreJob *job, Database *database) {
    events_deliver(database, ((Delivery *)job)->up_to);
}

static void finish_delivery(StoreJob *job, const char *refusal) {
    (void)refusal;
    free(job);
}

static void note_delivery(EventReaders *readers, int64_t up_to) {
    Delivery *delivery = up_to > readers->delivered ? malloc(sizeof *delivery) : NULL;
    if (!delivery) return;
    *delivery = (Delivery){{run_delivery, finish_delivery}, readers->delivered = up_to};
    store_submit(readers->server->store, &delivery->job);
}

typedef struct {
    char parts[sizeof(HttpHead){0}.query];
    const char *after;
    double wait;
    bool peeks;
} EventQuery;

static bool read_wait(const char *text, double *wait) {
    return text_read_number(&text, wait) && !*text && *wait >= 0 && *wait <= WAIT_SECONDS_MAX;
}

// False, with the request answered, if it makes no sense.
static bool read_query(HttpRequest *request, EventQuery *query) {
    *query = (EventQuery){.after = ""};
    memcpy(query->parts, http_head(request)->query, sizeof query->parts);
    for (char *rest, *part = strtok_r(query->parts, "&", &rest); part; part = strtok_r(NULL, "&", &rest)) {
        if (strncmp(part, "after=", strlen("after=")) == 0) {
            query->after = part + strlen("after=");
        } else if (strcmp(part, "peek=1") == 0) {
            query->peeks = true;
        } else if (strncmp(part, "wait=", strlen("wait=")) != 0 ||
                   !read_wait(part + strlen("wait="), &query->wait)) {
            http_reply_error(request, 400,
                             "expected after=ID, peek=1 or wait=SECONDS, from 0 to %d; found \"%s\"",
                             WAIT_SECONDS_MAX, part);
            return false;
        }
    }
    return true;
}

void event_readers_serve(EventReaders *readers, HttpRequest *request) {
    Server *server = readers->server;
    EventQuery query;
    if (!read_query(request, &query)) return;
    EventStream stream = server_event_stream(server);
    if (!stream.name[0]) {
        http_reply_error(request, 503, "the database cannot be read");
        return;
    }
    if (stream.delivered > readers->delivered) readers->delivered = stream.delivered;
    EventReader reader = {request, .until_ms = uv_now(&server->loop) + (uint64_t)(query.wait * 1000)};
    // A backend starts at what none has taken, and an operator sees all that is kept.
    if (!event_cursor_read(&stream, query.after, query.peeks ? stream.dropped : readers->delivered,
                           &reader.cursor)) {
        http_reply_error(request, 400,
                         "after: expected an event's \"id\" or an answer's \"next\", found \"%s\"",
                         query.after);
        return;
    }
    if (reader.cursor.known && !query.peeks) note_delivery(readers, reader.cursor.after);
    if (query.wait == 0 || reader.cursor.restarted || reader.cursor.after < stream.newest ||
        server->stopping) {
        answer(server, &reader);
        return;
    }
    // One whose client has gone keeps its place to the end of its wait, so the newcomer must win.
    if (readers->count == EVENT_READERS_MAX) answer_those_due(readers, readers->waiting[0].until_ms);
    readers->waiting[readers->count++] = reader;
    uv_timer_start(&readers->timer, on_timer, LOOK_INTERVAL_MS, LOOK_INTERVAL_MS);
}
