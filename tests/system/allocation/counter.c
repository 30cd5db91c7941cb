// Stands in front of glibc's allocator, and counts the calls of the server's worker threads. It counts
// the polls of every event loop too.
#include "counter.h"

#include <errno.h>
#include <execinfo.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { FRAMES_MAX = 10 };

void *real_malloc(size_t size) __asm__("__libc_malloc");
void *real_calloc(size_t count, size_t size) __asm__("__libc_calloc");
void *real_realloc(void *memory, size_t size) __asm__("__libc_realloc");
void *real_memalign(size_t alignment, size_t size) __asm__("__libc_memalign");

static Allocations *allocations;

__attribute__((constructor)) static void start(void) {
    const char *path = getenv(ALLOCATIONS_VARIABLE);
    int file = path ? open(path, O_RDWR) : -1;
    void *frame, *mapped = mmap(NULL, sizeof *allocations, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (mapped == MAP_FAILED) abort();
    close(file);
    backtrace(&frame, 1); // the first call allocates
    allocations = mapped;
}

static void note(void) {
    char name[16] = "";
    if (!allocations || prctl(PR_GET_NAME, name) != 0 || strcmp(name, "grapnel-worker") != 0) return;
    allocations->count++;
    if (allocations->traces_wanted <= 0) return;
    allocations->traces_wanted--;
    void *frames[FRAMES_MAX];
    backtrace_symbols_fd(frames, backtrace(frames, FRAMES_MAX), STDERR_FILENO);
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): glibc's names are reserved ones
void *malloc(size_t size) {
    note();
    return real_malloc(size);
}

void *calloc(size_t count, size_t size) {
    note();
    return real_calloc(count, size);
}

void *realloc(void *memory, size_t size) {
    note();
    return real_realloc(memory, size);
}

void *aligned_alloc(size_t alignment, size_t size) {
    note();
    return real_memalign(alignment, size);
}

int posix_memalign(void **memory, size_t alignment, size_t size) {
    *memory = aligned_alloc(alignment, size);
    return *memory ? 0 : ENOMEM;
}

int epoll_pwait(int poller, struct epoll_event *events, int capacity, int timeout, const sigset_t *mask) {
    allocations->polls++;
    return (int)syscall(SYS_epoll_pwait, poller, events, capacity, timeout, mask, _NSIG / 8);
}

int epoll_wait(int poller, struct epoll_event *events, int capacity, int timeout) {
    return epoll_pwait(poller, events, capacity, timeout, NULL);
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
