#include "sim/plot.h"

#include "base/text.h"
#include "mechanics/aircraft.h"
#include "mechanics/boomerang.h"
#include "mechanics/crate.h"
#include "sim/plot_scenery.h"

#define HIT_COLOUR "#d62728"
#define SPAN_MIN 8.0     // metres across a view
#define MOVED_MIN 0.05   // less than this is only settling
#define DEPTH_MARGIN 3.0 // scenery this near to the action, toward or away from the eye, is drawn

enum { PAGE_WIDTH = 1200, PAGE_HEIGHT = 880, PANEL_WIDTH = 510, PANEL_HEIGHT = 460, PLAYERS_NAMED_MAX = 4 };

static const char *const PLAYER_COLOURS[PLAYERS_NAMED_MAX] = {"#1f5fd0", "#e6780a", "#c2298a", "#4a8c1c"};

static const char *colour_of(EntityId id) {
    switch (id_kind(id)) {
    case KIND_PLAYER: return PLAYER_COLOURS[id_index(id) % PLAYERS_NAMED_MAX];
    case KIND_CRATE: return "#9a6324";
    case KIND_BOOMERANG: return "#7d3fc4";
    case KIND_BULLET: return "#c9a000";
    default: return "#333333";
    }
}

typedef struct {
    char text[128];
} Style;

static Style stroke(EntityId id, const char *more) {
    Style style = {""};
    text_append(style.text, sizeof style.text, "stroke='%s' %s", colour_of(id), more);
    return style;
}

static Style path_stroke(EntityId id) {
    return stroke(id, id_kind(id) == KIND_BULLET ? "stroke-width='.8'" : "stroke-width='1.8'");
}

// A body that lies still, or only rides a platform, is scenery: the views are not fitted to it.
static bool is_active(const Track *track, const Playback *playback) {
    if (id_kind(track->id) != KIND_CRATE && id_kind(track->id) != KIND_AIRCRAFT) return true;
    const Entity *entity = world_find(playback->world, track->id);
    bool left_alone = entity && entity->asleep && !entity->owner && playback->scenario->player_count > 0;
    return !left_alone && !vec3_within(aabb_half_size(track->bounds), MOVED_MIN / 2);
}

static Aabb action_bounds(const Recording *recording, const Playback *playback) {
    Aabb bounds = AABB_EMPTY;
    for (uint32_t i = 0; i < recording->track_count; i++) {
        const Track *track = &recording->tracks[i];
        if (is_active(track, playback))
            bounds = aabb_union(bounds, aabb_grow(track->bounds, track->half_size));
    }
    for (uint32_t i = 0; i < recording->rope_count; i++)
        for (uint32_t k = 0; k < recording->ropes[i].count; k++)
            bounds = aabb_include(bounds, recording->ropes[i].points[k]);
    for (uint32_t i = 0; i < recording->hit_count; i++)
        bounds = aabb_include(bounds, recording->hits[i]);
    if (aabb_is_empty(bounds)) bounds = playback->scenario->level->bounds;
    return aabb_is_empty(bounds) ? (Aabb){VEC3_ZERO, VEC3_ZERO} : bounds;
}

// A metre is as long on one axis as on the other. From above, Z grows down the page.
static View fit_view(FILE *out, double left, Aabb action, Vec3 across, Vec3 upward) {
    View view = {{out, left, 90, PANEL_WIDTH, PANEL_HEIGHT}, across, upward};
    Vec3 half = aabb_half_size(action), depth = vec3_abs(vec3_cross(across, upward));
    Point centre = view_point(&view, aabb_centre(action)), needed = view_point(&view, half);
    double aspect = (double)PANEL_HEIGHT / PANEL_WIDTH;
    double half_width = 1.1 * max_of(needed.x, needed.y / aspect) + SPAN_MIN / 4;
    half_width = max_of(half_width, SPAN_MIN / 2);
    double rise = half_width * aspect * (upward.y > 0 ? 1 : -1);
    view.chart.start = (Point){centre.x - half_width, centre.y - rise};
    view.chart.end = (Point){centre.x + half_width, centre.y + rise};

    double half_depth = vec3_dot(half, depth) + DEPTH_MARGIN;
    Vec3 reach = vec3_add_scaled(vec3_add_scaled(vec3_scale(across, half_width), upward, fabs(rise)), depth,
                                 half_depth);
    view.visible = aabb_around(aabb_centre(action), reach);
    // From above, the ground shows however far below it is.
    if (upward.y == 0) view.visible.min.y = -WORLD_LIMIT;
    return view;
}

static void draw_track(const View *view, const Track *track, bool active) {
    bool is_box = id_kind(track->id) == KIND_CRATE || id_kind(track->id) == KIND_AIRCRAFT;
    if (is_box)
        view_box(view, &track->last_pose, track->half_size,
                 stroke(track->id, "fill='#8a7050' fill-opacity='.2'").text);
    if (!active) return;
    if (is_box)
        view_box(view, &track->first_pose, track->half_size,
                 stroke(track->id, "fill='none' stroke-dasharray='4 3'").text);
    Point points[SAMPLES_MAX + 1];
    for (uint32_t i = 0; i < track->count; i++)
        points[i] = view_point(view, track->samples[i].position);
    chart_line(&view->chart, points, track->count, path_stroke(track->id).text);
    if (id_kind(track->id) != KIND_PLAYER) return;
    chart_dot(&view->chart, view_point(view, track->first_pose.position), 4,
              stroke(track->id, "fill='white' stroke-width='1.5'").text);
    chart_dot(&view->chart, view_point(view, track->last_pose.position), 2,
              stroke(track->id, "stroke-width='4'").text);
}

static void draw_view(const View *view, const Recording *recording, const Playback *playback) {
    const Chart *chart = &view->chart;
    bool from_above = view->upward.y == 0;
    chart_begin(chart, from_above ? "From above" : "From the side", view->across.x > 0 ? "x (m)" : "z (m)",
                from_above ? "z (m)" : "y (m)");
    view_level(view, playback->scenario->level, world_moment(playback->world, 0));
    for (uint32_t i = 0; i < recording->rope_count; i++) {
        const RopeSketch *rope = &recording->ropes[i];
        Point points[COUNT_OF(rope->points)];
        for (uint32_t k = 0; k < rope->count; k++)
            points[k] = view_point(view, rope->points[k]);
        EntityId holder = entity_id(KIND_PLAYER, rope->player, 0);
        chart_line(chart, points, rope->count, stroke(holder, "stroke-width='.7' stroke-opacity='.4'").text);
        chart_dot(chart, view_point(view, rope->points[0]), 2, "fill='#222'");
    }
    for (uint32_t i = recording->track_count; i-- > 0;)
        draw_track(view, &recording->tracks[i], is_active(&recording->tracks[i], playback));
    for (uint32_t i = 0; i < recording->hit_count; i++)
        chart_dot(chart, view_point(view, recording->hits[i]), 2.5, "fill='" HIT_COLOUR "'");
    chart_end(chart);
}

static void draw_speeds(const Recording *recording, const Playback *playback, FILE *out) {
    double fastest = 1;
    for (uint32_t i = 0; i < recording->track_count; i++) {
        const Track *track = &recording->tracks[i];
        for (uint32_t k = 0; k < track->count && is_active(track, playback); k++)
            fastest = max_of(fastest, track->samples[k].speed);
    }
    double seconds = max_of(playback->ticks_done, 1) * playback->world->dt;
    Chart chart = {out, 70, 630, 590 + PANEL_WIDTH, 200, {0, 0}, {seconds, 1.08 * fastest}};
    chart_begin(&chart, "Speed", "time (s)", "speed (m/s)");
    for (uint32_t i = recording->track_count; i-- > 0;) {
        const Track *track = &recording->tracks[i];
        if (!is_active(track, playback)) continue;
        Point points[SAMPLES_MAX + 1];
        for (uint32_t k = 0; k < track->count; k++)
            points[k] = (Point){track->samples[k].seconds, track->samples[k].speed};
        chart_line(&chart, points, track->count, path_stroke(track->id).text);
    }
    chart_end(&chart);
}

static void draw_key(FILE *out, double *x, const char *colour, const char *label) {
    fprintf(out, "<rect x='%g' y='43' width='14' height='6' fill='%s'/>", *x, colour);
    svg_text(out, (Point){*x + 19, 50}, "", label);
    *x += 100;
}

static void draw_legend(const Recording *recording, const Playback *playback, FILE *out) {
    const World *world = playback->world;
    double x = 70;
    for (uint32_t i = 0; i < playback->scenario->player_count && i < PLAYERS_NAMED_MAX; i++) {
        char label[32];
        snprintf(label, sizeof label, "player %u", i);
        draw_key(out, &x, PLAYER_COLOURS[i], label);
    }
    for (uint32_t kind = KIND_PLAYER + 1; kind < playback->world->kind_count; kind++)
        if (world->pools[kind].used)
            draw_key(out, &x, colour_of(entity_id(kind, 0, 0)), world->pools[kind].kind->name);
    if (recording->hit_count) draw_key(out, &x, HIT_COLOUR, "hit");
    if (world->level->source.platform_count) draw_key(out, &x, PLATFORM_COLOUR, "platform");
    draw_key(out, &x, LEVEL_COLOUR, "level");
    char note[200] = "Hollow or dashed: the start.";
    if (recording->rope_count) text_append(note, sizeof note, " Thin lines: ropes.");
    if (recording->incomplete) text_append(note, sizeof note, " Some ropes, hits or paths did not fit.");
    svg_text(out, (Point){PAGE_WIDTH - 30, 28}, "text-anchor='end' fill='#666'", note);
}

void plot_write(const Recording *recording, const Playback *playback, const char *title, FILE *out) {
    svg_begin(out, PAGE_WIDTH, PAGE_HEIGHT);
    svg_text(out, (Point){70, 28}, "font-size='17' font-weight='bold'", title);
    draw_legend(recording, playback, out);
    Aabb action = action_bounds(recording, playback);
    Vec3 half = aabb_half_size(action), x_axis = {1, 0, 0}, z_axis = {0, 0, 1};
    View from_above = fit_view(out, 70, action, x_axis, z_axis);
    View from_the_side = fit_view(out, 660, action, half.z > half.x ? z_axis : x_axis, VEC3_UP);
    draw_view(&from_above, recording, playback);
    draw_view(&from_the_side, recording, playback);
    draw_speeds(recording, playback, out);
    fputs("</svg>\n", out);
}
