// A room's own bots: their seats, what their script can see and do, and their skill.
#include "support/check.h"

#include <stdlib.h>

#include "bots/room_crew.h"
#include "support/scratch.h"
#include "support/scripted.h"
#include "support/tape.h"

#define WALLED                                                                                               \
    "{\"boxes\": [{\"position\": [0, -1, 0], \"size\": [80, 2, 80]}, {\"position\": [20, 5, 0], \"size\": "  \
    "[1, 10, 80]}],"                                                                                         \
    " \"spawns\": [{\"position\": [0, 0.91, 0]}]}"

typedef struct {
    Scripted *game;
    FakeMatch *match;
    NavigationOrder *order;
    RoomCrew *crew;
    Script script;
    char said[1 << 14], errors[1 << 12];
} Table;

static void take_line(void *context, bool is_error, const char *text) {
    Table *table = context;
    text_append(is_error ? table->errors : table->said, is_error ? sizeof table->errors : sizeof table->said,
                "%s\n", text);
}

static Table *open_table(const char *mode, const char *bot_script, RoomOptions options) {
    Table *table = calloc(1, sizeof *table);
    Error error;
    if (bot_script &&
        !bot_script_load(&table->script, scratch_text("bot.lua", bot_script), (ScriptLog){0}, &error))
        fail_msg("%s", error.message);
    table->game =
        scripted_open(scratch_text("walled.json", WALLED), scratch_text("mode.lua", mode), NULL, &options);
    FakeMatch *match = table->match = table->game->match;
    table->order =
        navigation_order(match->level, digest_hash(&match->compiled.digest), &match->world->tuning, 60);
    table->crew = room_crew_start(
        match->room, &(CrewOptions){table->order, NULL, true, &table->script, {take_line, table}}, 1);
    return table;
}

static void close_table(Table *table) {
    assert_string_equal(table->game->errors, "");
    room_crew_stop(table->crew);
    navigation_order_end(table->order);
    script_free(&table->script);
    scripted_close(table->game);
    free(table);
}

static RoomOptions seats(uint32_t size, uint32_t fill) {
    RoomOptions options = fake_room_options();
    options.size = size;
    options.fill = fill;
    options.bot_skill = BOT_SKILL_USUAL;
    return options;
}

static uint32_t bots_seen(const Guest *guest) {
    gn_id ids[16];
    uint32_t bots = 0;
    for (size_t i = gn_client_list_everyone(guest->client, ids, COUNT_OF(ids)); i-- > 0;) {
        gn_standing standing = {sizeof standing};
        bots += gn_client_get_standing(guest->client, ids[i], &standing) && standing.bot;
    }
    return bots;
}

TEST(bots_come_with_the_first_person_give_up_their_seats_and_their_replay_verifies) {
    Tape tape;
    RoomOptions options = seats(4, 4);
    options.recorder = tape_start(&tape, 900);
    Table *table = open_table("game.on('join', function(p) print('join' .. tostring(p.bot)) end) "
                              "game.on('leave', function(p) print('leave', p.bot) end)",
                              NULL, options);
    fake_match_run(table->match, 1);
    assert_int_equal(room_stats(table->match->room).bots, 0);
    Guest *guests[4];
    for (uint32_t i = 0; i < 4; i++) {
        guests[i] = scripted_join(table->game, "person", 80);
        assert_int_equal(bots_seen(guests[0]), 3 - i);
        assert_int_equal(room_stats(table->match->room).players, i + 1);
    }
    guest_leave(guests[3]);
    fake_match_run(table->match, 5);
    assert_int_equal(bots_seen(guests[0]), 1);
    assert_int_equal(count_in(table->game->printed, "jointrue"), 4);
    assert_int_equal(count_in(table->game->printed, "leave"), 4);
    for (uint32_t i = 0; i < 3; i++)
        guest_leave(guests[i]);
    fake_match_run(table->match, 1);
    assert_true(room_is_empty(table->match->room));
    close_table(table);
    assert_int_equal(tape_verify(&tape.files[0]).verdict, VERDICT_SAME);
    tape_free(&tape);
}

TEST(a_mode_adds_and_kicks_a_bot_which_leaves_no_record) {
    Table *table = open_table("local bot = game.add_bot { name = 'Ada', skill = 1 } bot.team = 2\n"
                              "assert(game.add_bot() and not game.add_bot())\n"
                              "game.on('join', function(p) records.add('wins/' .. p.id, 3, function(n) "
                              "print(p.name .. n .. p.team) end) end)\n"
                              "game.after(1, function() bot:kick() records.list('', 'key', 9, function(all) "
                              "print('kept' .. #all) end) end)\n"
                              "game.after(2, function() print('left' .. #game.players()) end)",
                              NULL, seats(2, 0));
    fake_match_run(table->match, 3);
    assert_string_equal(table->game->printed, "Ada32\nBot 230\nkept0\nleft1\n");
    scripted_change_level(table->game, "playground"); // whose run adds its own two
    assert_int_equal(room_stats(table->match->room).bots, 2);
    close_table(table);
}

TEST(a_script_sees_only_what_is_in_sight_and_only_after_its_reaction_time) {
    static const struct {
        const char *place;
        bool is_seen;
    } CASES[] = {
        {"0, 0.91, -30", true}, {"30, 0.91, -30", false}, {"0, 0.91, 30", false}, {"0, 0.91, 5", true}};

    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        char mode[200] = "";
        text_append(mode, sizeof mode, "game.add_bot { skill = 0 } game.add_bot():teleport(vec(%s))",
                    CASES[i].place);
        Table *table = open_table(
            mode, "function think(bot) if bot.number == 1 and bot:enemy() then print('seen') end end",
            seats(2, 0));
        fake_match_run(table->match, 0.7);
        assert_string_equal(table->said, "");
        fake_match_run(table->match, 0.5);
        assert_int_equal(table->said[0] != 0, CASES[i].is_seen);
        close_table(table);
    }
}

static uint32_t hits_at(double skill) {
    char mode[400] = "";
    text_append(mode, sizeof mode,
                "game.add_bot { skill = %g }.team = 1 local target = game.add_bot() target.team = 2 "
                "target:teleport(vec(0, 0.91, -17))\n"
                "game.on('hit', function(p, _, _, weapon) p.health = 100 if weapon == 'gun' then "
                "game.emit('hit') end end)",
                skill);
    Table *table = open_table(
        mode,
        "function think(bot) if bot.team == 1 then bot:fight(bot:enemy()) bot:go_to(vec(0, 1, 0)) end end",
        seats(2, 0));
    fake_match_run(table->match, 20);
    uint32_t hits = count_in(table->game->emitted, "hit");
    close_table(table);
    return hits;
}

TEST(skill_decides_how_often_a_bot_hits) {
    uint32_t poor = hits_at(0), usual = hits_at(0.5), best = hits_at(1);
    if (!(poor > 0 && usual > 2 * poor && best > 1.5 * usual))
        fail_msg("the hits were %u, %u and %u", poor, usual, best);
}

TEST(presses_holds_and_messages_reach_the_mode) {
    Table *table = open_table(
        "local bot = game.add_bot() game.on('press', function(_, n) print(n) end)\n"
        "game.on('message', function(_, name, text) print(name .. text .. tostring(bot:holds(2))) end)",
        "function think(bot) bot.data.n = (bot.data.n or 0) + 1 bot:hold(2)\n"
        "if bot.data.n <= 2 then bot:press(1) elseif bot.data.n == 3 then bot:send('buy', 'x') end end",
        seats(1, 0));
    fake_match_run(table->match, 2);
    assert_string_equal(table->game->printed, "1\n2\n1\nbuyxtrue\n");
    close_table(table);
}

TEST(a_broken_script_is_named_once_and_its_bots_play_on) {
    static const char *const CASES[][2] = {{"function think(bot)\nbot:go_too(1) end", "bot.lua:2: "},
                                           {"function think(bot)\nwhile true do end end", "over the budget"},
                                           {"function think(bot) bot:press('dahs') end", "dahs"}};
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        Table *table =
            open_table("game.add_bot() game.show('goal', vec(-10, 1, -10))", CASES[i][0], seats(1, 0));
        fake_match_run(table->match, 4);
        assert_contains(table->errors, CASES[i][1]);
        assert_int_equal(count_in(table->errors, "\n"), 1);
        assert_near(world_slot(table->match->world, KIND_PLAYER, 0)->position.x, -10, 0.5);
        close_table(table);
    }
    Script script;
    Error error;
    assert_false(bot_script_load(&script, scratch_text("bot.lua", "local function think() end"),
                                 (ScriptLog){0}, &error));
    assert_contains(error.message, "global function think(bot)");
    script_free(&script);
}

TEST(a_point_costs_its_player_no_correction) {
    Table *table = open_table("game.every(0.01, function() for _, p in ipairs(game.players()) do p.score = "
                              "math.min(p.score + 1, 400) end end)",
                              NULL, seats(2, 0));
    Guest *guest = scripted_join(table->game, "ada", 150);
    fake_match_run(table->match, 5);
    gn_player player = {sizeof player};
    assert_true(gn_client_get_player(guest->client, gn_client_player_id(guest->client), &player));
    assert_int_equal(player.score, 400);
    assert_int_equal(guest_stats(guest).corrections, 0);
    close_table(table);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bots_come_with_the_first_person_give_up_their_seats_and_their_replay_verifies),
        cmocka_unit_test(a_mode_adds_and_kicks_a_bot_which_leaves_no_record),
        cmocka_unit_test(a_script_sees_only_what_is_in_sight_and_only_after_its_reaction_time),
        cmocka_unit_test(skill_decides_how_often_a_bot_hits),
        cmocka_unit_test(presses_holds_and_messages_reach_the_mode),
        cmocka_unit_test(a_broken_script_is_named_once_and_its_bots_play_on),
        cmocka_unit_test(a_point_costs_its_player_no_correction),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
