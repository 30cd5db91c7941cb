#include "fleet/game_server.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"

#define COUNTER "players"
#define KEY_ANNOTATION "server-key"

enum { LINE_HEALTH, LINE_STATE, LINE_COUNTER };

enum {
    HEALTH_PERIOD_MS = 2000,
    CALL_PERIOD_MS = 250,
    // The sidecar queues a change of state, and loses the queue if it restarts.
    ASK_AGAIN_MS = 10000,
    QUIET_MS = 60000,
};

static Standing standing_of(const char *state) {
    if (strcmp(state, "RequestReady") == 0) return STANDING_REQUESTED;
    if (strcmp(state, "Ready") == 0 || strcmp(state, "Reserved") == 0) return STANDING_READY;
    if (strcmp(state, "Allocated") == 0) return STANDING_ALLOCATED;
    static const char *const ENDS[] = {"Shutdown", "Unhealthy", "Error", NULL};
    return names_find(ENDS, state) >= 0 ? STANDING_ENDED : STANDING_STARTING;
}

static void on_done(void *context, uint32_t line, Json answer, const char *failure) {
    (void)answer;
    GameServer *resource = context;
    bool can_rest = line == LINE_HEALTH && !failure;
    resource->due_ms[line] = resource->now_ms + (can_rest ? HEALTH_PERIOD_MS : CALL_PERIOD_MS);
    if (!failure || resource->now_ms < resource->quiet_until_ms[line]) return;
    resource->quiet_until_ms[line] = resource->now_ms + QUIET_MS;
    log_warning(resource->log, "Agones: trying again after %s", failure);
}

static void on_asked(void *context, uint32_t line, Json answer, const char *failure) {
    GameServer *resource = context;
    on_done(context, line, answer, failure);
    if (failure) return;
    resource->ask_again_ms = resource->now_ms + ASK_AGAIN_MS;
    if (resource->asked_for != STANDING_ENDED || resource->shutdown_accepted) return;
    resource->shutdown_accepted = true;
    log_line(resource->log, "Agones: asked to be shut down");
}

static void ask_for(GameServer *resource, Standing standing, const char *path) {
    if (standing == resource->asked_for && resource->now_ms < resource->ask_again_ms) return;
    resource->asked_for = standing;
    resource->ask_again_ms = 0;
    sidecar_call(resource->sidecar, LINE_STATE, (SidecarCall){"POST", path, "{}", on_asked});
}

static void publish_key(GameServer *resource) {
    SidecarCall call = {"PUT", "/metadata/annotation", .done = on_done};
    snprintf(call.body, sizeof call.body, "{\"key\":\"" KEY_ANNOTATION "\",\"value\":\"%s\"}", resource->key);
    sidecar_call(resource->sidecar, LINE_STATE, call);
}

// Only ever straight after a look, because /ready would put an allocated server back in the pool. The key
// must be seen first, or an allocation could be answered without it.
static void take_next_step(GameServer *resource, const char *published_key) {
    const Facts *facts = &resource->facts;
    if (facts->finished)
        ask_for(resource, STANDING_ENDED, "/shutdown");
    else if (strcmp(published_key, resource->key) != 0)
        publish_key(resource);
    else if (resource->standing == STANDING_STARTING && facts->healthy && !facts->draining)
        ask_for(resource, STANDING_READY, "/ready");
    else if (resource->standing == STANDING_READY && facts->players > 0)
        ask_for(resource, STANDING_ALLOCATED, "/allocate");
}

static bool is_due(const GameServer *resource, uint32_t line) {
    return !sidecar_is_busy(resource->sidecar, line) && resource->now_ms >= resource->due_ms[line];
}

// The sidecar's 64-bit numbers are strings.
static int64_t read_int64(Json json) {
    return strtoll(json_text(json, "0"), NULL, 10);
}

// By what the counter shows and not by what it was told, since allocators and operators change it too. The
// sidecar takes one field at a time, and holds the count to the capacity.
static void correct_counter(GameServer *resource, Json counter) {
    int64_t count = read_int64(json_get(counter, "count")),
            capacity = read_int64(json_get(counter, "capacity"));
    resource->has_free_places = count < capacity;
    bool sized = capacity == resource->facts.capacity;
    if (!json_present(counter) || (sized && count == resource->facts.players)) return;
    SidecarCall call = {"PATCH", "/v1beta1/counters/" COUNTER, .done = on_done};
    snprintf(call.body, sizeof call.body, "{\"%s\":\"%u\"}", sized ? "count" : "capacity",
             sized ? resource->facts.players : resource->facts.capacity);
    if (is_due(resource, LINE_COUNTER)) sidecar_call(resource->sidecar, LINE_COUNTER, call);
}

// Any allocation but the first changes only an annotation. Its player may have come since the look before.
static void notice_allocation(GameServer *resource, const char *stamp) {
    bool first = resource->standing != STANDING_ALLOCATED;
    if (!first && strncmp(stamp, resource->last_allocated, sizeof resource->last_allocated - 1) == 0) return;
    snprintf(resource->last_allocated, sizeof resource->last_allocated, "%s", stamp);
    resource->allocated_ms = resource->now_ms;
    if (first && resource->facts.players > 0) return;
    if (!first) log_line(resource->log, "Agones: allocated again");
    if (resource->arrivals_expected < resource->arrivals_at_look)
        resource->arrivals_expected = resource->arrivals_at_look;
    resource->arrivals_expected++;
}

static void on_look(void *context, uint32_t line, Json answer, const char *failure) {
    GameServer *resource = context;
    Json status = json_get(answer, "status"), meta = json_get(answer, "object_meta");
    const char *state = json_text(json_get(status, "state"), NULL);
    if (!failure && !state) failure = "GET /gameserver: the answer has no status.state";
    on_done(context, line, answer, failure);
    if (failure) return;
    Json counter = json_get(json_get(status, "counters"), COUNTER),
         annotations = json_get(meta, "annotations");
    Standing standing = standing_of(state);
    if (standing != resource->standing) {
        log_line(resource->log, "Agones: the state is %.32s", state);
        if (resource->standing < STANDING_READY && standing >= STANDING_READY && !json_present(counter))
            log_warning(resource->log,
                        "Agones: the manifest has no counter \"" COUNTER "\", so players are not counted");
    }
    if (standing == STANDING_ALLOCATED)
        notice_allocation(resource, json_text(json_get(annotations, "agones.dev/last-allocated"), ""));
    resource->standing = standing;
    resource->arrivals_at_look = resource->facts.arrivals;
    resource->looks++;
    // The sidecar writes no state over Unhealthy, or to a resource that is being deleted.
    bool is_final = standing == STANDING_ENDED || read_int64(json_get(meta, "deletion_timestamp")) != 0;
    resource->has_shut_down = strcmp(state, "Shutdown") == 0 || (resource->shutdown_accepted && is_final);
    correct_counter(resource, counter);
    take_next_step(resource, json_text(json_get(annotations, "agones.dev/sdk-" KEY_ANNOTATION), ""));
}

void game_server_update(GameServer *resource, Facts facts, uint64_t now_ms) {
    resource->facts = facts;
    resource->now_ms = now_ms;
    if (facts.healthy && is_due(resource, LINE_HEALTH))
        sidecar_call(resource->sidecar, LINE_HEALTH, (SidecarCall){"POST", "/health", "{}", on_done});
    if (is_due(resource, LINE_STATE))
        sidecar_call(resource->sidecar, LINE_STATE, (SidecarCall){"GET", "/gameserver", "", on_look});
    sidecar_poll(resource->sidecar);
}

bool game_server_open(GameServer *resource, uint16_t port, const uint8_t key[KEY_BYTES], Log *log) {
    *resource = (GameServer){.sidecar = sidecar_create(port, resource), .log = log};
    key_to_text(key, resource->key);
    return resource->sidecar != NULL;
}

void game_server_close(GameServer *resource) {
    sidecar_destroy(resource->sidecar);
}
