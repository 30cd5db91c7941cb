// Players move at random through real levels, and the oracle watches every tick. GRAPNEL_ROAMING_SEEDS sets
// how many runs each level gets, and GRAPNEL_ROAMING_FIRST_SEED where they start.
#include "support/check.h"

#include <stdlib.h>
#include <string.h>

#include "mechanics/crate.h"
#include "mechanics/rope.h"
#include "support/arena.h"
#include "support/level_files.h"
#include "support/oracle.h"

// A player is stuck if no way of walking and jumping gets them this far in this long.
#define ESCAPE_DISTANCE 0.5
#define ESCAPE_SECONDS 3

enum { RUN_SECONDS = 30, ESCAPE_HEADINGS = 16 };

typedef struct {
    Arena arena;
    Oracle level, platforms[LEVEL_PLATFORMS_MAX];
    const char *name;
    uint64_t seed;
    Random random;
    Player *player;
    uint32_t crossed_ticks[HANDS];
    uint64_t ticks, on_foot, on_rope, wrapped, crossed_in_wrap, at_top_speed, jumps;
} Roaming;

static Roaming run;

static Vec3 here(void) {
    return arena_position(&run.arena, &run.player->entity);
}

static void require(bool holds, const char *otherwise) {
    if (!holds)
        fail_msg("%s, seed %llu, tick %llu: the player %s at (%.4f, %.4f, %.4f)", run.name,
                 (unsigned long long)run.seed, (unsigned long long)run.arena.world->tick, otherwise, here().x,
                 here().y, here().z);
}

static bool chance(double per_second) {
    return random_between(&run.random, 0, 1) < per_second * run.arena.world->dt;
}

// Above a facet picked at random, so that detail gets most of the visits. It may well be inside something.
static void drop_somewhere(void) {
    const Vec3 *corners = run.level.facets[random_below(&run.random, run.level.facet_count)].corners;
    Vec3 spot = vec3_lerp(vec3_lerp(corners[0], corners[1], 0.5), corners[2], 0.3);
    const Placements *spawns = &run.arena.level->source.spawns;
    if (spawns->count && random_below(&run.random, 3) == 0)
        spot = spawns->items[random_below(&run.random, spawns->count)].position;
    entity_teleport(&run.player->entity, vec3_add(spot, VEC3_UP));
    *arena_input(&run.arena, run.player) = (Input){0};
    arena_step(&run.arena, 1);
}

static void act_at_random(void) {
    Arena *arena = &run.arena;
    Input *input = arena_input(arena, run.player);
    if (chance(1.5)) {
        arena_walk(arena, run.player, vec3_flat(random_vec3(&run.random, 2)));
        input->held &= BUTTON_HOOK | BUTTON_HOOK2;
        input->held |= (uint16_t)(random_next(&run.random) & (BUTTON_REEL_IN | BUTTON_REEL_OUT));
    }
    if (chance(0.5)) arena_press(arena, run.player, BUTTON_JUMP);
    for (uint32_t hand = 0; hand < HANDS; hand++) {
        if (chance(0.5)) input->held &= (uint16_t)~hand_button(hand);
        if (!chance(run.seed % 4 == 0 ? 0 : hand ? 0.3 : 1)) continue;
        input->aim = aim_toward(vec3_add(random_vec3(&run.random, 1), vec3(0, 0.4, 0)));
        input->claims[hand] = hook_claim_assisted(arena->world, rope_tuning(&arena->world->tuning),
                                                  run.player, input->aim, 0, NULL);
        arena_press(arena, run.player, hand_button(hand));
    }
    if (chance(0.3)) {
        Vec3 way = random_vec3(&run.random, 1);
        way.y = random_below(&run.random, 2) ? 0 : -fabs(way.y);
        run.player->entity.velocity = vec3_scale(vec3_normalize(way), arena->world->tuning.max_speed);
    }
}

// A move that slides is a bent line, so its chord may cut a corner. It must then have a way round.
static bool has_a_way(Vec3 from, Vec3 to) {
    if (!oracle_blocks(&run.level, from, to)) return true;
    Random random = {0};
    double length = vec3_distance(from, to);
    for (int i = 0; i < 2000 && length > 2 * PLAYER_RADIUS; i++) {
        Vec3 bend = vec3_add(vec3_lerp(from, to, 0.5), random_vec3(&random, length / 2));
        if (!oracle_blocks(&run.level, from, bend) && !oracle_blocks(&run.level, bend, to) &&
            oracle_penetration(&run.level, &POSE_IDENTITY, bend) == 0)
            return true;
    }
    return false;
}

static void check_clear(void) {
    const Level *level = run.arena.level;
    require(oracle_penetration(&run.level, &POSE_IDENTITY, here()) == 0, "overlaps the level");
    require(!oracle_inside_a_box(&run.level, here()), "is inside a box");
    for (uint32_t i = 0; i < level->source.platform_count; i++) {
        Pose pose = platform_pose(&level->platforms[i], world_moment(run.arena.world, 0));
        if (vec3_distance(pose.position, here()) > level->platforms[i].radius + PLAYER_HEIGHT) continue;
        require(oracle_penetration(&run.platforms[i], &pose, here()) == 0, "overlaps a platform");
        require(!oracle_inside_a_box(&run.platforms[i], pose_to_local(&pose, here())),
                "is inside a platform");
    }
}

// The last of it may be under the surface that holds the anchor.
static bool rope_crosses_the_level(const RopePath *path) {
    const RopeNode *nodes = path->nodes;
    double tolerance = rope_tuning(&run.arena.world->tuning)->surface_tolerance;
    if (rope_tuning(&run.arena.world->tuning)->obstruction == OBSTRUCTION_RELEASE)
        return oracle_blocks_short_of(&run.level, here(), nodes[0].contact, tolerance);
    bool crosses = false;
    for (uint32_t i = 1; i < path->count; i++)
        crosses |= oracle_blocks_squarely(&run.level, nodes[i - 1].point, nodes[i].point);
    return crosses;
}

static void check_ropes(void) {
    const World *world = run.arena.world;
    for (uint32_t hand = 0; hand < HANDS && rope_tuning(&world->tuning)->obstruction != OBSTRUCTION_IGNORE;
         hand++) {
        RopePath path;
        bool held = rope_trace(world, run.player, hand, &path),
             crosses = held && rope_crosses_the_level(&path);
        run.crossed_ticks[hand] = crosses ? run.crossed_ticks[hand] + 1 : 0;
        require(run.crossed_ticks[hand] <= world_ticks(world, rope_tuning(&world->tuning)->obstruction_grace),
                "has kept a rope through the level");
        run.wrapped += held && rope_path_is_wrapped(&path);
        run.crossed_in_wrap += crosses && rope_tuning(&world->tuning)->obstruction == OBSTRUCTION_WRAP;
    }
}

// Tries one from the present state, and puts that state back. With nothing in its way it is a parabola.
static void check_jump(void) {
    World *world = run.arena.world;
    AnyEntity saved;
    memcpy(&saved, run.player, stock_ruleset()->sizes[KIND_PLAYER]);
    Input input = *arena_input(&run.arena, run.player);
    Vec3 start = here(), velocity = run.player->entity.velocity;
    // Without the stick, the ground brakes the player first.
    double braking = walk_tuning(&world->tuning)->acceleration * world->dt;
    *arena_input(&run.arena, run.player) = (Input){.pressed = BUTTON_JUMP};
    arena_step(&run.arena, 1);
    require(!walker_of(run.player)->grounded, "jumped and stayed on the ground");
    velocity.y += walk_tuning(&world->tuning)->jump_speed - world->tuning.gravity * world->dt / 2;
    bool roped = ropes_of((Player *)&saved)[0].attached || ropes_of((Player *)&saved)[1].attached;
    bool open = !roped && !saved.entity.frame && vec3_length(velocity) < 15 && world->tick_rate > 60;
    for (int i = 0; i < 8 && open; i++) {
        Vec3 beside = {i & 1 ? braking : -braking, i & 2 ? braking : -braking, i & 4 ? braking : -braking};
        Vec3 end = vec3_add_scaled(start, vec3_add(velocity, beside), world->dt);
        open = oracle_penetration(&run.level, &POSE_IDENTITY, end) == 0;
    }
    if (open && !run.arena.level->source.platform_count)
        require(vec3_distance(here(), vec3_add_scaled(start, velocity, world->dt)) <
                    2 * braking * world->dt + MOVER_SKIN,
                "lost speed in a jump");
    run.jumps++;
    memcpy(run.player, &saved, stock_ruleset()->sizes[KIND_PLAYER]);
    *arena_input(&run.arena, run.player) = input;
    world->tick--;
}

static bool escapes_toward(double yaw, bool jumping) {
    Vec3 start = here();
    *arena_input(&run.arena, run.player) = (Input){0};
    arena_walk(&run.arena, run.player, vec3_from_aim(yaw, 0));
    for (uint32_t tick = 0; tick < ESCAPE_SECONDS * run.arena.world->tick_rate; tick++) {
        if (jumping) arena_press(&run.arena, run.player, BUTTON_JUMP);
        arena_step(&run.arena, 1);
        if (vec3_distance(here(), start) > ESCAPE_DISTANCE) return true;
    }
    return false;
}

// Tries each way out from the same state, and puts that state back.
static bool can_escape(void) {
    AnyEntity saved;
    memcpy(&saved, run.player, stock_ruleset()->sizes[KIND_PLAYER]);
    Input input = *arena_input(&run.arena, run.player);
    uint64_t tick = run.arena.world->tick;
    bool escaped = false;
    for (int i = 0; i < 2 * ESCAPE_HEADINGS && !escaped; i++) {
        escaped = escapes_toward(i * 360.0 / ESCAPE_HEADINGS, i >= ESCAPE_HEADINGS);
        memcpy(run.player, &saved, stock_ruleset()->sizes[KIND_PLAYER]);
        run.arena.world->tick = tick;
    }
    *arena_input(&run.arena, run.player) = input;
    return escaped;
}

// A random drop may land in a sealed cavity, which is no fault of movement.
static void start_somewhere_free(void) {
    do {
        drop_somewhere();
        check_clear();
    } while (!can_escape());
}

static void take_a_checked_step(void) {
    const World *world = run.arena.world;
    act_at_random();
    Vec3 before = here();
    uint8_t teleports = run.player->entity.teleports;
    run.at_top_speed += vec3_length(run.player->entity.velocity) > 0.95 * world->tuning.max_speed;
    run.arena.event_count = 0;
    arena_step(&run.arena, 1);
    check_clear();
    if (!arena_count_events(&run.arena, &EVENT_SQUEEZED))
        require(run.player->entity.teleports == teleports, "was teleported");
    require(has_a_way(before, here()), "crossed a surface");
    check_ropes();
    if (walker_of(run.player)->grounded && chance(10)) check_jump();
    run.ticks++;
    run.on_foot += walker_of(run.player)->grounded;
    run.on_rope += ropes_of(run.player)[0].attached;
}

static void roam_once(void) {
    static const uint32_t RATES[] = {60, 20, 128, 60, 30};
    run.random = (Random){run.seed};
    arena_start(&run.arena, RATES[run.seed % COUNT_OF(RATES)]);
    World *world = run.arena.world;
    rope_tuning(&world->tuning)->obstruction = (int32_t)(run.seed % 3);
    world->tuning.health.squeeze_damage = 0;
    if (run.seed % 7 == 0) world->tuning.max_speed = 300;
    // A try at escaping puts back only the player, so crates roam in a test of their own.
    FOR_EACH_ENTITY (crate, world, KIND_CRATE) {
        world_remove(world, crate);
    }
    run.player = arena_add_player(&run.arena, VEC3_ZERO);
    for (uint32_t tick = 0; tick < RUN_SECONDS * world->tick_rate; tick++) {
        if (tick % (10 * world->tick_rate) == 0 || here().y < run.level.bounds.min.y - 5)
            start_somewhere_free();
        take_a_checked_step();
        if (tick % world->tick_rate == 0) require(can_escape(), "is stuck");
    }
    world_destroy(world);
    run.arena.world = NULL;
}

static uint64_t setting(const char *name, uint64_t otherwise) {
    const char *text = getenv(name);
    return text ? strtoull(text, NULL, 10) : otherwise;
}

static void roam(void **state) {
    const char *name = *state;
    run = (Roaming){.name = name};
    run.arena.level = must_open(strchr(name, '.') ? real_mesh_path(name) : name, SPAWNS_WANTED);
    const LevelSource *source = &run.arena.level->source;
    oracle_build(&run.level, &source->geometry);
    for (uint32_t i = 0; i < source->platform_count; i++)
        oracle_build(&run.platforms[i], &source->platforms[i].geometry);

    uint64_t first = setting("GRAPNEL_ROAMING_FIRST_SEED", 0), count = setting("GRAPNEL_ROAMING_SEEDS", 5);
    for (run.seed = first; run.seed < first + count; run.seed++)
        roam_once();
    print_message("%llu ticks: %.0f%% on foot, %.0f%% on a rope, %.1f%% at top speed; %llu jumps; "
                  "%llu ticks wrapped, and %llu through the level\n",
                  (unsigned long long)run.ticks, 100.0 * (double)run.on_foot / (double)run.ticks,
                  100.0 * (double)run.on_rope / (double)run.ticks,
                  100.0 * (double)run.at_top_speed / (double)run.ticks, (unsigned long long)run.jumps,
                  (unsigned long long)run.wrapped, (unsigned long long)run.crossed_in_wrap);
    assert_true(run.on_foot && run.on_rope && run.at_top_speed && run.jumps);

    oracle_free(&run.level);
    for (uint32_t i = 0; i < source->platform_count; i++)
        oracle_free(&run.platforms[i]);
    arena_free(&run.arena);
}

enum { GROUP_CRATES = 5, GROUP_SECONDS = 8 };

// Each of them weighs the same.
static Vec3 total_velocity(uint32_t *count) {
    Vec3 total = VEC3_ZERO;
    *count = 0;
    for (uint32_t kind = 0; kind < KINDS_MAX; kind++) {
        FOR_EACH_ENTITY (entity, run.arena.world, kind) {
            total = vec3_add(total, entity->velocity);
            ++*count;
        }
    }
    return total;
}

// Everything but the stick, since steering pushes against the air.
static void tug_at_random(Player *player) {
    Arena *arena = &run.arena;
    Input *input = arena_input(arena, player);
    const uint16_t others = BUTTON_REEL_IN | BUTTON_REEL_OUT | BUTTON_GRAB;
    if (chance(1)) input->held = (uint16_t)((input->held & ~others) | (random_next(&run.random) & others));
    if (chance(2)) arena_press(arena, player, BUTTON_JUMP);
    for (uint32_t hand = 0; hand < HANDS; hand++) {
        if (chance(0.3)) input->held &= (uint16_t)~hand_button(hand);
        if (ropes_of(player)[hand].attached || !chance(3)) continue;
        const Entity *crate = world_slot(arena->world, KIND_CRATE, random_below(&run.random, GROUP_CRATES));
        input->aim = aim_toward(vec3_sub(crate->position, player->entity.position));
        input->claims[hand] = hook_claim_assisted(arena->world, rope_tuning(&arena->world->tuning), player,
                                                  input->aim, 0, NULL);
        arena_press(arena, player, hand_button(hand));
    }
}

// Returns the ticks in which a player touched a crate.
static uint32_t tumble_once(void) {
    static const uint32_t RATES[] = {20, 60, 128};
    Arena *arena = &run.arena;
    run.random = (Random){run.seed};
    arena_start(arena, RATES[run.seed % 3]);
    Tuning *tuning = &arena->world->tuning;
    tuning->gravity = run.seed % 2 ? 0 : 20;
    tuning->max_speed = 1000;
    rope_tuning(tuning)->min_length = run.seed % 4 < 2 ? 0.5 : 3;
    rope_tuning(tuning)->elastic_stretch = run.seed % 5 == 0 ? 2 : 0;
    rope_tuning(tuning)->pull_acceleration = run.seed % 7 == 0 ? 20 : 0;
    rope_tuning(tuning)->obstruction = OBSTRUCTION_IGNORE;
    for (int i = 0; i < GROUP_CRATES; i++) {
        Vec3 place = {i % 2 * 3.0, 1000 + (i >> 1) * (run.seed % 8 < 4 ? 1.0 : 4.0), 0};
        crate_spawn(arena->world, &(Placement){place, random_between(&run.random, 0, 90), vec3_splat(1)});
        if (i >= GROUP_CRATES - 2) arena_add_player(arena, vec3_add_scaled(place, VEC3_UP, 1.41));
    }
    arena_step(arena, 3);
    uint32_t count, touches = 0;
    for (uint32_t tick = 0; tick < GROUP_SECONDS * arena->world->tick_rate; tick++) {
        Vec3 expected = total_velocity(&count);
        expected.y -= count * tuning->gravity * arena->world->dt;
        FOR_EACH_ENTITY (player, arena->world, KIND_PLAYER) {
            tug_at_random(run.player = (Player *)player);
        }
        arena_step(arena, 1);
        require(vec3_distance(total_velocity(&count), expected) < 1e-6, "is in a group that gained momentum");
        FOR_EACH_ENTITY (player, arena->world, KIND_PLAYER) {
            FOR_EACH_ENTITY (crate, arena->world, KIND_CRATE) {
                double gap = arena_crate_gap(arena, (Player *)player, crate);
                require(gap >= 0, "is in a group where a crate overlaps someone");
                touches += gap < 2 * MOVER_SKIN;
            }
        }
    }
    run.on_rope += arena_count_events(arena, &EVENT_HOOK_ATTACHED);
    arena_free(arena);
    return touches;
}

TEST(no_closed_group_of_players_crates_and_ropes_gains_momentum) {
    run = (Roaming){.name = "the void"};
    uint64_t first = setting("GRAPNEL_ROAMING_FIRST_SEED", 0),
             count = 8 * setting("GRAPNEL_ROAMING_SEEDS", 5);
    uint32_t touches = 0;
    for (run.seed = first; run.seed < first + count; run.seed++)
        touches += tumble_once();
    assert_true(touches > count && run.on_rope > count);
}

int main(void) {
    static char LEVELS[][40] = {"city",         "playground",     "dungeon.obj",
                                "nav_test.obj", "undulating.obj", "town_model.gltf",
                                "bridges.glb",  "tower-big.glb",  "platform-grass-large-round.glb"};
    struct CMUnitTest tests[COUNT_OF(LEVELS) + 1] = {
        [COUNT_OF(LEVELS)] = cmocka_unit_test(no_closed_group_of_players_crates_and_ropes_gains_momentum)};
    for (size_t i = 0; i < COUNT_OF(LEVELS); i++)
        tests[i] = (struct CMUnitTest){.name = LEVELS[i], .test_func = roam, .initial_state = LEVELS[i]};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
