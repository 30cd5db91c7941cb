// A real server with its operator and a few players, who keep playing while the test waits.
#pragma once

#include "grapnel.h"
#include "math/vec3.h"
#include "support/process.h"
#include "support/tcp_client.h"

enum { OPERATED_CLIENTS_MAX = 64 };

typedef struct {
    Process process;
    uint16_t port, web_port, admin_port;
    const char *data_dir;
    char token[65];
    gn_client *clients[OPERATED_CLIENTS_MAX];
    uint32_t client_count;
} Operated;

// One at a time. `folder` names its scratch data folder, so a later server can take it over.
Operated *operated_start(const char *folder, const char *flags);
// Its players leave first. Returns the exit status.
int operated_stop(Operated *server, int signal_number);

// Runs grapnel-admin to its end, and fails the test unless it exits with that status.
Process *admin(Operated *server, int status, const char *format, ...) __attribute__((format(printf, 3, 4)));
// A POST if there is a body.
Answer api_ask(const Operated *server, const char *route, const char *body);
// Such as "players", or "refusals_total{reason=\"full\"}".
double metric(const Operated *server, const char *name);

// Of the players, as the API lists them. Returns how many it wrote.
uint32_t operated_positions(const Operated *server, Vec3 *positions, uint32_t capacity);

typedef enum { OVER_UDP, OVER_WEBSOCKET } Carrier;

// Returns once it plays or has been turned away.
gn_client *operated_join(Operated *server, Carrier carrier, gn_client_options options);
// Returns at once. It may be given a relay's port.
gn_client *operated_connect(Operated *server, uint16_t port, gn_client_options options);
void operated_play_for(Operated *server, double seconds);
bool has_logged(Operated *server, const char *text);
// Updates the players, and fails the test if it has been at it for half a minute since `*rounds` was 0.
void operated_play(Operated *server, int *rounds);

#define AWAIT(server, condition)                                                                             \
    for (int rounds = 0; !(condition);)                                                                      \
    operated_play(server, &rounds)

gn_close_reason await_close(Operated *server, const gn_client *client);
gn_stats stats_of(const gn_client *client);

// Runs a shell command, and gives what it printed. It fails the test unless the command succeeds.
const char *shell(const char *format, ...) __attribute__((format(printf, 1, 2)));
