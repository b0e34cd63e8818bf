#include "job.h"

#include <ctype.h>
#include <stddef.h>
#include <string.h>

#include "watch.h"

/* In multiply-adds: about 10 ms, and what a small matrix of a stack costs besides its own. */
#define LONG_WORK 0x1p28
#define MATRIX_WORK 1000.0

static const char role_letters[ROLES + 1] = "abtif";
static const int role_axes[ROLES] = {2, 2, 1, 1, 0};

struct operands {
    struct operand of[ROLES];
    bool is_open[ROLES], is_written[ROLES];
};

PyObject *raise_status(ashlar_status status)
{
    bool is_value = status == ASHLAR_ERROR_ARGUMENT || status == ASHLAR_ERROR_SETTING;
    return PyErr_Format(is_value                               ? PyExc_ValueError
                        : status == ASHLAR_ERROR_OUT_OF_MEMORY ? PyExc_MemoryError
                                                               : PyExc_RuntimeError,
                        "%s", ashlar_last_error());
}

static bool take_argument(struct job *job, struct operands *all, char letter, PyObject *argument)
{
    if (letter == 'l')
        return (job->letters = PyUnicode_AsUTF8AndSize(argument, NULL)) != NULL;
    if (letter == 'x')
        return (job->number = PyFloat_AsDouble(argument)) != -1 || !PyErr_Occurred();
    if (letter == 'k')
        return (job->nrhs = PyLong_AsLongLong(argument)) != -1 || !PyErr_Occurred();
    ptrdiff_t role = strchr(role_letters, tolower(letter)) - role_letters;
    all->is_written[role] = isupper(letter);
    return all->is_open[role] = operand_open(&all->of[role], argument, role_axes[role]);
}

/* The layouts that all the arrays can be taken in. A vector must be dense. */
static int common_layouts(const struct operands *all)
{
    const struct operand *a = &all->of[A];
    int layouts = a->element < INT32 ? BY_ROWS | BY_COLUMNS : 0;
    for (int role = 0; role < ROLES; role++) {
        const struct operand *o = &all->of[role];
        if (!all->is_open[role])
            continue;
        enum element element = role == INDICES ? INT32 : role == FIGURE ? FLOAT64 : a->element;
        if (o->element != element || o->count != a->count ||
            (all->is_written[role] && !(o->traits & WRITABLE)) ||
            (role >= TAU && !(o->traits & BY_COLUMNS)) || (role >= INDICES && o->on_device))
            return 0;
        layouts &= role < TAU ? o->traits : layouts;
    }
    return layouts;
}

static struct array array_of(const struct operands *all, enum role role, int layout)
{
    const struct operand *o = &all->of[role];
    if (!all->is_open[role])
        return (struct array){0};
    return (struct array){o->data, layout == ASHLAR_ROW_MAJOR ? o->row_step : o->col_step,
                          o->stride};
}

static bool lay_out(struct job *job, const struct operands *all)
{
    int layouts = common_layouts(all);
    if (!layouts) {
        PyErr_SetString(PyExc_ValueError, "the arrays do not agree in type, layout or count");
        return false;
    }
    job->layout = layouts & BY_COLUMNS ? ASHLAR_COL_MAJOR : ASHLAR_ROW_MAJOR;
    job->element = all->of[A].element;
    job->count = all->of[A].count;
    job->m = all->of[A].rows;
    job->n = all->of[A].cols;
    job->nrhs = all->is_open[B] ? all->of[B].cols : job->nrhs;
    job->a = array_of(all, A, job->layout);
    job->b = array_of(all, B, job->layout);
    job->tau = array_of(all, TAU, job->layout);
    job->length = all->is_open[INDICES] ? all->of[INDICES].rows
                  : all->is_open[TAU]   ? all->of[TAU].rows
                                        : 0;
    job->figure = array_of(all, FIGURE, job->layout).data;
    int64_t integers = job->count * (job->length + 1);
    job->pivot = PyMem_Calloc(integers + (job->figure ? 3 * job->n : 0), sizeof(int64_t));
    if (!job->pivot) {
        PyErr_NoMemory();
        return false;
    }
    job->indices = job->pivot + job->count;
    job->room = (double *)(job->pivot + integers);
    return true;
}

static void copy_indices(const struct job *job, const struct operand *o, bool back)
{
    for (int64_t i = 0; i < job->count; i++) {
        int32_t *theirs = (int32_t *)o->data + i * o->stride;
        int64_t *ours = job->indices + i * job->length;
        for (int64_t k = 0; k < job->length; k++)
            if (back)
                theirs[k] = (int32_t)(ours[k] - 1);
            else
                ours[k] = theirs[k] + (int64_t)1;
    }
}

static bool is_error(ashlar_status status)
{
    return status && status != ASHLAR_ERROR_NOT_POSITIVE_DEFINITE &&
           status != ASHLAR_ERROR_RANK_DEFICIENT;
}

static void advance(struct array *array, int64_t element_bytes)
{
    if (array->data)
        array->data = (char *)array->data + array->stride * element_bytes;
}

static ashlar_status run_each(const struct routine *routine, struct job job, int64_t element_bytes,
                              struct watch *watch)
{
    watch->parts = job.count;
    for (int64_t i = 0; i < job.count; i++) {
        ashlar_status status = routine->single(&job);
        if (is_error(status) || !watch_next(watch))
            return status;
        advance(&job.a, element_bytes);
        advance(&job.b, element_bytes);
        advance(&job.tau, element_bytes);
        job.indices += job.length;
        job.figure += job.figure != NULL;
        job.pivot++;
    }
    return ASHLAR_SUCCESS;
}

/* A GPU's calls all go to one context, which keeps the handles and the workspace. */
static bool compute(const struct routine *routine, struct job *job, const struct operands *all)
{
    const struct operand *a = &all->of[A];
    int64_t depth = (routine->is_cubic ? (job->m < job->n ? job->m : job->n) : 0) + job->nrhs;
    double each = (double)job->m * (double)job->n * (double)depth;
    bool is_long = depth > 0 && (each + MATRIX_WORK) * (double)job->count >= LONG_WORK;
    bool is_batch = a->is_stack && routine->batch && job->count > 0 && job->m > 0 && job->n > 0 &&
                    (job->nrhs > 0 || !all->is_open[B]);
    bool is_watched = a->on_device || (is_batch ? is_long : each >= LONG_WORK);
    job->context = contexts[is_watched ? WATCHED : PLAIN];

    struct watch watch;
    if (!watch_begin(&watch, routine->name, is_long))
        return false;
    if (all->is_open[INDICES] && !all->is_written[INDICES])
        copy_indices(job, &all->of[INDICES], false);
    ashlar_status status =
        is_batch ? routine->batch(job) : run_each(routine, *job, a->element_bytes, &watch);
    if (all->is_open[INDICES] && all->is_written[INDICES])
        copy_indices(job, &all->of[INDICES], true);
    return watch_end(&watch) && (!is_error(status) || raise_status(status));
}

static PyObject *first_failure(const struct job *job)
{
    for (int64_t i = 0; i < job->count; i++)
        if (job->pivot[i])
            return Py_BuildValue("LL", (long long)i, (long long)job->pivot[i]);
    Py_RETURN_NONE;
}

PyObject *job_run(const struct routine *routine, PyObject *const *arguments, Py_ssize_t count)
{
    if ((size_t)count != strlen(routine->arguments))
        return PyErr_Format(PyExc_TypeError, "%s takes %s", routine->name, routine->arguments);
    struct job job = {0};
    struct operands all = {0};
    bool is_fine = true;
    for (Py_ssize_t i = 0; is_fine && i < count; i++)
        is_fine = take_argument(&job, &all, routine->arguments[i], arguments[i]);
    is_fine = is_fine && lay_out(&job, &all) && compute(routine, &job, &all);
    PyObject *result = is_fine ? first_failure(&job) : NULL;
    PyMem_Free(job.pivot);
    for (int role = 0; role < ROLES; role++)
        if (all.is_open[role])
            operand_close(&all.of[role]);
    return result;
}
