#include "routines.h"

#include "job.h"
#include "passes.h"

/* Calls the routine of the job's precision. Arrays are void *, so the arguments suit all four. */
#define CALL_EITHER(real, complex, ...)                                     \
    (j->element == FLOAT32     ? ashlar_s##real(j->context, __VA_ARGS__)    \
     : j->element == FLOAT64   ? ashlar_d##real(j->context, __VA_ARGS__)    \
     : j->element == COMPLEX64 ? ashlar_c##complex(j->context, __VA_ARGS__) \
                               : ashlar_z##complex(j->context, __VA_ARGS__))
#define CALL(name, ...) CALL_EITHER(name, name, j->layout, __VA_ARGS__)
#define MATRIX(x) j->x.data, j->x.ld
#define STACK(x) j->x.data, j->x.ld, j->x.stride

static ashlar_status potrf(const struct job *j)
{
    return CALL(potrf, j->letters[0], j->n, MATRIX(a), j->pivot);
}

static ashlar_status potrf_batch(const struct job *j)
{
    return CALL(potrf_batch, j->letters[0], j->n, STACK(a), j->count, j->pivot);
}

static ashlar_status potrs(const struct job *j)
{
    return CALL(potrs, j->letters[0], j->n, j->nrhs, MATRIX(a), MATRIX(b));
}

static ashlar_status potrs_batch(const struct job *j)
{
    return CALL(potrs_batch, j->letters[0], j->n, j->nrhs, STACK(a), STACK(b), j->count);
}

static ashlar_status potri(const struct job *j)
{
    return CALL(potri, j->letters[0], j->n, MATRIX(a), j->pivot);
}

/* The figure is the rank. The pivot of a failure is the step that could not be made. */
static ashlar_status pstrf(const struct job *j)
{
    int64_t rank = 0;
    ashlar_status status =
        CALL(pstrf, j->letters[0], j->n, MATRIX(a), j->indices, &rank, j->number);
    *j->figure = (double)rank;
    *j->pivot = status ? rank + 1 : 0;
    return status;
}

static ashlar_status poupdate(const struct job *j)
{
    return CALL(poupdate, j->letters[0], j->n, j->nrhs, j->number, MATRIX(b), MATRIX(a), j->pivot);
}

/* The new rows are counted as right-hand sides. */
static ashlar_status poappend(const struct job *j)
{
    return CALL(poappend, j->letters[0], j->n - j->nrhs, j->nrhs, MATRIX(a), j->pivot);
}

static ashlar_status trtrs(const struct job *j)
{
    const char *l = j->letters;
    return CALL(trtrs, l[0], l[1], l[2], j->n, j->nrhs, MATRIX(a), MATRIX(b), j->pivot);
}

static ashlar_status getrf(const struct job *j)
{
    return CALL(getrf, j->m, j->n, MATRIX(a), j->indices, j->pivot);
}

static ashlar_status getrf_batch(const struct job *j)
{
    return CALL(getrf_batch, j->m, j->n, STACK(a), j->indices, j->length, j->count, j->pivot);
}

static ashlar_status getrs(const struct job *j)
{
    return CALL(getrs, j->letters[0], j->n, j->nrhs, MATRIX(a), j->indices, MATRIX(b));
}

static ashlar_status getrs_batch(const struct job *j)
{
    return CALL(getrs_batch, j->letters[0], j->n, j->nrhs, STACK(a), j->indices, j->length,
                STACK(b), j->count);
}

static ashlar_status getri(const struct job *j)
{
    return CALL(getri, j->n, MATRIX(a), j->indices, j->pivot);
}

/* The figure is the logarithm, and tau the sign. */
static ashlar_status gelogdet(const struct job *j)
{
    return CALL_EITHER(gelogdet, gelogdet, j->n, MATRIX(a), j->indices, j->figure, j->tau.data);
}

/* In these three the figure becomes the reciprocal of the condition number. Before, it is A's norm.
 */
union real {
    float narrow;
    double wide;
};

static ashlar_status give(const struct job *j, ashlar_status status, const union real *x)
{
    *j->figure = j->element == FLOAT32 || j->element == COMPLEX64 ? x->narrow : x->wide;
    return status;
}

static ashlar_status gecon(const struct job *j)
{
    union real x = {.wide = 0};
    return give(j, CALL(gecon, '1', j->n, MATRIX(a), *j->figure, (void *)&x), &x);
}

static ashlar_status pocon(const struct job *j)
{
    union real x = {.wide = 0};
    return give(j, CALL(pocon, j->letters[0], j->n, MATRIX(a), *j->figure, (void *)&x), &x);
}

static ashlar_status trcon(const struct job *j)
{
    union real x = {.wide = 0};
    return give(j, CALL(trcon, '1', j->letters[0], 'N', j->n, MATRIX(a), (void *)&x), &x);
}

static ashlar_status geqrf(const struct job *j)
{
    return CALL(geqrf, j->m, j->n, MATRIX(a), j->tau.data);
}

static ashlar_status geqrf_batch(const struct job *j)
{
    return CALL(geqrf_batch, j->m, j->n, STACK(a), j->tau.data, j->tau.stride, j->count);
}

static ashlar_status geqp3(const struct job *j)
{
    return CALL(geqp3, j->m, j->n, MATRIX(a), j->indices, j->tau.data);
}

static ashlar_status orgqr(const struct job *j)
{
    return CALL_EITHER(orgqr, ungqr, j->layout, j->m, j->n, j->length, MATRIX(a), j->tau.data);
}

static ashlar_status gels(const struct job *j)
{
    return CALL(gels, 'N', j->m, j->n, j->nrhs, MATRIX(a), MATRIX(b), j->pivot);
}

static ashlar_status gels_batch(const struct job *j)
{
    return CALL(gels_batch, 'N', j->m, j->n, j->nrhs, STACK(a), STACK(b), j->count, j->pivot);
}

/* The figure is the rank. */
static ashlar_status gelsy(const struct job *j)
{
    int64_t rank = 0;
    ashlar_status status =
        CALL(gelsy, j->m, j->n, j->nrhs, MATRIX(a), MATRIX(b), j->indices, j->number, &rank);
    *j->figure = (double)rank;
    return status;
}

/* The members of struct routine: the single routine, its arguments, is_cubic, and the batch. */
#define ROUTINES(X)                      \
    X(potrf, "lA", true, potrf_batch)    \
    X(potrs, "laB", false, potrs_batch)  \
    X(potri, "lA", true, NULL)           \
    X(pstrf, "lAIFx", true, NULL)        \
    X(poupdate, "lAbx", false, NULL)     \
    X(poappend, "lAk", false, NULL)      \
    X(trtrs, "laB", false, NULL)         \
    X(getrf, "AI", true, getrf_batch)    \
    X(getrs, "laBi", false, getrs_batch) \
    X(getri, "Ai", true, NULL)           \
    X(gelogdet, "aiFT", false, NULL)     \
    X(gecon, "laF", false, NULL)         \
    X(pocon, "laF", false, NULL)         \
    X(trcon, "laF", false, NULL)         \
    X(geqrf, "AT", true, geqrf_batch)    \
    X(geqp3, "ATI", true, NULL)          \
    X(orgqr, "At", true, NULL)           \
    X(gels, "AB", true, gels_batch)      \
    X(gelsy, "ABIFx", true, NULL)        \
    X(scan, "a", false, NULL)            \
    X(norm, "laF", false, NULL)          \
    X(classify, "a", false, NULL)        \
    X(mirror, "lA", false, NULL)         \
    X(trim, "lA", false, NULL)

#define FUNCTION(name, letters, is_cubic, batch)                                              \
    static PyObject *call_##name(PyObject *module, PyObject *const *values, Py_ssize_t count) \
    {                                                                                         \
        static const struct routine routine = {#name, letters, is_cubic, name, batch};        \
        (void)module;                                                                         \
        return job_run(&routine, values, count);                                              \
    }
ROUTINES(FUNCTION)

#define METHOD(name, ...) {#name, (PyCFunction)(void (*)(void))call_##name, METH_FASTCALL, NULL},
PyMethodDef routine_methods[] = {ROUTINES(METHOD){NULL, NULL, 0, NULL}};
