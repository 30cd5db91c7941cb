// What a script hears and does, as real clients see it.
#include "support/check.h"

#include "support/scripted.h"
#include "support/tape.h"

// The test then acts through `act`, whose text names a function in `acts`.
#define ACTS                                                                                                 \
    "acts = {}\n"                                                                                            \
    "game.on('admin', function(name) local all = game.players() acts[name](all[1], all[2]) end)\n"

static void act(Scripted *game, const char *name, double then_seconds) {
    rules_tell(game->rules, name, "null");
    fake_match_run(game->match, then_seconds);
    assert_string_equal(game->errors, "");
}

static gn_id id_of(const Guest *guest) {
    return gn_client_player_id(guest->client);
}

static gn_player player_of(const Guest *guest, gn_id id) {
    gn_player player = {sizeof player};
    assert_true(gn_client_get_player(guest->client, id, &player));
    return player;
}

TEST(a_script_hears_of_all_that_happens) {
    Scripted *game = scripted_yard(
        ACTS
        "for _, event in ipairs { 'join', 'leave', 'spawn', 'hit', 'death', 'press', 'chat', 'message' } do\n"
        "  game.on(event, function(...) print(event, ...) return select(2, ...) ~= 'hush' end)\n"
        "end\n"
        "game.on('trigger', function(p, volume) print('trigger', p, volume.kind, volume.name) end)\n"
        "game.on('trigger_exit', function(p, volume) print('exit', p, volume.name) end)\n"
        "game.on('hook', function(p, point) print('hook', p, math.floor(point.y + 0.5)) end)\n"
        "function acts.place(a, b) a:teleport { 10, 1, 0 } b:teleport { 10, 1, -8 } b.health = 20 end\n"
        "function acts.holds(a) print(a:holds(1), a:holds(7)) end",
        NULL);
    Guest *ada = scripted_join(game, "ada", 50), *bo = scripted_join(game, "bo", 50);
    act(game, "place", 1);
    ada->controls.buttons = GN_BUTTON_FIRE;
    fake_match_run(game->match, 0.1);
    ada->controls.buttons = GN_BUTTON_SPARE << 6;
    fake_match_run(game->match, 3);
    act(game, "holds", 0);
    ada->controls = (gn_controls){sizeof(gn_controls), GN_BUTTON_HOOK, .pitch = 89};
    fake_match_run(game->match, 0.5);
    guest_take_events(bo, "chat", NULL);
    assert_true(gn_client_say(ada->client, "hush") && gn_client_say(ada->client, "hello"));
    assert_true(gn_client_send(ada->client, "buy", "{\"item\": 3}"));
    fake_match_run(game->match, 0.5);
    assert_int_equal(guest_take_events(bo, "chat", NULL), 1);
    act(game, "place", 0.1);
    guest_leave(bo);
    fake_match_run(game->match, 0.5);
    const char *lines[] = {"join ada\nspawn ada\njoin bo\nspawn bo\n",
                           "trigger ada trigger gate\n",
                           "hit bo ada 20 gun body\ndeath bo ada gun body\n",
                           "press ada 7\n",
                           "spawn bo\nfalse true\n",
                           "hook ada 12\n",
                           "chat ada hush\nchat ada hello\nmessage ada buy {\"item\": 3}\n",
                           "leave bo\n"};
    for (size_t i = 0; i < COUNT_OF(lines); i++)
        if (count_in(game->printed, lines[i]) != 1)
            fail_msg("\"%s\" is not once in:\n%s", lines[i], game->printed);
    guest_take_events(ada, "", NULL);
    ada->controls = (gn_controls){sizeof(gn_controls), .move_forward = 1};
    fake_match_run(game->match, 2);
    assert_non_null(strstr(game->printed, "exit ada gate\n"));
    scripted_close(game);
}

static const char HANDLING[] =
    ACTS "function acts.teleport(p) p:teleport({ x = -20, y = 3, z = 5 }, 90) end\n"
         "function acts.push(p) p:push { 4, 12, 0 } end\n"
         "function acts.tune(p) p:tune { gravity = 4, walk = { speed = 15 }, ['rope.max_length'] = 5,\n"
         "                               rope = { obstruction = 'ignore' } } end\n"
         "function acts.retune(p) p:tune { gravity = 30, rope = { max_length = 150 } } end\n"
         "function acts.untune(p) p:tune() end\n"
         "function acts.team(p) p.team = 2 end\n"
         "function acts.score(p) p.score = 77 end\n"
         "function acts.freeze(p) p.frozen = true end\n"
         "function acts.thaw(p) p.frozen = false end\n"
         "function acts.hurt(p) p:hurt(30) end\n"
         "function acts.heal(p) p.health = 250 end\n"
         "function acts.respawn(p) p:respawn() end\n"
         "function acts.crate(p) crate = game.spawn('crate', { 100, 4, 100 }, 30, 2) end\n"
         "function acts.uncrate(p) assert(game.locate(crate).y < 1.1 and game.remove(crate)) end\n"
         "function acts.aircraft(p) game.spawn('aircraft', { -100, 1, 100 }) end\n";

static const char *const HANDLINGS[] = {"teleport", "push",   "tune",  "retune",  "untune",
                                        "team",     "freeze", "thaw",  "hurt",    "heal",
                                        "respawn",  "score",  "crate", "uncrate", "aircraft"};

static void roam(Guest *guest) {
    double now = guest->match->now;
    guest->controls.yaw = 70 * now;
    guest->controls.pitch = 60;
    guest->controls.move_forward = 1;
    guest->controls.buttons = fmod(now, 1) < 0.4 ? GN_BUTTON_HOOK : GN_BUTTON_JUMP;
}

TEST(each_act_costs_at_most_one_correction_at_200_ms) {
    Scripted *game = scripted_yard(HANDLING, NULL);
    Guest *ada = scripted_join(game, "ada", 200), *bo = scripted_join(game, "bo", 200);
    game->match->after_frame = roam;
    for (size_t i = 0; i < COUNT_OF(HANDLINGS); i++) {
        uint64_t before = guest_stats(ada).corrections, hooks = guest_stats(ada).hooks_accepted;
        act(game, HANDLINGS[i], 1);
        uint64_t after = guest_stats(ada).corrections;
        fake_match_run(game->match, 4);
        bool is_on_player = i < COUNT_OF(HANDLINGS) - 4;
        if (after - before != is_on_player || guest_stats(ada).corrections != after)
            fail_msg("%s: %d corrections, and then %d more (%s)", HANDLINGS[i], (int)(after - before),
                     (int)(guest_stats(ada).corrections - after), guest_stats(ada).corrected_field);
        if (strcmp(HANDLINGS[i], "retune") == 0) assert_true(guest_stats(ada).hooks_accepted > hooks);
    }
    assert_int_equal(guest_stats(bo).corrections, 0);
    scripted_close(game);
}

TEST(acts_have_their_effects_on_that_player_alone) {
    Scripted *game = scripted_yard(HANDLING, NULL);
    Guest *ada = scripted_join(game, "ada", 200), *bo = scripted_join(game, "bo", 200);
    act(game, "teleport", 2);
    assert_near(vec3_distance(guest_sees(bo, id_of(ada)), vec3(-20, 0.9, 5)), 0, 0.05);
    act(game, "push", 0.7);
    assert_true(guest_sees(ada, id_of(ada)).y > 2);
    act(game, "tune", 2);
    ada->controls.move_forward = bo->controls.move_forward = 1;
    fake_match_run(game->match, 2);
    assert_near(vec3_length(guest_player(ada)->entity.velocity), 15, 0.01);
    assert_near(vec3_length(guest_player(bo)->entity.velocity),
                walk_tuning(&game->match->world->tuning)->speed, 0.01);
    assert_true(gn_client_tuning(ada->client, "gravity") == 4 &&
                gn_client_tuning(bo->client, "gravity") == 20);
    ada->controls.pitch = bo->controls.pitch = 80;
    gn_hit hit = {sizeof hit};
    assert_true(!gn_client_find_hook(ada->client, 0, 80, &hit) &&
                gn_client_find_hook(bo->client, 0, 80, &hit));
    act(game, "freeze", 2);
    assert_true(vec3_is_zero(guest_player(ada)->entity.velocity) && player_of(bo, id_of(ada)).frozen);
    act(game, "team", 0);
    act(game, "score", 0);
    act(game, "respawn", 0);
    act(game, "hurt", 1);
    gn_player seen = player_of(bo, id_of(ada));
    assert_true(seen.team == 2 && seen.score == 77 && seen.health == 70);
    assert_near(guest_sees(bo, id_of(ada)).x, 50, 0.05);
    assert_int_equal(guest_take_events(ada, "hurt", NULL), 1);
    act(game, "crate", 3);
    assert_int_equal(gn_client_list(bo->client, GN_KIND_CRATE, NULL, 0), 1);
    act(game, "uncrate", 1);
    assert_int_equal(gn_client_list(bo->client, GN_KIND_CRATE, NULL, 0), 0);
    scripted_close(game);
}

TEST(teammates_do_no_damage_unless_the_tuning_says_so) {
    Scripted *game = scripted_yard(
        ACTS "function acts.hurt(a, b) a.team, b.team = 1, 1 a:hurt(40, b) print(a.health) end\n"
             "function acts.allow() game.tune { health = { friendly_fire = 0.5 } } end",
        NULL);
    scripted_join(game, "ada", 20);
    scripted_join(game, "bo", 20);
    act(game, "hurt", 0);
    act(game, "allow", 2);
    // A reload keeps the script's own changes.
    Tuning tuning = fake_room_options().tuning;
    rules_change_tuning(game->rules, &tuning);
    fake_match_run(game->match, 3);
    act(game, "hurt", 0);
    assert_string_equal(game->printed, "100\n80\n");
    scripted_close(game);
}

static const char SHOWING[] =
    ACTS "game.show('banner', 'Go\\n<b>go</b>') game.show('gone', 1) game.show('time', { countdown = 100 })\n"
         "game.on('join', function(p) p:show('goal', { 1, 2, 3 }) p:show('lap', { stopwatch = 10 }) end)\n"
         "local ticks = 0\n"
         "local timer = game.every(0, function() ticks = ticks + 1 game.show('ticks', ticks) end)\n"
         "function acts.rest() game.cancel(timer) game.show('gone', nil) game.show('ticks', -0.5) end\n";

static void assert_shown(gn_client *client, gn_id player, double seconds) {
    Guest viewer = {.client = client};
    assert_string_equal(value_of(&viewer, 0, "banner").text, "Go <b>go</b>");
    assert_near(value_of(&viewer, 0, "time").number, 100 - seconds, 0.4);
    assert_near(value_of(&viewer, 0, "ticks").number, -0.5, 0);
    assert_near(value_of(&viewer, player, "goal").point.z, 3, 0);
    assert_near(value_of(&viewer, player, "lap").number, 10 + seconds, 1.5);
    gn_value value = {sizeof value};
    assert_false(gn_client_get_value(client, 0, "gone", &value));
    assert_true(gn_client_get_value_at(client, 0, 2, &value) &&
                !gn_client_get_value_at(client, 0, 3, &value));
}

TEST(values_reach_late_joiners_spectators_returning_players_and_replays) {
    Tape tape;
    RoomOptions options = fake_room_options();
    options.spectators = 1;
    options.recorder = tape_start(&tape, 5);
    Scripted *game = scripted_yard(SHOWING, &options);
    FakeMatch *match = game->match;
    Guest *ada = scripted_join(game, "ada", 100);
    ada->link.loss = 0.1;
    act(game, "rest", 1);
    ada->offline = true;
    fake_match_run(match, 5);
    ada->offline = false;
    scripted_join(game, "bo", 100);
    fake_match_join(match, link_of(100, 0, 0),
                    &(gn_client_options){sizeof(gn_client_options), .spectator = 1});
    fake_match_settle(match);
    assert_int_equal(guest_stats(ada).resumes, 1);
    FOR_EACH_GUEST(guest, match) {
        assert_shown(guest->client, id_of(ada), match->now);
    }
    // The second file began after every value was set.
    gn_client *replay = gn_replay_open(tape.files[1].bytes, tape.files[1].size);
    gn_replay_seek(replay, 2);
    assert_shown(replay, id_of(ada), (double)tape_open(&tape.files[1]).setup.first_tick / 60 + 2);
    gn_client_destroy(replay);
    scripted_close(game);
    tape_free(&tape);
}

// Whichever way it is dark, and however much is sent meanwhile.
TEST(what_is_sent_as_a_connection_is_lost_arrives_once_and_in_order) {
    enum { BOTH_WAYS, DOWN, UP };

    for (int dark = BOTH_WAYS; dark <= UP; dark++) {
        Scripted *game = scripted_yard(
            ACTS
            "local heard = {}\n"
            "game.on('message', function(_, _, text) heard[#heard + 1] = tonumber(text) end)\n"
            "function acts.tell(p) for i, n in ipairs(heard) do assert(i == n) end print(#heard, p.name) end",
            NULL);
        Guest *ada = scripted_join(game, "ada", 100), *bo = scripted_join(game, "bo", 100);
        int sent = 0;
        char text[32];
        for (int outage = 0; outage < 3; outage++) {
            ada->offline = dark == BOTH_WAYS;
            if (dark == DOWN) ada->wire->opens_at = INFINITY;
            if (dark == UP) ada->uplink_held_until = game->match->now + 7;
            assert_true(gn_client_say(ada->client, "anyone?"));
            snprintf(text, sizeof text, "ada %d", outage);
            assert_true(gn_client_rename(ada->client, text));
            while (gn_client_state(ada->client) == GN_STATE_PLAYING) {
                snprintf(text, sizeof text, "%d", sent + 1);
                sent += gn_client_send(ada->client, "count", text);
                fake_match_run(game->match, 0.05);
            }
            ada->offline = false;
            fake_match_run(game->match, 10);
            assert_int_equal(guest_take_events(bo, "chat", NULL), 1);
        }
        assert_true(sent > 3 * (dark == UP ? 70 : 55));
        act(game, "tell", 0.1);
        snprintf(text, sizeof text, "%d ada 2\n", sent);
        assert_string_equal(game->printed, text);
        scripted_close(game);
    }
}

TEST(what_is_sent_as_the_level_changes_reaches_the_next_run) {
    Scripted *game = scripted_yard("game.on('chat', function(p, text) print(p, text) end)\n"
                                   "game.on('message', function(p, name) print(p, name) end)",
                                   NULL);
    Guest *ada = scripted_join(game, "ada", 300);
    assert_true(gn_client_say(ada->client, "before"));
    fake_match_run(game->match, 1);
    scripted_change_level(game, "playground");
    assert_true(gn_client_say(ada->client, "unaware") && gn_client_send(ada->client, "vote", NULL));
    while (gn_client_state(ada->client) == GN_STATE_PLAYING)
        fake_match_run(game->match, 0.02);
    assert_true(gn_client_say(ada->client, "loading"));
    fake_match_run(game->match, 3);
    assert_string_equal(game->printed, "ada before\nada unaware\nada vote\nada loading\n");
    assert_int_equal(guest_take_events(ada, "chat", NULL), 3);
    scripted_close(game);
}

TEST(a_leaver_exits_their_triggers_and_an_ending_run_still_has_everyone) {
    Scripted *game = scripted_yard("game.on('join', function(p) p:teleport { 10, 1, 0 } end)\n"
                                   "game.on('trigger_exit', function(p, volume) print(p, volume.name) end)\n"
                                   "game.on('leave', function(p) print(p, 'leaves') end)\n"
                                   "game.on('ending', function() print('ending', #game.players()) end)",
                                   NULL);
    Guest *ada = scripted_join(game, "ada", 50);
    scripted_join(game, "bo", 50);
    guest_leave(ada);
    fake_match_run(game->match, 1);
    scripted_change_level(game, "playground");
    assert_string_equal(game->printed, "ada gate\nada leaves\nending 1\nbo leaves\n");
    scripted_close(game);
}

TEST(messages_go_both_ways_within_their_limits) {
    Scripted *game =
        scripted_yard(ACTS "local heard = 0\n"
                           "game.on('message', function(p, name, text)\n"
                           "  heard = heard + 1\n"
                           "  if name == 'echo' then p:send('echo', { json.decode(text).n + 1, #text }) end\n"
                           "end)\n"
                           "function acts.flood(p) local n = 0 while game.send('spam', ('x'):rep(800)) do n "
                           "= n + 1 end print(heard, n) end",
                      NULL);
    Guest *ada = scripted_join(game, "ada", 100), *bo = scripted_join(game, "bo", 100);
    char text[GN_MESSAGE_TEXT_MAX + 2];
    snprintf(text, sizeof text, "{\"n\": 41%*s", GN_MESSAGE_TEXT_MAX - 7, "}");
    assert_false(gn_client_send(ada->client, "echo", text));
    snprintf(text, sizeof text, "{\"n\": 41%*s", GN_MESSAGE_TEXT_MAX - 8, "}");
    int sent = gn_client_send(ada->client, "echo", text);
    while (gn_client_send(ada->client, "noise", NULL))
        sent++;
    assert_int_equal(sent, 20);
    // A client that ignores its limit gets through only what a stall could have bunched.
    for (int i = 0; i < 200; i++) {
        bo->client->mode_messages = (Pace){0};
        assert_true(gn_client_send(bo->client, "noise", NULL));
    }
    fake_match_run(game->match, 3);
    gn_event event = {sizeof event};
    while (gn_client_poll_event(ada->client, &event) && strcmp(event.type, "message") != 0)
        continue;
    assert_true(strcmp(event.name, "echo") == 0 && strcmp(event.text, "[42, 800]") == 0);
    act(game, "flood", 1);
    assert_string_equal(game->printed, "148 40\n");
    assert_int_equal(guest_take_events(bo, "message", NULL), 40);
    scripted_close(game);
}

TEST(timers_rays_records_and_players_who_have_left) {
    Scripted *game = scripted_yard(
        "local beats = 0\n"
        "game.every(0.07, function() beats = beats + 1 end)\n"
        "game.cancel(game.after(1, error))\n"
        "game.after(7.01, function() print(beats, game.ray({ 0, 5, 0 }, { 0, -5, 0 }).normal.y, game.ray({ "
        "0, 5, 0 }, { 9, 5, 0 })) end)\n"
        "records.set('p/a', { name = 'A', list = { 1, 2.5 } }) records.add('p/b', 2) records.add('p/b', 3)\n"
        "records.min('p/c', 9) records.min('p/c', 12) records.max('q', 1) records.set('q', nil)\n"
        "records.get('p/a', function(v) print(v.name, v.list[2]) end) records.get('q', print)\n"
        "records.list('p/', 'highest', 5, function(rows) print(#rows, rows[1].key, rows[1].value, "
        "rows[2].value) end)\n"
        "game.on('leave', function(p) game.after(0, function()\n"
        "  p:push { 0, 1, 0 } p.score = 1 p:show('a', 1) print(p.name, p.present, p.position, "
        "#game.players()) end) end)",
        NULL);
    guest_leave(scripted_join(game, "ada", 20));
    fake_match_run(game->match, 5);
    assert_string_equal(game->errors, "");
    assert_string_equal(game->printed, "A 2.5\nnil nil\n2 p/c 9 5\nada false nil 0\n100 1.0 nil\n");
    scripted_close(game);
}

TEST(a_scripted_match_verifies_without_the_script) {
    Tape tape;
    RoomOptions options = fake_room_options();
    options.recorder = tape_start(&tape, 7);
    Scripted *game = scripted_yard(HANDLING, &options);
    scripted_join(game, "ada", 200);
    game->match->after_frame = roam;
    for (size_t i = 0; i < COUNT_OF(HANDLINGS); i++)
        act(game, HANDLINGS[i],
            strcmp(HANDLINGS[i], "tune") == 0 ? 8 : 2); // so that a file begins while tuned
    scripted_close(game);
    assert_true(tape.file_count > 4);
    for (uint32_t i = 0; i < tape.file_count; i++) {
        Verification result = tape_verify(&tape.files[i]);
        if (result.verdict != VERDICT_SAME) fail_msg("%s", result.account.message);
    }
    tape_free(&tape);
}

TEST(a_spectator_is_no_way_round_a_chat_filter) {
    const char *const sources[] = {"", "game.on('chat', function() return false end)"};
    for (uint32_t filtered = 0; filtered < COUNT_OF(sources); filtered++) {
        RoomOptions options = fake_room_options();
        options.spectators = 1;
        Scripted *game = scripted_yard(sources[filtered], &options);
        Guest *spectator = fake_match_join(game->match, link_of(0, 0, 0),
                                           &(gn_client_options){sizeof(gn_client_options), .spectator = 1});
        Guest *player = scripted_join(game, "player", 0);
        assert_true(gn_client_say(spectator->client, "hello"));
        fake_match_run(game->match, 0.2);
        assert_int_equal(guest_take_events(player, "chat", NULL), !filtered);
        assert_int_equal(guest_take_events(spectator, "chat", NULL), 1);
        scripted_close(game);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_script_hears_of_all_that_happens),
        cmocka_unit_test(each_act_costs_at_most_one_correction_at_200_ms),
        cmocka_unit_test(acts_have_their_effects_on_that_player_alone),
        cmocka_unit_test(teammates_do_no_damage_unless_the_tuning_says_so),
        cmocka_unit_test(values_reach_late_joiners_spectators_returning_players_and_replays),
        cmocka_unit_test(what_is_sent_as_a_connection_is_lost_arrives_once_and_in_order),
        cmocka_unit_test(what_is_sent_as_the_level_changes_reaches_the_next_run),
        cmocka_unit_test(a_leaver_exits_their_triggers_and_an_ending_run_still_has_everyone),
        cmocka_unit_test(messages_go_both_ways_within_their_limits),
        cmocka_unit_test(timers_rays_records_and_players_who_have_left),
        cmocka_unit_test(a_scripted_match_verifies_without_the_script),
        cmocka_unit_test(a_spectator_is_no_way_round_a_chat_filter),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
