#include "host/log.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>
#include <uv.h>

#include "content/text.h"

#define CLOSE_WAIT_NS UINT64_C(500000000)

typedef struct {
    time_t time;
    bool is_status;
    char text[LOG_LINE_SIZE];
} Line;

struct Log {
    uv_thread_t thread;
    uv_mutex_t mutex;
    uv_cond_t changed;
    Line lines[LOG_LINES_MAX];
    uint32_t first, count;
    uint64_t dropped;
    bool closing, finished;
};

// A status that wrapped could not be replaced.
static int terminal_width(void) {
    struct winsize size;
    return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 1 ? size.ws_col - 1 : LOG_LINE_SIZE;
}

static void write_line(const Line *line, bool terminal) {
    char stamp[32], text[LOG_LINE_SIZE + 64];
    struct tm parts;
    strftime(stamp, sizeof stamp, "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&line->time, &parts));
    if (terminal && line->is_status)
        snprintf(text, sizeof text, "\r\033[K%.*s", terminal_width(), line->text);
    else
        snprintf(text, sizeof text, "%s%s %s\n", terminal ? "\r\033[K" : "", stamp, line->text);
    // Not through stdio, whose lock exit would wait for.
    while (write(STDERR_FILENO, text, strlen(text)) < 0 && errno == EINTR)
        continue;
}

static void write_lines(void *context) {
    Log *log = context;
    bool terminal = isatty(STDERR_FILENO);
    uv_mutex_lock(&log->mutex);
    while (log->count || log->dropped || !log->closing) {
        Line line = {.time = time(NULL)};
        if (log->count) {
            line = log->lines[log->first++ % LOG_LINES_MAX];
            log->count--;
        } else if (log->dropped) {
            snprintf(line.text, sizeof line.text, "%llu log lines were dropped",
                     (unsigned long long)log->dropped);
            log->dropped = 0;
        } else {
            uv_cond_wait(&log->changed, &log->mutex);
            continue;
        }
        uv_mutex_unlock(&log->mutex);
        write_line(&line, terminal);
        uv_mutex_lock(&log->mutex);
    }
    log->finished = true;
    uv_cond_signal(&log->changed);
    uv_mutex_unlock(&log->mutex);
}

Log *log_open(void) {
    Log *log = calloc(1, sizeof *log);
    if (log && uv_mutex_init(&log->mutex) == 0 && uv_cond_init(&log->changed) == 0 &&
        uv_thread_create(&log->thread, write_lines, log) == 0)
        return log;
    free(log);
    return NULL;
}

void log_close(Log *log) {
    uv_mutex_lock(&log->mutex);
    log->closing = true;
    uv_cond_signal(&log->changed);
    while (!log->finished && uv_cond_timedwait(&log->changed, &log->mutex, CLOSE_WAIT_NS) == 0)
        continue;
    bool finished = log->finished;
    uv_mutex_unlock(&log->mutex);
    if (!finished) return; // the writer is stuck on a pipe that nobody reads, and ends with the process
    uv_thread_join(&log->thread);
    uv_cond_destroy(&log->changed);
    uv_mutex_destroy(&log->mutex);
    free(log);
}

static void enqueue(Log *log, const char *text, bool is_status) {
    Line line = {time(NULL), is_status};
    text_printable(line.text, sizeof line.text, text);
    uv_mutex_lock(&log->mutex);
    if (log->count < LOG_LINES_MAX)
        log->lines[(log->first + log->count++) % LOG_LINES_MAX] = line;
    else
        log->dropped++;
    uv_cond_signal(&log->changed);
    uv_mutex_unlock(&log->mutex);
}

void log_line(Log *log, const char *format, ...) {
    char text[LOG_LINE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    enqueue(log, text, false);
}

void log_status(Log *log, const char *text) {
    enqueue(log, text, true);
}
