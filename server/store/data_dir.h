// The folder where a server keeps its key, its admin token, its database and its replays.
#pragma once

#include "base/file.h"
#include "transport/signing_key.h"

#define SERVER_KEY_FILE "server.key"

// $XDG_STATE_HOME/grapnel, or ~/.local/state/grapnel. False if neither variable is set.
bool data_dir_default(char path[PATH_SIZE]);

// Makes it and its parents, for this user alone, and checks that it can be written.
bool data_dir_prepare(const char *path, Error *error);

// A secret is a file of 64 hexadecimal digits. Loading makes a random one that only this user can read, if
// there is none.
bool secret_load(const char *folder, const char *name, uint8_t secret[KEY_BYTES], Error *error);
bool secret_read(const char *folder, const char *name, uint8_t secret[KEY_BYTES], Error *error);
// It leaves one that is there already.
bool secret_write(const char *folder, const char *name, const uint8_t secret[KEY_BYTES], Error *error);
