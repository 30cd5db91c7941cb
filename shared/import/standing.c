#include "import/standing.h"

#include "collision/mover.h"
#include "import/survey.h"
#include "world/player.h"

#define FLOOR_CLEARANCE 0.01
#define ELBOW_ROOM 1.5  // level floor needed all round
#define SMALL_ROOM 12.0 // nothing farther than this in sight

enum { DIRECTIONS = 8 };

static bool cast(const Level *level, Vec3 from, Vec3 direction, double length, Contact *hit) {
    Collider collider = level_collider(level);
    *hit = CONTACT_NONE;
    return collider_cast_ray(&collider, &(Ray){from, vec3_add_scaled(from, direction, length), 0}, hit);
}

// A contact's normal faces the ray. A box is only ever seen from outside.
static bool is_back_face(const Level *level, const Contact *hit) {
    const Geometry *geometry = &level->source.geometry;
    return hit->index < geometry->face_count &&
           vec3_dot(face_area_vector(geometry, hit->index), hit->normal) < 0;
}

bool player_is_embedded(const Level *level, Vec3 position, double depth) {
    Collider collider = level_collider(level);
    Shape shape = shape_capsule(PLAYER_DEFAULT_RADIUS, PLAYER_DEFAULT_HEIGHT);
    Contact nearest = CONTACT_NONE;
    return collider_contains(&collider, position) ||
           (collider_nearest(&collider, &shape, position, 0, &nearest) && nearest.gap < -depth);
}

bool player_is_in_volume(const Level *level, Vec3 position, VolumeKind kind) {
    for (uint32_t i = 0; i < level->source.volume_count; i++) {
        const Volume *volume = &level->source.volumes[i];
        if (volume->kind == kind &&
            volume_touch(volume, position, position, PLAYER_DEFAULT_RADIUS, PLAYER_DEFAULT_HEIGHT) <= 1)
            return true;
    }
    return false;
}

// On the rim of a slope, the part that the capsule would rest on may be missing.
static bool player_is_supported(const Level *level, Vec3 position) {
    Collider collider = level_collider(level);
    Shape shape = shape_capsule(PLAYER_DEFAULT_RADIUS, PLAYER_DEFAULT_HEIGHT);
    return collider_nearest(&collider, &shape, position, 10 * FLOOR_CLEARANCE, &CONTACT_NONE);
}

static bool near_an_entity(const Placements *placements, const Ruleset *ruleset, Vec3 position) {
    for (uint32_t i = 0; i < placements->count; i++) {
        const Placement *other = &placements->items[i];
        double reach = max_of(ruleset_kind(ruleset, other->kind, NULL)->placing.reach,
                              PLAYER_DEFAULT_HEIGHT / 2 + vec3_length(other->size) / 2);
        if (vec3_distance(other->position, position) < reach) return true;
    }
    return false;
}

static bool in_the_way_of_bodies(const Level *level, const Ruleset *ruleset, Vec3 position) {
    Aabb around = aabb_around(position, shape_capsule(PLAYER_DEFAULT_RADIUS, PLAYER_DEFAULT_HEIGHT).extent);
    for (uint32_t i = 0; i < level->source.platform_count; i++)
        if (aabb_overlaps(&around, &level->platforms[i].reach)) return true;
    return player_is_in_volume(level, position, VOLUME_KILL_ZONE) ||
           player_is_in_volume(level, position, VOLUME_JUMP_PAD) ||
           near_an_entity(&level->source.entities, ruleset, position);
}

static bool has_elbow_room(const Level *level, Vec3 position) {
    for (int i = 0; i < DIRECTIONS; i++) {
        Vec3 direction = vec3_from_aim(i * 360.0 / DIRECTIONS, 0);
        Contact hit;
        if (cast(level, position, direction, ELBOW_ROOM, &hit)) return false;
        Vec3 beside = vec3_add_scaled(position, direction, ELBOW_ROOM);
        if (!cast(level, beside, vec3_negate(VEC3_UP), PLAYER_DEFAULT_HEIGHT * 0.8, &hit)) return false;
    }
    return true;
}

// Looks all round, level and upward. From inside a closed mesh, most of what is seen is the back of a face.
static Standing look_around(const Level *level, Placement *spawn) {
    const double range = 4 * WORLD_LIMIT;
    double farthest = 0, best_view = 0;
    int rays = 0, back_faces = 0;
    for (int pitch = 0; pitch <= 70; pitch += 35) {
        for (int i = 0; i < DIRECTIONS; i++, rays++) {
            double yaw = wrap_degrees(i * 360.0 / DIRECTIONS + pitch);
            Contact hit;
            bool blocked = cast(level, spawn->position, vec3_from_aim(yaw, pitch), range, &hit);
            back_faces += blocked && is_back_face(level, &hit);
            farthest = max_of(farthest, blocked ? hit.fraction * range : range);
            // A distant wall is a better first sight than the level's empty edge.
            double view = blocked ? hit.fraction * range : SMALL_ROOM;
            if (pitch > 0 || view <= best_view) continue;
            best_view = view;
            spawn->yaw = yaw;
        }
    }
    if (back_faces * 3 > rays) return STANDING_BEHIND_FACES;
    if (farthest < SMALL_ROOM) return STANDING_SHUT_IN;
    return has_elbow_room(level, spawn->position) ? STANDING_ROOMY : STANDING_CRAMPED;
}

bool player_is_behind_faces(const Level *level, Vec3 position) {
    return look_around(level, &(Placement){position}) == STANDING_BEHIND_FACES;
}

Standing standing_below(const Level *level, const Tuning *tuning, Vec3 point, Placement *spawn) {
    Contact floor;
    if (!cast(level, point, vec3_negate(VEC3_UP), 2 * WORLD_LIMIT, &floor) ||
        floor.normal.y < tuning->ground_normal_y)
        return STANDING_NONE;
    double height = PLAYER_DEFAULT_HEIGHT / 2 - PLAYER_DEFAULT_RADIUS +
                    (PLAYER_DEFAULT_RADIUS + FLOOR_CLEARANCE) / floor.normal.y;
    *spawn = (Placement){.position = vec3_add_scaled(floor.point, VEC3_UP, height)};
    if (!vec3_within(spawn->position, WORLD_LIMIT) || player_is_embedded(level, spawn->position, 0) ||
        !player_is_supported(level, spawn->position) ||
        in_the_way_of_bodies(level, tuning->ruleset, spawn->position))
        return STANDING_NONE;
    Standing standing = look_around(level, spawn);
    if (!is_back_face(level, &floor)) return standing;
    return standing == STANDING_ROOMY ? STANDING_UPSIDE_DOWN : STANDING_BEHIND_FACES;
}
