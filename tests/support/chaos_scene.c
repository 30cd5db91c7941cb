#include "support/chaos_scene.h"

#include "support/check.h"
#include "support/games.h"

#define GAMES SOURCE_DIR "/server/games/"

// Every sample move, weapon and thing at once.
#define SAMPLES "require('arena.game') require('moves.game')"
#define SAMPLE_NAMES                                                                                         \
    "\"weapons\": [\"rifle\", \"shotgun\", \"rocket\", \"grenade\", \"fists\"],"                             \
    "\"things\": [\"medkit\", \"rockets\", \"flag\", \"turret\", \"barrel\", \"barrel\", \"crate\"]"

struct SceneType {
    const char *level;
    const char *game, *folder; // its game.lua, and where else it finds modules
    const char *settings;
};

static const SceneType TYPES[] = {
    {"city"},
    {"playground"},
    {"skies"},
    {"playground", SAMPLES, "moves", "{" SAMPLE_NAMES ", \"platforms\": []}"},
    {GAMES "arena/yard.json", SAMPLES, "moves",
     "{" SAMPLE_NAMES ", \"platforms\": [\"door\", \"lift\", \"bridge\"]}"},
    {GAMES "skyline/art/rooftops.glb", "require('skyline.game')", "skyline",
     "{\"weapons\": [\"rifle\", \"launcher\", \"baton\"], \"things\": [\"medkit\", \"rockets\", \"flag\"],"
     " \"platforms\": [\"red door\", \"blue door\", \"red lift\", \"blue lift\"]}"},
};

typedef struct {
    const SceneType *type;
    char game[128];
    Bytes module;
} Shelf;

static const char *read_module(void *context, const char *module, const char **problem) {
    Shelf *shelf = context;
    if (strcmp(module, "game") == 0) return shelf->game;
    int folder = (int)strcspn(module, ".");
    char path[PATH_SIZE];
    if (module[folder])
        snprintf(path, sizeof path, GAMES "%.*s/%s.lua", folder, module, module + folder + 1);
    else
        snprintf(path, sizeof path, GAMES "%s/%s.lua", shelf->type->folder, module);
    bytes_free(&shelf->module);
    *problem = "there is no such file";
    return file_read(path, MEBIBYTE, &shelf->module, &(Error){0}) ? shelf->module.data : NULL;
}

static void load_scripts(Scene *scene, uint32_t version) {
    Shelf shelf = {scene->type};
    snprintf(shelf.game, sizeof shelf.game, "%s local version = %u", scene->type->game, version);
    char problem[GAME_PROBLEM_SIZE];
    scene->game = game_ruleset_from_files(&(GameFiles){&shelf, read_module}, problem);
    bytes_free(&shelf.module);
    if (!scene->game) fail_msg("%s", problem);
    Error error;
    Json settings = json_read_text("settings", scene->type->settings, &error);
    if (!script_load(&scene->mode, SOURCE_DIR "/tests/support/meddler.lua", settings, &error))
        fail_msg("%s", error.message);
    json_free(settings);
}

static void choose_tuning(Tuning *tuning, Random *random) {
    rope_tuning(tuning)->obstruction = (int32_t)random_below(random, 3);
    rope_tuning(tuning)->elastic_stretch = chance(random, 0.2) ? 3 : 0;
    rope_tuning(tuning)->release_bonus = chance(random, 0.2) ? 4 : 0;
    gun_tuning(tuning)->on_foot.collision = (int32_t)random_below(random, COLLISION_MODES);
    boomerang_tuning(tuning)->style = (int32_t)random_below(random, 2);
    boomerang_tuning(tuning)->payload = (int32_t)random_below(random, 2);
    tuning->body.solid = chance(random, 0.35);
    tuning->body.hookable = chance(random, 0.35);
}

void scene_choose(Scene *scene, const SceneType *type, Random *random) {
    static const uint32_t TICK_RATES[] = {60, 60, 60, 60, 20, 30, 50, 128}, DIVISORS[] = {1, 1, 1, 2, 3};
    *scene = (Scene){type ? type : &ONE_OF(random, TYPES), .options = fake_room_options()};
    RoomOptions *options = &scene->options;
    options->size = SCENE_SEATS;
    options->spectators = SCENE_SPECTATORS;
    options->tick_rate = ONE_OF(random, TICK_RATES);
    options->snapshot_rate = options->tick_rate / ONE_OF(random, DIVISORS);
    options->input_rate = chance(random, 0.2) ? TICK_RATE_MIN : 0;
    options->first_tick = chance(random, 0.5) ? (UINT64_C(1) << 32) - random_below(random, 3000) : 0;
    if (scene->type->game) {
        load_scripts(scene, random_below(random, 3));
        options->tuning = tuning_default(scene->game);
    }
    choose_tuning(&options->tuning, random);
    scene->level = fake_level_open(scene->type->level, &options->tuning);
}

void scene_free(Scene *scene) {
    script_free(&scene->mode);
    if (scene->game) ruleset_destroy(scene->game);
}
