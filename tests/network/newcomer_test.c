// What bots do to a player who has joined and not yet touched the controls.
#include "support/check.h"

#include "support/fake_match.h"

static uint32_t hurts_of_an_idle_player(Behavior behavior, uint64_t seed) {
    FakeMatch *match = fake_match_open("city", NULL, seed);
    for (int i = 0; i < 24; i++)
        fake_match_add_bot(match, link_of(20, 0, 0), behavior, CHEAT_NONE);
    Guest *newcomer = fake_match_join(match, link_of(20, 0, 0), NULL);
    fake_match_settle(match);
    uint32_t hurts = 0, shots = 0;
    for (int step = 0; step < 200; step++) {
        int32_t health = guest_player(newcomer)->health;
        fake_match_run(match, 0.1);
        hurts += guest_player(newcomer)->health < health;
    }
    FOR_EACH_GUEST(guest, match) {
        shots += gunner_of(guest_player(guest))->shots;
    }
    assert_true(shots > 0);
    fake_match_destroy(match);
    return hurts;
}

TEST(mixed_bots_fight_each_other_but_not_a_player_who_stands_still) {
    uint32_t hurts = 0;
    for (uint64_t seed = 1; seed <= 2; seed++)
        hurts += hurts_of_an_idle_player(BEHAVIOR_MIXED, seed);
    assert_int_equal(hurts, 0);
}

TEST(fighting_bots_spare_nobody) {
    assert_true(hurts_of_an_idle_player(BEHAVIOR_FIGHT, 1) > 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(mixed_bots_fight_each_other_but_not_a_player_who_stands_still),
        cmocka_unit_test(fighting_bots_spare_nobody),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
