// The setups in play, and changing them: a new level or config for the server, or a new level for one room.
#pragma once

#include "front/server.h"

// Changes load off the loop's thread, one at a time. `done` may be NULL, and may be called
// before they return. After a failure all is as it was. `remark` is empty, or something that the operator
// should know.
typedef void ChangeDone(void *context, const char *failure, const char *remark);

void server_change_level(Server *server, const char *source, ChangeDone *done, void *context);
// Reads the config again, the level and the mode. Matches go on unless more than the tuning has changed.
void server_reload(Server *server, ChangeDone *done, void *context);
// For one room, with the script that the server has. It waits its turn, and only a failure is answered.
void server_change_room_level(Server *server, ScriptAddress asker, const char *source, bool restart);

// Lets go of those that scripts chose and no room holds any more.
void server_drop_unused_setups(Server *server);
// The server's own or a room's, by its level's digest. NULL if there is none.
MatchSetup *server_find_setup(const Server *server, const char *digest);
// The same for one that has that file of art.
MatchSetup *server_find_art(const Server *server, const char *path, Bytes *bytes);
// What a room has lately reported to be playing, and what the fullest room has.
MatchSetup *server_setup_of_room(const Server *server, uint32_t room);
MatchSetup *server_shown_setup(const Server *server);
