#include "transport/goodbye.h"

static uint32_t serialize(Stream *stream, uint32_t reason) {
    message_type_serialize(stream, MESSAGE_GOODBYE);
    return stream_u32(stream, reason);
}

void goodbye_send(UdpPeer *peer, Cipher *cipher, uint32_t reason) {
    uint8_t bytes[8];
    Stream stream = stream_writer(bytes, sizeof bytes);
    serialize(&stream, reason);
    udp_send(peer, cipher, CHANNEL_UNRELIABLE, bytes, stream_bytes_used(&stream));
}

bool goodbye_read(const uint8_t *message, size_t size, uint32_t *reason) {
    if (size == 0 || message[0] != MESSAGE_GOODBYE) return false;
    Stream stream = stream_reader(message, size);
    *reason = serialize(&stream, 0);
    return !stream.failed;
}
