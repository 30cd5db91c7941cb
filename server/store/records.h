// What a mode keeps: JSON values, each under a key.
#pragma once

#include "base/json_writer.h"

enum {
    RECORD_KEY_MAX = 200, // bytes, as is the next
    RECORD_VALUE_MAX = 4096,
    RECORDS_MAX = 100000,
    RECORDS_BYTES_MAX = 16 << 20, // of all keys and values
    RECORDS_LISTED_MAX = 100,
};

typedef enum { RECORD_GET, RECORD_SET, RECORD_ADD, RECORD_MIN, RECORD_MAX, RECORD_LIST } RecordVerb;

typedef enum { RECORDS_BY_KEY, RECORDS_LOWEST_FIRST, RECORDS_HIGHEST_FIRST } RecordOrder;

typedef struct {
    RecordVerb verb;
    char key[RECORD_KEY_MAX + 1]; // for a list, what the keys begin with
    double number;                // to add or compare
    RecordOrder order;            // of a list, as is the count. By value, it has only numbers
    uint32_t count;
    bool is_void; // a change is answered as for a new record, and is not stored
} RecordQuery;

typedef struct Database Database;

// `value` is the JSON to set, or empty to remove. The answer is the record as it then is, or the list.
void records_query(Database *database, const RecordQuery *query, const char *value, JsonWriter *answer);

// For many at once: put each, and then check. That refuses if the records have outgrown their limits.
void records_put(Database *database, const char *key, const char *value);
void records_check_limits(Database *database);

// Each as {"key": ..., "value": ...}, in the order of their keys.
void records_write_all(Database *database, JsonWriter *writer);
