#pragma once

#define CLASS_NAME "GrapnelClient"

// The class's page in the editor's help, as XML. The caller frees it. NULL when out of memory.
char *help_create(void);
