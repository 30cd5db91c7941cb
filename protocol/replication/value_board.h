// The values that a mode shows. They are kept in the order of their last change, so that all a reader has to
// remember is how far it has got, and one that falls behind skips what has been replaced meanwhile.
#pragma once

#include "mode_messages.h"

typedef struct ValueBoard ValueBoard;

// NULL when out of memory.
ValueBoard *value_board_create(uint32_t players);
void value_board_destroy(ValueBoard *board);

// By owner and name; VALUE_NONE removes. False if the owner has no place left.
bool value_board_set(ValueBoard *board, const Value *value);

// NULL if there is none, or no board.
const Value *value_board_get(const ValueBoard *board, EntityId owner, const char *name);

// `revision` is the reader's, and 0 at first. Both take a NULL board.
bool value_board_has_news(const ValueBoard *board, uint64_t revision);
// Writes one message with as much of the news as fits, and returns the reader's next revision.
uint64_t value_board_write(const ValueBoard *board, uint64_t revision, Stream *stream);
