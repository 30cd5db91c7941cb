#include "record/inspect/difference.h"

#include "base/text.h"

static void name_field(Difference *difference, const World *world, uint32_t kind, const char *field) {
    const char *kind_name = world->pools[kind].kind->name;
    if (!difference->field[0])
        text_append(difference->field, sizeof difference->field, "%s.%s", kind_name, field);
    else
        text_append(difference->detail, sizeof difference->detail, "%s%s.%s",
                    difference->detail[0] ? ", " : "so do ", kind_name, field);
}

bool difference_from_digest(const World *world, const Digest *recorded, Difference *difference) {
    Digest ours;
    digest_take(&ours, world, NULL);
    *difference = (Difference){0};
    for (uint32_t kind = 0; kind < world->kind_count; kind++) {
        const Layout *layout = world->pools[kind].layout;
        if (!world->pools[kind].kind) continue;
        // With other entities, every field's hash is another.
        if (ours.ids[kind] != recorded->ids[kind]) name_field(difference, world, kind, "alive");
        for (uint32_t i = 0; i < layout->count && ours.ids[kind] == recorded->ids[kind]; i++)
            if (ours.fields[kind][i] != recorded->fields[kind][i])
                name_field(difference, world, kind, layout->fields[i].name);
    }
    if (ours.sum == recorded->sum && ours.weighted_sum == recorded->weighted_sum) return difference->field[0];
    if (!difference->field[0]) text_append(difference->field, sizeof difference->field, "the state's hash");
    difference->entity = digest_culprit(world, &ours, recorded);
    return true;
}

static void quote_values(Difference *difference, const Field *field, const Entity *ours,
                         const Entity *theirs) {
    for (uint32_t i = 0; i < field_value_count(field); i++) {
        double simulated = field_value(field, ours, i), recorded = field_value(field, theirs, i);
        if (simulated == recorded) continue;
        text_append(difference->detail, sizeof difference->detail, "recorded %.17g, simulated %.17g",
                    recorded, simulated);
        return;
    }
}

bool difference_from_keyframe(const World *world, const World *recorded, Difference *difference) {
    *difference = (Difference){0};
    for (uint32_t kind = 0; kind < world->kind_count; kind++) {
        for (uint32_t index = 0; index < world->pools[kind].capacity; index++) {
            const Entity *ours = world_slot(world, kind, index), *theirs = world_slot(recorded, kind, index);
            bool same_occupant = ours->id == theirs->id && ours->alive == theirs->alive;
            const Field *field = same_occupant && ours->alive
                                     ? layout_first_difference(world->pools[kind].layout, ours, theirs)
                                     : NULL;
            if (same_occupant && !field) continue;
            name_field(difference, world, kind, field ? field->name : "alive");
            if (field) quote_values(difference, field, ours, theirs);
            difference->entity = ours->alive ? ours : NULL;
            return true;
        }
    }
    return false;
}
