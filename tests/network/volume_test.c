// Triggers, checkpoints, kill zones and jump pads: in the simulation, and as a client hears of them.
#include "support/stage.h"

#include <stdio.h>
#include <stdlib.h>

#include "mechanics/aircraft.h"

static Volume *add_volume(LevelSource *source, VolumeKind kind, Vec3 position, Vec3 size) {
    if (!source->volumes) source->volumes = calloc(LEVEL_VOLUMES_MAX, sizeof(Volume));
    Volume *volume = &source->volumes[source->volume_count++];
    *volume = (Volume){kind, .position = position, .size = size};
    return volume;
}

// "+0-0" for entering and leaving the first volume.
static const char *crossings(const Arena *arena) {
    static char text[256];
    size_t length = 0;
    text[0] = '\0';
    for (const Event *event = arena->events; event < arena->events + arena->event_count; event++)
        if (event->type == &EVENT_VOLUME_ENTERED || event->type == &EVENT_VOLUME_LEFT)
            length += (size_t)snprintf(text + length, sizeof text - length, "%c%d",
                                       event->type == &EVENT_VOLUME_LEFT ? '-' : '+', event->value);
    return text;
}

TEST(nothing_is_too_thin_for_the_fastest_player_or_a_jet) {
    for (int flying = 0; flying < 2; flying++) {
        Arena arena = {0};
        source_add_box(&arena.source, vec3(0, 0, 0), vec3(8000, 1, 8000));
        for (int i = 0; i < 4; i++)
            add_volume(&arena.source, VOLUME_CHECKPOINT, vec3(0, 300, -48 + 2 * i), vec3(40, 40, 0.001));
        add_volume(&arena.source, VOLUME_TRIGGER, vec3(3, 300, -45), vec3(1, 40, 40));
        arena_start(&arena, 20);
        arena.world->tuning.max_speed = 1000;
        Player *player = arena_add_player(&arena, vec3(0, 300, 0));
        player->entity.velocity = vec3(0, 0, -1000);
        if (flying) assert_non_null(aircraft_start_flying(arena.world, player));
        arena_step(&arena, 40);
        assert_string_equal(crossings(&arena), "+3-3+2-2+1-1+0-0");
        arena_free(&arena);
    }
}

TEST(a_turned_volume_is_touched_by_the_capsule_and_not_by_its_bounds) {
    Arena arena = {0};
    source_add_floor(&arena.source);
    add_volume(&arena.source, VOLUME_TRIGGER, vec3(0, 1, 0), vec3(20, 2, 1))->rotation.y = 45;
    arena_start(&arena, 60);
    Player *player = arena_stand_player(&arena, vec3(4, 0, 4));
    assert_string_equal(crossings(&arena), "");
    arena_walk(&arena, player, vec3_normalize(vec3(-1, 0, -1)));
    arena_step(&arena, 90);
    assert_string_equal(crossings(&arena), "+0-0");
    Vec3 point = arena_last_event(&arena, &EVENT_VOLUME_ENTERED)->point;
    assert_near(vec3_length(vec3_flat(point)), 0.5 + PLAYER_RADIUS, 0.01);
    arena_free(&arena);
}

TEST(a_teleport_leaves_and_enters_and_skips_what_lies_between) {
    Arena arena = {0};
    source_add_floor(&arena.source);
    for (int i = 0; i < 3; i++)
        add_volume(&arena.source, VOLUME_TRIGGER, vec3(20 * i, 1, 0), vec3_splat(4));
    arena_start(&arena, 60);
    Player *player = arena_stand_player(&arena, VEC3_ZERO);
    entity_teleport(&player->entity, vec3(1, 1, 0));
    arena_step(&arena, 5);
    assert_string_equal(crossings(&arena), "+0");
    entity_teleport(&player->entity, vec3(40, 1, 0));
    arena_step(&arena, 5);
    world_hurt(arena.world, &player->entity, (Wound){1000, "test"});
    arena_step(&arena, 5);
    assert_string_equal(crossings(&arena), "+0-0+2-2");
    arena_free(&arena);
}

static void count_visit(void *count, const Volume *volume) {
    (void)volume;
    ++*(int *)count;
}

TEST(a_player_is_tested_against_few_of_many_volumes) {
    LevelSource source = {0};
    for (int row = 0; row < 64; row++)
        for (int column = 0; column < 64; column++)
            add_volume(&source, VOLUME_TRIGGER, vec3(10 * row, 0, 10 * column), vec3_splat(4));
    Level *level = source_build(&source);
    int visits = 0;
    level_visit_volumes(level, aabb_around(vec3(200, 0, 310), vec3_splat(2)), count_visit, &visits);
    assert_between(visits, 1, 16);
    level_destroy(level);
}

TEST(a_pad_and_a_kill_zone_are_predicted_and_each_event_comes_once) {
    LevelSource source = {0};
    source_add_floor(&source);
    stage_spawn(&source, VEC3_ZERO);
    add_volume(&source, VOLUME_JUMP_PAD, vec3(0, 0.1, -5), vec3(2, 0.2, 2))->velocity = vec3(0, 20, -10);
    strcpy(add_volume(&source, VOLUME_KILL_ZONE, vec3(0, 0, -24), vec3(10, 0.2, 10))->name, "lava");
    FakeMatch *match = stage_open(&source, NULL, link_of(200, 0, 0), 1);
    Guest *guest = &match->guests[0];
    guest_take_events(guest, "", NULL);
    stage_hold(guest, 0, 1, 0.65);
    // The client is ahead: the server's player has not reached the pad.
    assert_true(walker_of(guest_player(guest))->grounded);
    assert_true(guest_sees(guest, gn_client_player_id(guest->client)).y > 1.2);
    stage_hold(guest, 0, 0, 1.1);
    assert_near(stage_server_position(guest).y, STANDING_HEIGHT + 20 * 20 / (2 * 20.0), 0.3);
    stage_hold(guest, 0, 0, 4);
    assert_uncorrected(guest);

    char heard[256] = "";
    for (gn_event event = {sizeof event}; gn_client_poll_event(guest->client, &event);)
        snprintf(heard + strlen(heard), sizeof heard - strlen(heard), "%s(%s) ", event.type, event.name);
    assert_string_equal(heard, "volume_entered() volume_left() volume_entered(lava) hurt() died() cue(land) "
                               "volume_left(lava) respawned() ");
    fake_match_destroy(match);
}

static gn_volume checkpoint_of(const Guest *guest, uint32_t number) {
    gn_volume volume = {sizeof volume};
    for (uint32_t i = 0; gn_client_get_volume(guest->client, i, &volume); i++)
        if (volume.checkpoint == number) return volume;
    return (gn_volume){0};
}

// Heads for the next gate, and hooks whatever is ahead and above for a second in every two.
static void race(Guest *guest) {
    uint32_t *passed = guest->data;
    gn_volume volume = {sizeof volume};
    for (gn_event event = {sizeof event}; gn_client_poll_event(guest->client, &event);)
        if (strcmp(event.type, "volume_entered") == 0 &&
            gn_client_get_volume(guest->client, (uint32_t)event.value, &volume))
            *passed += volume.checkpoint == *passed + 1;
    gn_vec3 gate = checkpoint_of(guest, *passed + 1).position;
    guest_aim_at(guest, vec3(gate.x, gate.y, gate.z));
    guest->controls.pitch = 35;
    guest->controls.move_forward = 1;
    bool swings = fmod(guest->match->now, 2) < 1;
    guest->controls.buttons = swings ? GN_BUTTON_HOOK | GN_BUTTON_REEL_IN : GN_BUTTON_JUMP;
}

TEST(the_built_in_courses_can_be_finished) {
    const char *const levels[] = {"city", "playground"};
    for (size_t i = 0; i < COUNT_OF(levels); i++) {
        FakeMatch *match = fake_match_open(levels[i], NULL, 1);
        Guest *guest = fake_match_join(match, link_of(200, 0, 0), NULL);
        fake_match_settle(match);
        entity_teleport(&guest_player(guest)->entity, vec3(0, 1, -12));
        uint32_t passed = 0, gates = match->level->checkpoint_count;
        guest->data = &passed;
        match->after_frame = race;
        while (passed < gates && match->now < 150)
            fake_match_run(match, 1);
        assert_int_equal(passed, gates);
        assert_string_equal(checkpoint_of(guest, gates).name, "finish");
        assert_true(guest_stats(guest).hooks_accepted > 0);
        fake_match_destroy(match);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nothing_is_too_thin_for_the_fastest_player_or_a_jet),
        cmocka_unit_test(a_turned_volume_is_touched_by_the_capsule_and_not_by_its_bounds),
        cmocka_unit_test(a_teleport_leaves_and_enters_and_skips_what_lies_between),
        cmocka_unit_test(a_player_is_tested_against_few_of_many_volumes),
        cmocka_unit_test(a_pad_and_a_kill_zone_are_predicted_and_each_event_comes_once),
        cmocka_unit_test(the_built_in_courses_can_be_finished),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
