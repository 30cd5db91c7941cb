// The levels that scripts chose for their rooms, which the front thread serves beside its own.
#include <stdlib.h>

#include "host/server.h"

struct RoomStage {
    Stage *stage;
    RoomStage *next;
};

void server_drop_unused_stages(Server *server) {
    for (RoomStage **place = &server->room_stages; *place;) {
        RoomStage *kept = *place;
        if (atomic_load(&kept->stage->holders) > 1) {
            place = &kept->next;
            continue;
        }
        *place = kept->next;
        stage_release(kept->stage);
        free(kept);
    }
}

// Without memory for it, clients get the level over their game connection.
void server_keep_room_stage(Server *server, Stage *stage) {
    RoomStage *kept = stage == server->stage ? NULL : malloc(sizeof *kept);
    if (!kept) return;
    *kept = (RoomStage){stage_hold(stage), server->room_stages};
    server->room_stages = kept;
}

static bool has_digest(const Stage *stage, const char *digest) {
    return strcmp(digest_text(&stage->compiled.digest).text, digest) == 0;
}

Stage *server_find_stage(const Server *server, const char *digest) {
    if (has_digest(server->stage, digest)) return server->stage;
    for (const RoomStage *kept = server->room_stages; kept; kept = kept->next)
        if (has_digest(kept->stage, digest)) return kept->stage;
    return NULL;
}

Stage *server_stage_of_room(const Server *server, uint32_t room) {
    const MemberRoster *roster = &server->lobby->roster;
    if (!server->room_stages) return server->stage;
    for (const Member *member = roster->members; member < roster->members + roster->count; member++) {
        if (member->room != room) continue;
        Stage *stage = server_find_stage(server, digest_text(&member->report.level).text);
        if (stage) return stage;
    }
    return server->stage;
}

Stage *server_shown_stage(const Server *server) {
    const Occupancy *rooms = server->lobby->roster.rooms;
    uint32_t fullest = 0;
    for (uint32_t room = 1; room < server->lobby->shape.rooms; room++)
        if (rooms[room].players > rooms[fullest].players) fullest = room;
    return server_stage_of_room(server, fullest);
}
