// CPace on ristretto255 with SHA-512, from the CFRG's draft-irtf-cfrg-cpace. Two ends agree on a key only if
// they have the same password, and what either sends lets the other test one guess and no more.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { CPACE_SHARE_BYTES = 32, CPACE_KEY_BYTES = 64, CPACE_PART_BYTES_MAX = 127 };

// What both ends know, besides the password.
typedef struct {
    const char *channel, *initiator, *responder;
    const uint8_t *session_id;
    size_t session_id_size;
} CpaceSetting;

// One end's half. The caller draws the secret scalar.
typedef struct {
    uint8_t secret[CPACE_SHARE_BYTES], share[CPACE_SHARE_BYTES];
} Cpace;

// Makes the share from the secret.
void cpace_begin(Cpace *own, const CpaceSetting *setting, const char *password);
// False if the other end's share is no point of the group, or its identity.
bool cpace_finish(const Cpace *own, const CpaceSetting *setting, bool is_initiator,
                  const uint8_t other_share[CPACE_SHARE_BYTES], uint8_t key[CPACE_KEY_BYTES]);
