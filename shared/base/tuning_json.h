// Tuning as people write it: {"gravity": 9.81, "rope": {"max_length": 60}}.
#pragma once

#include "base/json.h"
#include "text/names.h"
#include "world/ruleset.h"

// Changes the keys that the object names. An absent object changes nothing, and neither does a failure.
bool tuning_read(Json object, Tuning *tuning, Error *error);
// Whether a tuning object may hold this, as a key or a group.
bool tuning_has_member(const Ruleset *ruleset, const char *name);
// For a dotted name that is no key.
Advice tuning_advise(const Ruleset *ruleset, const char *wrong);
