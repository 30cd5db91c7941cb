// Joins sockets that the front thread holds, such as WebSockets, to rooms on the workers.
#pragma once

#include "host/worker.h"

typedef struct Server Server;
typedef struct RelaySocket RelaySocket;

// Its holder zeroes it, and fills in the first four.
struct RelaySocket {
    void (*send)(RelaySocket *socket, Channel channel, const uint8_t *bytes, size_t size);
    // The relay is done with it, and must not be given it again.
    void (*close)(RelaySocket *socket, CloseReason reason);
    UdpAddress address;
    bool exempt; // from the limits on an address
    bool admitted;
    LinkId link;
};

typedef struct {
    uint32_t capacity, last_serial;
    RelaySocket **sockets; // by slot
} Relay;

// The first message is the hello. It may close the socket.
void relay_receive(Server *server, RelaySocket *socket, const uint8_t *bytes, size_t size);
// The socket has gone. Unless the reason is CLOSE_LEFT, its place is kept for a while. Safe to repeat.
void relay_lose(Server *server, RelaySocket *socket, CloseReason reason);

// Errands, for letters from workers.
void relay_on_message(void *owner, const void *letter, size_t size);
void relay_on_closing(void *server, const void *letter, size_t size);
