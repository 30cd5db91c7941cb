// Lua's values as JSON, and back.
#include <cJSON.h>
#include <string.h>

#include "base/json_syntax.h"
#include "base/json_writer.h"
#include "rules/convert.h"
#include "text/utf8.h"

enum { DEPTH_MAX = 16, INSTRUCTIONS_PER_BYTE = 4 };

// Nothing here may raise an error while the stream is open.
typedef struct {
    lua_State *lua;
    JsonWriter writer;
    int bytes_max;
    const char *problem;
} Encoder;

static bool is_going(const Encoder *encoder) {
    return !encoder->problem && !ferror(encoder->writer.out) &&
           ftell(encoder->writer.out) <= encoder->bytes_max;
}

static const char *text_at(Encoder *encoder, int index) {
    size_t size;
    const char *text = lua_tolstring(encoder->lua, index, &size);
    if (strlen(text) != size) encoder->problem = "a text with a NUL";
    return text;
}

// The writer replaces stray bytes, which could make two keys the same.
static const char *key_at(Encoder *encoder, int index) {
    const char *key = text_at(encoder, index);
    uint32_t code;
    for (size_t at = 0, length = 1; length && key[at]; at += length) {
        length = utf8_decode(key + at, &code);
        if (length == 0) encoder->problem = "a key that is not UTF-8";
    }
    return key;
}

static void put_value(Encoder *encoder, const char *key);

// NOLINTBEGIN(misc-no-recursion): no deeper than DEPTH_MAX, or than cJSON's own limit
static void put_table(Encoder *encoder, const char *key) {
    lua_State *lua = encoder->lua;
    lua_Unsigned length = lua_rawlen(lua, -1), count = 0;
    (length ? json_open_list : json_open_object)(&encoder->writer, key);
    for (lua_pushnil(lua); is_going(encoder) && lua_next(lua, -2); lua_pop(lua, 1)) {
        if (length ? ++count > length || !lua_isinteger(lua, -2) : lua_type(lua, -2) != LUA_TSTRING) {
            encoder->problem = "a table that is neither a list nor has only texts for keys";
        } else if (length) {
            lua_pop(lua, 1);
            lua_rawgeti(lua, -2, (lua_Integer)count);
            put_value(encoder, NULL);
        } else {
            put_value(encoder, key_at(encoder, -2));
        }
    }
    if (is_going(encoder) && count != length) encoder->problem = "a list with gaps";
    (length ? json_close_list : json_close_object)(&encoder->writer);
}

static void put_value(Encoder *encoder, const char *key) {
    lua_State *lua = encoder->lua;
    JsonWriter *writer = &encoder->writer;
    switch (lua_type(lua, -1)) {
    case LUA_TNIL: json_put_number(writer, key, NAN); break; // which is null
    case LUA_TBOOLEAN: json_put_bool(writer, key, lua_toboolean(lua, -1)); break;
    case LUA_TSTRING: json_put_text(writer, key, text_at(encoder, -1)); break;
    case LUA_TNUMBER:
        if (fabs(lua_tonumber(lua, -1)) > JSON_EXACT_MAX) encoder->problem = JSON_INEXACT;
        if (!isfinite(lua_tonumber(lua, -1))) encoder->problem = "a number that is not finite";
        if (lua_isinteger(lua, -1))
            json_put_integer(writer, key, lua_tointeger(lua, -1));
        else
            json_put_number(writer, key, lua_tonumber(lua, -1));
        break;
    case LUA_TTABLE:
        if (writer->depth < DEPTH_MAX)
            put_table(encoder, key);
        else
            encoder->problem = "tables nested over 16 deep, or inside themselves";
        break;
    case LUA_TUSERDATA: encoder->problem = "a player: use their id or their name"; break;
    default: encoder->problem = "a function";
    }
}

static bool is_exact(const cJSON *node) {
    for (const cJSON *child = node->child; child; child = child->next)
        if (!is_exact(child)) return false;
    return !cJSON_IsNumber(node) || fabs(node->valuedouble) <= JSON_EXACT_MAX;
}

static void push_node(lua_State *lua, const cJSON *node) {
    luaL_checkstack(lua, 3, NULL);
    double number = node->valuedouble;
    if (cJSON_IsString(node)) {
        lua_pushstring(lua, node->valuestring);
    } else if (cJSON_IsNumber(node) && number == floor(number)) {
        lua_pushinteger(lua, (lua_Integer)number);
    } else if (cJSON_IsNumber(node)) {
        lua_pushnumber(lua, number);
    } else if (cJSON_IsBool(node)) {
        lua_pushboolean(lua, cJSON_IsTrue(node));
    } else if (cJSON_IsNull(node)) {
        lua_pushnil(lua);
    } else {
        lua_newtable(lua);
        lua_Integer index = 0;
        for (const cJSON *child = node->child; child; child = child->next) {
            push_node(lua, child);
            if (cJSON_IsArray(node))
                lua_rawseti(lua, -2, ++index);
            else
                lua_setfield(lua, -2, child->string);
        }
    }
}

// NOLINTEND(misc-no-recursion)

static void write_json(lua_State *lua, int index, char *text, int bytes_max, bool is_metered) {
    char buffer[ENCODED_BYTES_MAX + 8] = "";
    int top = lua_gettop(lua);
    luaL_checkstack(lua, 3 * DEPTH_MAX + 4, NULL);
    lua_pushvalue(lua, index);
    Encoder encoder = {lua, {fmemopen(buffer, (size_t)bytes_max + 4, "w")}, bytes_max};
    if (!encoder.writer.out) luaL_error(lua, "the server is out of memory");
    setvbuf(encoder.writer.out, NULL, _IONBF, 0); // if the watchdog jumps out, exit finds nothing to flush
    put_value(&encoder, NULL);
    bool whole = !ferror(encoder.writer.out);
    whole &= fclose(encoder.writer.out) == 0;
    lua_settop(lua, top);
    size_t size = strcspn(buffer, "\n");
    if (is_metered) sandbox_charge(lua, (double)size * INSTRUCTIONS_PER_BYTE);
    if (encoder.problem) luaL_error(lua, "JSON cannot hold %s", encoder.problem);
    if (!whole || size > (size_t)bytes_max)
        luaL_error(lua, "as JSON this is over the limit of %d bytes", bytes_max);
    memcpy(text, buffer, size);
    text[size] = '\0';
}

void check_json(lua_State *lua, int index, char *text, int bytes_max) {
    write_json(lua, index, text, bytes_max, true);
}

void check_json_outside_sandbox(lua_State *lua, int index, char *text, int bytes_max) {
    write_json(lua, index, text, bytes_max, false);
}

static int push_root(lua_State *lua) {
    push_node(lua, lua_touserdata(lua, 1));
    return 1;
}

const char *push_json(lua_State *lua, const char *text) {
    cJSON *root = cJSON_ParseWithOpts(text, NULL, true);
    if (!root || !is_exact(root)) {
        const char *problem = root ? "this has " JSON_INEXACT : "this is not JSON";
        cJSON_Delete(root);
        lua_pushnil(lua);
        return problem;
    }
    lua_pushcfunction(lua, push_root);
    lua_pushlightuserdata(lua, root);
    int status = lua_pcall(lua, 1, 1, 0);
    cJSON_Delete(root);
    if (status != LUA_OK) lua_error(lua);
    return NULL;
}

static int encode(lua_State *lua) {
    char text[ENCODED_BYTES_MAX + 1];
    luaL_checkany(lua, 1);
    check_json(lua, 1, text, ENCODED_BYTES_MAX);
    lua_pushstring(lua, text);
    return 1;
}

static int decode(lua_State *lua) {
    size_t size;
    const char *text = luaL_checklstring(lua, 1, &size);
    sandbox_charge(lua, (double)size * INSTRUCTIONS_PER_BYTE);
    // The text may be a client's, and cJSON lets through bytes that are not UTF-8, and ends a text at \u0000.
    char *copy = memcpy(lua_newuserdatauv(lua, size + 1, 0), text, size + 1);
    bool well_formed = strlen(text) == size && json_syntax_tidy(copy, "", &(Error){0});
    const char *problem = push_json(lua, well_formed ? text : "");
    if (!problem) return 1;
    lua_pushstring(lua, problem);
    return 2;
}

const ApiMember JSON_API[] = {
    {"encode", "fun(value: any): string",
     "Up to 16 KiB. A table must be a list or have only UTF-8 keys. An empty one is `{}`", encode},
    {"decode", "fun(text: string): any, string?",
     "The value, or `nil, problem`. Null becomes nil. `\\u0000` is refused", decode},
    {0},
};
