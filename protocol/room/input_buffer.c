#include "room/input_buffer.h"

#include "input_packet.h"
#include "mechanics/rope.h"

void input_buffer_reset(InputBuffer *buffer, Reserve *reserve, uint64_t next_tick, Aim aim) {
    memset(buffer, 0, offsetof(InputBuffer, claims));
    buffer->reserve = reserve;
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

static void hold(InputBuffer *buffer, uint64_t tick, const Input *input) {
    BufferedInput *held = place_for(buffer, tick);
    if (held->claims) buffer->is_claimed[held->claims - 1] = false;
    *held = (BufferedInput){.tick = tick};
    memcpy(held->controls, input, sizeof held->controls);
    if (!input->claims[0].made && !input->claims[1].made) return;
    uint8_t place = 0;
    while (buffer->is_claimed[place])
        place++;
    buffer->is_claimed[place] = true;
    memcpy(reserve_take_item(buffer->reserve, buffer->claims, place, sizeof input->claims), input->claims,
           sizeof input->claims);
    held->claims = place + 1;
}

static Input input_of(const InputBuffer *buffer, const BufferedInput *held) {
    Input input = {0};
    memcpy(&input, held->controls, sizeof held->controls);
    if (held->claims)
        memcpy(input.claims, block_item(buffer->claims, held->claims - 1, sizeof input.claims),
               sizeof input.claims);
    return input;
}

enum { HOOKS = BUTTON_HOOK | BUTTON_HOOK2 };

static void set_adrift(Claim *claim) {
    claim->late_ticks = CLAIM_ADRIFT;
    claim->late_view_lag = 0;
}

static void keep_late(InputBuffer *buffer, uint64_t tick, const Input *input, uint32_t claim_ticks_max) {
    uint64_t late_ticks = buffer->next_tick - tick;
    buffer->late.pressed |= input->pressed;
    for (uint32_t hand = 0; hand < HANDS; hand++) {
        // Packets hold runs of ticks, so only a cheat fills in a tick behind one that has come.
        if (!(input->pressed & hand_button(hand)) || tick < buffer->newest_tick) continue;
        Claim *claim = &buffer->late.claims[hand];
        *claim = input->claims[hand];
        if (!claim->made) continue;
        claim->late_ticks = (uint16_t)late_ticks;
        claim->late_aim = input->aim;
        claim->late_view_lag = input->view_lag;
        if (late_ticks > claim_ticks_max) set_adrift(claim);
    }
    // It is still a better guess than anything older, and that is how a late release takes effect.
    if (tick < buffer->last_tick) return;
    buffer->late_releases |= buffer->last.held & (~input->held | input->pressed) & HOOKS;
    buffer->last = *input;
    buffer->last_tick = tick;
    buffer->missing_ticks = 0;
}

// It is too old to act on, but what it did with the hooks lasts for as long as their buttons are down.
static void keep_stale_hooks(InputBuffer *buffer, uint64_t tick, const Input *input) {
    if (tick <= buffer->last_tick || tick <= buffer->newest_tick) return;
    Input hooks = buffer->last;
    hooks.held = (hooks.held & ~(uint32_t)HOOKS) | (input->held & HOOKS);
    hooks.pressed = input->pressed & HOOKS;
    memcpy(hooks.claims, input->claims, sizeof hooks.claims);
    uint32_t missing_ticks = buffer->missing_ticks;
    keep_late(buffer, tick, &hooks, 0);
    buffer->missing_ticks = missing_ticks;
}

Arrival input_buffer_put(InputBuffer *buffer, uint64_t tick, const Input *input, uint32_t claim_ticks_max) {
    int64_t ahead = (int64_t)(tick - buffer->next_tick);
    if (ahead >= INPUT_WINDOW_TICKS) return ARRIVAL_TOO_EARLY;
    if ((int64_t)tick <= 0) return ARRIVAL_STALE;
    if (ahead < -INPUT_WINDOW_TICKS) {
        keep_stale_hooks(buffer, tick, input);
        return ARRIVAL_STALE;
    }
    const BufferedInput *held = input_buffer_find(buffer, tick);
    if (held) {
        Input first = input_of(buffer, held);
        if (input_equal(&first, input)) return ARRIVAL_REPEAT;
        return (first.held ^ input->held) & HOOKS ? ARRIVAL_REWRITTEN_RELEASE : ARRIVAL_REWRITTEN;
    }
    hold(buffer, tick, input);
    if (tick > buffer->newest_tick) buffer->newest_tick = tick;
    if (ahead >= 0) return ARRIVAL_IN_TIME;
    keep_late(buffer, tick, input, claim_ticks_max);
    return ARRIVAL_LATE;
}

// A late release starts the cooldown late, or a cheat could skip it by claiming to have let go earlier. So
// the next hook may find the hand still busy. It then waits, for as long as its button stays down, and
// attaches on the first tick that anyone could have hooked. Returns whether that changed the input.
static bool wait_for_hand(InputBuffer *buffer, uint32_t hand, bool busy, Input *input) {
    uint32_t button = hand_button(hand);
    Claim *waiting = &buffer->waiting[hand], *claim = &input->claims[hand];
    if (!(buffer->released_late & button)) return false;
    bool pressed = input->pressed & button, held = buffer->last.held & button;
    // A tap from so long ago would only be a jerk.
    if (!held && claim->late_ticks == CLAIM_ADRIFT) *claim = (Claim){0};
    if (pressed || !held) *waiting = (Claim){0};
    if (pressed && claim->made && (busy || claim->late_ticks)) {
        *waiting = *claim;
        set_adrift(waiting);
        *claim = (Claim){0};
        input->pressed ^= button;
    }
    if (busy) return waiting->made;
    buffer->released_late ^= button;
    if (!waiting->made) return false;
    *claim = *waiting;
    *waiting = (Claim){0};
    input->pressed |= button;
    return true;
}

bool input_buffer_take(InputBuffer *buffer, const World *world, uint32_t busy_hooks, Input *input) {
    const BufferedInput *held = input_buffer_find(buffer, buffer->next_tick++);
    if (held) {
        *input = input_of(buffer, held);
        if (buffer->missing_ticks) buffer->released_late |= buffer->last.held & ~input->held & HOOKS;
        buffer->last = *input;
        buffer->last_tick = held->tick;
        buffer->missing_ticks = 0;
    } else {
        if (buffer->missing_ticks < UINT32_MAX) buffer->missing_ticks++;
        *input = input_guess(&buffer->last, buffer->missing_ticks, world->tick_rate, world->ruleset->grips);
    }
    // Even if the button has been pressed again since.
    uint32_t released = buffer->late_releases & input->held;
    input->held ^= released;
    buffer->released_late |= buffer->late_releases;
    buffer->late_releases = 0;
    bool theirs = held && !released && !buffer->late.pressed;
    if (buffer->late.pressed) {
        for (uint32_t hand = 0; hand < HANDS; hand++)
            if (!(input->pressed & hand_button(hand))) input->claims[hand] = buffer->late.claims[hand];
        input->pressed |= buffer->late.pressed;
        buffer->late = (Input){0};
    }
    for (uint32_t hand = 0; hand < HANDS; hand++)
        theirs &= !wait_for_hand(buffer, hand, busy_hooks & hand_button(hand), input);
    return theirs;
}
