// The table `game`: the room, its level and the things in it.
#include "rules/convert.h"
#include "rules/rules_state.h"
#include "world/scenery.h"

enum { RAY_INSTRUCTIONS = 100 };

// Things are the entities that can be placed. Returns the kind's number.
static uint32_t check_thing_kind(lua_State *lua, int index) {
    const Ruleset *ruleset = rules_of(lua)->world->ruleset;
    const char *names[KINDS_MAX + 1] = {0};
    uint32_t numbers[KINDS_MAX] = {0}, count = 0;
    for (uint32_t kind = ruleset->kind_count; kind-- > 0;) {
        if (!ruleset->kinds[kind] || !ruleset->kinds[kind]->placing.place) continue;
        numbers[count] = kind;
        names[count++] = ruleset->kinds[kind]->name;
    }
    return numbers[check_choice(lua, index, names, "kind of thing")];
}

void rules_apply_tuning(Rules *rules) {
    Tuning tuning = rules->tuning;
    tuning_apply(&tuning, &rules->changes);
    room_change_tuning(rules->room, &tuning);
}

static int now(lua_State *lua) {
    lua_pushnumber(lua, rules_seconds(rules_of(lua)));
    return 1;
}

static int players(lua_State *lua) {
    const Rules *rules = rules_of(lua);
    lua_Integer count = 0;
    lua_newtable(lua);
    FOR_EACH_ENTITY (entity, rules->world, KIND_PLAYER) {
        if (rules->attendees[id_index(entity->id)].presence != PRESENCE_PLAYING) continue;
        push_player(lua, entity->id);
        lua_rawseti(lua, -2, ++count);
    }
    sandbox_charge(lua, 4.0 * (double)count);
    return 1;
}

static int things(lua_State *lua) {
    uint32_t kind = check_thing_kind(lua, 1);
    lua_Integer count = 0;
    lua_newtable(lua);
    FOR_EACH_ENTITY (entity, rules_of(lua)->world, kind) {
        lua_pushinteger(lua, entity->id);
        lua_rawseti(lua, -2, ++count);
    }
    sandbox_charge(lua, (double)count);
    return 1;
}

static Vec3 check_size(lua_State *lua, int index, const EntityKind *kind) {
    double min = kind->placing.size_min, max = kind->placing.size_max;
    if (lua_isnoneornil(lua, index)) return vec3_splat(clamp(1, min, max));
    if (!lua_istable(lua, index)) return vec3_splat(check_number(lua, index, min, max));
    Vec3 size = check_vector(lua, index, max);
    if (min_of(size.x, min_of(size.y, size.z)) < min)
        luaL_error(lua, "each side of a %s is at least %f m", kind->name, min);
    return size;
}

static int spawn(lua_State *lua) {
    const EntityKind *kind = rules_of(lua)->world->pools[check_thing_kind(lua, 1)].kind;
    Command command = {COMMAND_PLACE};
    snprintf(command.placement.kind, sizeof command.placement.kind, "%s", kind->name);
    command.placement.position = check_vector(lua, 2, WORLD_LIMIT);
    if (!lua_isnoneornil(lua, 3))
        command.placement.yaw = wrap_degrees(check_number(lua, 3, -DEGREES_MAX, DEGREES_MAX));
    if (kind->placing.size_max > 0) command.placement.size = check_size(lua, 4, kind);
    if (issue(lua, &command))
        lua_pushinteger(lua, command.subject);
    else
        lua_pushnil(lua);
    return 1;
}

// NULL if there is none.
static const Entity *find_thing(const World *world, lua_Integer id) {
    const Entity *entity = id >= 0 && id <= UINT32_MAX ? world_find(world, (EntityId)id) : NULL;
    return entity && world_kind_of(world, entity)->placing.place ? entity : NULL;
}

static int remove_thing(lua_State *lua) {
    const Entity *thing = find_thing(rules_of(lua)->world, luaL_checkinteger(lua, 1));
    lua_pushboolean(lua, thing && issue(lua, &(Command){COMMAND_REMOVE, thing->id}));
    return 1;
}

static int locate(lua_State *lua) {
    const World *world = rules_of(lua)->world;
    const Entity *thing = find_thing(world, luaL_checkinteger(lua, 1));
    if (thing)
        push_vector(lua, entity_position(world->level, thing, world_moment(world, 0)));
    else
        lua_pushnil(lua);
    return 1;
}

static void put_vector(lua_State *lua, const char *key, Vec3 vector) {
    push_vector(lua, vector);
    lua_setfield(lua, -2, key);
}

static void put_text(lua_State *lua, const char *key, const char *text) {
    lua_pushstring(lua, text);
    lua_setfield(lua, -2, key);
}

static void put_integer(lua_State *lua, const char *key, lua_Integer value) {
    lua_pushinteger(lua, value);
    lua_setfield(lua, -2, key);
}

static int ray(lua_State *lua) {
    const World *world = rules_of(lua)->world;
    Vec3 from = check_vector(lua, 1, 2 * WORLD_LIMIT), to = check_vector(lua, 2, 2 * WORLD_LIMIT);
    sandbox_charge(lua, RAY_INSTRUCTIONS);
    Scenery scenery = {.world = world, .platforms = true, .traits = TRAIT_HOOKABLE | TRAIT_SOLID};
    Contact contact;
    if (!scenery_cast_ray(&scenery, (Ray){from, to, 0}, &contact)) {
        lua_pushnil(lua);
        return 1;
    }
    lua_newtable(lua);
    put_vector(lua, "point", contact.point);
    put_vector(lua, "normal", contact.normal);
    if (find_thing(world, contact.body)) put_integer(lua, "thing", contact.body);
    return 1;
}

static int tune(lua_State *lua) {
    Rules *rules = rules_of(lua);
    rules->changes = check_tuning(lua, rules->world->ruleset, 1, false);
    rules_apply_tuning(rules);
    return 0;
}

static int show(lua_State *lua) {
    return show_value(lua, NULL, 1);
}

static int send(lua_State *lua) {
    return send_message(lua, NULL, 1);
}

static int say(lua_State *lua) {
    return say_line(lua, NULL, 1);
}

// The script's list is a copy of the shelf's, so that it can sort or prune it.
static void put_volumes(lua_State *lua, const LevelSource *source) {
    lua_newtable(lua);
    for (uint32_t i = 0; i < source->volume_count; i++) {
        const Volume *volume = &source->volumes[i];
        lua_newtable(lua);
        put_text(lua, "kind", VOLUME_KIND_NAMES[volume->kind]);
        put_text(lua, "name", volume->name);
        put_vector(lua, "position", volume->position);
        put_vector(lua, "size", volume->size);
        if (volume->checkpoint) put_integer(lua, "checkpoint", volume->checkpoint);
        lua_pushvalue(lua, -1);
        shelf_set(lua, SHELF_VOLUMES, i + 1);
        lua_rawseti(lua, -2, i + 1);
    }
    lua_setfield(lua, -2, "volumes");
}

static void put_spawns(lua_State *lua, const Placements *spawns) {
    lua_newtable(lua);
    for (uint32_t i = 0; i < spawns->count; i++) {
        lua_newtable(lua);
        put_vector(lua, "position", spawns->items[i].position);
        put_integer(lua, "team", spawns->items[i].team);
        lua_pushnumber(lua, spawns->items[i].yaw);
        lua_setfield(lua, -2, "yaw");
        lua_rawseti(lua, -2, i + 1);
    }
    lua_setfield(lua, -2, "spawns");
}

void open_game(lua_State *lua) {
    static const luaL_Reg FUNCTIONS[] = {{"on", game_on},
                                         {"after", game_after},
                                         {"every", game_every},
                                         {"cancel", game_cancel},
                                         {"now", now},
                                         {"players", players},
                                         {"things", things},
                                         {"spawn", spawn},
                                         {"remove", remove_thing},
                                         {"locate", locate},
                                         {"ray", ray},
                                         {"tune", tune},
                                         {"show", show},
                                         {"send", send},
                                         {"say", say},
                                         {"emit", game_emit},
                                         {"change_level", game_change_level},
                                         {0}};
    const Rules *rules = rules_of(lua);
    const LevelSource *source = &rules->world->level->source;
    luaL_newlib(lua, FUNCTIONS);
    put_text(lua, "room", rules->options.room_name);
    push_json(lua, rules->options.script->settings.data);
    lua_setfield(lua, -2, "settings");
    push_json(lua, rules->options.carry ? rules->options.carry : "{}");
    lua_setfield(lua, -2, "carry");
    lua_newtable(lua);
    put_text(lua, "name", source->name);
    put_text(lua, "file", path_file_name(rules->options.level_source));
    put_volumes(lua, source);
    put_spawns(lua, &source->spawns);
    lua_setfield(lua, -2, "level");
    lua_pushvalue(lua, -1);
    lua_rawseti(lua, LUA_REGISTRYINDEX, SHELF_GAME);
    lua_setglobal(lua, "game");
}
