// Cubic Bezier curves, travelled by distance.
#pragma once

#include "math/vec3.h"

enum { BEZIER_SPANS = 16 };

typedef struct {
    Vec3 points[4];
} Bezier;

// The length from the start to each multiple of 1 / BEZIER_SPANS of the parameter.
typedef struct {
    double lengths[BEZIER_SPANS + 1];
} BezierRuler;

// The cubic that is the same curve.
Bezier bezier_from_quadratic(Vec3 from, Vec3 control, Vec3 to);

Vec3 bezier_point(const Bezier *curve, double t);
// A unit vector, unless the whole curve is one point.
Vec3 bezier_direction(const Bezier *curve, double t);
// The part from `t` on.
Bezier bezier_rest(const Bezier *curve, double t);

BezierRuler bezier_measure(const Bezier *curve);
// The parameter at a distance along the curve, from 0 to 1.
double bezier_parameter(const Bezier *curve, const BezierRuler *ruler, double distance);
