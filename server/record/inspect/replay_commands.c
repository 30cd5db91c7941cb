#include "record/inspect/replay_commands.h"

#include <stdlib.h>

#include "base/json_writer.h"
#include "base/options.h"
#include "mechanics/stock.h"
#include "record/disk/replay_file.h"
#include "record/inspect/summary.h"
#include "record/inspect/verify.h"
#include "script/game.h"

typedef struct {
    size_t file_bytes;
    Bytes inflated;
    Ruleset *ruleset;
    Schema schema;
    Replay replay;
} Loaded;

static int blame_file(const char *path, Error *error) {
    error_set(error, "%s: %s", path, error->message);
    return EXIT_BAD_INPUT;
}

static void unload(Loaded *loaded) {
    bytes_free(&loaded->inflated);
    ruleset_destroy(loaded->ruleset);
}

// The caller unloads it either way.
static bool load(Loaded *loaded, const char *path, bool runs_game, Error *error) {
    Bytes frames;
    *loaded = (Loaded){0};
    if (!file_read(path, REPLAY_BYTES_MAX, &frames, error)) return false;
    loaded->file_bytes = frames.size;
    bool inflated = replay_inflate(frames.data, frames.size, REPLAY_BYTES_MAX, &loaded->inflated, error);
    bytes_free(&frames);
    if (!inflated) return FAIL(error, "%s: %s", path, error->message);
    const uint8_t *bytes = (const uint8_t *)loaded->inflated.data;
    size_t size = loaded->inflated.size, game_size;
    const uint8_t *game = runs_game ? replay_game(bytes, size, &game_size) : NULL;
    char failure[GAME_PROBLEM_SIZE] = "out of memory";
    loaded->ruleset = game ? game_ruleset_from_package(game, game_size, failure) : stock_ruleset_create();
    if (!loaded->ruleset) return FAIL(error, "%s: its game cannot be run: %s", path, failure);
    const char *problem = replay_open(&loaded->replay, &loaded->schema, loaded->ruleset, bytes, size);
    return !problem || FAIL(error, "%s: %s", path, problem);
}

int replay_info_command(const char *path, bool json, FILE *out, Error *error) {
    Loaded loaded;
    int status = load(&loaded, path, false, error) ? EXIT_SUCCESS : EXIT_BAD_INPUT;
    if (status == EXIT_SUCCESS && !replay_print_summary(&loaded.replay, loaded.file_bytes, json, out, error))
        status = blame_file(path, error);
    unload(&loaded);
    return status;
}

static void print_verification(const Verification *result, bool json, FILE *out) {
    bool same = result->verdict == VERDICT_SAME;
    if (!json) {
        fprintf(out, "%s: %s\n", same ? "ok" : "mismatch", result->account.message);
        return;
    }
    JsonWriter writer = {out};
    json_open_object(&writer, NULL);
    json_put_bool(&writer, "verified", same);
    json_put_integer(&writer, "tick", (int64_t)result->tick);
    if (!same) json_put_text(&writer, "field", result->field);
    json_put_text(&writer, "message", result->account.message);
    json_close_object(&writer);
}

int replay_verify_command(const char *path, bool json, FILE *out, Error *error) {
    Loaded loaded;
    Verification result;
    bool opened = load(&loaded, path, true, error);
    if (opened) replay_verify(&loaded.replay, &loaded.schema, &result);
    unload(&loaded);
    if (!opened) return EXIT_BAD_INPUT;
    if (result.verdict == VERDICT_SAME || result.verdict == VERDICT_DIFFERS) {
        print_verification(&result, json, out);
        error->message[0] = '\0';
        return result.verdict == VERDICT_SAME ? EXIT_SUCCESS : EXIT_FAILURE;
    }
    error_set(error, "%s: %s", path, result.account.message);
    return result.verdict == VERDICT_UNREADABLE ? EXIT_BAD_INPUT : EXIT_FAILURE;
}
