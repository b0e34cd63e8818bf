#ifndef ASHLAR_TESTS_API_PROCESS_MAPPED_H
#define ASHLAR_TESTS_API_PROCESS_MAPPED_H

#include <stdbool.h>
#include <stdio.h>
#include <string.h>

/* Whether this process has mapped a file whose path holds the text. Unlike the loader, Linux lists
 * the libraries of every namespace. */
static inline bool is_mapped(const char *text)
{
    char line[4096];
    bool found = false;
    FILE *maps = fopen("/proc/self/maps", "r");
    while (maps && !found && fgets(line, sizeof line, maps))
        found = strstr(line, text) != NULL;
    if (maps)
        fclose(maps);
    return found;
}

#endif
