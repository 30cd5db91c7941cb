// Nodes that stand for something other than fixed geometry: spawns, entities, volumes and platforms.
#include <stdlib.h>

#include "import/gltf_data.h"
#include "import/level_json.h"
#include "text/plain_text.h"
#include "world/player.h"

#define CLEARANCE 0.01
#define ORDER_STEPS 1000 // Blender numbers copies in thousandths

static double facing(const Affine *transform) {
    return wrap_degrees(vec3_yaw(vec3_negate(transform->z)));
}

static bool check_place(Json node, Vec3 position) {
    if (!vec3_within(position, WORLD_LIMIT))
        json_fail(node, "\"%.60s\" lands at (%g, %g, %g), beyond the world's %g m", node_name(node),
                  position.x, position.y, position.z, WORLD_LIMIT);
    return !json_failed(node);
}

// A `size` among the extras, or else the bounds of what the node holds, or else a cube of that edge.
static SolidBox box_of(const Marker *marker, double edge) {
    Json size = json_get(marker->marks->extras, "size");
    Aabb local = marker->bounds;
    if (json_present(size) || aabb_is_empty(local)) {
        Vec3 given = json_present(size) ? json_size(size, 0, 2 * WORLD_LIMIT) : vec3_splat(edge);
        local = aabb_around(VEC3_ZERO, vec3_scale(given, 0.5));
    }
    return affine_box(&marker->transform, local);
}

void gltf_add_standing(LevelBuilder *builder, const Marker *marker) {
    const EntityKind *kind = marker->marks->kind;
    Vec3 foot = marker->transform.origin;
    if (!aabb_is_empty(marker->bounds)) {
        SolidBox box = affine_box(&marker->transform, marker->bounds);
        Pose pose = {box.position, quat_from_euler(box.rotation)};
        foot = box.position;
        foot.y = pose_box_to_world(&pose, aabb_around(VEC3_ZERO, vec3_scale(box.size, 0.5))).min.y;
    }
    Placement placement = {foot, facing(&marker->transform), .team = kind ? 0 : marker->marks->team};
    placement.position.y += kind ? kind->placing.height : PLAYER_DEFAULT_HEIGHT / 2 + CLEARANCE;
    if (check_place(marker->node, placement.position))
        builder_place(builder, kind ? kind->name : NULL, placement);
}

bool gltf_add_box(LevelBuilder *builder, const Marker *marker) {
    const EntityKind *kind = marker->marks->kind;
    SolidBox box = box_of(marker, 1);
    bool upright = fabs(vec3_normalize(marker->transform.y).y) > 0.99;
    if (!upright || !vec3_within(box.size, kind->placing.size_max) ||
        !(min_of(box.size.x, min_of(box.size.y, box.size.z)) >= kind->placing.size_min)) {
        warn(&builder->warnings,
             "%s: \"%.60s\" is left as fixed geometry: a %s stands upright (apply its rotation), and is "
             "%g to %g m on each side",
             json_file_name(marker->node), node_name(marker->node), kind->name, kind->placing.size_min,
             kind->placing.size_max);
        return false;
    }
    if (check_place(marker->node, box.position))
        builder_place(builder, kind->name, (Placement){box.position, facing(&marker->transform), box.size});
    return true;
}

void gltf_add_sort(LevelBuilder *builder, const Marker *marker) {
    Vec3 centre = aabb_is_empty(marker->bounds) ? VEC3_ZERO : aabb_centre(marker->bounds);
    Placement placement = {affine_point(&marker->transform, centre), facing(&marker->transform),
                           .node = marker->number};
    plain_text_copy(placement.sort, KIND_NAME_MAX, marker->marks->sort);
    plain_text_copy(placement.name, NODE_NAME_MAX, node_name(marker->node));
    if (check_place(marker->node, placement.position))
        builder_place_sort(builder, marker->marks->kind, placement, marker->marks->extras);
}

uint32_t gltf_add_node(LevelBuilder *builder, const Marker *marker) {
    const char *name = node_name(marker->node);
    if (!name[0] && !marker->marks->sort) return 0;
    return builder_node(builder, name, marker->transform.origin, facing(&marker->transform),
                        marker->marks->extras);
}

void gltf_add_volume(LevelBuilder *builder, const Marker *marker) {
    const NodeMarks *marks = marker->marks;
    SolidBox box = box_of(marker, 2); // as Blender draws an empty
    Volume volume = {role_is_volume(marks->role) ? marks->role : VOLUME_TRIGGER, .position = box.position,
                     .size = box.size, .rotation = box.rotation};
    if (volume.kind == VOLUME_CHECKPOINT)
        volume.checkpoint = (uint32_t)round_to_int(marks->order * ORDER_STEPS);
    if (volume.kind == VOLUME_JUMP_PAD) {
        double speed =
            json_number(json_get(marks->extras, "speed"), 0, JUMP_PAD_SPEED_MAX, JUMP_PAD_SPEED_DEFAULT);
        volume.velocity =
            json_vec3(json_get(marks->extras, "velocity"), -JUMP_PAD_SPEED_MAX, JUMP_PAD_SPEED_MAX,
                      vec3_scale(vec3_normalize(marker->transform.y), speed));
    }
    if (check_place(marker->node, box.position)) builder_volume(builder, volume, marks->name);
}

static int compare_reals(double a, double b) {
    return (a > b) - (a < b);
}

static int compare_volumes(const void *a, const void *b) {
    const Volume *first = a, *second = b;
    int order = compare_reals(first->kind, second->kind);
    if (!order) order = compare_reals(first->checkpoint, second->checkpoint);
    if (!order) order = compare_reals(first->position.x, second->position.x);
    if (!order) order = compare_reals(first->position.y, second->position.y);
    return order ? order : compare_reals(first->position.z, second->position.z);
}

void gltf_order_checkpoints(LevelBuilder *builder, uint32_t first, const char *file) {
    Volume *volumes = builder->source.volumes;
    if (first == builder->source.volume_count) return;
    qsort(volumes + first, builder->source.volume_count - first, sizeof *volumes, compare_volumes);
    for (uint32_t i = first + 1; i < builder->source.volume_count; i++)
        if (volumes[i].kind == VOLUME_CHECKPOINT && volumes[i - 1].kind == VOLUME_CHECKPOINT &&
            volumes[i].checkpoint == volumes[i - 1].checkpoint)
            warn(&builder->warnings,
                 "%s: the checkpoints \"%s\" and \"%s\" have the same number, so their order is a guess",
                 file, volumes[i - 1].name, volumes[i].name);
}

// Keeps them sorted, after the platform's own place.
static void add_waypoint(Json node, Course *course, Vec3 point, double order) {
    if (course->count == PLATFORM_PATH_MAX)
        json_fail(node, "a path may have only %d points", PLATFORM_PATH_MAX);
    if (!check_place(node, point)) return;
    uint32_t place = course->count++;
    for (; place > 1 && course->orders[place - 1] > order; place--) {
        course->orders[place] = course->orders[place - 1];
        course->path[place] = course->path[place - 1];
    }
    course->orders[place] = order;
    course->path[place] = point;
}

bool gltf_read_course(Gltf *gltf, const Marker *marker, Course *course) {
    Json extras = marker->marks->extras, spin = json_get(extras, "spin"), path = json_get(extras, "path");
    course->count = 0;
    add_waypoint(marker->node, course, marker->transform.origin, 0);
    json_list(path, 0, PLATFORM_PATH_MAX - 1);
    JSON_FOR_EACH (offset, path)
        add_waypoint(offset, course, vec3_add(marker->transform.origin, json_position(offset)), 0);
    JSON_FOR_EACH (index, json_get(marker->node, "children")) {
        const GltfItem *child = gltf_item(&gltf->nodes, index);
        NodeMarks marks = child ? node_marks(gltf->ruleset, child->json) : (NodeMarks){ROLE_NONE};
        if (marks.role == ROLE_WAYPOINT)
            add_waypoint(child->json, course,
                         affine_point(&marker->transform, gltf_node_transform(child->json).origin),
                         marks.order);
    }
    course->spin = json_is_single(spin)
                       ? vec3(0, json_number(spin, -PLATFORM_SPIN_MAX, PLATFORM_SPIN_MAX, 0), 0)
                       : json_vec3(spin, -PLATFORM_SPIN_MAX, PLATFORM_SPIN_MAX, VEC3_ZERO);
    course->speed = json_number(json_get(extras, "speed"), 0, PLATFORM_SPEED_MAX,
                                course->count > 1 ? PATH_SPEED_DEFAULT : 0);
    return !json_failed(extras) && (course->count > 1 || !vec3_is_zero(course->spin));
}
