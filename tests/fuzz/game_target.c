// A game's source, as a client gets it from a stranger's server: loaded, and then predicted.
#include <assert.h>
#include <stdlib.h>

#include "fake/match.h"
#include "fuzz/targets.h"
#include "fuzz/yard.h"
#include "support/games.h"

static void play(const Ruleset *game) {
    static Level *level;
    static CompiledLevel compiled;
    if (!level && !level_encode(level = yard_build(), &compiled)) abort();
    RoomOptions options = {.level = level, &compiled, tuning_default(game), 1, 20, 20, 0.35};
    FakeMatch *match = fake_match_start(&options, 1);
    Guest *guest = fake_match_add_bot(match, link_of(100, 0, 0), BEHAVIOR_MASH, CHEAT_NONE);
    fake_match_run(match, 2);
    require_finite_world(match->world);
    assert(guest_stats(guest).malformed == 0);
    fake_match_stop(match);
}

static bool run(const uint8_t *bytes, size_t size) {
    char problem[GAME_PROBLEM_SIZE];
    Ruleset *game = game_ruleset_from_package(bytes, size, problem);
    require_plain_text(problem, sizeof problem - 1);
    assert(game || problem[0]);
    if (!game) return false;
    play(game);
    ruleset_destroy(game);
    return true;
}

static void deliver(Ruleset *game, SeedSink sink) {
    sink.take(sink.context, game->script->source, game->script->size);
    ruleset_destroy(game);
}

static void make_seeds(SeedSink sink) {
    static const char *const HOOKS[] = {
        "p:push(vec(1e8, 1e8, 1e8)) p.height = math.random(20) p.gravity_scale = -100 p.speed_scale = 100",
        "p:hurt(30.5) p:heal(0.25) p:cue('x') s.v = p:ray(p.position, vec(0, -9, 0)).normal i.held.jump = "
        "true",
        "local t = {} for k = 1, 1e3 do t[k << 40] = k end for k, v in pairs(t) do s.n = v + #next(t) end",
        "s.n = #('a'):rep(99):gsub('(a-)%1', string.upper) + #utf8.char(0x7ff) + #('%q'):format(1 / 0)",
        "local t = {3, 1, 2} table.sort(t, function() return true end) s.n = table.unpack(table.move(t, 1, "
        "3, 2))",
        "local function f(...) return f(1, ...) + 2 ^ 0.5 // 0 end f(select(-1, tostring(s), "
        "tonumber('0x1p4')))",
    };
    static const char FILES[] =
        "game.lua\0local k = require('lib.k') ability('w', {state = {on = true}, after_move = "
        "function(s, _, c) for _, t in ipairs(c) do s.on = t.normal.y > k[1] end end})\0"
        "lib/k.lua\0return {0.5}";
    sink.take(sink.context, (const uint8_t *)FILES, sizeof FILES);
    for (size_t i = 0; i < COUNT_OF(HOOKS); i++) {
        char source[512];
        snprintf(
            source, sizeof source,
            "button('b', {key = 'KeyQ'}) ability('a', {tuning = {t = 1}, state = {n = 0, v = vec(0, 0, 0)}, "
            "shown = {'v'}, before_move = function(s, p, i, dt) %s end})",
            HOOKS[i]);
        deliver(game_of(source), sink);
    }
}

const FuzzTarget GAME_TARGET = {"game", run, make_seeds};
