// The tree of nodes: what each one is, and where its geometry goes.
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "content/gltf_data.h"

enum { NODE_DEPTH_MAX = 512 };

// What a node inherits.
typedef struct {
    const MeshTarget *file;
    Affine transform;
    uint32_t surface;
    LevelBuilder *solids; // the level or a platform; NULL inside a crate
    Vec3 origin;          // of that platform
    bool only_declared;   // the file, or the platform, says which of its parts collide
    bool ignored, under_trigger;
    const NodeMarks *volume; // the node that trigger shapes below it belong to
} Scope;

static GltfItem *child_at(Gltf *gltf, Json index) {
    return gltf_item(&gltf->nodes, index);
}

static bool is_visible(Json node) {
    return json_bool(json_get(gltf_extension(node, "KHR_node_visibility"), "visible"), true);
}

// Checks that the nodes form a tree, and notes what each holds. Returns whether the parent's own geometry
// has declared colliders among it.
static bool survey_node(Gltf *gltf, GltfItem *item, bool under_trigger, int depth) {
    if (!item) return false;
    Json node = item->json, children = json_get(node, "children");
    if (item->marked) json_fail(node, "the node has two parents, or is its own ancestor");
    if (depth > NODE_DEPTH_MAX) json_fail(node, "nodes may nest only %d deep", NODE_DEPTH_MAX);
    item->marked = true;
    NodeMarks marks = node_marks(node);
    NodeShapes shapes = gltf_node_shapes(node, under_trigger);
    item->has_colliders =
        json_present(shapes.collider) || (marks.collides && json_present(json_get(node, "mesh")));
    json_list(children, 0, JSON_VALUES_MAX);
    JSON_FOR_EACH (index, children) {
        GltfItem *child = child_at(gltf, index);
        item->has_colliders |= survey_node(gltf, child, shapes.is_trigger_body, depth + 1);
        item->has_triggers |= child && child->has_triggers;
    }
    item->has_triggers |= json_present(shapes.trigger);
    return item->has_colliders && marks.role == ROLE_NONE;
}

static void measure_mesh(Gltf *gltf, Json node, Json shape, Affine transform, const Scope *scope,
                         Survey *survey) {
    if (!json_present(shape) && !json_present(json_get(node, "mesh"))) return;
    LevelBuilder *piece = calloc(1, sizeof *piece);
    if (!piece) {
        json_fail(node, "out of memory");
        return;
    }
    MeshTarget target = {piece, transform, .measuring = true},
               file = {piece, scope->file->transform, .measuring = true};
    if (json_present(shape))
        gltf_place_shape(gltf, shape, &target);
    else
        gltf_place_node_mesh(gltf, node, &target, &file);
    survey_merge(survey, &piece->exported);
    level_source_free(&piece->source);
    free(piece);
}

static void measure_subtree(Gltf *gltf, Json node, Affine transform, const Scope *scope, Survey *survey) {
    measure_mesh(gltf, node, gltf_node_shapes(node, false).collider, transform, scope, survey);
    JSON_FOR_EACH (index, json_get(node, "children")) {
        const GltfItem *child = child_at(gltf, index);
        if (!child) return;
        Affine local = gltf_node_transform(child->json);
        measure_subtree(gltf, child->json, affine_multiply(&transform, &local), scope, survey);
    }
}

static Aabb bounds_of(Survey survey) {
    return survey.triangles ? survey.bounds : AABB_EMPTY;
}

static Aabb own_bounds(Gltf *gltf, Json node, Json shape, const Scope *scope) {
    Survey survey = {0};
    measure_mesh(gltf, node, shape, AFFINE_IDENTITY, scope, &survey);
    return bounds_of(survey);
}

static void place_geometry(Gltf *gltf, Json node, const NodeMarks *marks, Json collider, const Scope *scope) {
    LevelBuilder *level = scope->file->builder;
    bool solid = scope->solids && !scope->ignored, has_mesh = json_present(json_get(node, "mesh"));
    bool is_marker = marks->role <= ROLE_SPAWN || marks->role == ROLE_WAYPOINT;
    bool wanted = marks->collides || marks->unhookable || !scope->only_declared;
    MeshTarget target = {scope->solids, scope->transform, scope->surface};
    target.transform.origin = vec3_sub(target.transform.origin, scope->origin);
    if (solid && !is_marker) gltf_place_shape(gltf, collider, &target);
    bool collides = solid && !is_marker && wanted && !json_present(collider);
    if (collides)
        gltf_place_node_mesh(gltf, node, &target,
                             &(MeshTarget){scope->solids, scope->file->transform, scope->surface});
    // The level's report counts every mesh, where the file has it.
    if (!collides || scope->solids != level)
        measure_mesh(gltf, node, (Json){0}, scope->transform, scope, &level->exported);
    if (has_mesh && solid && !is_marker && !wanted && !json_present(collider)) {
        builder_ignore(level, node_name(node), "it is not marked to collide, and others are");
        gltf->meshes_undeclared++;
    }
}

static void place_node(Gltf *gltf, const GltfItem *item, Scope scope);

static void place_contents(Gltf *gltf, Json node, const NodeMarks *marks, Json collider, const Scope *scope) {
    place_geometry(gltf, node, marks, collider, scope);
    JSON_FOR_EACH (index, json_get(node, "children"))
        place_node(gltf, child_at(gltf, index), *scope);
}

// False if it does not move.
static bool place_platform(Gltf *gltf, const GltfItem *item, const Marker *marker, Json collider,
                           Scope scope) {
    LevelBuilder *level = scope.file->builder;

    struct {
        Course course;
        LevelBuilder piece;
    } *parts = calloc(1, sizeof *parts);

    bool moves = parts && gltf_read_course(gltf, marker, &parts->course);
    if (moves) {
        const Course *course = &parts->course;
        scope.solids = &parts->piece;
        scope.origin = course->path[0];
        place_contents(gltf, item->json, marker->marks, collider, &scope);
        if (parts->piece.triangles == 0)
            warn(&level->warnings, "%s: the platform \"%.60s\" has no mesh", json_file_name(item->json),
                 node_name(item->json));
        builder_platform(level, VEC3_ZERO, course->spin, course->path, course->count, course->speed);
        builder_platform_geometry(level, &parts->piece);
    }
    if (!parts) json_fail(item->json, "out of memory");
    free(parts);
    return moves;
}

static bool place_crate(Gltf *gltf, Marker *marker, const Scope *scope) {
    Survey survey = {0};
    measure_subtree(gltf, marker->node, AFFINE_IDENTITY, scope, &survey);
    marker->bounds = bounds_of(survey);
    return gltf_add_crate(scope->file->builder, marker);
}

// A trigger shape belongs to the nearest node that says what sort of volume it is, or else to its body.
static void place_volume(Gltf *gltf, const GltfItem *item, Marker marker, NodeShapes shapes, Scope *scope) {
    bool marked = role_is_volume(marker.marks->role);
    if (marked || (shapes.is_trigger_body && !scope->volume)) scope->volume = marker.marks;
    if (!json_present(shapes.trigger) && (!marked || item->has_triggers)) return;
    marker.marks = scope->volume;
    marker.bounds =
        own_bounds(gltf, item->json, json_present(shapes.trigger) ? shapes.trigger : shapes.collider, scope);
    gltf_add_volume(scope->file->builder, &marker);
}

static void note_if_unused(Json node, const NodeMarks *marks, LevelBuilder *level) {
    static const char *const USES[] = {"mesh", "children", "camera", "extensions"};
    for (size_t i = 0; i < COUNT_OF(USES); i++)
        if (json_present(json_get(node, USES[i]))) return;
    if (marks->role == ROLE_NONE)
        builder_ignore(level, node_name(node), "it is empty, and not marked as anything");
}

// True if that has placed its contents too.
static bool play_role(Gltf *gltf, const GltfItem *item, Marker marker, NodeShapes shapes, Scope *scope) {
    LevelBuilder *level = scope->file->builder;
    Role role = marker.marks->role;
    node_check_extras(item->json, marker.marks, &level->warnings);
    note_if_unused(item->json, marker.marks, level);
    place_volume(gltf, item, marker, shapes, scope);
    if (role == ROLE_SPAWN || role == ROLE_AIRCRAFT) {
        marker.bounds = own_bounds(gltf, item->json, shapes.collider, scope);
        gltf_add_standing(level, &marker);
    }
    if (role == ROLE_AIRCRAFT) scope->solids = NULL;
    if (role == ROLE_CRATE && scope->solids && place_crate(gltf, &marker, scope)) scope->solids = NULL;
    if (role == ROLE_CRATE || role == ROLE_PLATFORM) scope->only_declared = item->has_colliders;
    if (role != ROLE_PLATFORM) return false;
    if (place_platform(gltf, item, &marker, shapes.collider, *scope)) return true;
    // Many kits have a piece that is just called "platform".
    if (scope->solids == level && strncasecmp(marker.marks->name, "platform", strlen("platform")) != 0)
        warn(&level->warnings,
             "%s: \"%.60s\" is left as fixed geometry: a platform needs a \"spin\", a \"path\" or children "
             "named \"waypoint\"",
             json_file_name(item->json), node_name(item->json));
    return false;
}

static void place_node(Gltf *gltf, const GltfItem *item, Scope scope) {
    if (!item) return;
    Json node = item->json;
    LevelBuilder *level = scope.file->builder;
    if (!is_visible(node)) {
        builder_ignore(level, node_name(node), "it is hidden");
        return;
    }
    NodeMarks marks = node_marks(node);
    NodeShapes shapes = gltf_node_shapes(node, scope.under_trigger);
    Affine local = gltf_node_transform(node);
    scope.transform = affine_multiply(&scope.transform, &local);
    scope.under_trigger = shapes.is_trigger_body;
    if (marks.unhookable) scope.surface |= SURFACE_UNHOOKABLE;
    if (marks.role == ROLE_IGNORED && !scope.ignored)
        builder_ignore(level, node_name(node), "it is marked to be left out");
    scope.ignored |= marks.role == ROLE_IGNORED;
    Marker marker = {node, &marks, scope.transform, AABB_EMPTY};
    if (scope.ignored || !play_role(gltf, item, marker, shapes, &scope))
        place_contents(gltf, node, &marks, shapes.collider, &scope);
    if (level->problem) json_fail(node, "%s", level->problem);
}

// Marks the default scene's roots, or without scenes, the nodes that have no parent.
static void find_roots(Gltf *gltf) {
    for (uint32_t i = 0; i < gltf->nodes.count && gltf->scenes.count == 0; i++)
        gltf->nodes.items[i].is_root = true;
    for (uint32_t i = 0; i < gltf->nodes.count && gltf->scenes.count == 0; i++) {
        JSON_FOR_EACH (index, json_get(gltf->nodes.items[i].json, "children")) {
            GltfItem *child = child_at(gltf, index);
            if (child) child->is_root = false;
        }
    }
    if (gltf->scenes.count == 0) return;
    const GltfItem *chosen = gltf_item(&gltf->scenes, json_get(gltf->root, "scene"));
    Json roots = json_get((chosen ? chosen : gltf->scenes.items)->json, "nodes");
    json_list(roots, 0, JSON_VALUES_MAX);
    JSON_FOR_EACH (index, roots) {
        GltfItem *root = child_at(gltf, index);
        if (root) root->is_root = true;
    }
}

void gltf_place_scene(Gltf *gltf, const MeshTarget *target) {
    LevelBuilder *level = target->builder;
    Scope scope = {target, target->transform, target->surface, level};
    uint32_t first_volume = level->source.volume_count;
    GltfItem *nodes = gltf->nodes.items;
    find_roots(gltf);
    for (uint32_t i = 0; i < gltf->nodes.count; i++)
        if (nodes[i].is_root) scope.only_declared |= survey_node(gltf, &nodes[i], false, 1);
    for (uint32_t i = 0; i < gltf->nodes.count && !json_failed(gltf->root); i++)
        if (nodes[i].is_root) place_node(gltf, &nodes[i], scope);
    gltf_order_checkpoints(level, first_volume, json_file_name(gltf->root));
    // Where there are shapes, it is usual for them to stand in for every mesh.
    if (gltf->meshes_undeclared && gltf->shapes.count == 0)
        warn(&level->warnings,
             "%s: the file marks what collides, so its other meshes (%" PRIu32
             ") do not; add -col to the name of any that should",
             json_file_name(gltf->root), gltf->meshes_undeclared);
}
