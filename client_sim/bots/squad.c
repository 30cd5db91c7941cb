#include "squad.h"

#include <math.h>
#include <stdlib.h>

#include "member.h"

// Bots that are due within one slot run together at its end, so a thread wakes at most once for each.
#define SLOT_SECONDS 0.001

enum { SLOTS = 64, NAP_SLOTS_MAX = 20, UPDATES_PER_CLOCK_READ = 8, STARTS_PER_PASS = 4 };

struct Squad {
    const SwarmOptions *options;
    gn_level_cache *levels;
    Playbook playbook;
    double start;
    uint64_t slot; // the first that has not run, counted from the start
    Member *wheel[SLOTS];
    Histogram measures[MEASURE_COUNT];
    uint32_t count, started;
    Member members[];
};

Squad *squad_create(const SwarmOptions *options, uint32_t first, uint32_t step, double start) {
    uint32_t count = (options->count - first + step - 1) / step;
    Squad *squad = calloc(1, sizeof *squad + count * sizeof(Member));
    if (!squad) return NULL;
    squad->options = options;
    squad->start = start;
    squad->playbook = options->playbook;
    squad->count = count;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t index = first + i * step;
        squad->members[i] = (Member){.index = index, .due = start + options->ramp * index / options->count};
    }
    squad->levels = gn_level_cache_create();
    if (squad->levels) return squad;
    free(squad);
    return NULL;
}

void squad_destroy(Squad *squad) {
    if (!squad) return;
    for (uint32_t i = 0; i < squad->started; i++)
        member_stop(&squad->members[i]);
    gn_level_cache_destroy(squad->levels);
    free(squad);
}

static double slot_end(const Squad *squad, uint64_t slot) {
    return squad->start + (double)(slot + 1) * SLOT_SECONDS;
}

// While the squad is far behind, a bot's time is beyond the wheel. The last slot is then as good.
static void schedule(Squad *squad, Member *member) {
    if (member->due == INFINITY) return;
    double ahead = (member->due - squad->start) / SLOT_SECONDS - (double)squad->slot;
    uint64_t steps = ahead < 0 ? 0 : ahead < SLOTS - 1 ? (uint64_t)ahead : SLOTS - 1;
    Member **list = &squad->wheel[(squad->slot + steps) % SLOTS];
    member->next = *list;
    *list = member;
}

static void run_slot(Squad *squad, double now) {
    Member **list = &squad->wheel[squad->slot++ % SLOTS], *member = *list;
    *list = NULL;
    for (uint32_t updates = 1; member; updates++) {
        Member *next = member->next;
        if (updates % UPDATES_PER_CLOCK_READ == 0) now = swarm_clock();
        if (member->due <= now) member_update(member, squad->measures, now);
        schedule(squad, member);
        member = next;
    }
}

static double next_start(const Squad *squad) {
    return squad->started < squad->count ? squad->members[squad->started].due : INFINITY;
}

double squad_run(Squad *squad) {
    double now = swarm_clock();
    for (int i = 0; i < STARTS_PER_PASS && next_start(squad) <= now; i++) {
        Member *member = &squad->members[squad->started++];
        member_start(member, squad->options, squad->levels, &squad->playbook, now);
        schedule(squad, member);
    }
    while (slot_end(squad, squad->slot) <= now && !squad->wheel[squad->slot % SLOTS])
        squad->slot++;
    if (slot_end(squad, squad->slot) <= now) run_slot(squad, now);

    uint64_t wake = squad->slot;
    while (wake + 1 < squad->slot + NAP_SLOTS_MAX && !squad->wheel[wake % SLOTS])
        wake++;
    return fmin(slot_end(squad, wake), next_start(squad));
}

void squad_add_to(const Squad *squad, SwarmTotals *totals) {
    double now = swarm_clock();
    for (uint32_t i = 0; i < squad->count; i++)
        member_add_to(&squad->members[i], totals, now);
    for (Measure measure = 0; measure < MEASURE_COUNT; measure++)
        histogram_merge(&totals->measures[measure], &squad->measures[measure]);
}
