/* The Fortran module's way into ashlar_last_error, since Fortran has no thread-local storage. It is
 * in every build of libashlar, because users compile the module's source for themselves. */
#include "base/errors.h"

/* Sets this thread's message, and returns the status. */
__attribute__((visibility("default"))) ashlar_status ashlar_fortran_fail(ashlar_status status,
                                                                         const char *message);

ashlar_status ashlar_fortran_fail(ashlar_status status, const char *message)
{
    return fail(status, "%s", message);
}
