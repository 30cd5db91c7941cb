// Inside a bot: what it remembers, and the skills that its behaviours share.
#pragma once

#include <math.h>

#include "bot.h"

typedef enum { SWING_SEEKING, SWING_AIMING, SWING_HANGING } SwingPhase;

// Cleared whenever the bot takes up another behaviour.
typedef struct {
    gn_id target;
    double retarget_at;
    int step;
    double step_until;
    gn_vec3 spot;
} Task;

struct Bot {
    gn_client *client;
    Behavior behavior, current;
    uint64_t random;
    double now, dt, switch_at;

    gn_body self;
    gn_player player;
    gn_controls controls;
    gn_vec3 home;
    double reach, cooldown; // of the hook
    double bullet_speed, weapon_range;

    double heading, heading_at;
    double detour_until;
    gn_vec3 progress_from;
    double progress_at;

    SwingPhase swing;
    double swing_since, seek_at;
    gn_vec3 anchor;
    double ground_below_anchor;

    uint32_t mashed; // the buttons that it has down

    Task task;
    Autopilot pilot;
};

#define DEGREES_PER_RADIAN 57.29577951308232

static inline gn_vec3 plus_scaled(gn_vec3 a, gn_vec3 b, double scale) {
    return (gn_vec3){a.x + b.x * scale, a.y + b.y * scale, a.z + b.z * scale};
}

static inline gn_vec3 minus(gn_vec3 a, gn_vec3 b) {
    return plus_scaled(a, b, -1);
}

static inline gn_vec3 raised(gn_vec3 v, double height) {
    return (gn_vec3){v.x, v.y + height, v.z};
}

static inline double dot(gn_vec3 a, gn_vec3 b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline double length(gn_vec3 v) {
    return sqrt(dot(v, v));
}

static inline double flat_length(gn_vec3 v) {
    return sqrt(v.x * v.x + v.z * v.z);
}

static inline double yaw_of(gn_vec3 v) {
    return atan2(-v.x, -v.z) * DEGREES_PER_RADIAN;
}

static inline double pitch_of(gn_vec3 v) {
    return atan2(v.y, flat_length(v)) * DEGREES_PER_RADIAN;
}

static inline double turn_between(double from, double to) {
    return remainder(to - from, 360);
}

static inline double within(double value, double limit) {
    return fmax(-limit, fmin(value, limit));
}

static inline gn_vec3 direction(double yaw, double pitch) {
    double level = cos(pitch / DEGREES_PER_RADIAN);
    return (gn_vec3){-sin(yaw / DEGREES_PER_RADIAN) * level, sin(pitch / DEGREES_PER_RADIAN),
                     -cos(yaw / DEGREES_PER_RADIAN) * level};
}

// senses.c
double bot_random(Bot *bot, double low, double high);
// How far it is clear that way, up to `range`.
double bot_clearance(const Bot *bot, gn_vec3 from, gn_vec3 way, double range);
// Turns the aim no faster than a hand would. Returns how far it still has to go, in degrees.
double bot_look(Bot *bot, double yaw, double pitch);
// Whichever way it is looking. Call it after bot_look.
void bot_move(Bot *bot, double yaw, double effort);
// Keeps the task's target, or every few seconds picks the body of that kind that costs least. A cost of
// INFINITY rules one out.
bool bot_target(Bot *bot, gn_kind kind, double (*cost)(const Bot *bot, const gn_body *body), gn_body *target);

// travel.c. `goal` may be NULL, to roam.
void bot_walk(Bot *bot, const gn_vec3 *goal);
void bot_steer(Bot *bot, const gn_vec3 *goal);
// swing.c
void bot_swing(Bot *bot, const gn_vec3 *goal);
// By rope while it is far, and then on foot.
void bot_go_to(Bot *bot, gn_vec3 goal);

// Each returns false if the level offers nothing to do it with.
bool behave_ride(Bot *bot);
bool behave_crate(Bot *bot);
bool behave_fight(Bot *bot);
bool behave_fly(Bot *bot);
// Walks about, and presses jump and the game's own buttons at random.
void behave_mash(Bot *bot);
