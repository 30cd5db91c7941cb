// dash ADDRESS: joins a game that has a dash, and fails unless its every predicted tick is the server's too.
// It is built for Windows, against the archive that a game's developer downloads.
#include <grapnel.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

enum { TICKS = 600, SECONDS_MAX = 60 };

int main(int argc, char **argv) {
    gn_client *client = gn_client_connect(argc > 1 ? argv[1] : "", NULL);
    gn_stats stats = {sizeof stats};
    int dashes = 0;
    struct timespec now;
    for (time_t start = time(NULL); stats.ticks < TICKS && time(NULL) - start < SECONDS_MAX;) {
        uint32_t buttons = stats.ticks % 40 < 5 ? gn_client_button(client, "dash") | GN_BUTTON_JUMP : 0;
        gn_client_set_controls(
            client, &(gn_controls){sizeof(gn_controls), buttons, 3.0 * (double)stats.ticks, 10, 0, 1});
        nanosleep(&(struct timespec){.tv_nsec = 4000000}, NULL);
        clock_gettime(CLOCK_MONOTONIC, &now);
        gn_client_update(client, (double)now.tv_sec + (double)now.tv_nsec / 1e9);
        for (gn_event event = {sizeof event}; gn_client_poll_event(client, &event);)
            dashes += strcmp(event.name, "dash") == 0 && event.player == gn_client_player_id(client);
        gn_client_get_stats(client, &stats);
    }
    printf("%d ticks, %d dashes, %.0f m, %d mismatches. %s\n", (int)stats.ticks, dashes, stats.distance,
           (int)stats.corrections_mismatch, gn_client_status_text(client));
    bool passed = stats.ticks >= TICKS && dashes >= 3 && stats.distance > 20 && !stats.corrections_mismatch &&
                  !*gn_client_status_text(client);
    gn_client_destroy(client);
    return !passed;
}
