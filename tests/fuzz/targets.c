#include "fuzz/targets.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const FuzzTarget *const TARGETS[] = {&API_TARGET,       &RULESET_TARGET,
                                            &CLIENT_TARGET,    &DATAGRAM_TARGET,
                                            &FILES_TARGET,     &GAME_TARGET,
                                            &HANDSHAKE_TARGET, &HTTP_TARGET,
                                            &HTTP3_TARGET,     &WEBSOCKET_TARGET,
                                            &LEVEL_TARGET,     &REPLAY_TARGET,
                                            &ROOM_TARGET,      NULL};

const FuzzTarget *fuzz_target_find(const char *name) {
    for (const FuzzTarget *const *target = TARGETS; *target; target++)
        if (strcmp((*target)->name, name) == 0) return *target;
    fprintf(stderr, "there is no fuzz target \"%s\"; choose from:", name);
    for (const FuzzTarget *const *target = TARGETS; *target; target++)
        fprintf(stderr, " %s", (*target)->name);
    fputc('\n', stderr);
    return NULL;
}

uint8_t *tight_copy(const void *bytes, size_t size) {
    if (size == 0) return NULL;
    uint8_t *copy = malloc(size);
    if (!copy) abort();
    return memcpy(copy, bytes, size);
}
