// A command, as a replay stores it.
#pragma once

#include "protocol.h"
#include "simulation/command.h"

enum { COMMAND_BYTES_MAX = SERVER_MESSAGE_BYTES_MAX };

// Reading stops after the subject if the type is unknown, or if it sets tuning and `command->tuning` is NULL.
void command_serialize(Stream *stream, const Ruleset *ruleset, Command *command);
