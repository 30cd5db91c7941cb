// grapnel-sim compile: a level as the file that a client plays offline.
#pragma once

#include <stdint.h>

#include "content/error.h"

// Returns an exit status.
int level_compile(const char *name_or_path, uint32_t tick_rate, const char *out_path, Error *error);
