// Something that runs on the front thread's loop beside the matches, such as a port for HTTP.
#pragma once

#include "base/error.h"

typedef struct Server Server;

enum { SERVICES_MAX = 8 };

typedef struct {
    // After the workers have started. If it sets `*state`, the other two are called even if it fails.
    bool (*open)(Server *server, void **state, Error *error);
    // After the workers have stopped. It must let go of the loop soon.
    void (*close)(void *state);
    // After the loop has ended.
    void (*free)(void *state);
} Service;
