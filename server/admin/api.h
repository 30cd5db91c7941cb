// The JSON API's routes, for requests that have shown the token.
#pragma once

#include "admin/event_stream.h"

size_t api_body_size_max(const HttpHead *head);
// Once the body is here.
void api_answer(Server *server, EventReaders *events, HttpRequest *request);
