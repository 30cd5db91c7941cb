// SHA-256, for the client core, which links no library.
#pragma once

#include <stddef.h>
#include <stdint.h>

enum { SHA256_BYTES = 32 };

void sha256(uint8_t digest[SHA256_BYTES], const uint8_t *bytes, size_t size);
