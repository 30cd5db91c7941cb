// What a mode keeps: JSON values, each under a key.
#pragma once

#include <stdint.h>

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
} RecordQuery;

typedef struct {
    double number; // NaN unless the value is a number
    const char *value;
    char key[]; // and then the value
} StoredRecord;

// From malloc. `value` is JSON. NULL when out of memory.
StoredRecord *record_create(const char *key, const char *value);
