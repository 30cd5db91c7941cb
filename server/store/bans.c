#include "store/bans.h"

#include <arpa/inet.h>
#include <stdio.h>
#include <string.h>

#include "access/address_list.h"

bool ban_set_address(Ban *ban, const char *text) {
    return address_range_parse(text, &ban->network, &ban->prefix_bits);
}

size_t ban_trim(const char *text, char trimmed[BAN_PLAYER_ID_MAX + 1]) {
    static const char SPACES[] = " \t\r\n";
    text += strspn(text, SPACES);
    size_t length = strlen(text);
    while (length && strchr(SPACES, text[length - 1]))
        length--;
    snprintf(trimmed, BAN_PLAYER_ID_MAX + 1, "%.*s", (int)length, text);
    return length;
}

void ban_address_text(const Ban *ban, char text[BAN_ADDRESS_TEXT_SIZE]) {
    inet_ntop(AF_INET, &(struct in_addr){htonl(ban->network)}, text, BAN_ADDRESS_TEXT_SIZE);
    size_t length = strlen(text);
    if (ban->prefix_bits < 32)
        snprintf(text + length, BAN_ADDRESS_TEXT_SIZE - length, "/%u", ban->prefix_bits);
}

bool ban_covers(const Ban *ban, uint32_t ip, const char *player_id) {
    char id[BAN_PLAYER_ID_MAX + 1];
    if (ban->player_id[0]) return player_id && ban_trim(player_id, id) && strcmp(ban->player_id, id) == 0;
    return (ntohl(ip) & prefix_mask(ban->prefix_bits)) == ban->network;
}

// ---- In the database

#define IN_FORCE "(expires = 0 OR expires > ?1)"
#define OF_TARGET "kind = ?2 AND target = ?3"

// With the time as ?1, and the ban's key as ?2 and ?3. Its text lasts as long as `address`.
static Sql about(const char *text, const Ban *ban, int64_t now, char address[BAN_ADDRESS_TEXT_SIZE]) {
    bool of_player = ban->player_id[0];
    ban_address_text(ban, address);
    return (Sql){text,
                 {SQL_INTEGER(now), SQL_TEXT(of_player ? "player" : "address"),
                  SQL_TEXT(of_player ? ban->player_id : address), SQL_TEXT(ban->reason),
                  SQL_INTEGER(ban->expires), SQL_TEXT(ban->name)}};
}

// When the ban on that target ends: 0 if there is none, and INT64_MAX for never.
static int64_t end_of_ban(Database *database, const Ban *target, int64_t now) {
    char address[BAN_ADDRESS_TEXT_SIZE];
    return sql_run(database, about("SELECT iif(expires, expires, 0x7fffffffffffffff) FROM bans"
                                   " WHERE " OF_TARGET " AND " IN_FORCE,
                                   target, now, address));
}

static void consider(Database *database, const Ban *target, int64_t now, int64_t *latest, Ban *longest) {
    int64_t end = end_of_ban(database, target, now);
    if (end <= *latest) return;
    *latest = end;
    longest->expires = end == INT64_MAX ? 0 : end;
    char address[BAN_ADDRESS_TEXT_SIZE];
    Sql key = about(NULL, target, now, address);
    SQL_FOR_EACH (row, database, "SELECT reason FROM bans WHERE kind = ? AND target = ?",
                  {key.values[1], key.values[2]})
        snprintf(longest->reason, sizeof longest->reason, "%s", sql_text(row, 0));
}

// An address is in one range of each size, so that is 33 look-ups by key, which share one snapshot.
bool bans_cover(Database *database, uint32_t ip, const char *player_id, int64_t now, Ban *longest) {
    int64_t latest = 0;
    *longest = (Ban){0};
    SQL_FOR_EACH (row, database, "SELECT 1 FROM bans LIMIT 1") {
        Ban target = {0};
        for (; target.prefix_bits <= 32; target.prefix_bits++) {
            target.network = ntohl(ip) & prefix_mask(target.prefix_bits);
            consider(database, &target, now, &latest, longest);
        }
        target = (Ban){0};
        ban_trim(player_id ? player_id : "", target.player_id);
        if (target.player_id[0]) consider(database, &target, now, &latest, longest);
    }
    return latest > 0;
}

uint32_t bans_count(Database *database, int64_t now) {
    return (uint32_t)sql_run(database,
                             (Sql){"SELECT count(*) FROM bans WHERE " IN_FORCE, {SQL_INTEGER(now)}});
}

void bans_list(Database *database, int64_t now, void (*take)(void *context, const Ban *ban), void *context) {
    SQL_FOR_EACH (row, database,
                  "SELECT kind = 'player', target, reason, created, expires, name FROM bans"
                  " WHERE " IN_FORCE " ORDER BY kind, target",
                  {SQL_INTEGER(now)}) {
        Ban ban = {.created = sqlite3_column_int64(row, 3), .expires = sqlite3_column_int64(row, 4)};
        snprintf(ban.reason, sizeof ban.reason, "%s", sql_text(row, 2));
        snprintf(ban.name, sizeof ban.name, "%s", sql_text(row, 5));
        if (sqlite3_column_int(row, 0)) snprintf(ban.player_id, sizeof ban.player_id, "%s", sql_text(row, 1));
        if (ban.player_id[0] || ban_set_address(&ban, sql_text(row, 1))) take(context, &ban);
    }
}

int64_t bans_revision(Database *database) {
    return sql_run(database, (Sql){"SELECT ban_changes FROM totals"});
}

static void put(Database *database, const Ban *ban) {
    char address[BAN_ADDRESS_TEXT_SIZE];
    sql_run(
        database,
        about("REPLACE INTO bans (created, kind, target, reason, expires, name) VALUES (?, ?, ?, ?, ?, ?)",
              ban, ban->created, address));
}

static void settle(Database *database, int64_t now) {
    sql_run(database, (Sql){"DELETE FROM bans WHERE NOT " IN_FORCE, {SQL_INTEGER(now)}});
    sql_run(database, (Sql){"UPDATE totals SET ban_changes = ban_changes + 1"});
    uint32_t count = bans_count(database, now);
    if (count > BANS_MAX)
        database_refuse(database, "that would make %u bans, and the limit is %d", count, BANS_MAX);
}

void bans_impose(Database *database, const Ban *ban, int64_t now) {
    put(database, ban);
    settle(database, now);
}

bool bans_lift(Database *database, const Ban *target, int64_t now) {
    char address[BAN_ADDRESS_TEXT_SIZE];
    return sql_run(database,
                   about("DELETE FROM bans WHERE " OF_TARGET " RETURNING " IN_FORCE, target, now, address));
}

BanCounts bans_import(Database *database, const Ban *bans, uint32_t count, int64_t now) {
    BanCounts counts = {0};
    for (const Ban *ban = bans; ban < bans + count; ban++) {
        int64_t had = end_of_ban(database, ban, now), ends = ban_end(ban);
        if (ends <= now) {
            counts.expired++;
        } else if (ends <= had) {
            counts.skipped++;
        } else {
            ++*(had ? &counts.merged : &counts.added);
            put(database, ban);
        }
    }
    settle(database, now);
    return counts;
}
