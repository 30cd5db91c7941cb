// Keeps the table in docs/tuning.md in step with the code. GRAPNEL_UPDATE_DOCS=1 rewrites it.
#include "support/check.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "simulation/tuning_keys.h"

#define PAGE SOURCE_DIR "/docs/tuning.md"
#define TABLE_HEAD "| Key | Default | Allowed | Unit | Meaning |\n|---|---|---|---|---|\n"

enum { PAGE_SIZE_MAX = 1 << 16 };

static void append_row(char *table, const TuningKey *key) {
    text_append(table, PAGE_SIZE_MAX, "| `%s` | ", key->name);
    if (key->choices)
        text_append(table, PAGE_SIZE_MAX, "%s | %s", key->choices[(int)key->initial],
                    names_list(key->choices).text);
    else
        text_append(table, PAGE_SIZE_MAX, "%.10g | %.10g to %.10g%s", key->initial, key->min, key->max,
                    key->type == TUNING_INTEGER ? ", whole" : "");
    text_append(table, PAGE_SIZE_MAX, " | %s | %s |\n", key->unit, key->help);
}

static int by_section(const void *a, const void *b) {
    const TuningKey *first = tuning_key(*(const size_t *)a), *second = tuning_key(*(const size_t *)b);
    size_t length = strcspn(first->name, ".") + 1;
    bool first_nested = strchr(first->name, '.'), second_nested = strchr(second->name, '.');
    int order = first_nested && second_nested ? strncmp(first->name, second->name, length)
                                              : first_nested - second_nested;
    return order ? order : *(const size_t *)a < *(const size_t *)b ? -1 : 1;
}

TEST(the_page_lists_every_key_as_the_code_has_it) {
    static char page[PAGE_SIZE_MAX], table[PAGE_SIZE_MAX] = TABLE_HEAD;
    size_t order[1024], count = 0;
    for (; tuning_key(count); count++)
        order[count] = count;
    qsort(order, count, sizeof *order, by_section);
    for (size_t i = 0; i < count; i++)
        append_row(table, tuning_key(order[i]));

    FILE *file = fopen(PAGE, "r");
    assert_non_null(file);
    assert_true(fread(page, 1, sizeof page - 1, file) > 0);
    fclose(file);
    const char *found = strstr(page, TABLE_HEAD);
    assert_non_null(found);
    if (getenv("GRAPNEL_UPDATE_DOCS") && (file = fopen(PAGE, "w"))) {
        fprintf(file, "%.*s%s", (int)(found - page), page, table);
        fclose(file);
    } else if (found && strcmp(found, table) != 0) {
        fail_msg("docs/tuning.md is out of date. Run this test with GRAPNEL_UPDATE_DOCS=1.");
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_page_lists_every_key_as_the_code_has_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
