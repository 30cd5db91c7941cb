#include "protocol.h"

const char *close_reason_text(uint32_t reason) {
    static const char *const TEXTS[CLOSE_REASONS] = {
        [CLOSE_LOST] = "the connection was lost",
        [CLOSE_LEFT] = "the player left",
        [CLOSE_SHUTDOWN] = "the server is shutting down",
        [CLOSE_FULL] = "the server is full",
        [CLOSE_PROTOCOL_VERSION] = "client and server speak different protocol versions",
        [CLOSE_SIMULATION_VERSION] = "the server admits only its own simulation version",
        [CLOSE_BAD_HELLO] = "the client's first message was not a hello",
        [CLOSE_TOO_SLOW] = "the client took too long to join",
        [CLOSE_KICKED] = "kicked for breaking the rules too often",
        [CLOSE_REPLACED] = "the player came back on another connection",
        [CLOSE_SMALL_MTU] = "the client's MTU is too small for a snapshot",
        [CLOSE_KICKED_BY_OPERATOR] = "kicked by the server's operator",
        [CLOSE_BANNED] = "banned from this server",
        [CLOSE_PASSWORD_NEEDED] = "this server needs a password",
        [CLOSE_WRONG_PASSWORD] = "the password is wrong",
        [CLOSE_TOO_MANY_GUESSES] = "too many wrong passwords from this address; wait a minute",
        [CLOSE_TOKEN_NEEDED] = "this server needs a connect token",
        [CLOSE_TOKEN_INVALID] =
            "the connect token is damaged, or signed by a key that the server does not trust",
        [CLOSE_TOKEN_EXPIRED] = "the connect token has expired",
        [CLOSE_TOKEN_USED] = "the connect token has already been used",
        [CLOSE_TOKEN_FOR_ANOTHER_SERVER] = "the connect token is for another server",
        [CLOSE_TOO_MANY_CONNECTIONS] = "too many connections from this address",
        [CLOSE_TOO_MANY_ATTEMPTS] = "this address is connecting too often; wait a moment",
        [CLOSE_DRAINING] = "the server is about to close, and admits nobody new",
        [CLOSE_OVERLOADED] = "the server is too busy to admit anyone",
        [CLOSE_NO_SUCH_ROOM] = "the server has no room of that name",
        [CLOSE_NOT_READING] = "the client did not take what the server sent",
        [CLOSE_BAD_HANDSHAKE] = "the key exchange failed",
    };
    return reason < CLOSE_REASONS ? TEXTS[reason] : "the server gave a reason that this client does not know";
}
