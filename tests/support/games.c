#include "support/games.h"

#include <string.h>

#include "base/text.h"
#include "rules/game_folder.h"
#include "support/check.h"

static char problem[GAME_PROBLEM_SIZE];

static const char *read_game(void *source, const char *module, const char **failure) {
    if (strcmp(module, "game") == 0) return source;
    *failure = "there is no such file";
    return NULL;
}

Ruleset *game_try(const char *source) {
    return game_ruleset_from_files(&(GameFiles){(void *)source, read_game}, problem);
}

const char *game_problem(void) {
    return problem;
}

Ruleset *game_of(const char *source) {
    Ruleset *ruleset = game_try(source);
    if (!ruleset) fail_msg("%s", problem);
    return ruleset;
}

Ruleset *game_built_in(const char *name) {
    GameFolder folder;
    Error error;
    char path[PATH_SIZE] = SOURCE_DIR "/server/games/";
    text_append(path, sizeof path, "%s", name);
    Ruleset *ruleset = game_folder_open(&folder, path, NULL, &error)
                           ? game_folder_ruleset(&folder, (ScriptLog){0}, &error)
                           : NULL;
    if (!ruleset) fail_msg("%s", error.message);
    return ruleset;
}

static void keep_line(void *context, bool is_error, const char *text) {
    GameLog *log = context;
    text_append(is_error ? log->errors : log->printed, sizeof log->errors, "%s\n", text);
}

ScriptLog game_log_into(GameLog *log) {
    return (ScriptLog){keep_line, log};
}

double player_field(const World *world, const Player *player, const char *name) {
    const Field *field = layout_find(world->pools[KIND_PLAYER].layout, name);
    if (!field) fail_msg("a player has no field %s", name);
    return field ? field_value(field, player, 0) : NAN;
}
