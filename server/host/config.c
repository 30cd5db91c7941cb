#include "host/config.h"

#include <stdlib.h>

#include "content/level_json.h"
#include "content/tuning_json.h"
#include "levels/level_open.h"
#include "simulation/tuning_keys.h"

enum { CONFIG_FORMAT = 1 };

typedef struct {
    const char *config, *bind, *level;
    bool check, strict_simulation;
    int32_t port, room_size, tick_rate, snapshot_rate, max_rewind, status;
    double kick_score;
} Settings;

static const Option OPTIONS[] = {
    {"config", OPTION_PATH, offsetof(Settings, config), NULL, "FILE", "Read settings from this JSON file"},
    {"check", OPTION_SWITCH, offsetof(Settings, check), NULL, NULL,
     "Load the settings and the level, and exit", .flag_only = true},
    {"bind", OPTION_TEXT, offsetof(Settings, bind), "0.0.0.0", "ADDR", "IPv4 address to listen on"},
    {"port", OPTION_INTEGER, offsetof(Settings, port), "7777", "N", "UDP port; 0 takes any free one", 0,
     UINT16_MAX},
    {"level", OPTION_NAME_OR_PATH, offsetof(Settings, level), "city", "NAME|FILE",
     "city, playground, skies, or a .json, .obj, .gltf or .glb"},
    {"room-size", OPTION_INTEGER, offsetof(Settings, room_size), "64", "N", "Most players at once", 1,
     PLAYERS_MAX},
    {"tick-rate", OPTION_INTEGER, offsetof(Settings, tick_rate), "60", "N", "Steps a second", TICK_RATE_MIN,
     TICK_RATE_MAX},
    {"snapshot-rate", OPTION_INTEGER, offsetof(Settings, snapshot_rate), NULL, "N",
     "Snapshots a second; at most, and by default, the tick rate", 5, TICK_RATE_MAX},
    {"max-rewind", OPTION_INTEGER, offsetof(Settings, max_rewind), "350", "MS", "Cap on lag compensation", 0,
     500},
    {"kick-score", OPTION_NUMBER, offsetof(Settings, kick_score), "0", "N",
     "Violation score at which a player is kicked; 0 is never", 0, 1e9},
    {"strict-simulation", OPTION_SWITCH, offsetof(Settings, strict_simulation), NULL, NULL,
     "Refuse clients of another simulation version"},
    {"status", OPTION_INTEGER, offsetof(Settings, status), "60", "S",
     "Seconds between status lines; 0 is none", 0, 3600},
    {0},
};

static const Program PROGRAM = {
    .name = "grapnel-server",
    .usage = "[OPTIONS]",
    .summary = "Runs an authoritative Grapnel match over UDP.",
    .epilogue = "Each option but --check is also a variable (GRAPNEL_ROOM_SIZE) and a key in the config file "
                "(room_size).\n"
                "Flags beat variables, which beat the file. The file may also hold a \"tuning\" object.",
    .options = OPTIONS,
    .variable_prefix = "GRAPNEL_",
    .config_option = "config",
    .extra_config_keys = (const char *const[]){"format", "tuning", NULL},
};

// The operator's tuning goes on top of the level's.
static bool load_level(Config *config, const char *name, Json tuning, Error *error) {
    LevelNotes notes = {0};
    config->room.tuning = tuning_default();
    config->level = level_open(name, &config->room.tuning, SPAWNS_REQUIRED, &notes, error);
    if (!config->level || !tuning_read(tuning, &config->room.tuning, error)) return false;
    for (uint32_t i = 0; i < notes.warnings.count && i < WARNINGS_KEPT; i++)
        fprintf(stderr, "grapnel-server: warning: %s\n", notes.warnings.kept[i].message);
    if (!level_encode(config->level, &config->compiled))
        return FAIL(error, "%s: too large to send: the limit is %d MiB", name, LEVEL_BYTES_MAX >> 20);
    config->room.level = config->level;
    config->room.compiled = &config->compiled;
    return true;
}

static bool apply(Config *config, const Settings *settings, Json file, Error *error) {
    if (settings->snapshot_rate > settings->tick_rate)
        return FAIL(error, "snapshot-rate is %d, but may be at most the tick rate, %d",
                    settings->snapshot_rate, settings->tick_rate);
    if (!udp_resolve(settings->bind, (uint16_t)settings->port, &config->address))
        return FAIL(error, "bind is \"%s\", which is not an IPv4 address or the name of one", settings->bind);
    config->check_only = settings->check;
    config->status_seconds = (uint32_t)settings->status;
    config->room = (RoomOptions){
        .size = (uint32_t)settings->room_size,
        .tick_rate = (uint32_t)settings->tick_rate,
        .snapshot_rate = (uint32_t)(settings->snapshot_rate ? settings->snapshot_rate : settings->tick_rate),
        .rewind_seconds_max = settings->max_rewind / 1000.0,
        .kick_score = settings->kick_score,
        .refuse_other_simulations = settings->strict_simulation,
    };
    json_check_format(file, CONFIG_FORMAT);
    return json_check(file, error) && load_level(config, settings->level, json_get(file, "tuning"), error);
}

OptionsResult config_load(Config *config, int argc, char **argv, Error *error) {
    *config = (Config){0};
    Settings settings = {0};
    Options options;
    OptionsResult result = options_parse(&PROGRAM, argc, argv, &settings, &options, error);
    if (result == OPTIONS_RUN && !apply(config, &settings, options.config, error)) result = OPTIONS_BAD;
    options_free(&options);
    return result;
}

void config_free(Config *config) {
    level_destroy(config->level);
    free(config->compiled.bytes);
}
