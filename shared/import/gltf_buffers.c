// Buffers and buffer views: files, data URIs, the GLB's own chunk, and meshopt's and Draco's compression.
#include <inttypes.h>
#include <meshoptimizer.h>
#include <sodium.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "import/gltf_data.h"

#define BYTES_HELD_MAX (2048 * MEBIBYTE)

GltfItem *gltf_item(const GltfList *list, Json index) {
    if (!json_present(index)) return NULL;
    uint64_t number = gltf_size(index);
    if (number >= list->count)
        json_fail(index, "the index %" PRIu64 " is out of range: \"%s\" has %" PRIu32, number, list->name,
                  list->count);
    return json_failed(index) ? NULL : &list->items[number];
}

static bool hold(Gltf *gltf, Json json, uint64_t size) {
    if (size > BYTES_HELD_MAX - gltf->bytes_held)
        json_fail(json, "the file's data is over the limit of %zu MiB", BYTES_HELD_MAX / MEBIBYTE);
    else
        gltf->bytes_held += size;
    return !json_failed(json);
}

uint8_t *gltf_allocate(Gltf *gltf, GltfItem *item, uint64_t size) {
    if (!hold(gltf, item->json, size)) return NULL;
    item->owned = (Bytes){calloc(size + 1, 1), size};
    if (!item->owned.data) json_fail(item->json, "out of memory");
    item->span = (Span){(uint8_t *)item->owned.data, size};
    return (uint8_t *)item->owned.data;
}

static void decode_data_uri(Gltf *gltf, GltfItem *buffer, Json uri) {
    const char *text = json_text(uri, ""), *comma = strchr(text, ',');
    if (!comma || comma - text < 7 || strncasecmp(comma - 7, ";base64", 7) != 0) {
        json_fail(uri, "a data URI must be base64");
        return;
    }
    const char *digits = comma + 1;
    size_t length = strlen(digits);
    uint8_t *out = gltf_allocate(gltf, buffer, length * 3 / 4);
    int alphabet = strpbrk(digits, "-_") ? sodium_base64_VARIANT_URLSAFE_NO_PADDING
                                         : sodium_base64_VARIANT_ORIGINAL_NO_PADDING;
    if (out && sodium_base642bin(out, buffer->owned.size, digits, length, "= \r\n", &buffer->span.size, NULL,
                                 alphabet) != 0)
        json_fail(uri, "the base64 data is damaged");
}

static void read_buffer_file(Gltf *gltf, GltfItem *buffer, Json uri) {
    char path[PATH_SIZE];
    Error error;
    if (strstr(json_text(uri, ""), "://")) json_expected(uri, "a file's relative path, or a data URI");
    if (!json_path(uri, path)) return;
    if (!file_read(path, MESH_FILE_SIZE_MAX, &buffer->owned, &error))
        json_fail(uri, "%s", error.message);
    else if (hold(gltf, uri, buffer->owned.size))
        buffer->span = (Span){(uint8_t *)buffer->owned.data, buffer->owned.size};
}

static bool load_buffer(Gltf *gltf, GltfItem *buffer) {
    if (buffer->span.data) return true;
    Json uri = json_get(buffer->json, "uri");
    if (strncasecmp(json_text(uri, ""), "data:", 5) == 0)
        decode_data_uri(gltf, buffer, uri);
    else if (json_present(uri))
        read_buffer_file(gltf, buffer, uri);
    else if (buffer == gltf->buffers.items && gltf->binary_chunk.data)
        buffer->span = gltf->binary_chunk;
    else
        json_fail(buffer->json, "the buffer has no \"uri\", and is not a GLB's binary chunk");
    uint64_t length = gltf_size(json_need(buffer->json, "byteLength"));
    if (buffer->span.size < length)
        json_fail(buffer->json, "%.60s is cut short: it has %zu of %" PRIu64 " bytes",
                  json_text(uri, "the binary chunk"), buffer->span.size, length);
    buffer->span.size = length;
    return !json_failed(buffer->json);
}

// The part of a buffer that a view, or its compressed form, names.
static bool slice_buffer(Gltf *gltf, Json json, Span *span) {
    uint64_t offset = gltf_size(json_get(json, "byteOffset")),
             length = gltf_size(json_need(json, "byteLength"));
    GltfItem *buffer = gltf_item(&gltf->buffers, json_need(json, "buffer"));
    if (!buffer || !load_buffer(gltf, buffer)) return false;
    if (offset + length <= buffer->span.size)
        *span = (Span){buffer->span.data + offset, length};
    else
        json_fail(json, "it ends at byte %" PRIu64 " of a buffer of %zu", offset + length, buffer->span.size);
    return !json_failed(json);
}

enum { MODE_ATTRIBUTES, MODE_TRIANGLES, MODE_INDICES };

enum { FILTER_NONE, FILTER_OCTAHEDRAL, FILTER_QUATERNION, FILTER_EXPONENTIAL };

// meshoptimizer asserts these rather than returning an error.
static bool meshopt_accepts(int mode, int filter, size_t count, size_t stride) {
    if (mode != MODE_ATTRIBUTES)
        return filter == FILTER_NONE && (stride == 2 || stride == 4) &&
               (mode == MODE_INDICES || count % 3 == 0);
    if (filter == FILTER_OCTAHEDRAL) return stride == 4 || stride == 8;
    return filter == FILTER_QUATERNION ? stride == 8 : stride % 4 == 0;
}

static void decompress(Gltf *gltf, GltfItem *view, Json meshopt) {
    static const char *const MODES[] = {"ATTRIBUTES", "TRIANGLES", "INDICES", NULL};
    static const char *const FILTERS[] = {"NONE", "OCTAHEDRAL", "QUATERNION", "EXPONENTIAL", NULL};
    int mode = json_choice(json_need(meshopt, "mode"), MODES, MODE_ATTRIBUTES);
    int filter = json_choice(json_get(meshopt, "filter"), FILTERS, FILTER_NONE);
    size_t count = gltf_size(json_need(meshopt, "count"));
    size_t stride = (size_t)json_integer(json_need(meshopt, "byteStride"), 1, 256, 4);
    if (!meshopt_accepts(mode, filter, count, stride))
        json_fail(meshopt, "the count, stride and filter do not suit the mode");
    Span packed = {0};
    uint8_t *out =
        slice_buffer(gltf, meshopt, &packed) ? gltf_allocate(gltf, view, (uint64_t)count * stride) : NULL;
    if (!out) return;
    int status = (mode == MODE_ATTRIBUTES ? meshopt_decodeVertexBuffer
                  : mode == MODE_TRIANGLES
                      ? meshopt_decodeIndexBuffer
                      : meshopt_decodeIndexSequence)(out, count, stride, packed.data, packed.size);
    // The first byte holds the version of the format, and meshoptimizer reads version 1 from 0.23 on.
    if (status != 0 && mode == MODE_ATTRIBUTES && packed.size > 0 && packed.data[0] > 0xa0 &&
        packed.data[0] <= 0xaf)
        json_fail(meshopt,
                  "this is a newer compression than this build's meshoptimizer reads; pack the file with "
                  "gltfpack's -cc, and without -cz or -ce khr");
    if (status != 0) json_fail(meshopt, "the compressed data is damaged");
    if (filter == FILTER_OCTAHEDRAL) meshopt_decodeFilterOct(out, count, stride);
    if (filter == FILTER_QUATERNION) meshopt_decodeFilterQuat(out, count, stride);
    if (filter == FILTER_EXPONENTIAL) meshopt_decodeFilterExp(out, count, stride);
}

bool gltf_view(Gltf *gltf, GltfItem *view) {
    if (view->span.data) return true;
    Json meshopt = gltf_extension(view->json, "EXT_meshopt_compression");
    // Where it is not required, the view itself names an uncompressed copy, which every build can read.
    if (!json_present(meshopt) && gltf->needs_khr_meshopt)
        meshopt = gltf_extension(view->json, "KHR_meshopt_compression");
    if (!json_present(meshopt)) return slice_buffer(gltf, view->json, &view->span);
    decompress(gltf, view, meshopt);
    return !json_failed(meshopt);
}

const DracoMesh *gltf_draco_view(Gltf *gltf, Json index) {
    GltfItem *view = gltf_item(&gltf->views, index);
    if (!view || !gltf_view(gltf, view)) return NULL;
    if (view->draco) return view->draco;
    char problem[200];
    view->draco = draco_mesh_decode(view->span.data, view->span.size, BYTES_HELD_MAX - gltf->bytes_held,
                                    problem, sizeof problem);
    if (view->draco)
        gltf->bytes_held += view->draco->bytes_held;
    else
        json_fail(index, "the Draco data cannot be read: %s", problem);
    return view->draco;
}
