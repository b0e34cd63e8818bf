#include "runtime/topology.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int topology_core(const char *folder, int cpu)
{
    char path[256], list[16];
    snprintf(path, sizeof path, "%s/cpu%d/topology/thread_siblings_list", folder, cpu);
    FILE *file = fopen(path, "re");
    if (!file)
        return cpu;
    long lowest = fgets(list, sizeof list, file) ? strtol(list, NULL, 10) : cpu;
    fclose(file);
    return lowest >= 0 && lowest < cpu ? (int)lowest : cpu;
}

/* The value of the first line "key : value", without blanks at its ends; or "". */
static const char *find_value(FILE *file, const char *key, char line[static CPU_NAME_BYTES])
{
    rewind(file);
    while (fgets(line, CPU_NAME_BYTES, file)) {
        if (strncasecmp(line, key, strlen(key)) != 0)
            continue;
        char *value = line + strlen(key), *end = strchr(line, '\0');
        value += strspn(value, " \t");
        if (*value++ != ':')
            continue;
        value += strspn(value, " \t");
        while (end > value && strchr(" \n", end[-1]))
            *--end = '\0';
        return value;
    }
    return "";
}

void topology_name(const char *cpuinfo, char name[static CPU_NAME_BYTES])
{
    /* Each key, and the words before its value. */
    static const char *const parts[][2] = {
        {"model name", ""},
        {"cpu", ""},
        {"cpu family", " family "},
        {"model", " model "},
        {"CPU implementer", " implementer "},
        {"CPU part", " part "},
    };
    snprintf(name, CPU_NAME_BYTES, "unknown");
    FILE *file = fopen(cpuinfo, "re");
    if (!file)
        return;
    size_t length = 0;
    for (size_t k = 0; k < sizeof parts / sizeof *parts && length < CPU_NAME_BYTES; k++) {
        char line[CPU_NAME_BYTES];
        const char *value = find_value(file, parts[k][0], line);
        if (*value)
            length += snprintf(name + length, CPU_NAME_BYTES - length, "%s%s", parts[k][1], value);
    }
    fclose(file);
}
