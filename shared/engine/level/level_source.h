// A level as plain data: what a loader makes, and what the server sends.
#pragma once

#include "collision/geometry.h"
#include "level/volume.h"

#define WORLD_LIMIT 16384.0      // metres each way from the origin
#define PLATFORM_SPIN_MAX 3600.0 // degrees/s about each axis
#define PLATFORM_SPEED_MAX 500.0
#define PLATFORM_RADIUS_MAX 1000.0
#define KEYFRAME_SECONDS_MAX 3600.0
#define KEYFRAME_GAP_MIN 0.001
#define BODY_SIZE_MIN 0.2
#define BODY_SIZE_MAX 20.0

enum {
    LEVEL_NAME_MAX = 63,           // bytes
    LEVEL_TRIANGLES_MAX = 8000000, // over the whole level; a box counts twelve
    LEVEL_VERTICES_MAX = 3 * LEVEL_TRIANGLES_MAX,
    LEVEL_PLATFORMS_MAX = 1024,
    LEVEL_ENTITIES_MAX = 16384,
    LEVEL_SPAWNS_MAX = 4096,
    LEVEL_VOLUMES_MAX = 4096,
    PLATFORM_PATH_MAX = 256,
    SPAWN_TEAM_MAX = 255,
    PLATFORM_KEYFRAMES_MAX = 16384,
    LEVEL_PRESETS_MAX = 262144,
    LEVEL_NODES_MAX = 262144,
    KIND_NAME_MAX = 31, // bytes, as are the next two
    NODE_NAME_MAX = 63,
    NODE_PROPERTIES_MAX = 16384,
};

typedef struct {
    double seconds;
    Pose pose; // its rotation follows the platform's own
} Keyframe;

typedef struct {
    char name[NODE_NAME_MAX + 1]; // may be empty
    Geometry geometry;            // about the platform's own centre
    Vec3 rotation;                // at tick 0, in degrees
    Vec3 spin;                    // degrees/s: its direction is the axis, in the world's frame
    Vec3 *path;                   // one point for a platform that stays in place
    uint32_t path_count;
    double speed;
    // If there are any, it plays these in a loop, and has no path or spin. The first is at 0 s.
    Keyframe *keyframes;
    uint32_t keyframe_count;
    bool driven; // it stays where it was last sent along its path or its keyframes
} PlatformSource;

// Where a player or any other entity starts.
typedef struct {
    Vec3 position;
    double yaw;
    Vec3 size;                    // zero unless its kind comes in sizes
    uint32_t team;                // of a spawn; 0 for anyone
    char kind[KIND_NAME_MAX + 1]; // empty for a spawn
    char sort[KIND_NAME_MAX + 1]; // where its kind has sorts
    char name[NODE_NAME_MAX + 1];
    uint32_t first_preset, preset_count; // in its level
    uint32_t node;                       // 1 more than the index of its Node, or 0
} Placement;

// What one field of a placed entity starts as.
typedef struct {
    char field[KIND_NAME_MAX + 1];
    Vec3 value;
} Preset;

// Something that a level's author named or gave properties. Only modes read these, and they are never sent.
typedef struct {
    char name[NODE_NAME_MAX + 1];
    Vec3 position;
    double yaw;
    char *properties; // JSON; NULL for none
} Node;

// A node of a scene that is not simply drawn where it stands. With neither link, its own mesh is not drawn.
typedef struct {
    uint32_t node;
    uint32_t platform, placement; // 1 more than the index of what it moves with, or 0
} SceneNode;

// A glTF file with looks of its own, as the level places it. Only the server knows these, too.
typedef struct {
    char *path;
    Vec3 axes[3], origin;
    uint32_t platform; // as above; it is then placed in that one's frame
    SceneNode *nodes;
    uint32_t node_count;
} LevelScene;

typedef struct {
    Placement *items;
    uint32_t count;
} Placements;

uint32_t placements_count(const Placements *placements, const char *kind);
// By its place among those of its kind. NULL past the last.
const Placement *placements_find(const Placements *placements, const char *kind, uint32_t index);

// Owns its arrays, which come from malloc.
typedef struct {
    char name[LEVEL_NAME_MAX + 1];
    Geometry geometry;
    PlatformSource *platforms;
    uint32_t platform_count;
    Placements spawns, entities;
    Volume *volumes; // checkpoints are in the order of the course
    uint32_t volume_count;
    Preset *presets;
    Node *nodes;
    LevelScene *scenes;
    uint32_t preset_count, node_count, scene_count;
} LevelSource;

// Platforms' too.
uint64_t level_source_triangles(const LevelSource *source);

// NULL, or the first rule that the source breaks. A source may come from a stranger's server.
const char *level_source_problem(const LevelSource *source);
void level_source_free(LevelSource *source);
