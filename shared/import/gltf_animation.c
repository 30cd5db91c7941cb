// A platform's keyframes. A file may step, ease or turn a parent, and the simulation blends only in straight
// lines. So the animation is played here, finely, and the poses that a straight blend would give anyway are
// dropped.
#include <stdlib.h>

#include "import/gltf_data.h"

#define SAMPLES_PER_SECOND 60.0
#define METRES_ALLOWED 0.001
#define DEGREES_ALLOWED 0.02

enum { TRANSLATION, ROTATION, SCALE, PATHS };

enum { LINEAR, STEP, CUBIC_SPLINE };

enum { EVEN_SAMPLES_MAX = 18000, SAMPLES_MAX = 4 * EVEN_SAMPLES_MAX };

typedef struct {
    Accessor times, values; // no times if nothing animates it
    int interpolation;
} Track;

// The node, and then each of its ancestors.
typedef struct {
    uint32_t depth;
    double seconds;

    struct Link {
        Affine rest;
        double parts[PATHS][4];
        Track tracks[PATHS];
        bool is_animated;
    } links[NODE_DEPTH_MAX];
} Chain;

static Json nth(Json list, Json index) {
    int64_t left = json_integer(index, 0, (int64_t)json_list(list, 1, JSON_VALUES_MAX) - 1, 0);
    Json item = json_first(list);
    while (left-- > 0)
        item = json_next(item);
    return item;
}

static double time_at(const Accessor *times, uint32_t key) {
    return accessor_number(times, key, 0);
}

static void read_track(Gltf *gltf, Json sampler, int path, Track *track) {
    static const char *const INTERPOLATIONS[] = {"LINEAR", "STEP", "CUBICSPLINE", NULL};
    track->interpolation = json_choice(json_get(sampler, "interpolation"), INTERPOLATIONS, LINEAR);
    if (!gltf_accessor(gltf, json_need(sampler, "input"), "TIME", &track->times) ||
        !gltf_accessor(gltf, json_need(sampler, "output"), path == ROTATION ? "VEC4" : "VEC3",
                       &track->values))
        return;
    uint32_t count = track->times.count;
    if (count == 0 || count > EVEN_SAMPLES_MAX ||
        track->values.count != count * (track->interpolation == CUBIC_SPLINE ? 3 : 1))
        json_fail(sampler, "it needs 1 to %d times, and a value for each", EVEN_SAMPLES_MAX);
    for (uint32_t key = 0; key < count && !json_failed(sampler); key++)
        if (!(time_at(&track->times, key) >= (key ? time_at(&track->times, key - 1) : 0)))
            json_fail(sampler, "its times must be in order, from 0 on");
}

// It loops with the whole animation, in which other nodes may go on for longer.
static double length_of(Gltf *gltf, Json animation) {
    double seconds = 0;
    JSON_FOR_EACH (sampler, json_get(animation, "samplers")) {
        Accessor times;
        if (gltf_accessor(gltf, json_need(sampler, "input"), "TIME", &times) && times.count)
            seconds = max_of(seconds, time_at(&times, times.count - 1));
    }
    return seconds;
}

// From the first animation that moves it.
static void read_link(Gltf *gltf, const GltfItem *node, Chain *chain) {
    static const char *const PATH_NAMES[] = {"translation", "rotation", "scale", NULL};
    struct Link *link = &chain->links[chain->depth++];
    *link = (struct Link){gltf_node_transform(node->json), {{0}, {0, 0, 0, 1}, {1, 1, 1}}};
    for (int path = 0; path < PATHS; path++)
        json_numbers(json_get(node->json, PATH_NAMES[path]), path == ROTATION ? 4 : 3, -1e12, 1e12,
                     link->parts[path]);
    JSON_FOR_EACH (animation, json_get(gltf->root, "animations")) {
        JSON_FOR_EACH (channel, json_get(animation, "channels")) {
            Json target = json_get(channel, "target");
            int path = names_find(PATH_NAMES, json_text(json_get(target, "path"), ""));
            if (path < 0 || gltf_item(&gltf->nodes, json_get(target, "node")) != node) continue;
            read_track(gltf, nth(json_need(animation, "samplers"), json_need(channel, "sampler")), path,
                       &link->tracks[path]);
            link->is_animated = true;
        }
        if (!link->is_animated) continue;
        chain->seconds = max_of(chain->seconds, length_of(gltf, animation));
        return;
    }
}

// ---- Playing

static Quat as_quat(const double v[4]) {
    return quat_normalize((Quat){v[0], v[1], v[2], v[3]});
}

// At an even rate along the shorter arc.
static void slerp(const double from[4], const double to[4], double share, double out[4]) {
    Quat start = as_quat(from), turn = quat_multiply(as_quat(to), quat_inverse(start));
    Vec3 axis = vec3_normalize(vec3_scale(vec3(turn.x, turn.y, turn.z), turn.w < 0 ? -1 : 1));
    Quat result =
        quat_multiply(quat_from_axis(axis, share * quat_degrees_between(start, as_quat(to))), start);
    memcpy(out, (const double[]){result.x, result.y, result.z, result.w}, 4 * sizeof *out);
}

static void play(const Track *track, uint32_t width, double seconds, double out[4]) {
    uint32_t low = 0, high = track->times.count - 1;
    if (seconds >= time_at(&track->times, high)) low = high;
    while (high - low > 1) {
        uint32_t middle = (low + high) / 2;
        *(time_at(&track->times, middle) <= seconds ? &low : &high) = middle;
    }
    double span = time_at(&track->times, high) - time_at(&track->times, low), from[4], to[4];
    double t = span > 0 && track->interpolation != STEP
                   ? clamp((seconds - time_at(&track->times, low)) / span, 0, 1)
                   : 0;
    bool is_cubic = track->interpolation == CUBIC_SPLINE;
    for (uint32_t i = 0; i < width; i++) {
        from[i] = accessor_number(&track->values, is_cubic ? 3 * low + 1 : low, i);
        to[i] = accessor_number(&track->values, is_cubic ? 3 * high + 1 : high, i);
        out[i] = lerp(from[i], to[i], is_cubic ? t * t * (3 - 2 * t) : t);
        if (is_cubic)
            out[i] += span * t * (1 - t) *
                      ((1 - t) * accessor_number(&track->values, 3 * low + 2, i) -
                       t * accessor_number(&track->values, 3 * high, i));
    }
    if (width == 4 && !is_cubic) slerp(from, to, t, out);
}

// With a negative time, at rest.
static Affine transform_at(const Chain *chain, const Affine *file, double seconds) {
    Affine whole = *file;
    for (const struct Link *link = chain->links + chain->depth; link-- > chain->links;) {
        double parts[PATHS][4];
        memcpy(parts, link->parts, sizeof parts);
        Affine local = link->rest;
        for (int path = 0; path < PATHS && seconds >= 0; path++)
            if (link->tracks[path].times.count)
                play(&link->tracks[path], path == ROTATION ? 4 : 3, seconds, parts[path]);
        if (link->is_animated)
            local = affine_make(vec3(parts[TRANSLATION][0], parts[TRANSLATION][1], parts[TRANSLATION][2]),
                                as_quat(parts[ROTATION]),
                                vec3(parts[SCALE][0], parts[SCALE][1], parts[SCALE][2]));
        whole = affine_multiply(&whole, &local);
    }
    return whole;
}

// ---- Sampling

static int compare_times(const void *a, const void *b) {
    double first = ((const Keyframe *)a)->seconds, second = ((const Keyframe *)b)->seconds;
    return (first > second) - (first < second);
}

// Even ones, and the file's own, so that no corner is cut. Returns how many.
static uint32_t choose_times(const Chain *chain, Keyframe *keys) {
    uint32_t count = 0, even = (uint32_t)clamp(chain->seconds * SAMPLES_PER_SECOND, 1, EVEN_SAMPLES_MAX),
             kept = 1;
    for (uint32_t i = 0; i < even; i++)
        keys[count++].seconds = chain->seconds * i / even;
    for (const struct Link *link = chain->links; link < chain->links + chain->depth; link++)
        for (const Track *track = link->tracks; track < link->tracks + PATHS; track++)
            for (uint32_t key = 0; key < track->times.count && count < SAMPLES_MAX - 1; key++)
                keys[count++].seconds = time_at(&track->times, key);
    qsort(keys, count, sizeof *keys, compare_times);
    for (uint32_t i = 1; i < count; i++)
        if (keys[i].seconds - keys[kept - 1].seconds >= KEYFRAME_GAP_MIN &&
            chain->seconds - keys[i].seconds >= KEYFRAME_GAP_MIN)
            keys[kept++] = keys[i];
    keys[kept].seconds = chain->seconds;
    return kept + 1;
}

// Returns whether it also changes size.
static bool take_poses(const Chain *chain, const Affine *file, Keyframes *keyframes) {
    Affine rest = transform_at(chain, file, -1), from_rest = affine_inverse(&rest);
    bool scales = false;
    for (Keyframe *key = keyframes->items; key < keyframes->items + keyframes->count; key++) {
        Affine now = transform_at(chain, file, key->seconds), change = affine_multiply(&now, &from_rest);
        SolidBox cube = affine_box(&change, aabb_around(VEC3_ZERO, vec3_splat(0.5)));
        Quat turn = quat_from_euler(cube.rotation);
        // Rounding must not make a turntable one that tilts.
        if (fabs(turn.x) + fabs(turn.z) < 1e-6) turn.x = turn.z = 0;
        key->pose = (Pose){now.origin, quat_normalize(turn)};
        scales |= !(vec3_distance(cube.size, vec3_splat(1)) < 0.01);
    }
    return scales;
}

// Between two that stay, the one that strays most from their blend stays too, until none strays. It uses up
// `ends`, which has room for all.
static void thin_out(Keyframes *keyframes, uint32_t *ends) {
    Keyframe *keys = keyframes->items;
    uint32_t kept = 1, start = 0, waiting = 1;
    ends[0] = keyframes->count - 1;
    while (waiting > 0 && kept + waiting <= PLATFORM_KEYFRAMES_MAX) {
        uint32_t end = ends[waiting - 1], worst = 0;
        const Keyframe *from = &keys[kept - 1], *to = &keys[end];
        double most = 1;
        for (uint32_t i = start + 1; i < end; i++) {
            double share = (keys[i].seconds - from->seconds) / (to->seconds - from->seconds);
            double metres = vec3_distance(keys[i].pose.position,
                                          vec3_lerp(from->pose.position, to->pose.position, share));
            double degrees = quat_degrees_between(keys[i].pose.rotation,
                                                  quat_blend(from->pose.rotation, to->pose.rotation, share));
            double stray = max_of(metres / METRES_ALLOWED, degrees / DEGREES_ALLOWED);
            if (stray > most) worst = i;
            most = max_of(most, stray);
        }
        if (worst) {
            ends[waiting++] = worst;
        } else {
            keys[kept++] = keys[start = end];
            waiting--;
        }
    }
    keyframes->count = kept + waiting;
}

static bool is_still(const Keyframes *keyframes) {
    const Pose *first = &keyframes->items[0].pose, *last = &keyframes->items[1].pose;
    return keyframes->count == 2 && vec3_distance(first->position, last->position) < METRES_ALLOWED &&
           quat_degrees_between(first->rotation, last->rotation) < DEGREES_ALLOWED;
}

static Keyframes sample(Json node, const Chain *chain, const Affine *file, Warnings *warnings) {
    Keyframes keyframes = {calloc(SAMPLES_MAX, sizeof(Keyframe))};
    uint32_t *ends = calloc(SAMPLES_MAX, sizeof *ends);
    if (keyframes.items && ends) {
        keyframes.count = choose_times(chain, keyframes.items);
        if (take_poses(chain, file, &keyframes))
            warn(warnings, "%s: the platform \"%.60s\" keeps one size, though its animation changes that",
                 json_file_name(node), node_name(node));
        thin_out(&keyframes, ends);
        if (is_still(&keyframes)) keyframes.count = 0;
    } else {
        json_fail(node, "out of memory");
    }
    free(ends);
    if (keyframes.count > PLATFORM_KEYFRAMES_MAX)
        json_fail(node, "its animation needs more than %d keyframes", PLATFORM_KEYFRAMES_MAX);
    return keyframes;
}

Keyframes gltf_read_keyframes(Gltf *gltf, const GltfItem *node, const Affine *file, Warnings *warnings) {
    if (!json_present(json_get(gltf->root, "animations"))) return (Keyframes){0};
    Chain *chain = calloc(1, sizeof *chain);
    if (!chain) {
        json_fail(node->json, "out of memory");
        return (Keyframes){0};
    }
    for (const GltfItem *each = node; chain->depth < NODE_DEPTH_MAX; each = each->parent) {
        read_link(gltf, each, chain);
        if (each->is_root || !each->parent) break;
    }
    if (!(chain->seconds <= KEYFRAME_SECONDS_MAX))
        json_fail(node->json, "its animation may last at most %g s", KEYFRAME_SECONDS_MAX);
    Keyframes keyframes = {0};
    if (!json_failed(node->json) && chain->seconds >= KEYFRAME_GAP_MIN)
        keyframes = sample(node->json, chain, file, warnings);
    free(chain);
    return keyframes;
}
