// What the engine holds any mechanic to, beyond what the stock ones happen to do.
#include "support/check.h"

#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/stock.h"

typedef struct {
    Entity entity;
    int32_t step;
    uint32_t floor;
    double share;
    uint8_t lamps[VIEW_VALUES_MAX], spare;
} Lift;

static const Field LIMITED[] = {
    {FIELD(Lift, step), STREAM_RARELY, .value_max = 3},
    {FIELD(Lift, floor), STREAM_RARELY, .value_max = 3},
    {FIELD(Lift, share), STREAM_RARELY, .value_max = 3},
};

static Layout limited_layout(void) {
    Layout layout = {0};
    for (size_t i = 0; i < COUNT_OF(LIMITED); i++)
        assert_true(layout_append(&layout, LIMITED[i]));
    return layout;
}

TEST(exact_state_outside_a_fields_limit_is_refused) {
    const Layout layout = limited_layout();
    assert_true(layout_accepts(&layout, &(Lift){.step = 3, .floor = 3, .share = 3}));
    assert_false(layout_accepts(&layout, &(Lift){.step = 4}));
    assert_false(layout_accepts(&layout, &(Lift){.step = -1}));
    assert_false(layout_accepts(&layout, &(Lift){.floor = 4}));
    assert_false(layout_accepts(&layout, &(Lift){.share = -1}));
}

TEST(a_streamed_value_is_held_to_its_fields_limit) {
    const Layout layout = limited_layout();
    const int32_t sent[] = {INT32_MIN, -1, 4, INT32_MAX};
    for (const Field *field = layout.fields; field < layout.fields + layout.count; field++) {
        for (size_t i = 0; i < COUNT_OF(sent); i++) {
            Lift lift = {0};
            field_dequantise(field, &sent[i], &lift);
            assert_between(field_value(field, &lift, 0), 0, 3);
        }
    }
}

// "" if it fits.
static const char *problem_with(Mechanic mechanic) {
    Ruleset *ruleset = stock_ruleset_create();
    const char *problem = ruleset_add(ruleset, &mechanic);
    ruleset_destroy(ruleset);
    return problem ? problem : "";
}

TEST(a_kind_may_stream_as_much_as_a_view_holds_and_no_more) {
    Field fields[] = {{FIELD(Lift, lamps), STREAM_RARELY}, {FIELD(Lift, spare)}, {0}};
    const EntityKind kind = {"lift", "lifts", .size = sizeof(Lift), .fields = fields};
    assert_string_equal(problem_with((Mechanic){"lift", .kind = &kind}), "");

    Layout layout = {0};
    Lift lift = {.lamps[VIEW_VALUES_MAX - 1] = 7};
    assert_true(layout_append(&layout, fields[0]));
    layout_snap(&layout, &lift);
    assert_int_equal(lift.lamps[VIEW_VALUES_MAX - 1], 7);

    fields[1].streaming = STREAM_RARELY;
    assert_contains(problem_with((Mechanic){"lift", .kind = &kind}), "too much state");
}

TEST(a_name_that_the_schema_would_cut_is_refused) {
    char name[FIELD_NAME_MAX + 2] = "";
    Field fields[] = {{FIELD(Lift, step)}, {0}};
    fields[0].name = name;
    const Mechanic mechanics[] = {
        {"lift", .events = {&(EventType){name}}},
        {"lift", .buttons = (const Button[]){{name}, {0}}},
        {"lift", .kind = &(EntityKind){"lift", "lifts", .size = sizeof(Lift), .fields = fields}},
    };
    memset(name, 'a', FIELD_NAME_MAX);
    for (size_t i = 0; i < COUNT_OF(mechanics); i++)
        assert_string_equal(problem_with(mechanics[i]), "");
    name[FIELD_NAME_MAX] = 'a';
    for (size_t i = 0; i < COUNT_OF(mechanics); i++)
        assert_contains(problem_with(mechanics[i]), "too long");
}

TEST(a_kind_that_would_always_be_mispredicted_is_refused) {
    static const Field FIELDS[] = {{FIELD(Entity, position)}, {0}};

    static const struct {
        PredictionClass prediction;
        uint32_t traits;
        const char *problem;
    } CASES[] = {{PREDICT_NEVER, TRAIT_SOLID, "must be PREDICT_BODY"},
                 {PREDICT_SHOT, 0, "needs `at`"},
                 {PREDICT_BODY, 0, "owner and handled"}};

    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        const EntityKind kind = {"lift",         "lifts", 0, sizeof(Lift), FIELDS, CASES[i].prediction,
                                 CASES[i].traits};
        assert_contains(problem_with((Mechanic){"lift", .kind = &kind}), CASES[i].problem);
    }
}

TEST(an_event_that_no_mechanic_lists_is_caught_where_it_is_emitted) {
    static const EventType UNLISTED = {"unlisted"};
    World world = {stock_ruleset()};
    world_emit(&world, (Event){&EVENT_HURT});
    pid_t child = fork();
    if (child == 0) {
        setrlimit(RLIMIT_CORE, &(struct rlimit){0});
        close(STDERR_FILENO);
        world_emit(&world, (Event){&UNLISTED});
        _exit(0);
    }
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_true(WIFSIGNALED(status) && WTERMSIG(status) == SIGABRT);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(exact_state_outside_a_fields_limit_is_refused),
        cmocka_unit_test(a_streamed_value_is_held_to_its_fields_limit),
        cmocka_unit_test(a_kind_may_stream_as_much_as_a_view_holds_and_no_more),
        cmocka_unit_test(a_name_that_the_schema_would_cut_is_refused),
        cmocka_unit_test(an_event_that_no_mechanic_lists_is_caught_where_it_is_emitted),
        cmocka_unit_test(a_kind_that_would_always_be_mispredicted_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
