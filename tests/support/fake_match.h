// A real room and real clients in one process, on a fake clock and a fake network. The same seed gives the
// same match.
#pragma once

#include "bad_link.h"
#include "bot.h"
#include "cheats.h"
#include "client_state.h"
#include "room/room_state.h"
#include "support/stock.h"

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
    Level *level;
    CompiledLevel compiled;
    Room *room;
    Downloads downloads;
    World *world;
    gn_level_cache *cache;
    Random random;
    double now;
    uint64_t ticks;
    Wire *wires;
    Guest guests[GUESTS_MAX];
    uint32_t guest_count;
    uint32_t notices[NOTICE_TYPES], kicks;

    // Optional.
    void *data;
    void (*after_tick)(FakeMatch *match);
    void (*after_frame)(Guest *guest);
    // Sees each unreliable message on its way up, and returns how many copies to deliver.
    uint32_t (*filter_up)(Guest *guest, const uint8_t *bytes, size_t size);
};

// 64 seats at 60 Hz, with the default tuning.
RoomOptions fake_room_options(void);

// The match takes the level. `options` may be NULL.
FakeMatch *fake_match_create(Level *level, const RoomOptions *options, uint64_t seed);
// On a built-in level or a file, with its tuning.
FakeMatch *fake_match_open(const char *name, const RoomOptions *options, uint64_t seed);
void fake_match_destroy(FakeMatch *match);
// The match takes the level, and frees the old one at once. `options` may be NULL, to keep them.
void fake_match_change_level(FakeMatch *match, Level *level, const RoomOptions *options);
// A built-in level or a file, which may change the tuning.
Level *fake_level_open(const char *name, Tuning *tuning);

static inline LinkConditions link_of(double round_trip_ms, double jitter_ms, double loss_percent) {
    return (LinkConditions){
        .delay = round_trip_ms / 2000, .jitter = jitter_ms / 1000, .loss = loss_percent / 100};
}

// `options` may be NULL. A place that has been left is used again.
Guest *fake_match_join(FakeMatch *match, LinkConditions link, const gn_client_options *options);
Guest *fake_match_add_bot(FakeMatch *match, LinkConditions link, Behavior behavior, Cheat cheat);
void guest_leave(Guest *guest);

void fake_match_run(FakeMatch *match, double seconds);
// Until every guest plays, and their clocks have settled.
void fake_match_settle(FakeMatch *match);

#define FOR_EACH_GUEST(guest, match) /* NOLINTNEXTLINE(bugprone-macro-parentheses) */                        \
    for (Guest *guest = (match)->guests; guest < (match)->guests + (match)->guest_count; guest++)

gn_stats guest_stats(const Guest *guest);
// The counts of all who have not left.
gn_stats fake_match_totals(const FakeMatch *match);
// The server's copy.
Player *guest_player(const Guest *guest);
Vec3 server_position(const FakeMatch *match, const Entity *entity);
// As that client draws it.
Vec3 guest_sees(const Guest *guest, gn_id id);
void guest_aim_at(Guest *guest, Vec3 point);
// Takes all of its events, and counts those of one type and, if not NULL, reason.
uint32_t guest_take_events(Guest *guest, const char *type, const char *reason);
