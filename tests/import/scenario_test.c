// grapnel-sim as a user runs it.
#include "support/check.h"

#include <fcntl.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/json.h"
#include "support/scratch.h"

static const char SAMPLE[] = SOURCE_DIR "/tests/samples/scenario_format_1.json";
#define FLOOR "{\"position\": [0, -0.5, 0], \"size\": [200, 1, 200]}"

static Bytes output, errors;
static Json line;

static void load(const char *path, Bytes *bytes) {
    Error error;
    bytes_free(bytes);
    assert_true(file_read(path, 64 * MEBIBYTE, bytes, &error));
}

static int run(const char *const *words) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, scratch_text("stdout", ""), O_WRONLY, 0);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, scratch_text("stderr", ""), O_WRONLY, 0);
    pid_t child;
    int status;
    assert_int_equal(posix_spawn(&child, words[0], &actions, NULL, (char *const *)words, environ), 0);
    posix_spawn_file_actions_destroy(&actions);
    assert_int_equal(waitpid(child, &status, 0), child);
    load(scratch_path("stdout"), &output);
    load(scratch_path("stderr"), &errors);
    assert_true(WIFEXITED(status));
    return WEXITSTATUS(status);
}

static const char SIM_PATH[] = PROGRAM_DIR "/grapnel-sim";
#define SIM(...) run((const char *const[]){SIM_PATH, __VA_ARGS__, NULL})

// Valid until the next call.
static Json output_line(int index) {
    const char *start = output.data;
    for (; index > 0; index--) {
        start += strcspn(start, "\n");
        assert_true(*start++);
    }
    char *text = strndup(start, strcspn(start, "\n"));
    Error error;
    json_free(line);
    line = json_read_text("output", text, &error);
    free(text);
    assert_true(json_present(line));
    return line;
}

static Json first_in(int tick, const char *list) {
    return json_first(json_get(output_line(tick), list));
}

static Vec3 vec3_at(Json object, const char *key) {
    return json_vec3(json_get(object, key), -1e9, 1e9, vec3_splat(NAN));
}

static double number_at(Json object, const char *key) {
    return json_number(json_get(object, key), -1e9, 1e9, NAN);
}

TEST(the_sample_swings_and_lets_go) {
    assert_int_equal(SIM("run", SAMPLE), 0);
    assert_string_equal(errors.data, "");
    assert_string_equal(json_text(json_get(first_in(0, "events"), "type"), ""), "hook_attached");
    for (int tick = 0; tick < 300; tick += 13) {
        Json player = first_in(tick, "players");
        Vec3 position = vec3_at(player, "position");
        assert_near(number_at(line, "tick"), tick, 0);
        assert_near(vec3_distance(position, vec3(0, 40, 0)), 20, 0.01);
        assert_near(vec3_length_squared(vec3_at(player, "velocity")) / 2, 9.81 * (30 - position.y), 0.3);
        assert_vec3_near(vec3_at(json_first(json_get(player, "ropes")), "anchor"), vec3(0, 40, 0), 0);
    }
    assert_string_equal(json_text(json_get(first_in(300, "events"), "type"), ""), "hook_released");
    assert_int_equal(json_list(json_get(first_in(399, "players"), "ropes"), 0, 2), 0);
    static const char *const LISTS[] = {"players", "crates", "bullets", "boomerangs", "events"};
    for (size_t i = 0; i < COUNT_OF(LISTS); i++)
        assert_true(json_is_list(json_get(line, LISTS[i])));
    assert_null(strstr(output.data, "{\"tick\": 400"));
}

TEST(a_fall_needs_no_level_and_never_ends) {
    const char *path =
        scratch_text("fall.json", "{\"tick_rate\": 50, \"ticks\": 400, \"tuning\": {\"gravity\": 10},"
                                  "\"players\": [{\"velocity\": [3, 4, 0], \"facing\": 90}]}");
    assert_int_equal(SIM("run", path), 0);
    assert_vec3_near(vec3_at(first_in(399, "players"), "position"), vec3(3 * 8, 4 * 8 - 5 * 8 * 8, 0), 1e-6);
    assert_contains(output.data, "\"facing\": 90, \"aim\": [90, 0]");
}

TEST(controls_last_until_they_are_named_again) {
    scratch_text("maps/flat.json",
                 "{\"boxes\": [" FLOOR "], \"tuning\": {\"gravity\": 1, \"walk\": {\"speed\": 4}}}");
    const char *path =
        scratch_text("walk.json", "{\"level\": \"maps\\\\flat.json\", \"tuning\": {\"gravity\": 30}, "
                                  "\"players\": [{\"position\": [0, 0.91, 0],"
                                  "\"inputs\": [{\"tick\": 60, \"aim\": [90, 0]}, {\"move\": [0, 1]}, "
                                  "{\"tick\": 120, \"hold\": [\"jump\"]}]}]}");
    assert_int_equal(SIM("run", path), 0);
    assert_vec3_near(vec3_at(first_in(59, "players"), "velocity"), vec3(0, 0, -4), 1e-6);
    assert_vec3_near(vec3_at(first_in(119, "players"), "velocity"), vec3(-4, 0, 0), 1e-6);
    double rising = vec3_at(first_in(125, "players"), "velocity").y;
    assert_near(rising - vec3_at(first_in(131, "players"), "velocity").y, 30 * 0.1, 1e-6);
}

TEST(claims_are_the_scenarios_own) {
    const char *path = scratch_text(
        "claims.json",
        "{\"ticks\": 2, \"level\": {\"boxes\": [{\"position\": [0, 10.5, 0], \"size\": [9, 1, 9]}]}, "
        "\"players\": ["
        "{\"inputs\": [{\"hold\": [\"hook\"], \"hook_point\": [0, 10, 0], \"hook_length\": 5}]},"
        "{\"inputs\": [{\"hold\": [\"hook\"], \"hook_point\": [0, 10, 0], \"aim\": [0, 0]}]},"
        "{\"inputs\": [{\"hold\": [\"hook2\"], \"aim\": [0, 90]}, {\"tick\": 1, \"hook_length\": 1}]}]}");
    assert_int_equal(SIM("run", path), 0);
    assert_contains(output.data, "\"hook_refused\", \"player\": 0, \"reason\": \"bad_length\"");
    assert_contains(output.data, "\"hook_refused\", \"player\": 1, \"reason\": \"outside_aim\"");
    assert_contains(output.data, "\"hook_attached\", \"player\": 2, \"hand\": 1, \"point\": [0, 10, 0]");
    assert_contains(errors.data, "players[2] makes a hook claim on tick 1, but presses no hook");
}

TEST(bullets_keep_their_index) {
    const char *path =
        scratch_text("bullets.json", "{\"tick_rate\": 50, \"ticks\": 50, \"level\": {\"boxes\": "
                                     "[{\"position\": [10.2, 0, 0], \"size\": [0.4, 4, 4]}]},"
                                     "\"players\": [{\"position\": [0, 0, 50], \"inputs\": [{\"tick\": 5, "
                                     "\"hold\": [\"fire\"]}]}], \"bullets\": ["
                                     "{\"velocity\": [300, 0, 0]}, {\"velocity\": [300, 0, 0], \"gravity\": "
                                     "10, \"collision\": \"discrete\"}]}");
    assert_int_equal(SIM("run", path), 0);
    Json hit = first_in(1, "events");
    assert_near(number_at(hit, "bullet"), 0, 0);
    assert_vec3_near(vec3_at(hit, "point"), vec3(10, 0, 0), 1e-3);
    // The fired one takes the first one's slot, but not its id.
    assert_between(number_at(first_in(5, "events"), "bullet"), 2, 1e9);
    Json survivor = json_next(first_in(49, "bullets"));
    assert_near(number_at(survivor, "id"), 1, 0);
    assert_vec3_near(vec3_at(survivor, "position"), vec3(300, -5, 0), 1e-9);
}

TEST(a_pilot_cruises_and_a_boomerang_comes_back) {
    const char *path = scratch_text(
        "flight.json", "{\"ticks\": 300, \"level\": \"skies\", \"players\": ["
                       "{\"position\": [0, 300, 0], \"facing\": 90, \"aircraft\": true},"
                       "{\"position\": [0, 0.91, -100], \"inputs\": [{\"hold\": [\"throw\"]}]}]}");
    assert_int_equal(SIM("run", path), 0);
    assert_vec3_near(vec3_at(first_in(299, "players"), "position"), vec3(-60 * 5, 300, 0), 1e-3);
    Json boomerang = first_in(20, "boomerangs");
    assert_between(vec3_distance(vec3_at(boomerang, "position"), vec3(0, 0.9, -100)), 3, 25);
    assert_between(number_at(boomerang, "spin"), 100, 10000);
    assert_contains(output.data, "\"boomerang_caught\", \"player\": 1");
}

TEST(a_pilots_controls_act_on_their_own_tick) {
    static const char FLIGHT[] = SOURCE_DIR "/docs/scenarios/flight.json";
    assert_int_equal(SIM("run", FLIGHT), 0);
    double speed = 60 + 25 * (253 - 60) / 250.0 / 30;
    assert_vec3_near(vec3_at(first_in(0, "players"), "velocity"), vec3(speed, 0, 0), 1e-9);
    assert_near(vec3_at(first_in(89, "aircraft"), "forward").y, 0, 0);
    assert_between(vec3_at(first_in(90, "aircraft"), "forward").y, 1e-3, 1e-2);
}

TEST(the_plot_has_its_panels_and_keeps_names_as_text) {
    const char *path = scratch_text(
        "<b>&.json",
        "{\"level\": \"playground\", \"ticks\": 5000, \"players\": [{\"position\": [0, 1, 0]}]}");
    assert_int_equal(SIM("run", path, "--svg", scratch_path("plot.svg")), 0);
    load(scratch_path("plot.svg"), &output);
    static const char *const PARTS[] = {">&#60;b&#62;&#38;.json<", ">From above<", ">From the side<",
                                        ">speed (m/s)<",           "<polygon",     "</svg>\n"};
    for (size_t i = 0; i < COUNT_OF(PARTS); i++)
        assert_contains(output.data, PARTS[i]);
    assert_null(strstr(output.data, "nan"));
}

TEST(a_level_is_reported) {
    static const char WEDGE[] = SOURCE_DIR "/tests/samples/wedge.obj";
    assert_int_equal(SIM("level", WEDGE, "--json"), 0);
    assert_near(number_at(output_line(0), "triangles"), 8, 0);
    assert_near(number_at(line, "floor_area"), 2 * hypot(4, 1.5), 1e-9);
    assert_vec3_near(vec3_at(line, "min"), vec3(0, 0, -4), 0);
    assert_int_equal(SIM("level", scratch_text("empty.json", "{}")), 0);
    assert_contains(output.data, "nowhere to stand");
}

#define assert_exits_2(message_part, ...)                                                                    \
    do {                                                                                                     \
        assert_int_equal(SIM(__VA_ARGS__), 2);                                                               \
        assert_contains(errors.data, message_part);                                                          \
        assert_string_equal(output.data, "");                                                                \
    } while (0)

TEST(bad_input_exits_2_with_its_cause) {
    static const char *const CASES[][2] = {
        {"{\"format\": 2}", "needs a newer Grapnel"},
        {"{\"tick_rate\": 500}", "tick_rate: expected a whole number from 20 to 128"},
        {"{\"level\": 3}", "level: expected a level object"},
        {"{\"level\": \"town\"}", "level: there is no built-in level"},
        {"{\"level\": {\"boxes\": [{\"size\": -1}]}}", "level.boxes[0].size"},
        {"{\"players\": [{\"inputs\": [{\"hold\": [\"run\"]}]}]}",
         "players[0].inputs[0].hold[0]: expected jump, hook"},
        {"{\"players\": [{\"inputs\": [{\"move\": [0, 2]}]}]}", "move[1]: expected a number from -1 to 1"},
        {"{\"players\": [{\"inputs\": [{\"aim\": [0, 100]}]}]}", "aim[1]: expected a number from -90 to 90"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++)
        assert_exits_2(CASES[i][1], "run", scratch_text("bad.json", CASES[i][0]));
    assert_exits_2("did you mean \"level\"?", "levle", "city");
    assert_exits_2("run needs a scenario file", "run");
    assert_exits_2("cannot write", "run", SAMPLE, "--svg", scratch_path(""));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_sample_swings_and_lets_go),
        cmocka_unit_test(a_fall_needs_no_level_and_never_ends),
        cmocka_unit_test(controls_last_until_they_are_named_again),
        cmocka_unit_test(claims_are_the_scenarios_own),
        cmocka_unit_test(bullets_keep_their_index),
        cmocka_unit_test(a_pilot_cruises_and_a_boomerang_comes_back),
        cmocka_unit_test(a_pilots_controls_act_on_their_own_tick),
        cmocka_unit_test(the_plot_has_its_panels_and_keeps_names_as_text),
        cmocka_unit_test(a_level_is_reported),
        cmocka_unit_test(bad_input_exits_2_with_its_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
