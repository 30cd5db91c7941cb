// A script that is wrong, or runs away, costs its room one error.
#include "support/check.h"

#include <lualib.h>
#include <stdlib.h>

#include "base/text.h"
#include "rules/rules_state.h"
#include "script/pattern_cost.h"
#include "support/scratch.h"
#include "support/scripted.h"

// The code is line 2, in a handler. Left alone, each that is about time would take from seconds to for ever.
// One that the budget misses meets the watchdog instead, which gives another error and ends the script.
static void assert_fails(const char *code, const char *expected) {
    char source[1024] = "";
    text_append(source, sizeof source,
                "game.after(1, function() print('alive') end)\ngame.on('admin', function() %s end)", code);
    Scripted *game = scripted_yard(source, NULL);
    rules_tell(game->rules, "go", "null");
    fake_match_run(game->match, 1.1);
    if (strncmp(game->errors, "test.lua:2: ", strlen("test.lua:2: ")) != 0 ||
        !strstr(game->errors, expected) || count_in(game->errors, "\n") != 1 ||
        strcmp(game->printed, "alive\n") != 0)
        fail_msg("%s\ngave: %s", code, game->errors);

    scripted_close(game);
}

TEST(nothing_escapes_the_budget) {
    static const char *const RUNAWAYS[] = {
        "while true do end",
        "while true do pcall(function() while true do end end) end",
        "return pcall(function() while true do end end)",
        "local function f() pcall(f) pcall(f) end f()",
        "local function f() ::a:: goto a end local x <close> = setmetatable({}, { __close = f }) f()",
        "string.rep('', 1 << 60)",
        "string.rep('x', 1 << 30)",
        "local s = ('a'):rep(40) s:find(('a*'):rep(30) .. 'b')",
        "local s = ('a'):rep(60000) s:match('(.-)(.-)(.-)b')",
        "local s = ('a'):rep(60000) s:gsub('.-b', '')",
        "local s = ('('):rep(60000) for _ in s:gmatch('%b()') do end",
        "local s = ('a'):rep(60000) s:find('(a*)%1%1b')",
        "local s = ('a'):rep(60000) while true do s:find(s:sub(30000) .. 'b', 1, true) end",
        "local s = ('a'):rep(60000) s:gsub('', ('%0'):rep(30000))",
        "table.move({}, 1, 1 << 60, 2)",
        "table.move({}, math.mininteger, -2, 1)",
        "table.concat(setmetatable({}, { __index = type }), '', 1, 1 << 60)",
        "table.unpack({}, 1, 900000)",
        "local t = {} for i = 50, 0, -1 do t[1 << i] = 1 end while true do table.insert(t, 1, 0) end",
        "local s, t = ('\\0'):rep(60000), {} for i = 1, 9000 do t[i] = s end table.sort(t)",
        "local t = {} for i = 1, 60000 do t[i] = -i end table.sort(t, rawequal)",
        "local a, b = ('\\0'):rep(60000), ('\\0'):rep(60000) while a <= b do end",
        "local s = ('a'):rep(60000) while true do utf8.len(s) end",
        "local s = ('a'):rep(60000) while true do pcall(function() return s .. s end) end",
        "while true do game.ray({ 0, 5, 0 }, { 900, 5, 0 }) end",
        "while true do game.remove(game.spawn('crate', { 0, 5, 0 })) end",
    };
    for (size_t i = 0; i < COUNT_OF(RUNAWAYS); i++)
        assert_fails(RUNAWAYS[i], "stopped: over the budget");
}

TEST(mistakes_are_named_with_their_line) {
    static const char *const CASES[][2] = {
        {"local s = 'x' while true do s = s .. s end", "one string 64 KiB"},
        {"setmetatable({}, { __gc = print })", "may not use __gc"},
        {"setmetatable({}, { __mode = 'k' })", "may not use __mode"},
        {"table.insert(setmetatable({}, { __len = function() return 1 << 60 end }), 1, 1)", "__len"},
        {"error(setmetatable({}, { __tostring = function() while true do end end }))", "not a text"},
        {"error('bare', 0)", "bare"},
        {"game.on('jion', print)", "did you mean \"join\""},
        {"game.tune { rope = { max_lenght = 1 } }", "rope.max_length"},
        {"game.tune { gravity = -1 }", "gravity takes a number from 0"},
        {"game.spawn('crate', { 0, 0 / 0, 0 })", "each number from -16384.0 to 16384.0"},
        {"game.spawn('crate', 5)", "expected a vector"},
        {"local t = {} t.t = t game.emit('loop', t)", "inside themselves"},
        {"local t = {} for i = 1, 15 do t = { t, t, t, t, t, t } end game.emit('wide', t)",
         "over the limit of 4096"},
        {"game.emit('mixed', { 1, a = 2 })", "neither a list"},
        {"game.emit('gaps', { 1, nil, 3 })", "gaps"},
        {"records.set('\\xff', 1)", "UTF-8"},
        {"records.set('k', { { ['\\xfe'] = 1, ['\\xff'] = 2 } })", "a key that is not UTF-8"},
        {"records.set('k', { id = 76561198000000001 })", "use a text"},
        {"game.emit('e', -(1 << 53))", "use a text"},
        {"assert(json.decode('[{\"id\": 9007199254740993}]'))", "use a text"},
        {"assert(json.decode([[\"admin\\u0000x\"]]))", "not JSON"},
        {"assert(json.decode('\"\\xff\"'))", "not JSON"},
        {"error('is ' .. json.decode(json.encode((1 << 53) - 1)))", "is 9007199254740991"},
        {"for i = 1, 33 do game.show('v' .. i, i) end", "at most 32 values"},
        {"game.change_level('../secret.json')", "in or under the script's folder"},
        {"game.change_level('/etc/level.json')", "in or under the script's folder"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++)
        assert_fails(CASES[i][0], CASES[i][1]);
}

TEST(memory_that_is_kept_runs_out_and_comes_back) {
    Scripted *game =
        scripted_yard("local hoard, pad = {}, ('x'):rep(60000)\n"
                      "game.every(0, function() for i = 1, 4 do hoard[#hoard + 1] = pad .. i end end)\n"
                      "game.after(1.4, function() local count = #hoard hoard = {} print(count) end)",
                      NULL);
    fake_match_run(game->match, 2.1);
    assert_non_null(strstr(game->errors, "test.lua:2: out of memory"));
    assert_in_range(strtol(game->printed, NULL, 10), 250, SANDBOX_BYTES_MAX / 60000);
    scripted_close(game);
}

TEST(errors_are_logged_at_a_bounded_rate_and_starve_nothing) {
    Scripted *game = scripted_yard("game.every(0, function() error('again') end)\n"
                                   "game.every(1, function() while true do end end)\n"
                                   "game.on('join', function(p) p.data.x = 1 print(p.name) p.x = 1 end)",
                                   NULL);
    Guest *ada = scripted_join(game, "ada", 20);
    fake_match_run(game->match, 20 - game->match->now);
    assert_int_equal(count_in(game->errors, "\n"), 8);
    assert_int_equal(count_in(game->errors, "errors that were not logged"), 3);
    assert_string_equal(game->printed, "ada\n");
    assert_int_equal(gn_client_state(ada->client), GN_STATE_PLAYING);
    scripted_close(game);
}

TEST(a_line_is_kept_from_the_room_unless_its_filter_ran_and_floods_starve_only_their_sender) {
    Scripted *game = scripted_yard("game.on('message', function() while true do end end)\n"
                                   "game.on('chat', function(_, text) assert(text ~= 'odd') end)\n"
                                   "game.on('admin', print)",
                                   NULL);
    const char *const names[] = {"ada", "bo", "cy"};
    Guest *guests[COUNT_OF(names)];
    for (size_t i = 0; i < COUNT_OF(names); i++)
        guests[i] = scripted_join(game, names[i], 20);
    const Referee *referee = game->match->room->referee;
    Player *ada = guest_player(guests[0]), *bo = guest_player(guests[1]), *cy = guest_player(guests[2]);
    referee->chat(referee->context, ada, "odd");
    referee->chat(referee->context, ada, "hello");
    fake_match_run(game->match, 0.2);
    assert_int_equal(guest_take_events(guests[1], "chat", NULL), 1);
    for (int i = 0; i < 40; i++)
        referee->message(referee->context, ada, &(ModeMessage){0});
    referee->chat(referee->context, ada, "behind my own flood");
    referee->message(referee->context, bo, &(ModeMessage){0});
    referee->chat(referee->context, cy, "hello");
    rules_tell(game->rules, "heard", "1");
    fake_match_run(game->match, 0.5);
    assert_string_equal(game->printed, "heard 1\n");
    assert_int_equal(guest_take_events(guests[1], "chat", NULL), 1);
    fake_match_run(game->match, 20);
    assert_int_equal(guest_take_events(guests[1], "chat", NULL), 1);
    assert_false(rules_are_suspended(game->rules));
    scripted_close(game);
}

TEST(timers_wait_their_turn_and_starve_no_event) {
    Scripted *game =
        scripted_yard("game.on('death', function() print('death') end)\n"
                      "game.on('admin', function() for i = 1, 4 do game.after(0, function()\n"
                      "  print(i) if i == 2 then game.players()[1]:hurt(5000) end while true do end\n"
                      "end) end end)",
                      NULL);
    scripted_join(game, "ada", 20);
    rules_tell(game->rules, "go", "null");
    fake_match_run(game->match, 0.2);
    assert_string_equal(game->printed, "1\n2\ndeath\n3\n4\n");
    scripted_close(game);
}

TEST(a_handler_that_causes_its_own_event_ends_with_the_tick) {
    Scripted *game = scripted_yard("game.on('spawn', function(p) p:respawn() end)", NULL);
    assert_int_equal(gn_client_state(scripted_join(game, "ada", 20)->client), GN_STATE_PLAYING);
    scripted_close(game);
}

TEST(a_script_has_only_these_globals_and_ordinary_patterns_work) {
    Scripted *game = scripted_yard(
        "local names = {} for name in pairs(_G) do names[#names + 1] = name end table.sort(names)\n"
        "print(table.concat(names, ' '), string.dump, ('').dump)\n"
        "local line = ('word '):rep(150)\n"
        "print(('/give ada  10 gold'):match('^/(%w+)%s+(%S+)%s*(.-)%s*$'))\n"
        "print(select(2, line:gsub('%f[%a]%a+', string.upper)), ('say \"hi\" (a(b))'):match('([\"\\']).-%1 "
        "(%b())'))\n"
        "print(('a.b'):find('.', 1, true), ('x]-'):match('[]x]+[a-]'), pcall(string.find, 'a', '[a'))",
        NULL);
    assert_string_equal(
        game->printed,
        "_G _VERSION assert error game getmetatable ipairs json math next pairs pcall print rawequal "
        "rawget rawlen rawset records require select setmetatable string table tonumber tostring type utf8 "
        "vec nil nil\n"
        "give ada 10 gold\n150 \" (a(b))\n2 x]- false malformed pattern (missing ']')\n");
    scripted_close(game);
}

// If it saw a match where Lua sees none, the count would stop where Lua goes on. Only after a match does a
// search for every match cost more than a search for the first.
TEST(the_cost_of_a_pattern_follows_the_search_that_lua_makes) {
    static const char *const PARTS[] = {"a",    "b",       ".",    "%a",   "%A", "%d", "%(", "[ab]",
                                        "[^a]", "[a-c%d]", "[]a]", "[a-]", "*",  "+",  "-",  "?",
                                        "%b()", "%f[%a]",  "()",   "$",    "^",  "%"};
    lua_State *lua = luaL_newstate();
    luaL_requiref(lua, "string", luaopen_string, true);
    Random random = {1};
    int matches = 0;
    for (int round = 0; round < 20000; round++) {
        char pattern[64] = "a", text[400] = "";
        for (uint32_t i = random_below(&random, 5); i > 0; i--)
            text_append(pattern, sizeof pattern, "%s", PARTS[random_below(&random, COUNT_OF(PARTS))]);
        for (int i = 0; i < 6; i++)
            text[i] = "aab1(])-"[random_below(&random, 8)];
        lua_settop(lua, 1);
        lua_getfield(lua, 1, "find");
        lua_pushstring(lua, text);
        lua_pushstring(lua, pattern);
        int status = lua_pcall(lua, 2, 1, 0);
        Search search = {text, pattern, 6, strlen(pattern), 0, true};
        double first = pattern_cost(&search, 1e9);
        search.every = true;
        bool stopped_early = first < pattern_cost(&search, 1e9);
        bool found =
            lua_isinteger(lua, -1) && lua_tointeger(lua, -1) <= 6; // nothing follows one at the very end
        if (status == LUA_OK && stopped_early != found) fail_msg("\"%s\" in \"%s\"", pattern, text);
        matches += stopped_early;
    }
    assert_in_range(matches, 2000, 18000);
    lua_close(lua);
}

TEST(a_script_that_cannot_start_is_refused) {
    static const char *const CASES[][2] = {{"\nlocal = 1", "bad.lua:2: "},
                                           {"\xef\xbb\xbf\r\n\r\nio.open('x')", "bad.lua:3: "},
                                           {"while true do end", "bad.lua:1: stopped"},
                                           {"\x1bLuaT", "bad.lua"}};
    FakeMatch *match = fake_match_open("playground", NULL, 1);
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        Script script;
        Error error;
        assert_false(script_load(&script, scratch_text("bad.lua", CASES[i][0]), (Json){0}, &error) &&
                     rules_check(&match->room->options, &script, "playground", (ScriptLog){0}, &error));
        if (!strstr(error.message, CASES[i][1])) fail_msg("%s", error.message);
        script_free(&script);
    }
    fake_match_destroy(match);
}

// Functions are registered from the annotations' own tables. Values are not.
TEST(the_annotations_have_the_api_and_nothing_else) {
    Scripted *game = scripted_yard("for name in pairs(game) do print('game.' .. name .. ';') end\n"
                                   "for name in pairs(game.level) do print('level.' .. name .. ';') end",
                                   NULL);
    uint32_t count = 0;
    for (const ApiClass *class = MODE_API; class->members; class ++) {
        if (!class->usual || !strstr("game level", class->usual)) continue;
        for (const ApiMember *member = class->members; member->name; member++, count++) {
            char line[64] = "";
            text_append(line, sizeof line, "%s.%s;", class->usual, member->name);
            assert_contains(game->printed, line);
        }
    }
    assert_int_equal(count_in(game->printed, ";"), count);
    scripted_close(game);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nothing_escapes_the_budget),
        cmocka_unit_test(mistakes_are_named_with_their_line),
        cmocka_unit_test(memory_that_is_kept_runs_out_and_comes_back),
        cmocka_unit_test(errors_are_logged_at_a_bounded_rate_and_starve_nothing),
        cmocka_unit_test(
            a_line_is_kept_from_the_room_unless_its_filter_ran_and_floods_starve_only_their_sender),
        cmocka_unit_test(timers_wait_their_turn_and_starve_no_event),
        cmocka_unit_test(a_handler_that_causes_its_own_event_ends_with_the_tick),
        cmocka_unit_test(a_script_has_only_these_globals_and_ordinary_patterns_work),
        cmocka_unit_test(the_cost_of_a_pattern_follows_the_search_that_lua_makes),
        cmocka_unit_test(a_script_that_cannot_start_is_refused),
        cmocka_unit_test(the_annotations_have_the_api_and_nothing_else),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
