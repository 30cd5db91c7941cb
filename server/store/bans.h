// Whom a ban keeps out, why, and until when.
#pragma once

#include <stddef.h>

#include "store/database.h"

enum { BAN_PLAYER_ID_MAX = 64, BAN_REASON_MAX = 127, BAN_NAME_MAX = 31, BAN_ADDRESS_TEXT_SIZE = 20 }; // bytes

enum { BANS_MAX = 50000 };

// Of a player if `player_id` is not empty, and otherwise of a range of addresses.
typedef struct {
    uint32_t network;     // in host order, with no bit set beyond the prefix
    uint32_t prefix_bits; // 32 for one address
    char player_id[BAN_PLAYER_ID_MAX + 1];
    char reason[BAN_REASON_MAX + 1];
    int64_t created, expires;    // Unix time. A ban that expires at 0 is for good
    char name[BAN_NAME_MAX + 1]; // of whoever it was meant for, if that is known
} Ban;

static inline int64_t ban_end(const Ban *ban) {
    return ban->expires ? ban->expires : INT64_MAX;
}

// Reads "203.0.113.7" or "203.0.113.0/24". Bits beyond the prefix are cleared.
bool ban_set_address(Ban *ban, const char *text);
// Spaces round a target do not count, in a ban or in a player's id. Returns its length, which may not fit.
size_t ban_trim(const char *text, char trimmed[BAN_PLAYER_ID_MAX + 1]);
void ban_address_text(const Ban *ban, char text[BAN_ADDRESS_TEXT_SIZE]);

// `ip` is in network order, and `player_id` may be NULL.
bool ban_covers(const Ban *ban, uint32_t ip, const char *player_id);

// ---- In the database. Each counts only the bans that are in force at `now`.

// `longest` gets the reason and the end of the one that lasts longest.
bool bans_cover(Database *database, uint32_t ip, const char *player_id, int64_t now, Ban *longest);
uint32_t bans_count(Database *database, int64_t now);
// Addresses first.
void bans_list(Database *database, int64_t now, void (*take)(void *context, const Ban *ban), void *context);
// It changes whenever any server adds a ban.
int64_t bans_revision(Database *database);

// In place of any on the same target.
void bans_impose(Database *database, const Ban *ban, int64_t now);
// False if there was none on exactly that target.
bool bans_lift(Database *database, const Ban *target, int64_t now);

// Each ban of an import is counted once.
typedef struct {
    uint32_t added;   // its target had none
    uint32_t merged;  // it outlasts the one that its target had, and replaces it
    uint32_t skipped; // its target has one that lasts as long
    uint32_t expired;
} BanCounts;

BanCounts bans_import(Database *database, const Ban *bans, uint32_t count, int64_t now);
