// grapnel-sim compile: a level as a client takes it from disk. Both return an exit status.
#pragma once

#include <stdint.h>

#include "base/error.h"
#include "world/tuning.h"

// With its tuning and tick rate, to play without a server.
int level_compile_offline(const Ruleset *ruleset, const char *name_or_path, uint32_t tick_rate,
                          const char *path, Error *error);

// As a server would send it, named as a client's cache looks for it.
int level_compile_into(const Ruleset *ruleset, const char *name_or_path, const char *folder, Error *error);
