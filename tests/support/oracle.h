// Slow, plain geometry that shares no code with the collision library, to judge it by.
#pragma once

#include "collision/geometry.h"
#include "math/hash.h"

// Of a player with the default tuning, as the manual gives them.
#define PLAYER_RADIUS 0.4
#define PLAYER_HEIGHT 1.8

typedef struct {
    Vec3 corners[3];
} Facet;

Vec3 random_vec3(Random *random, double limit);

double oracle_point_distance(Vec3 point, const Facet *facet);
double oracle_segment_distance(Vec3 from, Vec3 to, const Facet *facet);
// The fraction of the way at which the segment passes through, or a negative number.
double oracle_crossing(Vec3 from, Vec3 to, const Facet *facet);
// Whether any of the facet is inside an upright box.
bool oracle_box_overlaps(Vec3 centre, Vec3 half_size, double yaw, const Facet *facet);
// How far a player's capsule is from a solid box; negative if they overlap.
double oracle_player_gap(Vec3 position, const Pose *box, Vec3 size);

// Every facet of some geometry, filed by the square columns of the ground plan that it stands in.
typedef struct {
    const Geometry *geometry;
    Facet *facets;
    Aabb *facet_bounds, bounds;
    uint32_t facet_count;
    double column_width;
    uint32_t *column_starts, *entries;
} Oracle;

void oracle_build(Oracle *oracle, const Geometry *geometry);
void oracle_free(Oracle *oracle);

// How deep a player's capsule is in any facet, or 0, with the geometry at a pose.
double oracle_penetration(const Oracle *oracle, const Pose *pose, Vec3 position);
bool oracle_blocks(const Oracle *oracle, Vec3 from, Vec3 to);
// The same, but not for a graze as fine as the rounding of a level to floats.
bool oracle_blocks_squarely(const Oracle *oracle, Vec3 from, Vec3 to);
// A crossing, but not of facets whose plane passes within `tolerance` of `to`.
bool oracle_blocks_short_of(const Oracle *oracle, Vec3 from, Vec3 to, double tolerance);
bool oracle_inside_a_box(const Oracle *oracle, Vec3 point);
