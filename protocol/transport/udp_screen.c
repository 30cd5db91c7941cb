#include "transport/udp_screen.h"

#ifdef __linux__
#include <linux/filter.h>
#endif

#include "protocol.h"
#include "transport/cookie.h"
#include "transport/datagram_check.h"

// Longer than any round trip that a game is played at.
enum { COOKIE_TRIAL_MS = 3000 };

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

// Each resend of a request to connect draws a cookie, and the network may copy or delay any of them. Only the
// first begins an attempt. Another ends it only if the first has had its time, and evidently failed.
static bool is_stale_cookie(const ENetHost *enet, const UdpScreen *screen) {
    uint32_t data;
    if (!datagram_read_disconnect(enet->receivedData, enet->receivedDataLength, &data) ||
        !(data & COOKIE_MARK))
        return false;
    return enet->peers->state != ENET_PEER_STATE_CONNECTING || data == screen->cookie ||
           (screen->cookie && enet->serviceTime - screen->cookie_ms < COOKIE_TRIAL_MS);
}

static int ENET_CALLBACK should_drop(ENetHost *enet, ENetEvent *event) {
    (void)event;
    const ENetPeer *server = enet->peers;
    uint16_t delivered =
        server->channels ? server->channels[CHANNEL_RELIABLE].incomingReliableSequenceNumber : 0;
    UdpScreen *screen = enet->compressor.context;
    if (bare_intercept(screen->bare, enet)) return true;
    DatagramSort sort = datagram_from_server(enet->receivedData, enet->receivedDataLength, delivered);
    return sort == DATAGRAM_REFUSED ||
           (sort == DATAGRAM_DISCONNECTS && (screen->is_sealed || is_stale_cookie(enet, screen)));
}

void udp_screen_client(ENetHost *enet, UdpScreen *screen) {
    enet->compressor.context = screen; // as udp_door.c does
    drop_empty_datagrams(enet->socket);
    enet->intercept = should_drop;
}
