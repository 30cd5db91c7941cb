#include "store/store.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "content/file.h"
#include "math/scalar.h"
#include "store/database.h"

struct Store {
    Database *database; // NULL without a data folder
    BanList bans;
    NonceSet spent;
    RecordTable records;
    StoreSaved *watcher;
    void *watcher_context;
};

static bool copy_column(char *out, size_t size, sqlite3_stmt *row, int column) {
    const char *text = (const char *)sqlite3_column_text(row, column);
    return text && (size_t)snprintf(out, size, "%s", text) < size;
}

static bool take_ban(void *context, sqlite3_stmt *row) {
    BanList *read = context;
    Ban ban = {.created = sqlite3_column_int64(row, 3), .expires = sqlite3_column_int64(row, 4)};
    char address[BAN_ADDRESS_TEXT_SIZE];
    bool valid = sqlite3_column_int(row, 1)
                     ? copy_column(ban.player_id, sizeof ban.player_id, row, 0) && ban.player_id[0]
                     : copy_column(address, sizeof address, row, 0) && ban_set_address(&ban, address);
    if (!valid || !copy_column(ban.reason, sizeof ban.reason, row, 2)) return false;
    if (read->count <= BANS_MAX) read->bans[read->count++] = ban; // one too many is enough to refuse
    return true;
}

static bool take_nonce(void *context, sqlite3_stmt *row) {
    const uint8_t *nonce = sqlite3_column_blob(row, 1);
    return sqlite3_column_bytes(row, 1) == NONCE_BYTES &&
           nonce_set_add(context, nonce, sqlite3_column_int64(row, 2), time(NULL));
}

static bool take_record(void *context, sqlite3_stmt *row) {
    char key[RECORD_KEY_MAX + 1], value[RECORD_VALUE_MAX + 1];
    if (!copy_column(key, sizeof key, row, 0) || !copy_column(value, sizeof value, row, 1) ||
        !sqlite3_column_int(row, 2))
        return false;
    StoredRecord *record = record_create(key, value);
    return record_table_put(context, &record, 1, &(Error){0});
}

static bool load(Store *store, Error *error) {
    BanList read = {malloc((BANS_MAX + 1) * sizeof(Ban))};
    bool loaded =
        (read.bans || FAIL(error, "out of memory")) &&
        database_read(store->database,
                      "SELECT target, kind = 'player', reason, created, expires FROM bans"
                      " WHERE expires = 0 OR expires > unixepoch()",
                      take_ban, &read, error) &&
        ban_list_add(&store->bans, read.bans, read.count, time(NULL), error) &&
        database_read(store->database,
                      "SELECT hex(nonce), nonce, expires FROM spent_tokens WHERE expires >= unixepoch()",
                      take_nonce, &store->spent, error) &&
        database_read(store->database, "SELECT key, value, json_valid(value) FROM records ORDER BY key",
                      take_record, &store->records, error);
    ban_list_free(&read);
    return loaded;
}

static void ignore_outcome(void *context, const char *failure) {
    (void)context;
    (void)failure;
}

Store *store_open(uv_loop_t *loop, const char *data_dir, Error *error) {
    Store *store = calloc(1, sizeof *store);
    if (!store) {
        error_set(error, "out of memory");
        return NULL;
    }
    store->watcher = ignore_outcome;
    if (!data_dir) return store;
    char path[PATH_SIZE];
    snprintf(path, sizeof path, "%s/" STORE_FILE_NAME, data_dir);
    store->database = database_open(loop, path, error);
    if (store->database && load(store, error) && database_accept(store->database, error)) return store;
    store_close(store);
    return NULL;
}

void store_close(Store *store) {
    if (!store) return;
    if (store->database) database_close(store->database);
    ban_list_free(&store->bans);
    nonce_set_free(&store->spent);
    record_table_free(&store->records);
    free(store);
}

void store_watch(Store *store, StoreSaved *saved, void *context) {
    store->watcher = saved;
    store->watcher_context = context;
}

static void write_row(Store *store, const char *sql, const SqlValue *values, uint32_t count) {
    if (store->database) database_write(store->database, sql, values, count);
}

void store_save(Store *store, StoreSaved *saved, void *context) {
    if (store->database)
        database_commit(store->database, saved, context);
    else
        saved(context, NULL);
}

bool store_is_banned(const Store *store, uint32_t ip, const char *player_id, int64_t now) {
    return ban_list_covers(&store->bans, ip, player_id, now);
}

const BanList *store_bans(const Store *store) {
    return &store->bans;
}

// The statement takes as many of the ban's columns as it has parameters.
static void write_ban(Store *store, const char *sql, uint32_t parameters, const Ban *ban) {
    char address[BAN_ADDRESS_TEXT_SIZE];
    ban_address_text(ban, address);
    bool of_player = ban->player_id[0];
    SqlValue values[] = {{.text = of_player ? "player" : "address"},
                         {.text = of_player ? ban->player_id : address},
                         {.text = ban->reason},
                         {.integer = ban->created},
                         {.integer = ban->expires}};
    write_row(store, sql, values, parameters);
}

bool store_ban(Store *store, const Ban *bans, uint32_t count, Error *error) {
    if (!ban_list_add(&store->bans, bans, count, time(NULL), error)) return false;
    for (uint32_t i = 0; i < count; i++)
        write_ban(store, "REPLACE INTO bans (kind, target, reason, created, expires) VALUES (?, ?, ?, ?, ?)",
                  5, &bans[i]);
    write_row(store, "DELETE FROM bans WHERE expires BETWEEN 1 AND unixepoch()", NULL, 0);
    return true;
}

bool store_unban(Store *store, const Ban *target) {
    if (!ban_list_remove(&store->bans, target, time(NULL))) return false;
    write_ban(store, "DELETE FROM bans WHERE kind = ? AND target = ?", 2, target);
    return true;
}

const RecordTable *store_records(const Store *store) {
    return &store->records;
}

bool store_put_records(Store *store, StoredRecord *const *records, uint32_t count, Error *error) {
    if (!record_table_put(&store->records, records, count, error)) return false;
    for (uint32_t i = 0; i < count; i++)
        write_row(store, "REPLACE INTO records (key, value) VALUES (?, ?)",
                  (SqlValue[]){{.text = records[i]->key}, {.text = records[i]->value}}, 2);
    return true;
}

static bool set_record(Store *store, const char *key, const char *value, Error *error) {
    if (*value) return store_put_records(store, (StoredRecord *[]){record_create(key, value)}, 1, error);
    record_table_remove(&store->records, key);
    write_row(store, "DELETE FROM records WHERE key = ?", &(SqlValue){.text = key}, 1);
    return true;
}

static bool combine_record(Store *store, const RecordQuery *query, Error *error) {
    const StoredRecord *had = record_table_find(&store->records, query->key);
    if (had && isnan(had->number)) return FAIL(error, "the record \"%s\" is not a number", query->key);
    double number = !had                        ? query->number
                    : query->verb == RECORD_ADD ? had->number + query->number
                    : query->verb == RECORD_MIN ? min_of(had->number, query->number)
                                                : max_of(had->number, query->number);
    if (fabs(number) > JSON_EXACT_MAX)
        return FAIL(error, "the record \"%s\" would reach 2^53, and be rounded", query->key);
    return (had && number == had->number) ||
           set_record(store, query->key, json_number_text(number).text, error);
}

bool store_query(Store *store, const RecordQuery *query, const char *value, JsonWriter *answer,
                 Error *error) {
    if (query->verb == RECORD_LIST) {
        record_table_list(&store->records, query, answer);
        return true;
    }
    if (query->verb != RECORD_GET && !(query->verb == RECORD_SET ? set_record(store, query->key, value, error)
                                                                 : combine_record(store, query, error)))
        return false;
    const StoredRecord *record = record_table_find(&store->records, query->key);
    json_put_raw(answer, NULL, record ? record->value : "null");
    return true;
}

bool store_spend_token(Store *store, const uint8_t nonce[NONCE_BYTES], int64_t expires) {
    if (!nonce_set_add(&store->spent, nonce, expires, time(NULL))) return false;
    SqlValue values[] = {{.blob = nonce, .blob_size = NONCE_BYTES}, {.integer = expires}};
    write_row(store, "REPLACE INTO spent_tokens (nonce, expires) VALUES (?, ?)", values, COUNT_OF(values));
    write_row(store, "DELETE FROM spent_tokens WHERE expires < unixepoch()", NULL, 0);
    store_save(store, store->watcher, store->watcher_context);
    return true;
}

bool store_token_is_spent(const Store *store, const uint8_t nonce[NONCE_BYTES]) {
    return nonce_set_has(&store->spent, nonce);
}
