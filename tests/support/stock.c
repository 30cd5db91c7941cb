#include "support/stock.h"

#include <stdlib.h>

const Ruleset *stock_ruleset(void) {
    static const Ruleset *ruleset;
    if (!ruleset) ruleset = stock_ruleset_create();
    if (!ruleset) abort();
    return ruleset;
}
