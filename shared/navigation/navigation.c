#include "navigation/navigation.h"

#include <stdlib.h>
#include <string.h>

static void put_floats(float out[3], Vec3 v) {
    memcpy(out, (float[]){(float)v.x, (float)v.y, (float)v.z}, 3 * sizeof(float));
}

static void measure(const Polygon *polygon, NavPolygon *node) {
    Vec3 sum = VEC3_ZERO;
    double size = 0;
    const Vec3 *corners = polygon->corners;
    for (uint32_t i = 0; i < polygon->corner_count; i++) {
        sum = vec3_add(sum, corners[i]);
        if (i >= 2)
            size +=
                fabs(vec3_cross(vec3_sub(corners[i - 1], corners[0]), vec3_sub(corners[i], corners[0])).y) /
                2;
    }
    put_floats(node->centre, vec3_scale(sum, 1.0 / polygon->corner_count));
    node->size = (float)size;
    node->area = polygon->area;
}

static uint32_t find_island(NavPolygon *polygons, uint32_t index) {
    while (polygons[index].island != index)
        index = polygons[index].island = polygons[polygons[index].island].island;
    return index;
}

static void add_edge(Navigation *navigation, uint32_t from, uint32_t link, Portal portal) {
    NavEdge *edge = &navigation->edges[--navigation->polygons[from].first_edge];
    *edge = (NavEdge){portal.polygon, link};
    put_floats(edge->left, portal.left);
    put_floats(edge->right, portal.right);
}

// Each polygon's `first_edge` is counted up to the end of its edges, and filling them brings it back down.
static bool join_polygons(Navigation *navigation) {
    NavPolygon *polygons = navigation->polygons;
    Polygon polygon;
    for (uint32_t i = 0; i < navigation->link_count; i++)
        polygons[navigation->links[i].from.polygon].first_edge++;
    uint32_t total = 0;
    for (uint32_t i = 0; i < navigation->polygon_count; i++) {
        navmesh_get_polygon(navigation->mesh, i, &polygon);
        measure(&polygon, &polygons[i]);
        polygons[i].island = i;
        polygons[i].first_edge = total += polygons[i].first_edge + polygon.portal_count;
    }
    polygons[navigation->polygon_count].first_edge = total;
    navigation->edges = calloc(total + 1, sizeof(NavEdge));
    if (!navigation->edges) return false;
    for (uint32_t i = 0; i < navigation->polygon_count; i++) {
        navmesh_get_polygon(navigation->mesh, i, &polygon);
        for (const Portal *portal = polygon.portals; portal < polygon.portals + polygon.portal_count;
             portal++) {
            add_edge(navigation, i, 0, *portal);
            uint32_t a = find_island(polygons, i), b = find_island(polygons, portal->polygon);
            polygons[a > b ? a : b].island = a > b ? b : a;
        }
    }
    for (uint32_t i = 0; i < navigation->link_count; i++) {
        const NavLink *link = &navigation->links[i];
        add_edge(navigation, link->from.polygon, i + 1,
                 (Portal){link->to.polygon, link->from.point, link->to.point});
    }
    for (uint32_t i = 0; i < navigation->polygon_count; i++)
        polygons[i].island = find_island(polygons, i);
    return true;
}

bool navigation_flood(const Navigation *navigation, uint32_t polygon, bool *marks) {
    if (marks[polygon]) return true;
    uint32_t *stack = malloc(navigation->polygon_count * sizeof *stack), count = 0;
    if (!stack) return false;
    marks[stack[count++] = polygon] = true;
    while (count) {
        const NavPolygon *node = &navigation->polygons[stack[--count]];
        for (const NavEdge *edge = &navigation->edges[node->first_edge];
             edge < &navigation->edges[node[1].first_edge]; edge++)
            if (!marks[edge->to]) marks[stack[count++] = edge->to] = true;
    }
    free(stack);
    return true;
}

static bool mark_reached(Navigation *navigation, const Level *level) {
    bool *marks = calloc(navigation->polygon_count + 1, sizeof *marks), has_memory = marks;
    const Placements *spawns = &level->source.spawns;
    NavSpot spot;
    for (uint32_t i = 0; has_memory && i < spawns->count; i++)
        if (navigation_find_ground(navigation, level, spawns->items[i].position, &spot))
            has_memory = navigation_flood(navigation, spot.polygon, marks);
    for (uint32_t i = 0; has_memory && i < navigation->polygon_count; i++)
        navigation->polygons[i].is_reached = marks[i];
    free(marks);
    return has_memory;
}

bool navigation_connect(Navigation *navigation, const Level *level) {
    if (!navigation->mesh)
        navigation->mesh = navmesh_create(&navigation->shape, navigation->tiles, navigation->tile_count);
    if (!navigation->mesh) return false;
    free(navigation->polygons);
    free(navigation->edges);
    navigation->edges = NULL;
    navigation->polygon_count = navmesh_polygon_count(navigation->mesh);
    navigation->polygons = calloc(navigation->polygon_count + 1, sizeof(NavPolygon));
    return navigation->polygons && join_polygons(navigation) && mark_reached(navigation, level);
}

void navigation_destroy(Navigation *navigation) {
    if (!navigation) return;
    navmesh_destroy(navigation->mesh);
    for (uint32_t i = 0; i < navigation->tile_count; i++)
        free(navigation->tiles[i].bytes);
    free(navigation->tiles);
    free(navigation->links);
    free(navigation->polygons);
    free(navigation->edges);
    free(navigation);
}

bool navigation_find_ground(const Navigation *navigation, const Level *level, Vec3 point, NavSpot *spot) {
    const NavmeshShape *shape = &navigation->shape;
    Vec3 feet = lifted(point, -shape->height / 2);
    if (navmesh_locate(navigation->mesh, feet, shape->radius, shape->height * 0.6, spot)) return true;
    Contact floor;
    if (level_cast(level, lifted(point, shape->step_height), vec3(point.x, level->bounds.min.y - 1, point.z),
                   &floor) &&
        navmesh_locate(navigation->mesh, floor.point, 3 * shape->radius, shape->height / 2, spot) &&
        // What stands on a rail or a narrow ledge is nearer to the ground beside it than to the street.
        (point.y - floor.point.y < 2 * shape->height ||
         !navmesh_locate(navigation->mesh, feet, shape->height, shape->height, &(NavSpot){0})))
        return true;
    return navmesh_locate(navigation->mesh, feet, 3 * shape->height, 2 * shape->height, spot);
}
