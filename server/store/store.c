#include "store/store.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"

enum { RETRY_MS = 250 };

struct Store {
    uv_loop_t *loop;
    Database *writer, *reader;
    StoreReport *report;
    void *context;
    StoreHealth health;

    // The transaction under way has the jobs from `first` to `batch_last`, and the writer. Others wait
    // behind.
    StoreJob *first, *last, *batch_last;
    uint32_t job_count;
    size_t job_bytes;
    uv_work_t work;
    DatabaseStatus outcome;
    Error failure;
};

static DatabaseStatus open_patiently(Store *store, const char *path, Error *error) {
    uint64_t deadline_ns = uv_hrtime() + STORE_OPEN_SECONDS * UINT64_C(1000000000);
    for (bool reported = false;; reported = true) {
        DatabaseStatus status = database_open(path, &store->writer, error);
        if (status != DATABASE_UNAVAILABLE || uv_hrtime() >= deadline_ns) return status;
        if (!reported && store->report) store->report(store->context, error->message);
        uv_sleep(RETRY_MS);
    }
}

DatabaseStatus store_open(uv_loop_t *loop, const char *data_dir, StoreReport *report, void *context,
                          Store **opened, Error *error) {
    Store *store = *opened = malloc(sizeof *store);
    if (!store) {
        error_set(error, "out of memory");
        return DATABASE_UNAVAILABLE;
    }
    *store = (Store){loop, .report = report, .context = context, .work.data = store};
    char path[PATH_SIZE + sizeof DATABASE_FILE_NAME];
    if (data_dir) snprintf(path, sizeof path, "%s/" DATABASE_FILE_NAME, data_dir);
    DatabaseStatus status = open_patiently(store, data_dir ? path : NULL, error);
    if (status == DATABASE_OK) status = database_open_reader(store->writer, &store->reader, error);
    if (status == DATABASE_OK) return status;
    store_close(store);
    *opened = NULL;
    return status;
}

void store_close(Store *store) {
    if (!store) return;
    database_close(store->reader);
    database_close(store->writer);
    free(store);
}

// ---- On a thread of the pool

static StoreJob *next_in_batch(const Store *store, const StoreJob *job) {
    return job == store->batch_last ? NULL : job->next;
}

// A refusal undoes that job alone.
static DatabaseStatus run_job(StoreJob *job, Database *database, Error *error) {
    free(job->refusal);
    job->refusal = NULL;
    sql_run(database, (Sql){"SAVEPOINT job"});
    job->run(job, database);
    DatabaseStatus status = database_check(database, error);
    if (status == DATABASE_UNAVAILABLE) return status;
    if (status == DATABASE_REFUSED) {
        job->refusal = strdup(error->message);
        if (!job->refusal) return DATABASE_UNAVAILABLE;
        sql_run(database, (Sql){"ROLLBACK TO job"});
    }
    sql_run(database, (Sql){"RELEASE job"});
    return database_check(database, error);
}

static void run_batch(uv_work_t *work) {
    Store *store = work->data;
    Database *database = store->writer;
    bool only_reads = true;
    for (const StoreJob *job = store->first; job; job = next_in_batch(store, job))
        only_reads &= job->only_reads;
    sql_run(database, (Sql){only_reads ? "BEGIN" : "BEGIN IMMEDIATE"});
    store->outcome = database_check(database, &store->failure);
    for (StoreJob *job = store->first; job && store->outcome == DATABASE_OK; job = next_in_batch(store, job))
        store->outcome = run_job(job, database, &store->failure);
    if (store->outcome == DATABASE_OK) {
        sql_run(database, (Sql){"COMMIT"});
        store->outcome = database_check(database, &store->failure);
    }
    if (store->outcome == DATABASE_OK) return;
    sql_run(database, (Sql){"ROLLBACK"});
    database_check(database, &(Error){0}); // SQLite may have done so already
}

// ---- On the loop's thread

static void finish_batch(uv_work_t *work, int status);

// What piles up during one transaction shares the next, and so its wait for the disk.
static void begin_batch(Store *store) {
    store->batch_last = store->last;
    uv_queue_work(store->loop, &store->work, run_batch, finish_batch);
}

static void free_timer(uv_handle_t *timer) {
    free(timer);
}

static void on_retry(uv_timer_t *timer) {
    begin_batch(timer->data);
    uv_close((uv_handle_t *)timer, free_timer);
}

static void note_trouble(Store *store, const char *trouble) {
    bool is_news = strcmp(store->health.trouble.message, trouble) != 0;
    error_set(&store->health.trouble, "%s", trouble);
    if (is_news && store->report) store->report(store->context, trouble);
}

static void try_again_later(Store *store) {
    store->health.failures++;
    note_trouble(store, store->failure.message);
    uv_timer_t *timer = malloc(sizeof *timer);
    if (!timer) {
        begin_batch(store);
        return;
    }
    uv_timer_init(store->loop, timer);
    timer->data = store;
    uv_timer_start(timer, on_retry, RETRY_MS, 0);
}

static void finish_batch(uv_work_t *work, int status) {
    (void)status;
    Store *store = work->data;
    if (store->outcome != DATABASE_OK) {
        try_again_later(store);
        return;
    }
    note_trouble(store, "");
    for (bool more = true; more;) {
        StoreJob *job = store->first;
        more = job != store->batch_last;
        store->first = job->next;
        store->job_count--;
        store->job_bytes -= job->bytes;
        store->health.unsaved -= !job->only_reads;
        char *refusal = job->refusal;
        job->done(job, refusal);
        free(refusal);
    }
    store->batch_last = NULL;
    if (store->first) begin_batch(store);
}

void store_turn_down(Store *store, StoreJob *job, const char *refusal) {
    store->health.lost += !job->only_reads;
    job->done(job, refusal);
}

void store_submit(Store *store, StoreJob *job) {
    if (store->job_count == STORE_JOBS_MAX || store->job_bytes + job->bytes > STORE_JOB_BYTES_MAX) {
        store_turn_down(store, job, "too many changes are waiting for the disk");
        return;
    }
    job->next = NULL;
    job->refusal = NULL;
    *(store->first ? &store->last->next : &store->first) = job;
    store->last = job;
    store->job_count++;
    store->job_bytes += job->bytes;
    store->health.unsaved += !job->only_reads;
    if (!store->batch_last) begin_batch(store);
}

const StoreHealth *store_health(const Store *store) {
    return &store->health;
}

Database *store_reader(const Store *store) {
    return store->reader;
}
