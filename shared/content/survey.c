#include "content/survey.h"

#include "collision/mover.h"

static Vec3 area_vector(const Vec3 corners[3]) {
    return vec3_cross(vec3_sub(corners[1], corners[0]), vec3_sub(corners[2], corners[0]));
}

static void face_corners(const Geometry *geometry, uint32_t face, Vec3 corners[3]) {
    for (int i = 0; i < 3; i++)
        corners[i] = vec3_from_floats(geometry->vertices[geometry->faces[face].corners[i]].xyz);
}

Vec3 face_area_vector(const Geometry *geometry, uint32_t face) {
    Vec3 corners[3];
    face_corners(geometry, face, corners);
    return area_vector(corners);
}

static void count_triangle(Survey *survey, const Vec3 corners[3]) {
    survey->triangles++;
    for (int i = 0; i < 3; i++)
        survey->bounds = aabb_include(survey->bounds, corners[i]);
    Vec3 area = area_vector(corners);
    if (area.y >= GROUND_NORMAL_Y * vec3_length(area)) survey->floor_area += vec3_length(area) / 2;
}

Survey geometry_survey(const Geometry *geometry) {
    Survey survey = {.bounds = AABB_EMPTY};
    Vec3 corners[BOX_CORNERS];
    for (uint32_t i = 0; i < geometry->face_count; i++) {
        face_corners(geometry, i, corners);
        count_triangle(&survey, corners);
    }
    for (uint32_t i = 0; i < geometry->box_count; i++) {
        const SolidBox *box = &geometry->boxes[i];
        box_corners(&(Pose){box->position, quat_from_euler(box->rotation)}, vec3_scale(box->size, 0.5),
                    corners);
        for (int k = 0; k < BOX_FACES; k++) {
            const uint8_t *face = BOX_FACE_CORNERS[k];
            count_triangle(&survey, (Vec3[]){corners[face[0]], corners[face[1]], corners[face[2]]});
        }
    }
    return survey;
}
