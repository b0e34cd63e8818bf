/* The runner, for both `ashlar run` and `python -m ashlar_linalg`. It is in the LAPACK drop-in,
 * which every installation has, and finds the others beside that. */
#ifndef ASHLAR_COMPAT_LAUNCH_H
#define ASHLAR_COMPAT_LAUNCH_H

#include <stdbool.h>

/* Becomes the program, with the drop-ins preloaded. For a summary it stays as the program's parent
 * instead, and ends as that did. It returns only after reporting a failure, with an exit status:
 * 127 if there is no such program, 126 if that cannot be run, and otherwise 125. */
typedef int launch_function(char *const arguments[], bool summary, bool no_blas, bool ilp64);
__attribute__((visibility("default"))) launch_function ashlar_private_launch;

#endif
