// One panel of an SVG: its axes, and shapes in its own units.
#pragma once

#include <stdio.h>

#include "math/scalar.h"

typedef struct {
    double x, y;
} Point;

typedef struct {
    FILE *out;
    double left, top, width, height; // in pixels
    Point start, end;                // the values at the bottom left and top right corners
} Chart;

// Between these two, shapes are clipped to the panel.
void chart_begin(const Chart *chart, const char *title, const char *x_label, const char *y_label);
void chart_end(const Chart *chart);

Point chart_pixel(const Chart *chart, Point point);

// `style` is SVG attributes.
void chart_line(const Chart *chart, const Point *points, size_t count, const char *style);
// The convex outline of up to eight points.
void chart_outline(const Chart *chart, const Point *points, size_t count, const char *style);
void chart_dot(const Chart *chart, Point point, double radius_pixels, const char *style);

// A white page, which the caller ends with </svg>.
void svg_begin(FILE *out, int width, int height);
// Any text is safe.
void svg_text(FILE *out, Point pixel, const char *style, const char *text);
