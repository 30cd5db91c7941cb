// Everyone who has a place in any room, and who had one lately.
#pragma once

#include "access/caller.h"
#include "room/seat_report.h"
#include "transport/connect_token.h"
#include "transport/udp_host.h"

#define GUEST_ID_PREFIX "guest-"

typedef enum { TICKET_NONE, TICKET_UNSPENT, TICKET_SPENT } TicketState;

// The connect token that a member came with, until they have played on it.
typedef struct {
    TicketState state;
    uint8_t nonce[TOKEN_NONCE_BYTES];
    int64_t expires;
} Ticket;

typedef struct {
    uint32_t number; // from 1, in order of arrival
    uint32_t room;
    Transport transport;
    bool spectator;
    bool exempt;    // from the limits on an address, so that local bots leave room for a local browser
    bool seated;    // its room has answered, so `name` and `resume_token` are known
    bool is_banned; // and on the way out
    bool has_left;  // and waits only for the script to see them off
    Ticket ticket;
    UdpAddress address;
    double since; // on the steady clock
    char id[PLAYER_ID_MAX + 1], name[PLAYER_NAME_MAX + 1];
    uint8_t resume_token[RESUME_TOKEN_BYTES];
    SeatReport report; // the latest, and zeroed before the first
} Member;

typedef struct {
    uint32_t players, spectators;
} Occupancy;

enum { DEPARTURES_KEPT = 4096 };

typedef struct {
    uint32_t number, ip;
    int64_t time; // Unix
    char id[PLAYER_ID_MAX + 1], name[PLAYER_NAME_MAX + 1];
    CloseReason reason;
    uint8_t resume_token[RESUME_TOKEN_BYTES];
} Departure;

// Adding or removing a member moves the others.
typedef struct {
    uint32_t count, last_number;
    Member *members; // by number
    Occupancy total;
    Occupancy *rooms;
    Departure *departures; // a ring
    uint64_t departure_count;
} MemberRoster;

// False when out of memory; roster_free is safe either way.
bool roster_init(MemberRoster *roster, uint32_t rooms, uint32_t places_per_room);
void roster_free(MemberRoster *roster);

// Gives it a number. Its room must have a place.
Member *roster_add(MemberRoster *roster, const Member *member);
void roster_remove(MemberRoster *roster, Member *member, int64_t now, CloseReason reason);

// Each gives NULL if there is none.
Member *roster_find(const MemberRoster *roster, uint32_t number);
Member *roster_find_resuming(const MemberRoster *roster, const uint8_t token[RESUME_TOKEN_BYTES]);
Member *roster_find_ticket(const MemberRoster *roster, const uint8_t nonce[TOKEN_NONCE_BYTES]);
Member *roster_find_id(const MemberRoster *roster, const char *id);
// Age 0 is the latest.
const Departure *roster_departure(const MemberRoster *roster, uint32_t age);
const Departure *roster_find_departure(const MemberRoster *roster, const char *id);
const Departure *roster_find_kicked(const MemberRoster *roster, const uint8_t token[RESUME_TOKEN_BYTES],
                                    int64_t since);

uint32_t roster_count_at(const MemberRoster *roster, uint32_t ip);
