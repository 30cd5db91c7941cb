#include "import/polygon.h"

// Lays the corners in the polygon's own plane, anticlockwise.
static void flatten(const Vertex *vertices, PolygonCorner *corners, uint32_t count) {
    Vec3 origin = vec3_from_floats(vertices[corners[0].vertex].xyz), normal = VEC3_ZERO, previous = VEC3_ZERO;
    for (uint32_t i = 1; i < count; i++) {
        Vec3 point = vec3_sub(vec3_from_floats(vertices[corners[i].vertex].xyz), origin);
        normal = vec3_add(normal, vec3_cross(previous, point));
        previous = point;
    }
    // Dropping an axis is exact, so corners that were in line stay in line.
    Vec3 size = vec3_abs(normal);
    int dropped = size.x >= size.y && size.x >= size.z ? 0 : size.y >= size.z ? 1 : 2;
    double sign = (dropped == 0 ? normal.x : dropped == 1 ? normal.y : normal.z) < 0 ? -1 : 1;
    for (uint32_t i = 0; i < count; i++) {
        const float *xyz = vertices[corners[i].vertex].xyz;
        corners[i].u = xyz[(dropped + 1) % 3];
        corners[i].v = xyz[(dropped + 2) % 3] * sign;
        corners[i].previous = (i + count - 1) % count;
        corners[i].next = (i + 1) % count;
    }
}

// Positive for a turn to the left.
static double turn(const PolygonCorner *a, const PolygonCorner *b, const PolygonCorner *c) {
    return (b->u - a->u) * (c->v - a->v) - (b->v - a->v) * (c->u - a->u);
}

static bool coincide(const PolygonCorner *a, const PolygonCorner *b) {
    return a->u == b->u && a->v == b->v;
}

static bool fan_covers(const PolygonCorner *corners, uint32_t count) {
    for (uint32_t i = 1; i + 1 < count; i++)
        if (turn(&corners[0], &corners[i], &corners[i + 1]) < 0) return false;
    return true;
}

static bool is_ear(const PolygonCorner *corners, uint32_t index) {
    const PolygonCorner *b = &corners[index], *a = &corners[b->previous], *c = &corners[b->next];
    double area = turn(a, b, c);
    if (area <= 0) return area == 0;
    for (const PolygonCorner *p = &corners[c->next]; p != a; p = &corners[p->next]) {
        if (turn(c, a, p) < 0 || turn(a, b, p) < 0 || turn(b, c, p) < 0) continue;
        // A hole is joined to its outline by an edge that is walked twice, so corners may repeat.
        if (!coincide(p, a) && !coincide(p, b) && !coincide(p, c)) return false;
    }
    return true;
}

static void add_fan(const MeshTarget *target, const PolygonCorner *corners, uint32_t hub) {
    for (uint32_t i = corners[hub].next; corners[i].next != hub; i = corners[i].next)
        target_face(target, corners[hub].vertex, corners[i].vertex, corners[corners[i].next].vertex);
}

bool polygon_triangulate(const MeshTarget *target, PolygonCorner *corners, uint32_t count) {
    flatten(target->builder->source.geometry.vertices, corners, count);
    uint32_t at = 0, tried = 0;
    for (uint32_t left = fan_covers(corners, count) ? 0 : count; left > 3; at = corners[at].next) {
        if (!is_ear(corners, at)) {
            if (++tried < left) continue;
            add_fan(target, corners, at);
            return false;
        }
        PolygonCorner *ear = &corners[at];
        target_face(target, corners[ear->previous].vertex, ear->vertex, corners[ear->next].vertex);
        corners[ear->previous].next = ear->next;
        corners[ear->next].previous = ear->previous;
        // Skipping a corner avoids a fan of slivers.
        at = ear->next;
        left--;
        tried = 0;
    }
    add_fan(target, corners, at);
    return true;
}
