#include "sim/chart.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"

enum { OUTLINE_POINTS_MAX = 8, PIXELS_PER_TICK = 70 };

void svg_begin(FILE *out, int width, int height) {
    fprintf(out,
            "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' viewBox='0 0 %d %d' "
            "font-family='sans-serif' font-size='12'>\n<rect width='100%%' height='100%%' fill='white'/>\n",
            width, height, width, height);
}

void svg_text(FILE *out, Point pixel, const char *style, const char *text) {
    char printable[512];
    text_printable(printable, sizeof printable, text);
    fprintf(out, "<text x='%.1f' y='%.1f' %s>", pixel.x, pixel.y, style);
    for (const char *at = printable; *at; at++) {
        // XML cannot hold U+FFFE or U+FFFF.
        if (strncmp(at, "\xef\xbf\xbe", 3) == 0 || strncmp(at, "\xef\xbf\xbf", 3) == 0)
            at += 2;
        else if (strchr("<>&", *at))
            fprintf(out, "&#%d;", *at);
        else
            fputc(*at, out);
    }
    fputs("</text>\n", out);
}

Point chart_pixel(const Chart *chart, Point point) {
    return (Point){chart->left + chart->width * (point.x - chart->start.x) / (chart->end.x - chart->start.x),
                   chart->top + chart->height * (point.y - chart->end.y) / (chart->start.y - chart->end.y)};
}

// One, two or five times a power of ten.
static double round_step(double at_least) {
    double power = pow(10, floor(log10(at_least))), ratio = at_least / power;
    return power * (ratio <= 1 ? 1 : ratio <= 2 ? 2 : ratio <= 5 ? 5 : 10);
}

static void draw_grid(const Chart *chart, bool vertical) {
    double from = vertical ? chart->start.x : chart->start.y, to = vertical ? chart->end.x : chart->end.y;
    double step =
        round_step(fabs(to - from) * PIXELS_PER_TICK / (vertical ? chart->width : 1.5 * chart->height));
    for (int64_t i = (int64_t)ceil(min_of(from, to) / step); (double)i * step <= max_of(from, to); i++) {
        double value = (double)i * step;
        Point ends[] = {vertical ? (Point){value, chart->start.y} : (Point){chart->start.x, value},
                        vertical ? (Point){value, chart->end.y} : (Point){chart->end.x, value}};
        chart_line(chart, ends, 2, "stroke='#e8e8e8'");
        char label[32];
        snprintf(label, sizeof label, "%.8g", value);
        Point at = chart_pixel(chart, ends[0]);
        svg_text(chart->out, vertical ? (Point){at.x, at.y + 16} : (Point){at.x - 6, at.y + 4},
                 vertical ? "text-anchor='middle'" : "text-anchor='end'", label);
    }
}

static void write_frame(const Chart *chart, const char *style) {
    fprintf(chart->out, "<rect x='%g' y='%g' width='%g' height='%g' %s/>", chart->left, chart->top,
            chart->width, chart->height, style);
}

void chart_begin(const Chart *chart, const char *title, const char *x_label, const char *y_label) {
    FILE *out = chart->out;
    draw_grid(chart, true);
    draw_grid(chart, false);
    svg_text(out, (Point){chart->left, chart->top - 8}, "font-weight='bold' font-size='14'", title);
    svg_text(out, (Point){chart->left + chart->width / 2, chart->top + chart->height + 34},
             "text-anchor='middle'", x_label);
    svg_text(out, (Point){-chart->top - chart->height / 2, chart->left - 50},
             "text-anchor='middle' transform='rotate(-90)'", y_label);
    fprintf(out, "<clipPath id='panel-%g-%g'>", chart->left, chart->top);
    write_frame(chart, "");
    fprintf(out, "</clipPath>\n<g clip-path='url(#panel-%g-%g)' stroke-linejoin='round'>\n", chart->left,
            chart->top);
}

void chart_end(const Chart *chart) {
    fputs("</g>\n", chart->out);
    write_frame(chart, "fill='none' stroke='#444'");
}

// Leaves out points that fall on the one before.
static void write_points(const Chart *chart, const Point *points, size_t count) {
    Point last = {0};
    for (size_t i = 0; i < count; i++) {
        Point pixel = chart_pixel(chart, points[i]);
        if (i > 0 && i + 1 < count && fabs(pixel.x - last.x) + fabs(pixel.y - last.y) < 0.5) continue;
        fprintf(chart->out, "%s%.1f,%.1f", i ? " " : "", pixel.x, pixel.y);
        last = pixel;
    }
    fputs("'/>\n", chart->out);
}

void chart_line(const Chart *chart, const Point *points, size_t count, const char *style) {
    fprintf(chart->out, "<polyline fill='none' %s points='", style);
    write_points(chart, points, count);
}

static int compare_points(const void *a, const void *b) {
    const Point *p = a, *q = b;
    return p->x != q->x ? (p->x > q->x) - (p->x < q->x) : (p->y > q->y) - (p->y < q->y);
}

static bool turns_left(Point a, Point b, Point c) {
    return (b.x - a.x) * (c.y - a.y) > (b.y - a.y) * (c.x - a.x);
}

// A monotone chain: along the bottom, and back along the top.
void chart_outline(const Chart *chart, const Point *points, size_t count, const char *style) {
    assert(count >= 2 && count <= OUTLINE_POINTS_MAX);
    Point sorted[OUTLINE_POINTS_MAX], hull[2 * OUTLINE_POINTS_MAX];
    memcpy(sorted, points, count * sizeof *points);
    qsort(sorted, count, sizeof *sorted, compare_points);
    size_t size = 0;
    for (int back = 0; back <= 1; back++, size--) {
        size_t kept = size;
        for (size_t i = 0; i < count; i++) {
            Point next = sorted[back ? count - 1 - i : i];
            while (size >= kept + 2 && !turns_left(hull[size - 2], hull[size - 1], next))
                size--;
            hull[size++] = next;
        }
    }
    fprintf(chart->out, "<polygon %s points='", style);
    write_points(chart, hull, size);
}

void chart_dot(const Chart *chart, Point point, double radius_pixels, const char *style) {
    Point pixel = chart_pixel(chart, point);
    fprintf(chart->out, "<circle cx='%.1f' cy='%.1f' r='%g' %s/>\n", pixel.x, pixel.y, radius_pixels, style);
}
