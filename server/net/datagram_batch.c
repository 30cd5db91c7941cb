#include "net/datagram_batch.h"

#include <errno.h>
#include <string.h>

static struct msghdr *describe(DatagramBatch *batch, unsigned index, size_t size) {
    batch->parts[index] = (struct iovec){batch->bytes[index], size};
    batch->headers[index].msg_hdr = (struct msghdr){
        .msg_name = &batch->addresses[index],
        .msg_namelen = sizeof batch->addresses[index],
        .msg_iov = &batch->parts[index],
        .msg_iovlen = 1,
        .msg_control = batch->sources[index],
        .msg_controllen = sizeof batch->sources[index],
    };
    return &batch->headers[index].msg_hdr;
}

static void write_source(struct msghdr *message, uint32_t ip) {
    if (!ip) {
        message->msg_controllen = 0;
        return;
    }
    struct cmsghdr *part = CMSG_FIRSTHDR(message);
    *part = (struct cmsghdr){CMSG_LEN(sizeof(struct in_pktinfo)), IPPROTO_IP, IP_PKTINFO};
    memcpy(CMSG_DATA(part), &(struct in_pktinfo){.ipi_spec_dst = {ip}}, sizeof(struct in_pktinfo));
}

static uint32_t read_destination(const struct msghdr *message) {
    const struct cmsghdr *part = CMSG_FIRSTHDR(message);
    struct in_pktinfo info = {0};
    if (part && part->cmsg_type == IP_PKTINFO) memcpy(&info, CMSG_DATA(part), sizeof info);
    return info.ipi_spec_dst.s_addr;
}

void batch_send(DatagramBatch *batch) {
    for (unsigned done = 0; done < batch->count;) {
        int sent = sendmmsg(batch->socket, batch->headers + done, batch->count - done, MSG_NOSIGNAL);
        done += sent > 0 ? (unsigned)sent : errno != EINTR;
    }
    batch->count = 0;
}

uint8_t *batch_space(DatagramBatch *batch, int socket) {
    if (batch->count == BATCH_DATAGRAMS || socket != batch->socket) batch_send(batch);
    batch->socket = socket;
    return batch->bytes[batch->count];
}

void batch_add(DatagramBatch *batch, Route route, size_t size) {
    batch->addresses[batch->count] =
        (struct sockaddr_in){AF_INET, htons(route.remote.port), {route.remote.ip}};
    write_source(describe(batch, batch->count++, size), route.local_ip);
}

static bool refill(DatagramBatch *batch, int socket) {
    // The kernel changed only those that it filled.
    unsigned stale = batch->parts[0].iov_base ? batch->count : BATCH_DATAGRAMS;
    for (unsigned i = 0; i < stale; i++)
        describe(batch, i, BATCH_DATAGRAM_BYTES);
    int received = recvmmsg(socket, batch->headers, BATCH_DATAGRAMS, MSG_DONTWAIT, NULL);
    batch->count = received > 0 ? (unsigned)received : 0;
    batch->next = 0;
    return received > 0;
}

bool batch_receive(DatagramBatch *batch, int socket, Datagram *datagram) {
    if (batch_is_drained(batch) && !refill(batch, socket)) return false;
    unsigned index = batch->next++;
    const struct mmsghdr *header = &batch->headers[index];
    const struct sockaddr_in *from = &batch->addresses[index];
    *datagram =
        (Datagram){{{from->sin_addr.s_addr, ntohs(from->sin_port)}, read_destination(&header->msg_hdr)},
                   batch->bytes[index],
                   header->msg_hdr.msg_flags & MSG_TRUNC ? 0 : header->msg_len};
    return true;
}
