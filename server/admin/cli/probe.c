// Asks a game port what it is, as a server browser would.
#include <errno.h>
#include <netinet/in.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <uv.h>

#include "a2s.h"
#include "admin/cli/api_client.h"
#include "transport/udp_host.h"

enum { GAME_PORT_DEFAULT = 7777, ATTEMPTS = 6, ATTEMPT_MS = 500 };

static int resolve(Command *command, UdpAddress *address) {
    const char *text = command->words[0], *colon = strchr(text, ':');
    char host[256], *end = "";
    snprintf(host, sizeof host, "%.*s", (int)strcspn(text, ":"), text);
    long port = colon ? strtol(colon + 1, &end, 10) : GAME_PORT_DEFAULT;
    if (!*host || *end || port < 1 || port > UINT16_MAX)
        return COMMAND_FAIL(command, EXIT_BAD_INPUT,
                            "expected HOST:PORT, such as 127.0.0.1:7777, found \"%s\"", text);
    if (!udp_resolve(host, (uint16_t)port, address))
        return COMMAND_FAIL(command, EXIT_FAILURE, "no host called \"%s\" has an IPv4 address", host);
    return EXIT_SUCCESS;
}

// The size of the answer, 0 after silence, or -1 with errno set.
static ssize_t ask(int udp, A2sRequest request, uint8_t bytes[A2S_BYTES_MAX]) {
    Stream writer = stream_writer(bytes, A2S_BYTES_MAX);
    a2s_request_serialize(&writer, &request);
    if (send(udp, bytes, stream_bytes_used(&writer), 0) < 0) return -1;
    return poll(&(struct pollfd){udp, POLLIN}, 1, ATTEMPT_MS) == 1
               ? recv(udp, bytes, A2S_BYTES_MAX, MSG_DONTWAIT)
               : 0;
}

static int print_info(const Command *command, const A2sInfo *info, double round_trip_ms) {
    if (!command->json)
        return api_report(command, "%s is \"%s\", version %s: level %s, %u of %u players, %s, %.0f ms.",
                          command->words[0], info->name, info->version, info->map, info->players - info->bots,
                          info->players_max, info->has_password ? "password needed" : "no password",
                          round_trip_ms);
    JsonWriter writer = {stdout};
    json_open_object(&writer, NULL);
    json_put_text(&writer, "name", info->name);
    json_put_text(&writer, "version", info->version);
    json_put_text(&writer, "level", info->map);
    json_put_integer(&writer, "players", info->players - info->bots);
    json_put_integer(&writer, "bots", info->bots);
    json_put_integer(&writer, "capacity", info->players_max);
    json_put_bool(&writer, "password", info->has_password);
    json_put_number(&writer, "round_trip_ms", round(round_trip_ms * 10) / 10);
    json_close_object(&writer);
    return EXIT_SUCCESS;
}

static int converse(Command *command, int udp) {
    const char *name = command->words[0];
    A2sRequest request = {A2S_INFO};
    bool heard = false;
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        uint8_t bytes[A2S_BYTES_MAX];
        uint64_t asked_ns = uv_hrtime();
        ssize_t size = ask(udp, request, bytes);
        if (size < 0)
            return COMMAND_FAIL(command, EXIT_FAILURE, "%s: %s", name,
                                errno == ECONNREFUSED ? "nothing listens on that UDP port" : strerror(errno));
        heard |= size > 0;
        Stream as_challenge = stream_reader(bytes, (size_t)size), as_info = as_challenge;
        uint32_t challenge = a2s_challenge_serialize(&as_challenge, 0);
        if (!as_challenge.failed) request.challenge = challenge;
        A2sInfo info = {0};
        a2s_info_serialize(&as_info, &info);
        if (!as_info.failed) return print_info(command, &info, (double)(uv_hrtime() - asked_ns) / 1e6);
    }
    if (heard) return COMMAND_FAIL(command, EXIT_FAILURE, "%s answers, but not as a game server does", name);
    return COMMAND_FAIL(command, EXIT_FAILURE,
                        "%s: no answer in %d s. The server is down, or a firewall drops UDP to that port",
                        name, ATTEMPTS * ATTEMPT_MS / 1000);
}

int command_probe(Command *command) {
    UdpAddress address;
    int status = resolve(command, &address);
    if (status) return status;
    int udp = socket(AF_INET, SOCK_DGRAM, 0);
    struct sockaddr_in server = {AF_INET, htons(address.port), {address.ip}};
    status = udp >= 0 && connect(udp, (struct sockaddr *)&server, sizeof server) == 0
                 ? converse(command, udp)
                 : COMMAND_FAIL(command, EXIT_FAILURE, "%s: %s", command->words[0], strerror(errno));
    if (udp >= 0) close(udp);
    return status;
}
