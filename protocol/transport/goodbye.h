// How either end closes a connection that has keys. ENet's own disconnect is not sealed, so it is not
// believed. A goodbye is unreliable, so that it waits behind nothing, and the sender repeats it.
#pragma once

#include "transport/udp_host.h"

void goodbye_send(UdpPeer *peer, Cipher *cipher, uint32_t reason);
// False for any other message. The reason is a CloseReason, or a redirect.
bool goodbye_read(const uint8_t *message, size_t size, uint32_t *reason);
