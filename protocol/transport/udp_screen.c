#include "transport/udp_screen.h"

#ifdef __linux__
#include <linux/filter.h>
#endif

#include "protocol.h"
#include "transport/datagram_check.h"

// ENet takes an empty datagram for the end of the queue, so a few hundred would hold up all the rest.
static void drop_empty_datagrams(ENetSocket socket) {
#ifdef __linux__
    enum { UDP_HEADER_BYTES = 8 };
    struct sock_filter code[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_LEN, 0),
        BPF_JUMP(BPF_JMP | BPF_JGT | BPF_K, UDP_HEADER_BYTES, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, UINT32_MAX),
        BPF_STMT(BPF_RET | BPF_K, 0),
    };
    struct sock_fprog filter = {sizeof code / sizeof *code, code};
    setsockopt(socket, SOL_SOCKET, SO_ATTACH_FILTER, &filter, sizeof filter);
#else
    (void)socket;
#endif
}

static int ENET_CALLBACK should_drop(ENetHost *enet, ENetEvent *event) {
    (void)event;
    const ENetPeer *server = enet->peers;
    uint16_t delivered =
        server->channels ? server->channels[CHANNEL_RELIABLE].incomingReliableSequenceNumber : 0;
    return !datagram_from_server_is_acceptable(enet->receivedData, enet->receivedDataLength, delivered);
}

void udp_screen_client(ENetHost *enet) {
    drop_empty_datagrams(enet->socket);
    enet->intercept = should_drop;
}
