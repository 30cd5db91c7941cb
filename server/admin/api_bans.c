// Bans. Each takes effect at once, and is answered when it is on disk.
#include <stdlib.h>
#include <time.h>

#include "admin/api_call.h"
#include "admin/ban_json.h"
#include "front/admission.h"

typedef struct {
    ApiJob api;
    UnsavedBan unsaved;
    uint32_t removed;
    bool was_there; // to lift
} BanJob;

static void log_ban(Log *log, const char *what, const Ban *ban) {
    char address[BAN_ADDRESS_TEXT_SIZE];
    ban_address_text(ban, address);
    LogField fields[] = {ban->player_id[0] ? (LogField){"player_id", ban->player_id}
                                           : (LogField){"address", address},
                         {"reason", ban->reason[0] ? ban->reason : NULL},
                         {0}};
    log_event(log, LOG_INFO, fields, "%s", what);
}

static void run_ban(StoreJob *job, Database *database) {
    bans_impose(database, &((BanJob *)job)->unsaved.ban, time(NULL));
}

static void warn_of_guest(JsonWriter *writer, const MemberRoster *roster, const char *id) {
    if (strncmp(id, GUEST_ID_PREFIX, strlen(GUEST_ID_PREFIX)) != 0) return;
    const Member *here = roster_find_id(roster, id);
    const Departure *left = roster_find_departure(roster, id);
    UdpAddress address = {here ? here->address.ip : left ? left->ip : 0};
    char text[UDP_ADDRESS_TEXT_SIZE];
    udp_address_text(address, text);
    Error warning;
    error_set(
        &warning,
        "a guest gets a new id on each visit, so this ban will not keep them out. Ban their address%s%s",
        address.ip ? ", " : "", address.ip ? text : "");
    json_put_text(writer, "warning", warning.message);
}

static void finish_ban(StoreJob *job, const char *refusal) {
    BanJob *own = (BanJob *)job;
    Server *server = own->api.call.server;
    lobby_forget_unsaved_ban(server->lobby, &own->unsaved);
    if (!refusal) log_ban(server->log, "banned", &own->unsaved.ban);
    JsonWriter *writer = api_job_open(&own->api, refusal);
    if (writer) {
        ban_write(writer, "ban", &own->unsaved.ban);
        json_put_integer(writer, "removed", own->removed);
        warn_of_guest(writer, &server->lobby->roster, own->unsaved.ban.player_id);
    }
    api_job_finish(&own->api);
}

// The latest whom it covers, here or gone.
static const char *name_for(const Ban *ban, const MemberRoster *roster) {
    for (uint32_t i = roster->count; i-- > 0;)
        if (ban_covers(ban, roster->members[i].address.ip, roster->members[i].id))
            return roster->members[i].name;
    const Departure *left;
    for (uint32_t age = 0; (left = roster_departure(roster, age)); age++)
        if (ban_covers(ban, left->ip, left->id)) return left->name;
    return "";
}

void api_ban(ApiCall *call) {
    JSON_OBJECT_OF(call->body, "address", "player_id", "name", "reason", "seconds");
    int64_t seconds = json_integer(json_get(call->body, "seconds"), 1, DURATION_SECONDS_MAX, 0);
    Ban ban = {.created = time(NULL)};
    if (seconds) ban.expires = ban.created + seconds;
    ban_read(call->body, &ban);
    if (!ban.name[0] && (ban.player_id[0] || ban.prefix_bits == 32))
        snprintf(ban.name, sizeof ban.name, "%s", name_for(&ban, &call->server->lobby->roster));
    BanJob *own = api_job_create(call, sizeof *own);
    if (!own) return;
    own->unsaved.ban = ban;
    lobby_note_unsaved_ban(call->server->lobby, &own->unsaved);
    own->removed = server_remove_banned(call->server);
    api_job_submit(&own->api, run_ban, finish_ban);
}

static void run_unban(StoreJob *job, Database *database) {
    BanJob *own = (BanJob *)job;
    own->was_there = bans_lift(database, &own->unsaved.ban, time(NULL));
}

static void finish_unban(StoreJob *job, const char *refusal) {
    BanJob *own = (BanJob *)job;
    ApiCall *call = &own->api.call;
    if (!refusal && own->was_there) log_ban(call->server->log, "lifted a ban", &own->unsaved.ban);
    if (refusal || own->was_there)
        api_job_open(&own->api, refusal);
    else if (call->request)
        http_reply_error(call->request, 404, "there is no ban on exactly that address, range or player id");
    api_job_finish(&own->api);
}

void api_unban(ApiCall *call) {
    Ban target = {0};
    JSON_OBJECT_OF(call->body, "address", "player_id");
    ban_read(call->body, &target);
    BanJob *own = api_job_create(call, sizeof *own);
    if (!own) return;
    own->unsaved.ban = target;
    api_job_submit(&own->api, run_unban, finish_unban);
}

typedef struct {
    ApiJob api;
    BanCounts counts;
    uint32_t count;
    Ban bans[];
} ImportJob;

static void run_import(StoreJob *job, Database *database) {
    ImportJob *own = (ImportJob *)job;
    own->counts = bans_import(database, own->bans, own->count, time(NULL));
}

static void finish_import(StoreJob *job, const char *refusal) {
    ImportJob *own = (ImportJob *)job;
    Server *server = own->api.call.server;
    server->ban_imports--;
    uint32_t removed = server_remove_banned(server);
    if (!refusal) log_line(server->log, "imported %u bans", own->counts.added + own->counts.merged);
    JsonWriter *writer = api_job_open(&own->api, refusal);
    if (writer) {
        json_put_integer(writer, "imported", own->counts.added);
        json_put_integer(writer, "merged", own->counts.merged);
        json_put_integer(writer, "skipped", own->counts.skipped);
        json_put_integer(writer, "expired", own->counts.expired);
        json_put_integer(writer, "removed", removed);
    }
    api_job_finish(&own->api);
}

void api_import_bans(ApiCall *call) {
    Json items = ban_export_items(call->body);
    ImportJob *own = api_job_create(call, sizeof *own + json_list(items, 0, BANS_MAX) * sizeof(Ban));
    if (!own) return;
    JSON_FOR_EACH (item, items)
        own->bans[own->count++] = ban_export_read_item(item, time(NULL));
    if (!api_body_is_good(call)) {
        free(own);
        return;
    }
    call->server->ban_imports++;
    api_job_submit(&own->api, run_import, finish_import);
}

void api_export_bans(ApiCall *call) {
    ban_export_write(api_open(call), store_reader(call->server->store), time(NULL));
    api_finish_reading(call);
}
