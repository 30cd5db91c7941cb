// Joins a UDP socket to a room.
#pragma once

#include "room/room.h"
#include "transport/udp_host.h"

typedef struct Gateway Gateway;

typedef struct {
    void *context;
    void (*notice)(void *context, const Notice *notice);
    void (*refused)(void *context, UdpAddress address, CloseReason reason);
} GatewayLog;

// Fills in the room's host. NULL with errno set.
Gateway *gateway_create(UdpAddress address, const RoomOptions *room, GatewayLog log);
// Tells the players, and waits up to a second for them to hear.
void gateway_destroy(Gateway *gateway);

// Receives, steps and sends.
void gateway_tick(Gateway *gateway);

Room *gateway_room(const Gateway *gateway);
UdpHost *gateway_socket(const Gateway *gateway);
