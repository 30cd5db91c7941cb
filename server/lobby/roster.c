#include "lobby/roster.h"

#include <stdlib.h>

bool roster_init(MemberRoster *roster, uint32_t rooms, uint32_t places_per_room) {
    *roster = (MemberRoster){.members = calloc((size_t)rooms * places_per_room, sizeof(Member)),
                             .rooms = calloc(rooms, sizeof(Occupancy)),
                             .departures = calloc(DEPARTURES_KEPT, sizeof(Departure))};
    return roster->members && roster->rooms && roster->departures;
}

void roster_free(MemberRoster *roster) {
    free(roster->members);
    free(roster->rooms);
    free(roster->departures);
}

static void count(MemberRoster *roster, const Member *member, int change) {
    Occupancy *room = &roster->rooms[member->room];
    *(member->spectator ? &room->spectators : &room->players) += change;
    *(member->spectator ? &roster->total.spectators : &roster->total.players) += change;
    roster->count += change;
}

Member *roster_add(MemberRoster *roster, const Member *member) {
    Member *added = &roster->members[roster->count];
    *added = *member;
    added->number = ++roster->last_number;
    count(roster, added, 1);
    return added;
}

void roster_remove(MemberRoster *roster, Member *member, int64_t now, CloseReason reason) {
    if (member->seated) {
        Departure *left = &roster->departures[roster->departure_count++ % DEPARTURES_KEPT];
        *left = (Departure){member->number, member->address.ip, now, .reason = reason};
        memcpy(left->resume_token, member->resume_token, RESUME_TOKEN_BYTES);
        memcpy(left->id, member->id, sizeof left->id);
        memcpy(left->name, member->name, sizeof left->name);
    }
    count(roster, member, -1);
    memmove(member, member + 1, (size_t)(roster->members + roster->count - member) * sizeof *member);
}

// By difference, so that the order survives the numbers' wrapping.
static int by_number(const void *number, const void *member) {
    return (int32_t)(*(const uint32_t *)number - ((const Member *)member)->number);
}

Member *roster_find(const MemberRoster *roster, uint32_t number) {
    return bsearch(&number, roster->members, roster->count, sizeof(Member), by_number);
}

Member *roster_find_resuming(const MemberRoster *roster, const uint8_t token[RESUME_TOKEN_BYTES]) {
    for (Member *member = roster->members; member < roster->members + roster->count; member++)
        if (member->seated && sodium_memcmp(member->resume_token, token, RESUME_TOKEN_BYTES) == 0)
            return member;
    return NULL;
}

Member *roster_find_ticket(const MemberRoster *roster, const uint8_t nonce[TOKEN_NONCE_BYTES]) {
    for (Member *member = roster->members; member < roster->members + roster->count; member++)
        if (member->ticket.state != TICKET_NONE &&
            memcmp(member->ticket.nonce, nonce, TOKEN_NONCE_BYTES) == 0)
            return member;
    return NULL;
}

// The newest, since one whom it replaced may still be on the way out.
Member *roster_find_id(const MemberRoster *roster, const char *id) {
    for (uint32_t i = roster->count; i-- > 0;)
        if (strcmp(roster->members[i].id, id) == 0) return &roster->members[i];
    return NULL;
}

const Departure *roster_departure(const MemberRoster *roster, uint32_t age) {
    if (age >= roster->departure_count || age >= DEPARTURES_KEPT) return NULL;
    return &roster->departures[(roster->departure_count - 1 - age) % DEPARTURES_KEPT];
}

const Departure *roster_find_departure(const MemberRoster *roster, const char *id) {
    const Departure *left;
    for (uint32_t age = 0; (left = roster_departure(roster, age)); age++)
        if (strcmp(left->id, id) == 0) break;
    return left;
}

const Departure *roster_find_kicked(const MemberRoster *roster, const uint8_t token[RESUME_TOKEN_BYTES],
                                    int64_t since) {
    const Departure *left;
    for (uint32_t age = 0; (left = roster_departure(roster, age)) && left->time >= since; age++) {
        bool was_kicked = left->reason == CLOSE_KICKED_BY_OPERATOR || left->reason == CLOSE_KICKED_BY_MODE ||
                          left->reason == CLOSE_KICKED_FOR_VIOLATIONS;
        if (was_kicked && sodium_memcmp(left->resume_token, token, RESUME_TOKEN_BYTES) == 0) return left;
    }
    return NULL;
}

uint32_t roster_count_at(const MemberRoster *roster, uint32_t ip) {
    uint32_t found = 0;
    for (uint32_t i = 0; i < roster->count; i++)
        found += !roster->members[i].exempt && roster->members[i].address.ip == ip;
    return found;
}
