// The built-in levels, and the parts that they are made of. A `foot` is the middle of a part's underside.
#pragma once

#include "import/level_builder.h"

void build_city(LevelBuilder *builder);
void build_playground(LevelBuilder *builder);
void build_skies(LevelBuilder *builder);

#define TURNTABLE_HEIGHT 0.25 // under a step, so that players walk on

static inline Vec3 above(Vec3 point, double height) {
    return vec3_add_scaled(point, VEC3_UP, height);
}

static inline Vec3 offset(Vec3 point, double x, double y, double z) {
    return vec3_add(point, vec3(x, y, z));
}

void kit_block(LevelBuilder *builder, Vec3 foot, Vec3 size);
// A slab whose top runs from one point to the other: a ramp, a bridge or a beam.
void kit_span(LevelBuilder *builder, Vec3 from, Vec3 to, double width, double thickness);
// Solid steps of at most 0.25 m, from the foot of the first to the back of the last.
void kit_stairs(LevelBuilder *builder, Vec3 from, Vec3 to, double width);
// Two posts and a beam, for swinging or flying through along `yaw`.
void kit_arch(LevelBuilder *builder, Vec3 foot, double yaw, double width, double height, double thickness);

void kit_spinner(LevelBuilder *builder, Vec3 foot, Vec3 size, Vec3 spin);
// Eight-sided, and clear of the ground that it turns on.
void kit_turntable(LevelBuilder *builder, Vec3 foot, double diameter, double degrees_per_second);
// A square deck whose top travels between two points.
void kit_lift(LevelBuilder *builder, Vec3 from, Vec3 to, double width, double speed);
// A mast, and a jib that turns above it.
void kit_crane(LevelBuilder *builder, Vec3 foot, double height, double reach, double degrees_per_second);

// A trigger or a checkpoint.
void kit_volume(LevelBuilder *builder, VolumeKind kind, const char *name, Vec3 foot, Vec3 size);
void kit_jump_pad(LevelBuilder *builder, Vec3 foot, Vec3 velocity);

// Team 1 has those to the west, and team 2 the rest.
void kit_spawn(LevelBuilder *builder, Vec3 foot, double yaw);
void kit_crate(LevelBuilder *builder, Vec3 foot, double size);
// A pyramid of one-metre crates.
void kit_crate_stack(LevelBuilder *builder, Vec3 foot, int rows);
void kit_aircraft(LevelBuilder *builder, Vec3 foot, double yaw);
