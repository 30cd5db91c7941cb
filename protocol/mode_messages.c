#include "mode_messages.h"

void mode_message_serialize(Stream *stream, ModeMessage *message) {
    message_type_serialize(stream, MESSAGE_MODE);
    plain_text_serialize(stream, message->name, MODE_NAME_MAX);
    plain_text_serialize(stream, message->text, MODE_TEXT_MAX);
}

static double serialize_finite(Stream *stream, double number) {
    number = stream_bool(stream, number != 0) ? stream_real(stream, number) : 0;
    stream_require(stream, isfinite(number));
    return number;
}

// Every type has every part, so that a client can pass over a type that it does not know.
void value_serialize(Stream *stream, Value *value) {
    value->owner = stream_small(stream, value->owner, 19);
    value->place = stream_count(stream, value->place, UINT8_MAX);
    value->type = stream_count(stream, value->type, UINT8_MAX);
    plain_text_serialize(stream, value->name, MODE_NAME_MAX);
    plain_text_serialize(stream, value->text, VALUE_TEXT_MAX);
    value->number = serialize_finite(stream, value->number);
    value->point.x = serialize_finite(stream, value->point.x);
    value->point.y = serialize_finite(stream, value->point.y);
    value->point.z = serialize_finite(stream, value->point.z);
}
