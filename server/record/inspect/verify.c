#include "record/inspect/verify.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/text.h"
#include "level_codec.h"
#include "record/inspect/difference.h"
#include "replay/command_codec.h"
#include "replay/keyframe.h"
#include "replay/step_inputs.h"
#include "simulation/simulation.h"
#include "talk.h"

typedef struct {
    const Replay *replay;
    const Schema *schema;
    Verification *result;
    Level *level;
    World *world, *keyframe;
    bool has_state;
    History history;
    Input *inputs, *inputs_before;
    Digest digest_before;
    uint64_t compared_tick;
    ReplayCursor cursor, verdicts; // the second is past those of this step that have been used
} Verifier;

// For `return CONCLUDE(...)`: false stops the run.
#define CONCLUDE(verifier, outcome, ...)                                                                     \
    ((verifier)->result->verdict = (outcome), FAIL(&(verifier)->result->account, __VA_ARGS__))

static bool damaged(Verifier *verifier, const char *part) {
    return CONCLUDE(verifier, VERDICT_UNREADABLE, "it is damaged: %s at tick %" PRIu64, part,
                    verifier->result->tick);
}

static void describe_entity(const Verifier *verifier, const Entity *entity, char *text, size_t size) {
    text_append(text, size, " in %s %u", world_kind_of(verifier->world, entity)->name, id_index(entity->id));
    ReplayCursor cursor = verifier->replay->start;
    for (ReplayRecord record; replay_next(&cursor, &record);) {
        if (record.type != REPLAY_ROSTER) continue;
        Roster roster = {0};
        roster_serialize(&record.body, &roster);
        for (const RosterEntry *entry = roster.entries; entry < roster.entries + roster.count; entry++) {
            if (entry->player != entity->id || !entry->name[0]) continue;
            text_append(text, size, " \"%s\"", entry->name);
            return;
        }
    }
}

static bool differs(Verifier *verifier, const Difference *difference) {
    Verification *result = verifier->result;
    char place[128] = "";
    if (difference->entity) describe_entity(verifier, difference->entity, place, sizeof place);
    text_append(result->field, sizeof result->field, "%s", difference->field);
    return CONCLUDE(verifier, VERDICT_DIFFERS, "tick %" PRIu64 " (%.2f s in): %s differs%s%s%s", result->tick,
                    replay_seconds_at(verifier->replay, result->tick), difference->field, place,
                    difference->detail[0] ? "; " : "", difference->detail);
}

static bool has_our_fields(const Schema *schema, const World *world) {
    if (schema->kind_count != world->ruleset->kind_count) return false;
    for (uint32_t kind = 0; kind < schema->kind_count; kind++) {
        const Layout *layout = world->pools[kind].layout;
        if (schema->kinds[kind].field_count != layout->count) return false;
        for (uint32_t i = 0; i < layout->count; i++)
            if (schema->kinds[kind].fields[i].offset != layout->fields[i].offset) return false;
    }
    return true;
}

static bool prepare(Verifier *verifier) {
    const ReplaySetup *setup = &verifier->replay->setup;
    if (setup->simulation_version != SIMULATION_VERSION)
        return CONCLUDE(
            verifier, VERDICT_OTHER_SIMULATION,
            "it has simulation version %u, and this release has %d. It still plays; release %s verifies it",
            setup->simulation_version, SIMULATION_VERSION, setup->release);
    const char *problem = NULL;
    verifier->level = level_decode(verifier->replay->level, verifier->replay->level_size, &problem);
    if (!verifier->level)
        return CONCLUDE(verifier, VERDICT_UNREADABLE, "its level cannot be used: %s", problem);

    WorldOptions options = {verifier->level, &setup->tuning, setup->tick_rate,
                            .first_tick = setup->first_tick};
    uint32_t players = verifier->schema->kinds[KIND_PLAYER].capacity;
    verifier->world = schema_mirror(verifier->schema, options);
    verifier->keyframe = schema_mirror(verifier->schema, options);
    verifier->inputs = calloc(players + 1, sizeof(Input));
    verifier->inputs_before = calloc(players + 1, sizeof(Input));
    if (!verifier->world || !verifier->keyframe || !verifier->inputs || !verifier->inputs_before)
        return CONCLUDE(verifier, VERDICT_UNREADABLE, "out of memory");
    return has_our_fields(verifier->schema, verifier->world) ||
           CONCLUDE(verifier, VERDICT_OTHER_SIMULATION,
                    "it was recorded by a build whose entities have other fields. It still plays; that build "
                    "verifies it");
}

static bool take_keyframe(Verifier *verifier, Stream *body) {
    bool first = !verifier->has_state;
    verifier->has_state = true;
    keyframe_serialize(body, verifier->schema, first ? verifier->world : verifier->keyframe);
    if (body->failed) return damaged(verifier, "a keyframe is malformed");
    Difference difference;
    return first || !difference_from_keyframe(verifier->world, verifier->keyframe, &difference) ||
           differs(verifier, &difference);
}

static bool take_history(Verifier *verifier, Stream *body) {
    if (!verifier->has_state || verifier->history.slots)
        return damaged(verifier, "a history is out of place");
    history_serialize(body, verifier->schema, verifier->world, &verifier->history);
    return !body->failed || damaged(verifier, "the history is malformed");
}

static bool take_command(Verifier *verifier, Stream *body) {
    Tuning tuning;
    Command command = {.tuning = &tuning};
    command_serialize(body, verifier->world->ruleset, &command);
    if (body->failed) return damaged(verifier, "a command is malformed");
    if (command.type >= COMMAND_TYPES)
        return CONCLUDE(
            verifier, VERDICT_OTHER_SIMULATION,
            "it has a command that this release does not know. It still plays; release %s verifies it",
            verifier->replay->setup.release);
    return command_apply(verifier->world, &command) ||
           differs(verifier, &(Difference){"player.alive", "a recorded command does not fit"});
}

// The verdicts of a step come before it, in order.
static double judge(void *context, const Player *victim, const Wound *wound) {
    Verifier *verifier = context;
    ReplayCursor next = verifier->verdicts;
    for (ReplayRecord record; replay_next(&next, &record) && record.type != REPLAY_STEP;
         verifier->verdicts = next) {
        Command command = {0};
        if (record.type == REPLAY_COMMAND)
            command_serialize(&record.body, verifier->world->ruleset, &command);
        if (command.type != COMMAND_VERDICT || command.verdict.wound < verifier->world->wound_count) continue;
        bool fits =
            command.verdict.wound == verifier->world->wound_count && command.subject == victim->entity.id;
        return fits ? command.verdict.damage : wound->damage;
    }
    return wound->damage;
}

static bool take_step(Verifier *verifier, Stream *body) {
    World *world = verifier->world;
    if (!verifier->history.slots) return damaged(verifier, "the first state is missing");
    if (verifier->compared_tick != world->tick) return damaged(verifier, "the hash before is missing");
    step_inputs_serialize(body, world, verifier->inputs, verifier->inputs_before);
    if (body->failed) return damaged(verifier, "the inputs are malformed");
    world->judge = (Judge){judge, verifier};
    world_step(world, verifier->inputs);
    verifier->verdicts = verifier->cursor;
    history_record(&verifier->history);
    return true;
}

static bool take_digest(Verifier *verifier, Stream *body) {
    Digest recorded = {0};
    digest_serialize(body, verifier->world, &recorded, &verifier->digest_before);
    if (body->failed) return damaged(verifier, "a hash is malformed");
    verifier->compared_tick = verifier->world->tick;
    Difference difference;
    return !difference_from_digest(verifier->world, &recorded, &difference) || differs(verifier, &difference);
}

static bool take(Verifier *verifier, ReplayRecord *record) {
    switch (record->type) {
    case REPLAY_KEYFRAME: return take_keyframe(verifier, &record->body);
    case REPLAY_HISTORY: return take_history(verifier, &record->body);
    case REPLAY_COMMAND: return take_command(verifier, &record->body);
    case REPLAY_STEP: return take_step(verifier, &record->body);
    case REPLAY_DIGEST: return take_digest(verifier, &record->body);
    default: return true;
    }
}

static bool run(Verifier *verifier) {
    const Replay *replay = verifier->replay;
    verifier->cursor = verifier->verdicts = replay->start;
    for (ReplayRecord record; replay_next(&verifier->cursor, &record);) {
        verifier->result->tick = verifier->cursor.tick;
        if (!take(verifier, &record)) return false;
    }
    uint64_t last = verifier->result->tick = verifier->compared_tick;
    if (!last) return CONCLUDE(verifier, VERDICT_UNREADABLE, "it ends before the match begins");
    return CONCLUDE(verifier, VERDICT_SAME,
                    "ticks %" PRIu64 " to %" PRIu64 " (%.1f s) simulate as recorded%s",
                    replay->setup.first_tick, last, replay_seconds_at(replay, last),
                    replay->finished ? "" : "; the file is still being written, or was cut short");
}

void replay_verify(const Replay *replay, const Schema *schema, Verification *result) {
    *result = (Verification){.tick = replay->setup.first_tick};
    Verifier verifier = {replay, schema, result};
    if (prepare(&verifier)) run(&verifier);
    history_free(&verifier.history);
    free(verifier.inputs);
    free(verifier.inputs_before);
    world_destroy(verifier.world);
    world_destroy(verifier.keyframe);
    level_destroy(verifier.level);
}
