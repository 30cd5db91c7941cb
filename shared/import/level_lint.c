#include "import/level_lint.h"

#include <inttypes.h>

#include "import/standing.h"
#include "world/player.h"

#define EMBEDDED_DEPTH 0.1 // less than this is put right unnoticed on the first tick
#define FINE_EDGE 3.0      // in metres most meshes have shorter ones, and in centimetres few do

typedef struct {
    Aabb bounds;
    uint32_t fine_faces;
    double area_up, area_back; // facing +Y and +Z
} MeshTraits;

static MeshTraits traits_of(const Geometry *geometry) {
    MeshTraits traits = {AABB_EMPTY};
    for (uint32_t i = 0; i < geometry->face_count; i++) {
        Vec3 corners[3], area = face_area_vector(geometry, i);
        face_corners(geometry, i, corners);
        bool fine = false;
        for (int k = 0; k < 3; k++) {
            traits.bounds = aabb_include(traits.bounds, corners[k]);
            fine |= vec3_length_squared(vec3_sub(corners[k], corners[(k + 1) % 3])) < FINE_EDGE * FINE_EDGE;
        }
        traits.fine_faces += fine;
        traits.area_up += max_of(area.y, 0);
        traits.area_back += max_of(area.z, 0);
    }
    return traits;
}

void lint_scale(const Level *level, const char *origin, Warnings *warnings) {
    const Geometry *geometry = &level->source.geometry;
    // A level for aircraft is meant to be vast.
    if (geometry->face_count == 0 || placements_count(&level->source.entities, "aircraft") > 0) return;
    MeshTraits traits = traits_of(geometry);
    Vec3 size = vec3_sub(traits.bounds.max, traits.bounds.min);
    double width = max_of(size.x, size.z);
    bool coarse = traits.fine_faces < 0.25 * geometry->face_count;
    bool taller_than_a_door = size.y >= 100 * PLAYER_DEFAULT_HEIGHT;
    if ((coarse && width >= (taller_than_a_door ? 500 : 2000)) || (size.y >= 1000 && size.y > width / 4))
        warn(warnings,
             "%s: the mesh is %.0f x %.0f x %.0f m, which looks like centimetres; if so, export it in "
             "metres, or "
             "give it \"scale\": 0.01 in a level file",
             origin, size.x, size.y, size.z);
    if (max_of(width, size.y) < PLAYER_DEFAULT_HEIGHT && geometry->box_count == 0)
        warn(warnings, "%s: the whole mesh is smaller than a player, who is 1.8 m tall; check its scale",
             origin);
    if (size.z < min_of(size.x, size.y) / 2 && traits.area_back > 3 * traits.area_up &&
        geometry->box_count == 0)
        warn(warnings,
             "%s: the mesh looks as if Z is up; if so, export it with +Y up, or give it \"rotation\": [-90, "
             "0, 0] in a "
             "level file",
             origin);
}

static bool is_over_ground(const Level *level, Vec3 position) {
    Ray down = {position, vec3(position.x, -2 * WORLD_LIMIT, position.z)};
    Collider collider = level_collider(level);
    Contact floor = CONTACT_NONE;
    PlatformList platforms;
    Aabb column = aabb_between(down.from, down.to);
    level_platforms_near(level, &column, &platforms);
    return platforms.count > 0 || collider_cast_ray(&collider, &down, &floor);
}

static const char *spawn_fault(const Level *level, Vec3 position) {
    if (player_is_embedded(level, position, EMBEDDED_DEPTH))
        return "is in a wall or floor; a position is the player's centre, 0.9 m above the feet";
    if (player_is_behind_faces(level, position))
        return "is inside a closed mesh, or in a room whose faces point outward";
    if (player_is_in_volume(level, position, VOLUME_KILL_ZONE)) return "is in a kill zone";
    return is_over_ground(level, position) ? NULL : "has nothing below it to stand on";
}

void lint_spawns(const Level *level, const char *origin, Warnings *warnings) {
    const Placements *spawns = &level->source.spawns;
    for (uint32_t i = 0; i < spawns->count; i++) {
        Vec3 at = spawns->items[i].position;
        const char *fault = spawn_fault(level, at);
        if (fault)
            warn(warnings, "%s: at (%.4g, %.4g, %.4g), spawns[%" PRIu32 "] %s", origin, at.x, at.y, at.z, i,
                 fault);
    }
}
