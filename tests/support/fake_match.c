#include "support/fake_match.h"

#include <stdlib.h>

#include "import/levels/level_open.h"
#include "support/check.h"
#include "support/fake_network.h"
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
    FakeMatch *match = calloc(1, sizeof *match);
    if (!match || !level_encode(level, &match->compiled)) abort();
    RoomOptions chosen = options ? *options : fake_room_options();
    chosen.host = fake_room_host(match);
    chosen.level = match->level = level;
    chosen.compiled = &match->compiled;
    match->random = (Random){seed};
    match->cache = gn_level_cache_create();
    match->room = room_create(&chosen);
    match->world = room_world(match->room);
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
    assert_true(room_change_level(match->room, &chosen));
    level_destroy(match->level);
    match->level = level;
    match->world = room_world(match->room);
}

void fake_match_destroy(FakeMatch *match) {
    FOR_EACH_GUEST(guest, match) {
        guest_leave(guest);
    }
    room_destroy(match->room);
    fake_network_free(match);
    gn_level_cache_destroy(match->cache);
    level_destroy(match->level);
    free(match->compiled.bytes);
    free(match);
}

Guest *fake_match_join(FakeMatch *match, LinkConditions link, const gn_client_options *options) {
    Guest *guest = match->guests;
    while (guest->client)
        guest++;
    if (guest == match->guests + match->guest_count) assert_true(++match->guest_count < GUESTS_MAX);
    // Clocks agree on neither the time nor the instant of a frame.
    *guest = (Guest){
        .match = match,
        .link = link,
        .controls.size = sizeof(gn_controls),
        .frame_seconds = match->world->dt,
        .clock_rate = 1,
        .clock = random_between(&match->random, 0, 1e5),
        .next_frame = match->now + random_between(&match->random, 0, match->world->dt),
    };
    gn_client_options chosen = options ? *options : (gn_client_options){sizeof chosen};
    chosen.level_cache = match->cache;
    gn_transport transport = fake_transport(guest);
    guest->client = gn_client_create(&transport, &chosen);
    return guest;
}

Guest *fake_match_add_bot(FakeMatch *match, LinkConditions link, Behavior behavior, Cheat cheat) {
    Guest *guest = fake_match_join(match, link, NULL);
    client_start_cheating(guest->client, guest->cheat = cheat);
    guest->bot = bot_create(guest->client, behavior, random_next(&match->random));
    return guest;
}

void guest_leave(Guest *guest) {
    bot_destroy(guest->bot);
    gn_client_destroy(guest->client);
    guest->bot = NULL;
    guest->client = NULL;
}

static void run_frame(Guest *guest) {
    guest->clock += guest->frame_seconds * guest->clock_rate;
    guest->next_frame += guest->frame_seconds;
    if (guest->asleep) return;
    if (guest->bot)
        bot_think(guest->bot, guest->clock);
    else
        gn_client_set_controls(guest->client, &guest->controls);
    gn_client_update(guest->client, guest->clock);
    if (guest->match->after_frame) guest->match->after_frame(guest);
}

// Guests affect each other only through the server, so between two ticks each can run by itself.
static void run_tick(FakeMatch *match) {
    double due = (double)++match->ticks / match->world->tick_rate;
    FOR_EACH_GUEST(guest, match) {
        while (guest->client && guest->next_frame < due) {
            match->now = guest->next_frame;
            run_frame(guest);
        }
    }
    match->now = due;
    fake_network_serve(match);
    room_tick(match->room);
    downloads_send(&match->downloads, match->now);
    if (match->after_tick) match->after_tick(match);
}

void fake_match_run(FakeMatch *match, double seconds) {
    for (int32_t ticks = round_to_int(seconds * match->world->tick_rate); ticks > 0; ticks--)
        run_tick(match);
}

void fake_match_settle(FakeMatch *match) {
    FOR_EACH_GUEST(guest, match) {
        for (int tries = 0; guest->client && gn_client_state(guest->client) != GN_STATE_PLAYING; tries++) {
            if (tries == 600) fail_msg("a client did not get in: %s", gn_client_status_text(guest->client));
            fake_match_run(match, 0.1);
        }
    }
    fake_match_run(match, 3);
}

gn_stats guest_stats(const Guest *guest) {
    gn_stats stats = {sizeof stats};
    gn_client_get_stats(guest->client, &stats);
    return stats;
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

Player *guest_player(const Guest *guest) {
    return world_find_kind(guest->match->world, KIND_PLAYER, (EntityId)gn_client_player_id(guest->client));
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
