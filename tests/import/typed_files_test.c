// Levels, scenarios, configs and modes as people type them, through the real programs.
#include "support/check.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "level_codec.h"
#include "rules/script.h"
#include "support/level_files.h"
#include "support/operated.h"
#include "support/scratch.h"

#define SAMPLES SOURCE_DIR "/tests/samples/"

// Every number and switch in quotes, and every choice in capitals between spaces.
static const char *loosened(const char *kind) {
    const char *path = scratch_path("loose.json");
    shell("cp " SAMPLES "wedge.obj %s", scratch_path(""));
    shell("jq 'walk(if type == \"number\" or type == \"boolean\" or IN(\"ignore\", \"wrap\", \"hook\", "
          "\"discrete\", "
          "\"playground\") then \" \\(tostring | ascii_upcase) \" else . end)' " SAMPLES
          "%s_format_1.json > %s",
          kind, path);
    assert_contains(shell("cat %s", path), "\" 9.81 \"");
    shell("/usr/bin/python3 -m jsonschema --base-uri file://" SOURCE_DIR "/docs/schemas/ -i %s " SOURCE_DIR
          "/docs/schemas/%s.schema.json",
          path, kind);
    return path;
}

TEST(a_loose_level_or_scenario_gives_the_clean_result_and_fits_its_schema) {
    const char *clean = scratch_path("clean.out"), *loose = scratch_path("loose.out");
    shell(PROGRAM_DIR "/grapnel-sim compile " SAMPLES "level_format_1.json %s", clean);
    shell(PROGRAM_DIR "/grapnel-sim compile %s %s && cmp %s %s", loosened("level"), loose, clean, loose);
    shell(PROGRAM_DIR "/grapnel-sim run " SAMPLES "scenario_format_1.json > %s", clean);
    shell(PROGRAM_DIR "/grapnel-sim run %s | cmp - %s", loosened("scenario"), clean);
}

TEST(a_loose_config_gives_the_clean_result_and_fits_its_schema) {
    char flags[PATH_SIZE];
    snprintf(flags, sizeof flags, "--config %s", loosened("config"));
    Operated *server = operated_start("loose", flags);
    Answer status = api_ask(server, "status", NULL);
    assert_contains(status.body, "\"playground\"");
    assert_near(json_figure(status.body, "tick_rate"), 30, 0);
    assert_int_equal(operated_stop(server, SIGTERM), 0);
}

TEST(a_built_in_mode_gets_its_settings_clean) {
    Error error;
    Json settings =
        json_read_text("a.json", "{\"kills\": \" 5\", \"levels\": [\"City \", \"A.glb\"]}", &error);
    Script script;
    assert_true(script_load(&script, " DeathMatch", settings, &error));
    assert_string_equal(script.name, "deathmatch");
    assert_string_equal(script.settings.data, "{\"kills\": 5, \"levels\": [\"city\", \"A.glb\"]}");
    script_free(&script);
    json_free(settings);

    // The file's settings count, and are checked, however the flag spells the mode.
    Process *server = process_start(
        "grapnel-server --check --mode deathmatch --config %s",
        scratch_text("mode.json",
                     "{\"mode\": \"Deathmatch \", \"mode_settings\": {\"levels\": [\"ctiy\"]}}"));
    assert_int_equal(process_wait(server), 2);
    assert_contains(server->err, "did you mean \"city\"?");
}

TEST(a_mode_that_is_not_utf8_gets_advice_unless_that_is_only_in_comments) {
    static const char *const CASES[][2] = {
        {"-- caf\xe9\n--[=[ ]] \n\xe9 ]=] x = 'caf\xc3\xa9'", NULL},
        {"x = 1\ngame.say('caf\xe9')", "a.lua:2: this text is not UTF-8; save the file as UTF-8"},
        {"x = \"\\\" -- \xe9\"", "a.lua:1: this text is not UTF-8"},
        {"x = [[\n-- \xe9]]", "a.lua:2: this text is not UTF-8"},
        {"--[[\n]] caf\xe9 = 1", "a.lua:2: this text is not UTF-8"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        Script script;
        Error error = {""};
        assert_int_equal(script_load(&script, scratch_text("a.lua", CASES[i][0]), (Json){0}, &error),
                         !CASES[i][1]);
        if (CASES[i][1]) assert_contains(error.message, CASES[i][1]);
        script_free(&script);
    }
}

#define UNTIDY "\"\\t My\\u0007\\u202e\\nyard \""

TEST(names_are_made_plain) {
    Level *level = must_open(scratch_text("named.json", "{\"name\": " UNTIDY "}"), SPAWNS_UNNEEDED);
    assert_string_equal(level->source.name, "My yard");

    // A client trusts no server to have done it.
    strcpy(level->source.name, " a\x1b\xff");
    CompiledLevel compiled;
    assert_true(level_encode(level, &compiled));
    level_destroy(level);
    level = level_decode(compiled.bytes, compiled.size, &(const char *){NULL});
    assert_string_equal(level->source.name, "a\xef\xbf\xbd");
    level_destroy(level);
    free(compiled.bytes);

    char flags[PATH_SIZE];
    snprintf(flags, sizeof flags, "--config %s",
             scratch_text("named.json", "{\"level\": \"playground\", \"name\": " UNTIDY "}"));
    Operated *server = operated_start("named", flags);
    assert_contains(shell("/usr/bin/quakestat -raw , -a2s 127.0.0.1:%u", server->port), ",My yard,");
    assert_int_equal(operated_stop(server, SIGTERM), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_loose_level_or_scenario_gives_the_clean_result_and_fits_its_schema),
        cmocka_unit_test(a_loose_config_gives_the_clean_result_and_fits_its_schema),
        cmocka_unit_test(a_built_in_mode_gets_its_settings_clean),
        cmocka_unit_test(a_mode_that_is_not_utf8_gets_advice_unless_that_is_only_in_comments),
        cmocka_unit_test(names_are_made_plain),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
