// A mechanic is one file and one line. This program has dash.c and that line, and knows the dash only by its
// names.
#include "support/check.h"

#include <stdlib.h>

#include "base/json.h"
#include "sim/trace.h"
#include "support/scratch.h"
#include "support/scripted.h"
#include "support/stage.h"
#include "support/tape.h"

// The first player faces an orb 6 m away. The second stands 30 m to the right.
#define LEVEL                                                                                                \
    "{\"boxes\": [{\"position\": [0, -0.5, 0], \"size\": [400, 1, 400]}],"                                   \
    " \"spawns\": [{\"position\": [0, 0.91, 0]}, {\"position\": [30, 0.91, 0]}],"                            \
    " \"orbs\": [{\"position\": [0, 1, -6]}, {\"position\": [50, 1, 50]}]}"

enum { PING_MS = 150 };

static RoomOptions options_with(const char *key, double value) {
    RoomOptions options = fake_room_options();
    assert_true(tuning_set(&options.tuning, ruleset_key(stock_ruleset(), key), value));
    return options;
}

static FakeMatch *open_level(const RoomOptions *options) {
    return fake_match_open(scratch_text("orbs.json", LEVEL), options, 1);
}

static Guest *join(FakeMatch *match) {
    Guest *guest = fake_match_join(match, link_of(PING_MS, 5, 0), NULL);
    fake_match_settle(match);
    return guest;
}

static gn_id id_of(const Guest *guest) {
    return gn_client_player_id(guest->client);
}

// NaN if that client is not shown it.
static double field_of(const gn_client *client, gn_id id, const char *name) {
    double value = NAN;
    gn_client_get_field(client, id, name, &value, 1);
    return value;
}

static double own_field(const Guest *guest, const char *name) {
    return field_of(guest->client, id_of(guest), name);
}

static double server_field(const Guest *guest, const char *name) {
    return field_value(layout_find(&stock_ruleset()->layouts[KIND_PLAYER], name), guest_player(guest), 0);
}

static size_t count_orbs(const gn_client *client) {
    return gn_client_list(client, gn_client_kind(client, "orb"), NULL, 0);
}

// The one that the first player faces, or 0.
static gn_id near_orb(const gn_client *client) {
    gn_id ids[2];
    assert_in_range(count_orbs(client), 1, COUNT_OF(ids));
    for (size_t i = gn_client_list(client, gn_client_kind(client, "orb"), ids, COUNT_OF(ids)); i-- > 0;)
        if (field_of(client, ids[i], "position") == 0) return ids[i];
    return 0;
}

// It returns before the server can have heard of it.
static void tap(Guest *guest, const char *button) {
    uint32_t bit = gn_client_button(guest->client, button);
    assert_int_not_equal(bit, 0);
    stage_hold(guest, bit, 0, 0.05);
    guest->controls.buttons = 0;
}

// It returns in the frame in which the client has the charge.
static void walk_to_orb(Guest *guest) {
    for (int tick = 0; own_field(guest, "dash.charges") == 0; tick++) {
        assert_true(tick < 120);
        stage_hold(guest, 0, 1, 1.0 / 60);
    }
    guest->controls.move_forward = 0;
}

// ---- Prediction

TEST(a_dash_is_predicted_and_read_by_name) {
    RoomOptions options = options_with("dash.speed", 25);
    FakeMatch *match = open_level(&options);
    Guest *ada = join(match), *bo = join(match);
    assert_near(gn_client_tuning(ada->client, "dash.speed"), 25, 0);
    walk_to_orb(ada);
    fake_match_run(match, 1);
    assert_near(field_of(bo->client, id_of(ada), "dash.charges"), 1, 0);

    Vec3 start = stage_server_position(ada);
    tap(ada, "dash");
    assert_near(server_field(ada, "dash.count"), 0, 0);
    assert_between(own_field(ada, "dash.wait"), 57, 60);
    assert_int_equal(guest_take_events(ada, "dashed", NULL), 1);
    fake_match_run(match, 2);
    assert_near(server_field(ada, "dash.count"), 1, 0);
    assert_true(stage_server_position(ada).z < start.z - 5);
    assert_int_equal(guest_take_events(ada, "dashed", NULL), 0);
    assert_int_equal(guest_take_events(bo, "dashed", NULL), 1);

    double from[3];
    assert_int_equal(gn_client_get_field(bo->client, id_of(ada), "dash.from", from, 3), 3);
    assert_vec3_near(vec3(from[0], from[1], from[2]), start, 1.0 / 128);
    assert_near(field_of(bo->client, id_of(ada), "dash.charges"), 0, 0);
    assert_true(isnan(field_of(bo->client, id_of(ada), "dash.wait")));
    assert_uncorrected(ada);
    assert_uncorrected(bo);
    fake_match_destroy(match);
}

TEST(a_pickup_that_is_not_solid_is_predicted) {
    RoomOptions options = options_with("dash.orb_time", 2);
    FakeMatch *match = open_level(&options);
    Guest *ada = join(match), *bo = join(match);
    gn_id orb = near_orb(ada->client);
    walk_to_orb(ada);
    assert_near(server_field(ada, "dash.charges"), 0, 0);
    assert_near(field_of(ada->client, orb, "hidden"), 1, 0);
    assert_near(field_of(bo->client, orb, "hidden"), 0, 0);
    // Whoever stays there takes it again each time that it comes back.
    fake_match_run(match, 5);
    assert_near(server_field(ada, "dash.charges"), 3, 0);
    assert_near(field_of(bo->client, orb, "takings"), 3, 0);
    stage_hold(ada, 0, 1, 3);
    assert_true(stage_server_position(ada).z < -15);
    assert_near(field_of(ada->client, orb, "hidden"), 0, 0);
    assert_near(field_of(bo->client, orb, "hidden"), 0, 0);
    assert_uncorrected(ada);
    fake_match_destroy(match);
}

TEST(a_pickup_that_is_removed_is_gone_at_once_and_for_good) {
    RoomOptions options = options_with("dash.orb_time", 0);
    FakeMatch *match = open_level(&options);
    Guest *ada = join(match), *bo = join(match);
    gn_id orb = near_orb(ada->client);
    walk_to_orb(ada);
    assert_int_equal(count_orbs(bo->client), 2);
    // News of it from before it was taken must not bring it back.
    world_find(match->world, (EntityId)orb)->position.y += 0.125;
    for (int tick = 0; tick < 60; tick++) {
        assert_int_equal(count_orbs(ada->client), 1);
        assert_false(gn_client_get_body(ada->client, orb, &(gn_body){sizeof(gn_body)}));
        fake_match_run(match, 1.0 / 60);
    }
    assert_int_equal(count_orbs(bo->client), 1);
    assert_near(server_field(ada, "dash.charges"), 1, 0);
    assert_uncorrected(ada);
    fake_match_destroy(match);
}

TEST(the_loser_of_a_race_for_a_pickup_is_corrected) {
    for (int orb_time = 0; orb_time <= 5; orb_time += 5) {
        RoomOptions options = options_with("dash.orb_time", orb_time);
        FakeMatch *match = open_level(&options);
        Guest *ada = join(match), *bo = join(match);
        walk_to_orb(ada);
        guest_player(bo)->entity.position.x = 0;
        guest_player(bo)->entity.position.z = -6;
        fake_match_run(match, 1);
        assert_near(own_field(ada, "dash.charges"), 0, 0);
        assert_near(own_field(bo, "dash.charges"), 1, 0);
        assert_int_equal(guest_stats(ada).corrections, 1);
        fake_match_destroy(match);
    }
}

static double jump_height(Guest *guest) {
    double floor = stage_server_position(guest).y, top = floor;
    tap(guest, "jump");
    for (int tick = 0; tick < 120; tick++) {
        fake_match_run(guest->match, 1.0 / 60);
        top = max_of(top, stage_server_position(guest).y);
    }
    return top - floor;
}

TEST(an_ability_on_the_jump_button_that_reads_another_player_is_predicted) {
    FakeMatch *match = open_level(NULL);
    Guest *ada = join(match), *bo = join(match);
    assert_between(jump_height(ada), 0.5, 2);
    bo->controls.yaw = 90;
    while (stage_server_position(bo).x > 2.5)
        stage_hold(bo, 0, stage_server_position(bo).x > 5 ? 1 : 0.3, 0.05);
    stage_hold(bo, 0, 0.3, 0.6);
    stage_hold(bo, 0, 0, 1);
    assert_between(stage_server_position(bo).x, -1.4, 1.4);
    // v² / 2g, after the one tick of a plain jump.
    assert_near(jump_height(ada), 14.0 * 14 / (2 * 20), 0.2);
    assert_uncorrected(ada);
    assert_uncorrected(bo);
    fake_match_destroy(match);
}

TEST(self_damage_is_predicted_to_death_and_beyond) {
    FakeMatch *match = open_level(NULL);
    Guest *ada = join(match);
    ada->controls.yaw = 180;
    for (int health = 100; health > 0; health -= 40) {
        tap(ada, "dash");
        assert_near(server_field(ada, "health"), health, 0);
        assert_near(own_field(ada, "health"), max_of(health - 40, 0), 0);
        fake_match_run(match, 1.2);
        assert_int_equal(guest_take_events(ada, "hurt", NULL), 1);
    }
    assert_near(server_field(ada, "health"), 0, 0);
    fake_match_run(match, 2);
    assert_near(server_field(ada, "health"), 100, 0);
    assert_uncorrected(ada);
    fake_match_destroy(match);
}

// As a game that has yet to be updated.
TEST(a_client_without_the_mechanic_still_reads_it) {
    FakeMatch *match = open_level(NULL);
    match->cache->stock = ruleset_create();
    for (const Installed *each = stock_ruleset()->mechanics; each[1].mechanic; each++)
        assert_null(ruleset_add(match->cache->stock, each->mechanic));
    Guest *ada = join(match);
    assert_null(ruleset_kind(ada->client->stock, "orb", NULL));
    assert_contains(gn_client_status_text(ada->client), "other mechanics");
    walk_to_orb(ada);
    fake_match_run(match, 1);
    assert_near(field_of(ada->client, near_orb(ada->client), "takings"), 1, 0);
    tap(ada, "dash");
    fake_match_run(match, 2);
    assert_near(own_field(ada, "dash.count"), 1, 0);
    assert_near(own_field(ada, "dash.charges"), 0, 0);
    assert_int_equal(guest_take_events(ada, "dashed", NULL), 1);
    assert_vec3_near(guest_sees(ada, id_of(ada)), stage_server_position(ada), 0.01);
    assert_int_equal(room_stats(match->room).mismatches, 0);
    match->room->options.refuse_other_simulations = true;
    Guest *bo = fake_match_join(match, link_of(PING_MS, 0, 0), NULL);
    fake_match_run(match, 2);
    assert_int_equal(gn_client_close_reason(bo->client), GN_CLOSE_SIMULATION_VERSION);
    fake_match_destroy(match);
}

// ---- Replays and traces

// client_sim/web/tests/mechanic.test.ts asks for this replay, and reads it in TypeScript.
TEST(it_is_recorded_and_the_replay_verifies) {
    Tape tape;
    RoomOptions options = fake_room_options();
    options.recorder = tape_start(&tape, 3600);
    FakeMatch *match = open_level(&options);
    Guest *ada = join(match);
    walk_to_orb(ada);
    fake_match_run(match, 1);
    tap(ada, "dash");
    fake_match_run(match, 1);
    gn_id id = id_of(ada);
    fake_match_destroy(match);

    const ReplayBuffer *file = &tape.files[0];
    Verification verification = tape_verify(file);
    if (verification.verdict != VERDICT_SAME) fail_msg("%s", verification.account.message);
    gn_client *viewer = gn_replay_open(file->bytes, file->size);
    gn_replay_seek(viewer, gn_replay_duration(viewer) - 1.5);
    assert_near(field_of(viewer, id, "dash.charges"), 1, 0);
    assert_near(field_of(viewer, near_orb(viewer), "takings"), 1, 0);
    gn_client_destroy(viewer);

    const char *path = getenv("GRAPNEL_SAVE_REPLAY");
    FILE *out = path ? fopen(path, "wb") : NULL;
    if (path) assert_true(out && fwrite(file->bytes, file->size, 1, out) == 1 && fclose(out) == 0);
    tape_free(&tape);
}

static double number_at(Json object, const char *key) {
    return json_number(json_get(object, key), -1e9, 1e9, NAN);
}

static Vec3 vec3_at(Json object, const char *key) {
    return json_vec3(json_get(object, key), -1e9, 1e9, vec3_splat(NAN));
}

// The last line of its trace.
static Json trace_of(const char *text) {
    Error error;
    Scenario scenario;
    Playback playback;
    if (!scenario_read_file(scratch_text("scenario.json", text), stock_ruleset(), &scenario, &error))
        fail_msg("%s", error.message);
    assert_true(playback_start(&playback, &scenario, (ScriptLog){0}, &(Error){0}));
    while (playback_step(&playback))
        continue;
    FILE *out = fopen(scratch_path("trace.json"), "w");
    assert_non_null(out);
    trace_write(&playback, out);
    fclose(out);
    playback_free(&playback);
    scenario_free(&scenario);
    return json_read_file(scratch_path("trace.json"), &error);
}

TEST(a_scenario_plays_it_and_the_trace_shows_it) {
    Json line = trace_of("{\"level\": " LEVEL ", \"ticks\": 11, \"tuning\": {\"dash\": {\"speed\": 30}},"
                         " \"players\": [{\"position\": [0, 0.91, -5],"
                         "                \"inputs\": [{\"tick\": 10, \"hold\": [\"dash\"]}]}]}");
    Json player = json_first(json_get(line, "players"));
    Json dash = json_get(json_get(player, "abilities"), "dash");
    assert_vec3_near(vec3_at(player, "velocity"), vec3(0, 0, -30), 1e-9);
    assert_vec3_near(vec3_at(dash, "from"), vec3(0, 0.9, -5), 0.01);
    assert_near(number_at(dash, "wait"), 60, 0);
    assert_near(number_at(player, "health"), 100, 0);

    Json orb = json_first(json_get(line, "orbs"));
    assert_vec3_near(vec3_at(orb, "position"), vec3(0, 1, -6), 0);
    assert_near(number_at(orb, "wait"), 5 * 60 - 11, 0);
    assert_true(json_bool(json_get(orb, "hidden"), false));
    assert_near(number_at(json_next(orb), "takings"), 0, 0);

    Json event = json_first(json_get(line, "events"));
    assert_string_equal(json_text(json_get(event, "type"), ""), "dashed");
    assert_near(number_at(event, "charges"), 0, 0);
    assert_vec3_near(vec3_at(event, "point"), vec3(0, 0.9, -5), 0.01);
    json_free(line);
}

// ---- Modes

static const char MODE[] =
    "local acts = {}\n"
    "game.on('admin', function(name) acts[name](game.players()[1].abilities) end)\n"
    "function acts.give(a) a.dash.charges = 3 a.dash.from = { 1, 2, 3 } end\n"
    "function acts.read(a) print(a.dash.charges, a.dash.count, a.dash.from.x, a.walk.grounded) end\n"
    "function acts.too_many(a) a.dash.charges = 10 end\n"
    "function acts.fraction(a) a.dash.charges = 1.5 end\n"
    "function acts.flag(a) a.walk.grounded = 1 end\n"
    "function acts.field(a) print(a.dash.charge) end\n"
    "function acts.ability(a) print(a.dsah) end\n"
    "function acts.whole(a) a.dash = {} end\n";

static void act(Scripted *game, const char *name) {
    game->printed[0] = game->errors[0] = 0;
    rules_tell(game->rules, name, "null");
    fake_match_run(game->match, 1);
}

TEST(a_mode_reads_and_sets_its_state) {
    Tape tape;
    RoomOptions options = fake_room_options();
    options.recorder = tape_start(&tape, 3600);
    Scripted *game = scripted_yard(MODE, &options);
    Guest *ada = scripted_join(game, "ada", PING_MS);
    act(game, "give");
    assert_string_equal(game->errors, "");
    assert_near(own_field(ada, "dash.charges"), 3, 0);
    act(game, "read");
    assert_string_equal(game->printed, "3 0 1.0 true\n");
    tap(ada, "dash");
    fake_match_run(game->match, 1);
    act(game, "read");
    assert_string_equal(game->printed, "2 1 0.0 true\n");
    assert_int_equal(guest_stats(ada).corrections, 1);
    scripted_close(game);

    assert_int_equal(tape_verify(&tape.files[0]).verdict, VERDICT_SAME);
    tape_free(&tape);
}

TEST(a_mode_is_told_what_it_cannot_set) {
    static const char *const SLIPS[][2] = {
        {"too_many", "dash.charges cannot hold that value"},
        {"fraction", "dash.charges cannot hold that value"},
        {"flag", "true or false"},
        {"field", "\"charges\""},
        {"ability", "\"dash\""},
        {"whole", "one member"},
    };
    Scripted *game = scripted_yard(MODE, NULL);
    Guest *ada = scripted_join(game, "ada", PING_MS);
    for (size_t i = 0; i < COUNT_OF(SLIPS); i++) {
        act(game, SLIPS[i][0]);
        assert_contains(game->errors, SLIPS[i][1]);
    }
    assert_uncorrected(ada);
    scripted_close(game);
}

// ---- Slips

static void assert_refused(Mechanic mechanic, const char *why) {
    Ruleset *ruleset = stock_ruleset_create();
    const char *problem = ruleset_add(ruleset, &mechanic);
    assert_contains(problem ? problem : "it was taken", why);
    ruleset_destroy(ruleset);
}

TEST(a_mechanic_that_cannot_work_is_refused) {
    const Field fields[] = {{FIELD(Player, health)}, {0}};
    EntityKind kind = {"door", "doors", .size = sizeof(Entity)};
    assert_refused((Mechanic){"dash"}, "that name");
    assert_refused((Mechanic){"door", .buttons = (const Button[]){{"dash"}, {0}}}, "another button");
    assert_refused((Mechanic){"door", .part_size = 8}, "no fields");
    assert_refused((Mechanic){"door", .part_fields = fields}, "outside");
    assert_refused((Mechanic){"door", .kind = &kind}, "needs");
    kind.fields = fields;
    assert_refused((Mechanic){"door", .kind = &kind}, "outside");
    kind.plural = NULL;
    assert_refused((Mechanic){"door", .kind = &kind}, "needs");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_dash_is_predicted_and_read_by_name),
        cmocka_unit_test(a_pickup_that_is_not_solid_is_predicted),
        cmocka_unit_test(a_pickup_that_is_removed_is_gone_at_once_and_for_good),
        cmocka_unit_test(the_loser_of_a_race_for_a_pickup_is_corrected),
        cmocka_unit_test(an_ability_on_the_jump_button_that_reads_another_player_is_predicted),
        cmocka_unit_test(self_damage_is_predicted_to_death_and_beyond),
        cmocka_unit_test(a_client_without_the_mechanic_still_reads_it),
        cmocka_unit_test(it_is_recorded_and_the_replay_verifies),
        cmocka_unit_test(a_scenario_plays_it_and_the_trace_shows_it),
        cmocka_unit_test(a_mode_reads_and_sets_its_state),
        cmocka_unit_test(a_mode_is_told_what_it_cannot_set),
        cmocka_unit_test(a_mechanic_that_cannot_work_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
