// What a hook is given: self, player, input and contacts. Each is made once, holds nothing, and reads and
// writes the player whose turn it is.
#pragma once

#include "script/declarations.h"
#include "script/machine.h"
#include "world/world.h"

// One call of a hook.
typedef struct {
    World *world;
    Player *player;
    Intent *intent;
    Hook hook;
    const char *name;                  // of the ability or the thing
    Entity *self;                      // the player, or the thing that they are taking
    double gravity_scale, speed_scale; // this ability's own
    int32_t instructions;              // that the player's hooks of this kind have run in this tick
    uint32_t events;                   // and have asked for
} Turn;

// References in the registry.
typedef struct {
    int player, input, contacts, selves[SCRIPTED_MAX];
} Arguments;

extern const ApiMember PREDICTED_PLAYER_API[], INPUT_API[], CONTACT_API[], ROPE_API[], HIT_API[];

// A whole number goes as an integer, or a script that joined it to a text would show "1.0".
void number_push(lua_State *lua, double number);

// In a call on a Machine. The turn must outlive the state.
void arguments_create(lua_State *lua, const Game *game, Turn *turn, Arguments *arguments);

// AMMO_ENDLESS is math.huge.
void push_rounds(lua_State *lua, uint32_t rounds);
