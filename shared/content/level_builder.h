// Gathers a level piece by piece. After a failure it ignores what is added, so callers check once.
#pragma once

#include "content/error.h"
#include "level/level_source.h"

enum { WARNINGS_KEPT = 16 };

// What is odd about a level that still loads.
typedef struct {
    Error kept[WARNINGS_KEPT];
    uint32_t count; // may be more than are kept
} Warnings;

void warn(Warnings *warnings, const char *format, ...) PRINTF_LIKE(2, 3);

typedef struct {
    LevelSource source;
    uint32_t triangles;
    const char *problem; // a limit that was reached, or lack of memory
    Warnings warnings;
} LevelBuilder;

// Cuts it to fit, and escapes control characters.
void builder_name(LevelBuilder *builder, const char *name);

// Whether that many more triangles fit. It lets a reader refuse before doing the work.
bool builder_has_room(LevelBuilder *builder, uint64_t triangles);

// Returns the vertex's index. The point must be within the world.
uint32_t builder_vertex(LevelBuilder *builder, Vec3 point);
void builder_face(LevelBuilder *builder, Face face);
void builder_box(LevelBuilder *builder, SolidBox box);

// Copies the path. The platform has no geometry until builder_platform_box gives it some.
void builder_platform(LevelBuilder *builder, Vec3 rotation, Vec3 spin, const Vec3 *path, uint32_t path_count,
                      double speed);
// Adds to the latest platform, in that platform's frame.
void builder_platform_box(LevelBuilder *builder, SolidBox box);

// `list` is the source's spawns, crates or aircraft.
void builder_place(LevelBuilder *builder, Placements *list, Placement placement);

// Checkpoints go in the order of the course.
void builder_volume(LevelBuilder *builder, Volume volume, const char *name);
