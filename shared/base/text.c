#include "base/text.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "math/scalar.h"

void text_printable(char *out, size_t size, const char *text) {
    size_t used = 0;
    while (*text) {
        uint32_t code;
        size_t length = utf8_decode(text, &code);
        bool plain = length > 0 && code >= 0x20 && (code < 0x7f || code >= 0xa0);
        if (used + (plain ? length : 4) >= size) break;
        if (plain) {
            memcpy(out + used, text, length);
            used += length;
            text += length;
        } else {
            used += (size_t)snprintf(out + used, size - used, "\\x%02x", (uint8_t)*text++);
        }
    }
    out[used] = '\0';
}

size_t text_line_of(const char *text, const char *at) {
    size_t line = 1;
    for (; text < at; text++)
        line += *text == '\n';
    return line;
}

bool text_read_number(const char **cursor, double *value) {
    const char *digits = *cursor + (**cursor == '-' || **cursor == '+');
    if (!is_digit(digits[digits[0] == '.'])) return false;
    if (digits[0] == '0' && (digits[1] == 'x' || digits[1] == 'X')) return false;
    char *end;
    *value = strtod(*cursor, &end);
    if (!isfinite(*value)) return false;
    *cursor = end;
    return true;
}

bool text_to_number(const char *text, bool whole, double *value) {
    text = text_skip_spaces(text);
    const char *point = strchr(text, '.');
    if (whole && point && strspn(point + 1, "0123456789") == 3) return false;
    return text_read_number(&text, value) && !*text_skip_spaces(text);
}

int hex_digit(char c) {
    int lower = tolower((uint8_t)c);
    return is_digit(c) ? c - '0' : lower >= 'a' && lower <= 'f' ? lower - 'a' + 10 : -1;
}
