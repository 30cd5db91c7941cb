// Whatever a user wrote, made safe to show and to log.
#pragma once

#include <stdint.h>

// Makes valid UTF-8 on one line, without control characters or spaces at either end, and cut at a
// character's boundary. `out` has room for `length_max` bytes and a terminator, and is not `text`.
void plain_text_copy(char *out, uint32_t length_max, const char *text);
