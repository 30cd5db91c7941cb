// Starts a studio off with a copy of a small game.
#pragma once

#include "base/error.h"

// The folder must be missing or empty. Returns the exit status.
int new_game(const char *folder, Error *error);
