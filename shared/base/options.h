// A program's settings, described once in a table. The row "room-size" is the flag --room-size, the variable
// GRAPNEL_ROOM_SIZE and the config key room_size. Flags beat variables, which beat the file.
#pragma once

#include <stdio.h>

#include "base/json.h"
#include "world/tuning.h"

enum { EXIT_BAD_INPUT = 2, OPTIONS_MAX = 96, ARGUMENTS_MAX = 16, PORT_OFF = -1 };

typedef enum {
    OPTION_SWITCH,       // bool: --record, or --record=false
    OPTION_INTEGER,      // int32_t from `min` to `max`
    OPTION_NUMBER,       // double from `min` to `max`
    OPTION_CHOICE,       // int32_t that indexes `choices`
    OPTION_PORT_OR_OFF,  // int32_t from 0 to 65535, or PORT_OFF
    OPTION_TEXT,         // const char *
    OPTION_PATH,         // const char *; in a config file it is relative to that file
    OPTION_NAME_OR_PATH, // the same if it holds a dot or a slash, and otherwise text
} OptionType;

// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): in the order that a table's row reads best
typedef struct {
    const char *name; // without the dashes
    OptionType type;
    size_t offset;           // of its member in the caller's struct
    const char *initial;     // the default, as it would be typed; NULL leaves the member as it is
    const char *placeholder; // for its value in the help, such as "N"
    const char *help;
    double min, max;
    const char *const *choices; // ends with NULL
    bool flag_only;             // neither a variable nor a config key
} Option;

typedef struct {
    const char *name;
    const char *usage;           // what follows the name, one form on each line
    const char *summary;         // before the options in the help
    const char *epilogue;        // optional, after them
    const Option *options;       // ends with {0}
    uint32_t arguments_max;      // words that are not flags
    const char *variable_prefix; // optional, such as "GRAPNEL_"
    const char *config_option;   // optional: the name of the OPTION_PATH row that names a JSON config file
    const char *const *extra_config_keys; // optional: keys that the caller reads itself; ends with NULL
    const Ruleset *ruleset;               // if "tuning" is one of those
    // Optional. From the settings so far it may name a second file, which the first beats.
    bool (*find_base_config)(void *values, char path[PATH_SIZE], Error *error);
} Program;

// Texts in the caller's struct point into this, into argv or into the environment.
typedef struct {
    const char *arguments[ARGUMENTS_MAX];
    uint32_t argument_count;
    Json config;             // absent without a file; json_get(config, "tuning") is safe either way
    Json base_config;        // the same
    bool given[OPTIONS_MAX]; // by row: something other than its default has set it
    char *paths[OPTIONS_MAX];
} Options;

typedef enum {
    OPTIONS_RUN,
    OPTIONS_ANSWERED, // --help or --version has been printed: exit with 0
    OPTIONS_BAD,      // print the error, and exit with EXIT_BAD_INPUT
} OptionsResult;

// Fills the struct at `values`. Call options_free whatever the result.
OptionsResult options_parse(const Program *program, int argc, char *const *argv, void *values,
                            Options *options, Error *error);
void options_free(Options *options);

void options_print_help(const Program *program, FILE *out);
// Of its config file.
void options_print_schema(const Program *program, FILE *out);
