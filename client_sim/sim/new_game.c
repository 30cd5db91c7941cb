#include "sim/new_game.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/options.h"
#include "base/text.h"
#include "rules/game_folder.h"
#include "sim/annotations.h"

static int is_not_dots(const struct dirent *item) {
    return strcmp(item->d_name, ".") != 0 && strcmp(item->d_name, "..") != 0;
}

// A new repository may have hidden files, and no file is ever replaced.
static bool is_vacant(const char *folder) {
    DIR *listing = opendir(folder);
    const struct dirent *item = NULL;
    while (listing && (item = readdir(listing)) && item->d_name[0] == '.') {
    }
    if (listing) closedir(listing);
    return !item;
}

static bool make_folders(const char *folder, Error *error) {
    char path[PATH_SIZE] = "";
    text_append(path, sizeof path, "%s/", folder);
    for (char *slash = path; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        if (mkdir(path, 0777) != 0 && errno != EEXIST)
            return FAIL(error, "%s: cannot make the folder: %s", path, strerror(errno));
    }
    return true;
}

// With `ruleset`, it has that game's annotations and not `bytes`.
static bool write_file(const char *folder, const char *name, const Bytes *bytes, const Ruleset *ruleset,
                       Error *error) {
    char path[PATH_SIZE] = "";
    text_append(path, sizeof path, "%s/%s", folder, name);
    FILE *out = fopen(path, "wxe");
    if (out && ruleset) annotations_write(ruleset, out);
    bool is_written =
        out && (ruleset || fwrite(bytes->data, 1, bytes->size, out) == bytes->size) && !ferror(out);
    return (out && fclose(out) == 0 && is_written) ||
           FAIL(error, "%s: cannot write: %s", path, strerror(errno));
}

static bool copy_files(const char *from, const char *to, Error *error) {
    struct dirent **items = NULL;
    int count = scandir(from, &items, is_not_dots, alphasort);
    bool is_copied = count > 0 || FAIL(error, "%s: cannot read the folder", from);
    for (int i = 0; i < count; free(items[i++])) {
        char path[PATH_SIZE] = "";
        Bytes bytes = {0};
        text_append(path, sizeof path, "%s/%s", from, items[i]->d_name);
        is_copied = is_copied && file_read(path, MEBIBYTE, &bytes, error) &&
                    write_file(to, items[i]->d_name, &bytes, NULL, error);
        bytes_free(&bytes);
    }
    free(items);
    return is_copied;
}

int new_game(const char *folder, Error *error) {
    if (!folder[0] || !is_vacant(folder)) {
        error_set(error, "\"%s\" is not a new or empty folder, so nothing was written", folder);
        return EXIT_BAD_INPUT;
    }
    char starter[PATH_SIZE];
    GameFolder game;
    bool is_copied = (game_folder_find_built_in("starter", starter) ||
                      FAIL(error, "%s is missing from this installation", starter)) &&
                     make_folders(folder, error) && copy_files(starter, folder, error) &&
                     game_folder_open(&game, starter, NULL, error);
    Ruleset *ruleset = is_copied ? game_folder_ruleset(&game, (ScriptLog){0}, error) : NULL;
    bool is_made = ruleset && write_file(folder, "types.lua", NULL, ruleset, error);
    ruleset_destroy(ruleset);
    if (is_made)
        printf("Made a game in %s. Next:\n  grapnel-server --game %s --watch   # and open the link that it "
               "prints\n  grapnel-sim test %s\n",
               folder, folder, folder);
    return is_made ? EXIT_SUCCESS : EXIT_FAILURE;
}
