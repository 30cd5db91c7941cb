#include "common/config.h"

#include <stdlib.h>
#include <string.h>

#include "base/option_value.h"
#include "base/text.h"
#include "common/log.h"
#include "import/level_json.h"
#include "mechanics/stock.h"
#include "rules/script.h"
#include "text/plain_text.h"

enum { CONFIG_FORMAT = 1, SPECTATORS_MAX = 64 };

static const Option OPTIONS[] = {
    {"config", OPTION_PATH, offsetof(Settings, config), NULL, "FILE", "Read settings from this JSON file"},
    {"check", OPTION_SWITCH, offsetof(Settings, check), NULL, NULL,
     "Load the settings, the game, the level and the mode, and exit"},
    {"schema", OPTION_SWITCH, offsetof(Settings, schema), NULL, NULL,
     "Print the config file's JSON Schema, and exit", .flag_only = true},
    {"watch", OPTION_SWITCH, offsetof(Settings, watch), NULL, NULL,
     "Reload when the config, the level, the mode or the game is saved"},
    {"bind", OPTION_TEXT, offsetof(Settings, bind), "0.0.0.0", "ADDR", "IPv4 address to listen on"},
    {"port", OPTION_INTEGER, offsetof(Settings, port), "7777", "N", "UDP port; 0 takes any free one", 0,
     UINT16_MAX},
    {"web-port", OPTION_PORT_OR_OFF, offsetof(Settings, web_port), "7780", "N|off",
     "Port for the game's page and its WebSocket on TCP, and WebTransport on UDP"},
    {"tls-cert", OPTION_PATH, offsetof(Settings, tls_cert), NULL, "FILE",
     "A certificate and its chain in PEM, to make the web port speak HTTPS"},
    {"tls-key", OPTION_PATH, offsetof(Settings, tls_key), NULL, "FILE",
     "That certificate's private key, in PEM"},
    {"admin-port", OPTION_PORT_OR_OFF, offsetof(Settings, admin_port), "7790", "N|off",
     "TCP port for health, metrics and the API"},
    {"admin-bind", OPTION_TEXT, offsetof(Settings, admin_bind), "127.0.0.1", "ADDR",
     "IPv4 address for the admin port"},
    {"name", OPTION_TEXT, offsetof(Settings, name), "Grapnel", "TEXT", "What server browsers call it"},
    {"data-dir", OPTION_PATH, offsetof(Settings, data_dir), NULL, "DIR",
     "For its key, admin token, database and replays; by default ~/.local/state/grapnel"},
    {"game", OPTION_NAME_OR_PATH, offsetof(Settings, game), NULL, "NAME|DIR",
     "A folder with game.lua, mode.lua and config.json, or the sample, moves"},
    {"level", OPTION_NAME_OR_PATH, offsetof(Settings, level), "city", "NAME|FILE",
     "city, playground, skies, or a .json, .obj, .gltf or .glb"},
    {"mode", OPTION_NAME_OR_PATH, offsetof(Settings, mode), "sandbox", "NAME|FILE",
     "The rules: " BUILT_IN_MODES_HELP ", or a .lua"},
    {"event-wait", OPTION_INTEGER, offsetof(Settings, event_wait), "10", "S",
     "How long a drain waits for the mode's events to be read", 0, 3600},
    {"rooms", OPTION_INTEGER, offsetof(Settings, rooms), "1", "N", "Matches at once, named 1 to N", 1,
     ROOMS_MAX},
    {"room-size", OPTION_INTEGER, offsetof(Settings, room_size), "64", "N", "Most players in a room", 1,
     PLAYERS_MAX},
    {"spectators", OPTION_INTEGER, offsetof(Settings, spectators), "8", "N", "Most spectators in a room", 0,
     SPECTATORS_MAX},
    {"fill", OPTION_INTEGER, offsetof(Settings, fill), "0", "N",
     "Bots keep each occupied room at this many players", 0, PLAYERS_MAX},
    {"bot-skill", OPTION_NUMBER, offsetof(Settings, bot_skill), "0.5", "N",
     "How well they aim and react, from 0 to 1", 0, 1},
    {"threads", OPTION_INTEGER, offsetof(Settings, threads), "1", "N",
     "Threads that share the rooms, each on the next UDP port", 1, THREADS_MAX},
    {"tick-rate", OPTION_INTEGER, offsetof(Settings, tick_rate), "60", "N", "Steps a second", TICK_RATE_MIN,
     TICK_RATE_MAX},
    {"snapshot-rate", OPTION_INTEGER, offsetof(Settings, snapshot_rate), NULL, "N",
     "Snapshots a second; at most, and by default, the tick rate", 5, TICK_RATE_MAX},
    {"input-rate", OPTION_INTEGER, offsetof(Settings, input_rate), NULL, "N",
     "Packets of inputs that each client sends a second; at most, and by default, the tick rate",
     TICK_RATE_MIN, TICK_RATE_MAX},
    {"max-rewind", OPTION_NUMBER, offsetof(Settings, max_rewind), "0.35", "S", "Cap on lag compensation", 0,
     0.5},
    {"kick-score", OPTION_NUMBER, offsetof(Settings, kick_score), "0", "N",
     "Violation score at which a player is kicked; 0 is never", 0, 1e9},
    {"strict-simulation", OPTION_SWITCH, offsetof(Settings, strict_simulation), NULL, NULL,
     "Refuse clients of another simulation version"},
    {"password", OPTION_TEXT, offsetof(Settings, password), NULL, "TEXT",
     "What players without a connect token must know"},
    {"require-token", OPTION_SWITCH, offsetof(Settings, require_token), NULL, NULL,
     "Admit only players with a connect token"},
    {"token-key", OPTION_TEXT, offsetof(Settings, token_key), NULL, "HEX",
     "The public key of a backend whose connect tokens are good"},
    {"players-per-address", OPTION_INTEGER, offsetof(Settings, players_per_address), "16", "N",
     "Most players and spectators from one address", 1, 1000000},
    {"connects-per-minute", OPTION_INTEGER, offsetof(Settings, connects_per_minute), "120", "N",
     "Most attempts from one address", 1, 1000000},
    {"exempt-addresses", OPTION_TEXT, offsetof(Settings, exempt_addresses), NULL, "LIST",
     "Addresses and ranges that have no such limits, with commas between"},
    {"limit-loopback", OPTION_SWITCH, offsetof(Settings, limit_loopback), NULL, NULL,
     "Hold 127.0.0.0/8 to those limits too"},
    {"trusted-proxies", OPTION_TEXT, offsetof(Settings, trusted_proxies), NULL, "LIST",
     "Addresses and ranges whose X-Forwarded-For the web port believes"},
    {"allowed-origins", OPTION_TEXT, offsetof(Settings, allowed_origins), NULL, "LIST",
     "Other sites whose pages may play, such as https://example.com, or *"},
    {"record", OPTION_SWITCH, offsetof(Settings, record), NULL, NULL,
     "Keep a replay of every match, in the data folder"},
    {"replay-limit", OPTION_INTEGER, offsetof(Settings, replay_limit), "1024", "MIB",
     "Disk space for replays; the oldest make way", 1, 1 << 24},
    {"agones", OPTION_SWITCH, offsetof(Settings, agones), NULL, NULL,
     "Run in an Agones fleet, and talk to its sidecar"},
    {"agones-wait", OPTION_INTEGER, offsetof(Settings, agones_wait), "120", "S",
     "How long an allocated server waits for its first player", 1, 31536000},
    {"agones-linger", OPTION_INTEGER, offsetof(Settings, agones_linger), "5", "S",
     "How long it stays open after its last one", 0, 31536000},
    {"agones-grace", OPTION_INTEGER, offsetof(Settings, agones_grace), "20", "S",
     "How long its match may go on after SIGTERM", 0, 86400},
    {"log-format", OPTION_CHOICE, offsetof(Settings, log_format), "text", "KIND", "The form of log lines",
     .choices = LOG_FORMATS},
    {"status-interval", OPTION_INTEGER, offsetof(Settings, status_interval), "60", "S",
     "Seconds between status lines; 0 is none", 0, 3600},
    {0},
};

static bool find_game_config(void *values, char path[PATH_SIZE], Error *error) {
    Settings *settings = values;
    if (!settings->game || !settings->game[0]) return true;
    const Config *config = (const Config *)((char *)settings - offsetof(Config, settings));
    bool is_the_files = strcmp(json_text(json_get(config->options.config, "game"), ""), settings->game) == 0;
    if (!game_folder_open(&settings->game_folder, settings->game, is_the_files ? settings->config : NULL,
                          error))
        return false;
    memcpy(path, settings->game_folder.config, PATH_SIZE);
    return true;
}

static const Program PROGRAM = {
    .name = "grapnel-server",
    .usage = "[OPTIONS]",
    .summary = "Runs authoritative Grapnel matches.",
    .epilogue = "The file may also hold the objects \"tuning\" and \"mode_settings\".",
    .options = OPTIONS,
    .variable_prefix = "GRAPNEL_",
    .config_option = "config",
    .extra_config_keys = (const char *const[]){"$schema", "format", "tuning", "mode_settings", NULL},
    .find_base_config = find_game_config,
};

// A reload cannot change these.
static const char *const FIXED[] = {"bind",      "port",     "web-port",     "admin-port", "admin-bind",
                                    "data-dir",  "rooms",    "room-size",    "spectators", "threads",
                                    "tick-rate", "record",   "replay-limit", "log-format", "agones",
                                    "watch",     "tls-cert", "tls-key",      NULL};

static bool check_sizes(const Settings *settings, Error *error) {
    if (settings->snapshot_rate > settings->tick_rate)
        return FAIL(error, "snapshot-rate is %d, but may be at most the tick rate, %d",
                    settings->snapshot_rate, settings->tick_rate);
    if (settings->input_rate > settings->tick_rate)
        return FAIL(error, "input-rate is %d, but may be at most the tick rate, %d", settings->input_rate,
                    settings->tick_rate);
    if (settings->port + settings->threads - 1 > UINT16_MAX)
        return FAIL(error, "port is %d, but %d threads need that many ports from there on", settings->port,
                    settings->threads);
    return true;
}

static bool read_admission(const Settings *settings, AdmissionRules *rules, Error *error) {
    *rules = (AdmissionRules){
        .require_token = settings->require_token,
        .has_token_key = settings->token_key && settings->token_key[0],
        .connect.addresses =
            {
                .players_max = (uint32_t)settings->players_per_address,
                // Enough at once for all of its players, each sent on to another port.
                .connects = {settings->connects_per_minute / 60.0,
                             min_of(2.0 * settings->players_per_address, settings->connects_per_minute)},
                .limit_loopback = settings->limit_loopback,
            },
    };
    if (settings->password &&
        snprintf(rules->connect.password, PASSWORD_MAX + 1, "%s", settings->password) > PASSWORD_MAX)
        return FAIL(error, "password may have at most %d bytes", PASSWORD_MAX);
    if (rules->has_token_key && !key_from_text(settings->token_key, rules->token_key))
        return FAIL(error, "token-key must be an Ed25519 public key, as 64 hexadecimal digits");
    return address_list_parse(&rules->connect.addresses.exempt, settings->exempt_addresses,
                              "exempt-addresses", error);
}

static bool read_sidecar_port(Config *config, Error *error) {
    static const Option PORT = {"AGONES_SDK_HTTP_PORT", OPTION_INTEGER, 0, "9358", .min = 1,
                                .max = UINT16_MAX};
    const char *text = getenv(PORT.name);
    int32_t port;
    if (!option_from_text(&PORT, text ? text : PORT.initial, &port))
        return FAIL(error, "%s: expected %s, found \"%.60s\"", PORT.name, option_allowed(&PORT).text, text);
    config->sidecar_port = (uint16_t)port;
    return true;
}

bool config_gives(const Config *config, const char *name) {
    const Option *option = OPTIONS;
    while (strcmp(option->name, name) != 0)
        option++;
    return config->options.given[option - OPTIONS];
}

static bool apply(Config *config, Error *error) {
    Settings *settings = &config->settings;
    if (settings->game_folder.mode[0] && !config_gives(config, "mode"))
        settings->mode = settings->game_folder.mode;
    plain_text_copy(config->name, SERVER_NAME_MAX, settings->name);
    settings->name = config->name;
    if (settings->threads > settings->rooms) settings->threads = settings->rooms;
    if (!settings->tls_cert != !settings->tls_key)
        return FAIL(error, "HTTPS needs both tls-cert and tls-key. They may name the same file");
    if (settings->agones && !read_sidecar_port(config, error)) return false;
    if (!udp_resolve(settings->bind, (uint16_t)settings->port, &config->address))
        return FAIL(error, "bind is \"%s\", which is not an IPv4 address or the name of one", settings->bind);
    UdpAddress admin;
    if (!udp_resolve(settings->admin_bind, 0, &admin))
        return FAIL(error, "admin-bind is \"%s\", which is not an IPv4 address or the name of one",
                    settings->admin_bind);
    config->admin_ip = admin.ip;
    json_check_format(config->options.config, CONFIG_FORMAT);
    json_check_format(config->options.base_config, CONFIG_FORMAT);
    return json_check(config->options.config, error) && json_check(config->options.base_config, error) &&
           check_sizes(settings, error) && read_admission(settings, &config->admission, error) &&
           visitor_rules_parse(&config->visitors, settings->trusted_proxies, settings->allowed_origins,
                               error);
}

static bool print_schema(const Settings *settings, Error *error) {
    Program program = PROGRAM;
    Ruleset *ruleset = game_folder_ruleset(&settings->game_folder, (ScriptLog){0}, error);
    program.ruleset = ruleset;
    if (ruleset) options_print_schema(&program, stdout);
    ruleset_destroy(ruleset);
    return program.ruleset != NULL;
}

static OptionsResult load(Program program, int argc, char **argv, Config **loaded, Error *error) {
    Config *config = malloc(sizeof *config);
    Ruleset *stock = stock_ruleset_create();
    if (!config || !stock) {
        free(config);
        ruleset_destroy(stock);
        error_set(error, "out of memory");
        return OPTIONS_BAD;
    }
    *config = (Config){argc, argv};
    program.ruleset = stock;
    OptionsResult result = options_parse(&program, argc, argv, &config->settings, &config->options, error);
    ruleset_destroy(stock);
    if (result == OPTIONS_RUN && config->settings.schema)
        result = print_schema(&config->settings, error) ? OPTIONS_ANSWERED : OPTIONS_BAD;
    if (result == OPTIONS_RUN && !apply(config, error)) result = OPTIONS_BAD;
    if (result == OPTIONS_RUN)
        *loaded = config;
    else
        config_free(config);
    return result;
}

OptionsResult config_load(int argc, char **argv, Config **loaded, Error *error) {
    return load(PROGRAM, argc, argv, loaded, error);
}

Config *config_of_game(const char *game, const char *level, const char *mode, Error *error) {
    const char *const flags[][2] = {{"--game", game}, {"--level", level}, {"--mode", mode}};
    const char *words[1 + 2 * COUNT_OF(flags)] = {PROGRAM.name};
    int count = 1;
    for (size_t i = 0; i < COUNT_OF(flags); i++) {
        if (!flags[i][1]) continue;
        words[count++] = flags[i][0];
        words[count++] = flags[i][1];
    }
    Program program = PROGRAM;
    program.variable_prefix = NULL;
    Config *config = NULL;
    load(program, count, (char **)words, &config, error);
    if (config) config->argv = NULL;
    return config;
}

void config_free(Config *config) {
    if (config) options_free(&config->options);
    free(config);
}

void config_tunings(const Config *config, Json tunings[2]) {
    tunings[0] = json_get(config->options.base_config, "tuning");
    tunings[1] = json_get(config->options.config, "tuning");
}

void config_forget_failures(const Config *config) {
    json_forget_failure(config->options.config);
    json_forget_failure(config->options.base_config);
}

// A file that names no mode wrote them for `usual`.
static Json mode_settings_in(Json file, const char *usual, const char *chosen) {
    const char *written_for = json_text(json_get(file, "mode"), usual);
    bool same = text_matches(path_file_name(written_for), path_file_name(chosen));
    return same ? json_get(file, "mode_settings") : (Json){file.document};
}

Json config_mode_settings(const Config *config) {
    const char *chosen = config->settings.mode, *games = config->settings.game_folder.mode;
    Json operators = mode_settings_in(config->options.config, chosen, chosen);
    if (json_present(operators)) return operators;
    return mode_settings_in(config->options.base_config, games[0] ? games : chosen, chosen);
}

// Returns whether it differed.
static bool keep(const Option *option, void *fresh, const void *running) {
    if (option->type == OPTION_TEXT || option->type == OPTION_PATH || option->type == OPTION_NAME_OR_PATH) {
        const char *a = *(const char **)fresh, *b = *(const char *const *)running;
        return strcmp(a ? a : "", b ? b : "") != 0; // read only at the start
    }
    size_t size = option->type == OPTION_SWITCH   ? sizeof(bool)
                  : option->type == OPTION_NUMBER ? sizeof(double)
                                                  : sizeof(int32_t);
    bool differed = memcmp(fresh, running, size) != 0;
    memcpy(fresh, running, size);
    return differed;
}

void config_keep_fixed(Config *fresh, const Config *running, char *names, size_t size) {
    names[0] = '\0';
    for (const Option *option = OPTIONS; option->name; option++)
        if (names_find(FIXED, option->name) >= 0 && keep(option, (char *)&fresh->settings + option->offset,
                                                         (const char *)&running->settings + option->offset))
            text_append(names, size, "%s%s", names[0] ? ", " : "", option->name);
}
