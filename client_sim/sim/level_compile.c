#include "sim/level_compile.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/options.h"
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

static bool compile(const char *name_or_path, Tuning *tuning, CompiledLevel *compiled, Error *error) {
    LevelNotes notes;
    Level *level = level_open(name_or_path, tuning, SPAWNS_REQUIRED, &notes, error);
    if (!level) return false;
    print_warnings(&notes.warnings, stderr);
    bool fits = level_encode(level, compiled);
    level_destroy(level);
    return fits ||
           FAIL(error, "%s: too large to compile: the limit is %d MiB", name_or_path, LEVEL_BYTES_MAX >> 20);
}

int level_compile_offline(const Ruleset *ruleset, const char *name_or_path, uint32_t tick_rate,
                          const char *path, Error *error) {
    Tuning tuning = tuning_default(ruleset);
    CompiledLevel compiled;
    if (!check_destination(path, error) || !compile(name_or_path, &tuning, &compiled, error))
        return EXIT_BAD_INPUT;
    int status = write_file(&(LevelFile){tick_rate, tuning, compiled.bytes, compiled.size}, path, error);
    free(compiled.bytes);
    return status;
}

int level_compile_into(const Ruleset *ruleset, const char *name_or_path, const char *folder, Error *error) {
    Tuning tuning = tuning_default(ruleset);
    CompiledLevel compiled;
    if (!compile(name_or_path, &tuning, &compiled, error)) return EXIT_BAD_INPUT;
    mkdir(folder, 0777); // if it fails, so does the write, which says why
    char path[2 * PATH_SIZE];
    snprintf(path, sizeof path, "%s/%s" LEVEL_EXTENSION, folder, digest_text(&compiled.digest).text);
    int status = write_bytes(compiled.bytes, compiled.size, path, error);
    if (status == EXIT_SUCCESS) puts(path);
    free(compiled.bytes);
    return status;
}
