// What the engine knows of a player. Each mechanic's part follows it in the same slot, so copy a player as an
// AnyEntity, and never as this struct.
#pragma once

#include "collision/shape.h"
#include "world/event.h"

#define PLAYER_DEFAULT_RADIUS 0.4
#define PLAYER_DEFAULT_HEIGHT 1.8
#define PLAYER_USUAL_HALF_SIZE vec3(PLAYER_DEFAULT_RADIUS, PLAYER_DEFAULT_HEIGHT / 2, PLAYER_DEFAULT_RADIUS)
#define PLAYER_HEIGHT_MIN 0.2
#define PLAYER_HEIGHT_MAX 20.0
// Shares of their height.
#define PLAYER_HEAD_FROM 0.8
#define PLAYER_BODY_FROM 0.4

enum { HEALTH_MAX = 1000000, SCORE_MAX = 1000000000 };

typedef struct {
    Entity entity; // its yaw is the body's facing, and its box is the one around its capsule
    double aim_yaw, aim_pitch;
    double wanted_height; // 0 leaves it to the tuning
    double damage_owed;   // health is whole, so what rounding left over counts toward the next wound or cure
    int32_t score, health;
    uint32_t tuning_hash; // 0 unless they have tuning of their own
    EntityId vehicle;     // that they are inside
    uint16_t dead_ticks;
    uint16_t serial; // counts wounds, squeezes and respawns, to tell their events apart
    uint8_t team;    // 0 for none
    uint8_t frozen;  // no control but the aim has any effect
    uint8_t tallest; // whole metres that no earlier size in this life exceeded
    uint8_t is_bot;  // one of the room's own
} Player;

extern const EventType EVENT_HURT, EVENT_DIED, EVENT_RESPAWNED, EVENT_CUE;

// Read a player's size through these. State from outside may hold any, and replays of format 1 hold none.
static inline Vec3 player_half_size(const Entity *player) {
    Vec3 half = player->half_size;
    bool valid = half.x >= PLAYER_HEIGHT_MIN / 2 && half.x <= half.y && half.y <= PLAYER_HEIGHT_MAX / 2;
    return valid ? vec3(half.x, half.y, half.x) : PLAYER_USUAL_HALF_SIZE;
}

static inline double player_radius(const Player *player) {
    return player_half_size(&player->entity).x;
}

static inline double player_height(const Player *player) {
    return 2 * player_half_size(&player->entity).y;
}

// By how far above their centre a point is.
static inline BodyPart player_part_at(const Entity *player, double height) {
    double share = 0.5 + height / (2 * player_half_size(player).y);
    return share >= PLAYER_HEAD_FROM ? PART_HEAD : share >= PLAYER_BODY_FROM ? PART_BODY : PART_LEGS;
}

static inline Shape player_shape(const Entity *player) {
    Vec3 half = player_half_size(player);
    return shape_capsule(half.x, 2 * half.y);
}

// How far a large player stands out from one of the default size. What is measured from a player's centre is
// measured from a box of this half size, so that a giant is as near to what is at their feet as anyone.
static inline Vec3 player_excess(const Entity *player) {
    return vec3_max(vec3_sub(player_half_size(player), PLAYER_USUAL_HALF_SIZE), VEC3_ZERO);
}
