#include "replay/digest.h"

#include "math/hash.h"

enum { SHORT_HASH_BITS = 12 };

static uint32_t weight_of(EntityId id) {
    return entity_id(id_kind(id), id_index(id), 0);
}

static uint16_t shorten(uint64_t hash) {
    return (uint16_t)(hash >> (64 - SHORT_HASH_BITS));
}

static void add_entity(Tally *tally, const Layout *layout, const Entity *entity) {
    uint64_t seed = hash_word(HASH_START, entity->id), whole = seed;
    tally->ids += seed;
    for (uint32_t i = 0; i < layout->count; i++) {
        // Mixed once more, since a change in a word's top bit, such as a sign, has not yet spread.
        uint64_t hash = hash_word(field_hash(&layout->fields[i], entity, seed), i);
        tally->fields[i] += hash;
        whole += hash;
    }
    tally->sum += (uint32_t)whole;
    tally->weighted_sum += (uint32_t)whole * weight_of(entity->id);
}

static void tally_resting(Tally *resting, const World *world, uint32_t kind) {
    const Pool *pool = &world->pools[kind];
    if (resting->changes == pool->activity->changes) return;
    *resting = (Tally){pool->activity->changes};
    FOR_EACH_ENTITY (entity, world, kind)
        if (!activity_has(pool->activity, id_index(entity->id))) add_entity(resting, pool->layout, entity);
}

static void take_kind(Digest *digest, const World *world, uint32_t kind, Tally *resting) {
    const Layout *layout = world->pools[kind].layout;
    Tally tally = {0};
    if (resting && world->pools[kind].activity) {
        tally_resting(resting, world, kind);
        tally = *resting;
        FOR_EACH_ACTIVE (entity, world, kind)
            add_entity(&tally, layout, entity);
    } else {
        FOR_EACH_ENTITY (entity, world, kind)
            add_entity(&tally, layout, entity);
    }
    digest->sum += tally.sum;
    digest->weighted_sum += tally.weighted_sum;
    digest->ids[kind] = shorten(tally.ids);
    for (uint32_t i = 0; i < layout->count; i++)
        digest->fields[kind][i] = shorten(tally.fields[i]);
}

void digest_take(Digest *digest, const World *world, Tally *resting) {
    *digest = (Digest){0};
    for (uint32_t kind = 0; kind < world->kind_count; kind++)
        take_kind(digest, world, kind, resting ? &resting[kind] : NULL);
}

static uint16_t serialize_short(Stream *stream, uint16_t hash, uint16_t before) {
    return stream_bool(stream, hash != before) ? (uint16_t)stream_bits(stream, hash, SHORT_HASH_BITS)
                                               : before;
}

void digest_serialize(Stream *stream, const World *world, Digest *digest, Digest *before) {
    digest->sum = stream_u32(stream, digest->sum);
    digest->weighted_sum = stream_u32(stream, digest->weighted_sum);
    for (uint32_t kind = 0; kind < world->kind_count; kind++) {
        digest->ids[kind] = serialize_short(stream, digest->ids[kind], before->ids[kind]);
        for (uint32_t i = 0; i < world->pools[kind].layout->count; i++)
            digest->fields[kind][i] =
                serialize_short(stream, digest->fields[kind][i], before->fields[kind][i]);
    }
    *before = *digest;
}

const Entity *digest_culprit(const World *world, const Digest *a, const Digest *b) {
    const Entity *culprit = NULL;
    for (uint32_t kind = 0; kind < world->kind_count; kind++) {
        FOR_EACH_ENTITY (entity, world, kind) {
            if ((a->sum - b->sum) * weight_of(entity->id) != a->weighted_sum - b->weighted_sum) continue;
            if (culprit) return NULL;
            culprit = entity;
        }
    }
    return culprit;
}
