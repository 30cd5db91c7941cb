// The ways by which a level reaches a real client from a real server.
#include "support/check.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "math/hash.h"
#include "support/operated.h"
#include "support/scratch.h"

// Rough ground, which takes about three bytes a vertex.
static Operated *serve_terrain(int side) {
    FILE *obj = fopen(scratch_text("terrain.obj", ""), "w");
    Random random = {1};
    for (int row = 0; row <= side; row++)
        for (int column = 0; column <= side; column++)
            fprintf(obj, "v %d %.5f %d\n", column, random_between(&random, 0, 0.1), row);
    for (int at = 1; at <= side * (side + 1); at++)
        if (at % (side + 1)) fprintf(obj, "f %d %d %d %d\n", at, at + side + 1, at + side + 2, at + 1);
    fclose(obj);
    char flags[PATH_SIZE];
    snprintf(
        flags, sizeof flags, "--level %s",
        scratch_text("terrain.json",
                     "{\"meshes\": [{\"file\": \"terrain.obj\"}], \"spawns\": [{\"position\": [5, 2, 5]}]}"));
    return operated_start("data", flags);
}

static bool was_sent_the_level(Operated *server, gn_client *client) {
    AWAIT(server, gn_client_state(client) == GN_STATE_PLAYING);
    assert_int_equal(gn_client_get_triangles(client, 0, 0, NULL, NULL, 0), 2 * 200 * 200);
    bool sent = stats_of(client).bytes_down > 100000;
    gn_client_destroy(server->clients[--server->client_count]);
    return sent;
}

static bool downloads_with(Operated *server, const char *saved, const char *installed) {
    gn_level_cache *cache = gn_level_cache_open(saved, installed);
    assert_non_null(cache);
    bool sent = was_sent_the_level(
        server, operated_connect(server, server->port, (gn_client_options){.level_cache = cache}));
    gn_level_cache_destroy(cache);
    return sent;
}

TEST(a_level_is_kept_on_disk_or_comes_with_the_game) {
    Operated *server = serve_terrain(200);
    const char *saved = scratch_path("saved levels"), *installed = scratch_path("installed");
    assert_true(downloads_with(server, saved, NULL));
    assert_false(downloads_with(server, saved, NULL));
    shell("cd '%s' && [ \"$(cat *.level | sha256sum | cut -c1-64).level\" = \"$(ls)\" ]", saved);

    // Damage costs a download, and room is made by removing the oldest level and nothing else.
    shell("cd '%s' && printf wrong | dd of=$(ls) conv=notrunc status=none && truncate -s 1G %064d.level "
          "notes.level"
          " && touch -d 2001-01-01 0*0.level notes.level",
          saved, 0);
    assert_true(downloads_with(server, saved, NULL));
    assert_false(downloads_with(server, saved, NULL));
    shell("cd '%s' && [ -e notes.level ] && [ ! -e %064d.level ]", saved, 0);

    shell("mkdir %s && " PROGRAM_DIR "/grapnel-sim compile %s --into %s", installed,
          scratch_path("terrain.json"), installed);
    assert_false(downloads_with(server, NULL, installed));
    assert_null(gn_level_cache_open(scratch_path("terrain.json"), NULL));
    assert_int_equal(operated_stop(server, SIGINT), 0);
}

TEST(a_game_fetches_it_from_the_web_port_and_the_wrong_bytes_are_not_taken) {
    Operated *server = serve_terrain(200);
    for (int damaged = 0; damaged < 2; damaged++) {
        gn_client *client =
            operated_connect(server, server->port, (gn_client_options){.fetches_levels = true});
        AWAIT(server, *gn_client_wanted_level(client));
        const char *path = scratch_path("fetched");
        assert_contains(shell("curl -sf --noproxy '*' -D- -o %s http://127.0.0.1:%u/levels/%s.level", path,
                              server->web_port, gn_client_wanted_level(client)),
                        "immutable");
        Bytes bytes;
        assert_true(file_read(path, MEBIBYTE, &bytes, &(Error){0}));
        bytes.data[4] = (char)(bytes.data[4] ^ damaged); // in its name, so it is still a level
        assert_int_equal(gn_client_give_level(client, (uint8_t *)bytes.data, bytes.size), !damaged);
        assert_string_equal(gn_client_wanted_level(client), "");
        assert_int_equal(was_sent_the_level(server, client), damaged);
        bytes_free(&bytes);
    }
    assert_string_equal(
        shell("curl -s --noproxy '*' -o /dev/null -w '%%{http_code}' http://127.0.0.1:%u/levels/0.level",
              server->web_port),
        "404");
    assert_int_equal(operated_stop(server, SIGINT), 0);
}

// With a small level, the connection would be dropped after about 5 s.
TEST(a_client_may_be_silent_for_as_long_as_a_big_level_can_take_to_build) {
    Operated *server = serve_terrain(400);
    gn_client *client = operated_connect(server, server->port, (gn_client_options){.fetches_levels = true});
    AWAIT(server, *gn_client_wanted_level(client));
    gn_client_give_level(client, NULL, 0);
    usleep(6500000);
    AWAIT(server, gn_client_state(client) != GN_STATE_LOADING);
    assert_int_equal(gn_client_state(client), GN_STATE_PLAYING);
    assert_int_equal(operated_stop(server, SIGINT), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_level_is_kept_on_disk_or_comes_with_the_game),
        cmocka_unit_test(a_game_fetches_it_from_the_web_port_and_the_wrong_bytes_are_not_taken),
        cmocka_unit_test(a_client_may_be_silent_for_as_long_as_a_big_level_can_take_to_build),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
