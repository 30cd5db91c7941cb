// A client made of stock ENet and the key exchange, for saying what the library never would.
#pragma once

#include <enet/enet.h>

#include "handshake.h"
#include "transport/key_exchange.h"

typedef struct {
    ENetHost *enet;
    Cipher cipher;
} RawClient;

// Through the cookie and ENet's handshake, on loopback.
RawClient raw_connect(uint16_t port, uint32_t mtu);
// On through the key exchange, with no player key or password, and then the hello.
RawClient raw_greet(uint16_t port, Hello hello);

void raw_send_plain(RawClient *client, const void *bytes, size_t size);
void raw_send(RawClient *client, const void *bytes, size_t size);

// Waits for the server to close it, frees it, and returns the reason.
uint32_t raw_await_close(RawClient client);

// ENet's 52 bytes that ask for a connection.
enum { CONNECT_DATAGRAM_BYTES = 52 };

void connect_datagram(uint8_t bytes[CONNECT_DATAGRAM_BYTES], uint32_t connect_id, uint32_t cookie);
// Sends from a socket of loopback_socket's, and returns the size of the first reply, or 0 after a second.
size_t loopback_ask(int socket, uint16_t port, const void *bytes, size_t size, uint8_t reply[1500]);
// The 32 bits of data in the disconnect that answers such a request.
uint32_t loopback_fetch_cookie(int socket, uint16_t port);
