// A small walled level with one of everything, so that players who wander keep meeting it all.
#pragma once

#include "level/level.h"

// Aborts if it cannot be built.
Level *course_build(void);
