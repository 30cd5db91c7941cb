// Apart from the rest, because the kernel's header for it clashes with the one that libuv includes.
#pragma once

#include <stdint.h>

// Since the socket was opened.
uint64_t tcp_bytes_received(int socket);
