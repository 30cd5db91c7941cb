#include "fuzz/yard.h"

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>

#include "mechanics/rope.h"
#include "support/arena.h"
#include "text/utf8.h"

Level *yard_build(void) {
    LevelSource source = {0};
    source_add_floor(&source);
    source_add_box(&source, vec3(0, 12, 0), vec3(30, 1, 30));
    source_add_box(&source, vec3(0, 5, -3), vec3(20, 0.4, 0.4));
    source_add_box(&source, vec3(-6, 3, 0), vec3(0.2, 6, 12))->surface = SURFACE_UNHOOKABLE;
    source_add_platform(&source, vec3(-2, 0.1, 4), vec3(4, 0.2, 4))->spin = vec3(0, 60, 0);
    source_set_path(source_add_platform(&source, vec3(0, 1, -7), vec3(3, 2, 1)), vec3(0, 1, -2), 4);
    source_place(&source, "crate", vec3(0, 0.5, -1.1), 0, 1);
    source_place(&source, "crate", vec3(-3, 0.8, 5), 30, 1);
    source_place(&source, "aircraft", vec3(12, 1.1, 0), 0, 0);
    source_place(&source, NULL, vec3(0, STANDING_HEIGHT, 0), 0, 0);
    source_place(&source, NULL, vec3(-2, STANDING_HEIGHT + 0.2, 3), 0, 0);
    source_place(&source, NULL, vec3(12, 3.2, 0), 90, 0);
    return source_build(&source);
}

static Level *level_kept;
static CompiledLevel compiled_kept;

const Level *yard_level(void) {
    if (level_kept) return level_kept;
    level_kept = yard_build();
    if (!level_encode(level_kept, &compiled_kept)) abort();
    return level_kept;
}

const CompiledLevel *yard_compiled(void) {
    yard_level();
    return &compiled_kept;
}

RoomOptions yard_room_options(void) {
    RoomOptions options = fake_room_options();
    options.level = yard_level();
    options.compiled = yard_compiled();
    options.size = YARD_SEATS;
    options.spectators = 1;
    return options;
}

void yard_stir(FakeMatch *match) {
    Random *random = &match->random;
    FOR_EACH_GUEST(guest, match) {
        gn_controls *controls = &guest->controls;
        controls->buttons = random_below(random, 2 * GN_BUTTON_USE);
        controls->yaw = random_between(random, -90, 90);
        controls->pitch = random_between(random, -30, 70);
        controls->move_forward = controls->stick_pitch = random_between(random, -1, 1);
        controls->move_right = controls->throttle = random_between(random, -1, 1);
    }
}

static void require_finite_field(const Field *field, const Entity *entity) {
    const double *values = (const double *)((const uint8_t *)entity + field->offset);
    for (uint32_t i = 0; field->type == FIELD_F64 && i < field_value_count(field); i++) {
        if (isfinite(values[i])) continue;
        fprintf(stderr, "%s is %g in an entity of kind %u\n", field->name, values[i], id_kind(entity->id));
        abort();
    }
}

void require_finite_world(const World *world) {
    for (uint32_t kind = 0; kind < KINDS_MAX; kind++) {
        const Layout *layout = world->pools[kind].layout;
        FOR_EACH_ENTITY (entity, world, kind) {
            for (uint32_t i = 0; i < layout->count; i++)
                require_finite_field(&layout->fields[i], entity);
        }
    }
}

void play_briefly(const Level *level, const Tuning *tuning) {
    static const uint16_t BUTTONS[] = {BUTTON_GRAB, BUTTON_FIRE | BUTTON_THROW, BUTTON_JUMP | BUTTON_HOOK,
                                       BUTTON_HOOK | BUTTON_HOOK2 | BUTTON_REEL_IN, BUTTON_USE};

    enum { TICKS_EACH = 3 };

    // Long ticks cover the most ground.
    World *world = world_create(&(WorldOptions){level, tuning, TICK_RATE_MIN, .players = 1});
    assert(world);
    world_add_player(world);
    Input input = {.move = {0, AXIS_STEPS}};
    for (uint32_t tick = 0; tick < TICKS_EACH * COUNT_OF(BUTTONS); tick++) {
        input.pressed = BUTTONS[tick / TICKS_EACH] & ~input.held;
        input.held = BUTTONS[tick / TICKS_EACH];
        input.aim = aim_from_degrees(0, 4.0 * tick);
        for (uint32_t hand = 0; hand < HANDS; hand++)
            input.claims[hand] = (Claim){.request = input.pressed & hand_button(hand) ? CLAIM_BY_AIM : 0};
        world_step(world, &input);
    }
    require_finite_world(world);
    world_destroy(world);
}

void require_plain_text(const char *text, size_t length_max) {
    assert(strlen(text) <= length_max);
    for (size_t length; *text; text += length) {
        uint32_t code;
        length = utf8_decode(text, &code);
        assert(length > 0 && code >= ' ' && (code < 0x7f || code >= 0xa0));
    }
}
