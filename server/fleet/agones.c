#include "fleet/agones.h"

#include <stdlib.h>

#include "fleet/game_server.h"
#include "front/shutdown.h"

enum {
    STEP_MS = 50,
    // How long the server waits for Agones to show a change, before it goes on without.
    CONFIRM_MS = 5000,
};

typedef struct {
    Server *server;
    uv_timer_t timer;
    GameServer resource;
    bool closing, terminated;
    uint32_t players;
    uint64_t arrivals;
    uint64_t needed_ms;           // when it last had a player, or had yet to be allocated
    uint64_t open_ms, open_looks; // when it was last not closing
    uint64_t grace_ends_ms;       // after SIGTERM
} Agones;

static uint64_t in_ms(int32_t seconds) {
    return (uint64_t)seconds * 1000;
}

static bool is_unused(Agones *agones, uint64_t now_ms) {
    const Settings *settings = &agones->server->config->settings;
    const GameServer *resource = &agones->resource;
    bool needed = agones->players > 0 || resource->standing != STANDING_ALLOCATED;
    if (needed) agones->needed_ms = now_ms;
    bool awaiting = agones->arrivals < resource->arrivals_expected &&
                    now_ms - resource->allocated_ms <= in_ms(settings->agones_wait);
    bool lingering = agones->arrivals > 0 && now_ms - agones->needed_ms <= in_ms(settings->agones_linger);
    return !needed && !awaiting && !lingering;
}

// Nobody else would ever end an allocated server. A drain cannot be undone, so the server first withdraws its
// places and looks again: an allocation that took one of them meanwhile keeps it open.
static void drain_when_unused(Agones *agones, uint64_t now_ms) {
    Server *server = agones->server;
    const GameServer *resource = &agones->resource;
    agones->closing = is_unused(agones, now_ms);
    if (!agones->closing) {
        agones->open_ms = now_ms;
        agones->open_looks = resource->looks;
    }
    bool withdrawn = resource->looks > agones->open_looks + 1 && !resource->has_free_places;
    if (server->lobby->draining || (!withdrawn && now_ms - agones->open_ms < CONFIRM_MS)) return;
    log_line(server->log, "Agones: %s",
             agones->arrivals < resource->arrivals_expected ? "no player came" : "the match has emptied");
    server_drain(server);
}

static void step(uv_timer_t *timer) {
    Agones *agones = timer->data;
    Server *server = agones->server;
    if (server->stopping) return;
    uint64_t now_ms = uv_now(timer->loop);
    const Lobby *lobby = server->lobby;
    uint32_t players = lobby->roster.total.players,
             places = lobby->shape.rooms * lobby->shape.room_size.players;
    if (players > agones->players) agones->arrivals += players - agones->players;
    agones->players = players;
    drain_when_unused(agones, now_ms);
    bool drained = server->drain.phase == DRAIN_DONE;
    if (drained && agones->grace_ends_ms > now_ms) agones->grace_ends_ms = now_ms;
    Facts facts = {.healthy = server_is_healthy(server),
                   .draining = lobby->draining,
                   .finished = drained || (agones->terminated && now_ms >= agones->grace_ends_ms),
                   .players = players,
                   .capacity = lobby->draining || agones->closing ? players : places,
                   .arrivals = agones->arrivals};
    game_server_update(&agones->resource, facts, now_ms);
    // A server that exits before it is told to, or before its state is written, is taken for a crash.
    if (!agones->terminated || !facts.finished) return;
    if (!agones->resource.has_shut_down) {
        if (now_ms < agones->grace_ends_ms + CONFIRM_MS) return;
        log_warning(server->log, "Agones: the sidecar has not shown the state Shutdown");
    }
    server_stop(server, drained ? "SIGTERM, and drained" : "SIGTERM, and the grace period is over");
}

static void on_terminate(void *context) {
    Agones *agones = context;
    Server *server = agones->server;
    if (server->stopping || agones->terminated) {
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
    server->orchestrator = (Orchestrator){on_terminate, agones};
    uv_timer_start(&agones->timer, step, STEP_MS, STEP_MS);
    return true;
}

static void close_agones(void *state) {
    uv_close((uv_handle_t *)&((Agones *)state)->timer, NULL);
}

static void free_agones(void *state) {
    Agones *agones = state;
    agones->server->orchestrator = (Orchestrator){0};
    game_server_close(&agones->resource);
    free(agones);
}

const Service AGONES = {open_agones, close_agones, free_agones};
