// A client with no server: the same game as online, from a compiled level.
#include "support/stage.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/file.h"
#include "level_file.h"
#include "offline.h"
#include "support/process.h"
#include "support/scratch.h"

#define SAMPLE SOURCE_DIR "/tests/samples/compiled_format_1.gnlevel"

static Bytes contents_of(const char *path) {
    Bytes bytes;
    assert_true(file_read(path, MEBIBYTE, &bytes, &(Error){0}));
    return bytes;
}

static gn_client *open_file(const char *path) {
    Bytes bytes = contents_of(path);
    gn_client *client = gn_client_create_offline((const uint8_t *)bytes.data, bytes.size, NULL);
    bytes_free(&bytes);
    assert_string_equal(gn_client_status_text(client), "");
    assert_int_equal(gn_client_state(client), GN_STATE_PLAYING);
    gn_event first = {sizeof first};
    assert_true(gn_client_poll_event(client, &first));
    assert_string_equal(first.type, "level_changed");
    return client;
}

static gn_client *compile_and_open(const char *level_and_flags) {
    const char *path = scratch_path("compiled.gnlevel");
    assert_int_equal(process_wait(process_start("grapnel-sim compile %s %s", level_and_flags, path)), 0);
    return open_file(path);
}

static gn_body body_of(const gn_client *client, gn_id id) {
    gn_body body = {sizeof body};
    assert_true(gn_client_get_body(client, id, &body));
    return body;
}

static Vec3 vec3_of(gn_vec3 v) {
    return vec3(v.x, v.y, v.z);
}

// An offline client that is given, tick by tick, the controls that a server took from its only player.
typedef struct {
    gn_client *client;
    uint32_t moving[KINDS_MAX]; // ticks on which a body of that kind was compared while it moved
    uint32_t online_events[EVENT_TYPES_MAX], offline_events[EVENT_TYPES_MAX];
} Shadow;

static void count_events(gn_client *client, uint32_t counts[EVENT_TYPES_MAX]) {
    for (gn_event event = {sizeof event}; gn_client_poll_event(client, &event);)
        for (uint32_t type = 0; type < stock_ruleset()->event_count; type++)
            counts[type] += strcmp(strcmp(event.type, "cue") == 0 ? event.name : event.type,
                                   stock_ruleset()->events[type]->name) == 0;
}

static void give_controls(gn_client *client, const Input *input) {
    gn_controls controls = {sizeof controls,
                            .yaw = input->aim.yaw / (double)AIM_STEPS,
                            .pitch = input->aim.pitch / (double)AIM_STEPS,
                            .move_right = axis_to_real(input->move[0]),
                            .move_forward = axis_to_real(input->move[1]),
                            .stick_pitch = axis_to_real(input->stick[0]),
                            .stick_yaw = axis_to_real(input->stick[1]),
                            .stick_roll = axis_to_real(input->stick[2]),
                            .throttle = axis_to_real(input->throttle),
                            .brake = axis_to_real(input->brake)};
    const uint32_t steps[] = {input->held & ~input->pressed, input->held | input->pressed, input->held};
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        controls.buttons = steps[i];
        gn_client_set_controls(client, &controls);
    }
}

static Entity placed(const World *world, const Entity *entity) {
    const EntityKind *kind = world_kind_of(world, entity);
    return kind->at ? kind->at(world, entity, world_moment(world, 0)) : *entity;
}

static void assert_same_bodies(Shadow *shadow, const World *online, uint32_t kind) {
    const World *offline = room_world(((const Offline *)shadow->client->stand_in)->room);
    size_t count = 0;
    bool moving = false;
    FOR_EACH_ENTITY (theirs, online, kind) {
        const Entity *ours = NULL;
        // A room has more slots for shots, so their ids differ.
        FOR_EACH_ENTITY (entity, offline, kind) {
            if (kind == KIND_BULLET ? entity->born == theirs->born : entity->id == theirs->id) ours = entity;
        }
        assert_non_null(ours);
        Entity got = placed(offline, ours), wanted = placed(online, theirs);
        assert_memory_equal(&got.position, &wanted.position, sizeof(Vec3));
        assert_memory_equal(&got.velocity, &wanted.velocity, sizeof(Vec3));
        // A client numbers its own shots itself.
        if (kind != KIND_BULLET) assert_int_equal(body_of(shadow->client, ours->id).kind, kind);
        moving |= !vec3_is_zero(got.velocity);
        count++;
    }
    assert_int_equal(gn_client_list(shadow->client, kind, NULL, 0), count);
    shadow->moving[kind] += moving;
}

static void follow(FakeMatch *match) {
    Shadow *shadow = match->data;
    const World *online = match->world;
    give_controls(shadow->client, &match->room->inputs[0]);
    gn_client_update(shadow->client, ((double)online->tick - 1.5) / online->tick_rate);
    count_events(shadow->client, shadow->offline_events);
    for (const Event *event = online->events; event < online->events + online->event_count; event++)
        shadow->online_events[event_index(event->type)] +=
            event->actor || id_kind(event->subject) == KIND_PLAYER || event->type->is_public;
    // The online player joined a few ticks later, and must first land.
    for (uint32_t kind = KIND_PLAYER; kind < online->kind_count && online->tick > 2 * online->tick_rate;
         kind++)
        assert_same_bodies(shadow, online, kind);
}

// A bot that is alone has nobody to fight.
static void shoot_all_round(Guest *guest) {
    double now = guest->match->now;
    uint32_t buttons = fmod(now, 3) < 2 ? GN_BUTTON_FIRE : GN_BUTTON_THROW;
    guest->controls = (gn_controls){sizeof(gn_controls), buttons, 23 * now, -3, 0, 0.5};
}

static void shadow_a_bot(Shadow *shadow, const char *level, Behavior behavior) {
    FakeMatch *match = fake_match_open(level, NULL, 5);
    shadow->client = compile_and_open(level);
    assert_int_equal(gn_client_level_hash(shadow->client), match->compiled.hash);
    gn_client_update(shadow->client, 0);
    match->data = shadow;
    match->after_tick = follow;
    Guest *guest = fake_match_join(match, link_of(40, 0, 0), NULL);
    fake_match_run(match, 3);
    if (behavior == BEHAVIOR_FIGHT)
        match->after_frame = shoot_all_round;
    else
        guest->bot = bot_create(guest->client, behavior, &(Playbook){0}, 1);
    fake_match_run(match, 40);
    gn_client_destroy(shadow->client);
    fake_match_destroy(match);
}

TEST(the_same_controls_give_the_servers_motion_and_events_bit_for_bit) {
    Shadow shadow = {0};
    shadow_a_bot(&shadow, "city", BEHAVIOR_SWING);
    shadow_a_bot(&shadow, "playground", BEHAVIOR_RIDE);
    shadow_a_bot(&shadow, "playground", BEHAVIOR_CRATE);
    shadow_a_bot(&shadow, "playground", BEHAVIOR_FIGHT);
    shadow_a_bot(&shadow, "skies", BEHAVIOR_FLY);
    assert_memory_equal(shadow.offline_events, shadow.online_events, sizeof shadow.online_events);
    for (uint32_t kind = KIND_PLAYER; kind <= KIND_BULLET; kind++)
        assert_in_range(shadow.moving[kind], 30, UINT32_MAX);
    const EventType *wanted[] = {&EVENT_HOOK_ATTACHED, &EVENT_BULLET_HIT, &EVENT_AIRCRAFT_BOARDED,
                                 &EVENT_BOOMERANG_THROWN};
    for (size_t i = 0; i < COUNT_OF(wanted); i++)
        assert_in_range(shadow.offline_events[event_index(wanted[i])], 1, UINT32_MAX);
}

static const char *const GALLOWS = "{\"name\": \"gallows\", \"tuning\": {\"gravity\": 12.5},"
                                   " \"boxes\": [{\"position\": [0, 59.5, 0], \"size\": [2, 1, 2]},"
                                   "  {\"position\": [0, 70.5, -30], \"size\": [4, 1, 4]},"
                                   "  {\"position\": [0, -50, 0], \"size\": [1, 1, 1]}],"
                                   " \"spawns\": [{\"position\": [0, 61, 0]}]}";

// Runs frames at 144 Hz. Returns the worst gap between a frame's step and what its velocity promised.
static double hold(gn_client *client, double *now, uint32_t buttons, double forward, double seconds) {
    gn_client_set_controls(client, &(gn_controls){sizeof(gn_controls), buttons, 0, 17, 0, forward});
    double worst = 0;
    for (int frame = 0; frame < seconds * 144; frame++) {
        gn_body before = body_of(client, gn_client_player_id(client));
        gn_client_update(client, *now += 1.0 / 144);
        gn_body after = body_of(client, before.id);
        Vec3 promised = vec3_scale(vec3_add(vec3_of(before.velocity), vec3_of(after.velocity)), 0.5 / 144);
        Vec3 step = vec3_sub(vec3_of(after.position), vec3_of(before.position));
        worst = max_of(worst, vec3_distance(step, promised));
    }
    return worst;
}

TEST(a_swing_is_drawn_evenly_between_ticks_with_its_rope) {
    gn_client *client = compile_and_open(scratch_text("gallows.json", GALLOWS));
    double now = 1e6;
    hold(client, &now, 0, 0, 1);
    gn_hit hit = {sizeof hit};
    assert_true(gn_client_find_hook(client, 0, 17, &hit));
    hold(client, &now, GN_BUTTON_HOOK | GN_BUTTON_REEL_IN, 1, 0.8);
    hold(client, &now, GN_BUTTON_HOOK, 0, 1);
    assert_between(hold(client, &now, GN_BUTTON_HOOK, 0, 2), 0, 0.003);
    gn_rope rope = {sizeof rope};
    assert_true(gn_client_get_rope(client, gn_client_player_id(client), 0, &rope));
    assert_vec3_near(vec3_of(rope.points[0]), vec3_of(hit.point), 0.02);
    gn_stats stats = {sizeof stats};
    gn_client_get_stats(client, &stats);
    assert_int_equal(stats.hooks_accepted, 1);
    assert_between(stats.distance, 30, 100);
    gn_client_destroy(client);
}

static uint64_t ticks_after(gn_client *client, double now) {
    gn_client_update(client, now);
    gn_stats stats = {sizeof stats};
    gn_client_get_stats(client, &stats);
    return stats.ticks;
}

TEST(the_game_follows_the_callers_clock_and_never_times_out) {
    gn_client *client = compile_and_open("playground --tick-rate 128");
    assert_int_equal(ticks_after(client, 500), 0);
    assert_int_equal(ticks_after(client, 500.125), 16);
    assert_between(gn_client_next_update(client), 500.125, 500.125 + 1.0 / 128);
    assert_int_equal(ticks_after(client, 500.125), 16);
    assert_int_equal(ticks_after(client, 3), 16);
    assert_int_equal(ticks_after(client, NAN), 16);
    assert_int_equal(ticks_after(client, 4000), 16 + 32);
    assert_int_equal(gn_client_state(client), GN_STATE_PLAYING);
    gn_client_destroy(client);
}

TEST(the_stored_sample_opens_with_its_tuning) {
    gn_client *client = open_file(SAMPLE);
    assert_string_equal(gn_client_level_name(client), "gallows");
    assert_near(gn_client_tuning(client, "gravity"), 12.5, 0);
    assert_int_equal(gn_client_get_triangles(client, 0, 0, NULL, NULL, 0), 36);
    assert_vec3_near(vec3_of(body_of(client, gn_client_player_id(client)).position), vec3(0, 61, 0), 0.002);
    gn_client_destroy(client);
}

TEST(the_player_has_a_name_and_hears_their_own_chat) {
    Bytes level = contents_of(SAMPLE);
    gn_client_options options = {sizeof options, .name = "Ada"};
    gn_client *client = gn_client_create_offline((const uint8_t *)level.data, level.size, &options);
    assert_string_equal(gn_client_player_name(client, gn_client_player_id(client)), "Ada");
    gn_event event = {sizeof event};
    assert_true(gn_client_say(client, "anyone?"));
    gn_client_update(client, 0);
    while (gn_client_poll_event(client, &event) && strcmp(event.type, "chat") != 0)
        continue;
    assert_string_equal(event.text, "anyone?");
    assert_string_equal(event.name, "Ada");
    gn_client_destroy(client);

    options.spectator = true;
    client = gn_client_create_offline((const uint8_t *)level.data, level.size, &options);
    assert_contains(gn_client_status_text(client), "nobody to watch");
    gn_client_destroy(client);
    bytes_free(&level);
}

static void assert_refused(const void *bytes, size_t size, const char *why) {
    gn_client *client = gn_client_create_offline(bytes, size, NULL);
    gn_client_update(client, 1);
    assert_int_equal(gn_client_state(client), GN_STATE_CLOSED);
    assert_int_equal(gn_client_close_reason(client), GN_CLOSE_CANNOT_OPEN);
    assert_contains(gn_client_status_text(client), why);
    assert_int_equal(gn_client_player_id(client), 0);
    gn_client_destroy(client);
}

static void assert_refused_when_sealed(LevelFile file, const char *why) {
    size_t size;
    uint8_t *bytes = level_file_write(&file, &size);
    assert_refused(bytes, size, why);
    free(bytes);
}

TEST(a_bad_file_closes_the_client_and_says_why) {
    assert_refused(NULL, 100, "not an offline level");
    assert_refused(GALLOWS, strlen(GALLOWS), "grapnel-sim compile makes one");
    Bytes good = contents_of(SAMPLE);
    for (size_t at = 10; at < good.size; at++) {
        assert_refused(good.data, at, "cut short");
        good.data[at] ^= 4;
        assert_refused(good.data, good.size, "damaged");
        good.data[at] ^= 4;
    }
    LevelFile file;
    assert_null(level_file_open(&file, (const uint8_t *)good.data, good.size));
    assert_null(level_file_read(&file, stock_ruleset()));
    for (file.level_size--; file.level_size > 0; file.level_size /= 2)
        assert_refused_when_sealed(file, "damaged");
    good.data[8] = LEVEL_FILE_FORMAT + 1;
    assert_refused(good.data, good.size, "newer format");
    bytes_free(&good);
}

static void assert_compile_fails(int status, const char *arguments, const char *path, const char *why) {
    Process *sim = process_start("grapnel-sim compile %s %s", arguments, path);
    assert_int_equal(process_wait(sim), status);
    assert_contains(sim->err, why);
}

TEST(compile_names_what_is_wrong_and_overwrites_no_source) {
    const char *source = scratch_text("source.json", GALLOWS), *out = scratch_path("never.gnlevel");
    assert_compile_fails(2, "city", source, "may be a level's source");
    assert_compile_fails(2, "city", "", "the file to write");
    assert_compile_fails(2, "cty", out, "city");
    assert_compile_fails(2, "city --tick-rate 5", out, "20 to 128");
    assert_compile_fails(2, scratch_text("empty.json", "{}"), out, "spawn");
    assert_compile_fails(2, "city", "/no/such/folder/a.gnlevel", "cannot write");
    assert_compile_fails(1, "city", "/dev/full", "No space");
    assert_int_not_equal(access(out, F_OK), 0);
    Bytes kept = contents_of(source);
    assert_string_equal(kept.data, GALLOWS);
    bytes_free(&kept);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_same_controls_give_the_servers_motion_and_events_bit_for_bit),
        cmocka_unit_test(a_swing_is_drawn_evenly_between_ticks_with_its_rope),
        cmocka_unit_test(the_game_follows_the_callers_clock_and_never_times_out),
        cmocka_unit_test(the_stored_sample_opens_with_its_tuning),
        cmocka_unit_test(the_player_has_a_name_and_hears_their_own_chat),
        cmocka_unit_test(a_bad_file_closes_the_client_and_says_why),
        cmocka_unit_test(compile_names_what_is_wrong_and_overwrites_no_source),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
