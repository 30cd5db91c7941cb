// What the netcode needs of bullets, boomerangs and aircraft: exact prediction, small state, and a step that
// survives any state.
#include "support/check.h"

#include <string.h>

#include "math/hash.h"
#include "mechanics/boomerang.h"
#include "simulation/predicted_set.h"
#include "support/arena.h"

static Arena arena;

static Player *start(void) {
    source_add_floor(&arena.source);
    source_add_box(&arena.source, vec3(0, 10, -60), vec3(400, 20, 1));
    source_add_platform(&arena.source, vec3(12, 2, -5), vec3(6, 4, 0.2))->spin.y = 200;
    source_place(&arena.source, "aircraft", vec3(0, 1, 7), 0, 0);
    source_place(&arena.source, NULL, vec3(0, 1, 0), 0, 0);
    for (int i = 0; i < 3; i++)
        source_place(&arena.source, "crate", vec3(-3, 0.5 + i, -15), 0, 1);
    arena_start(&arena, 60);
    arena.world->respawns = true;
    boomerang_tuning(&arena.world->tuning)->payload = PAYLOAD_BOMB;
    return world_add_player(arena.world);
}

static Input random_input(Random *random) {
    Input input = {.aim = aim_from_degrees(random_between(random, -70, 70), random_between(random, -10, 10)),
                   .held = random_below(random, 2) ? BUTTON_FIRE : 0,
                   .pressed = random_below(random, 12) ? BUTTON_THROW : BUTTON_USE,
                   .move = {axis_from_real(random_between(random, -0.3, 0.3))},
                   .throttle = axis_from_real(random_between(random, 0, 1))};
    for (int i = 0; i < 3; i++)
        input.stick[i] = axis_from_real(random_between(random, -0.3, 1));
    return input;
}

// A client's world: its own player exactly, and every other body as watchers are sent it.
static World *client_for(const Player *player) {
    const World *server = arena.world;
    World *client = world_create(&(WorldOptions){.level = arena.level,
                                                 .tuning = &server->tuning,
                                                 .tick_rate = server->tick_rate,
                                                 .players = ARENA_PLAYERS_MAX,
                                                 .first_tick = server->tick});
    client->predicting_for = player->entity.id;
    for (uint32_t kind = 0; kind < KINDS_MAX; kind++) {
        FOR_EACH_ENTITY (entity, server, kind) {
            Entity *copy = world_spawn_as(client, entity->id);
            memcpy(copy, entity, server->pools[kind].size);
            if (entity == &player->entity) continue;
            layout_snap(server->pools[kind].layout, copy);
            copy->ghost = !copy->asleep;
        }
    }
    return client;
}

static uint32_t checksum(const World *world, EntityId player) {
    PredictedSet set = predicted_set(world, world_find(world, player));
    return predicted_set_checksum(world, &set);
}

static bool has_event(const World *world, const Event *wanted) {
    for (const Event *event = world->events; event < world->events + world->event_count; event++)
        if (event->type == wanted->type && event->actor == wanted->actor && event->serial == wanted->serial)
            return true;
    return false;
}

static void predict(uint64_t seed, uint32_t counts[EVENT_TYPES_MAX]) {
    const Player *player = start();
    Tuning *tuning = &arena.world->tuning;
    boomerang_tuning(tuning)->style = (int32_t)(seed % 2);
    // A stray shot may hit the parked aircraft, whose health is the server's to take.
    gun_tuning(tuning)->on_foot.damage = boomerang_tuning(tuning)->damage = bomb_tuning(tuning)->damage = 0;
    arena_step(&arena, 60);
    World *client = client_for(player);
    Random random = {seed};
    for (int tick = 0; tick < 1200; tick++) {
        if (tick % 20 == 0) arena.inputs[0] = random_input(&random);
        world_step(client, arena.inputs);
        arena_step(&arena, 1);
        assert_int_equal(checksum(client, player->entity.id), checksum(arena.world, player->entity.id));
        assert_int_equal(client->event_count, arena.world->event_count);
        for (uint32_t i = 0; i < client->event_count; i++) {
            assert_true(has_event(arena.world, &client->events[i]));
            counts[event_index(client->events[i].type)]++;
        }
    }
    world_destroy(client);
    arena_free(&arena);
}

TEST(a_lone_player_is_predicted_bit_for_bit_with_the_same_events) {
    uint32_t counts[EVENT_TYPES_MAX] = {0};
    for (uint64_t seed = 0; seed < 12; seed++)
        predict(seed, counts);
    const Mechanic *const armed[] = {&GUN_MECHANIC, &AIRCRAFT_MECHANIC, &BOOMERANG_MECHANIC, &BOMB_MECHANIC};
    for (size_t i = 0; i < COUNT_OF(armed); i++)
        for (const EventType *const *type = armed[i]->events; *type; type++)
            assert_between(counts[event_index(*type)], 1, 1e9);
}

TEST(shooting_down_the_aircraft_that_one_has_left_is_predicted) {
    const Player *player = start();
    gun_tuning(&arena.world->tuning)->on_foot.damage = 100;
    arena_step(&arena, 60);
    World *client = client_for(player);
    for (int tick = 0; tick < 40; tick++) {
        Vec3 toward = vec3_sub(world_slot(arena.world, KIND_AIRCRAFT, 0)->position, player->entity.position);
        arena.inputs[0] = (Input){.pressed = tick < 2 ? BUTTON_USE : BUTTON_FIRE, .aim = aim_toward(toward)};
        world_step(client, arena.inputs);
        arena_step(&arena, 1);
        assert_int_equal(checksum(client, player->entity.id), checksum(arena.world, player->entity.id));
    }
    assert_int_equal(arena_last_event(&arena, &EVENT_AIRCRAFT_DESTROYED)->value, player->entity.id);
    world_destroy(client);
    arena_free(&arena);
}

TEST(a_watcher_places_a_boomerang_from_what_is_streamed_when_it_plans) {
    Player *player = start();
    arena.world->tick = UINT32_MAX - 30;
    const Layout *layout = arena.world->pools[KIND_BOOMERANG].layout;
    arena.inputs[0] = (Input){.pressed = BUTTON_THROW, .move = {AXIS_STEPS / 4}};
    arena_step(&arena, 1);
    Boomerang sent = {0};
    for (const Boomerang *exact; (exact = arena_boomerang(&arena, player)); arena_step(&arena, 1)) {
        Boomerang streamed = *exact;
        layout_snap(layout, &streamed);
        if (exact->planned == (uint32_t)arena.world->tick) sent = streamed;
        assert_null(layout_first_difference(layout, &sent, &streamed));
        Moment moment = world_moment(arena.world, 0.5);
        assert_vec3_near(boomerang_at(arena.world, &sent.entity, moment).position,
                         boomerang_at(arena.world, &exact->entity, moment).position, 0.03);
    }
    assert_int_equal(arena_count_events(&arena, &EVENT_BOOMERANG_CAUGHT), 1);
    arena_free(&arena);
}

TEST(an_aircraft_and_a_boomerang_leave_room_in_a_correction) {
    start();
    for (uint32_t kind = KIND_AIRCRAFT; kind <= KIND_BOOMERANG; kind++) {
        const Layout *layout = arena.world->pools[kind].layout;
        uint32_t bytes = 0;
        for (uint32_t i = 0; i < layout->count; i++)
            bytes += layout->fields[i].size;
        assert_between(bytes, 1, 170);
    }
    arena_free(&arena);
}

// Overwrites one field with anything that layout_accepts allows.
static void corrupt(const Layout *layout, Entity *entity, Random *random) {
    static const double ODD[] = {0, 1e-300, -1, 1, 1e9, -1e9};
    const Field *field = &layout->fields[random_below(random, layout->count)];
    uint8_t *bytes = (uint8_t *)entity + field->offset;
    double real = ODD[random_below(random, COUNT_OF(ODD))];
    for (uint32_t i = 0; i < field_value_count(field); i++) {
        uint64_t whole = field->value_max ? random_below(random, field->value_max + 1) : random_next(random);
        uint32_t size = field->size / field_value_count(field);
        memcpy(bytes + i * size, field->type == FIELD_F64 ? (void *)&real : (void *)&whole, size);
    }
    assert_true(layout_accepts(layout, entity));
}

TEST(any_accepted_state_steps_to_finite_numbers) {
    static const uint32_t KINDS[] = {KIND_AIRCRAFT, KIND_BOOMERANG, KIND_BULLET};
    Random random = {7};
    for (int round = 0; round < 450; round++) {
        Player *player = start();
        arena.inputs[0] = (Input){.pressed = BUTTON_THROW | BUTTON_FIRE};
        arena_step(&arena, 1);
        arena_press(&arena, player, BUTTON_USE);
        arena_step(&arena, 1);
        const Pool *pool = &arena.world->pools[KINDS[round % 3]];
        Entity *entity = world_next(arena.world, KINDS[round % 3], 0);
        for (int i = 0; i < 3; i++)
            corrupt(pool->layout, entity, &random);
        arena.world->predicting_for = player->entity.id;
        for (int tick = 0; tick < 8; tick++) {
            arena_step(&arena, 1);
            Entity placed =
                pool->kind->at ? pool->kind->at(arena.world, entity, world_moment(arena.world, 0)) : *entity;
            assert_true(vec3_within(placed.position, 1e30) && vec3_within(placed.velocity, 1e30));
            assert_true(vec3_within(player->entity.position, 1e30));
        }
        arena_free(&arena);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_lone_player_is_predicted_bit_for_bit_with_the_same_events),
        cmocka_unit_test(shooting_down_the_aircraft_that_one_has_left_is_predicted),
        cmocka_unit_test(a_watcher_places_a_boomerang_from_what_is_streamed_when_it_plans),
        cmocka_unit_test(an_aircraft_and_a_boomerang_leave_room_in_a_correction),
        cmocka_unit_test(any_accepted_state_steps_to_finite_numbers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
