// A worker's UDP port. It takes each connection through the key exchange and the hello, and then carries
// its sealed messages.
#pragma once

#include "a2s.h"
#include "access/admission_rules.h"
#include "access/caller.h"
#include "net/link.h"

typedef struct Gateway Gateway;

typedef struct {
    UdpAddress address;
    uint32_t called_ip; // ours
} QuerySource;

typedef struct {
    void *context;
    // Answer through gateway_take_caller, or if it wants that, gateway_prove_password.
    void (*called)(void *context, const Caller *caller);
    void (*refused)(void *context, UdpAddress address, CloseReason reason);
    // From an address that has met the challenge. Answer with gateway_reply.
    void (*queried)(void *context, QuerySource source, A2sQuery query);
} GatewayHost;

typedef struct {
    GatewayHost host;
    UdpAddress address;
    uint32_t seats;
    const SigningKey *key;     // must outlive the gateway
    const ConnectRules *rules; // the same, and may change between calls
} GatewayOptions;

// NULL with errno set.
Gateway *gateway_create(const GatewayOptions *options);
void gateway_destroy(Gateway *gateway);

// Once a tick. `now` is in seconds.
void gateway_receive(Gateway *gateway, double now);
void gateway_flush(Gateway *gateway);

// A caller's link, to be seated or closed at once. NULL if the caller has gone.
Link *gateway_take_caller(Gateway *gateway, LinkId id);
void gateway_prove_password(Gateway *gateway, LinkId id);
void gateway_reply(Gateway *gateway, QuerySource source, const void *bytes, size_t size);

// Tells all who are still connected, and waits up to a second for them to hear.
void gateway_say_farewell(Gateway *gateway);

UdpHost *gateway_socket(const Gateway *gateway);
// Sealed messages that were forged, damaged or replayed.
uint64_t gateway_rejected(const Gateway *gateway);
