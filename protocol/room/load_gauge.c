#include "room/load_gauge.h"

#include "snapshot.h"

// Of a tick's share of a second. The gap between the two leaves room for the rate to double again.
#define HEAVY_SHARE 0.95
#define LIGHT_SHARE 0.65

enum { LIGHT_SPELLS_TO_RECOVER = 6 };

// It goes by most of the ticks, so that one long one, as at a change of level, sheds nothing.
void load_gauge_note(LoadGauge *gauge, double busy_seconds, uint32_t tick_rate) {
    gauge->heavy_ticks += busy_seconds * tick_rate > HEAVY_SHARE;
    gauge->light_ticks += busy_seconds * tick_rate < LIGHT_SHARE;
    if (++gauge->ticks < tick_rate / 2) return;
    if (2 * gauge->heavy_ticks > gauge->ticks && gauge->halvings < SNAPSHOT_HALVINGS_MAX) gauge->halvings++;
    gauge->light_spells = 2 * gauge->light_ticks > gauge->ticks ? gauge->light_spells + 1 : 0;
    if (gauge->halvings > 0 && gauge->light_spells >= LIGHT_SPELLS_TO_RECOVER) {
        gauge->halvings--;
        gauge->light_spells = 0;
    }
    gauge->ticks = gauge->heavy_ticks = gauge->light_ticks = 0;
}
