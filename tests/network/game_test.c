// A game's source reaches clients that have never seen it, and they predict it.
#include <stdlib.h>

#include "level_file.h"
#include "mechanics/walk.h"
#include "simulation/command.h"
#include "support/games.h"
#include "support/link_trial.h"
#include "support/stage.h"
#include "support/tape.h"

static RoomOptions options_for(const Ruleset *game) {
    RoomOptions options = fake_room_options();
    options.tuning = tuning_default(game);
    return options;
}

static Level *yard(void) {
    LevelSource source = {0};
    source_add_floor(&source);
    stage_spawn(&source, VEC3_ZERO);
    return source_build(&source);
}

static FakeMatch *open_yard(const RoomOptions *options, LinkConditions link, uint32_t players) {
    FakeMatch *match = fake_match_create(yard(), options, 1);
    for (uint32_t i = 0; i < players; i++)
        fake_match_join(match, link, NULL);
    fake_match_settle(match);
    return match;
}

static double seen_field(const gn_client *client, gn_id id, const char *name) {
    double value = NAN;
    gn_client_get_field(client, id, name, &value, 1);
    return value;
}

static const Player *predicted(const Guest *guest) {
    return prediction_player(&guest->client->match->prediction);
}

TEST(a_dash_shows_on_the_tick_of_its_press_and_others_see_its_cooldown) {
    Ruleset *game = game_built_in("moves");
    RoomOptions options = options_for(game);
    FakeMatch *match = open_yard(&options, link_of(150, 0, 0), 2);
    Guest *guest = match->guests, *other = guest + 1;
    gn_id id = gn_client_player_id(guest->client);
    uint64_t ticks = guest_stats(guest).ticks, cues = guest_stats(guest).cues;
    guest->controls.buttons = gn_client_button(guest->client, "dash");
    while (guest_stats(guest).ticks == ticks)
        fake_match_run(match, match->world->dt);
    assert_between(-predicted(guest)->entity.velocity.z, 17, 18);
    assert_near(guest_player(guest)->entity.velocity.z, 0, 0);
    assert_int_equal(guest_stats(guest).cues, cues + 1);
    fake_match_run(match, 0.5);
    assert_between(seen_field(guest->client, id, "dash.wait"), 0.95, 1.05);
    assert_between(seen_field(other->client, id, "dash.wait"), 1.1, 1.4);
    fake_match_run(match, 2);
    assert_uncorrected(guest);
    assert_near(gn_client_tuning(guest->client, "dash.speed"), 18, 0);
    fake_match_destroy(match);
    ruleset_destroy(game);
}

TEST(mashing_the_samples_on_a_bad_link_is_hardly_ever_corrected) {
    Ruleset *game = game_built_in("moves");
    LinkResult result = link_trial_run(
        &(LinkTrial){"city", link_of(150, 30, 5), {BEHAVIOR_MASH, BEHAVIOR_MASH}, 16, 30, 1, game});
    assert_int_equal(result.totals.corrections_mismatch, 0);
    assert_between(result.corrected_share, 0, 0.0005);
    assert_true(result.totals.cues > 1000);
    ruleset_destroy(game);
}

TEST(a_mismatch_names_the_ability_and_its_field) {
    Ruleset *game = game_of("ability('fly', {state = {lift = 0}, before_move = function(self, player)\n"
                            "  player:push(vec(0, self.lift, 0)) end})");
    RoomOptions options = options_for(game);
    FakeMatch *match = open_yard(&options, link_of(100, 0, 0), 1);
    Command command = {COMMAND_SET_FIELD, guest_player(match->guests)->entity.id,
                       .field = {game->script->first_field, {1}}};
    assert_true(room_command(match->room, &command));
    fake_match_run(match, 1);
    assert_int_equal(guest_stats(match->guests).corrections_mismatch, 1);
    assert_string_equal(guest_stats(match->guests).mismatched_field, "fly.lift");
    fake_match_destroy(match);
    ruleset_destroy(game);
}

#define COUNTER(name)                                                                                        \
    "ability('" name "', {state = {n = 0}, after_move = function(self) self.n = self.n + 1 end})"

static void check_plays(const Guest *guest, const char *has, const char *lacks) {
    gn_id id = gn_client_player_id(guest->client);
    assert_int_equal(gn_client_state(guest->client), GN_STATE_PLAYING);
    assert_true(seen_field(guest->client, id, has) > 0);
    assert_true(isnan(seen_field(guest->client, id, lacks)));
    assert_int_equal(guest_stats(guest).corrections_mismatch + guest_stats(guest).malformed, 0);
}

// The changes also come faster than a client can follow them.
TEST(clients_follow_a_room_from_game_to_game) {
    const Ruleset *games[] = {game_of(COUNTER("one")), game_of(COUNTER("two")), stock_ruleset()};
    const char *fields[] = {"one.n", "two.n", "health"};
    RoomOptions options = options_for(games[0]);
    FakeMatch *match = open_yard(&options, link_of(150, 30, 0), 3);
    Random random = {5};
    for (int round = 0; round < 20; round++) {
        uint32_t game = 0;
        for (int change = 0; change < 3; change++) {
            options = options_for(games[game = random_below(&random, 3)]);
            fake_match_change_level(match, yard(), &options);
            options.tuning.gravity = 10;
            room_change_tuning(match->room, &options.tuning);
            fake_match_run(match, random_between(&random, 0, 0.4));
        }
        fake_match_run(match, 2);
        FOR_EACH_GUEST(guest, match) {
            check_plays(guest, fields[game], fields[game == 0]);
        }
    }
    fake_match_destroy(match);
    ruleset_destroy((Ruleset *)games[0]);
    ruleset_destroy((Ruleset *)games[1]);
}

TEST(a_large_game_is_sent_once_and_a_player_resumes_with_it) {
    enum { PADDING = 200 << 10 };

    char *source = calloc(1, PADDING + 256);
    if (!source) abort();
    memset(source, '-', PADDING);
    snprintf(source + PADDING, 256, "\n%s", COUNTER("one"));
    Ruleset *game = game_of(source);
    free(source);
    RoomOptions options = options_for(game);
    FakeMatch *match = open_yard(&options, link_of(100, 0, 5), 1);
    Guest *first = match->guests, *second = fake_match_join(match, link_of(100, 0, 0), NULL);
    fake_match_run(match, 2);
    assert_true(first->bytes_down > PADDING && second->bytes_down < PADDING / 4);
    gn_id id = gn_client_player_id(second->client);
    second->wire->cut = true;
    fake_match_run(match, 8);
    assert_int_equal(guest_stats(second).resumes, 1);
    assert_int_equal(gn_client_player_id(second->client), id);
    assert_true(second->bytes_down < PADDING / 2);
    check_plays(second, "one.n", "two.n");
    fake_match_destroy(match);
    ruleset_destroy(game);
}

TEST(a_hook_that_loops_costs_no_correction_and_both_ends_hear_of_it) {
    Ruleset *game = game_of("ability('bad', {before_move = function(_, player)\n"
                            "  player:push(vec(0, 1, 0)) while true do end end})");
    RoomOptions options = options_for(game);
    FakeMatch *match = open_yard(&options, link_of(150, 0, 0), 1);
    stage_hold(match->guests, BUTTON_JUMP, 1, 2);
    assert_uncorrected(match->guests);
    assert_true(stage_server_position(match->guests).z < -10);
    assert_contains(guest_stats(match->guests).script_error, "game.lua:2: stopped");
    assert_true(room_stats(match->room).hook_failures > 100);
    fake_match_destroy(match);
    ruleset_destroy(game);
}

TEST(a_game_that_a_client_cannot_keep_up_with_ends_its_connection) {
    Ruleset *game = game_of("local function spin() for _ = 1, 16000 do end end\n"
                            "for i = 1, 3 do ability('a' .. i, {before_move = spin, after_move = spin}) end");
    RoomOptions options = options_for(game);
    FakeMatch *match = open_yard(&options, link_of(50, 0, 0), 1);
    match->guests->frame_seconds = 0.25;
    fake_match_run(match, 2);
    assert_int_equal(gn_client_close_reason(match->guests->client), GN_CLOSE_BAD_SERVER);
    assert_contains(gn_client_status_text(match->guests->client), "takes too long");
    fake_match_destroy(match);
    ruleset_destroy(game);
}

TEST(a_game_that_does_not_load_ends_its_connection_with_the_reason) {
    static const struct {
        char bytes[48];
        uint32_t size;
        const char *reason;
    } CASES[] = {{"game.lua\0while true do end", 27, "game.lua:1: stopped"},
                 {"game.lua\0\033Lua", 14, "binary chunk"},
                 {"game.lua\0require('mode')", 25, "mode.lua is not among"},
                 {"game.lua", 9, "not a list of files"}};

    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        Ruleset *game = game_of("");
        game->script->source = (const uint8_t *)CASES[i].bytes;
        game->script->size = CASES[i].size;
        RoomOptions options = options_for(game);
        FakeMatch *match = fake_match_create(yard(), &options, 1);
        Guest *guest = fake_match_join(match, link_of(50, 0, 0), NULL);
        fake_match_run(match, 1);
        assert_int_equal(gn_client_close_reason(guest->client), GN_CLOSE_BAD_SERVER);
        assert_contains(gn_client_status_text(guest->client), CASES[i].reason);
        fake_match_destroy(match);
        ruleset_destroy(game);
    }
}

static bool weaken_the_dash(void *context, uint64_t tick, ReplayRecord *record, ReplayBuffer *out) {
    (void)context, (void)tick, (void)out;
    char *at =
        record->type == REPLAY_GAME ? memmem(record->body.data, record->body.size, "* self.speed", 12) : NULL;
    if (at) *at = '/';
    return true;
}

TEST(a_replay_holds_its_game) {
    Ruleset *game = game_built_in("moves");
    Tape tape;
    RoomOptions options = options_for(game);
    options.recorder = tape_start(&tape, 600);
    FakeMatch *match = open_yard(&options, link_of(100, 0, 0), 1);
    gn_id id = gn_client_player_id(match->guests->client);
    stage_hold(match->guests, ruleset_button(game, "dash") | ruleset_button(game, "jetpack"), 1, 1);
    fake_match_destroy(match);
    ruleset_destroy(game);
    recorder_end_file(tape.recorder);

    assert_int_equal(tape_verify(tape.files).verdict, VERDICT_SAME);
    gn_client *viewer = gn_replay_open(tape.files->bytes, tape.files->size);
    gn_replay_seek(viewer, gn_replay_duration(viewer) - 0.2);
    assert_between(seen_field(viewer, id, "dash.wait"), 0.6, 0.9);
    gn_client_destroy(viewer);
    tape_edit(tape.files, weaken_the_dash, NULL);
    assert_int_equal(tape_verify(tape.files).verdict, VERDICT_DIFFERS);
    tape_free(&tape);
}

TEST(an_offline_level_holds_its_game) {
    Ruleset *game = game_built_in("moves");
    Level *level = yard();
    CompiledLevel compiled;
    assert_true(level_encode(level, &compiled));
    LevelFile file = {60, tuning_default(game), compiled.bytes, compiled.size};
    tuning_set(&file.tuning, ruleset_key(game, "jetpack.thrust"), 30);
    size_t size;
    uint8_t *bytes = level_file_write(&file, &size);
    free(compiled.bytes);
    level_destroy(level);
    ruleset_destroy(game);

    gn_client *client = gn_client_create_offline(bytes, size, NULL);
    free(bytes);
    gn_controls controls = {sizeof controls, .buttons = gn_client_button(client, "jetpack")};
    gn_client_set_controls(client, &controls);
    for (int frame = 0; frame <= 60; frame++)
        gn_client_update(client, frame / 60.0);
    // A second at 30 - 20 m/s².
    assert_near(prediction_player(&client->match->prediction)->entity.position.y, 1 + 5, 0.4);
    gn_stats stats = {sizeof stats};
    gn_client_get_stats(client, &stats);
    assert_int_equal(stats.corrections, 0);
    gn_client_destroy(client);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_dash_shows_on_the_tick_of_its_press_and_others_see_its_cooldown),
        cmocka_unit_test(a_mismatch_names_the_ability_and_its_field),
        cmocka_unit_test(clients_follow_a_room_from_game_to_game),
        cmocka_unit_test(a_large_game_is_sent_once_and_a_player_resumes_with_it),
        cmocka_unit_test(a_hook_that_loops_costs_no_correction_and_both_ends_hear_of_it),
        cmocka_unit_test(a_game_that_a_client_cannot_keep_up_with_ends_its_connection),
        cmocka_unit_test(a_game_that_does_not_load_ends_its_connection_with_the_reason),
        cmocka_unit_test(a_replay_holds_its_game),
        cmocka_unit_test(an_offline_level_holds_its_game),
        cmocka_unit_test(mashing_the_samples_on_a_bad_link_is_hardly_ever_corrected),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
