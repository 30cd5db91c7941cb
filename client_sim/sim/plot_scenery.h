// The level and its boxes, seen along one axis.
#pragma once

#include "level/level.h"
#include "sim/chart.h"

typedef struct {
    Chart chart;
    Vec3 across, upward; // the world's axes along the chart's x and y
    Aabb visible;        // only what reaches into this is drawn
} View;

static inline Point view_point(const View *view, Vec3 point) {
    return (Point){vec3_dot(point, view->across), vec3_dot(point, view->upward)};
}

void view_box(const View *view, const Pose *pose, Vec3 half_size, const char *style);

// Platforms are drawn where they start, dashed, and where they are at `end`.
void view_level(const View *view, const Level *level, Moment end);

#define LEVEL_COLOUR "#8a939c"
#define PLATFORM_COLOUR "#12a085"
