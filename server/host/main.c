#include <stdlib.h>

#include "host/server.h"

int main(int argc, char **argv) {
    Config config;
    Error error;
    OptionsResult result = config_load(&config, argc, argv, &error);
    int status = EXIT_SUCCESS;
    if (result == OPTIONS_BAD) {
        fprintf(stderr, "grapnel-server: %s\n", error.message);
        status = EXIT_BAD_INPUT;
    } else if (result == OPTIONS_RUN && config.check_only) {
        printf("The configuration is good. The level has %u triangles, and is %u bytes to download.\n",
               config.level->mesh.triangle_count, config.compiled.size);
    } else if (result == OPTIONS_RUN) {
        status = server_run(&config);
    }
    config_free(&config);
    return status;
}
