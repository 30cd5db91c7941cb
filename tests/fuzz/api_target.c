// All that game.lua's hooks, a mode and bot.lua can call, with any arguments. The first byte chooses the
// script, and api_caller.lua spends the rest.
#include <assert.h>
#include <stdlib.h>

#include "bots/room_crew.h"
#include "fuzz/targets.h"
#include "fuzz/yard.h"
#include "sim/local_mode.h"
#include "support/games.h"
#include "support/tape.h"

enum { API_GAME, API_MODE, API_BOT, API_COUNT };

enum { SPENT_BYTES_MAX = 2048, TICK_RATE = 20 };

static const unsigned char CALLER[] = {
#include "api_caller.lua.inc"
    0};

#define ARENA SOURCE_DIR "/server/games/arena/"

static const struct {
    const ApiClass *classes;
    const char *script;
} APIS[API_COUNT] = {
    {GAME_API, "local function try(f) return true, f() end\n"
               "local function at(self) self.turn = self.turn + 1 return self.turn // 1 * 55 % #BYTES end\n"
               "ability('a', {state = {turn = 0, v = vec(0, 0, 0)}, shown = {'v'},\n"
               "  before_move = function(self, ...) spend(at(self), {...}, try) end,\n"
               "  after_move = function(self, player) spend(at(self), {player, self}, try) end})"},
    {MODE_API,
     "local at = 0\n"
     "game.every(0, function()\n"
     "  local things = game.things()\n"
     "  spend(at, {game, game, records, json, game.platform('door'), things[at % (#things + 1)] or game,\n"
     "             table.unpack(game.players())}, pcall)\n"
     "  at = at + 55 end)"},
    {BOT_API, "local at = 0 function think(bot) spend(at, {bot}, pcall) at = at + 55 end"},
};

static const char *arena_source(void) {
    static Bytes source;
    if (!source.data && !file_read(ARENA "game.lua", MEBIBYTE, &source, &(Error){0})) abort();
    return source.data;
}

// For free() to end.
static char *write_script(int api, const uint8_t *bytes, size_t size) {
    char *text;
    FILE *out = open_memstream(&text, &(size_t){0});
    fputs("local NAMES = {{1, 2}", out);
    for (const ApiClass *type = APIS[api].classes; type->members; type++) {
        if (!type->name || strstr(type->name, "Options")) continue;
        fputs(", {", out);
        for (const ApiMember *member = type->members; member->name; member++)
            fprintf(out, "'%s', ", member->name);
        fputs("}", out);
    }
    fputs("}\nlocal BYTES = {0", out);
    for (size_t i = 0; i < size && i < SPENT_BYTES_MAX; i++)
        fprintf(out, ",%u", bytes[i]);
    fprintf(out, "}\nlocal spend = (function() %s end)()\n%s\n%s", CALLER, APIS[api].script,
            api == API_GAME ? arena_source() : "");
    fclose(out);
    return text;
}

static void check_line(void *context, bool is_error, const char *text) {
    (void)context, (void)is_error;
    assert(!strstr(text, "(null)"));
}

static void check_request(void *context, const RulesRequest *request) {
    (void)context;
    assert(strlen(request->json) <= RULES_JSON_BYTES_MAX);
}

static void check_tick(FakeMatch *match) {
    local_mode_tick(match->data);
    require_finite_world(match->world);
}

// Both the client and the replay must keep up with whatever the script did.
static void play(const Ruleset *game, const Script *mode_script, const Script *bot_script) {
    static Level *level;
    static CompiledLevel compiled;
    static NavigationOrder *order;
    static Tuning stock;
    Tuning tuning = tuning_default(game);
    if (!level) {
        level = fake_level_open(ARENA "yard.json", &tuning);
        if (!level_encode(level, &compiled)) abort();
        stock = stock_tuning();
        order = navigation_order(level, digest_hash(&compiled.digest), &stock, TICK_RATE);
    }
    Tape tape;
    RoomOptions options = {.level = level,
                           &compiled,
                           tuning,
                           4,
                           TICK_RATE,
                           TICK_RATE,
                           0.35,
                           .recorder = tape_start(&tape, 900),
                           .fill = 2};
    FakeMatch *match = fake_match_start(&options, 1);
    LocalMode mode;
    Error error;
    if (!local_mode_open(&mode, (RulesHost){NULL, check_request, check_line}, &error) ||
        (mode_script && !local_mode_start(&mode, match->room, mode_script, "yard.json", &error)))
        abort();
    RoomCrew *crew =
        room_crew_start(match->room, &(CrewOptions){order, NULL, true, bot_script, {check_line}}, 1);
    match->data = &mode;
    match->after_tick = check_tick;
    Guest *guest = fake_match_add_bot(match, link_of(50, 0, 0), BEHAVIOR_MASH, CHEAT_NONE);
    fake_match_run(match, 1.5);
    assert(guest_stats(guest).malformed == 0);
    local_mode_close(&mode);
    room_crew_stop(crew);
    fake_match_stop(match);
    for (uint32_t i = 0; i < tape.file_count; i++)
        assert(tape_verify(&tape.files[i]).verdict == VERDICT_SAME);
    tape_free(&tape);
}

static bool run(const uint8_t *bytes, size_t size) {
    static Ruleset *arena;
    if (size == 0) return false;
    if (!arena) arena = game_of(arena_source());
    int api = bytes[0] % API_COUNT;
    char *source = write_script(api, bytes + 1, size - 1);
    Script script = {"fuzzed.lua", .source = {source, strlen(source)}, .settings = {(char[]){"{}"}, 2}};
    Ruleset *game = api == API_GAME ? game_of(source) : NULL;
    play(game ? game : arena, api == API_MODE ? &script : NULL, api == API_BOT ? &script : NULL);
    ruleset_destroy(game);
    free(source);
    return true;
}

static void make_seeds(SeedSink sink) {
    Random random = {1};
    for (uint32_t seed = 0; seed < 2 * API_COUNT; seed++) {
        uint8_t bytes[SPENT_BYTES_MAX] = {(uint8_t)seed};
        for (size_t i = 1; i < sizeof bytes; i++)
            bytes[i] = (uint8_t)random_next(&random);
        sink.take(sink.context, bytes, sizeof bytes);
    }
}

const FuzzTarget API_TARGET = {"api", run, make_seeds};
