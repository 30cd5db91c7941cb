// A worker's port and one caller in one thread, on loopback and a fake clock.
#include "support/check.h"

#include <netinet/in.h>

#include "net/enet_overrides.h"
#include "net/gateway.h"
#include "transport/goodbye.h"

// ENet keeps its own socket calls here, since the batched ones serve one host to a thread.
void enet_overrides_flush(void) {
}

uint32_t enet_overrides_called_ip(void) {
    return 0;
}

void enet_overrides_send_to_peer_from(UdpPeer *peer, uint32_t ip) {
    (void)peer, (void)ip;
}

void enet_overrides_reply_from(uint32_t ip) {
    (void)ip;
}

static void count_refusal(void *context, UdpAddress address, CloseReason reason) {
    (void)address;
    (void)reason;
    ++*(int *)context;
}

// Returns the caller's last event, and leaves `last` if there is none.
static UdpEvent exchange(Gateway *gateway, UdpHost *caller, double now, UdpEvent last) {
    for (int round = 0; round < 8; round++) {
        for (UdpEvent event; udp_poll(caller, &event);) {
            static uint8_t kept[ANSWER_BYTES];
            last = event;
            if (event.type == UDP_MESSAGE) last.bytes = memcpy(kept, event.bytes, event.size);
        }
        udp_flush(caller);
        gateway_receive(gateway, now);
        gateway_flush(gateway);
    }
    return last;
}

TEST(a_caller_has_fifteen_seconds_in_all_to_log_in) {
    assert_true(sodium_init() >= 0);
    SigningKey key = signing_key_from_seed((uint8_t[KEY_BYTES]){1});
    int refusals = 0;
    ConnectRules rules = {0};
    Gateway *gateway = gateway_create(
        &(GatewayOptions){{&refusals, .refused = count_refusal}, {htonl(INADDR_LOOPBACK)}, 1, &key, &rules});
    assert_non_null(gateway);
    UdpPeer *peer;
    UdpHost *caller = udp_connect(udp_host_address(gateway_socket(gateway)), &peer);
    UdpEvent last = exchange(gateway, caller, 100, (UdpEvent){UDP_CLOSED});
    assert_int_equal(last.type, UDP_CONNECTED);

    Offer offer; // a step forward earns no more time
    offer_make(&offer, SUITE_CHACHA20_POLY1305, "");
    udp_send(peer, NULL, CHANNEL_RELIABLE, offer.message, OFFER_BYTES);
    last = exchange(gateway, caller, 114.99, last);
    assert_int_equal(last.type, UDP_MESSAGE);
    assert_int_equal(refusals, 0);
    Cipher cipher;
    assert_true(offer_take_answer(&offer, last.bytes, last.size, &cipher, &(KeyExchange){0}, key.public_key));

    last = exchange(gateway, caller, 115, last);
    uint32_t reason = 0;
    const uint8_t *goodbye = cipher_open(&cipher, last.channel, last.bytes, &last.size);
    assert_true(goodbye && goodbye_read(goodbye, last.size, &reason));
    assert_int_equal(reason, CLOSE_TOO_SLOW);
    assert_int_equal(refusals, 1);
    udp_host_destroy(caller);
    gateway_destroy(gateway);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_caller_has_fifteen_seconds_in_all_to_log_in),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
