#include "talk.h"

static void serialize_entry(Stream *stream, RosterEntry *entry) {
    entry->player = stream_u32(stream, entry->player);
    plain_text_serialize(stream, entry->name, PLAYER_NAME_MAX);
}

void roster_serialize(Stream *stream, Roster *roster) {
    message_type_serialize(stream, MESSAGE_ROSTER);
    roster->count = stream_count(stream, roster->count, ROSTER_ENTRIES_MAX);
    for (uint32_t i = 0; i < roster->count; i++)
        serialize_entry(stream, &roster->entries[i]);
}

void standings_serialize(Stream *stream, Standings *standings) {
    message_type_serialize(stream, MESSAGE_STANDINGS);
    standings->count = stream_count(stream, standings->count, STANDINGS_MAX);
    for (ScoreLine *each = standings->entries; each < standings->entries + standings->count; each++) {
        each->player = stream_u32(stream, each->player);
        each->is_present = stream_bool(stream, each->is_present);
        each->is_bot = stream_bool(stream, each->is_bot);
        each->score = (int32_t)stream_small(stream, (uint32_t)each->score, 3);
        each->team = (uint8_t)stream_count(stream, each->team, UINT8_MAX);
    }
}

void bulletin_serialize(Stream *stream, Bulletin *bulletin) {
    message_type_serialize(stream, MESSAGE_BULLETIN);
    stream_bytes(stream, bulletin->art.bytes, SHA256_BYTES);
    plain_text_serialize(stream, bulletin->problem, PROBLEM_MAX);
}

void rename_serialize(Stream *stream, char name[PLAYER_NAME_MAX + 1]) {
    message_type_serialize(stream, MESSAGE_RENAME);
    plain_text_serialize(stream, name, PLAYER_NAME_MAX);
}

void say_serialize(Stream *stream, char text[CHAT_LINE_MAX + 1]) {
    message_type_serialize(stream, MESSAGE_SAY);
    plain_text_serialize(stream, text, CHAT_LINE_MAX);
}

void chat_serialize(Stream *stream, ChatLine *line) {
    message_type_serialize(stream, MESSAGE_CHAT);
    serialize_entry(stream, &line->speaker);
    plain_text_serialize(stream, line->text, CHAT_LINE_MAX);
}

void parting_serialize(Stream *stream, char text[CHAT_LINE_MAX + 1]) {
    message_type_serialize(stream, MESSAGE_PARTING);
    plain_text_serialize(stream, text, CHAT_LINE_MAX);
}
