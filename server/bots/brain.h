// A bot's eyes and hands. It knows what a player could, and acts only through an Input, so the same brain
// runs in a room and behind a real client. What it wants is decided elsewhere, a few times a second.
#pragma once

#include "mode_messages.h"
#include "navigation/traveller.h"

enum { SEEN_MAX = 12 };

// What a client would have been sent.
typedef struct {
    void *context;
    // As gn_client_list.
    size_t (*list)(void *context, uint32_t kind, EntityId *ids, size_t capacity);
    // At least `size` bytes of it are filled.
    bool (*show)(void *context, EntityId id, Entity *entity, size_t size);
    const Value *(*value)(void *context, EntityId owner, const char *name); // or NULL
    bool (*send)(void *context, EntityId sender, ModeMessage *message);
} Senses;

// A player or a thing.
typedef struct {
    EntityId id, carrier;
    Vec3 position, velocity;
    double distance;
    double since; // when it came into sight
    int32_t health;
    uint8_t team;
    bool is_hidden;
} Seen;

// Until the next decision.
typedef struct {
    bool goes, looks;
    Vec3 goal, look;
    EntityId foe;
    uint32_t held, taps;
} Wants;

// It must stay where it is.
typedef struct {
    EntityId id;
    double skill; // from 0 to 1
    Random random;
    double clock, decide_at;
    Wants wants;

    // Of the step under way.
    const Senses *senses;
    Planner *planner;
    Stance stance;

    double yaw, pitch;
    uint32_t held;
    uint8_t teleports;
    int32_t health;
    double alert_until; // after a wound, it looks all round

    Seen seen[SEEN_MAX]; // the nearest first
    uint32_t seen_count;
    bool sees_foe;
    Vec3 foe_last_seen;
    double hunt_until;
    double yaw_error, pitch_error, strafe, waver_at;
    Vec3 roam_goal;
    double roam_until;

    Traveller traveller;
} Brain;

void brain_start(Brain *brain, const Player *player, double skill, uint64_t seed);

// A step is these in turn. If the first returns true, it has looked about and `wants` is empty, to be filled
// in.
bool brain_perceive(Brain *brain, const Senses *senses, Planner *planner, const Stance *stance,
                    double seconds);
Input brain_act(Brain *brain, double seconds);

// ---- For deciding

bool brain_locate(const Brain *brain, EntityId id, Seen *sighting);
// It has been in sight for the bot's reaction time.
bool brain_has_noticed(const Brain *brain, const Seen *sighting);
bool brain_is_enemy(const Brain *brain, const Seen *sighting);
// Their own, or else the room's. NULL if there is neither.
const Value *brain_value(const Brain *brain, const char *name, bool *is_own);

// decisions.c. Each adds to the wants.
void brain_roam(Brain *brain);
// What a bot does without a script: it goes to the mode's `goal`, and fights its rivals.
void brain_play(Brain *brain);
