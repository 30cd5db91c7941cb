// Calls to the REST API of Agones' sidecar on loopback. Nothing here waits: they advance as they are polled.
#pragma once

#include "base/json.h"

enum { SIDECAR_LINES = 3, SIDECAR_TIMEOUT_MS = 2000, SIDECAR_ANSWER_BYTES_MAX = 1 << 20 };

typedef struct Sidecar Sidecar;

// `failure` is NULL if it worked, and `answer` is then an object. Both last until this returns.
typedef void SidecarDone(void *context, uint32_t line, Json answer, const char *failure);

typedef struct {
    const char *method, *path; // literals
    char body[192];            // empty for none
    SidecarDone *done;
} SidecarCall;

// NULL when out of memory.
Sidecar *sidecar_create(uint16_t port, void *context);
// Abandons the calls under way. Takes NULL.
void sidecar_destroy(Sidecar *sidecar);

// A line carries one call at a time, and the lines do not hold each other up.
bool sidecar_is_busy(const Sidecar *sidecar, uint32_t index);
void sidecar_call(Sidecar *sidecar, uint32_t index, SidecarCall call);
// Reports the calls that have ended. Their lines are free by then.
void sidecar_poll(Sidecar *sidecar);
