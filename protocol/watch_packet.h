// What a spectator sends every tick, in place of inputs: its acknowledgements, and where its camera is.
#pragma once

#include "stream.h"
#include "world/entity.h"

typedef struct {
    EntityId followed; // while there is such a player, the position is that player's
    Vec3 position;     // travels in whole metres
} Camera;

typedef struct {
    uint32_t snapshot_tick, snapshot_mask; // these three are as in an InputPacket
    uint16_t next_event;
    Camera camera;
} WatchPacket;

void watch_packet_serialize(Stream *stream, WatchPacket *packet);
