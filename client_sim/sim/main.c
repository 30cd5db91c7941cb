// grapnel-sim: levels, scenarios and a game's tests, offline.
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/options.h"
#include "base/text.h"
#include "common/match_setup.h"
#include "mechanics/stock.h"
#include "sim/annotations.h"
#include "sim/level_compile.h"
#include "sim/level_report.h"
#include "sim/level_ways.h"
#include "sim/new_game.h"
#include "sim/plot.h"
#include "sim/test_runner.h"
#include "sim/trace.h"

typedef struct {
    bool json;
    const char *game, *svg, *into;
    int32_t tick_rate;
} Flags;

static const Option OPTIONS[] = {
    {"game", OPTION_TEXT, offsetof(Flags, game), NULL, "NAME|DIR", "the game that the level is for"},
    {"json", OPTION_SWITCH, offsetof(Flags, json), .help = "print the level's report as JSON"},
    {"svg", OPTION_PATH, offsetof(Flags, svg), NULL, "FILE",
     "also draw the run, or the ways that bots find through the level"},
    {"into", OPTION_PATH, offsetof(Flags, into), NULL, "FOLDER",
     "compile for a game to ship, not for offline play"},
    {"tick-rate", OPTION_INTEGER, offsetof(Flags, tick_rate), NULL, "N",
     "steps a second in an offline level; the game's, or else 60", TICK_RATE_MIN, TICK_RATE_MAX},
    {0},
};

static const Program PROGRAM = {
    .name = "grapnel-sim",
    .usage = "new DIR\nlevel NAME|FILE [--game NAME|DIR] [--json] [--svg FILE]\nrun SCENARIO [--svg FILE]\n"
             "compile NAME|FILE OUTPUT [--game NAME|DIR] [--tick-rate N]\n"
             "compile NAME|FILE --into FOLDER [--game NAME|DIR]\ntest NAME|DIR [PATTERN]\ntypes [NAME|DIR]",
    .summary =
        "new      makes a folder with a small working game and its test.\n"
        "level    loads a level as the server would, and reports on it. It takes city, playground, skies,\n"
        "         or a .json, .obj, .gltf or .glb file.\n"
        "run      steps a scenario through the simulation, and prints one line of JSON for each tick.\n"
        "compile  writes a level and its tuning as one file, which the client library plays offline.\n"
        "         With --into, it adds the level to a folder that a game ships, to save the download.\n"
        "test     runs a game's *_test.lua on a room with predicting clients, or the tests with PATTERN in "
        "their names.\n"
        "types    prints annotations for the Lua language server, with the game's own buttons and abilities.",
    .options = OPTIONS,
    .arguments_max = 3,
};

static int fail_with(int status, Error *error, const char *format, ...) PRINTF_LIKE(3, 4);

static int fail_with(int status, Error *error, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    error_set_list(error, format, arguments);
    va_end(arguments);
    return status;
}

// The game's ruleset, or without one the stock one. NULL after an error.
static Ruleset *ruleset_of(const Config *config, Error *error) {
    return config ? game_folder_ruleset(&config->settings.game_folder, (ScriptLog){0}, error) : NULL;
}

// A slip such as `run --svg a.json b.json` must not overwrite a scenario or a level.
static bool open_picture(const char *path, FILE **svg, Error *error) {
    static const char *const INPUTS[] = {".json", ".glb", ".gltf", ".obj"};
    for (size_t i = 0; path && i < COUNT_OF(INPUTS); i++)
        if (path_has_extension(path, INPUTS[i]))
            return FAIL(error, "--svg: expected a file to draw into, found \"%s\"", path);
    *svg = path ? fopen(path, "w") : NULL;
    return !path || *svg || FAIL(error, "%s: cannot write: %s", path, strerror(errno));
}

static int close_picture(const char *path, FILE *svg, int status, Error *error) {
    bool damaged = svg && ferror(svg);
    return (svg && fclose(svg) != 0) || damaged
               ? fail_with(EXIT_FAILURE, error, "%s: cannot write: %s", path, strerror(errno))
               : status;
}

static int report_on(const Terrain *terrain, LevelNotes *notes, const Flags *flags, Error *error) {
    FILE *svg;
    if (!open_picture(flags->svg, &svg, error)) return EXIT_BAD_INPUT;
    NavigationOrder *order = navigation_order(terrain->level, 0, terrain->tuning, terrain->tick_rate);
    const Navigation *navigation = order ? navigation_await(order) : NULL;
    if (navigation) {
        ways_check(navigation, terrain->level, terrain->tuning, !notes->spawns_were_found, &notes->warnings);
        (flags->json ? level_report_json : level_report_text)(terrain->level, terrain->tuning->ruleset, notes,
                                                              navigation, stdout);
        if (svg) ways_draw(navigation, terrain->level, terrain->tuning, svg);
    }
    int status = navigation ? EXIT_SUCCESS : fail_with(EXIT_FAILURE, error, "out of memory");
    navigation_order_end(order);
    return close_picture(flags->svg, svg, status, error);
}

static int report_level(const Options *options, const Flags *flags, Error *error) {
    if (options->argument_count == 1 && !flags->game)
        return fail_with(EXIT_BAD_INPUT, error, "level needs a built-in name or a file");
    Config *config =
        config_of_game(flags->game, options->argument_count > 1 ? options->arguments[1] : NULL, NULL, error);
    Ruleset *ruleset = ruleset_of(config, error);
    int status = EXIT_BAD_INPUT;
    if (ruleset) {
        Tuning tuning = tuning_default(ruleset);
        Json tunings[2];
        LevelNotes notes;
        config_tunings(config, tunings);
        Level *level =
            level_open_tuned(config->settings.level, tunings, &tuning, SPAWNS_WANTED, &notes, error);
        if (level)
            status = report_on(&(Terrain){level, &tuning, (uint32_t)config->settings.tick_rate}, &notes,
                               flags, error);
        level_destroy(level);
    }
    ruleset_destroy(ruleset);
    config_free(config);
    return status;
}

static int make_game(const Options *options, const Flags *flags, Error *error) {
    (void)flags;
    return new_game(options->arguments[1], error);
}

static int print_types(const Options *options, const Flags *flags, Error *error) {
    Config *config =
        config_of_game(options->argument_count > 1 ? options->arguments[1] : flags->game, NULL, NULL, error);
    Ruleset *ruleset = ruleset_of(config, error);
    int status = ruleset ? EXIT_SUCCESS : EXIT_BAD_INPUT;
    if (ruleset) annotations_write(ruleset, stdout);
    ruleset_destroy(ruleset);
    config_free(config);
    return status;
}

static int run_tests(const Options *options, const Flags *flags, Error *error) {
    (void)flags;
    return test_runner_run(options->arguments[1], options->argument_count > 2 ? options->arguments[2] : "",
                           error);
}

static int play(const Scenario *scenario, const char *title, FILE *svg, Error *error) {
    Playback playback;
    Recording *recording = svg ? recording_create() : NULL;
    if (svg && !recording) return fail_with(EXIT_FAILURE, error, "out of memory");
    bool started = playback_start(&playback, scenario, (ScriptLog){print_script_line, stderr}, error);
    if (started && recording) recording_add(recording, &playback);
    while (started && !ferror(stdout) && playback_step(&playback)) {
        trace_write(&playback, stdout);
        if (recording) recording_add(recording, &playback);
    }
    if (started && recording) plot_write(recording, &playback, title, svg);
    recording_destroy(recording);
    playback_free(&playback);
    return started ? EXIT_SUCCESS : EXIT_BAD_INPUT;
}

static int play_and_draw(const Scenario *scenario, const char *title, const char *svg_path, Error *error) {
    FILE *svg;
    if (!open_picture(svg_path, &svg, error)) return EXIT_BAD_INPUT;
    return close_picture(svg_path, svg, play(scenario, title, svg, error), error);
}

static int run_scenario(const Options *options, const Flags *flags, Error *error) {
    const char *path = options->arguments[1];
    Ruleset *stock = stock_ruleset_create();
    if (!stock) return fail_with(EXIT_FAILURE, error, "out of memory");
    Scenario scenario;
    int status = EXIT_BAD_INPUT;
    if (scenario_read_file(path, stock, &scenario, error)) {
        print_warnings(&scenario.notes.warnings, stderr);
        status = play_and_draw(&scenario, path_file_name(path), flags->svg, error);
    }
    scenario_free(&scenario);
    ruleset_destroy(stock);
    return status;
}

static int compile(const Options *options, const Flags *flags, Error *error) {
    if (options->argument_count != (flags->into ? 2 : 3))
        return fail_with(EXIT_BAD_INPUT, error,
                         "compile needs a level, and then either the file to write or --into FOLDER");
    if (flags->into && flags->tick_rate)
        return fail_with(EXIT_BAD_INPUT, error,
                         "--tick-rate does not go with --into, since the server sets it");
    Config *config = config_of_game(flags->game, options->arguments[1], NULL, error);
    if (!config) return EXIT_BAD_INPUT;
    int status =
        flags->into ? level_compile_into(config, flags->into, error)
                    : level_compile_offline(config, (uint32_t)flags->tick_rate, options->arguments[2], error);
    config_free(config);
    return status;
}

static const struct {
    const char *name;
    int (*run)(const Options *options, const Flags *flags, Error *error);
    const char *needs; // as its first argument; NULL if that is optional
    uint32_t arguments_max;
    const char *flags[4];
} COMMANDS[] = {
    {"level", report_level, NULL, 1, {"game", "json", "svg"}},
    {"run", run_scenario, "a scenario file", 1, {"svg", "json"}},
    {"compile", compile, NULL, 2, {"game", "into", "tick-rate"}},
    {"test", run_tests, "a game's folder or a built-in name", 2},
    {"types", print_types, NULL, 1, {"game"}},
    {"new", make_game, "a folder to make", 1},
};

static int dispatch(const Options *options, const Flags *flags, Error *error) {
    const char *names[COUNT_OF(COMMANDS) + 1] = {0};
    for (size_t i = 0; i < COUNT_OF(COMMANDS); i++)
        names[i] = COMMANDS[i].name;
    if (options->argument_count == 0)
        return fail_with(EXIT_BAD_INPUT, error, "expected %s; --help says more", names_list(names).text);
    const char *name = options->arguments[0];
    int command = names_find(names, name);
    if (command < 0)
        return fail_with(EXIT_BAD_INPUT, error, "unknown command \"%.60s\"; %s", name,
                         names_advise(names, name).text);
    if (options->argument_count > 1 + COMMANDS[command].arguments_max)
        return fail_with(EXIT_BAD_INPUT, error, "unexpected argument \"%.60s\"", options->arguments[2]);
    for (const Option *option = OPTIONS; option->name; option++) {
        if (!options->given[option - OPTIONS] || names_find(COMMANDS[command].flags, option->name) >= 0)
            continue;
        size_t home = 0;
        while (names_find(COMMANDS[home].flags, option->name) < 0)
            home++;
        return fail_with(EXIT_BAD_INPUT, error, "--%s goes with \"%s\", not with \"%s\"", option->name,
                         names[home], name);
    }
    if (options->argument_count == 1 && COMMANDS[command].needs)
        return fail_with(EXIT_BAD_INPUT, error, "%s needs %s", name, COMMANDS[command].needs);
    int status = COMMANDS[command].run(options, flags, error);
    if (fflush(stdout) != 0 || ferror(stdout))
        return fail_with(EXIT_FAILURE, error, "cannot write the output: %s", strerror(errno));
    return status;
}

int main(int argc, char **argv) {
    Flags flags = {0};
    Options options;
    Error error;
    OptionsResult parsed = options_parse(&PROGRAM, argc, argv, &flags, &options, &error);
    int status = parsed == OPTIONS_BAD ? EXIT_BAD_INPUT : EXIT_SUCCESS;
    if (parsed == OPTIONS_RUN) status = dispatch(&options, &flags, &error);
    if (status != EXIT_SUCCESS) fprintf(stderr, "%s: %s\n", PROGRAM.name, error.message);
    options_free(&options);
    return status;
}
