#include "replay/step_inputs.h"

#include "input_packet.h"

static void serialize_lateness(Stream *stream, Claim *claim) {
    claim->late_ticks = (uint16_t)stream_count(stream, claim->late_ticks, UINT16_MAX);
    if (!claim->late_ticks) return;
    claim->late_view_lag = stream_u16(stream, claim->late_view_lag);
    claim->late_aim.yaw = (int16_t)stream_u16(stream, (uint16_t)claim->late_aim.yaw);
    claim->late_aim.pitch = (int16_t)stream_u16(stream, (uint16_t)claim->late_aim.pitch);
}

void step_inputs_serialize(Stream *stream, const World *world, Input *inputs, Input *before) {
    FOR_EACH_ENTITY (player, world, KIND_PLAYER) {
        uint32_t index = id_index(player->id);
        Input *input = &inputs[index];
        input_serialize(stream, input, &before[index]);
        for (uint32_t hand = 0; hand < HANDS; hand++)
            if (input->pressed & hand_button(hand)) serialize_lateness(stream, &input->claims[hand]);
        before[index] = *input;
    }
}
