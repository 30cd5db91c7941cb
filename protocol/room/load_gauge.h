// Notices that a thread is close to falling behind, and how much it must shed.
#pragma once

#include <stdint.h>

// Zeroed, it is at ease.
typedef struct {
    uint32_t halvings;                        // of the snapshot rates; above 0, it is overloaded
    uint32_t ticks, heavy_ticks, light_ticks; // in the present half second
    uint32_t light_spells;                    // half seconds in a row
} LoadGauge;

void load_gauge_note(LoadGauge *gauge, double busy_seconds, uint32_t tick_rate);
