#include "import/levels/level_open.h"

#include <stdio.h>
#include <string.h>

#include "base/text.h"
#include "base/tuning_json.h"
#include "import/level_json.h"
#include "import/level_lint.h"
#include "import/levels/kit.h"
#include "import/mesh_file.h"
#include "import/spawn_search.h"

const char *const BUILT_IN_LEVELS[] = {"city", "playground", "skies", NULL};
static void (*const BUILDERS[])(LevelBuilder *builder) = {build_city, build_playground, build_skies};

const char *level_spelling(const char *name_or_path) {
    int built_in = names_match(BUILT_IN_LEVELS, name_or_path);
    return built_in < 0 ? name_or_path : BUILT_IN_LEVELS[built_in];
}

static void name_after_file(LevelBuilder *builder, const char *path) {
    char stem[PATH_SIZE];
    snprintf(stem, sizeof stem, "%s", path_file_name(path));
    char *dot = strrchr(stem, '.');
    if (dot) *dot = '\0';
    builder_name(builder, stem);
}

static bool is_bare_name(const char *text) {
    return !strpbrk(text, "./\\");
}

static bool gather(const char *name_or_path, LevelBuilder *builder, Tuning *tuning, Error *error) {
    name_after_file(builder, name_or_path);
    int built_in = names_find(BUILT_IN_LEVELS, name_or_path);
    if (built_in >= 0) {
        BUILDERS[built_in](builder);
        return true;
    }
    if (is_bare_name(name_or_path))
        return FAIL(error, "there is no built-in level \"%.60s\" (a file needs its extension); %s",
                    name_or_path, names_advise(BUILT_IN_LEVELS, name_or_path).text);
    if (is_mesh_file(name_or_path))
        return mesh_file_read(name_or_path, &(MeshTarget){builder, AFFINE_IDENTITY, 0}, error);
    if (!path_has_extension(name_or_path, ".json") && !path_has_extension(name_or_path, ".jsonc"))
        return FAIL(error, "%s: a level must be a .json, .obj, .gltf or .glb file", name_or_path);
    Json root = json_read_file(name_or_path, error);
    bool read = json_present(root) && level_json_read(root, builder, tuning, error);
    json_free(root);
    return read;
}

static bool provide_spawns(Level *level, const Tuning *tuning, const char *origin, SpawnNeed need,
                           LevelNotes *notes, Error *error) {
    const Placements *spawns = &level->source.spawns;
    lint_scale(level, origin, &notes->warnings);
    lint_spawns(level, origin, &notes->warnings);
    if (spawns->count > 0) return true;
    if (!level_find_spawns(level, tuning)) return FAIL(error, "%s: out of memory", origin);
    notes->spawns_were_found = true;
    if (spawns->count > 0) return true;
    error_set(
        error,
        "%s: there is nowhere to stand; add a floor with 1.8 m of head room and a slope of at most %.0f "
        "degrees, or give \"spawns\"",
        origin,
        atan2_degrees(sqrt(1 - tuning->ground_normal_y * tuning->ground_normal_y), tuning->ground_normal_y));
    warn(&notes->warnings, "%s", error->message);
    // The first warning is often the cause, and a refusal is all that its reader will see.
    if (notes->warnings.count > 1)
        error_set(error, "%s (%s)", error->message, notes->warnings.kept[0].message);
    return need != SPAWNS_REQUIRED;
}

static bool check_counts(const LevelBuilder *builder, const char *origin, Error *error) {
    for (uint32_t number = 0; number < KINDS_MAX; number++) {
        const EntityKind *kind = placeable_kind(builder->ruleset, number);
        if (kind && placements_count(&builder->source.entities, kind->name) > kind->placing.count_max)
            return FAIL(error, "%s: a level may have at most %u %s", origin, kind->placing.count_max,
                        kind->plural);
    }
    return true;
}

// Takes what the builder holds.
static Level *finish(LevelBuilder *builder, const Tuning *tuning, const char *origin, SpawnNeed need,
                     LevelNotes *notes, Error *error) {
    const char *problem = builder->problem;
    if (!problem && !check_counts(builder, origin, error)) return NULL;
    Level *level = problem ? NULL : level_create(&builder->source, &problem);
    if (!level) {
        error_set(error, "%s: %s", origin, problem);
        return NULL;
    }
    LevelNotes unread;
    if (!notes) notes = &unread;
    *notes = (LevelNotes){
        .exported = builder->exported, .ignored = builder->ignored, .warnings = builder->warnings};
    if (need == SPAWNS_UNNEEDED || provide_spawns(level, tuning, origin, need, notes, error)) return level;
    level_destroy(level);
    return NULL;
}

Level *level_open(const char *name_or_path, Tuning *tuning, SpawnNeed need, LevelNotes *notes, Error *error) {
    return level_open_tuned(name_or_path, (const Json[2]){0}, tuning, need, notes, error);
}

Level *level_open_tuned(const char *name_or_path, const Json on_top[2], Tuning *tuning, SpawnNeed need,
                        LevelNotes *notes, Error *error) {
    name_or_path = level_spelling(name_or_path);
    LevelBuilder builder = {tuning->ruleset};
    Tuning changed = *tuning;
    Level *level = gather(name_or_path, &builder, &changed, error) &&
                           tuning_read(on_top[0], &changed, error) && tuning_read(on_top[1], &changed, error)
                       ? finish(&builder, &changed, name_or_path, need, notes, error)
                       : NULL;
    level_source_free(&builder.source);
    if (level) *tuning = changed;
    return level;
}

static Level *open_reference(Json value, Tuning *tuning, SpawnNeed need, LevelNotes *notes, Error *error) {
    const char *text = json_text(value, "");
    char path[PATH_SIZE];
    Level *level = NULL;
    if (is_bare_name(text) || json_path(value, path)) {
        level = level_open(is_bare_name(text) ? text : path, tuning, need, notes, error);
        if (!level) json_fail(value, "%s", error->message);
    }
    if (!level) json_check(value, error);
    return level;
}

Level *level_open_json(Json value, Tuning *tuning, SpawnNeed need, LevelNotes *notes, Error *error) {
    if (json_is_text(value)) return open_reference(value, tuning, need, notes, error);
    if (json_present(value) && !json_is_object(value))
        json_expected(value, "a level object, a file or a built-in name");
    LevelBuilder builder = {tuning->ruleset};
    Tuning changed = *tuning;
    const char *origin = json_file_name(value);
    name_after_file(&builder, origin);
    Level *level = level_json_read(value, &builder, &changed, error)
                       ? finish(&builder, &changed, origin, need, notes, error)
                       : NULL;
    level_source_free(&builder.source);
    if (level) *tuning = changed;
    return level;
}
