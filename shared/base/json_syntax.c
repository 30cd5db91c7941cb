#include "base/json_syntax.h"

#include <string.h>

#include "base/json.h"
#include "base/text.h"
#include "math/scalar.h"

typedef struct {
    char *at;
    size_t line;
    size_t values, wanted_value, wanted_line;
    const char *problem;
} Scanner;

static bool refuse(Scanner *scanner, const char *problem) {
    if (!scanner->problem) scanner->problem = problem;
    return false;
}

static void blank_until(Scanner *scanner, const char *end) {
    for (; scanner->at < end; scanner->at++) {
        if (*scanner->at == '\n')
            scanner->line++;
        else
            *scanner->at = ' ';
    }
}

// Not strstr, whose cost under AddressSanitizer is that of the whole remaining text.
static const char *comment_end(const char *at) {
    for (; *at; at++)
        if (at[0] == '*' && at[1] == '/') return at + 2;
    return NULL;
}

static bool skip_space(Scanner *scanner) {
    for (;;) {
        const char *at = scanner->at, *end = at;
        if (*at == ' ' || *at == '\t' || *at == '\n') {
            end++;
        } else if (at[0] == '\xc2' && at[1] == '\xa0') { // a no-break space, pasted from a web page
            end += 2;
        } else if (at[0] == '/' && at[1] == '/') {
            while (*end && *end != '\n')
                end++;
        } else if (at[0] == '/' && at[1] == '*') {
            end = comment_end(at + 2);
            if (!end) return refuse(scanner, "this comment is never closed");
        } else {
            return true;
        }
        blank_until(scanner, end);
    }
}

// The value of a \uXXXX escape, or -1.
static int32_t escaped_unit(const char *at) {
    if (at[0] != '\\' || at[1] != 'u') return -1;
    int32_t unit = 0;
    for (int i = 2; i < 6; i++) {
        if (hex_digit(at[i]) < 0) return -1;
        unit = unit * 16 + hex_digit(at[i]);
    }
    return unit;
}

static bool scan_escape(Scanner *scanner) {
    int32_t unit = escaped_unit(scanner->at);
    if (unit < 0) {
        if (!scanner->at[1] || !strchr("\"\\/bfnrt", scanner->at[1]))
            return refuse(scanner, "unknown escape; write a backslash as \\\\, or use / in a path");
        scanner->at += 2;
        return true;
    }
    bool paired = unit / 0x400 == 0x36 && escaped_unit(scanner->at + 6) / 0x400 == 0x37;
    if (unit == 0 || (unit >= 0xd800 && unit < 0xe000 && !paired))
        return refuse(scanner, "this escape is not a character that text may hold");
    scanner->at += paired ? 12 : 6;
    return true;
}

static bool scan_string(Scanner *scanner) {
    for (scanner->at++; *scanner->at != '"';) {
        uint32_t code;
        size_t length = utf8_decode(scanner->at, &code);
        if (length == 0) return refuse(scanner, NOT_UTF8_ADVICE);
        if (code == '\n' || code == 0) return refuse(scanner, "the closing quote is missing");
        if (code != '\\')
            scanner->at += length;
        else if (!scan_escape(scanner))
            return false;
    }
    scanner->at++;
    return true;
}

// Habits from word processors and other languages get advice of their own.
static bool refuse_token(Scanner *scanner, const char *otherwise) {
    static const struct {
        const char *starts[5], *advice;
    } HABITS[] = {
        {{"\u201c", "\u201d", "\u201e", "\u2018"}, "write straight double quotes, not curly ones"},
        {{"'"}, "write double quotes, not single ones"},
        {{"#"}, "a comment begins with //"},
        {{"```"}, "remove the lines of backticks around the JSON"},
        {{"\u2212", "\u2013"}, "write a minus as a plain hyphen"},
        {{"True", "False"}, "write true and false in lower case"},
        {{"NaN", "Infinity"}, "a number must be finite"},
    };

    const char *at = scanner->at;
    for (size_t i = 0; i < COUNT_OF(HABITS); i++)
        for (const char *const *start = HABITS[i].starts; *start; start++)
            if (strncmp(at, *start, strlen(*start)) == 0) return refuse(scanner, HABITS[i].advice);
    return refuse(scanner, otherwise);
}

static bool scan_digits(Scanner *scanner) {
    if (!is_digit(*scanner->at)) return refuse_token(scanner, "expected a digit");
    while (is_digit(*scanner->at))
        scanner->at++;
    return true;
}

static bool accept(Scanner *scanner, const char *word) {
    size_t length = strlen(word);
    if (strncmp(scanner->at, word, length) != 0) return false;
    scanner->at += length;
    return true;
}

static bool scan_number(Scanner *scanner) {
    accept(scanner, "-");
    if (*scanner->at == '.') return refuse(scanner, "a number begins with a digit, as in 0.5");
    // The tail of [1,05] or [1,000] would otherwise pass for a number of its own.
    if (scanner->at[0] == '0' && is_digit(scanner->at[1]))
        return refuse(scanner, "a number has no leading zeros and no commas; write decimals with a point");
    if (!scan_digits(scanner) || (accept(scanner, ".") && !scan_digits(scanner))) return false;
    if (!accept(scanner, "e") && !accept(scanner, "E")) return true;
    if (!accept(scanner, "-")) accept(scanner, "+");
    return scan_digits(scanner);
}

static bool scan_key(Scanner *scanner) {
    const char *at = scanner->at;
    if (is_digit(*at) && at[-1] == ',' && is_digit(at[-2]))
        return refuse(scanner, "this looks like a decimal comma; write a point, as in 9.81");
    if (*at != '"') return refuse_token(scanner, "expected a key in double quotes");
    if (!scan_string(scanner) || !skip_space(scanner)) return false;
    return accept(scanner, ":") ? skip_space(scanner) : refuse(scanner, "expected a colon after the key");
}

static bool scan_value(Scanner *scanner, bool keyed, int depth);

static bool scan_members(Scanner *scanner, const char *closer, int depth) {
    bool keyed = *closer == '}';
    if (depth > JSON_DEPTH_MAX) return refuse(scanner, "lists and objects may nest only 64 deep");
    if (!skip_space(scanner)) return false;
    while (!accept(scanner, closer)) {
        if (!scan_value(scanner, keyed, depth) || !skip_space(scanner)) return false;
        char *comma = scanner->at;
        if (accept(scanner, closer)) break;
        if (*scanner->at == '"') return refuse(scanner, "a comma is missing before this");
        if (!accept(scanner, ","))
            return refuse_token(scanner, keyed ? "expected a comma or }" : "expected a comma or ]");
        if (!skip_space(scanner)) return false;
        if (*scanner->at == *closer) *comma = ' ';
    }
    return true;
}

static bool scan_value(Scanner *scanner, bool keyed, int depth) {
    if (scanner->values++ == scanner->wanted_value) scanner->wanted_line = scanner->line;
    if (scanner->values > JSON_VALUES_MAX) return refuse(scanner, "a file may hold only 8,000,000 values");
    if (keyed && !scan_key(scanner)) return false;
    if (*scanner->at == '"') return scan_string(scanner);
    if (*scanner->at == '-' || is_digit(scanner->at[*scanner->at == '.'])) return scan_number(scanner);
    if (accept(scanner, "{")) return scan_members(scanner, "}", depth + 1);
    if (accept(scanner, "[")) return scan_members(scanner, "]", depth + 1);
    return accept(scanner, "true") || accept(scanner, "false") || accept(scanner, "null") ||
           refuse_token(scanner,
                        "expected a number, text in double quotes, true, false, a list or an object");
}

static bool scan_document(Scanner *scanner) {
    return skip_space(scanner) && scan_value(scanner, false, 0) && skip_space(scanner) &&
           (!*scanner->at || refuse_token(scanner, "expected the end of the file"));
}

bool json_syntax_tidy(char *text, const char *name, Error *error) {
    Scanner scanner = {.at = text, .line = 1};
    if (scan_document(&scanner)) return true;
    if (!text[strspn(text, " \n")]) return FAIL(error, "%s: the file is empty", name);
    if (!*scanner.at)
        return FAIL(error, "%s:%zu: the file is cut short: %s", name, scanner.line, scanner.problem);
    const char *start = scanner.at, *end = scanner.at;
    while (start > text && start[-1] != '\n' && (scanner.at - start < 24 || (*start & 0xc0) == 0x80) &&
           scanner.at - start < 28)
        start--;
    while (*end && *end != '\n' && (end - scanner.at < 16 || (*end & 0xc0) == 0x80) && end - scanner.at < 20)
        end++;
    while (start < end && *start == ' ')
        start++;
    return FAIL(error, "%s:%zu: %s (near: %.*s)", name, scanner.line, scanner.problem, (int)(end - start),
                start);
}

size_t json_syntax_line(char *tidy_text, size_t index) {
    Scanner scanner = {.at = tidy_text, .line = 1, .wanted_value = index};
    scan_document(&scanner);
    return scanner.wanted_line;
}
