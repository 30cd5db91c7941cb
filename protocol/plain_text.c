#include "plain_text.h"

void plain_text_serialize(Stream *stream, char *text, uint32_t length_max) {
    char raw[PLAIN_TEXT_MAX + 1];
    assert(length_max < sizeof raw);
    raw[0] = '\0';
    stream_text(stream, stream->writing ? text : raw, length_max);
    if (!stream->writing) plain_text_copy(text, length_max, raw);
}
