// How a game's rules meet a room: what they are told, and what they may do. All but one is between two steps.
#pragma once

#include "mode_messages.h"
#include "room/room.h"
#include "simulation/command.h"

struct Referee {
    void *context;
    // Before each step. The world's events are those since the last step began.
    void (*tick)(void *context);
    void (*join)(void *context, Player *player, const char *name, const char *id);
    // The player stays in the world until this returns true, and it is asked again on each tick.
    bool (*leave)(void *context, Player *player);
    // Returns whether the line goes on to the room now; room_pass_line can send it later. `player` is NULL
    // for a spectator, whose line otherwise reaches only the spectators.
    bool (*chat)(void *context, Player *player, const char *text);
    void (*message)(void *context, Player *player, const ModeMessage *message);
    // In the middle of a step, so it may give no command. Returns the damage that lands.
    double (*wound)(void *context, const Player *victim, const Wound *wound);
    void (*rename)(void *context, Player *player); // the name that `join` was given has changed
};

// For this level only: it must be set before anyone plays on it. It may be NULL.
void room_set_referee(Room *room, const Referee *referee);

// Applies and records it, and tells clients of the events that it causes. False if it does not fit the world.
bool room_command(Room *room, Command *command);

// How many ticks from now every player will have heard of a command, but for those on the worst of links.
uint32_t room_warning_ticks(const Room *room);

// The input of that player's latest step.
const Input *room_input(const Room *room, const Player *player);

// False if its owner has no place for another, or there is no memory.
bool room_show(Room *room, const Value *value);

// One player, or else one team, or else everyone.
typedef struct {
    const Player *player;
    bool is_team;
    uint8_t team;
} Audience;

// Each returns false if it would be too many for someone, who then goes without. `player` is NULL for
// everyone, and `speaker` for the server.
bool room_send(Room *room, const Player *player, ModeMessage *message);
bool room_tell(Room *room, Audience audience, const Player *speaker, const char *text);

// In seconds.
double room_round_trip(const Room *room, const Player *player);
// They go a moment later.
void room_kick(Room *room, const Player *player, const char *why);

// A chat line that the referee held back.
void room_pass_line(Room *room, EntityId speaker, const char *text);

// ---- The room's own bots, which last until they are kicked, a person needs the seat, or the level changes

typedef struct {
    const char *name, *id; // which last as long as the seat
} SeatIdentity;

// The referee is not told. `name` may be empty, and a negative skill is the room's. NULL if it is full.
Player *room_add_bot(Room *room, const char *name, double skill, SeatIdentity *identity);

typedef struct {
    void *context;
    Input (*drive)(void *context, const Player *bot, double skill); // before each step
    void (*dismiss)(void *context, const Player *bot);
} BotDriver;

// For this level only. With NULL, bots stand still.
void room_set_driver(Room *room, const BotDriver *driver);
// For a driver. The first gives NULL if there is none, and the second false if it is over a client's rate.
const Value *room_value(const Room *room, EntityId owner, const char *name);
bool room_hear_bot(Room *room, EntityId bot, const ModeMessage *message);
