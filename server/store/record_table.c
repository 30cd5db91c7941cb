#include "store/record_table.h"

#include <stdlib.h>
#include <string.h>

#include "content/text.h"

StoredRecord *record_create(const char *key, const char *value) {
    size_t key_size = strlen(key) + 1, value_size = strlen(value) + 1;
    StoredRecord *record = malloc(sizeof *record + key_size + value_size);
    if (!record) return NULL;
    memcpy(record->key, key, key_size);
    record->value = memcpy(record->key + key_size, value, value_size);
    if (!text_read_number(&value, &record->number)) record->number = NAN;
    return record;
}

static size_t size_of(const StoredRecord *record) {
    return record ? strlen(record->key) + strlen(record->value) : 0;
}

void record_table_free(RecordTable *table) {
    for (uint32_t i = 0; i < table->count; i++)
        free(table->records[i]);
    free(table->records);
}

// Of the first whose key is not before that one.
static uint32_t place_of(const RecordTable *table, const char *key) {
    uint32_t low = 0, high = table->count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (strcmp(table->records[middle]->key, key) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool is_at(const RecordTable *table, uint32_t place, const char *key) {
    return place < table->count && strcmp(table->records[place]->key, key) == 0;
}

const StoredRecord *record_table_find(const RecordTable *table, const char *key) {
    uint32_t place = place_of(table, key);
    return is_at(table, place, key) ? table->records[place] : NULL;
}

static bool make_room(RecordTable *table, StoredRecord *const *records, uint32_t added, Error *error) {
    if (!table->records) table->records = malloc(RECORDS_MAX * sizeof(StoredRecord *));
    size_t count = table->count, bytes = table->bytes;
    for (uint32_t i = 0; i < added; i++) {
        if (!records[i] || !table->records) return FAIL(error, "out of memory");
        const StoredRecord *replaced = record_table_find(table, records[i]->key);
        count += !replaced;
        bytes += size_of(records[i]) - size_of(replaced);
    }
    return (count <= RECORDS_MAX && bytes <= RECORDS_BYTES_MAX) ||
           FAIL(error, "the records are full: the limits are %d of them, and %d MiB", RECORDS_MAX,
                RECORDS_BYTES_MAX >> 20);
}

static void insert(RecordTable *table, StoredRecord *record) {
    uint32_t place = place_of(table, record->key);
    StoredRecord **at = &table->records[place];
    if (is_at(table, place, record->key)) {
        table->bytes -= size_of(*at);
        free(*at);
    } else {
        memmove(at + 1, at, (table->count++ - place) * sizeof(StoredRecord *));
    }
    *at = record;
    table->bytes += size_of(record);
}

bool record_table_put(RecordTable *table, StoredRecord *const *records, uint32_t count, Error *error) {
    bool fits = make_room(table, records, count, error);
    for (uint32_t i = 0; i < count; i++) {
        if (fits)
            insert(table, records[i]);
        else
            free(records[i]);
    }
    return fits;
}

void record_table_remove(RecordTable *table, const char *key) {
    uint32_t place = place_of(table, key);
    if (!is_at(table, place, key)) return;
    StoredRecord **at = &table->records[place];
    table->bytes -= size_of(*at);
    free(*at);
    memmove(at, at + 1, (--table->count - place) * sizeof(StoredRecord *));
}

void record_write(JsonWriter *writer, const StoredRecord *record) {
    json_open_object(writer, NULL);
    json_put_text(writer, "key", record->key);
    json_put_raw(writer, "value", record->value);
    json_close_object(writer);
}

static bool outranks(const StoredRecord *a, const StoredRecord *b, RecordOrder order) {
    return order == RECORDS_LOWEST_FIRST ? a->number < b->number
                                         : order == RECORDS_HIGHEST_FIRST && a->number > b->number;
}

void record_table_list(const RecordTable *table, const RecordQuery *query, JsonWriter *writer) {
    const StoredRecord *chosen[RECORDS_LISTED_MAX + 1];
    uint32_t count = 0, wanted = (uint32_t)min_of(query->count, RECORDS_LISTED_MAX);
    size_t prefix = strlen(query->key);
    for (uint32_t i = place_of(table, query->key); i < table->count; i++) {
        const StoredRecord *record = table->records[i];
        bool by_key = query->order == RECORDS_BY_KEY;
        if (strncmp(record->key, query->key, prefix) != 0 || (by_key && count == wanted)) break;
        if (!by_key && isnan(record->number)) continue;
        uint32_t rank = count;
        for (; rank > 0 && outranks(record, chosen[rank - 1], query->order); rank--)
            chosen[rank] = chosen[rank - 1];
        chosen[rank] = record;
        count += count < wanted;
    }
    json_open_list(writer, NULL);
    for (uint32_t i = 0; i < count; i++)
        record_write(writer, chosen[i]);
    json_close_list(writer);
}
