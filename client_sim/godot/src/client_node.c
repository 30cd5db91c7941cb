// Joining, each frame's update with its signals, and all that a game tells the client.
#include "client_node.h"

#include <string.h>

enum {
    NOTIFICATION_READY = 13,
    NOTIFICATION_INTERNAL_PROCESS = 25,
    PROCESS_MODE_INHERIT = 0,
    PROCESS_MODE_ALWAYS = 3
};

const char *const STATE_NAMES[] = {"STATE_CONNECTING", "STATE_LOADING", "STATE_PLAYING",
                                   "STATE_RESUMING",   "STATE_CLOSED",  NULL};

const Property PROPERTIES[] = {
    [PROPERTY_ADDRESS] = {"address", TYPE(STRING),
                          "The server, as HOST or HOST:PORT. Empty means this machine."},
    [PROPERTY_AUTOCONNECT] = {"autoconnect", TYPE(BOOL),
                              "Calls [method connect_to_server] when the node is ready."},
    [PROPERTY_PLAYER_NAME] = {"player_name", TYPE(STRING),
                              "The name to join with. See also [method rename]."},
    [PROPERTY_ROOM] = {"room", TYPE(STRING), "The room to join. Empty means the fullest that has space."},
    [PROPERTY_SPECTATOR] = {"spectator", TYPE(BOOL), "Joins without a player."},
    [PROPERTY_SERVER_KEY] = {"server_key", TYPE(STRING),
                             "If set, the client plays only on the server with this key."},
    [PROPERTY_PASSWORD] = {"password", TYPE(STRING), "The server's password. It is not saved in scenes.",
                           true},
    [PROPERTY_TOKEN] = {"token", TYPE(STRING),
                        "A connect token from your backend. It is not saved in scenes.", true},
    [PROPERTY_PLAYER_KEY] =
        {"player_key", TYPE(PACKED_BYTE_ARRAY),
         "32 secret random bytes. Store them, and the player has the same id on every visit.", true},
    {0},
};

const Signal SIGNALS[] = {
    {"state_changed", {{"state", TYPE(INT)}}, "The [enum State] has changed."},
    {"closed",
     {{"reason", TYPE(STRING_NAME)}, {"text", TYPE(STRING)}},
     "The match has ended, or could not be joined. The reason is for code, such as "
     "[code]wrong_password[/code], and the text is for the player."},
    {"level_changed", {{0}}, "A level is on view, the first one included. Drop every id that you hold."},
    {"updating", {{0}}, "The client is about to update. Set the controls now."},
    {"updated", {{0}}, "The client has updated. Draw what it shows now."},
    {"event",
     {{"type", TYPE(STRING_NAME)}, {"details", TYPE(DICTIONARY)}},
     "Something has happened, such as [code]died[/code]. The details are player, subject, point, value, "
     "reason, name, text, weapon and part. Every event comes this way, also those with a signal of their "
     "own."},
    {"cue",
     {{"name", TYPE(STRING_NAME)}, {"point", TYPE(VECTOR3)}, {"player", TYPE(INT)}},
     "Time for a sound or an effect, such as [code]jump[/code] or a game's own [code]dash[/code]."},
    {"chat",
     {{"speaker", TYPE(STRING)}, {"text", TYPE(STRING)}},
     "A chat line. Show both as plain text, not as BBCode."},
    {"message",
     {{"name", TYPE(STRING_NAME)}, {"text", TYPE(STRING)}},
     "The server's mode has sent a message."},
    {0},
};

#define EMIT(node, ...) CALL_EMIT(node, __VA_ARGS__, NULL)
#define CALL_EMIT(node, name, ...) CALL_ENDED(&(node)->object, "emit_signal", of_name(name), __VA_ARGS__)

static void drop_client(ClientNode *node) {
    if (node->client) gn_client_destroy(node->client);
    node->client = NULL;
    node->told_state = GN_STATE_CLOSED;
}

void node_release(ClientNode *node) {
    drop_client(node);
    if (node->levels) gn_level_cache_destroy(node->levels);
}

// ---- Each frame

static void emit_event(ClientNode *node, const gn_event *event) {
    Variant *details = of_empty(TYPE(DICTIONARY)), *type = of_name(event->type), *name = of_name(event->name);
    Variant *text = of_text(event->text), *point = of_vector(event->point),
            *player = of_int((int64_t)event->player);
    put(details, "player", player);
    put(details, "subject", of_int((int64_t)event->subject));
    put(details, "point", point);
    put(details, "value", of_int(event->value));
    put(details, "reason", of_name(event->reason));
    put(details, "name", name);
    put(details, "text", text);
    put(details, "weapon", of_name(event->weapon));
    put(details, "part", of_name(event->part));
    // A handler may close the client, and its texts with it.
    if (strcmp(event->type, "cue") == 0)
        EMIT(node, "cue", name, point, player);
    else if (strcmp(event->type, "chat") == 0)
        EMIT(node, "chat", of_text(event->name), text);
    else if (strcmp(event->type, "message") == 0)
        EMIT(node, "message", name, text);
    else if (strcmp(event->type, "level_changed") == 0)
        EMIT(node, "level_changed");
    EMIT(node, "event", type, details);
}

static void finish(ClientNode *node, gn_close_reason reason, const char *text) {
    assign(&node->status_text, of_text(text));
    drop_client(node);
    CALL(&node->object, "set_process_internal", of_bool(false));
    EMIT(node, "state_changed", of_int(GN_STATE_CLOSED));
    EMIT(node, "closed", of_name(gn_close_reason_name(reason)), &node->status_text);
}

static void update(ClientNode *node) {
    EMIT(node, "updating");
    if (!node->client) return;
    node->offline_seconds += as_float(CALL(&node->object, "get_process_delta_time"));
    double now = (double)as_int(CALL(of_singleton("Time"), "get_ticks_usec")) / 1e6;
    gn_client_set_controls(node->client, &node->controls);
    gn_client_update(node->client, node->is_offline ? node->offline_seconds : now);
    for (gn_event event = {sizeof event}; node->client && gn_client_poll_event(node->client, &event);)
        emit_event(node, &event);
    if (!node->client) return;
    gn_state state = gn_client_state(node->client);
    if (state == GN_STATE_CLOSED) {
        finish(node, gn_client_close_reason(node->client), gn_client_status_text(node->client));
        return;
    }
    if (state != node->told_state) EMIT(node, "state_changed", of_int(node->told_state = state));
    EMIT(node, "updated");
}

// ---- Joining and leaving

static const char *text_or_null(const ClientNode *node, PropertyName name) {
    const char *text = as_text(&node->properties[name]);
    return *text ? text : NULL;
}

// A server does not wait for a paused tree.
static void begin(ClientNode *node, gn_client *client, bool is_offline) {
    node->client = client;
    node->is_offline = is_offline;
    node->controls = (gn_controls){sizeof node->controls};
    CALL(&node->object, "set_process_mode", of_int(is_offline ? PROCESS_MODE_INHERIT : PROCESS_MODE_ALWAYS));
    CALL(&node->object, "set_process_internal", of_bool(true));
    if (!client) finish(node, GN_CLOSE_NO_MEMORY, "out of memory");
}

static const Variant *connect_to_server(ClientNode *node, const Variant *const *arguments) {
    if (arguments && *as_text(arguments[0])) assign(&node->properties[PROPERTY_ADDRESS], arguments[0]);
    drop_client(node);
    size_t key_size;
    const uint8_t *key = as_bytes(&node->properties[PROPERTY_PLAYER_KEY], &key_size);
    if (key && key_size != GN_KEY_SIZE) {
        finish(node, GN_CLOSE_CANNOT_OPEN, "player_key must be empty, or have 32 bytes");
        return NULL;
    }
    const Variant *folder =
        CALL(of_singleton("ProjectSettings"), "globalize_path", of_text("user://grapnel_levels"));
    if (!node->levels) node->levels = gn_level_cache_open(as_text(folder), NULL);
    gn_client_options options = {sizeof options,
                                 .spectator = as_bool(&node->properties[PROPERTY_SPECTATOR]),
                                 .name = text_or_null(node, PROPERTY_PLAYER_NAME),
                                 .level_cache = node->levels,
                                 .password = text_or_null(node, PROPERTY_PASSWORD),
                                 .token = text_or_null(node, PROPERTY_TOKEN),
                                 .room = text_or_null(node, PROPERTY_ROOM),
                                 .player_key = key,
                                 .server_key = text_or_null(node, PROPERTY_SERVER_KEY)};
    const char *address = text_or_null(node, PROPERTY_ADDRESS);
    begin(node, gn_client_connect(address ? address : "127.0.0.1", &options), false);
    return NULL;
}

static const Variant *play_offline(ClientNode *node, const Variant *const *arguments) {
    drop_client(node);
    size_t size;
    const uint8_t *level = as_bytes(arguments[0], &size);
    gn_client_options options = {sizeof options, .name = text_or_null(node, PROPERTY_PLAYER_NAME)};
    begin(node, gn_client_create_offline(level, size, &options), true);
    return NULL;
}

static const Variant *leave(ClientNode *node, const Variant *const *arguments) {
    (void)arguments;
    finish(node, GN_CLOSE_LEFT, "you left");
    return NULL;
}

void node_notify(ClientNode *node, int32_t what) {
    if (what == NOTIFICATION_INTERNAL_PROCESS && node->client) update(node);
    if (what == NOTIFICATION_READY && as_bool(&node->properties[PROPERTY_AUTOCONNECT]) &&
        !as_bool(CALL(of_singleton("Engine"), "is_editor_hint")))
        connect_to_server(node, NULL);
}

static const Variant *get_state(ClientNode *node, const Variant *const *arguments) {
    (void)arguments;
    return of_int(node->client ? gn_client_state(node->client) : GN_STATE_CLOSED);
}

static const Variant *get_status_text(ClientNode *node, const Variant *const *arguments) {
    (void)arguments;
    return node->client ? of_text(gn_client_status_text(node->client)) : &node->status_text;
}

// ---- Controls and talk

static const Variant *set_aim(ClientNode *node, const Variant *const *arguments) {
    node->controls.yaw = as_float(arguments[0]) * DEGREES_PER_RADIAN;
    node->controls.pitch = as_float(arguments[1]) * DEGREES_PER_RADIAN;
    return NULL;
}

static const Variant *set_move(ClientNode *node, const Variant *const *arguments) {
    const float *direction = raw_of(arguments[0]);
    node->controls.move_right = direction[0];
    node->controls.move_forward = -direction[1];
    return NULL;
}

static const Variant *set_flight(ClientNode *node, const Variant *const *arguments) {
    gn_vec3 stick = as_vector(arguments[0]);
    node->controls.stick_pitch = stick.x;
    node->controls.stick_yaw = stick.y;
    node->controls.stick_roll = stick.z;
    node->controls.throttle = as_float(arguments[1]);
    node->controls.brake = as_float(arguments[2]);
    return NULL;
}

static const Variant *set_button(ClientNode *node, const Variant *const *arguments) {
    uint32_t bit = gn_client_button(node->client, as_text(arguments[0]));
    node->controls.buttons = (node->controls.buttons & ~bit) | (as_bool(arguments[1]) ? bit : 0);
    gn_client_set_controls(node->client, &node->controls); // which keeps a press, however short
    return of_bool(bit != 0);
}

static const Variant *say(ClientNode *node, const Variant *const *arguments) {
    return of_bool(gn_client_say(node->client, as_text(arguments[0])));
}

static const Variant *rename_player(ClientNode *node, const Variant *const *arguments) {
    return of_bool(gn_client_rename(node->client, as_text(arguments[0])));
}

static const Variant *send_message(ClientNode *node, const Variant *const *arguments) {
    return of_bool(gn_client_send(node->client, as_text(arguments[0]), as_text(arguments[1])));
}

static const Variant *watch(ClientNode *node, const Variant *const *arguments) {
    gn_client_watch(node->client, (gn_id)as_int(arguments[0]), as_vector(arguments[1]));
    return NULL;
}

static const Variant *set_link_conditions(ClientNode *node, const Variant *const *arguments) {
    gn_link_conditions link = {sizeof link, .round_trip = as_float(arguments[0]),
                               .jitter = as_float(arguments[1]), .loss = as_float(arguments[2])};
    gn_client_set_link_conditions(node->client, &link);
    return NULL;
}

const Method NODE_METHODS[] = {
    {"connect_to_server",
     connect_to_server,
     TYPE(NIL),
     {{"address", TYPE(STRING), true}},
     "Joins that server, or else [member address]. Looking up a name may block. A failure comes as [signal "
     "closed].",
     true},
    {"play_offline",
     play_offline,
     TYPE(NIL),
     {{"level", TYPE(PACKED_BYTE_ARRAY)}},
     "Plays alone, on a file from [code]grapnel-sim compile[/code]. The game follows the tree's pause and "
     "time scale.",
     true},
    {"leave", leave, TYPE(NIL), {{0}}, "Leaves the match, as freeing the node does."},
    {"get_state", get_state, TYPE(INT), {{0}}, "A [enum State].", true},
    {"get_status_text",
     get_status_text,
     TYPE(STRING),
     {{0}},
     "Why it closed, for the player. Before that, any warning.",
     true},
    {"set_aim",
     set_aim,
     TYPE(NIL),
     {{"yaw", TYPE(FLOAT)}, {"pitch", TYPE(FLOAT)}},
     "In radians, as a camera's rotation about Y and X. All controls hold until they are set again."},
    {"set_move",
     set_move,
     TYPE(NIL),
     {{"direction", TYPE(VECTOR2)}},
     "As [method Input.get_vector] gives it: x is to the right of the aim, and y is backwards."},
    {"set_flight",
     set_flight,
     TYPE(NIL),
     {{"stick", TYPE(VECTOR3)}, {"throttle", TYPE(FLOAT)}, {"brake", TYPE(FLOAT)}},
     "For an aircraft. The stick's axes are nose up, nose left and right wing down, each from -1 to 1."},
    {"set_button",
     set_button,
     TYPE(BOOL),
     {{"name", TYPE(STRING_NAME)}, {"held", TYPE(BOOL)}},
     "Holds or releases one of [method get_buttons]. Returns whether there is such a button."},
    {"say",
     say,
     TYPE(BOOL),
     {{"text", TYPE(STRING)}},
     "Sends a chat line. Returns false if it is blank or too soon."},
    {"rename",
     rename_player,
     TYPE(BOOL),
     {{"name", TYPE(STRING)}},
     "Changes the player's name, and fails as [method say] does."},
    {"send",
     send_message,
     TYPE(BOOL),
     {{"name", TYPE(STRING_NAME)}, {"text", TYPE(STRING), true}},
     "Sends the server's mode a message. Returns false if it is too long or too soon."},
    {"watch",
     watch,
     TYPE(NIL),
     {{"player", TYPE(INT)}, {"position", TYPE(VECTOR3), true}},
     "Says whom a spectator follows, or with 0 where they are, so that a crowded room sends that first."},
    {"set_link_conditions",
     set_link_conditions,
     TYPE(NIL),
     {{"round_trip", TYPE(FLOAT)}, {"jitter", TYPE(FLOAT), true}, {"loss", TYPE(FLOAT), true}},
     "Makes the connection worse on purpose. Times are in seconds, and loss is from 0 to 1."},
    {0},
};
