#include "tick_chart.h"

#include "sim/chart.h"

enum { WIDTH = 760, HEIGHT = 440, LEFT = 70, TOP = 40, LEGEND_STEP = 18 };

static const char *const COLOURS[CHART_SERIES] = {"#d1495b", "#00798c"};
static const char *const STROKES[] = {"stroke-width='2'", "stroke-width='2' stroke-dasharray='6 4'"};

static void draw_line(const Chart *chart, const TickSeries *series, const char *colour, bool p99) {
    char style[128];
    snprintf(style, sizeof style, "stroke='%s' %s", colour, STROKES[p99]);
    Point points[CHART_POINTS];
    for (int i = 0; i < CHART_POINTS; i++)
        points[i] = (Point){series->players[i],
                            1000 * (p99 ? series->outcomes[i].tick_p99 : series->outcomes[i].tick_mean)};
    chart_line(chart, points, CHART_POINTS, style);

    for (int i = 0; i < CHART_POINTS; i++) {
        snprintf(style, sizeof style, "stroke='%s' fill='%s'", colour,
                 series->outcomes[i].flaw[0] ? "white" : colour);
        chart_dot(chart, points[i], 3.5, style);
    }
}

static void draw_legend(FILE *out, const TickSeries *series, const char *colour, int x) {
    for (int p99 = 0; p99 <= 1; p99++) {
        char title[128];
        int y = HEIGHT - 32 + LEGEND_STEP * p99;
        snprintf(title, sizeof title, "%s, %s", series->title, p99 ? "99th percentile" : "mean");
        fprintf(out, "<path d='M%d %dh30' stroke='%s' %s/>\n", x, y, colour, STROKES[p99]);
        svg_text(out, (Point){x + 36, y + 4}, "", title);
    }
}

void tick_chart_write(const TickSeries series[CHART_SERIES], FILE *out) {
    double limit = TICK_SECONDS_MAX * 1000, highest = limit;
    bool any_void = false;
    for (int i = 0; i < CHART_SERIES * CHART_POINTS; i++) {
        const Outcome *outcome = &series[i / CHART_POINTS].outcomes[i % CHART_POINTS];
        highest = max_of(highest, min_of(outcome->tick_p99 * 1000, 100));
        any_void |= outcome->flaw[0] != '\0';
    }
    Chart chart = {out,
                   LEFT,
                   TOP,
                   WIDTH - LEFT - 20,
                   HEIGHT - TOP - 90,
                   {0, 0},
                   {1.04 * series->players[CHART_POINTS - 1], 1.1 * highest}};
    svg_begin(out, WIDTH, HEIGHT);
    chart_begin(&chart, "One room on one core: 60 Hz ticks, 20 Hz snapshots, inputs sent at 30 Hz", "Players",
                "CPU time of a tick, ms");
    chart_line(&chart, (Point[]){{0, limit}, {chart.end.x, limit}}, 2, "stroke='#444'");
    svg_text(out, (Point){LEFT + 8, chart_pixel(&chart, (Point){0, limit}).y - 5}, "", "A whole tick");
    for (int i = 0; i < 2 * CHART_SERIES; i++)
        draw_line(&chart, &series[i / 2], COLOURS[i / 2], i % 2);
    chart_end(&chart);
    for (int i = 0; i < CHART_SERIES; i++)
        draw_legend(out, &series[i], COLOURS[i], LEFT + 220 * i);
    if (any_void)
        svg_text(out, (Point){WIDTH - 20, HEIGHT - 28}, "text-anchor='end'", "A hollow point is a void run");
    fputs("</svg>\n", out);
}
