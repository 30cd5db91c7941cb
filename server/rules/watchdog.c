#include "rules/watchdog.h"

#include <link.h>
#include <setjmp.h>
#include <signal.h>
#include <stdint.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>

// Looks are counted, not time, so a virtual machine's pause costs a script one at most.
enum { LOOK_MILLISECONDS = 10, LOOKS_MAX = WATCHDOG_MILLISECONDS / LOOK_MILLISECONDS };

typedef struct {
    uintptr_t start, end;
} Range;

static _Thread_local struct {
    uint32_t users;
    timer_t timer;
    Range lua_code;
    sigjmp_buf *volatile escape; // NULL outside a call
    volatile sig_atomic_t looks;
} watch;

static uintptr_t interrupted_at(const ucontext_t *context) {
#if defined(__x86_64__)
    return (uintptr_t)context->uc_mcontext.gregs[REG_RIP];
#elif defined(__aarch64__)
    return context->uc_mcontext.pc;
#else
    (void)context;
    return 0; // never in Lua's code, so no call is cut short
#endif
}

static bool holds(Range range, uintptr_t address) {
    return address >= range.start && address < range.end;
}

static void look(int number, siginfo_t *info, void *context) {
    (void)number;
    (void)info;
    if (watch.escape && ++watch.looks > LOOKS_MAX && holds(watch.lua_code, interrupted_at(context)))
        siglongjmp(*watch.escape, 1);
}

// The library is known by one of its constants, since a function's address may be that of our stub for it.
static int find_lua_code(struct dl_phdr_info *object, size_t size, void *constant) {
    (void)size;
    bool is_lua = false;
    for (const ElfW(Phdr) *part = object->dlpi_phdr; part < object->dlpi_phdr + object->dlpi_phnum; part++) {
        if (part->p_type != PT_LOAD) continue;
        Range range = {object->dlpi_addr + part->p_vaddr, object->dlpi_addr + part->p_vaddr + part->p_memsz};
        is_lua |= holds(range, (uintptr_t)constant);
        if (part->p_flags & PF_X) watch.lua_code = range;
    }
    return is_lua;
}

bool watchdog_start(lua_State *lua) {
    if (watch.users == 0) {
        dl_iterate_phdr(find_lua_code, (void *)lua_typename(lua, LUA_TNIL));
        // The signal is not blocked in its handler, so a jump has no mask to restore.
        sigaction(SIGVTALRM,
                  &(struct sigaction){.sa_sigaction = look, .sa_flags = SA_SIGINFO | SA_RESTART | SA_NODEFER},
                  NULL);
        struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SIGVTALRM};
        event._sigev_un._tid = gettid();
        if (timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &watch.timer) != 0) return false;
        sigset_t own;
        sigemptyset(&own);
        sigaddset(&own, SIGVTALRM);
        pthread_sigmask(SIG_UNBLOCK, &own, NULL);
        struct timespec gap = {.tv_nsec = LOOK_MILLISECONDS * 1000000L};
        timer_settime(watch.timer, 0, &(struct itimerspec){gap, gap}, NULL);
    }
    watch.users++;
    return true;
}

void watchdog_stop(void) {
    if (--watch.users == 0) timer_delete(watch.timer);
}

bool watchdog_run(void (*work)(void *context), void *context) {
    sigjmp_buf escape;
    if (sigsetjmp(escape, false)) {
        watch.escape = NULL;
        return false;
    }
    watch.looks = 0;
    watch.escape = &escape;
    work(context);
    watch.escape = NULL;
    return true;
}

void watchdog_feed(void) {
    watch.looks = 0;
}
