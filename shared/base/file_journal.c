#include "base/file_journal.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "math/hash.h"

// Readers call readers several deep, and this spares each of them a parameter.
static _Thread_local FileJournal *recording;

// It goes by the path and follows links, so a file that is saved under another name and renamed has changed.
// A pipe never does.
static uint64_t stamp_of(const char *path) {
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode)) return 0;
    uint64_t stamp = hash_word(hash_word(HASH_START, status.st_ino), (uint64_t)status.st_size);
    return hash_word(hash_word(stamp, (uint64_t)status.st_ctim.tv_sec), (uint64_t)status.st_ctim.tv_nsec);
}

static void add(FileJournal *journal, const char *path, uint64_t stamp) {
    if (journal->count == JOURNAL_FILES_MAX) return;
    for (uint32_t i = 0; i < journal->count; i++)
        if (strcmp(journal->entries[i].path, path) == 0) return;
    if (!journal->entries) journal->entries = calloc(JOURNAL_FILES_MAX, sizeof *journal->entries);
    char *copy = journal->entries ? strdup(path) : NULL;
    if (copy) journal->entries[journal->count++] = (struct JournalEntry){copy, stamp};
}

void journal_record_into(FileJournal *journal) {
    recording = journal;
}

void journal_note(const char *path) {
    if (recording) add(recording, path, stamp_of(path));
}

bool journal_look(FileJournal *journal) {
    bool changed = false;
    for (uint32_t i = 0; i < journal->count; i++) {
        uint64_t stamp = stamp_of(journal->entries[i].path);
        changed |= stamp != journal->entries[i].stamp;
        journal->entries[i].stamp = stamp;
    }
    return changed;
}

void journal_absorb(FileJournal *journal, FileJournal *other) {
    for (uint32_t i = 0; i < other->count; i++)
        add(journal, other->entries[i].path, other->entries[i].stamp);
    journal_free(other);
}

void journal_free(FileJournal *journal) {
    for (uint32_t i = 0; i < journal->count; i++)
        free(journal->entries[i].path);
    free(journal->entries);
    *journal = (FileJournal){0};
}
