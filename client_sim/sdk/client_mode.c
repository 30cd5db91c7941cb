// What the server's mode shows and sends, and messages to it.
#include "client_state.h"
#include "sized_struct.h"

_Static_assert(GN_VALUE_NUMBER == (int)VALUE_NUMBER && GN_VALUE_STOPWATCH == (int)VALUE_STOPWATCH,
               "types pass through unchanged");
_Static_assert(GN_MESSAGE_NAME_MAX == (int)MODE_NAME_MAX && GN_MESSAGE_TEXT_MAX == (int)MODE_TEXT_MAX,
               "the header states the limits");

static bool can_own(const Match *match, gn_id owner) {
    return !owner || (owner <= UINT32_MAX && match_roster_place(match, (EntityId)owner));
}

// A player's countdown ends as their own present reaches it.
static double number_now(const Match *match, const Value *value) {
    double seconds = (match->timeline.present - value->number) / match->welcome.tick_rate;
    if (value->type == VALUE_COUNTDOWN) return max_of(-seconds, 0);
    return value->type == VALUE_STOPWATCH ? max_of(seconds, 0) : value->number;
}

// By name, or if that is NULL by index.
static bool give_value(const Match *match, gn_id owner, const char *name, size_t index, gn_value *out) {
    if (!match || !match->values || !can_own(match, owner)) return false;
    const Value *first = &match->values[value_first_slot((EntityId)owner)];
    for (const Value *value = first; value < first + value_places((EntityId)owner); value++) {
        if (!value_belongs_to(value, (EntityId)owner)) continue;
        if (name ? strcmp(value->name, name) != 0 : index-- > 0) continue;
        gn_value result = {.type = value->type,
                           .number = number_now(match, value),
                           .point = vec3_public(value->point),
                           .name = value->name,
                           .text = value->text};
        struct_give(out, &result, sizeof result);
        return true;
    }
    return false;
}

bool gn_client_get_value(const gn_client *client, gn_id player, const char *name, gn_value *value) {
    return name && give_value(client->match, player, name, 0, value);
}

bool gn_client_get_value_at(const gn_client *client, gn_id player, size_t index, gn_value *value) {
    return give_value(client->match, player, NULL, index, value);
}

bool gn_client_send(gn_client *client, const char *name, const char *text) {
    if (!text) text = "";
    if (!name || strlen(name) > MODE_NAME_MAX || strlen(text) > MODE_TEXT_MAX) return false;
    ModeMessage message;
    plain_text_copy(message.name, MODE_NAME_MAX, name);
    plain_text_copy(message.text, MODE_TEXT_MAX, text);
    bool plays = gn_client_state(client) == GN_STATE_PLAYING && gn_client_player_id(client);
    if (!plays || client->match->offline || !message.name[0] ||
        !pace_allows(&client->mode_messages, client->now, 1.0 / MODE_MESSAGES_PER_SECOND,
                     MODE_BURST_MESSAGES))
        return false;
    uint8_t buffer[CLIENT_MESSAGE_BYTES_MAX];
    Stream stream = stream_writer(buffer, sizeof buffer);
    mode_message_serialize(&stream, &message);
    client_send(client, CHANNEL_RELIABLE, &stream);
    return true;
}
