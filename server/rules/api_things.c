// What is in a level, as a script sees it: things, platforms and the nodes of a glTF file.
#include <stdio.h>
#include <string.h>

#include "mechanics/arsenal.h"
#include "mechanics/drive.h"
#include "mechanics/thing.h"
#include "rules/convert.h"
#include "rules/rules_state.h"
#include "world/frame.h"

#define PLATFORM_TYPE "platform"

// A search looks at this many for the price of an instruction.
#define NAMES_PER_INSTRUCTION 8.0

// ---- Things. A handle outlasts its thing, and its user value is the script's `data`.

typedef struct {
    EntityId id; // first, for check_attacker
    uint8_t sort;
    const Placement *placement;
} Handle;

// In the order of THING_API.
typedef enum {
    MEMBER_KIND,
    MEMBER_NAME,
    MEMBER_PROPERTIES,
    MEMBER_DATA,
    MEMBER_STATE,
    MEMBER_PRESENT, // these last
    MEMBER_POSITION,
    MEMBER_YAW,
    MEMBER_VELOCITY,
    MEMBER_HEALTH,
    MEMBER_CARRIER,
} Member;

void push_thing(lua_State *lua, EntityId id) {
    const World *world = rules_of(lua)->world;
    const Entity *entity = world_find(world, id);
    if (id_kind(id) != KIND_THING) {
        if (entity && world_kind_of(world, entity)->placing.place)
            lua_pushinteger(lua, id);
        else
            lua_pushnil(lua);
        return;
    }
    shelf_get(lua, SHELF_THINGS, id_index(id));
    const Handle *known = lua_touserdata(lua, -1);
    if (known && known->id == id) return;
    lua_pop(lua, 1);
    // One that has just been removed is still in its slot.
    const Thing *thing = (const Thing *)world_slot(world, KIND_THING, id_index(id));
    if (thing->entity.id != id) {
        lua_pushnil(lua);
        return;
    }
    *(Handle *)lua_newuserdatauv(lua, sizeof(Handle), 1) =
        (Handle){id, thing->sort, thing_placement(world->level, thing)};
    luaL_setmetatable(lua, THING_TYPE);
    lua_pushvalue(lua, -1);
    shelf_set(lua, SHELF_THINGS, id_index(id));
}

// A handle, or the number of a crate or an aircraft. NULL if it is gone.
static const Entity *check_placed(lua_State *lua, int index) {
    const World *world = rules_of(lua)->world;
    const Handle *handle = luaL_testudata(lua, index, THING_TYPE);
    lua_Integer id = handle ? handle->id : luaL_checkinteger(lua, index);
    const Entity *entity = id >= 0 && id <= UINT32_MAX ? world_find(world, (EntityId)id) : NULL;
    return entity && world_kind_of(world, entity)->placing.place ? entity : NULL;
}

static const Handle *check_handle(lua_State *lua) {
    return luaL_checkudata(lua, 1, THING_TYPE);
}

static int order(lua_State *lua, Order asked) {
    Command command =
        command_order(rules_of(lua)->world->ruleset, &THING_MECHANIC, check_handle(lua)->id, asked);
    lua_pushboolean(lua, issue(lua, &command));
    return 1;
}

static double yaw_of(const World *world, const Entity *entity) {
    Entity unpacked = world_unpack(world, entity);
    return entity_yaw(world->level, &unpacked, world_moment(world, 0));
}

static int move(lua_State *lua) {
    const Entity *thing = check_placed(lua, 1);
    double yaw = !lua_isnoneornil(lua, 3) ? check_number(lua, 3, -DEGREES_MAX, DEGREES_MAX)
                 : thing                  ? yaw_of(rules_of(lua)->world, thing)
                                          : 0;
    return order(lua, (Order){THING_MOVE, .vector = check_vector(lua, 2, WORLD_LIMIT), .number = yaw});
}

static int attach(lua_State *lua) {
    const Player *player = check_player(lua, 2);
    const Entity *thing = check_placed(lua, 1);
    Vec3 offset = vec3(0, player && thing ? player_height(player) / 2 + thing->half_size.y : 0, 0);
    if (!lua_isnoneornil(lua, 3)) offset = check_vector(lua, 3, BODY_SIZE_MAX);
    if (player && thing)
        attendee_of(rules_of(lua), player->entity.id)->touching[MEETINGS_PER_PLAYER - 1] = thing->id;
    return order(lua, (Order){THING_ATTACH, .other = player ? player->entity.id : 0, .vector = offset});
}

static int throw_thing(lua_State *lua) {
    return order(lua, (Order){THING_THROW, .vector = check_vector(lua, 2, PUSH_SPEED_MAX)});
}

static int drop(lua_State *lua) {
    return order(lua, (Order){THING_THROW});
}

static int fire(lua_State *lua) {
    uint32_t weapon = check_weapon(lua, 2);
    if (!weapon_is_held(rules_of(lua)->world->ruleset, weapon))
        luaL_error(lua, "only a player can throw the %s", lua_tostring(lua, 2));
    return order(lua,
                 (Order){THING_FIRE, weapon, check_attacker(lua, 4), check_vector(lua, 3, 2 * WORLD_LIMIT)});
}

static int hurt(lua_State *lua) {
    issue(lua, &(Command){COMMAND_HURT, check_handle(lua)->id,
                          .hurt = {check_attacker(lua, 3), check_number(lua, 2, 0, DAMAGE_MAX), "mode"}});
    return 0;
}

const ApiMember THING_API[] = {
    {"kind", "string", "As it was declared"},
    {"name", "string", "That the level gives it, or empty"},
    {"properties", "table", "A copy of those that the level gives it"},
    {"data", "table", "A table for your own use"},
    {"state", "table<string, number|boolean|Vector>",
     "Its declared state, to read and set: `flag.state.team`"},
    {"present", "boolean",
     "Settable. False while it is away, and once it is removed. It comes back with full health"},
    {"position", "Vector", "Its centre. This and the next four are nil once it is removed"},
    {"yaw", "number", "In degrees"},
    {"velocity", "Vector", "In world coordinates"},
    {"health", "number", "Settable, above 0. It is 0 for a thing that has none"},
    {"carrier", "Player?", "Who carries it"},
    {"move", "fun(self: Thing, position: Vector, yaw?: number)",
     "Puts it there, at rest, and out of anyone's hands", move},
    {"attach", "fun(self: Thing, player: Player, offset?: Vector): boolean",
     "They carry it, by default on their head, where nothing meets it. False if they are dead or it is away",
     attach},
    {"throw", "fun(self: Thing, velocity: Vector)",
     "It flies from where it is, or from its carrier, and falls until it rests", throw_thing},
    {"drop", "fun(self: Thing)", "The same from rest", drop},
    {"fire", "fun(self: Thing, weapon: string, direction: Vector, attacker?: Player)",
     "One shot from its centre, with no ammo or wait", fire},
    {"hurt", "fun(self: Thing, damage: number, attacker?: Player)", "As a shot would", hurt},
    {"remove", "fun(self: Thing): boolean", "As `game.remove`", game_remove},
    {0},
};

static void push_properties(lua_State *lua, const Node *node) {
    if (node && node->properties) sandbox_charge(lua, (double)strlen(node->properties));
    push_json(lua, node && node->properties ? node->properties : "{}");
}

static void push_data(lua_State *lua) {
    if (lua_getiuservalue(lua, 1, 1) != LUA_TNIL) return;
    lua_newtable(lua);
    lua_pushvalue(lua, -1);
    lua_setiuservalue(lua, 1, 1);
}

static int push_whereabouts(lua_State *lua, const Thing *thing, Member member) {
    const World *world = rules_of(lua)->world;
    Entity unpacked = world_unpack(world, &thing->entity);
    switch (member) {
    case MEMBER_POSITION: vector_push(lua, world_locate(world, &unpacked)); break;
    case MEMBER_YAW: lua_pushnumber(lua, yaw_of(world, &unpacked)); break;
    case MEMBER_VELOCITY:
        vector_push(lua, entity_velocity(world->level, &unpacked, world_moment(world, 0)));
        break;
    case MEMBER_HEALTH: lua_pushnumber(lua, thing->health); break;
    default: push_player(lua, thing->entity.frame);
    }
    return 1;
}

static int get_member(lua_State *lua) {
    const World *world = rules_of(lua)->world;
    const Handle *handle = check_handle(lua);
    const Thing *thing = world_find_kind(world, KIND_THING, handle->id);
    const Installed *sort = mechanic_sort(world->ruleset, &THING_MECHANIC, handle->sort);
    const Placement *placement = handle->placement;
    int member = check_member(lua, 2, THING_API, "thing member");
    switch (member) {
    case MEMBER_KIND: lua_pushstring(lua, sort->mechanic->name); break;
    case MEMBER_NAME: lua_pushstring(lua, placement ? placement->name : ""); break;
    case MEMBER_PROPERTIES:
        push_properties(lua, placement && placement->node ? &world->level->source.nodes[placement->node - 1]
                                                          : NULL);
        break;
    case MEMBER_DATA: push_data(lua); break;
    case MEMBER_STATE: push_state_handle(lua, handle->id, sort); break;
    case MEMBER_PRESENT: lua_pushboolean(lua, thing && !thing->entity.hidden); break;
    default:
        if (!THING_API[member].function) return thing ? push_whereabouts(lua, thing, (Member)member) : 0;
        lua_pushcfunction(lua, THING_API[member].function);
    }
    return 1;
}

static int set_member(lua_State *lua) {
    const char *name = luaL_checkstring(lua, 2);
    int member = api_find(THING_API, name);
    if (member == MEMBER_PRESENT) return order(lua, (Order){THING_PRESENT, .number = lua_toboolean(lua, 3)});
    if (member != MEMBER_HEALTH)
        return luaL_error(lua,
                          "a thing's \"%s\" cannot be set: only present and health can. Use thing:move(), "
                          "thing.state or thing.data",
                          name);
    const Layout *layout = rules_of(lua)->world->pools[KIND_THING].layout;
    issue(lua, &(Command){COMMAND_SET_FIELD, check_handle(lua)->id,
                          .field = {(uint32_t)(layout_find(layout, "health") - layout->fields),
                                    {check_number(lua, 3, 0.001, HEALTH_MAX)}}});
    return 0;
}

// Fills in its kind and its sort, and returns the kind's number.
static uint32_t check_kind(lua_State *lua, int index, Placement *placement) {
    const Ruleset *ruleset = rules_of(lua)->world->ruleset;
    const char *names[KINDS_MAX + SORTS_MAX + 1] = {0};
    uint32_t numbers[KINDS_MAX] = {0}, count = 0;
    for (uint32_t kind = ruleset->kind_count; kind-- > 0;) {
        if (!ruleset->kinds[kind] || !ruleset->kinds[kind]->placing.place || kind == KIND_THING) continue;
        numbers[count] = kind;
        names[count++] = ruleset->kinds[kind]->name;
    }
    ruleset_sort_names(ruleset, &THING_MECHANIC, names + count);
    uint32_t chosen = (uint32_t)check_choice(lua, index, names, "kind of thing"),
             kind = chosen < count ? numbers[chosen] : KIND_THING;
    snprintf(placement->kind, sizeof placement->kind, "%s", ruleset->kinds[kind]->name);
    if (kind == KIND_THING) snprintf(placement->sort, sizeof placement->sort, "%s", names[chosen]);
    return kind;
}

static Vec3 check_size(lua_State *lua, int index, const EntityKind *kind) {
    double min = kind->placing.size_min, max = kind->placing.size_max;
    if (lua_isnoneornil(lua, index)) return vec3_splat(kind->placing.sorts ? 0 : clamp(1, min, max));
    if (!lua_istable(lua, index)) return vec3_splat(check_number(lua, index, min, max));
    Vec3 size = check_vector(lua, index, max);
    if (min_of(size.x, min_of(size.y, size.z)) < min)
        luaL_error(lua, "each side of a %s is at least %f m", kind->name, min);
    return size;
}

int game_spawn(lua_State *lua) {
    Command command = {COMMAND_PLACE};
    const EntityKind *kind = rules_of(lua)->world->pools[check_kind(lua, 1, &command.placement)].kind;
    command.placement.position = check_vector(lua, 2, WORLD_LIMIT);
    if (!lua_isnoneornil(lua, 3))
        command.placement.yaw = wrap_degrees(check_number(lua, 3, -DEGREES_MAX, DEGREES_MAX));
    if (kind->placing.size_max > 0) command.placement.size = check_size(lua, 4, kind);
    push_thing(lua, issue(lua, &command) ? command.subject : 0);
    return 1;
}

int game_remove(lua_State *lua) {
    const Entity *thing = check_placed(lua, 1);
    lua_pushboolean(lua, thing && issue(lua, &(Command){COMMAND_REMOVE, thing->id}));
    return 1;
}

int game_locate(lua_State *lua) {
    const Entity *thing = check_placed(lua, 1);
    if (thing)
        vector_push(lua, world_locate(rules_of(lua)->world, thing));
    else
        lua_pushnil(lua);
    return 1;
}

int game_things(lua_State *lua) {
    const World *world = rules_of(lua)->world;
    Placement wanted = {0};
    uint32_t kind = lua_isnoneornil(lua, 1) ? KIND_THING : check_kind(lua, 1, &wanted);
    int sort = ruleset_sort(world->ruleset, &THING_MECHANIC, wanted.sort);
    lua_Integer count = 0;
    lua_newtable(lua);
    FOR_EACH_ENTITY (entity, world, kind) {
        if (sort >= 0 && ((const Thing *)entity)->sort != sort) continue;
        push_thing(lua, entity->id);
        lua_rawseti(lua, -2, ++count);
    }
    sandbox_charge(lua, (double)count + world->pools[kind].used / NAMES_PER_INSTRUCTION);
    return 1;
}

int game_thing(lua_State *lua) {
    const World *world = rules_of(lua)->world;
    const char *name = luaL_checkstring(lua, 1);
    EntityId found = 0;
    sandbox_charge(lua, world->pools[KIND_THING].used / NAMES_PER_INSTRUCTION);
    FOR_EACH_ENTITY (entity, world, KIND_THING) {
        const Placement *placement = thing_placement(world->level, (const Thing *)entity);
        if (!found && placement && strcmp(placement->name, name) == 0) found = entity->id;
    }
    push_thing(lua, found);
    return 1;
}

// ---- Nodes

const ApiMember NODE_API[] = {
    {"name", "string", "As the file has it, cut to 63 bytes"},
    {"position", "Vector", "Of its origin, in the world"},
    {"yaw", "number", "The way that it faces"},
    {"properties", "table", "Its custom properties"},
    {0},
};

int game_node(lua_State *lua) {
    const LevelSource *source = &rules_of(lua)->world->level->source;
    const char *name = luaL_checkstring(lua, 1);
    uint32_t index = 0;
    while (index < source->node_count && strcmp(source->nodes[index].name, name) != 0)
        index++;
    sandbox_charge(lua, index / NAMES_PER_INSTRUCTION);
    if (index == source->node_count) {
        lua_pushnil(lua);
        return 1;
    }
    const Node *node = &source->nodes[index];
    lua_newtable(lua);
    put_text(lua, "name", node->name);
    put_vector(lua, "position", node->position);
    lua_pushnumber(lua, node->yaw);
    lua_setfield(lua, -2, "yaw");
    push_properties(lua, node);
    lua_setfield(lua, -2, "properties");
    return 1;
}

// ---- Platforms. A handle is the first that has the name.

static const Platform *check_platform(lua_State *lua) {
    return &rules_of(lua)->world->level->platforms[*(const uint32_t *)luaL_checkudata(lua, 1, PLATFORM_TYPE)];
}

static int move_to(lua_State *lua) {
    const Rules *rules = rules_of(lua);
    const Level *level = rules->world->level;
    const Platform *first = check_platform(lua);
    double share = check_number(lua, 2, 0, 1), seconds = check_number(lua, 3, 0, DRIVE_SECONDS_MAX);
    for (const Platform *each = first; each < level->platforms + level->source.platform_count; each++) {
        if (strcmp(each->source->name, first->source->name) != 0) continue;
        if (!each->source->driven)
            return luaL_error(lua, "the platform \"%s\" moves by itself; mark it as driven in the level",
                              each->source->name);
        Command command = command_order(rules->world->ruleset, &DRIVE_MECHANIC, 0,
                                        drive_order(each, share, seconds, room_warning_ticks(rules->room)));
        issue(lua, &command);
    }
    return 0;
}

const ApiMember PLATFORM_API[] = {
    {"name", "string", "As the level has it"},
    {"position", "Vector", "Its centre now"},
    {"share", "number", "How far along its path, turn or keyframes a driven one is, from 0 to 1"},
    {"goal", "number", "Where it was last sent"},
    {"move_to", "fun(self: Platform, share: number, seconds: number)",
     "Sends a driven one there at an even pace. It sets off once every client can have heard. Sending it "
     "where it "
     "is already bound does nothing",
     move_to},
    {0},
};

static int get_platform_member(lua_State *lua) {
    const World *world = rules_of(lua)->world;
    const Platform *platform = check_platform(lua);
    switch (check_member(lua, 2, PLATFORM_API, "platform member")) {
    case 0: lua_pushstring(lua, platform->source->name); break;
    case 1: vector_push(lua, platform_pose(platform, world_moment(world, 0)).position); break;
    case 2: lua_pushnumber(lua, platform_share(platform, world_moment(world, 0))); break;
    case 3: lua_pushnumber(lua, drive_goal(world, platform)); break;
    default: lua_pushcfunction(lua, move_to);
    }
    return 1;
}

int game_platform(lua_State *lua) {
    const LevelSource *source = &rules_of(lua)->world->level->source;
    const char *names[LEVEL_PLATFORMS_MAX + 1] = {0};
    uint32_t indices[LEVEL_PLATFORMS_MAX] = {0}, count = 0;
    sandbox_charge(lua, source->platform_count / NAMES_PER_INSTRUCTION);
    for (uint32_t i = 0; i < source->platform_count; i++) {
        if (!source->platforms[i].name[0]) continue;
        indices[count] = i;
        names[count++] = source->platforms[i].name;
    }
    if (count == 0)
        return luaL_error(lua, "there is no platform \"%s\"; this level names none",
                          luaL_checkstring(lua, 1));
    uint32_t index = indices[check_choice(lua, 1, names, "platform")];
    *(uint32_t *)lua_newuserdatauv(lua, sizeof index, 0) = index;
    luaL_setmetatable(lua, PLATFORM_TYPE);
    return 1;
}

void open_things(lua_State *lua) {
    luaL_newmetatable(lua, THING_TYPE);
    luaL_setfuncs(
        lua,
        (const luaL_Reg[]){{"__index", get_member}, {"__newindex", set_member}, {"__metatable", NULL}, {0}},
        0);
    luaL_newmetatable(lua, PLATFORM_TYPE);
    luaL_setfuncs(lua, (const luaL_Reg[]){{"__index", get_platform_member}, {"__metatable", NULL}, {0}}, 0);
    lua_pop(lua, 2);
}
