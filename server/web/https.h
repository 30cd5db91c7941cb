// Keeps the web port's certificate up to date with its files.
#pragma once

#include "base/file_journal.h"
#include "front/server.h"
#include "http/tls.h"

typedef struct {
    uv_timer_t timer;      // first, so that its pointer is also this one
    TlsIdentity *identity; // NULL unless the port speaks HTTPS
    Log *log;
    char certificate_path[PATH_SIZE], key_path[PATH_SIZE];
    FileJournal files;
    bool is_unsettled, has_lapsed;
} Https;

// For --check.
bool https_check(const Settings *settings, Error *error);

// Whatever the result, call the other two.
bool https_open(Https *https, Server *server, Error *error);
void https_close(Https *https);
void https_free(Https *https);
