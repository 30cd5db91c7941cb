// Types for the Lua language server, from the same tables that scripts get their functions from.
#pragma once

#include <stdio.h>

#include "world/ruleset.h"

// With that ruleset's buttons and abilities.
void annotations_write(const Ruleset *ruleset, FILE *out);
