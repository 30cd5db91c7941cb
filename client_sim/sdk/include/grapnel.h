/* The Grapnel client: connect, feed controls, and read back what to draw.
 *
 *     gn_client *client = gn_client_connect("127.0.0.1:7777", NULL);
 *     while (gn_client_state(client) != GN_STATE_CLOSED) {   // each frame
 *         gn_client_set_controls(client, &controls);
 *         gn_client_update(client, seconds);
 *         while (gn_client_poll_event(client, &event)) ...
 *         gn_client_get_player(client, gn_client_player_id(client), &player);
 *     }
 *     gn_client_destroy(client);
 *
 * Units are metres, seconds and degrees. The axes are glTF's: right-handed with +Y up. Yaw 0 faces -Z,
 * yaw 90 faces -X, and positive pitch looks up.
 *
 * Set the `size` of every struct that you pass, in or out, to its sizeof, and zero the rest:
 * `gn_body body = {sizeof body};`. That is how a program keeps working as the structs grow. Zero always
 * means the default. Enums grow too, so ignore values that you do not know.
 *
 * There is no global state. One thread at a time may use a client, and the clients that share a cache. */
#ifndef GRAPNEL_H
#define GRAPNEL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct gn_client gn_client;
typedef struct gn_level_cache gn_level_cache;

/* Names a player, a platform or any other body. 0 is none. An id is not used again until its
 * slot has held 16,384 other bodies. */
typedef uint64_t gn_id;

typedef struct gn_vec3 {
    double x, y, z;
} gn_vec3;

typedef struct gn_quat {
    double x, y, z, w;
} gn_quat;

/* ---- Connecting ---- */

enum { GN_RESUME_TOKEN_SIZE = 16, GN_KEY_SIZE = 32 };

typedef struct gn_client_options {
    uint32_t size;
    uint32_t spectator; /* to watch, without a player */

    const char *name;            /* cut to 31 bytes */
    gn_level_cache *level_cache; /* must outlive the client */
    const uint8_t *resume_token; /* from an earlier client, to take over its player */
    const char *password;        /* at most 127 bytes */
    const char *token;           /* a connect token from the game's backend */
    const char *room;            /* otherwise the fullest that has space */
    /* GN_KEY_SIZE secret random bytes. Keep them, and every server knows this player by the same id: one
     * over UDP, and another over other transports. */
    const uint8_t *player_key;
    /* 64 hexadecimal digits. The client then plays only on the server that has this key. */
    const char *server_key;
    uint32_t fetches_levels; /* the game does; see gn_client_wanted_level */
    /* For load tests: it predicts its own player, but reads no other body, which makes it cheap. */
    uint32_t light;
} gn_client_options;

typedef enum gn_state {
    GN_STATE_CONNECTING,
    GN_STATE_LOADING, /* also when the level changes; the old one stays on view meanwhile */
    GN_STATE_PLAYING,
    GN_STATE_RESUMING, /* the server fell silent; the client tries again for 30 s */
    GN_STATE_CLOSED
} gn_state;

/* Clients that share a cache fetch and hold each level once. NULL when out of memory. */
gn_level_cache *gn_level_cache_create(void);
void gn_level_cache_destroy(gn_level_cache *cache);

/* A cache that also looks on disk. It keeps up to 1 GiB of the levels that it is sent in the folder `saved`,
 * which is made if its parent exists. `installed` is only read: `grapnel-sim compile LEVEL --into FOLDER`
 * fills it. Either may be NULL. Returns NULL if `saved` cannot be made. */
gn_level_cache *gn_level_cache_open(const char *saved, const char *installed);

/* `address` is HOST or HOST:PORT, and looking it up may block. `options` may be NULL. Returns NULL only
 * when out of memory: any other failure is a client in GN_STATE_CLOSED. */
gn_client *gn_client_connect(const char *address, const gn_client_options *options);

/* Whether it has that form. Nothing is looked up. */
bool gn_address_is_valid(const char *address);

/* Single-player, with no server and no socket. `level` is the contents of a file from `grapnel-sim compile`,
 * and need not outlive the call. The client is in GN_STATE_PLAYING at once, or else closed with
 * GN_CLOSE_CANNOT_OPEN. The game follows the `now` of gn_client_update, by at most 0.25 s in one call, so a
 * clock that stops or slows does the same to the game. */
gn_client *gn_client_create_offline(const uint8_t *level, size_t size, const gn_client_options *options);

/* Leaves the match. */
void gn_client_destroy(gn_client *client);

gn_state gn_client_state(const gn_client *client);

/* With `fetches_levels`, a client that lacks its level waits for the game, and this is the level's SHA-256 as
 * 64 digits. Otherwise it is "". The server's web port has the level at /levels/DIGITS.level. */
const char *gn_client_wanted_level(const gn_client *client);

/* Ends that wait. If `bytes` is NULL or is not the level, it returns false, and the level comes over the
 * connection instead. */
bool gn_client_give_level(gn_client *client, const uint8_t *bytes, size_t size);

/* The digest of the game's art as 64 digits, or "" if it has none. The server's web port has a list of the
 * files at /art/DIGITS.json. It may change at any update. */
const char *gn_client_art(const gn_client *client);

/* Why a server that watches its files has not taken up the last save, or "". */
const char *gn_client_server_problem(const gn_client *client);

typedef enum gn_close_reason {
    GN_CLOSE_LOST,
    GN_CLOSE_LEFT,
    GN_CLOSE_SHUTDOWN,
    GN_CLOSE_FULL,
    GN_CLOSE_PROTOCOL_VERSION,
    GN_CLOSE_SIMULATION_VERSION,
    GN_CLOSE_BAD_HELLO,
    GN_CLOSE_TOO_SLOW,
    GN_CLOSE_KICKED_FOR_VIOLATIONS,
    GN_CLOSE_REPLACED,
    GN_CLOSE_SMALL_MTU,
    GN_CLOSE_KICKED_BY_OPERATOR,
    GN_CLOSE_BANNED,
    GN_CLOSE_PASSWORD_NEEDED,
    GN_CLOSE_WRONG_PASSWORD,
    GN_CLOSE_TOO_MANY_GUESSES,
    GN_CLOSE_TOKEN_NEEDED,
    GN_CLOSE_TOKEN_INVALID,
    GN_CLOSE_TOKEN_EXPIRED,
    GN_CLOSE_TOKEN_USED,
    GN_CLOSE_TOKEN_FOR_ANOTHER_SERVER,
    GN_CLOSE_TOO_MANY_CONNECTIONS,
    GN_CLOSE_TOO_MANY_ATTEMPTS,
    GN_CLOSE_DRAINING,
    GN_CLOSE_OVERLOADED,
    GN_CLOSE_NO_SUCH_ROOM,
    GN_CLOSE_NOT_READING,
    GN_CLOSE_BAD_HANDSHAKE,
    GN_CLOSE_NOT_ENCRYPTED,
    GN_CLOSE_KICKED_BY_MODE,
    /* The rest are the client's own, and never travel. */
    GN_CLOSE_CANNOT_OPEN = 1000, /* a bad address, no such host, or no socket */
    GN_CLOSE_NO_ANSWER,
    GN_CLOSE_BAD_SERVER, /* its welcome or its level cannot be used */
    GN_CLOSE_NO_MEMORY,
    GN_CLOSE_WRONG_SERVER_KEY,
    GN_CLOSE_BAD_REPLAY,
    GN_CLOSE_SERVER_LACKS_PASSWORD /* it has none, or could not show that it has this one */
} gn_close_reason;

/* Meaningful in GN_STATE_CLOSED. */
gn_close_reason gn_client_close_reason(const gn_client *client);

/* For logs and analytics, such as "wrong_password". It is "unknown" for a number that this library lacks. */
const char *gn_close_reason_name(gn_close_reason reason);

/* Why it closed, for people. Before that it is a warning, or empty. */
const char *gn_client_status_text(const gn_client *client);

/* GN_RESUME_TOKEN_SIZE bytes, all zero until the server has answered. Keep them secret. */
const uint8_t *gn_client_resume_token(const gn_client *client);

/* The key that the server has proved to be its own, as 64 hexadecimal digits, or "". Keep it, and pass it as
 * `server_key` next time, to be sure of meeting the same server. */
const char *gn_client_server_key(const gn_client *client);

/* ---- Each frame ---- */

enum {
    GN_BUTTON_JUMP = 1,
    GN_BUTTON_HOOK = 1 << 1,
    GN_BUTTON_HOOK2 = 1 << 2,
    GN_BUTTON_REEL_IN = 1 << 3,
    GN_BUTTON_REEL_OUT = 1 << 4,
    GN_BUTTON_GRAB = 1 << 5,
    GN_BUTTON_FIRE = 1 << 6,
    GN_BUTTON_THROW = 1 << 7,
    GN_BUTTON_USE = 1 << 8,
    /* The first of GN_SPARE_BUTTONS bits, which mean what the server's mode makes of them. */
    GN_BUTTON_SPARE = 1 << 9,
    GN_SPARE_BUTTONS = 7
};

/* Values out of range are clamped. */
typedef struct gn_controls {
    uint32_t size;
    uint32_t buttons; /* held now. A press is kept for the next tick, however short. */
    double yaw, pitch;
    double move_right, move_forward;           /* -1 to 1, relative to the yaw */
    double stick_pitch, stick_yaw, stick_roll; /* -1 to 1: nose up, nose left, right wing down */
    double throttle, brake;                    /* 0 to 1 */
} gn_controls;

/* They hold until the next call. A hook goes where gn_client_find_hook says. */
void gn_client_set_controls(gn_client *client, const gn_controls *controls);

/* Receives, predicts every tick that is due, and sends. `now` is seconds on any steady clock. Call it at
 * any rate: all that the getters return is for this instant. */
void gn_client_update(gn_client *client, double now);

/* When it next has work to do, for a program that has no frames. */
double gn_client_next_update(const gn_client *client);

/* ---- What to draw ---- */

typedef enum gn_kind {
    GN_KIND_NONE,
    GN_KIND_PLATFORM,
    GN_KIND_PLAYER,
    GN_KIND_AIRCRAFT,
    GN_KIND_BOOMERANG,
    GN_KIND_CRATE,
    GN_KIND_BULLET,
    GN_KIND_THING,   /* whatever a game declares with thing() */
    GN_KIND_MAX = 15 /* a server may have kinds of its own, up to this number */
} gn_kind;

enum {
    GN_BODY_PREDICTED = 1,    /* shown in the present; other bodies trail by the view delay */
    GN_BODY_RESTING = 1 << 1, /* a crate at rest, or a parked aircraft */
    GN_BODY_HIDDEN = 1 << 2,  /* a player who is dead or in an aircraft, or a thing that is away */
    GN_BODY_CARRIED = 1 << 3, /* by its owner */
    GN_BODY_SOLID = 1 << 4    /* a body that stops players */
};

typedef struct gn_body {
    uint32_t size;
    uint32_t kind;      /* a gn_kind */
    uint32_t flags;     /* GN_BODY_ bits */
    uint32_t teleports; /* changes when it jumps from one place to another */
    gn_id id;
    gn_id owner;    /* who threw, fired or last moved it */
    gn_id platform; /* that carries it */
    gn_vec3 position, velocity;
    gn_quat rotation;
    gn_vec3 half_size; /* of its box, or of the box around it */
    /* Either may be "", and both last until the next update. */
    const char *name; /* that the level gives a platform or a thing */
    const char *sort; /* a thing's declared kind, or a bullet's weapon */
} gn_body;

enum { GN_HANDS = 2, GN_ROPE_POINTS_MAX = 10 };

typedef struct gn_rope {
    uint32_t size;
    uint32_t point_count;

    double length;
    double slack;                       /* in the last stretch: draw it sagging by this much */
    gn_id body;                         /* that the anchor is on; 0 for the level */
    gn_vec3 points[GN_ROPE_POINTS_MAX]; /* the anchor, each edge that it wraps, and the player */
} gn_rope;

/* A player is also a gn_body. */
typedef struct gn_player {
    uint32_t size;
    uint32_t grounded;
    double facing;
    double yaw, pitch; /* the aim */
    int32_t health, score;
    gn_id crate;           /* held */
    gn_id aircraft;        /* flown */
    uint32_t team;         /* 0 for none */
    uint32_t frozen;       /* held still by the mode */
    const char *weapon;    /* in hand, or ""; lasts until the next update */
    int32_t ammo, reserve; /* what it can fire without reloading, and has besides; -1 never runs out */
    double reloading;      /* seconds left; known only of the client's own player */
} gn_player;

/* One of the game's weapons, and what the client's own player has of it. */
typedef struct gn_weapon {
    uint32_t size;
    uint32_t owned;
    int32_t ammo, reserve; /* as in gn_player */
    const char *name;      /* lasts until the next update */
} gn_weapon;

/* What a scoreboard needs. */
typedef struct gn_standing {
    uint32_t size;
    uint32_t team;
    int32_t score;
    uint32_t bot; /* one of the server's own */
} gn_standing;

/* 0 until it first plays, and for a spectator. */
gn_id gn_client_player_id(const gn_client *client);

/* Valid UTF-8 without control characters, which lasts until the next update. Empty if it is not known: a
 * name can come a moment after its player. */
const char *gn_client_player_name(const gn_client *client, gn_id player);

/* Tells the server where a spectator's camera is, so that what is near it comes first in a crowded scene:
 * with that player, or at `position` if there is none. */
void gn_client_watch(gn_client *client, gn_id player, gn_vec3 position);

/* Writes up to `capacity` ids, and returns how many there are. */
size_t gn_client_list(const gn_client *client, gn_kind kind, gn_id *ids, size_t capacity);

/* The same for every player in the room. In a crowd, gn_client_list has only those who are in view, and the
 * rest have nothing but a name and a standing, which may be a second old. */
size_t gn_client_list_everyone(const gn_client *client, gn_id *ids, size_t capacity);

/* Each returns false if there is no such thing now. */
bool gn_client_get_standing(const gn_client *client, gn_id id, gn_standing *standing);
bool gn_client_get_body(const gn_client *client, gn_id id, gn_body *body);
bool gn_client_get_player(const gn_client *client, gn_id id, gn_player *player);
bool gn_client_get_rope(const gn_client *client, gn_id player, uint32_t hand, gn_rope *rope);

/* They are numbered from 0, and it returns false past the last, or without a player. */
bool gn_client_get_weapon(const gn_client *client, uint32_t index, gn_weapon *weapon);

/* The box around the level. */
bool gn_client_get_bounds(const gn_client *client, gn_vec3 *min, gn_vec3 *max);

/* This player's value for a key such as "rope.max_length". NaN if there is none. */
double gn_client_tuning(const gn_client *client, const char *key);

/* ---- Anything, by name ---- */

/* The server names its kinds, fields and buttons, so these work for those that this library has never heard
 * of. A name that they return lasts until the next update, and is "" if there is none. */
gn_kind gn_client_kind(const gn_client *client, const char *name);
const char *gn_client_kind_name(const gn_client *client, gn_kind kind);
const char *gn_client_field_name(const gn_client *client, gn_kind kind, size_t index);

/* A part of a body's state as it is drawn, such as "health" or "dash.wait". Writes up to `capacity` numbers,
 * and returns how many it has: 1, or 3 for a vector. It returns 0 if there is no such field, or if the body
 * is another's and the server does not show that field to others. */
size_t gn_client_get_field(const gn_client *client, gn_id id, const char *name, double *values,
                           size_t capacity);

/* Its bit in gn_controls, or 0 if there is no such button. */
uint32_t gn_client_button(const gn_client *client, const char *name);

typedef struct gn_button {
    uint32_t size;
    uint32_t bit;     /* in gn_controls */
    const char *name; /* these last until the next update */
    /* What the game suggests, or "": a label for people, a browser's KeyboardEvent code or "Mouse0" to
     * "Mouse4", and a gamepad's button by its Xbox name. Only a game's own buttons have a label. */
    const char *label, *key, *pad;
} gn_button;

/* They are numbered from 0, and it returns false past the last. A new level may bring others. */
bool gn_client_get_button(const gn_client *client, uint32_t index, gn_button *button);

/* ---- The level's geometry ---- */

/* Of the level on view: "" and 0 until it first plays. Build your meshes again when the hash changes. */
const char *gn_client_level_name(const gn_client *client);
uint64_t gn_client_level_hash(const gn_client *client);

enum {
    GN_SURFACE_UNHOOKABLE = 1,
    GN_SURFACE_HAS_ART = 1 << 1 /* the level's art stands for it; see gn_client_art */
};

/* The triangles that players collide with. `body` is 0 for all that never moves, in the world's frame, or a
 * platform, in the frame of its gn_body. Writes up to `capacity` of them from number `first` on, and returns
 * how many the body has. Each takes nine floats in `corners` and one word of GN_SURFACE_ bits in `surfaces`;
 * either may be NULL. Neighbours in the list are near each other. A box's corners go anticlockwise from
 * outside, and a mesh's as in its file, but both sides collide. */
size_t gn_client_get_triangles(const gn_client *client, gn_id body, size_t first, float *corners,
                               uint32_t *surfaces, size_t capacity);

typedef enum gn_volume_kind {
    GN_VOLUME_TRIGGER,
    GN_VOLUME_CHECKPOINT,
    GN_VOLUME_KILL_ZONE,
    GN_VOLUME_JUMP_PAD
} gn_volume_kind;

/* A box that notices players, and that nothing collides with. */
typedef struct gn_volume {
    uint32_t size;
    uint32_t kind;       /* a gn_volume_kind */
    uint32_t checkpoint; /* its place in the course, from 1; 0 for other kinds */
    const char *name;    /* may be empty; lasts as long as the level is on view */
    gn_vec3 position, half_size;
    gn_quat rotation;
    gn_vec3 velocity; /* that a jump pad gives */
} gn_volume;

/* They are numbered from 0, and it returns false past the last. Checkpoints come in their order. */
bool gn_client_get_volume(const gn_client *client, uint32_t index, gn_volume *volume);

/* ---- Aiming ---- */

typedef struct gn_hit {
    uint32_t size;
    uint32_t hookable;
    gn_id body; /* 0 for the level */
    gn_vec3 point, normal;
} gn_hit;

/* Where a hook pressed now with this aim would land, aim assist included. */
bool gn_client_find_hook(const gn_client *client, double yaw, double pitch, gn_hit *hit);

/* Against all but players and projectiles, as they are drawn. */
bool gn_client_cast_ray(const gn_client *client, gn_vec3 from, gn_vec3 to, gn_hit *hit);

/* ---- Events ---- */

/* The player's own come when they are predicted, and the rest when the server reports them. Another's "cue",
 * which is for a sound or an effect, waits until its moment is drawn. Each comes once.
 * The newest 1,024 are kept, of which 256 may be chat lines and messages. docs/reference/events.md lists the
 * types and their members. */
typedef struct gn_event {
    uint32_t size;
    int32_t value;
    const char *type;   /* such as "hook_attached"; lasts as long as the client */
    const char *reason; /* such as "out_of_range", or "none" */
    gn_id player, subject;
    gn_vec3 point;
    /* Of a "chat" event, where the server's lines have no name, or a "message". A cue and a volume's events
     * have their name, and a thing's its kind. Otherwise they are empty. Both are valid UTF-8 without control
     * characters, and last until the next poll. */
    const char *text, *name;
    /* Of a shot, a wound or a death, or else "": what did it, and "head", "body" or "legs" if it hit a
     * player. They last until the next poll. */
    const char *weapon, *part;
} gn_event;

bool gn_client_poll_event(gn_client *client, gn_event *event);

enum { GN_CHAT_LINE_MAX = 200 }; /* bytes */

/* Sends a chat line, cut to that length, to the whole room and back to this client. False if it is blank,
 * if the client is not in a match, or if it is over the limit: four lines at once, then one every 2 s. While
 * the match is changing or being resumed, up to four lines wait, and it may be false sooner. */
bool gn_client_say(gn_client *client, const char *text);

/* Changes the name, cut to 31 bytes, and nothing else. It fails as gn_client_say does, and counts as a line.
 */
bool gn_client_rename(gn_client *client, const char *name);

/* ---- The mode: the script that gives the server its rules ---- */

typedef enum gn_value_type {
    GN_VALUE_NUMBER = 1,
    GN_VALUE_TEXT,
    GN_VALUE_POINT,
    GN_VALUE_COUNTDOWN, /* its number is the seconds left at this instant */
    GN_VALUE_STOPWATCH  /* its number is the seconds gone */
} gn_value_type;

/* Something that the mode shows to everyone, such as a timer or a team's score. */
typedef struct gn_value {
    uint32_t size;
    uint32_t type; /* a gn_value_type */
    double number;
    gn_vec3 point;
    const char *name, *text; /* valid UTF-8 without control characters, which lasts until the next update */
} gn_value;

/* One of a player's values, or with 0, of the room's. Each returns false if there is none. */
bool gn_client_get_value(const gn_client *client, gn_id player, const char *name, gn_value *value);
bool gn_client_get_value_at(const gn_client *client, gn_id player, size_t index, gn_value *value);

enum { GN_MESSAGE_NAME_MAX = 31, GN_MESSAGE_TEXT_MAX = 800 }; /* bytes */

/* Sends the mode a message, reliably; its own come as "message" events. `text` may be NULL, and travels as
 * one line of UTF-8. False if either part is too long, if the client has no player in a server's match, or if
 * it is over the limit: 20 at once, then 10 a second. */
bool gn_client_send(gn_client *client, const char *name, const char *text);

/* ---- The connection ---- */

typedef struct gn_stats {
    uint32_t size;
    uint32_t tick_rate;
    double round_trip, jitter; /* smoothed */
    double loss;               /* the share of recent snapshots that never came */
    double input_buffer;       /* ticks of input waiting at the server; 1 is just in time */
    double view_delay;         /* how far other players are drawn behind this one */
    uint64_t ticks;            /* predicted for the first time */
    uint64_t corrections;      /* times that predicted state was replaced by different bits */
    uint64_t corrections_missing_input, corrections_refused_claim, corrections_mismatch;
    const char *corrected_field; /* the first that differed in the last correction, or "" */
    uint64_t snapshots, entities_seen, malformed;
    uint64_t hooks_accepted, hooks_refused; /* by the server */
    uint64_t bytes_down, bytes_up;          /* as the transport counts them: for UDP, its payload */
    uint64_t resumes;
    double distance;                   /* travelled, by the server's positions */
    gn_vec3 server_position;           /* the player's, in the newest snapshot */
    const char *script_error;          /* the game's latest, or ""; lasts until the next update */
    uint64_t cues;                     /* the player's own that it predicted */
    const char *mismatched_field;      /* as corrected_field, but of the last mismatch */
    uint64_t corrections_other_player; /* in a fight, or in touch with someone */
} gn_stats;

void gn_client_get_stats(const gn_client *client, gn_stats *stats);

/* Makes the connection worse on purpose, in both directions. Over UDP it acts on each datagram, so the
 * handshake and resends meet it too. */
typedef struct gn_link_conditions {
    uint32_t size;
    uint32_t loss_burst; /* messages lost in a row each time */
    uint64_t seed;
    double round_trip; /* added; at most 10 */
    double jitter;     /* each message's delay is spread evenly over this much */
    double loss;       /* 0 to 1 */
} gn_link_conditions;

void gn_client_set_link_conditions(gn_client *client, const gn_link_conditions *conditions);

/* ---- Replays ---- */

/* A spectator of a recorded match, which gn_client_update plays and the usual getters show. A replay file is
 * zstd frames: pass what they inflate to, which is copied, and may be cut short anywhere. Returns NULL only
 * when out of memory. A broken replay gives a client in GN_STATE_CLOSED, now or on reaching the damage. Of
 * one that merely lacks its end, gn_client_status_text says where it breaks off. */
gn_client *gn_replay_open(const uint8_t *bytes, size_t size);

/* In seconds. The position rests at the end. Both are 0 for any other client. */
double gn_replay_duration(const gn_client *client);
double gn_replay_position(const gn_client *client);

/* The getters show the new position at once. Events on the way there, and any not yet polled, are dropped. */
void gn_replay_seek(gn_client *client, double seconds);

/* From 0, which pauses, to 64. It starts at 1. */
void gn_replay_set_speed(gn_client *client, double speed);

/* ---- Other transports ---- */

typedef enum gn_transport_status {
    GN_TRANSPORT_IDLE,
    GN_TRANSPORT_OPENED,
    GN_TRANSPORT_MESSAGE,
    GN_TRANSPORT_CLOSED
} gn_transport_status;

typedef struct gn_transport_event {
    uint32_t size; /* set by the client */
    /* A message, valid until the next poll. On opening, the server's key, if it has one. */
    const uint8_t *bytes;
    size_t byte_count;
    uint32_t reliable;
    uint32_t close_reason; /* a gn_close_reason from the server, or 0 */
} gn_transport_event;

/* Carries whole messages. Reliable ones arrive once and in order. The last three may be NULL. */
typedef struct gn_transport {
    uint32_t size;
    void *context;
    /* Starts a connection, dropping any earlier one without a word. Returns NULL, or why it cannot. */
    const char *(*open)(void *context);
    gn_transport_status (*poll)(void *context, gn_transport_event *event);
    void (*send)(void *context, bool reliable, const uint8_t *bytes, size_t byte_count);
    /* Ends each update. */
    void (*flush)(void *context);
    void (*count_bytes)(void *context, uint64_t *down, uint64_t *up);
    /* Tells the server that the player left, and frees the context. */
    void (*destroy)(void *context);
} gn_transport;

/* As gn_client_connect, over any transport. The client owns it from now on, even if this fails. */
gn_client *gn_client_create(const gn_transport *transport, const gn_client_options *options);

#ifdef __cplusplus
}
#endif

#endif
