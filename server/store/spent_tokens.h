// The connect tokens that have let someone play, each kept until it would have expired anyway.
#pragma once

#include "store/database.h"
#include "transport/connect_token.h"

bool token_is_spent(Database *database, const uint8_t nonce[TOKEN_NONCE_BYTES]);
// False if it was spent already. Of several servers that try, exactly one succeeds.
bool token_spend(Database *database, const uint8_t nonce[TOKEN_NONCE_BYTES], int64_t expires, int64_t now);
void token_refund(Database *database, const uint8_t nonce[TOKEN_NONCE_BYTES]);
