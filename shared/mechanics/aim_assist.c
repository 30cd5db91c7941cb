// Rays find what is broad, but a pole slips between any number of them. If the aim misses a thing, the point
// of it that is nearest to the aim lies on one of its edges. So every edge in the cone is asked for that
// point, and a ray then says whether it can be seen.
#include "mechanics/aim_assist.h"

// A ray is aimed this much of the way from an edge to the middle of its face, so that it cannot miss.
#define INSET_SHARE 1e-4
#define RANGE_MARGIN 0.002

enum {
    RINGS = 3,
    RAYS_PER_RING = 8,
    // Along an edge whose best point is hidden.
    EDGE_SAMPLES = 8,
    // Bounds the work when much detail is hidden behind what cannot be hooked.
    RAYS_MAX = 8192,
};

typedef struct {
    const Scenery *scenery;
    Vec3 eye, forward;
    double range;
    double cosine; // of the best angle so far, or of the cone
    uint32_t rays;
    Contact *best;
    const Aabb *box;
} Search;

bool surface_is_hookable(const World *world, EntityId body, uint32_t surface) {
    const Entity *entity = world_find(world, body);
    if (entity) return entity_traits(world, entity) & (TRAIT_HOOKABLE | TRAIT_TOWABLE);
    return !(surface & SURFACE_UNHOOKABLE);
}

static bool try_ray(Search *search, Vec3 direction) {
    Ray ray = {search->eye, vec3_add_scaled(search->eye, direction, search->range), 0};
    Contact contact;
    search->rays++;
    if (!scenery_cast_ray(search->scenery, ray, &contact) ||
        !surface_is_hookable(search->scenery->world, contact.body, contact.surface))
        return false;
    *search->best = contact;
    search->cosine = vec3_dot(direction, search->forward);
    return true;
}

// Rings of growing width, each starting at the top, where anchors are. They find what has no edge in the
// cone, such as a wall at the limit of the range, and they narrow the search.
static void try_rings(Search *search, Aim aim, double cone) {
    Vec3 right = vec3_turn(vec3(1, 0, 0), sincos_degrees(aim.yaw / (double)AIM_STEPS));
    Vec3 up = vec3_cross(right, search->forward);
    for (int ray = 0; ray < RINGS * RAYS_PER_RING; ray++) {
        int ring = 1 + ray / RAYS_PER_RING, place = ray % RAYS_PER_RING;
        int eighths = place % 2 ? (place + 1) / 2 : -place / 2;
        SinCos around = sincos_degrees(eighths * (360.0 / RAYS_PER_RING)),
               off = sincos_degrees(cone * ring / RINGS);
        Vec3 sideways = vec3_add_scaled(vec3_scale(up, around.cos), right, around.sin);
        if (try_ray(search, vec3_add_scaled(vec3_scale(search->forward, off.cos), sideways, off.sin))) return;
    }
}

// A line from the eye, a + t d, for t from `low` to `high`.
typedef struct {
    Vec3 a, d;
    double low, high;
} Edge;

static Vec3 edge_direction(const Edge *edge, double t) {
    return vec3_normalize(vec3_add_scaled(edge->a, edge->d, t));
}

static double edge_cosine(const Search *search, const Edge *edge, double t) {
    return vec3_dot(edge_direction(edge, t), search->forward);
}

// From a point that beats the best so far, toward one that may not, to the last that does.
static double last_better(const Search *search, const Edge *edge, double inside, double outside) {
    for (int i = 0; i < 16; i++) {
        double middle = (inside + outside) / 2;
        *(edge_cosine(search, edge, middle) > search->cosine ? &inside : &outside) = middle;
    }
    return inside;
}

static void try_edge(Search *search, Vec3 from, Vec3 to) {
    Edge edge = {vec3_sub(from, search->eye), vec3_sub(to, from)};
    double aa = vec3_dot(edge.a, edge.a), ad = vec3_dot(edge.a, edge.d), dd = vec3_dot(edge.d, edge.d);
    double reach = search->range - RANGE_MARGIN, discriminant = ad * ad - dd * (aa - reach * reach);
    if (discriminant <= 0) return;
    edge.low = max_of((-ad - sqrt(discriminant)) / dd, 0);
    edge.high = min_of((-ad + sqrt(discriminant)) / dd, 1);
    if (edge.low > edge.high) return;

    // The cosine, (fa + t fd) / |a + t d|, has one turning point. If that is no maximum, an end is.
    double fa = vec3_dot(search->forward, edge.a), fd = vec3_dot(search->forward, edge.d);
    double bend = fa * dd - fd * ad;
    double t = bend > 0 ? clamp((fd * aa - fa * ad) / bend, edge.low, edge.high)
               : edge_cosine(search, &edge, edge.low) > edge_cosine(search, &edge, edge.high) ? edge.low
                                                                                              : edge.high;
    if (edge_cosine(search, &edge, t) <= search->cosine || try_ray(search, edge_direction(&edge, t))) return;

    const double ends[] = {last_better(search, &edge, t, edge.low), last_better(search, &edge, t, edge.high)};
    for (int i = 0; i < 2 * EDGE_SAMPLES; i++) {
        double sample = lerp(t, ends[i % 2], (double)(1 + (i >> 1)) / EDGE_SAMPLES);
        if (sample != t && edge_cosine(search, &edge, sample) > search->cosine)
            try_ray(search, edge_direction(&edge, sample));
    }
}

// A quick test that errs toward yes.
static bool may_be_in_cone(const Search *search, const Aabb *bounds) {
    Vec3 centre = vec3_sub(aabb_centre(*bounds), search->eye);
    double along = vec3_dot(centre, search->forward),
           aside = vec3_length(vec3_reject(centre, search->forward));
    double sine = sqrt(max_of(1 - search->cosine * search->cosine, 0));
    return aside * search->cosine - along * sine <= vec3_length(aabb_half_size(*bounds));
}

static void try_triangle(void *context, const Triangle *triangle) {
    Search *search = context;
    if (search->rays >= RAYS_MAX || !may_be_in_cone(search, &triangle->bounds) ||
        !surface_is_hookable(search->scenery->world, triangle->body, triangle->surface))
        return;
    Vec3 corners[] = {triangle->a, triangle->b, triangle->c};
    Vec3 centre = vec3_scale(vec3_add(vec3_add(triangle->a, triangle->b), triangle->c), 1.0 / 3);
    for (int i = 0; i < 3; i++)
        corners[i] = vec3_lerp(corners[i], centre, INSET_SHARE);
    for (int i = 0; i < 3; i++)
        try_edge(search, corners[i], corners[(i + 1) % 3]);
}

static void try_collider(void *context, const Collider *collider) {
    const Search *search = context;
    collider_visit(collider, search->box, try_triangle, context);
}

bool aim_assist(const Scenery *scenery, Vec3 eye, Aim aim, double cone, double range, Contact *found) {
    *found = CONTACT_NONE;
    Search search = {scenery, eye, aim_direction(aim), range, sincos_degrees(cone).cos, 0, found};
    if (try_ray(&search, search.forward) || cone <= 0) return contact_found(found);
    try_rings(&search, aim, cone);

    // The cone's cap lies within its own width of the rim's centre.
    double width = range * sqrt(max_of(1 - search.cosine * search.cosine, 0));
    Aabb box = aabb_include(
        aabb_around(vec3_add_scaled(eye, search.forward, range * search.cosine), vec3_splat(width)), eye);
    search.box = &box;
    scenery_visit(scenery, &box, try_collider, &search);
    return contact_found(found);
}
