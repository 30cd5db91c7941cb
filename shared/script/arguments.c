#include "script/arguments.h"

#include <string.h>

#include "mechanics/rope.h"
#include "mechanics/walk.h"
#include "movement/stature.h"
#include "script/traceback.h"
#include "script/vector.h"
#include "simulation/command.h"
#include "simulation/simulation.h"
#include "text/names.h"
#include "text/plain_text.h"
#include "world/scenery.h"

enum { RAY_INSTRUCTIONS = 150, ACTION_INSTRUCTIONS = 20, MEMBERS_LISTED_MAX = 96, EVENTS_PER_PHASE_MAX = 24 };

// ---- Objects. An object's members are a table from each name to a function, a fixed value, or a pointer
// that its getter and its setter understand. Those two have it as an upvalue, so a member costs one look-up.

enum { UPVALUE_TURN = 1, UPVALUE_MEMBERS, UPVALUE_NAME };

static Turn *turn_of(lua_State *lua) {
    return lua_touserdata(lua, lua_upvalueindex(UPVALUE_TURN));
}

static void refuse_member(lua_State *lua) {
    const char *names[MEMBERS_LISTED_MAX + 1] = {0},
                                           *object = lua_tostring(lua, lua_upvalueindex(UPVALUE_NAME));
    const char *wanted = lua_isstring(lua, 2) ? lua_tostring(lua, 2) : luaL_typename(lua, 2);
    uint32_t count = 0;
    for (lua_pushnil(lua); count < MEMBERS_LISTED_MAX && lua_next(lua, lua_upvalueindex(UPVALUE_MEMBERS));
         lua_pop(lua, 1))
        names[count++] = lua_tostring(lua, -2);
    const char *nearest = names_nearest(names, wanted);
    if (strcmp(object, "self") == 0 && !nearest)
        script_error(
            lua, "self has no \"%s\"; declare it in state or tuning. A hook's arguments begin (self, player)",
            wanted);
    script_error(lua, "%s has no \"%s\"; %s", object, wanted, names_advise(names, wanted).text);
}

// Pushes the member that the second argument names. Returns it if it is a pointer, and otherwise NULL.
static const void *find_member(lua_State *lua) {
    lua_pushvalue(lua, 2);
    int type = lua_rawget(lua, lua_upvalueindex(UPVALUE_MEMBERS));
    if (type == LUA_TNIL) refuse_member(lua);
    return type == LUA_TLIGHTUSERDATA ? lua_touserdata(lua, -1) : NULL;
}

static int refuse_change(lua_State *lua) {
    find_member(lua);
    script_error(lua, "%s.%s can only be read", lua_tostring(lua, lua_upvalueindex(UPVALUE_NAME)),
                 lua_tostring(lua, 2));
}

// Replaces the table of members on top of the stack by an object, whose one word is `detail`.
static void make_object(lua_State *lua, Turn *turn, const char *name, const void *detail, lua_CFunction get,
                        lua_CFunction set) {
    *(const void **)lua_newuserdatauv(lua, sizeof detail, 0) = detail;
    lua_newtable(lua);
    lua_pushlightuserdata(lua, turn);
    lua_pushvalue(lua, -4);
    lua_pushstring(lua, name);
    luaL_setfuncs(lua, (const luaL_Reg[]){{"__index", get}, {"__newindex", set}, {0}}, 3);
    lua_pushstring(lua, name);
    lua_setfield(lua, -2, "__name");
    lua_setmetatable(lua, -2);
    lua_remove(lua, -2);
}

static const void *detail_of(lua_State *lua) {
    return *(const void **)lua_touserdata(lua, 1);
}

static void add_member(lua_State *lua, const char *name, const void *member) {
    lua_pushlightuserdata(lua, (void *)member);
    lua_setfield(lua, -2, name);
}

// Those that are not functions. A getter tells them apart by their rows.
static void add_members(lua_State *lua, const ApiMember *members) {
    for (; members->name; members++)
        if (!members->function) add_member(lua, members->name, members);
}

static double check_number(lua_State *lua, int index, const char *what, double min, double max) {
    if (lua_type(lua, index) != LUA_TNUMBER)
        script_error(lua, "%s takes a number, not %s", what, luaL_typename(lua, index));
    double value = lua_tonumber(lua, index);
    if (isnan(value)) script_error(lua, "%s was given a NaN, as 0/0 makes", what);
    if (value < min || value > max) script_error(lua, "%s takes %f to %f, not %f", what, min, max, value);
    return value;
}

static Vec3 check_vector(lua_State *lua, int index, const char *what) {
    Vec3 vector = vector_check(lua, index);
    if (!(fabs(vector.x) + fabs(vector.y) + fabs(vector.z) <= FIELD_REAL_MAX))
        script_error(lua, "%s was given a vector with a NaN in it, as 0/0 makes, or one beyond 1e9", what);
    return vector;
}

static bool check_boolean(lua_State *lua, int index, const char *what) {
    if (!lua_isboolean(lua, index))
        script_error(lua, "%s takes true or false, not %s", what, luaL_typename(lua, index));
    return lua_toboolean(lua, index);
}

// ---- self. A member is one of the ruleset's tuning keys, or one of the player's fields.

static const TuningKey *as_key(const Turn *turn, const void *member) {
    const Ruleset *ruleset = turn->world->ruleset;
    return (uintptr_t)member - (uintptr_t)ruleset->keys < sizeof ruleset->keys ? member : NULL;
}

// Any ability's state is the player's, and a thing's is its own.
static uint8_t *owner_of(lua_State *lua) {
    const Turn *turn = turn_of(lua);
    return (uint8_t *)(detail_of(lua) ? turn->self : &turn->player->entity);
}

// Only those whose product cannot overflow.
void number_push(lua_State *lua, double number) {
    if (number > INT32_MIN && number < INT32_MAX && number == (int32_t)number)
        lua_pushinteger(lua, (int32_t)number);
    else
        lua_pushnumber(lua, number);
}

static int self_get(lua_State *lua) {
    const Turn *turn = turn_of(lua);
    const Field *field = find_member(lua);
    assert(field);
    const TuningKey *key = as_key(turn, field);
    const void *value =
        key ? (const void *)&turn->intent->tuning->values[key->index] : owner_of(lua) + field->offset;
    if (key && key->choices)
        lua_pushboolean(lua, *(const double *)value != 0);
    else if (key || field->size == sizeof(double))
        number_push(lua, *(const double *)value);
    else if (field_is_flag(field))
        lua_pushboolean(lua, *(const uint8_t *)value);
    else
        vector_push(lua, *(const Vec3 *)value);
    return 1;
}

static int self_set(lua_State *lua) {
    const Turn *turn = turn_of(lua);
    const Field *field = find_member(lua);
    assert(field);
    const TuningKey *key = as_key(turn, field);
    if (key)
        script_error(lua, "%s is tuning, which a hook only reads; declare it in state to change it",
                     key->name);
    void *value = owner_of(lua) + field->offset;
    if (field->size == sizeof(double))
        *(double *)value = check_number(lua, 3, field->name, -FIELD_REAL_MAX, FIELD_REAL_MAX);
    else if (field_is_flag(field))
        *(uint8_t *)value = check_boolean(lua, 3, field->name);
    else
        *(Vec3 *)value = check_vector(lua, 3, field->name);
    if (!detail_of(lua)) return 0;
    for (uint32_t i = 0; i < field_value_count(field); i++)
        if (fabs(field_value(field, turn->self, i)) > THING_STATE_MAX)
            script_error(lua, "%s takes -2e6 to 2e6", field->name);
    field_snap(field, turn->self);
    return 0;
}

static void make_self(lua_State *lua, Turn *turn, const Ruleset *ruleset, const Scripted *ability,
                      const char *name) {
    const Field *fields =
        ruleset->layouts[ability->installed->part_kind].fields + ability->installed->first_field;
    const TuningKey *keys = ruleset->keys + ability->installed->first_key;
    lua_newtable(lua);
    for (uint32_t i = 0; i < ability->field_count; i++)
        add_member(lua, strchr(fields[i].name, '.') + 1, &fields[i]);
    for (uint32_t i = 0; i < ability->key_count; i++)
        add_member(lua, strchr(keys[i].name, '.') + 1, &keys[i]);
    make_object(lua, turn, name, ability->installed->part_kind == KIND_THING ? ability : NULL, self_get,
                self_set);
}

// ---- player

// In the order of PREDICTED_PLAYER_API.
enum {
    POSITION,
    VELOCITY,
    AIM_DIRECTION,
    GROUNDED,
    TEAM,
    HEALTH,
    ROPES,
    HEIGHT,
    RADIUS,
    GRAVITY_SCALE,
    SPEED_SCALE,
    WEAPON,
    AMMO,
    RESERVE
};

static void put_vector(lua_State *lua, const char *name, Vec3 vector) {
    vector_push(lua, vector);
    lua_setfield(lua, -2, name);
}

static void put_number(lua_State *lua, const char *name, double number) {
    lua_pushnumber(lua, number);
    lua_setfield(lua, -2, name);
}

const ApiMember ROPE_API[] = {
    {"anchor", "Vector", "Where it is hooked"},
    {"length", "number", "In metres"},
    {"hand", "integer", "1 or 2"},
    {0},
};

static void push_ropes(lua_State *lua, const World *world, const Player *player) {
    lua_newtable(lua);
    for (uint32_t hand = 0, count = 0; hand < HANDS; hand++) {
        const Rope *rope = &player_ropes(world, player)[hand];
        Pose pose;
        if (!rope->attached || !body_pose(world, rope->body, &pose)) continue;
        lua_createtable(lua, 0, 3);
        put_vector(lua, "anchor", pose_to_world(&pose, grid_to_vec3(rope->anchor)));
        put_number(lua, "length", rope->length);
        lua_pushinteger(lua, hand + 1);
        lua_setfield(lua, -2, "hand");
        lua_rawseti(lua, -2, ++count);
    }
}

void push_rounds(lua_State *lua, uint32_t rounds) {
    if (rounds == AMMO_ENDLESS)
        lua_pushnumber(lua, INFINITY);
    else
        lua_pushinteger(lua, rounds);
}

static Bearer bearer_of(const Turn *turn) {
    return (Bearer){turn->world, turn->player, turn->intent->tuning};
}

static int player_get(lua_State *lua) {
    const Turn *turn = turn_of(lua);
    const World *world = turn->world;
    const Player *player = turn->player;
    const ApiMember *member = find_member(lua);
    Bearer bearer = bearer_of(turn);
    switch (member ? member - PREDICTED_PLAYER_API : -1) {
    case POSITION:
        vector_push(lua, entity_position(world->level, &player->entity, world_moment(world, 0)));
        break;
    case VELOCITY: vector_push(lua, entity_relative_velocity(world, &player->entity)); break;
    case AIM_DIRECTION: vector_push(lua, aim_direction(turn->intent->input.aim)); break;
    case GROUNDED: lua_pushboolean(lua, player_walker(world, player)->grounded); break;
    case TEAM: lua_pushinteger(lua, player->team); break;
    case HEALTH: lua_pushinteger(lua, player->health); break;
    case ROPES: push_ropes(lua, world, player); break;
    case HEIGHT: lua_pushnumber(lua, player_height(player)); break;
    case RADIUS: lua_pushnumber(lua, player_radius(player)); break;
    case GRAVITY_SCALE: lua_pushnumber(lua, turn->gravity_scale); break;
    case SPEED_SCALE: lua_pushnumber(lua, turn->speed_scale); break;
    case WEAPON: lua_pushstring(lua, weapon_name(world->ruleset, arsenal_equipped(&bearer))); break;
    case AMMO: push_rounds(lua, arsenal_clip(&bearer, arsenal_equipped(&bearer))); break;
    case RESERVE: push_rounds(lua, arsenal_reserve(&bearer, arsenal_equipped(&bearer))); break;
    default: break; // a method, which has been pushed
    }
    return 1;
}

static void set_velocity(const Turn *turn, Vec3 velocity) {
    entity_set_relative_velocity(turn->world, &turn->player->entity, vec3_limit(velocity, PUSH_SPEED_MAX));
}

static double check_scale(lua_State *lua, const char *what, double min) {
    if (turn_of(lua)->hook != HOOK_BEFORE_MOVE)
        script_error(lua, "%s lasts for one tick's move, so set it in before_move", what);
    return check_number(lua, 3, what, min, INTENT_SCALE_MAX);
}

static int player_set(lua_State *lua) {
    Turn *turn = turn_of(lua);
    const ApiMember *member = find_member(lua);
    switch (member ? member - PREDICTED_PLAYER_API : -1) {
    case VELOCITY: set_velocity(turn, check_vector(lua, 3, "player.velocity")); break;
    case GRAVITY_SCALE:
        turn->gravity_scale = check_scale(lua, "player.gravity_scale", -INTENT_SCALE_MAX);
        break;
    case SPEED_SCALE: turn->speed_scale = check_scale(lua, "player.speed_scale", 0); break;
    case HEIGHT:
        machine_charge(lua, ACTION_INSTRUCTIONS);
        player_set_height(turn->world, turn->player, turn->intent->tuning,
                          lua_isnil(lua, 3)
                              ? 0
                              : check_number(lua, 3, "player.height", PLAYER_HEIGHT_MIN, PLAYER_HEIGHT_MAX));
        break;
    case HEALTH: script_error(lua, "player.health can only be read; use player:hurt(n) or player:heal(n)");
    case POSITION:
        script_error(
            lua, "player.position can only be read; set player.velocity, and the move will stop at walls");
    default: refuse_change(lua);
    }
    return 0;
}

static Turn *begin_method(lua_State *lua, const char *method, double instructions) {
    if (!lua_rawequal(lua, 1, lua_upvalueindex(2)))
        script_error(lua, "write player:%s, with a colon", method);
    machine_charge(lua, instructions);
    return turn_of(lua);
}

// One player must not fill the world's list, or others' deaths would be lost.
static Turn *begin_event(lua_State *lua, const char *method) {
    Turn *turn = begin_method(lua, method, ACTION_INSTRUCTIONS);
    if (++turn->events > EVENTS_PER_PHASE_MAX)
        script_error(lua, "a player's %s hooks may call cue, hurt, equip, reload and give %d times in a tick",
                     HOOK_NAMES[turn->hook], EVENTS_PER_PHASE_MAX);
    return turn;
}

static int push(lua_State *lua) {
    const Turn *turn = begin_method(lua, "push", 0);
    set_velocity(turn, vec3_add(entity_relative_velocity(turn->world, &turn->player->entity),
                                check_vector(lua, 2, "player:push")));
    return 0;
}

static int hurt(lua_State *lua) {
    const Turn *turn = begin_event(lua, "hurt");
    world_hurt(turn->world, &turn->player->entity,
               (Wound){check_number(lua, 2, "player:hurt", 0, DAMAGE_MAX), turn->name});
    return 0;
}

static int heal(lua_State *lua) {
    const Turn *turn = begin_method(lua, "heal", ACTION_INSTRUCTIONS);
    lua_pushboolean(lua, turn->player->health < turn->intent->tuning->health.max);
    player_heal(turn->player, turn->intent->tuning, check_number(lua, 2, "player:heal", 0, DAMAGE_MAX));
    return 1;
}

static int cue(lua_State *lua) {
    const Turn *turn = begin_event(lua, "cue");
    size_t size = 0;
    const char *name = lua_type(lua, 2) == LUA_TSTRING ? lua_tolstring(lua, 2, &size) : "";
    char plain[EVENT_NAME_MAX + 1];
    plain_text_copy(plain, EVENT_NAME_MAX, name);
    if (size == 0 || strlen(plain) != size)
        script_error(lua, "player:cue takes a name of 1 to %d bytes, such as \"dash\"", EVENT_NAME_MAX);
    player_cue(turn->world, turn->player, plain);
    return 0;
}

static uint32_t check_weapon(lua_State *lua, const Turn *turn) {
    const char *names[SORTS_MAX + 1],
        *name = lua_type(lua, 2) == LUA_TSTRING ? lua_tostring(lua, 2) : luaL_typename(lua, 2);
    int weapon = names_find(ruleset_sort_names(turn->world->ruleset, &ARSENAL_MECHANIC, names), name);
    if (weapon < 0) script_error(lua, "there is no weapon \"%s\"; %s", name, names_advise(names, name).text);
    return (uint32_t)weapon;
}

static int equip(lua_State *lua) {
    Bearer bearer = bearer_of(begin_event(lua, "equip"));
    uint32_t weapon = check_weapon(lua, turn_of(lua));
    arsenal_equip(&bearer, weapon);
    lua_pushboolean(lua, arsenal_equipped(&bearer) == weapon);
    return 1;
}

static int reload(lua_State *lua) {
    Bearer bearer = bearer_of(begin_event(lua, "reload"));
    lua_pushboolean(lua, arsenal_reload(&bearer));
    return 1;
}

static int give(lua_State *lua) {
    Bearer bearer = bearer_of(begin_event(lua, "give"));
    double rounds = lua_isnoneornil(lua, 3) ? 0 : check_number(lua, 3, "player:give", 0, AMMO_MAX);
    lua_pushboolean(lua, arsenal_give(&bearer, check_weapon(lua, turn_of(lua)), (uint32_t)rounds));
    return 1;
}

const ApiMember HIT_API[] = {
    {"point", "Vector", "Where the ray stopped"},
    {"normal", "Vector", "Out of the surface"},
    {"distance", "number", "From the ray's start"},
    {0},
};

// It meets what stops a player. Other players are the server's to judge.
static int ray(lua_State *lua) {
    const Turn *turn = begin_method(lua, "ray", RAY_INSTRUCTIONS);
    Vec3 from = check_vector(lua, 2, "player:ray"), to = check_vector(lua, 3, "player:ray");
    if (!vec3_within(from, 4 * WORLD_LIMIT) || !vec3_within(to, 4 * WORLD_LIMIT))
        script_error(lua, "player:ray was given a point far outside the world");
    Scenery scenery = scenery_solid(turn->world, turn->player->entity.id);
    Contact contact;
    if (!scenery_cast_ray(&scenery, (Ray){from, to, 0}, &contact)) {
        lua_pushnil(lua);
        return 1;
    }
    lua_createtable(lua, 0, 3);
    put_vector(lua, "point", contact.point);
    put_vector(lua, "normal", contact.normal);
    put_number(lua, "distance", vec3_distance(from, contact.point));
    return 1;
}

const ApiMember PREDICTED_PLAYER_API[] = {
    {"position", "Vector", "Their centre"},
    {"velocity", "Vector", "Settable. It is relative to any platform that carries them"},
    {"aim_direction", "Vector", "A unit vector"},
    {"grounded", "boolean", "Whether they stand on something"},
    {"team", "integer", "0 for none"},
    {"health", "integer", "Above 0"},
    {"ropes", "Rope[]", "Those that are attached"},
    {"height", "number?",
     "Settable, until the next life; nil asks for `body.height` again. The feet stay put. Growing waits for "
     "room, and reading gives the true height"},
    {"radius", "number", "`body.radius`, or half their height if that is less"},
    {"gravity_scale", "number",
     "Settable in `before_move`, for this tick. Each ability starts from 1, and they multiply"},
    {"speed_scale", "number", "The same for `walk.speed`"},
    {"weapon", "string?", "The one in hand"},
    {"ammo", "number", "What it can fire without reloading; `math.huge` if that never ends"},
    {"reserve", "number", "What it has besides"},
    {"abilities", "Abilities", "Each ability's `self`, to read and set: `player.abilities.dash.wait`"},
    {"equip", "fun(self: PredictedPlayer, weapon: string): boolean",
     "Takes it in hand. False if they lack it", equip},
    {"reload", "fun(self: PredictedPlayer): boolean",
     "Starts a reload. False if there is no need, or no ammo", reload},
    {"give", "fun(self: PredictedPlayer, weapon: string, rounds?: integer): boolean",
     "Gives the weapon, and adds rounds up to its `max_ammo`. False if that changed nothing", give},
    {"push", "fun(self: PredictedPlayer, velocity: Vector)", "Adds to their velocity", push},
    {"hurt", "fun(self: PredictedPlayer, damage: number)", "Takes health. Fractions add up", hurt},
    {"heal", "fun(self: PredictedPlayer, points: number): boolean",
     "Gives health, up to `health.max`. False if they had that already", heal},
    {"cue", "fun(self: PredictedPlayer, name: string)", "Gives a cue, for a sound or an effect", cue},
    {"ray", "fun(self: PredictedPlayer, from: Vector, to: Vector): Hit?",
     "The first thing in the way that would stop a player, or nil", ray},
    {0},
};

static int abilities_get(lua_State *lua) {
    find_member(lua);
    return 1;
}

static void make_abilities(lua_State *lua, Turn *turn, const Game *game) {
    lua_newtable(lua);
    for (const Scripted *each = game->scripted; each < game->scripted + game->ability_count; each++) {
        make_self(lua, turn, game->ruleset, each, each->installed->mechanic->name);
        lua_setfield(lua, -2, each->installed->mechanic->name);
    }
    make_object(lua, turn, "player.abilities", NULL, abilities_get, refuse_change);
}

static void make_player(lua_State *lua, Turn *turn, const Game *game) {
    lua_newtable(lua);
    add_members(lua, PREDICTED_PLAYER_API);
    make_abilities(lua, turn, game);
    lua_setfield(lua, -2, "abilities");
    lua_pushvalue(lua, -1);
    make_object(lua, turn, "player", NULL, player_get, player_set);
    lua_insert(lua, -2);
    lua_pushlightuserdata(lua, turn);
    lua_pushvalue(lua, -3);
    api_set_functions(lua, PREDICTED_PLAYER_API, 2);
    lua_pop(lua, 1);
}

// ---- input

const ApiMember INPUT_API[] = {
    {"wish", "Vector", "The direction of travel asked for, in the world. Its length is at most 1"},
    {"pressed", "Buttons",
     "Which buttons went down in this tick. Setting one to false hides it from what runs later"},
    {"held", "Buttons", "The same for those that are down. A weapon fires on either, so clear both"},
    {0},
};

static const char PRESSED, HELD;

static uint32_t *buttons_of(lua_State *lua) {
    Input *input = &turn_of(lua)->intent->input;
    return detail_of(lua) == &HELD ? &input->held : &input->pressed;
}

static int button_get(lua_State *lua) {
    lua_pushboolean(lua, (*buttons_of(lua) & ((const Button *)find_member(lua))->bit) != 0);
    return 1;
}

static int button_set(lua_State *lua) {
    const Button *button = find_member(lua);
    uint32_t *buttons = buttons_of(lua);
    bool down = lua_toboolean(lua, 3);
    // A client gets ready for those before the step.
    if (down && button->meets_players && !(*buttons & button->bit))
        script_error(lua, "a hook may hide %s, but only the player can press it", button->name);
    *buttons = down ? *buttons | button->bit : *buttons & ~button->bit;
    return 0;
}

static void make_buttons(lua_State *lua, Turn *turn, const Ruleset *ruleset, const char *name,
                         const char *which) {
    lua_newtable(lua);
    for (const Button *button = ruleset->buttons; button < ruleset->buttons + ruleset->button_count; button++)
        add_member(lua, button->name, button);
    make_object(lua, turn, name, which, button_get, button_set);
}

static int input_get(lua_State *lua) {
    if (find_member(lua)) vector_push(lua, input_wish(&turn_of(lua)->intent->input));
    return 1;
}

static void make_input(lua_State *lua, Turn *turn, const Ruleset *ruleset) {
    lua_newtable(lua);
    add_members(lua, INPUT_API);
    make_buttons(lua, turn, ruleset, "input.pressed", &PRESSED);
    lua_setfield(lua, -2, "pressed");
    make_buttons(lua, turn, ruleset, "input.held", &HELD);
    lua_setfield(lua, -2, "held");
    make_object(lua, turn, "input", NULL, input_get, refuse_change);
}

// ---- contacts: a list whose items wait, ready made, in the place of its members

const ApiMember CONTACT_API[] = {
    {"normal", "Vector", "Out of the surface, toward the player"},
    {"point", "Vector", "On the surface"},
    {0},
};

static int contact_get(lua_State *lua) {
    const Touch *touch = &turn_of(lua)->intent->contacts[(uintptr_t)detail_of(lua)];
    vector_push(lua, find_member(lua) == CONTACT_API ? touch->normal : touch->point);
    return 1;
}

static int contacts_get(lua_State *lua) {
    lua_Integer place = lua_tointeger(lua, 2);
    lua_rawgeti(lua, lua_upvalueindex(UPVALUE_MEMBERS),
                place <= turn_of(lua)->intent->contact_count ? place : 0);
    return 1;
}

static int contacts_set(lua_State *lua) {
    script_error(lua, "contacts can only be read");
}

static int contacts_length(lua_State *lua) {
    lua_pushinteger(lua, turn_of(lua)->intent->contact_count);
    return 1;
}

static void make_contacts(lua_State *lua, Turn *turn) {
    lua_newtable(lua);
    for (uintptr_t i = 0; i < COUNT_OF(turn->intent->contacts); i++) {
        lua_newtable(lua);
        add_members(lua, CONTACT_API);
        // NOLINTNEXTLINE(performance-no-int-to-ptr): it is only ever turned back
        make_object(lua, turn, "a contact", (const void *)i, contact_get, refuse_change);
        lua_rawseti(lua, -2, (lua_Integer)i + 1);
    }
    make_object(lua, turn, "contacts", NULL, contacts_get, contacts_set);
    lua_getmetatable(lua, -1);
    lua_pushlightuserdata(lua, turn);
    luaL_setfuncs(lua, (const luaL_Reg[]){{"__len", contacts_length}, {0}}, 1);
    lua_pop(lua, 1);
}

void arguments_create(lua_State *lua, const Game *game, Turn *turn, Arguments *arguments) {
    make_player(lua, turn, game);
    arguments->player = luaL_ref(lua, LUA_REGISTRYINDEX);
    make_input(lua, turn, game->ruleset);
    arguments->input = luaL_ref(lua, LUA_REGISTRYINDEX);
    make_contacts(lua, turn);
    arguments->contacts = luaL_ref(lua, LUA_REGISTRYINDEX);
    for (uint32_t i = 0; i < SCRIPTED_MAX; i++) {
        if (!game->scripted[i].installed) continue;
        make_self(lua, turn, game->ruleset, &game->scripted[i], "self");
        arguments->selves[i] = luaL_ref(lua, LUA_REGISTRYINDEX);
    }
}
