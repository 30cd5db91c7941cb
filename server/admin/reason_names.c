#include "admin/reason_names.h"

#include <assert.h>

#include "math/scalar.h"

static const char *const NAMES[] = {
    [CLOSE_LOST] = "lost",
    [CLOSE_LEFT] = "left",
    [CLOSE_SHUTDOWN] = "shutdown",
    [CLOSE_FULL] = "full",
    [CLOSE_PROTOCOL_VERSION] = "protocol_version",
    [CLOSE_SIMULATION_VERSION] = "simulation_version",
    [CLOSE_BAD_HELLO] = "bad_hello",
    [CLOSE_TOO_SLOW] = "too_slow",
    [CLOSE_KICKED] = "kicked",
    [CLOSE_REPLACED] = "replaced",
    [CLOSE_SMALL_MTU] = "small_mtu",
    [CLOSE_KICKED_BY_OPERATOR] = "kicked_by_operator",
    [CLOSE_BANNED] = "banned",
    [CLOSE_PASSWORD_NEEDED] = "password_needed",
    [CLOSE_WRONG_PASSWORD] = "wrong_password",
    [CLOSE_TOO_MANY_GUESSES] = "too_many_guesses",
    [CLOSE_TOKEN_NEEDED] = "token_needed",
    [CLOSE_TOKEN_INVALID] = "token_invalid",
    [CLOSE_TOKEN_EXPIRED] = "token_expired",
    [CLOSE_TOKEN_USED] = "token_used",
    [CLOSE_TOKEN_FOR_ANOTHER_SERVER] = "token_for_another_server",
    [CLOSE_TOO_MANY_CONNECTIONS] = "too_many_connections",
    [CLOSE_TOO_MANY_ATTEMPTS] = "too_many_attempts",
    [CLOSE_DRAINING] = "draining",
    [CLOSE_OVERLOADED] = "overloaded",
    [CLOSE_NO_SUCH_ROOM] = "no_such_room",
    [CLOSE_NOT_READING] = "not_reading",
    [CLOSE_BAD_HANDSHAKE] = "bad_handshake",
};

static_assert(COUNT_OF(NAMES) == CLOSE_REASONS, "every reason needs a name");

const char *close_reason_name(CloseReason reason) {
    return NAMES[reason];
}
