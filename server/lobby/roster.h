// Everyone who has a place in any room.
#pragma once

#include "room/seat_report.h"
#include "transport/connect_token.h"
#include "transport/udp_host.h"

typedef struct {
    uint32_t number; // from 1, in order of arrival
    uint32_t room;
    bool spectator, relayed;
    bool seated; // its room has answered, so `name` and `resume_token` are known
    UdpAddress address;
    double since; // on the steady clock
    char id[PLAYER_ID_MAX + 1], name[PLAYER_NAME_MAX + 1];
    uint8_t resume_token[RESUME_TOKEN_BYTES];
    SeatReport report; // the latest, and zeroed before the first
} Member;

typedef struct {
    uint32_t players, spectators;
} Occupancy;

// Adding or removing a member moves the others.
typedef struct {
    uint32_t count, last_number;
    Member *members; // by number
    Occupancy total;
    Occupancy *rooms;
} MemberRoster;

// False when out of memory; roster_free is safe either way.
bool roster_init(MemberRoster *roster, uint32_t rooms, uint32_t places_per_room);
void roster_free(MemberRoster *roster);

// Gives it a number. Its room must have a place.
Member *roster_add(MemberRoster *roster, const Member *member);
void roster_remove(MemberRoster *roster, Member *member);

// Each gives NULL if there is none.
Member *roster_find(const MemberRoster *roster, uint32_t number);
Member *roster_find_resuming(const MemberRoster *roster, const uint8_t token[RESUME_TOKEN_BYTES]);

uint32_t roster_count_at(const MemberRoster *roster, uint32_t ip);
