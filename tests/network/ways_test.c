// Bots find their way through levels that are each built to allow one way only. The truth is where the room
// has them, and each course is run by the room's own bot and by a client's over a bad link.
#include "support/check.h"

#include <stdio.h>

#include "bots/room_crew.h"
#include "support/scratch.h"
#include "support/scripted.h"
#include "world/frame.h"

#define BOX(x, y, z, width, height, depth)                                                                   \
    "{\"position\": [" #x "," #y "," #z "], \"size\": [" #width "," #height "," #depth                       \
    "], \"hookable\": false},"
// The top of each is at 0.
#define HOME BOX(0, -1, 0, 10, 2, 10)
#define FAR(centre) BOX(0, -1, centre, 10, 2, 10)
#define YARD BOX(0, -1, -10, 40, 2, 40)
#define DOOR(name, x)                                                                                        \
    "{\"name\": \"" name "\", \"driven\": true, \"hookable\": false, \"size\": [3, 6, 0.5], \"path\": [[" #x \
    ", 3, -10], [" #x ", 9, -10]]},"
#define OPENS(name) "game.on('trigger', function() game.platform('" name "'):move_to(1, 2) end)"

typedef struct {
    const char *boxes, *more; // of the level
    Vec3 goal;
    LinkType link; // that it must have, or LINK_TYPES
    double seconds;
    const char *rules;
} Course;

static Scripted *open_course(const Course *course) {
    static char level[1 << 13], mode[512];
    snprintf(level, sizeof level, "{\"spawns\": [{\"position\": [1, 0.91, 2]}], \"boxes\": [%s], %s}",
             course->boxes, course->more ? course->more : "");
    snprintf(mode, sizeof mode, "game.on('join', function(p) p:show('goal', vec(%g, %g, %g)) end) %s",
             course->goal.x, course->goal.y, course->goal.z, course->rules ? course->rules : "");
    return scripted_open(scratch_text("course.json", level), scratch_text("course.lua", mode), NULL, NULL);
}

static void run_course(Course course) {
    for (int is_client = 0; is_client < 2; is_client++) {
        Scripted *game = open_course(&course);
        FakeMatch *match = game->match;
        NavigationOrder *order =
            navigation_order(match->level, digest_hash(&match->compiled.digest), &match->world->tuning, 60);
        const Navigation *navigation = navigation_await(order);
        bool has_link = course.link == LINK_TYPES;
        for (uint32_t i = 0; i < navigation->link_count; i++)
            has_link |= navigation->links[i].type == course.link;
        assert_true(has_link);
        RoomCrew *crew = room_crew_start(match->room, &(CrewOptions){order, .waits = true}, 1);
        if (is_client) {
            fake_match_add_bot(match, link_of(150, 30, 2), BEHAVIOR_PLAY, CHEAT_NONE);
        } else {
            SeatIdentity identity;
            Player *bot = room_add_bot(match->room, "", -1, &identity);
            match->room->referee->join(match->room->referee->context, bot, identity.name, identity.id);
        }
        const Entity *runner = world_slot(match->world, KIND_PLAYER, 0);
        while (match->now < course.seconds &&
               (!runner->alive || vec3_distance(world_locate(match->world, runner), course.goal) > 1))
            fake_match_run(match, 0.05);
        Vec3 at = world_locate(match->world, runner);
        if (match->now >= course.seconds)
            fail_msg("the %s's bot got to (%.1f, %.1f, %.1f)", is_client ? "client" : "room", at.x, at.y,
                     at.z);
        assert_int_equal(((const Player *)runner)->serial, 0); // it never fell, and nothing squeezed it
        room_crew_stop(crew);
        navigation_order_end(order);
        scripted_close(game);
    }
}

TEST(up_stairs_that_turn) {
    char boxes[4096] = YARD BOX(-8, 2, -8, 4, 4, 4);
    for (int i = 1; i <= 12; i++)
        text_append(boxes, sizeof boxes,
                    "{\"position\": [%g, %g, -8], \"size\": [0.4, %g, 1.2], \"hookable\": false},",
                    -1 - 0.4 * i, i / 6.0, i / 3.0);
    run_course((Course){boxes, NULL, {-8, 4.9, -9}, LINK_TYPES, 10});
}

TEST(through_a_maze_that_first_leads_away) {
    char boxes[4096] = YARD;
    for (int i = 0; i < 6; i++)
        text_append(boxes, sizeof boxes,
                    "{\"position\": [%d, 3, %d], \"size\": [40, 6, 1], \"hookable\": false},", i % 2 ? 2 : -2,
                    -2 - 4 * i);
    run_course((Course){boxes, NULL, {0, 0.9, -27}, LINK_TYPES, 42});
}

TEST(through_a_doorway_of_one_metre) {
    run_course((Course){
        YARD BOX(-10.5, 3, -10, 20, 6, 1) BOX(10.5, 3, -10, 20, 6, 1), NULL, {8, 0.9, -20}, LINK_TYPES, 8});
}

TEST(round_a_kill_zone) {
    run_course((Course){YARD,
                        "\"kill_zones\": [{\"position\": [-2, 0, -10], \"size\": [36, 1, 12]}]",
                        {0, 0.9, -25},
                        LINK_TYPES,
                        12});
}

TEST(down_a_drop) {
    run_course((Course){HOME BOX(0, -21, -9, 6, 2, 6), NULL, {0, -19.1, -9}, LINK_DROP, 8});
}

TEST(over_gaps_and_up_ledges) {
    run_course((Course){HOME BOX(0, -1, -10, 2, 2, 2) BOX(3, 0, -14, 2, 2, 2) BOX(3, 0.5, -17, 3, 3.4, 3),
                        NULL,
                        {3, 3.1, -17},
                        LINK_JUMP,
                        10});
}

TEST(by_a_jump_pad_that_needs_steering) {
    run_course((Course){
        YARD BOX(0, 5, -20, 6, 10, 6),
        "\"jump_pads\": [{\"position\": [0, 0.5, -11], \"size\": [2, 1, 2], \"velocity\": [0, 24, 0]}]",
        {0, 10.9, -20},
        LINK_PAD,
        10});
}

TEST(on_a_lift_that_never_stops) {
    run_course((Course){HOME BOX(0, 11, -14, 10, 2, 10),
                        "\"platforms\": [{\"size\": [4, 0.5, 3.8], \"hookable\": false, \"path\": [[0, "
                        "-0.25, -7], [0, 11.75, -7]]}]",
                        {2, 12.9, -16},
                        LINK_RIDE,
                        20});
}

TEST(on_a_ferry) {
    run_course((Course){HOME FAR(-40),
                        "\"platforms\": [{\"size\": [4, 0.5, 4], \"hookable\": false, \"path\": [[0, -0.25, "
                        "-7.5], [0, -0.25, -32.5]]}]",
                        {2, 0.9, -42},
                        LINK_RIDE,
                        30});
}

TEST(over_a_bridge_that_the_mode_lowers) {
    run_course(
        (Course){HOME FAR(-24),
                 "\"platforms\": [{\"name\": \"bridge\", \"driven\": true, \"hookable\": false, \"size\": "
                 "[3, 0.5, 14], \"path\": [[0, 19, -12], [0, -0.25, -12]]}],"
                 "\"triggers\": [{\"name\": \"near\", \"position\": [0, 1, -3], \"size\": [10, 2, 4]}]",
                 {2, 0.9, -26},
                 LINK_RIDE,
                 15,
                 OPENS("bridge")});
}

TEST(through_the_door_that_opens_and_not_the_nearer_that_stays_shut) {
    run_course((Course){
        YARD BOX(-10.75, 3, -10, 18.5, 6, 1) BOX(7.5, 3, -10, 12, 6, 1) BOX(18.5, 3, -10, 4, 6, 1),
        "\"platforms\": [" DOOR("shut", 0) DOOR(
            "door",
            15) "], \"triggers\": [{\"name\": \"near\", \"position\": [15, 1, -8], \"size\": [4, 2, 4]}]",
        {0, 0.9, -20},
        LINK_TYPES,
        25,
        OPENS("door")});
}

TEST(across_a_gap_on_a_rope) {
    run_course((Course){HOME FAR(-40) "{\"position\": [0, 20, -20], \"size\": [1, 1, 1]}",
                        NULL,
                        {0, 0.9, -42},
                        LINK_SWING,
                        12});
}

TEST(up_to_a_roof_on_a_rope) {
    run_course((Course){YARD BOX(0, 7, -22, 10, 14, 10) "{\"position\": [0, 28, -13], \"size\": [12, 1, 1]}",
                        NULL,
                        {0, 14.9, -23},
                        LINK_SWING,
                        16});
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(up_stairs_that_turn),
        cmocka_unit_test(through_a_maze_that_first_leads_away),
        cmocka_unit_test(through_a_doorway_of_one_metre),
        cmocka_unit_test(round_a_kill_zone),
        cmocka_unit_test(down_a_drop),
        cmocka_unit_test(over_gaps_and_up_ledges),
        cmocka_unit_test(by_a_jump_pad_that_needs_steering),
        cmocka_unit_test(on_a_lift_that_never_stops),
        cmocka_unit_test(on_a_ferry),
        cmocka_unit_test(over_a_bridge_that_the_mode_lowers),
        cmocka_unit_test(through_the_door_that_opens_and_not_the_nearer_that_stays_shut),
        cmocka_unit_test(across_a_gap_on_a_rope),
        cmocka_unit_test(up_to_a_roof_on_a_rope),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
