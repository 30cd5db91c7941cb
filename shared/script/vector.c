#include "script/vector.h"

#include <stdio.h>

// Their addresses are keys in the registry. A state has one of the two metatables.
static const char SEALED_KEY, TABLES_KEY;

static const char *const AXES[] = {"x", "y", "z"};

// Scripts cannot make a userdata, and no other that they meet has this size, so it needs no look-up.
typedef struct {
    double parts[3];
} Sealed;

static const Sealed *as_sealed(lua_State *lua, int index) {
    const Sealed *sealed = lua_touserdata(lua, index);
    return sealed && lua_rawlen(lua, index) == sizeof *sealed ? sealed : NULL;
}

void vector_push(lua_State *lua, Vec3 vector) {
    const Sealed value = {{vector.x, vector.y, vector.z}};
    if (lua_rawgetp(lua, LUA_REGISTRYINDEX, &SEALED_KEY) != LUA_TNIL) {
        *(Sealed *)lua_newuserdatauv(lua, sizeof value, 0) = value;
        lua_insert(lua, -2);
    } else {
        lua_pop(lua, 1);
        lua_createtable(lua, 0, 3);
        for (int axis = 0; axis < 3; axis++) {
            lua_pushnumber(lua, value.parts[axis]);
            lua_setfield(lua, -2, AXES[axis]);
        }
        lua_rawgetp(lua, LUA_REGISTRYINDEX, &TABLES_KEY);
    }
    lua_setmetatable(lua, -2);
}

static bool read_table(lua_State *lua, int index, Sealed *value) {
    bool whole = lua_istable(lua, index);
    for (int axis = 0; axis < 3 && whole; axis++) {
        if (lua_getfield(lua, index, AXES[axis]) == LUA_TNIL) {
            lua_pop(lua, 1);
            lua_geti(lua, index, axis + 1);
        }
        whole = lua_type(lua, -1) == LUA_TNUMBER;
        value->parts[axis] = lua_tonumber(lua, -1);
        lua_pop(lua, 1);
    }
    return whole;
}

bool vector_read(lua_State *lua, int index, Vec3 *vector) {
    Sealed from_table;
    const Sealed *value = as_sealed(lua, index);
    if (!value && read_table(lua, lua_absindex(lua, index), &from_table)) value = &from_table;
    if (value) *vector = vec3(value->parts[0], value->parts[1], value->parts[2]);
    return value;
}

Vec3 vector_check(lua_State *lua, int index) {
    Vec3 vector = VEC3_ZERO;
    if (!vector_read(lua, index, &vector))
        luaL_error(lua, "expected a vector such as vec(0, 1, 0), found %s",
                   lua_istable(lua, index) ? "a table without numbers for x, y and z"
                                           : luaL_typename(lua, index));
    return vector;
}

static int give(lua_State *lua, Vec3 vector) {
    vector_push(lua, vector);
    return 1;
}

static double check_factor(lua_State *lua, int index) {
    if (lua_type(lua, index) != LUA_TNUMBER)
        luaL_error(lua, "a vector is multiplied or divided by a number; for two vectors, use :dot or :cross");
    return lua_tonumber(lua, index);
}

static int make(lua_State *lua) {
    if (lua_gettop(lua) == 0) return give(lua, VEC3_ZERO);
    return give(lua, vec3(luaL_checknumber(lua, 1), luaL_checknumber(lua, 2), luaL_checknumber(lua, 3)));
}

static int add(lua_State *lua) {
    return give(lua, vec3_add(vector_check(lua, 1), vector_check(lua, 2)));
}

static int subtract(lua_State *lua) {
    return give(lua, vec3_sub(vector_check(lua, 1), vector_check(lua, 2)));
}

static int negate(lua_State *lua) {
    return give(lua, vec3_negate(vector_check(lua, 1)));
}

static int multiply(lua_State *lua) {
    int vector = lua_type(lua, 1) == LUA_TNUMBER ? 2 : 1;
    return give(lua, vec3_scale(vector_check(lua, vector), check_factor(lua, 3 - vector)));
}

static int divide(lua_State *lua) {
    double divisor = check_factor(lua, 2);
    Vec3 v = vector_check(lua, 1);
    return give(lua, vec3(v.x / divisor, v.y / divisor, v.z / divisor));
}

static int equals(lua_State *lua) {
    Vec3 a, b;
    lua_pushboolean(lua, vector_read(lua, 1, &a) && vector_read(lua, 2, &b) && a.x == b.x && a.y == b.y &&
                             a.z == b.z);
    return 1;
}

static int to_text(lua_State *lua) {
    Vec3 v = vector_check(lua, 1);
    char text[64];
    snprintf(text, sizeof text, "vec(%.6g, %.6g, %.6g)", v.x, v.y, v.z);
    lua_pushstring(lua, text);
    return 1;
}

static int length(lua_State *lua) {
    lua_pushnumber(lua, vec3_length(vector_check(lua, 1)));
    return 1;
}

static int dot(lua_State *lua) {
    lua_pushnumber(lua, vec3_dot(vector_check(lua, 1), vector_check(lua, 2)));
    return 1;
}

static int cross(lua_State *lua) {
    return give(lua, vec3_cross(vector_check(lua, 1), vector_check(lua, 2)));
}

static int normalized(lua_State *lua) {
    return give(lua, vec3_normalize(vector_check(lua, 1)));
}

// Its upvalue is the table of methods.
static int index_sealed(lua_State *lua) {
    size_t size = 0;
    const char *key = lua_type(lua, 2) == LUA_TSTRING ? lua_tolstring(lua, 2, &size) : NULL;
    if (size == 1 && *key >= 'x' && *key <= 'z')
        lua_pushnumber(lua, ((const Sealed *)lua_touserdata(lua, 1))->parts[*key - 'x']);
    else if (lua_rawget(lua, lua_upvalueindex(1)) == LUA_TNIL)
        luaL_error(lua, "a vector has x, y and z, and the methods length, dot, cross and normalized");
    return 1;
}

static int refuse_change(lua_State *lua) {
    return luaL_error(lua, "a vector cannot be changed; make another, as in vec(v.x, 0, v.z)");
}

void vector_make_plain(lua_State *lua, int index) {
    if (!lua_getmetatable(lua, index)) return;
    lua_rawgetp(lua, LUA_REGISTRYINDEX, &TABLES_KEY);
    bool is_vector = lua_rawequal(lua, -1, -2);
    lua_pop(lua, 2);
    if (!is_vector) return;
    lua_pushnil(lua);
    lua_setmetatable(lua, index);
}

const ApiMember VEC_API[] = {
    {"vec", "fun(x: number, y: number, z: number): Vector",
     "Makes a vector, which has `+`, `-`, `==`, and `*` and `/` by a number", make},
    {0},
};

const ApiMember VECTOR_API[] = {
    {"x", "number", "To the right, at yaw 0"},
    {"y", "number", "Up"},
    {"z", "number", "Backward, at yaw 0"},
    {"length", "fun(self: Vector): number", "Its length", length},
    {"dot", "fun(self: Vector, other: Vector): number", "The dot product", dot},
    {"cross", "fun(self: Vector, other: Vector): Vector", "The cross product", cross},
    {"normalized", "fun(self: Vector): Vector", "The same direction with a length of 1. Zero stays zero",
     normalized},
    {0},
};

void vector_open(lua_State *lua, VectorStyle style) {
    static const luaL_Reg OPERATORS[] = {{"__add", add},
                                         {"__sub", subtract},
                                         {"__unm", negate},
                                         {"__mul", multiply},
                                         {"__div", divide},
                                         {"__tostring", to_text},
                                         {0}};
    lua_newtable(lua);
    luaL_setfuncs(lua, OPERATORS, 0);
    lua_newtable(lua);
    api_set_functions(lua, VECTOR_API, 0);
    if (style == VECTORS_SEALED) lua_pushcclosure(lua, index_sealed, 1);
    lua_setfield(lua, -2, "__index");
    lua_pushcfunction(lua, equals);
    lua_setfield(lua, -2, "__eq");
    // A script that could reach the metatable could give it a finalizer.
    lua_pushboolean(lua, false);
    lua_setfield(lua, -2, "__metatable");
    if (style == VECTORS_SEALED) {
        lua_pushcfunction(lua, refuse_change);
        lua_setfield(lua, -2, "__newindex");
        lua_pushliteral(lua, "vector");
        lua_setfield(lua, -2, "__name");
    }
    lua_rawsetp(lua, LUA_REGISTRYINDEX, style == VECTORS_SEALED ? &SEALED_KEY : &TABLES_KEY);
    lua_register(lua, VEC_API->name, VEC_API->function);
}
