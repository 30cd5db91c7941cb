// The public calls for events, chat, and what the server's mode shows and sends.
#include "client_state.h"
#include "sized_struct.h"

_Static_assert(GN_CHAT_LINE_MAX == (int)CHAT_LINE_MAX, "the header states the limit");

// An event that is polled after its level has gone has no name.
static void name_volume(gn_client *client, const Event *event) {
    gn_volume volume = {sizeof volume};
    if (event->type->value_type == EVENT_VALUE_VOLUME &&
        !event_queue_holds(&client->events, &EVENT_LEVEL_CHANGED) &&
        gn_client_get_volume(client, (uint32_t)event->value, &volume))
        plain_text_copy(client->polled.name, MODE_NAME_MAX, volume.name);
}

bool gn_client_poll_event(gn_client *client, gn_event *out) {
    static const ModeMessage NO_LINE;
    Event event;
    const ModeMessage *line = NULL;
    while (!line) {
        if (!event_queue_take(&client->events, &event)) return false;
        line = event.type == &EVENT_CHAT || event.type == &EVENT_MESSAGE
                   ? event_queue_line(&client->events, &event)
                   : &NO_LINE;
    }
    client->polled = *line;
    if (event.name[0]) plain_text_copy(client->polled.name, MODE_NAME_MAX, event.name);
    name_volume(client, &event);
    bool is_blow = event.type->is_blow;
    gn_event result = {
        .value = event.value,
        .type = event.type->name,
        .reason = is_blow ? "none" : event_reason_name(&event),
        .player = event.actor,
        .subject = event.subject,
        .point = vec3_public(event.point),
        .text = client->polled.text,
        .name = is_blow ? "" : client->polled.name,
        .weapon = is_blow ? client->polled.name : "",
        .part = is_blow && event.reason ? event_reason_name(&event) : "",
    };
    struct_give(out, &result, sizeof result);
    return true;
}

static bool speak(gn_client *client, char *text, void (*serialize)(Stream *, char *)) {
    bool in_match = client->match && !client->resuming && client->phase != PHASE_CLOSED;
    if (!in_match || !client->transport.send || !text[0] ||
        !pace_allows(&client->chat, client->now, CHAT_SECONDS_PER_LINE, CHAT_BURST_LINES))
        return false;
    uint8_t buffer[CLIENT_MESSAGE_BYTES_MAX];
    Stream stream = stream_writer(buffer, sizeof buffer);
    serialize(&stream, text);
    return client_post(client, &stream);
}

bool gn_client_say(gn_client *client, const char *text) {
    char line[CHAT_LINE_MAX + 1] = "";
    plain_text_copy(line, CHAT_LINE_MAX, text ? text : "");
    return speak(client, line, say_serialize);
}

bool gn_client_rename(gn_client *client, const char *name) {
    char plain[PLAYER_NAME_MAX + 1] = "";
    plain_text_copy(plain, PLAYER_NAME_MAX, name ? name : "");
    if (!speak(client, plain, rename_serialize)) return false;
    memcpy(client->hello.name, plain, sizeof plain);
    return true;
}

// ---- The mode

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
    if (!plays || client->stand_in || !message.name[0] ||
        !pace_allows(&client->mode_messages, client->now, 1.0 / MODE_MESSAGES_PER_SECOND,
                     MODE_BURST_MESSAGES))
        return false;
    uint8_t buffer[CLIENT_MESSAGE_BYTES_MAX];
    Stream stream = stream_writer(buffer, sizeof buffer);
    mode_message_serialize(&stream, &message);
    return client_post(client, &stream);
}
