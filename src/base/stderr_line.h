/* The library's lines on stderr. */
#ifndef ASHLAR_BASE_STDERR_LINE_H
#define ASHLAR_BASE_STDERR_LINE_H

#include <stdarg.h>
#include <stdio.h>

#include "base/pthread_cancel.h"

/* As fprintf, which on an unbuffered stream takes 8 KiB more of the stack. */
__attribute__((format(printf, 1, 2))) static inline void stderr_line(const char *format, ...)
{
    DEFER_PTHREAD_CANCEL;
    char line[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    fputs(line, stderr);
}

#endif
