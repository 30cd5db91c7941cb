// Runs the project's programs for real, with their output in scratch files.
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

typedef struct {
    pid_t pid;
    const char *out_path, *err_path;
    char out[1 << 14], err[1 << 16]; // as of the last process_read or process_wait
} Process;

// `words` is a program in PROGRAM_DIR and its arguments, split at spaces. Leading NAME=VALUE words are
// variables, and 2>FILE takes its stderr. Its stdin is closed, and it ends if this program does. By default
// its data folder is a scratch one, and its TCP ports are any free ones.
Process *process_start(const char *format, ...) __attribute__((format(printf, 1, 2)));
void process_read(Process *process);
// False if the text has not appeared on stderr within half a minute.
bool process_await(Process *process, const char *text);
// The exit status, or -1 after a signal.
int process_wait(Process *process);
// Sends the signal first.
int process_stop(Process *process, int signal_number);

// A server on a free loopback port, once it is listening. GRAPNEL_TEST_SERVER may hold the words that start
// it.
Process *server_start(const char *flags, uint16_t *port);

double process_cpu_seconds(pid_t pid);
double process_resident_bytes(pid_t pid);
double process_peak_bytes(pid_t pid);
double process_descriptors(pid_t pid);
// Does nothing on a machine with one core.
void process_pin(pid_t pid, int core);

// The number after "key": in a line of JSON, or NaN.
double json_figure(const char *json, const char *key);
