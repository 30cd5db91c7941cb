// libFuzzer's entry points: fuzzer --target=NAME [LIBFUZZER FLAGS] [CORPUS FOLDER | INPUT]...
#include <stdlib.h>
#include <string.h>

#include "fuzz/targets.h"

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

static const FuzzTarget *target;

int LLVMFuzzerInitialize(int *argc, char ***argv) {
    static const char FLAG[] = "--target="; // libFuzzer leaves flags with two dashes alone
    const char *name = "";
    for (int i = 1; i < *argc; i++)
        if (strncmp((*argv)[i], FLAG, strlen(FLAG)) == 0) name = (*argv)[i] + strlen(FLAG);
    target = fuzz_target_find(name);
    if (!target) exit(2);
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    target->run(bytes, size);
    return 0;
}
