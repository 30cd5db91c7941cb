// Whatever reads the server's log may end first.
#include "support/check.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "support/process.h"
#include "support/scratch.h"

TEST(a_server_outlives_the_reader_of_its_log) {
    const char *path = scratch_path("log");
    assert_int_equal(mkfifo(path, 0600), 0);
    signal(SIGPIPE, SIG_DFL); // or the server might inherit its protection
    // With a TCP port, libwebsockets would ignore the signal for it.
    Process *server = process_start(
        "2>%s grapnel-server --bind 127.0.0.1 --port 0 --web-port off --admin-port off --level playground",
        path);
    FILE *log = fopen(path, "r");
    assert_non_null(log);
    char line[1024] = "";
    while (!strstr(line, "listening on UDP"))
        assert_non_null(fgets(line, sizeof line, log));
    fclose(log);
    assert_int_equal(process_stop(server, SIGTERM), 0); // which it logs
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_server_outlives_the_reader_of_its_log),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
