#include "transport/cpace.h"

#include <assert.h>
#include <sodium.h>
#include <string.h>

#define DOMAIN "CPaceRistretto255"

enum { HASH_BLOCK_BYTES = 128 };

// The draft's lv_cat: each part follows its length, which at these sizes is one byte.
static void hash_part(crypto_hash_sha512_state *hash, const void *bytes, size_t size) {
    assert(size <= CPACE_PART_BYTES_MAX);
    crypto_hash_sha512_update(hash, &(uint8_t){(uint8_t)size}, 1);
    crypto_hash_sha512_update(hash, bytes, size);
}

static void hash_text(crypto_hash_sha512_state *hash, const char *text) {
    hash_part(hash, text, strlen(text));
}

void cpace_begin(Cpace *own, const CpaceSetting *setting, const char *password) {
    static const uint8_t ZEROS[HASH_BLOCK_BYTES];
    // The padding gives the password the hash's first block to itself.
    size_t used = 3 + strlen(DOMAIN) + strlen(password);
    uint8_t digest[crypto_hash_sha512_BYTES], generator[CPACE_SHARE_BYTES];
    crypto_hash_sha512_state hash;
    crypto_hash_sha512_init(&hash);
    hash_text(&hash, DOMAIN);
    hash_text(&hash, password);
    hash_part(&hash, ZEROS, used < HASH_BLOCK_BYTES ? HASH_BLOCK_BYTES - used : 0);
    hash_text(&hash, setting->channel);
    hash_part(&hash, setting->session_id, setting->session_id_size);
    crypto_hash_sha512_final(&hash, digest);
    crypto_core_ristretto255_from_hash(generator, digest);
    // Only the identity fails, which nobody can find a password for, and which the other end would refuse.
    if (crypto_scalarmult_ristretto255(own->share, own->secret, generator) != 0)
        memset(own->share, 0, CPACE_SHARE_BYTES);
    sodium_memzero(digest, sizeof digest);
    sodium_memzero(generator, sizeof generator);
}

bool cpace_finish(const Cpace *own, const CpaceSetting *setting, bool is_initiator,
                  const uint8_t other_share[CPACE_SHARE_BYTES], uint8_t key[CPACE_KEY_BYTES]) {
    uint8_t point[CPACE_SHARE_BYTES];
    if (crypto_scalarmult_ristretto255(point, own->secret, other_share) != 0) return false;
    crypto_hash_sha512_state hash;
    crypto_hash_sha512_init(&hash);
    hash_text(&hash, DOMAIN "_ISK");
    hash_part(&hash, setting->session_id, setting->session_id_size);
    hash_part(&hash, point, sizeof point);
    hash_part(&hash, is_initiator ? own->share : other_share, CPACE_SHARE_BYTES);
    hash_text(&hash, setting->initiator);
    hash_part(&hash, is_initiator ? other_share : own->share, CPACE_SHARE_BYTES);
    hash_text(&hash, setting->responder);
    crypto_hash_sha512_final(&hash, key);
    sodium_memzero(point, sizeof point);
    return true;
}
