#include "base/options.h"

#include <assert.h>
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/option_value.h"
#include "base/tuning_json.h"

enum { NAME_SIZE = 64, EXTRA_KEYS_MAX = 16 };

typedef struct {
    const Program *program;
    uint32_t count;
    uint8_t *values;
    Options *options;
    Error *error;
} Parser;

static void *member_of(const Parser *parser, const Option *option) {
    return parser->values + option->offset;
}

static const Option *find_option(const Parser *parser, const char *name, size_t length) {
    for (const Option *option = parser->program->options; option->name; option++)
        if (strlen(option->name) == length && strncmp(option->name, name, length) == 0) return option;
    return NULL;
}

static bool set_from_text(Parser *parser, const Option *option, const char *prefix, const char *name,
                          const char *text) {
    parser->options->given[option - parser->program->options] = true;
    return option_from_text(option, text, member_of(parser, option)) ||
           FAIL(parser->error, "%s%s: expected %s, found \"%.60s\"", prefix, name,
                option_allowed(option).text, text);
}

static bool refuse_flag(const Parser *parser, const char *word) {
    const char *names[OPTIONS_MAX + 3] = {"help", "version"};
    for (uint32_t i = 0; i < parser->count; i++)
        names[i + 2] = parser->program->options[i].name;
    char flag[NAME_SIZE];
    snprintf(flag, sizeof flag, "%.*s", (int)strcspn(word, "="), word);
    const char *nearest = names_nearest(names, flag);
    if (nearest) return FAIL(parser->error, "unknown flag %s; did you mean --%s?", flag, nearest);
    return FAIL(parser->error, "unknown flag %s; --help lists the flags", flag);
}

// Moves `*index` past a value that is a word of its own.
static bool read_flag(Parser *parser, int argc, char *const *argv, int *index) {
    const char *word = argv[*index];
    size_t length = strcspn(word, "=");
    const Option *option = word[1] == '-' ? find_option(parser, word + 2, length - 2) : NULL;
    if (!option) return refuse_flag(parser, word);
    if (word[length] == '=') return set_from_text(parser, option, "--", option->name, word + length + 1);
    if (option->type == OPTION_SWITCH) return set_from_text(parser, option, "--", option->name, "true");
    if (*index + 1 == argc || strncmp(argv[*index + 1], "--", 2) == 0)
        return FAIL(parser->error, "--%s needs a value: %s", option->name, option_allowed(option).text);
    return set_from_text(parser, option, "--", option->name, argv[++*index]);
}

static bool read_words(Parser *parser, int argc, char *const *argv) {
    Options *options = parser->options;
    bool flags_ended = false;
    for (int i = 1; i < argc; i++) {
        const char *word = argv[i];
        if (!flags_ended && strcmp(word, "--") == 0) {
            flags_ended = true;
        } else if (!flags_ended && word[0] == '-' && word[1]) {
            if (!read_flag(parser, argc, argv, &i)) return false;
        } else if (options->argument_count < parser->program->arguments_max) {
            options->arguments[options->argument_count++] = word;
        } else {
            return FAIL(parser->error, "unexpected argument \"%.200s\"; --help shows the usage", word);
        }
    }
    return true;
}

static void spell_with_underscores(char out[NAME_SIZE], const char *prefix, const char *name, bool upper) {
    snprintf(out, NAME_SIZE, "%s%s", prefix, name);
    for (; *out; out++)
        *out = (char)(*out == '-' ? '_' : upper ? toupper((uint8_t)*out) : *out);
}

static bool read_variables(Parser *parser) {
    const Program *program = parser->program;
    for (uint32_t i = 0; program->variable_prefix && i < parser->count; i++) {
        if (parser->options->given[i] || program->options[i].flag_only) continue;
        char name[NAME_SIZE];
        spell_with_underscores(name, program->variable_prefix, program->options[i].name, true);
        const char *text = getenv(name);
        // Compose files and unit files write an empty variable where they mean none.
        if (text && *text && !set_from_text(parser, &program->options[i], "", name, text)) return false;
    }
    return true;
}

// A config has too many keys to list in a message.
static void refuse_unknown_keys(const Program *program, Json config, const char *const *keys) {
    if (!json_object(config)) return;
    JSON_FOR_EACH (member, config) {
        const char *key = json_key(member);
        if (names_find(keys, key) >= 0) continue;
        if (program->ruleset && tuning_has_member(program->ruleset, key))
            json_fail(member, "unknown key; did you mean \"%s\" inside \"tuning\"?", key);
        else if (names_nearest(keys, key))
            json_fail(member, "unknown key; %s", names_advise(keys, key).text);
        else
            json_fail(member, "unknown key; --help lists the settings, whose keys have _ in place of -");
    }
}

static bool read_config(Parser *parser, const char *path, Json *document) {
    const Program *program = parser->program;
    const Option *config_option = find_option(parser, program->config_option, strlen(program->config_option));
    Json config = *document = json_read_file(path, parser->error);
    if (!json_present(config)) return false;

    char spellings[OPTIONS_MAX][NAME_SIZE];
    const char *keys[OPTIONS_MAX + EXTRA_KEYS_MAX + 1] = {0};
    size_t key_count = 0;
    for (uint32_t i = 0; i < parser->count; i++) {
        const Option *option = &program->options[i];
        if (option->flag_only || option == config_option) continue;
        spell_with_underscores(spellings[i], "", option->name, false);
        keys[key_count++] = spellings[i];
        Json value = json_get(config, spellings[i]);
        // A value that is overridden is still checked, so that the file is right without the override.
        max_align_t overridden;
        char *unused_path = NULL;
        bool *given = &parser->options->given[i];
        if (json_present(value))
            option_from_json(option, value, *given ? &overridden : member_of(parser, option),
                             *given ? &unused_path : &parser->options->paths[i]);
        *given |= json_present(value);
        free(unused_path);
    }
    for (size_t i = 0; program->extra_config_keys && program->extra_config_keys[i]; i++) {
        assert(i < EXTRA_KEYS_MAX);
        keys[key_count++] = program->extra_config_keys[i];
    }
    refuse_unknown_keys(program, config, keys);
    return json_check(config, parser->error);
}

static bool read_configs(Parser *parser) {
    const Program *program = parser->program;
    if (!program->config_option) return true;
    const Option *config_option = find_option(parser, program->config_option, strlen(program->config_option));
    assert(config_option && config_option->type == OPTION_PATH);
    const char *path = *(const char **)member_of(parser, config_option);
    if (path && !read_config(parser, path, &parser->options->config)) return false;
    char base[PATH_SIZE] = "";
    if (program->find_base_config && !program->find_base_config(parser->values, base, parser->error))
        return false;
    return !base[0] || read_config(parser, base, &parser->options->base_config);
}

static bool answer(const Program *program, int argc, char *const *argv) {
    for (int i = 1; i < argc && strcmp(argv[i], "--") != 0; i++) {
        if (strcmp(argv[i], "--help") == 0 || strcmp(argv[i], "-h") == 0)
            options_print_help(program, stdout);
        else if (strcmp(argv[i], "--version") == 0)
            printf("%s %s\n", program->name, GRAPNEL_VERSION);
        else
            continue;
        return true;
    }
    return false;
}

OptionsResult options_parse(const Program *program, int argc, char *const *argv, void *values,
                            Options *options, Error *error) {
    *options = (Options){0};
    if (answer(program, argc, argv)) return OPTIONS_ANSWERED;
    Parser parser = {.program = program, .values = values, .options = options, .error = error};
    for (const Option *option = program->options; option->name; option++, parser.count++) {
        bool valid =
            !option->initial || option_from_text(option, option->initial, member_of(&parser, option));
        assert(valid);
        (void)valid;
    }
    assert(parser.count <= OPTIONS_MAX && program->arguments_max <= ARGUMENTS_MAX);
    bool valid = read_words(&parser, argc, argv) && read_variables(&parser) && read_configs(&parser);
    return valid ? OPTIONS_RUN : OPTIONS_BAD;
}

void options_free(Options *options) {
    json_free(options->config);
    json_free(options->base_config);
    for (size_t i = 0; i < OPTIONS_MAX; i++)
        free(options->paths[i]);
    *options = (Options){0};
}
