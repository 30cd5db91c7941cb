// Who gets a cue, how often, and when.
#include "support/check.h"

#include "mechanics/walk.h"
#include "support/games.h"
#include "support/stage.h"
#include "support/tape.h"

enum { GUESTS = 3, HEARD_MAX = 4096 };

typedef struct {
    char name[EVENT_NAME_MAX + 1];
    gn_id player, subject;
    Vec3 point, drawn; // the second is where its player was drawn then
    bool drawn_grounded;
} Heard;

static Heard heard[GUESTS][HEARD_MAX];
static uint32_t heard_counts[GUESTS];

static void listen_to(gn_client *client, size_t who) {
    for (gn_event event = {sizeof event}; gn_client_poll_event(client, &event);) {
        if (strcmp(event.type, "cue") != 0) continue;
        gn_body body = {sizeof body};
        gn_player player = {sizeof player};
        gn_client_get_body(client, event.player, &body);
        gn_client_get_player(client, event.player, &player);
        assert_true(heard_counts[who] < HEARD_MAX);
        Heard *cue = &heard[who][heard_counts[who]++];
        *cue = (Heard){"",
                       event.player,
                       event.subject,
                       vec3(event.point.x, event.point.y, event.point.z),
                       vec3(body.position.x, body.position.y, body.position.z),
                       player.grounded};
        strcpy(cue->name, event.name);
    }
}

static void after_frame(Guest *guest) {
    listen_to(guest->client, (size_t)(guest - guest->match->guests));
}

static uint32_t count_heard(size_t who, const char *name) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < heard_counts[who]; i++)
        count += strcmp(heard[who][i].name, name) == 0;
    return count;
}

// An actor who faces a wall 20 m away, a bystander, and a spectator.
static FakeMatch *open_stage(RoomOptions options, LinkConditions link) {
    LevelSource source = {0};
    source_add_floor(&source);
    source_add_box(&source, vec3(0, 10, -21), vec3(100, 20, 2));
    stage_spawn(&source, VEC3_ZERO);
    stage_spawn(&source, vec3(10, 0, 0));
    options.spectators = 1;
    FakeMatch *match = stage_open(&source, &options, link, 2);
    fake_match_join(match, link, &(gn_client_options){sizeof(gn_client_options), .spectator = true});
    match->after_frame = after_frame;
    fake_match_settle(match);
    memset(heard_counts, 0, sizeof heard_counts);
    return match;
}

static void tap(Guest *guest, uint32_t button, double then_seconds) {
    stage_hold(guest, button, 0, 0.05);
    stage_hold(guest, 0, 0, then_seconds);
}

static void act(Guest *actor) {
    tap(actor, GN_BUTTON_JUMP, 1.5);
    tap(actor, GN_BUTTON_FIRE, 0.5);
    tap(actor, GN_BUTTON_HOOK, 1);
}

static void check_heard_the_act(size_t who, gn_id actor) {
    static const char *const NAMES[] = {"jump", "land", "shot", "impact", "hook", "release"};
    assert_int_equal(heard_counts[who], COUNT_OF(NAMES));
    for (size_t i = 0; i < COUNT_OF(NAMES); i++) {
        assert_string_equal(heard[who][i].name, NAMES[i]);
        assert_int_equal(heard[who][i].player, actor);
    }
    assert_near(heard[who][3].point.z, -20, 0.02);
}

TEST(everyone_gets_each_built_in_cue_once_at_any_snapshot_rate) {
    for (uint32_t rate = 60; rate >= 5; rate /= 3) {
        RoomOptions options = fake_room_options();
        options.snapshot_rate = rate;
        FakeMatch *match = open_stage(options, link_of(150, 0, 0));
        act(match->guests);
        for (size_t who = 0; who < GUESTS; who++)
            check_heard_the_act(who, gn_client_player_id(match->guests->client));
        fake_match_destroy(match);
    }
}

// A snapshot comes well before its moment is drawn, the more so with jitter.
TEST(a_bystander_gets_a_cue_as_it_is_drawn) {
    FakeMatch *match = open_stage(fake_room_options(), link_of(150, 60, 0));
    for (int i = 0; i < 10; i++)
        tap(match->guests, GN_BUTTON_JUMP, 1.2);
    for (size_t who = 1; who < GUESTS; who++) {
        assert_int_equal(heard_counts[who], 20);
        for (const Heard *cue = heard[who]; cue < heard[who] + 20; cue++) {
            bool lands = strcmp(cue->name, "land") == 0;
            // A jump rises 12 cm in a tick.
            assert_between(cue->drawn.y - STANDING_HEIGHT, lands ? -0.13 : 0.1, lands ? 0.02 : 0.4);
            assert_vec3_near(cue->point, cue->drawn, 1e-9);
        }
    }
    fake_match_destroy(match);
}

TEST(corrections_repeat_no_cue_and_loss_drops_few) {
    enum { DASHES = 100 };

    Ruleset *game = game_of("button('dash') ability('dash', {before_move = function(_, player, input)\n"
                            "  if input.pressed.dash then player:cue('dash') end end})");
    RoomOptions options = fake_room_options();
    options.tuning = tuning_default(game);
    FakeMatch *match = open_stage(options, link_of(150, 30, 5));
    Guest *actor = match->guests;
    for (int i = 0; i < DASHES; i++) {
        room_command(match->room,
                     &(Command){COMMAND_PUSH, guest_player(actor)->entity.id, .push = {i % 2 ? 3 : -3}});
        tap(actor, ruleset_button(game, "dash"), 0.15);
    }
    fake_match_run(match, 1);
    assert_true(guest_stats(actor).corrections > DASHES / 2);
    assert_int_equal(count_heard(0, "dash"), DASHES);
    assert_in_range(count_heard(1, "dash"), DASHES - 2, DASHES);
    fake_match_destroy(match);
    ruleset_destroy(game);
}

TEST(a_player_gets_a_cue_of_theirs_that_only_the_server_foresaw) {
    Ruleset *game = game_of("ability('a', {state = {due = false}, before_move = function(self, player)\n"
                            "  if self.due then self.due = false player:cue('surprise') end end})");
    RoomOptions options = fake_room_options();
    options.tuning = tuning_default(game);
    FakeMatch *match = open_stage(options, link_of(150, 0, 0));
    EntityId id = guest_player(match->guests)->entity.id;
    room_command(match->room, &(Command){COMMAND_SET_FIELD, id, .field = {game->script->first_field, {1}}});
    fake_match_run(match, 1);
    for (size_t who = 0; who < GUESTS; who++)
        assert_int_equal(count_heard(who, "surprise"), 1);
    fake_match_destroy(match);
    ruleset_destroy(game);
}

TEST(a_storm_of_cues_crowds_out_neither_events_nor_movement) {
    Ruleset *game =
        game_of("local function noise(_, player) for i = 1, 8 do player:cue(('x'):rep(30) .. i) end end\n"
                "ability('a', {before_move = noise, after_move = noise})");
    RoomOptions options = fake_room_options();
    options.tuning = tuning_default(game);
    LevelSource source = {0};
    source_add_floor(&source);
    stage_spawn(&source, VEC3_ZERO);
    FakeMatch *match = stage_open(&source, &options, link_of(100, 0, 0), 20);
    Guest *actor = match->guests, *other = actor + 1;
    stage_hold(actor, 0, 1, 1);
    stage_hold(actor, 0, 0, 1);
    assert_vec3_near(guest_sees(other, gn_client_player_id(actor->client)), stage_server_position(actor),
                     0.01);
    room_command(match->room, &(Command){COMMAND_HURT, guest_player(actor)->entity.id, .hurt.damage = 100});
    fake_match_run(match, 1);
    assert_int_equal(guest_take_events(other, "died", NULL), 1);
    assert_int_equal(room_stats(match->room).events_lost + room_stats(match->room).hook_failures, 0);
    fake_match_destroy(match);
    ruleset_destroy(game);
}

TEST(a_replay_has_the_cues) {
    Tape tape;
    RoomOptions options = fake_room_options();
    options.recorder = tape_start(&tape, 600);
    FakeMatch *match = open_stage(options, link_of(50, 0, 0));
    double before = match->now;
    act(match->guests);
    double seconds = match->now - before;
    gn_id actor = gn_client_player_id(match->guests->client);
    fake_match_destroy(match);
    recorder_end_file(tape.recorder);
    gn_client *viewer = gn_replay_open(tape.files->bytes, tape.files->size);
    gn_replay_seek(viewer, gn_replay_duration(viewer) - seconds);
    heard_counts[0] = 0;
    for (int frame = 0; frame < 300; frame++) {
        gn_client_update(viewer, frame / 60.0);
        listen_to(viewer, 0);
    }
    check_heard_the_act(0, actor);
    gn_client_destroy(viewer);
    tape_free(&tape);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(everyone_gets_each_built_in_cue_once_at_any_snapshot_rate),
        cmocka_unit_test(a_bystander_gets_a_cue_as_it_is_drawn),
        cmocka_unit_test(corrections_repeat_no_cue_and_loss_drops_few),
        cmocka_unit_test(a_player_gets_a_cue_of_theirs_that_only_the_server_foresaw),
        cmocka_unit_test(a_storm_of_cues_crowds_out_neither_events_nor_movement),
        cmocka_unit_test(a_replay_has_the_cues),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
