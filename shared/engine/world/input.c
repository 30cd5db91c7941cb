#include "world/input.h"

#define REPEAT_SECONDS 0.25
#define GRIP_REPEAT_SECONDS 2.0

Aim aim_from_degrees(double yaw, double pitch) {
    return (Aim){(int16_t)round_to_int(clamp(wrap_degrees(yaw), -180, 180) * AIM_STEPS),
                 (int16_t)round_to_int(clamp(pitch, -90, 90) * AIM_STEPS)};
}

Aim aim_toward(Vec3 direction) {
    return aim_from_degrees(vec3_yaw(direction), vec3_pitch(direction));
}

Vec3 aim_direction(Aim aim) {
    return vec3_from_aim(aim.yaw / (double)AIM_STEPS, aim.pitch / (double)AIM_STEPS);
}

int8_t axis_from_real(double value) {
    return (int8_t)round_to_int(clamp(value, -1, 1) * AXIS_STEPS);
}

Vec3 input_wish(const Input *input) {
    if (!input->move[0] && !input->move[1]) return VEC3_ZERO;
    Vec3 local = vec3_limit(vec3(axis_to_real(input->move[0]), 0, -axis_to_real(input->move[1])), 1);
    return vec3_turn(local, sincos_degrees(input->aim.yaw / (double)AIM_STEPS));
}

Input input_repeat(const Input *last) {
    Input input = *last;
    input.pressed = 0;
    for (uint32_t hand = 0; hand < HANDS; hand++)
        input.claims[hand] = (Claim){0};
    return input;
}

Input input_guess(const Input *last, uint32_t missing_ticks, uint32_t tick_rate, uint32_t grips) {
    if (missing_ticks <= REPEAT_SECONDS * tick_rate) return input_repeat(last);
    return (Input){.held = missing_ticks <= GRIP_REPEAT_SECONDS * tick_rate ? last->held & grips : 0,
                   .aim = last->aim,
                   .view_lag = last->view_lag};
}
