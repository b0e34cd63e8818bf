#include "watch.h"

#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define SECONDS_BETWEEN_LOOKS 0.04

ashlar_context *contexts[CONTEXTS];
static PyObject *reporter;
static _Thread_local struct watch *current;

static bool report(const struct watch *watch, double fraction)
{
    if (!watch->report)
        return true;
    PyObject *result = PyObject_CallFunction(watch->report, "sd", watch->step, fraction);
    Py_XDECREF(result);
    return result != NULL;
}

/* A thread with nothing to look at leaves the GIL alone: at exit, Python ends a daemon thread that
 * asks for it. Only watch_end reports 1, so a step does so once. */
static int look(void *unused, double fraction)
{
    (void)unused;
    struct watch *watch = current;
    if (watch->has_raised || (!watch->takes_signals && !watch->report))
        return watch->has_raised;
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC_COARSE, &time);
    double now = (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
    if (now - watch->last_look < SECONDS_BETWEEN_LOOKS)
        return 0;
    watch->last_look = now;
    fraction = ((double)watch->done + fraction) / (double)watch->parts;
    PyEval_RestoreThread(watch->thread);
    watch->has_raised = PyErr_CheckSignals() || !report(watch, fmin(fraction, 0.999));
    watch->thread = PyEval_SaveThread();
    return watch->has_raised;
}

ashlar_status watch_start(PyObject *variable)
{
    reporter = variable;
    ashlar_status status = ashlar_context_create(&contexts[PLAIN]);
    if (status || (status = ashlar_context_create(&contexts[WATCHED])))
        return status;
    return ashlar_set_progress(contexts[WATCHED], look, NULL);
}

bool watch_begin(struct watch *watch, const char *step, bool is_long)
{
    *watch = (struct watch){.step = step, .parts = 1, .is_long = is_long, .outer = current};
    if (is_long) {
        watch->takes_signals = syscall(SYS_gettid) == getpid();
        if (!(watch->report = PyObject_CallMethod(reporter, "get", NULL)))
            return false;
        if (watch->report == Py_None)
            Py_CLEAR(watch->report);
    }
    current = watch;
    watch->thread = PyEval_SaveThread();
    return true;
}

bool watch_next(struct watch *watch)
{
    watch->done++;
    return !watch->is_long || !look(NULL, 0);
}

bool watch_end(struct watch *watch)
{
    PyEval_RestoreThread(watch->thread);
    current = watch->outer;
    bool is_fine = !watch->has_raised && report(watch, 1);
    Py_XDECREF(watch->report);
    return is_fine;
}
