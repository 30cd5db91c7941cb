// `replay info` and `replay verify`. Each prints its result, and returns the exit status. If that is not 0
// and nothing was printed, the error says why.
#pragma once

#include <stdio.h>

#include "base/error.h"

int replay_info_command(const char *path, bool json, FILE *out, Error *error);
int replay_verify_command(const char *path, bool json, FILE *out, Error *error);
