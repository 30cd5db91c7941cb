// Finds and runs a game's *_test.lua.
#pragma once

#include "base/error.h"

// Only the tests whose names hold `pattern`, which may be empty. Returns the exit status.
int test_runner_run(const char *game, const char *pattern, Error *error);
