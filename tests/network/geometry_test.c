// The level as an engine gets it: what it would draw is what the client collides with.
#include "support/stage.h"

enum { TRIANGLES_MAX = 4096 };

typedef struct {
    size_t count;
    float corners[TRIANGLES_MAX][3][3];
    uint32_t surfaces[TRIANGLES_MAX];
} Triangles;

static void fetch(const gn_client *client, gn_id body, Triangles *all) {
    all->count = gn_client_get_triangles(client, body, 0, all->corners[0][0], all->surfaces, TRIANGLES_MAX);
    assert_in_range(all->count, 1, TRIANGLES_MAX);
}

static gn_vec3 public_of(Vec3 v) {
    return (gn_vec3){v.x, v.y, v.z};
}

// Casts a short ray at the front of each triangle, placed as an engine would place it.
static void assert_rays_meet(const gn_client *client, gn_id id) {
    static Triangles all;
    fetch(client, id, &all);
    gn_body body = {sizeof body, .rotation.w = 1};
    assert_true(!id || gn_client_get_body(client, id, &body));
    Pose pose = {vec3(body.position.x, body.position.y, body.position.z),
                 {body.rotation.x, body.rotation.y, body.rotation.z, body.rotation.w}};
    for (size_t i = 0; i < all.count; i++) {
        Vec3 corners[3];
        for (int k = 0; k < 3; k++)
            corners[k] = pose_to_world(&pose, vec3_from_floats(all.corners[i][k]));
        Vec3 centre = vec3_scale(vec3_add(corners[0], vec3_add(corners[1], corners[2])), 1.0 / 3);
        Vec3 area = vec3_cross(vec3_sub(corners[1], corners[0]), vec3_sub(corners[2], corners[0]));
        Vec3 out = vec3_scale(area, 0.2 / vec3_length(area));
        gn_hit hit = {sizeof hit};
        assert_true(gn_client_cast_ray(client, public_of(vec3_add(centre, out)),
                                       public_of(vec3_sub(centre, out)), &hit));
        assert_int_equal(hit.body, id);
        assert_int_equal(hit.hookable, !(all.surfaces[i] & GN_SURFACE_UNHOOKABLE));
        // A platform is drawn up to a tick behind where rays meet it.
        assert_true(vec3_distance(vec3(hit.point.x, hit.point.y, hit.point.z), centre) < (id ? 0.05 : 1e-4));
        // The normal faces the ray, so the front is outside only if the box's middle is behind it.
        if (id) assert_true(vec3_dot(out, vec3_sub(centre, pose.position)) > 0);
    }
}

TEST(triangles_are_where_rays_meet_the_level_and_its_platforms) {
    LevelSource source = {.name = "two boxes"};
    source_add_box(&source, vec3(0, -0.5, 0), vec3(20, 1, 20));
    source_add_box(&source, vec3(30, 9, 4), vec3(2, 3, 4))->surface = SURFACE_UNHOOKABLE;
    source_add_platform(&source, vec3(-40, 5, 0), vec3(4, 1, 2))->spin = vec3(10, 20, 0);
    stage_spawn(&source, vec3(0, 0, 0));
    FakeMatch *match = stage_open(&source, NULL, link_of(50, 0, 0), 1);
    const gn_client *client = match->guests->client;
    assert_string_equal(gn_client_level_name(client), "two boxes");
    assert_int_equal(gn_client_level_hash(client), match->compiled.hash);
    gn_id platform;
    assert_int_equal(gn_client_list(client, GN_KIND_PLATFORM, &platform, 1), 1);
    assert_int_equal(gn_client_get_triangles(client, 0, 0, NULL, NULL, 0), 24);
    assert_int_equal(gn_client_get_triangles(client, platform, 0, NULL, NULL, 99), 12);
    assert_rays_meet(client, 0);
    assert_rays_meet(client, platform);

    const gn_id others[] = {gn_client_player_id(client), platform + 1, platform | UINT64_C(1) << 32};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        assert_int_equal(gn_client_get_triangles(client, others[i], 0, NULL, NULL, 0), 0);
    fake_match_destroy(match);
}

TEST(triangles_come_in_pieces_and_only_once_it_plays) {
    LevelSource source = {0};
    source_add_box(&source, vec3(0, -0.5, 0), vec3(20, 1, 20));
    stage_spawn(&source, vec3(0, 0, 0));
    FakeMatch *match = stage_open(&source, NULL, link_of(50, 0, 0), 1);
    const gn_client *late = fake_match_join(match, link_of(50, 0, 0), NULL)->client;
    assert_string_equal(gn_client_level_name(late), "");
    assert_int_equal(gn_client_level_hash(late), 0);
    assert_int_equal(gn_client_get_triangles(late, 0, 0, NULL, NULL, 0), 0);

    static Triangles whole, pieces;
    const gn_client *client = match->guests->client;
    fetch(client, 0, &whole);
    for (size_t first = 0; first < whole.count + 10; first += 5)
        pieces.count =
            gn_client_get_triangles(client, 0, first, pieces.corners[first][0], pieces.surfaces + first, 5);
    assert_memory_equal(&whole, &pieces, sizeof whole);
    fake_match_destroy(match);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(triangles_are_where_rays_meet_the_level_and_its_platforms),
        cmocka_unit_test(triangles_come_in_pieces_and_only_once_it_plays),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
