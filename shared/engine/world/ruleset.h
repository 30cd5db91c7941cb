// The engine knows no mechanic. Each describes itself in a Mechanic, and a ruleset is a list of those with
// everything given its place: kinds their numbers, buttons their bits, state its bytes in a player, and keys
// their values in a Tuning. Hashing, the wire, prediction, replays and traces all work from that.
//
// Once it is complete a ruleset never changes, so any number of worlds and threads may share one.
#pragma once

#include <assert.h>

#include "world/input.h"
#include "world/player.h"
#include "world/tuning.h"

enum {
    MECHANICS_MAX = 112,
    SORTS_MAX = 48, // of one mechanic
    EVENT_TYPES_MAX = 128,
    BUTTON_BITS = 32,
    MECHANIC_EVENTS_MAX = 12,
    RULESET_NAME_BYTES = 8192,
    TOUCHES_MAX = 8,
    SCRIPT_SOURCE_BYTES_MAX = 256 << 10,
};

typedef struct {
    const char *name;
    uint32_t bit;       // 0 takes the next that is free. Set it where grapnel.h has it
    bool grips;         // letting go cannot be undone, so it stays down for longer when inputs go missing
    bool meets_players; // see Mechanic.solo
    // What a game suggests to its clients. All are NULL, or none is.
    const char *label, *key, *pad;
} Button;

#define INTENT_SCALE_MAX 100.0

// Where a body met a surface, in the world. The normal points at the body.
typedef struct {
    Vec3 normal, point;
} Touch;

// Passes down a player's abilities in one tick. An earlier ability may narrow what the later ones see.
typedef struct {
    Input input;
    const Tuning *tuning; // this player's
    bool carried;         // something else moves the player, who does not walk, fall or collide
    bool guided;          // the player walks at `guided_velocity`, and does not turn
    Vec3 guided_velocity;

    // For this tick. Each starts at 1, and abilities multiply it before the move, which holds it within
    // INTENT_SCALE_MAX. Only gravity may be negative.
    double gravity_scale, speed_scale;
    Vec3 velocity_before; // the entity's as its step began, from which the move tells what abilities added

    // What the move touched or ended against, the ground included. Empty unless a mechanic `reads_contacts`.
    uint32_t contact_count;
    Touch contacts[TOUCHES_MAX];
} Intent;

typedef void Ability(World *world, Player *player, Intent *intent);

// What a command asks of a mechanic, which gives the members their meaning. It may have come from a file.
typedef struct {
    uint32_t verb, target;
    EntityId other;
    Vec3 vector;
    double number;
} Order;

// Every member is optional but the name. Tables end with {0}.
typedef struct Mechanic {
    const char *name;
    // It is one of that mechanic's sorts, as a rifle is one of the weapons. If that one has a kind, this
    // one's part is in each of that kind, and not in players.
    const struct Mechanic *sort_of;
    const void *sort; // what that one needs to know of it
    const TuningKey *tuning;
    const Button *buttons;
    const EventType *events[MECHANIC_EVENTS_MAX];
    const EntityKind *kind;

    // Its part of each player, whose fields are called "name.member".
    uint32_t part_size;
    const Field *part_fields;
    const void *part_initial; // copied over it as each life begins

    // Once a world has its pools.
    void (*open)(World *world);
    // Before any player moves, when the world is as their step will find it. The input is changed for good.
    void (*complete_input)(const World *world, const Player *player, Input *input);
    // After that, for what acts between players and so must not depend on who moves first.
    void (*before_players)(World *world);
    // Each runs for each player in each tick: every mechanic's first, then every mechanic's second, and so
    // on.
    Ability *before_move, *move, *after_move;
    // In place of those three, where a client carries another's player on from what watchers are sent.
    Ability *reckon;
    // Whether it holds the player up by their centre, which then stays put when their size changes.
    bool (*suspends)(const World *world, const Player *player);
    // The player is about to be somewhere else, in a new life or the same one, and lets go of everything.
    void (*restart)(World *world, Player *player);
    // A moving body has pushed the player aside, after their own move.
    void (*shoved)(World *world, Player *player);
    // Between steps. `subject` may be NULL. False if the order does not fit.
    bool (*obey)(World *world, Entity *subject, const Order *order);

    // It looks at no other player, but while a button that `meets_players` is down or a projectile of the
    // player's is out. If all mechanics say so, a client saves placing the others in most ticks.
    bool solo;
    bool reads_contacts; // see Intent.contacts
} Mechanic;

// Where a mechanic's things went.
typedef struct {
    const Mechanic *mechanic;
    uint16_t part_offset, first_key;
    uint8_t part_kind, first_field, field_count; // in the layout of that kind
    uint8_t kind, first_button;
    uint8_t sort_count, sorts[SORTS_MAX]; // their places among the mechanics
} Installed;

// Where a script's errors go, and what it prints. The text is one line, and may hold anything printable.
typedef struct {
    void (*write)(void *context, bool is_error, const char *text); // may be NULL
    void *context;
} ScriptLog;

// The code behind those of a ruleset's mechanics that were declared at run time. See script/game.h.
typedef struct RulesetScript {
    const uint8_t *source; // from which the other end makes the same ruleset
    uint32_t size;
    uint32_t first_field; // that it declares, in the player's layout
    // Optional. Each world has a run of its own, since a run cannot be shared. NULL when out of memory.
    void *(*open)(const struct RulesetScript *script, World *world);
    void (*close)(void *run);
    void (*destroy)(struct RulesetScript *script);
} RulesetScript;

struct Ruleset {
    RulesetScript *script; // its own; NULL without a game
    uint32_t mechanic_count, kind_count, key_count, event_count, button_count, ability_count;
    uint32_t grips, meets_players; // those buttons' bits
    bool solo, reads_contacts;
    Installed mechanics[MECHANICS_MAX];
    Ability *abilities[3 * MECHANICS_MAX]; // in the order in which they run
    const EntityKind *kinds[KINDS_MAX];    // by number; NULL where there is none
    uint32_t sizes[KINDS_MAX];
    Button buttons[BUTTON_BITS];
    const EventType *events[EVENT_TYPES_MAX];
    Layout layouts[KINDS_MAX];
    TuningKey keys[TUNING_KEYS_MAX];
    uint32_t name_bytes;
    char names[RULESET_NAME_BYTES];
};

// Empty. The first mechanic must be PLAYER_MECHANIC. NULL when out of memory.
Ruleset *ruleset_create(void);
void ruleset_destroy(Ruleset *ruleset);

// The mechanic must outlive it. Returns NULL, or what is wrong, after which it can only be destroyed.
const char *ruleset_add(Ruleset *ruleset, const Mechanic *mechanic);

// Of all that two ends must share for their checksums to agree.
uint32_t ruleset_hash(const Ruleset *ruleset);

// By name. Each gives NULL or 0 for one that it lacks.
const TuningKey *ruleset_key(const Ruleset *ruleset, const char *name);
const EntityKind *ruleset_kind(const Ruleset *ruleset, const char *name, uint32_t *number);
const EventType *ruleset_event(const Ruleset *ruleset, const char *name);
uint32_t ruleset_button(const Ruleset *ruleset, const char *name);
// Whether a mechanic of that name would give its fields or its keys the names of another's.
bool ruleset_has_name(const Ruleset *ruleset, const Mechanic *sort_of, const char *name);
// The number of one of that mechanic's sorts, or -1.
int ruleset_sort(const Ruleset *ruleset, const Mechanic *mechanic, const char *name);
// They end with NULL.
const char *const *ruleset_sort_names(const Ruleset *ruleset, const Mechanic *mechanic,
                                      const char *names[SORTS_MAX + 1]);

// ---- How a mechanic finds its own. Its header wraps these in functions with types.

static inline const Installed *ruleset_find(const Ruleset *ruleset, const Mechanic *mechanic) {
    const Installed *installed = ruleset->mechanics;
    for (; installed->mechanic != mechanic; installed++)
        assert(installed->mechanic);
    return installed;
}

static inline void *mechanic_part(const Ruleset *ruleset, const Mechanic *mechanic, const Player *player) {
    return (uint8_t *)player + ruleset_find(ruleset, mechanic)->part_offset;
}

static inline void *mechanic_tuning(const Tuning *tuning, const Mechanic *mechanic) {
    return (double *)&tuning->values[ruleset_find(tuning->ruleset, mechanic)->first_key];
}

// By number. NULL past the last.
static inline const Installed *mechanic_sort(const Ruleset *ruleset, const Mechanic *mechanic,
                                             uint32_t sort) {
    const Installed *installed = ruleset_find(ruleset, mechanic);
    return sort < installed->sort_count ? &ruleset->mechanics[installed->sorts[sort]] : NULL;
}

// The number of its kind.
static inline uint32_t mechanic_kind(const Ruleset *ruleset, const Mechanic *mechanic) {
    return ruleset_find(ruleset, mechanic)->kind;
}

// The bit of a row of its buttons.
static inline uint32_t mechanic_button(const Ruleset *ruleset, const Mechanic *mechanic, uint32_t row) {
    return ruleset->buttons[ruleset_find(ruleset, mechanic)->first_button + row].bit;
}

// Drops every control but the aim.
static inline void intent_disarm(Intent *intent) {
    intent->input = (Input){.aim = intent->input.aim};
}
