#include "support/whole_view.h"

void view_delta_serialize(Stream *stream, const KindSchema *kind, const int32_t *base, uint32_t age,
                          int32_t *view) {
    if (!base) {
        base = VIEW_OF_NOTHING;
        age = 0;
    }
    const int32_t *base_rare = base + kind->frequent_count;
    int32_t *rare = view + kind->frequent_count;
    size_t rare_size = rare_count(kind) * sizeof *rare;
    if (view_delta_frequent(stream, kind, base, age, view,
                            stream->writing && memcmp(rare, base_rare, rare_size) != 0))
        view_delta_rare(stream, kind, base_rare, rare);
    else
        memcpy(rare, base_rare, rare_size);
}
