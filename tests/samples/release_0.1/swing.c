// A whole client: it joins a server, hooks something overhead, swings for three seconds and leaves.
#define _POSIX_C_SOURCE 200809L // NOLINT(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

#include <grapnel.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#ifdef _WIN32
#include <windows.h>
#endif

// Stands in for an engine's frame loop. Returns seconds on a steady clock.
static double next_frame(void) {
#ifdef _WIN32
    Sleep(8);
    return (double)GetTickCount64() / 1000;
#else
    struct timespec now;
    nanosleep(&(struct timespec){.tv_nsec = 8000000}, NULL);
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
#endif
}

// Turns until a hook would land, and then holds on and reels in.
static void steer(const gn_client *client, gn_controls *controls) {
    gn_rope rope = {sizeof rope};
    gn_hit hit = {sizeof hit};
    if (gn_client_get_rope(client, gn_client_player_id(client), 0, &rope)) {
        controls->buttons = GN_BUTTON_HOOK | GN_BUTTON_REEL_IN;
        controls->move_right = 1;
    } else if (gn_client_find_hook(client, controls->yaw, controls->pitch, &hit)) {
        controls->buttons = GN_BUTTON_HOOK;
    } else {
        controls->yaw += 7;
    }
}

static void print_player(const gn_client *client) {
    gn_body body = {sizeof body};
    gn_stats stats = {sizeof stats};
    gn_client_get_body(client, gn_client_player_id(client), &body);
    gn_client_get_stats(client, &stats);
    printf("at %.1f %.1f %.1f in %s, which has %zu triangles\n", body.position.x, body.position.y,
           body.position.z, gn_client_level_name(client),
           gn_client_get_triangles(client, 0, 0, NULL, NULL, 0));
    printf("the server accepted %d hooks and saw us move %.0f m\n", (int)stats.hooks_accepted,
           stats.distance);
}

int main(int argc, char **argv) {
    gn_client_options options = {sizeof options, .name = "example"};
    gn_client *client = gn_client_connect(argc > 1 ? argv[1] : "127.0.0.1", &options);
    if (!client) return 1;

    gn_controls controls = {sizeof controls, .pitch = 35};
    gn_stats stats = {sizeof stats};
    uint64_t hooked_on_tick = 0;
    while (gn_client_state(client) != GN_STATE_CLOSED) {
        steer(client, &controls);
        for (gn_event event = {sizeof event}; gn_client_poll_event(client, &event);) {
            printf("%s\n", event.type);
            // A hook flies on a press, so the button must come up before the next try.
            if (!strncmp(event.type, "hook_", 5) && strcmp(event.type, "hook_attached") != 0)
                controls.buttons = 0;
        }
        gn_client_set_controls(client, &controls);
        gn_client_update(client, next_frame());

        gn_client_get_stats(client, &stats);
        if (!stats.hooks_accepted) hooked_on_tick = stats.ticks;
        if (stats.ticks - hooked_on_tick > 3 * (uint64_t)stats.tick_rate) break;
    }

    bool failed = gn_client_state(client) == GN_STATE_CLOSED;
    if (failed)
        fprintf(stderr, "swing: %s\n", gn_client_status_text(client));
    else
        print_player(client);
    gn_client_destroy(client);
    return failed;
}
