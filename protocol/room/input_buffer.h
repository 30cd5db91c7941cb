// One player's inputs, by tick. Whatever the client sends, the room takes exactly one a tick.
#pragma once

#include "world/reserve.h"
#include "world/world.h"

// An input is kept if it is within this many ticks of the present, either way.
enum { INPUT_WINDOW_TICKS = 64, INPUTS_KEPT = 2 * INPUT_WINDOW_TICKS };

enum { INPUT_BUFFER_RESERVE = sizeof(Claim[INPUTS_KEPT][HANDS]) };

typedef struct {
    uint64_t tick;
    uint8_t controls[offsetof(Input, view_lag) + sizeof(uint16_t)]; // all but the claims
    uint8_t claims;                                                 // their place, from 1, or 0 for none
    bool has_checksum;
    uint32_t checksum;
    uint32_t corrected_tick; // the low half of the tick that the checksum was built on
} BufferedInput;

typedef struct {
    uint64_t next_tick;   // the next to be taken
    uint64_t newest_tick; // that has arrived, or 0
    Input last;           // what a guess repeats
    uint64_t last_tick;
    uint32_t missing_ticks;
    Input late; // the presses and claims that missed their tick, and wait for the next
    uint32_t late_releases;
    uint32_t released_late; // the hooks whose cooldown ends later than the client thinks
    Claim waiting[HANDS];   // for that
    BufferedInput ring[INPUTS_KEPT];
    // Claims are most of an input's size, and few have any. They take the lowest place that is free.
    bool is_claimed[INPUTS_KEPT];
    void *claims[BLOCKS_FOR(INPUTS_KEPT)];
    Reserve *reserve;
} InputBuffer;

typedef enum {
    ARRIVAL_IN_TIME,
    ARRIVAL_LATE,
    ARRIVAL_REPEAT,
    ARRIVAL_REWRITTEN,         // it differs from what came before for that tick, which stands
    ARRIVAL_REWRITTEN_RELEASE, // the same, in whether a hook is held
    ARRIVAL_STALE,
    ARRIVAL_TOO_EARLY,
} Arrival;

// A buffer starts zeroed, and always has the same reserve.
void input_buffer_reset(InputBuffer *buffer, Reserve *reserve, uint64_t next_tick, Aim aim);

// A claim more than `claim_ticks_max` late is set adrift.
Arrival input_buffer_put(InputBuffer *buffer, uint64_t tick, const Input *input, uint32_t claim_ticks_max);

// NULL unless that tick's input is held.
BufferedInput *input_buffer_find(InputBuffer *buffer, uint64_t tick);

// The next tick's input. False if it is not just what the client sent for that tick. `busy_hooks` has the
// button of each hand that holds a rope or is in its cooldown.
bool input_buffer_take(InputBuffer *buffer, const World *world, uint32_t busy_hooks, Input *input);
