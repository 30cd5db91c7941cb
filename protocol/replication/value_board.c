#include "replication/value_board.h"

#include <stdlib.h>

#include "handshake.h"

typedef struct Slot {
    Value value;
    uint64_t revision; // 0 until it is first used
    struct Slot *older, *newer;
} Slot;

struct ValueBoard {
    Slot *newest;
    Slot slots[];
};

ValueBoard *value_board_create(uint32_t players) {
    return calloc(1, sizeof(ValueBoard) + value_slot_count(players) * sizeof(Slot));
}

void value_board_destroy(ValueBoard *board) {
    free(board);
}

// The one with that name, or else the first that is free.
static Slot *find_slot(Slot *first, const Value *value) {
    Slot *vacant = NULL;
    for (Slot *slot = first + value_places(value->owner); slot-- > first;) {
        if (!value_belongs_to(&slot->value, value->owner))
            vacant = slot;
        else if (strcmp(slot->value.name, value->name) == 0)
            return slot;
    }
    return value->type == VALUE_NONE ? NULL : vacant;
}

const Value *value_board_get(const ValueBoard *board, EntityId owner, const char *name) {
    const Slot *first = board ? &board->slots[value_first_slot(owner)] : NULL;
    for (const Slot *slot = first; first && slot < first + value_places(owner); slot++)
        if (value_belongs_to(&slot->value, owner) && strcmp(slot->value.name, name) == 0) return &slot->value;
    return NULL;
}

static bool is_same(const Value *a, const Value *b) {
    return a->owner == b->owner && a->type == b->type && a->number == b->number &&
           vec3_is_zero(vec3_sub(a->point, b->point)) && strcmp(a->text, b->text) == 0;
}

static void make_newest(ValueBoard *board, Slot *slot) {
    slot->revision = board->newest ? board->newest->revision + 1 : 1;
    if (slot == board->newest) return;
    if (slot->older) slot->older->newer = slot->newer;
    if (slot->newer) slot->newer->older = slot->older;
    slot->older = board->newest;
    slot->newer = NULL;
    if (board->newest) board->newest->newer = slot;
    board->newest = slot;
}

bool value_board_set(ValueBoard *board, const Value *value) {
    Slot *first = &board->slots[value_first_slot(value->owner)], *slot = find_slot(first, value);
    if (!slot) return value->type == VALUE_NONE;
    if (is_same(&slot->value, value)) return true;
    slot->value = *value;
    slot->value.place = (uint32_t)(slot - first);
    make_newest(board, slot);
    return true;
}

bool value_board_has_news(const ValueBoard *board, uint64_t revision) {
    return board && board->newest && board->newest->revision > revision;
}

uint64_t value_board_write(const ValueBoard *board, uint64_t revision, Stream *stream) {
    const Slot *slot = value_board_has_news(board, revision) ? board->newest : NULL;
    while (slot && slot->older && slot->older->revision > revision)
        slot = slot->older;
    message_type_serialize(stream, MESSAGE_VALUES);
    for (; slot && stream_bits_left(stream) / 8 > VALUE_BYTES_MAX; slot = slot->newer) {
        Value value = slot->value;
        stream_bool(stream, true);
        value_serialize(stream, &value);
        revision = slot->revision;
    }
    stream_bool(stream, false);
    return revision;
}
