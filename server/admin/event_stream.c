#include "admin/event_stream.h"

#include "admin/api_call.h"
#include "content/text.h"

enum { WAIT_SECONDS_MAX = 60, TIMER_MS = 100 };

static void answer(Server *server, const EventReader *reader) {
    ApiCall call = {server, reader->request};
    outbox_write_page(&server->outbox, reader->cursor, api_open(&call));
    api_finish(&call);
}

static void answer_readers(EventStream *stream, uint64_t waiting_until_ms) {
    for (uint32_t i = stream->reader_count; i-- > 0;) {
        if (stream->readers[i].until_ms > waiting_until_ms) continue;
        answer(stream->server, &stream->readers[i]);
        stream->readers[i] = stream->readers[--stream->reader_count];
    }
    if (stream->reader_count == 0) uv_timer_stop(&stream->timer);
}

static void on_timer(uv_timer_t *timer) {
    answer_readers(timer->data, uv_now(timer->loop));
}

static void on_event(void *stream) {
    answer_readers(stream, UINT64_MAX);
}

void event_stream_open(EventStream *stream, Server *server) {
    *stream = (EventStream){server};
    uv_timer_init(&server->loop, &stream->timer);
    stream->timer.data = server->outbox.context = stream;
    server->outbox.on_event = on_event;
}

void event_stream_close(EventStream *stream) {
    answer_readers(stream, UINT64_MAX);
    stream->server->outbox.on_event = NULL;
    uv_close((uv_handle_t *)&stream->timer, NULL);
}

// False, with the request answered, if it makes no sense.
static bool read_query(Outbox *outbox, EventReader *reader, double *wait) {
    char query[sizeof http_head(reader->request)->query], *rest;
    memcpy(query, http_head(reader->request)->query, sizeof query);
    const char *after = "";
    for (char *part = strtok_r(query, ",", &rest); part; part = strtok_r(NULL, ",", &rest)) {
        const char *value = part + strcspn(part, "=");
        value += *value == '=';
        if (strncmp(part, "after=", strlen("after=")) == 0) {
            after = value;
        } else if (strncmp(part, "wait=", strlen("wait=")) != 0 || !text_read_number(&value, wait) ||
                   *value || *wait < 0 || *wait > WAIT_SECONDS_MAX) {
            http_reply_error(reader->request, 400,
                             "expected after=ID or wait=SECONDS, from 0 to %d; found \"%s\"",
                             WAIT_SECONDS_MAX, part);
            return false;
        }
    }
    if (outbox_resume(outbox, after, &reader->cursor)) return true;
    http_reply_error(reader->request, 400,
                     "after: expected an event's \"id\" or an answer's \"next\", found \"%s\"", after);
    return false;
}

void event_stream_read(EventStream *stream, HttpRequest *request) {
    Server *server = stream->server;
    EventReader reader = {request};
    double wait = 0;
    if (!read_query(&server->outbox, &reader, &wait)) return;
    if (wait == 0 || reader.cursor.restarted || reader.cursor.after < server->outbox.newest ||
        server->stopping) {
        answer(server, &reader);
    } else {
        // One whose client has gone keeps its place to the end of its wait, so the newcomer must win.
        if (stream->reader_count == EVENT_READERS_MAX) answer_readers(stream, stream->readers[0].until_ms);
        reader.until_ms = uv_now(&server->loop) + (uint64_t)(wait * 1000);
        stream->readers[stream->reader_count++] = reader;
        uv_timer_start(&stream->timer, on_timer, TIMER_MS, TIMER_MS);
    }
    server_continue_drain(server);
}
