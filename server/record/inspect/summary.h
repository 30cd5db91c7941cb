// What a replay holds, for people or as JSON.
#pragma once

#include <stdio.h>

#include "base/error.h"
#include "replay/setup.h"

// Prints nothing if it fails.
bool replay_print_summary(const Replay *replay, size_t file_bytes, bool json, FILE *out, Error *error);
