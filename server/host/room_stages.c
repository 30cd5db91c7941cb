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
