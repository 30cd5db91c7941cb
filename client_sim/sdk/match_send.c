// When inputs go to the server, and which.
#include "match.h"

bool match_sends_at(const Match *match, uint64_t tick) {
    const World *world = match->prediction.world;
    uint32_t rate = match->welcome.input_rate ? match->welcome.input_rate : world->tick_rate;
    // Each player has their own phase, which spreads a room's packets over the ticks.
    uint64_t phase = id_index(world->predicting_for);
    return (tick + phase) * rate / world->tick_rate != (match->packet_tick + phase) * rate / world->tick_rate;
}

void match_fill_packet(const Match *match, InputPacket *packet) {
    const Prediction *prediction = &match->prediction;
    uint64_t newest = prediction->world->tick, first = prediction->first_tick;
    if (match->acknowledged_input >= first) first = match->acknowledged_input + 1;
    packet->snapshot_tick = (uint32_t)match->snapshot_tick;
    packet->snapshot_mask = match->snapshot_mask;
    packet->next_event = match->next_event;
    packet->corrected_tick = (uint32_t)prediction->corrected_tick;
    packet->newest_tick = (uint32_t)newest;
    packet->checksum = prediction_at(prediction, newest)->checksum;
    packet->count = (uint32_t)clamp((double)newest - (double)first + 1, 1, PACKET_INPUTS_MAX);
    for (uint32_t i = 0; i < packet->count; i++)
        packet->inputs[i] = prediction_at(prediction, newest - (packet->count - 1 - i))->input;
}

bool match_fill_press_packet(const Match *match, const HookPress *press, InputPacket *packet) {
    if (!press->buttons || press->tick <= match->acknowledged_input ||
        press->tick + PACKET_INPUTS_MAX > match->prediction.world->tick)
        return false;
    packet->snapshot_tick = press->snapshot_tick;
    packet->snapshot_mask = 0;
    packet->next_event = match->next_event;
    packet->corrected_tick = press->corrected_tick;
    packet->newest_tick = (uint32_t)press->tick;
    packet->checksum = press->checksum;
    packet->count = 1;
    packet->inputs[0] = press->input;
    return true;
}
