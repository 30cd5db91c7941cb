// The public calls for events and chat.
#include "client_state.h"
#include "sized_struct.h"

_Static_assert(GN_CHAT_LINE_MAX == (int)CHAT_LINE_MAX, "the header states the limit");

static const char *type_name(uint8_t type) {
    if (type == EVENT_LEVEL_CHANGED) return "level_changed";
    if (type == EVENT_MESSAGE) return "message";
    return type == EVENT_CHAT ? "chat" : event_name(type);
}

// An event that is polled after its level has gone has no name.
static void name_volume(gn_client *client, const Event *event) {
    gn_volume volume = {sizeof volume};
    if ((event->type == EVENT_VOLUME_ENTERED || event->type == EVENT_VOLUME_LEFT) &&
        !event_queue_holds(&client->events, EVENT_LEVEL_CHANGED) &&
        gn_client_get_volume(client, (uint32_t)event->value, &volume))
        plain_text_copy(client->polled.name, MODE_NAME_MAX, volume.name);
}

bool gn_client_poll_event(gn_client *client, gn_event *out) {
    static const ModeMessage NO_LINE;
    Event event;
    const ModeMessage *line = NULL;
    while (!line) {
        if (!event_queue_take(&client->events, &event)) return false;
        line = event.type >= EVENT_CHAT ? event_queue_line(&client->events, &event) : &NO_LINE;
    }
    client->polled = *line;
    name_volume(client, &event);
    gn_event result = {
        .value = event.value,
        .type = type_name(event.type),
        .reason = reason_name(event.reason),
        .player = event.actor,
        .subject = event.subject,
        .point = vec3_public(event.point),
        .text = client->polled.text,
        .name = client->polled.name,
    };
    struct_give(out, &result, sizeof result);
    return true;
}

bool gn_client_say(gn_client *client, const char *text) {
    char line[CHAT_LINE_MAX + 1] = "";
    plain_text_copy(line, CHAT_LINE_MAX, text ? text : "");
    bool in_match = client->match && !client->resuming && client->phase != PHASE_CLOSED;
    if (!in_match || (client->stand_in && !client->match->offline) || !line[0] ||
        !pace_allows(&client->chat, client->now, CHAT_SECONDS_PER_LINE, CHAT_BURST_LINES))
        return false;
    if (client->match->offline) {
        ChatLine echo = {*client->match->roster};
        memcpy(echo.text, line, sizeof line);
        event_queue_add_chat(&client->events, &echo);
        return true;
    }
    uint8_t buffer[CLIENT_MESSAGE_BYTES_MAX];
    Stream stream = stream_writer(buffer, sizeof buffer);
    say_serialize(&stream, line);
    client_send(client, CHANNEL_RELIABLE, &stream);
    return true;
}
