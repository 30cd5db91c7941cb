// A player, as a script sees one. Every change is a command.
#include <stdio.h>
#include <string.h>

#include "base/text.h"
#include "mechanics/arsenal.h"
#include "rules/convert.h"
#include "rules/rules_state.h"
#include "script/arguments.h"
#include "simulation/simulation.h"
#include "world/frame.h"

#define PLAYER_TYPE "player"
#define STATE_TYPE "player state"

// It outlasts its player, as a timer or an answer may still hold it. Its user value is the script's `data`.
typedef struct {
    EntityId entity;
    char name[PLAYER_NAME_MAX + 1], id[PLAYER_ID_MAX + 1];
    bool is_bot;
} Handle;

// In the order of PLAYER_API.
typedef enum {
    MEMBER_ID,
    MEMBER_NAME,
    MEMBER_BOT,
    MEMBER_DATA,
    MEMBER_ABILITIES,
    MEMBER_PRESENT, // these last
    MEMBER_POSITION,
    MEMBER_VELOCITY,
    MEMBER_AIM,
    MEMBER_GROUNDED,
    MEMBER_HEIGHT,
    MEMBER_PING,
    MEMBER_WEAPON,
    MEMBER_AMMO,
    MEMBER_RESERVE,
    MEMBER_TEAM,
    MEMBER_SCORE,
    MEMBER_HEALTH,
    MEMBER_FROZEN, // these can be set
} Member;

// A command is also written to the replay, so this bounds what a script can add to that.
enum { COMMAND_INSTRUCTIONS = 50 };

static void prepare_change(lua_State *lua) {
    if (rules_of(lua)->world->inputs)
        luaL_error(lua,
                   "a \"damage\" function can only decide; change the world in \"hit\", which follows it");
    sandbox_charge(lua, COMMAND_INSTRUCTIONS);
}

bool issue(lua_State *lua, Command *command) {
    prepare_change(lua);
    return room_command(rules_of(lua)->room, command);
}

static void push_handle(lua_State *lua, const Player *player) {
    EntityId id = player->entity.id;
    const Attendee *attendee = attendee_of(rules_of(lua), id);
    shelf_get(lua, SHELF_PLAYERS, id_index(id));
    Handle *handle = lua_touserdata(lua, -1);
    if (handle && handle->entity == id) {
        snprintf(handle->name, sizeof handle->name, "%s", attendee->name);
        return;
    }
    lua_pop(lua, 1);
    handle = lua_newuserdatauv(lua, sizeof *handle, 1);
    handle->entity = id;
    handle->is_bot = player->is_bot;
    snprintf(handle->name, sizeof handle->name, "%s", attendee->name);
    snprintf(handle->id, sizeof handle->id, "%s", attendee->id);
    lua_newtable(lua);
    lua_setiuservalue(lua, -2, 1);
    luaL_setmetatable(lua, PLAYER_TYPE);
    lua_pushvalue(lua, -1);
    shelf_set(lua, SHELF_PLAYERS, id_index(id));
}

void push_player(lua_State *lua, EntityId id) {
    const Player *player = world_find_kind(rules_of(lua)->world, KIND_PLAYER, id);
    if (player && attendee_of(rules_of(lua), id)->presence >= PRESENCE_PLAYING)
        push_handle(lua, player);
    else
        lua_pushnil(lua);
}

int game_add_bot(lua_State *lua) {
    static const char *const OPTIONS[] = {"name", "skill", NULL};
    Rules *rules = rules_of(lua);
    const char *name = lua_type(lua, 1) == LUA_TSTRING ? check_text(lua, 1, 1, PLAYER_NAME_MAX) : "";
    double skill = -1;
    lua_settop(lua, 1);
    if (!name[0] && !lua_isnil(lua, 1)) luaL_checktype(lua, 1, LUA_TTABLE);
    for (lua_pushnil(lua); lua_istable(lua, 1) && lua_next(lua, 1); lua_pop(lua, 1)) {
        if (check_choice(lua, -2, OPTIONS, "option") == 0)
            name = check_text(lua, -1, 1, PLAYER_NAME_MAX);
        else
            skill = check_number(lua, -1, 0, 1);
    }
    prepare_change(lua);
    SeatIdentity identity;
    Player *player = rules->stage == RUN_PLAYING ? room_add_bot(rules->room, name, skill, &identity) : NULL;
    if (!player) {
        lua_pushnil(lua);
        return 1;
    }
    rules->referee.join(rules, player, identity.name, identity.id);
    push_handle(lua, player);
    return 1;
}

Player *check_player(lua_State *lua, int index) {
    const Handle *handle = luaL_checkudata(lua, index, PLAYER_TYPE);
    return world_find_kind(rules_of(lua)->world, KIND_PLAYER, handle->entity);
}

// On one who has left, it does nothing.
static int order(lua_State *lua, Command *command) {
    const EntityId *entity = luaL_testudata(lua, 1, STATE_TYPE);
    command->subject = *(entity ? entity : (const EntityId *)luaL_checkudata(lua, 1, PLAYER_TYPE));
    issue(lua, command);
    return 0;
}

static const Field *find_field(lua_State *lua, const char *name) {
    return layout_find(rules_of(lua)->world->pools[KIND_PLAYER].layout, name);
}

static int set_field(lua_State *lua, uint32_t kind, const Field *field,
                     const double values[COMMAND_VALUES_MAX]) {
    Command command = {COMMAND_SET_FIELD,
                       .field.index = (uint32_t)(field - rules_of(lua)->world->pools[kind].layout->fields)};
    memcpy(command.field.values, values, sizeof command.field.values);
    return order(lua, &command);
}

static int set_named(lua_State *lua, const char *name, double value) {
    return set_field(lua, KIND_PLAYER, find_field(lua, name), (double[COMMAND_VALUES_MAX]){value});
}

// ---- Methods

static int teleport(lua_State *lua) {
    const World *world = rules_of(lua)->world;
    const Player *player = check_player(lua, 1);
    Placement placement = {check_vector(lua, 2, WORLD_LIMIT)};
    if (!lua_isnoneornil(lua, 3))
        placement.yaw = wrap_degrees(check_number(lua, 3, -DEGREES_MAX, DEGREES_MAX));
    else if (player)
        placement.yaw = wrap_degrees(entity_yaw(world->level, &player->entity, world_moment(world, 0)));
    return order(lua, &(Command){COMMAND_TELEPORT, .placement = placement});
}

static int push(lua_State *lua) {
    check_player(lua, 1);
    return order(lua, &(Command){COMMAND_PUSH, .push = check_vector(lua, 2, PUSH_SPEED_MAX)});
}

EntityId check_attacker(lua_State *lua, int index) {
    const EntityId *thing = luaL_testudata(lua, index, THING_TYPE);
    const Player *player = thing || lua_isnoneornil(lua, index) ? NULL : check_player(lua, index);
    return thing ? *thing : player ? player->entity.id : 0;
}

static int hurt(lua_State *lua) {
    check_player(lua, 1);
    Command command = {COMMAND_HURT, .hurt = {check_attacker(lua, 3), check_number(lua, 2, 0, DAMAGE_MAX)}};
    snprintf(command.hurt.weapon, sizeof command.hurt.weapon, "%s",
             lua_isnoneornil(lua, 4) ? "mode" : check_text(lua, 4, 1, EVENT_NAME_MAX));
    return order(lua, &command);
}

uint32_t check_weapon(lua_State *lua, int index) {
    return check_weapon_of(lua, index, rules_of(lua)->world->ruleset);
}

static int order_weapon(lua_State *lua, ArsenalVerb verb, double usual_rounds) {
    const Player *player = check_player(lua, 1);
    Order asked = {verb, check_weapon(lua, 2),
                   .number = lua_isnoneornil(lua, 3) ? usual_rounds : check_whole(lua, 3, 0, AMMO_MAX)};
    Command command = command_order(rules_of(lua)->world->ruleset, &ARSENAL_MECHANIC,
                                    player ? player->entity.id : 0, asked);
    lua_pushboolean(lua, issue(lua, &command));
    return 1;
}

static int give(lua_State *lua) {
    return order_weapon(lua, ARSENAL_GIVE, 0);
}

static int take(lua_State *lua) {
    return order_weapon(lua, ARSENAL_TAKE, 0);
}

static int limit(lua_State *lua) {
    return order_weapon(lua, ARSENAL_LIMIT, AMMO_ENDLESS);
}

static int equip(lua_State *lua) {
    return order_weapon(lua, ARSENAL_EQUIP, 0);
}

static int rounds(lua_State *lua) {
    World *world = rules_of(lua)->world;
    Player *player = check_player(lua, 1);
    uint32_t weapon = check_weapon(lua, 2);
    Tuning scratch;
    Bearer bearer = {world, player, player ? player_tuning(world, player, &scratch) : NULL};
    return player ? push_weapon_rounds(lua, &bearer, weapon) : 0;
}

static int respawn(lua_State *lua) {
    return order(lua, &(Command){COMMAND_RESPAWN});
}

static int tune(lua_State *lua) {
    const Rules *rules = rules_of(lua);
    const Player *player = check_player(lua, 1);
    sandbox_charge(lua, TUNING_INSTRUCTIONS);
    Tuning scratch;
    bool is_unhurt = player && player->health == player_tuning(rules->world, player, &scratch)->health.max;
    order(lua, &(Command){COMMAND_TUNE_PLAYER,
                          .player_tuning = check_tuning(lua, rules->world->ruleset, 2, true)});
    if (!is_unhurt || !attendee_of(rules, player->entity.id)->takes_full_health) return 0;
    return set_named(lua, "health", player_tuning(rules->world, player, &scratch)->health.max);
}

static int heal(lua_State *lua) {
    const Player *player = check_player(lua, 1);
    double points = check_number(lua, 2, 0, HEALTH_MAX);
    Tuning scratch;
    double most = player ? player_tuning(rules_of(lua)->world, player, &scratch)->health.max : 0;
    if (!player || player->health <= 0 || player->health >= most) return 0;
    return set_named(lua, "health", min_of(player->health + round_to_int(points), most));
}

static int kick(lua_State *lua) {
    const Player *player = check_player(lua, 1);
    const char *why = luaL_optstring(lua, 2, "");
    if (player) room_kick(rules_of(lua)->room, player, why);
    return 0;
}

static int holds(lua_State *lua) {
    const Player *player = check_player(lua, 1);
    uint32_t button = FIRST_SPARE_BUTTON << (check_whole(lua, 2, 1, SPARE_BUTTONS) - 1);
    lua_pushboolean(lua, player && (room_input(rules_of(lua)->room, player)->held & button));
    return 1;
}

static int show(lua_State *lua) {
    const Player *player = check_player(lua, 1);
    return player ? show_value(lua, player, 2) : 0;
}

static int send(lua_State *lua) {
    const Player *player = check_player(lua, 1);
    return player ? send_message(lua, player, 2) : 0;
}

int say_with_options(lua_State *lua, const Player *player, int first) {
    static const char *const OPTIONS[] = {"speaker", "team", NULL};
    Audience audience = {player};
    const Player *speaker = NULL;
    // Only a table, since `game.say(text:gsub(...))` passes a count too.
    bool has_options = lua_istable(lua, first + 1);
    lua_settop(lua, first + 1);
    for (lua_pushnil(lua); has_options && lua_next(lua, first + 1); lua_pop(lua, 1)) {
        if (check_choice(lua, -2, OPTIONS, "option") == 0)
            speaker = check_player(lua, -1);
        else
            audience = (Audience){player, true, (uint8_t)check_whole(lua, -1, 0, UINT8_MAX)};
    }
    return say_line(lua, audience, speaker, first);
}

static int say(lua_State *lua) {
    const Player *player = check_player(lua, 1);
    return player ? say_with_options(lua, player, 2) : 0;
}

const ApiMember PLAYER_API[] = {
    {"id", "string", "The id that they were admitted by"},
    {"name", "string", "The name that they chose"},
    {"bot", "boolean", "Whether they are one of the room's own bots"},
    {"data", "table", "A table for your own use"},
    {"abilities", "Abilities", "Each ability's state, to read and set: `player.abilities.dash.wait`"},
    {"present", "boolean", "False once they have left"},
    {"position", "Vector", "Their centre"},
    {"velocity", "Vector", "In world coordinates"},
    {"aim_direction", "Vector", "A unit vector"},
    {"grounded", "boolean", "Whether they stand on something"},
    {"height", "number", "As tall as they are now"},
    {"ping", "integer", "Their round trip, in milliseconds"},
    {"weapon", "string?", "The one in hand"},
    {"ammo", "number", "What it can fire without reloading; `math.huge` if that never ends"},
    {"reserve", "number", "What it has besides"},
    {"team", "integer", "Settable: 1 to 255, or 0 for none. They respawn at their team's spawns"},
    {"score", "integer", "Settable: a whole number from 0"},
    {"health", "integer", "Settable while they live: a whole number from 1"},
    {"frozen", "boolean", "Settable. They can only look around, but still fall, ride and can be hit"},
    {"teleport", "fun(self: Player, position: Vector, yaw?: number)",
     "They arrive at rest, without ropes, crates or aircraft", teleport},
    {"push", "fun(self: Player, velocity: Vector)", "Adds to their velocity, unless they are a pilot", push},
    {"hurt", "fun(self: Player, damage: number, attacker?: Player|Thing, weapon?: string)",
     "As a weapon would, but `damage` is not asked. Fractions add up", hurt},
    {"heal", "fun(self: Player, points: number)", "Gives whole points of health, up to `health.max`", heal},
    {"give", "fun(self: Player, weapon: string, rounds?: integer): boolean",
     "Gives it for this life, and adds rounds up to its `max_ammo`. `\"gun\"` and `\"boomerang\"` are "
     "weapons too",
     give},
    {"take", "fun(self: Player, weapon: string)", "Takes it away for this life", take},
    {"limit", "fun(self: Player, weapon: string, rounds?: integer)",
     "Sets how many rounds it has left, the clip included. Nil never runs out", limit},
    {"equip", "fun(self: Player, weapon: string): boolean", "Puts it in their hand, if they have it", equip},
    {"rounds", "fun(self: Player, weapon: string): number?", "How many it has left, or nil if they lack it",
     rounds},
    {"respawn", "fun(self: Player)", "Starts a new life now", respawn},
    {"tune", "fun(self: Player, tuning?: table)",
     "As `game.tune`, for them alone and at once. Not `aircraft`, `boomerang`, `bomb`, `crate.friction`, "
     "`health.friendly_fire` or `health.kill_score`",
     tune},
    {"holds", "fun(self: Player, button: integer): boolean", "Whether that spare button is down", holds},
    {"show", "fun(self: Player, name: string, value: any)",
     "Sets one of their values, which every client can read", show},
    {"send", "fun(self: Player, name: string, text?: string|table): boolean", "As `game.send`, to them alone",
     send},
    {"say", "fun(self: Player, text: string, options?: {speaker: Player?}): boolean",
     "As `game.say`, to them alone", say},
    {"kick", "fun(self: Player, reason?: string)",
     "Tells them why, and ends their visit a quarter of a second later. They may come back. It also removes "
     "a bot",
     kick},
    {0},
};

// ---- Abilities

// `player.abilities`, or with a mechanic, that one's part of the player.
typedef struct {
    EntityId entity; // first, as in a Handle
    const Installed *mechanic;
} StateHandle;

void push_state_handle(lua_State *lua, EntityId entity, const Installed *mechanic) {
    *(StateHandle *)lua_newuserdatauv(lua, sizeof(StateHandle), 0) = (StateHandle){entity, mechanic};
    luaL_setmetatable(lua, STATE_TYPE);
}

static const Installed *check_mechanic(lua_State *lua, int index) {
    const Ruleset *ruleset = rules_of(lua)->world->ruleset;
    const char *names[MECHANICS_MAX] = {0};
    const Installed *parts[MECHANICS_MAX] = {0};
    uint32_t count = 0;
    for (const Installed *each = ruleset->mechanics; each->mechanic; each++) {
        if (!each->mechanic->part_fields || each->part_kind != KIND_PLAYER) continue;
        parts[count] = each;
        names[count++] = each->mechanic->name;
    }
    return parts[check_choice(lua, index, names, "ability")];
}

static const Field *check_field(lua_State *lua, int index, const Installed *mechanic) {
    const Field *fields =
        &rules_of(lua)->world->pools[mechanic->part_kind].layout->fields[mechanic->first_field];
    const char *names[LAYOUT_FIELDS_MAX + 1] = {0};
    for (uint32_t i = 0; i < mechanic->field_count; i++)
        names[i] = fields[i].name + strlen(mechanic->mechanic->name) + 1;
    return &fields[check_choice(lua, index, names, "state")];
}

static int get_state(lua_State *lua) {
    const StateHandle *handle = luaL_checkudata(lua, 1, STATE_TYPE);
    const Entity *player = world_find(rules_of(lua)->world, handle->entity);
    if (!handle->mechanic) {
        push_state_handle(lua, handle->entity, check_mechanic(lua, 2));
        return 1;
    }
    const Field *field = check_field(lua, 2, handle->mechanic);
    if (player) push_field(lua, field, player);
    return player != NULL;
}

static int set_state(lua_State *lua) {
    const StateHandle *handle = luaL_checkudata(lua, 1, STATE_TYPE);
    if (!handle->mechanic) return luaL_error(lua, "set one member of an ability at a time");
    const Field *field = check_field(lua, 2, handle->mechanic);
    double values[COMMAND_VALUES_MAX] = {0};
    check_field_values(lua, 3, field, values);
    if (handle->mechanic->part_kind == KIND_THING &&
        !vec3_within(vec3(values[0], values[1], values[2]), THING_STATE_MAX))
        return luaL_error(lua, "%s takes -2e6 to 2e6", field->name);
    return set_field(lua, handle->mechanic->part_kind, field, values);
}

// ---- Members

static void push_weapon(lua_State *lua, Player *player, Member member) {
    World *world = rules_of(lua)->world;
    Tuning scratch;
    Bearer bearer = {world, player, player_tuning(world, player, &scratch)};
    uint32_t weapon = arsenal_equipped(&bearer);
    if (member == MEMBER_WEAPON)
        lua_pushstring(lua, weapon_name(world->ruleset, weapon));
    else
        push_rounds(lua,
                    member == MEMBER_AMMO ? arsenal_clip(&bearer, weapon) : arsenal_reserve(&bearer, weapon));
}

static void push_state(lua_State *lua, Player *player, Member member) {
    const World *world = rules_of(lua)->world;
    Moment now = world_moment(world, 0);
    switch (member) {
    case MEMBER_POSITION: vector_push(lua, entity_position(world->level, &player->entity, now)); break;
    case MEMBER_VELOCITY: vector_push(lua, entity_velocity(world->level, &player->entity, now)); break;
    case MEMBER_AIM: vector_push(lua, vec3_from_aim(player->aim_yaw, player->aim_pitch)); break;
    case MEMBER_GROUNDED: push_field(lua, find_field(lua, "walk.grounded"), player); break;
    case MEMBER_HEIGHT: lua_pushnumber(lua, player_height(player)); break;
    case MEMBER_WEAPON:
    case MEMBER_AMMO:
    case MEMBER_RESERVE: push_weapon(lua, player, member); break;
    case MEMBER_PING:
        lua_pushinteger(lua, round_to_int(1000 * room_round_trip(rules_of(lua)->room, player)));
        break;
    default: push_field(lua, find_field(lua, PLAYER_API[member].name), player);
    }
}

static int get_member(lua_State *lua) {
    Player *player = check_player(lua, 1);
    Handle *handle = lua_touserdata(lua, 1);
    int member = check_member(lua, 2, PLAYER_API, "player member");
    if (player && member == MEMBER_NAME)
        snprintf(handle->name, sizeof handle->name, "%s", attendee_of(rules_of(lua), handle->entity)->name);
    if (PLAYER_API[member].function)
        lua_pushcfunction(lua, PLAYER_API[member].function);
    else if (member == MEMBER_ID || member == MEMBER_NAME)
        lua_pushstring(lua, member == MEMBER_ID ? handle->id : handle->name);
    else if (member == MEMBER_BOT)
        lua_pushboolean(lua, handle->is_bot);
    else if (member == MEMBER_DATA)
        lua_getiuservalue(lua, 1, 1);
    else if (member == MEMBER_ABILITIES)
        push_state_handle(lua, handle->entity, NULL);
    else if (member == MEMBER_PRESENT)
        lua_pushboolean(lua, player != NULL);
    else if (player)
        push_state(lua, player, (Member)member);
    else
        lua_pushnil(lua);
    return 1;
}

// Teammates take their spawns in turn.
static int move_newcomer(lua_State *lua, const Player *player) {
    const World *world = rules_of(lua)->world;
    Attendee *attendee = attendee_of(rules_of(lua), player->entity.id);
    if (!attendee->takes_team_spawn || player->entity.teleports != attendee->first_teleports || !player->team)
        return 0;
    uint32_t mates = 0;
    FOR_EACH_ENTITY (other, world, KIND_PLAYER)
        mates += ((const Player *)other)->team == player->team && other != &player->entity;
    Placement spawn = world_choose_spawn(world, player->team, mates);
    Placement first = world_choose_spawn(world, 0, id_index(player->entity.id));
    if (spawn.team || first.team) order(lua, &(Command){COMMAND_TELEPORT, .placement = spawn});
    attendee->first_teleports = player->entity.teleports;
    return 0;
}

static int set_member(lua_State *lua) {
    const Player *player = check_player(lua, 1);
    const char *name = luaL_checkstring(lua, 2);
    switch (api_find(PLAYER_API, name)) {
    case MEMBER_TEAM:
        set_named(lua, name, check_whole(lua, 3, 0, UINT8_MAX));
        return player ? move_newcomer(lua, player) : 0;
    case MEMBER_SCORE: return set_named(lua, name, check_whole(lua, 3, 0, SCORE_MAX));
    case MEMBER_FROZEN: return set_named(lua, name, lua_toboolean(lua, 3));
    case MEMBER_HEALTH: {
        int32_t health = check_whole(lua, 3, 1, HEALTH_MAX);
        if (player) attendee_of(rules_of(lua), player->entity.id)->takes_full_health = false;
        return player && player->health > 0 ? set_named(lua, name, health) : 0;
    }
    default:
        return luaL_error(lua,
                          "a player's \"%s\" cannot be set: only team, score, health and frozen can. "
                          "Weapons have equip(), give() and limit(), and player.data is for your own notes",
                          name);
    }
}

static int describe(lua_State *lua) {
    lua_pushstring(lua, ((const Handle *)luaL_checkudata(lua, 1, PLAYER_TYPE))->name);
    return 1;
}

// A script that could reach the metatable could give it a finalizer.
void open_players(lua_State *lua) {
    static const luaL_Reg EVENTS[] = {{"__index", get_member},
                                      {"__newindex", set_member},
                                      {"__tostring", describe},
                                      {"__metatable", NULL},
                                      {0}};
    static const luaL_Reg STATE_EVENTS[] = {
        {"__index", get_state}, {"__newindex", set_state}, {"__metatable", NULL}, {0}};
    luaL_newmetatable(lua, STATE_TYPE);
    luaL_setfuncs(lua, STATE_EVENTS, 0);
    luaL_newmetatable(lua, PLAYER_TYPE);
    luaL_setfuncs(lua, EVENTS, 0);
    lua_pop(lua, 2);
}
