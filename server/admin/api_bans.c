// Bans. Each takes effect at once, and is answered when it is on disk.
#include <stdlib.h>
#include <time.h>

#include "admin/api_call.h"
#include "admin/ban_json.h"

typedef struct {
    ApiCall call;
    bool is_import;
    Ban ban;
    uint32_t imported, removed;
} BanCall;

static void on_banned(void *context, const char *failure) {
    BanCall *kept = context;
    if (api_is_saved(&kept->call, failure)) {
        JsonWriter *writer = api_open(&kept->call);
        if (kept->is_import)
            json_put_integer(writer, "imported", kept->imported);
        else
            ban_write(writer, "ban", &kept->ban);
        json_put_integer(writer, "removed", kept->removed);
        api_finish(&kept->call);
    }
    free(kept);
}

static uint32_t remove_banned(Server *server) {
    const MemberRoster *roster = &server->lobby->roster;
    uint32_t removed = 0;
    for (const Member *member = roster->members; member < roster->members + roster->count; member++) {
        if (!store_is_banned(server->store, member->address.ip, member->id, time(NULL))) continue;
        server_dismiss(server, member, CLOSE_BANNED);
        removed++;
    }
    return removed;
}

static bool impose(BanCall *kept, const Ban *bans, uint32_t count) {
    Server *server = kept->call.server;
    Error error;
    if (!store_ban(server->store, bans, count, &error)) {
        http_reply_error(kept->call.request, 409, "%s", error.message);
        free(kept);
        return false;
    }
    kept->removed = remove_banned(server);
    store_save(server->store, on_banned, kept);
    return true;
}

static void log_ban(Log *log, const char *what, const Ban *ban) {
    char address[BAN_ADDRESS_TEXT_SIZE];
    ban_address_text(ban, address);
    LogField fields[] = {ban->player_id[0] ? (LogField){"player_id", ban->player_id}
                                           : (LogField){"address", address},
                         {"reason", ban->reason[0] ? ban->reason : NULL},
                         {0}};
    log_event(log, LOG_INFO, fields, "%s", what);
}

void api_ban(ApiCall *call) {
    JSON_OBJECT_OF(call->body, "address", "player_id", "reason", "seconds");
    int64_t seconds = json_integer(json_get(call->body, "seconds"), 1, DURATION_SECONDS_MAX, 0);
    Ban ban = {.created = time(NULL)};
    if (seconds) ban.expires = ban.created + seconds;
    ban_target_read(call->body, &ban);
    json_bounded_text(json_get(call->body, "reason"), ban.reason, sizeof ban.reason);
    BanCall *kept = api_body_is_good(call) ? api_keep(call, sizeof *kept) : NULL;
    if (!kept) return;
    kept->ban = ban;
    if (impose(kept, &ban, 1)) log_ban(call->server->log, "banned", &ban);
}

void api_import_bans(ApiCall *call) {
    BanList list = ban_export_read(call->body, time(NULL));
    BanCall *kept = api_body_is_good(call) ? api_keep(call, sizeof *kept) : NULL;
    if (kept) {
        kept->is_import = true;
        kept->imported = list.count;
        if (impose(kept, list.bans, list.count)) log_line(call->server->log, "imported %u bans", list.count);
    }
    ban_list_free(&list);
}

void api_export_bans(ApiCall *call) {
    ban_export_write(api_open(call), store_bans(call->server->store), time(NULL));
    api_finish(call);
}

static void on_unbanned(void *context, const char *failure) {
    ApiCall *call = context;
    if (api_is_saved(call, failure)) {
        api_open(call);
        api_finish(call);
    }
    free(call);
}

void api_unban(ApiCall *call) {
    Ban target = {0};
    JSON_OBJECT_OF(call->body, "address", "player_id");
    ban_target_read(call->body, &target);
    ApiCall *kept = api_body_is_good(call) ? api_keep(call, sizeof *kept) : NULL;
    if (!kept) return;
    if (store_unban(call->server->store, &target)) {
        store_save(call->server->store, on_unbanned, kept);
        log_ban(call->server->log, "lifted a ban", &target);
    } else {
        http_reply_error(call->request, 404, "there is no ban on exactly that address, range or player id");
        free(kept);
    }
}
