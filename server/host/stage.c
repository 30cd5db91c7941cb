#include "host/stage.h"

#include <stdlib.h>

#include "simulation/tuning_keys.h"

static RoomOptions room_options(const Settings *settings) {
    int32_t snapshot_rate = settings->snapshot_rate ? settings->snapshot_rate : settings->tick_rate;
    return (RoomOptions){
        .tuning = tuning_default(),
        .size = (uint32_t)settings->room_size,
        .spectators = (uint32_t)settings->spectators,
        .tick_rate = (uint32_t)settings->tick_rate,
        .snapshot_rate = (uint32_t)min_of(snapshot_rate, settings->tick_rate),
        .input_rate = (uint32_t)min_of(settings->input_rate, settings->tick_rate),
        .rewind_seconds_max = settings->max_rewind,
        .kick_score = settings->kick_score,
        .refuse_other_simulations = settings->strict_simulation,
    };
}

// The operator's tuning goes on top of the level's.
static bool fill(Stage *stage, const Config *config, const char *source, Error *error) {
    if (snprintf(stage->source, PATH_SIZE, "%s", level_spelling(source)) >= PATH_SIZE)
        return FAIL(error, "a level's path may have at most %d bytes", PATH_SIZE - 1);
    stage->room = room_options(&config->settings);
    stage->room.compiled = &stage->compiled;
    json_forget_failure(config->options.config);
    stage->room.level = stage->level =
        level_open_tuned(source, json_get(config->options.config, "tuning"), &stage->room.tuning,
                         SPAWNS_REQUIRED, &stage->notes, error);
    if (!stage->level) return false;
    return level_encode(stage->level, &stage->compiled) ||
           FAIL(error, "%s: too large to send: the limit is %d MiB", source, LEVEL_BYTES_MAX >> 20);
}

static bool take_script(Stage *stage, const Config *config, const Script *script, Error *error) {
    if (script) return script_copy(&stage->script, script, error);
    json_forget_failure(config->options.config);
    return script_load(&stage->script, config->settings.mode, config_mode_settings(config), error);
}

Stage *stage_load(const Config *config, const char *source, const Script *script, Error *error) {
    Stage *stage = calloc(1, sizeof *stage);
    if (!stage) {
        error_set(error, "out of memory");
        return NULL;
    }
    atomic_init(&stage->holders, 1);
    if (take_script(stage, config, script, error) && fill(stage, config, source, error) &&
        rules_check(&stage->room, &stage->script, stage->source, error))
        return stage;
    stage_release(stage);
    return NULL;
}

static void check_level(const Stage *stage, const Config *config, Json name) {
    char source[PATH_SIZE];
    if (!script_find_level(&stage->script, json_text(name, ""), source)) {
        json_fail(name, "a level must be built in, or a file in or under this file's folder");
    } else if (strcmp(source, stage->source) != 0) {
        Error error;
        Stage *loaded = stage_load(config, source, &stage->script, &error);
        if (!loaded) json_fail(name, "%s", error.message);
        stage_release(loaded);
    }
}

bool stage_check_rotation(const Stage *stage, const Config *config, Error *error) {
    if (strcmp(stage->script.name, "deathmatch") != 0) return true;
    Json levels = json_get(config_mode_settings(config), "levels");
    JSON_FOR_EACH (name, levels)
        check_level(stage, config, name);
    return json_check(levels, error);
}

Stage *stage_hold(Stage *stage) {
    atomic_fetch_add(&stage->holders, 1);
    return stage;
}

void stage_release(Stage *stage) {
    if (!stage || atomic_fetch_sub(&stage->holders, 1) > 1) return;
    level_destroy(stage->level);
    script_free(&stage->script);
    free(stage->compiled.bytes);
    free(stage);
}

bool stage_continues(const Stage *before, const Stage *after) {
    const RoomOptions *a = &before->room, *b = &after->room;
    return before->compiled.hash == after->compiled.hash && script_equal(&before->script, &after->script) &&
           a->snapshot_rate == b->snapshot_rate && a->input_rate == b->input_rate &&
           a->rewind_seconds_max == b->rewind_seconds_max && a->kick_score == b->kick_score &&
           a->refuse_other_simulations == b->refuse_other_simulations;
}
