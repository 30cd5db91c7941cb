#include "http/tcp_counts.h"

#include <linux/tcp.h>
#include <netinet/in.h>
#include <sys/socket.h>

TcpCounts tcp_counts(int socket) {
    struct tcp_info info = {0};
    getsockopt(socket, IPPROTO_TCP, TCP_INFO, &info, &(socklen_t){sizeof info});
    return (TcpCounts){info.tcpi_bytes_received, info.tcpi_bytes_acked, info.tcpi_data_segs_out,
                       info.tcpi_total_retrans, info.tcpi_rtt / 1e6};
}
