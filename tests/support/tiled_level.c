#include "support/tiled_level.h"

#include <stdlib.h>
#include <string.h>

#include "support/arena.h"

static void *repeated(const void *items, uint32_t count, size_t size, uint32_t times) {
    uint8_t *copies = calloc((size_t)count * times + 1, size);
    if (!copies) abort();
    for (uint32_t i = 0; count && i < times; i++)
        memcpy(copies + i * size * count, items, size * count);
    return copies;
}

static Geometry tile_geometry(const Geometry *one, const Vec3 *shifts, uint32_t tiles) {
    Geometry all = {repeated(one->vertices, one->vertex_count, sizeof(Vertex), tiles),
                    repeated(one->faces, one->face_count, sizeof(Face), tiles),
                    repeated(one->boxes, one->box_count, sizeof(SolidBox), tiles),
                    one->vertex_count * tiles,
                    one->face_count * tiles,
                    one->box_count * tiles};
    for (uint32_t i = 0; i < all.vertex_count; i++) {
        all.vertices[i].xyz[0] += (float)shifts[i / one->vertex_count].x;
        all.vertices[i].xyz[2] += (float)shifts[i / one->vertex_count].z;
    }
    for (uint32_t i = 0; i < all.face_count; i++)
        for (int k = 0; k < 3; k++)
            all.faces[i].corners[k] += i / one->face_count * one->vertex_count;
    for (uint32_t i = 0; i < all.box_count; i++)
        all.boxes[i].position = vec3_add(all.boxes[i].position, shifts[i / one->box_count]);
    return all;
}

// Each place is followed by its copies, so players who take the spawns in order fill the tiles evenly.
static Placements tile_placements(const Placements *one, const Vec3 *shifts, uint32_t tiles) {
    Placements all = {repeated(one->items, one->count, sizeof(Placement), tiles), one->count * tiles};
    for (uint32_t i = 0; i < all.count; i++) {
        all.items[i] = one->items[i / tiles];
        all.items[i].position = vec3_add(all.items[i].position, shifts[i % tiles]);
    }
    return all;
}

static void move_platform(PlatformSource *platform, Vec3 shift) {
    platform->geometry = tile_geometry(&platform->geometry, &VEC3_ZERO, 1);
    platform->path = repeated(platform->path, platform->path_count, sizeof(Vec3), 1);
    for (uint32_t i = 0; i < platform->path_count; i++)
        platform->path[i] = vec3_add(platform->path[i], shift);
}

Level *level_tiled(const Level *level, uint32_t columns, uint32_t rows) {
    const LevelSource *one = &level->source;
    uint32_t tiles = columns * rows;
    Vec3 size = vec3_sub(level->bounds.max, level->bounds.min);
    Vec3 *shifts = repeated(&VEC3_ZERO, 1, sizeof(Vec3), tiles);
    for (uint32_t row = 0; row < rows; row++)
        for (uint32_t column = 0; column < columns; column++)
            shifts[row * columns + column] = vec3(size.x * column, 0, size.z * row);
    LevelSource all = {.name = "tiled",
                       .geometry = tile_geometry(&one->geometry, shifts, tiles),
                       .platforms =
                           repeated(one->platforms, one->platform_count, sizeof(PlatformSource), tiles),
                       .platform_count = one->platform_count * tiles,
                       .volumes = repeated(one->volumes, one->volume_count, sizeof *one->volumes, tiles),
                       .volume_count = one->volume_count * tiles,
                       .spawns = tile_placements(&one->spawns, shifts, tiles),
                       .entities = tile_placements(&one->entities, shifts, tiles)};
    for (uint32_t i = 0; i < all.platform_count; i++)
        move_platform(&all.platforms[i], shifts[i / one->platform_count]);
    for (uint32_t i = 0; i < all.volume_count; i++) {
        all.volumes[i].position = vec3_add(all.volumes[i].position, shifts[i / one->volume_count]);
        if (all.volumes[i].checkpoint)
            all.volumes[i].checkpoint += i / one->volume_count * level->checkpoint_count;
    }
    free(shifts);
    return source_build(&all);
}
