#include "movement/ground.h"

// How steeply the steepest ground falls, per metre along.
#define GROUND_SLOPE_MAX 1.52
#define STEP_TOLERANCE 0.005

const Contact *slide_ground(const Slide *slide) {
    const Contact *best = NULL;
    for (const Contact *contact = slide->contacts; contact < slide->contacts + slide->count; contact++)
        if (normal_is_ground(contact->normal) && (!best || contact->normal.y > best->normal.y))
            best = contact;
    return best;
}

// A round foot meets the edge of a stair at a steep angle, so there the tread's own normal decides.
static bool supports(const Mover *mover, Vec3 position, const Contact *contact) {
    if (normal_is_ground(contact->normal)) return true;
    if (contact->normal.y < 0.02 || vec3_dot(contact->normal, contact->face_normal) > 1 - 1e-9) return false;
    if (normal_is_ground(contact->face_normal)) return true;
    // The riser may have reported the edge that it shares with the tread: feel just beyond it.
    Vec3 beyond =
        vec3_add_scaled(contact->point, vec3_normalize(vec3_flat(vec3_sub(contact->point, position))), 0.01);
    Shape probe = shape_sphere(0.001);
    Contact tread = CONTACT_NONE;
    ShapeQuery query = {&probe, vec3_add_scaled(beyond, VEC3_UP, 0.02), vec3(0, -0.04, 0), 0, &tread, false};
    Aabb bounds = shape_query_bounds(&query);
    mover->visit_source(mover->source, &bounds, shape_query_sweep, &query);
    return query.improved && normal_is_ground(tread.normal);
}

// Lowers the capsule by up to `depth`, if that puts it on the ground.
static bool land(const Mover *mover, Vec3 *position, double depth, Contact *ground) {
    if (!mover_sweep(mover, *position, vec3(0, -depth, 0), ground)) return false;
    Vec3 touching = vec3_add_scaled(*position, VEC3_UP, -depth * ground->fraction);
    if (!supports(mover, touching, ground)) {
        // At the foot of a steep slope, the slope and the floor are equally near.
        Slide slide;
        mover_slide(mover, touching, vec3(0, -4 * MOVER_SKIN, 0), SLIDE_FREE, &slide);
        if (!slide_ground(&slide)) return false;
        *ground = *slide_ground(&slide);
        *position = slide.position;
        return true;
    }
    double back_off = (MOVER_SKIN - ground->gap) / max_of(ground->normal.y, GROUND_NORMAL_Y);
    // Only where the sweep has been is the way back known to be clear.
    position->y = min_of(touching.y + back_off, position->y);
    return true;
}

static bool met_a_wall(const Slide *slide) {
    for (uint32_t i = 0; i < slide->count; i++)
        if (!normal_is_ground(slide->contacts[i].normal)) return true;
    return false;
}

// Up, forward, down. The step is measured between the points stood on, not between the capsule's heights.
static bool step_up(const Motion *motion, Vec3 delta, Vec3 normal, Slide *slide, Contact *ground) {
    const Mover *mover = &motion->mover;
    const Shape *shape = &mover->shape;
    double height = motion->world->tuning.walk.step_height;
    double stood_on = motion->position.y - shape->half_segment - (shape->radius + MOVER_SKIN) * normal.y;
    double rise = height + MOVER_SKIN;
    Contact ceiling;
    if (mover_sweep(mover, motion->position, vec3(0, rise, 0), &ceiling)) rise *= ceiling.fraction;
    mover_slide(mover, vec3_add_scaled(motion->position, VEC3_UP, rise), vec3_flat(delta), SLIDE_WALKING,
                slide);
    return land(mover, &slide->position, rise + height, ground) &&
           ground->point.y - stood_on <= height + max_of(delta.y, 0) + STEP_TOLERANCE;
}

bool ground_move(Motion *motion, Vec3 delta, Vec3 normal, Contact *ground) {
    double step_height = motion->world->tuning.walk.step_height;
    // Following the slope keeps the heading; sliding onto it would bend it.
    delta.y = normal_is_ground(normal) ? -(normal.x * delta.x + normal.z * delta.z) / normal.y : 0;
    Slide level, stepped;
    mover_slide(&motion->mover, motion->position, delta, SLIDE_WALKING, &level);

    Vec3 heading = vec3_normalize(vec3_flat(delta));
    if (step_height > 0 && met_a_wall(&level) && step_up(motion, delta, normal, &stepped, ground) &&
        vec3_dot(vec3_sub(stepped.position, level.position), heading) > 1e-5) {
        motion->position = stepped.position;
        motion_clip(motion, &stepped, SLIDE_WALKING);
        return true;
    }
    motion->position = level.position;
    motion_clip(motion, &level, SLIDE_WALKING);
    double run = min_of(vec3_length(vec3_flat(delta)), motion->world->tuning.walk.speed * motion->world->dt);
    double drop = max_of(step_height, run * GROUND_SLOPE_MAX) + clamp(delta.y, 0, run * GROUND_SLOPE_MAX);
    return land(&motion->mover, &motion->position, drop + 2 * MOVER_SKIN, ground);
}
