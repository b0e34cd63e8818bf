/* The message behind ashlar_last_error. */
#ifndef ASHLAR_BASE_ERRORS_H
#define ASHLAR_BASE_ERRORS_H

#include <ashlar/ashlar.h>

/* Sets this thread's message, and returns the status. */
__attribute__((cold, format(printf, 2, 3))) ashlar_status fail(ashlar_status status,
                                                               const char *format, ...);

#endif
