#include "host/event_outbox.h"

#include <inttypes.h>
#include <sodium.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { NUMBER_DIGITS_MAX = 18 };

void outbox_init(Outbox *outbox) {
    uint8_t run[OUTBOX_RUN_DIGITS / 2];
    randombytes_buf(run, sizeof run);
    *outbox = (Outbox){0};
    sodium_bin2hex(outbox->run, sizeof outbox->run, run, sizeof run);
}

static void drop_oldest(Outbox *outbox) {
    char *event = outbox->events[++outbox->dropped % OUTBOX_EVENTS_MAX];
    outbox->bytes -= strlen(event);
    free(event);
}

void outbox_free(Outbox *outbox) {
    while (outbox->dropped < outbox->newest)
        drop_oldest(outbox);
    free(outbox->events);
}

static void put_id(JsonWriter *writer, const char *key, const Outbox *outbox, uint64_t number) {
    char id[OUTBOX_RUN_DIGITS + 32];
    snprintf(id, sizeof id, "%s-%" PRIu64, outbox->run, number);
    json_put_text(writer, key, id);
}

// NULL when out of memory.
static char *describe(const Outbox *outbox, const Emission *emission) {
    char *text = NULL;
    size_t size;
    JsonWriter writer = {open_memstream(&text, &size)};
    if (!writer.out) return NULL;
    json_open_object(&writer, NULL);
    put_id(&writer, "id", outbox, outbox->newest + 1);
    json_put_integer(&writer, "time", time(NULL));
    json_put_text(&writer, "room", emission->room);
    json_put_text(&writer, "mode", emission->mode);
    json_put_text(&writer, "level", emission->level);
    json_put_text(&writer, "type", emission->type);
    json_put_raw(&writer, "data", emission->data);
    json_close_object(&writer);
    if (fclose(writer.out) != 0) {
        free(text);
        return NULL;
    }
    text[size - 1] = '\0'; // in place of the line's end
    return text;
}

bool outbox_add(Outbox *outbox, const Emission *emission) {
    if (!outbox->events) outbox->events = calloc(OUTBOX_EVENTS_MAX, sizeof(char *));
    char *event = outbox->events ? describe(outbox, emission) : NULL;
    if (!event) return false;
    outbox->bytes += strlen(event);
    while (outbox->newest - outbox->dropped == OUTBOX_EVENTS_MAX || outbox->bytes > OUTBOX_BYTES_MAX)
        drop_oldest(outbox);
    outbox->events[++outbox->newest % OUTBOX_EVENTS_MAX] = event;
    if (outbox->on_event) outbox->on_event(outbox->context);
    return true;
}

bool outbox_resume(Outbox *outbox, const char *id, OutboxCursor *cursor) {
    *cursor = (OutboxCursor){0};
    if (!*id) return true;
    if (strspn(id, "0123456789abcdef") != OUTBOX_RUN_DIGITS || id[OUTBOX_RUN_DIGITS] != '-') return false;
    const char *number = id + OUTBOX_RUN_DIGITS + 1;
    size_t digits = strspn(number, "0123456789");
    if (digits == 0 || digits > NUMBER_DIGITS_MAX || number[digits]) return false;
    cursor->restarted = memcmp(id, outbox->run, OUTBOX_RUN_DIGITS) != 0;
    if (!cursor->restarted) cursor->after = strtoull(number, NULL, 10);
    if (cursor->after > outbox->newest) return false;
    if (cursor->after > outbox->delivered) outbox->delivered = cursor->after;
    return true;
}

void outbox_write_page(const Outbox *outbox, OutboxCursor cursor, JsonWriter *writer) {
    uint64_t last = cursor.after > outbox->dropped ? cursor.after : outbox->dropped;
    json_put_bool(writer, "restarted", cursor.restarted);
    json_put_integer(writer, "missed", (int64_t)(last - cursor.after));
    json_open_list(writer, "events");
    for (int i = 0; i < OUTBOX_PAGE_EVENTS_MAX && last < outbox->newest; i++)
        json_put_raw(writer, NULL, outbox->events[++last % OUTBOX_EVENTS_MAX]);
    json_close_list(writer);
    put_id(writer, "next", outbox, last);
}
