// One connection to the SQLite file, which is the only truth: several servers may share it.
//
// Like a JSON document, a connection remembers its first failure and does nothing after it. So a caller runs
// all of its statements, and then asks once.
#pragma once

#include <sqlite3.h>
#include <stdint.h>

#include "base/error.h"

#define DATABASE_FILE_NAME "grapnel.db"

typedef struct Database Database;

typedef enum {
    DATABASE_OK,
    DATABASE_REFUSED,     // what was asked is wrong, or so is the file: asking again will not help
    DATABASE_UNAVAILABLE, // locked, or the disk is full or failing. That may pass
} DatabaseStatus;

// Makes the file, or brings its schema up to date. One that is damaged, foreign, too old or newer is refused,
// and left as it is. Without a path it lives in memory.
DatabaseStatus database_open(const char *path, Database **opened, Error *error);
// A further connection to an open one's file, which cannot write. In memory, the two threads take turns.
DatabaseStatus database_open_reader(const Database *writer, Database **reader, Error *error);
// Takes NULL.
void database_close(Database *database);

// Writes a consistent copy to a new file, while servers go on using the original.
bool database_back_up(const char *path, const char *copy_path, Error *error);

// Gives the failure since the last call, and forgets it.
DatabaseStatus database_check(Database *database, Error *error);
void database_refuse(Database *database, const char *format, ...) PRINTF_LIKE(2, 3);

typedef struct {
    int type; // SQLITE_INTEGER, SQLITE_FLOAT, SQLITE_TEXT or SQLITE_BLOB
    int64_t integer;
    double real;
    const void *bytes;
    int size;
} SqlValue;

#define SQL_INTEGER(value) ((SqlValue){SQLITE_INTEGER, .integer = (value)})
#define SQL_REAL(value) ((SqlValue){SQLITE_FLOAT, .real = (value)})
#define SQL_TEXT(text) ((SqlValue){SQLITE_TEXT, .bytes = (text)})
#define SQL_BLOB(blob, blob_size) ((SqlValue){SQLITE_BLOB, .bytes = (blob), .size = (blob_size)})

// One statement and its parameters. The text is a literal, by whose address the statement is cached.
typedef struct {
    const char *text;
    SqlValue values[6];
} Sql;

// Runs it to its end, and gives the first column of its last row, or 0.
int64_t sql_run(Database *database, Sql sql);

// Never leave the loop early: only its end lets go of the statement.
// NOLINTBEGIN(bugprone-macro-parentheses): `row` is being declared
#define SQL_FOR_EACH(row, database, ...)                                                                     \
    for (sqlite3_stmt *row = sql_begin(database, (Sql){__VA_ARGS__}); sql_next(database, row);)
// NOLINTEND(bugprone-macro-parentheses)

sqlite3_stmt *sql_begin(Database *database, Sql sql);
bool sql_next(Database *database, sqlite3_stmt *row);

static inline const char *sql_text(sqlite3_stmt *row, int column) {
    const char *text = (const char *)sqlite3_column_text(row, column);
    return text ? text : "";
}
