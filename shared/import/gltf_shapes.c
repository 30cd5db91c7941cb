// Colliders: OMI_physics_shape, as Godot exports them, and KHR_physics_rigid_bodies. Round ones become
// triangles.
#include <stdlib.h>
#include <string.h>

#include "import/convex_hull.h"
#include "import/gltf_data.h"

#define SHAPE_SIZE_MAX 1e9 // loose: what counts is where it lands

enum { SEGMENTS = 24, CAP_RINGS = 6 };

typedef enum {
    SHAPE_BOX,
    SHAPE_SPHERE,
    SHAPE_CAPSULE,
    SHAPE_CYLINDER,
    SHAPE_PLANE,
    SHAPE_CONVEX,
    SHAPE_HULL,
    SHAPE_TRIMESH,
    SHAPE_MESH,
} ShapeType;

static const char *const SHAPE_NAMES[] = {"box",    "sphere", "capsule", "cylinder", "plane",
                                          "convex", "hull",   "trimesh", "mesh",     NULL};

typedef struct {
    double radius, capsule_height, cylinder_height;
} ShapeDefaults;

static const ShapeDefaults OMI_DEFAULTS = {0.5, 1, 2}, KHR_DEFAULTS = {0.25, 0.5, 0.5};

// The outline of a shape that is round about its Y axis, from the top down.
typedef struct {
    uint32_t count;
    double radii[2 * (CAP_RINGS + 1)], heights[2 * (CAP_RINGS + 1)];
} Outline;

static void add_ring(Outline *outline, double radius, double height) {
    outline->radii[outline->count] = radius;
    outline->heights[outline->count++] = height;
}

// Angles are from straight up.
static void add_cap(Outline *outline, double radius, double centre, double from_degrees, double to_degrees) {
    for (int i = 0; i <= CAP_RINGS; i++) {
        SinCos angle = sincos_degrees(from_degrees + (to_degrees - from_degrees) * i / CAP_RINGS);
        add_ring(outline, radius * angle.sin, centre + radius * angle.cos);
    }
}

static Outline read_outline(Json shape, ShapeType type, const ShapeDefaults *defaults) {
    Json one_radius = json_get(shape, "radius"), height = json_get(shape, "height");
    double radius = json_number(one_radius, 0, SHAPE_SIZE_MAX, type == SHAPE_SPHERE ? 0.5 : defaults->radius);
    Json top_radius = json_get(shape, "radiusTop"), bottom_radius = json_get(shape, "radiusBottom");
    double top = json_number(top_radius, 0, SHAPE_SIZE_MAX, radius);
    double bottom = json_number(bottom_radius, 0, SHAPE_SIZE_MAX, radius);
    // A capsule's height is its middle part. Only in OMI's first form, which has a "radius" and which Godot
    // writes, does it include the ends.
    bool whole = type == SHAPE_CYLINDER ||
                 (json_present(one_radius) && !json_present(top_radius) && !json_present(bottom_radius));
    double half =
        json_number(height, 0, SHAPE_SIZE_MAX, whole ? defaults->cylinder_height : defaults->capsule_height) /
        2;
    if (type == SHAPE_CYLINDER) return (Outline){4, {0, top, bottom, 0}, {half, half, -half, -half}};
    if (whole) half = max_of(half - radius, 0);
    if (type == SHAPE_SPHERE) half = 0;
    // The side of a tapered capsule is a tangent to both ends.
    double taper = bottom - top, side = sqrt(max_of(4 * half * half - taper * taper, 0));
    double join = taper == 0 ? 90 : atan2_degrees(side, taper);
    Outline outline = {0};
    add_cap(&outline, top, half, 0, join);
    add_cap(&outline, bottom, -half, join, 180);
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

// It faces up. Where it has no size, it reaches as far as the world lets it.
static void place_plane(Json shape, const MeshTarget *target) {
    const Affine *at = &target->transform;
    double room =
        WORLD_LIMIT - 1 - max_of(fabs(at->origin.x), max_of(fabs(at->origin.y), fabs(at->origin.z)));
    double spread = max_of(fabs(at->x.x) + fabs(at->z.x),
                           max_of(fabs(at->x.y) + fabs(at->z.y), fabs(at->x.z) + fabs(at->z.z)));
    double widest = spread > 0 ? 2 * max_of(room, 0) / spread : 0;
    double x = json_number(json_get(shape, "sizeX"), 0, SHAPE_SIZE_MAX, widest) / 2,
           z = json_number(json_get(shape, "sizeZ"), 0, SHAPE_SIZE_MAX, widest) / 2;
    uint32_t first = target->builder->source.geometry.vertex_count;
    for (int i = 0; i < 4; i++)
        add_vertex(shape, target, vec3(i & 2 ? x : -x, 0, i & 1 ? z : -z));
    if (json_failed(shape)) return;
    target_face(target, first, first + 1, first + 2);
    target_face(target, first + 2, first + 1, first + 3);
}

// `owner` names a mesh or a node.
static void place_triangles(Gltf *gltf, Json owner, bool convex, const MeshTarget *target) {
    MeshTarget piece = *target;
    if (convex && !target->measuring) piece.builder = calloc(1, sizeof *piece.builder);
    if (!piece.builder) {
        json_fail(owner, "out of memory");
        return;
    }
    const GltfItem *node = gltf_item(&gltf->nodes, json_get(owner, "node"));
    if (node)
        gltf_place_subtree(gltf, node, &piece);
    else if (json_present(json_need(owner, "mesh")))
        gltf_place_mesh(gltf, owner, &piece);
    if (piece.builder == target->builder) return;
    if (!json_failed(owner))
        builder_convex_hull(target->builder, &piece.builder->source.geometry, target->surface);
    level_source_free(&piece.builder->source);
    free(piece.builder);
}

static void place_listed(Gltf *gltf, const GltfItem *item, const ShapeDefaults *defaults,
                         const MeshTarget *target) {
    if (!item) return;
    ShapeType type = (ShapeType)json_choice(json_need(item->json, "type"), SHAPE_NAMES, SHAPE_BOX);
    Json shape = json_get(item->json, SHAPE_NAMES[type]);
    if (!json_present(shape)) shape = item->json;
    if (type == SHAPE_BOX) {
        place_box(shape, target);
    } else if (type == SHAPE_PLANE) {
        place_plane(shape, target);
    } else if (type >= SHAPE_CONVEX) {
        Json hull = json_get(gltf_extension(item->json, "KHR_physics_rigid_bodies"), "convexHull");
        place_triangles(gltf, shape, json_bool(hull, type <= SHAPE_HULL), target);
    } else {
        Outline outline = read_outline(shape, type, defaults);
        place_outline(shape, &outline, target);
    }
}

void gltf_place_shape(Gltf *gltf, Json reference, const MeshTarget *target) {
    if (!json_present(reference) || gltf_disables_shapes(&target->transform)) return;
    Survey exported = target->builder->exported;
    if (!json_is_object(reference))
        place_listed(gltf, gltf_item(&gltf->omi_shapes, reference), &OMI_DEFAULTS, target);
    else if (json_present(json_get(reference, "shape")))
        place_listed(gltf, gltf_item(&gltf->khr_shapes, json_get(reference, "shape")), &KHR_DEFAULTS, target);
    else
        place_triangles(gltf, reference, json_bool(json_get(reference, "convexHull"), false), target);
    if (!target->measuring) target->builder->exported = exported; // nobody sees a collider
    if (target->builder->problem) json_fail(reference, "%s", target->builder->problem);
}

// At first a collider or a trigger named its shape itself.
static Json khr_geometry(Json owner) {
    return json_present(json_get(owner, "shape")) ? owner : json_get(owner, "geometry");
}

static NodeShapes khr_shapes(Json body, bool under_trigger) {
    Json trigger = json_get(body, "trigger");
    NodeShapes shapes = {khr_geometry(json_get(body, "collider")), khr_geometry(trigger),
                         json_present(trigger), json_present(trigger) || under_trigger};
    json_object(shapes.collider);
    json_object(shapes.trigger);
    return shapes;
}

NodeShapes gltf_node_shapes(Json node, bool under_trigger) {
    Json body = gltf_extension(node, "OMI_physics_body"), trigger = json_get(body, "trigger");
    Json khr = gltf_extension(node, "KHR_physics_rigid_bodies");
    if (json_present(khr) && !json_present(body)) return khr_shapes(khr, under_trigger);
    NodeShapes shapes = {json_get(json_get(body, "collider"), "shape"), json_get(trigger, "shape")};
    // At first a node named its shape itself, and the body above it said what the shape was for.
    const char *type = json_text(json_get(body, "type"), NULL);
    shapes.is_trigger = json_present(trigger) || (type && strcmp(type, "trigger") == 0);
    shapes.is_trigger_body = shapes.is_trigger || (!type && under_trigger);
    Json own = json_get(gltf_extension(node, "OMI_physics_shape"), "shape");
    if (json_present(own)) *(shapes.is_trigger_body ? &shapes.trigger : &shapes.collider) = own;
    if (json_integer(shapes.collider, -1, UINT32_MAX, -1) < 0) shapes.collider.node = NULL;
    if (json_integer(shapes.trigger, -1, UINT32_MAX, -1) < 0) shapes.trigger.node = NULL;
    return shapes;
}
