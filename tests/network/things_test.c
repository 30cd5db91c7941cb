// Things, movers and weapons under a mode, and what every sort of client is shown of them.
#include <stdlib.h>

#include "support/games.h"
#include "support/scratch.h"
#include "support/scripted.h"
#include "support/stage.h"
#include "support/tape.h"

static const char GAME[] =
    "weapon('rifle', {damage = 10, rate = 5, clip = 20}) weapon('rocket', {speed = 30, given = false, ammo = "
    "0, splash = {radius = 4, push = 9}})\n"
    "thing('coin', {state = {worth = 1}, take = function(self, player) player:hurt(self.worth) end})\n"
    "thing('flag', {state = {team = 0}}) thing('barrel', {solid = true, loose = true, health = 25})\n"
    "weapon('mine', {speed = 1, given = false, fuse = 2, splash = {radius = 30, damage = 50}})\n"
    "thing('gem', {loose = true, respawn_time = 1, take = function() end})\n"
    "thing('post', {solid = true, health = 5, size = vec(4, 4, 0.5)})";

static const char LEVEL[] =
    "{\"boxes\": [{\"position\": [0, -0.5, 0], \"size\": [200, 1, 200]}],"
    " \"platforms\": [{\"name\": \"door\", \"driven\": true, \"size\": 2, \"path\": [[20, 1, 0], [20, 9, "
    "0]]}],"
    " \"things\": [{\"kind\": \"coin\", \"position\": [0, 1, -5], \"properties\": {\"worth\": 7}},"
    "  {\"kind\": \"flag\", \"name\": \"red\", \"position\": [-9, 0.5, 0], \"properties\": {\"team\": 2, "
    "\"motto\": \"ours\"}}],"
    " \"spawns\": [{\"position\": [0, 0.91, 0]}, {\"position\": [0, 0.91, -10], \"yaw\": 180}]}";

static Ruleset *ruleset;

// An act is called with the players.
static Scripted *open_level(const char *level, const char *mode, Recorder *recorder) {
    char source[4096] = "";
    text_append(
        source, sizeof source,
        "acts = {}\n%s\ngame.on('admin', function(name) acts[name](table.unpack(game.players())) end)", mode);
    RoomOptions options = fake_room_options();
    options.tuning = tuning_default(ruleset = game_of(GAME));
    options.spectators = 1;
    options.recorder = recorder;
    return scripted_open(level, scratch_text("mode.lua", source), NULL, &options);
}

static Scripted *open_yard(const char *mode, Recorder *recorder) {
    return open_level(scratch_text("level.json", LEVEL), mode, recorder);
}

static void close_yard(Scripted *game) {
    assert_string_equal(game->errors, "");
    scripted_close(game);
    ruleset_destroy(ruleset);
}

static void act(Scripted *game, const char *name, double seconds) {
    rules_tell(game->rules, name, "null");
    fake_match_run(game->match, seconds);
}

static gn_body find(const gn_client *client, gn_kind kind, const char *name) {
    gn_id ids[16];
    gn_body body = {sizeof body};
    for (size_t i = gn_client_list(client, kind, ids, COUNT_OF(ids)); i-- > 0;)
        if (gn_client_get_body(client, ids[i], &body) &&
            (!strcmp(body.name, name) || !strcmp(body.sort, name)))
            return body;
    fail_msg("%s is not drawn", name);
    return body;
}

TEST(of_two_who_take_a_pickup_at_once_the_server_chooses_one) {
    Scripted *game = open_yard(
        "game.on('take', function(player, thing) print(thing.kind, thing.state.worth, thing.present) end)",
        NULL);
    Guest *ada = scripted_join(game, "ada", 150), *bo = scripted_join(game, "bo", 150);
    bo->controls.yaw = 180;
    bo->controls.move_forward = 1;
    stage_hold(ada, 0, 1, 2);
    assert_int_equal(guest_take_events(ada, "thing_taken", NULL) + guest_take_events(bo, "thing_taken", NULL),
                     2);
    assert_int_equal(guest_player(ada)->health + guest_player(bo)->health, 193);
    assert_int_equal(guest_stats(ada).corrections + guest_stats(bo).corrections, 1);
    assert_true(find(ada->client, GN_KIND_THING, "coin").flags &
                find(bo->client, GN_KIND_THING, "coin").flags & GN_BODY_HIDDEN);
    assert_string_equal(game->printed, "coin 7 false\n");
    close_yard(game);
}

TEST(a_mode_gives_takes_and_limits_weapons) {
    Scripted *game =
        open_yard("function acts.arm(a) a:take('rifle') a:give('rocket', 2) a:limit('boomerang', 1)\n"
                  "  print(a.weapon, a.ammo, a:rounds('rifle'), a:rounds('boomerang'), a:equip('gun')) end",
                  NULL);
    Guest *ada = scripted_join(game, "ada", 50);
    act(game, "arm", 0.5);
    assert_string_equal(game->printed, "rocket 2 nil 1 false\n");
    ada->controls.pitch = 30;
    for (int i = 0; i < 6; i++)
        stage_hold(ada, i % 2 ? GN_BUTTON_FIRE : GN_BUTTON_THROW, 0, 3);
    assert_int_equal(player_field(game->match->world, guest_player(ada), "gun.shots"), 2);
    assert_int_equal(player_field(game->match->world, guest_player(ada), "boomerang.throws"), 1);
    close_yard(game);
}

TEST(a_modes_ray_meets_players_where_the_shooter_saw_them) {
    Scripted *game = open_yard(
        "game.on('press', function(a) local to = a.position + a.aim_direction * 50\n"
        "  local hit, now = game.ray(a.position, to, a), game.ray(a.position + a.aim_direction, to, true)\n"
        "  print(hit.player, hit.part, now, game.ray(a.position, to)) end)",
        NULL);
    Guest *ada = scripted_join(game, "ada", 200), *bo = scripted_join(game, "bo", 0);
    bo->controls.move_right = 1;
    fake_match_run(game->match, 1);
    guest_aim_at(ada, guest_sees(ada, gn_client_player_id(bo->client)));
    stage_hold(ada, GN_BUTTON_SPARE, 0, 1);
    assert_string_equal(game->printed, "bo body nil nil\n");
    close_yard(game);
}

TEST(a_damage_function_that_changes_the_world_is_told_where_to) {
    Scripted *game = open_yard("game.on('damage', function(_, attacker)\n attacker.score = 5 end)", NULL);
    Guest *ada = scripted_join(game, "ada", 0), *bo = scripted_join(game, "bo", 0);
    stage_hold(ada, GN_BUTTON_FIRE, 0, 0.1);
    assert_int_equal(guest_player(bo)->health, 90);
    assert_contains(game->errors, "mode.lua:3: a \"damage\" function can only decide");
    game->errors[0] = '\0';
    close_yard(game);
}

TEST(a_rope_lets_go_of_a_thing_that_goes_away_or_elsewhere) {
    static const char *const FATES[] = {"post:hurt(9)", "post.present = false", "post:move(vec(80, 9, 0))",
                                        "post:attach(a)"};
    for (size_t i = 0; i < COUNT_OF(FATES); i++) {
        char mode[200] = "";
        text_append(mode, sizeof mode, "post = game.spawn('post', vec(0, 9, -9)) function acts.go(a) %s end",
                    FATES[i]);
        Scripted *game = open_yard(mode, NULL);
        Guest *ada = scripted_join(game, "ada", 50);
        guest_aim_at(ada, vec3(0, 9, -9));
        stage_hold(ada, GN_BUTTON_HOOK, 0, 0.5);
        assert_true(player_field(game->match->world, guest_player(ada), "rope.ropes[0].attached"));
        act(game, "go", 0.5);
        assert_false(player_field(game->match->world, guest_player(ada), "rope.ropes[0].attached"));
        assert_near(vec3_length(guest_player(ada)->entity.velocity), 0, 0.01);
        close_yard(game);
    }
}

TEST(what_is_thrown_is_not_touched_again_until_it_has_left) {
    Scripted *game =
        open_yard("game.on('touch', function(player, thing) print('touch') thing:attach(player) end)\n"
                  "function acts.give(a) game.thing('red'):attach(a) end\n"
                  "function acts.throw() game.thing('red'):throw(vec(8, 3, 0)) end",
                  NULL);
    Guest *ada = scripted_join(game, "ada", 50);
    act(game, "give", 0.5);
    act(game, "throw", 2);
    assert_string_equal(game->printed, "");
    assert_true(find(ada->client, GN_KIND_THING, "red").position.x > 3);
    ada->controls.move_right = 1;
    fake_match_run(game->match, 3);
    assert_string_equal(game->printed, "touch\n");
    close_yard(game);
}

TEST(a_turret_sees_past_itself_and_is_named_as_the_attacker) {
    Scripted *game =
        open_yard("post = game.spawn('post', vec(0, 2, 9))\n"
                  "game.on('hit', function(_, attacker, _, _, _, thing) print(attacker, thing == post) end)\n"
                  "function acts.go(a) print(game.ray(post.position, a.position, post).player)\n"
                  "  post:fire('rifle', a.position - post.position) end",
                  NULL);
    scripted_join(game, "ada", 50);
    act(game, "go", 0.5);
    assert_string_equal(game->printed, "ada\nnil true\n");
    close_yard(game);
}

TEST(a_loose_pickup_comes_back_at_home_and_not_where_it_was_taken) {
    Scripted *game = open_level(
        scratch_text("level.json",
                     "{\"boxes\": [{\"position\": [0, -0.5, 0], \"size\": [99, 1, 99]}],"
                     " \"things\": [{\"kind\": \"gem\", \"name\": \"gem\", \"position\": [9, 0.5, 0]}],"
                     " \"spawns\": [{\"position\": [0, 0.91, 0]}]}"),
        "game.on('take', function() print('take') end) function acts.go(a) "
        "game.thing('gem'):move(a.position) end",
        NULL);
    Guest *ada = scripted_join(game, "ada", 50);
    act(game, "go", 3.5);
    assert_string_equal(game->printed, "take\n");
    assert_near(find(ada->client, GN_KIND_THING, "gem").position.x, 9, 0.01);
    close_yard(game);
}

TEST(a_lift_that_is_sent_to_and_fro_corrects_no_rider) {
    Scripted *game = open_yard(
        "function acts.board(a) a:teleport(vec(20, 3, 0)) end\n"
        "function acts.go() local up = false\n"
        "  game.every(0, function() up = not up game.platform('door'):move_to(up and 1 or 0, 4) end) end",
        NULL);
    Guest *ada = scripted_join(game, "ada", 200);
    act(game, "board", 2);
    uint64_t before = guest_stats(ada).corrections;
    act(game, "go", 5);
    assert_int_equal(guest_stats(ada).corrections, before);
    close_yard(game);
}

TEST(a_shot_spares_the_team_of_one_who_has_left) {
    Scripted *game = open_yard("game.on('join', function(p) p.team = 1 end)\n"
                               "function acts.go(a) game.thing('red'):fire('mine', vec(0, 1, 0), a) end",
                               NULL);
    Guest *ada = scripted_join(game, "ada", 50), *bo = scripted_join(game, "bo", 50);
    act(game, "go", 0.2);
    guest_leave(ada);
    fake_match_run(game->match, 3);
    assert_int_equal(guest_player(bo)->health, 100);
    act(game, "go", 3);
    assert_true(guest_player(bo)->health < 100);
    close_yard(game);
}

TEST(a_new_life_has_its_first_weapon_in_hand_at_once) {
    Scripted *game =
        open_yard("function acts.go(a) a:respawn() a:give('gun') print(a.weapon, a.ammo) end", NULL);
    scripted_join(game, "ada", 50);
    act(game, "go", 0.2);
    assert_string_equal(game->printed, "rifle 20\n");
    close_yard(game);
}

TEST(a_fixed_solid_thing_shelters_from_a_blast) {
    Scripted *game =
        open_yard("post = game.spawn('post', vec(0, 2, 1)) post.health = 1000\n"
                  "function acts.go() game.spawn('flag', vec(0, 9, 2)):fire('rocket', vec(0, -1, 0)) end\n"
                  "function acts.open() post:remove() end",
                  NULL);
    Guest *ada = scripted_join(game, "ada", 50);
    Vec3 start = guest_player(ada)->entity.position;
    act(game, "go", 1);
    assert_near(vec3_distance(guest_player(ada)->entity.position, start), 0, 0.01);
    act(game, "open", 0.1);
    act(game, "go", 1);
    assert_true(vec3_distance(guest_player(ada)->entity.position, start) > 0.1);
    close_yard(game);
}

TEST(a_mode_reads_a_gltf_nodes_properties) {
    Scripted *game =
        open_level(SOURCE_DIR "/tests/samples/blender_movers.glb",
                   "local spot, flag = game.node('camera spot'), game.thing('red flag')\n"
                   "print(spot.position.y, spot.properties.zoom, flag.properties.motto, game.node('none'))",
                   NULL);
    assert_string_equal(game->printed, "3.0 1.5 ours nil\n");
    close_yard(game);
}

static const char BUSY[] =
    "local wounds = 0\n"
    "game.on('damage', function(_, _, damage) wounds = wounds + 1\n"
    "  if wounds == 1 then return false elseif wounds == 3 then return damage + 5 end end)\n"
    "game.on('touch', function(player, thing) print('touch', player, thing.name) end)\n"
    "game.on('drop', function(thing, player) print('drop', thing.name, player) end)\n"
    "game.on('destroy', function(thing) print('destroy', thing.kind, thing == barrel) end)\n"
    "function acts.begin(a, b) game.platform('door'):move_to(0.5, 1) flag = game.thing('red')\n"
    "  flag.state.team = 3 flag:attach(b) barrel = game.spawn('barrel', vec(9, 4, 0)) barrel:throw(vec(2, 0, "
    "0)) end\n"
    "function acts.shoot() game.spawn('flag', vec(9, 3, 5)):fire('rocket', barrel.position - vec(9, 3, 5)) "
    "end\n"
    "function acts.finish(a, b) barrel:hurt(25) b:hurt(100) end\n"
    "function acts.meet(a) a:teleport(flag.position + vec(0, 0.5, 0)) end";

static void assert_shows_all(const gn_client *client, gn_id carrier, gn_id shooter) {
    gn_body flag = find(client, GN_KIND_THING, "red"), body = {sizeof body};
    gn_player player = {sizeof player};
    double team = 0;
    assert_true(gn_client_get_body(client, carrier, &body) && gn_client_get_player(client, shooter, &player));
    assert_true((flag.flags & GN_BODY_CARRIED) && flag.owner == carrier && strcmp(flag.sort, "flag") == 0);
    assert_near(flag.position.y - body.position.y, 1.4, 0.01);
    assert_true(gn_client_get_field(client, flag.id, "flag.team", &team, 1) == 1 && team == 3);
    assert_near(find(client, GN_KIND_PLATFORM, "door").position.y, 5, 1e-6);
    assert_near(find(client, GN_KIND_THING, "barrel").position.y, 0.5, 0.01);
    assert_true(strcmp(player.weapon, "rifle") == 0 && player.ammo == 17 && player.reserve == -1);
}

TEST(spectators_late_joiners_and_replays_are_shown_it_all) {
    Tape *tape = calloc(1, sizeof *tape);
    Scripted *game = open_yard(BUSY, tape_start(tape, 600));
    Guest *ada = scripted_join(game, "ada", 100), *bo = scripted_join(game, "bo", 100);
    gn_id shooter = gn_client_player_id(ada->client), carrier = gn_client_player_id(bo->client);
    act(game, "begin", 0.5);
    stage_hold(ada, GN_BUTTON_FIRE, 0, 0.5);
    stage_hold(ada, 0, 0, 8);
    assert_int_equal(guest_player(bo)->health, 100 - 0 - 10 - 15);
    Guest *watcher = fake_match_join(game->match, link_of(100, 0, 0),
                                     &(gn_client_options){sizeof(gn_client_options), .spectator = true});
    Guest *late = scripted_join(game, "cy", 100);
    const Guest *guests[] = {ada, bo, watcher, late};
    for (size_t i = 0; i < COUNT_OF(guests); i++)
        assert_shows_all(guests[i]->client, carrier, shooter);
    double seconds = game->match->now - 1, before = find(ada->client, GN_KIND_THING, "barrel").position.z;
    act(game, "shoot", 7);
    assert_true(find(ada->client, GN_KIND_THING, "barrel").position.z < before - 0.5);
    act(game, "finish", 1.5);
    act(game, "meet", 1);
    assert_contains(game->printed, "destroy barrel true\ndrop red bo\ntouch ada red\n");
    assert_int_equal(count_in(game->printed, "touch ada"), 1);
    close_yard(game);

    Verification verification = tape_verify(tape->files);
    if (verification.verdict != VERDICT_SAME) fail_msg("%s", verification.account.message);
    gn_client *replay = gn_replay_open(tape->files->bytes, tape->files->size);
    gn_replay_seek(replay, seconds);
    assert_shows_all(replay, carrier, shooter);
    gn_client_destroy(replay);
    tape_free(tape);
    free(tape);
}

TEST(things_at_rest_cost_no_bytes) {
    Scripted *game = open_yard("function acts.fill() for i = 1, 100 do game.spawn('barrel', vec(30 + i % 10 "
                               "* 2, 1, i // 10 * 2)) end end",
                               NULL);
    Guest *ada = scripted_join(game, "ada", 100);
    uint64_t bytes[2];
    for (int has_things = 0; has_things < 2; has_things++) {
        if (has_things) act(game, "fill", 4);
        uint64_t before = guest_stats(ada).bytes_down;
        fake_match_run(game->match, 10);
        bytes[has_things] = guest_stats(ada).bytes_down - before;
    }
    assert_int_equal(gn_client_list(ada->client, GN_KIND_THING, NULL, 0), 102);
    assert_near((double)bytes[1], (double)bytes[0], 30);
    close_yard(game);
}

TEST(a_crowds_scoreboard_has_those_who_are_out_of_view) {
    enum { PLAYERS = 220 };

    RoomOptions options = fake_room_options();
    options.size = PLAYERS + 1;
    LevelSource source = {0};
    source_add_floor(&source);
    source_add_box(&source, vec3(3000, -0.5, 0), vec3(20, 1, 20));
    stage_spawn(&source, VEC3_ZERO);
    FakeMatch *match = stage_open(&source, &options, link_of(50, 0, 0), 1);
    Player *remote = NULL;
    for (uint32_t i = 0; i < PLAYERS; i++) {
        remote = room_add_puppet(match->room, "puppet", i + 100);
        room_inputs(match->room)[id_index(remote->entity.id)].move[1] = i + 1 < PLAYERS ? 20 : 0;
    }
    entity_teleport(&remote->entity, vec3(3000, 1, 0));
    fake_match_run(match, 2);
    remote->score = 12;
    fake_match_run(match, 1.5);
    const gn_client *client = match->guests->client;
    gn_standing standing = {sizeof standing};
    assert_false(gn_client_get_body(client, remote->entity.id, &(gn_body){sizeof(gn_body)}));
    assert_int_equal(gn_client_list_everyone(client, NULL, 0), PLAYERS + 1);
    assert_true(gn_client_get_standing(client, remote->entity.id, &standing) && standing.score == 12);
    fake_match_destroy(match);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(of_two_who_take_a_pickup_at_once_the_server_chooses_one),
        cmocka_unit_test(a_mode_gives_takes_and_limits_weapons),
        cmocka_unit_test(a_modes_ray_meets_players_where_the_shooter_saw_them),
        cmocka_unit_test(a_damage_function_that_changes_the_world_is_told_where_to),
        cmocka_unit_test(a_mode_reads_a_gltf_nodes_properties),
        cmocka_unit_test(spectators_late_joiners_and_replays_are_shown_it_all),
        cmocka_unit_test(things_at_rest_cost_no_bytes),
        cmocka_unit_test(a_crowds_scoreboard_has_those_who_are_out_of_view),
        cmocka_unit_test(a_rope_lets_go_of_a_thing_that_goes_away_or_elsewhere),
        cmocka_unit_test(what_is_thrown_is_not_touched_again_until_it_has_left),
        cmocka_unit_test(a_turret_sees_past_itself_and_is_named_as_the_attacker),
        cmocka_unit_test(a_fixed_solid_thing_shelters_from_a_blast),
        cmocka_unit_test(a_loose_pickup_comes_back_at_home_and_not_where_it_was_taken),
        cmocka_unit_test(a_lift_that_is_sent_to_and_fro_corrects_no_rider),
        cmocka_unit_test(a_shot_spares_the_team_of_one_who_has_left),
        cmocka_unit_test(a_new_life_has_its_first_weapon_in_hand_at_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
