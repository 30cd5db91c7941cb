#include "import/convex_hull.h"

#include <libqhull_r/libqhull_r.h>
#include <stdlib.h>

static Vec3 vertex_at(const Geometry *mesh, uint32_t index) {
    return vec3_from_floats(mesh->vertices[index].xyz);
}

static uint32_t copy_facets(qhT *qh, const Geometry *mesh, Face *faces, uint32_t surface) {
    Geometry hull = {.vertices = mesh->vertices, .faces = faces};
    facetT *facet;
    FORALLfacets {
        Face *face = &faces[hull.face_count++];
        face->surface = surface;
        for (int i = 0; i < 3; i++)
            face->corners[i] = (uint32_t)qh_pointid(qh, SETelemt_(facet->vertices, i, vertexT)->point);
        Vec3 outward = vec3(facet->normal[0], facet->normal[1], facet->normal[2]);
        if (vec3_dot(face_area_vector(&hull, hull.face_count - 1), outward) < 0)
            *face = (Face){{face->corners[0], face->corners[2], face->corners[1]}, surface};
    }
    return hull.face_count;
}

// Among the mesh's own vertices. It has no faces if they are flat. False when out of memory.
static bool find_hull(const Geometry *mesh, Geometry *hull, uint32_t surface) {
    coordT *points = calloc(3 * (size_t)mesh->vertex_count + 1, sizeof *points);
    qhT *qh = malloc(sizeof *qh);
    FILE *complaints = fopen("/dev/null", "w");
    bool allocated = points && qh && complaints;
    if (allocated && mesh->vertex_count >= 4) {
        for (uint32_t i = 0; i < 3 * mesh->vertex_count; i++)
            points[i] = mesh->vertices[i / 3].xyz[i % 3];
        qh_zero(qh, complaints);
        // Qt asks for triangles.
        if (qh_new_qhull(qh, 3, (int)mesh->vertex_count, points, False, (char[]){"qhull Qt"}, NULL,
                         complaints) == 0) {
            hull->faces = calloc((size_t)qh->num_facets, sizeof(Face));
            allocated = hull->faces != NULL;
            if (allocated) hull->face_count = copy_facets(qh, mesh, hull->faces, surface);
        }
        qh_freeqhull(qh, !qh_ALL);
        qh_memfreeshort(qh, &(int){0}, &(int){0});
    }
    if (complaints) fclose(complaints);
    free(qh);
    free(points);
    return allocated;
}

static double area_of(const Geometry *mesh) {
    double area = 0;
    for (uint32_t i = 0; i < mesh->face_count; i++)
        area += vec3_length(face_area_vector(mesh, i)) / 2;
    return area;
}

void builder_convex_hull(LevelBuilder *builder, const Geometry *mesh, uint32_t surface) {
    Geometry hull = {.vertices = mesh->vertices};
    uint32_t *placed = calloc(mesh->vertex_count + 1, sizeof *placed); // each one's index, plus 1
    if (mesh->vertex_count > HULL_VERTICES_MAX)
        builder->problem = "a convex shape is over the limit of 1,000,000 vertices";
    else if (!placed || !find_hull(mesh, &hull, surface))
        builder->problem = "out of memory";
    bool differs = hull.face_count > 0 && fabs(area_of(mesh) / area_of(&hull) - 1) > 1e-5;
    const Geometry *chosen = differs ? &hull : mesh;
    for (uint32_t i = 0; placed && i < chosen->face_count && !builder->problem; i++) {
        Face face = chosen->faces[i];
        for (uint32_t *corner = face.corners; corner < face.corners + 3; corner++) {
            if (!placed[*corner]) placed[*corner] = builder_vertex(builder, vertex_at(mesh, *corner)) + 1;
            *corner = placed[*corner] - 1;
        }
        builder_face(builder, face);
    }
    free(hull.faces);
    free(placed);
}
