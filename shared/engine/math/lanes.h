// Four floats at once, with SSE2, NEON or plain C. All three give the same bits, and treat a NaN alike.
// Define LANES_SCALAR to have plain C anywhere.
#pragma once

#include <stdint.h>

enum { LANES = 4 };

#if !defined(LANES_SCALAR) && (defined(__SSE2__) || defined(_M_X64))

#include <emmintrin.h>

typedef __m128 Lanes;

#define lanes_load _mm_loadu_ps
#define lanes_store _mm_storeu_ps
#define lanes_splat _mm_set1_ps
#define lanes_add _mm_add_ps
#define lanes_sub _mm_sub_ps
#define lanes_mul _mm_mul_ps
#define lanes_min _mm_min_ps
#define lanes_max _mm_max_ps

static inline uint32_t lanes_at_most(Lanes a, Lanes b) {
    return (uint32_t)_mm_movemask_ps(_mm_cmple_ps(a, b));
}

#elif !defined(LANES_SCALAR) && defined(__aarch64__) && defined(__ARM_NEON)

#include <arm_neon.h>

typedef float32x4_t Lanes;

#define lanes_load vld1q_f32
#define lanes_store vst1q_f32
#define lanes_splat vdupq_n_f32
#define lanes_add vaddq_f32
#define lanes_sub vsubq_f32
#define lanes_mul vmulq_f32

// NEON's own minimum and maximum differ on a NaN and on the sign of zero.
static inline Lanes lanes_min(Lanes a, Lanes b) {
    return vbslq_f32(vcltq_f32(a, b), a, b);
}

static inline Lanes lanes_max(Lanes a, Lanes b) {
    return vbslq_f32(vcgtq_f32(a, b), a, b);
}

static inline uint32_t lanes_at_most(Lanes a, Lanes b) {
    return vaddvq_u32(vandq_u32(vcleq_f32(a, b), (uint32x4_t){1, 2, 4, 8}));
}

#else

typedef struct {
    float at[LANES];
} Lanes;

static inline Lanes lanes_load(const float *from) {
    return (Lanes){{from[0], from[1], from[2], from[3]}};
}

static inline void lanes_store(float *to, Lanes lanes) {
    for (int i = 0; i < LANES; i++)
        to[i] = lanes.at[i];
}

static inline Lanes lanes_splat(float value) {
    return (Lanes){{value, value, value, value}};
}

#define LANE_BY_LANE(name, result)                                                                           \
    static inline Lanes name(Lanes first, Lanes second) {                                                    \
        for (int i = 0; i < LANES; i++) {                                                                    \
            float a = first.at[i], b = second.at[i];                                                         \
            first.at[i] = (result);                                                                          \
        }                                                                                                    \
        return first;                                                                                        \
    }

LANE_BY_LANE(lanes_add, (a + b))
LANE_BY_LANE(lanes_sub, (a - b))
LANE_BY_LANE(lanes_mul, (a * b))
LANE_BY_LANE(lanes_min, (a < b ? a : b))
LANE_BY_LANE(lanes_max, (a > b ? a : b))

// A bit for each lane in which a <= b.
static inline uint32_t lanes_at_most(Lanes a, Lanes b) {
    uint32_t bits = 0;
    for (int i = 0; i < LANES; i++)
        bits |= (uint32_t)(a.at[i] <= b.at[i]) << i;
    return bits;
}

#endif
