#include "base/json_syntax.h"

#include <string.h>

#include "base/json.h"
#include "base/text.h"

// Past a comment, a text in quotes, a number or one other byte. NULL if it is never closed.
static const char *token_end(const char *at) {
    const char *end = at + 1;
    if (is_digit(*at)) return at + strspn(at, "0123456789.eE+-");
    if (at[0] == '/' && at[1] == '/') return at + strcspn(at, "\n");
    if (at[0] == '/' && at[1] == '*') {
        // Not strstr, whose cost under AddressSanitizer is that of the whole remaining text.
        for (end++; *end; end++)
            if (end[0] == '*' && end[1] == '/') return end + 2;
        return NULL;
    }
    if (*at != '"') return end + (strncmp(at, NO_BREAK_SPACE, 2) == 0);
    for (; *end && *end != '"' && *end != '\n'; end++)
        end += end[0] == '\\' && end[1];
    return *end == '"' ? end + 1 : NULL;
}

static bool is_space(const char *at) {
    return (uint8_t)*at <= ' ' || (at[0] == '/' && (at[1] == '/' || at[1] == '*')) ||
           strncmp(at, NO_BREAK_SPACE, 2) == 0;
}

static bool begins_value(char previous, char first) {
    return (!previous || previous == '[' || previous == '{' || previous == ',') && !strchr("]}", first);
}

// cJSON lets any bytes into a text, ends it at a \u that is zero or misspelt, and reads [1,05] as [1, 5].
static const char *misreading(const char *at, const char *end) {
    if (at[0] == '0' && is_digit(at[1]))
        return "a number has no leading zeros and no commas; write decimals with a point";
    for (size_t length; at < end; at += length) {
        length = *at == '\\' && at[1] == '\\' ? 2 : utf8_decode(at, &(uint32_t){0});
        if (length == 0) return NOT_UTF8_ADVICE;
        if (at[0] != '\\' || at[1] != 'u') continue;
        for (int i = 2; i < 6; i++)
            if (hex_digit(at[i]) < 0) return UNKNOWN_ESCAPE_ADVICE;
        if (strncmp(at, "\\u0000", 6) == 0) return "this escape is not a character that text may hold";
    }
    return NULL;
}

bool json_syntax_tidy(char *text, const char *name, Error *error) {
    char previous = 0, *comma = NULL;
    int depth = 0, values = 0;
    for (char *at = text; *at;) {
        const char *end = token_end(at);
        if (!end) return json_syntax_fail(text, at, "this quote or comment is never closed", name, error);
        if (is_space(at)) {
            for (; at < end; at++)
                if (*at != '\n') *at = ' ';
            continue;
        }
        bool closes = *at == ']' || *at == '}', begins = begins_value(previous, *at);
        if (closes && comma) *comma = ' ';
        comma = *at == ',' && !begins ? at : NULL;
        depth += (*at == '[' || *at == '{') - closes;
        values += begins;
        const char *problem = depth > JSON_DEPTH_MAX     ? "lists and objects may nest only 64 deep"
                              : values > JSON_VALUES_MAX ? "a file may hold only 8,000,000 values"
                              : *at == '"' || *at == '0' ? misreading(at, end)
                                                         : NULL;
        if (problem) return json_syntax_fail(text, at, problem, name, error);
        previous = *at;
        at += end - at;
    }
    return previous || FAIL(error, "%s: the file is empty", name);
}

bool json_syntax_fail(const char *text, const char *at, const char *problem, const char *name, Error *error) {
    const char *start = at;
    while (start > text && start[-1] != '\n' && at - start < 24)
        start--;
    start += strspn(start, " ");
    size_t length = strcspn(start, "\n");
    return FAIL(error, "%s:%zu: %s (near: %.*s)", name, text_line_of(text, at), problem,
                length < 48 ? (int)length : 48, start);
}

size_t json_syntax_line(const char *tidy_text, size_t index) {
    const char *at = tidy_text;
    for (char previous = 0; *at; at = token_end(at)) {
        if (is_space(at)) continue;
        if (begins_value(previous, *at) && index-- == 0) break;
        previous = *at;
    }
    return text_line_of(tidy_text, at);
}
