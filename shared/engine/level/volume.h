// Boxes in a level that nothing collides with, and that notice players.
#pragma once

#include "math/pose.h"

#define JUMP_PAD_SPEED_MAX 500.0 // along each axis

enum { VOLUME_NAME_MAX = 31 }; // bytes

// The numbers are in compiled levels and in the client's header: add to the end.
typedef enum {
    VOLUME_TRIGGER,
    VOLUME_CHECKPOINT,
    VOLUME_KILL_ZONE,
    VOLUME_JUMP_PAD,
    VOLUME_KINDS
} VolumeKind;

typedef struct {
    uint32_t kind;
    char name[VOLUME_NAME_MAX + 1]; // several may share one
    Vec3 position, size;
    Vec3 rotation; // degrees, as quat_from_euler takes them
    Vec3 velocity; // that a jump pad gives

    // level_create fills these in.
    uint32_t checkpoint; // its place among the level's checkpoints, from 1; 0 for other kinds
    Pose pose;
} Volume;

// Ends with NULL.
extern const char *const VOLUME_KIND_NAMES[];

Aabb volume_bounds(const Volume *volume);

// How far along its way, from 0 to 1, a player's centre is when the player first touches the volume. Above 1
// if that never happens. The player counts as the box around their capsule, turned as the volume is.
double volume_touch(const Volume *volume, Vec3 from, Vec3 to, double radius, double height);
