#include "sim/test_api.h"

#include <string.h>

#include "mechanics/arsenal.h"
#include "mechanics/thing.h"
#include "rules/convert.h"
#include "script/arguments.h"
#include "script/traceback.h"
#include "world/frame.h"

#define TESTER_TYPE "tester"
#define SECONDS_MAX 86400.0
#define PING_MAX 2000.0

#define TESTS "tests" // a key in the registry

static Rig *rig_of(lua_State *lua) {
    return *(Rig **)lua_getextraspace(lua);
}

static FakeMatch *check_match(lua_State *lua) {
    if (!rig_of(lua)->match)
        script_error(lua, "this works only inside test(\"what it shows\", function() ... end)");
    return rig_of(lua)->match;
}

static void pass_time(lua_State *lua, double seconds) {
    FakeMatch *match = check_match(lua);
    const Rig *rig = rig_of(lua);
    for (int32_t ticks = round_to_int(seconds * match->world->tick_rate); ticks > 0 && !rig->has_failed;
         ticks--)
        fake_match_run(match, match->world->dt);
    if (rig->has_failed) script_error(lua, "%s", rig->failure.message);
}

// ---- Looking

static const ApiMember STATE_API[] = {
    {"position", "Vector", "Their centre"},
    {"velocity", "Vector", "In world coordinates"},
    {"grounded", "boolean", "Whether they stand on something"},
    {"height", "number", "As tall as they are now"},
    {"health", "integer", "0 while dead"},
    {"team", "integer", "0 for none"},
    {"score", "integer", "As the mode has set it"},
    {"frozen", "boolean", "The same"},
    {"weapon", "string?", "The one in hand"},
    {"ammo", "number", "In its clip"},
    {"reserve", "number", "What it has besides"},
    {"abilities", "Abilities", "Another's client has only what is `shown`"},
    {0},
};

// A misspelt member would compare equal to another, and a write would change nothing.
static int get_state(lua_State *lua) {
    check_member(lua, 2, STATE_API, "member");
    lua_gettable(lua, lua_upvalueindex(1));
    return 1;
}

static int set_state(lua_State *lua) {
    script_error(lua, "this is only a copy of their state. Change it with set, teleport or arm");
}

// In place of the table on top.
static void seal_state(lua_State *lua) {
    lua_newtable(lua);
    lua_newtable(lua);
    lua_rotate(lua, -3, -1);
    lua_pushcclosure(lua, get_state, 1);
    lua_setfield(lua, -2, "__index");
    lua_pushcfunction(lua, set_state);
    lua_setfield(lua, -2, "__newindex");
    lua_setmetatable(lua, -2);
}

// All that is known of them. Another's client knows only what is streamed.
static void push_state(lua_State *lua, const World *world, const Player *player, Moment moment,
                       bool is_whole) {
    const Layout *layout = world->pools[KIND_PLAYER].layout;
    lua_newtable(lua);
    put_vector(lua, "position", entity_position(world->level, &player->entity, moment));
    put_vector(lua, "velocity", entity_velocity(world->level, &player->entity, moment));
    put_integer(lua, "health", player->health);
    put_integer(lua, "team", player->team);
    put_integer(lua, "score", player->score);
    lua_pushboolean(lua, player->frozen);
    lua_setfield(lua, -2, "frozen");
    lua_pushnumber(lua, player_height(player));
    lua_setfield(lua, -2, "height");
    push_field(lua, layout_find(layout, "walk.grounded"), player);
    lua_setfield(lua, -2, "grounded");
    const Arsenal *arsenal = player_arsenal(world, player);
    put_text(lua, "weapon", weapon_name(world->ruleset, arsenal->equipped));
    push_rounds(lua, arsenal->clip);
    lua_setfield(lua, -2, "ammo");
    push_rounds(lua, arsenal->reserve);
    lua_setfield(lua, -2, "reserve");
    luaL_getsubtable(lua, -1, "abilities");
    for (const Installed *each = world->ruleset->mechanics; each->mechanic; each++) {
        if (each->part_kind != KIND_PLAYER) continue;
        const Field *fields = &layout->fields[each->first_field];
        luaL_getsubtable(lua, -1, each->mechanic->name);
        for (const Field *field = fields; field < fields + each->field_count; field++) {
            if (!is_whole && field->streaming == STREAM_NEVER) continue;
            push_field(lua, field, player);
            lua_setfield(lua, -2, strchr(field->name, '.') + 1);
        }
        lua_pop(lua, 1);
    }
    lua_pop(lua, 1);
    seal_state(lua);
}

static int push_seen(lua_State *lua, const Guest *viewer, gn_id id) {
    const Match *match = viewer->client->match;
    AnyEntity any;
    bool is_predicted;
    if (!match || !view_show(match, id, &any.entity, sizeof any, &is_predicted)) return 0;
    push_state(lua, match->prediction.world, (const Player *)&any, match_present(match), is_predicted);
    return 1;
}

// The list is on top. Optional texts from that argument on are what its items' `type` and `name` must be.
static int filter(lua_State *lua, int first) {
    static const char *const KEYS[] = {"type", "name"};
    int list = lua_gettop(lua);
    lua_newtable(lua);
    for (lua_Integer i = 1; lua_rawgeti(lua, list, i) != LUA_TNIL; i++) {
        bool matches = true;
        for (int key = 0; key < 2 && first + key < list; key++, lua_pop(lua, 1)) {
            lua_getfield(lua, -1, KEYS[key]);
            if (key == 1 && lua_rawlen(lua, -1) == 0) { // a blow goes by its weapon
                lua_pop(lua, 1);
                lua_getfield(lua, -1, "weapon");
            }
            matches &= lua_isnil(lua, first + key) || lua_rawequal(lua, -1, first + key);
        }
        if (matches) lua_rawseti(lua, list + 1, (lua_Integer)lua_rawlen(lua, list + 1) + 1);
        lua_settop(lua, list + 1);
    }
    lua_pop(lua, 1);
    return 1;
}

// A misspelt type would make a test that nothing happened pass for ever.
static void check_event_type(lua_State *lua, int index) {
    const Ruleset *ruleset = check_match(lua)->world->ruleset;
    const char *names[EVENT_TYPES_MAX + 3] = {"chat", "message"};
    for (uint32_t i = 0, count = 2; i < ruleset->event_count; i++)
        if (!ruleset->events[i]->is_cue || ruleset->events[i] == &EVENT_CUE)
            names[count++] = ruleset->events[i]->name;
    if (!lua_isnoneornil(lua, index)) check_choice(lua, index, names, "type of event");
}

// ---- A tester

static Guest *check_guest(lua_State *lua, int index) {
    Guest *guest = ((const Tester *)luaL_checkudata(lua, index, TESTER_TYPE))->guest;
    if (!guest) script_error(lua, "that player has left, or is from another test");
    return guest;
}

static Player *check_server_player(lua_State *lua) {
    Player *player = guest_player(check_guest(lua, 1));
    if (!player) script_error(lua, "that player is not in the match now");
    return player;
}

static uint32_t check_own_buttons(lua_State *lua) {
    return check_buttons(lua, 2, check_guest(lua, 1)->match->world->ruleset);
}

static int hold(lua_State *lua) {
    check_guest(lua, 1)->controls.buttons |= check_own_buttons(lua);
    return 0;
}

static int release(lua_State *lua) {
    check_guest(lua, 1)->controls.buttons &= ~check_own_buttons(lua);
    return 0;
}

// The client must hear of a release in between, or a second press would be none.
static int press(lua_State *lua) {
    Tester *tester = lua_touserdata(lua, 1);
    release(lua);
    gn_client_set_controls(tester->guest->client, &tester->guest->controls);
    hold(lua);
    tester->taps |= check_own_buttons(lua);
    tester->tapped_at = guest_stats(tester->guest).ticks;
    return 0;
}

static int move(lua_State *lua) {
    gn_controls *controls = &check_guest(lua, 1)->controls;
    controls->move_right = check_number(lua, 2, -1, 1);
    controls->move_forward = check_number(lua, 3, -1, 1);
    return 0;
}

static int aim(lua_State *lua) {
    gn_controls *controls = &check_guest(lua, 1)->controls;
    controls->yaw = check_number(lua, 2, -360, 360);
    controls->pitch = lua_isnoneornil(lua, 3) ? 0 : check_number(lua, 3, -90, 90);
    return 0;
}

static int aim_at(lua_State *lua) {
    Guest *guest = check_guest(lua, 1);
    Vec3 eye;
    if (!view_locate(guest->client->match, gn_client_player_id(guest->client), &eye)) return 0;
    if (luaL_testudata(lua, 2, TESTER_TYPE))
        script_error(lua, "aim_at takes a point, such as ann:sees(bob).position");
    Vec3 offset = vec3_sub(check_vector(lua, 2, 2 * WORLD_LIMIT), eye);
    guest->controls.yaw = vec3_yaw(offset);
    guest->controls.pitch = vec3_pitch(offset);
    return 0;
}

// What the test itself does to a player costs a correction, which is not the game's fault.
static int arrange(lua_State *lua, Command command) {
    Tester *tester = lua_touserdata(lua, 1);
    command.subject = check_server_player(lua)->entity.id;
    room_command(tester->guest->match->room, &command);
    pass_time(lua, 0.25 + 4 * (tester->guest->link.delay + tester->guest->link.jitter));
    tester->settled = guest_stats(tester->guest);
    return 0;
}

static int teleport(lua_State *lua) {
    return arrange(lua, (Command){COMMAND_TELEPORT, .placement = {check_vector(lua, 2, WORLD_LIMIT)}});
}

static int set(lua_State *lua) {
    const Layout *layout = check_guest(lua, 1)->match->world->pools[KIND_PLAYER].layout;
    const char *names[LAYOUT_FIELDS_MAX + 1] = {0};
    for (uint32_t i = 0; i < layout->count; i++)
        names[i] = layout->fields[i].name;
    Command command = {COMMAND_SET_FIELD, .field.index = (uint32_t)check_choice(lua, 2, names, "field")};
    check_field_values(lua, 3, &layout->fields[command.field.index], command.field.values);
    return arrange(lua, command);
}

static int give(lua_State *lua) {
    const Ruleset *ruleset = check_guest(lua, 1)->match->world->ruleset;
    Order order = {ARSENAL_GIVE, check_weapon_of(lua, 2, ruleset)};
    bool has_rounds = !lua_isnoneornil(lua, 3);
    Order limit = {ARSENAL_LIMIT, order.target, .number = has_rounds ? check_whole(lua, 3, 0, AMMO_MAX) : 0};
    arrange(lua, command_order(ruleset, &ARSENAL_MECHANIC, 0, order));
    if (has_rounds) arrange(lua, command_order(ruleset, &ARSENAL_MECHANIC, 0, limit));
    return arrange(lua, command_order(ruleset, &ARSENAL_MECHANIC, 0, (Order){ARSENAL_EQUIP, order.target}));
}

static int sees(lua_State *lua) {
    if (!push_seen(lua, check_guest(lua, 1), gn_client_player_id(check_guest(lua, 2)->client)))
        lua_pushnil(lua);
    return 1;
}

static void put_thing_state(lua_State *lua, const Match *match, gn_id id) {
    AnyEntity thing;
    const World *world = match->prediction.world;
    const Installed *sort = view_show(match, id, &thing.entity, sizeof thing, &(bool){0})
                                ? thing_sort(world, (const Thing *)&thing)
                                : NULL;
    if (!sort) return;
    push_part(lua, world, sort, &thing);
    lua_setfield(lua, -2, "state");
}

static int finds(lua_State *lua) {
    static const gn_kind KINDS[] = {GN_KIND_THING, GN_KIND_PLATFORM};
    static gn_id ids[ENTITIES_PER_KIND_MAX];
    const gn_client *client = check_guest(lua, 1)->client;
    const char *name = check_text(lua, 2, 1, NODE_NAME_MAX);
    for (size_t kind = 0; kind < COUNT_OF(KINDS); kind++) {
        for (size_t i = 0, count = gn_client_list(client, KINDS[kind], ids, COUNT_OF(ids)); i < count; i++) {
            gn_body body = {sizeof body};
            if (!gn_client_get_body(client, ids[i], &body) ||
                (strcmp(body.name, name) != 0 && strcmp(body.sort, name) != 0))
                continue;
            lua_newtable(lua);
            put_vector(lua, "position", vec3(body.position.x, body.position.y, body.position.z));
            lua_pushboolean(lua, !(body.flags & GN_BODY_HIDDEN));
            lua_setfield(lua, -2, "present");
            if (body.flags & GN_BODY_CARRIED) put_integer(lua, "carrier", (lua_Integer)body.owner);
            if (body.kind == GN_KIND_THING) put_thing_state(lua, client->match, body.id);
            return 1;
        }
    }
    lua_pushnil(lua);
    return 1;
}

static int events(lua_State *lua) {
    luaL_checkudata(lua, 1, TESTER_TYPE);
    check_event_type(lua, 2);
    lua_getiuservalue(lua, 1, 1);
    return filter(lua, 2);
}

static int shown(lua_State *lua) {
    const gn_client *client = check_guest(lua, 1)->client;
    const char *name = luaL_checkstring(lua, 2);
    gn_value value = {sizeof value};
    if (!gn_client_get_value(client, gn_client_player_id(client), name, &value) &&
        !gn_client_get_value(client, 0, name, &value))
        lua_pushnil(lua);
    else if (value.type == GN_VALUE_TEXT)
        lua_pushstring(lua, value.text);
    else if (value.type == GN_VALUE_POINT)
        vector_push(lua, vec3(value.point.x, value.point.y, value.point.z));
    else
        number_push(lua, value.number);
    return 1;
}

static int say(lua_State *lua) {
    lua_pushboolean(lua, gn_client_say(check_guest(lua, 1)->client, luaL_checkstring(lua, 2)));
    return 1;
}

static int send(lua_State *lua) {
    lua_pushboolean(lua, gn_client_send(check_guest(lua, 1)->client, luaL_checkstring(lua, 2),
                                        luaL_optstring(lua, 3, "")));
    return 1;
}

static int leave(lua_State *lua) {
    guest_leave(check_guest(lua, 1));
    ((Tester *)lua_touserdata(lua, 1))->guest = NULL;
    return 0;
}

// In the order of TESTER_API.
enum { ID, SERVER, CLIENT, CORRECTIONS, MISMATCHES, MISMATCHED_FIELD, CLOSED };

static const ApiMember TESTER_API[] = {
    {"id", "integer", "As events have it in `player` and `subject`"},
    {"server", "PlayerState", "As the server has them now"},
    {"client", "PlayerState", "As their own client draws them"},
    {"corrections", "integer", "Since `join`, `teleport` or `set` returned"},
    {"mismatches", "integer", "Those of them that no late input and no other player explains"},
    {"mismatched_field", "string?", "What differed in the last mismatch, such as `dash.wait`"},
    {"closed", "string?", "Why their connection ended, if it has"},
    {"press", "fun(self: Tester, ...: string|integer)",
     "Taps buttons for one tick. 1 to 7 are the spare ones", press},
    {"hold", "fun(self: Tester, ...: string|integer)", "Keeps them down", hold},
    {"release", "fun(self: Tester, ...: string|integer)", "Lets them go", release},
    {"move", "fun(self: Tester, right: number, forward: number)", "Sets the stick, from -1 to 1", move},
    {"aim", "fun(self: Tester, yaw: number, pitch?: number)", "In degrees", aim},
    {"aim_at", "fun(self: Tester, point: Vector)", "From where their client draws them", aim_at},
    {"teleport", "fun(self: Tester, position: Vector)", "Moves them, and runs until their client has heard",
     teleport},
    {"set", "fun(self: Tester, field: string, value: any)",
     "The same for a field, such as `health` or `dash.wait`", set},
    {"arm", "fun(self: Tester, weapon: string, rounds?: integer)", "The same, to put a weapon in their hand",
     give},
    {"sees", "fun(self: Tester, other: Tester): PlayerState?", "Another, as this one's client draws them",
     sees},
    {"finds",
     "fun(self: Tester, name: string): {position: Vector, present: boolean, carrier: integer?, state: "
     "table?}?",
     "A thing or a platform by its name or its kind, as their client draws it: `position`, `present`, "
     "`carrier` and `state`",
     finds},
    {"events", "fun(self: Tester, type?: string, name?: string): Event[]",
     "All that their client has given, or those of one type and name", events},
    {"shown", "fun(self: Tester, name: string): any",
     "A value that the mode shows: their own, or else the room's", shown},
    {"say", "fun(self: Tester, text: string): boolean", "Sends a chat line", say},
    {"send", "fun(self: Tester, name: string, text?: string): boolean", "Sends the mode a message", send},
    {"leave", "fun(self: Tester)", "Ends their visit", leave},
    {0},
};

static int get_member(lua_State *lua) {
    int member = check_member(lua, 2, TESTER_API, "member");
    if (TESTER_API[member].function) {
        lua_pushcfunction(lua, TESTER_API[member].function);
        return 1;
    }
    const Guest *guest = check_guest(lua, 1);
    const World *world = guest->match->world;
    gn_stats stats = guest_stats(guest), settled = ((const Tester *)lua_touserdata(lua, 1))->settled;
    switch (member) {
    case ID: lua_pushinteger(lua, (lua_Integer)gn_client_player_id(guest->client)); break;
    case SERVER: push_state(lua, world, check_server_player(lua), world_moment(world, 0), true); break;
    case CLIENT: return push_seen(lua, guest, gn_client_player_id(guest->client));
    case CORRECTIONS: lua_pushinteger(lua, (lua_Integer)(stats.corrections - settled.corrections)); break;
    case MISMATCHES:
        lua_pushinteger(lua, (lua_Integer)(stats.corrections_mismatch - settled.corrections_mismatch));
        break;
    case MISMATCHED_FIELD:
        lua_pushstring(lua, stats.corrections_mismatch > settled.corrections_mismatch ? stats.mismatched_field
                                                                                      : NULL);
        break;
    default:
        lua_pushstring(lua, gn_client_state(guest->client) == GN_STATE_CLOSED
                                ? gn_client_status_text(guest->client)
                                : NULL);
    }
    return 1;
}

// ---- The globals

static const ApiMember JOIN_API[] = {
    {"name", "string?", "Also their id"},
    {"ping", "number?", "The round trip, in milliseconds"},
    {"jitter", "number?", "In milliseconds"},
    {"loss", "number?", "In percent"},
    {"bot", "string?",
     "A behaviour of `grapnel-bots`, which then has the controls. `play` follows `bot.lua`, and `mash` tries "
     "every button"},
    {0},
};

static const ApiMember TEST_OPTIONS_API[] = {
    {"level", "string?", "A built-in name, or a file in the game's folder"},
    {"mode", "string?", "The same"},
    {"tuning", "table?", "Up to 16 keys, on top of the game's"},
    {"mode_settings", "table?", "In place of the config's"},
    {"fill", "integer?", "As `--fill`. Tests have no bots but for this and the mode's own"},
    {"seed", "integer?", "For the network and the bots"},
    {0},
};

// Nil becomes an empty table.
static void check_options(lua_State *lua, int index, const ApiMember *options) {
    if (lua_isnil(lua, index)) {
        lua_newtable(lua);
        lua_replace(lua, index);
    }
    luaL_checktype(lua, index, LUA_TTABLE);
    for (lua_pushnil(lua); lua_next(lua, index); lua_pop(lua, 1))
        check_member(lua, -2, options, "option");
}

static double number_option(lua_State *lua, const char *name, double max) {
    return lua_getfield(lua, 1, name) == LUA_TNIL ? 0 : check_number(lua, -1, 0, max);
}

static int join(lua_State *lua) {
    FakeMatch *match = check_match(lua);
    lua_settop(lua, 1);
    check_options(lua, 1, JOIN_API);
    LinkConditions link = link_of(number_option(lua, "ping", PING_MAX),
                                  number_option(lua, "jitter", PING_MAX), number_option(lua, "loss", 50));
    int behavior =
        lua_getfield(lua, 1, "bot") == LUA_TNIL ? -1 : check_choice(lua, -1, BEHAVIOR_NAMES, "behaviour");
    const char *name = lua_getfield(lua, 1, "name") == LUA_TNIL
                           ? lua_pushfstring(lua, "player %d", (int)match->guest_count + 1)
                           : check_text(lua, -1, 1, PLAYER_NAME_MAX);
    if (match->guest_count + 1 == GUESTS_MAX) script_error(lua, "a test may have %d players", GUESTS_MAX - 1);
    Guest *guest =
        fake_match_join(match, link, &(gn_client_options){sizeof(gn_client_options), .name = name});
    Tester *tester = lua_newuserdatauv(lua, sizeof *tester, 1);
    *tester = (Tester){guest};
    luaL_setmetatable(lua, TESTER_TYPE);
    lua_newtable(lua);
    lua_setiuservalue(lua, -2, 1);
    lua_getfield(lua, LUA_REGISTRYINDEX, TESTERS);
    lua_pushvalue(lua, -2);
    append(lua);
    while (gn_client_state(guest->client) < GN_STATE_PLAYING)
        pass_time(lua, match->world->dt);
    if (!gn_client_player_id(guest->client))
        script_error(lua, "%s did not get in: %s", name, gn_client_status_text(guest->client));
    guest->controls.yaw = prediction_player(&guest->client->match->prediction)->aim_yaw;
    pass_time(lua, 0.75 + 4 * link.delay); // for the clocks to settle
    if (behavior >= 0)
        guest->bot =
            bot_create(guest->client, (Behavior)behavior, &match->playbook, random_next(&match->random));
    tester->settled = guest_stats(guest);
    return 1;
}

static int run(lua_State *lua) {
    pass_time(lua, max_of(check_number(lua, 1, 0, SECONDS_MAX), check_match(lua)->world->dt));
    return 0;
}

static int run_until(lua_State *lua) {
    const FakeMatch *match = check_match(lua);
    luaL_checktype(lua, 1, LUA_TFUNCTION);
    double seconds = lua_isnoneornil(lua, 2) ? 10 : check_number(lua, 2, 0, SECONDS_MAX), start = match->now;
    for (;; lua_pop(lua, 1)) {
        lua_pushvalue(lua, 1);
        lua_call(lua, 0, 1);
        if (lua_toboolean(lua, -1)) break;
        if (match->now - start >= seconds) script_error(lua, "it was still not so after %f s", seconds);
        pass_time(lua, match->world->dt);
    }
    lua_pushnumber(lua, match->now - start);
    return 1;
}

static int expect(lua_State *lua) {
    luaL_checkany(lua, 2);
    lua_settop(lua, 3);
    double tolerance = luaL_optnumber(lua, 3, 0);
    Vec3 found, wanted;
    bool is_met = lua_rawequal(lua, 1, 2);
    if (lua_type(lua, 1) == LUA_TNUMBER && lua_type(lua, 2) == LUA_TNUMBER)
        is_met |= fabs(lua_tonumber(lua, 1) - lua_tonumber(lua, 2)) <= tolerance;
    else if (vector_read(lua, 1, &found) && vector_read(lua, 2, &wanted))
        is_met = vec3_distance(found, wanted) <= tolerance;
    if (is_met) return 0;
    const char *margin = tolerance > 0 ? lua_pushfstring(lua, ", give or take %f", tolerance) : "";
    const char *found_text = luaL_tolstring(lua, 1, NULL);
    script_error(lua, "expected %s%s, found %s", luaL_tolstring(lua, 2, NULL), margin, found_text);
}

static int server_events(lua_State *lua) {
    check_event_type(lua, 1);
    lua_getfield(lua, LUA_REGISTRYINDEX, SERVER_EVENTS);
    return filter(lua, 1);
}

static int emitted(lua_State *lua) {
    check_match(lua);
    lua_getfield(lua, LUA_REGISTRYINDEX, EMITTED);
    return filter(lua, 1);
}

static int test(lua_State *lua) {
    if (rig_of(lua)->match) script_error(lua, "one test cannot be inside another");
    luaL_checkstring(lua, 1);
    luaL_checktype(lua, 2, LUA_TFUNCTION);
    lua_settop(lua, 3);
    check_options(lua, 3, TEST_OPTIONS_API);
    lua_getfield(lua, LUA_REGISTRYINDEX, TESTS);
    lua_newtable(lua);
    for (int i = 1; i <= 3; i++) {
        lua_pushvalue(lua, i);
        lua_rawseti(lua, -2, i);
    }
    append(lua);
    return 0;
}

static const ApiMember GLOBALS_API[] = {
    {"test", "fun(name: string, body: function, options?: TestOptions)",
     "Adds a test, which gets a new match. Any error in the game or the mode fails it", test},
    {"join", "fun(options?: JoinOptions): Tester",
     "Connects a predicting client, and runs until it has played for about a second", join},
    {"run", "fun(seconds: number)", "Lets time pass, for at least one tick", run},
    {"run_until", "fun(is_so: function, seconds?: number): number",
     "Runs until the function returns true, and gives the seconds. It fails after 10 s unless told",
     run_until},
    {"expect", "fun(found: any, wanted: any, tolerance?: number)",
     "Fails unless they are equal, or are numbers or vectors that near", expect},
    {"events", "fun(type?: string, name?: string): Event[]",
     "All that has happened on the server, or those of one type and name", server_events},
    {"emitted", "fun(type?: string): {type: string, data: table}[]",
     "What the mode has emitted, each with `type` and `data`", emitted},
    {0},
};

static const ApiMember EVENT_API[] = {
    {"type", "string", "Such as `cue` or `died`"},
    {"name", "string", "Of a cue, a message, a volume or a speaker"},
    {"text", "string", "Of a chat line or a message"},
    {"weapon", "string", "Of a shot, a wound or a death"},
    {"part", "string", "Of the player whom a shot hit"},
    {"reason", "string", "Such as `out_of_range`"},
    {"player", "integer", "An `id`, or 0"},
    {"subject", "integer", "The same"},
    {"value", "integer", "Such as the damage of `hurt`"},
    {"point", "Vector", "Where it happened"},
    {0},
};

const ApiClass TEST_API[] = {
    {NULL, NULL, GLOBALS_API},
    {"TestOptions", NULL, TEST_OPTIONS_API},
    {"JoinOptions", NULL, JOIN_API},
    {"Tester", "ann", TESTER_API},
    {"PlayerState", "state", STATE_API},
    {"Event", "event", EVENT_API},
    {0},
};

void test_api_open(lua_State *lua, Rig *rig) {
    *rig = (Rig){lua};
    *(Rig **)lua_getextraspace(lua) = rig;
    lua_setfield(lua, LUA_REGISTRYINDEX, TESTS);
    luaL_newmetatable(lua, TESTER_TYPE);
    lua_pushcfunction(lua, get_member);
    lua_setfield(lua, -2, "__index");
    lua_pushglobaltable(lua);
    api_set_functions(lua, GLOBALS_API, 0);
    lua_pop(lua, 2);
}
