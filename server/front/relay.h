// Joins sockets that the front thread holds, such as WebSockets, to rooms on the workers.
#pragma once

#include "front/server.h"

enum { RELAY_MESSAGE_BYTES_MAX = CLIENT_MESSAGE_BYTES_MAX + crypto_aead_chacha20poly1305_ietf_ABYTES };

typedef struct {
    UdpAddress address;
    bool exempt, is_hearsay; // as a Caller's
    // It has not crossed a network as it is: it came by TLS, from this machine, or from a proxy that the
    // operator names.
    bool may_be_plain;
    Transport transport;
} RelayOrigin;

// Its holder zeroes it, and fills in the first three.
struct RelaySocket {
    void (*send)(RelaySocket *socket, Channel channel, const uint8_t *bytes, size_t size);
    // The relay is done with it, and must not be given it again.
    void (*close)(RelaySocket *socket, CloseReason reason);
    RelayOrigin origin;
    bool admitted, is_sealed;
    LinkId link;
    Cipher cipher;
};

// The first message is an offer, or if it may be plain, the hello. It may close the socket. Returns
// whether it is open and has been let in.
bool relay_receive(Server *server, RelaySocket *socket, const uint8_t *bytes, size_t size);
// The socket has gone. Unless the reason is CLOSE_LEFT, its place is kept for a while. Safe to repeat.
void relay_lose(Server *server, RelaySocket *socket, CloseReason reason);

// Handlers, for messages from workers.
void relay_on_message(void *owner, const void *message, size_t size);
void relay_on_closing(void *server, const void *message, size_t size);
