#include "tools/common/failure.h"

#include "tools/common/progress.h"

#include <ctype.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

void fail(enum exit_code code, const char *format, ...)
{
    char message[2 * PATH_MAX];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    for (char *c = message; *c; c++)
        if (iscntrl((unsigned char)*c))
            *c = '?';
    progress_clear();
    fflush(stdout);
    fprintf(stderr, "ashlar: %s\n", message);
    exit((int)code);
}

void require(ashlar_status status)
{
    if (status != ASHLAR_SUCCESS)
        fail(EXIT_BAD_INPUT, "%s", ashlar_last_error());
}

static void *allocated(void *array, int64_t count, size_t size)
{
    if (!array)
        fail(EXIT_BAD_INPUT, "out of memory: no room for another %.3g GB",
             1e-9 * (double)count * (double)size);
    return array;
}

void *allocate(int64_t count, size_t size)
{
    return allocated(calloc(count > 0 ? (size_t)count : 1, size), count, size);
}

void *reallocate(void *array, int64_t count, size_t size)
{
    return allocated(reallocarray(array, count > 0 ? (size_t)count : 1, size), count, size);
}
