// One run of a game's bot.lua, for any number of bots on one thread.
#pragma once

#include "bots/brain.h"
#include "rules/script.h"
#include "script/api.h"

typedef struct BotScript BotScript;

// All that bot.lua can use. It ends with {0}.
extern const ApiClass BOT_API[];

// The script must outlive it. `open_script` is as in RulesOptions. NULL after an error.
BotScript *bot_script_start(const Script *script, Script *open_script, ScriptLog log, Error *error);
// Takes NULL.
void bot_script_stop(BotScript *run);

// Fills in the brain's wants. False if it has not, because of an error that it has logged.
bool bot_script_decide(BotScript *run, Brain *brain);
// That brain is going.
void bot_script_forget(BotScript *run, const Brain *brain);

// Reads a bot.lua with all that it requires, and tries its top level. script_free is safe either way.
bool bot_script_load(Script *script, const char *path, ScriptLog log, Error *error);
