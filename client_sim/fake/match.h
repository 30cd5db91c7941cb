// A real room and real clients in one process, on a fake clock and a fake network. The same seed gives the
// same match.
#pragma once

#include "bad_link.h"
#include "bot.h"
#include "cheats.h"
#include "client_state.h"
#include "room/room_state.h"

enum { GUESTS_MAX = 1024 };

typedef struct FakeMatch FakeMatch;
typedef struct Guest Guest;

// One connection. Each end gives it up in its own time, as with sockets.
typedef struct Wire {
    struct Wire *next;
    Guest *guest; // NULL once the client has moved on
    Seat *seat;
    BadLink up, down;
    double opens_at, heard_at, patience;
    bool opened, greeted, closed_by_server, cut;
    CloseReason reason;
} Wire;

struct Guest {
    FakeMatch *match;
    gn_client *client; // NULL once it has left
    Bot *bot;          // or else `controls` are used
    gn_controls controls;
    Cheat cheat;
    Wire *wire;
    LinkConditions link; // each way; may be changed at any time
    double uplink_held_until;
    double frame_seconds, clock_rate, clock, next_frame;
    bool asleep, offline; // it is not updated; its packets go nowhere
    uint64_t bytes_down, bytes_up;
    size_t largest_snapshot;
    void *data; // the test's own
};

struct FakeMatch {
    Level *level; // these two are for an owner to keep them in
    CompiledLevel compiled;
    Room *room;
    Downloads downloads;
    World *world;
    gn_level_cache *cache;
    Playbook playbook;
    Random random;
    double now;
    uint64_t ticks;
    Wire *wires;
    Guest guests[GUESTS_MAX];
    uint32_t guest_count;
    uint32_t notices[NOTICE_TYPES], kicks;

    // Optional.
    void *data;
    void (*before_tick)(FakeMatch *match);
    void (*after_tick)(FakeMatch *match);
    void (*after_frame)(Guest *guest);
    // Sees each unreliable message on its way up, and returns how many copies to deliver.
    uint32_t (*filter_up)(Guest *guest, const uint8_t *bytes, size_t size);
};

// The level must last while the match is on it. The options' `event` and `game_log` are all that it takes of
// their host.
FakeMatch *fake_match_start(const RoomOptions *options, uint64_t seed);
void fake_match_stop(FakeMatch *match);
void fake_match_restart(FakeMatch *match, const RoomOptions *options);

static inline LinkConditions link_of(double round_trip_ms, double jitter_ms, double loss_percent) {
    return (LinkConditions){
        .delay = round_trip_ms / 2000, .jitter = jitter_ms / 1000, .loss = loss_percent / 100};
}

// `options` may be NULL. A place that has been left is used again.
Guest *fake_match_join(FakeMatch *match, LinkConditions link, const gn_client_options *options);
Guest *fake_match_add_bot(FakeMatch *match, LinkConditions link, Behavior behavior, Cheat cheat);
void guest_leave(Guest *guest);

void fake_match_run(FakeMatch *match, double seconds);
// Until every guest plays, and their clocks have settled. Returns NULL, or why one did not get in.
const char *fake_match_try_to_settle(FakeMatch *match);

#define FOR_EACH_GUEST(guest, match) /* NOLINTNEXTLINE(bugprone-macro-parentheses) */                        \
    for (Guest *guest = (match)->guests; guest < (match)->guests + (match)->guest_count; guest++)

gn_stats guest_stats(const Guest *guest);
// The server's copy.
Player *guest_player(const Guest *guest);
