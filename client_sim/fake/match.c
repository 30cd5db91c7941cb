#include "fake/match.h"

#include <stdlib.h>

#include "fake/network.h"

#define JOINING_SECONDS_MAX 60.0
#define SETTLING_SECONDS 3.0

FakeMatch *fake_match_start(const RoomOptions *options, uint64_t seed) {
    FakeMatch *match = calloc(1, sizeof *match);
    if (!match) abort();
    RoomOptions chosen = *options;
    chosen.host = fake_room_host(match);
    chosen.host.game_log = options->host.game_log;
    chosen.host.event = options->host.event;
    match->random = (Random){seed};
    match->playbook = (Playbook){BOT_SKILL_USUAL, .waits = true};
    match->cache = gn_level_cache_create();
    match->room = room_create(&chosen);
    if (!match->cache || !match->room) abort();
    match->world = room_world(match->room);
    return match;
}

void fake_match_restart(FakeMatch *match, const RoomOptions *options) {
    if (!room_change_level(match->room, options)) abort();
    match->world = room_world(match->room);
}

void fake_match_stop(FakeMatch *match) {
    FOR_EACH_GUEST(guest, match) {
        guest_leave(guest);
    }
    room_destroy(match->room);
    fake_network_free(match);
    gn_level_cache_destroy(match->cache);
    free(match);
}

Guest *fake_match_join(FakeMatch *match, LinkConditions link, const gn_client_options *options) {
    Guest *guest = match->guests;
    while (guest->client)
        guest++;
    if (guest == match->guests + match->guest_count) match->guest_count++;
    assert(match->guest_count < GUESTS_MAX);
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
    guest->bot = bot_create(guest->client, behavior, &match->playbook, random_next(&match->random));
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
    if (match->before_tick) match->before_tick(match);
    room_tick(match->room);
    downloads_send(&match->downloads, match->now);
    if (match->after_tick) match->after_tick(match);
}

void fake_match_run(FakeMatch *match, double seconds) {
    for (int32_t ticks = round_to_int(seconds * match->world->tick_rate); ticks > 0; ticks--)
        run_tick(match);
}

const char *fake_match_try_to_settle(FakeMatch *match) {
    double deadline = match->now + JOINING_SECONDS_MAX;
    FOR_EACH_GUEST(guest, match) {
        while (guest->client && gn_client_state(guest->client) != GN_STATE_PLAYING) {
            if (match->now > deadline) return gn_client_status_text(guest->client);
            fake_match_run(match, 0.1);
        }
    }
    fake_match_run(match, SETTLING_SECONDS);
    return NULL;
}

gn_stats guest_stats(const Guest *guest) {
    gn_stats stats = {sizeof stats};
    gn_client_get_stats(guest->client, &stats);
    return stats;
}

Player *guest_player(const Guest *guest) {
    return world_find_kind(guest->match->world, KIND_PLAYER, (EntityId)gn_client_player_id(guest->client));
}
