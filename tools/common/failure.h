/* How the command ends when it cannot go on. */
#ifndef ASHLAR_TOOLS_COMMON_FAILURE_H
#define ASHLAR_TOOLS_COMMON_FAILURE_H

#include <ashlar/ashlar.h>
#include <stddef.h>

enum exit_code { EXIT_NUMERICAL = 1, EXIT_BAD_INPUT = 2 };

/* Prints "ashlar: " and the message on stderr, less any control characters, and exits. */
_Noreturn void fail(enum exit_code code, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Fails with the library's message unless the status is success. */
void require(ashlar_status status);

/* A zeroed array, never NULL. Fails if there is no memory for it. */
void *allocate(int64_t count, size_t size) __attribute__((returns_nonnull));

/* The same for realloc, which zeroes nothing. */
void *reallocate(void *array, int64_t count, size_t size) __attribute__((returns_nonnull));

#endif
