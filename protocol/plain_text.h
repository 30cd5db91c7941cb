// Whatever a user wrote, on the wire.
#pragma once

#include "stream.h"
#include "text/plain_text.h"

enum { PLAIN_TEXT_MAX = 1023 }; // bytes, on the wire

// A reader makes it plain.
void plain_text_serialize(Stream *stream, char *text, uint32_t length_max);
