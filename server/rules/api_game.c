// The table `game`: the room and its level.
#include "mechanics/shot.h"
#include "rules/convert.h"
#include "rules/rules_state.h"
#include "world/scenery.h"

enum { RAY_INSTRUCTIONS = 100 };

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

// As a shot of that player's would go, if they had fired it in their latest step.
static bool cast_as(lua_State *lua, EntityId source, Ray line, Contact *contact, BodyPart *part) {
    const Rules *rules = rules_of(lua);
    if (rules->world->inputs)
        luaL_error(lua, "a \"damage\" function runs inside the step, so its rays cannot meet players");
    Shot shot = {line.from, line.to, 0, COLLISION_CONTINUOUS_DYNAMIC, .vehicle = source, .is_instant = true};
    const Player *shooter = world_find_kind(rules->world, KIND_PLAYER, source);
    if (shooter) {
        shot.shooter = shooter->entity.id;
        shot.vehicle = shooter->vehicle;
        shot.view_lag = room_input(rules->room, shooter)->view_lag;
    }
    bool found = shot_cast(rules->world, &shot, contact);
    *part = found ? shot_part(rules->world, &shot, contact) : PART_NONE;
    return found;
}

static int ray(lua_State *lua) {
    Ray line = {check_vector(lua, 1, 2 * WORLD_LIMIT), check_vector(lua, 2, 2 * WORLD_LIMIT), 0};
    sandbox_charge(lua, RAY_INSTRUCTIONS);
    Scenery scenery = {
        .world = rules_of(lua)->world, .platforms = true, .traits = TRAIT_HOOKABLE | TRAIT_SOLID};
    Contact contact;
    BodyPart part = PART_NONE;
    bool found = lua_toboolean(lua, 3)
                     ? cast_as(lua, lua_isboolean(lua, 3) ? 0 : check_attacker(lua, 3), line, &contact, &part)
                     : scenery_cast_ray(&scenery, line, &contact);
    if (!found) {
        lua_pushnil(lua);
        return 1;
    }
    lua_newtable(lua);
    put_vector(lua, "point", contact.point);
    put_vector(lua, "normal", contact.normal);
    if (part) put_text(lua, "part", BODY_PART_NAMES[part]);
    push_player(lua, contact.body);
    lua_setfield(lua, -2, "player");
    push_thing(lua, contact.body);
    lua_setfield(lua, -2, "thing");
    return 1;
}

static int tune(lua_State *lua) {
    Rules *rules = rules_of(lua);
    sandbox_charge(lua, TUNING_INSTRUCTIONS);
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
    return say_with_options(lua, NULL, 1);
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

static const ApiMember LEVEL_API[] = {
    {"name", "string", "As it calls itself"},
    {"file", "string", "Its file's name, or its built-in name"},
    {"spawns", "{position: Vector, yaw: number, team: integer}[]", "Each has `position`, `yaw` and `team`"},
    {"volumes", "Volume[]", "Events pass these same tables"},
    {0},
};

static const ApiMember VOLUME_API[] = {
    {"kind", "string", "`trigger`, `checkpoint`, `kill_zone` or `jump_pad`"},
    {"name", "string", "It may be empty"},
    {"position", "Vector", "Its centre"},
    {"size", "Vector", "In metres"},
    {"checkpoint", "integer?", "Its place in the course, from 1"},
    {0},
};

static const ApiMember ROOM_API[] = {
    {"on", "fun(event: string, handler: function?)", "Replaces the event's function. Nil removes it",
     game_on},
    {"after", "fun(seconds: number, callback: function): integer", "Calls it once. Returns a timer",
     game_after},
    {"every", "fun(seconds: number, callback: function): integer",
     "Calls it repeatedly; 0 is every tick. Returns a timer", game_every},
    {"cancel", "fun(timer: integer?)", "Stops a timer. Nil is allowed", game_cancel},
    {"now", "fun(): number", "Seconds since the run began", now},
    {"players", "fun(): Player[]", "A new list of the players", players},
    {"add_bot", "fun(options?: {name: string?, skill: number?}): Player?",
     "Seats a bot for this run, and returns it, or nil if the room is full. `join` follows. `skill` is from "
     "0 to 1",
     game_add_bot},
    {"room", "string", "The room's name"},
    {"settings", "table", "The config's `mode_settings`, as written, or an empty table"},
    {"carry", "table",
     "A table that the room's next run gets, after a level change or a reload. It must fit `json.encode`"},
    {"level", "Level", "The one being played"},
    {"change_level", "fun(level?: string, failed?: fun(nothing: nil, problem: string))",
     "Starts a new run in this room, on a built-in level or a file under the script's folder. Nil is the "
     "same level. On failure, play goes on and the function gets `nil, problem`",
     game_change_level},
    {"tune", "fun(tuning?: table)",
     "Overrides up to 16 keys, replacing the last call's. With anyone connected, it takes a second", tune},
    {"spawn", "fun(kind: string, position: Vector, yaw?: number, size?: number|Vector): Thing|integer?",
     "Adds a declared thing, a `\"crate\"` or an `\"aircraft\"`; the last two are plain numbers. Returns it, "
     "or nil "
     "beyond 512 extra things, 32 extra crates or one extra aircraft per player's place",
     game_spawn},
    {"remove", "fun(thing: Thing|integer): boolean", "Returns whether it was there", game_remove},
    {"things", "fun(kind?: string): Thing[]|integer[]", "Lists those of a kind, or all declared things",
     game_things},
    {"thing", "fun(name: string): Thing?", "The first that the level gives that name", game_thing},
    {"locate", "fun(thing: Thing|integer): Vector?", "Its position, or nil", game_locate},
    {"node", "fun(name: string): Node?", "The first glTF node of that name, or a level's thing", game_node},
    {"platform", "fun(name: string): Platform", "All that have the name, as one. An unknown name is an error",
     game_platform},
    {"ray",
     "fun(from: Vector, to: Vector, shooter?: Player|Thing|true): {point: Vector, normal: Vector, thing: "
     "Thing|integer?, player: Player?, part: string?}?",
     "The first hit (`point`, `normal` and perhaps `thing`), or nil. With a shooter it passes over them, "
     "meets "
     "what a shot would, where they saw it, and may give `player` and `part`. With `true`, nobody is passed "
     "over",
     ray},
    {"show", "fun(name: string, value: any)",
     "Sets one of the room's values. A text is cut to 100 bytes. Nil removes it", show},
    {"send", "fun(name: string, text?: string|table): boolean",
     "Sends every client a message. A table goes as JSON. Returns false if over the rate", send},
    {"say", "fun(text: string, options?: {team: integer?, speaker: Player?}): boolean",
     "Sends a chat line, cut to 200 bytes, at the same rate. With `team`, only that team gets it. With "
     "`speaker`, it bears "
     "that player's name",
     say},
    {"emit", "fun(type: string, data?: table)", "Emits an event for a backend", game_emit},
    {0},
};

static const ApiMember GLOBALS_API[] = {
    {"game", "Game", "The room"},
    {"records", "Records", "What outlasts the server"},
    {"json", "Json", "Tables as text"},
    {0},
};

const ApiClass MODE_API[] = {
    {NULL, NULL, GLOBALS_API},      {"Game", "game", ROOM_API},
    {"Events", "on", HANDLERS_API}, {"Player", "player", PLAYER_API},
    {"Level", "level", LEVEL_API},  {"Volume", "volume", VOLUME_API},
    {"Thing", "thing", THING_API},  {"Platform", "platform", PLATFORM_API},
    {"Node", "node", NODE_API},     {"Records", "records", RECORDS_API},
    {"Json", "json", JSON_API},     {0},
};

static void push_library(lua_State *lua, const ApiMember *members) {
    lua_newtable(lua);
    api_set_functions(lua, members, 0);
}

void open_game(lua_State *lua) {
    const Rules *rules = rules_of(lua);
    const LevelSource *source = &rules->world->level->source;
    push_library(lua, JSON_API);
    lua_setglobal(lua, "json");
    push_library(lua, RECORDS_API);
    lua_setglobal(lua, "records");
    push_library(lua, ROOM_API);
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
