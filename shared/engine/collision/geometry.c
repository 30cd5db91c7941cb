#include "collision/geometry.h"

#include <stdlib.h>

const uint8_t BOX_FACE_CORNERS[BOX_FACES][3] = {
    {0, 4, 6}, {0, 6, 2}, {1, 3, 7}, {1, 7, 5}, {0, 1, 5}, {0, 5, 4},
    {2, 6, 7}, {2, 7, 3}, {0, 2, 3}, {0, 3, 1}, {4, 5, 7}, {4, 7, 6},
};

void box_corners(const Pose *pose, Vec3 half_size, Vec3 corners[BOX_CORNERS]) {
    for (int i = 0; i < BOX_CORNERS; i++) {
        Vec3 local = {i & 1 ? half_size.x : -half_size.x, i & 2 ? half_size.y : -half_size.y,
                      i & 4 ? half_size.z : -half_size.z};
        corners[i] = pose_to_world(pose, local);
    }
}

void geometry_free(Geometry *geometry) {
    free(geometry->vertices);
    free(geometry->faces);
    free(geometry->boxes);
    *geometry = (Geometry){0};
}
