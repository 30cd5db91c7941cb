// The compiled level's compression and its digest.
#include "support/check.h"

#include <sodium.h>
#include <stdlib.h>

#include "level_codec.h"
#include "math/hash.h"
#include "support/arena.h"
#include "support/level_files.h"

// Returns the size in bytes, once all has come back bit for bit.
static uint32_t round_trip(Level *level) {
    CompiledLevel compiled;
    assert_true(level_encode(level, &compiled));
    const char *problem = NULL;
    Level *copy = level_decode(compiled.bytes, compiled.size, &problem);
    if (!copy) fail_msg("%s", problem);
    assert_null(level_decode(compiled.bytes, compiled.size / 2, &problem));
    const Geometry *sent = &level->source.geometry, *got = &copy->source.geometry;
    assert_int_equal(got->vertex_count, sent->vertex_count);
    assert_int_equal(got->face_count, sent->face_count);
    assert_memory_equal(got->vertices, sent->vertices, sent->vertex_count * sizeof(Vertex));
    assert_memory_equal(got->faces, sent->faces, sent->face_count * sizeof(Face));
    free(compiled.bytes);
    level_destroy(copy);
    level_destroy(level);
    return compiled.size;
}

static LevelSource blank_mesh(uint32_t vertices, uint32_t faces) {
    return (LevelSource){
        .geometry = {calloc(vertices, sizeof(Vertex)), calloc(faces, sizeof(Face)), NULL, vertices, faces}};
}

TEST(noise_comes_back_exactly) {
    Random random = {1};
    for (uint32_t count = 30; count < 20000; count += count / 2) {
        LevelSource source = blank_mesh(count, count);
        for (uint32_t i = 0; i < count; i++) {
            for (int k = 0; k < 3; k++) {
                source.geometry.vertices[i].xyz[k] =
                    i % 7 ? (float)random_between(&random, -16000, 16000) : -0.0f;
                source.geometry.faces[i].corners[k] = random_below(&random, count);
            }
            source.geometry.faces[i].surface = random_below(&random, 2);
        }
        round_trip(source_build(&source));
    }
}

TEST(the_most_repetitive_mesh_is_within_what_a_reader_allows) {
    LevelSource vertices = blank_mesh(500000, 1), faces = blank_mesh(1, 500000);
    assert_true(round_trip(source_build(&vertices)) < 5000);
    assert_true(round_trip(source_build(&faces)) < 5000);
}

TEST(real_meshes_take_under_half_of_their_plain_size) {
    const char *const names[] = {"dungeon.obj", "undulating.obj", "town_model.gltf", "bridges.glb"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        Level *level = must_open(real_mesh_path(names[i]), SPAWNS_UNNEEDED);
        double plain = 12.0 * (level->source.geometry.vertex_count + level->source.geometry.face_count);
        uint32_t size = round_trip(level);
        print_message("%s: %u bytes of %.0f\n", names[i], size, plain);
        assert_true(size < plain / 2);
    }
}

TEST(the_digest_is_sha256) {
    uint8_t bytes[300], ours[SHA256_BYTES], theirs[SHA256_BYTES];
    for (size_t size = 0; size < sizeof bytes; size++) {
        bytes[size] = (uint8_t)hash_word(HASH_START, size);
        sha256(ours, bytes, size);
        crypto_hash_sha256(theirs, bytes, size);
        assert_memory_equal(ours, theirs, SHA256_BYTES);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(noise_comes_back_exactly),
        cmocka_unit_test(the_most_repetitive_mesh_is_within_what_a_reader_allows),
        cmocka_unit_test(real_meshes_take_under_half_of_their_plain_size),
        cmocka_unit_test(the_digest_is_sha256),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
