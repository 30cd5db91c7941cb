#include "sim/plot_scenery.h"

enum { SHAPES_DRAWN_MAX = 20000 };

static void draw_solid(const View *view, const Vec3 *corners, size_t count, const char *style) {
    Point points[BOX_CORNERS];
    Aabb bounds = AABB_EMPTY;
    for (size_t i = 0; i < count; i++) {
        points[i] = view_point(view, corners[i]);
        bounds = aabb_include(bounds, corners[i]);
    }
    if (aabb_overlaps(&bounds, &view->visible)) chart_outline(&view->chart, points, count, style);
}

void view_box(const View *view, const Pose *pose, Vec3 half_size, const char *style) {
    Vec3 corners[BOX_CORNERS];
    box_corners(pose, half_size, corners);
    draw_solid(view, corners, BOX_CORNERS, style);
}

// A geometry's faces, then its boxes. Returns how many corners the piece has.
static size_t piece_corners(const Geometry *geometry, uint32_t piece, const Pose *pose,
                            Vec3 corners[BOX_CORNERS]) {
    size_t count = piece < geometry->face_count ? 3 : BOX_CORNERS;
    if (piece < geometry->face_count) {
        for (size_t i = 0; i < count; i++)
            corners[i] = vec3_from_floats(geometry->vertices[geometry->faces[piece].corners[i]].xyz);
    } else {
        const SolidBox *box = &geometry->boxes[piece - geometry->face_count];
        box_corners(&(Pose){box->position, quat_from_euler(box->rotation)}, vec3_scale(box->size, 0.5),
                    corners);
    }
    for (size_t i = 0; i < count; i++)
        corners[i] = pose_to_world(pose, corners[i]);
    return count;
}

// How many pixels across it is, or -1 if it is out of view.
static double apparent_size(const View *view, const Vec3 *corners, size_t count) {
    Aabb bounds = AABB_EMPTY;
    for (size_t i = 0; i < count; i++)
        bounds = aabb_include(bounds, corners[i]);
    if (!aabb_overlaps(&bounds, &view->visible)) return -1;
    Point low = chart_pixel(&view->chart, view_point(view, bounds.min));
    Point high = chart_pixel(&view->chart, view_point(view, bounds.max));
    return max_of(fabs(high.x - low.x), fabs(high.y - low.y));
}

// Draws the pieces of at least that size, or only counts them.
static uint32_t visit_pieces(const View *view, const Geometry *geometry, const Pose *pose, double pixels,
                             bool draw) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < geometry->face_count + geometry->box_count; i++) {
        Vec3 corners[BOX_CORNERS];
        size_t corner_count = piece_corners(geometry, i, pose, corners);
        if (apparent_size(view, corners, corner_count) < pixels || count++ >= SHAPES_DRAWN_MAX || !draw)
            continue;
        draw_solid(view, corners, corner_count,
                   corner_count == 3 ? "stroke-width='.3' fill-opacity='.05'" : "");
    }
    return count;
}

// A crowded view loses its smallest pieces first.
static void draw_geometry(const View *view, const Geometry *geometry, const Pose *pose, const char *style) {
    double pixels = 0;
    while (pixels < 16 && visit_pieces(view, geometry, pose, pixels, false) > SHAPES_DRAWN_MAX)
        pixels = max_of(2 * pixels, 2);
    fprintf(view->chart.out, "<g %s>\n", style);
    visit_pieces(view, geometry, pose, pixels, true);
    fputs("</g>\n", view->chart.out);
}

void view_level(const View *view, const Level *level, Moment end) {
    draw_geometry(view, &level->source.geometry, &POSE_IDENTITY,
                  "fill='" LEVEL_COLOUR "' fill-opacity='.13' stroke='" LEVEL_COLOUR "' stroke-width='.7'");
    for (uint32_t i = 0; i < level->source.platform_count; i++) {
        const Platform *platform = &level->platforms[i];
        const PlatformSource *source = platform->source;
        if (!aabb_overlaps(&platform->reach, &view->visible)) continue;
        Pose first = platform_pose(platform, (Moment){0, 0, end.tick_rate}),
             last = platform_pose(platform, end);
        draw_geometry(view, &source->geometry, &first,
                      "fill='none' stroke='" PLATFORM_COLOUR "' stroke-dasharray='4 3' stroke-opacity='.6'");
        draw_geometry(view, &source->geometry, &last,
                      "fill='" PLATFORM_COLOUR "' fill-opacity='.13' stroke='" PLATFORM_COLOUR "'");
        Point path[PLATFORM_PATH_MAX];
        for (uint32_t k = 0; k < source->path_count; k++)
            path[k] = view_point(view, source->path[k]);
        chart_line(&view->chart, path, source->path_count,
                   "stroke='" PLATFORM_COLOUR "' stroke-dasharray='1 3'");
    }
}
