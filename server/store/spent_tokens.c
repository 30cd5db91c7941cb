#include "store/spent_tokens.h"

// A token that was good at the door is spent only after the level has loaded, and may have expired by then.
enum { KEPT_AFTER_EXPIRY_SECONDS = 86400 };

bool token_is_spent(Database *database, const uint8_t nonce[TOKEN_NONCE_BYTES]) {
    return sql_run(database,
                   (Sql){"SELECT 1 FROM spent_tokens WHERE nonce = ?", {SQL_BLOB(nonce, TOKEN_NONCE_BYTES)}});
}

bool token_spend(Database *database, const uint8_t nonce[TOKEN_NONCE_BYTES], int64_t expires, int64_t now) {
    sql_run(database, (Sql){"DELETE FROM spent_tokens WHERE expires < ?",
                            {SQL_INTEGER(now - KEPT_AFTER_EXPIRY_SECONDS)}});
    return sql_run(database,
                   (Sql){"INSERT OR IGNORE INTO spent_tokens (nonce, expires) VALUES (?, ?) RETURNING 1",
                         {SQL_BLOB(nonce, TOKEN_NONCE_BYTES), SQL_INTEGER(expires)}});
}

void token_refund(Database *database, const uint8_t nonce[TOKEN_NONCE_BYTES]) {
    sql_run(database,
            (Sql){"DELETE FROM spent_tokens WHERE nonce = ?", {SQL_BLOB(nonce, TOKEN_NONCE_BYTES)}});
}
