#include "base/errors.h"

#include <stdarg.h>
#include <stdio.h>

#define STATUS_ROW(name, value, message) [value] = {#name, message},
static const struct {
    const char *name, *message;
} statuses[] = {ASHLAR_STATUS_LIST(STATUS_ROW)};

enum { STATUSES = sizeof statuses / sizeof *statuses };

static _Thread_local char last_error[640];

const char *ashlar_status_name(ashlar_status status)
{
    return (unsigned)status < STATUSES ? statuses[status].name : "unknown";
}

const char *ashlar_status_message(ashlar_status status)
{
    return (unsigned)status < STATUSES ? statuses[status].message : "unknown status";
}

const char *ashlar_last_error(void)
{
    return last_error;
}

ashlar_status fail(ashlar_status status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(last_error, sizeof last_error, format, arguments);
    va_end(arguments);
    return status;
}
