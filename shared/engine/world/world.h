// The entities of one match, in pools that are allocated once.
#pragma once

#include "level/level.h"
#include "world/activity.h"
#include "world/body_index.h"
#include "world/resting_grid.h"
#include "world/ruleset.h"
#include "world/target_grid.h"

enum { TICK_RATE_MIN = 20, TICK_RATE_MAX = 128, PLAYERS_MAX = 4000, CHANGES_NOTED = 16 };

typedef struct {
    const EntityKind *kind; // NULL where the kind has no entities
    const Layout *layout;
    uint8_t *slots;
    uint32_t size; // of a slot
    uint32_t capacity;
    uint32_t placed;    // by the level, which has the first slots
    uint32_t used;      // no slot from here on has ever been alive
    uint64_t refused;   // spawns that found it full
    uint32_t traits;    // that any of its entities has had
    Activity *activity; // these two are NULL unless its kind rests
    RestingGrid *resting;
    BodyIndex index;
} Pool;

// Where bodies were a moment ago. The server answers from its history, and a client from its snapshots.
typedef struct {
    bool (*recall)(const void *context, EntityId id, Moment when, Entity *then);
    const void *context;
} Past;

// Has the last word on the damage that players take in a step.
typedef struct {
    double (*judge)(void *context, const Player *victim, const Wound *wound);
    void *context;
} Judge;

// A client's shots are not checked, so corrections do not hold them. It keeps for itself what they were.
typedef struct {
    void (*note)(void *context, const Entity *shot);
    void *context;
} Journal;

// A player against a body, for a mode.
typedef struct {
    EntityId player, body;
} Meeting;

enum { COMPANIONS_MAX = 4, MEETINGS_PER_PLAYER = 8 };

struct World {
    const Ruleset *ruleset;
    const Level *level;
    uint32_t tick_rate, kind_count;
    double dt;
    uint64_t tick; // steps begun: the state after a step, and everything during it, is at this tick
    bool respawns; // off in a scenario
    // Set on a client, which steps only this player and what it owns.
    EntityId predicting_for;
    // Other players in touch with that one, whom it reckons in each step. The list is padded with zeros.
    EntityId companions[COMPANIONS_MAX];
    double companion_turns[COMPANIONS_MAX]; // how their aims were turning, in degrees a tick
    bool reckoning; // another's player is being carried on, and must move nothing else
    bool notes_meetings;
    Past past;
    Judge judge;
    Journal journal;
    Pool pools[KINDS_MAX];
    PlayerTuning *player_tunings; // by player index; each means something while its player has a hash of it
    PlatformState *platforms;
    void *script_run; // see RulesetScript
    ScriptLog log;
    uint64_t script_failures;

    // Of the latest step.
    Input *inputs; // by player index; a client's has one element
    Event *events;
    uint32_t event_count, event_capacity;
    uint64_t events_dropped;
    Entity **checked; // awake, and predicted by their owners
    uint32_t checked_count;
    // The same in lists by the owner's index. A link is a place in `checked`, plus 1.
    uint32_t *first_owned, *next_owned;
    uint32_t changed_count, meeting_count, wound_count;
    // The first bodies that were removed or changed at rest, which a client's snapshots will go on showing.
    EntityId changed[CHANGES_NOTED];
    Meeting *meetings;

    // The large parts come last, so that the rest shares a few cache lines.
    Tuning tuning; // where a player may have their own, read the Intent's or call player_tuning
    TargetGrid targets;
};

// The slot, whether alive or not. The index must be under the pool's capacity.
static inline Entity *world_slot(const World *world, uint32_t kind, uint32_t index) {
    const Pool *pool = &world->pools[kind];
    return (Entity *)(pool->slots + (size_t)index * pool->size);
}

// The first living entity of a kind at or after an index, or NULL.
static inline Entity *world_next(const World *world, uint32_t kind, uint32_t index) {
    for (; index < world->pools[kind].used; index++)
        if (world_slot(world, kind, index)->alive) return world_slot(world, kind, index);
    return NULL;
}

// The same of those that are active.
static inline Entity *world_next_active(const World *world, uint32_t kind, uint32_t index) {
    const Pool *pool = &world->pools[kind];
    for (; (index = activity_next(pool->activity, index, pool->used)) < pool->used; index++)
        if (world_slot(world, kind, index)->alive) return world_slot(world, kind, index);
    return NULL;
}

// Entities may be removed and spawned meanwhile.
// NOLINTBEGIN(bugprone-macro-parentheses): `entity` is being declared
#define FOR_EACH_ENTITY(entity, world, kind)                                                                 \
    for (Entity *entity = world_next(world, kind, 0); entity;                                                \
         entity = world_next(world, kind, id_index(entity->id) + 1))

#define FOR_EACH_ACTIVE(entity, world, kind)                                                                 \
    for (Entity *entity = world_next_active(world, kind, 0); entity;                                         \
         entity = world_next_active(world, kind, id_index(entity->id) + 1))

// Alive or not.
#define FOR_EACH_ACTIVE_SLOT(index, pool)                                                                    \
    for (uint32_t index = activity_next((pool)->activity, 0, (pool)->used); index < (pool)->used;            \
         index = activity_next((pool)->activity, index + 1, (pool)->used))

// NOLINTEND(bugprone-macro-parentheses)

static inline const EntityKind *world_kind_of(const World *world, const Entity *entity) {
    return world->pools[id_kind(entity->id)].kind;
}

// All that one of that kind could have.
static inline uint32_t world_traits(const World *world, uint32_t kind) {
    const EntityKind *type = world->pools[kind].kind;
    return type ? type->traits | type->optional_traits : 0;
}

static inline uint32_t entity_traits(const World *world, const Entity *entity) {
    const EntityKind *kind = world_kind_of(world, entity);
    return kind->traits | (entity->traits & kind->optional_traits);
}

// For an entity that has gained some, or whose state has come from elsewhere.
static inline void world_note_traits(World *world, const Entity *entity) {
    world->pools[id_kind(entity->id)].traits |= entity_traits(world, entity);
}

// For any change to an entity whose kind may rest.
static inline void world_stir(const World *world, const Entity *entity) {
    Activity *activity = world->pools[id_kind(entity->id)].activity;
    if (activity) activity_stir(activity, id_index(entity->id));
}

// The same for a body that stays asleep, so that a client keeps what it has predicted of it.
void world_note_change(World *world, const Entity *body);

static inline PredictionClass world_prediction(const World *world, uint32_t kind) {
    return world->pools[kind].kind ? world->pools[kind].kind->prediction : PREDICT_NEVER;
}

static inline uint32_t world_size_of(const World *world, const Entity *entity) {
    return world->pools[id_kind(entity->id)].size;
}

static inline Moment world_moment(const World *world, double ticks_from_now) {
    return (Moment){world->tick, ticks_from_now, world->tick_rate, world->platforms};
}

static inline uint16_t world_ticks(const World *world, double seconds) {
    return (uint16_t)round_to_int(clamp(seconds * world->tick_rate, 0, UINT16_MAX));
}

// For timers that count up and stay there.
static inline void count_tick(uint16_t *ticks) {
    if (*ticks < UINT16_MAX) ++*ticks;
}

// Any id is safe. NULL unless it names a living entity, or one of the given kind.
Entity *world_find(const World *world, EntityId id);
void *world_find_kind(const World *world, uint32_t kind, EntityId id);

// A zeroed entity in the first free slot from `first_index` on. A full pool counts the refusal and gives
// NULL.
Entity *world_spawn(World *world, uint32_t kind, uint32_t first_index);
// The same with a chosen id, which a client can predict. It replaces the slot's occupant.
Entity *world_spawn_as(World *world, EntityId id);

// One that the level did not place. NULL if the ruleset places no such kind, or its pool is full.
Entity *world_place(World *world, const Placement *placement);
// Removes it, and where there is respawning puts one that the level placed back in its place. Returns whether
// it did.
bool world_place_again(World *world, Entity *entity);

void world_remove(World *world, Entity *entity);

// A living player's input for this step.
Input *world_input(const World *world, EntityId player);

void world_emit(World *world, Event event);

// A serial for an event that happens once in an entity's life. The factor is odd, and near 65,536 over the
// golden ratio, which keeps the serials of recent ids far apart.
static inline uint16_t id_serial(EntityId id) {
    return (uint16_t)(id_generation(id) * 40503 + id_index(id));
}

// Wakes a body, and has that player's client predict it from now on.
void entity_claim(const World *world, Entity *entity, EntityId player, bool handled);
// It keeps only its streamed fields, since every client must have all of it.
void entity_sleep(const World *world, Entity *entity);

// On a client it hurts only what the client predicts: all other health is the server's to take.
void world_hurt(World *world, Entity *entity, Wound wound);

// Far enough below the level, or outside the world, that it should start again.
bool world_is_outside(const World *world, const Tuning *tuning, Vec3 position);

// Few players have tuning of their own, so it is kept beside them, and their state has only a hash of it.
static inline PlayerTuning *player_own_tuning(const World *world, const Player *player) {
    return &world->player_tunings[id_index(player->entity.id)];
}

void player_set_tuning(World *world, Player *player, const PlayerTuning *tuning);
// The world's, or else `scratch` filled with the world's and the player's own on top.
const Tuning *player_tuning(const World *world, const Player *player, Tuning *scratch);
