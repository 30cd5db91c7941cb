// What all the scripts of one thread may take of it. Each earns an equal part of the pool on every tick, and
// may also use what the others leave. A call cannot stop half way, so it may overdraw, and the debt then
// makes later calls wait.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "math/scalar.h"

#define SCRIPTS_SHARE_OF_THREAD 0.4

typedef struct {
    uint64_t suspended; // now; the rest are totals
    uint64_t errors, cpu_ns;
    uint64_t cut_off; // runs that a stopping thread ended with calls or answers still to come
} ScriptCounts;

// Zeroed, it is ready for its first tick. Times are seconds of CPU.
typedef struct {
    uint32_t scripts;
    double income; // of each tick
    double credit;
    double spent;   // in this tick
    bool unlimited; // the thread has nothing left to do but let its scripts finish
    ScriptCounts counts;
} ScriptPool;

static inline void script_pool_begin_tick(ScriptPool *pool, uint32_t tick_rate) {
    pool->income = SCRIPTS_SHARE_OF_THREAD / tick_rate;
    pool->credit = min_of(pool->credit + pool->income, pool->income);
    pool->spent = 0;
}

// A script's own credit, one tick later.
static inline double script_pool_pay(const ScriptPool *pool, double credit) {
    double part = pool->income / pool->scripts;
    return min_of(credit + part, part);
}

// However many have credit, together they stop short of making the tick late.
static inline bool script_pool_allows(const ScriptPool *pool, double credit) {
    return (pool->unlimited || credit > 0 || pool->credit > 0) && pool->spent < 2 * pool->income;
}

static inline void script_pool_charge(ScriptPool *pool, double *credit, double seconds) {
    if (*credit > 0) *credit -= seconds;
    pool->credit -= seconds;
    pool->spent += seconds;
    pool->counts.cpu_ns += (uint64_t)(seconds * 1e9);
}
