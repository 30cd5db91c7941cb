#include "cheats.h"

#include "world/scenery.h"

enum { INPUTS_PER_TICK = 20, BACKDATE_TICKS = 10, HOOKS = BUTTON_HOOK | BUTTON_HOOK2 };

void cheat_alter_input(gn_cheat cheat, Input *input) {
    if (cheat == GN_CHEAT_RAPID_FIRE) input->pressed |= input->held & (BUTTON_FIRE | BUTTON_THROW);
    if (cheat == GN_CHEAT_REWIND) input->view_lag = UINT16_MAX / 2;
}

// The first face that the player cannot see because it is behind another.
static Vec3 behind_a_wall(const World *world, Vec3 eye, Vec3 end) {
    Scenery level = {.world = world};
    Contact front, back;
    if (!scenery_cast_ray(&level, (Ray){eye, end, 0}, &front)) return end;
    Vec3 inside =
        vec3_add_scaled(front.point, front.normal, -2 * world->tuning.rope.surface_tolerance - 0.01);
    return scenery_cast_ray(&level, (Ray){inside, end, 0}, &back) ? back.point : vec3_lerp(inside, end, 0.5);
}

bool cheat_forge_claim(gn_cheat cheat, const World *world, const Player *player, Input *input,
                       uint32_t hand) {
    HookClaim *claim = &input->claims[hand];
    double reach = world->tuning.rope.max_length;
    Vec3 eye = entity_position(world->level, &player->entity, world_moment(world, 0)),
         aim = aim_direction(input->aim), point;
    switch (cheat) {
    case GN_CHEAT_FAR_HOOK: point = vec3_add_scaled(eye, aim, 2 * reach); break;
    case GN_CHEAT_AIR_HOOK:
        point = vec3_add_scaled(eye, aim, (claim->made ? claim->length / GRID_STEPS : reach) / 2);
        break;
    case GN_CHEAT_WALL_HOOK: point = behind_a_wall(world, eye, vec3_add_scaled(eye, aim, reach)); break;
    case GN_CHEAT_ROPE_LENGTH:
        claim->length -=
            round_to_int(max_of(claim->length / 2.0, 4 * world->tuning.rope.length_tolerance * GRID_STEPS));
        return true;
    default: return false;
    }
    *claim = (HookClaim){.made = true,
                         .point = grid_from_vec3(point),
                         .length = round_to_int(vec3_distance(eye, point) * GRID_STEPS)};
    return true;
}

// As if twenty ticks had passed for each real one.
static bool forge_speed(InputPacket *packet, uint32_t index) {
    packet->inputs[0] = input_guess(&packet->inputs[packet->count - 1], 0, TICK_RATE_MIN);
    packet->count = 1;
    packet->newest_tick++;
    return index < INPUTS_PER_TICK - 1;
}

// Says that the release came earlier than it did, by sending those ticks again without the hook.
static bool forge_backdated_release(InputPacket *packet, uint16_t held_before, uint32_t index) {
    Input released = input_guess(&packet->inputs[packet->count - 1], 0, TICK_RATE_MIN);
    if (index > 0 || !(held_before & ~released.held & HOOKS)) return false;
    packet->count = BACKDATE_TICKS;
    for (uint32_t i = 0; i < packet->count; i++)
        packet->inputs[i] = released;
    packet->newest_tick--;
    return true;
}

bool cheat_forge_packet(gn_cheat cheat, InputPacket *packet, uint16_t held_before, uint32_t index) {
    if (cheat == GN_CHEAT_SPEED) return forge_speed(packet, index);
    return cheat == GN_CHEAT_BACKDATE_RELEASE && forge_backdated_release(packet, held_before, index);
}
