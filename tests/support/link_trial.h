// Measures how a match feels over one kind of link.
#pragma once

#include "support/fake_match.h"

typedef struct {
    const char *level;
    LinkConditions link;
    Behavior behaviors[2]; // the bots take these in turn
    uint32_t bots;
    double seconds;
    uint64_t seed;
    const Ruleset *game; // NULL for none
} LinkTrial;

// Counted from the moment of joining, so nothing is left out as warm-up.
typedef struct {
    gn_stats totals;
    double corrected_share; // of ticks
    double refused_share;   // of the hooks that the server judged
    double view_error_99;   // metres, for other players within 50 m; riders in their platform's frame
    uint64_t view_samples;
    uint64_t screen_hits;            // shots that hit another player in the shooter's prediction
    double confirmed_share;          // of those, the ones that hit the same player on the server
    double bytes_per_player;         // down, for each other player in each snapshot, once all are in
    double input_buffer, view_delay; // means, at the end
    double slowest_speed;            // the least that any bot travelled, in m/s
    uint32_t kicks, not_playing;
} LinkResult;

// Anyone whose violation score reaches 20 is kicked. Weapons do no damage: a shot from a player whom the
// server has already killed says nothing about lag compensation.
LinkResult link_trial_run(const LinkTrial *trial);
