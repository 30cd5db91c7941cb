// The levels that scripts chose for their rooms, which the front thread serves beside its own.
#include <stdlib.h>

#include "front/server.h"

struct RoomSetup {
    MatchSetup *setup;
    RoomSetup *next;
};

void server_drop_unused_setups(Server *server) {
    for (RoomSetup **place = &server->room_setups; *place;) {
        RoomSetup *kept = *place;
        if (atomic_load(&kept->setup->holders) > 1) {
            place = &kept->next;
            continue;
        }
        *place = kept->next;
        match_setup_release(kept->setup);
        free(kept);
    }
}

// Without memory for it, clients get the level over their game connection.
void server_keep_room_setup(Server *server, MatchSetup *setup) {
    RoomSetup *kept = setup == server->setup ? NULL : malloc(sizeof *kept);
    if (!kept) return;
    *kept = (RoomSetup){match_setup_hold(setup), server->room_setups};
    server->room_setups = kept;
}

static bool has_digest(const MatchSetup *setup, const char *digest) {
    return strcmp(digest_text(&setup->compiled.digest).text, digest) == 0;
}

MatchSetup *server_find_setup(const Server *server, const char *digest) {
    if (has_digest(server->setup, digest)) return server->setup;
    for (const RoomSetup *kept = server->room_setups; kept; kept = kept->next)
        if (has_digest(kept->setup, digest)) return kept->setup;
    return NULL;
}

MatchSetup *server_setup_of_room(const Server *server, uint32_t room) {
    const MemberRoster *roster = &server->lobby->roster;
    if (!server->room_setups) return server->setup;
    for (const Member *member = roster->members; member < roster->members + roster->count; member++) {
        if (member->room != room) continue;
        MatchSetup *setup = server_find_setup(server, digest_text(&member->report.level).text);
        if (setup) return setup;
    }
    return server->setup;
}

MatchSetup *server_shown_setup(const Server *server) {
    const Occupancy *rooms = server->lobby->roster.rooms;
    uint32_t fullest = 0;
    for (uint32_t room = 1; room < server->lobby->shape.rooms; room++)
        if (rooms[room].players > rooms[fullest].players) fullest = room;
    return server_setup_of_room(server, fullest);
}
