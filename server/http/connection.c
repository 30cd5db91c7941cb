#include "http/connection.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

void connection_collect(Connection *connection) {
    if (connection->open_handles || connection->stage == STAGE_HANDLING) return;
    if (connection->reply.release) connection->reply.release(&connection->reply.body);
    if (connection->reply.let_go) connection->reply.let_go(connection->reply.owner);
    if (connection->reply.file) close(connection->reply.file);
    bytes_free(&connection->slice);
    bytes_free(&connection->reply_head);
    bytes_free(&connection->body);
    free(connection);
}

static void on_handle_closed(uv_handle_t *handle) {
    Connection *connection = handle->data;
    connection->open_handles--;
    connection_collect(connection);
}

void connection_close_tcp(Connection *connection) {
    uv_handle_t *handle = (uv_handle_t *)&connection->tcp;
    if (!uv_is_closing(handle)) uv_close(handle, on_handle_closed);
}

void connection_drop(Connection *connection) {
    HttpServer *server = connection->server;
    if (!server) return;
    connection->server = NULL;
    *(connection->newer ? &connection->newer->older : &server->newest) = connection->older;
    if (connection->older) connection->older->newer = connection->newer;
    server->connection_count--;
    if (connection->lws) {
        lws_set_opaque_user_data(connection->lws, NULL);
        lws_set_timeout(connection->lws, PENDING_TIMEOUT_USER_OK, LWS_TO_KILL_SYNC);
        connection->lws = NULL;
    }
    if (connection->socket) connection->destroy_socket(connection->socket);
    connection_close_tcp(connection);
    uv_close((uv_handle_t *)&connection->timer, on_handle_closed);
}

static void on_deadline(uv_timer_t *timer) {
    connection_drop(timer->data);
}

void connection_set_deadline(Connection *connection, uint64_t milliseconds) {
    uv_timer_start(&connection->timer, on_deadline, milliseconds, 0);
}

void connection_park(Connection *connection) {
    if (connection->lws) lws_rx_flow_control(connection->lws, 0);
}

Connection *connection_accept(HttpServer *server) {
    Connection *connection = calloc(1, sizeof *connection);
    if (!connection) return NULL;
    *connection = (Connection){.server = server, .older = server->newest, .open_handles = 2};
    if (server->newest) server->newest->newer = connection;
    server->newest = connection;
    server->connection_count++;
    uv_tcp_init(server->listener.loop, &connection->tcp);
    uv_timer_init(server->listener.loop, &connection->timer);
    connection->tcp.data = connection->timer.data = connection;
    connection_set_deadline(connection, HTTP_DEADLINE_MS);

    struct sockaddr_in peer;
    if (uv_accept((uv_stream_t *)&server->listener, (uv_stream_t *)&connection->tcp) != 0 ||
        uv_tcp_getpeername(&connection->tcp, (struct sockaddr *)&peer, &(int){sizeof peer}) != 0) {
        connection_drop(connection);
        return NULL;
    }
    connection->head.peer = peer.sin_addr.s_addr;
    uv_tcp_nodelay(&connection->tcp, true);
    return connection;
}

bool connection_adopt(Connection *connection) {
    uv_os_fd_t own = -1;
    uv_fileno((uv_handle_t *)&connection->tcp, &own);
    lws_adopt_desc_t adoption = {.vh = connection->server->vhost,
                                 .type = LWS_ADOPT_SOCKET | LWS_ADOPT_HTTP | LWS_ADOPT_ALLOW_SSL,
                                 .fd.sockfd = fcntl(own, F_DUPFD_CLOEXEC, 0)};
    if (adoption.fd.sockfd >= 0) connection->lws = lws_adopt_descriptor_vhost_via_info(&adoption);
    // Not before: a TLS handshake can fail inside that call, and its last event comes after we are freed.
    if (connection->lws) lws_set_opaque_user_data(connection->lws, connection);
    return connection->lws != NULL;
}
