#include "support/fake_match.h"

#include <stdlib.h>

#include "import/levels/level_open.h"
#include "support/check.h"
#include "swarm.h"
#include "world/frame.h"
#include "world/ruleset.h"

RoomOptions fake_room_options(void) {
    return (RoomOptions){.tuning = stock_tuning(),
                         .size = 64,
                         .tick_rate = 60,
                         .snapshot_rate = 60,
                         .rewind_seconds_max = 0.35};
}

FakeMatch *fake_match_create(Level *level, const RoomOptions *options, uint64_t seed) {
    CompiledLevel compiled;
    assert_true(level_encode(level, &compiled));
    RoomOptions chosen = options ? *options : fake_room_options();
    chosen.level = level;
    chosen.compiled = &compiled;
    FakeMatch *match = fake_match_start(&chosen, seed);
    match->level = level;
    match->compiled = compiled;
    match->room->options.compiled = &match->compiled;
    return match;
}

Level *fake_level_open(const char *name, Tuning *tuning) {
    Error error;
    Level *level = level_open(name, tuning, SPAWNS_REQUIRED, NULL, &error);
    if (!level) fail_msg("%s", error.message);
    return level;
}

FakeMatch *fake_match_open(const char *name, const RoomOptions *options, uint64_t seed) {
    RoomOptions chosen = options ? *options : fake_room_options();
    return fake_match_create(fake_level_open(name, &chosen.tuning), &chosen, seed);
}

void fake_match_change_level(FakeMatch *match, Level *level, const RoomOptions *options) {
    RoomOptions chosen = options ? *options : match->room->options;
    free(match->compiled.bytes);
    if (!level_encode(level, &match->compiled)) abort();
    chosen.level = level;
    chosen.compiled = &match->compiled;
    fake_match_restart(match, &chosen);
    level_destroy(match->level);
    match->level = level;
}

void fake_match_destroy(FakeMatch *match) {
    Level *level = match->level;
    uint8_t *compiled = match->compiled.bytes;
    fake_match_stop(match);
    level_destroy(level);
    free(compiled);
}

void fake_match_settle(FakeMatch *match) {
    const char *problem = fake_match_try_to_settle(match);
    if (problem) fail_msg("a client did not get in: %s", problem);
}

gn_stats fake_match_totals(const FakeMatch *match) {
    gn_stats totals = {sizeof totals, .corrected_field = ""};
    for (const Guest *guest = match->guests; guest < match->guests + match->guest_count; guest++) {
        if (!guest->client) continue;
        gn_stats stats = guest_stats(guest);
        stats_add_counts(&totals, &stats);
        if (stats.corrections) totals.corrected_field = stats.corrected_field;
    }
    return totals;
}

Vec3 server_position(const FakeMatch *match, const Entity *entity) {
    return entity_position(match->level, entity, world_moment(match->world, 0));
}

Vec3 guest_sees(const Guest *guest, gn_id id) {
    gn_body body = {sizeof body};
    assert_true(gn_client_get_body(guest->client, id, &body));
    return vec3(body.position.x, body.position.y, body.position.z);
}

void guest_aim_at(Guest *guest, Vec3 point) {
    Vec3 offset = vec3_sub(point, guest_sees(guest, gn_client_player_id(guest->client)));
    guest->controls.yaw = vec3_yaw(offset);
    guest->controls.pitch = vec3_pitch(offset);
}

uint32_t guest_take_events(Guest *guest, const char *type, const char *reason) {
    uint32_t count = 0;
    for (gn_event event = {sizeof event}; gn_client_poll_event(guest->client, &event);)
        count += strcmp(event.type, type) == 0 && (!reason || strcmp(event.reason, reason) == 0);
    return count;
}
