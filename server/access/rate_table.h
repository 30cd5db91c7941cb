// How often each address may do something, in fixed memory.
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    double per_second, burst;
} Rate;

enum { RATE_TABLE_SETS = 1024, RATE_TABLE_WAYS = 4 };

// When a set is full, the address that owes least is forgotten.
typedef struct {
    uint8_t key[16]; // so that nobody can choose whose set to crowd

    struct RateEntry {
        uint32_t ip;
        double paid_at; // when all that it has taken will have been earned
    } sets[RATE_TABLE_SETS][RATE_TABLE_WAYS];
} RateTable;

void rate_table_init(RateTable *table);

// `now` is in seconds, and above 0.
bool rate_table_allows(RateTable *table, uint32_t ip, Rate rate, double now);
// The same, and counts it if so.
bool rate_table_take(RateTable *table, uint32_t ip, Rate rate, double now);
