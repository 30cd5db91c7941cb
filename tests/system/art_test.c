// A game's art, as a native client and a stranger meet it on a real server.
#include "support/check.h"

#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/json.h"
#include "level_digest.h"
#include "support/operated.h"
#include "support/scratch.h"

#define PNG "\x89PNG one pixel IEND"
#define TRIANGLE(images)                                                                                     \
    "{\"asset\": {\"version\": \"2.0\"}, \"nodes\": [{\"mesh\": 0}], \"materials\": [{}], \"images\": "      \
    "[" images "],"                                                                                          \
    "\"meshes\": [{\"primitives\": [{\"attributes\": {\"POSITION\": 0}}]}], \"buffers\": [{\"uri\": "        \
    "\"points.bin\", \"byteLength\": 36}],"                                                                  \
    "\"bufferViews\": [{\"buffer\": 0, \"byteLength\": 36}],"                                                \
    "\"accessors\": [{\"bufferView\": 0, \"componentType\": 5126, \"count\": 3, \"type\": \"VEC3\"}]}"

static const float POINTS[] = {-50, 0, 50, 50, 0, 50, 0, 0, -50};

__attribute__((format(printf, 2, 3))) static Answer fetch(const Operated *server, const char *format, ...) {
    char path[PATH_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(path, sizeof path, format, arguments);
    va_end(arguments);
    return http_get(server->web_port, path);
}

static Json manifest_of(const Operated *server, const gn_client *client) {
    Answer answer = fetch(server, "/art/%s.json", gn_client_art(client));
    assert_int_equal(answer.status, 200);
    LevelDigest digest = level_digest((const uint8_t *)answer.body, answer.body_size);
    assert_string_equal(digest_text(&digest).text, gn_client_art(client));
    assert_contains(answer.head, "immutable");
    return json_read_text("manifest", answer.body, &(Error){0});
}

static Operated *start_game(const char *folder, const char *more_flags) {
    char flags[2 * PATH_SIZE];
    snprintf(flags, sizeof flags, "--game %s %s", scratch_path(folder), more_flags);
    return operated_start("data", flags);
}

static Process *check(const char *folder) {
    Process *process = process_start("grapnel-server --check --game %s", scratch_path(folder));
    process_wait(process);
    return process;
}

TEST(a_native_client_fetches_what_the_game_and_the_level_name) {
    scratch_bytes("all/art/points.bin", POINTS, sizeof POINTS);
    scratch_text("all/art/skin.png", PNG);
    scratch_text("all/art/floor.gltf", TRIANGLE("{\"uri\": \"skin.png\"}"));
    scratch_text("all/config.json", "{\"level\": \"art/floor.gltf\", \"password\": \"sesame\"}");
    scratch_text("all/game.lua",
                 "look{teams = {{color = '#f00'}}} sound('jump', {file = 'hop.ogg', volume = 0.5})");
    scratch_text("all/hop.ogg", "OggS hop");
    scratch_text("all/web/fonts/a b.css", "p {}");
    Operated *server = start_game("all", "");
    assert_string_equal(gn_client_art(operated_join(server, OVER_UDP, (gn_client_options){0})), "");
    gn_client *client = operated_join(server, OVER_UDP, (gn_client_options){.password = "sesame"});
    Json manifest = manifest_of(server, client), looks = json_get(manifest, "looks");
    assert_string_equal(json_text(json_get(looks, "teams.1.color"), ""), "#f00");
    assert_near(json_number(json_get(looks, "sound.jump.volume"), 0, 1, 0), 0.5, 0);
    Json sound = json_get(json_get(manifest, "files"), "hop.ogg");
    Json skin =
        json_next(json_first(json_get(json_first(json_get(json_get(manifest, "level"), "files")), "uses")));
    assert_string_equal(fetch(server, "/%s", json_text(json_get(sound, "url"), "")).body, "OggS hop");
    assert_string_equal(fetch(server, "/%s", json_text(json_get(skin, "url"), "")).body, PNG);
    assert_string_equal(fetch(server, "/art/%s/%s", gn_client_art(client), "web/fonts/a%20b.css").body,
                        "p {}");
    uint32_t surface = 0;
    gn_client_get_triangles(client, 0, 0, NULL, &surface, 1);
    assert_int_equal(surface, GN_SURFACE_HAS_ART);

    static const char *const UNLISTED[] = {"hop.ogg",      "config.json", "web/../config.json",
                                           "art/skin.png", "game.lua",    "web/"};
    for (size_t i = 0; i < COUNT_OF(UNLISTED); i++) {
        assert_int_equal(fetch(server, "/art/%s/%s", gn_client_art(client), UNLISTED[i]).status, 404);
        assert_int_equal(fetch(server, "/art/%s", UNLISTED[i]).status, 404);
    }
    assert_int_equal(fetch(server, "/art/%s", "web/fonts/a%20b.css").status, 404);
    assert_int_equal(fetch(server, "/art/%.63s/%s", gn_client_art(client), "web/fonts/a%20b.css").status,
                     404);
    json_free(manifest);
    assert_int_equal(operated_stop(server, SIGINT), 0);
}

TEST(nothing_private_leaves_by_a_name_a_reference_or_a_link) {
    const char *mode = scratch_text("leaky/mode.lua", "-- SECRET"),
               *outside = scratch_text("outside.png", PNG " SECRET");
    scratch_bytes("leaky/points.bin", POINTS, sizeof POINTS);
    scratch_text("leaky/model.gltf",
                 TRIANGLE("{\"uri\": \"../outside.png\"}, {\"uri\": \"mode.lua\"}, {\"uri\": \"out.png\"}"));
    scratch_text("leaky/game.lua",
                 "thing('a', {model = 'model.gltf'}) look{sky = {image = '../outside.png'}}\n"
                 "sound('b', 'mode.lua') sound('c', 'notes.txt') thing('d', {model = 'hard.gltf'})");
    scratch_text("leaky/notes.txt", "OggS SECRET");
    scratch_text("leaky/web/.env", "SECRET");
    scratch_text("leaky/web/hud_test.lua", "-- SECRET");
    assert_int_equal(
        symlink(outside, scratch_path("leaky/out.png")) + symlink(mode, scratch_path("leaky/web/soft.js")) +
            symlink("..", scratch_path("leaky/web/up")) + link(mode, scratch_path("leaky/web/hard.js")) +
            link(mode, scratch_path("leaky/hard.gltf")),
        0);
    Process *checked = check("leaky");
    assert_contains(checked->err, "outside.png lies outside the game's folder");
    assert_contains(checked->err, "hard.js is one of the files that never leave the server");
    assert_contains(checked->out, "in 3 files"); // the model, its points and the manifest
}

TEST(a_check_names_each_missing_or_broken_file_with_its_line) {
    scratch_bytes("broken/points.bin", POINTS, 8);
    scratch_text("broken/short.gltf", TRIANGLE(""));
    scratch_bytes("broken/good/points.bin", POINTS, sizeof POINTS);
    scratch_text("broken/good/hero.gltf", TRIANGLE("{\"uri\": \"cut.png\"}"));
    scratch_text("broken/good/cut.png", "\x89PNG one pi");
    scratch_text("broken/page.ogg", "<html>");
    scratch_text("broken/lfs.glb", "version https://git-lfs.github.com/spec/v1\n");
    scratch_text(
        "broken/game.lua",
        "thing('a', {model = 'none.glb'})\nthing('b', {model = 'short.gltf'})\nsound('c', 'page.ogg')\n"
        "character('d', {model = 'good/hero.gltf', clips = {run = 'Sprint'}})\nweapon('e', {model = "
        "'lfs.glb'})");
    Process *checked = check("broken");
    static const char *const WANTED[] = {"game.lua:1: there is no file",
                                         "game.lua:2: ",
                                         "points.bin is cut short",
                                         "page.ogg: this is not a sound",
                                         "game.lua:4: good/hero.gltf has no animation \"Sprint\"",
                                         "cut.png: the file is cut short",
                                         "LFS"};
    for (size_t i = 0; i < COUNT_OF(WANTED); i++)
        assert_contains(checked->err, WANTED[i]);
    assert_contains(checked->out, "The configuration is good");
}

TEST(a_mistake_in_a_look_is_refused_with_its_line) {
    static const char *const CASES[][2] = {
        {"look{camra = 'first'}", "did you mean \"camera\"?"},
        {"look{camera = 'top'}", "camera must be one of \"first\"|\"third\""},
        {"look{sky = {top = 'blue'}}", "sky.top must be a colour"},
        {"look{sky = '#00f'}", "sky must be a table"},
        {"look{teams = {red = {}}}", "teams is a list"},
        {"look{fog = {distance = 0/0}}", "fog.distance must be a number"},
        {"look{title = 'a'} look{title = 'b'}", "title is declared twice"},
        {"character('a', {})", "character.a needs a model"},
        {"sound({file = 'a.ogg'})", "needs a name"},
        {"weapon('a', {model = 3})", "weapon.a.model must be a text"},
        {"ability('a', {timer = 'left'})", "not a number in the state"},
        {"for i = 1, 3000 do sound('s' .. i, 'a.ogg') end", "at most 2048"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        char text[200];
        snprintf(text, sizeof text, "\n%s", CASES[i][0]);
        scratch_text("wrong/game.lua", text);
        Process *checked = check("wrong");
        assert_contains(checked->err, "game.lua:2: ");
        assert_contains(checked->err, CASES[i][1]);
    }
}

TEST(a_broken_save_is_told_to_players_without_a_path_or_the_configs_words) {
    scratch_text("watched/game.lua", "");
    scratch_text("watched/config.json", "{}");
    Operated *server = start_game("watched", "--watch");
    gn_client *client = operated_join(server, OVER_UDP, (gn_client_options){0});
    scratch_text("watched/game.lua", "require('gone')");
    AWAIT(server, gn_client_server_problem(client)[0]);
    assert_string_equal(gn_client_server_problem(client), "game.lua:1: there is no file gone.lua");
    scratch_text("watched/config.json", "{\"rooms\": \"hunter2\"}");
    AWAIT(server, strstr(gn_client_server_problem(client), "config"));
    assert_null(strstr(gn_client_server_problem(client), "hunter2"));
    scratch_text("watched/config.json", "{}");
    scratch_text("watched/game.lua", "look{title = 'Mended'}");
    AWAIT(server, gn_client_art(client)[0] && !gn_client_server_problem(client)[0]);
    assert_int_equal(operated_stop(server, SIGINT), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_native_client_fetches_what_the_game_and_the_level_name),
        cmocka_unit_test(nothing_private_leaves_by_a_name_a_reference_or_a_link),
        cmocka_unit_test(a_check_names_each_missing_or_broken_file_with_its_line),
        cmocka_unit_test(a_mistake_in_a_look_is_refused_with_its_line),
        cmocka_unit_test(a_broken_save_is_told_to_players_without_a_path_or_the_configs_words),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
