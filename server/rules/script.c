#include "rules/script.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/json_copy.h"
#include "base/script_folder.h"
#include "base/text.h"
#include "import/levels/level_open.h"
#include "rules/sandbox.h"
#include "script/modules.h"
#include "script/traceback.h"

enum { SETTING_MAX = 1000000, ROTATION_MAX = 256 };

static const unsigned char SANDBOX[] = {
#include "sandbox.lua.inc"
};
static const unsigned char RACE[] = {
#include "race.lua.inc"
};
static const unsigned char DEATHMATCH[] = {
#include "deathmatch.lua.inc"
};

static const char *const BUILT_IN_MODES[] = {"sandbox", "race", "deathmatch", NULL};

// In the order of the names.
static const struct {
    Bytes source;
    const char *levels_key; // a setting that lists the levels which it will ask for, or NULL
} BUILT_INS[] = {
    {{(char *)SANDBOX, sizeof SANDBOX}},
    {{(char *)RACE, sizeof RACE}},
    {{(char *)DEATHMATCH, sizeof DEATHMATCH}, "levels"},
};

static bool is_bare_name(const char *text) {
    return !strpbrk(text, "./\\");
}

bool script_read_module(Script *script, const char *module, Error *error) {
    if (!script->path[0]) return FAIL(error, "a built-in mode has no folder");
    char folder[PATH_SIZE];
    snprintf(folder, sizeof folder, "%.*s", (int)(path_file_name(script->path) - script->path), script->path);
    ScriptFile file;
    if (!script_folder_read(folder, module, &file, error)) return false;
    const char *problem = package_find(&script->modules, file.name)
                              ? NULL
                              : package_add(&script->modules, file.name, file.source.data);
    bytes_free(&file.source);
    return !problem || FAIL(error, "%s", problem);
}

// Its top level shows what that requires when it is tried. This finds what its functions will, by a name in
// quotes. NOLINTNEXTLINE(misc-no-recursion): no deeper than there may be files
static void read_named_modules(Script *script, const char *source) {
    for (const char *at = source, *next; *at; at = next) {
        next = script_skip_token(at);
        const char *quote = next + strspn(next, " \t(");
        if (next - at != sizeof "require" - 1 || strncmp(at, "require", (size_t)(next - at)) != 0 ||
            (*quote != '"' && *quote != '\''))
            continue;
        char module[SCRIPT_FILE_NAME_SIZE], file[SCRIPT_FILE_NAME_SIZE];
        snprintf(module, sizeof module, "%.*s", (int)strcspn(quote + 1, "\"'"), quote + 1);
        Error ignored; // until the script does require it
        if (!script_module_file(module, file, &ignored) || package_find(&script->modules, file) ||
            !script_read_module(script, module, &ignored))
            continue;
        char *text = strdup(package_find(&script->modules, file));
        if (text) read_named_modules(script, text);
        free(text);
    }
}

static bool read_source(Script *script, const char *name_or_path, Error *error) {
    int built_in = names_find(BUILT_IN_MODES, name_or_path);
    if (built_in >= 0)
        return bytes_copy(&script->source, BUILT_INS[built_in].source.data, BUILT_INS[built_in].source.size,
                          error);
    if (is_bare_name(name_or_path))
        return FAIL(error, "there is no built-in mode \"%.60s\" (a file needs its extension); %s",
                    name_or_path, names_advise(BUILT_IN_MODES, name_or_path).text);
    snprintf(script->path, PATH_SIZE, "%s", name_or_path);
    memcpy(script->home, script->path, PATH_SIZE);
    if (!script_file_read(name_or_path, &script->source, error)) return false;
    read_named_modules(script, script->source.data);
    return true;
}

static void check_seconds(Json settings) {
    static const char *const KEYS[] = {"countdown", "results", "grace"};
    for (size_t i = 0; i < COUNT_OF(KEYS); i++)
        json_number(json_get(settings, KEYS[i]), 0, SETTING_MAX, 0);
    json_number(json_get(settings, "time_limit"), 0.1, SETTING_MAX, 0);
}

// Here rather than in the scripts, which cannot name a line of the config file.
static void check_built_in_settings(const char *mode, Json settings) {
    if (strcmp(mode, "race") == 0) {
        JSON_OBJECT_OF(settings, "countdown", "time_limit", "results", "grace");
        check_seconds(settings);
    } else if (strcmp(mode, "deathmatch") == 0) {
        JSON_OBJECT_OF(settings, "countdown", "time_limit", "results", "kills", "rounds", "levels");
        check_seconds(settings);
        json_integer(json_get(settings, "kills"), 1, SETTING_MAX, 0);
        json_integer(json_get(settings, "rounds"), 1, SETTING_MAX, 0);
        json_list(json_get(settings, "levels"), 1, ROTATION_MAX);
        JSON_FOR_EACH (level, json_get(settings, "levels"))
            json_text(level, "");
    } else if (strcmp(mode, "sandbox") == 0 && json_object(settings)) {
        JSON_FOR_EACH (setting, settings)
            json_fail(setting, "the mode is sandbox, which has no settings");
    }
}

// As the script expects them, whatever was in quotes or in another letter case. They have been checked.
static void write_built_in_settings(Json settings, char text[SCRIPT_SETTINGS_BYTES_MAX + 1]) {
    JsonWriter writer = {fmemopen(text, SCRIPT_SETTINGS_BYTES_MAX + 1, "w")};
    if (!writer.out) {
        json_fail(settings, "out of memory");
        return;
    }
    json_open_object(&writer, NULL);
    JSON_FOR_EACH (setting, settings) {
        if (json_is_list(setting)) {
            json_open_list(&writer, json_key(setting));
            JSON_FOR_EACH (level, setting)
                json_put_text(&writer, NULL, level_spelling(json_text(level, "")));
            json_close_list(&writer);
        } else {
            json_put_number(&writer, json_key(setting), json_number(setting, 0, SETTING_MAX, 0));
        }
    }
    json_close_object(&writer);
    fclose(writer.out);
    text[strcspn(text, "\n")] = '\0';
}

static bool read_settings(Script *script, Json settings, bool built_in, Error *error) {
    if (!json_present(settings)) return bytes_copy(&script->settings, "{}", 2, error);
    char text[SCRIPT_SETTINGS_BYTES_MAX + 1] = "";
    if (json_object(settings) && json_to_text(settings, text, SCRIPT_SETTINGS_BYTES_MAX) && built_in)
        write_built_in_settings(settings, text);
    snprintf(script->home, PATH_SIZE, "%s", json_file_name(settings));
    return json_check(settings, error) && bytes_copy(&script->settings, text, strlen(text), error);
}

bool script_load(Script *script, const char *name_or_path, Json settings, Error *error) {
    *script = (Script){0};
    int built_in = names_match(BUILT_IN_MODES, name_or_path);
    if (built_in >= 0) name_or_path = BUILT_IN_MODES[built_in];
    text_printable(script->name, sizeof script->name, path_file_name(name_or_path));
    check_built_in_settings(name_or_path, settings);
    return read_settings(script, settings, built_in >= 0, error) && read_source(script, name_or_path, error);
}

bool script_copy(Script *copy, const Script *script, Error *error) {
    *copy = *script;
    copy->source = copy->settings = (Bytes){0};
    copy->modules = (Package){0};
    if (script->modules.size && package_copy(&copy->modules, script->modules.bytes, script->modules.size))
        return FAIL(error, "out of memory");
    return bytes_copy(&copy->source, script->source.data, script->source.size, error) &&
           bytes_copy(&copy->settings, script->settings.data, script->settings.size, error);
}

void script_free(Script *script) {
    bytes_free(&script->source);
    bytes_free(&script->settings);
    free(script->modules.bytes);
    script->modules = (Package){0};
}

void script_compile_module(lua_State *lua, const Script *script, Script *open_script, const char *module,
                           const char *file) {
    Error error;
    if (!package_find(&script->modules, file) && open_script &&
        !script_read_module(open_script, module, &error))
        script_error(lua, "%s", error.message);
    const char *text = package_find(&script->modules, file);
    if (!text)
        script_error(lua,
                     "%s was not found when the mode loaded. If its name is worked out, require it at the "
                     "top of the file",
                     file);
    sandbox_charge(lua, (double)strlen(text));
    module_compile(lua, file, text);
}

bool script_equal(const Script *a, const Script *b) {
    return strcmp(a->source.data, b->source.data) == 0 && strcmp(a->settings.data, b->settings.data) == 0 &&
           a->modules.size == b->modules.size &&
           (!a->modules.size || memcmp(a->modules.bytes, b->modules.bytes, a->modules.size) == 0);
}

const char *script_levels_key(const Script *script) {
    int built_in = script->path[0] ? -1 : names_find(BUILT_IN_MODES, script->name);
    return built_in >= 0 ? BUILT_INS[built_in].levels_key : NULL;
}

bool script_find_level(const Script *script, const char *name, char source[PATH_SIZE]) {
    if (name[0] == '/' || strchr(name, '\\') || strncmp(name, "../", 3) == 0 || strstr(name, "/../"))
        return false;
    int folder = is_bare_name(name) ? 0 : (int)(path_file_name(script->home) - script->home);
    return snprintf(source, PATH_SIZE, "%.*s%s", folder, script->home, level_spelling(name)) < PATH_SIZE;
}
