// Bots play the built-in modes, and the tutorial's game.
#include "support/check.h"

#include "simulation/simulation.h"
#include "support/scripted.h"
#include "support/tape.h"
#include "support/world_hash.h"

static void add_bots(Scripted *game, int count) {
    for (int i = 0; i < count; i++)
        fake_match_add_bot(game->match, link_of(80, 10, 1), BEHAVIOR_MIXED, CHEAT_NONE);
}

static void play_until(Scripted *game, const char *event, uint32_t count, double seconds_max) {
    while (count_in(game->emitted, event) < count && game->match->now < seconds_max)
        fake_match_run(game->match, 0.5);
    assert_string_equal(game->errors, "");
    if (count_in(game->emitted, event) < count) fail_msg("too few of %s in:\n%s", event, game->emitted);
}

static void close_and_verify(Scripted *game, Tape *tape) {
    scripted_close(game);
    Verification result = tape_verify(&tape->files[0]);
    if (result.verdict != VERDICT_SAME) fail_msg("%s", result.account.message);
    tape_free(tape);
}

static RoomOptions recorded(Tape *tape) {
    RoomOptions options = fake_room_options();
    options.size = 8;
    options.recorder = tape_start(tape, 900);
    return options;
}

TEST(bots_race_through_the_checkpoints) {
    static const char *const LEVELS[] = {"playground", "city"};
    for (size_t i = 0; i < COUNT_OF(LEVELS); i++) {
        Tape tape;
        RoomOptions options = recorded(&tape);
        Scripted *game = scripted_open(LEVELS[i], "race", "{\"grace\": 200}", &options);
        add_bots(game, 3);
        const Guest *guest = game->match->guests;
        fake_match_run(game->match, 2);
        Vec3 start = guest_player(guest)->entity.position;
        fake_match_run(game->match, 2);
        assert_true(vec3_distance(guest_player(guest)->entity.position, start) < 0.01);
        assert_string_equal(value_of(guest, 0, "banner").text, "Get ready");
        play_until(game, "race_ended", 1, 300);
        assert_int_equal(count_in(game->emitted, "race_finished"), 3);
        fake_match_run(game->match, 1);
        assert_non_null(strstr(value_of(guest, 0, "banner").text, " wins"));
        assert_non_null(strstr(value_of(guest, 0, "record").text, " s, player "));
        assert_non_null(strstr(value_of(guest, gn_client_player_id(guest->client), "best").text, " s"));
        fake_match_run(game->match, 7);
        assert_true(vec3_distance(guest_player(guest)->entity.position, start) < 0.01);
        close_and_verify(game, &tape);
    }
}

TEST(bots_fight_in_teams_until_the_level_rotates) {
    Tape tape;
    RoomOptions options = recorded(&tape);
    Scripted *game = scripted_open("playground", "deathmatch", "{\"kills\": 4, \"rounds\": 2}", &options);
    add_bots(game, 6);
    play_until(game, "\"winner\"", 2, 300);
    int32_t balance = 0, scores = 0;
    FOR_EACH_GUEST(guest, game->match) {
        balance += guest_player(guest)->team == 1 ? 1 : -1;
        scores += guest_player(guest)->score;
    }
    assert_true(balance == 0 && scores >= 8);
    fake_match_run(game->match, 1);
    const Guest *guest = game->match->guests;
    assert_near(max_of(value_of(guest, 0, "red").number, value_of(guest, 0, "blue").number), 4, 0);
    assert_string_equal(value_of(guest, 0, "round").text, "2 / 2");
    fake_match_run(game->match, 6);
    assert_string_equal(game->level_wanted, "city");
    close_and_verify(game, &tape);
}

// They have no clients, and all arrive on one tick.
TEST(the_built_in_modes_stay_within_the_budget_in_a_crowd) {
    static const char *const CASES[][2] = {{"race", "race_ended"}, {"deathmatch", "round_ended"}};
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        RoomOptions options = fake_room_options();
        options.size = 1200;
        Scripted *game =
            scripted_open("playground", CASES[i][0],
                          "{\"countdown\": 0.1, \"time_limit\": 0.1, \"results\": 0.1}", &options);
        const Referee *referee = game->match->room->referee;
        for (Player *player; (player = world_add_player(game->match->world));)
            referee->join(referee->context, player, "name", "id");
        play_until(game, CASES[i][1], 2, 2);
        scripted_close(game);
    }
}

TEST(bots_do_not_shoot_their_own_team) {
    Scripted *game = scripted_yard("game.on('join', function(p) p.team = 1 end)\n"
                                   "game.on('admin', function() game.players()[1].team = 2 end)",
                                   NULL);
    for (int i = 0; i < 4; i++)
        fake_match_add_bot(game->match, link_of(40, 0, 0), BEHAVIOR_FIGHT, CHEAT_NONE);
    for (int has_enemy = 0; has_enemy < 2; has_enemy++) {
        fake_match_run(game->match, 15);
        int shots = 0;
        FOR_EACH_GUEST(guest, game->match) {
            shots += gunner_of(guest_player(guest))->shots;
        }
        assert_int_equal(shots > 0, has_enemy);
        rules_tell(game->rules, "defect", "null");
    }
    scripted_close(game);
}

TEST(sandbox_leaves_a_match_as_it_would_be_without_a_script) {
    Scripted *game = scripted_open("playground", "sandbox", NULL, NULL);
    FakeMatch *plain = fake_match_open("playground", NULL, 1);
    add_bots(game, 4);
    add_bots(&(Scripted){plain}, 4);
    fake_match_run(game->match, 10);
    fake_match_run(plain, 10);
    assert_true(fake_match_totals(plain).distance > 100);
    assert_int_equal(world_hash(game->match->world), world_hash(plain->world));
    assert_int_equal(fake_match_totals(game->match).bytes_down, fake_match_totals(plain).bytes_down);
    fake_match_destroy(plain);
    scripted_close(game);
}

#define TUTORIAL SOURCE_DIR "/docs/first-game"

TEST(the_tutorials_game_is_won_by_a_bot) {
    Bytes script, page;
    Error error;
    assert_true(file_read(TUTORIAL "/mode.lua", MEBIBYTE, &script, &error));
    assert_true(file_read(SOURCE_DIR "/docs/make-a-game.md", MEBIBYTE, &page, &error));
    assert_in_range(count_in(script.data, "\n"), 1, 40);
    assert_non_null(strstr(page.data, script.data));
    bytes_free(&script);
    bytes_free(&page);

    Scripted *game = scripted_open(TUTORIAL "/hill.glb", TUTORIAL "/mode.lua", NULL, NULL);
    add_bots(game, 3);
    play_until(game, "crowned", 1, 400);
    fake_match_run(game->match, 0.5);
    assert_non_null(strstr(value_of(game->match->guests, 0, "banner").text, " wins"));
    scripted_close(game);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bots_race_through_the_checkpoints),
        cmocka_unit_test(bots_fight_in_teams_until_the_level_rotates),
        cmocka_unit_test(the_built_in_modes_stay_within_the_budget_in_a_crowd),
        cmocka_unit_test(bots_do_not_shoot_their_own_team),
        cmocka_unit_test(sandbox_leaves_a_match_as_it_would_be_without_a_script),
        cmocka_unit_test(the_tutorials_game_is_won_by_a_bot),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
