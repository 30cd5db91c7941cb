#include "admin/api.h"

#include "admin/admin_files.h"
#include "admin/api_call.h"

enum { BODY_BYTES_MAX = 16384 };

typedef struct {
    const char *path;
    void (*get)(ApiCall *call), (*post)(ApiCall *call);
} Route;

static void api_events(ApiCall *call) {
    event_readers_serve(call->events, call->request);
}

static const Route ROUTES[] = {
    {"/api/status", api_status, NULL},
    {"/api/departures", api_departures, NULL},
    {"/api/map", api_map, NULL},
    {"/api/kick", NULL, api_kick},
    {"/api/ban", NULL, api_ban},
    {"/api/unban", NULL, api_unban},
    {"/api/bans", api_export_bans, api_import_bans},
    {"/api/say", NULL, api_say},
    {"/api/level", NULL, api_level},
    {"/api/reload", NULL, api_reload},
    {"/api/drain", NULL, api_drain},
    {"/api/token", NULL, api_token},
    {"/api/message", NULL, api_message},
    {"/api/records", api_export_records, api_import_records},
    {"/api/events", api_events, NULL},
};

static const Route *find_route(const HttpHead *head) {
    for (const Route *route = ROUTES; route < ROUTES + COUNT_OF(ROUTES); route++)
        if (strcmp(route->path, head->path) == 0) return route;
    return NULL;
}

size_t api_body_size_max(const HttpHead *head) {
    const Route *route = find_route(head);
    if (route && route->post == api_import_records) return RECORDS_JSON_BYTES_MAX;
    return route && route->post == api_import_bans ? BANS_JSON_BYTES_MAX : BODY_BYTES_MAX;
}

static void post(const Route *route, ApiCall *call) {
    Error error;
    Bytes *body = http_body(call->request);
    call->body = body->size ? json_read_bytes("body", body, &error) : json_read_text("body", "{}", &error);
    if (json_present(call->body))
        route->post(call);
    else
        http_reply_error(call->request, 400, "%s", error.message);
    json_free(call->body);
}

void api_answer(Server *server, EventReaders *events, HttpRequest *request) {
    const HttpHead *head = http_head(request);
    const Route *route = find_route(head);
    ApiCall call = {server, request, .events = events};
    if (!route)
        http_reply_error(request, 404, "there is no route %s", head->path);
    else if (!(head->method == HTTP_POST ? route->post : route->get))
        http_reply_error(request, 405, "%s takes %s", route->path, route->post ? "POST" : "GET");
    else if (head->method != HTTP_POST)
        route->get(&call);
    else if (server->stopping)
        http_reply_error(request, 503, "the server is stopping");
    else
        post(route, &call);
}
