// The SQLite file: its schema, reads at start-up, and writes that never hold up the loop.
#pragma once

#include <sqlite3.h>
#include <uv.h>

#include "content/error.h"

enum { DATABASE_WRITES_WAITING_MAX = 1 << 17 };

typedef struct Database Database;

// One parameter of a statement: text or a blob if either is given, and otherwise the integer.
typedef struct {
    int64_t integer;
    const char *text;
    const void *blob;
    uint32_t blob_size;
} SqlValue;

// `failure` is NULL if the writes are on disk.
typedef void Saved(void *context, const char *failure);

// Makes the file, or brings its schema up to date. One that is damaged or newer is left as it is.
Database *database_open(uv_loop_t *loop, const char *path, Error *error);
// After the reads at start-up have made sense. Until then, closing it undoes any change of its schema.
bool database_accept(Database *database, Error *error);
// The waiting writes finish as the loop runs on.
void database_close(Database *database);

// Blocks, so it is for start-up, before any write. `take` returns false for a row that makes no sense.
bool database_read(Database *database, const char *sql, bool (*take)(void *context, sqlite3_stmt *row),
                   void *context, Error *error);

// `sql` must outlast the write, and the values are copied.
void database_write(Database *database, const char *sql, const SqlValue *values, uint32_t count);
// The writes since the last commit reach the disk together or not at all. `saved` is called once.
void database_commit(Database *database, Saved *saved, void *context);
