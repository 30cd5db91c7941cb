// Commands on the running matches.
#include <stdlib.h>
#include <time.h>

#include "admin/api_call.h"
#include "admin/ban_json.h"
#include "front/admission.h"
#include "front/setups.h"
#include "front/shutdown.h"
#include "talk.h"

enum { TOKEN_SECONDS_DEFAULT = 300, TOKEN_SECONDS_MAX = 30 * 86400 };

void api_kick(ApiCall *call) {
    JSON_OBJECT_OF(call->body, "number", "player_id");
    int64_t number = json_integer(json_get(call->body, "number"), 1, UINT32_MAX, 0);
    const char *id = json_text(json_get(call->body, "player_id"), NULL);
    if (!number == !id) json_fail(call->body, "give either \"number\" or \"player_id\"");
    if (!api_body_is_good(call)) return;
    const MemberRoster *roster = &call->server->lobby->roster;
    uint32_t removed = 0;
    for (const Member *member = roster->members; member < roster->members + roster->count; member++) {
        if (id ? strcmp(member->id, id) != 0 : member->number != number) continue;
        server_dismiss(call->server, member, CLOSE_KICKED_BY_OPERATOR, "");
        removed++;
    }
    if (removed == 0) {
        http_reply_error(call->request, 404, "no such player is here");
        return;
    }
    json_put_integer(api_open(call), "removed", removed);
    api_finish(call);
}

void api_say(ApiCall *call) {
    char text[CHAT_LINE_MAX + 1];
    JSON_OBJECT_OF(call->body, "text");
    api_need_text(call->body, "text", text, sizeof text);
    if (!api_body_is_good(call)) return;
    server_say(call->server, text);
    api_open(call);
    api_finish(call);
}

static void on_changed(void *context, const char *failure, const char *remark) {
    ApiCall *call = context;
    if (failure) {
        http_reply_error(call->request, call->server->stopping ? 503 : 400, "nothing was changed: %s",
                         failure);
    } else {
        put_level(api_open(call), call->server->setup);
        if (*remark) json_put_text(&call->answer, "warning", remark);
        api_finish(call);
    }
    free(call);
}

// NULL, with the call answered, if no change can begin.
static ApiCall *keep_for_change(const ApiCall *call) {
    if (!api_body_is_good(call)) return NULL;
    if (!call->server->changing) return api_keep(call, sizeof *call);
    http_reply_error(call->request, 409, "another change is still loading");
    return NULL;
}

void api_level(ApiCall *call) {
    char level[PATH_SIZE];
    JSON_OBJECT_OF(call->body, "level");
    api_need_text(call->body, "level", level, sizeof level);
    ApiCall *kept = keep_for_change(call);
    if (kept) server_change_level(call->server, level, on_changed, kept);
}

static void expect_no_keys(Json body) {
    if (json_object(body) && json_present(json_first(body)))
        json_fail(json_first(body), "this route takes no keys");
}

void api_reload(ApiCall *call) {
    expect_no_keys(call->body);
    ApiCall *kept = keep_for_change(call);
    if (kept) server_reload(call->server, on_changed, kept);
}

void api_drain(ApiCall *call) {
    expect_no_keys(call->body);
    if (!api_body_is_good(call)) return;
    json_put_integer(api_open(call), "players", call->server->lobby->roster.total.players);
    api_finish(call);
    server_drain(call->server);
}

void api_token(ApiCall *call) {
    char id[PLAYER_ID_MAX + 1], token[CONNECT_TOKEN_MAX + 1];
    JSON_OBJECT_OF(call->body, "player_id", "room", "seconds");
    api_need_text(call->body, "player_id", id, sizeof id);
    const char *room = json_text(json_get(call->body, "room"), "");
    int64_t seconds =
        json_integer(json_get(call->body, "seconds"), 1, TOKEN_SECONDS_MAX, TOKEN_SECONDS_DEFAULT);
    if (!api_body_is_good(call)) return;
    Error error;
    if (!server_make_token(call->server, id, room, seconds, token, &error)) {
        http_reply_error(call->request, 400, "%s", error.message);
        return;
    }
    json_put_text(api_open(call), "token", token);
    api_finish(call);
}
