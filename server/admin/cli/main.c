#include <stdlib.h>
#include <string.h>

#include "admin/cli/api_client.h"
#include "base/text.h"
#include "record/inspect/replay_commands.h"

static const Option OPTIONS[] = {
    {"data-dir", OPTION_PATH, offsetof(Command, data_dir), NULL, "DIR",
     "The server's data folder, which holds its token and names its admin port"},
    {"admin-host", OPTION_TEXT, offsetof(Command, admin_host), NULL, "HOST", "A server on another machine"},
    {"admin-port", OPTION_PORT_OR_OFF, offsetof(Command, admin_port), NULL, "N",
     "In place of the port that the data folder names"},
    {"json", OPTION_SWITCH, offsetof(Command, json), NULL, NULL, "Print the result as JSON",
     .flag_only = true},
    {"for", OPTION_TEXT, offsetof(Command, duration), NULL, "TIME",
     "How long a ban or a token lasts: 90s, 30m, 12h, 7d", .flag_only = true},
    {"reason", OPTION_TEXT, offsetof(Command, reason), NULL, "TEXT", "A note to keep with a ban",
     .flag_only = true},
    {"id", OPTION_SWITCH, offsetof(Command, is_id), NULL, NULL,
     "Take whom to kick, ban or unban as a player id, whatever it looks like", .flag_only = true},
    {"number", OPTION_SWITCH, offsetof(Command, is_number), NULL, NULL,
     "Take whom to kick or ban as a player's number", .flag_only = true},
    {"address", OPTION_SWITCH, offsetof(Command, is_address), NULL, NULL,
     "Take whom to ban as an address or a range", .flag_only = true},
    {"room", OPTION_TEXT, offsetof(Command, room), NULL, "NAME", "The room that a token or a message is for",
     .flag_only = true},
    {0},
};

static const Program PROGRAM = {
    .name = "grapnel-admin",
    .usage = "COMMAND [OPTIONS]",
    .summary = "Operates a running grapnel-server.\n\n"
               "  status                show the server and its players\n"
               "  kick NUMBER|ID|NAME   remove a player\n"
               "  ban ADDRESS|ID|NAME   remove and keep out a player, an address or a CIDR range\n"
               "  unban ADDRESS|ID      lift a ban\n"
               "  bans                  list the bans\n"
               "  bans export           print them as JSON\n"
               "  bans import FILE      add those of an export; - is stdin\n"
               "  say TEXT              tell every player\n"
               "  level NAME|FILE       change the level, with players staying connected\n"
               "  reload                read the config, the level and the mode again\n"
               "  drain                 admit nobody new, and exit when empty\n"
               "  token PLAYER_ID       print a connect token\n"
               "  records export        print the mode's records as JSON\n"
               "  records import FILE   add or replace those of an export; - is stdin\n"
               "  events [AFTER_ID]     print the events that the mode has emitted, one to a line\n"
               "  message NAME [JSON]   send the mode a message\n"
               "  backup DIR            copy the database and the keys to a new folder, while servers run\n"
               "  probe HOST:PORT       ask a game port what it is; this needs no token\n"
               "  replay info FILE      describe a replay\n"
               "  replay verify FILE    simulate it again, and name the first tick and field that differ",
    .epilogue = "GRAPNEL_DATA_DIR, GRAPNEL_ADMIN_HOST and GRAPNEL_ADMIN_PORT stand in for their flags.",
    .options = OPTIONS,
    .arguments_max = ARGUMENTS_MAX,
    .variable_prefix = "GRAPNEL_",
};

static int command_replay(Command *command) {
    bool is_info = strcmp(command->words[0], "info") == 0;
    if (!is_info && strcmp(command->words[0], "verify") != 0)
        return COMMAND_FAIL(command, EXIT_BAD_INPUT,
                            "expected \"replay info FILE\" or \"replay verify FILE\"");
    return (is_info ? replay_info_command : replay_verify_command)(command->words[1], command->json, stdout,
                                                                   &command->error);
}

static const struct {
    const char *name, *arguments;
    uint32_t words_min, words_max;
    int (*run)(Command *command);
} COMMANDS[] = {
    {"status", "", 0, 0, command_status},
    {"kick", " NUMBER|ID|NAME", 1, 1, command_kick},
    {"ban", " ADDRESS|ID|NAME [--for TIME] [--reason TEXT]", 1, 1, command_ban},
    {"unban", " ADDRESS|ID", 1, 1, command_unban},
    {"bans", " [export | import FILE]", 0, 2, command_bans},
    {"say", " TEXT", 1, ARGUMENTS_MAX, command_say},
    {"level", " NAME|FILE", 1, 1, command_level},
    {"reload", "", 0, 0, command_reload},
    {"drain", "", 0, 0, command_drain},
    {"token", " PLAYER_ID [--room NAME] [--for TIME]", 1, 1, command_token},
    {"records", " export | import FILE", 1, 2, command_records},
    {"events", " [AFTER_ID]", 0, 1, command_events},
    {"message", " NAME [JSON] [--room NAME]", 1, 2, command_message},
    {"backup", " DIR", 1, 1, command_backup},
    {"probe", " HOST:PORT", 1, 1, command_probe},
    {"replay", " info|verify FILE", 2, 2, command_replay},
};

static int run(Command *command, const Options *options) {
    const char *names[COUNT_OF(COMMANDS) + 1] = {0};
    for (size_t i = 0; i < COUNT_OF(COMMANDS); i++)
        names[i] = COMMANDS[i].name;
    if (options->argument_count == 0)
        return COMMAND_FAIL(command, EXIT_BAD_INPUT, "give a command: %s", names_list(names).text);
    const char *name = options->arguments[0];
    int index = names_find(names, name);
    if (index < 0)
        return COMMAND_FAIL(command, EXIT_BAD_INPUT, "unknown command \"%.60s\"; %s", name,
                            names_advise(names, name).text);
    command->words = options->arguments + 1;
    command->word_count = options->argument_count - 1;
    if (command->word_count < COMMANDS[index].words_min || command->word_count > COMMANDS[index].words_max)
        return COMMAND_FAIL(command, EXIT_BAD_INPUT, "usage: grapnel-admin %s%s", name,
                            COMMANDS[index].arguments);
    int status = COMMANDS[index].run(command);
    if (status == EXIT_SUCCESS && (fflush(stdout) != 0 || ferror(stdout)))
        return COMMAND_FAIL(command, EXIT_FAILURE, "the output could not be written");
    return status;
}

int main(int argc, char **argv) {
    Command command = {0};
    Options options;
    OptionsResult result = options_parse(&PROGRAM, argc, argv, &command, &options, &command.error);
    int status = result == OPTIONS_RUN   ? run(&command, &options)
                 : result == OPTIONS_BAD ? EXIT_BAD_INPUT
                                         : EXIT_SUCCESS;
    if (status != EXIT_SUCCESS && command.error.message[0])
        fprintf(stderr, "grapnel-admin: %s\n", command.error.message);
    api_forget(&command);
    options_free(&options);
    return status;
}
