// Calls to a running server's API. Each returns an exit status, and fills the command's answer or its error.
#pragma once

#include "admin/cli/command.h"

// False, with the command's error, if there is none.
bool find_data_dir(Command *command, char folder[PATH_SIZE]);

int api_get(Command *command, const char *route);
// Opens the object that api_post closes and sends.
JsonWriter *api_begin(Command *command);
int api_post(Command *command, const char *route);
// "-" is stdin.
int api_post_file(Command *command, const char *route, const char *path, size_t size_max);
void api_forget(Command *command);

// Prints the answer itself under --json, and otherwise this line. Returns 0.
int api_report(const Command *command, const char *format, ...) PRINTF_LIKE(2, 3);

const char *text_of(Json object, const char *key);
double number_of(Json object, const char *key);

// Adds --for, if it was given, as "seconds".
int put_duration(Command *command);
