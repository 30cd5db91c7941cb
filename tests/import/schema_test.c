// Keeps docs/schemas in step with the code. GRAPNEL_UPDATE_DOCS=1 rewrites the config's, which holds the
// tuning. The other two are written by hand, and the readers are asked whether they agree.
#include "support/check.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "sim/scenario.h"
#include "support/operated.h"
#include "support/scratch.h"
#include "world/ruleset.h"

#define SCHEMAS SOURCE_DIR "/docs/schemas/"
#define PRINT_SCHEMA PROGRAM_DIR "/grapnel-server --schema"

TEST(the_configs_schema_is_what_the_server_prints) {
    if (getenv("GRAPNEL_UPDATE_DOCS")) shell(PRINT_SCHEMA " > " SCHEMAS "config.schema.json");
    if (*shell(PRINT_SCHEMA " | cmp - " SCHEMAS "config.schema.json 2>&1 || true"))
        fail_msg("docs/schemas/config.schema.json is out of date. Run this test with GRAPNEL_UPDATE_DOCS=1.");
}

// A place in a file: the text before a value, and after it.
typedef struct {
    bool is_scenario;
    Json definitions;
    char before[256], after[64];
} Place;

static int probes;

static void assert_refusal(const Place *place, const char *value, const char *expected) {
    char text[1024];
    snprintf(text, sizeof text, "%s%s%s", place->before, value, place->after);
    const char *path = scratch_text("probe.json", text);
    Error error = {""};
    Tuning tuning = stock_tuning();
    Scenario scenario = {0};
    if (place->is_scenario)
        scenario_read_file(path, stock_ruleset(), &scenario, &error);
    else
        level_destroy(level_open(path, &tuning, SPAWNS_UNNEEDED, NULL, &error));
    scenario_free(&scenario);
    if (!strstr(error.message, expected))
        fail_msg("%s gives \"%s\", and the schema has \"%s\"", text, error.message, expected);
    probes++;
}

static Place inside(const Place *outer, const char *before, const char *after) {
    Place place = *outer;
    text_append(place.before, sizeof place.before, "%s", before);
    place.after[0] = '\0';
    text_append(place.after, sizeof place.after, "%s%s", after, outer->after);
    return place;
}

static void probe(const Place *place, Json schema);

// A refusal lists all that the reader takes, so this finds what either side lacks.
static void probe_names(const Place *place, Json names, const char *wrong) {
    const char *list[64] = {0};
    size_t count = 0;
    JSON_FOR_EACH (name, names)
        list[count++] = json_is_text(name) ? json_text(name, "") : json_key(name);
    char expected[600] = "";
    text_append(expected, sizeof expected, "expected %s", names_list(list).text);
    assert_refusal(place, wrong, expected);
}

static void probe_object(const Place *place, Json schema) {
    Json properties = json_need(schema, "properties");
    probe_names(place, properties, "{\"zzzzzzzzzzzz\": 0}");
    JSON_FOR_EACH (property, properties) {
        char key[64] = "";
        text_append(key, sizeof key, "{\"%s\": ", json_key(property));
        Place member =
            inside(place, key, strcmp(json_key(property), "scale") == 0 ? ", \"file\": \"a.obj\"}" : "}");
        if (strcmp(json_key(property), "$schema") != 0 && strcmp(json_key(property), "format") != 0)
            probe(&member, property);
    }
}

static void probe_list(const Place *place, Json schema) {
    char rest[32] = "";
    for (int64_t i = 1; i < json_integer(json_get(schema, "minItems"), 0, 3, 1); i++)
        text_append(rest, sizeof rest, ", 1");
    text_append(rest, sizeof rest, "]");
    Place item = inside(place, "[", rest);
    probe(&item, json_need(schema, "items"));
}

static void probe(const Place *place, Json schema) {
    Json types = json_get(schema, "type"); // a second one is for the value in quotes
    const char *type = json_text(json_is_list(types) ? json_first(types) : types, ""),
               *reference = json_text(json_get(schema, "$ref"), "");
    if (reference[0] == '#') probe(place, json_need(place->definitions, strrchr(reference, '/') + 1));
    JSON_FOR_EACH (form, json_get(schema, "anyOf"))
        if (!json_present(json_get(form, "examples"))) probe(place, form);
    if (json_present(json_get(schema, "enum"))) probe_names(place, json_get(schema, "enum"), "0");
    if (strcmp(type, "object") == 0 && json_present(json_get(schema, "properties")))
        probe_object(place, schema);
    if (strcmp(type, "array") == 0) probe_list(place, schema);
    if (strcmp(type, "boolean") == 0) assert_refusal(place, "0", "true or false");
    if (strcmp(type, "string") == 0 && !json_present(json_get(schema, "pattern")))
        assert_refusal(place, "0", "text in double quotes");
    if (strcmp(type, "number") != 0 && strcmp(type, "integer") != 0) return;
    char expected[128];
    snprintf(expected, sizeof expected, "a %snumber from %.15g to %.15g,", type[0] == 'i' ? "whole " : "",
             json_number(json_need(schema, "minimum"), -1e15, 1e15, 0),
             json_number(json_need(schema, "maximum"), -1e15, 1e15, 0));
    assert_refusal(place, "1e14", expected);
}

TEST(the_readers_have_the_keys_types_and_ranges_of_their_schemas) {
    for (int is_scenario = 0; is_scenario < 2; is_scenario++) {
        Error error;
        Json schema = json_read_file(
            is_scenario ? SCHEMAS "scenario.schema.json" : SCHEMAS "level.schema.json", &error);
        probes = 0;
        probe(&(Place){is_scenario, json_get(schema, "definitions")}, schema);
        assert_true(json_check(schema, &error) && probes > 20);
        json_free(schema);
    }
}

TEST(a_validator_accepts_the_samples_and_refuses_a_slip) {
    static const char *const KINDS[] = {"level", "scenario", "config"};
    const char *slip = scratch_text("slip.json", "{\"tuning\": {\"rope\": {\"max_lenght\": 5}}}");
    for (size_t i = 0; i < COUNT_OF(KINDS); i++) {
        // Validators take no comments.
        shell("sed 's|//.*||' " SOURCE_DIR "/tests/samples/%s_format_1.json > %s", KINDS[i],
              scratch_path("sample.json"));
        const char *report = shell("/usr/bin/python3 -m jsonschema -o pretty --base-uri file://" SCHEMAS
                                   " -i %s -i %s " SCHEMAS "%s.schema.json 2>&1 || true",
                                   scratch_path("sample.json"), slip, KINDS[i]);
        assert_contains(report, "[SUCCESS]");
        assert_contains(report, "'max_lenght' was unexpected");
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_configs_schema_is_what_the_server_prints),
        cmocka_unit_test(the_readers_have_the_keys_types_and_ranges_of_their_schemas),
        cmocka_unit_test(a_validator_accepts_the_samples_and_refuses_a_slip),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
