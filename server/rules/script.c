#include "rules/script.h"

#include <stdio.h>
#include <string.h>

#include "content/json_copy.h"
#include "content/text.h"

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

static const Bytes BUILT_IN_SOURCES[] = {
    {(char *)SANDBOX, sizeof SANDBOX}, {(char *)RACE, sizeof RACE}, {(char *)DEATHMATCH, sizeof DEATHMATCH}};

static bool is_bare_name(const char *text) {
    return !strpbrk(text, "./\\");
}

static bool read_source(Script *script, const char *name_or_path, Error *error) {
    int built_in = names_find(BUILT_IN_MODES, name_or_path);
    if (built_in >= 0)
        return bytes_copy(&script->source, BUILT_IN_SOURCES[built_in].data, BUILT_IN_SOURCES[built_in].size,
                          error);
    if (is_bare_name(name_or_path))
        return FAIL(error, "there is no built-in mode \"%.60s\" (a file needs its extension); %s",
                    name_or_path, names_advise(BUILT_IN_MODES, name_or_path).text);
    snprintf(script->path, PATH_SIZE, "%s", name_or_path);
    memcpy(script->home, script->path, PATH_SIZE);
    if (!file_read(name_or_path, MEBIBYTE, &script->source, error) ||
        !bytes_to_text(&script->source, name_or_path, error))
        return false;
    return script->source.size <= SCRIPT_BYTES_MAX ||
           FAIL(error, "%s: a script may have at most %d KiB", name_or_path, SCRIPT_BYTES_MAX >> 10);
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

static bool read_settings(Script *script, Json settings, Error *error) {
    if (!json_present(settings)) return bytes_copy(&script->settings, "{}", 2, error);
    char text[SCRIPT_SETTINGS_BYTES_MAX + 1] = "";
    if (json_object(settings)) json_to_text(settings, text, SCRIPT_SETTINGS_BYTES_MAX);
    snprintf(script->home, PATH_SIZE, "%s", json_file_name(settings));
    return json_check(settings, error) && bytes_copy(&script->settings, text, strlen(text), error);
}

bool script_load(Script *script, const char *name_or_path, Json settings, Error *error) {
    *script = (Script){0};
    text_printable(script->name, sizeof script->name, path_file_name(name_or_path));
    check_built_in_settings(name_or_path, settings);
    return read_settings(script, settings, error) && read_source(script, name_or_path, error);
}

bool script_copy(Script *copy, const Script *script, Error *error) {
    *copy = *script;
    copy->source = copy->settings = (Bytes){0};
    return bytes_copy(&copy->source, script->source.data, script->source.size, error) &&
           bytes_copy(&copy->settings, script->settings.data, script->settings.size, error);
}

void script_free(Script *script) {
    bytes_free(&script->source);
    bytes_free(&script->settings);
}

bool script_equal(const Script *a, const Script *b) {
    return strcmp(a->source.data, b->source.data) == 0 && strcmp(a->settings.data, b->settings.data) == 0;
}

bool script_find_level(const Script *script, const char *name, char source[PATH_SIZE]) {
    if (name[0] == '/' || strchr(name, '\\') || strncmp(name, "../", 3) == 0 || strstr(name, "/../"))
        return false;
    int folder = is_bare_name(name) ? 0 : (int)(path_file_name(script->home) - script->home);
    return snprintf(source, PATH_SIZE, "%.*s%s", folder, script->home, name) < PATH_SIZE;
}
