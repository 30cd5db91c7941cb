// Prints the table of figures by link quality, from matches on the fake network. No figure depends on the
// machine's speed.
#include <stdio.h>
#include <stdlib.h>

#include "support/duel.h"
#include "support/games.h"
#include "support/link_trial.h"

static void print_shots(double seconds) {
    const LinkConditions links[] = {link_of(150, 30, 5), link_of(250, 30, 5), link_of(400, 30, 5)};
    puts("\n| Shots that count, with 30 ms of jitter and 5% loss | 150 ms | 250 ms | 400 ms "
         "|\n|---|---|---|---|");
    for (const TrialWeapon *weapon = TRIAL_WEAPON_LIST; weapon < TRIAL_WEAPON_LIST + TRIAL_WEAPONS;
         weapon++) {
        printf("| %s |", weapon->name);
        for (size_t i = 0; i < COUNT_OF(links); i++) {
            LinkResult result = weapon_trial(weapon, links[i], 32, seconds);
            printf(" %.1f%% of %llu |", 100 * result.confirmed_share, (unsigned long long)result.screen_hits);
        }
        puts("");
    }
    printf("| Aimed at one who strafes |");
    for (size_t i = 0; i < COUNT_OF(links); i++)
        printf(" %.1f%% |", 100 * strafing_trial(links[i], 4 * seconds));
    puts("");
}

static void print_scenes(double seconds) {
    static const char *const TOUCHINGS[] = {"Pulling a moving player", "Being pulled by one",
                                            "Standing in the way of one", "Walking into the back of one",
                                            "Running at one who dodges"};
    LinkConditions link = link_of(150, 30, 5);
    puts("\n| At 150 ms, 30 ms of jitter and 5% loss | Result |\n|---|---|");
    for (Scene scene = 0; scene < SCENES; scene++) {
        SceneResult result = scene_trial(scene, link, seconds);
        printf("| %s | %llu corrections in %u times, %llu of them for a late input |\n", SCENE_NAMES[scene],
               (unsigned long long)result.corrections, result.times, (unsigned long long)result.late);
    }
    for (Touching how = 0; how <= TOUCH_SCRUM; how++)
        printf("| %s | Own drawn position within %.0f cm, 99%% |\n", TOUCHINGS[how],
               100 * touching_trial(how, link, 4 * seconds));
}

int main(int argc, char **argv) {
    static const struct {
        double round_trip_ms, jitter_ms, loss_percent;
        uint32_t burst;
    } LINKS[] = {{0, 0, 0, 1},    {50, 5, 1, 1},    {100, 0, 0, 1},  {150, 30, 5, 1},
                 {150, 30, 5, 4}, {250, 30, 10, 1}, {400, 30, 20, 1}};

    double seconds = argc > 1 ? strtod(argv[1], NULL) : 60;
    puts("| Round trip | Jitter | Loss | Ticks corrected | Hooks refused | View error, 99% | Shots confirmed "
         "| Input buffer | Others behind |");
    puts("|---|---|---|---|---|---|---|---|---|");
    for (size_t i = 0; i < COUNT_OF(LINKS); i++) {
        LinkTrial trial = {"city",
                           link_of(LINKS[i].round_trip_ms, LINKS[i].jitter_ms, LINKS[i].loss_percent),
                           {BEHAVIOR_SWING, BEHAVIOR_RIDE},
                           32,
                           seconds,
                           1};
        trial.link.loss_burst = LINKS[i].burst;
        LinkResult moving = link_trial_run(&trial);
        trial.behaviors[0] = BEHAVIOR_FIGHT;
        trial.behaviors[1] = BEHAVIOR_SWING;
        LinkResult fighting = link_trial_run(&trial);
        printf("| %.0f ms | %.0f ms | %.0f%%%s | %.3f%% | %.2f%% | %.1f cm | %.1f%% of %llu | %.1f ticks | "
               "%.0f ms |\n",
               LINKS[i].round_trip_ms, LINKS[i].jitter_ms, LINKS[i].loss_percent,
               LINKS[i].burst > 1 ? " in fours" : "", 100 * moving.corrected_share,
               100 * moving.refused_share, 100 * moving.view_error_99, 100 * fighting.confirmed_share,
               (unsigned long long)fighting.screen_hits, moving.input_buffer, 1000 * moving.view_delay);
    }
    Ruleset *moves = game_built_in("moves");
    LinkResult mashed = link_trial_run(
        &(LinkTrial){"city", link_of(150, 30, 5), {BEHAVIOR_MASH, BEHAVIOR_MASH}, 32, seconds, 1, moves});
    printf("\nMashing the sample moves at 150 ms, 30 ms and 5%%: %.3f%% of ticks corrected, and %llu "
           "mismatches.\n",
           100 * mashed.corrected_share, (unsigned long long)mashed.totals.corrections_mismatch);
    ruleset_destroy(moves);
    print_shots(seconds);
    print_scenes(seconds);
    return 0;
}
