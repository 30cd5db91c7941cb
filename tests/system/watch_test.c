// --watch, with a designer saving files and players connected.
#include "support/check.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>

#include "base/file.h"
#include "support/operated.h"
#include "support/scratch.h"

#define SQUARE "v -9 0 -9\nv -9 0 9\nv 9 0 9\nv 9 0 -9\nf 1 2 3 4\n"
#define LEVEL_OF(mesh) "{\"meshes\": [{\"file\": \"" mesh "\"}], \"spawns\": [{\"position\": [0, 1, 0]}]}"

static void save_by_rename(const char *name, const char *text) {
    assert_int_equal(rename(scratch_text("unsaved", text), scratch_path(name)), 0);
}

static bool all_play_on(const Operated *server, size_t triangles, double gravity) {
    for (uint32_t i = 0; i < server->client_count; i++) {
        const gn_client *client = server->clients[i];
        if (gn_client_state(client) != GN_STATE_PLAYING || gn_client_tuning(client, "gravity") != gravity ||
            gn_client_get_triangles(client, 0, 0, NULL, NULL, 0) != triangles)
            return false;
    }
    return true;
}

static int level_changes(gn_client *client) {
    int count = 0;
    for (gn_event event = {sizeof event}; gn_client_poll_event(client, &event);)
        count += strcmp(event.type, "level_changed") == 0;
    return count;
}

TEST(each_save_reaches_the_players_and_a_broken_one_changes_nothing) {
    scratch_text("floor.obj", SQUARE);
    scratch_text("yard.json", LEVEL_OF("floor.obj"));
    char flags[PATH_SIZE];
    snprintf(flags, sizeof flags, "--watch --config %s",
             scratch_text("server.json", "{\"level\": \"yard.json\"}"));
    Operated *server = operated_start("data", flags);
    gn_client *client = operated_join(server, OVER_UDP, (gn_client_options){0});
    operated_join(server, OVER_WEBSOCKET, (gn_client_options){0});
    assert_true(all_play_on(server, 2, 20));
    assert_int_equal(level_changes(client), 1);

    save_by_rename("server.json", "{\"level\": \"yard.json\", \"tuning\": {\"gravity\": 5}}");
    AWAIT(server, all_play_on(server, 2, 5));
    assert_int_equal(level_changes(client), 0);

    scratch_text("floor.obj", SQUARE "f 1 2");
    AWAIT(server, has_logged(server, "floor.obj:6: a face needs three corners"));
    assert_true(all_play_on(server, 2, 5));
    scratch_text("floor.obj", SQUARE "f 1 2 4\n");
    AWAIT(server, all_play_on(server, 3, 5));

    // A file that is named before it exists is watched too.
    save_by_rename("yard.json", LEVEL_OF("new.obj"));
    AWAIT(server, has_logged(server, "new.obj: cannot open"));
    save_by_rename("new.obj", SQUARE SQUARE);
    AWAIT(server, all_play_on(server, 4, 5));
    assert_int_equal(level_changes(client), 2);
    assert_int_equal(stats_of(client).resumes, 0);
    assert_int_equal(operated_stop(server, SIGINT), 0);
}

TEST(a_saved_script_takes_over) {
    char flags[PATH_SIZE];
    snprintf(flags, sizeof flags, "--watch --level playground --mode %s",
             scratch_text("mode.lua", "print('one')"));
    Operated *server = operated_start("data", flags);
    gn_client *client = operated_join(server, OVER_UDP, (gn_client_options){0});
    save_by_rename("mode.lua", "print('the second script')");
    AWAIT(server, has_logged(server, "the second script") && gn_client_state(client) == GN_STATE_PLAYING);
    assert_int_equal(operated_stop(server, SIGINT), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_save_reaches_the_players_and_a_broken_one_changes_nothing),
        cmocka_unit_test(a_saved_script_takes_over),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
