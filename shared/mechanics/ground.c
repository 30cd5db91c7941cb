#include "mechanics/ground.h"

#include "movement/momentum.h"

#define STEP_TOLERANCE 0.005
// A longer move is made in parts, so that steps and stairs are the same at every speed and tick rate.
#define STRIDE_MAX 0.2

// A skid keeps to ground that falls away this much faster than gravity would take it, in m/s a tick.
#define SKID_HOLD 0.1

enum { STRIDES_MAX = 1024 };

const Contact *slide_ground(const Mover *mover, const Slide *slide) {
    const Contact *best = NULL;
    for (const Contact *contact = slide->contacts; contact < slide->contacts + slide->count; contact++)
        if (normal_is_ground(mover, contact->normal) && (!best || contact->normal.y > best->normal.y))
            best = contact;
    return best;
}

// The round foot meets an edge at any angle, but a stair is no slope. So at an edge it is the gentler of the
// contact and the face, and level unless they lean the same way.
Vec3 ground_slope(const Mover *mover, const Contact *ground) {
    Vec3 contact = ground->normal, face = ground->face_normal;
    if (contact.x * face.x + contact.z * face.z <= 0 || !normal_is_ground(mover, face)) return VEC3_ZERO;
    Vec3 gentler = contact.y > face.y ? contact : face;
    return vec3_scale(vec3_flat(gentler), -1 / gentler.y);
}

static bool ground_below(const Mover *mover, Vec3 from, double depth) {
    Contact contact;
    return mover_probe(mover, from, vec3(0, -depth, 0), &contact) && normal_is_ground(mover, contact.normal);
}

// Here and below, `height` is that of the tallest step. Whether an edge has ground no more than a step below
// it, at its foot or under the capsule.
static bool is_stair(const Motion *motion, double height, Vec3 position, Vec3 edge) {
    double depth = height + STEP_TOLERANCE;
    Vec3 toward = vec3_flat(vec3_sub(position, edge));
    return ground_below(&motion->mover, vec3_add(edge, vec3_limit(toward, 0.02)), depth) ||
           ground_below(&motion->mover, vec3_add(edge, toward), depth);
}

// A round foot meets the edge of a stair at a steep angle, so there the tread's own normal decides.
static bool supports(const Motion *motion, double height, Vec3 position, const Contact *contact) {
    if (normal_is_ground(&motion->mover, contact->normal)) return true;
    if (contact->normal.y < 0.02 || vec3_dot(contact->normal, contact->face_normal) > 1 - 1e-9) return false;
    // The riser may have reported the edge that it shares with the tread: feel just beyond it.
    Vec3 beyond = vec3_add_scaled(contact->point, vec3_normalize(vec3_flat(contact->normal)), -0.01);
    bool has_tread = normal_is_ground(&motion->mover, contact->face_normal) ||
                     ground_below(&motion->mover, vec3_add_scaled(beyond, VEC3_UP, 0.02), 0.04);
    return has_tread && is_stair(motion, height, position, contact->point);
}

// Lowers the capsule by up to `depth`, if that puts it on the ground.
static bool land(const Motion *motion, double height, Vec3 *position, double depth, Contact *ground) {
    const Mover *mover = &motion->mover;
    if (!mover_sweep(mover, *position, vec3(0, -depth, 0), ground)) return false;
    Vec3 touching = vec3_add_scaled(*position, VEC3_UP, -depth * ground->fraction);
    if (!supports(motion, height, touching, ground)) {
        // At the foot of a steep slope, the slope and the floor are equally near. The gentler the slope, the
        // less of a press becomes descent.
        double descent = 1 - mover->ground_normal_y * mover->ground_normal_y;
        Slide slide;
        mover_slide(mover, touching, vec3(0, -max_of(4, 2.5 / descent) * MOVER_SKIN, 0), SLIDE_FREE, &slide);
        const Contact *under = slide_ground(mover, &slide);
        if (!under) return false;
        *ground = *under;
        *position = slide.position;
        return true;
    }
    double back_off = (MOVER_SKIN - ground->gap) / max_of(ground->normal.y, mover->ground_normal_y);
    // Only where the sweep has been is the way back known to be clear.
    position->y = min_of(touching.y + back_off, position->y);
    return true;
}

// A wall that touches the capsule where stepping up would leave its side is surely no step.
static bool met_a_step(const Motion *motion, double height, const Slide *slide) {
    double too_high = motion->position.y - motion->mover.shape.half_segment + height + MOVER_SKIN;
    for (const Contact *contact = slide->contacts; contact < slide->contacts + slide->count; contact++)
        if (!normal_is_ground(&motion->mover, contact->normal) && contact->point.y < too_high)
            return height > 0;
    return false;
}

// Up, forward, down. The step is measured between the points stood on, not between the capsule's heights.
static bool step_up(const Motion *motion, double height, Vec3 delta, Vec3 normal, Slide *slide,
                    Contact *ground) {
    const Mover *mover = &motion->mover;
    const Shape *shape = &mover->shape;
    double stood_on = motion->position.y - shape->half_segment - (shape->radius + MOVER_SKIN) * normal.y;
    double rise = height + MOVER_SKIN;
    Contact ceiling;
    if (mover_sweep(mover, motion->position, vec3(0, rise, 0), &ceiling)) rise *= ceiling.fraction;
    mover_slide(mover, vec3_add_scaled(motion->position, VEC3_UP, rise), vec3_flat(delta), SLIDE_WALKING,
                slide);
    return land(motion, height, &slide->position, rise + height, ground) &&
           (ground->point.y - stood_on <= height + STEP_TOLERANCE ||
            is_stair(motion, height, slide->position, ground->point));
}

// How steeply the steepest ground falls, per metre along. Rounding up leaves a margin.
static double steepest_slope(const Mover *mover) {
    double y = mover->ground_normal_y;
    return floor(100 * sqrt(1 - y * y) / y + 1) / 100;
}

// `above` gets where it was before it came down onto the ground.
static bool stride(Motion *motion, double step_height, Vec3 delta, Vec3 normal, Contact *ground,
                   Vec3 *above) {
    double rise_max = vec3_length(delta) * steepest_slope(&motion->mover);
    Vec3 heading = vec3_normalize(delta);
    // Following the slope up keeps the heading; sliding onto it would bend it.
    if (normal_is_ground(&motion->mover, normal))
        delta.y = clamp(-vec3_dot(normal, delta) / normal.y, 0, rise_max);
    Slide level, stepped;
    mover_slide(&motion->mover, motion->position, delta, SLIDE_WALKING, &level);

    if (met_a_step(motion, step_height, &level) &&
        step_up(motion, step_height, delta, normal, &stepped, ground) &&
        vec3_dot(vec3_sub(stepped.position, level.position), heading) > 1e-5) {
        *above = motion->position = stepped.position;
        motion_clip(motion, &stepped, SLIDE_WALKING);
        return true;
    }
    double risen = max_of(level.position.y - motion->position.y, 0);
    *above = motion->position = level.position;
    motion_clip(motion, &level, SLIDE_WALKING);
    double drop = max_of(step_height, rise_max) + risen + 2 * MOVER_SKIN;
    return land(motion, step_height, &motion->position, drop, ground);
}

// A walker keeps their pace over any ground. A skid is a body that slides, and loses what runs into a rise.
static void turn_skid(Motion *motion, Vec3 slope, double walking_speed) {
    Vec3 velocity = motion->velocity, normal = vec3_normalize(vec3_sub(VEC3_UP, slope));
    double pace = min_of(vec3_length(vec3_flat(velocity)), walking_speed);
    Vec3 turned = vec3_flat(vec3_reject(velocity, normal));
    motion->velocity = vec3_length(turned) >= pace ? turned : vec3_limit(vec3_flat(velocity), pace);
}

// Without gravity for the rest of the tick, a ramp would throw higher at a lower tick rate.
static void fly_on(Motion *motion, double seconds) {
    double half_kick = motion->gravity * seconds / 2;
    motion->velocity.y -= half_kick;
    Vec3 delta = vec3_scale(motion->velocity, seconds);
    motion->velocity.y -= half_kick;
    motion_slide(motion, delta, SLIDE_WALKING);
}

bool ground_move(Motion *motion, const WalkTuning *tuning, Footing *footing, bool skidding) {
    double dt = motion->world->dt, hold = motion->gravity * dt + SKID_HOLD;
    int strides = (int)clamp(1 + vec3_length(vec3_flat(motion->velocity)) * dt / STRIDE_MAX, 1, STRIDES_MAX);
    double seconds = dt / strides;
    while (strides-- > 0) {
        Contact ground;
        Vec3 above, delta = vec3_scale(vec3_flat(motion->velocity), seconds);
        bool landed = stride(motion, tuning->step_height, delta, footing->normal, &ground, &above);
        Vec3 slope = landed ? ground_slope(&motion->mover, &ground) : VEC3_ZERO;
        motion->velocity = along_slope(motion->velocity, footing->slope);
        if (landed && skidding) {
            double falling_away = motion->velocity.y - along_slope(motion->velocity, slope).y;
            hold -= max_of(falling_away, 0);
            landed = hold >= 0;
            if (landed && falling_away != 0) turn_skid(motion, slope, tuning->speed);
        }
        if (!landed) {
            motion->position = above;
            fly_on(motion, seconds * strides);
            return false;
        }
        *footing = (Footing){ground.body, ground.normal, slope};
    }
    motion->velocity = along_slope(motion->velocity, footing->slope);
    return true;
}

bool ground_cradles(const Motion *motion) {
    const double press = 0.05;
    Slide slide;
    mover_slide(&motion->mover, motion->position, vec3(0, -press, 0), SLIDE_FREE, &slide);
    for (uint32_t i = 0; i < slide.count; i++)
        if (loose_body(motion->world, slide.contacts[i].body)) return false;
    return motion->position.y - slide.position.y < press / 4;
}
