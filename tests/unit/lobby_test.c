// Who gets in, and where, on a fake clock.
#include "support/check.h"

#include <arpa/inet.h>
#include <stdio.h>

#include "lobby/lobby.h"
#include "room/load_gauge.h"
#include "store/spent_tokens.h"

typedef struct {
    uv_loop_t loop;
    SigningKey key;
    AdmissionRules rules;
    Lobby *lobby;
    Now now;
} Door;

static Door *door_open(uint32_t rooms, uint32_t workers, uint32_t room_size) {
    static Door door;
    assert_true(sodium_init() >= 0);
    door = (Door){.key = signing_key_from_seed((uint8_t[KEY_BYTES]){1}),
                  .rules = {.connect.addresses = {3, {1, 4}}},
                  .now = {100, 1800000000}};
    uv_loop_init(&door.loop);
    Store *store;
    assert_int_equal(store_open(&door.loop, NULL, NULL, NULL, &store, &(Error){0}), DATABASE_OK);
    door.lobby =
        lobby_create((LobbyShape){rooms, workers, {room_size, 1}}, &door.rules, door.key.public_key, store);
    return &door;
}

static void door_close(Door *door) {
    store_close(door->lobby->store);
    uv_run(&door->loop, UV_RUN_DEFAULT);
    uv_loop_close(&door->loop);
    lobby_destroy(door->lobby);
}

static Caller caller_at(const char *address, const char *password) {
    return (Caller){.address = {inet_addr(address), 5000},
                    .credentials = credentials_from_secrets(NULL, password, "sesame")};
}

static Caller bearer(const SigningKey *issuer, const uint8_t *server_key, int64_t expires, const char *room) {
    Caller caller = caller_at("192.0.2.1", "");
    ConnectToken token = {expires, .player_id = "account-7"};
    randombytes_buf(token.nonce, sizeof token.nonce);
    memcpy(token.server_key, server_key, KEY_BYTES);
    snprintf(token.room, sizeof token.room, "%s", room);
    connect_token_write(&token, issuer, caller.hello.token);
    return caller;
}

static Member *admitted(Door *door, Caller caller) {
    Verdict verdict = lobby_judge(door->lobby, &caller, door->now);
    if (verdict.type != VERDICT_ADMIT)
        fail_msg("verdict %d: %s", verdict.type, close_reason_text(verdict.refusal));
    Member *member = roster_find(&door->lobby->roster, verdict.member);
    member->seated = true;
    randombytes_buf(member->resume_token, RESUME_TOKEN_BYTES);
    return member;
}

static uint32_t refusal(Door *door, Caller caller) {
    Verdict verdict = lobby_judge(door->lobby, &caller, door->now);
    assert_int_equal(verdict.type, VERDICT_REFUSE);
    return verdict.refusal;
}

TEST(guessing_is_slowed_for_the_guesser_alone) {
    Door *door = door_open(1, 1, 8);
    memcpy(door->rules.connect.password, "sesame", sizeof "sesame");
    assert_int_equal(refusal(door, caller_at("192.0.2.1", "")), CLOSE_PASSWORD_NEEDED);
    uint32_t answered = 0;
    for (int tenths = 0; tenths < 6000; tenths++, door->now.steady += 0.1)
        answered += refusal(door, caller_at("192.0.2.1", "guess")) == CLOSE_WRONG_PASSWORD;
    assert_in_range(answered, 54, 55); // five at once, and five in each of ten minutes
    refusal(door, caller_at("192.0.2.1", "guess"));
    assert_int_equal(refusal(door, caller_at("192.0.2.1", "sesame")), CLOSE_TOO_MANY_GUESSES);
    admitted(door, caller_at("192.0.2.2", "sesame"));
    door->now.steady += 13;
    admitted(door, caller_at("192.0.2.1", "sesame"));
    door_close(door);
}

TEST(a_token_is_good_once_on_one_server_until_it_expires) {
    Door *door = door_open(2, 1, 8);
    memcpy(door->rules.connect.password, "sesame", sizeof "sesame");
    SigningKey backend = signing_key_from_seed((uint8_t[KEY_BYTES]){2});
    const uint8_t *server = door->key.public_key;
    int64_t now = door->now.unix_seconds;
    Caller caller = bearer(&backend, server, now + 1, "2");
    assert_int_equal(refusal(door, caller), CLOSE_TOKEN_INVALID);
    door->rules.has_token_key = true;
    memcpy(door->rules.token_key, backend.public_key, KEY_BYTES);
    snprintf(caller.hello.room, sizeof caller.hello.room, "1");
    Member *member = admitted(door, caller);
    assert_true(member->room == 1 && strcmp(member->id, "account-7") == 0);
    assert_true(token_spend(store_reader(door->lobby->store), member->ticket.nonce, now + 1, now));
    assert_int_equal(lobby_judge(door->lobby, &caller, door->now).type, VERDICT_RESUME); // yet to play
    member->ticket.state = TICKET_NONE;
    assert_int_equal(refusal(door, caller), CLOSE_TOKEN_USED);
    memcpy(caller.hello.resume_token, member->resume_token, RESUME_TOKEN_BYTES);
    assert_int_equal(lobby_judge(door->lobby, &caller, door->now).type, VERDICT_RESUME);

    assert_int_equal(refusal(door, bearer(&backend, server, now, "")), CLOSE_TOKEN_EXPIRED);
    assert_int_equal(refusal(door, bearer(&backend, backend.public_key, now + 9, "")),
                     CLOSE_TOKEN_FOR_ANOTHER_SERVER);
    assert_int_equal(refusal(door, bearer(&backend, server, now + 9, "3")), CLOSE_NO_SUCH_ROOM);
    door->rules.require_token = true;
    assert_int_equal(refusal(door, caller_at("192.0.2.1", "sesame")), CLOSE_TOKEN_NEEDED);
    roster_remove(&door->lobby->roster, member, 0, CLOSE_LEFT);
    admitted(door, bearer(&door->key, server, now + 9, ""));
    door_close(door);
}

TEST(an_id_from_a_token_has_one_place) {
    Door *door = door_open(2, 1, 1);
    const uint8_t *key = door->key.public_key;
    uint32_t first = admitted(door, bearer(&door->key, key, INT32_MAX, "1"))->number;
    door->lobby->draining = true;
    Caller again = bearer(&door->key, key, INT32_MAX, ""),
           elsewhere = bearer(&door->key, key, INT32_MAX, "2");
    Verdict verdict = lobby_judge(door->lobby, &again, door->now);
    assert_true(verdict.type == VERDICT_RESUME && verdict.member == first);
    assert_int_equal(refusal(door, elsewhere), CLOSE_DRAINING);
    door->lobby->draining = false;
    verdict = lobby_judge(door->lobby, &elsewhere, door->now);
    assert_true(verdict.type == VERDICT_ADMIT && verdict.room == 1 && verdict.replaces == first);
    door_close(door);
}

TEST(guesses_through_a_proxy_are_limited_whatever_it_says_of_their_address) {
    Door *door = door_open(1, 1, 8);
    memcpy(door->rules.connect.password, "sesame", sizeof "sesame");
    Caller local = caller_at("127.0.0.1", "guess"), hearsay = local;
    hearsay.is_hearsay = true;
    uint32_t answered[2] = {0};
    for (hearsay.address.ip = 1; hearsay.address.ip <= 300; hearsay.address.ip++) {
        answered[0] += refusal(door, local) == CLOSE_WRONG_PASSWORD;
        answered[1] += refusal(door, hearsay) == CLOSE_WRONG_PASSWORD;
    }
    assert_true(answered[0] == 5 && answered[1] == 100);
    door_close(door);
}

TEST(a_token_is_not_spent_by_a_full_room_or_a_redirect) {
    Door *door = door_open(2, 2, 1);
    Caller caller = bearer(&door->key, door->key.public_key, INT32_MAX, "2"),
           other = caller_at("192.0.2.2", "");
    assert_int_equal(lobby_judge(door->lobby, &caller, door->now).type, VERDICT_REDIRECT);
    caller.link.worker = other.link.worker = 1;
    Member *first = admitted(door, other);
    assert_int_equal(refusal(door, caller), CLOSE_FULL);
    roster_remove(&door->lobby->roster, first, 0, CLOSE_LEFT);
    admitted(door, caller);
    door_close(door);
}

TEST(a_key_gives_a_lasting_id_that_a_ban_follows) {
    Door *door = door_open(1, 1, 8);
    Caller caller = caller_at("192.0.2.1", ""), moved = caller_at("198.51.100.1", "");
    caller.credentials = moved.credentials = credentials_from_secrets((uint8_t[KEY_BYTES]){9}, "", "");
    const Member *member = admitted(door, caller);
    assert_string_equal(admitted(door, moved)->id, member->id);
    assert_string_not_equal(admitted(door, caller_at("192.0.2.1", ""))->id, member->id);
    Ban ban = {0};
    memcpy(ban.player_id, member->id, sizeof ban.player_id);
    bans_impose(store_reader(door->lobby->store), &ban, 0);
    assert_int_equal(refusal(door, moved), CLOSE_BANNED);
    Caller returning = caller_at("203.0.113.1", "");
    memcpy(returning.hello.resume_token, member->resume_token, RESUME_TOKEN_BYTES);
    assert_int_equal(refusal(door, returning), CLOSE_BANNED);
    door_close(door);
}

TEST(an_address_has_limits_unless_it_is_exempt) {
    Door *door = door_open(1, 1, 8);
    Caller caller = caller_at("192.0.2.1", "");
    caller.link.transport = TRANSPORT_WEBSOCKET;
    for (int i = 0; i < 3; i++)
        admitted(door, caller);
    assert_int_equal(refusal(door, caller), CLOSE_TOO_MANY_CONNECTIONS);
    assert_int_equal(refusal(door, caller), CLOSE_TOO_MANY_ATTEMPTS);
    caller.exempt = true;
    admitted(door, caller);

    AddressRules *rules = &door->rules.connect.addresses;
    assert_true(address_list_parse(&rules->exempt, "10.1.0.0/16, 192.0.2.9", "list", &(Error){0}));
    assert_true(address_is_exempt(rules, inet_addr("10.1.200.3")) &&
                address_is_exempt(rules, inet_addr("192.0.2.9")) &&
                address_is_exempt(rules, inet_addr("127.3.0.1")));
    assert_false(address_is_exempt(rules, inet_addr("10.2.0.1")) ||
                 address_is_exempt(rules, inet_addr("192.0.2.8")));
    door_close(door);
}

TEST(a_resume_token_gives_no_second_place_and_no_way_past_a_limit) {
    Door *door = door_open(1, 1, 8);
    Caller caller = caller_at("192.0.2.1", ""), crowded = caller_at("192.0.2.2", "");
    memcpy(caller.hello.resume_token, admitted(door, caller)->resume_token, RESUME_TOKEN_BYTES);
    caller.hello.spectator = true;
    assert_int_equal(admitted(door, caller)->number, 2);
    for (int i = 0; i < 3; i++)
        admitted(door, crowded);
    memcpy(crowded.hello.resume_token, caller.hello.resume_token, RESUME_TOKEN_BYTES);
    assert_int_equal(refusal(door, crowded), CLOSE_TOO_MANY_CONNECTIONS);
    door_close(door);
}

TEST(a_crowd_of_addresses_does_not_wipe_out_a_debt) {
    static RateTable table;
    assert_true(sodium_init() >= 0);
    rate_table_init(&table);
    Rate rate = {0.01, 5};
    while (rate_table_take(&table, 1, rate, 10))
        continue;
    for (uint32_t ip = 2; ip < 50000; ip++)
        assert_true(rate_table_take(&table, ip, rate, 10));
    assert_false(rate_table_allows(&table, 1, rate, 10));
}

TEST(players_fill_one_room_after_another_with_one_redirect_at_most) {
    Door *door = door_open(6, 3, 4);
    for (uint32_t count = 0; count < 24; count++) {
        Caller caller = {.exempt = true};
        Verdict verdict = lobby_judge(door->lobby, &caller, door->now);
        caller.link.worker = verdict.room % 3;
        assert_int_equal(verdict.type == VERDICT_ADMIT ? verdict.room : admitted(door, caller)->room,
                         count / 4);
    }
    assert_int_equal(refusal(door, (Caller){.exempt = true}), CLOSE_FULL);
    admitted(door, (Caller){.exempt = true, .hello.spectator = true});
    door_close(door);
}

TEST(a_thread_takes_no_more_than_its_port_has_slots_for) {
    Door *door = door_open(ROOMS_MAX, 1, 1000);
    for (int i = 0; i < PLAYERS_MAX; i++)
        roster_add(&door->lobby->roster, &(Member){.room = (uint32_t)i % 5});
    assert_int_equal(refusal(door, (Caller){.exempt = true}), CLOSE_FULL);
    roster_remove(&door->lobby->roster, door->lobby->roster.members, 0, CLOSE_LEFT);
    admitted(door, (Caller){.exempt = true});
    door_close(door);
}

TEST(an_overloaded_thread_gets_nobody_new) {
    Door *door = door_open(2, 2, 8);
    Caller caller = caller_at("192.0.2.1", ""), returning = caller;
    memcpy(returning.hello.resume_token, admitted(door, caller)->resume_token, RESUME_TOKEN_BYTES);
    door->lobby->overloaded[0] = true;
    assert_int_equal(lobby_judge(door->lobby, &caller, door->now).room, 1);
    door->lobby->overloaded[1] = true;
    assert_int_equal(refusal(door, caller), CLOSE_OVERLOADED);
    assert_int_equal(lobby_judge(door->lobby, &returning, door->now).type, VERDICT_RESUME);
    door_close(door);
}

// Of a thread whose ticks take that long at the full snapshot rate, half of it for the snapshots.
static uint32_t halvings_after(LoadGauge *gauge, double seconds, double tick_seconds) {
    for (int tick = 0; tick < seconds * 60; tick++)
        load_gauge_note(gauge, tick_seconds * (0.5 + 0.5 / (1 << gauge->halvings)), 60);
    return gauge->halvings;
}

TEST(load_is_shed_before_ticks_run_late_and_not_for_one_long_tick) {
    LoadGauge gauge = {0};
    load_gauge_note(&gauge, 2, 60);
    assert_int_equal(halvings_after(&gauge, 10, 0.013), 0);
    assert_int_equal(halvings_after(&gauge, 1, 0.016), 1);
    assert_int_equal(halvings_after(&gauge, 30, 0.016), 1);
    assert_int_equal(halvings_after(&gauge, 1, 0.023), 2);
    assert_int_equal(halvings_after(&gauge, 7, 0.005), 0);
}

TEST(draining_admits_only_those_who_come_back) {
    Door *door = door_open(1, 1, 8);
    Caller caller = caller_at("192.0.2.1", "");
    const Member *member = admitted(door, caller);
    door->lobby->draining = true;
    assert_int_equal(refusal(door, caller), CLOSE_DRAINING);
    memcpy(caller.hello.resume_token, member->resume_token, RESUME_TOKEN_BYTES);
    assert_int_equal(lobby_judge(door->lobby, &caller, door->now).member, member->number);
    door_close(door);
}

TEST(every_reason_has_words_of_its_own) {
    for (uint32_t reason = 0; reason <= CLOSE_REASONS; reason++)
        for (uint32_t other = 0; other < reason; other++)
            assert_string_not_equal(close_reason_text(reason), close_reason_text(other));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(guessing_is_slowed_for_the_guesser_alone),
        cmocka_unit_test(a_token_is_good_once_on_one_server_until_it_expires),
        cmocka_unit_test(an_id_from_a_token_has_one_place),
        cmocka_unit_test(guesses_through_a_proxy_are_limited_whatever_it_says_of_their_address),
        cmocka_unit_test(a_token_is_not_spent_by_a_full_room_or_a_redirect),
        cmocka_unit_test(a_key_gives_a_lasting_id_that_a_ban_follows),
        cmocka_unit_test(an_address_has_limits_unless_it_is_exempt),
        cmocka_unit_test(a_resume_token_gives_no_second_place_and_no_way_past_a_limit),
        cmocka_unit_test(a_crowd_of_addresses_does_not_wipe_out_a_debt),
        cmocka_unit_test(players_fill_one_room_after_another_with_one_redirect_at_most),
        cmocka_unit_test(a_thread_takes_no_more_than_its_port_has_slots_for),
        cmocka_unit_test(an_overloaded_thread_gets_nobody_new),
        cmocka_unit_test(load_is_shed_before_ticks_run_late_and_not_for_one_long_tick),
        cmocka_unit_test(draining_admits_only_those_who_come_back),
        cmocka_unit_test(every_reason_has_words_of_its_own),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
