#include "sim/level_ways.h"

#include <stdlib.h>
#include <string.h>

#include "mechanics/thing.h"
#include "mechanics/walk.h"
#include "sim/plot_scenery.h"

#define REACHED_COLOUR "#7fc8a0"
#define CUT_OFF_COLOUR "#d9d2c5"
#define TROUBLE_COLOUR "#d62728"
#define SPAWN_COLOUR "#111111"

enum { PAGE_SIDE = 1300, PANEL_SIDE = 1150, POLYGONS_DRAWN_MAX = 60000 };

const char *const LINK_NAMES[LINK_TYPES] = {"drops", "jumps", "jump_pads", "swings", "rides"};
static const char *const LINK_COLOURS[LINK_TYPES] = {"#8a939c", "#1f5fd0", "#e6780a", "#c2298a", "#7d3fc4"};

uint32_t ways_count(const Navigation *navigation, LinkType type) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < navigation->link_count; i++)
        count += navigation->links[i].type == type;
    return count;
}

// ---- What cannot be reached

typedef struct {
    const Navigation *navigation;
    const Level *level;
    const Tuning *tuning;
    void (*report)(void *context, const char *what, const char *name, Vec3 position, const char *problem);
    void *context;
    bool checks_spawns;
} Inspection;

// Whether one who stands or jumps on ground that a spawn leads to can touch the box.
static bool is_within_reach(const Inspection *inspection, Aabb box) {
    const Navigation *navigation = inspection->navigation;
    double jump = walk_tuning(inspection->tuning)->jump_speed, radius = navigation->shape.radius;
    Aabb feet = aabb_grow(box, vec3(2.5 * radius, navigation->shape.step_height, 2.5 * radius));
    feet.min.y -= navigation->shape.height + jump * jump / (2 * max_of(inspection->tuning->gravity, 0.01));
    for (uint32_t i = 0; i < navigation->polygon_count; i++) {
        const NavPolygon *polygon = &navigation->polygons[i];
        if (!polygon->is_reached || flat_distance(vec3_from_floats(polygon->centre), aabb_centre(box)) >
                                        navigation->shape.tile_size + vec3_length(aabb_half_size(box)))
            continue;
        Vec3 nearest = navmesh_clamp(navigation->mesh, i, aabb_centre(box));
        Contact wall;
        if (aabb_contains(&feet, &(Aabb){nearest, nearest}) &&
            (!level_cast(inspection->level, lifted(nearest, navigation->shape.height), aabb_centre(box),
                         &wall) ||
             aabb_contains(&box, &(Aabb){wall.point, wall.point})))
            return true;
    }
    return false;
}

static uint32_t count_marked(const Inspection *inspection, const bool *marks, const NavSpot *grounds) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < inspection->level->source.spawns.count; i++)
        count += grounds[i].polygon != UINT32_MAX && marks[grounds[i].polygon];
    return count;
}

// Spawns may well lead one way only, as from a balcony. One is cut off if it shares no ground with the spawn
// that leads to the most.
static void inspect_spawns(const Inspection *inspection, NavSpot *grounds, bool *main_marks, bool *marks) {
    const Navigation *navigation = inspection->navigation;
    const Placements *spawns = &inspection->level->source.spawns;
    for (uint32_t i = 0; i < spawns->count; i++)
        if (!navigation_find_ground(navigation, inspection->level, spawns->items[i].position, &grounds[i]))
            grounds[i].polygon = UINT32_MAX;
    uint32_t most = 0;
    for (int pass = 0; pass < 2; pass++) {
        for (uint32_t i = 0; i < spawns->count; i++) {
            bool has_ground = grounds[i].polygon != UINT32_MAX,
                 is_joined = has_ground && main_marks[grounds[i].polygon];
            if (is_joined) continue;
            memset(marks, 0, navigation->polygon_count);
            if (has_ground) navigation_flood(navigation, grounds[i].polygon, marks);
            for (uint32_t k = 0; k < navigation->polygon_count && !is_joined; k++)
                is_joined = marks[k] && main_marks[k];
            uint32_t count = count_marked(inspection, marks, grounds);
            if (pass == 0 && count > most) most = count, memcpy(main_marks, marks, navigation->polygon_count);
            if (pass == 1 && !is_joined)
                inspection->report(
                    inspection->context, "spawn", "", spawns->items[i].position,
                    has_ground ? "cannot be reached from the other spawns, and leads to none of their ground"
                               : "has no ground that bots can walk on");
        }
    }
}

static void inspect(const Inspection *inspection) {
    static const char PROBLEM[] = "cannot be reached from any spawn by walking, jumping, swinging or riding";
    const LevelSource *source = &inspection->level->source;
    NavSpot *grounds = calloc(source->spawns.count + 1, sizeof *grounds);
    bool *marks = calloc(2 * (size_t)inspection->navigation->polygon_count + 1, sizeof *marks);
    if (grounds && marks && inspection->checks_spawns)
        inspect_spawns(inspection, grounds, marks + inspection->navigation->polygon_count, marks);
    free(grounds);
    free(marks);
    for (const Volume *each = source->volumes;
         source->spawns.count && each < source->volumes + source->volume_count; each++) {
        char number[16] = "";
        text_append(number, sizeof number, "%u", each->checkpoint);
        if (each->checkpoint && !is_within_reach(inspection, volume_bounds(each)))
            inspection->report(inspection->context, "checkpoint", each->name[0] ? each->name : number,
                               each->position, PROBLEM);
    }
    for (const Placement *each = source->entities.items;
         source->spawns.count && each < source->entities.items + source->entities.count; each++) {
        Vec3 half = vec3_max(vec3_scale(each->size, 0.5), vec3_splat(0.5));
        if (each->sort[0] && !is_within_reach(inspection, aabb_around(each->position, half)))
            inspection->report(inspection->context, each->sort, each->name, each->position, PROBLEM);
    }
}

static void add_warning(void *warnings, const char *what, const char *name, Vec3 at, const char *problem) {
    warn(warnings, "the %s %s%s%sat (%.1f, %.1f, %.1f) %s", what, *name ? "\"" : "", name, *name ? "\" " : "",
         at.x, at.y, at.z, problem);
}

void ways_check(const Navigation *navigation, const Level *level, const Tuning *tuning, bool checks_spawns,
                Warnings *warnings) {
    inspect(&(Inspection){navigation, level, tuning, add_warning, warnings, checks_spawns});
}

// ---- The picture, from above

static void mark_trouble(void *context, const char *what, const char *name, Vec3 at, const char *problem) {
    (void)what, (void)name, (void)problem;
    const View *view = context;
    chart_dot(&view->chart, view_point(view, at), 8,
              "fill='none' stroke='" TROUBLE_COLOUR "' stroke-width='2.5'");
}

typedef struct {
    float height;
    uint32_t polygon;
} Layered;

static int compare_layers(const void *a, const void *b) {
    const Layered *first = a, *second = b;
    return first->height != second->height    ? (first->height < second->height ? -1 : 1)
           : first->polygon < second->polygon ? -1
                                              : 1;
}

// The higher over the lower, and darker.
static void draw_ground(const View *view, const Navigation *navigation) {
    uint32_t count = (uint32_t)min_of(navigation->polygon_count, POLYGONS_DRAWN_MAX);
    Layered *order = calloc(count + 1, sizeof *order);
    for (uint32_t i = 0; order && i < count; i++)
        order[i] = (Layered){navigation->polygons[i].centre[1], i};
    if (order) qsort(order, count, sizeof *order, compare_layers);
    for (uint32_t i = 0; order && i < count; i++) {
        Polygon polygon;
        Point points[POLYGON_CORNERS_MAX];
        navmesh_get_polygon(navigation->mesh, order[i].polygon, &polygon);
        for (uint32_t k = 0; k < polygon.corner_count; k++)
            points[k] = view_point(view, polygon.corners[k]);
        double high =
            (order[i].height - order[0].height) / max_of(order[count - 1].height - order[0].height, 1);
        char style[96] = "";
        text_append(style, sizeof style, "fill='hsl(%s, %.0f%%)' stroke='white' stroke-width='.3'",
                    navigation->polygons[order[i].polygon].is_reached ? "147, 40%" : "39, 20%",
                    82 - 35 * sqrt(high));
        if (polygon.area != AREA_NONE) chart_outline(&view->chart, points, polygon.corner_count, style);
    }
    free(order);
}

static void draw_key(FILE *out, int place, const char *colour, const char *label) {
    fprintf(out, "<rect x='%d' y='43' width='14' height='6' fill='%s'/>", 70 + 125 * place, colour);
    svg_text(out, (Point){89 + 125 * place, 50}, "", label);
}

// Round all but the plain ground, which may go on for miles.
static Aabb bounds_of_interest(const Navigation *navigation, const Level *level) {
    Aabb bounds = AABB_EMPTY;
    for (uint32_t i = 0; i < navigation->polygon_count; i++)
        if (navigation->polygons[i].size < navigation->shape.tile_size / 4)
            bounds = aabb_include(bounds, vec3_from_floats(navigation->polygons[i].centre));
    for (uint32_t i = 0; i < level->source.spawns.count; i++)
        bounds = aabb_include(bounds, level->source.spawns.items[i].position);
    bounds = aabb_grow(bounds, vec3_splat(navigation->shape.tile_size));
    bounds = (Aabb){vec3_max(bounds.min, level->bounds.min), vec3_min(bounds.max, level->bounds.max)};
    return aabb_is_empty(bounds) ? (Aabb){VEC3_ZERO, VEC3_ZERO} : bounds;
}

void ways_draw(const Navigation *navigation, const Level *level, const Tuning *tuning, FILE *out) {
    Aabb bounds = bounds_of_interest(navigation, level);
    Vec3 centre = aabb_centre(bounds), half = aabb_half_size(bounds);
    double reach = 1.03 * max_of(half.x, half.z) + 1;
    View view = {{out,
                  70,
                  90,
                  PANEL_SIDE,
                  PANEL_SIDE,
                  {centre.x - reach, centre.z + reach},
                  {centre.x + reach, centre.z - reach}},
                 {1, 0, 0},
                 {0, 0, 1}};
    svg_begin(out, PAGE_SIDE, PAGE_SIDE);
    svg_text(out, (Point){70, 28}, "font-size='17' font-weight='bold'", level->source.name);
    draw_key(out, 0, REACHED_COLOUR, "ground");
    draw_key(out, 1, CUT_OFF_COLOUR, "out of reach");
    draw_key(out, 2, SPAWN_COLOUR, "spawn");
    draw_key(out, 3, TROUBLE_COLOUR, "warning");
    for (int type = 0; type < LINK_TYPES; type++)
        draw_key(out, 4 + type, LINK_COLOURS[type], LINK_NAMES[type]);
    chart_begin(&view.chart, "From above. Higher ground is darker, and a link ends at its dot", "x (m)",
                "z (m)");
    draw_ground(&view, navigation);
    for (const NavLink *link = navigation->links; link < navigation->links + navigation->link_count; link++) {
        if (!navigation->polygons[link->from.polygon].is_reached) continue;
        char style[96] = "";
        text_append(style, sizeof style, "stroke='%s' stroke-width='%g' stroke-opacity='.7'",
                    LINK_COLOURS[link->type], link->type == LINK_RIDE ? 3 : 0.8);
        Point ends[] = {view_point(&view, link->from.point), view_point(&view, link->to.point)};
        chart_line(&view.chart, ends, 2, style);
        chart_dot(&view.chart, ends[1], 1, style);
    }
    for (uint32_t i = 0; i < level->source.spawns.count; i++)
        chart_dot(&view.chart, view_point(&view, level->source.spawns.items[i].position), 3,
                  "fill='" SPAWN_COLOUR "'");
    inspect(&(Inspection){navigation, level, tuning, mark_trouble, &view, true});
    chart_end(&view.chart);
    fputs("</svg>\n", out);
}
