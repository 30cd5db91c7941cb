// with_server COMMAND...: runs it beside a real server, whose address is added as a last argument.
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "support/process.h"

int main(int argc, char **argv) {
    uint16_t port;
    Process *server = server_start("--mode " SOURCE_DIR "/tests/library/echo.lua", &port);
    char address[32];
    snprintf(address, sizeof address, "127.0.0.1:%u", port);
    memmove(argv, argv + 1, (size_t)(argc - 1) * sizeof *argv);
    argv[argc - 1] = address;
    Process command = {.pid = fork(), .out_path = "/dev/null", .err_path = "/dev/null"};
    if (command.pid == 0) {
        execvp(argv[0], argv);
        perror(argv[0]);
        _exit(127);
    }
    bool passed = command.pid > 0 && process_wait(&command) == 0;
    passed &= process_stop(server, SIGINT) == 0;
    if (!passed) fprintf(stderr, "The server said:\n%s", server->err);
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
