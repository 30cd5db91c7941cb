// One of everything, a few seconds' walk from the middle.
#include "import/levels/kit.h"

// To the north: arches to swing through, a post to wrap a rope round, and a slab that refuses the hook.
static void add_ropes(LevelBuilder *builder) {
    for (int i = 0; i < 3; i++)
        kit_arch(builder, vec3(0, 0, -18 - 16 * i), 0, 16, 16 + 3 * i, 1.2);
    kit_block(builder, vec3(-16, 0, -30), vec3(2, 24, 2));
    builder_box(builder, (SolidBox){{-28, 9, -36}, {10, 18, 1}, VEC3_ZERO, SURFACE_UNHOOKABLE});
    kit_crane(builder, vec3(30, 0, -32), 24, 18, 15);
}

// To the west: a deck with stairs, a ramp and a lift, and a ferry to a second deck.
static void add_decks(LevelBuilder *builder) {
    kit_block(builder, vec3(-30, 0, 0), vec3(10, 5, 10));
    kit_stairs(builder, vec3(-15, 0, -3), vec3(-25, 5, -3), 3);
    kit_span(builder, vec3(-12, 0, 3), vec3(-25, 5, 3), 3, 0.4);
    kit_lift(builder, vec3(-30, TURNTABLE_HEIGHT, -7.1), vec3(-30, 5, -7.1), 4, 1.5);
    kit_crate(builder, vec3(-30, TURNTABLE_HEIGHT, -8), 1);
    kit_crate(builder, vec3(-33, 5, 0), 1);
    kit_lift(builder, vec3(-30, 5, 7.1), vec3(-30, 5, 22.9), 4, 3);
    kit_block(builder, vec3(-30, 0, 29), vec3(8, 5, 8));
}

// To the east: two turntables, a beam to jump and a windmill.
static void add_spinners(LevelBuilder *builder) {
    kit_turntable(builder, vec3(18, 0, -6), 12, 30);
    kit_crate(builder, vec3(20.5, TURNTABLE_HEIGHT, -6), 1);
    kit_turntable(builder, vec3(33, 0, -6), 10, -60);
    kit_spinner(builder, vec3(22, 0.3, 12), vec3(12, 0.5, 0.5), vec3(0, 70, 0));
    kit_block(builder, vec3(38, 0, 12), vec3(1, 10, 1));
    kit_spinner(builder, vec3(36.8, 9, 12), vec3(1, 1, 14), vec3(40, 0, 0));
}

// To the south: crates to push and shoot, a thin wall to stop bullets, and the airstrip.
static void add_range(LevelBuilder *builder) {
    kit_crate(builder, vec3(-5, 0, 12), 1);
    kit_crate(builder, vec3(6, 0, 13), 2);
    kit_crate_stack(builder, vec3(0, 0, 20), 3);
    kit_block(builder, vec3(0, 0, 26), vec3(14, 4, 0.2));
    kit_aircraft(builder, vec3(-10, 0, 41), -90);
    kit_aircraft(builder, vec3(-10, 0, 52), -90);
    // Aircraft are turned back at the level's edge, so the ground reaches far enough for a circuit.
    kit_block(builder, vec3(0, -2, 0), vec3(800, 2, 800));
}

// A course out through the arches and back past the crane, and pads onto the first deck and up to an arch.
static void add_volumes(LevelBuilder *builder) {
    for (int i = 0; i < 3; i++)
        kit_volume(builder, VOLUME_CHECKPOINT, i ? "" : "start", vec3(0, 0, -18 - 16 * i),
                   vec3(16, 16 + 3 * i, 1.2));
    kit_volume(builder, VOLUME_CHECKPOINT, "", vec3(20, 0, -64), vec3(12, 20, 12));
    kit_volume(builder, VOLUME_CHECKPOINT, "finish", vec3(20, 0, -20), vec3(12, 20, 1.2));
    kit_jump_pad(builder, vec3(-18, 0, -14), vec3(-7, 20, 8));
    kit_jump_pad(builder, vec3(-14, 0, -50), vec3(4, 32, 0));
    kit_volume(builder, VOLUME_TRIGGER, "centre", VEC3_ZERO, vec3(6, 4, 6));
}

void build_playground(LevelBuilder *builder) {
    add_ropes(builder);
    add_decks(builder);
    add_spinners(builder);
    add_range(builder);
    add_volumes(builder);
    for (int i = 0; i < 16; i++)
        kit_spawn(builder, vec3_scale(vec3_from_aim(22.5 * i, 0), 6), 22.5 * i);
}
