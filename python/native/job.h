/* One call from Python: a routine, on a matrix or on each matrix of a stack. */
#ifndef ASHLAR_PYTHON_JOB_H
#define ASHLAR_PYTHON_JOB_H

#include "operand.h"

#include <ashlar/ashlar.h>

enum role { A, B, TAU, INDICES, FIGURE, ROLES };

struct job {
    ashlar_context *context;
    int layout;
    enum element element;
    const char *letters;
    double number;
    int64_t count, m, n, nrhs; /* A is m x n, and B has nrhs columns */
    struct array {
        void *data;
        int64_t ld, stride;
    } a, b, tau;
    int64_t *indices, length; /* that many for each matrix, counted from 1 */
    double *figure;           /* one for each matrix */
    int64_t *pivot;           /* likewise */
    double *room;             /* 3 n numbers, for a routine that has a figure */
};

struct routine {
    const char *name;

    /* A letter for each argument: a, b, t (tau), i (int32 indices, counted from 0) and f (float64
     * figures) are arrays, in upper case if they are written; l is a string, x a number, and k
     * the count of right-hand sides where there is no b. */
    const char *arguments;

    bool is_cubic; /* in A's order, as a factorization is */
    ashlar_status (*single)(const struct job *job);
    ashlar_status (*batch)(const struct job *job); /* may be NULL */
};

/* Returns None, or (index, pivot) of the first matrix that failed. The others are still done. */
PyObject *job_run(const struct routine *routine, PyObject *const *arguments, Py_ssize_t count);

/* Raises the exception for this thread's latest failure. Returns NULL. */
PyObject *raise_status(ashlar_status status);

#endif
