// The keys that a game may suggest for its buttons.
#pragma once

#include <stdbool.h>

// A browser's names for the keys' places, whatever is printed on them.
bool is_key_name(const char *key);
