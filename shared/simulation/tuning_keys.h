// The tuning keys of all mechanics, as one list.
#pragma once

#include "world/tuning.h"

Tuning tuning_default(void);

// NULL past the last.
const TuningKey *tuning_key(size_t index);
// NULL for an unknown name.
const TuningKey *tuning_find(const char *name);

// A choice is its index.
double tuning_get(const Tuning *tuning, const TuningKey *key);
// False, changing nothing, for a value that the key does not allow.
bool tuning_set(Tuning *tuning, const TuningKey *key, double value);
