#include "store/database.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "math/scalar.h"

enum { APPLICATION_ID = 0x47726170, BUSY_WAIT_MS = 2000 }; // "Grap"

// The schema's version is how many of these have run. Add to the end, and never edit one.
static const char *const MIGRATIONS[] = {
    "CREATE TABLE bans (kind TEXT NOT NULL, target TEXT NOT NULL, reason TEXT NOT NULL,"
    " created INTEGER NOT NULL, expires INTEGER NOT NULL, PRIMARY KEY (kind, target)) WITHOUT ROWID;"
    "CREATE TABLE spent_tokens (nonce BLOB PRIMARY KEY, expires INTEGER NOT NULL) WITHOUT ROWID;"
    "CREATE INDEX spent_tokens_by_expiry ON spent_tokens (expires);",
    "CREATE TABLE records (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;",
};

// A statement to run, or without one, a caller to tell. The values' bytes follow the values.
typedef struct Job {
    struct Job *next;
    const char *sql;
    Saved *saved;
    void *context;
    uint32_t value_count;
    SqlValue values[];
} Job;

typedef struct {
    Job *first, *last;
    uint32_t count;
    Error failure; // empty while all is well
} Batch;

struct Database {
    uv_loop_t *loop;
    sqlite3 *sqlite;
    char *path;
    Batch waiting, writing; // while `busy`, `writing` and `sqlite` belong to a thread of the pool
    uv_work_t work;
    bool busy, closing;
};

static bool fail(const Database *database, Error *error) {
    int code = sqlite3_errcode(database->sqlite);
    bool damaged = code == SQLITE_CORRUPT || code == SQLITE_NOTADB;
    return FAIL(error, "%s: %s%s", database->path, sqlite3_errmsg(database->sqlite),
                damaged ? ". Restore it from a backup, or move it away to start afresh" : "");
}

static bool run(const Database *database, const char *sql, Error *error) {
    return sqlite3_exec(database->sqlite, sql, NULL, NULL, NULL) == SQLITE_OK || fail(database, error);
}

bool database_read(Database *database, const char *sql, bool (*take)(void *context, sqlite3_stmt *row),
                   void *context, Error *error) {
    sqlite3_stmt *row;
    if (sqlite3_prepare_v2(database->sqlite, sql, -1, &row, NULL) != SQLITE_OK) return fail(database, error);
    int result = sqlite3_step(row);
    while (result == SQLITE_ROW && take(context, row))
        result = sqlite3_step(row);
    if (result == SQLITE_ROW)
        error_set(error,
                  "%s: the database is damaged (at \"%.100s\"). Restore it from a backup, or move it away to "
                  "start afresh",
                  database->path, (const char *)sqlite3_column_text(row, 0));
    else if (result != SQLITE_DONE)
        fail(database, error);
    sqlite3_finalize(row);
    return result == SQLITE_DONE;
}

typedef struct {
    int application, version, tables;
} Identity;

static bool take_identity(void *context, sqlite3_stmt *row) {
    *(Identity *)context =
        (Identity){sqlite3_column_int(row, 0), sqlite3_column_int(row, 1), sqlite3_column_int(row, 2)};
    return true;
}

static bool take_verdict(void *context, sqlite3_stmt *row) {
    (void)context;
    return strcmp((const char *)sqlite3_column_text(row, 0), "ok") == 0;
}

static bool migrate(Database *database, Error *error) {
    const int newest = (int)COUNT_OF(MIGRATIONS);
    Identity found = {0};
    if (!run(database, "PRAGMA synchronous = EXTRA; BEGIN IMMEDIATE", error) ||
        !database_read(database,
                       "SELECT *, (SELECT count(*) FROM sqlite_schema)"
                       " FROM pragma_application_id, pragma_user_version",
                       take_identity, &found, error))
        return false;
    if (found.version < 0 || (found.application != APPLICATION_ID && (found.tables || found.version)))
        return FAIL(error, "%s: this is another program's database", database->path);
    if (found.version > newest)
        return FAIL(error, "%s: its schema is version %d, and this server knows up to %d. Use a newer server",
                    database->path, found.version, newest);
    if (!database_read(database, "PRAGMA quick_check(1)", take_verdict, NULL, error)) return false;
    for (int version = found.version; version < newest; version++) {
        char stamp[96];
        snprintf(stamp, sizeof stamp, "PRAGMA application_id = %d; PRAGMA user_version = %d", APPLICATION_ID,
                 version + 1);
        if (!run(database, MIGRATIONS[version], error) || !run(database, stamp, error)) return false;
    }
    return true;
}

bool database_accept(Database *database, Error *error) {
    return run(database, "COMMIT", error);
}

static void destroy(Database *database) {
    sqlite3_close(database->sqlite); // which rolls back what was begun
    free(database->path);
    free(database);
}

Database *database_open(uv_loop_t *loop, const char *path, Error *error) {
    Database *database = calloc(1, sizeof *database);
    if (!database || !(database->path = strdup(path))) {
        free(database);
        error_set(error, "out of memory");
        return NULL;
    }
    database->loop = loop;
    database->work.data = database;
    // It holds players' addresses, and SQLite would make it readable by all.
    int made = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (made >= 0) close(made);
    if (sqlite3_open(path, &database->sqlite) != SQLITE_OK) {
        error_set(error, "%s: cannot open: %s", path, strerror(sqlite3_system_errno(database->sqlite)));
    } else {
        sqlite3_busy_timeout(database->sqlite, BUSY_WAIT_MS);
        if (migrate(database, error)) return database;
    }
    destroy(database);
    return NULL;
}

static bool run_job(const Database *database, const Job *job, Error *error) {
    sqlite3_stmt *statement;
    if (sqlite3_prepare_v2(database->sqlite, job->sql, -1, &statement, NULL) != SQLITE_OK)
        return fail(database, error);
    for (int i = 0; i < (int)job->value_count; i++) {
        const SqlValue *value = &job->values[i];
        if (value->text)
            sqlite3_bind_text(statement, i + 1, value->text, -1, SQLITE_STATIC);
        else if (value->blob)
            sqlite3_bind_blob(statement, i + 1, value->blob, (int)value->blob_size, SQLITE_STATIC);
        else
            sqlite3_bind_int64(statement, i + 1, value->integer);
    }
    bool done = sqlite3_step(statement) == SQLITE_DONE || fail(database, error);
    sqlite3_finalize(statement);
    return done;
}

static void write_batch(uv_work_t *work) {
    Database *database = work->data;
    Error *failure = &database->writing.failure;
    bool good = !failure->message[0] && run(database, "BEGIN IMMEDIATE", failure);
    for (const Job *job = database->writing.first; job && good; job = job->next)
        good = !job->sql || run_job(database, job, failure);
    if (!good || !run(database, "COMMIT", failure))
        sqlite3_exec(database->sqlite, "ROLLBACK", NULL, NULL, NULL);
}

static void advance(Database *database);

static void finish_batch(uv_work_t *work, int status) {
    (void)status;
    Database *database = work->data;
    const char *failure = database->writing.failure.message;
    for (Job *job = database->writing.first, *next; job; job = next) {
        if (job->saved) job->saved(job->context, *failure ? failure : NULL);
        next = job->next;
        free(job);
    }
    database->busy = false;
    advance(database);
}

// What piles up during one transaction shares the next, and so its wait for the disk.
static void advance(Database *database) {
    if (database->busy) return;
    if (database->waiting.first) {
        database->busy = true;
        database->writing = database->waiting;
        database->waiting = (Batch){0};
        uv_queue_work(database->loop, &database->work, write_batch, finish_batch);
    } else if (database->closing) {
        destroy(database);
    }
}

void database_close(Database *database) {
    database->closing = true;
    advance(database);
}

static Job *add_job(Batch *batch, size_t extra_bytes) {
    Job *job = calloc(1, sizeof *job + extra_bytes);
    if (!job) {
        error_set(&batch->failure, "out of memory");
        return NULL;
    }
    *(batch->last ? &batch->last->next : &batch->first) = job;
    batch->last = job;
    batch->count++;
    return job;
}

static size_t size_of(const SqlValue *value) {
    return value->text ? strlen(value->text) + 1 : value->blob_size;
}

void database_write(Database *database, const char *sql, const SqlValue *values, uint32_t count) {
    if (database->waiting.count >= DATABASE_WRITES_WAITING_MAX) {
        error_set(&database->waiting.failure, "%s: the disk is not keeping up", database->path);
        return;
    }
    size_t size = count * sizeof *values;
    for (uint32_t i = 0; i < count; i++)
        size += size_of(&values[i]);
    Job *job = add_job(&database->waiting, size);
    if (!job) return;
    job->sql = sql;
    job->value_count = count;
    char *spare = (char *)&job->values[count];
    for (uint32_t i = 0; i < count; spare += size_of(&values[i++])) {
        job->values[i] = values[i];
        if (values[i].text) job->values[i].text = memcpy(spare, values[i].text, size_of(&values[i]));
        if (values[i].blob) job->values[i].blob = memcpy(spare, values[i].blob, size_of(&values[i]));
    }
}

void database_commit(Database *database, Saved *saved, void *context) {
    bool full = database->waiting.count >= DATABASE_WRITES_WAITING_MAX;
    if (full) error_set(&database->waiting.failure, "%s: the disk is not keeping up", database->path);
    Job *job = full ? NULL : add_job(&database->waiting, 0);
    if (job)
        *job = (Job){.saved = saved, .context = context};
    else
        saved(context, database->waiting.failure.message);
    advance(database);
}
