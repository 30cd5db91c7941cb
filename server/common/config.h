// The server's settings, from flags, variables and a file.
#pragma once

#include "access/admission_rules.h"
#include "access/visitor.h"
#include "base/options.h"
#include "common/rooms.h"
#include "rules/game_folder.h"
#include "transport/udp_host.h"

enum { SERVER_NAME_MAX = 255 }; // bytes

// As they were given. A text that was not is NULL.
typedef struct {
    const char *config, *bind, *name, *game, *level, *mode, *data_dir;
    const char *password, *token_key, *exempt_addresses;
    const char *admin_bind, *trusted_proxies, *allowed_origins, *tls_cert, *tls_key;
    bool check, record, strict_simulation, require_token, limit_loopback;
    int32_t port, web_port, admin_port, rooms, room_size, spectators, threads, fill;
    int32_t tick_rate, snapshot_rate, input_rate;
    int32_t players_per_address, connects_per_minute;
    int32_t event_wait, replay_limit, status_interval, log_format;
    double max_rewind, kick_score, bot_skill;
    bool schema, watch;
    bool agones;
    int32_t agones_wait, agones_linger, agones_grace;
    GameFolder game_folder; // that `game` names; zeroed without one
} Settings;

typedef struct {
    int argc;
    char **argv;
    Options options; // which holds the settings' texts, and the file's tuning
    Settings settings;
    char name[SERVER_NAME_MAX + 1]; // made plain, for settings.name
    UdpAddress address;
    uint16_t sidecar_port; // Agones'
    uint32_t admin_ip;     // in network order
    AdmissionRules admission;
    VisitorRules visitors;
    ScriptLog trial_log; // for what scripts print while they are tried. Its owner may set it
} Config;

// Sets `*loaded` only for OPTIONS_RUN.
OptionsResult config_load(int argc, char **argv, Config **loaded, Error *error);
// As the server would have it with only --game, --level and --mode, each of which may be NULL, and with no
// variables. The texts must outlive it. NULL after an error.
Config *config_of_game(const char *game, const char *level, const char *mode, Error *error);
void config_free(Config *config);

// Whether something other than its default has set that option.
bool config_gives(const Config *config, const char *name);

// Of the game's file and then the operator's. Either may be absent.
void config_tunings(const Config *config, Json tunings[2]);
// So that the files can be read from again.
void config_forget_failures(const Config *config);
// Absent if a flag or a variable has chosen another mode than the one that the file wrote them for.
Json config_mode_settings(const Config *config);

// Some settings take a restart. Gives `fresh` the running numbers for those, and lists any that differed.
void config_keep_fixed(Config *fresh, const Config *running, char *names, size_t size);
