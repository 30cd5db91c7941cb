// The server's settings, from flags, variables and a file, with the level loaded.
#pragma once

#include "content/options.h"
#include "room/room.h"
#include "transport/udp_host.h"

// It points into itself, so it must stay where it is.
typedef struct {
    UdpAddress address;
    Level *level;
    CompiledLevel compiled;
    RoomOptions room;
    uint32_t status_seconds;
    bool check_only;
} Config;

// Call config_free whatever the result.
OptionsResult config_load(Config *config, int argc, char **argv, Error *error);
void config_free(Config *config);
