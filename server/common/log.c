#include "common/log.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>
#include <uv.h>

#include "base/json_writer.h"
#include "base/text.h"

#define CLOSE_WAIT_NS UINT64_C(500000000)

const char *const LOG_FORMATS[] = {"text", "json", NULL};

static const char *const LEVELS[] = {"info", "warning", "error"};

typedef struct {
    time_t time;
    LogLevel level;
    bool is_status;
    uint32_t field_count;
    const char *keys[LOG_FIELDS_MAX];
    char texts[LOG_LINE_SIZE + LOG_FIELDS_MAX]; // the message and then each value, with their terminators
} Line;

struct Log {
    LogFormat format;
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

static void print_json(FILE *out, const Line *line, const char *stamp) {
    JsonWriter json = {out};
    json_open_object(&json, NULL);
    json_put_text(&json, "time", stamp);
    json_put_text(&json, "level", LEVELS[line->level]);
    const char *text = line->texts;
    json_put_text(&json, "message", text);
    for (uint32_t i = 0; i < line->field_count; i++)
        json_put_text(&json, line->keys[i], text += strlen(text) + 1);
    json_close_object(&json);
}

static bool looks_like_a_key(const char *text) {
    text += strspn(text, " ");
    return text[strspn(text, "abcdefghijklmnopqrstuvwxyz_")] == ':';
}

// Fields follow a "; ". So no value holds a semicolon, and a message none that could begin a field.
static void print_part(FILE *out, const char *text, bool is_message) {
    char printable[4 * LOG_LINE_SIZE];
    text_printable(printable, sizeof printable, text);
    for (const char *at = printable; *at; at++) {
        if (*at == ';' && (!is_message || looks_like_a_key(at + 1)))
            fputs("\\x3b", out);
        else
            fputc(*at, out);
    }
}

static void print_text(FILE *out, const Line *line, const char *stamp, bool terminal) {
    const char *text = line->texts;
    if (terminal) fputs("\r\033[K", out);
    if (terminal && line->is_status) {
        fprintf(out, "%.*s", terminal_width(), text);
        return;
    }
    fprintf(out, "%s %s%s", stamp, line->level ? LEVELS[line->level] : "", line->level ? ": " : "");
    print_part(out, text, true);
    for (uint32_t i = 0; i < line->field_count; i++) {
        fprintf(out, "; %s: ", line->keys[i]);
        print_part(out, text += strlen(text) + 1, false);
    }
    fputc('\n', out);
}

static void write_line(const Line *line, LogFormat format, bool terminal) {
    char stamp[32], text[8 * LOG_LINE_SIZE] = "";
    struct tm parts;
    strftime(stamp, sizeof stamp, "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&line->time, &parts));
    FILE *out = fmemopen(text, sizeof text, "w");
    if (!out) return;
    if (format == LOG_JSON)
        print_json(out, line, stamp);
    else
        print_text(out, line, stamp, terminal);
    fclose(out);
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
            line = log->lines[log->first];
            // A log that keeps up then touches only its first pages.
            log->first = --log->count ? (log->first + 1) % LOG_LINES_MAX : 0;
        } else if (log->dropped) {
            line.level = LOG_WARNING;
            snprintf(line.texts, sizeof line.texts, "%llu log lines were dropped",
                     (unsigned long long)log->dropped);
            log->dropped = 0;
        } else {
            uv_cond_wait(&log->changed, &log->mutex);
            continue;
        }
        uv_mutex_unlock(&log->mutex);
        write_line(&line, log->format, terminal);
        uv_mutex_lock(&log->mutex);
    }
    log->finished = true;
    uv_cond_signal(&log->changed);
    uv_mutex_unlock(&log->mutex);
}

Log *log_open(LogFormat format) {
    Log *log = calloc(1, sizeof *log);
    if (log) log->format = format;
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

static void enqueue(Log *log, const Line *line) {
    uv_mutex_lock(&log->mutex);
    if (log->count < LOG_LINES_MAX)
        log->lines[(log->first + log->count++) % LOG_LINES_MAX] = *line;
    else
        log->dropped++;
    uv_cond_signal(&log->changed);
    uv_mutex_unlock(&log->mutex);
}

void log_event(Log *log, LogLevel level, const LogField *fields, const char *format, ...) {
    Line line = {time(NULL), level};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line.texts, LOG_LINE_SIZE, format, arguments);
    va_end(arguments);
    size_t used = strlen(line.texts) + 1;
    for (; fields && fields->key && line.field_count < LOG_FIELDS_MAX && used < sizeof line.texts; fields++) {
        if (!fields->value) continue;
        line.keys[line.field_count++] = fields->key;
        snprintf(line.texts + used, sizeof line.texts - used, "%s", fields->value);
        used += strlen(line.texts + used) + 1;
    }
    enqueue(log, &line);
}

void log_status(Log *log, const char *text) {
    Line line = {time(NULL), LOG_INFO, true};
    snprintf(line.texts, sizeof line.texts, "%s", text);
    enqueue(log, &line);
}
