#include "store/ban_list.h"

#include <arpa/inet.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void ban_list_free(BanList *list) {
    free(list->bans);
    *list = (BanList){0};
}

// Of two bans of one target, the one that was given later sorts later.
static int compare_stably(const void *first, const void *second) {
    const Ban *a = *(const Ban *const *)first, *b = *(const Ban *const *)second;
    int order = ban_compare(a, b);
    return order ? order : (a > b) - (a < b);
}

static void merge(BanList *merged, const BanList *old, const Ban *const *added, uint32_t count, int64_t now) {
    for (uint32_t i = 0, j = 0; i < old->count || j < count;) {
        bool take_old = j == count || (i < old->count && ban_compare(&old->bans[i], added[j]) <= 0);
        const Ban *ban = take_old ? &old->bans[i++] : added[j++];
        bool replaced = j < count && ban_compare(ban, added[j]) == 0;
        if (replaced || ban_is_over(ban, now)) continue;
        merged->bans[merged->count++] = *ban;
        if (!ban->player_id[0]) merged->prefixes_used |= UINT64_C(1) << ban->prefix_bits;
    }
}

bool ban_list_add(BanList *list, const Ban *bans, uint32_t count, int64_t now, Error *error) {
    if (count == 0) return true;
    const Ban **added = malloc(count * sizeof(const Ban *));
    BanList merged = {malloc(((size_t)list->count + count) * sizeof(Ban))};
    bool fits = (added && merged.bans) || FAIL(error, "out of memory");
    if (fits) {
        for (uint32_t i = 0; i < count; i++)
            added[i] = &bans[i];
        qsort(added, count, sizeof(const Ban *), compare_stably);
        merge(&merged, list, added, count, now);
        fits = merged.count <= BANS_MAX ||
               FAIL(error, "that would make %u bans, and the limit is %d", merged.count, BANS_MAX);
    }
    free(added);
    ban_list_free(fits ? list : &merged);
    if (fits) *list = merged;
    return fits;
}

static Ban *find(const BanList *list, const Ban *target, int64_t now) {
    Ban *ban = list->count ? bsearch(target, list->bans, list->count, sizeof *ban, ban_compare) : NULL;
    return ban && !ban_is_over(ban, now) ? ban : NULL;
}

bool ban_list_remove(BanList *list, const Ban *target, int64_t now) {
    Ban *ban = find(list, target, now);
    if (ban) memmove(ban, ban + 1, (size_t)(&list->bans[--list->count] - ban) * sizeof *ban);
    return ban != NULL;
}

bool ban_list_covers(const BanList *list, uint32_t ip, const char *player_id, int64_t now) {
    Ban target = {0};
    for (; target.prefix_bits <= 32; target.prefix_bits++) {
        target.network = ntohl(ip) & prefix_mask(target.prefix_bits);
        if (list->prefixes_used >> target.prefix_bits & 1 && find(list, &target, now)) return true;
    }
    if (!player_id || !*player_id || strlen(player_id) > BAN_PLAYER_ID_MAX) return false;
    snprintf(target.player_id, sizeof target.player_id, "%s", player_id);
    return find(list, &target, now) != NULL;
}
