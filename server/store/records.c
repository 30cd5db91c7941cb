#include "store/records.h"

#include "store/database.h"

// The arithmetic is in the statement, so servers that share the file cannot overwrite each other's.
#define COMBINE(number)                                                                                      \
    "INSERT INTO records (key, value) VALUES (?1, as_json(?2, ?1))"                                          \
    " ON CONFLICT DO UPDATE SET value = as_json(" number ", ?1)"

// No UTF-8 holds the byte 0xff, so every key that begins with ?1 sorts before it.
#define LIST(order)                                                                                          \
    "SELECT key, value FROM records WHERE key >= ?1 AND key < ?1 || CAST(x'ff' AS TEXT)" order " LIMIT ?2"
#define BY_NUMBER(direction) " AND as_number(value) NOT NULL ORDER BY as_number(value)" direction ", key"

static const char *const COMBINATIONS[] = {[RECORD_ADD] = COMBINE("as_number(value) + ?2"),
                                           [RECORD_MIN] = COMBINE("min(as_number(value), ?2)"),
                                           [RECORD_MAX] = COMBINE("max(as_number(value), ?2)")};

static const char *const LISTS[] = {[RECORDS_BY_KEY] = LIST(" ORDER BY key"),
                                    [RECORDS_LOWEST_FIRST] = LIST(BY_NUMBER("")),
                                    [RECORDS_HIGHEST_FIRST] = LIST(BY_NUMBER(" DESC"))};

void records_put(Database *database, const char *key, const char *value) {
    sql_run(database,
            (Sql){"INSERT INTO records (key, value) VALUES (?1, ?2) ON CONFLICT DO UPDATE SET value = ?2",
                  {SQL_TEXT(key), SQL_TEXT(value)}});
}

void records_check_limits(Database *database) {
    if (sql_run(database, (Sql){"SELECT records > ? OR record_bytes > ? FROM totals",
                                {SQL_INTEGER(RECORDS_MAX), SQL_INTEGER(RECORDS_BYTES_MAX)}}))
        database_refuse(database, "the records are full: the limits are %d of them, and %d MiB", RECORDS_MAX,
                        RECORDS_BYTES_MAX >> 20);
}

static void write_list(Database *database, RecordOrder order, const char *prefix, int64_t count,
                       JsonWriter *writer) {
    SQL_FOR_EACH (row, database, LISTS[order], {SQL_TEXT(prefix), SQL_INTEGER(count)}) {
        json_open_object(writer, NULL);
        json_put_text(writer, "key", sql_text(row, 0));
        json_put_raw(writer, "value", sql_text(row, 1));
        json_close_object(writer);
    }
}

void records_write_all(Database *database, JsonWriter *writer) {
    write_list(database, RECORDS_BY_KEY, "", INT64_MAX, writer);
}

static void change(Database *database, const RecordQuery *query, const char *value) {
    if (query->verb != RECORD_SET)
        sql_run(database, (Sql){COMBINATIONS[query->verb], {SQL_TEXT(query->key), SQL_REAL(query->number)}});
    else if (*value)
        records_put(database, query->key, value);
    else
        sql_run(database, (Sql){"DELETE FROM records WHERE key = ?", {SQL_TEXT(query->key)}});
    records_check_limits(database);
}

void records_query(Database *database, const RecordQuery *query, const char *value, JsonWriter *answer) {
    if (query->verb == RECORD_LIST) {
        json_open_list(answer, NULL);
        write_list(database, query->order, query->key, query->count, answer);
        json_close_list(answer);
        return;
    }
    if (query->is_void && query->verb != RECORD_GET) {
        if (query->verb == RECORD_SET)
            json_put_raw(answer, NULL, *value ? value : "null");
        else
            json_put_number(answer, NULL, query->number);
        return;
    }
    if (query->verb != RECORD_GET) change(database, query, value);
    SQL_FOR_EACH (row, database, "SELECT coalesce((SELECT value FROM records WHERE key = ?), 'null')",
                  {SQL_TEXT(query->key)})
        json_put_raw(answer, NULL, sql_text(row, 0));
}
