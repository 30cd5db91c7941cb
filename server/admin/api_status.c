// What the server is doing, and where.
#include <arpa/inet.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "admin/api_call.h"
#include "admin/height_map.h"
#include "front/setups.h"

static double hundredths(double value) {
    return round(value * 100) / 100;
}

static void put_member(JsonWriter *writer, const Member *member) {
    static const char *const TRANSPORTS[] = {"udp", "websocket", "webtransport"};
    const SeatReport *report = &member->report;
    char address[INET_ADDRSTRLEN];
    json_open_object(writer, NULL);
    json_put_integer(writer, "number", member->number);
    json_put_text(writer, "player_id", member->id);
    json_put_text(writer, "name", member->name);
    json_put_text(writer, "address",
                  report->is_bot ? "" : inet_ntop(AF_INET, &member->address.ip, address, sizeof address));
    json_put_text(writer, "transport", report->is_bot ? "bot" : TRANSPORTS[member->transport]);
    json_put_bool(writer, "spectator", member->spectator);
    json_put_text(writer, "state",
                  report->state == SEAT_PLAYING || report->is_bot ? "playing"
                  : report->state == SEAT_AWAY                    ? "away"
                                                                  : "loading");
    if (report->player) {
        Vec3 at = report->position;
        json_put_vec3(writer, "position", (Vec3){hundredths(at.x), hundredths(at.y), hundredths(at.z)});
    }
    json_put_number(writer, "round_trip_ms", round(report->round_trip * 1000));
    json_put_number(writer, "loss_ratio", hundredths(report->loss));
    json_close_object(writer);
}

static void put_bots(JsonWriter *writer, const WorkerView *worker, uint32_t room) {
    for (uint32_t i = 0; i < worker->bot_count; i++) {
        if (worker->bots[i].room != room) continue;
        Member bot = {.report = worker->bots[i]};
        snprintf(bot.id, sizeof bot.id, BOT_ID_PREFIX "%u", bot.report.bot_number);
        memcpy(bot.name, bot.report.name, sizeof bot.name);
        put_member(writer, &bot);
    }
}

static void put_rooms(JsonWriter *writer, const Server *server) {
    const Lobby *lobby = server->lobby;
    const MemberRoster *roster = &lobby->roster;
    json_open_list(writer, "rooms");
    for (uint32_t room = 0; room < lobby->shape.rooms; room++) {
        char name[ROOM_NAME_MAX + 1];
        room_name_from_index(room, name);
        json_open_object(writer, NULL);
        json_put_text(writer, "name", name);
        put_level(writer, server_setup_of_room(server, room));
        json_open_list(writer, "players");
        for (const Member *member = roster->members; member < roster->members + roster->count; member++)
            if (member->room == room && member->seated) put_member(writer, member);
        put_bots(writer, &server->workers[lobby_worker_of(lobby, room)], room);
        json_close_list(writer);
        json_close_object(writer);
    }
    json_close_list(writer);
}

static void put_counters(JsonWriter *writer, const Counters *counters) {
    json_put_integer(writer, "ticks", (int64_t)counters->ticks);
    json_put_number(writer, "tick_seconds_total", (double)counters->busy_ns / 1e9);
    json_put_integer(writer, "overruns", (int64_t)counters->overruns);
    json_put_integer(writer, "bytes_sent", (int64_t)counters->traffic.bytes_out);
    json_put_integer(writer, "bytes_received", (int64_t)counters->traffic.bytes_in);
    json_put_integer(writer, "corrections", (int64_t)counters_corrections(counters));
    json_open_object(writer, "refusals");
    for (CloseReason reason = 0; reason < CLOSE_REASONS; reason++)
        if (counters->refusals[reason])
            json_put_integer(writer, close_reason_name(reason), (int64_t)counters->refusals[reason]);
    json_close_object(writer);
}

void api_status(ApiCall *call) {
    const Server *server = call->server;
    const Lobby *lobby = server->lobby;
    char key[KEY_TEXT_SIZE];
    key_to_text(server->key.public_key, key);
    JsonWriter *writer = api_open(call);
    json_put_text(writer, "version", GRAPNEL_VERSION);
    json_put_text(writer, "server_key", key);
    json_put_integer(writer, "uptime_seconds", time(NULL) - server->started_at);
    json_put_bool(writer, "healthy", server_is_healthy(server));
    json_put_bool(writer, "draining", lobby->draining);
    json_put_integer(writer, "tick_rate", server->setup->room.tick_rate);
    put_level(writer, server_shown_setup(server));
    json_put_integer(writer, "players", lobby->roster.total.players);
    json_put_integer(writer, "spectators", lobby->roster.total.spectators);
    json_put_integer(writer, "capacity", lobby->shape.rooms * lobby->shape.room_size.players);
    Counters counters = server_counters(server);
    json_put_integer(writer, "bots", (int64_t)counters.rooms.bots);
    put_counters(writer, &counters);
    put_rooms(writer, server);
    api_finish(call);
}

void api_departures(ApiCall *call) {
    const MemberRoster *roster = &call->server->lobby->roster;
    JsonWriter *writer = api_open(call);
    json_open_list(writer, "players");
    const Departure *left;
    for (uint32_t age = 0; (left = roster_departure(roster, age)); age++) {
        char address[INET_ADDRSTRLEN];
        json_open_object(writer, NULL);
        json_put_integer(writer, "number", left->number);
        json_put_text(writer, "player_id", left->id);
        json_put_text(writer, "name", left->name);
        json_put_text(writer, "address", inet_ntop(AF_INET, &left->ip, address, sizeof address));
        json_put_integer(writer, "left", left->time);
        json_close_object(writer);
    }
    json_close_list(writer);
    api_finish(call);
}

typedef struct {
    ApiCall call;
    MatchSetup *setup;
    uv_work_t work;
} MapCall;

static void draw_map(uv_work_t *work) {
    MapCall *map = work->data;
    height_map_write(&map->call.answer, map->setup->level);
}

static void send_map(uv_work_t *work, int status) {
    (void)status;
    MapCall *map = work->data;
    api_finish(&map->call);
    match_setup_release(map->setup);
    free(map);
}

// Off the loop's thread, which also carries browsers' snapshots.
void api_map(ApiCall *call) {
    MapCall *map = api_keep(call, sizeof *map);
    if (!map) return;
    const char *hash = strstr(http_head(map->call.request)->query, "hash=");
    MatchSetup *named = hash ? server_find_setup(call->server, hash + strlen("hash=")) : NULL;
    map->setup = match_setup_hold(named ? named : server_shown_setup(call->server));
    map->work.data = map;
    put_level_hash(api_open(&map->call), map->setup);
    uv_queue_work(&call->server->loop, &map->work, draw_map, send_map);
}
