// What the server leaves in its data folder for grapnel-admin.
#pragma once

#define ADMIN_TOKEN_FILE "admin.token"     // 64 hexadecimal digits
#define ADMIN_ADDRESS_FILE "admin.address" // IP:PORT, while the server runs

enum { ADMIN_PORT_DEFAULT = 7790, BANS_JSON_BYTES_MAX = 32 << 20 };

#define RECORDS_JSON_BYTES_MAX (64 * MEBIBYTE)
