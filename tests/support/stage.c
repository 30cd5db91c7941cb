#include "support/stage.h"

void stage_spawn(LevelSource *source, Vec3 feet) {
    source_place(source, NULL, vec3_add(feet, vec3(0, 0.91, 0)), 0, 0);
}

FakeMatch *stage_open(LevelSource *source, const RoomOptions *options, LinkConditions link,
                      uint32_t players) {
    FakeMatch *match = fake_match_create(source_build(source), options, 1);
    for (uint32_t i = 0; i < players; i++) {
        fake_match_join(match, link, NULL);
        fake_match_settle(match);
    }
    return match;
}

void stage_hold(Guest *guest, uint32_t buttons, double forward, double seconds) {
    guest->controls.buttons = buttons;
    guest->controls.move_forward = forward;
    fake_match_run(guest->match, seconds);
}

Vec3 stage_server_position(const Guest *guest) {
    return server_position(guest->match, &guest_player(guest)->entity);
}

void check_uncorrected(const Guest *guest, const char *file, int line) {
    gn_stats stats = guest_stats(guest);
    if (stats.corrections == 0 && stats.ticks > 0) return;
    print_error("%llu corrections in %llu ticks, the last in %s\n", (unsigned long long)stats.corrections,
                (unsigned long long)stats.ticks, stats.corrected_field);
    _fail(file, line);
}
