// Between Lua's values and ours. Each check raises an error that says what was expected.
#pragma once

#include "mechanics/arsenal.h"
#include "rules/sandbox.h"
#include "script/vector.h"
#include "world/world.h"

enum {
    ENCODED_BYTES_MAX = 16384,
    SPARE_BUTTONS = 7,
    FIRST_SPARE_BUTTON = BUTTONS_SPARE & (0 - BUTTONS_SPARE)
};

void shelf_get(lua_State *lua, int shelf, lua_Integer key);
// Takes the value on top.
void shelf_set(lua_State *lua, int shelf, lua_Integer key);

double check_number(lua_State *lua, int index, double min, double max);
int32_t check_whole(lua_State *lua, int index, int32_t min, int32_t max);
// UTF-8 without a NUL.
const char *check_text(lua_State *lua, int index, int bytes_min, int bytes_max);
// The index in a list that ends with NULL. `what` names the sort of thing.
int check_choice(lua_State *lua, int index, const char *const *names, const char *what);
int check_member(lua_State *lua, int index, const ApiMember *members, const char *what);

// {x = 1, y = 2, z = 3}, or {1, 2, 3}.
Vec3 check_vector(lua_State *lua, int index, double limit);

// Each sets a member of the table on top.
static inline void put_vector(lua_State *lua, const char *key, Vec3 vector) {
    vector_push(lua, vector);
    lua_setfield(lua, -2, key);
}

static inline void put_text(lua_State *lua, const char *key, const char *text) {
    lua_pushstring(lua, text);
    lua_setfield(lua, -2, key);
}

static inline void put_integer(lua_State *lua, const char *key, lua_Integer value) {
    lua_pushinteger(lua, value);
    lua_setfield(lua, -2, key);
}

// A flag is a boolean, three real numbers are a vector, and any other array is a list.
void push_field(lua_State *lua, const Field *field, const void *state);
// A table of that mechanic's state in the entity.
void push_part(lua_State *lua, const World *world, const Installed *mechanic, const void *entity);
// Values that the field can hold, of which it has at most three.
void check_field_values(lua_State *lua, int index, const Field *field, double values[3]);

uint32_t check_weapon_of(lua_State *lua, int index, const Ruleset *ruleset);
// All that they have for it. Returns 0, having pushed nothing, if they lack it.
int push_weapon_rounds(lua_State *lua, const Bearer *bearer, uint32_t weapon);
// The bits of those that the arguments from `first` on name. A number is a spare one.
uint32_t check_buttons(lua_State *lua, int first, const Ruleset *ruleset);

// Keys nest, or have dots. Nil is none.
PlayerTuning check_tuning(lua_State *lua, const Ruleset *ruleset, int index, bool for_player);

// convert_json.c. `text` has room for `bytes_max` and a terminator.
void check_json(lua_State *lua, int index, char *text, int bytes_max);
void check_json_outside_sandbox(lua_State *lua, int index, char *text, int bytes_max);
// Returns NULL, or else pushes nil and returns the problem. Null is nil.
const char *push_json(lua_State *lua, const char *text);
extern const ApiMember JSON_API[];
