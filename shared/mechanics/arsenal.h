// Which weapons a player has, which is in hand, and their ammo. Each weapon is a mechanic that is one of this
// one's sorts, and its tuning begins with a Supply.
#pragma once

#include "world/world.h"

enum { WEAPONS_MAX = 14, AMMO_MAX = 60000, AMMO_ENDLESS = UINT16_MAX, WEAPON_NONE = UINT8_MAX };

typedef struct {
    double given, ammo, max_ammo;
} Supply;

// The tuning of one that is taken in hand, which has WEAPON_IS_HELD as its `sort`, begins with all of this.
typedef struct {
    Supply supply;
    double clip, reload_time, switch_time;
} Handling;

// All zero is what the tuning gives, so a change of tuning reaches whatever the player has not touched.
typedef struct {
    uint8_t equipped;
    uint16_t given, taken;         // a bit for each weapon
    uint16_t reloading, switching; // ticks left
    uint16_t clip, reserve;        // of the one in hand, for whoever draws them
    uint16_t spent[WEAPONS_MAX];   // from its clip
    uint16_t stocks[WEAPONS_MAX];  // 0, or 1 more than its rounds, those in the clip included
} Arsenal;

// An order's target is the weapon, and its number the rounds.
typedef enum { ARSENAL_GIVE, ARSENAL_TAKE, ARSENAL_LIMIT, ARSENAL_EQUIP } ArsenalVerb;

extern const char WEAPON_IS_HELD;
extern const Mechanic ARSENAL_MECHANIC;

// clang-format off
#define SUPPLY_KEYS(group)                                                                                   \
    {group ".given", 0, 1, .help = "Whether a life starts with it", .choices = TUNING_SWITCH},               \
    {group ".ammo", 1, -1, -1, AMMO_MAX, "rounds",                                                         \
     "What a life starts with, the clip included; -1 never runs out", .whole = true},                        \
    {group ".max_ammo", 2, AMMO_MAX, 0, AMMO_MAX, "rounds", "Most that giving brings it to", .whole = true}

// clang-format on

static inline Arsenal *player_arsenal(const World *world, const Player *player) {
    return mechanic_part(world->ruleset, &ARSENAL_MECHANIC, player);
}

// NULL if there is no such weapon.
const char *weapon_name(const Ruleset *ruleset, uint32_t weapon);
bool weapon_is_held(const Ruleset *ruleset, uint32_t weapon);
// The weapon must be there.
const void *weapon_tuning(const Tuning *tuning, uint32_t weapon);

// A player's, with their own tuning.
typedef struct {
    World *world;
    Player *player;
    const Tuning *tuning;
} Bearer;

// Any number is safe in these.
bool arsenal_has(const Bearer *bearer, uint32_t weapon);
// WEAPON_NONE if they have nothing to hold.
uint32_t arsenal_equipped(const Bearer *bearer);
// What can be fired without reloading, and what there is besides. Either may be AMMO_ENDLESS.
uint32_t arsenal_clip(const Bearer *bearer, uint32_t weapon);
uint32_t arsenal_reserve(const Bearer *bearer, uint32_t weapon);

// Each returns whether it changed anything.
bool arsenal_spend(const Bearer *bearer, uint32_t weapon); // one round, if it is ready to fire
bool arsenal_equip(const Bearer *bearer, uint32_t weapon);
bool arsenal_reload(const Bearer *bearer);
bool arsenal_give(const Bearer *bearer, uint32_t weapon, uint32_t rounds);
