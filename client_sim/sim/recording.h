// What a plot needs of a run, in bounded memory however long the run is.
#pragma once

#include "mechanics/rope.h"
#include "sim/playback.h"

enum { TRACKS_MAX = 20000, SAMPLES_MAX = 2048, ROPE_SKETCHES_MAX = 600, MARKS_MAX = 4000 };

typedef struct {
    Vec3 position;
    double seconds, speed;
} Sample;

// One entity's life. When it is full, every other sample goes and the stride doubles.
typedef struct {
    EntityId id;
    Sample *samples; // the last is always the latest
    uint32_t count, capacity;
    uint32_t stride, ticks;
    Aabb bounds;
    Pose first_pose, last_pose;
    Vec3 half_size;
} Track;

// From the anchor, over each wrap, to the player.
typedef struct {
    uint32_t player, count;
    Vec3 points[ROPE_WRAPS_MAX + 2];
} RopeSketch;

typedef struct {
    Track tracks[TRACKS_MAX];
    uint32_t track_count;
    uint32_t track_of[KINDS_MAX][ENTITIES_PER_KIND_MAX]; // by slot: 1 + the index of its latest track
    RopeSketch ropes[ROPE_SKETCHES_MAX];
    uint32_t rope_count;
    Vec3 hits[MARKS_MAX];
    uint32_t hit_count;
    bool incomplete; // something did not fit
} Recording;

// NULL when out of memory.
Recording *recording_create(void);
// Call it before the first step and after each.
void recording_add(Recording *recording, const Playback *playback);
void recording_destroy(Recording *recording);
