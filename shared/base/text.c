#include "base/text.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "math/scalar.h"

enum { NAME_COMPARED_MAX = 63 };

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

void text_append(char *out, size_t size, const char *format, ...) {
    size_t used = strlen(out);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(out + used, size - used, format, arguments);
    va_end(arguments);
}

size_t text_line_of(const char *text, const char *at) {
    size_t line = 1;
    for (; text < at; text++)
        line += *text == '\n';
    return line;
}

int names_find(const char *const *names, const char *name) {
    for (int i = 0; names && names[i]; i++)
        if (strcmp(names[i], name) == 0) return i;
    return -1;
}

static const char *skip_spaces(const char *text) {
    while (isspace((uint8_t)*text) || strncmp(text, NO_BREAK_SPACE, 2) == 0)
        text += *text == NO_BREAK_SPACE[0] ? 2 : 1;
    return text;
}

bool text_matches(const char *a, const char *b) {
    a = skip_spaces(a);
    b = skip_spaces(b);
    while (*a && tolower((uint8_t)*a) == tolower((uint8_t)*b)) {
        a++;
        b++;
    }
    return !*skip_spaces(a) && !*skip_spaces(b);
}

int names_match(const char *const *names, const char *typed) {
    for (int i = 0; names[i]; i++)
        if (text_matches(names[i], typed)) return i;
    return -1;
}

// Lower case without separators, so that roomSize, room-size and room_size are one word.
static size_t fold(char out[NAME_COMPARED_MAX + 1], const char *name) {
    size_t length = 0;
    for (; *name && length < NAME_COMPARED_MAX; name++)
        if (!strchr("-_ ", *name)) out[length++] = (char)tolower((uint8_t)*name);
    out[length] = '\0';
    return length;
}

// Letters added, dropped, changed or swapped with a neighbour.
static double edit_distance(const char *a, size_t a_length, const char *b, size_t b_length) {
    uint8_t cost[NAME_COMPARED_MAX + 1][NAME_COMPARED_MAX + 1] = {{0}};
    for (size_t i = 0; i <= a_length; i++) {
        for (size_t j = 0; j <= b_length; j++) {
            double best = (double)(i + j);
            if (i > 0 && j > 0)
                best = min_of(min_of(cost[i - 1][j], cost[i][j - 1]) + 1,
                              cost[i - 1][j - 1] + (a[i - 1] != b[j - 1]));
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                best = min_of(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = (uint8_t)best;
        }
    }
    return cost[a_length][b_length];
}

const char *names_nearest(const char *const *names, const char *wrong) {
    char typed[NAME_COMPARED_MAX + 1] = "", known[NAME_COMPARED_MAX + 1] = "";
    size_t typed_length = fold(typed, wrong);
    const char *nearest = NULL;
    double allowed = typed_length < 5 ? 1 : 2, best = allowed + 1;
    for (; *names; names++) {
        size_t known_length = fold(known, *names);
        double distance = edit_distance(typed, typed_length, known, known_length);
        bool shortened = typed_length >= 3 && strncmp(known, typed, typed_length) == 0;
        if (shortened) distance = min_of(distance, allowed + 0.5);
        if (distance >= best) continue;
        best = distance;
        nearest = *names;
    }
    return nearest;
}

Advice names_list(const char *const *names) {
    Advice list = {""};
    for (size_t i = 0; names[i]; i++)
        text_append(list.text, sizeof list.text, "%s%s",
                    i == 0         ? ""
                    : names[i + 1] ? ", "
                                   : " or ",
                    names[i]);
    return list;
}

Advice names_advise(const char *const *names, const char *wrong) {
    Advice advice = {""};
    const char *nearest = names_nearest(names, wrong);
    if (nearest)
        text_append(advice.text, sizeof advice.text, "did you mean \"%s\"?", nearest);
    else
        text_append(advice.text, sizeof advice.text, "expected %s", names_list(names).text);
    return advice;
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
    text = skip_spaces(text);
    const char *point = strchr(text, '.');
    if (whole && point && strspn(point + 1, "0123456789") == 3) return false;
    return text_read_number(&text, value) && !*skip_spaces(text);
}

int hex_digit(char c) {
    int lower = tolower((uint8_t)c);
    return is_digit(c) ? c - '0' : lower >= 'a' && lower <= 'f' ? lower - 'a' + 10 : -1;
}
