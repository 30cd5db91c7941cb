#include "close_reason.h"

static const struct {
    const char *name, *text;
} REASONS[CLOSE_REASONS] = {
    [CLOSE_LOST] = {"lost", "the connection was lost"},
    [CLOSE_LEFT] = {"left", "the player left"},
    [CLOSE_SHUTDOWN] = {"shutdown", "the server is shutting down"},
    [CLOSE_FULL] = {"full", "the server is full"},
    [CLOSE_PROTOCOL_VERSION] = {"protocol_version", "client and server speak different protocol versions"},
    [CLOSE_SIMULATION_VERSION] = {"simulation_version", "the server admits only its own simulation version"},
    [CLOSE_BAD_HELLO] = {"bad_hello", "the client's first message was not a hello"},
    [CLOSE_TOO_SLOW] = {"too_slow", "the client took too long to join"},
    [CLOSE_KICKED_FOR_VIOLATIONS] = {"kicked_for_violations", "kicked for breaking the rules too often"},
    [CLOSE_REPLACED] = {"replaced", "the player came back on another connection"},
    [CLOSE_SMALL_MTU] = {"small_mtu", "the client's MTU is too small for a snapshot"},
    [CLOSE_KICKED_BY_OPERATOR] = {"kicked_by_operator", "kicked by the server's operator"},
    [CLOSE_BANNED] = {"banned", "banned from this server"},
    [CLOSE_PASSWORD_NEEDED] = {"password_needed", "this server needs a password"},
    [CLOSE_WRONG_PASSWORD] = {"wrong_password", "the password is wrong"},
    [CLOSE_TOO_MANY_GUESSES] = {"too_many_guesses",
                                "too many wrong passwords from this address; wait a minute"},
    [CLOSE_TOKEN_NEEDED] = {"token_needed", "this server needs a connect token"},
    [CLOSE_TOKEN_INVALID] =
        {"token_invalid", "the connect token is damaged, or signed by a key that the server does not trust"},
    [CLOSE_TOKEN_EXPIRED] = {"token_expired", "the connect token has expired"},
    [CLOSE_TOKEN_USED] = {"token_used", "the connect token has already been used"},
    [CLOSE_TOKEN_FOR_ANOTHER_SERVER] = {"token_for_another_server",
                                        "the connect token is for another server"},
    [CLOSE_TOO_MANY_CONNECTIONS] = {"too_many_connections", "too many connections from this address"},
    [CLOSE_TOO_MANY_ATTEMPTS] = {"too_many_attempts", "this address is connecting too often; wait a moment"},
    [CLOSE_DRAINING] = {"draining", "the server is about to close, and admits nobody new"},
    [CLOSE_OVERLOADED] = {"overloaded", "the server is too busy to admit anyone"},
    [CLOSE_NO_SUCH_ROOM] = {"no_such_room", "the server has no room of that name"},
    [CLOSE_NOT_READING] = {"not_reading", "the client did not take what the server sent"},
    [CLOSE_BAD_HANDSHAKE] = {"bad_handshake", "the key exchange failed"},
    [CLOSE_NOT_ENCRYPTED] = {"not_encrypted", "the server takes only encrypted connections; use wss://"},
    [CLOSE_KICKED_BY_MODE] = {"kicked_by_mode", "kicked by the game"},
};

const char *close_reason_name(uint32_t reason) {
    return reason < CLOSE_REASONS ? REASONS[reason].name : "unknown";
}

const char *close_reason_text(uint32_t reason) {
    return reason < CLOSE_REASONS ? REASONS[reason].text
                                  : "the server gave a reason that this client does not know";
}
