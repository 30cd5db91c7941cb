#include "store/events.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"

enum { NUMBER_DIGITS_MAX = 18 };

static EventStream stream_from(sqlite3_stmt *row) {
    EventStream stream = {"", sqlite3_column_int64(row, 1), sqlite3_column_int64(row, 2),
                          sqlite3_column_int64(row, 3)};
    snprintf(stream.name, sizeof stream.name, "%s", sql_text(row, 0));
    return stream;
}

#define SELECT_STREAM "SELECT name, newest, delivered, dropped FROM stream"

EventStream events_stream(Database *database) {
    EventStream stream = {""};
    SQL_FOR_EACH (row, database, SELECT_STREAM)
        stream = stream_from(row);
    return stream;
}

static void put_id(JsonWriter *writer, const char *key, const EventStream *stream, int64_t number) {
    char id[STREAM_NAME_DIGITS + 32];
    snprintf(id, sizeof id, "%s-%" PRId64, stream->name, number);
    json_put_text(writer, key, id);
}

// False when out of memory.
static bool describe(const EventStream *stream, const Emission *emission, Bytes *text) {
    JsonWriter writer = {open_memstream(&text->data, &text->size)};
    if (!writer.out) return false;
    json_open_object(&writer, NULL);
    put_id(&writer, "id", stream, stream->newest + 1);
    json_put_integer(&writer, "time", emission->time);
    json_put_text(&writer, "room", emission->room);
    json_put_text(&writer, "mode", emission->mode);
    json_put_text(&writer, "level", emission->level);
    json_put_text(&writer, "type", emission->type);
    json_put_raw(&writer, "data", emission->data);
    json_close_object(&writer);
    if (fclose(writer.out) != 0) return false;
    text->data[text->size - 1] = '\0'; // in place of the line's end
    return true;
}

int64_t events_add(Database *database, const Emission *emission) {
    EventStream before = events_stream(database);
    Bytes text = {0};
    if (!describe(&before, emission, &text)) database_refuse(database, "out of memory");
    sql_run(database, (Sql){"INSERT INTO events (number, body) VALUES (?, ?)",
                            {SQL_INTEGER(before.newest + 1), SQL_TEXT(text.data)}});
    bytes_free(&text);
    while (sql_run(database, (Sql){"DELETE FROM events WHERE number ="
                                   " (SELECT dropped + 1 FROM stream WHERE newest - dropped > ? OR bytes > ?)"
                                   " RETURNING 1",
                                   {SQL_INTEGER(EVENTS_KEPT_MAX), SQL_INTEGER(EVENTS_BYTES_MAX)}}))
        continue;
    EventStream after = events_stream(database);
    return events_waiting(&before) + 1 - events_waiting(&after);
}

void events_deliver(Database *database, int64_t up_to) {
    sql_run(database, (Sql){"UPDATE stream SET delivered = ?1 WHERE delivered < ?1", {SQL_INTEGER(up_to)}});
}

bool event_cursor_read(const EventStream *stream, const char *id, int64_t start, EventCursor *cursor) {
    *cursor = (EventCursor){start};
    if (!*id) return true;
    if (strspn(id, "0123456789abcdef") != STREAM_NAME_DIGITS || id[STREAM_NAME_DIGITS] != '-') return false;
    const char *digits = id + STREAM_NAME_DIGITS + 1;
    size_t length = strspn(digits, "0123456789");
    if (length == 0 || length > NUMBER_DIGITS_MAX || digits[length]) return false;
    int64_t number = strtoll(digits, NULL, 10);
    // A number from the future means that an older copy of the file has been put back.
    cursor->known = memcmp(id, stream->name, STREAM_NAME_DIGITS) == 0 && number <= stream->newest;
    cursor->restarted = !cursor->known;
    if (cursor->known) cursor->after = number;
    return true;
}

// The outer loop has one turn. It holds the snapshot, so that the events match the stream.
void events_write_page(Database *database, EventCursor cursor, JsonWriter *writer) {
    SQL_FOR_EACH (head, database, SELECT_STREAM) {
        EventStream stream = stream_from(head);
        int64_t last = cursor.after > stream.dropped ? cursor.after : stream.dropped;
        json_put_bool(writer, "restarted", cursor.restarted);
        json_put_integer(writer, "missed", last - cursor.after);
        json_open_list(writer, "events");
        SQL_FOR_EACH (row, database,
                      "SELECT number, body FROM events WHERE number > ? ORDER BY number LIMIT ?",
                      {SQL_INTEGER(last), SQL_INTEGER(EVENTS_PER_PAGE_MAX)}) {
            last = sqlite3_column_int64(row, 0);
            json_put_raw(writer, NULL, sql_text(row, 1));
        }
        json_close_list(writer);
        put_id(writer, "next", &stream, last);
    }
}
