#include "navigation/traveller.h"

#include "mechanics/rope.h"
#include "mechanics/walk.h"

#define PLAN_SECONDS 0.5 // between two searches
#define CHECK_SECONDS 0.25
#define FORGIVE_SECONDS 30.0
#define STRIKE_SECONDS 0.5 // without headway
#define HEADWAY 0.25
#define NEAR_GOAL 12.0 // a straight walk needs no search
#define ASTRAY 1.2

enum {
    // In polygons.
    BUDGET_PER_TRAVELLER = 12,
    BUDGET_PER_SEARCHER = 60,
    BUDGET_MAX = 300,
    STRIKES_TO_GIVE_UP = 5,
};

static bool locate(const Planner *planner, const Stance *stance, NavSpot *spot) {
    const NavmeshShape *shape = &planner->navigation->shape;
    return navmesh_locate(planner->navigation->mesh, stance->feet, 2 * shape->radius, shape->height / 2,
                          spot);
}

bool planner_is_safe(const Planner *planner, const Stance *stance, Vec3 offset) {
    NavSpot here;
    if (planner->navigation && locate(planner, stance, &here))
        return navmesh_is_straight(planner->navigation->mesh, here, vec3_add(here.point, offset));
    Vec3 there = vec3_add(stance->centre, offset);
    return level_cast(stance->world->level, there,
                      vec3(there.x, stance->world->level->bounds.min.y - 1, there.z), &(Contact){0});
}

static void begin_leg(Traveller *traveller, uint32_t next, Vec3 start) {
    traveller->next = next;
    traveller->leg_start = start;
    traveller->best_distance = INFINITY;
    traveller->headway_at = traveller->clock;
    traveller->strikes = 0;
}

void traveller_stop(Traveller *traveller, Planner *planner) {
    if (planner->searcher == traveller) planner->searcher = NULL;
    traveller->route.count = 0;
    traveller->traversal.link = NULL;
    traveller->wants_route = true;
    traveller->may_plan_at = 0;
    begin_leg(traveller, 0, VEC3_ZERO);
}

static void shun(Traveller *traveller, uint32_t list[SHUNNED_MAX], uint32_t index) {
    list[traveller->shunned_count++ % SHUNNED_MAX] = index + 1;
    traveller->forgive_at = traveller->clock + FORGIVE_SECONDS;
}

// ---- Planning

static void ask_for_route(Traveller *traveller, Planner *planner, const Stance *stance, Vec3 goal) {
    const Navigation *navigation = planner->navigation;
    if (traveller->clock >= traveller->forgive_at) traveller->shunned = (Shunned){0};
    Quest quest = {
        .pace = max_of(stance->pace, 0.1), .taste = traveller->taste, .shunned = traveller->shunned};
    traveller->may_plan_at = traveller->clock + PLAN_SECONDS;
    bool is_on_mesh = locate(planner, stance, &quest.from) ||
                      navmesh_locate(navigation->mesh, stance->feet, 2 * navigation->shape.height,
                                     2 * navigation->shape.height, &quest.from);
    if (!is_on_mesh || !navigation_find_ground(navigation, stance->world->level, goal, &quest.to)) {
        traveller->route.count = traveller->next = 0;
        return;
    }
    traveller->goal = goal;
    traveller->wants_route = false;
    if (traveller->clock >= traveller->forgive_at &&
        vec3_distance(quest.from.point, quest.to.point) < NEAR_GOAL &&
        navmesh_is_straight(navigation->mesh, quest.from, quest.to.point)) {
        traveller->route = (NavRoute){1, .points[0] = {quest.to.point}};
        begin_leg(traveller, 0, stance->feet);
        return;
    }
    search_begin(planner->search, &quest);
    planner->searcher = traveller;
}

static void plan(Traveller *traveller, Planner *planner, const Stance *stance, Vec3 goal) {
    // The further off a goal is, the more it may move before that matters.
    traveller->wants_route |=
        vec3_distance(goal, traveller->goal) > 0.5 + 0.2 * vec3_distance(goal, stance->centre);
    if (traveller->wants_route && !planner->searcher && stance->grounded &&
        traveller->clock >= traveller->may_plan_at)
        ask_for_route(traveller, planner, stance, goal);
    if (planner->searcher != traveller) return;
    planner->budget += BUDGET_PER_SEARCHER;
    if (!search_continue(planner->search, &planner->budget, &traveller->route)) return;
    planner->searcher = NULL;
    traveller->check_at = 0;
    begin_leg(traveller, 0, stance->feet);
}

// ---- Following

// A few times a second: is there a shorter way to the corner after next, and is the next still in reach?
static void check_leg(Traveller *traveller, const Planner *planner, const Stance *stance) {
    const Navmesh *mesh = planner->navigation->mesh;
    const Waypoint *next = &traveller->route.points[traveller->next];
    traveller->check_at = traveller->clock + CHECK_SECONDS;
    NavSpot here;
    if (!locate(planner, stance, &here)) return;
    // A short cut might lead through what is being shunned.
    if (!next->link && traveller->next + 1 < traveller->route.count &&
        traveller->clock >= traveller->forgive_at && navmesh_is_straight(mesh, here, next[1].point)) {
        begin_leg(traveller, traveller->next + 1, here.point);
        return;
    }
    Vec3 on_leg = nearest_on_segment(traveller->leg_start, next->point, here.point);
    if (flat_distance(on_leg, here.point) < ASTRAY &&
        fabs(on_leg.y - here.point.y) < planner->navigation->shape.height)
        return;
    if (navmesh_is_straight(mesh, here, next->point))
        traveller->leg_start = here.point;
    else
        traveller->wants_route = true;
}

// First a hop, then steps aside, as for a crate or another player. Returns whether it is time to give up.
static bool struggle(Traveller *traveller, const Planner *planner, const Stance *stance, Vec3 point,
                     Steering *steering) {
    double distance = flat_distance(stance->feet, point);
    if (distance < traveller->best_distance - HEADWAY || !stance->grounded) {
        traveller->strikes *= distance > traveller->best_distance - 4 * HEADWAY;
        traveller->best_distance = min_of(distance, traveller->best_distance);
        traveller->headway_at = traveller->clock;
    }
    if (traveller->clock < traveller->sidestep_until) steering->wish = traveller->sidestep;
    if (traveller->clock < traveller->headway_at + STRIKE_SECONDS) return false;
    traveller->headway_at = traveller->clock;
    if (++traveller->strikes % 2) steering->held |= BUTTON_JUMP;
    double turn =
        random_between(&traveller->random, 50, 100) * (random_below(&traveller->random, 2) ? 1 : -1);
    traveller->sidestep = vec3_turn(flat_direction(stance->feet, point), sincos_degrees(turn));
    double seconds = random_between(&traveller->random, 0.1, 0.15 * traveller->strikes);
    if (traveller->strikes > 1 &&
        (!planner->navigation ||
         planner_is_safe(planner, stance, vec3_scale(traveller->sidestep, seconds * stance->pace))))
        traveller->sidestep_until = traveller->clock + seconds;
    return traveller->strikes >= STRIKES_TO_GIVE_UP;
}

// As fast as the turn that follows allows.
static double passing_speed(const Traveller *traveller, const Stance *stance) {
    const Waypoint *next = &traveller->route.points[traveller->next];
    if (next->link ? next->link->type >= LINK_SWING : traveller->next + 1 == traveller->route.count) return 0;
    Vec3 after = !next->link                    ? next[1].point
                 : next->link->type == LINK_PAD ? next->link->via
                                                : next->link->to.point;
    double cosine = vec3_dot(flat_direction(stance->feet, next->point), flat_direction(next->point, after));
    return next->link ? (cosine > 0.95 ? stance->pace / 3 : 0) : stance->pace * max_of(cosine, 0.15);
}

static bool has_reached(const Traveller *traveller, const Stance *stance) {
    const Waypoint *next = &traveller->route.points[traveller->next];
    double distance = flat_distance(stance->feet, next->point), radius = player_radius(stance->player);
    if (fabs(stance->feet.y - next->point.y) > player_height(stance->player) * (next->link ? 0.5 : 1))
        return false;
    if (next->link)
        return stance->grounded && distance < (traveller->strikes ? 1.5 : 0.5) * radius &&
               vec3_length(stance->velocity) < 1.1 * stance->pace;
    bool is_past = vec3_dot(vec3_flat(vec3_sub(stance->feet, next->point)),
                            vec3_sub(next->point, traveller->leg_start)) > 0;
    return distance < (is_past || traveller->strikes ? 2 : 0.6) * radius;
}

static void pass_waypoint(Traveller *traveller, Planner *planner) {
    const Waypoint *passed = &traveller->route.points[traveller->next];
    traveller->traversal = (Traversal){passed->link};
    begin_leg(traveller, traveller->next + 1, passed->link ? passed->link->to.point : passed->point);
    traveller->wants_route |= traveller->next == traveller->route.count && traveller->route.is_cut_short;
    // A search from this side of the link would be of no use on the other.
    if (!passed->link || planner->searcher != traveller) return;
    planner->searcher = NULL;
    traveller->wants_route = true;
}

static Steering follow(Traveller *traveller, Planner *planner, const Stance *stance) {
    const Navigation *navigation = planner->navigation;
    const Waypoint *next = &traveller->route.points[traveller->next];
    Steering steering = {wish_toward(stance, next->point, passing_speed(traveller, stance))};
    if (next->link && next->link->type == LINK_SWING &&
        flat_distance(stance->feet, next->point) < stance->pace / 2)
        steering.must_aim = true, steering.aim_point = next->link->via;
    if (!struggle(traveller, planner, stance, next->point, &steering)) return steering;
    NavSpot ahead;
    Vec3 step =
        vec3_add_scaled(stance->feet, flat_direction(stance->feet, next->point), navigation->shape.radius);
    if (next->link && flat_distance(stance->feet, next->point) < navigation->shape.height)
        shun(traveller, traveller->shunned.links, (uint32_t)(next->link - navigation->links));
    else if (navmesh_locate(navigation->mesh, step, navigation->shape.height, navigation->shape.height,
                            &ahead))
        shun(traveller, traveller->shunned.polygons, ahead.polygon);
    traveller_stop(traveller, planner);
    return steering;
}

// With no route, or at the end of one: straight at it, but not over a bottomless edge. What hangs overhead is
// jumped for, or climbed to on a rope.
static Steering go_by_feel(Traveller *traveller, const Stance *stance, Vec3 goal) {
    Steering steering = {wish_toward(stance, goal, 0)};
    double distance = flat_distance(stance->feet, goal), above = goal.y - stance->centre.y,
           height = player_height(stance->player);
    const Rope *rope = player_ropes(stance->world, stance->player);
    Contact anchor;
    if (above > 0 && rope->attached) {
        steering.held = BUTTON_HOOK | BUTTON_REEL_IN;
    } else if (above > 1.5 * height && distance < height && stance->grounded &&
               level_cast(stance->world->level, stance->centre,
                          vec3_add_scaled(stance->centre, vec3_normalize(vec3_sub(goal, stance->centre)),
                                          rope_tuning(stance->tuning)->max_length),
                          &anchor)) {
        steering = (Steering){steering.wish, stance->world->tick % 16 ? 0 : BUTTON_HOOK, true, anchor.point};
    } else if (distance < height) {
        if (above > height / 2 && stance->grounded && stance->world->tick % 2) steering.held = BUTTON_JUMP;
    } else if (stance->grounded &&
               !planner_is_safe(&(Planner){0}, stance, vec3_scale(steering.wish, height))) {
        steering.wish = VEC3_ZERO;
    } else if (struggle(traveller, &(Planner){0}, stance, goal, &steering) &&
               traveller->strikes > 4 * STRIKES_TO_GIVE_UP) {
        begin_leg(traveller, traveller->next, stance->feet);
    }
    return steering;
}

Steering traveller_step(Traveller *traveller, Planner *planner, const Stance *stance, Vec3 goal,
                        double seconds) {
    traveller->clock += seconds;
    if (!planner->navigation) return go_by_feel(traveller, stance, goal);
    planner->budget = (uint32_t)min_of(planner->budget + BUDGET_PER_TRAVELLER, BUDGET_MAX);
    Steering steering;
    const NavLink *link = traveller->traversal.link;
    TraversalResult result =
        link ? traversal_step(&traveller->traversal, stance, seconds, &steering) : TRAVERSAL_DONE;
    if (result == TRAVERSAL_GOING) return steering;
    if (link) traveller->traversal.link = NULL, traveller->headway_at = traveller->clock;
    if (result == TRAVERSAL_FAILED) {
        shun(traveller, traveller->shunned.links, (uint32_t)(link - planner->navigation->links));
        traveller_stop(traveller, planner);
    }
    plan(traveller, planner, stance, goal);
    if (traveller->next < traveller->route.count && stance->grounded &&
        traveller->clock >= traveller->check_at)
        check_leg(traveller, planner, stance);
    if (traveller->next < traveller->route.count && has_reached(traveller, stance))
        pass_waypoint(traveller, planner);
    if (traveller->traversal.link)
        return (Steering){vec3_scale(vec3_flat(stance->velocity), 0.5 / stance->pace)};
    if (traveller->next < traveller->route.count) return follow(traveller, planner, stance);
    if (planner->searcher == traveller ||
        (traveller->wants_route && (planner->searcher || !stance->grounded) &&
         !player_ropes(stance->world, stance->player)->attached))
        return (Steering){0};
    // One that has been knocked away from the end, or could not get there, tries again now and then.
    if (traveller->route.count && stance->grounded &&
        traveller->clock > traveller->may_plan_at + 4 * PLAN_SECONDS)
        traveller->wants_route |=
            traveller->route.falls_short || vec3_distance(stance->feet, traveller->leg_start) > 3 * ASTRAY;
    if (traveller->route.count && traveller->route.falls_short &&
        flat_distance(stance->feet, goal) > 3 * ASTRAY)
        return (Steering){0};
    return go_by_feel(traveller, stance, goal);
}

double traveller_straight_ahead(const Traveller *traveller, const Stance *stance) {
    bool is_walking = !traveller->traversal.link && traveller->next < traveller->route.count;
    return is_walking ? flat_distance(stance->feet, traveller->route.points[traveller->next].point) : 0;
}
