// What prediction needs of movement: that the fields are the whole state, and that any state is safe to step.
#include "support/check.h"

#include <string.h>

#include "mechanics/crate.h"
#include "mechanics/rope.h"
#include "support/arena.h"
#include "support/oracle.h"

static Arena arena;
static Random random_source;

// A walled yard with a turntable, a sweeping arm, a lift, a tilting plank, and crates on and among them.
static Player *start_yard(uint64_t seed) {
    arena_free(&arena);
    random_source = (Random){seed};
    LevelSource *source = &arena.source;
    source_add_floor(source);
    for (int side = 0; side < 4; side++) {
        Vec3 centre = vec3_turn(vec3(0, 50, 13), sincos_degrees(90 * side));
        source_add_box(source, centre, vec3(28, 100, 2))->rotation.y = 90 * side;
    }
    source_add_box(source, vec3(0, 12, 0), vec3(24, 1, 2));
    source_add_platform(source, vec3(-5, 0, -5), vec3(8, 0.4, 8))->spin.y = 60;
    source_add_platform(source, vec3(6, 1, 6), vec3(7, 1.5, 0.1))->spin.y = 120;
    source_set_path(source_add_platform(source, vec3(6, -0.1, -6), vec3(4, 0.4, 4)), vec3(6, 6, -6), 2);
    source_add_platform(source, vec3(-6, 4, 6), vec3(6, 0.3, 3))->spin.z = 25;
    for (int i = 0; i < 16; i++)
        source_place(source, "crate", vec3(5 * (i % 4) - 7.5, 8, 5 * (i >> 2) - 7.5), 20 * i,
                     0.6 + 0.3 * (i % 3));
    arena_start(&arena, seed % 2 ? 60 : 30);
    rope_tuning(&arena.world->tuning)->obstruction = (int32_t)(seed % 3);
    arena.world->tuning.health.squeeze_damage = 0;
    return arena_add_player(&arena, vec3(0, 1, 0));
}

static void act_at_random(const Player *player) {
    Input *input = arena_input(&arena, player);
    if (random_below(&random_source, 25)) return;
    const Entity *crate = world_slot(arena.world, KIND_CRATE, random_below(&random_source, 16));
    Vec3 toward = vec3_sub(arena_position(&arena, crate), arena_position(&arena, &player->entity));
    arena_walk(&arena, player, toward);
    uint32_t buttons = BUTTON_JUMP | BUTTON_HOOK | BUTTON_HOOK2 | BUTTON_REEL_IN | BUTTON_GRAB;
    uint32_t held = (uint16_t)(random_next(&random_source) & buttons);
    input->pressed = held & (uint16_t)~input->held;
    input->held = held;
    if (held & BUTTON_JUMP) input->aim = aim_toward(random_vec3(&random_source, 1));
    for (uint32_t hand = 0; hand < HANDS; hand++)
        input->claims[hand] =
            hook_claim_assisted(arena.world, rope_tuning(&arena.world->tuning), player, input->aim, 0, NULL);
}

static World *start_client(const Player *player) {
    const World *server = arena.world;
    World *client = world_create(&(WorldOptions){.level = arena.level,
                                                 .tuning = &server->tuning,
                                                 .tick_rate = server->tick_rate,
                                                 .capacity = {[KIND_PLAYER] = 1, [KIND_CRATE] = 16},
                                                 .never_respawn = true,
                                                 .mirror = true});
    assert_non_null(client);
    client->predicting_for = player->entity.id;
    return client;
}

// Fields only, and of a sleeper only those that are streamed.
static void send_entity(World *client, const Entity *entity) {
    const Layout *layout = client->pools[id_kind(entity->id)].layout;
    Entity *copy = world_spawn_as(client, entity->id);
    for (const Field *field = layout->fields; field < layout->fields + layout->count; field++)
        memcpy((uint8_t *)copy + field->offset, (const uint8_t *)entity + field->offset, field->size);
    if (entity->asleep) layout_snap(layout, copy);
}

static void check_same(const World *client, const Entity *entity, uint64_t seed) {
    const Field *field = layout_first_difference(client->pools[id_kind(entity->id)].layout, entity,
                                                 world_find(client, entity->id));
    if (field) fail_msg("seed %d, tick %d: %s differs", (int)seed, (int)client->tick, field->name);
}

TEST(a_client_that_has_the_fields_gets_the_servers_bits) {
    uint32_t held = 0, dragged = 0, asleep = 0;
    for (uint64_t seed = 0; seed < 6; seed++) {
        Player *player = start_yard(seed);
        World *client = start_client(player);
        for (int tick = 0; tick < 1500; tick++) {
            client->tick = arena.world->tick;
            send_entity(client, &player->entity);
            FOR_EACH_ENTITY (crate, arena.world, KIND_CRATE) {
                crate->owner = player->entity.id;
                send_entity(client, crate);
                asleep += crate->asleep;
            }
            act_at_random(player);
            world_step(client, arena.inputs);
            arena_step(&arena, 1);
            check_same(client, &player->entity, seed);
            FOR_EACH_ENTITY (crate, arena.world, KIND_CRATE) {
                check_same(client, crate, seed);
            }
            held += grip_of(player)->held_crate != 0;
            dragged += ropes_of(player)[0].attached && id_kind(ropes_of(player)[0].body) == KIND_CRATE;
        }
        world_destroy(client);
    }
    assert_true(held > 50 && dragged > 50 && asleep > 50);
}

static void check_crate_is_clear(const Entity *crate, const Oracle *oracle, const Pose *pose, uint64_t seed) {
    Vec3 centre = arena_position(&arena, crate), half_size = vec3_sub(crate->half_size, vec3_splat(0.006));
    double yaw = entity_yaw(arena.level, crate, world_moment(arena.world, 0));
    bool overlaps = oracle_inside_a_box(oracle, pose_to_local(pose, centre));
    for (uint32_t i = 0; i < oracle->facet_count; i++) {
        Facet facet = oracle->facets[i];
        for (int k = 0; k < 3; k++)
            facet.corners[k] = pose_to_world(pose, facet.corners[k]);
        overlaps |= oracle_box_overlaps(centre, half_size, yaw, &facet);
    }
    if (overlaps || !vec3_within(vec3_flat(centre), 12) || centre.y < 0)
        fail_msg("seed %d, tick %d: crate %u is inside or beyond something", (int)seed,
                 (int)arena.world->tick, id_index(crate->id));
}

TEST(crates_that_are_dragged_pushed_and_struck_stay_out_of_walls_and_platforms) {
    for (uint64_t seed = 0; seed < 6; seed++) {
        Player *player = start_yard(seed);
        Oracle oracles[5];
        for (uint32_t i = 0; i < 5; i++)
            oracle_build(&oracles[i],
                         i < 4 ? &arena.level->source.platforms[i].geometry : &arena.level->source.geometry);
        for (int tick = 0; tick < 1000; tick++) {
            act_at_random(player);
            arena_step(&arena, 1);
            for (uint32_t i = 0; i < 5; i++) {
                Pose pose;
                body_pose(arena.world, i < 4 ? platform_id(i) : 0, &pose);
                assert_near(oracle_penetration(&oracles[i], &pose, arena_position(&arena, &player->entity)),
                            0, 0);
                FOR_EACH_ENTITY (crate, arena.world, KIND_CRATE) {
                    if (!crate->asleep || tick % 8 == 0)
                        check_crate_is_clear(crate, &oracles[i], &pose, seed);
                }
            }
        }
        for (uint32_t i = 0; i < 5; i++)
            oracle_free(&oracles[i]);
    }
}

// Overwrites one value of one field with something that the decoder would let through.
static void corrupt(Entity *entity) {
    static const double REALS[] = {0, 1e-300, -1e-9, 0.55, 1, -3, 1e4, 1e9, -1e9};
    const uint32_t ids[] = {0,
                            platform_id(0),
                            platform_id(3),
                            platform_id(99),
                            entity_id(KIND_CRATE, 1, 1),
                            entity->id,
                            1,
                            (uint32_t)INT32_MAX,
                            (uint32_t)random_next(&random_source)};
    const Layout *layout = arena.world->pools[id_kind(entity->id)].layout;
    const Field *field = &layout->fields[random_below(&random_source, layout->count)];
    uint32_t size = field->size / field_value_count(field),
             choice = random_below(&random_source, COUNT_OF(REALS));
    uint8_t *value =
        (uint8_t *)entity + field->offset + size * random_below(&random_source, field_value_count(field));
    uint64_t before = 0, whole = ids[choice];
    memcpy(&before, value, size);
    memcpy(value, field->type == FIELD_F64 ? (const void *)&REALS[choice] : &whole, size);
    if (!layout_accepts(layout, entity)) memcpy(value, &before, size);
}

TEST(any_state_that_passes_the_decoder_is_safe_to_step) {
    for (uint64_t seed = 0; seed < 50; seed++) {
        Player *player = start_yard(seed);
        for (int tick = 0; tick < 40; tick++) {
            Entity *crate = world_slot(arena.world, KIND_CRATE, 1);
            for (int i = 0; i < 4; i++)
                corrupt(&player->entity);
            corrupt(crate);
            act_at_random(player);
            arena_step(&arena, 1);
            assert_true(vec3_within(player->entity.position, 1e15) && vec3_within(crate->position, 1e15));
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_client_that_has_the_fields_gets_the_servers_bits),
        cmocka_unit_test(crates_that_are_dragged_pushed_and_struck_stay_out_of_walls_and_platforms),
        cmocka_unit_test(any_state_that_passes_the_decoder_is_safe_to_step),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
