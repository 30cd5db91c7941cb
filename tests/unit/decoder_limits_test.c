// Each limit on what bytes from outside may claim, on both sides of its edge.
#include "support/check.h"

#include <stdlib.h>
#include <sys/resource.h>

#include "level_codec.h"
#include "math/hash.h"
#include "mesh_codec.h"
#include "support/arena.h"

static uint8_t bytes[1 << 20];

// Up to where the count of boxes comes.
static Stream begin_level(void) {
    Stream stream = stream_writer(bytes, sizeof bytes);
    stream_u16(&stream, LEVEL_FORMAT_VERSION);
    stream_text(&stream, (char[]){"edge"}, LEVEL_NAME_MAX);
    stream_small(&stream, 0, 0); // vertices
    stream_small(&stream, 0, 0); // faces
    return stream;
}

// NULL if it decodes.
static const char *problem_with(const Stream *written) {
    assert_false(written->failed);
    const char *problem = NULL;
    level_destroy(level_decode(bytes, stream_bytes_used(written), &problem));
    return problem;
}

static double peak_mebibytes(void) {
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return (double)usage.ru_maxrss / 1024;
}

// It runs first, while the peak is low. The boxes would fill 50 MiB.
TEST(a_few_bytes_cannot_claim_much_memory) {
    Stream stream = begin_level();
    stream_small(&stream, LEVEL_TRIANGLES_MAX / BOX_FACES, 0);
    double before = peak_mebibytes();
    assert_contains(problem_with(&stream), "damaged");
    assert_between(peak_mebibytes() - before, 0, 16);
}

TEST(a_count_may_reach_its_limit_and_not_pass_it) {
    const uint32_t limits[] = {0, 1, 31, 4096, UINT32_MAX - 1};
    for (size_t i = 0; i < 2 * COUNT_OF(limits); i++) {
        uint32_t limit = limits[i / 2], over = i % 2;
        Stream writer = stream_writer(bytes, sizeof bytes), reader = stream_reader(bytes, sizeof bytes);
        stream_small(&writer, limit + over, 0);
        assert_int_equal(stream_count(&reader, 0, limit), over ? 0 : limit);
        assert_int_equal(reader.failed, over);
    }
}

static const char *problem_with_placements(int list, uint32_t count) {
    Stream stream = begin_level();
    stream_small(&stream, 0, 0); // boxes
    stream_small(&stream, 0, 0); // platforms
    for (int i = 0; i < 2; i++) {
        for (uint32_t left = stream_small(&stream, i == list ? count : 0, 0); left > 0; left--) {
            if (list) stream_bool(&stream, true); // no kind, or the same again
            for (int real = 0; real < 7; real++)
                stream_real(&stream, real < 4 ? 0 : 1); // position, yaw and size
            stream_small(&stream, 0, 0);                // team
            if (list) stream_bool(&stream, false);      // no sort
        }
    }
    stream_small(&stream, 0, 0); // presets
    stream_small(&stream, 0, 0); // volumes
    return problem_with(&stream);
}

TEST(one_spawn_or_entity_too_many_is_refused_before_it_is_read) {
    const uint32_t limits[] = {LEVEL_SPAWNS_MAX, LEVEL_ENTITIES_MAX};
    for (int list = 0; list < 2; list++) {
        assert_null(problem_with_placements(list, limits[list]));
        assert_contains(problem_with_placements(list, limits[list] + 1), "damaged");
    }
}

TEST(no_decoded_face_names_a_missing_vertex) {
    Random random = {1};
    int accepted = 0, refused = 0;
    for (int trial = 0; trial < 500; trial++) {
        for (int i = 0; i < 128; i++)
            bytes[i] = (uint8_t)random_next(&random);
        Vertex vertices[3] = {0};
        Face face = {0};
        Stream reader = stream_reader(bytes, 128);
        MeshModel *model = mesh_model_create();
        mesh_serialize(&reader, model, &(Geometry){vertices, &face, NULL, COUNT_OF(vertices), 1});
        free(model);
        *(reader.failed ? &refused : &accepted) += 1;
        for (int corner = 0; corner < 3 && !reader.failed; corner++)
            assert_in_range(face.corners[corner], 0, COUNT_OF(vertices) - 1);
    }
    assert_true(accepted > 20 && refused > 20);
}

TEST(a_level_with_any_number_out_of_range_is_named_and_refused) {
    LevelSource source = {0};
    SolidBox *box = source_add_box(&source, VEC3_ZERO, vec3_splat(1));
    PlatformSource *platform = source_add_platform(&source, VEC3_ZERO, vec3_splat(1));
    source_place(&source, NULL, VEC3_ZERO, 0, 1);
    source_place(&source, "crate", VEC3_ZERO, 0, 1);
    Volume *volume = source.volumes = calloc(source.volume_count = 1, sizeof(Volume));

    const struct {
        double *number, most;
        const char *named;
    } cases[] = {
        {&box->position.x, WORLD_LIMIT, "box"},
        {&box->size.y, 2 * WORLD_LIMIT, "size"},
        {&platform->path->z, WORLD_LIMIT, "path"},
        {&platform->spin.x, PLATFORM_SPIN_MAX, "spin"},
        {&platform->speed, PLATFORM_SPEED_MAX, "speed"},
        {&platform->geometry.boxes->position.y, PLATFORM_RADIUS_MAX, "box"},
        {&source.spawns.items->position.x, WORLD_LIMIT, "spawns"},
        {&source.entities.items->position.y, WORLD_LIMIT, "entities"},
        {&source.entities.items->size.z, BODY_SIZE_MAX, "entity's size"},
        {&volume->velocity.y, JUMP_PAD_SPEED_MAX, "volume"},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const double bad[] = {cases[i].most + 0.001, -cases[i].most - 0.001, NAN, INFINITY};
        for (size_t k = 0; k < COUNT_OF(bad); k++) {
            *cases[i].number = bad[k];
            assert_non_null(level_source_problem(&source));
            assert_contains(level_source_problem(&source), cases[i].named);
        }
        *cases[i].number = cases[i].most;
        assert_null(level_source_problem(&source));
    }
    level_source_free(&source);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_few_bytes_cannot_claim_much_memory),
        cmocka_unit_test(a_count_may_reach_its_limit_and_not_pass_it),
        cmocka_unit_test(one_spawn_or_entity_too_many_is_refused_before_it_is_read),
        cmocka_unit_test(no_decoded_face_names_a_missing_vertex),
        cmocka_unit_test(a_level_with_any_number_out_of_range_is_named_and_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
