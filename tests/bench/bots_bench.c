// How well the server's bots find their way, and what they cost. Each level is prepared, and then bots in a
// real room are sent from spawns to goals. A goal is a point on ground that a way leads to, drawn by area,
// and a bot has reached it when the room's own position for it is within 1.5 m.
#include <stdio.h>
#include <string.h>

#include "bots/room_crew.h"
#include "support/cpu_clock.h"
#include "support/fake_match.h"
#include "world/frame.h"

#define REACHED_METRES 1.5
#define GOAL_METRES_MAX 400.0

enum { BOTS = 50, ROUNDS = 8 };

typedef struct {
    BotDriver driver;
    const BotDriver *inner;
    double seconds, tick_seconds;
    uint64_t steps;
} Meter;

static double steady_clock(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static Input timed_drive(void *context, const Player *bot, double skill) {
    Meter *meter = context;
    double start = steady_clock();
    Input input = meter->inner->drive(meter->inner->context, bot, skill);
    meter->tick_seconds += steady_clock() - start;
    meter->steps++;
    return input;
}

static void pass_dismissal(void *context, const Player *bot) {
    const BotDriver *inner = ((const Meter *)context)->inner;
    inner->dismiss(inner->context, bot);
}

// Half of the goals go by the root of the area, or nearly all would be in the street.
static Vec3 pick_goal(const Navigation *navigation, const Level *level, Vec3 from, Random *random) {
    NavSpot start;
    bool *marks = calloc(navigation->polygon_count + 1, 1), by_root = random_below(random, 2);
    if (navigation_find_ground(navigation, level, from, &start))
        navigation_flood(navigation, start.polygon, marks);
    Vec3 goal = from;
    double total = 0;
    for (uint32_t i = 0; i < navigation->polygon_count; i++) {
        const NavPolygon *polygon = &navigation->polygons[i];
        Vec3 centre = vec3_from_floats(polygon->centre);
        double weight = by_root ? sqrt((double)polygon->size) : polygon->size;
        if (!marks[i] || vec3_distance(centre, from) > GOAL_METRES_MAX) continue;
        if (random_between(random, 0, total += weight) <= weight)
            goal = lifted(navmesh_clamp(navigation->mesh, i, centre), 0.9);
    }
    free(marks);
    return goal;
}

// Returns how many got there, in thrice the time of a straight walk and 90 s more.
static uint32_t run_round(FakeMatch *match, const Navigation *navigation, Meter *meter,
                          double *longest_tick) {
    Player *bots[BOTS];
    Vec3 goals[BOTS], starts[BOTS];
    double deadlines[BOTS];
    uint32_t reached = 0, left = BOTS;
    for (int i = 0; i < BOTS; i++) {
        bots[i] = room_add_bot(match->room, "", -1, &(SeatIdentity){0});
        room_command(match->room, &(Command){COMMAND_RESPAWN, bots[i]->entity.id});
        starts[i] = bots[i]->entity.position;
        goals[i] = pick_goal(navigation, match->level, starts[i], &match->random);
        deadlines[i] = match->now + 90 + 3 * vec3_distance(goals[i], starts[i]) / 7;
        room_show(match->room,
                  &(Value){bots[i]->entity.id, .type = VALUE_POINT, .point = goals[i], .name = "goal"});
    }
    while (left) {
        meter->tick_seconds = 0;
        fake_match_run(match, match->world->dt);
        meter->seconds += meter->tick_seconds;
        *longest_tick = max_of(*longest_tick, meter->tick_seconds);
        for (int i = 0; i < BOTS; i++) {
            if (!bots[i]) continue;
            Vec3 at = world_locate(match->world, &bots[i]->entity), goal = goals[i];
            bool is_there = vec3_distance(at, goal) < REACHED_METRES;
            if (!is_there && match->now < deadlines[i]) continue;
            if (!is_there && getenv("GRAPNEL_SHOW_LOST"))
                printf("from (%.1f, %.1f, %.1f) to (%.1f, %.1f, %.1f), ended at (%.1f, %.1f, %.1f)\n",
                       starts[i].x, starts[i].y, starts[i].z, goal.x, goal.y, goal.z, at.x, at.y, at.z);
            room_dismiss(match->room, match->room->seat_of_player[id_index(bots[i]->entity.id)], CLOSE_LEFT);
            reached += is_there, left--, bots[i] = NULL;
        }
    }
    return reached;
}

static void measure(const char *name) {
    FakeMatch *match = fake_match_open(name, NULL, 1);
    NavigationOrder *order = navigation_order(match->level, digest_hash(&match->compiled.digest),
                                              &match->world->tuning, match->world->tick_rate);
    double start = steady_clock(), longest_tick = 0;
    const Navigation *navigation = navigation_await(order);
    double preparing = steady_clock() - start;
    RoomCrew *crew = room_crew_start(match->room, &(CrewOptions){order, .waits = true}, 1);
    Meter meter = {{&meter, timed_drive, pass_dismissal}, match->room->driver};
    room_set_driver(match->room, &meter.driver);
    uint32_t reached = 0;
    start = cpu_clock();
    for (int round = 0; round < ROUNDS; round++)
        reached += run_round(match, navigation, &meter, &longest_tick);
    printf("| %s | %.1f | %u, %u | %.1f%% | %.1f | %.1f | %.2f |\n", path_file_name(name), preparing,
           navigation->polygon_count, navigation->link_count, 100.0 * reached / (ROUNDS * BOTS),
           1e6 * meter.seconds / (double)meter.steps, 1e6 * (cpu_clock() - start) / (double)meter.steps,
           1e3 * longest_tick);
    fflush(stdout);
    room_crew_stop(crew);
    navigation_order_end(order);
    fake_match_destroy(match);
}

int main(int argc, char **argv) {
    puts("| Level | Preparing, s | Polygons, links | Goals reached | Brain, µs a tick | With its share of "
         "the room | All brains' longest tick, ms |\n|---|---|---|---|---|---|---|");
    if (argc == 1) measure("city"), measure("playground");
    for (int i = 1; i < argc; i++)
        measure(argv[i]);
    return 0;
}
