#include <fcntl.h>
#include <malloc.h>
#include <stdlib.h>
#include <unistd.h>

#include "admin/admin_port.h"
#include "fleet/agones.h"
#include "front/process.h"
#include "front/watcher.h"
#include "web/https.h"
#include "web/web_port.h"

static const Service *const SERVICES[] = {&WEB_PORT, &ADMIN_PORT, &AGONES, &WATCHER, NULL};

// Or a socket would become stdin or stderr, which libuv refuses to close and the log would write to.
static void fill_standard_descriptors(void) {
    int file;
    while ((file = open("/dev/null", O_RDWR)) >= 0 && file <= STDERR_FILENO)
        continue;
    if (file >= 0) close(file);
}

static void print_check(const MatchSetup *setup) {
    const Warnings *warnings = &setup->notes.warnings;
    for (uint32_t i = 0; i < warnings->count && i < WARNINGS_KEPT; i++)
        fprintf(stderr, "grapnel-server: warning: %s\n", warnings->kept[i].message);
    if (warnings->count > WARNINGS_KEPT)
        fprintf(stderr, "grapnel-server: warning: and %u more\n", warnings->count - WARNINGS_KEPT);
    printf("The configuration is good. The level has %u triangles, and is %u bytes to download.\n",
           setup->level->mesh.triangle_count, setup->compiled.size);
    if (setup->art.count > 1)
        printf("The art is %zu bytes, in %u files.\n", setup->art.bytes, setup->art.count);
}

enum { OWN_MAPPING_BYTES = 6 << 10 };

int main(int argc, char **argv) {
    // Left to adjust this itself, glibc keeps the memory of old levels and rooms, the first trial room
    // included. A mapping's pages also cost nothing until they are written.
    mallopt(M_MMAP_THRESHOLD, OWN_MAPPING_BYTES);
    fill_standard_descriptors();
    Config *config = NULL;
    Error error;
    FileJournal files = {0};
    journal_record_into(&files);
    bool answered = config_load(argc, argv, &config, &error) == OPTIONS_ANSWERED;
    if (config && config->settings.check) config->trial_log = (ScriptLog){print_script_line, stdout};
    MatchSetup *setup = config ? match_setup_load(config, config->settings.level, NULL, &error) : NULL;
    journal_record_into(NULL);
    if (setup &&
        !(match_setup_check_levels(setup, config, &error) && https_check(&config->settings, &error))) {
        match_setup_release(setup);
        setup = NULL;
    }
    if (setup && !config->settings.check) return server_run(config, setup, files, SERVICES);
    journal_free(&files);
    if (answered) return EXIT_SUCCESS;
    int status = setup ? EXIT_SUCCESS : EXIT_BAD_INPUT;
    if (setup)
        print_check(setup);
    else
        fprintf(stderr, "grapnel-server: %s\n", error.message);
    match_setup_release(setup);
    config_free(config);
    return status;
}
