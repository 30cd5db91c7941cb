#include "common/match_setup.h"
#include "base/text.h"
#include "mechanics/stock.h"
#include "script/game.h"
#include "text/plain_text.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static RoomOptions room_options(const Settings *settings, const Ruleset *ruleset) {
    int32_t snapshot_rate = settings->snapshot_rate ? settings->snapshot_rate : settings->tick_rate;
    return (RoomOptions){
        .tuning = tuning_default(ruleset),
        .size = (uint32_t)settings->room_size,
        .spectators = (uint32_t)settings->spectators,
        .tick_rate = (uint32_t)settings->tick_rate,
        .snapshot_rate = (uint32_t)min_of(snapshot_rate, settings->tick_rate),
        .input_rate = (uint32_t)min_of(settings->input_rate, settings->tick_rate),
        .rewind_seconds_max = settings->max_rewind,
        .kick_score = settings->kick_score,
        .refuse_other_simulations = settings->strict_simulation,
        .fill = (uint32_t)settings->fill,
        .bot_skill = settings->bot_skill,
    };
}

// The operator's tuning goes on top of the level's.
static bool is_same_file(const char *path, const char *other) {
    struct stat a, b;
    return stat(path, &a) == 0 && stat(other, &b) == 0 && a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

static bool fill(MatchSetup *setup, const Config *config, const char *source, Error *error) {
    if (snprintf(setup->source, PATH_SIZE, "%s", level_spelling(source)) >= PATH_SIZE)
        return FAIL(error, "a level's path may have at most %d bytes", PATH_SIZE - 1);
    setup->room = room_options(&config->settings, setup->ruleset);
    setup->room.compiled = &setup->compiled;
    config_forget_failures(config);
    Json tunings[2];
    config_tunings(config, tunings);
    setup->room.level = setup->level =
        level_open_tuned(source, tunings, &setup->room.tuning, SPAWNS_REQUIRED, &setup->notes, error);
    if (!setup->level) return false;
    const char *mode = config->settings.mode, *games = config->settings.game_folder.mode;
    if (games[0] && strcmp(mode, games) != 0 && !is_same_file(mode, games))
        warn(&setup->notes.warnings, "%s is not run, since the settings choose the mode \"%s\"", games, mode);
    if (!level_encode(setup->level, &setup->compiled))
        return FAIL(error, "%s: too large to send: the limit is %d MiB", source, LEVEL_BYTES_MAX >> 20);
    setup->room.schema = room_create_schema(&setup->room);
    ArtSources sources = {config->settings.game_folder.folder, game_looks(setup->ruleset), setup->source,
                          &setup->level->source, &setup->compiled.digest};
    bool has_art = art_load(&setup->art, &sources, &setup->notes.warnings);
    setup->room.art = setup->art.digest;
    return has_art || FAIL(error, "there is no memory for the game's art");
}

// Its ways are not looked for until a bot needs them.
static bool order_navigation(MatchSetup *setup, Error *error) {
    setup->navigation = navigation_order(setup->level, digest_hash(&setup->compiled.digest),
                                         &setup->room.tuning, setup->room.tick_rate);
    return setup->navigation || FAIL(error, "out of memory");
}

static bool read_scripts(MatchSetup *setup, const Config *config, Error *error) {
    const GameFolder *game = &config->settings.game_folder;
    config_forget_failures(config);
    if (!script_load(&setup->script, config->settings.mode, config_mode_settings(config), error))
        return false;
    setup->ruleset = game_folder_ruleset(game, config->trial_log, error);
    return setup->ruleset &&
           (!game->bot[0] || bot_script_load(&setup->bot_script, game->bot, config->trial_log, error));
}

// What is on disk may be half copied, or may have been refused by a reload.
static bool copy_scripts(MatchSetup *setup, const MatchSetup *running, Error *error) {
    const RulesetScript *game = running->ruleset->script;
    char problem[GAME_PROBLEM_SIZE] = "out of memory";
    setup->ruleset =
        game ? game_ruleset_from_package(game->source, game->size, problem) : stock_ruleset_create();
    if (!setup->ruleset) return FAIL(error, "%s", problem);
    return script_copy(&setup->script, &running->script, error) &&
           (!running->bot_script.source.data || script_copy(&setup->bot_script, &running->bot_script, error));
}

MatchSetup *match_setup_load(const Config *config, const char *source, const MatchSetup *running,
                             Error *error) {
    MatchSetup *setup = calloc(1, sizeof *setup);
    if (!setup) {
        error_set(error, "out of memory");
        return NULL;
    }
    atomic_init(&setup->holders, 1);
    if ((running ? copy_scripts(setup, running, error) : read_scripts(setup, config, error)) &&
        fill(setup, config, source, error) && order_navigation(setup, error) &&
        rules_check(&setup->room, &setup->script, setup->source, config->trial_log, error))
        return setup;
    match_setup_release(setup);
    return NULL;
}

static void check_level(const MatchSetup *setup, const Config *config, Json name) {
    char source[PATH_SIZE];
    if (!script_find_level(&setup->script, json_text(name, ""), source)) {
        json_fail(name, "a level must be built in, or a file in or under this file's folder");
    } else if (strcmp(source, setup->source) != 0) {
        Error error;
        MatchSetup *loaded = match_setup_load(config, source, setup, &error);
        if (!loaded) json_fail(name, "%s", error.message);
        match_setup_release(loaded);
    }
}

bool match_setup_check_levels(const MatchSetup *setup, const Config *config, Error *error) {
    const char *key = script_levels_key(&setup->script);
    if (!key) return true;
    Json levels = json_get(config_mode_settings(config), key);
    JSON_FOR_EACH (name, levels)
        check_level(setup, config, name);
    return json_check(levels, error);
}

MatchSetup *match_setup_hold(MatchSetup *setup) {
    atomic_fetch_add(&setup->holders, 1);
    return setup;
}

void match_setup_release(MatchSetup *setup) {
    if (!setup || atomic_fetch_sub(&setup->holders, 1) > 1) return;
    navigation_order_end(setup->navigation);
    script_free(&setup->bot_script);
    free((void *)setup->room.schema);
    art_free(&setup->art);
    level_destroy(setup->level);
    ruleset_destroy(setup->ruleset);
    script_free(&setup->script);
    free(setup->compiled.bytes);
    free(setup);
}

static bool same_game(const RulesetScript *a, const RulesetScript *b) {
    return a && b ? a->size == b->size && memcmp(a->source, b->source, a->size) == 0 : a == b;
}

bool match_setup_continues(const MatchSetup *before, const MatchSetup *after) {
    const RoomOptions *a = &before->room, *b = &after->room;
    return before->compiled.hash == after->compiled.hash && script_equal(&before->script, &after->script) &&
           same_game(before->ruleset->script, after->ruleset->script) &&
           a->snapshot_rate == b->snapshot_rate && a->input_rate == b->input_rate &&
           a->rewind_seconds_max == b->rewind_seconds_max && a->kick_score == b->kick_score &&
           a->refuse_other_simulations == b->refuse_other_simulations;
}

void print_script_line(void *file, bool is_error, const char *text) {
    (void)is_error;
    char line[ERROR_SIZE];
    plain_text_copy(line, sizeof line - 1, text);
    fprintf(file, "%s\n", line);
}
