// One option's value, from what was typed or from JSON. `member` is where it goes.
#pragma once

#include "base/options.h"
#include "base/text.h"

// Such as "a whole number from 1 to 64".
Advice option_allowed(const Option *option);

bool option_from_text(const Option *option, const char *text, void *member);
// A failure is recorded in the document. A resolved path is left in `*path`, from malloc.
void option_from_json(const Option *option, Json json, void *member, char **path);
