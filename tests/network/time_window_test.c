// How far into the past or the future an input, a view or a baseline may reach.
#include "support/stage.h"

#include "fake/network.h"
#include "support/whole_view.h"

static FakeMatch *open_wall(const RoomOptions *options, double round_trip_ms) {
    LevelSource source = {0};
    source_add_floor(&source);
    source_add_box(&source, vec3(0, 15, 20), vec3(60, 30, 4));
    stage_spawn(&source, VEC3_ZERO);
    FakeMatch *match = stage_open(&source, options, link_of(round_trip_ms, 0, 0), 1);
    guest_aim_at(match->guests, vec3(0, 20, 18));
    return match;
}

// Once, beside an honest packet: a release, stamped that many ticks after the snapshot that it acknowledges.
static uint32_t add_a_release(Guest *guest, const uint8_t *bytes, size_t size) {
    InputPacket packet = {0};
    Stream stream = stream_reader(bytes, size);
    input_packet_serialize(&stream, &packet);
    packet.newest_tick = packet.snapshot_tick + (uint32_t) * (const int *)guest->data;
    packet.count = 1;
    packet.inputs[0] = (Input){0};
    guest->match->filter_up = NULL;
    guest_forge(guest, &packet);
    return 1;
}

TEST(a_release_stamped_outside_the_window_is_refused_and_the_rope_holds) {
    int leads[] = {-INPUT_WINDOW_TICKS - 1, -150, LEAD_TICKS_MAX + 1, 100000};
    for (size_t i = 0; i < COUNT_OF(leads); i++) {
        FakeMatch *match = open_wall(NULL, 50);
        Guest *guest = match->guests;
        stage_hold(guest, GN_BUTTON_HOOK, 0, 3);
        guest->data = &leads[i];
        match->filter_up = add_a_release;
        stage_hold(guest, GN_BUTTON_HOOK, 0, 3);
        assert_true(ropes_of(guest_player(guest))[0].attached);
        assert_int_equal(guest->wire->seat->conduct.counts[REASON_BAD_RELEASE], 1);
        assert_int_equal(guest_take_events(guest, "hook_refused", "bad_release"), 1);
        assert_uncorrected(guest);
        fake_match_destroy(match);
    }
}

static uint32_t claim_a_view_400_ms_old(Guest *guest, const uint8_t *bytes, size_t size) {
    InputPacket packet = {0};
    Stream stream = stream_reader(bytes, size);
    input_packet_serialize(&stream, &packet);
    for (uint32_t i = 0; i < packet.count; i++)
        packet.inputs[i].view_lag = (uint16_t)(24 * LAG_STEPS);
    guest_forge(guest, &packet);
    return 0;
}

TEST(the_rooms_cap_bounds_a_view_that_a_slow_link_would_explain) {
    const double caps[] = {0, 0.1, 0.35, 0.5};
    for (size_t i = 0; i < COUNT_OF(caps); i++) {
        RoomOptions options = fake_room_options();
        options.rewind_seconds_max = caps[i];
        FakeMatch *match = open_wall(&options, 400);
        match->filter_up = claim_a_view_400_ms_old;
        fake_match_run(match, 2);
        assert_near(match->room->inputs[0].view_lag / 60.0 / LAG_STEPS, min_of(caps[i], 0.4), 1e-9);
        fake_match_destroy(match);
    }
}

TEST(a_claim_older_than_the_history_is_judged_in_the_present) {
    static InputBuffer buffer;
    static Claim claims[INPUTS_KEPT][HANDS];
    Reserve reserve = {(uint8_t *)claims, 0, sizeof claims};
    const Input hook = {.held = BUTTON_HOOK, .pressed = BUTTON_HOOK, .claims = {{.made = true}}};
    for (uint32_t late = 20; late <= 22; late++) {
        Input taken;
        input_buffer_reset(&buffer, &reserve, 100 + late, (Aim){0});
        assert_int_equal(input_buffer_put(&buffer, 100, &hook, 21), ARRIVAL_LATE);
        input_buffer_take(&buffer, &(World){stock_ruleset(), .tick_rate = 60}, 0, &taken);
        assert_int_equal(taken.pressed, BUTTON_HOOK);
        assert_true(taken.claims[0].made);
        assert_int_equal(taken.claims[0].late_ticks, late <= 21 ? late : CLAIM_ADRIFT);
    }
}

// Whether a client takes a snapshot with one record: of a player, as a change since the tick before.
static bool takes_a_change_of(uint32_t index) {
    FakeMatch *match = open_wall(NULL, 0);
    stage_hold(match->guests, 0, 1, 0.5);
    Match *client = match->guests->client->match;
    const KindSchema *kind = &client->schema.kinds[KIND_PLAYER];
    int32_t base[VIEW_VALUES_MAX] = {0}, view[VIEW_VALUES_MAX] = {0};
    uint8_t bytes[SNAPSHOT_BYTES_MAX] = {0};
    Stream stream = stream_writer(bytes, sizeof bytes);
    snapshot_header_serialize(&stream, &(SnapshotHeader){.tick = (uint32_t)client->replica.newest_tick + 1});
    stream_bool(&stream, false); // no events
    stream_bool(&stream, false); // no cues
    record_header_serialize(&stream, &client->schema, &(RecordHeader){kind->first_slot + index, 1},
                            RECORD_START);
    // With a generation, it would be well formed to a client that made do without the baseline.
    if (!replica_newest(&client->replica, KIND_PLAYER, index)) stream_bits(&stream, 1, ID_GENERATION_BITS);
    view_delta_serialize(&stream, kind, base, 1, view);
    record_list_end(&stream);
    bool taken = match_receive_snapshot(client, bytes, sizeof bytes, match->guests->clock);
    assert_int_equal(replica_newest(&client->replica, KIND_PLAYER, index)->id != 0, taken);
    fake_match_destroy(match);
    return taken;
}

TEST(a_record_against_a_baseline_that_the_client_never_had_is_malformed) {
    assert_true(takes_a_change_of(0));
    assert_false(takes_a_change_of(1));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_release_stamped_outside_the_window_is_refused_and_the_rope_holds),
        cmocka_unit_test(the_rooms_cap_bounds_a_view_that_a_slow_link_would_explain),
        cmocka_unit_test(a_claim_older_than_the_history_is_judged_in_the_present),
        cmocka_unit_test(a_record_against_a_baseline_that_the_client_never_had_is_malformed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
