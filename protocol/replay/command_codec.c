#include "replay/command_codec.h"

#include "exact_state.h"
#include "handshake.h"

static double serialize_real(Stream *stream, double value, double limit) {
    value = stream_real(stream, value);
    stream_require(stream, fabs(value) <= limit);
    return value;
}

static Vec3 serialize_vector(Stream *stream, Vec3 vector, double limit) {
    vector.x = serialize_real(stream, vector.x, limit);
    vector.y = serialize_real(stream, vector.y, limit);
    vector.z = serialize_real(stream, vector.z, limit);
    return vector;
}

static void serialize_placement(Stream *stream, Placement *placement) {
    stream_text(stream, placement->kind, KIND_NAME_MAX);
    stream_text(stream, placement->sort, KIND_NAME_MAX);
    placement->position = serialize_vector(stream, placement->position, WORLD_LIMIT);
    placement->yaw = serialize_real(stream, placement->yaw, 360);
    placement->size = serialize_vector(stream, placement->size, BODY_SIZE_MAX);
}

static void serialize_order(Stream *stream, Order *order) {
    order->verb = stream_small(stream, order->verb, 2);
    order->target = stream_small(stream, order->target, 2);
    order->other = stream_u32(stream, order->other);
    order->vector = serialize_vector(stream, order->vector, FIELD_REAL_MAX);
    order->number = serialize_real(stream, order->number, FIELD_REAL_MAX);
}

void command_serialize(Stream *stream, const Ruleset *ruleset, Command *command) {
    command->type = stream_small(stream, command->type, 3);
    command->subject = stream_u32(stream, command->subject);
    switch (command->type) {
    case COMMAND_SET_TUNING:
        if (command->tuning) tuning_serialize(stream, ruleset, command->tuning);
        break;
    case COMMAND_TUNE_PLAYER: player_tuning_serialize(stream, ruleset, &command->player_tuning); break;
    case COMMAND_PLACE:
    case COMMAND_TELEPORT: serialize_placement(stream, &command->placement); break;
    case COMMAND_PUSH: command->push = serialize_vector(stream, command->push, PUSH_SPEED_MAX); break;
    case COMMAND_HURT:
        command->hurt.attacker = stream_u32(stream, command->hurt.attacker);
        command->hurt.damage = serialize_real(stream, command->hurt.damage, DAMAGE_MAX);
        stream_text(stream, command->hurt.weapon, EVENT_NAME_MAX);
        break;
    case COMMAND_ORDER:
        command->mechanic = stream_count(stream, command->mechanic, MECHANICS_MAX);
        serialize_order(stream, &command->order);
        break;
    case COMMAND_VERDICT:
        command->verdict.wound = stream_small(stream, command->verdict.wound, 2);
        command->verdict.damage = serialize_real(stream, command->verdict.damage, DAMAGE_MAX);
        break;
    case COMMAND_SET_FIELD:
        command->field.index = stream_count(stream, command->field.index, LAYOUT_FIELDS_MAX);
        for (int i = 0; i < COMMAND_VALUES_MAX; i++)
            command->field.values[i] = stream_real(stream, command->field.values[i]);
        break;
    default: break;
    }
}
