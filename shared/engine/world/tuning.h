// Every number that shapes play. The engine's own come first, and each mechanic's follow where the ruleset
// has put them.
#pragma once

#include "math/scalar.h"

enum { TUNING_KEYS_MAX = 704, TUNING_NAME_MAX = 63, PLAYER_TUNING_KEYS_MAX = 16 };

enum { TUNED_KEY_BYTES = sizeof(uint32_t) + sizeof(double) }; // in a correction

typedef struct Ruleset Ruleset;

// A mechanic keeps its numbers in a struct of doubles, and gives each a row:
//
//     {TUNING_KEY(DashTuning, dash, speed), 18, 0, 100, "m/s", "Speed that a dash adds"}
typedef struct {
    const char *name; // dotted, as it nests in JSON
    uint32_t index;   // in its struct; in a ruleset, among all keys
    double initial, min, max;
    const char *unit, *help;
    const char *const *choices; // it is an index in these, which end with NULL, and needs no range
    const char *at_most;        // the name of a key that it may not exceed
    bool whole;
    bool shared;        // it is read outside a player's own step, so no player can have their own
    uint32_t name_hash; // set by the ruleset: its name on the wire, where text would take too much room
} TuningKey;

// As a key's choices, it makes one that people write as true or false.
extern const char *const TUNING_SWITCH[];

#define TUNING_KEY(Struct, group, member) #group "." #member, offsetof(Struct, member) / sizeof(double)

typedef struct {
    union {
        struct {
            double gravity, max_speed, overspeed_decay, ground_normal_y, fall_depth;

            struct {
                double max, respawn_time, squeeze_damage, friendly_fire, kill_score;
            } health;

            struct {
                double radius, height, solid, hookable;
            } body;
        };

        double values[TUNING_KEYS_MAX]; // by the index of a key
    };

    const Ruleset *ruleset; // must outlive it
} Tuning;

// One player's departures from the world's tuning.
typedef struct {
    uint32_t count;
    uint16_t keys[PLAYER_TUNING_KEYS_MAX]; // no two are the same
    double values[PLAYER_TUNING_KEYS_MAX];
} PlayerTuning;

Tuning tuning_default(const Ruleset *ruleset);
// Quicker than assigning, since most of the values are not in use.
void tuning_copy(Tuning *to, const Tuning *from);

// Each returns false, changing nothing, for a value that the key does not allow. The second does so too when
// it is full.
bool tuning_set(Tuning *tuning, const TuningKey *key, double value);
bool player_tuning_add(PlayerTuning *tuning, const TuningKey *key, double value);

void tuning_apply(Tuning *tuning, const PlayerTuning *changes);
