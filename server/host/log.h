// Lines for stderr. A thread of its own writes them, so a full pipe never holds up a tick.
#pragma once

#include "content/error.h"

typedef struct Log Log;

// Lines beyond this many waiting are dropped, and counted in the log.
enum { LOG_LINES_MAX = 1024, LOG_LINE_SIZE = 256 };

// NULL if it cannot start.
Log *log_open(void);
// Gives the waiting lines a moment to get out.
void log_close(Log *log);

// Control characters are escaped, so the arguments may be players' text.
void log_line(Log *log, const char *format, ...) PRINTF_LIKE(2, 3);
// On a terminal, the next line replaces this one.
void log_status(Log *log, const char *text);
