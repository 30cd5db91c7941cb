// The two ways out: a stop, which is prompt, and a drain, which loses nothing.
#pragma once

#include "front/server.h"

// Tells the players, closes everything and ends the run. `cause` is for the log.
void server_stop(Server *server, const char *cause);
// Logs what will not outlast the process, and returns the exit status.
int server_report_losses(Server *server);

// Admits nobody new, and stops once the last player has gone and the scripts' events have been read.
void server_drain(Server *server);
// After anything that a drain may be waiting for.
void server_continue_drain(Server *server);
void drain_on_scripts_stopped(void *owner, const void *message, size_t size);
