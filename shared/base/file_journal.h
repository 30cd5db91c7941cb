// The files that a piece of work read or tried to read, so that it can be done again when one changes.
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { JOURNAL_FILES_MAX = 4096 }; // later ones are left out

// Zero it to begin with.
typedef struct {
    struct JournalEntry {
        char *path;
        uint64_t stamp; // of the file just before it was read, or when it was last looked at
    } * entries;

    uint32_t count;
} FileJournal;

// Until it is called with NULL, every file_read on this thread goes into the journal.
void journal_record_into(FileJournal *journal);
// For file_read.
void journal_note(const char *path);

// Whether any of the files has been written, replaced, made or removed since the last look.
bool journal_look(FileJournal *journal);

// Adds the files that it lacks, and frees `other`.
void journal_absorb(FileJournal *journal, FileJournal *other);
void journal_free(FileJournal *journal);
