#include "room/input_buffer.h"

#include "input_packet.h"

void input_buffer_reset(InputBuffer *buffer, uint64_t next_tick, Aim aim) {
    memset(buffer, 0, sizeof *buffer);
    buffer->next_tick = next_tick;
    buffer->last.aim = aim;
}

static BufferedInput *place_for(InputBuffer *buffer, uint64_t tick) {
    return &buffer->ring[tick % COUNT_OF(buffer->ring)];
}

BufferedInput *input_buffer_find(InputBuffer *buffer, uint64_t tick) {
    BufferedInput *held = place_for(buffer, tick);
    return tick && held->tick == tick ? held : NULL;
}

static void keep_late(InputBuffer *buffer, uint64_t tick, const Input *input, uint32_t claim_ticks_max) {
    uint16_t late_ticks = (uint16_t)(buffer->next_tick - tick);
    buffer->late.pressed |= input->pressed;
    for (uint32_t hand = 0; hand < HANDS; hand++) {
        // Packets hold runs of ticks, so only a cheat fills in a tick behind one that has come.
        if (!input->claims[hand].made || late_ticks > claim_ticks_max || tick < buffer->newest_tick) continue;
        HookClaim *claim = &buffer->late.claims[hand];
        *claim = input->claims[hand];
        claim->late_ticks = late_ticks;
        claim->late_aim = input->aim;
        claim->late_view_lag = input->view_lag;
    }
    // It is still a better guess than anything older, and that is how a late release takes effect.
    if (tick < buffer->last_tick) return;
    buffer->late_releases |= buffer->last.held & (uint16_t)~input->held & (BUTTON_HOOK | BUTTON_HOOK2);
    buffer->last = *input;
    buffer->last_tick = tick;
    buffer->missing_ticks = 0;
}

Arrival input_buffer_put(InputBuffer *buffer, uint64_t tick, const Input *input, uint32_t claim_ticks_max) {
    int64_t ahead = (int64_t)(tick - buffer->next_tick);
    if (ahead >= INPUT_WINDOW_TICKS) return ARRIVAL_TOO_EARLY;
    if (ahead < -INPUT_WINDOW_TICKS || (int64_t)tick <= 0) return ARRIVAL_STALE;
    const BufferedInput *held = input_buffer_find(buffer, tick);
    if (held) {
        if (input_equal(&held->input, input)) return ARRIVAL_REPEAT;
        return (held->input.held ^ input->held) & (BUTTON_HOOK | BUTTON_HOOK2) ? ARRIVAL_REWRITTEN_RELEASE
                                                                               : ARRIVAL_REWRITTEN;
    }
    *place_for(buffer, tick) = (BufferedInput){.tick = tick, .input = *input};
    if (tick > buffer->newest_tick) buffer->newest_tick = tick;
    if (ahead >= 0) return ARRIVAL_IN_TIME;
    keep_late(buffer, tick, input, claim_ticks_max);
    return ARRIVAL_LATE;
}

bool input_buffer_take(InputBuffer *buffer, uint32_t tick_rate, Input *input) {
    const BufferedInput *held = input_buffer_find(buffer, buffer->next_tick++);
    if (held) {
        *input = buffer->last = held->input;
        buffer->last_tick = held->tick;
        buffer->missing_ticks = 0;
    } else {
        if (buffer->missing_ticks < UINT32_MAX) buffer->missing_ticks++;
        *input = input_guess(&buffer->last, buffer->missing_ticks, tick_rate);
    }
    // Even if the button has been pressed again since.
    uint16_t released = buffer->late_releases & input->held;
    input->held ^= released;
    buffer->late_releases = 0;
    if (!buffer->late.pressed) return held && !released;
    for (uint32_t hand = 0; hand < HANDS; hand++)
        if (!(input->pressed & hook_button(hand))) input->claims[hand] = buffer->late.claims[hand];
    input->pressed |= buffer->late.pressed;
    buffer->late = (Input){0};
    return false;
}
