// Where a player can stand, as convex polygons. Recast bakes them, and Detour joins the tiles and answers
// questions of geometry. Every point here is at a player's feet.
#pragma once

#include "math/aabb.h"

enum { AREA_NONE, AREA_DOOR, AREA_OPEN = 63 }; // the last is Recast's own "walkable"

enum { NAVMESH_TILES_MAX = 4096, TILE_POLYGONS_MAX = 1024, POLYGON_CORNERS_MAX = 6, PORTALS_MAX = 32 };

typedef struct Navmesh Navmesh;

typedef struct {
    Vec3 origin; // of tile (0, 0)
    double tile_size;
    double radius, height, step_height; // of the player
    double slope;                       // the most that they climb in a metre
} NavmeshShape;

// Ground that has another area, where `covers` says so.
typedef struct {
    Aabb bounds;
    uint8_t area;
    const void *volume;
} Zone;

// An upright box. Filling it spares the work on all the faces that are buried in it.
typedef struct {
    Vec3 centre, half_size;
    Vec3 across; // its own X axis
} Block;

typedef struct {
    int32_t x, z;
    int32_t cells; // along each side
    double bottom, top;
    const float *corners;
    const uint8_t *areas;
    uint32_t triangle_count;
    const Block *blocks;
    const Zone *zones;
    uint32_t block_count, zone_count;
    const void *context;
    bool (*covers)(const void *context, const Zone *zone, Vec3 feet);
    bool (*is_buried)(const void *context, Vec3 feet);
} TileSource;

typedef struct {
    uint8_t *bytes; // from malloc; NULL for a tile with no ground
    uint32_t size;
} Tile;

// How far beyond its sides a tile needs triangles.
double navmesh_margin(const NavmeshShape *shape, int32_t cells);
// False if it has too many polygons, or there is no memory.
bool navmesh_bake_tile(const NavmeshShape *shape, const TileSource *source, Tile *tile);

// The tiles must outlive it. NULL when out of memory. Any number of threads may then ask it questions.
Navmesh *navmesh_create(const NavmeshShape *shape, const Tile *tiles, uint32_t count);
void navmesh_destroy(Navmesh *mesh);

typedef struct {
    uint32_t polygon;
    Vec3 left, right;
} Portal;

typedef struct {
    uint8_t area;
    uint8_t walls; // a bit for each side that leads nowhere, from that corner to the next
    uint32_t corner_count, portal_count;
    Vec3 corners[POLYGON_CORNERS_MAX];
    Portal portals[PORTALS_MAX];
} Polygon;

uint32_t navmesh_polygon_count(const Navmesh *mesh);
void navmesh_get_polygon(const Navmesh *mesh, uint32_t index, Polygon *polygon);

typedef struct {
    uint32_t polygon;
    Vec3 point;
} NavSpot;

// The nearest that lies within that many metres sideways, and up or down.
bool navmesh_locate(const Navmesh *mesh, Vec3 point, double sideways, double vertically, NavSpot *spot);
// The nearest point of that polygon.
Vec3 navmesh_clamp(const Navmesh *mesh, uint32_t polygon, Vec3 point);
// Whether one can walk there in a straight line.
bool navmesh_is_straight(const Navmesh *mesh, NavSpot from, Vec3 to);
// The corners of the shortest way through those polygons, `to` included and `from` not. Returns how many,
// which is `capacity` if there may be more.
uint32_t navmesh_pull_string(const Navmesh *mesh, Vec3 from, Vec3 to, const uint32_t *polygons,
                             uint32_t count, Vec3 *corners, uint32_t capacity);
