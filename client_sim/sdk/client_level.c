// The public calls that give an engine the level to draw.
#include <string.h>

#include "client_state.h"
#include "sized_struct.h"
#include "world/frame.h"

_Static_assert(GN_SURFACE_UNHOOKABLE == (int)SURFACE_UNHOOKABLE, "surfaces pass through unchanged");

_Static_assert(GN_VOLUME_JUMP_PAD == (int)VOLUME_JUMP_PAD, "and so do the kinds of volume");

const char *gn_client_level_name(const gn_client *client) {
    return client->match ? client->match->prediction.world->level->source.name : "";
}

uint64_t gn_client_level_hash(const gn_client *client) {
    return client->match ? digest_hash(&client->match->welcome.level_digest) : 0;
}

static const Mesh *mesh_of(const gn_client *client, gn_id body) {
    if (!client->match || body > UINT32_MAX) return NULL;
    const Level *level = client->match->prediction.world->level;
    if (!body) return &level->mesh;
    const Platform *platform = level_platform(level, (EntityId)body);
    return platform ? &platform->mesh : NULL;
}

size_t gn_client_get_triangles(const gn_client *client, gn_id body, size_t first, float *corners,
                               uint32_t *surfaces, size_t capacity) {
    const Mesh *mesh = mesh_of(client, body);
    if (!mesh) return 0;
    size_t left = first < mesh->triangle_count ? mesh->triangle_count - first : 0;
    for (size_t i = 0; i < left && i < capacity; i++) {
        const MeshTriangle *triangle = &mesh->triangles[first + i];
        if (corners) memcpy(corners + 9 * i, triangle->corners, sizeof triangle->corners);
        if (surfaces) surfaces[i] = triangle->surface;
    }
    return mesh->triangle_count;
}

bool gn_client_get_volume(const gn_client *client, uint32_t index, gn_volume *out) {
    const LevelSource *source = client->match ? &client->match->prediction.world->level->source : NULL;
    if (!source || index >= source->volume_count) return false;
    const Volume *volume = &source->volumes[index];
    Quat rotation = volume->pose.rotation;
    gn_volume result = {
        .kind = volume->kind,
        .checkpoint = volume->checkpoint,
        .name = volume->name,
        .position = vec3_public(volume->position),
        .half_size = vec3_public(vec3_scale(volume->size, 0.5)),
        .rotation = {rotation.x, rotation.y, rotation.z, rotation.w},
        .velocity = vec3_public(volume->velocity),
    };
    struct_give(out, &result, sizeof result);
    return true;
}
