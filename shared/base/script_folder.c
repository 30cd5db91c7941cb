#define _XOPEN_SOURCE 700 // NOLINT(bugprone-reserved-identifier): for realpath
#include "base/script_folder.h"

#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/file_journal.h"
#include "base/text.h"

// Past a long bracket such as [==[ ... ]==], or NULL if none starts here.
static const char *skip_long_bracket(const char *at) {
    size_t level = *at == '[' ? strspn(at + 1, "=") : 0;
    if (*at != '[' || at[level + 1] != '[') return NULL;
    for (at += level + 2; *at; at++)
        if (*at == ']' && strspn(at + 1, "=") == level && at[level + 1] == ']') return at + level + 2;
    return at;
}

const char *script_skip_token(const char *at) {
    bool is_comment = strncmp(at, "--", 2) == 0;
    const char *end = skip_long_bracket(is_comment ? at + 2 : at);
    if (end) return end;
    if (is_comment) return at + strcspn(at, "\n");
    for (end = at; isalnum((uint8_t)*end) || *end == '_';)
        end++;
    if (end > at) return end;
    if (*at != '"' && *at != '\'') return at + 1;
    for (end = at + 1; *end && *end != *at; end++)
        end += end[0] == '\\' && end[1];
    return *end ? end + 1 : end;
}

// Lua takes any bytes, so a wrong encoding would otherwise show only when a text was used. As in a config, it
// does no harm in a comment.
static bool check_encoding(const char *source, const char *path, Error *error) {
    size_t line = 1;
    for (const char *at = source; *at;) {
        bool is_comment = strncmp(at, "--", 2) == 0;
        for (const char *end = script_skip_token(at); at < end;) {
            size_t length = is_comment ? 1 : utf8_decode(at, &(uint32_t){0});
            if (length == 0) return FAIL(error, "%s:%zu: " NOT_UTF8_ADVICE, path, line);
            line += *at == '\n';
            at += length;
        }
    }
    return true;
}

bool script_file_read(const char *path, Bytes *source, Error *error) {
    bool read = file_read(path, MEBIBYTE, source, error) && bytes_to_text(source, path, error) &&
                check_encoding(source->data, path, error) &&
                (source->size <= SCRIPT_FILE_BYTES_MAX ||
                 FAIL(error, "%s: a script may have at most %d KiB", path, SCRIPT_FILE_BYTES_MAX >> 10));
    if (!read) bytes_free(source);
    return read;
}

// With no empty part, it can neither begin at the root nor go up.
static bool is_module_name(const char *module) {
    for (;; module++) {
        size_t length = strcspn(module, "./\\:");
        module += length;
        if (length == 0 || *module == '\\' || *module == ':') return false;
        if (!*module) return true;
    }
}

bool script_module_file(const char *module, char name[SCRIPT_FILE_NAME_SIZE], Error *error) {
    if (snprintf(name, SCRIPT_FILE_NAME_SIZE, "%s.lua", module) >= SCRIPT_FILE_NAME_SIZE)
        return FAIL(error, "a module's name may have at most %zu bytes",
                    SCRIPT_FILE_NAME_SIZE - sizeof ".lua");
    if (!is_module_name(module))
        return FAIL(error,
                    "\"%s\" names no file in or under the script's folder; lib/util.lua is \"lib.util\"",
                    module);
    for (size_t i = 0; module[i]; i++)
        if (name[i] == '.') name[i] = '/';
    return true;
}

bool script_folder_read(const char *folder, const char *module, ScriptFile *file, Error *error) {
    char path[PATH_SIZE], real_folder[PATH_MAX], real_path[PATH_MAX];
    file->source = (Bytes){0};
    if (!script_module_file(module, file->name, error)) return false;
    const char *slash = *path_file_name(folder) ? "/" : "";
    if (snprintf(path, sizeof path, "%s%s%s", folder, slash, file->name) >= PATH_SIZE)
        return FAIL(error, "the path of %s is too long", file->name);
    journal_note(path); // so that making it, or mending a link, counts as a change
    struct stat status;
    if (stat(path, &status) != 0 || !realpath(path, real_path) ||
        !realpath(*folder ? folder : ".", real_folder))
        return errno != ENOENT
                   ? FAIL(error, "%s: cannot open: %s", path, strerror(errno))
                   : FAIL(error, "there is no file %s%s", path,
                          path_has_extension(module, ".lua") ? "; leave \".lua\" out of the name" : "");
    const char *real_name = path_within(real_folder, real_path);
    if (!real_name) return FAIL(error, "%s: a link leads outside the script's folder", path);
    if (!S_ISREG(status.st_mode)) return FAIL(error, "%s: this is not an ordinary file", path);
    snprintf(file->real_name, sizeof file->real_name, "%s", real_name);
    return script_file_read(path, &file->source, error);
}
