// The records, in memory and in the order of their keys.
#pragma once

#include "content/error.h"
#include "content/json_writer.h"
#include "store/record.h"

// Zeroed, it is empty.
typedef struct {
    StoredRecord **records;
    uint32_t count;
    size_t bytes;
} RecordTable;

void record_table_free(RecordTable *table);

// NULL if there is none.
const StoredRecord *record_table_find(const RecordTable *table, const char *key);
// Takes them all, in place of any with the same keys, which must differ from each other. If they do not fit
// it frees them, and changes nothing.
bool record_table_put(RecordTable *table, StoredRecord *const *records, uint32_t count, Error *error);
void record_table_remove(RecordTable *table, const char *key);

// As {"key": ..., "value": ...}.
void record_write(JsonWriter *writer, const StoredRecord *record);
// The answer to RECORD_LIST.
void record_table_list(const RecordTable *table, const RecordQuery *query, JsonWriter *writer);
