#include "sim/test_runner.h"

#include <ftw.h>
#include <lualib.h>
#include <stdlib.h>
#include <string.h>

#include "base/script_folder.h"
#include "base/text.h"
#include "rules/convert.h"
#include "script/modules.h"
#include "script/traceback.h"
#include "sim/test_api.h"

enum { FILES_MAX = 1024, OPEN_FOLDERS_MAX = 16 };

typedef struct {
    const char *game, *pattern;
    Config *config;
    MatchSetup *setup; // for tests that choose no level and no mode
    Rig rig;
    uint32_t passed, failed;
    double seconds_played;

    // Of a test that does choose.
    char level[PATH_SIZE], mode[PATH_SIZE];
    Config *own_config;
    MatchSetup *own_setup;
} Runner;

// ---- Finding the files. nftw takes no context.

static struct {
    char *paths[FILES_MAX + 1];
    uint32_t count;
} found;

static int note_file(const char *path, const struct stat *status, int type, struct FTW *place) {
    (void)status;
    if (type == FTW_D && place->level > 0 && path[place->base] == '.') return FTW_SKIP_SUBTREE;
    if (type != FTW_D && path[place->base] != '.' && path_has_extension(path, "_test.lua"))
        found.paths[found.count++] = strdup(path);
    return found.count > FILES_MAX ? FTW_STOP : FTW_CONTINUE;
}

static int compare_paths(const void *a, const void *b) {
    return strcmp(*(char *const *)a, *(char *const *)b);
}

// ---- One file

static Runner *runner_of(lua_State *lua) {
    return lua_touserdata(lua, lua_upvalueindex(1));
}

static const char *folder_of(const Runner *runner) {
    return runner->config->settings.game_folder.folder;
}

// The text is Lua's before it is compiled, so that an error leaks nothing.
static void compile(lua_State *lua, const char *file, Bytes *source) {
    lua_pushstring(lua, source->data);
    bytes_free(source);
    module_compile(lua, file, lua_tostring(lua, -1));
}

static void find_module(lua_State *lua, const char *module, const char *file) {
    ScriptFile read;
    Error error;
    if (!script_folder_read(folder_of(runner_of(lua)), module, &read, &error))
        script_error(lua, "%s", error.message);
    compile(lua, file, &read.source);
}

static int require(lua_State *lua) {
    return module_require(lua, find_module);
}

// It is given the file's path, and the list for its tests.
static int load_file(lua_State *lua) {
    static const luaL_Reg LIBRARIES[] = {{"_G", luaopen_base},
                                         {"string", luaopen_string},
                                         {"table", luaopen_table},
                                         {"math", luaopen_math},
                                         {"utf8", luaopen_utf8}};
    Runner *runner = runner_of(lua);
    test_api_open(lua, &runner->rig);
    for (size_t i = 0; i < COUNT_OF(LIBRARIES); i++)
        luaL_requiref(lua, LIBRARIES[i].name, LIBRARIES[i].func, true);
    vector_open(lua, VECTORS_TABLES);
    lua_pushlightuserdata(lua, runner);
    lua_pushcclosure(lua, require, 1);
    lua_setglobal(lua, "require");
    module_compile(lua, "", "math.randomseed(1)");
    lua_call(lua, 0, 0);
    const char *path = lua_tostring(lua, 1);
    Bytes source;
    Error error;
    if (!script_file_read(path, &source, &error)) script_error(lua, "%s", error.message);
    compile(lua, path + strlen(folder_of(runner)) + 1, &source);
    lua_call(lua, 0, 0);
    return 0;
}

// NULL if the test leaves it to the game.
static const char *read_choice(lua_State *lua, const Runner *runner, const char *option,
                               char path[PATH_SIZE]) {
    if (lua_getfield(lua, 2, option) == LUA_TNIL) return NULL;
    const char *name = check_text(lua, -1, 1, PATH_SIZE / 2);
    bool is_file = strpbrk(name, "./") && name[0] != '/';
    path[0] = '\0';
    text_append(path, PATH_SIZE, "%s%s%s", is_file ? folder_of(runner) : "", is_file ? "/" : "", name);
    return path;
}

// It is given the test's function and its options.
static int run_test(lua_State *lua) {
    Runner *runner = runner_of(lua);
    Error error;
    const char *level = read_choice(lua, runner, "level", runner->level),
               *mode = read_choice(lua, runner, "mode", runner->mode);
    char settings[RULES_JSON_BYTES_MAX + 1] = "";
    if (lua_getfield(lua, 2, "mode_settings") != LUA_TNIL) {
        luaL_checktype(lua, -1, LUA_TTABLE);
        check_json_outside_sandbox(lua, lua_gettop(lua), settings, RULES_JSON_BYTES_MAX);
    }
    if (level || mode || *settings) {
        Config *own = runner->own_config = config_of_game(runner->game, level, mode, &error);
        runner->own_setup = own ? match_setup_load(own, own->settings.level, NULL, &error) : NULL;
        if (!runner->own_setup) script_error(lua, "%s", error.message);
    }
    MatchSetup *setup = runner->own_setup ? runner->own_setup : runner->setup;
    if (*settings) {
        bytes_free(&setup->script.settings);
        if (!bytes_copy(&setup->script.settings, settings, strlen(settings), &error))
            script_error(lua, "%s", error.message);
    }
    lua_getfield(lua, 2, "tuning");
    PlayerTuning changes = check_tuning(lua, setup->ruleset, lua_gettop(lua), false);
    Tuning tuning = setup->room.tuning;
    tuning_apply(&tuning, &changes);
    int32_t seed = lua_getfield(lua, 2, "seed") == LUA_TNIL ? 1 : check_whole(lua, -1, 0, INT32_MAX);
    int32_t fill = lua_getfield(lua, 2, "fill") == LUA_TNIL ? 0 : check_whole(lua, -1, 0, PLAYERS_MAX);
    if (!rig_start(&runner->rig, runner->own_config ? runner->own_config : runner->config, setup, &tuning,
                   (uint32_t)fill, (uint64_t)seed, &error))
        script_error(lua, "%s", error.message);
    lua_settop(lua, 1);
    lua_call(lua, 0, 0);
    return 0;
}

static int explain(lua_State *lua) {
    Error error;
    traceback_write(lua, luaL_tolstring(lua, 1, NULL), error.message, sizeof error.message);
    lua_pushstring(lua, error.message);
    return 1;
}

// With the two arguments on top. False with the reason.
static bool attempt(lua_State *lua, Runner *runner, lua_CFunction function, Error *error) {
    lua_pushlightuserdata(lua, runner);
    lua_pushcclosure(lua, function, 1);
    lua_insert(lua, -3);
    return lua_pcall(lua, 2, 0, 1) == LUA_OK || FAIL(error, "%s", lua_tostring(lua, -1));
}

static void report(Runner *runner, const char *name, const char *failure) {
    ++*(failure ? &runner->failed : &runner->passed);
    fputs(failure ? "FAILED  " : "ok      ", stdout);
    print_script_line(stdout, false, name);
    if (!failure) return;
    fputs("        ", stdout);
    print_script_line(stdout, false, failure);
}

// The test's row is on top.
static void run_row(lua_State *lua, Runner *runner) {
    lua_rawgeti(lua, -1, 1);
    const char *name = lua_tostring(lua, -1);
    if (!strstr(name, runner->pattern)) return;
    lua_rawgeti(lua, -2, 2);
    lua_rawgeti(lua, -3, 3);
    Error error;
    bool passed = attempt(lua, runner, run_test, &error);
    Rig *rig = &runner->rig;
    if (rig->match) {
        runner->seconds_played += rig->match->now;
        rig_stop(rig);
        if (passed && rig->has_failed) passed = FAIL(&error, "%s", rig->failure.message);
    }
    match_setup_release(runner->own_setup);
    config_free(runner->own_config);
    runner->own_setup = NULL;
    runner->own_config = NULL;
    report(runner, name, passed ? NULL : error.message);
}

static void run_file(Runner *runner, const char *path) {
    enum { EXPLAIN = 1, TESTS };

    lua_State *lua = luaL_newstate();
    if (!lua) abort();
    lua_pushcfunction(lua, explain);
    lua_newtable(lua);
    lua_pushstring(lua, path);
    lua_pushvalue(lua, TESTS);
    Error error;
    bool loaded = attempt(lua, runner, load_file, &error);
    if (!loaded) report(runner, path, error.message);
    for (lua_Integer i = 1; loaded && lua_rawgeti(lua, TESTS, i) != LUA_TNIL; i++, lua_settop(lua, TESTS))
        run_row(lua, runner);
    lua_close(lua);
}

// ---- All of them

static int run_files(Runner *runner, Error *error) {
    char folder[PATH_SIZE + 1];
    snprintf(folder, sizeof folder, "%s/", folder_of(runner)); // which follows a link to it
    nftw(folder, note_file, OPEN_FOLDERS_MAX, FTW_ACTIONRETVAL);
    qsort(found.paths, found.count, sizeof *found.paths, compare_paths);
    for (uint32_t i = 0; i < found.count; i++) {
        if (found.count <= FILES_MAX) run_file(runner, found.paths[i]);
        free(found.paths[i]);
    }
    if (runner->passed + runner->failed > 0) {
        printf("%u passed and %u failed, in %.0f s of play\n", runner->passed, runner->failed,
               runner->seconds_played);
        error_set(error, "%u of %u tests failed", runner->failed, runner->passed + runner->failed);
        return runner->failed ? EXIT_FAILURE : EXIT_SUCCESS;
    }
    if (found.count > FILES_MAX)
        error_set(error, "%s has more than %d files of tests", folder, FILES_MAX);
    else if (found.count == 0)
        error_set(error, "%s has no file whose name ends in _test.lua", folder);
    else if (runner->pattern[0])
        error_set(error, "no test has \"%s\" in its name", runner->pattern);
    else
        error_set(error, "no file in %s calls test(\"what it shows\", function() ... end)", folder);
    return EXIT_BAD_INPUT;
}

int test_runner_run(const char *game, const char *pattern, Error *error) {
    Runner runner = {game, pattern, config_of_game(game, NULL, NULL, error)};
    if (runner.config)
        runner.setup = match_setup_load(runner.config, runner.config->settings.level, NULL, error);
    int status = runner.setup ? run_files(&runner, error) : EXIT_BAD_INPUT;
    match_setup_release(runner.setup);
    config_free(runner.config);
    return status;
}
