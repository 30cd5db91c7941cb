// Apart from the rest, because the kernel's header for it clashes with the one that libuv includes.
#pragma once

#include <stdint.h>

// Since the socket was opened.
typedef struct {
    uint64_t bytes_received, bytes_acknowledged;
    uint32_t packets_sent, packets_resent;
    double round_trip; // smoothed, in seconds
} TcpCounts;

TcpCounts tcp_counts(int socket);
