// One client's connection as its room sees it, whatever carries it.
#pragma once

#include "room/room.h"

typedef struct Link Link;

struct Link {
    void (*send)(Link *link, Channel channel, const void *bytes, size_t size);
    // Nothing more comes from a link that has been closed.
    void (*close)(Link *link, uint32_t reason);
    void (*set_patience)(Link *link, double seconds); // optional
    Room *room;
    Seat *seat; // NULL unless it is seated
};

static inline void link_receive(Link *link, const uint8_t *bytes, size_t size) {
    if (link->seat) room_receive(link->room, link->seat, bytes, size);
}

static inline void link_close(Link *link, uint32_t reason) {
    link->seat = NULL;
    link->close(link, reason);
}

// The other end has gone.
static inline void link_lose(Link *link, uint32_t reason) {
    Seat *seat = link->seat;
    link->seat = NULL;
    // A client chooses only between leaving and not.
    if (seat) room_disconnected(link->room, seat, reason == CLOSE_LEFT ? CLOSE_LEFT : CLOSE_LOST);
}
