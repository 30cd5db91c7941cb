// Every number that shapes play. Each mechanic's file gives its keys their defaults, ranges and meaning.
#pragma once

#include "math/scalar.h"

typedef enum { OBSTRUCTION_RELEASE, OBSTRUCTION_WRAP, OBSTRUCTION_IGNORE } Obstruction;

typedef enum {
    COLLISION_DISCRETE,
    COLLISION_CONTINUOUS,
    COLLISION_CONTINUOUS_DYNAMIC,
    COLLISION_SPECULATIVE,
    COLLISION_MODES,
} CollisionMode;

typedef struct {
    double speed, inherit, radius, gravity, rate, damage, lifetime;
    int32_t collision;
} Weapon;

typedef enum { BOOMERANG_RETURNING, BOOMERANG_HUNTING } BoomerangStyle;

typedef enum { CURVE_CUBIC, CURVE_QUADRATIC } CurveDegree;

typedef enum { PAYLOAD_NONE, PAYLOAD_BOMB } Payload;

typedef struct {
    double gravity, max_speed, overspeed_decay, ground_normal_y, fall_depth;

    struct {
        double speed, acceleration, skid_friction, jump_speed, step_height, turn_rate, air_acceleration;
    } walk;

    struct {
        double max_air_time;
    } platform;

    struct {
        double max_length, min_length, reel_speed, cooldown;
        double aim_cone, assist_cone, surface_tolerance, length_tolerance;
        double steer_acceleration, steer_max_speed;
        double release_bonus, release_bonus_hold_time, release_bonus_max_speed;
        double pull_acceleration, pull_time, pull_below_speed, nudge_acceleration;
        double elastic_stretch, elastic_stiffness, elastic_damping;
        double max_correction, break_stretch;
        int32_t obstruction, max_wraps;
        double obstruction_grace;
    } rope;

    struct {
        double friction, push_speed, grab_reach, drag_acceleration;
    } crate;

    struct {
        int32_t max, kill_score;
        double respawn_time, squeeze_damage, friendly_fire;
    } health;

    Weapon gun;

    struct {
        double pitch_rate, yaw_rate, roll_rate, response;
        double min_speed, cruise_speed, max_speed, altitude_gain;
        double throttle_acceleration, brake_acceleration, settle_acceleration;
        double stall_speed, ceiling, dive_angle, forced_turn_rate, edge_margin;
        double board_reach, abandon_time;
        int32_t health;
        Weapon gun;
    } aircraft;

    struct {
        int32_t style, curve, blades, payload;
        double launch_angle, arrival_angle, reach_factor, return_width, blade_effect;
        double speed, spin, easing, radius, damage;
        double range, aim_cone, replan_distance, replan_interval;
        double catch_radius, lifetime, replace_time;
    } boomerang;

    struct {
        double radius, speed, lift, damage;
    } bomb;
} Tuning;

typedef enum {
    TUNING_NUMBER,  // a double
    TUNING_INTEGER, // an int32_t
    TUNING_CHOICE,  // an int32_t that indexes `choices`
} TuningType;

typedef struct {
    const char *name; // dotted, as it nests in JSON
    uint16_t offset;
    TuningType type;
    double initial, min, max;
    const char *unit, *help;
    const char *const *choices; // ends with NULL
} TuningKey;

// Rows of a table, which ends with {0}.
#define TUNING(member, initial, min, max, unit, help)                                                        \
    {                                                                                                        \
#member, offsetof(Tuning, member),                                                                   \
            _Generic(((Tuning *)0)->member, double                                                           \
                     : TUNING_NUMBER, int32_t                                                                \
                     : TUNING_INTEGER),                                                                      \
            initial, min, max, unit, help, NULL                                                              \
    }
#define TUNING_PICK(member, initial, choices, help)                                                          \
    {                                                                                                        \
#member, offsetof(Tuning, member), TUNING_CHOICE, initial, 0, (int)COUNT_OF(choices) - 2, "", help,  \
            choices                                                                                          \
    }
