#include "replication/record_budget.h"

// Enough for a header that skips some slots and names its age.
enum { HEADER_BITS = 14 };

static uint32_t cost_of(const Record *record) {
    return HEADER_BITS + (record->encoding ? record->encoding->bit_count : 0);
}

uint32_t records_keep_urgent(Record *records, uint32_t count, uint64_t bits_left) {
    uint32_t costs[RECORD_RANKS] = {0}, cutoff = RECORD_RANKS - 1, kept = 0;
    for (uint32_t i = 0; i < count; i++)
        costs[records[i].rank] += cost_of(&records[i]);
    for (; cutoff > 0 && costs[cutoff] <= bits_left; cutoff--)
        bits_left -= costs[cutoff];
    for (const Record *record = records; record < records + count; record++) {
        if (record->rank < cutoff || (record->rank == cutoff && cost_of(record) > bits_left)) continue;
        if (record->rank == cutoff) bits_left -= cost_of(record);
        records[kept++] = *record;
    }
    return kept;
}
