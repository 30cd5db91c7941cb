#include "support/check.h"

#include <stdlib.h>

#include "base/options.h"
#include "support/scratch.h"
#include "support/stock.h"

typedef struct {
    const char *config, *level, *password;
    int32_t room_size, rooms, threads, web_port, behavior;
    double loss;
    bool record, check;
} Settings;

static const char *const BEHAVIORS[] = {"idle", "walk", NULL};

static const Option OPTIONS[] = {
    {"config", OPTION_PATH, offsetof(Settings, config), NULL, "FILE", "read settings"},
    {"level", OPTION_NAME_OR_PATH, offsetof(Settings, level), "city", "NAME|FILE", "what to play"},
    {"password", OPTION_TEXT, offsetof(Settings, password), NULL, "TEXT", "needed to join"},
    {"room-size", OPTION_INTEGER, offsetof(Settings, room_size), "64", "N", "players in a room", 1, 256},
    {"rooms", OPTION_INTEGER, offsetof(Settings, rooms), "1", "N", "rooms", 1, 99},
    {"threads", OPTION_INTEGER, offsetof(Settings, threads), "1", "N", "threads", 1, 99},
    {"web-port", OPTION_PORT_OR_OFF, offsetof(Settings, web_port), "7780", "N|off", "for browsers"},
    {"behavior", OPTION_CHOICE, offsetof(Settings, behavior), "walk", "KIND", "what to do",
     .choices = BEHAVIORS},
    {"loss", OPTION_NUMBER, offsetof(Settings, loss), "0", "PERCENT", "packets lost", 0, 100},
    {"record", OPTION_SWITCH, offsetof(Settings, record), .help = "keep replays"},
    {"check", OPTION_SWITCH, offsetof(Settings, check), .help = "only check", .flag_only = true},
    {0},
};

static const Program PROGRAM = {
    .name = "demo",
    .usage = "[OPTIONS] [WORD]",
    .summary = "Shows options.",
    .options = OPTIONS,
    .arguments_max = 1,
    .variable_prefix = "DEMO_",
    .config_option = "config",
    .extra_config_keys = (const char *const[]){"tuning", NULL},
};

static Settings settings;
static Options options;
static Error error;

static OptionsResult parse(const char *const *words) {
    int count = 0;
    while (words[count])
        count++;
    options_free(&options);
    settings = (Settings){0};
    Program program = PROGRAM;
    program.ruleset = stock_ruleset();
    return options_parse(&program, count, (char *const *)words, &settings, &options, &error);
}

#define PARSE(...) parse((const char *const[]){"demo", __VA_ARGS__, NULL})

#define assert_refused(message_part, ...)                                                                    \
    do {                                                                                                     \
        assert_int_equal(PARSE(__VA_ARGS__), OPTIONS_BAD);                                                   \
        assert_contains(error.message, message_part);                                                        \
    } while (0)

TEST(flags_take_both_forms) {
    assert_int_equal(PARSE("--room-size", "8", "--loss=2.5", "--web-port", "off", "--record", "--", "--word"),
                     OPTIONS_RUN);
    assert_int_equal(settings.room_size, 8);
    assert_near(settings.loss, 2.5, 0);
    assert_int_equal(settings.web_port, PORT_OFF);
    assert_true(settings.record);
    assert_int_equal(settings.behavior, 1);
    assert_string_equal(settings.level, "city");
    assert_null(settings.password);
    assert_string_equal(options.arguments[0], "--word");
}

TEST(flags_beat_variables_which_beat_the_file) {
    const char *config =
        scratch_text("etc/demo.json", "{\"room_size\": 2, \"rooms\": 2, \"threads\": 2, \"record\": true,"
                                      "\"level\": \"maps/a.glb\", \"web_port\": \"off\", \"tuning\": 5}");
    setenv("DEMO_ROOM_SIZE", "3", 1);
    setenv("DEMO_ROOMS", "3", 1);
    setenv("DEMO_CONFIG", config, 1);
    assert_int_equal(PARSE("--room-size=4", "--record=false"), OPTIONS_RUN);
    clearenv();
    assert_int_equal(settings.room_size, 4);
    assert_int_equal(settings.rooms, 3);
    assert_int_equal(settings.threads, 2);
    assert_false(settings.record);
    assert_int_equal(settings.web_port, PORT_OFF);
    assert_string_equal(settings.level, scratch_path("etc/maps/a.glb"));
    assert_int_equal(json_integer(json_get(options.config, "tuning"), 0, 9, 0), 5);
}

TEST(mistakes_say_what_is_allowed) {
    assert_refused("unknown flag --room_size; did you mean --room-size?", "--room_size=3");
    assert_refused("unknown flag -x; --help lists", "-x");
    assert_refused("--room-size: expected a whole number from 1 to 256, found \"0\"", "--room-size", "0");
    assert_refused("found \"8x\"", "--room-size", "8x");
    assert_refused("found \"1,5\"", "--loss", "1,5");
    assert_refused("found \"nan\"", "--loss", "nan");
    assert_refused("expected idle or walk", "--behavior", "run");
    assert_refused("a port from 0 to 65535, or off", "--web-port", "70000");
    assert_refused("--level needs a value", "--level", "--record");
    assert_refused("unexpected argument \"two\"", "one", "two");
    assert_refused("bad.json:2: roomsize: unknown key; did you mean \"room_size\"?", "--config",
                   scratch_text("bad.json", "{\n\"roomsize\": 3}"));
    assert_refused("rooms: expected a whole number from 1 to 99, found 100", "--rooms=1", "--config",
                   scratch_text("bad.json", "{\"rooms\": 100}"));
    assert_refused("check: unknown key", "--config", scratch_text("bad.json", "{\"check\": true}"));
    assert_refused("max_players: unknown key; --help lists", "--config",
                   scratch_text("bad.json", "{\"max_players\": 8}"));
    assert_refused("did you mean \"gravity\" inside \"tuning\"?", "--config",
                   scratch_text("bad.json", "{\"gravity\": 5}"));
    setenv("DEMO_RECORD", "maybe", 1);
    assert_refused("DEMO_RECORD: expected true or false", "word");
    clearenv();
}

TEST(help_comes_from_the_table) {
    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    options_print_help(&PROGRAM, out);
    fclose(out);
    assert_contains(text, "Usage: demo [OPTIONS] [WORD]\n");
    assert_contains(text, "  --room-size N           players in a room (1 to 256; default 64)\n");
    assert_contains(text, "(idle or walk; default walk)");
    free(text);
    assert_int_equal(PARSE("--wrong", "--version"), OPTIONS_ANSWERED);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(flags_take_both_forms),
        cmocka_unit_test(flags_beat_variables_which_beat_the_file),
        cmocka_unit_test(mistakes_say_what_is_allowed),
        cmocka_unit_test(help_comes_from_the_table),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
