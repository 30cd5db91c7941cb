// The mechanics that every game has.
#pragma once

#include "world/ruleset.h"

// More may be added to it. NULL when out of memory.
Ruleset *stock_ruleset_create(void);
