// The tree of nodes: what each one is, and where its geometry goes.
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "import/gltf_data.h"

// What a node inherits.
typedef struct {
    const MeshTarget *file;
    Affine transform;
    uint32_t surface;
    LevelBuilder *solids; // the level or a platform; NULL inside a crate
    Vec3 origin;          // of that platform
    bool only_declared;   // the file, or the platform, says which of its parts collide
    bool ignored, hidden, under_trigger;
    bool only_drawn;         // in a thing, or in decoration
    const NodeMarks *volume; // the node that trigger shapes below it belong to
} Scope;

static GltfItem *child_at(Gltf *gltf, Json index) {
    return gltf_item(&gltf->nodes, index);
}

static bool is_visible(Json node) {
    return json_bool(json_get(gltf_extension(node, "KHR_node_visibility"), "visible"), true);
}

// A quantised mesh needs a transform of its own, so gltfpack moves it to a nameless child of its node. The
// node's marks are still meant for it.
static bool adopt_packed_meshes(Gltf *gltf, Json node) {
    bool found = false;
    JSON_FOR_EACH (index, json_get(node, "children")) {
        GltfItem *child = child_at(gltf, index);
        if (!child || !json_present(json_get(child->json, "mesh"))) continue;
        static const char *const OWN[] = {"name", "children", "extras", "extensions"};
        child->holds_parents_mesh = true;
        for (size_t i = 0; i < COUNT_OF(OWN); i++)
            child->holds_parents_mesh &= !json_present(json_get(child->json, OWN[i]));
        found |= child->holds_parents_mesh;
    }
    return found;
}

// Checks that the nodes form a tree, and notes what each holds. Returns whether the parent's own geometry
// has declared colliders among it.
static bool survey_node(Gltf *gltf, GltfItem *item, bool under_trigger, int depth) {
    if (!item) return false;
    Json node = item->json, children = json_get(node, "children");
    if (item->marked) json_fail(node, "the node has two parents, or is its own ancestor");
    if (depth > NODE_DEPTH_MAX) json_fail(node, "nodes may nest only %d deep", NODE_DEPTH_MAX);
    item->marked = true;
    NodeMarks marks = node_marks(gltf->ruleset, node);
    NodeShapes shapes = gltf_node_shapes(node, under_trigger);
    json_list(children, 0, JSON_VALUES_MAX);
    bool is_marked = marks.role != ROLE_NONE || marks.collides || marks.unhookable || marks.is_decoration;
    item->has_mesh = json_present(json_get(node, "mesh")) ||
                     (is_marked && gltf->is_quantised && adopt_packed_meshes(gltf, node));
    item->has_colliders = json_present(shapes.collider) || (marks.collides && item->has_mesh);
    gltf->has_collider_shapes |= json_present(shapes.collider);
    JSON_FOR_EACH (index, children) {
        GltfItem *child = child_at(gltf, index);
        item->has_colliders |= survey_node(gltf, child, shapes.is_trigger_body, depth + 1);
        item->has_triggers |= child && child->has_triggers;
    }
    item->has_triggers |= json_present(shapes.trigger);
    return item->has_colliders && marks.role == ROLE_NONE;
}

// `frame` is a target with no builder.
static void measure_mesh(Gltf *gltf, const GltfItem *item, Json shape, MeshTarget frame, Survey *survey) {
    if (!json_present(shape) && !item->has_mesh) return;
    LevelBuilder *piece = frame.builder = calloc(1, sizeof *piece);
    if (!piece) {
        json_fail(item->json, "out of memory");
        return;
    }
    frame.measuring = true;
    if (json_present(shape))
        gltf_place_shape(gltf, shape, &frame);
    else
        gltf_place_node_mesh(gltf, item, &frame);
    survey_merge(survey, &piece->exported);
    level_source_free(&piece->source);
    free(piece);
}

static void measure_subtree(Gltf *gltf, const GltfItem *item, MeshTarget frame, Survey *survey) {
    measure_mesh(gltf, item, gltf_node_shapes(item->json, false).collider, frame, survey);
    JSON_FOR_EACH (index, json_get(item->json, "children")) {
        const GltfItem *child = child_at(gltf, index);
        if (!child || child->holds_parents_mesh) continue;
        Affine local = gltf_node_transform(child->json);
        MeshTarget inner = frame;
        inner.transform = affine_multiply(&frame.transform, &local);
        measure_subtree(gltf, child, inner, survey);
    }
}

static MeshTarget own_frame(const Scope *scope) {
    Affine inverse = affine_inverse(&scope->transform);
    return (MeshTarget){.transform = AFFINE_IDENTITY,
                        .root = affine_multiply(&inverse, &scope->file->transform)};
}

static Aabb bounds_of(Survey survey) {
    return survey.triangles ? survey.bounds : AABB_EMPTY;
}

static Aabb own_bounds(Gltf *gltf, const GltfItem *item, Json shape, const Scope *scope) {
    Survey survey = {0};
    measure_mesh(gltf, item, shape, own_frame(scope), &survey);
    return bounds_of(survey);
}

static void link_art(const Gltf *gltf, const GltfItem *item, const Scope *scope, SceneNode link) {
    link.node = (uint32_t)(item - gltf->nodes.items);
    if (scope->surface & SURFACE_HAS_ART) builder_scene_node(scope->file->builder, link);
}

static void leave_undrawn(Gltf *gltf, const GltfItem *item, const Scope *scope) {
    link_art(gltf, item, scope, (SceneNode){0});
    JSON_FOR_EACH (index, json_get(item->json, "children")) {
        const GltfItem *child = child_at(gltf, index);
        if (child && child->holds_parents_mesh) link_art(gltf, child, scope, (SceneNode){0});
    }
}

static void place_geometry(Gltf *gltf, const GltfItem *item, const NodeMarks *marks, NodeShapes shapes,
                           const Scope *scope) {
    LevelBuilder *level = scope->file->builder;
    bool is_marker = marks->role <= ROLE_SPAWN || marks->role == ROLE_WAYPOINT;
    bool solid = scope->solids && !scope->ignored && !is_marker;
    bool may_collide = solid && item->has_mesh && !json_present(shapes.collider);
    bool is_marked = marks->collides || marks->unhookable,
         is_trigger = shapes.is_trigger || json_present(shapes.trigger);
    bool collides = may_collide && (is_marked || !(scope->only_declared || is_trigger));
    if (!(solid || (scope->only_drawn && !scope->ignored && !is_marker)) || scope->hidden || marks->is_unseen)
        leave_undrawn(gltf, item, scope);
    MeshTarget in_level = {NULL, scope->transform, scope->surface, .root = scope->file->transform},
               target = in_level;
    target.builder = scope->solids;
    target.transform.origin = vec3_sub(target.transform.origin, scope->origin);
    target.root.origin = vec3_sub(target.root.origin, scope->origin);
    // The level's report counts every visible mesh, where the file has it.
    Survey exported = level->exported;
    if (solid) gltf_place_shape(gltf, shapes.collider, &target);
    if (collides) gltf_place_node_mesh(gltf, item, &target);
    if (scope->hidden)
        level->exported = exported;
    else if (!collides || scope->solids != level)
        measure_mesh(gltf, item, (Json){0}, in_level, &level->exported);
    gltf->meshes_hidden += collides && scope->hidden && !is_marked;
    if (may_collide && !collides && !is_trigger) {
        builder_ignore(level, node_name(item->json), "it is not marked to collide, and others are");
        gltf->meshes_undeclared++;
    }
}

static void place_node(Gltf *gltf, const GltfItem *item, Scope scope);

static void place_contents(Gltf *gltf, const GltfItem *item, const NodeMarks *marks, NodeShapes shapes,
                           const Scope *scope) {
    place_geometry(gltf, item, marks, shapes, scope);
    JSON_FOR_EACH (index, json_get(item->json, "children"))
        place_node(gltf, child_at(gltf, index), *scope);
}

static void check_loop(Json node, const Keyframes *keyframes, Warnings *warnings) {
    const Pose *first = &keyframes->items[0].pose, *last = &keyframes->items[keyframes->count - 1].pose;
    if (vec3_distance(first->position, last->position) > 0.01 ||
        quat_degrees_between(first->rotation, last->rotation) > 0.1)
        warn(warnings,
             "%s: the platform \"%.60s\" ends its animation elsewhere than it starts, so it jumps on each "
             "loop; "
             "end on a copy of the first keyframe, or give it the property \"driven\"",
             json_file_name(node), node_name(node));
}

// False if it does not move.
static bool place_platform(Gltf *gltf, const GltfItem *item, const Marker *marker, NodeShapes shapes,
                           Scope scope) {
    LevelBuilder *level = scope.file->builder;

    struct {
        Course course;
        LevelBuilder piece;
    } *parts = calloc(1, sizeof *parts);

    bool moves = parts && gltf_read_course(gltf, marker, &parts->course);
    Keyframes keyframes = {0};
    if (parts && !moves && !json_failed(item->json))
        keyframes = gltf_read_keyframes(gltf, item, &scope.file->transform, &level->warnings);
    moves |= keyframes.count > 0;
    if (moves) {
        const Course *course = &parts->course;
        Json driven = json_get(marker->marks->extras, "driven");
        if (node_switch(driven, false) && !vec3_is_zero(course->spin))
            json_fail(driven, "a driven platform cannot spin; give it keyframes that turn it");
        scope.solids = &parts->piece;
        scope.origin = course->path[0];
        place_contents(gltf, item, marker->marks, shapes, &scope);
        if (parts->piece.triangles == 0)
            warn(&level->warnings, "%s: the platform \"%.60s\" has no mesh", json_file_name(item->json),
                 node_name(item->json));
        builder_platform(level, VEC3_ZERO, course->spin, course->path, course->count, course->speed);
        builder_platform_name(level, marker->marks->name, node_switch(driven, false));
        builder_platform_keyframes(level, keyframes.items, keyframes.count);
        builder_platform_geometry(level, &parts->piece);
        link_art(gltf, item, &scope, (SceneNode){.platform = level->source.platform_count});
        if (keyframes.count && !node_switch(driven, false))
            check_loop(item->json, &keyframes, &level->warnings);
    }
    free(keyframes.items);
    if (!parts) json_fail(item->json, "out of memory");
    free(parts);
    return moves;
}

static bool place_box(Gltf *gltf, const GltfItem *item, Marker *marker, const Scope *scope) {
    Survey survey = {0};
    measure_subtree(gltf, item, own_frame(scope), &survey);
    marker->bounds = bounds_of(survey);
    return gltf_add_box(scope->file->builder, marker);
}

// A trigger shape belongs to the nearest node that says what sort of volume it is, or else to its body.
static void place_volume(Gltf *gltf, const GltfItem *item, Marker marker, NodeShapes shapes, Scope *scope) {
    bool marked = role_is_volume(marker.marks->role);
    if (marked || (shapes.is_trigger_body && !scope->volume)) scope->volume = marker.marks;
    if (!json_present(shapes.trigger) && (!marked || item->has_triggers)) return;
    if (json_present(shapes.trigger) && gltf_disables_shapes(&scope->transform)) return;
    marker.marks = scope->volume;
    marker.bounds =
        own_bounds(gltf, item, json_present(shapes.trigger) ? shapes.trigger : shapes.collider, scope);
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
    node_check_extras(gltf->ruleset, item->json, marker.marks, &level->warnings);
    note_if_unused(item->json, marker.marks, level);
    if (marker.marks->sort) {
        Survey survey = {0};
        measure_subtree(gltf, item, own_frame(scope), &survey);
        marker.bounds = bounds_of(survey);
        gltf_add_sort(level, &marker);
        link_art(gltf, item, scope, (SceneNode){.placement = level->source.entities.count});
        scope->only_drawn = true;
        scope->solids = NULL;
        return false;
    }
    place_volume(gltf, item, marker, shapes, scope);
    bool is_box = role == ROLE_ENTITY && marker.marks->kind->placing.size_max > 0;
    bool stands = role == ROLE_ENTITY && !is_box;
    if (role == ROLE_SPAWN || stands) {
        marker.bounds = own_bounds(gltf, item, shapes.collider, scope);
        gltf_add_standing(level, &marker);
    }
    if (stands) scope->solids = NULL;
    if (is_box && scope->solids && place_box(gltf, item, &marker, scope)) scope->solids = NULL;
    if (is_box || role == ROLE_PLATFORM) scope->only_declared = item->has_colliders;
    if (role != ROLE_PLATFORM) return false;
    if (place_platform(gltf, item, &marker, shapes, *scope)) return true;
    // Many kits have a piece that is just called "platform".
    if (scope->solids == level && strncasecmp(marker.marks->name, "platform", strlen("platform")) != 0)
        warn(&level->warnings,
             "%s: \"%.60s\" is left as fixed geometry: a platform needs keyframes, a \"spin\", a \"path\" or "
             "children "
             "named \"waypoint\"",
             json_file_name(item->json), node_name(item->json));
    return false;
}

static void place_node(Gltf *gltf, const GltfItem *item, Scope scope) {
    if (!item || item->holds_parents_mesh) return;
    Json node = item->json;
    LevelBuilder *level = scope.file->builder;
    scope.hidden |= !is_visible(node);
    NodeMarks marks = node_marks(gltf->ruleset, node);
    NodeShapes shapes = gltf_node_shapes(node, scope.under_trigger);
    Affine local = gltf_node_transform(node);
    scope.transform = affine_multiply(&scope.transform, &local);
    scope.under_trigger = shapes.is_trigger_body;
    if (marks.is_decoration) {
        scope.solids = NULL;
        scope.only_drawn = true;
    }
    if (marks.unhookable) scope.surface |= SURFACE_UNHOOKABLE;
    if (marks.role == ROLE_IGNORED && !scope.ignored)
        builder_ignore(level, node_name(node), "it is marked to be left out");
    scope.ignored |= marks.role == ROLE_IGNORED;
    Marker marker = {node, &marks, scope.transform, AABB_EMPTY};
    marker.number = gltf_add_node(level, &marker);
    if (scope.ignored || !play_role(gltf, item, marker, shapes, &scope))
        place_contents(gltf, item, &marks, shapes, &scope);
    if (level->problem) json_fail(node, "%s", level->problem);
}

// Also outside the scene, where a joint may be.
static void find_parents(Gltf *gltf) {
    for (const GltfItem *node = gltf->nodes.items; node < gltf->nodes.items + gltf->nodes.count; node++) {
        JSON_FOR_EACH (index, json_get(node->json, "children")) {
            GltfItem *child = child_at(gltf, index);
            if (child) child->parent = node;
        }
    }
}

// Marks the default scene's roots, or without scenes, the nodes that have no parent.
static void find_roots(Gltf *gltf) {
    for (uint32_t i = 0; i < gltf->nodes.count && gltf->scenes.count == 0; i++)
        gltf->nodes.items[i].is_root = !gltf->nodes.items[i].parent;
    if (gltf->scenes.count == 0) return;
    const GltfItem *chosen = gltf_item(&gltf->scenes, json_get(gltf->root, "scene"));
    Json roots = json_get((chosen ? chosen : gltf->scenes.items)->json, "nodes");
    json_list(roots, 0, JSON_VALUES_MAX);
    JSON_FOR_EACH (index, roots) {
        GltfItem *root = child_at(gltf, index);
        if (root) root->is_root = true;
    }
}

// Bare geometry looks better as clients draw it for themselves.
static bool has_looks(const Gltf *gltf) {
    bool found = json_present(json_first(json_get(gltf->root, "materials")));
    for (uint32_t i = 0; i < gltf->meshes.count; i++)
        JSON_FOR_EACH (primitive, json_get(gltf->meshes.items[i].json, "primitives"))
            found |= json_present(json_get(json_get(primitive, "attributes"), "COLOR_0"));
    return found;
}

void gltf_place_scene(Gltf *gltf, const MeshTarget *target) {
    LevelBuilder *level = target->builder;
    Scope scope = {target, target->transform, target->surface, level};
    if (has_looks(gltf)) {
        scope.surface |= SURFACE_HAS_ART;
        builder_scene(level, json_file_name(gltf->root), &target->transform);
    }
    uint32_t first_volume = level->source.volume_count;
    GltfItem *nodes = gltf->nodes.items;
    find_parents(gltf);
    find_roots(gltf);
    for (uint32_t i = 0; i < gltf->nodes.count; i++)
        if (nodes[i].is_root) scope.only_declared |= survey_node(gltf, &nodes[i], false, 1);
    for (uint32_t i = 0; i < gltf->nodes.count && !json_failed(gltf->root); i++)
        if (nodes[i].is_root) place_node(gltf, &nodes[i], scope);
    gltf_order_checkpoints(level, first_volume, json_file_name(gltf->root));
    // Where there are shapes, it is usual for them to stand in for every mesh.
    if (gltf->meshes_undeclared && !gltf->has_collider_shapes)
        warn(&level->warnings,
             "%s: the file marks what collides, so its other meshes (%" PRIu32
             ") do not; add -col to the name of any that should",
             json_file_name(gltf->root), gltf->meshes_undeclared);
    if (gltf->meshes_hidden)
        warn(&level->warnings,
             "%s: its hidden meshes (%" PRIu32 ") collide; add -noimp to the name of any that should not",
             json_file_name(gltf->root), gltf->meshes_hidden);
}
