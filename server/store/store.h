// The way to the database from the front thread. Changes run in order, on another thread, and are answered
// once they are on disk. One that the disk will not take now is kept, and tried again until it does.
#pragma once

#include <uv.h>

#include "store/database.h"

enum {
    // Of the changes that wait for the disk. Past either, more are refused.
    STORE_JOBS_MAX = 1 << 18,
    STORE_JOB_BYTES_MAX = 256 << 20,
    STORE_OPEN_SECONDS = 15, // that a start waits for a database that is locked
};

typedef struct Store Store;
typedef struct StoreJob StoreJob;

// The first member of its owner's struct.
struct StoreJob {
    // On another thread, inside a transaction, and again after a failure of the disk. All that it does stands
    // or falls together.
    void (*run)(StoreJob *job, Database *database);
    // On the loop's thread, once. `refusal` is NULL if it is on disk.
    void (*done)(StoreJob *job, const char *refusal);
    size_t bytes; // that it holds
    bool only_reads;

    // The store's own.
    StoreJob *next;
    char *refusal;
};

typedef struct {
    uint64_t failures; // transactions that had to be tried again
    uint64_t lost;     // changes that were turned down
    uint32_t unsaved;  // changes that wait now
    Error trouble;     // why they do; empty while all is well
} StoreHealth;

// Hears when writing begins to fail, and with an empty text when it works again. It may be NULL.
typedef void StoreReport(void *context, const char *trouble);

// The folder must exist. Without one, nothing outlasts the process. It blocks.
DatabaseStatus store_open(uv_loop_t *loop, const char *data_dir, StoreReport *report, void *context,
                          Store **opened, Error *error);
// After the loop has run out, which it does not while a job waits. Takes NULL.
void store_close(Store *store);

// `done` may be called before this returns, with a refusal.
void store_submit(Store *store, StoreJob *job);
// Answers it with that refusal, and counts a change as lost.
void store_turn_down(Store *store, StoreJob *job, const char *refusal);
const StoreHealth *store_health(const Store *store);

// For look-ups on the loop's thread. They see all that is on disk, from any server, and wait for no writer.
Database *store_reader(const Store *store);
