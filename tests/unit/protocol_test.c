#include "support/check.h"

#include <stdlib.h>

#include "input_packet.h"
#include "level_codec.h"
#include "mechanics/bullet.h"
#include "simulation/simulation.h"
#include "support/arena.h"
#include "support/fake_match.h"
#include "support/level_files.h"
#include "support/whole_view.h"
#include "support/world_hash.h"

TEST(bits_are_laid_out_as_documented) {
    uint8_t bytes[4] = {0xff, 0xff, 0xff, 0xff};
    Stream stream = stream_writer(bytes, sizeof bytes);
    stream_bits(&stream, 5, 3);    // 1 0 1
    stream_small(&stream, 0, 0);   // 1
    stream_small(&stream, 4, 0);   // 0 0 1, then 5 without its top bit: 1 0
    stream_signed(&stream, -2, 2); // folded to 3: 1, then 1 1
    assert_int_equal(stream.bit, 12);
    assert_memory_equal(bytes, ((uint8_t[]){0xcd, 0x0e}), 2);
}

TEST(every_code_reads_back_and_a_short_buffer_fails) {
    Random random = {1};
    for (int round = 0; round < 2000; round++) {
        uint32_t values[20], orders[20];
        uint8_t bytes[20 * 9];
        Stream out = stream_writer(bytes, sizeof bytes);
        for (int i = 0; i < 20; i++) {
            values[i] =
                (round % 9 ? (uint32_t)random_next(&random) : UINT32_MAX) >> random_below(&random, 32);
            orders[i] = random_below(&random, 20);
            stream_small(&out, values[i], orders[i]);
        }
        Stream in = stream_reader(bytes, stream_bytes_used(&out)),
               cut = stream_reader(bytes, stream_bytes_used(&out) - 1);
        for (int i = 0; i < 20; i++) {
            assert_int_equal(stream_small(&in, 0, orders[i]), values[i]);
            stream_small(&cut, 0, orders[i]);
        }
        assert_true(!out.failed && !in.failed && cut.failed);
    }
}

static Schema *schema_through_the_wire(const Schema *sent) {
    static uint8_t bytes[SERVER_MESSAGE_BYTES_MAX / 2];
    static Schema copy, received;
    copy = *sent;
    Stream out = stream_writer(bytes, sizeof bytes);
    schema_serialize(&out, &copy, stock_ruleset(), 60);
    Stream in = stream_reader(bytes, stream_bytes_used(&out));
    schema_serialize(&in, &received, stock_ruleset(), 60);
    assert_false(out.failed || in.failed);
    return &received;
}

static Schema *open_schema(Arena *arena) {
    static Schema schema;
    arena_start(arena, 60);
    schema_from_world(&schema, arena->world);
    return &schema;
}

TEST(any_view_survives_any_baseline) {
    static Arena arena;
    const Schema *schema = open_schema(&arena);
    Random random = {2};
    for (int round = 0; round < 5000; round++) {
        const KindSchema *kind = &schema->kinds[KIND_PLAYER + round % (schema->kind_count - KIND_PLAYER)];
        int32_t views[2][VIEW_VALUES_MAX], read[VIEW_VALUES_MAX];
        for (uint32_t i = 0; i < 2 * kind->value_count; i++) {
            const ValueCoder *coder = &kind->coders[i / 2];
            int32_t value = (int32_t)((int64_t)(int32_t)random_next(&random) /
                                      (INT64_C(1) << (round % 3 ? random_below(&random, 33) : 0)));
            views[i % 2][i / 2] =
                coder->streaming == STREAM_ANGLE ? angle_short_way(value, coder->scale) : value;
        }
        uint8_t bytes[12 * VIEW_VALUES_MAX];
        uint32_t age = random_below(&random, BASELINE_AGE_MAX + 1);
        Stream out = stream_writer(bytes, view_delta_bytes_max(kind)),
               in = stream_reader(bytes, view_delta_bytes_max(kind));
        view_delta_serialize(&out, kind, age ? views[0] : NULL, age, views[1]);
        view_delta_serialize(&in, kind, age ? views[0] : NULL, age, read);
        assert_false(out.failed || in.failed);
        assert_memory_equal(read, views[1], kind->value_count * sizeof(int32_t));
    }
    arena_free(&arena);
}

static void exact_round_trip(const Schema *sent, const Schema *received, ExactState *in_and_out,
                             size_t room) {
    uint8_t bytes[4096];
    Stream out = stream_writer(bytes, room), in = stream_reader(bytes, room);
    exact_state_serialize(&out, sent, stock_ruleset(), in_and_out);
    memset(in_and_out, 0xff, sizeof *in_and_out);
    exact_state_serialize(&in, received, stock_ruleset(), in_and_out);
    assert_false(out.failed || in.failed);
}

TEST(an_older_client_makes_room_for_a_field_that_it_does_not_know) {
    static Arena arena;
    Schema *newer = open_schema(&arena);
    for (Field *field = newer->kinds[KIND_PLAYER].fields; field->name; field++)
        if (strcmp(field->name, "aim_yaw") == 0) field->name = "stamina";
    const Schema *older = schema_through_the_wire(newer);
    Player *player = arena_add_player(&arena, vec3(1, 2, 3));
    player->aim_yaw = player->aim_pitch = 45;
    static ExactState exact;
    exact_state_copy(&exact, arena.world, &(PredictedSet){1, {&player->entity}});
    exact_round_trip(newer, older, &exact, 1000);
    int32_t view[VIEW_VALUES_MAX];
    static AnyEntity any;
    Player watched, predicted;
    view_from_entity(&newer->kinds[KIND_PLAYER], &player->entity, view);
    view_to_entity(&older->kinds[KIND_PLAYER], view, view + older->kinds[KIND_PLAYER].frequent_count,
                   &any.entity, sizeof any);
    memcpy(&watched, &any, sizeof watched);
    memcpy(&predicted, exact.entities, sizeof predicted);
    assert_true(watched.aim_yaw == 0 && watched.aim_pitch == 45 && watched.health == 100 &&
                watched.entity.position.z == 3);
    assert_true(predicted.aim_yaw == 0 && predicted.aim_pitch == 45 && predicted.health == 100);
    const Field *stamina = schema_field(older, KIND_PLAYER, "stamina");
    assert_true(field_value(stamina, &any, 0) == 45 && field_value(stamina, exact.entities, 0) == 45);
    arena_free(&arena);
}

// With every field in use, and as much tuning of their own as a player may have.
TEST(the_largest_correction_fits_one_snapshot) {
    static Arena arena;
    static ExactState exact;
    const Schema *schema = open_schema(&arena);
    World *world = arena.world;
    Entity *player = &world_add_player(world)->entity;
    const uint32_t kinds[] = {KIND_PLAYER, KIND_AIRCRAFT, KIND_BOOMERANG, KIND_CRATE, KIND_CRATE, KIND_CRATE};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        Entity *entity = i ? world_spawn(world, kinds[i], 0) : player;
        const Layout *layout = world->pools[kinds[i]].layout;
        for (const Field *field = layout->fields; field < layout->fields + layout->count; field++)
            memset((uint8_t *)entity + field->offset, 1, field->size);
        entity_claim(world, entity, player->id, true);
    }
    predicted_sets_update(world);
    player_own_tuning(world, (Player *)player)->count = 0;
    uint32_t without_tuning = predicted_set(world, player).count;
    player_own_tuning(world, (Player *)player)->count = PLAYER_TUNING_KEYS_MAX;
    PredictedSet set = predicted_set(world, player);
    assert_in_range(set.count, 2, without_tuning - 1);
    exact_state_copy(&exact, world, &set);
    exact_round_trip(schema, schema, &exact, PREDICTED_SET_BYTES_MAX + 4);
    assert_int_equal(exact.count, set.count);
    arena_free(&arena);
}

TEST(controls_out_of_range_are_malformed) {
    const Input inputs[] = {{.move = {100, -100}, .aim = {18000, -9000}, .throttle = 100},
                            {.move = {101}},
                            {.stick = {0, -128}},
                            {.brake = -1},
                            {.aim = {18001}},
                            {.aim = {0, 9001}}};
    for (size_t i = 0; i < COUNT_OF(inputs); i++) {
        InputPacket packet = {.count = 1, .inputs = {inputs[i]}}, read = {0};
        uint8_t bytes[100] = {0};
        Stream out = stream_writer(bytes, sizeof bytes), in = stream_reader(bytes, sizeof bytes);
        input_packet_serialize(&out, &packet);
        input_packet_serialize(&in, &read);
        assert_int_equal(in.failed, i > 0);
        assert_true(i > 0 || input_equal(&read.inputs[0], &inputs[0]));
    }
}

static void check_compiles_without_loss(const char *name) {
    Level *level = must_open(name, SPAWNS_REQUIRED);
    CompiledLevel compiled;
    const char *problem;
    assert_true(level_encode(level, &compiled));
    Level *copy = level_decode(compiled.bytes, compiled.size, &problem);
    assert_non_null(copy);
    assert_int_equal(copy->mesh.triangle_count, level->mesh.triangle_count);
    assert_memory_equal(copy->mesh.triangles, level->mesh.triangles,
                        level->mesh.triangle_count * sizeof(MeshTriangle));
    assert_memory_equal(&copy->bounds, &level->bounds, sizeof(Aabb));
    assert_memory_equal(copy->source.spawns.items, level->source.spawns.items,
                        level->source.spawns.count * sizeof(Placement));
    assert_null(level_decode(compiled.bytes, compiled.size - 1, &problem));
    level_destroy(copy);
    level_destroy(level);
    free(compiled.bytes);
}

TEST(a_level_of_boxes_compiles_without_loss) {
    check_compiles_without_loss("playground");
}

TEST(a_level_of_meshes_compiles_without_loss) {
    check_compiles_without_loss(SOURCE_DIR "/tests/samples/level_format_1.json");
}

// A world rebuilt from nothing but the wire's exact state, which then takes the server's next step.
typedef struct {
    World *mirror;
    Schema *received;
    bool field_was_set[KINDS_MAX][LAYOUT_FIELDS_MAX];
} Mirror;

static void rebuild(Mirror *mirror, const FakeMatch *match) {
    static const AnyEntity BLANK;
    static ExactState exact;
    const World *world = match->world;
    mirror->mirror->tick = world->tick;
    for (uint32_t kind = 0; kind < KINDS_MAX; kind++) {
        const Pool *pool = &world->pools[kind];
        for (uint32_t index = 0; index < pool->used; index++) {
            const Entity *entity = world_slot(world, kind, index);
            if (!entity->id) continue;
            exact_state_copy(&exact, world, &(PredictedSet){1, {entity}});
            exact_round_trip(match->room->source.store->schema, mirror->received, &exact, 1000);
            Entity *copy = memcpy(world_spawn_as(mirror->mirror, entity->id), exact.entities, pool->size);
            copy->alive = entity->alive;
            for (uint32_t i = 0; i < pool->layout->count; i++) {
                const Field *field = &pool->layout->fields[i];
                mirror->field_was_set[kind][i] |=
                    memcmp((const uint8_t *)copy + field->offset, &BLANK, field->size) != 0;
            }
        }
    }
}

static void step_mirror(FakeMatch *match) {
    Mirror *mirror = match->data;
    if (mirror->mirror->tick + 1 == match->world->tick) {
        world_step(mirror->mirror, match->room->inputs);
        assert_int_equal(world_hash(mirror->mirror), world_hash(match->world));
    }
    rebuild(mirror, match);
}

static bool any_was_set(const Mirror *mirror, uint32_t kind, uint32_t first, uint32_t count) {
    return memchr(&mirror->field_was_set[kind][first], true, count) != NULL;
}

// It fails if a mechanic keeps any state outside its field table.
TEST(every_mechanic_survives_encoding_and_steps_to_the_same_hash) {
    RoomOptions options = fake_room_options();
    options.size = 14;
    options.rewind_seconds_max = 0; // history is the server's alone
    rope_tuning(&options.tuning)->obstruction = OBSTRUCTION_WRAP;
    boomerang_tuning(&options.tuning)->payload = PAYLOAD_BOMB;
    FakeMatch *match = fake_match_open("playground", &options, 5);
    for (uint32_t i = 0; i < options.size; i++)
        fake_match_add_bot(match, link_of(0, 0, 0), BEHAVIOR_SWING + i % 5, CHEAT_NONE);
    fake_match_settle(match);
    Mirror mirror = {
        world_create(&(WorldOptions){.level = match->level,
                                     .tuning = &match->world->tuning,
                                     .tick_rate = 60,
                                     .players = options.size}),
        schema_through_the_wire(match->room->source.store->schema),
    };
    match->world->past = (Past){0};
    match->data = &mirror;
    match->after_tick = step_mirror;
    fake_match_run(match, 25);
    for (const Installed *each = stock_ruleset()->mechanics; each->mechanic; each++) {
        // The rest need a game, and things_test verifies a replay of one.
        if (each->kind && each->kind <= KIND_BULLET &&
            !any_was_set(&mirror, each->kind, 0, LAYOUT_FIELDS_MAX))
            fail_msg("no %s appeared", each->mechanic->kind->name);
        if (each->field_count && !any_was_set(&mirror, KIND_PLAYER, each->first_field, each->field_count))
            fail_msg("nobody used %s", each->mechanic->name);
    }
    world_destroy(mirror.mirror);
    fake_match_destroy(match);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bits_are_laid_out_as_documented),
        cmocka_unit_test(every_code_reads_back_and_a_short_buffer_fails),
        cmocka_unit_test(any_view_survives_any_baseline),
        cmocka_unit_test(an_older_client_makes_room_for_a_field_that_it_does_not_know),
        cmocka_unit_test(the_largest_correction_fits_one_snapshot),
        cmocka_unit_test(controls_out_of_range_are_malformed),
        cmocka_unit_test(a_level_of_boxes_compiles_without_loss),
        cmocka_unit_test(a_level_of_meshes_compiles_without_loss),
        cmocka_unit_test(every_mechanic_survives_encoding_and_steps_to_the_same_hash),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
