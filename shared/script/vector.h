// Vectors in Lua: vec(x, y, z), with + - * / and ==, and the methods length, dot, cross and normalized.
#pragma once

#include "math/vec3.h"
#include "script/api.h"

typedef enum {
    VECTORS_SEALED, // quick to make. `player.velocity.y = 1` is an error, and so cannot be a silent nothing
    VECTORS_TABLES, // tables of x, y and z, which can be changed, visited by pairs and made into JSON
} VectorStyle;

extern const ApiMember VECTOR_API[], VEC_API[];

// Sets the global `vec`.
void vector_open(lua_State *lua, VectorStyle style);

void vector_push(lua_State *lua, Vec3 vector);
// Takes either style, and a plain {x = 1, y = 2, z = 3} or {1, 2, 3}. False for anything else.
bool vector_read(lua_State *lua, int index, Vec3 *vector);
// The same, or an error.
Vec3 vector_check(lua_State *lua, int index);
// If it is a vector of tables, it becomes a plain table, which may be given another metatable.
void vector_make_plain(lua_State *lua, int index);
