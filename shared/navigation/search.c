#include "navigation/search.h"

#include <stdlib.h>

#include "math/hash.h"

// Costs are in seconds.
#define LINK_COST 0.3
#define DOOR_COST 0.5
#define SHUNNED_COST 60.0
#define DOOR_HEIGHTS 2.0 // of a player: about as wide as a door may be
#define TASTE_SHARE 0.25
// Above 1, the search is quicker and the route a little longer.
#define GREED 1.3

// For a goal that no spawn leads to, which would otherwise have it look at everything.
enum { HOPELESS_POLYGONS = 1000 };

// A polygon, entered at the point of its portal that is nearest to the way there.
typedef struct {
    float cost, point[3];
    uint32_t parent, link;
    uint32_t visit; // twice the number of the search that last met it, and 1 more once it is closed
} Visit;

typedef struct {
    float estimate;
    uint32_t polygon;
} Entry;

struct NavSearch {
    const Navigation *navigation;
    Quest quest;
    Visit *nodes;
    Entry *heap; // a node that gets cheaper is added again, so each edge may add one
    uint32_t *corridor;
    uint32_t heap_count, visit, polygons_left, nearest;
    double nearest_distance;
};

NavSearch *search_create(const Navigation *navigation) {
    NavSearch *search = malloc(sizeof *search);
    if (!search) return NULL;
    uint32_t count = navigation->polygon_count;
    *search = (NavSearch){navigation, .nodes = calloc(count + 1, sizeof(Visit)),
                          .heap = calloc(navigation->polygons[count].first_edge + 1, sizeof(Entry)),
                          .corridor = calloc(count + 1, sizeof(uint32_t))};
    if (search->nodes && search->heap && search->corridor) return search;
    search_destroy(search);
    return NULL;
}

void search_destroy(NavSearch *search) {
    if (!search) return;
    free(search->nodes);
    free(search->heap);
    free(search->corridor);
    free(search);
}

static void push(NavSearch *search, Entry entry) {
    uint32_t place = search->heap_count++;
    for (; place > 0 && entry.estimate < search->heap[(place - 1) / 2].estimate; place = (place - 1) / 2)
        search->heap[place] = search->heap[(place - 1) / 2];
    search->heap[place] = entry;
}

static uint32_t pop(NavSearch *search) {
    Entry *heap = search->heap, top = heap[0], last = heap[--search->heap_count];
    uint32_t place = 0;
    for (uint32_t child; (child = 2 * place + 1) < search->heap_count; place = child) {
        child += child + 1 < search->heap_count && heap[child + 1].estimate < heap[child].estimate;
        if (last.estimate <= heap[child].estimate) break;
        heap[place] = heap[child];
    }
    heap[place] = last;
    return top.polygon;
}

static void offer(NavSearch *search, uint32_t polygon, uint32_t parent, uint32_t link, Vec3 point,
                  double cost) {
    Visit *node = &search->nodes[polygon];
    double left = vec3_distance(point, search->quest.to.point) / search->quest.pace;
    if (node->visit == search->visit &&
        node->cost +
                vec3_distance(vec3_from_floats(node->point), search->quest.to.point) / search->quest.pace <=
            cost + left)
        return;
    *node =
        (Visit){(float)cost, {(float)point.x, (float)point.y, (float)point.z}, parent, link, search->visit};
    push(search, (Entry){(float)(cost + GREED * left), polygon});
}

void search_begin(NavSearch *search, const Quest *quest) {
    const NavPolygon *polygons = search->navigation->polygons;
    search->quest = *quest;
    search->visit += 2;
    search->heap_count = 0;
    search->nearest_distance = INFINITY;
    search->polygons_left =
        polygons[quest->from.polygon].is_reached && !polygons[quest->to.polygon].is_reached
            ? HOPELESS_POLYGONS
            : UINT32_MAX;
    offer(search, quest->from.polygon, quest->from.polygon, 0, quest->from.point, 0);
}

static double shunned_cost(const uint32_t list[SHUNNED_MAX], uint32_t number) {
    double cost = 0;
    for (int i = 0; i < SHUNNED_MAX; i++)
        cost += list[i] == number ? SHUNNED_COST : 0;
    return cost;
}

// A door may be several polygons, and if it is shut, it is shut in all.
static double door_cost(const NavSearch *search, const NavPolygon *door) {
    const Navigation *navigation = search->navigation;
    for (const uint32_t *number = search->quest.shunned.polygons;
         number < search->quest.shunned.polygons + SHUNNED_MAX; number++) {
        const NavPolygon *shut = *number ? &navigation->polygons[*number - 1] : NULL;
        if (shut && vec3_distance(vec3_from_floats(shut->centre), vec3_from_floats(door->centre)) <
                        DOOR_HEIGHTS * navigation->shape.height)
            return SHUNNED_COST;
    }
    return DOOR_COST;
}

// Where the line from here to the goal crosses it, or else the end that is less of a detour.
static Vec3 crossing(const NavEdge *edge, Vec3 here, Vec3 goal) {
    Vec3 left = vec3_from_floats(edge->left), right = vec3_from_floats(edge->right),
         way = vec3_sub(goal, here);
    double left_side = vec3_cross(way, vec3_sub(left, here)).y,
           right_side = vec3_cross(way, vec3_sub(right, here)).y;
    if (left_side * right_side < 0) return vec3_lerp(left, right, left_side / (left_side - right_side));
    return vec3_distance(here, left) + vec3_distance(left, goal) <
                   vec3_distance(here, right) + vec3_distance(right, goal)
               ? left
               : right;
}

static void expand(NavSearch *search, uint32_t polygon) {
    const Navigation *navigation = search->navigation;
    const Quest *quest = &search->quest;
    const NavPolygon *ground = &navigation->polygons[polygon];
    const Visit *node = &search->nodes[polygon];
    Vec3 here = vec3_from_floats(node->point);
    double taste = TASTE_SHARE * (double)(hash_word(quest->taste, polygon / 8) >> 56) / 256,
           per_metre = (1 + taste) / quest->pace;
    double cost = node->cost + (ground->area == AREA_DOOR ? door_cost(search, ground) : 0) +
                  shunned_cost(quest->shunned.polygons, polygon + 1);
    for (const NavEdge *edge = &navigation->edges[ground->first_edge];
         edge < &navigation->edges[ground[1].first_edge]; edge++) {
        if (search->nodes[edge->to].visit == search->visit + 1) continue;
        const NavLink *link = edge->link ? &navigation->links[edge->link - 1] : NULL;
        if (link && link->pace > quest->pace) continue;
        Vec3 gate = link ? link->from.point : crossing(edge, here, quest->to.point);
        double extra = link ? link->seconds + LINK_COST + shunned_cost(quest->shunned.links, edge->link) : 0;
        offer(search, edge->to, polygon, edge->link, link ? link->to.point : gate,
              cost + vec3_distance(here, gate) * per_metre + extra);
    }
}

// Each stretch between two links is pulled tight by itself.
static void trace_route(NavSearch *search, NavRoute *route) {
    const Navigation *navigation = search->navigation;
    uint32_t *end = search->corridor + navigation->polygon_count, *first = end;
    for (uint32_t polygon = search->nearest; first == end || *first != search->quest.from.polygon;
         polygon = search->nodes[polygon].parent)
        *--first = polygon;
    route->count = 0;
    route->falls_short = search->nearest != search->quest.to.polygon;
    Vec3 from = search->quest.from.point, corners[ROUTE_POINTS_MAX];
    while (first < end && route->count < ROUTE_POINTS_MAX) {
        uint32_t *last = first + 1;
        while (last < end && !search->nodes[*last].link)
            last++;
        const NavLink *link = last < end ? &navigation->links[search->nodes[*last].link - 1] : NULL;
        Vec3 to = link ? link->from.point
                       : navmesh_clamp(navigation->mesh, search->nearest, search->quest.to.point);
        uint32_t count = navmesh_pull_string(navigation->mesh, from, to, first, (uint32_t)(last - first),
                                             corners, ROUTE_POINTS_MAX - route->count);
        for (uint32_t i = 0; i < count; i++)
            route->points[route->count++] = (Waypoint){corners[i]};
        if (flat_distance(corners[count - 1], to) > navigation->shape.radius) break;
        route->points[route->count - 1].link = link;
        if (link) from = link->to.point;
        first = last;
    }
    route->is_cut_short = first < end;
}

bool search_continue(NavSearch *search, uint32_t *budget, NavRoute *route) {
    while (search->heap_count && search->polygons_left) {
        if (*budget == 0) return false;
        uint32_t polygon = pop(search);
        Visit *node = &search->nodes[polygon];
        if (node->visit != search->visit) continue;
        node->visit++;
        --*budget;
        search->polygons_left--;
        bool is_goal = polygon == search->quest.to.polygon;
        double distance = vec3_distance(vec3_from_floats(node->point), search->quest.to.point);
        if (is_goal || distance < search->nearest_distance)
            search->nearest = polygon, search->nearest_distance = distance;
        if (is_goal) break;
        expand(search, polygon);
    }
    trace_route(search, route);
    return true;
}
