// The JSON Schema of a program's config file, from its table of options and the tuning keys. Each key has a
// line of its own.
#include <ctype.h>
#include <string.h>

#include "base/json_writer.h"
#include "base/options.h"
#include "base/text.h"
#include "world/ruleset.h"

#define CLOSED_OBJECT "\"type\": \"object\", \"additionalProperties\": false, \"properties\": {"
#define OBJECT_OF_GROUPS                                                                                     \
    "\"type\": \"object\", \"additionalProperties\": {\"type\": \"object\"}, \"properties\": {"

typedef struct {
    FILE *out;
    int depth;
    bool first;
} Members;

static void begin_member(Members *members, const char *name, size_t length) {
    fprintf(members->out, "%s\n%*s\"", members->first ? "" : ",", 2 * members->depth, "");
    for (size_t i = 0; i < length; i++)
        fputc(name[i] == '-' ? '_' : name[i], members->out);
    fputs("\": ", members->out);
    members->first = false;
}

// At a depth of 1, the writer does not end the line.
static JsonWriter open_schema(FILE *out, const char *description) {
    JsonWriter writer = {.out = out, .depth = 1};
    json_open_object(&writer, NULL);
    json_put_text(&writer, "description", description);
    return writer;
}

// The readers take a number or a switch in quotes too. A pattern holds only for a text.
static void put_quotable(JsonWriter *writer, const char *type, const char *pattern) {
    json_open_list(writer, "type");
    json_put_text(writer, NULL, type);
    json_put_text(writer, NULL, "string");
    json_close_list(writer);
    json_put_text(writer, "pattern", pattern);
}

static void put_range(JsonWriter *writer, bool whole, double min, double max) {
    put_quotable(writer, whole ? "integer" : "number", "^\\s*[-+.0-9][-+.0-9eE]*\\s*$");
    json_put_number(writer, "minimum", min);
    json_put_number(writer, "maximum", max);
}

// What names_match takes. A schema's patterns have no flag for letter case.
static Advice choice_pattern(const char *const *choices) {
    Advice pattern = {"^\\s*("};
    for (; *choices; choices++) {
        for (const char *c = *choices; *c; c++)
            text_append(pattern.text, sizeof pattern.text, islower(*c) ? "[%c%c]" : "%c", *c, toupper(*c));
        text_append(pattern.text, sizeof pattern.text, choices[1] ? "|" : ")\\s*$");
    }
    return pattern;
}

// Editors complete from the list.
static void put_choices(JsonWriter *writer, const char *const *choices) {
    json_open_list(writer, "anyOf");
    json_open_object(writer, NULL);
    json_open_list(writer, "enum");
    for (const char *const *choice = choices; *choice; choice++)
        json_put_text(writer, NULL, *choice);
    json_close_list(writer);
    json_close_object(writer);
    json_open_object(writer, NULL);
    json_put_text(writer, "type", "string");
    json_put_text(writer, "pattern", choice_pattern(choices).text);
    json_close_object(writer);
    json_close_list(writer);
}

static void put_switch(JsonWriter *writer) {
    put_quotable(writer, "boolean", choice_pattern((const char *const[]){"true", "false", NULL}).text);
}

static void put_port_or_off(JsonWriter *writer) {
    json_open_list(writer, "anyOf");
    json_open_object(writer, NULL);
    put_range(writer, true, 0, UINT16_MAX);
    json_close_object(writer);
    json_open_object(writer, NULL);
    put_choices(writer, (const char *const[]){"off", NULL});
    json_close_object(writer);
    json_close_list(writer);
}

static void print_option(FILE *out, const Option *option) {
    JsonWriter writer = open_schema(out, option->help);
    switch (option->type) {
    case OPTION_SWITCH: put_switch(&writer); break;
    case OPTION_INTEGER:
    case OPTION_NUMBER: put_range(&writer, option->type == OPTION_INTEGER, option->min, option->max); break;
    case OPTION_CHOICE: put_choices(&writer, option->choices); break;
    case OPTION_PORT_OR_OFF: put_port_or_off(&writer); break;
    default: json_put_text(&writer, "type", "string"); break;
    }
    const char *rest = option->initial;
    double number;
    if (rest && text_read_number(&rest, &number) && !*rest)
        json_put_number(&writer, "default", number);
    else if (option->initial)
        json_put_text(&writer, "default", option->initial);
    json_close_object(&writer);
}

static void print_tuning_key(FILE *out, const TuningKey *key) {
    char description[256] = "";
    text_append(description, sizeof description, key->unit[0] ? "%s (%s)" : "%s%s", key->help, key->unit);
    JsonWriter writer = open_schema(out, description);
    if (key->choices == TUNING_SWITCH) {
        put_switch(&writer);
        json_put_bool(&writer, "default", key->initial != 0);
    } else if (key->choices) {
        put_choices(&writer, key->choices);
        json_put_text(&writer, "default", key->choices[(int)key->initial]);
    } else {
        put_range(&writer, key->whole, key->min, key->max);
        json_put_number(&writer, "default", key->initial);
    }
    json_close_object(&writer);
}

static bool is_first_with_prefix(const TuningKey *keys, size_t index, size_t length) {
    for (size_t i = 0; i < index; i++)
        if (strncmp(keys[i].name, keys[index].name, length) == 0) return false;
    return true;
}

// The keys whose names begin with the first `length` bytes of `prefix`.
static void print_tuning_group(FILE *out, const Ruleset *ruleset, const char *prefix, size_t length,
                               int depth) {
    Members members = {out, depth + 1, true};
    // Without the game at hand, any other group may be one of its abilities.
    fputs(length == 0 && !ruleset->script ? "{" OBJECT_OF_GROUPS : "{" CLOSED_OBJECT, out);
    for (size_t i = 0; i < ruleset->key_count; i++) {
        const char *name = ruleset->keys[i].name;
        if (strncmp(name, prefix, length) != 0) continue;
        size_t end = length + strcspn(name + length, ".");
        if (!is_first_with_prefix(ruleset->keys, i, end + 1)) continue;
        begin_member(&members, name + length, end - length);
        if (name[end])
            print_tuning_group(out, ruleset, name, end + 1, depth + 1);
        else
            print_tuning_key(out, &ruleset->keys[i]);
    }
    fprintf(out, "\n%*s}}", 2 * depth, "");
}

void options_print_schema(const Program *program, FILE *out) {
    fprintf(out,
            "{\"$schema\": \"http://json-schema.org/draft-07/schema#\", \"title\": \"A config for "
            "%s\",\n " CLOSED_OBJECT,
            program->name);
    Members members = {out, 1, true};
    for (const Option *option = program->options; option->name; option++) {
        if (option->flag_only || strcmp(option->name, program->config_option) == 0) continue;
        begin_member(&members, option->name, strlen(option->name));
        print_option(out, option);
    }
    for (const char *const *key = program->extra_config_keys; key && *key; key++) {
        begin_member(&members, *key, strlen(*key));
        if (strcmp(*key, "tuning") == 0)
            print_tuning_group(out, program->ruleset, "", 0, 1);
        else
            fputs("{}", out);
    }
    fputs("\n}}\n", out);
}
