/* For the files of this folder, which are compiled once for each precision. <ashlar/ashlar.h> has
 * the contracts. */
#ifndef ASHLAR_API_ROUTINES_ROUTINES_H
#define ASHLAR_API_ROUTINES_ROUTINES_H

#include "api/arguments.h"
#include "api/direct.h"
#include "api/passes.h"
#include "api/solves.h"
#include "kernels_cpu/precision.h"

/* The public name of a routine, and of one that is named differently when it is complex. */
#define PUBLIC(name) LETTERED(ashlar_, name)
#if IS_COMPLEX
#define PUBLIC_EITHER(real_name, complex_name) PUBLIC(complex_name)
#else
#define PUBLIC_EITHER(real_name, complex_name) PUBLIC(real_name)
#endif

#define ARRAY(name) \
    ((struct array){name, ld##name, _Generic(name, scalar * : true, default : false)})

#endif
