// grapnel-sim compile: a level as a client takes it from disk. Both return an exit status.
#pragma once

#include "common/config.h"

// Each takes the config's game and level, and returns the exit status.
int level_compile_offline(const Config *config, uint32_t tick_rate, const char *path, Error *error);
// It prints the path of the file that it adds.
int level_compile_into(const Config *config, const char *folder, Error *error);
