#include "import/survey.h"

#include "collision/mover.h"

static Vec3 area_vector(const Vec3 corners[3]) {
    return vec3_cross(vec3_sub(corners[1], corners[0]), vec3_sub(corners[2], corners[0]));
}

void face_corners(const Geometry *geometry, uint32_t face, Vec3 corners[3]) {
    for (int i = 0; i < 3; i++)
        corners[i] = vec3_from_floats(geometry->vertices[geometry->faces[face].corners[i]].xyz);
}

Vec3 face_area_vector(const Geometry *geometry, uint32_t face) {
    Vec3 corners[3];
    face_corners(geometry, face, corners);
    return area_vector(corners);
}

static void count_triangle(Survey *survey, const Vec3 corners[3]) {
    if (survey->triangles++ == 0) survey->bounds = AABB_EMPTY;
    for (int i = 0; i < 3; i++)
        survey->bounds = aabb_include(survey->bounds, corners[i]);
    Vec3 area = area_vector(corners);
    if (area.y >= GROUND_NORMAL_Y * vec3_length(area)) survey->floor_area += vec3_length(area) / 2;
}

void survey_face(Survey *survey, const Geometry *geometry, uint32_t face) {
    Vec3 corners[3];
    face_corners(geometry, face, corners);
    count_triangle(survey, corners);
}

void survey_box(Survey *survey, const SolidBox *box) {
    Vec3 corners[BOX_CORNERS];
    box_corners(&(Pose){box->position, quat_from_euler(box->rotation)}, vec3_scale(box->size, 0.5), corners);
    for (int i = 0; i < BOX_FACES; i++) {
        const uint8_t *face = BOX_FACE_CORNERS[i];
        count_triangle(survey, (Vec3[]){corners[face[0]], corners[face[1]], corners[face[2]]});
    }
}

void survey_merge(Survey *survey, const Survey *other) {
    if (other->triangles == 0) return;
    survey->bounds = survey->triangles ? aabb_union(survey->bounds, other->bounds) : other->bounds;
    survey->triangles += other->triangles;
    survey->floor_area += other->floor_area;
}
