#include "fleet/agones.h"

#include <stdlib.h>

#include "fleet/game_server.h"
#include "host/server.h"

enum {
    STEP_MS = 50,
    // After SIGTERM, how long a sidecar that does not answer may delay the exit.
    FAREWELL_MS = 1500,
};

typedef struct {
    Server *server;
    uv_timer_t timer;
    GameServer resource;
    bool was_played, terminated;
    uint64_t needed_ms;     // when it last had a player, or had yet to be allocated
    uint64_t grace_ends_ms; // after SIGTERM
} Agones;

static uint64_t in_ms(int32_t seconds) {
    return (uint64_t)seconds * 1000;
}

// Nobody else would ever end an allocated server.
static void drain_when_unused(Agones *agones, uint64_t now_ms) {
    Server *server = agones->server;
    const Settings *settings = &server->config->settings;
    bool allocated = agones->resource.standing == STANDING_ALLOCATED,
         occupied = server->lobby->roster.total.players > 0;
    agones->was_played = occupied || (allocated && agones->was_played);
    if (occupied || !allocated) agones->needed_ms = now_ms;
    int32_t patience = agones->was_played ? settings->agones_linger : settings->agones_wait;
    if (server->lobby->draining || now_ms - agones->needed_ms <= in_ms(patience)) return;
    log_line(server->log, "Agones: %s", agones->was_played ? "the match has emptied" : "no player came");
    server_drain(server);
}

static void step(uv_timer_t *timer) {
    Agones *agones = timer->data;
    Server *server = agones->server;
    if (server->stopping) return;
    uint64_t now_ms = uv_now(timer->loop);
    drain_when_unused(agones, now_ms);
    const Lobby *lobby = server->lobby;
    bool drained = server->drain.phase == DRAIN_DONE;
    if (drained && agones->grace_ends_ms > now_ms) agones->grace_ends_ms = now_ms;
    Facts facts = {.healthy = server_is_healthy(server),
                   .finished = drained || (agones->terminated && now_ms >= agones->grace_ends_ms),
                   .players = lobby->roster.total.players,
                   .capacity = lobby->shape.rooms * lobby->shape.room_size.players};
    game_server_update(&agones->resource, facts, now_ms);
    // A server that exits before it is told to is taken for a crash.
    if (agones->terminated && facts.finished &&
        (agones->resource.shutdown_accepted || now_ms >= agones->grace_ends_ms + FAREWELL_MS))
        server_stop(server, drained ? "SIGTERM, and drained" : "SIGTERM, and the grace period is over");
}

static void on_terminate(void *context) {
    Agones *agones = context;
    Server *server = agones->server;
    if (server->stopping || agones->terminated || agones->resource.shutdown_accepted) {
        server_stop(server, "SIGTERM");
        return;
    }
    int32_t grace = server->config->settings.agones_grace;
    agones->terminated = true;
    agones->grace_ends_ms = uv_now(&server->loop) + in_ms(grace);
    server_drain(server);
    char warning[64];
    snprintf(warning, sizeof warning, "This server closes in %d s.", grace);
    if (server->lobby->roster.total.players > 0) server_say(server, warning);
}

static bool open_agones(Server *server, void **state, Error *error) {
    if (!server->config->settings.agones) return true;
    Agones *agones = *state = calloc(1, sizeof *agones);
    if (!agones) return FAIL(error, "out of memory");
    agones->server = server;
    uv_timer_init(&server->loop, &agones->timer);
    agones->timer.data = agones;
    if (!game_server_open(&agones->resource, server->config->sidecar_port, server->key.public_key,
                          server->log))
        return FAIL(error, "out of memory");
    if (server->worker_count > 1)
        log_warning(server->log, "Agones: %u threads need UDP ports in a row, which dynamic ports are not",
                    server->worker_count);
    server->overseer = (Overseer){on_terminate, agones};
    uv_timer_start(&agones->timer, step, STEP_MS, STEP_MS);
    return true;
}

static void close_agones(void *state) {
    uv_close((uv_handle_t *)&((Agones *)state)->timer, NULL);
}

static void free_agones(void *state) {
    Agones *agones = state;
    agones->server->overseer = (Overseer){0};
    game_server_close(&agones->resource);
    free(agones);
}

const Service AGONES = {open_agones, close_agones, free_agones};
