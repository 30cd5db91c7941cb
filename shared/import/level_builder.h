// Gathers a level piece by piece. After a failure it ignores what is added, so callers check once.
#pragma once

#include "base/error.h"
#include "base/json.h"
#include "import/affine.h"
#include "import/survey.h"
#include "world/ruleset.h"

#define PATH_SPEED_DEFAULT 4.0
#define JUMP_PAD_SPEED_DEFAULT 20.0

enum { WARNINGS_KEPT = 16, IGNORED_NODES_KEPT = 64 };

// What is odd about a level that still loads.
typedef struct {
    Error kept[WARNINGS_KEPT];
    uint32_t count; // may be more than are kept
} Warnings;

void warn(Warnings *warnings, const char *format, ...) PRINTF_LIKE(2, 3);

// Nodes of a glTF file that have no part in the level.
typedef struct {
    struct {
        char name[64];
        const char *reason;
    } kept[IGNORED_NODES_KEPT];

    uint32_t count; // may be more than are kept
} IgnoredNodes;

typedef struct {
    const Ruleset *ruleset; // whose kinds may be placed; NULL for none
    LevelSource source;
    Survey exported; // fixed boxes and every mesh, whether or not they collide
    IgnoredNodes ignored;
    uint32_t triangles;
    const char *problem; // a limit that was reached, or lack of memory
    Warnings warnings;
} LevelBuilder;

// Makes it plain, and cuts it to fit.
void builder_name(LevelBuilder *builder, const char *name);

// Whether that many more triangles fit. It lets a reader refuse before doing the work.
bool builder_has_room(LevelBuilder *builder, uint64_t triangles);

// Returns the vertex's index. The point must be within the world.
uint32_t builder_vertex(LevelBuilder *builder, Vec3 point);
// Its corners must be vertices that have been added.
void builder_face(LevelBuilder *builder, Face face);
void builder_box(LevelBuilder *builder, SolidBox box);

// Copies the path. The platform has no geometry until builder_platform_box gives it some.
void builder_platform(LevelBuilder *builder, Vec3 rotation, Vec3 spin, const Vec3 *path, uint32_t path_count,
                      double speed);
// Each is for the latest platform. The first copies the keyframes.
void builder_platform_keyframes(LevelBuilder *builder, const Keyframe *keyframes, uint32_t count);
void builder_platform_name(LevelBuilder *builder, const char *name, bool driven);
// Adds to the latest platform, in that platform's frame.
void builder_platform_box(LevelBuilder *builder, SolidBox box);

// Gives the latest platform the geometry that another builder has gathered, and frees the rest of that one.
void builder_platform_geometry(LevelBuilder *builder, LevelBuilder *piece);

// NULL for a kind that cannot be placed.
const EntityKind *placeable_kind(const Ruleset *ruleset, uint32_t number);
// With no kind, it is a spawn.
void builder_place(LevelBuilder *builder, const char *kind, Placement placement);

// For modes. `properties` may be absent. Returns what a Placement calls it.
uint32_t builder_node(LevelBuilder *builder, const char *name, Vec3 position, double yaw, Json properties);
// The kind that has a sort of that name, or NULL.
const EntityKind *kind_with_sort(const Ruleset *ruleset, const char *sort);
// One of a kind's sorts, which the placement names. Properties that are named as its state is set that.
void builder_place_sort(LevelBuilder *builder, const EntityKind *kind, Placement placement, Json properties);

void builder_scene(LevelBuilder *builder, const char *path, const Affine *transform);
// Of the latest scene.
void builder_scene_node(LevelBuilder *builder, SceneNode node);

// Checkpoints go in the order of the course.
void builder_volume(LevelBuilder *builder, Volume volume, const char *name);

void builder_ignore(LevelBuilder *builder, const char *node, const char *reason);
