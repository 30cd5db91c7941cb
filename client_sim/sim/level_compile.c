#include "sim/level_compile.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/options.h"
#include "common/match_setup.h"
#include "level_file.h"
#include "protocol.h"
#include "sim/level_report.h"
#include "world/ruleset.h"

// A slip, such as the arguments the wrong way round, must not overwrite a level's source.
static bool check_destination(const char *path, Error *error) {
    static const char *const SOURCES[] = {".json", ".obj", ".gltf", ".glb", ".bin"};
    for (size_t i = 0; i < COUNT_OF(SOURCES); i++)
        if (path_has_extension(path, SOURCES[i]))
            return FAIL(error, "%s: a %s file may be a level's source; use a name such as yard.gnlevel", path,
                        SOURCES[i]);
    return true;
}

static int write_bytes(const uint8_t *bytes, size_t size, const char *path, Error *error) {
    FILE *out = fopen(path, "wb");
    int status = out ? EXIT_SUCCESS : EXIT_BAD_INPUT;
    if (out && fwrite(bytes, 1, size, out) != size) status = EXIT_FAILURE;
    if (out && fclose(out) != 0) status = EXIT_FAILURE;
    if (status != EXIT_SUCCESS) error_set(error, "%s: cannot write: %s", path, strerror(errno));
    return status;
}

static int write_file(const LevelFile *file, const char *path, Error *error) {
    size_t size;
    uint8_t *bytes = level_file_write(file, &size);
    if (!bytes) error_set(error, "out of memory");
    int status = bytes ? write_bytes(bytes, size, path, error) : EXIT_FAILURE;
    free(bytes);
    return status;
}

static MatchSetup *compile(const Config *config, Error *error) {
    MatchSetup *setup = match_setup_load(config, config->settings.level, NULL, error);
    if (setup) print_warnings(&setup->notes.warnings, stderr);
    return setup;
}

int level_compile_offline(const Config *config, uint32_t tick_rate, const char *path, Error *error) {
    MatchSetup *setup = check_destination(path, error) ? compile(config, error) : NULL;
    if (!setup) return EXIT_BAD_INPUT;
    LevelFile file = {tick_rate ? tick_rate : setup->room.tick_rate, setup->room.tuning,
                      setup->compiled.bytes, setup->compiled.size};
    int status = write_file(&file, path, error);
    match_setup_release(setup);
    return status;
}

int level_compile_into(const Config *config, const char *folder, Error *error) {
    MatchSetup *setup = compile(config, error);
    if (!setup) return EXIT_BAD_INPUT;
    mkdir(folder, 0777); // if it fails, so does the write, which says why
    char path[2 * PATH_SIZE];
    snprintf(path, sizeof path, "%s/%s" LEVEL_EXTENSION, folder, digest_text(&setup->compiled.digest).text);
    int status = write_bytes(setup->compiled.bytes, setup->compiled.size, path, error);
    if (status == EXIT_SUCCESS) puts(path);
    match_setup_release(setup);
    return status;
}
