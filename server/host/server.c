#include "host/server.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "host/report.h"
#include "host/ticker.h"
#include "net/enet_overrides.h"
#include "net/packet_pool.h"

static const int STOP_SIGNALS[] = {SIGINT, SIGTERM};

typedef struct {
    uv_loop_t loop;
    uv_signal_t signals[COUNT_OF(STOP_SIGNALS)];
    Ticker ticker;
    Gateway *gateway;
    Report report;
    uint64_t ticks_per_status;
    bool stopping;
} Server;

static void on_tick(void *context) {
    Server *server = context;
    uint64_t start = uv_hrtime();
    gateway_tick(server->gateway);
    report_tick(&server->report, uv_hrtime() - start);
    if (server->report.ticks == server->ticks_per_status) report_status(&server->report, server->gateway);
}

static void on_stop_signal(uv_signal_t *handle, int number) {
    Server *server = handle->data;
    if (server->stopping) return;
    server->stopping = true;
    log_line(server->report.log, "stopping on %s", number == SIGINT ? "SIGINT" : "SIGTERM");
    ticker_stop(&server->ticker);
    uv_stop(&server->loop);
}

static void announce(const Server *server, const Config *config) {
    UdpHost *socket = gateway_socket(server->gateway);
    udp_flush(socket); // which reads ENet's clock
    if (!enet_overrides_are_active())
        log_line(server->report.log,
                 "warning: this build uses ENet's own socket calls, which cost more, and its wall clock");
    char address[UDP_ADDRESS_TEXT_SIZE];
    udp_address_text(udp_host_address(socket), address);
    log_line(server->report.log, "listening on UDP %s: room for %u at %u Hz, %u triangles, level %s", address,
             config->room.size, config->room.tick_rate, config->level->mesh.triangle_count,
             config->level->source.name);
    if (udp_receive_buffer_bytes(socket) <
        UDP_SERVER_BUFFER_BYTES / 64 * (int)min_of(config->room.size / 4.0, 64))
        log_line(
            server->report.log,
            "warning: the system allows a receive buffer of only %d bytes; raise net.core.rmem_max to %d",
            udp_receive_buffer_bytes(socket), UDP_SERVER_BUFFER_BYTES);
}

static bool serve(Server *server, const Config *config) {
    if (uv_loop_init(&server->loop) != 0 ||
        !ticker_start(&server->ticker, &server->loop, config->room.tick_rate, on_tick, server)) {
        log_line(server->report.log, "cannot start the tick timer: %s", strerror(errno));
        return false;
    }
    for (size_t i = 0; i < COUNT_OF(STOP_SIGNALS); i++) {
        uv_signal_init(&server->loop, &server->signals[i]);
        server->signals[i].data = server;
        uv_signal_start(&server->signals[i], on_stop_signal, STOP_SIGNALS[i]);
    }
    announce(server, config);
    uv_run(&server->loop, UV_RUN_DEFAULT);
    report_totals(&server->report, server->gateway, server->ticker.ticks_skipped);

    // Closing a handle restores the default action, and a second Ctrl-C must not cut the farewell short.
    for (size_t i = 0; i < COUNT_OF(STOP_SIGNALS); i++) {
        uv_close((uv_handle_t *)&server->signals[i], NULL);
        signal(STOP_SIGNALS[i], SIG_IGN);
    }
    uv_run(&server->loop, UV_RUN_DEFAULT);
    uv_loop_close(&server->loop);
    return true;
}

static void explain_listen_failure(UdpAddress address, int cause) {
    char text[UDP_ADDRESS_TEXT_SIZE];
    udp_address_text(address, text);
    if (cause == EADDRINUSE)
        fprintf(stderr, "grapnel-server: UDP port %u is already in use (%s). Choose another with --port.\n",
                address.port, text);
    else
        fprintf(stderr, "grapnel-server: cannot listen on UDP %s: %s\n", text, strerror(cause));
}

int server_run(const Config *config) {
    signal(SIGPIPE, SIG_IGN);
    packet_pool_install();
    Server server = {.report.log = log_open(),
                     .ticks_per_status = (uint64_t)config->status_seconds * config->room.tick_rate};
    if (!server.report.log) {
        fputs("grapnel-server: cannot start the log's thread\n", stderr);
        return EXIT_FAILURE;
    }
    server.gateway = gateway_create(config->address, &config->room, report_gateway_log(&server.report));
    if (!server.gateway) explain_listen_failure(config->address, errno);
    bool served = server.gateway && serve(&server, config);
    gateway_destroy(server.gateway);
    if (served) log_line(server.report.log, "stopped");
    log_close(server.report.log);
    return served ? EXIT_SUCCESS : EXIT_FAILURE;
}
