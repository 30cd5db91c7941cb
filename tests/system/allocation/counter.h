// Shared between a test and the counter that it preloads into the server, through a mapped file.
#pragma once

#include <stdatomic.h>

#define ALLOCATIONS_VARIABLE "ALLOCATIONS_FILE"

typedef struct {
    atomic_uint count;        // on worker threads
    atomic_int traces_wanted; // that many more print their stacks to stderr
    atomic_uint polls;        // turns of any thread's event loop
} Allocations;
