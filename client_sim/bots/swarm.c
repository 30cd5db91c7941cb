#include "swarm.h"

#include <malloc.h>
#include <math.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#include "squad.h"

// Only its thread touches a squad, so the others ask it for its figures.
typedef struct {
    Squad *squad;
    pthread_t thread;
    atomic_bool stopping;
    _Atomic(SwarmTotals *) asked;
    sem_t answered;
} Runner;

struct Swarm {
    SwarmOptions options;
    uint32_t running;
    Runner runners[SWARM_THREADS_MAX];
};

static void *run(void *context) {
    Runner *runner = context;
    while (!runner->stopping) {
        swarm_sleep_until(squad_run(runner->squad));
        SwarmTotals *totals = atomic_exchange(&runner->asked, NULL);
        if (!totals) continue;
        squad_add_to(runner->squad, totals);
        totals->cpu_seconds = fmax(totals->cpu_seconds, swarm_thread_seconds());
        sem_post(&runner->answered);
    }
    squad_destroy(runner->squad);
    return NULL;
}

// Signals are left to the caller's thread.
static bool start_runner(Runner *runner, Squad *squad) {
    if (!squad) return false;
    runner->squad = squad;
    sem_init(&runner->answered, 0, 0);
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    bool started = pthread_create(&runner->thread, NULL, run, runner) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (!started) squad_destroy(squad);
    return started;
}

static void allow_many_sockets(void) {
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) != 0) return;
    files.rlim_cur = files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &files);
}

// A client of a huge room asks for megabytes that it never touches. Once such a block has been freed, glibc
// would put the next ones on its heap and clear them by hand, which stalls a joining crowd for seconds.
static void leave_large_blocks_untouched(void) {
    mallopt(M_MMAP_THRESHOLD, 128 << 10);
}

Swarm *swarm_create(const SwarmOptions *options) {
    Swarm *swarm = calloc(1, sizeof *swarm);
    if (!swarm) return NULL;
    allow_many_sockets();
    leave_large_blocks_untouched();
    swarm->options = *options;
    uint32_t threads = options->threads ? options->threads : 1;
    double start = swarm_clock();
    for (uint32_t i = 0; i < threads && i < options->count; i++, swarm->running++) {
        if (start_runner(&swarm->runners[i], squad_create(&swarm->options, i, threads, start))) continue;
        swarm_destroy(swarm);
        return NULL;
    }
    return swarm;
}

void swarm_destroy(Swarm *swarm) {
    for (uint32_t i = 0; i < swarm->running; i++)
        swarm->runners[i].stopping = true;
    for (uint32_t i = 0; i < swarm->running; i++) {
        pthread_join(swarm->runners[i].thread, NULL);
        sem_destroy(&swarm->runners[i].answered);
    }
    free(swarm);
}

void swarm_totals(Swarm *swarm, SwarmTotals *totals) {
    memset(totals, 0, sizeof *totals);
    for (Runner *runner = swarm->runners; runner < swarm->runners + swarm->running; runner++) {
        runner->asked = totals;
        while (sem_wait(&runner->answered) != 0) {
        } // a signal came
    }
}
