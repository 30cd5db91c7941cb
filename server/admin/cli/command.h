// The commands of grapnel-admin. Each prints its result, and returns the exit status.
#pragma once

#include "base/json_writer.h"
#include "base/options.h"

typedef struct {
    const char *data_dir, *admin_host, *duration, *reason, *room;
    int32_t admin_port;
    bool json, is_id, is_number, is_address;

    const char *const *words; // after the command's name
    uint32_t word_count;
    Error error; // printed unless the status is 0

    // The exchange with the server. `answer` is that of the latest call.
    JsonWriter request;
    Bytes request_text, answer_text;
    Json answer;
} Command;

// For `return COMMAND_FAIL(command, status, ...)`.
#define COMMAND_FAIL(command, status, ...) (error_set(&(command)->error, __VA_ARGS__), status)

int command_status(Command *command);
int command_kick(Command *command);
int command_say(Command *command);
int command_level(Command *command);
int command_reload(Command *command);
int command_drain(Command *command);
int command_token(Command *command);
int command_ban(Command *command);
int command_unban(Command *command);
int command_bans(Command *command);
int command_probe(Command *command);
int command_records(Command *command);
int command_events(Command *command);
int command_message(Command *command);
int command_backup(Command *command);
