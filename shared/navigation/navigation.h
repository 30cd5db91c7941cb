// A level's ways: the ground, and the links that leave it and come back. It never changes, so threads share
// it.
#pragma once

#include <stdatomic.h>

#include "navigation/navmesh.h"
#include "world/world.h"

// Cached files have the numbers.
typedef enum { LINK_DROP, LINK_JUMP, LINK_PAD, LINK_SWING, LINK_RIDE, LINK_TYPES } LinkType;

// A way from one spot to another that the simulation has been seen to take. See traversal.h.
typedef struct {
    uint32_t type;
    NavSpot from, to;
    Vec3 via;       // where to jump, the pad, the anchor, or the deck in its platform's frame
    double seconds; // that it takes, any wait included
    double pace;    // the least walking speed that will do
    double rope_length;
    uint32_t platform;
    bool hops;          // on and off the deck
    Vec3 board, alight; // where the deck is at each end
} NavLink;

// From a polygon to another, through a portal or along a link.
typedef struct {
    uint32_t to;
    uint32_t link; // 1 more than its index, or 0
    float left[3], right[3];
} NavEdge;

typedef struct {
    uint32_t first_edge;
    uint32_t island; // the first of the polygons that walking joins it to
    uint8_t area;
    bool is_reached; // from a spawn
    float centre[3], size;
} NavPolygon;

typedef struct {
    NavmeshShape shape;
    Tile *tiles;
    NavLink *links;
    uint32_t tile_count, link_count;

    // Made from those.
    Navmesh *mesh;
    NavPolygon *polygons; // and one more, where the last one's edges end
    NavEdge *edges;
    uint32_t polygon_count;
} Navigation;

// What one is built for. `cancelled` may be NULL.
typedef struct {
    const Level *level;
    const Tuning *tuning;
    uint32_t tick_rate;
    const atomic_bool *cancelled;
} Terrain;

static inline bool terrain_is_cancelled(const Terrain *terrain) {
    return terrain->cancelled && *terrain->cancelled;
}

// Makes the mesh and the graph from the tiles and the links. False when out of memory.
bool navigation_connect(Navigation *navigation, const Level *level);
// Takes NULL.
void navigation_destroy(Navigation *navigation);

// Marks all that can be reached from that polygon, but goes no further where there is a mark already.
bool navigation_flood(const Navigation *navigation, uint32_t polygon, bool *marks);

// The ground under a point, such as a player's centre or a floating pickup, or failing that the nearest.
bool navigation_find_ground(const Navigation *navigation, const Level *level, Vec3 point, NavSpot *spot);

static inline double flat_distance(Vec3 a, Vec3 b) {
    return vec3_length(vec3_flat(vec3_sub(a, b)));
}

static inline Vec3 flat_direction(Vec3 from, Vec3 to) {
    return vec3_normalize(vec3_flat(vec3_sub(to, from)));
}

static inline Vec3 lifted(Vec3 point, double height) {
    return vec3(point.x, point.y + height, point.z);
}

static inline Vec3 nearest_on_segment(Vec3 a, Vec3 b, Vec3 point) {
    Vec3 along = vec3_sub(b, a);
    return vec3_lerp(
        a, b, clamp(vec3_dot(vec3_sub(point, a), along) / max_of(vec3_length_squared(along), 1e-9), 0, 1));
}

// Against what never moves.
static inline bool level_cast(const Level *level, Vec3 from, Vec3 to, Contact *contact) {
    Collider fixed = level_collider(level);
    *contact = CONTACT_NONE;
    return collider_cast_ray(&fixed, &(Ray){from, to, 0}, contact);
}
