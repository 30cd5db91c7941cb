// What the host is told about a seat.
#pragma once

#include "level_digest.h"
#include "protocol.h"
#include "world/entity.h"

// A bot's id is this and its number.
#define BOT_ID_PREFIX "#bot-"

typedef enum { SEAT_FREE, SEAT_LOADING, SEAT_PLAYING, SEAT_AWAY, SEAT_PUPPET } SeatState;

typedef struct {
    uint32_t member;
    SeatState state;
    bool spectator;
    bool is_silent;  // away, or likely to be found so
    EntityId player; // 0 for a spectator, and until the level is loaded
    Vec3 position;   // in the world; for a spectator, the camera's
    double yaw;
    int32_t score, health;
    double violation_score;
    double round_trip; // in seconds
    double loss;       // the share of recent snapshots that were never acknowledged
    uint64_t corrections;
    LevelDigest level;

    // A bot is no member, so the host knows it only by these. `room` is left to the host.
    bool is_bot;
    uint32_t room, bot_number;
    char name[PLAYER_NAME_MAX + 1];
} SeatReport;
