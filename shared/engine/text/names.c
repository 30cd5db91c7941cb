#include "text/names.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "math/scalar.h"

enum { NAME_COMPARED_MAX = 63 };

void text_append(char *out, size_t size, const char *format, ...) {
    size_t used = strlen(out);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(out + used, size - used, format, arguments);
    va_end(arguments);
}

int names_find(const char *const *names, const char *name) {
    for (int i = 0; names && names[i]; i++)
        if (strcmp(names[i], name) == 0) return i;
    return -1;
}

const char *text_skip_spaces(const char *text) {
    while (isspace((uint8_t)*text) || strncmp(text, NO_BREAK_SPACE, 2) == 0)
        text += *text == NO_BREAK_SPACE[0] ? 2 : 1;
    return text;
}

bool text_matches(const char *a, const char *b) {
    a = text_skip_spaces(a);
    b = text_skip_spaces(b);
    while (*a && tolower((uint8_t)*a) == tolower((uint8_t)*b)) {
        a++;
        b++;
    }
    return !*text_skip_spaces(a) && !*text_skip_spaces(b);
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
    enum { LIST_BYTES_MAX = 300 }; // so that it fits in any message, with all that comes before it

    Advice list = {""};
    size_t count = 0;
    while (names[count])
        count++;
    for (size_t i = 0; i < count; i++) {
        if (i > 0 && i + 1 < count && strlen(list.text) + strlen(names[i]) > LIST_BYTES_MAX) {
            text_append(list.text, sizeof list.text, " or one of %u more", (unsigned)(count - i));
            break;
        }
        text_append(list.text, sizeof list.text, "%s%s",
                    i == 0          ? ""
                    : i + 1 < count ? ", "
                                    : " or ",
                    names[i]);
    }
    return list;
}

Advice names_advise(const char *const *names, const char *wrong) {
    Advice advice = {""};
    const char *nearest = names_nearest(names, wrong);
    if (nearest)
        text_append(advice.text, sizeof advice.text, "did you mean \"%s\"?", nearest);
    else if (!names[0])
        text_append(advice.text, sizeof advice.text, "there are none");
    else
        text_append(advice.text, sizeof advice.text, "expected %s", names_list(names).text);
    return advice;
}
