/* The routines that Python may call. */
#ifndef ASHLAR_PYTHON_ROUTINES_H
#define ASHLAR_PYTHON_ROUTINES_H

#include <Python.h>

extern PyMethodDef routine_methods[];

#endif
