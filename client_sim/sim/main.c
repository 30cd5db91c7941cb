// grapnel-sim: levels and scenarios, offline.
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/options.h"
#include "base/text.h"
#include "mechanics/stock.h"
#include "sim/level_compile.h"
#include "sim/level_report.h"
#include "sim/plot.h"
#include "sim/trace.h"

typedef struct {
    bool json;
    const char *svg, *into;
    int32_t tick_rate;
    const Ruleset *ruleset;
} Settings;

static const Option OPTIONS[] = {
    {"json", OPTION_SWITCH, offsetof(Settings, json), .help = "print the level's report as JSON"},
    {"svg", OPTION_PATH, offsetof(Settings, svg), NULL, "FILE", "also draw the run"},
    {"into", OPTION_PATH, offsetof(Settings, into), NULL, "FOLDER",
     "compile for a game to ship, not for offline play"},
    {"tick-rate", OPTION_INTEGER, offsetof(Settings, tick_rate), NULL, "N",
     "steps a second in an offline level; 60 unless told", TICK_RATE_MIN, TICK_RATE_MAX},
    {0},
};

static const Program PROGRAM = {
    .name = "grapnel-sim",
    .usage = "level NAME|FILE [--json]\nrun SCENARIO [--svg FILE]\ncompile NAME|FILE OUTPUT [--tick-rate N]\n"
             "compile NAME|FILE --into FOLDER",
    .summary =
        "level    loads a level as the server would, and reports on it. It takes city, playground, skies,\n"
        "         or a .json, .obj, .gltf or .glb file.\n"
        "run      steps a scenario through the simulation, and prints one line of JSON for each tick.\n"
        "compile  writes a level and its tuning as one file, which the client library plays offline.\n"
        "         With --into, it adds the level to a folder that a game ships, to save the download.",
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

static int report_level(const char *name, const Settings *settings, Error *error) {
    if (settings->svg) return fail_with(EXIT_BAD_INPUT, error, "--svg goes with \"run\", not with \"level\"");
    Tuning tuning = tuning_default(settings->ruleset);
    LevelNotes notes;
    Level *level = level_open(name, &tuning, SPAWNS_WANTED, &notes, error);
    if (!level) return EXIT_BAD_INPUT;
    (settings->json ? level_report_json : level_report_text)(level, settings->ruleset, &notes, stdout);
    level_destroy(level);
    return EXIT_SUCCESS;
}

// False when out of memory.
static bool play(const Scenario *scenario, const char *title, FILE *svg) {
    Playback playback;
    Recording *recording = svg ? recording_create() : NULL;
    bool started = playback_start(&playback, scenario) && (recording || !svg);
    if (started && recording) recording_add(recording, &playback);
    while (started && !ferror(stdout) && playback_step(&playback)) {
        trace_write(&playback, stdout);
        if (recording) recording_add(recording, &playback);
    }
    if (started && recording) plot_write(recording, &playback, title, svg);
    recording_destroy(recording);
    playback_free(&playback);
    return started;
}

static int play_and_draw(const Scenario *scenario, const char *title, const char *svg_path, Error *error) {
    FILE *svg = svg_path ? fopen(svg_path, "w") : NULL;
    if (svg_path && !svg)
        return fail_with(EXIT_BAD_INPUT, error, "%s: cannot write: %s", svg_path, strerror(errno));
    int status = play(scenario, title, svg) ? EXIT_SUCCESS : fail_with(EXIT_FAILURE, error, "out of memory");
    if (!svg) return status;
    bool damaged = ferror(svg);
    if (fclose(svg) != 0 || damaged)
        return fail_with(EXIT_FAILURE, error, "%s: cannot write: %s", svg_path, strerror(errno));
    return status;
}

static int run_scenario(const char *path, const Settings *settings, Error *error) {
    // A slip such as `run --svg a.json b.json` must not overwrite a scenario.
    if (settings->svg && path_has_extension(settings->svg, ".json"))
        return fail_with(EXIT_BAD_INPUT, error, "--svg: expected a file to draw into, found \"%s\"",
                         settings->svg);
    Scenario scenario;
    int status = EXIT_BAD_INPUT;
    if (scenario_read_file(path, settings->ruleset, &scenario, error)) {
        print_warnings(&scenario.notes.warnings, stderr);
        status = play_and_draw(&scenario, path_file_name(path), settings->svg, error);
    }
    scenario_free(&scenario);
    return status;
}

static int compile(const Options *options, const Settings *settings, Error *error) {
    if (options->argument_count != (settings->into ? 2 : 3))
        return fail_with(EXIT_BAD_INPUT, error,
                         "compile needs a level, and then either the file to write or --into FOLDER");
    if (settings->svg || settings->json)
        return fail_with(EXIT_BAD_INPUT, error, "--svg and --json do not go with \"compile\"");
    if (settings->into && settings->tick_rate)
        return fail_with(EXIT_BAD_INPUT, error,
                         "--tick-rate does not go with --into, since the server sets it");
    if (settings->into)
        return level_compile_into(settings->ruleset, options->arguments[1], settings->into, error);
    uint32_t tick_rate = settings->tick_rate ? settings->tick_rate : 60;
    return level_compile_offline(settings->ruleset, options->arguments[1], tick_rate, options->arguments[2],
                                 error);
}

static int dispatch(const Options *options, const Settings *settings, Error *error) {
    static const char *const COMMANDS[] = {"level", "run", "compile", NULL};
    if (options->argument_count == 0)
        return fail_with(EXIT_BAD_INPUT, error,
                         "expected \"level NAME|FILE\", \"run SCENARIO\" or \"compile NAME|FILE OUTPUT\"; "
                         "--help says more");
    const char *command = options->arguments[0];
    if (names_find(COMMANDS, command) < 0)
        return fail_with(EXIT_BAD_INPUT, error, "unknown command \"%.60s\"; %s", command,
                         names_advise(COMMANDS, command).text);
    if (strcmp(command, "compile") == 0) return compile(options, settings, error);
    if (options->argument_count > 2)
        return fail_with(EXIT_BAD_INPUT, error, "unexpected argument \"%.60s\"", options->arguments[2]);
    if (settings->tick_rate || settings->into)
        return fail_with(EXIT_BAD_INPUT, error, "%s goes with \"compile\"",
                         settings->into ? "--into" : "--tick-rate");
    bool level = strcmp(command, "level") == 0;
    if (options->argument_count == 1)
        return fail_with(EXIT_BAD_INPUT, error, "%s needs %s", command,
                         level ? "a built-in name or a file" : "a scenario file");
    int status = (level ? report_level : run_scenario)(options->arguments[1], settings, error);
    if (fflush(stdout) != 0 || ferror(stdout))
        return fail_with(EXIT_FAILURE, error, "cannot write the output: %s", strerror(errno));
    return status;
}

int main(int argc, char **argv) {
    Ruleset *ruleset = stock_ruleset_create();
    if (!ruleset) return EXIT_FAILURE;
    Settings settings = {.ruleset = ruleset};
    Options options;
    Error error;
    OptionsResult parsed = options_parse(&PROGRAM, argc, argv, &settings, &options, &error);
    int status = parsed == OPTIONS_BAD ? EXIT_BAD_INPUT : EXIT_SUCCESS;
    if (parsed == OPTIONS_RUN) status = dispatch(&options, &settings, &error);
    if (status != EXIT_SUCCESS) fprintf(stderr, "%s: %s\n", PROGRAM.name, error.message);
    options_free(&options);
    ruleset_destroy(ruleset);
    return status;
}
