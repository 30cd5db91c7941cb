#include "math/bezier.h"

enum { NEWTON_STEPS = 4 };

Bezier bezier_from_quadratic(Vec3 from, Vec3 control, Vec3 to) {
    return (Bezier){{from, vec3_lerp(from, control, 2 / 3.0), vec3_lerp(to, control, 2 / 3.0), to}};
}

Bezier bezier_rest(const Bezier *curve, double t) {
    Bezier rest = *curve;
    for (int count = 3; count > 0; count--)
        for (int i = 0; i < count; i++)
            rest.points[i] = vec3_lerp(rest.points[i], rest.points[i + 1], t);
    return rest;
}

Vec3 bezier_point(const Bezier *curve, double t) {
    return bezier_rest(curve, t).points[0];
}

static Vec3 derivative(const Bezier *curve, double t) {
    const Vec3 *p = curve->points;
    Vec3 sum = vec3_scale(vec3_sub(p[1], p[0]), 3 * (1 - t) * (1 - t));
    sum = vec3_add_scaled(sum, vec3_sub(p[2], p[1]), 6 * t * (1 - t));
    return vec3_add_scaled(sum, vec3_sub(p[3], p[2]), 3 * t * t);
}

Vec3 bezier_direction(const Bezier *curve, double t) {
    Vec3 direction = vec3_normalize(derivative(curve, t));
    return vec3_is_zero(direction) ? vec3_normalize(vec3_sub(curve->points[3], curve->points[0])) : direction;
}

// Two-point Gauss-Legendre quadrature.
static double length_between(const Bezier *curve, double from, double to) {
    double middle = (from + to) / 2, half = (to - from) / 2, offset = half * 0.5773502691896258;
    return half * (vec3_length(derivative(curve, middle - offset)) +
                   vec3_length(derivative(curve, middle + offset)));
}

BezierRuler bezier_measure(const Bezier *curve) {
    BezierRuler ruler = {{0}};
    for (int i = 0; i < BEZIER_SPANS; i++)
        ruler.lengths[i + 1] =
            ruler.lengths[i] + length_between(curve, i / (double)BEZIER_SPANS, (i + 1.0) / BEZIER_SPANS);
    return ruler;
}

double bezier_parameter(const Bezier *curve, const BezierRuler *ruler, double distance) {
    int span = 0;
    while (span < BEZIER_SPANS - 1 && ruler->lengths[span + 1] < distance)
        span++;
    double low = span / (double)BEZIER_SPANS, high = (span + 1.0) / BEZIER_SPANS;
    double wanted = distance - ruler->lengths[span], whole = ruler->lengths[span + 1] - ruler->lengths[span];
    double t = lerp(low, high, clamp(wanted / max_of(whole, 1e-12), 0, 1));
    for (int i = 0; i < NEWTON_STEPS; i++) {
        double slope = max_of(vec3_length(derivative(curve, t)), 1e-12);
        t = clamp(t + (wanted - length_between(curve, low, t)) / slope, low, high);
    }
    return t;
}
