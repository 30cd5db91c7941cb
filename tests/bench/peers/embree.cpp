#include <embree3/rtcore.h>

#include <algorithm>
#include <numeric>

#include "peers.h"

struct EmbreeScene {
    RTCDevice device;
    RTCScene scene;
};

// Its best tree, and the widest instructions that the processor has.
EmbreeScene *embree_create(const float *triangles, size_t triangle_count) {
    RTCDevice device = rtcNewDevice("threads=1");
    RTCGeometry mesh = rtcNewGeometry(device, RTC_GEOMETRY_TYPE_TRIANGLE);
    auto *corners = static_cast<float *>(rtcSetNewGeometryBuffer(
        mesh, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3, 3 * sizeof(float), 3 * triangle_count));
    auto *indices = static_cast<unsigned *>(rtcSetNewGeometryBuffer(
        mesh, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3, 3 * sizeof(unsigned), triangle_count));
    std::copy_n(triangles, 9 * triangle_count, corners);
    std::iota(indices, indices + 3 * triangle_count, 0u);
    rtcCommitGeometry(mesh);

    RTCScene scene = rtcNewScene(device);
    rtcSetSceneBuildQuality(scene, RTC_BUILD_QUALITY_HIGH);
    rtcAttachGeometry(scene, mesh);
    rtcReleaseGeometry(mesh);
    rtcCommitScene(scene);
    return new EmbreeScene{device, scene};
}

void embree_destroy(EmbreeScene *scene) {
    rtcReleaseScene(scene->scene);
    rtcReleaseDevice(scene->device);
    delete scene;
}

float embree_cast(const EmbreeScene *scene, const float from[3], const float delta[3]) {
    RTCIntersectContext context;
    rtcInitIntersectContext(&context);
    RTCRayHit query;
    query.ray = {from[0], from[1], from[2], 0, delta[0], delta[1], delta[2], 0, 1, ~0u, 0, 0};
    query.hit.geomID = RTC_INVALID_GEOMETRY_ID;
    rtcIntersect1(scene->scene, &context, &query);
    return query.hit.geomID == RTC_INVALID_GEOMETRY_ID ? 2 : query.ray.tfar;
}
