// The public calls for events and chat.
#include "client.h"
#include "sized_struct.h"

_Static_assert(GN_CHAT_LINE_MAX == (int)CHAT_LINE_MAX, "the header states the limit");

static const char *type_name(uint8_t type) {
    if (type == EVENT_LEVEL_CHANGED) return "level_changed";
    return type == EVENT_CHAT ? "chat" : event_name(type);
}

bool gn_client_poll_event(gn_client *client, gn_event *out) {
    static const ChatLine NO_LINE;
    Event event;
    const ChatLine *line = NULL;
    while (!line) {
        if (!event_queue_take(&client->events, &event)) return false;
        line = event.type == EVENT_CHAT ? event_queue_line(&client->events, &event) : &NO_LINE;
    }
    client->polled = *line;
    gn_event result = {
        .value = event.value,
        .type = type_name(event.type),
        .reason = reason_name(event.reason),
        .player = event.actor,
        .subject = event.subject,
        .point = vec3_public(event.point),
        .text = client->polled.text,
        .name = client->polled.speaker.name,
    };
    struct_give(out, &result, sizeof result);
    return true;
}

bool gn_client_say(gn_client *client, const char *text) {
    char line[CHAT_LINE_MAX + 1] = "";
    plain_text_copy(line, CHAT_LINE_MAX, text ? text : "");
    bool in_match = client->match && !client->replay && !client->resuming && client->phase != PHASE_CLOSED;
    if (!in_match || !line[0] ||
        !chat_pace_allows(&client->chat, client->now, CHAT_SECONDS_PER_LINE, CHAT_BURST_LINES))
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
    connection_send(client, CHANNEL_RELIABLE, &stream);
    return true;
}
