// Lua files on disk, and what `require` may find in a script's folder.
#pragma once

#include "base/file.h"

enum {
    SCRIPT_FILE_NAME_SIZE = 59, // Lua's messages would cut a longer one
    SCRIPT_FILE_BYTES_MAX = 256 << 10,
};

typedef struct {
    char name[SCRIPT_FILE_NAME_SIZE]; // within the folder: "lib/util.lua"
    char real_name[PATH_SIZE];        // the same, once links are followed
    Bytes source;
} ScriptFile;

// Any file, as UTF-8 text. On failure there is nothing to free.
bool script_file_read(const char *path, Bytes *source, Error *error);

// "lib/util.lua" for "lib.util" or "lib/util". It touches no disk.
bool script_module_file(const char *module, char name[SCRIPT_FILE_NAME_SIZE], Error *error);

// Refuses whatever lies outside the folder, also through a link. An empty `folder` is the current one. The
// caller frees the source, unless it fails.
bool script_folder_read(const char *folder, const char *module, ScriptFile *file, Error *error);

// Past a comment, a text or a word of Lua source, or else one byte.
const char *script_skip_token(const char *at);
