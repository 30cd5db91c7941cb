#include "script/pattern_cost.h"

#include <ctype.h>
#include <string.h>

// Every item is a run of bytes of one class. Those that are not are taken to be runs that try more.
typedef struct {
    const char *class, *class_end;
    char kind;   // '1', '?', '*', '+' or '-'; or 'b', 'f' and '$' as in a pattern
    bool unsure; // a back-reference: as any run would do, a match from here on proves nothing
} Item;

typedef struct {
    const Search *search;
    Item *items;
    const Item *end;
    double steps, steps_max;
    size_t matched_to;
} Walk;

static bool is_in_named_class(char name, unsigned char byte) {
    static const char NAMES[] = "acdglpsuwx";
    static int (*const TESTS[])(int) = {isalpha, iscntrl, isdigit, isgraph, islower,
                                        ispunct, isspace, isupper, isalnum, isxdigit};
    unsigned char letter = (unsigned char)name;
    const char *known = letter ? strchr(NAMES, tolower(letter)) : NULL;
    if (!known && tolower(letter) != 'z') return letter == byte;
    bool member = known ? TESTS[known - NAMES](byte) != 0 : byte == 0;
    return member != (isupper(letter) != 0);
}

static bool is_in_class(const Item *item, unsigned char byte) {
    const char *at = item->class, *close = item->class_end - 1;
    if (*at == '%') return is_in_named_class(at[1], byte);
    if (*at != '[') return *at == '.' || (unsigned char)*at == byte;
    bool negated = *++at == '^', found = false;
    for (at += negated; at < close && !found; at++) {
        unsigned char low = (unsigned char)*at;
        if (*at == '%') {
            found = is_in_named_class(*++at, byte);
            continue;
        }
        if (at + 2 < close && at[1] == '-') at += 2;
        found = byte >= low && byte <= (unsigned char)*at;
    }
    return found != negated;
}

// Beyond `end` if the class is cut short.
static const char *skip_class(const char *at, const char *end) {
    if (*at != '[') return at + 1 + (*at == '%');
    at += 1 + (at[1] == '^');
    for (const char *first = at; at < end && (at == first || *at != ']');)
        at += 1 + (*at == '%');
    return at + 1;
}

static const char *read_item(Item *item, const char *at, const char *end) {
    static const char ANY[] = ".";
    char escaped = *at == '%' ? at[1] : '\0';
    *item = (Item){at, at + 1, '$'};
    if (*at == '$' && at + 1 == end) return end;
    if (escaped == 'b' || escaped == 'f') {
        *item = (Item){at + 2, escaped == 'b' ? at + 4 : skip_class(at + 2, end), escaped};
        return item->class_end;
    }
    if (isdigit((unsigned char)escaped)) {
        *item = (Item){ANY, ANY + 1, '*', true};
        return at + 2;
    }
    at = item->class_end = skip_class(at, end);
    bool repeats = at < end && *at && strchr("?*+-", *at);
    item->kind = (char)(repeats ? *at : '1');
    return at + repeats;
}

static bool takes(Walk *walk, const Item *item, size_t at) {
    walk->steps += (double)(item->class_end - item->class);
    return at < walk->search->text_size && is_in_class(item, (unsigned char)walk->search->text[at]);
}

// Just past the closing byte, or 0.
static size_t skip_balanced(Walk *walk, const Item *item, size_t at) {
    const Search *search = walk->search;
    if (at >= search->text_size || search->text[at] != item->class[0]) return 0;
    for (int depth = 1; ++at < search->text_size; walk->steps++) {
        depth += search->text[at] == item->class[1] ? -1 : search->text[at] == item->class[0];
        if (depth == 0) return at + 1;
    }
    return 0;
}

static bool is_frontier(Walk *walk, const Item *item, size_t at) {
    const unsigned char *text = (const unsigned char *)walk->search->text;
    walk->steps += (double)(item->class_end - item->class);
    return !is_in_class(item, at ? text[at - 1] : 0) && is_in_class(item, text[at]);
}

// Whether the search ends here: with a match, or with no steps left. It nests once for each item.
// NOLINTNEXTLINE(misc-no-recursion)
static bool ends(Walk *walk, const Item *item, size_t at, bool unsure) {
    walk->matched_to = at;
    if (++walk->steps > walk->steps_max) return true;
    if (item == walk->end) return !unsure;
    unsure |= item->unsure;
    if (item->kind == '$') return at == walk->search->text_size && ends(walk, item + 1, at, unsure);
    if (item->kind == 'f') return is_frontier(walk, item, at) && ends(walk, item + 1, at, unsure);
    if (item->kind == 'b') {
        at = skip_balanced(walk, item, at);
        return at && ends(walk, item + 1, at, unsure);
    }
    if (item->kind == '-') {
        while (!ends(walk, item + 1, at, unsure))
            if (!takes(walk, item, at++)) return false;
        return true;
    }
    size_t least = item->kind == '1' || item->kind == '+', run = 0;
    size_t most = item->kind == '1' || item->kind == '?' ? 1 : walk->search->text_size;
    while (run < most && takes(walk, item, at + run))
        run++;
    for (run++; run-- > least;)
        if (ends(walk, item + 1, at + run, unsure)) return true;
    return false;
}

// Lua gives up at a malformed item, which is as far as this reads.
static void read_items(Walk *walk, const char *at, const char *end) {
    Item *item = walk->items;
    while (at < end) {
        if (*at == '(' || *at == ')') {
            at++;
            continue;
        }
        at = read_item(item, at, end);
        item += at <= end;
    }
    walk->end = item;
}

double pattern_cost(const Search *search, double steps_max) {
    Item items[PATTERN_BYTES_MAX];
    Walk walk = {search, items, .steps_max = steps_max};
    bool anchored = search->may_anchor && search->pattern[0] == '^';
    read_items(&walk, search->pattern + anchored, search->pattern + search->pattern_size);
    for (size_t at = search->start; at <= search->text_size && walk.steps <= steps_max;) {
        bool ended = ends(&walk, walk.items, at, false);
        if (anchored || (ended && !search->every)) break;
        at = ended && walk.matched_to > at ? walk.matched_to : at + 1;
    }
    return walk.steps;
}
