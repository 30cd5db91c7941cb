#include "base/option_value.h"

#include <string.h>

enum { PORT_MAX = 65535 };

Advice option_allowed(const Option *option) {
    Advice allowed = {""};
    switch (option->type) {
    case OPTION_SWITCH: return (Advice){"true or false"};
    case OPTION_CHOICE: return names_list(option->choices);
    case OPTION_PORT_OR_OFF: return (Advice){"a port from 0 to 65535, or off"};
    case OPTION_TEXT: return (Advice){"text"};
    case OPTION_PATH: return (Advice){"a path"};
    case OPTION_NAME_OR_PATH: return (Advice){"a name or a path"};
    case OPTION_INTEGER:
    case OPTION_NUMBER:
        text_append(allowed.text, sizeof allowed.text, "a %snumber from %.15g to %.15g",
                    option->type == OPTION_INTEGER ? "whole " : "", option->min, option->max);
    }
    return allowed;
}

static bool set_number(const Option *option, double value, void *member) {
    bool port = option->type == OPTION_PORT_OR_OFF;
    if (!(value >= (port ? 0 : option->min) && value <= (port ? PORT_MAX : option->max))) return false;
    if (option->type == OPTION_NUMBER)
        *(double *)member = value;
    else if (value == floor(value))
        *(int32_t *)member = round_to_int(value);
    else
        return false;
    return true;
}

static bool number_from_text(const Option *option, const char *text, void *member) {
    double value;
    return text_to_number(text, option->type != OPTION_NUMBER, &value) && set_number(option, value, member);
}

static bool switch_from_text(const char *text, bool *member) {
    static const char *const WORDS[] = {"false", "true", "0", "1", "no", "yes", "off", "on", NULL};
    int word = names_match(WORDS, text);
    if (word >= 0) *member = word % 2;
    return word >= 0;
}

bool option_from_text(const Option *option, const char *text, void *member) {
    switch (option->type) {
    case OPTION_SWITCH: return switch_from_text(text, member);
    case OPTION_INTEGER:
    case OPTION_NUMBER: return number_from_text(option, text, member);
    case OPTION_PORT_OR_OFF:
        if (!text_matches(text, "off")) return number_from_text(option, text, member);
        *(int32_t *)member = PORT_OFF;
        return true;
    case OPTION_CHOICE:
        if (names_match(option->choices, text) < 0) return false;
        *(int32_t *)member = names_match(option->choices, text);
        return true;
    default: *(const char **)member = text; return *text || option->type == OPTION_TEXT;
    }
}

static void path_from_json(Json json, const char **member, char **path) {
    char resolved[PATH_SIZE];
    if (!json_path(json, resolved)) return;
    *member = *path = strdup(resolved);
    if (!*path) json_fail(json, "out of memory");
}

void option_from_json(const Option *option, Json json, void *member, char **path) {
    const char *text = json_is_text(json) ? json_text(json, "") : NULL;
    bool allowed = true;
    if (option->type == OPTION_SWITCH)
        *(bool *)member = json_bool(json, false);
    else if (option->type == OPTION_INTEGER)
        *(int32_t *)member = (int32_t)json_integer(json, (int64_t)option->min, (int64_t)option->max, 0);
    else if (option->type == OPTION_NUMBER)
        *(double *)member = json_number(json, option->min, option->max, 0);
    else if (option->type == OPTION_TEXT)
        *(const char **)member = json_text(json, "");
    else if (text &&
             (option->type == OPTION_PATH || (option->type == OPTION_NAME_OR_PATH && strpbrk(text, "./\\"))))
        path_from_json(json, member, path);
    else if (json_is_number(json) && option->type == OPTION_PORT_OR_OFF)
        allowed = set_number(option, json_number(json, -HUGE_VAL, HUGE_VAL, 0), member);
    else
        allowed = text && option_from_text(option, text, member);
    if (!allowed) json_expected(json, "%s", option_allowed(option).text);
}
