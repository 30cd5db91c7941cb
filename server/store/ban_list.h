// The bans in memory, sorted so that a look-up is a few binary searches.
#pragma once

#include "content/error.h"
#include "store/ban.h"

enum { BANS_MAX = 50000 };

typedef struct {
    Ban *bans;
    uint32_t count;
    uint64_t prefixes_used; // bit N is set if a ban may have a prefix of N bits
} BanList;

void ban_list_free(BanList *list);

// Adds all or none, and forgets the bans that are over. A later ban replaces an earlier one of its target.
bool ban_list_add(BanList *list, const Ban *bans, uint32_t count, int64_t now, Error *error);
// False if no ban of exactly that target was in force.
bool ban_list_remove(BanList *list, const Ban *target, int64_t now);
bool ban_list_covers(const BanList *list, uint32_t ip, const char *player_id, int64_t now);
