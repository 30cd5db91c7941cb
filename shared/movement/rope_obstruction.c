#include "movement/rope_obstruction.h"

#include <string.h>

#include "movement/rope.h"
#include "world/scenery.h"

enum { BISECTIONS = 14, SIDE_STEPS = 127 };

static Ray free_end(const World *world, Vec3 position, Vec3 pivot) {
    return (Ray){position, pivot, world->tuning.rope.surface_tolerance};
}

static bool level_blocks(const World *world, Ray ray, Contact *contact) {
    return scenery_cast_ray(&(Scenery){.world = world}, ray, contact);
}

// Once the player is back on the free side of the last bend, and can see past it.
static void unwrap(const World *world, Rope *rope, RopeLine *line, Vec3 position) {
    while (rope->wrap_count > 0) {
        uint32_t last = rope->wrap_count - 1u;
        int8_t *side = &rope->wrap_sides[last * 3];
        Vec3 wrap = line->points[last + 1], before = line->points[last];
        Vec3 free_side = vec3_reject(vec3(side[0], side[1], side[2]), vec3_normalize(vec3_sub(wrap, before)));
        Contact contact;
        if (vec3_dot(vec3_sub(position, wrap), free_side) <= 0 ||
            level_blocks(world, free_end(world, position, before), &contact))
            return;
        rope->wraps[last] = (GridPoint){0};
        memset(side, 0, 3);
        rope->wrap_count--;
        line->count--;
    }
}

typedef struct {
    Ray clear;
    uint32_t index;
    double distance;
    Vec3 point, edge;
} EdgeSearch;

static void find_nearest_edge(void *context, const Triangle *triangle) {
    EdgeSearch *search = context;
    if (triangle->index != search->index) return;
    const Vec3 corners[] = {triangle->a, triangle->b, triangle->c, triangle->a};
    for (int i = 0; i < 3; i++) {
        Vec3 on_rope, on_edge = segments_closest(search->clear.from, search->clear.to, corners[i],
                                                 corners[i + 1], &on_rope);
        if (vec3_distance(on_rope, on_edge) >= search->distance) continue;
        search->distance = vec3_distance(on_rope, on_edge);
        search->point = on_edge;
        search->edge = vec3_sub(corners[i + 1], corners[i]);
    }
}

// Closes in on the instant when the rope, sweeping from `*clear` to `blocked`, first touched the level, and
// pins it to that edge. Leaves in `*clear` the free end as it was then.
static void add_wrap(const World *world, Rope *rope, Ray *clear, Ray blocked, Contact contact) {
    Ray whole_sweep = {vec3_sub(clear->from, blocked.from), vec3_sub(clear->to, blocked.to), 0};
    for (int i = 0; i < BISECTIONS; i++) {
        Ray middle =
            free_end(world, vec3_lerp(clear->from, blocked.from, 0.5), vec3_lerp(clear->to, blocked.to, 0.5));
        Contact found;
        if (level_blocks(world, middle, &found)) {
            blocked = middle;
            contact = found;
        } else {
            *clear = middle;
        }
    }
    EdgeSearch search = {.clear = *clear, .index = contact.index, .distance = 1e300, .point = contact.point};
    Collider level = level_collider(world->level);
    Aabb around = aabb_around(contact.point, vec3_splat(0.01));
    collider_visit(&level, &around, find_nearest_edge, &search);

    Vec3 came_from = vec3_lerp(whole_sweep.from, whole_sweep.to, contact.fraction);
    Vec3 side = vec3_normalize(vec3_cross(search.edge, vec3_sub(clear->to, clear->from)));
    side = vec3_scale(side, vec3_dot(side, came_from) < 0 ? -SIDE_STEPS : SIDE_STEPS);
    int8_t *stored = &rope->wrap_sides[rope->wrap_count * 3];
    stored[0] = (int8_t)round_to_int(side.x);
    stored[1] = (int8_t)round_to_int(side.y);
    stored[2] = (int8_t)round_to_int(side.z);
    rope->wraps[rope->wrap_count] = grid_from_vec3(search.point);
    clear->to = grid_to_vec3(rope->wraps[rope->wrap_count++]);
}

// Returns false if the rope needs more wraps than it has.
static bool wrap(const World *world, Rope *rope, RopeLine *line, Ray clear, Vec3 position) {
    uint8_t count_before = rope->wrap_count;
    unwrap(world, rope, line, position);
    if (rope->wrap_count != count_before) return true;
    Contact contact, earlier;
    clear = free_end(world, clear.from, clear.to);
    for (;;) {
        Ray now = free_end(world, position, line->points[line->count - 1]);
        // A rope that was already through something has no edge to catch on.
        if (!level_blocks(world, now, &contact) || level_blocks(world, clear, &earlier)) return true;
        if (rope->wrap_count >= world->tuning.rope.max_wraps) return false;
        add_wrap(world, rope, &clear, now, contact);
        line->points[line->count++] = clear.to;
    }
}

void rope_meet_obstructions(World *world, Player *player, uint32_t hand, Ray before, Vec3 position) {
    Rope *rope = &player->ropes[hand];
    int32_t mode = world->tuning.rope.obstruction;
    RopeLine line;
    if (mode == OBSTRUCTION_IGNORE || !rope_line(world, rope, &line)) return;
    if (mode == OBSTRUCTION_WRAP && !wrap(world, rope, &line, before, position)) {
        rope_release(world, player, hand, REASON_TOO_MANY_WRAPS);
        return;
    }
    // What it cannot wrap on, such as a platform, cuts it as in `release`.
    Scenery scenery = scenery_solid(world, world_find(world, rope->body) ? rope->body : 0);
    Contact contact;
    if (!scenery_cast_ray(&scenery, free_end(world, position, line.points[line.count - 1]), &contact)) {
        rope->blocked_ticks = 0;
        return;
    }
    count_tick(&rope->blocked_ticks);
    if (rope->blocked_ticks > world_ticks(world, world->tuning.rope.obstruction_grace))
        rope_release(world, player, hand, REASON_OBSTRUCTED);
}
