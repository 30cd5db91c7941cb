#include <DetourCommon.h>
#include <DetourNavMeshBuilder.h>
#include <DetourNavMeshQuery.h>
#include <Recast.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <new>

extern "C" {
#include "navigation/navmesh.h"
}

struct Navmesh {
    dtNavMesh mesh;
    dtNavMeshQuery query; // only for calls that do not search, and so change nothing
    dtQueryFilter filter;
    uint32_t tile_count = 0;
    uint32_t firsts[NAVMESH_TILES_MAX + 1] = {}; // the number of each tile's first polygon
};

namespace {

constexpr float CELL_HEIGHT_MIN = 0.05F;
constexpr int CORRIDOR_MAX = 1024, CORNERS_MAX = 256;

struct Floats {
    float xyz[3];

    explicit Floats(Vec3 v) : xyz{float(v.x), float(v.y), float(v.z)} {
    }
};

template <typename T> std::unique_ptr<T, void (*)(T *)> owned(T *made, void (*release)(T *)) {
    return {made, release};
}

int radius_in_cells(const NavmeshShape *shape, int cells) {
    return std::max(int(shape->radius * cells / shape->tile_size), 1);
}

int border_in_cells(const NavmeshShape *shape, int cells) {
    return radius_in_cells(shape, cells) + 3;
}

void mark_zone(const TileSource *source, const Zone *zone, rcCompactHeightfield &field) {
    auto cell_at = [&](double at, int axis) {
        return int(clamp((at - field.bmin[axis]) / field.cs, 0, field.width - 1));
    };
    for (int z = cell_at(zone->bounds.min.z, 2); z <= cell_at(zone->bounds.max.z, 2); z++) {
        for (int x = cell_at(zone->bounds.min.x, 0); x <= cell_at(zone->bounds.max.x, 0); x++) {
            const rcCompactCell &cell = field.cells[x + z * field.width];
            for (unsigned i = cell.index; i < unsigned(cell.index + cell.count); i++) {
                Vec3 feet = vec3(field.bmin[0] + (x + 0.5) * field.cs,
                                 field.bmin[1] + double(field.spans[i].y) * field.ch,
                                 field.bmin[2] + (z + 0.5) * field.cs);
                if (field.areas[i] != AREA_NONE && source->covers(source->context, zone, feet))
                    field.areas[i] = zone->area;
            }
        }
    }
}

bool fill_block(rcContext *context, const Block &block, rcHeightfield &solid) {
    auto cell_at = [&](double at, int axis) {
        return int(clamp((at - solid.bmin[axis]) / solid.cs, 0, solid.width - 1));
    };
    auto level_at = [&](double y) {
        return uint16_t(clamp((y - solid.bmin[1]) / solid.ch, 0, RC_SPAN_MAX_HEIGHT));
    };
    Vec3 half = block.half_size, across = block.across;
    double reach_x = std::fabs(across.x) * half.x + std::fabs(across.z) * half.z,
           reach_z = std::fabs(across.z) * half.x + std::fabs(across.x) * half.z;
    uint16_t bottom = level_at(block.centre.y - half.y), top = level_at(block.centre.y + half.y);
    for (int z = cell_at(block.centre.z - reach_z, 2); z <= cell_at(block.centre.z + reach_z, 2); z++) {
        for (int x = cell_at(block.centre.x - reach_x, 0); x <= cell_at(block.centre.x + reach_x, 0); x++) {
            Vec3 offset = vec3(solid.bmin[0] + (x + 0.5) * solid.cs - block.centre.x, 0,
                               solid.bmin[2] + (z + 0.5) * solid.cs - block.centre.z);
            bool is_inside = std::fabs(vec3_dot(offset, across)) < half.x &&
                             std::fabs(vec3_cross(offset, across).y) < half.z;
            if (is_inside && top > bottom && !rcAddSpan(context, solid, x, z, bottom, top, AREA_NONE, 1))
                return false;
        }
    }
    return true;
}

// Recast's filter of ledges is left out. It would take steep ramps too, and erosion clears the edges anyway.
bool voxelise(rcContext *context, const NavmeshShape *shape, const TileSource *source,
              rcCompactHeightfield &field) {
    double margin = navmesh_margin(shape, source->cells), cell = shape->tile_size / source->cells;
    Vec3 corner = vec3(shape->origin.x + source->x * shape->tile_size - margin, source->bottom,
                       shape->origin.z + source->z * shape->tile_size - margin);
    double span = shape->tile_size + 2 * margin, depth = source->top - source->bottom;
    float cell_height = std::max(CELL_HEIGHT_MIN, float(depth / (RC_SPAN_MAX_HEIGHT - 2)));
    int side = source->cells + 2 * border_in_cells(shape, source->cells);
    int height = std::max(int(std::ceil(shape->height / cell_height)), 3);
    double step =
        cell > shape->radius ? std::max(shape->step_height, cell * shape->slope) : shape->step_height;
    int climb = std::max(int(std::lround(step / cell_height)), 1);
    auto solid = owned(rcAllocHeightfield(), rcFreeHeightField);
    if (!solid ||
        !rcCreateHeightfield(context, *solid, side, side, Floats(corner).xyz,
                             Floats(vec3_add(corner, vec3(span, depth, span))).xyz, float(cell),
                             cell_height) ||
        !std::all_of(source->blocks, source->blocks + source->block_count,
                     [&](const Block &block) { return fill_block(context, block, *solid); }) ||
        !rcRasterizeTriangles(context, source->corners, source->areas, int(source->triangle_count), *solid,
                              climb))
        return false;
    rcFilterLowHangingWalkableObstacles(context, climb, *solid);
    rcFilterWalkableLowHeightSpans(context, height, *solid);
    if (!rcBuildCompactHeightfield(context, height, climb, *solid, field)) return false;
    for (uint32_t i = 0; i < source->zone_count; i++)
        mark_zone(source, &source->zones[i], field);
    return rcErodeWalkableArea(context, radius_in_cells(shape, source->cells), field);
}

Vec3 middle_of(const rcPolyMeshDetail &detail, int polygon) {
    const unsigned *part = &detail.meshes[size_t(4) * polygon];
    Vec3 sum = vec3(0, 0, 0);
    for (unsigned i = 0; i < part[1]; i++)
        sum = vec3_add(sum, vec3_from_floats(&detail.verts[size_t(3) * (part[0] + i)]));
    return vec3_scale(sum, 1.0 / std::max(part[1], 1U));
}

bool pack(const NavmeshShape *shape, const TileSource *source, const rcPolyMesh &polygons,
          const rcPolyMeshDetail &detail, Tile *tile) {
    dtNavMeshCreateParams params = {};
    params.verts = polygons.verts;
    params.vertCount = polygons.nverts;
    params.polys = polygons.polys;
    params.polyAreas = polygons.areas;
    params.polyFlags = polygons.flags;
    params.polyCount = polygons.npolys;
    params.nvp = polygons.nvp;
    params.detailMeshes = detail.meshes;
    params.detailVerts = detail.verts;
    params.detailVertsCount = detail.nverts;
    params.detailTris = detail.tris;
    params.detailTriCount = detail.ntris;
    params.walkableHeight = float(shape->height);
    params.walkableRadius = float(shape->radius);
    params.walkableClimb = std::max(float(shape->step_height), 2 * polygons.ch);
    params.tileX = source->x;
    params.tileY = source->z;
    rcVcopy(params.bmin, polygons.bmin);
    rcVcopy(params.bmax, polygons.bmax);
    params.cs = polygons.cs;
    params.ch = polygons.ch;
    params.buildBvTree = true;
    int size = 0;
    if (!dtCreateNavMeshData(&params, &tile->bytes, &size)) return false; // whose allocator is malloc
    tile->size = uint32_t(size);
    return true;
}

uint32_t index_of(const Navmesh *mesh, dtPolyRef reference) {
    return mesh->firsts[mesh->mesh.decodePolyIdTile(reference)] + mesh->mesh.decodePolyIdPoly(reference);
}

dtPolyRef reference_of(const Navmesh *mesh, uint32_t index) {
    auto tile =
        int(std::upper_bound(mesh->firsts, mesh->firsts + mesh->tile_count, index) - mesh->firsts - 1);
    return mesh->mesh.getPolyRefBase(mesh->mesh.getTile(tile)) | (index - mesh->firsts[tile]);
}

} // namespace

double navmesh_margin(const NavmeshShape *shape, int32_t cells) {
    return border_in_cells(shape, cells) * shape->tile_size / cells;
}

bool navmesh_bake_tile(const NavmeshShape *shape, const TileSource *source, Tile *tile) {
    *tile = Tile{};
    rcContext context(false);
    auto field = owned(rcAllocCompactHeightfield(), rcFreeCompactHeightfield);
    auto contours = owned(rcAllocContourSet(), rcFreeContourSet);
    auto polygons = owned(rcAllocPolyMesh(), rcFreePolyMesh);
    auto detail = owned(rcAllocPolyMeshDetail(), rcFreePolyMeshDetail);
    if (!field || !contours || !polygons || !detail || !voxelise(&context, shape, source, *field) ||
        !rcBuildRegionsMonotone(&context, *field, border_in_cells(shape, source->cells), 0, 400) ||
        !rcBuildContours(&context, *field, 1.1F, source->cells / 2, *contours))
        return false;
    if (contours->nconts == 0) return true;
    if (!rcBuildPolyMesh(&context, *contours, POLYGON_CORNERS_MAX, *polygons) ||
        polygons->npolys > TILE_POLYGONS_MAX ||
        !rcBuildPolyMeshDetail(&context, *polygons, *field, std::max(12 * field->cs, 1.5F),
                               float(shape->step_height), *detail))
        return false;
    for (int i = 0; i < polygons->npolys; i++)
        polygons->flags[i] = !source->is_buried(source->context, middle_of(*detail, i));
    return polygons->npolys == 0 || pack(shape, source, *polygons, *detail, tile);
}

Navmesh *navmesh_create(const NavmeshShape *shape, const Tile *tiles, uint32_t count) {
    std::unique_ptr<Navmesh> mesh(new (std::nothrow) Navmesh);
    dtNavMeshParams params = {
        {}, float(shape->tile_size), float(shape->tile_size), int(std::max(count, 1U)), TILE_POLYGONS_MAX};
    rcVcopy(params.orig, Floats(shape->origin).xyz);
    if (!mesh || dtStatusFailed(mesh->mesh.init(&params)) || dtStatusFailed(mesh->query.init(&mesh->mesh, 4)))
        return nullptr;
    for (const Tile *tile = tiles; tile < tiles + count; tile++) {
        dtTileRef added = 0;
        if (dtStatusFailed(mesh->mesh.addTile(tile->bytes, int(tile->size), 0, 0, &added))) return nullptr;
        mesh->firsts[mesh->tile_count + 1] =
            mesh->firsts[mesh->tile_count] + mesh->mesh.getTileByRef(added)->header->polyCount;
        mesh->tile_count++;
    }
    return mesh.release();
}

void navmesh_destroy(Navmesh *mesh) {
    delete mesh;
}

uint32_t navmesh_polygon_count(const Navmesh *mesh) {
    return mesh->firsts[mesh->tile_count];
}

void navmesh_get_polygon(const Navmesh *mesh, uint32_t index, Polygon *polygon) {
    const dtMeshTile *tile = nullptr;
    const dtPoly *poly = nullptr;
    mesh->mesh.getTileAndPolyByRefUnsafe(reference_of(mesh, index), &tile, &poly);
    polygon->area = poly->flags ? poly->getArea() : uint8_t(AREA_NONE);
    polygon->corner_count = poly->vertCount;
    polygon->portal_count = 0;
    polygon->walls = uint8_t((1 << poly->vertCount) - 1);
    for (uint32_t i = 0; i < polygon->corner_count; i++)
        polygon->corners[i] = vec3_from_floats(&tile->verts[size_t(3) * poly->verts[i]]);
    for (unsigned i = poly->firstLink; i != DT_NULL_LINK && polygon->portal_count < PORTALS_MAX;
         i = tile->links[i].next) {
        const dtLink &link = tile->links[i];
        Vec3 left = polygon->corners[link.edge],
             right = polygon->corners[link.edge + 1 < poly->vertCount ? link.edge + 1 : 0];
        bool is_whole = link.side == UINT8_MAX;
        polygon->walls &= uint8_t(~(1 << link.edge));
        polygon->portals[polygon->portal_count++] = {
            index_of(mesh, link.ref), is_whole ? left : vec3_lerp(left, right, link.bmin / 255.0),
            is_whole ? right : vec3_lerp(left, right, link.bmax / 255.0)};
    }
}

bool navmesh_locate(const Navmesh *mesh, Vec3 point, double sideways, double vertically, NavSpot *spot) {
    dtPolyRef found = 0;
    float nearest[3];
    mesh->query.findNearestPoly(Floats(point).xyz, Floats(vec3(sideways, vertically, sideways)).xyz,
                                &mesh->filter, &found, nearest);
    if (!found) return false;
    // Detour goes by each polygon's box.
    Vec3 offset = vec3_sub(vec3_from_floats(nearest), point);
    *spot = {index_of(mesh, found), vec3_from_floats(nearest)};
    return std::hypot(offset.x, offset.z) <= sideways && std::fabs(offset.y) <= vertically;
}

Vec3 navmesh_clamp(const Navmesh *mesh, uint32_t polygon, Vec3 point) {
    float nearest[3];
    mesh->query.closestPointOnPoly(reference_of(mesh, polygon), Floats(point).xyz, nearest, nullptr);
    return vec3_from_floats(nearest);
}

bool navmesh_is_straight(const Navmesh *mesh, NavSpot from, Vec3 to) {
    constexpr int CROSSED_MAX = 64;
    constexpr double GRAZE = 0.05, STOREY = 1;
    dtPolyRef crossed[CROSSED_MAX];
    float share = 0, normal[3], end[3];
    int count = 0;
    dtStatus status =
        mesh->query.raycast(reference_of(mesh, from.polygon), Floats(from.point).xyz, Floats(to).xyz,
                            &mesh->filter, &share, normal, crossed, &count, CROSSED_MAX);
    if (status != DT_SUCCESS || count == 0 || (1 - double(share)) * vec3_distance(from.point, to) > GRAZE)
        return false;
    // The ray is flat, so it may have ended above or below.
    mesh->query.closestPointOnPoly(crossed[count - 1], Floats(to).xyz, end, nullptr);
    return std::fabs(end[1] - to.y) < STOREY;
}

uint32_t navmesh_pull_string(const Navmesh *mesh, Vec3 from, Vec3 to, const uint32_t *polygons,
                             uint32_t count, Vec3 *corners, uint32_t capacity) {
    dtPolyRef corridor[CORRIDOR_MAX];
    float points[CORNERS_MAX][3];
    int length = std::min(int(count), CORRIDOR_MAX), found = 0;
    for (int i = 0; i < length; i++)
        corridor[i] = reference_of(mesh, polygons[i]);
    mesh->query.findStraightPath(Floats(from).xyz, Floats(to).xyz, corridor, length, points[0], nullptr,
                                 nullptr, &found, std::min(int(capacity) + 1, CORNERS_MAX));
    for (int i = 1; i < found; i++)
        corners[i - 1] = vec3_from_floats(points[i]);
    if (found < 2) corners[0] = to;
    return uint32_t(std::max(found - 1, 1));
}
