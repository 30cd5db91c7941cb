// The compiled level, as a client gets it from a stranger's server: decoded, and then played in.
#include <assert.h>
#include <stdlib.h>

#include "fuzz/targets.h"
#include "fuzz/yard.h"
#include "import/levels/level_open.h"
#include "support/arena.h"
#include "world/ruleset.h"

static bool run(const uint8_t *bytes, size_t size) {
    const char *problem = NULL;
    Level *level = level_decode(bytes, size, &problem);
    assert(level || problem);
    if (!level) return false;
    Tuning tuning = stock_tuning();
    play_briefly(level, &tuning);
    level_destroy(level);
    return true;
}

static void deliver(Level *level, SeedSink sink) {
    CompiledLevel compiled;
    if (!level || !level_encode(level, &compiled)) abort();
    sink.take(sink.context, compiled.bytes, compiled.size);
    free(compiled.bytes);
    level_destroy(level);
}

// A sloping mesh underfoot, as the level or as a platform that tilts and travels.
static Level *build_slope(bool moving) {
    static const Vertex VERTICES[] = {{{-4, -1, -4}}, {{-4, 0, 4}}, {{4, 0, 4}}, {{4, 1, -4}}, {{0, 9, -6}}};
    static const Face FACES[] = {{{0, 1, 2}}, {{0, 2, 3}}, {{0, 3, 4}}};
    LevelSource source = {0};
    Geometry *geometry = &source.geometry;
    if (moving) {
        PlatformSource *platform = source_add_platform(&source, VEC3_ZERO, vec3_splat(0.5));
        platform->spin = vec3(10, 40, 0);
        source_set_path(platform, vec3(3, 2, 0), 5);
        geometry = &platform->geometry;
    }
    geometry->vertices = (Vertex *)tight_copy(VERTICES, sizeof VERTICES);
    geometry->vertex_count = COUNT_OF(VERTICES);
    geometry->faces = (Face *)tight_copy(FACES, sizeof FACES);
    geometry->face_count = COUNT_OF(FACES);
    source_place(&source, NULL, vec3(0, 1, 1), 0, 0);
    source_place(&source, "crate", vec3(0, 1, -0.5), 0, 1);
    return source_build(&source);
}

static void make_seeds(SeedSink sink) {
    Tuning tuning = stock_tuning();
    Error error;
    deliver(yard_build(), sink);
    deliver(build_slope(false), sink);
    deliver(build_slope(true), sink);
    deliver(level_open("playground", &tuning, SPAWNS_REQUIRED, NULL, &error), sink);
}

const FuzzTarget LEVEL_TARGET = {"level", run, make_seeds};
