// Released files give up all that they hold. The other formats are opened beside their own tests: the level
// in level_files_test, the replay in replay_view_test, the offline level in offline_test, the token in
// secure_channel_test and the database in store_test.
#include "support/check.h"

#include <signal.h>

#include "support/operated.h"
#include "support/scratch.h"

#define SAMPLES SOURCE_DIR "/tests/samples/"

// An import leaves out a ban that has run out.
TEST(the_ban_and_record_exports_come_out_of_an_empty_server_as_they_went_in) {
    static const char *const KINDS[] = {"bans", "records"};
    Operated *server = operated_start("empty", "--level playground");
    for (size_t i = 0; i < COUNT_OF(KINDS); i++) {
        const char *kind = KINDS[i];
        admin(server, 0, "%s import " SAMPLES "%s_format_1.json", kind, kind);
        const char *exported = scratch_text("export.json", admin(server, 0, "%s export", kind)->out);
        shell("jq -es '[.[].%s | map(select((.expires // infinite) > now)) | sort] | .[0] == .[1]' " SAMPLES
              "%s_format_1.json %s",
              kind, kind, exported);
    }
    assert_int_equal(operated_stop(server, SIGTERM), 0);
}

// A key that is not read is refused, which covers those that a player cannot see.
TEST(the_config_reaches_a_player) {
    Operated *server = operated_start("config", "--config " SAMPLES "config_format_1.json");
    gn_client *client = operated_join(server, OVER_UDP, (gn_client_options){0});
    assert_string_equal(gn_client_level_name(client), "playground");
    assert_int_equal(stats_of(client).tick_rate, 30);
    assert_near(metric(server, "player_capacity"), 16, 0);
    assert_near(gn_client_tuning(client, "gravity"), 9.81, 0);
    assert_near(gn_client_tuning(client, "rope.max_length"), 45, 0);
    assert_near(gn_client_tuning(client, "rope.obstruction"), 1, 0);
    assert_int_equal(operated_stop(server, SIGTERM), 0);
}

// scenario_test follows its swing.
TEST(the_scenario_keeps_its_bullet_and_its_players_heading) {
    shell(PROGRAM_DIR "/grapnel-sim run " SAMPLES "scenario_format_1.json | jq -es 'length == 400 and "
                      ".[0].players[0].facing == 45 and .[399].players[0].aim == [90, 0] and "
                      "(.[59].bullets[0].position | map(round)) == [300, 1, 0] and .[301].bullets == []'");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_ban_and_record_exports_come_out_of_an_empty_server_as_they_went_in),
        cmocka_unit_test(the_config_reaches_a_player),
        cmocka_unit_test(the_scenario_keeps_its_bullet_and_its_players_heading),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
