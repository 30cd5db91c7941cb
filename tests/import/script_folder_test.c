// What `require` may read.
#include "support/check.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/script_folder.h"
#include "support/scratch.h"

static char folder[PATH_SIZE];

static int make_folder(void **state) {
    (void)state;
    snprintf(folder, sizeof folder, "%s", scratch_path("game"));
    bool failed = mkfifo(scratch_path("game/pipe.lua"), 0600);
    scratch_text("game/lib/util.lua", "\xef\xbb\xbfreturn 1\r\n");
    scratch_text("game/latin.lua", "\nreturn '\xe9'");
    scratch_text("game2/secret.lua", "return 2");
    return failed || symlink("lib/util.lua", scratch_path("game/alias.lua")) ||
           symlink("../game2/secret.lua", scratch_path("game/out.lua")) ||
           symlink("../game2", scratch_path("game/away")) || symlink("game", scratch_path("current"));
}

TEST(a_module_is_found_by_its_name_and_through_links_that_stay_inside) {
    static const char *const CASES[][3] = {{"game", "lib.util", "lib/util.lua"},
                                           {"game/", "lib/util", "lib/util.lua"},
                                           {"current", "alias", "alias.lua"}};
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        ScriptFile file;
        Error error;
        if (!script_folder_read(scratch_path(CASES[i][0]), CASES[i][1], &file, &error))
            fail_msg("%s", error.message);
        assert_string_equal(file.name, CASES[i][2]);
        assert_string_equal(file.real_name, "lib/util.lua");
        assert_string_equal(file.source.data, "return 1\n");
        bytes_free(&file.source);
    }
}

TEST(anything_else_is_refused_with_the_reason) {
    static const char *const CASES[][2] = {
        {"../game2/secret", "names no file in or under"},
        {"lib/../../game2/secret", "names no file in or under"},
        {"..\\game2\\secret", "names no file in or under"},
        {"/lib/util", "names no file in or under"},
        {"", "names no file in or under"},
        {"out", "a link leads outside"},
        {"away.secret", "a link leads outside"},
        {"pipe", "not an ordinary file"},
        {"lib.utils", "there is no file"},
        {"lib/util.lua", "leave \".lua\" out"},
        {"latin", "latin.lua:2: this text is not UTF-8"},
        {"a234567890123456789012345678901234567890123456789012345", "at most 54 bytes"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        ScriptFile file;
        Error error;
        assert_false(script_folder_read(folder, CASES[i][0], &file, &error));
        if (!strstr(error.message, CASES[i][1])) fail_msg("%s: %s", CASES[i][0], error.message);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_module_is_found_by_its_name_and_through_links_that_stay_inside),
        cmocka_unit_test(anything_else_is_refused_with_the_reason),
    };
    return cmocka_run_group_tests(tests, make_folder, NULL);
}
