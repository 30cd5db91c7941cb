#include "support/check.h"

#include "support/chaos.h"

TEST(every_invariant_holds_through_chaos) {
    uint64_t events = 0, resumes = 0, level_changes = 0, games = 0, replays = 0, views = 0;
    const uint64_t seeds[] = {1, 2, 3, 4, 5};
    for (size_t i = 0; i < COUNT_OF(seeds); i++) {
        ChaosReport report = chaos_run(seeds[i], 30);
        assert_string_equal(report.failure.message, "");
        events += report.events;
        resumes += report.resumes;
        level_changes += report.level_changes;
        games += report.games;
        replays += report.replays_verified;
        views += report.views_compared;
    }
    assert_true(events > 1000 && views > 100000);
    assert_true(resumes > 0);
    assert_true(level_changes > 2 && games > 2 && replays > 5);
}

TEST(a_hook_pressed_after_a_stall_is_not_taken_for_a_rewind_cheat) {
    assert_string_equal(chaos_run(3083, 24).failure.message, "");
}

TEST(a_rope_that_hauls_along_a_wall_does_not_grow_overlong) {
    assert_string_equal(chaos_run(2149, 76).failure.message, "");
    assert_string_equal(chaos_run(6080, 46).failure.message, ""); // and is shoved too
}

TEST(a_seed_gives_the_same_match_again) {
    ChaosReport first = chaos_run(9, 4), second = chaos_run(9, 4);
    assert_int_equal(first.world_hash, second.world_hash);
    assert_int_not_equal(first.world_hash, chaos_run(10, 4).world_hash);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_invariant_holds_through_chaos),
        cmocka_unit_test(a_hook_pressed_after_a_stall_is_not_taken_for_a_rewind_cheat),
        cmocka_unit_test(a_rope_that_hauls_along_a_wall_does_not_grow_overlong),
        cmocka_unit_test(a_seed_gives_the_same_match_again),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
