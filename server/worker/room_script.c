#include "worker/room_script.h"

#include <stdlib.h>

// The script's own limits bound these, and it may have no second chance to save.
static void send_request(const RoomScript *script, const RulesRequest *request, bool restart) {
    ScriptRequest message = {script->address, request->type, request->query, restart};
    message.from.ticket = request->ticket;
    memcpy(message.mode, script->setup->script.name, sizeof message.mode);
    memcpy(message.level, script->setup->level->source.name, sizeof message.level);
    char texts[PATH_SIZE + RECORD_VALUE_MAX + RULES_JSON_BYTES_MAX];
    int size = snprintf(texts, sizeof texts, "%s%c%s", request->name, '\0', request->json) + 1;
    const FrontInbox *front = script->post->front;
    mailbox_post_with(front->mailbox, front->on_request, &message, offsetof(ScriptRequest, texts), texts,
                      (size_t)size);
}

static void pass_request(void *script, const RulesRequest *request) {
    send_request(script, request, true);
}

void room_script_ask_to_reload(RoomScript *script) {
    send_request(script, &(RulesRequest){REQUEST_LEVEL, .name = script->setup->source, .json = ""}, false);
}

static void pass_line(void *context, bool is_error, const char *text) {
    const RoomScript *script = context;
    Log *log = script->post->log;
    // What a script prints may be a player's text, which must not pass for the server's words.
    if (is_error)
        log_event(log, LOG_ERROR, (LogField[]){{"room", script->room_name}, {0}}, "script: %s", text);
    else
        log_event(log, LOG_INFO, (LogField[]){{"room", script->room_name}, {"text", text}, {0}},
                  "the script printed");
}

RoomScript *room_script_start(ScriptHost *post, Room *room, uint32_t index, const MatchSetup *setup,
                              const char *carry) {
    RoomScript *script = malloc(sizeof *script);
    if (!script) return NULL;
    *script = (RoomScript){post, setup, {index, .run = ++post->runs}};
    lobby_room_name(index, script->room_name);
    Error error;
    script->rules = rules_start(room,
                                &(RulesOptions){{script, pass_request, pass_line},
                                                &setup->script,
                                                script->room_name,
                                                setup->source,
                                                &post->pool,
                                                carry},
                                &error);
    if (script->rules) return script;
    error_set(&error, "%s. The room plays without rules", error.message);
    pass_line(script, true, error.message);
    return script;
}

void room_script_stop(RoomScript *script) {
    if (script) rules_stop(script->rules);
    free(script);
}
