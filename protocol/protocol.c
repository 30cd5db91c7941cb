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
    };
    return reason < CLOSE_REASONS ? TEXTS[reason] : "the server gave a reason that this client does not know";
}
