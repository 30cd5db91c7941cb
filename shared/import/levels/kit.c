#include "import/levels/kit.h"

#include "mechanics/aircraft.h"
#include "world/player.h"

#define CLEARANCE 0.01
#define STEP_RISE_MAX 0.25
#define DECK_THICKNESS 0.2

static void turned_block(LevelBuilder *builder, Vec3 foot, Vec3 size, double yaw) {
    builder_box(builder, (SolidBox){above(foot, size.y / 2), size, vec3(0, yaw, 0), 0});
}

void kit_block(LevelBuilder *builder, Vec3 foot, Vec3 size) {
    turned_block(builder, foot, size, 0);
}

void kit_span(LevelBuilder *builder, Vec3 from, Vec3 to, double width, double thickness) {
    Vec3 along = vec3_sub(to, from), rotation = vec3(vec3_pitch(along), vec3_yaw(along), 0);
    Vec3 up = quat_rotate(quat_from_euler(rotation), VEC3_UP);
    Vec3 centre = vec3_add_scaled(vec3_lerp(from, to, 0.5), up, -thickness / 2);
    builder_box(builder, (SolidBox){centre, vec3(width, thickness, vec3_length(along)), rotation, 0});
}

void kit_stairs(LevelBuilder *builder, Vec3 from, Vec3 to, double width) {
    Vec3 run = vec3_flat(vec3_sub(to, from));
    int steps = -round_to_int(floor((from.y - to.y) / STEP_RISE_MAX + 1e-9));
    for (int i = 0; i < steps; i++) {
        Vec3 size = vec3(width, (to.y - from.y) * (i + 1) / steps, vec3_length(run) / steps);
        turned_block(builder, vec3_add_scaled(from, run, (i + 0.5) / steps), size, vec3_yaw(run));
    }
}

void kit_arch(LevelBuilder *builder, Vec3 foot, double yaw, double width, double height, double thickness) {
    Vec3 across = vec3_from_aim(yaw + 90, 0);
    for (int side = -1; side <= 1; side += 2)
        turned_block(builder, vec3_add_scaled(foot, across, side * (width + thickness) / 2),
                     vec3(thickness, height, thickness), yaw);
    turned_block(builder, above(foot, height), vec3(width + 2 * thickness, thickness, thickness), yaw);
}

void kit_spinner(LevelBuilder *builder, Vec3 foot, Vec3 size, Vec3 spin) {
    Vec3 centre = above(foot, size.y / 2);
    builder_platform(builder, VEC3_ZERO, spin, &centre, 1, 0);
    builder_platform_box(builder, (SolidBox){.size = size});
}

void kit_turntable(LevelBuilder *builder, Vec3 foot, double diameter, double degrees_per_second) {
    Vec3 size = vec3(diameter, DECK_THICKNESS, diameter * (sqrt(2) - 1));
    kit_spinner(builder, above(foot, TURNTABLE_HEIGHT - DECK_THICKNESS), size,
                vec3(0, degrees_per_second, 0));
    for (int yaw = 45; yaw < 180; yaw += 45)
        builder_platform_box(builder, (SolidBox){.size = size, .rotation = {0, yaw, 0}});
}

void kit_lift(LevelBuilder *builder, Vec3 from, Vec3 to, double width, double speed) {
    Vec3 path[] = {above(from, -DECK_THICKNESS / 2), above(to, -DECK_THICKNESS / 2)};
    builder_platform(builder, VEC3_ZERO, VEC3_ZERO, path, COUNT_OF(path), speed);
    builder_platform_box(builder, (SolidBox){.size = {width, DECK_THICKNESS, width}});
}

void kit_crane(LevelBuilder *builder, Vec3 foot, double height, double reach, double degrees_per_second) {
    kit_block(builder, foot, vec3(2.5, height, 2.5));
    kit_spinner(builder, above(foot, height + CLEARANCE), vec3(4, 2, 4), vec3(0, degrees_per_second, 0));
    builder_platform_box(builder, (SolidBox){.position = {reach / 3, 1.5, 0}, .size = {reach * 4 / 3, 1, 2}});
    builder_platform_box(builder, (SolidBox){.position = {2 - reach / 3, 0, 0}, .size = {4, 2, 3}});
    builder_platform_box(builder, (SolidBox){.position = {reach - 1, 0, 0}, .size = {2, 2, 2}});
}

void kit_volume(LevelBuilder *builder, VolumeKind kind, const char *name, Vec3 foot, Vec3 size) {
    builder_volume(builder, (Volume){kind, .position = above(foot, size.y / 2), .size = size}, name);
}

void kit_jump_pad(LevelBuilder *builder, Vec3 foot, Vec3 velocity) {
    Volume pad = {VOLUME_JUMP_PAD, .position = above(foot, 0.15), .size = {2, 0.3, 2}, .velocity = velocity};
    builder_volume(builder, pad, "");
}

void kit_spawn(LevelBuilder *builder, Vec3 foot, double yaw) {
    builder_place(builder, NULL,
                  (Placement){above(foot, PLAYER_DEFAULT_HEIGHT / 2 + CLEARANCE), wrap_degrees(yaw),
                              .team = foot.x < 0 ? 1 : 2});
}

void kit_crate(LevelBuilder *builder, Vec3 foot, double size) {
    builder_place(builder, "crate", (Placement){above(foot, size / 2 + CLEARANCE), 0, vec3_splat(size)});
}

void kit_crate_stack(LevelBuilder *builder, Vec3 foot, int rows) {
    for (int row = 0; row < rows; row++)
        for (int i = 0; i < rows - row; i++)
            kit_crate(builder, offset(foot, 1.1 * (i - (rows - row - 1) / 2.0), row * (1 + CLEARANCE), 0), 1);
}

void kit_aircraft(LevelBuilder *builder, Vec3 foot, double yaw) {
    builder_place(builder, "aircraft", (Placement){above(foot, AIRCRAFT_PARKED_HEIGHT), wrap_degrees(yaw)});
}
