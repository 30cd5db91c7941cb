// The running server: one loop that ticks a room until a signal stops it.
#pragma once

#include "host/config.h"

// Returns the exit status.
int server_run(const Config *config);
