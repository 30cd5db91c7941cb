#include "record/disk/replay_file.h"

#include <stdlib.h>
#include <zstd.h>
#include <zstd_errors.h>

#include "replay/records.h"

enum { FIRST_CAPACITY = 1 << 16, WINDOW_LOG_MAX = 23 };

static bool grow(ZSTD_outBuffer *out, size_t size_max, Error *error) {
    if (out->size > size_max)
        return FAIL(error, "it inflates to over the limit of %zu MiB", size_max / MEBIBYTE);
    size_t capacity = out->size ? 2 * out->size : FIRST_CAPACITY;
    if (capacity > size_max) capacity = size_max + 1;
    void *bytes = realloc(out->dst, capacity);
    if (!bytes) return FAIL(error, "out of memory");
    *out = (ZSTD_outBuffer){bytes, capacity, out->pos};
    return true;
}

static bool describe(size_t result, size_t frame_start, Error *error) {
    if (frame_start == 0 && ZSTD_getErrorCode(result) == ZSTD_error_prefix_unknown)
        return FAIL(error, "it is not a Grapnel replay");
    return FAIL(error, "it is damaged after byte %zu (%s)", frame_start, ZSTD_getErrorName(result));
}

static bool inflate_frames(ZSTD_DCtx *zstd, ZSTD_inBuffer in, size_t size_max, Bytes *inflated,
                           Error *error) {
    ZSTD_outBuffer out = {0};
    for (size_t frame_start = 0; in.pos < in.size || out.pos == out.size;) {
        if (out.pos == out.size && !grow(&out, size_max, error)) return false;
        inflated->data = out.dst;
        size_t result = ZSTD_decompressStream(zstd, &out, &in);
        if (ZSTD_isError(result)) return describe(result, frame_start, error);
        const char *problem =
            out.pos < REPLAY_HEADER_BYTES ? NULL : replay_header_problem(out.dst, REPLAY_HEADER_BYTES);
        if (problem) return FAIL(error, "%s", problem);
        if (result != 0) continue;
        frame_start = in.pos;
        inflated->size = out.pos;
    }
    return inflated->size > 0 || FAIL(error, in.size ? "it ends before the match begins" : "it is empty");
}

bool replay_inflate(const void *frames, size_t size, size_t size_max, Bytes *inflated, Error *error) {
    *inflated = (Bytes){0};
    ZSTD_DCtx *zstd = ZSTD_createDCtx();
    if (!zstd) return FAIL(error, "out of memory");
    ZSTD_DCtx_setParameter(zstd, ZSTD_d_windowLogMax, WINDOW_LOG_MAX);
    bool inflated_all = inflate_frames(zstd, (ZSTD_inBuffer){frames, size, 0}, size_max, inflated, error);
    ZSTD_freeDCtx(zstd);
    return inflated_all;
}
