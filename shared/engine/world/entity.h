// What every entity has. State is plain data without pointers, so saving it is a copy.
#pragma once

#include "level/platform.h"
#include "world/field.h"

// The engine's own kinds. A ruleset numbers the rest.
enum {
    KIND_LEVEL,    // not an entity: the fixed geometry
    KIND_PLATFORM, // not an entity: a function of time
    KIND_PLAYER,
};

// Generation, kind and index. A slot's next occupant has another generation, so a stale id finds nothing.
// 0 is "none", and as a body or a frame it is the level.
typedef uint32_t EntityId;

enum {
    ID_INDEX_BITS = 14,
    ID_KIND_BITS = 4,
    ID_GENERATION_BITS = 14,
    KINDS_MAX = 1 << ID_KIND_BITS,
    ENTITIES_PER_KIND_MAX = 1 << ID_INDEX_BITS,
    ENTITY_SIZE_MAX = 1024,
    PLAYER_EXACT_BYTES_MAX = 920, // a correction has a whole player in one datagram
};

static inline EntityId entity_id(uint32_t kind, uint32_t index, uint32_t generation) {
    return index | kind << ID_INDEX_BITS | generation << (ID_INDEX_BITS + ID_KIND_BITS);
}

static inline uint32_t id_index(EntityId id) {
    return id % ENTITIES_PER_KIND_MAX;
}

static inline uint32_t id_kind(EntityId id) {
    return (id >> ID_INDEX_BITS) % KINDS_MAX;
}

static inline uint32_t id_generation(EntityId id) {
    return id >> (ID_INDEX_BITS + ID_KIND_BITS);
}

// The first member of every kind's struct. A kind's table lists the members that it uses.
typedef struct {
    EntityId id;
    EntityId owner; // the player who moved it last, and whose client predicts it
    // The platform that carries it; position, velocity and yaw are relative to that. What a player carries
    // has that player, and only world_unpack can tell where it is.
    EntityId frame;
    uint16_t traits;   // those that it has of its kind's optional ones
    uint8_t alive;     // the slot is in use
    uint8_t ghost;     // on a client: placed from snapshots, not simulated
    uint8_t asleep;    // at rest on the wire's grid, so every client's copy is exact
    uint8_t handled;   // its owner moved it directly, not through another body
    uint8_t loose;     // no ground holds it, so it gives way to what it meets
    uint8_t hidden;    // cannot be hit
    uint8_t teleports; // counts jumps in position, across which nothing is interpolated or rewound
    Vec3 position;
    Vec3 half_size; // of a box; beside the position, since a search reads no further
    Vec3 velocity;
    double yaw;
    Quat tilt;     // applied before the yaw; all zero for none
    Vec3 spin;     // of the tilt, in degrees/s about its own axes
    uint64_t born; // the tick on which it spawned
} Entity;

// Room for an entity of any kind.
typedef union {
    Entity entity;
    uint8_t bytes[ENTITY_SIZE_MAX];
} AnyEntity;

enum {
    TRAIT_SOLID = 1,              // players and other solid bodies collide with it
    TRAIT_SOLID_AT_REST = 1 << 1, // the same while it is asleep; awake, it shoves players aside
    TRAIT_HOOKABLE = 1 << 2,
    TRAIT_DRAGGABLE = 1 << 3, // pulls and blows move it
    TRAIT_TARGET = 1 << 4,    // shots hit it, and its past is kept for lag compensation
    TRAIT_FALLS = 1 << 5,     // it wakes when what it rests on moves
    TRAIT_MORTAL = 1 << 6,    // it has health, so a grenade goes off against it
    // Of players, who meet each other by other rules than they do bodies.
    TRAIT_BLOCKS = 1 << 7,
    TRAIT_TOWABLE = 1 << 8,
    TRAIT_SHELTERS = 1 << 9, // from a blast, as a wall does
};

struct Mechanic;
typedef struct World World;

typedef enum { PART_NONE, PART_HEAD, PART_BODY, PART_LEGS } BodyPart;

typedef struct {
    double damage;
    const char *weapon; // or whatever else did it
    EntityId attacker;
    uint8_t part; // of a player whom a shot hit
    uint8_t team; // the attacker's when they fired, in case they have left since
} Wound;

// What a client does with the entities of a kind, besides drawing them from snapshots.
typedef enum {
    PREDICT_NEVER,
    // Every client has it in its world, where abilities can meet it. While it is awake its owner's client
    // steps it, and it is part of that player's checksum and corrections.
    PREDICT_BODY,
    // The same for its owner, but it is in no other client's world.
    PREDICT_OWNED,
    // Its owner's client fires a copy of its own, which depends on nothing but its launch and is not checked.
    PREDICT_SHOT,
} PredictionClass;

static inline bool is_checked(PredictionClass prediction) {
    return prediction == PREDICT_BODY || prediction == PREDICT_OWNED;
}

// How levels and modes may put one down.
typedef struct {
    uint32_t count_max;           // in a level
    double size_min, size_max;    // of each side; both 0 if it has one size
    double height;                // of its centre, when one of those stands on a marker
    double reach;                 // how far from its centre a spawn is in its way, whichever way it faces
    const struct Mechanic *sorts; // whose sorts are what is placed, by their own names; or NULL
    // The entity is new, and zeroed.
    void (*place)(World *world, Entity *entity, const Placement *placement);
    void (*settle)(World *world, Entity *entity); // optional: once all of a level's are there
} Placing;

typedef struct {
    const char *name, *plural; // the second is the key of its list in levels and traces
    uint32_t number;           // 0 takes the next that is free. Set it where grapnel.h has it
    uint32_t size;
    const Field *fields;
    PredictionClass prediction;
    uint32_t traits, optional_traits;
    // Slots: one for each that the level places, and these.
    uint32_t slots_per_player, slots_spare;
    bool steps_first; // before the players, and not after
    // There may be thousands, and one that nothing has stirred for a while costs no time. Its step must
    // stir it for as long as it has anything to do. See activity.h.
    bool rests;
    bool is_everywhere; // it is no body, and clients need it wherever they are

    // The rest is optional.
    Placing placing;
    // Where the level or the tuning decides how many are needed. The pools are not there yet.
    uint32_t (*more_slots)(const World *world, uint32_t players);
    void (*step)(World *world, Entity *entity);
    // For a kind that is a function of time and so is not streamed: where it is at any moment. It may read
    // only streamed fields, and of a tick only the low half.
    Entity (*at)(const World *world, const Entity *entity, Moment moment);
    void (*hurt)(World *world, Entity *entity, Wound wound);
    // After a command has removed it.
    void (*removed)(World *world, const Entity *entity);
} EntityKind;
