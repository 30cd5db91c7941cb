// What a server lets through to ENet.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Whether a client's datagram is whole ENet commands, of the sorts that our clients send. A fragment, for
// one, can make ENet reserve megabytes. `reliable_sequence` is the last delivered from that peer.
bool datagram_is_acceptable(const uint8_t *bytes, size_t size, uint16_t reliable_sequence);

// The peer that it claims to be from.
uint32_t datagram_peer_id(const uint8_t *bytes, size_t size);
