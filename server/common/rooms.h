// How many rooms and workers a server may have, and what a room is called.
#pragma once

#include <stdio.h>

#include "handshake.h"

enum { ROOMS_MAX = 1024, THREADS_MAX = 64 };

static inline void room_name_from_index(uint32_t room, char name[ROOM_NAME_MAX + 1]) {
    snprintf(name, ROOM_NAME_MAX + 1, "%u", room + 1);
}
