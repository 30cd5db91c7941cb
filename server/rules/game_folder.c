#include "rules/game_folder.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file_journal.h"
#include "base/script_folder.h"
#include "base/text.h"
#include "mechanics/stock.h"
#include "script/game.h"

// ---- Finding it

static bool is_folder(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

bool game_folder_find_built_in(const char *name, char folder[PATH_SIZE]) {
    char program[PATH_SIZE] = "";
    if (readlink("/proc/self/exe", program, sizeof program - 1) < 0) return false;
    snprintf(folder, PATH_SIZE, "%s/share/grapnel/games/%s", dirname(dirname(program)), name);
    return is_folder(folder);
}

static bool find_folder(const char *name, const char *from, char folder[PATH_SIZE]) {
    bool bare = !strpbrk(name, "./\\");
    if (bare && from && path_resolve(folder, from, name) && is_folder(folder)) return true;
    if (snprintf(folder, PATH_SIZE, "%s", name) < PATH_SIZE && is_folder(folder)) return true;
    return bare && game_folder_find_built_in(name, folder);
}

// One that is added later is a change to watch for, too. A broken link counts as there, so that it is
// reported.
static bool find_file(const char *folder, const char *name, char path[PATH_SIZE], Error *error) {
    if (snprintf(path, PATH_SIZE, "%s/%s", folder, name) >= PATH_SIZE)
        return FAIL(error, "a game's path may have at most %d bytes", PATH_SIZE - 16);
    journal_note(path);
    struct stat status;
    if (lstat(path, &status) != 0) path[0] = '\0';
    return true;
}

// Every file is optional, so one that Windows or a Mac would have found must not be passed over in silence.
static bool check_spelling(const char *folder, Error *error) {
    static const char *const NAMES[] = {"game.lua", "mode.lua", "bot.lua", "config.json", NULL};
    DIR *listing = opendir(folder);
    if (!listing) return FAIL(error, "%s: cannot read the folder: %s", folder, strerror(errno));
    bool right = true;
    for (const struct dirent *item; right && (item = readdir(listing));) {
        for (const char *const *name = NAMES; *name && right; name++) {
            const char *rest = item->d_name + strnlen(item->d_name, strlen(*name));
            bool meant = strncasecmp(item->d_name, *name, strlen(*name)) == 0 &&
                         (!*rest || strcasecmp(rest, ".txt") == 0);
            if (meant && faccessat(dirfd(listing), *name, F_OK, AT_SYMLINK_NOFOLLOW) != 0)
                right = FAIL(error, "%s/%s: rename it to %s", folder, item->d_name, *name);
        }
    }
    closedir(listing);
    return right;
}

bool game_folder_open(GameFolder *game, const char *name_or_path, const char *from, Error *error) {
    *game = (GameFolder){0};
    if (!find_folder(name_or_path, from, game->folder))
        return access(name_or_path, F_OK) == 0
                   ? FAIL(error, "%s: a game is a folder, so name the one that this file is in", name_or_path)
                   : FAIL(error,
                          "there is no folder \"%.200s\", and no built-in game of that name, such as skyline",
                          name_or_path);
    for (size_t end = strlen(game->folder); end > 1 && game->folder[end - 1] == '/'; end--)
        game->folder[end - 1] = '\0';
    return check_spelling(game->folder, error) && find_file(game->folder, "game.lua", game->game, error) &&
           find_file(game->folder, "mode.lua", game->mode, error) &&
           find_file(game->folder, "bot.lua", game->bot, error) &&
           find_file(game->folder, "config.json", game->config, error);
}

// ---- What goes to clients

static bool is_private_name(const char *name) {
    return text_matches(name, "mode.lua") || text_matches(name, "bot.lua") ||
           text_matches(name, "config.json") || path_has_extension(name, "_test.lua");
}

// By the file itself, since a link gives it another name. What cannot be looked at counts as private.
static bool find_private_name(const char *folder, const char *path, char name[PATH_SIZE]) {
    struct stat wanted, other;
    DIR *listing = opendir(folder);
    snprintf(name, PATH_SIZE, "%s", path_file_name(path));
    bool found = !listing || fstatat(dirfd(listing), path, &wanted, 0) != 0 || is_private_name(name);
    for (const struct dirent *item; !found && (item = readdir(listing));) {
        found = is_private_name(item->d_name) && fstatat(dirfd(listing), item->d_name, &other, 0) == 0 &&
                other.st_dev == wanted.st_dev && other.st_ino == wanted.st_ino;
        if (found) snprintf(name, PATH_SIZE, "%s", item->d_name);
    }
    if (listing) closedir(listing);
    return found;
}

bool game_folder_keeps_private(const char *folder, const char *path) {
    return find_private_name(folder, path, (char[PATH_SIZE]){0});
}

static bool check_public(const char *folder, const ScriptFile *file, Error *error) {
    char name[PATH_SIZE];
    return !find_private_name(folder, file->real_name, name) ||
           FAIL(error,
                "%s never leaves the server, and all that game.lua loads goes to clients; move what "
                "both need to a file of its own",
                name);
}

typedef struct {
    const char *folder;
    ScriptFile file;
    Error error;
} Reader;

static const char *read_module(void *context, const char *module, const char **problem) {
    Reader *reader = context;
    bytes_free(&reader->file.source);
    if (script_folder_read(reader->folder, module, &reader->file, &reader->error) &&
        check_public(reader->folder, &reader->file, &reader->error))
        return reader->file.source.data;
    *problem = reader->error.message;
    return NULL;
}

Ruleset *game_folder_ruleset(const GameFolder *game, ScriptLog log, Error *error) {
    char problem[GAME_PROBLEM_SIZE] = "out of memory";
    Reader reader = {game->folder};
    Ruleset *ruleset = game->game[0]
                           ? game_ruleset_from_files(&(GameFiles){&reader, read_module, log}, problem)
                           : stock_ruleset_create();
    bytes_free(&reader.file.source);
    if (!ruleset) error_set(error, "%s", problem);
    return ruleset;
}
