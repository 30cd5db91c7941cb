// The built pages that ship with the server, in share/grapnel beside the program's bin.
#pragma once

#include "http/http.h"

typedef struct {
    char folder[PATH_SIZE];
    bool may_be_framed; // by pages of other sites
} Pages;

Pages pages_find(const char *name, bool may_be_framed);
// Answers with the file, or with what is missing.
void pages_serve(const Pages *pages, HttpRequest *request);

// By its extension.
const char *content_type_of(const char *path);
