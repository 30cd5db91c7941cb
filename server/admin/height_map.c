#include "admin/height_map.h"

static double height_at(const Level *level, double x, double z) {
    const Aabb *bounds = &level->mesh.bounds;
    Ray ray = {{x, bounds->max.y + 1, z}, {x, bounds->min.y - 1, z}};
    Collider collider = level_collider(level);
    Contact hit = CONTACT_NONE;
    if (!collider_cast_ray(&collider, &ray, &hit)) return NAN;
    return round((ray.from.y + (ray.to.y - ray.from.y) * hit.fraction) * 10) / 10;
}

void height_map_write(JsonWriter *writer, const Level *level) {
    Aabb bounds = level->mesh.triangle_count ? level->mesh.bounds : (Aabb){{-1, -1, -1}, {1, 1, 1}};
    double width = bounds.max.x - bounds.min.x, depth = bounds.max.z - bounds.min.z;
    double cell = max_of(max_of(width, depth), 1) / HEIGHT_MAP_SIDE_MAX;
    int columns = (int)max_of(round(width / cell), 1), rows = (int)max_of(round(depth / cell), 1);
    json_put_vec3(writer, "min", bounds.min);
    json_put_vec3(writer, "max", bounds.max);
    json_put_integer(writer, "columns", columns);
    json_put_integer(writer, "rows", rows);
    json_open_list(writer, "heights");
    for (int row = 0; row < rows; row++)
        for (int column = 0; column < columns; column++)
            json_put_number(writer, NULL,
                            height_at(level, bounds.min.x + width * (column + 0.5) / columns,
                                      bounds.min.z + depth * (row + 0.5) / rows));
    json_close_list(writer);
}
