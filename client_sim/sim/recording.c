#include "sim/recording.h"

#include <stdlib.h>
#include <string.h>

#include "mechanics/aircraft.h"
#include "mechanics/boomerang.h"
#include "world/frame.h"

enum { SAMPLES_MIN = 16, SAMPLES_PER_KIND = 100000, ROPE_SKETCHES_PER_RUN = 40 };

Recording *recording_create(void) {
    return calloc(1, sizeof(Recording));
}

void recording_destroy(Recording *recording) {
    for (uint32_t i = 0; recording && i < recording->track_count; i++)
        free(recording->tracks[i].samples);
    free(recording);
}

static Track *track_for(Recording *recording, const World *world, const Entity *entity) {
    uint32_t kind = id_kind(entity->id), *number = &recording->track_of[kind][id_index(entity->id)];
    if (*number && recording->tracks[*number - 1].id == entity->id) return &recording->tracks[*number - 1];
    // Even, so that thinning keeps the samples evenly spaced.
    uint32_t capacity =
        (uint32_t)clamp((double)SAMPLES_PER_KIND / world->pools[kind].capacity, SAMPLES_MIN, SAMPLES_MAX) /
        2 * 2;
    Sample *samples = recording->track_count < TRACKS_MAX ? calloc(capacity + 1, sizeof *samples) : NULL;
    if (!samples) return NULL;
    *number = ++recording->track_count;
    Track *track = &recording->tracks[*number - 1];
    *track = (Track){
        .id = entity->id, .samples = samples, .capacity = capacity, .stride = 1, .bounds = AABB_EMPTY};
    track->first_pose = entity_pose(world->level, entity, world_moment(world, 0));
    track->half_size = entity->half_size;
    return track;
}

static void add_sample(Track *track, Sample sample) {
    if (track->ticks > track->capacity * track->stride) {
        for (uint32_t i = 1; i <= track->capacity / 2; i++)
            track->samples[i] = track->samples[2 * i];
        track->stride *= 2;
    }
    // A sample between two strides holds the next one's place until it is overwritten.
    uint32_t place = (track->ticks++ + track->stride - 1) / track->stride;
    track->samples[place] = sample;
    track->count = place + 1;
    track->bounds = aabb_include(track->bounds, sample.position);
}

static void add_entity(Recording *recording, const Playback *playback, const Entity *entity) {
    const World *world = playback->world;
    Track *track = track_for(recording, world, entity);
    recording->incomplete |= !track;
    if (!track) return;
    track->last_pose = entity_pose(world->level, entity, world_moment(world, 0));
    double speed = vec3_length(entity_velocity(world->level, entity, world_moment(world, 0)));
    add_sample(track, (Sample){track->last_pose.position, playback->ticks_done * world->dt, speed});
}

// A bullet is gone on the tick of its hit, so its path is taken the rest of the way.
static void finish_bullet(Recording *recording, const Playback *playback, const Event *hit) {
    uint32_t number = recording->track_of[KIND_BULLET][id_index((EntityId)hit->value)];
    Track *track = number ? &recording->tracks[number - 1] : NULL;
    if (!track || track->id != (EntityId)hit->value) return;
    add_sample(track, (Sample){hit->point, playback->ticks_done * playback->world->dt,
                               track->samples[track->count - 1].speed});
}

static void add_ropes(Recording *recording, const Playback *playback, uint32_t index) {
    const World *world = playback->world;
    const Player *player = playback_player(playback, index);
    bool due = playback->ticks_done % (playback->scenario->ticks / ROPE_SKETCHES_PER_RUN + 1) == 0;
    for (uint32_t hand = 0; hand < HANDS; hand++) {
        const Rope *rope = &player_ropes(world, player)[hand];
        bool fresh = playback->inputs[index].pressed & hand_button(hand);
        RopeLine line;
        if (!rope->attached || !(due || fresh) || !rope_line(world, rope, &line)) continue;
        recording->incomplete |= recording->rope_count == ROPE_SKETCHES_MAX;
        if (recording->rope_count == ROPE_SKETCHES_MAX) return;
        RopeSketch *sketch = &recording->ropes[recording->rope_count++];
        *sketch = (RopeSketch){.player = index, .count = line.count + 1};
        memcpy(sketch->points, line.points, line.count * sizeof(Vec3));
        sketch->points[line.count] = entity_position(world->level, &player->entity, world_moment(world, 0));
    }
}

static bool is_impact(const Event *event) {
    return event->type == &EVENT_BULLET_HIT || event->type == &EVENT_BOOMERANG_HIT ||
           event->type == &EVENT_BOOMERANG_BOUNCED || event->type == &EVENT_AIRCRAFT_DESTROYED;
}

void recording_add(Recording *recording, const Playback *playback) {
    const World *world = playback->world;
    for (uint32_t kind = 0; kind < world->kind_count; kind++) {
        FOR_EACH_ENTITY (entity, world, kind) {
            Entity now = playback_entity(playback, entity);
            add_entity(recording, playback, &now);
        }
    }
    for (uint32_t i = 0; i < playback->scenario->player_count; i++)
        add_ropes(recording, playback, i);
    for (uint32_t i = 0; i < world->event_count; i++) {
        if (!is_impact(&world->events[i])) continue;
        if (world->events[i].type == &EVENT_BULLET_HIT) finish_bullet(recording, playback, &world->events[i]);
        recording->incomplete |= recording->hit_count == MARKS_MAX;
        if (recording->hit_count < MARKS_MAX)
            recording->hits[recording->hit_count++] = world->events[i].point;
    }
}
