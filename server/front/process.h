// The process's life: opening everything, signals, and closing it again.
#pragma once

#include "base/file_journal.h"
#include "common/match_setup.h"
#include "front/service.h"

// Takes the config, the setup and their files, and returns the exit status. `services` ends with NULL.
int server_run(Config *config, MatchSetup *setup, FileJournal files, const Service *const *services);
