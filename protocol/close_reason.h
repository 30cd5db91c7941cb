// Why a connection ended. The numbers are on the wire, and the names in metrics and reports.
#pragma once

#include <stdint.h>

typedef enum {
    CLOSE_LOST, // what a transport reports when the other end falls silent
    CLOSE_LEFT,
    CLOSE_SHUTDOWN,
    CLOSE_FULL,
    CLOSE_PROTOCOL_VERSION,
    CLOSE_SIMULATION_VERSION,
    CLOSE_BAD_HELLO,
    CLOSE_TOO_SLOW,
    CLOSE_KICKED_FOR_VIOLATIONS,
    CLOSE_REPLACED,
    CLOSE_SMALL_MTU,
    CLOSE_KICKED_BY_OPERATOR,
    CLOSE_BANNED,
    CLOSE_PASSWORD_NEEDED,
    CLOSE_WRONG_PASSWORD,
    CLOSE_TOO_MANY_GUESSES,
    CLOSE_TOKEN_NEEDED,
    CLOSE_TOKEN_INVALID,
    CLOSE_TOKEN_EXPIRED,
    CLOSE_TOKEN_USED,
    CLOSE_TOKEN_FOR_ANOTHER_SERVER,
    CLOSE_TOO_MANY_CONNECTIONS,
    CLOSE_TOO_MANY_ATTEMPTS,
    CLOSE_DRAINING,
    CLOSE_OVERLOADED,
    CLOSE_NO_SUCH_ROOM,
    CLOSE_NOT_READING,
    CLOSE_BAD_HANDSHAKE,
    CLOSE_NOT_ENCRYPTED,
    CLOSE_KICKED_BY_MODE,
    CLOSE_REASONS,
} CloseReason;

// Both take any number. The text is a sentence fragment for people.
const char *close_reason_name(uint32_t reason);
const char *close_reason_text(uint32_t reason);
