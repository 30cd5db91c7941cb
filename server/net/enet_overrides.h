// The server defines three of ENet's own functions, and the dynamic linker prefers ours: a monotonic clock,
// since ENet drops peers when the wall clock jumps, and sends and receives in batches, each answer from the
// address that was called. Where the linker does not, ENet's own work as before.
#pragma once

#include "transport/udp_host.h"

// Sends what ENet has queued on this thread. Call it after polling or flushing a host.
void enet_overrides_flush(void);

// Whether ENet has called them on this thread.
bool enet_overrides_are_active(void);

// A client drops what comes from any address but the one that it called, and a host may have several. These
// give the one that the latest datagram was for, and choose the one for a peer, or for bare replies until the
// next datagram is read. 0 is the system's choice.
uint32_t enet_overrides_called_ip(void);
void enet_overrides_send_to_peer_from(UdpPeer *peer, uint32_t ip);
void enet_overrides_reply_from(uint32_t ip);
