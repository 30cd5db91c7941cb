#include "import/draco_mesh.h"

#include <cstdio>
#include <draco/compression/decode.h>
#include <stdexcept>

namespace {

struct Decoded : DracoMesh {
    std::vector<uint32_t> corners;
    std::vector<std::vector<uint8_t>> values;
    std::vector<DracoArray> arrays;
};

uint32_t component_type(draco::DataType type) {
    switch (type) {
    case draco::DT_INT8: return 5120;
    case draco::DT_UINT8: return 5121;
    case draco::DT_INT16: return 5122;
    case draco::DT_UINT16: return 5123;
    case draco::DT_UINT32: return 5125;
    case draco::DT_FLOAT32: return 5126;
    default: return 0;
    }
}

// Points may share a value in Draco, and each has its own in glTF.
std::vector<uint8_t> values_by_point(const draco::PointAttribute &attribute, uint32_t points) {
    if (!attribute.is_mapping_identity() && attribute.indices_map_size() < points)
        throw std::runtime_error("a point has no value");
    std::vector<uint8_t> values(points * static_cast<size_t>(attribute.byte_stride()));
    for (draco::PointIndex point(0); point < points; ++point) {
        if (attribute.mapped_index(point).value() >= attribute.size())
            throw std::runtime_error("a point has no value");
        attribute.GetMappedValue(point, values.data() + point.value() * attribute.byte_stride());
    }
    return values;
}

std::unique_ptr<Decoded> decode(const uint8_t *data, size_t size, size_t bytes_max) {
    draco::DecoderBuffer buffer;
    buffer.Init(reinterpret_cast<const char *>(data), size);
    draco::Mesh mesh;
    draco::Status status = draco::Decoder().DecodeBufferToGeometry(&buffer, &mesh);
    if (!status.ok()) throw std::runtime_error(status.error_msg_string());

    auto decoded = std::make_unique<Decoded>();
    decoded->bytes_held = 3 * sizeof(uint32_t) * mesh.num_faces();
    for (int i = 0; i < mesh.num_attributes(); i++)
        decoded->bytes_held += mesh.num_points() * static_cast<size_t>(mesh.attribute(i)->byte_stride());
    if (decoded->bytes_held > bytes_max) throw std::runtime_error("the file's data is over its limit");
    for (draco::FaceIndex face(0); face < mesh.num_faces(); ++face)
        for (draco::PointIndex corner : mesh.face(face))
            decoded->corners.push_back(corner.value());
    decoded->indices = {reinterpret_cast<const uint8_t *>(decoded->corners.data()), 0, 3 * mesh.num_faces(),
                        1, component_type(draco::DT_UINT32)};
    for (int i = 0; i < mesh.num_attributes(); i++) {
        const draco::PointAttribute &attribute = *mesh.attribute(i);
        decoded->values.push_back(values_by_point(attribute, mesh.num_points()));
        decoded->arrays.push_back({decoded->values.back().data(), attribute.unique_id(), mesh.num_points(),
                                   attribute.num_components(), component_type(attribute.data_type())});
    }
    decoded->attributes = decoded->arrays.data();
    decoded->attribute_count = decoded->arrays.size();
    return decoded;
}

} // namespace

DracoMesh *draco_mesh_decode(const uint8_t *data, size_t size, size_t bytes_max, char *problem,
                             size_t problem_size) {
    try {
        return decode(data, size, bytes_max).release();
    } catch (const std::exception &failure) {
        std::snprintf(problem, problem_size, "%s", failure.what());
        return nullptr;
    }
}

void draco_mesh_free(DracoMesh *mesh) {
    delete static_cast<Decoded *>(mesh);
}
