// Sends or receives many datagrams in one system call. A batch goes one way, and serves one socket at a time.
#pragma once

#include <netinet/in.h>
#include <sys/socket.h>

#include "transport/udp_host.h"

enum { BATCH_DATAGRAMS = 64, BATCH_DATAGRAM_BYTES = 4096 };

// A client drops what comes from any address but the one that it called, and a host may have several.
typedef struct {
    UdpAddress remote;
    uint32_t local_ip; // known if the socket has IP_PKTINFO. To send, 0 is the system's choice
} Route;

typedef struct {
    Route route;
    const uint8_t *bytes; // valid until the next is received
    size_t size;          // 0 if it was too long
} Datagram;

// Zero it to begin with.
typedef struct {
    int socket;
    unsigned count, next;
    struct mmsghdr headers[BATCH_DATAGRAMS];
    struct iovec parts[BATCH_DATAGRAMS];
    struct sockaddr_in addresses[BATCH_DATAGRAMS];
    _Alignas(struct cmsghdr) char sources[BATCH_DATAGRAMS][CMSG_SPACE(sizeof(struct in_pktinfo))];
    // Not a power of two apart, or their first bytes would all compete for one cache set.
    uint8_t bytes[BATCH_DATAGRAMS][BATCH_DATAGRAM_BYTES + 64];
} DatagramBatch;

// Where to write the next datagram, which batch_add then takes.
uint8_t *batch_space(DatagramBatch *batch, int socket);
void batch_add(DatagramBatch *batch, Route route, size_t size);
// A datagram that cannot be sent is lost, as on the network, and the rest still go.
void batch_send(DatagramBatch *batch);

// False when the socket has no more.
bool batch_receive(DatagramBatch *batch, int socket, Datagram *datagram);

// Whether batch_receive would have to ask the system.
static inline bool batch_is_drained(const DatagramBatch *batch) {
    return batch->next == batch->count;
}
