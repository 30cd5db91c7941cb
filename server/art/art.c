#include "art/art.h"

#include <dirent.h>
#include <libgen.h>
#include <stdlib.h>
#include <strings.h>
#include <sys/stat.h>

#include "art/art_file.h"
#include "base/file_journal.h"
#include "base/json_writer.h"
#include "import/mesh_file.h"

#define WEB_FOLDER "web"

enum { MANIFEST_FORMAT = 1, WEB_DEPTH_MAX = 8 };

typedef struct {
    Art *art;
    const ArtSources *sources;
    Warnings *warnings;
    JsonWriter json;
    bool is_out_of_memory;
} Gathering;

// ---- Files

static bool keep(Gathering *gathering, Blob *blob, const char *name) {
    Art *art = gathering->art;
    ArtFile *files = blob ? realloc(art->files, (art->count + 1) * sizeof *files) : NULL;
    if (files) art->files = files;
    char *copy = files ? strdup(name) : NULL;
    if (!copy) {
        blob_release(blob);
        gathering->is_out_of_memory = true;
        return false;
    }
    files[art->count++] = (ArtFile){blob, copy};
    art->bytes += blob->bytes.size;
    return true;
}

static const Blob *find_named(const Art *art, const char *name) {
    for (uint32_t i = 0; i < art->count; i++)
        if (strcmp(art->files[i].name, name) == 0) return art->files[i].blob;
    return NULL;
}

// Writes where it is, into the open object. A file of web/ has a name, and the rest go by their digests.
static const Blob *add_file(Gathering *gathering, const char *path, ArtType type, const ArtBounds *bounds,
                            const char *web_name, Error *error) {
    Art *art = gathering->art;
    Bytes bytes;
    if (!art_file_read(path, type, bounds, &bytes, error)) return NULL;
    if (art->count == ART_FILES_MAX || bytes.size > ART_BYTES_MAX - art->bytes) {
        bytes_free(&bytes);
        error_set(error, "%s: a game's art may have %d files, of %zu MiB together", path, ART_FILES_MAX,
                  ART_BYTES_MAX / MEBIBYTE);
        return NULL;
    }
    Blob *blob = blob_share(&bytes);
    error_set(error, "out of memory");
    if (!blob) {
        gathering->is_out_of_memory = true;
        return NULL;
    }
    char url[sizeof ART_ROUTE + sizeof(DigestText) + 8] = ART_ROUTE;
    const char *name = url + strlen(ART_ROUTE), *extension = strrchr(path_file_name(path), '.');
    text_append(url, sizeof url, "%s", digest_text(&blob->digest).text);
    if (extension && strspn(extension + 1, "abcdefghijklmnopqrstuvwxyz0123456789") == strlen(extension + 1))
        text_append(url, sizeof url, "%s", extension);
    size_t size = blob->bytes.size;
    DigestText digest = digest_text(&blob->digest);
    if (!web_name && find_named(art, name))
        blob_release(blob);
    else if (!keep(gathering, blob, web_name ? web_name : name))
        return NULL;
    json_put_text(&gathering->json, web_name ? "digest" : "url", web_name ? digest.text : url);
    json_put_integer(&gathering->json, "size", (int64_t)size);
    return web_name ? blob : find_named(art, name);
}

// ---- Models

static void add_references(Gathering *gathering, Json list, ArtType type, const ArtBounds *bounds) {
    JSON_FOR_EACH (item, list) {
        Json uri = json_get(item, "uri");
        char path[PATH_SIZE];
        if (!json_is_text(uri) || strncasecmp(json_text(uri, ""), "data:", strlen("data:")) == 0 ||
            !json_path(uri, path))
            continue;
        Error error;
        json_open_object(&gathering->json, NULL);
        json_put_text(&gathering->json, "uri", json_text(uri, ""));
        if (!add_file(gathering, path, type, bounds, NULL, &error))
            warn(gathering->warnings, "%s: %s", json_file_name(list), error.message);
        json_close_object(&gathering->json);
    }
}

// Returns its JSON, which is absent after an error.
static Json add_model(Gathering *gathering, const char *path, const ArtBounds *bounds, Error *error) {
    const Blob *blob = add_file(gathering, path, ART_MODEL, bounds, NULL, error);
    Json root = blob ? gltf_read_json(path, &blob->bytes, error) : (Json){0};
    if (!json_present(root)) return root;
    json_open_list(&gathering->json, "uses");
    add_references(gathering, json_get(root, "buffers"), ART_BUFFER, bounds);
    add_references(gathering, json_get(root, "images"), ART_IMAGE, bounds);
    json_close_list(&gathering->json);
    return root;
}

static bool check_geometry(const char *path, Error *error) {
    LevelBuilder *scratch = calloc(1, sizeof *scratch);
    bool is_sound =
        !scratch || mesh_file_read(path, &(MeshTarget){scratch, AFFINE_IDENTITY, .measuring = true}, error);
    if (scratch) level_source_free(&scratch->source);
    free(scratch);
    return is_sound;
}

static bool has_item_named(Json list, const char *name) {
    JSON_FOR_EACH (item, list)
        if (strcmp(json_text(json_get(item, "name"), ""), name) == 0) return true;
    return false;
}

// The clips and the hand that characters name in that model.
static void check_parts(Gathering *gathering, const char *file, Json root) {
    const Looks *looks = gathering->sources->looks;
    for (const Look *model = looks->items; model < looks->items + looks->count; model++) {
        if (model->type != LOOK_MODEL || strcmp(model->text, file) != 0) continue;
        size_t group = (size_t)(strrchr(model->key, '.') + 1 - model->key);
        for (const Look *part = looks->items; part < looks->items + looks->count; part++) {
            if (strncmp(part->key, model->key, group) != 0) continue;
            bool is_clip = strncmp(part->key + group, "clips.", strlen("clips.")) == 0;
            if ((is_clip || strcmp(part->key + group, "hand") == 0) &&
                !has_item_named(json_get(root, is_clip ? "animations" : "nodes"), part->text))
                warn(gathering->warnings, "%s%s has no %s \"%s\"", part->place, file,
                     is_clip ? "animation" : "node", part->text);
        }
    }
}

// ---- What game.lua names

static bool add_declared(Gathering *gathering, const Look *look, Error *error) {
    static const ArtType TYPES[] = {[LOOK_MODEL] = ART_MODEL, ART_SOUND, ART_IMAGE};
    ArtBounds bounds = {{gathering->sources->folder}};
    char script[PATH_SIZE] = "", path[PATH_SIZE];
    text_append(script, sizeof script, "%s/game.lua", gathering->sources->folder);
    if (!path_resolve(path, script, look->text)) return FAIL(error, "the path of %s is too long", look->text);
    if (look->type != LOOK_MODEL)
        return add_file(gathering, path, TYPES[look->type], &bounds, NULL, error) != NULL;
    Json root = add_model(gathering, path, &bounds, error);
    bool is_sound = json_present(root) && check_geometry(path, error);
    if (is_sound) check_parts(gathering, look->text, root);
    json_free(root);
    return is_sound;
}

static bool is_first_mention(const Looks *looks, const Look *look) {
    const Look *first = looks->items;
    while (first->type < LOOK_MODEL || strcmp(first->text, look->text) != 0)
        first++;
    return first == look;
}

static void add_looks(Gathering *gathering) {
    const Looks *looks = gathering->sources->looks;
    JsonWriter *json = &gathering->json;
    json_open_object(json, "looks");
    for (const Look *look = looks->items; look && look < looks->items + looks->count; look++) {
        if (look->type == LOOK_NUMBER)
            json_put_number(json, look->key, look->number);
        else
            json_put_text(json, look->key, look->text);
    }
    json_close_object(json);
    json_open_object(json, "files");
    for (const Look *look = looks->items; look && look < looks->items + looks->count; look++) {
        if (look->type < LOOK_MODEL || !is_first_mention(looks, look)) continue;
        Error error;
        json_open_object(json, look->text);
        if (!add_declared(gathering, look, &error))
            warn(gathering->warnings, "%s%s", look->place, error.message);
        json_close_object(json);
    }
    json_close_object(json);
}

// ---- The level

static void add_scene_file(Gathering *gathering, const char *path) {
    char own[PATH_SIZE] = "", levels[PATH_SIZE] = "";
    text_append(own, sizeof own, "%s", path);
    text_append(levels, sizeof levels, "%s", gathering->sources->level_path);
    const char *game = gathering->sources->folder;
    ArtBounds bounds = {{*game ? game : NULL, dirname(levels), dirname(own)}};
    Error error;
    json_open_object(&gathering->json, NULL);
    json_put_text(&gathering->json, "name", path_file_name(path));
    Json root = add_model(gathering, path, &bounds, &error);
    if (!json_present(root)) warn(gathering->warnings, "%s", error.message);
    json_free(root);
    json_close_object(&gathering->json);
}

static void put_scene_node(JsonWriter *json, const LevelSource *level, const SceneNode *node) {
    json_open_object(json, NULL);
    json_put_integer(json, "node", node->node);
    if (node->platform) {
        json_put_integer(json, "platform", node->platform - 1);
        json_put_vec3(json, "origin", level->platforms[node->platform - 1].path[0]);
    } else if (node->placement) {
        const Placement *placement = &level->entities.items[node->placement - 1];
        json_put_text(json, "thing", placement->sort);
        json_put_integer(json, "placement", node->placement);
        json_put_vec3(json, "origin", placement->position);
        json_put_number(json, "yaw", placement->yaw);
    }
    json_close_object(json);
}

static void put_scene(JsonWriter *json, const LevelSource *level, const LevelScene *scene, uint32_t file) {
    json_open_object(json, NULL);
    json_put_integer(json, "file", file);
    json_open_list(json, "axes");
    for (size_t i = 0; i < COUNT_OF(scene->axes); i++)
        json_put_vec3(json, NULL, scene->axes[i]);
    json_close_list(json);
    json_put_vec3(json, "origin", scene->origin);
    if (scene->platform) json_put_integer(json, "platform", scene->platform - 1);
    json_open_list(json, "nodes");
    for (uint32_t i = 0; i < scene->node_count; i++)
        put_scene_node(json, level, &scene->nodes[i]);
    json_close_list(json);
    json_close_object(json);
}

// A kit's piece may be placed hundreds of times, and is listed once.
static void add_level(Gathering *gathering) {
    const LevelSource *level = gathering->sources->level;
    JsonWriter *json = &gathering->json;
    uint32_t *files = calloc(level->scene_count + 1, sizeof *files), file_count = 0;
    gathering->is_out_of_memory |= !files;
    if (!files) return;
    json_open_object(json, "level");
    json_put_text(json, "digest", digest_text(gathering->sources->level_digest).text);
    json_open_list(json, "files");
    for (uint32_t i = 0; i < level->scene_count; i++) {
        uint32_t first = 0;
        while (strcmp(level->scenes[first].path, level->scenes[i].path) != 0)
            first++;
        files[i] = first < i ? files[first] : file_count++;
        if (first == i) add_scene_file(gathering, level->scenes[i].path);
    }
    json_close_list(json);
    json_open_list(json, "scenes");
    for (uint32_t i = 0; i < level->scene_count; i++)
        put_scene(json, level, &level->scenes[i], files[i]);
    json_close_list(json);
    json_close_object(json);
    free(files);
}

// ---- web/

static int is_shown(const struct dirent *item) {
    return item->d_name[0] != '.' && item->d_name[strlen(item->d_name) - 1] != '~';
}

static void add_web_folder(Gathering *gathering, const char *name, int depth) {
    const char *game = gathering->sources->folder;
    char path[PATH_SIZE] = "";
    text_append(path, sizeof path, "%s/%s", game, name);
    journal_note(path);
    struct dirent **items = NULL;
    int count = scandir(path, &items, is_shown, alphasort);
    for (int i = 0; i < count; free(items[i++])) {
        path[0] = '\0';
        text_append(path, sizeof path, "%s/%s/%s", game, name, items[i]->d_name);
        const char *inner = path + strnlen(path, strlen(game) + 1);
        struct stat status;
        if (depth < WEB_DEPTH_MAX && lstat(path, &status) == 0 && S_ISDIR(status.st_mode)) {
            add_web_folder(gathering, inner, depth + 1);
            continue;
        }
        Error error;
        json_open_object(&gathering->json, inner);
        if (!add_file(gathering, path, ART_WEB, &(ArtBounds){{game}}, inner, &error))
            warn(gathering->warnings, "%s", error.message);
        json_close_object(&gathering->json);
    }
    free(items);
}

// ---- The manifest

bool art_load(Art *art, const ArtSources *sources, Warnings *warnings) {
    *art = (Art){0};
    Bytes text = {0};
    Gathering gathering = {art, sources, warnings, {open_memstream(&text.data, &text.size)}};
    JsonWriter *json = &gathering.json;
    if (!json->out) return false;
    json_open_object(json, NULL);
    json_put_integer(json, "format", MANIFEST_FORMAT);
    add_looks(&gathering);
    add_level(&gathering);
    json_open_object(json, WEB_FOLDER);
    if (*sources->folder) add_web_folder(&gathering, WEB_FOLDER, 0);
    json_close_object(json);
    json_close_object(json);
    gathering.is_out_of_memory |= fclose(json->out) != 0;
    if (gathering.is_out_of_memory || art->count + sources->looks->count == 0) {
        bytes_free(&text);
        return !gathering.is_out_of_memory;
    }
    Blob *manifest = blob_share(&text);
    char name[sizeof(DigestText) + 8] = "";
    if (manifest) art->digest = manifest->digest;
    text_append(name, sizeof name, "%s.json", digest_text(&art->digest).text);
    return keep(&gathering, manifest, name);
}

void art_free(Art *art) {
    for (uint32_t i = 0; i < art->count; i++) {
        blob_release(art->files[i].blob);
        free(art->files[i].name);
    }
    free(art->files);
    *art = (Art){0};
}

const Blob *art_find(const Art *art, const char *path) {
    const char *slash = strchr(path, '/');
    if (!slash) return find_named(art, path);
    DigestText own = digest_text(&art->digest);
    bool is_own =
        (size_t)(slash - path) == strlen(own.text) && strncmp(path, own.text, strlen(own.text)) == 0;
    return is_own && strchr(slash + 1, '/') ? find_named(art, slash + 1) : NULL;
}
