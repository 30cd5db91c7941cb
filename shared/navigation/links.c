#include "navigation/links.h"

#include <stdlib.h>

#include "math/hash.h"
#include "mechanics/rope.h"
#include "mechanics/walk.h"
#include "navigation/tiling.h"
#include "world/frame.h"

// Distances are in the player's heights, so that a game of mice or of giants gets as many links.
#define EDGE_SPACING 0.9
#define LEAP_SPACING 7.0
#define SWING_SPACING 12.0
#define FALL_SECONDS_MAX 4.0
#define SWING_SECONDS_MAX 9.0
#define RIDE_SECONDS_MAX 120.0
// A leap may use this share of the speed that there is.
#define SPEED_SHARE 0.97

enum {
    LEAP_TICKS_MAX = 1500000,
    PAD_TICKS_MAX = 200000,
    RIDE_TICKS_MAX = 400000,
    CROSSING_TICKS_MAX = 200000,
    SHORTCUT_TICKS_MAX = 200000,
    ANCHORS_TRIED = 200000,
    STARTS_TRIED = 8,
    TRIES_MAX = 6, // of like links that fail
    FOUND = UINT8_MAX,
    COURSE_STOPS = 32,
    DOCKS_MAX = 6,
    BEARINGS = 8,
};

static Vec3 bearing(int index) {
    return vec3_from_aim(360.0 * index / BEARINGS, 0);
}

static double tall(const Prover *prover) {
    return prover->navigation->shape.height;
}

static bool stand_near(const Prover *prover, Vec3 point, double radii, NavSpot *spot) {
    return navmesh_locate(prover->navigation->mesh, point, radii * prover->navigation->shape.radius,
                          tall(prover) / 3, spot);
}

// Unless one like it has been found, or too many have failed.
static bool try_once(Prover *prover, NavLink *link, uint64_t key, uint8_t tries_max) {
    uint8_t *count = prover_count(prover, key);
    if (*count >= tries_max) return false;
    bool works = prover_try(prover, link, NULL);
    *count = works ? FOUND : *count + 1;
    if (works) prover_keep(prover, link);
    return works;
}

// ---- Drops and jumps, from points along the edges of the ground

// The least level speed that covers it, or infinity if it is too high.
static double speed_needed(const Tuning *tuning, double rising, double distance, double rise) {
    double gravity = max_of(tuning->gravity, 0.01), square = rising * rising - 2 * gravity * rise;
    return square <= 0 ? INFINITY : max_of(distance, 0) * gravity / (rising + sqrt(square));
}

// Within one island, only a leap that saves a long way round is worth having.
static bool is_worthwhile(const Prover *prover, const NavLink *link) {
    return link_changes_island(prover->navigation, link) ||
           link->from.point.y - link->to.point.y > tall(prover);
}

static void try_leap(Prover *prover, NavSpot from, NavSpot to) {
    const Tuning *tuning = prover->terrain->tuning;
    const WalkTuning *walk = walk_tuning(tuning);
    double radius = prover->navigation->shape.radius, distance = flat_distance(from.point, to.point),
           rise = to.point.y - from.point.y;
    Vec3 way = flat_direction(from.point, to.point),
         edge = vec3_add_scaled(from.point, way, min_of(1.2 * radius, distance / 2));
    NavLink link = {LINK_DROP, from, to, edge};
    if (distance < radius || !is_worthwhile(prover, &link)) return;
    // A long fall takes long to prove, and is worth a longer walk.
    uint64_t key = link_key(prover->navigation, &link,
                            LEAP_SPACING * tall(prover) * (rise < -LEAP_SPACING * tall(prover) ? 3 : 1), 0);
    // The mesh stops a radius short of each edge, and a capsule holds on for a little beyond it.
    double gap = distance - 3 * radius;
    bool is_blocked = level_cast(
        prover->terrain->level, lifted(from.point, 1.3 * walk->step_height),
        lifted(vec3_add_scaled(from.point, way, min_of(4 * radius, distance)), 1.3 * walk->step_height),
        &(Contact){0});
    for (int jumps = is_blocked || rise > walk->step_height; jumps <= 1; jumps++) {
        link.type = jumps ? LINK_JUMP : LINK_DROP;
        link.via = is_blocked ? from.point : edge;
        link.seconds = FALL_SECONDS_MAX + 1;
        link.pace = speed_needed(tuning, jumps ? walk->jump_speed : 0, gap,
                                 jumps ? rise - radius / 2 : min_of(rise, -radius / 2));
        if (link.pace < SPEED_SHARE * walk->speed && try_once(prover, &link, key, 2 * TRIES_MAX)) return;
    }
}

static void leap_from(Prover *prover, NavSpot from, Vec3 outward) {
    const Level *level = prover->terrain->level;
    const Tuning *tuning = prover->terrain->tuning;
    const WalkTuning *walk = walk_tuning(tuning);
    double gravity = max_of(tuning->gravity, 1), radius = prover->navigation->shape.radius;
    double apex = walk->jump_speed * walk->jump_speed / (2 * gravity),
           depth = gravity * FALL_SECONDS_MAX * FALL_SECONDS_MAX / 2;
    double reach = 4 * radius + 1.8 * walk->speed * 2 * walk->jump_speed / gravity;
    Vec3 top = lifted(from.point, apex + 2 * radius);
    Contact contact;
    if (level_cast(level, lifted(from.point, radius), top, &contact)) top = lifted(contact.point, -radius);
    if (level_cast(level, top, vec3_add_scaled(top, outward, reach), &contact)) reach *= contact.fraction;
    uint32_t last_island = UINT32_MAX;
    for (int i = 0; 3 * radius + i * (2 + i / 4.0) * radius < reach; i++) {
        Vec3 above = vec3_add_scaled(top, outward, 3 * radius + i * (2 + i / 4.0) * radius);
        NavSpot to;
        if (!level_cast(level, above, lifted(above, -depth), &contact) ||
            !stand_near(prover, contact.point, 2, &to))
            continue;
        uint32_t island = prover->navigation->polygons[to.polygon].island;
        // A landing a little way in from the edge is a safer one.
        NavSpot inner;
        if (stand_near(prover, vec3_add_scaled(to.point, outward, radius), 1, &inner) &&
            prover->navigation->polygons[inner.polygon].island == island)
            to = inner;
        if (island != last_island || i < 3) try_leap(prover, from, to);
        last_island = island;
    }
}

static void leap_from_side(Prover *prover, uint32_t polygon, Vec3 a, Vec3 b) {
    Vec3 along = flat_direction(a, b), outward = vec3(-along.z, 0, along.x);
    Vec3 centre = vec3_from_floats(prover->navigation->polygons[polygon].centre);
    if (vec3_dot(outward, vec3_sub(a, centre)) < 0) outward = vec3_negate(outward);
    int count = 1 + (int)(flat_distance(a, b) / (EDGE_SPACING * tall(prover)));
    for (int i = 0; i < count; i++) {
        NavSpot from = {polygon,
                        navmesh_clamp(prover->navigation->mesh, polygon, vec3_lerp(a, b, (i + 0.5) / count))};
        leap_from(prover, from, outward);
        // Stepping stones lie any way from a corner.
        if (i == 0) leap_from(prover, from, vec3_normalize(vec3_sub(outward, along)));
        if (i == count - 1) leap_from(prover, from, vec3_normalize(vec3_add(outward, along)));
    }
}

// Tiles come nearest to a spawn first, so if time runs out, it is on the far ones.
void find_leaps(Prover *prover) {
    uint64_t last_tick = prover->ticks + LEAP_TICKS_MAX;
    for (uint32_t i = 0; i < prover->navigation->polygon_count && prover_has_time(prover, last_tick); i++) {
        Polygon polygon;
        navmesh_get_polygon(prover->navigation->mesh, i, &polygon);
        for (uint32_t side = 0; polygon.area != AREA_NONE && side < polygon.corner_count; side++)
            if (polygon.walls >> side & 1)
                leap_from_side(prover, i, polygon.corners[side],
                               polygon.corners[(side + 1) % polygon.corner_count]);
    }
}

// ---- Jump pads: to where they throw, and to what steering can reach from there

static void aim_pad(Prover *prover, NavLink link, Vec3 landing, double apex) {
    enum { RINGS = 5 };

    const Level *level = prover->terrain->level;
    const Tuning *tuning = prover->terrain->tuning;
    double reach = walk_tuning(tuning)->speed * 2 *
                   sqrt(2 * max_of(apex - link.from.point.y, 1) / max_of(tuning->gravity, 1));
    for (int i = BEARINGS - 1; i < (RINGS + 1) * BEARINGS; i++) {
        int ring = i / BEARINGS;
        Vec3 above = vec3_add_scaled(vec3(landing.x, apex, landing.z), bearing(i), reach * ring / RINGS);
        Contact floor;
        if (!level_cast(level, above, vec3(above.x, level->bounds.min.y, above.z), &floor) ||
            !stand_near(prover, floor.point, 3, &link.to))
            continue;
        link.seconds = 3 * FALL_SECONDS_MAX;
        if (ring == 0 || link_changes_island(prover->navigation, &link) ||
            link.to.point.y > link.from.point.y + tall(prover))
            try_once(prover, &link, link_key(prover->navigation, &link, 3 * tall(prover), 0), 3 * TRIES_MAX);
    }
}

void find_pads(Prover *prover) {
    const Level *level = prover->terrain->level;
    uint64_t last_tick = prover->ticks + PAD_TICKS_MAX;
    for (const Volume *pad = level->source.volumes; pad < level->source.volumes + level->source.volume_count;
         pad++) {
        if (pad->kind != VOLUME_JUMP_PAD) continue;
        Vec3 half = aabb_half_size(volume_bounds(pad));
        for (int side = 0; side < BEARINGS && prover_has_time(prover, last_tick); side += 2) {
            Vec3 way = bearing(side), landing;
            Vec3 beside = vec3_add_scaled(pad->position, way,
                                          fabs(vec3_dot(half, way)) + 3 * prover->navigation->shape.radius);
            NavLink link = {LINK_PAD, .via = pad->position};
            double apex;
            if (navmesh_locate(prover->navigation->mesh, lifted(beside, -half.y), tall(prover) / 2,
                               tall(prover), &link.from) &&
                prover_throw(prover, &link, &landing, &apex))
                aim_pad(prover, link, landing, apex);
        }
    }
}

// ---- Rides: lifts, ferries and drawbridges

// Where one can step between the ground and a platform that is at that share of its course.
typedef struct {
    NavSpot spot;
    Vec3 deck; // in the platform's frame
    double share, gap;
} Dock;

// One way, for a platform that moves by itself.
static double course_seconds(const Platform *platform) {
    return platform->source->keyframe_count ? (double)platform->loop_microseconds / 1e6
                                            : platform->path_length / max_of(platform->source->speed, 0.001);
}

static Collider platform_at(const Platform *platform, double share, uint32_t tick_rate) {
    uint32_t steps = (uint32_t)(share * DRIVE_STEPS);
    Drive drive = {.ticks = {1}, .origins = {steps}, .goals = {steps}};
    Platform alone = *platform;
    alone.index = 0;
    Moment moment =
        platform->source->driven
            ? (Moment){.tick_rate = tick_rate, .platforms = &(PlatformState){&drive}}
            : (Moment){(uint64_t)(share * course_seconds(platform) * tick_rate + 0.5), 0, tick_rate};
    return (Collider){platform_id(platform->index), &platform->mesh, .pose = platform_pose(&alone, moment)};
}

static bool is_deck(const Prover *prover, const Collider *platform, Vec3 above, double depth, Vec3 *point) {
    Contact contact = CONTACT_NONE;
    bool is_hit = collider_cast_ray(platform, &(Ray){above, lifted(above, -depth), 0}, &contact);
    *point = contact.point;
    return is_hit && contact.normal.y >= prover->terrain->tuning->ground_normal_y;
}

// An island has one dock, and a second only if that is at an end of the course and far from the first.
static uint32_t add_dock(const Prover *prover, Dock docks[DOCKS_MAX], uint32_t count, Dock dock) {
    const NavPolygon *polygons = prover->navigation->polygons;
    bool is_at_end = dock.share == 0 || dock.share == 1, has_island = false;
    for (Dock *other = docks; other < docks + count; other++) {
        if (polygons[other->spot.polygon].island != polygons[dock.spot.polygon].island) continue;
        has_island = true;
        if (fabs(other->share - dock.share) > 0.5) continue;
        if (dock.gap < other->gap - 0.05) *other = dock;
        return count;
    }
    if (count < DOCKS_MAX && (is_at_end || !has_island)) docks[count++] = dock;
    return count;
}

static uint32_t find_docks(const Prover *prover, const Platform *platform, double share,
                           Dock docks[DOCKS_MAX], uint32_t count) {
    Collider collider = platform_at(platform, share, prover->terrain->tick_rate);
    Aabb bounds = pose_box_to_world(&collider.pose, platform->mesh.bounds);
    double radius = prover->navigation->shape.radius;
    Vec3 middle = aabb_centre(bounds), deck, edge, next;
    // A cabin's floor is under its middle, and a slab's is above.
    if (!is_deck(prover, &collider, middle, middle.y - bounds.min.y, &deck) ||
        collider_contains(&collider, middle) || middle.y - deck.y < radius)
        if (!is_deck(prover, &collider, vec3(middle.x, bounds.max.y + 1, middle.z),
                     bounds.max.y - bounds.min.y + 2, &deck))
            return count;
    if (min_of(bounds.max.x - bounds.min.x, bounds.max.z - bounds.min.z) < 2 * radius) return count;
    for (int i = 0; i < BEARINGS; i++) {
        edge = deck;
        while (is_deck(prover, &collider, lifted(vec3_add_scaled(edge, bearing(i), radius / 2), radius),
                       2 * radius, &next))
            edge = next;
        Dock dock = {.deck = pose_to_local(&collider.pose, deck), .share = share};
        if (!navmesh_locate(prover->navigation->mesh, vec3_add_scaled(edge, bearing(i), 3 * radius),
                            2 * radius, tall(prover) / 2, &dock.spot) ||
            flat_distance(dock.spot.point, deck) < flat_distance(edge, deck) + radius)
            continue;
        // One waits clear of it, and goes straight on.
        dock.gap = 2 * fabs(dock.spot.point.y - edge.y) +
                   fabs(flat_distance(dock.spot.point, edge) - 3 * radius) + i % 2;
        count = add_dock(prover, docks, count, dock);
    }
    return count;
}

static void try_ride(Prover *prover, const Platform *platform, const Dock *from, const Dock *to) {
    uint32_t rate = prover->terrain->tick_rate;
    Pose board = platform_at(platform, from->share, rate).pose,
         alight = platform_at(platform, to->share, rate).pose;
    NavLink link = {LINK_RIDE,
                    from->spot,
                    to->spot,
                    from->deck,
                    .platform = platform->index,
                    .board = pose_to_world(&board, from->deck),
                    .alight = pose_to_world(&alight, from->deck)};
    if (!link_changes_island(prover->navigation, &link) &&
        fabs(link.from.point.y - link.to.point.y) < tall(prover))
        return;
    double course = platform->source->driven ? 0 : course_seconds(platform),
           period = platform->source->keyframe_count ? course : 2 * course;
    Timetable timetable = {from->share, to->share,
                           (uint64_t)(max_of(period + from->share * course - 2, 0) * rate)};
    for (int hops = 0; hops <= 1; hops++) {
        link.hops = hops;
        link.seconds = RIDE_SECONDS_MAX;
        if (!prover_try(prover, &link, &timetable)) continue;
        link.seconds += platform->source->driven ? 2 : period / 2;
        prover_keep(prover, &link);
        return;
    }
}

void find_rides(Prover *prover) {
    const Level *level = prover->terrain->level;
    uint64_t last_tick = prover->ticks + RIDE_TICKS_MAX;
    for (const Platform *each = level->platforms; each < level->platforms + level->source.platform_count;
         each++) {
        if (platform_is_floor(each) || !prover_has_time(prover, last_tick)) continue;
        Dock docks[DOCKS_MAX];
        // The ends first, since a platform waits or turns back there.
        uint32_t count = find_docks(prover, each, 1, docks, find_docks(prover, each, 0, docks, 0));
        for (int stop = 1; stop < COURSE_STOPS; stop++)
            count = find_docks(prover, each, (double)stop / COURSE_STOPS, docks, count);
        for (uint32_t pair = 0; pair < count * count && prover_has_time(prover, last_tick); pair++)
            if (pair / count != pair % count)
                try_ride(prover, each, &docks[pair / count], &docks[pair % count]);
    }
}

// ---- Swings. A thin beam is hard to find from the ground, and a small roof from an anchor, so the search
// starts at each in turn.

static bool pick_anchor(const Mesh *mesh, Random *random, Vec3 *anchor, Vec3 *normal) {
    const MeshTriangle *triangle = &mesh->triangles[random_below(random, mesh->triangle_count)];
    Vec3 a = vec3_from_floats(triangle->corners[0]), b = vec3_from_floats(triangle->corners[1]),
         c = vec3_from_floats(triangle->corners[2]);
    *anchor = vec3_lerp(a, vec3_lerp(b, c, random_between(random, 0.1, 0.9)),
                        sqrt(random_between(random, 0.05, 0.9)));
    *normal = vec3_normalize(vec3_cross(vec3_sub(b, a), vec3_sub(c, a)));
    if (normal->y > 0) *normal = vec3_negate(*normal);
    return !(triangle->surface & SURFACE_UNHOOKABLE);
}

static bool look_down(const Prover *prover, Vec3 anchor, Vec3 way, NavSpot *spot) {
    Contact floor;
    double reach = 0.95 * rope_tuning(prover->terrain->tuning)->max_length;
    return level_cast(prover->terrain->level, vec3_add_scaled(anchor, way, 0.05),
                      vec3_add_scaled(anchor, way, reach), &floor) &&
           floor.normal.y >= prover->terrain->tuning->ground_normal_y &&
           stand_near(prover, floor.point, 2, spot);
}

static bool look_up(const Prover *prover, Random *random, const bool *reached, Vec3 way, NavLink *link,
                    Vec3 *normal) {
    const Navigation *navigation = prover->navigation;
    uint32_t polygon = random_below(random, navigation->polygon_count);
    if (reached[polygon] || navigation->polygons[polygon].area == AREA_NONE ||
        navigation->polygons[polygon].size < tall(prover))
        return false;
    link->to = (NavSpot){polygon, navmesh_clamp(navigation->mesh, polygon,
                                                vec3_from_floats(navigation->polygons[polygon].centre))};
    Vec3 eye = lifted(link->to.point, tall(prover) / 2);
    Contact anchor;
    bool is_hit =
        level_cast(prover->terrain->level, eye,
                   vec3_add_scaled(eye, way, rope_tuning(prover->terrain->tuning)->max_length), &anchor);
    link->via = anchor.point;
    *normal = anchor.normal;
    return is_hit && !(anchor.surface & SURFACE_UNHOOKABLE);
}

static bool suggest_swing(const Prover *prover, Random *random, const bool *reached, NavLink *link) {
    const Level *level = prover->terrain->level;
    Vec3 normal;
    *link = (NavLink){LINK_SWING, .seconds = SWING_SECONDS_MAX};
    double yaw = random_between(random, 0, 360);
    Vec3 on = vec3_from_aim(yaw, -random_between(random, 15, 80));
    bool is_from_anchor = random_below(random, 3) == 0;
    if (is_from_anchor ? !pick_anchor(&level->mesh, random, &link->via, &normal) ||
                             !look_down(prover, vec3_add_scaled(link->via, normal, 0.05), on, &link->to)
                       : !look_up(prover, random, reached, vec3_negate(on), link, &normal))
        return false;
    bool has_start = false;
    for (int tries = reached[link->to.polygon] ? 1 : STARTS_TRIED; tries > 0 && !has_start; tries--) {
        double turn = reached[link->to.polygon] ? 30 : 150;
        Vec3 back =
            vec3_from_aim(yaw + 180 + random_between(random, -turn, turn), -random_between(random, 8, 85));
        has_start = look_down(prover, link->via, back, &link->from) && reached[link->from.polygon];
    }
    if (!has_start) return false;
    // Short enough to clear what is under the anchor, and to come in above the end.
    Contact floor;
    Vec3 under = vec3_add_scaled(link->via, normal, 0.5);
    double length = vec3_distance(link->via, link->to.point) - 1.5 * tall(prover);
    if (level_cast(level, under, lifted(under, -length - 2 * tall(prover)), &floor))
        length = min_of(length, under.y - floor.point.y - 1.5 * tall(prover));
    link->rope_length =
        max_of(length * random_between(random, 0.75, 1), rope_tuning(prover->terrain->tuning)->min_length);
    return true;
}

static void try_shortcut(Prover *prover, NavLink *link) {
    double distance = flat_distance(link->from.point, link->to.point), size = SWING_SPACING * tall(prover);
    link->seconds =
        min_of(0.85 * distance / max_of(walk_tuning(prover->terrain->tuning)->speed, 0.1), SWING_SECONDS_MAX);
    if (distance > size) try_once(prover, link, link_key(prover->navigation, link, size, size), 2);
}

// Crossings lead where no spawn does yet, or join islands that no swing does. Shortcuts only have to beat
// walking.
void find_swings(Prover *prover) {
    const Navigation *navigation = prover->navigation;
    bool *reached = calloc(navigation->polygon_count + 1, sizeof *reached);
    prover->is_out_of_memory |= !reached;
    for (uint32_t i = 0; reached && i < navigation->polygon_count; i++)
        reached[i] = navigation->polygons[i].is_reached;
    Random random = {1};
    uint64_t ticks[] = {0, 0, 0};
    const uint64_t TICKS_MAX[] = {CROSSING_TICKS_MAX, CROSSING_TICKS_MAX / 2, SHORTCUT_TICKS_MAX};
    int tries = prover->terrain->level->mesh.triangle_count && navigation->polygon_count ? ANCHORS_TRIED : 0;
    for (int i = 0; i < tries && prover_has_time(prover, UINT64_MAX); i++) {
        NavLink link;
        if (!suggest_swing(prover, &random, reached, &link)) continue;
        int purpose = !reached[link.to.polygon] ? 0 : link_changes_island(navigation, &link) ? 1 : 2;
        uint64_t before = prover->ticks;
        if (ticks[purpose] >= TICKS_MAX[purpose]) continue;
        if (purpose == 2)
            try_shortcut(prover, &link);
        else if (try_once(prover, &link, link_key(navigation, &link, 0, 2 * SWING_SPACING * tall(prover)),
                          4 * TRIES_MAX))
            prover->is_out_of_memory |= !navigation_flood(navigation, link.to.polygon, reached);
        ticks[purpose] += prover->ticks - before;
    }
    free(reached);
}

Navigation *navigation_build(const Terrain *terrain) {
    Navigation *navigation = calloc(1, sizeof *navigation);
    Prover prover = {0};
    bool is_built = navigation && tiling_bake(navigation, terrain) &&
                    navigation_connect(navigation, terrain->level) &&
                    prover_open(&prover, navigation, terrain);
    if (is_built) {
        find_leaps(&prover);
        find_pads(&prover);
        find_rides(&prover);
        is_built = navigation_connect(navigation, terrain->level);
    }
    if (is_built) find_swings(&prover);
    is_built =
        is_built && prover_has_time(&prover, UINT64_MAX) && navigation_connect(navigation, terrain->level);
    prover_close(&prover);
    if (is_built) return navigation;
    navigation_destroy(navigation);
    return NULL;
}
