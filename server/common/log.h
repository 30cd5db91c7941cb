// Lines for stderr, from any thread. A thread of its own writes them, so a full pipe never holds up a tick.
#pragma once

#include "base/error.h"

typedef struct Log Log;

typedef enum { LOG_TEXT, LOG_JSON } LogFormat;

typedef enum { LOG_INFO, LOG_WARNING, LOG_ERROR } LogLevel;

extern const char *const LOG_FORMATS[];

// Lines beyond this many waiting are dropped, and counted in the log.
enum { LOG_LINES_MAX = 1024, LOG_LINE_SIZE = 768, LOG_FIELDS_MAX = 8 };

typedef struct {
    const char *key;   // a literal
    const char *value; // NULL leaves the field out
} LogField;

// NULL if it cannot start.
Log *log_open(LogFormat format);
// Gives the waiting lines a moment to get out.
void log_close(Log *log);

// Control characters are escaped. Put players' text in the last fields, where it cannot pass for the server's
// words. `fields` ends with {0}, and may be NULL.
void log_event(Log *log, LogLevel level, const LogField *fields, const char *format, ...) PRINTF_LIKE(4, 5);

#define log_line(log, ...) log_event(log, LOG_INFO, NULL, __VA_ARGS__)
#define log_warning(log, ...) log_event(log, LOG_WARNING, NULL, __VA_ARGS__)
#define log_error(log, ...) log_event(log, LOG_ERROR, NULL, __VA_ARGS__)

// On a terminal, the next line replaces this one.
void log_status(Log *log, const char *text);
