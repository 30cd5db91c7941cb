#include "text/plain_text.h"

#include <string.h>

#include "text/utf8.h"

enum { REPLACEMENT_CHARACTER = 0xfffd };

static bool is_blank(uint32_t code) {
    return code == ' ' || (code >= '\t' && code <= '\r') || code == 0x2028 || code == 0x2029;
}

// With those that override the direction of writing, which would turn round whatever is shown next.
static bool is_control(uint32_t code) {
    return code < 0x20 || (code >= 0x7f && code < 0xa0) || (code >= 0x202a && code <= 0x202e) ||
           (code >= 0x2066 && code <= 0x2069);
}

void plain_text_copy(char *out, uint32_t length_max, const char *text) {
    size_t used = 0;
    while (*text) {
        uint32_t code;
        size_t length = utf8_decode(text, &code);
        text += length ? length : 1;
        if (!length) code = REPLACEMENT_CHARACTER;
        if (is_blank(code)) code = ' ';
        if (is_control(code) || (code == ' ' && used == 0)) continue;
        char character[4];
        length = utf8_encode(character, code);
        if (used + length > length_max) break;
        memcpy(out + used, character, length);
        used += length;
    }
    while (used > 0 && out[used - 1] == ' ')
        used--;
    out[used] = '\0';
}
