// The colliders of OMI_physics_shape, as Godot exports them. Round ones become triangles.
#include <string.h>

#include "content/gltf_data.h"

#define SHAPE_SIZE_MAX 1e9 // loose: what counts is where it lands

enum { SEGMENTS = 24, CAP_RINGS = 6 };

typedef enum {
    SHAPE_BOX,
    SHAPE_SPHERE,
    SHAPE_CAPSULE,
    SHAPE_CYLINDER,
    SHAPE_CONVEX,
    SHAPE_TRIMESH,
    SHAPE_HULL
} ShapeType;

static const char *const SHAPE_NAMES[] = {"box",    "sphere",  "capsule", "cylinder",
                                          "convex", "trimesh", "hull",    NULL};

// The outline of a shape that is round about its Y axis, from the top down.
typedef struct {
    uint32_t count;
    double radii[2 * (CAP_RINGS + 1)], heights[2 * (CAP_RINGS + 1)];
} Outline;

static void add_ring(Outline *outline, double radius, double height) {
    outline->radii[outline->count] = radius;
    outline->heights[outline->count++] = height;
}

static void add_cap(Outline *outline, double radius, double centre, double from_degrees) {
    for (int i = 0; i <= CAP_RINGS; i++) {
        SinCos angle = sincos_degrees(from_degrees + 90.0 * i / CAP_RINGS);
        add_ring(outline, radius * angle.sin, centre + radius * angle.cos);
    }
}

static Outline read_outline(Json shape, ShapeType type) {
    double radius = json_number(json_get(shape, "radius"), 0, SHAPE_SIZE_MAX, 0.5);
    Json top_radius = json_get(shape, "radiusTop"), bottom_radius = json_get(shape, "radiusBottom");
    double top = json_number(top_radius, 0, SHAPE_SIZE_MAX, radius);
    double bottom = json_number(bottom_radius, 0, SHAPE_SIZE_MAX, radius);
    // With one radius a capsule's height includes its ends, and with two it does not.
    bool between_ends = type == SHAPE_CAPSULE && (json_present(top_radius) || json_present(bottom_radius));
    double half = json_number(json_get(shape, "height"), 0, SHAPE_SIZE_MAX, between_ends ? 1 : 2) / 2;
    Outline outline = {0};
    if (type == SHAPE_CYLINDER) return (Outline){4, {0, top, bottom, 0}, {half, half, -half, -half}};
    if (!between_ends) half = type == SHAPE_SPHERE ? 0 : max_of(half - radius, 0);
    add_cap(&outline, top, half, 0);
    add_cap(&outline, bottom, -half, 90);
    return outline;
}

static void add_vertex(Json shape, const MeshTarget *target, Vec3 point) {
    Error error;
    if (!target_vertex(target, point, &error)) json_fail(shape, "%s", error.message);
}

static void place_outline(Json shape, const Outline *outline, const MeshTarget *target) {
    uint32_t first = target->builder->source.geometry.vertex_count;
    for (uint32_t ring = 0; ring < outline->count; ring++) {
        for (int i = 0; i < SEGMENTS; i++) {
            Vec3 outward = vec3_scale(vec3_from_aim(360.0 * i / SEGMENTS, 0), outline->radii[ring]);
            add_vertex(shape, target, vec3_add_scaled(outward, VEC3_UP, outline->heights[ring]));
        }
    }
    for (uint32_t ring = 0; ring + 1 < outline->count && !json_failed(shape); ring++) {
        for (uint32_t i = 0; i < SEGMENTS; i++) {
            uint32_t a = first + ring * SEGMENTS + i, b = first + ring * SEGMENTS + (i + 1) % SEGMENTS;
            if (outline->radii[ring] > 0) target_face(target, a, a + SEGMENTS, b);
            if (outline->radii[ring + 1] > 0) target_face(target, b, a + SEGMENTS, b + SEGMENTS);
        }
    }
}

// A solid box, unless a parent's scale has sheared it, or it is only being measured.
static void place_box(Json shape, const MeshTarget *target) {
    Vec3 half = vec3_scale(json_vec3(json_get(shape, "size"), 0, SHAPE_SIZE_MAX, vec3_splat(1)), 0.5);
    if (!affine_shears(&target->transform) && !target->measuring) {
        SolidBox box = affine_box(&target->transform, aabb_around(VEC3_ZERO, half));
        box.surface = target->surface;
        builder_box(target->builder, box);
        return;
    }
    Vec3 corners[BOX_CORNERS];
    box_corners(&POSE_IDENTITY, half, corners);
    uint32_t first = target->builder->source.geometry.vertex_count;
    for (int i = 0; i < BOX_CORNERS; i++)
        add_vertex(shape, target, corners[i]);
    for (int i = 0; i < BOX_FACES && !json_failed(shape); i++) {
        const uint8_t *face = BOX_FACE_CORNERS[i];
        target_face(target, first + face[0], first + face[1], first + face[2]);
    }
}

NodeShapes gltf_node_shapes(Json node, bool under_trigger) {
    Json body = gltf_extension(node, "OMI_physics_body"), trigger = json_get(body, "trigger");
    NodeShapes shapes = {json_get(json_get(body, "collider"), "shape"), json_get(trigger, "shape")};
    // At first a node named its shape itself, and the body above it said what the shape was for.
    const char *type = json_text(json_get(body, "type"), NULL);
    shapes.is_trigger_body = json_present(trigger) || (type ? strcmp(type, "trigger") == 0 : under_trigger);
    Json own = json_get(gltf_extension(node, "OMI_physics_shape"), "shape");
    if (json_present(own)) *(shapes.is_trigger_body ? &shapes.trigger : &shapes.collider) = own;
    if (json_integer(shapes.collider, -1, UINT32_MAX, -1) < 0) shapes.collider.node = NULL;
    if (json_integer(shapes.trigger, -1, UINT32_MAX, -1) < 0) shapes.trigger.node = NULL;
    return shapes;
}

void gltf_place_shape(Gltf *gltf, Json index, const MeshTarget *target) {
    const GltfItem *item = gltf_item(&gltf->shapes, index);
    if (!item) return;
    ShapeType type = (ShapeType)json_choice(json_need(item->json, "type"), SHAPE_NAMES, SHAPE_BOX);
    Json shape = json_get(item->json, SHAPE_NAMES[type]);
    if (!json_present(shape)) shape = item->json;
    Survey exported = target->builder->exported;
    if (type == SHAPE_BOX) {
        place_box(shape, target);
    } else if (type >= SHAPE_CONVEX) {
        json_need(shape, "mesh");
        gltf_place_mesh(gltf, shape, target);
    } else {
        Outline outline = read_outline(shape, type);
        place_outline(shape, &outline, target);
    }
    if (!target->measuring) target->builder->exported = exported; // nobody sees a collider
    if (target->builder->problem) json_fail(index, "%s", target->builder->problem);
}
