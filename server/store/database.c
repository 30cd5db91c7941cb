#include "store/database.h"

#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/json_writer.h"
#include "base/text.h"
#include "math/scalar.h"

#define RESTORE_ADVICE "Restore it from a backup, or move it away to start afresh"

enum {
    APPLICATION_ID = 0x47726170, // "Grap"
    STATEMENTS_MAX = 64,
    // For another server's transaction. A reader waits only while a crashed server's log is recovered.
    WRITER_WAIT_MS = 500,
    READER_WAIT_MS = 100,
};

static const char OLDEST_SCHEMA[] =
    "CREATE TABLE bans (kind TEXT NOT NULL, target TEXT NOT NULL, reason TEXT NOT NULL,"
    " created INTEGER NOT NULL, expires INTEGER NOT NULL, PRIMARY KEY (kind, target)) WITHOUT ROWID;"
    "CREATE TABLE spent_tokens (nonce BLOB PRIMARY KEY, expires INTEGER NOT NULL) WITHOUT ROWID;"
    "CREATE INDEX spent_tokens_by_expiry ON spent_tokens (expires);"
    "CREATE TABLE records (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;";

// Each leads to the next version, in a new file too. Add to the end, and never edit one.
static const char *const MIGRATIONS[] = {
    // Of two bans on ids that differ only by the spaces round them, the longer stays.
    "CREATE TEMP TABLE trimmed AS SELECT kind, trim(target, char(32, 9, 10, 13)) AS id, reason, created, "
    "expires"
    " FROM bans WHERE id != '' ORDER BY expires = 0, expires;"
    "DELETE FROM bans WHERE trim(target, char(32, 9, 10, 13)) != '';"
    "REPLACE INTO bans SELECT * FROM trimmed ORDER BY rowid; DROP TABLE trimmed;"
    // Triggers keep the totals, so that a limit costs one look however many servers write.
    "CREATE TABLE events (number INTEGER PRIMARY KEY, body TEXT NOT NULL);"
    "CREATE TABLE stream (name TEXT NOT NULL, newest, delivered, dropped, bytes);"
    "INSERT INTO stream VALUES (lower(hex(randomblob(8))), 0, 0, 0, 0);"
    "CREATE TRIGGER event_added AFTER INSERT ON events BEGIN UPDATE stream"
    " SET newest = new.number, bytes = bytes + length(CAST(new.body AS BLOB)); END;"
    "CREATE TRIGGER event_dropped AFTER DELETE ON events BEGIN UPDATE stream"
    " SET dropped = old.number, bytes = bytes - length(CAST(old.body AS BLOB)); END;"
    "CREATE TABLE totals (records, record_bytes, ban_changes);"
    "INSERT INTO totals SELECT count(*), coalesce(sum(length(CAST(key || value AS BLOB))), 0), 0 FROM "
    "records;"
    "CREATE TRIGGER record_added AFTER INSERT ON records BEGIN UPDATE totals SET records = records + 1,"
    " record_bytes = record_bytes + length(CAST(new.key || new.value AS BLOB)); END;"
    "CREATE TRIGGER record_changed AFTER UPDATE ON records BEGIN UPDATE totals SET"
    " record_bytes = record_bytes + length(CAST(new.value AS BLOB)) - length(CAST(old.value AS BLOB)); END;"
    "CREATE TRIGGER record_removed AFTER DELETE ON records BEGIN UPDATE totals SET records = records - 1,"
    " record_bytes = record_bytes - length(CAST(old.key || old.value AS BLOB)); END;",
    "ALTER TABLE bans ADD name TEXT NOT NULL DEFAULT '';",
};

enum { OLDEST_VERSION = 2, NEWEST_VERSION = OLDEST_VERSION + COUNT_OF(MIGRATIONS) };

struct Database {
    sqlite3 *sqlite;
    bool borrowed; // the connection is another Database's
    char *path;    // NULL in memory
    DatabaseStatus status;
    Error failure;
    uint32_t statement_count;

    struct {
        const char *text;
        sqlite3_stmt *prepared;
    } statements[STATEMENTS_MAX];
};

static const char *name_of(const Database *database) {
    return database->path ? database->path : "the database in memory";
}

void database_refuse(Database *database, const char *format, ...) {
    if (database->status != DATABASE_OK) return;
    database->status = DATABASE_REFUSED;
    va_list arguments;
    va_start(arguments, format);
    error_set_list(&database->failure, format, arguments);
    va_end(arguments);
}

static void note_result(Database *database, int result) {
    if (result == SQLITE_OK || result == SQLITE_DONE || database->status != DATABASE_OK) return;
    const char *message = sqlite3_errmsg(database->sqlite);
    int cause = sqlite3_system_errno(database->sqlite);
    if (result == SQLITE_CONSTRAINT) {
        database_refuse(database, "%s", message);
    } else if (result == SQLITE_CORRUPT || result == SQLITE_NOTADB || result == SQLITE_ERROR) {
        database_refuse(database, "%s: %s. " RESTORE_ADVICE, name_of(database), message);
    } else {
        bool has_cause = cause && (result == SQLITE_IOERR || result == SQLITE_CANTOPEN);
        database->status = DATABASE_UNAVAILABLE;
        error_set(&database->failure, "%s: %s%s%s", name_of(database), message, has_cause ? ": " : "",
                  has_cause ? strerror_r(cause, (char[128]){0}, 128) : "");
    }
}

DatabaseStatus database_check(Database *database, Error *error) {
    DatabaseStatus status = database->status;
    if (status != DATABASE_OK) *error = database->failure;
    database->status = DATABASE_OK;
    return status;
}

// ---- Statements

static sqlite3_stmt *prepare(Database *database, const char *text) {
    for (uint32_t i = 0; i < database->statement_count; i++)
        if (database->statements[i].text == text) return database->statements[i].prepared;
    assert(database->statement_count < STATEMENTS_MAX);
    sqlite3_stmt *prepared = NULL;
    note_result(database, sqlite3_prepare_v2(database->sqlite, text, -1, &prepared, NULL));
    if (!prepared) return NULL;
    database->statements[database->statement_count].text = text;
    return database->statements[database->statement_count++].prepared = prepared;
}

static int bind(sqlite3_stmt *statement, int place, const SqlValue *value) {
    switch (value->type) {
    case SQLITE_INTEGER: return sqlite3_bind_int64(statement, place, value->integer);
    case SQLITE_FLOAT: return sqlite3_bind_double(statement, place, value->real);
    case SQLITE_TEXT: return sqlite3_bind_text(statement, place, value->bytes, -1, SQLITE_STATIC);
    default: return sqlite3_bind_blob(statement, place, value->bytes, value->size, SQLITE_STATIC);
    }
}

sqlite3_stmt *sql_begin(Database *database, Sql sql) {
    sqlite3_stmt *statement = database->status == DATABASE_OK ? prepare(database, sql.text) : NULL;
    for (int i = 0; statement && i < sqlite3_bind_parameter_count(statement); i++)
        note_result(database, bind(statement, i + 1, &sql.values[i]));
    return statement;
}

bool sql_next(Database *database, sqlite3_stmt *row) {
    if (database->status == DATABASE_OK) {
        int result = sqlite3_step(row);
        if (result == SQLITE_ROW) return true;
        note_result(database, result);
    }
    sqlite3_reset(row);
    return false;
}

int64_t sql_run(Database *database, Sql sql) {
    int64_t last = 0;
    for (sqlite3_stmt *row = sql_begin(database, sql); sql_next(database, row);)
        last = sqlite3_column_int64(row, 0);
    return last;
}

static void run_script(Database *database, const char *script) {
    if (database->status == DATABASE_OK)
        note_result(database, sqlite3_exec(database->sqlite, script, NULL, NULL, NULL));
}

// A record is JSON text. SQLite's own conversions keep only 15 digits, so these two stand in for them.
static void as_number(sqlite3_context *call, int count, sqlite3_value **arguments) {
    (void)count;
    const char *text = (const char *)sqlite3_value_text(arguments[0]);
    double number;
    if (text && text_read_number(&text, &number)) sqlite3_result_double(call, number);
}

static void as_json(sqlite3_context *call, int count, sqlite3_value **arguments) {
    (void)count;
    double number = sqlite3_value_double(arguments[0]);
    bool is_number = sqlite3_value_type(arguments[0]) != SQLITE_NULL;
    if (is_number && fabs(number) <= JSON_EXACT_MAX) {
        sqlite3_result_text(call, json_number_text(number).text, -1, SQLITE_TRANSIENT);
        return;
    }
    Error error;
    error_set(&error, "the record \"%s\" %s", sqlite3_value_text(arguments[1]),
              is_number ? "would reach 2^53, and be rounded" : "is not a number");
    sqlite3_result_error(call, error.message, -1);
    sqlite3_result_error_code(call, SQLITE_CONSTRAINT);
}

// ---- Opening

// Both abort without memory for a few hundred bytes.
static Database *create(const char *path) {
    Database *database = calloc(1, sizeof *database);
    if (!database || (path && !(database->path = strdup(path)))) abort();
    return database;
}

static Database *connect_to(const char *path, int flags, int wait_ms) {
    Database *database = create(path);
    note_result(database, sqlite3_open_v2(path ? path : ":memory:", &database->sqlite,
                                          flags | SQLITE_OPEN_FULLMUTEX, NULL));
    sqlite3_busy_timeout(database->sqlite, wait_ms);
    sqlite3_create_function(database->sqlite, "as_number", 1, SQLITE_UTF8, NULL, as_number, NULL, NULL);
    sqlite3_create_function(database->sqlite, "as_json", 2, SQLITE_UTF8, NULL, as_json, NULL, NULL);
    return database;
}

void database_close(Database *database) {
    if (!database) return;
    for (uint32_t i = 0; i < database->statement_count; i++)
        sqlite3_finalize(database->statements[i].prepared);
    if (!database->borrowed) sqlite3_close(database->sqlite); // which rolls back what was begun
    free(database->path);
    free(database);
}

static DatabaseStatus finish_opening(Database **database, Error *error) {
    DatabaseStatus status = database_check(*database, error);
    if (status == DATABASE_OK) return status;
    database_close(*database);
    *database = NULL;
    return status;
}

// It holds players' addresses, and SQLite would make it readable by all. False if it is there already.
static bool make_private_file(const char *path) {
    int made = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    return made >= 0 && close(made) == 0;
}

// 0 for a blank file.
static int schema_version(Database *database) {
    int version = 0;
    SQL_FOR_EACH (row, database,
                  "SELECT *, (SELECT count(*) FROM sqlite_schema)"
                  " FROM pragma_application_id, pragma_user_version") {
        version = sqlite3_column_int(row, 1);
        bool is_blank = !version && !sqlite3_column_int(row, 2);
        if (version < 0 || (sqlite3_column_int(row, 0) != APPLICATION_ID && !is_blank))
            database_refuse(database, "%s: this is another program's database", name_of(database));
    }
    if (version > 0 && version < OLDEST_VERSION)
        database_refuse(
            database,
            "%s: its schema is version %d, from before the first release. Move it away to start afresh",
            name_of(database), version);
    if (version > NEWEST_VERSION)
        database_refuse(database,
                        "%s: its schema is version %d, and this server knows up to %d. Use a newer server",
                        name_of(database), version, NEWEST_VERSION);
    return version;
}

// Each row that the query finds names some damage.
static void refuse_damage(Database *database, const char *query) {
    SQL_FOR_EACH (row, database, query)
        database_refuse(database, "%s: the database is damaged (at \"%.100s\"). " RESTORE_ADVICE,
                        name_of(database), sql_text(row, 0));
}

static void migrate(Database *database) {
    run_script(database, "BEGIN IMMEDIATE");
    int version = schema_version(database); // another server may have got here first
    if (version == 0) run_script(database, OLDEST_SCHEMA);
    for (int from = OLDEST_VERSION; from < NEWEST_VERSION; from++)
        if (from >= version) run_script(database, MIGRATIONS[from - OLDEST_VERSION]);
    char stamp[96];
    snprintf(stamp, sizeof stamp, "PRAGMA application_id = %d; PRAGMA user_version = %d", APPLICATION_ID,
             NEWEST_VERSION);
    run_script(database, stamp);
    run_script(database, "COMMIT");
}

DatabaseStatus database_open(const char *path, Database **opened, Error *error) {
    if (path) make_private_file(path);
    Database *database = *opened = connect_to(path, SQLITE_OPEN_READWRITE, WRITER_WAIT_MS);
    int version = schema_version(database);
    refuse_damage(database, "SELECT * FROM pragma_quick_check(1) WHERE quick_check != 'ok'");
    if (version > 0) {
        refuse_damage(database,
                      "SELECT target FROM bans WHERE kind != 'player' AND target GLOB '*[^0-9./]*'");
        refuse_damage(database, "SELECT key FROM records WHERE NOT json_valid(value)");
    }
    // With a write-ahead log, a reader such as a backup holds up no writer.
    run_script(database, "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;"
                         "PRAGMA journal_size_limit = 4194304");
    if (version < NEWEST_VERSION) migrate(database);
    return finish_opening(opened, error);
}

DatabaseStatus database_open_reader(const Database *writer, Database **reader, Error *error) {
    if (writer->path) {
        *reader = connect_to(writer->path, SQLITE_OPEN_READONLY, READER_WAIT_MS);
    } else {
        *reader = create(NULL);
        (*reader)->sqlite = writer->sqlite;
        (*reader)->borrowed = true;
    }
    return finish_opening(reader, error);
}

bool database_back_up(const char *path, const char *copy_path, Error *error) {
    if (!make_private_file(copy_path)) return FAIL(error, "cannot make %s: %s", copy_path, strerror(errno));
    Database *original = connect_to(path, SQLITE_OPEN_READWRITE, 10 * WRITER_WAIT_MS);
    int version = schema_version(original);
    sql_run(original, (Sql){"VACUUM INTO ?", {SQL_TEXT(copy_path)}});
    bool copied = database_check(original, error) == DATABASE_OK;
    database_close(original);
    if (copied) {
        // A server that is restored from it gives out numbers again that a backend has seen, so its stream
        // takes a new name. A commit is also what puts the copy on the disk.
        Database *copy = connect_to(copy_path, SQLITE_OPEN_READWRITE, WRITER_WAIT_MS);
        if (version >= 3) run_script(copy, "UPDATE stream SET name = lower(hex(randomblob(8)))");
        run_script(copy, "PRAGMA journal_mode = WAL");
        copied = database_check(copy, error) == DATABASE_OK;
        database_close(copy);
    }
    if (!copied) unlink(copy_path);
    return copied;
}
