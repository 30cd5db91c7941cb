#include "support/process.h"

#include <dirent.h>
#include <fcntl.h>
#include <math.h>
#include <sched.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "support/scratch.h"

enum { PROCESSES_KEPT = 16, WORDS_MAX = 64, AWAIT_POLLS = 3000, POLL_MICROSECONDS = 10000 };

static void redirect(int descriptor, const char *path) {
    int file = open(path, O_WRONLY | O_APPEND);
    if (file < 0 || dup2(file, descriptor) < 0) _exit(127);
    close(file);
}

static void become(const Process *process, char *line, const char *state_home) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    redirect(STDOUT_FILENO, process->out_path);
    redirect(STDERR_FILENO, process->err_path);
    close(STDIN_FILENO);
    setenv("XDG_STATE_HOME", state_home, 1);
    setenv("GRAPNEL_WEB_PORT", "0", 1);
    setenv("GRAPNEL_ADMIN_PORT", "0", 1);
    char *words[WORDS_MAX] = {0}, path[4096];
    int count = 0;
    for (char *word = strtok(line, " "); word && count < WORDS_MAX - 1; word = strtok(NULL, " ")) {
        if (count == 0 && strncmp(word, "2>", 2) == 0)
            redirect(STDERR_FILENO, word + 2);
        else if (count == 0 && strchr(word, '='))
            putenv(word);
        else
            words[count++] = word;
    }
    snprintf(path, sizeof path, "%s/%s", PROGRAM_DIR, count ? words[0] : "");
    execv(count && words[0][0] == '/' ? words[0] : path, words);
    _exit(127);
}

Process *process_start(const char *format, ...) {
    static Process processes[PROCESSES_KEPT];
    static unsigned started;
    Process *process = &processes[started % PROCESSES_KEPT];
    char line[4096], name[32];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    snprintf(name, sizeof name, "out-%u", started);
    process->out_path = scratch_text(name, "");
    snprintf(name, sizeof name, "err-%u", started++);
    process->err_path = scratch_text(name, "");
    const char *state_home = scratch_path("state");
    process->pid = fork();
    if (process->pid < 0) abort();
    if (process->pid == 0) become(process, line, state_home);
    return process;
}

static void read_file(const char *path, char *text, size_t size) {
    FILE *file = fopen(path, "r");
    text[file ? fread(text, 1, size - 1, file) : 0] = '\0';
    if (file) fclose(file);
}

void process_read(Process *process) {
    read_file(process->out_path, process->out, sizeof process->out);
    read_file(process->err_path, process->err, sizeof process->err);
}

bool process_await(Process *process, const char *text) {
    for (int polls = 0; polls < AWAIT_POLLS; polls++) {
        process_read(process);
        if (strstr(process->err, text)) return true;
        usleep(POLL_MICROSECONDS);
    }
    return false;
}

int process_wait(Process *process) {
    int status = 0;
    waitpid(process->pid, &status, 0);
    process_read(process);
    return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

int process_stop(Process *process, int signal_number) {
    kill(process->pid, signal_number);
    return process_wait(process);
}

Process *server_start(const char *flags, uint16_t *port) {
    static const char LISTENING[] = "listening on UDP 127.0.0.1:";
    const char *program = getenv("GRAPNEL_TEST_SERVER");
    Process *server =
        process_start("%s --bind 127.0.0.1 --port 0 %s", program ? program : "grapnel-server", flags);
    const char *line = process_await(server, LISTENING) ? strstr(server->err, LISTENING) : NULL;
    if (!line) {
        fprintf(stderr, "the server did not start: %s\n", server->err);
        abort();
    }
    *port = (uint16_t)strtol(line + strlen(LISTENING), NULL, 10);
    return server;
}

double process_cpu_seconds(pid_t pid) {
    clockid_t clock;
    struct timespec used;
    if (clock_getcpuclockid(pid, &clock) != 0 || clock_gettime(clock, &used) != 0) return NAN;
    return (double)used.tv_sec + (double)used.tv_nsec / 1e9;
}

double process_resident_bytes(pid_t pid) {
    char path[64], text[256], *resident;
    snprintf(path, sizeof path, "/proc/%d/statm", pid);
    read_file(path, text, sizeof text);
    strtod(text, &resident);
    return text[0] ? strtod(resident, NULL) * (double)sysconf(_SC_PAGESIZE) : NAN;
}

double process_peak_bytes(pid_t pid) {
    char path[64], text[4096];
    snprintf(path, sizeof path, "/proc/%d/status", pid);
    read_file(path, text, sizeof text);
    const char *line = strstr(text, "VmHWM:");
    return line ? strtod(line + strlen("VmHWM:"), NULL) * 1024 : NAN;
}

double process_descriptors(pid_t pid) {
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/fd", pid);
    DIR *folder = opendir(path);
    if (!folder) return NAN;
    double count = -2; // . and ..
    while (readdir(folder))
        count++;
    closedir(folder);
    return count;
}

void process_pin(pid_t pid, int core) {
    cpu_set_t cores;
    CPU_ZERO(&cores);
    CPU_SET(core, &cores);
    if (sysconf(_SC_NPROCESSORS_ONLN) > 1) sched_setaffinity(pid, sizeof cores, &cores);
}

double json_figure(const char *json, const char *key) {
    char quoted[80];
    snprintf(quoted, sizeof quoted, "\"%s\":", key);
    const char *found = strstr(json, quoted);
    return found ? strtod(found + strlen(quoted), NULL) : NAN;
}
